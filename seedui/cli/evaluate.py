"""`seedui eval`: a model answers many items."""

import gc
import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from seedui.analysis.figures import Figures
from seedui.analysis.model_scores import HarnessScore
from seedui.analysis.own_score import run_summary
from seedui.cli import calling
from seedui.cli.calling import flag
from seedui.cli.flags import plain_console, with_location
from seedui.errors import SeeduiError
from seedui.items.points import SCALES
from seedui.location import Location
from seedui.models import resuming
from seedui.models.batches import RunProgress
from seedui.models.endpoints import Endpoint, Settings, parse_extra_body
from seedui.models.prompts import DEFAULT_PROMPT, DETAILS, PROMPTS
from seedui.models.retry import DEFAULT_CONCURRENCY, Pace
from seedui.models.run_plan import MOST_REPEATS, PLAIN_RUN, RunPlan, Selection, calls_needed
from seedui.models.runs import Run
from seedui.store import Store
from seedui.wording import accuracy, percent
from seedui.workspace import Workspace

log = logging.getLogger(__name__)

_LISTED = 20


@with_location
def command(
    location: Location,
    model: calling.Model = "",
    models: Annotated[
        Path | None, flag("Model", "Run each model of this TOML file, or the one that --model names.")
    ] = None,
    api_url: calling.ApiUrl = None,
    api_key: calling.ApiKey = None,
    name: Annotated[str, flag("Model", "A label for the results. Another label is another run.")] = "",
    same_model: Annotated[
        bool, flag("Model", "Go on with a run that was begun at another URL.", "--same-model")
    ] = False,
    limit: Annotated[int | None, flag("Items", "The first N of each subset.", min=1)] = None,
    subsets: Annotated[str, flag("Items", "Some subsets, such as chart,map.")] = "",
    answered: Annotated[bool, flag("Items", "Only items that people have answered.", "--answered")] = False,
    circular: Annotated[
        bool, flag("Items", "Also ask under every rotation of the choices.", "--circular")
    ] = False,
    repeats: Annotated[
        int, flag("Items", "Make N runs in all, for the spread between them.", min=1, max=MOST_REPEATS)
    ] = 1,
    prompt: Annotated[str, flag("Request", f"{', '.join(PROMPTS)}, or a template file.")] = DEFAULT_PROMPT,
    no_image: Annotated[bool, flag("Request", "Send the text alone.", "--no-image")] = False,
    detail: Annotated[str, flag("Request", f"For images: {', '.join(DETAILS)}. Else the prompt's own.")] = "",
    coordinates: Annotated[str, flag("Request", f"The scale of its clicks: {', '.join(SCALES)}.")] = "",
    temperature: calling.Temperature = 0.0,
    max_tokens: calling.MaxTokens = None,
    extra_body: calling.ExtraBody = "",
    concurrency: calling.Concurrency = DEFAULT_CONCURRENCY,
    timeout: calling.Timeout = Endpoint.timeout,
    stream: calling.Stream = False,
) -> None:
    """Have a model answer many items. The same command again asks only for what is missing or failed."""
    body = parse_extra_body(extra_body)
    settings = Settings(temperature, max_tokens, not no_image, body, detail.lower(), coordinates.lower())
    endpoints = calling.endpoints(
        models,
        model,
        api_url=api_url,
        api_key=api_key,
        name=name,
        prompt=prompt,
        settings=settings,
        timeout=timeout,
        stream=stream,
    )
    endpoints = [replace(each, same_model=same_model) for each in endpoints]
    selection = Selection(tuple(filter(None, map(str.strip, subsets.split(",")))), limit, answered)
    # Loading items and the client makes many objects that last, and the collector would keep going over them.
    gc.set_threshold(50_000)
    with Workspace.open(location, "add") as workspace, workspace.versions.in_background():
        store = workspace.store
        with store.read() as ledger:
            endpoints = [resuming.as_stored(ledger, each) for each in endpoints]
            if doubt := next(filter(None, (resuming.doubt(ledger, each) for each in endpoints)), ""):
                apart = f"in {models}" if models else "with --name"
                raise SeeduiError(
                    f"{doubt} If it is another model, name it apart {apart}. If not, add --same-model."
                )
        for endpoint in endpoints:
            endpoint.check_can_answer(selection.items(store))
        store.mirror.start()
        ended: list[RunProgress] = []
        for endpoint in endpoints:
            run = Run(store, endpoint, selection.items(store), Pace(concurrency), RunPlan(circular, repeats))
            ended.append(progress := _ask(store, run))
            if not _is_refused(progress):
                _tell(store, run, progress)
            elif len(endpoints) > 1:
                log.error("%s: %s", run.name, progress.cause)
            if run.is_stopping and not progress.cause:
                break
    if all(map(_is_refused, ended)):
        raise SeeduiError(ended[-1].cause)
    if len(ended) < len(endpoints) or any(each.answered < each.total for each in ended):
        raise typer.Exit(1)


def _is_refused(progress: RunProgress) -> bool:
    return bool(progress.cause and not progress.answered)


def _ask(store: Store, run: Run) -> RunProgress:
    if run.plan != PLAIN_RUN:
        log.info("%s", calls_needed(run.progress.total, run.progress.earlier, len(run.items)))
    elif earlier := run.progress.earlier:
        log.info("%s has already answered %d of these %d items.", run.name, earlier, len(run.items))
    return calling.watch(run, lambda: run_summary(store, run))


def _tell(store: Store, run: Run, progress: RunProgress) -> None:
    asked = replace(store.snapshot(), dataset=replace(store.dataset, items=tuple(run.items)))
    if score := Figures(asked).model_scores().get(run.endpoint.responder.responder_id):
        _print_score(score, progress)
    if progress.answered < progress.total:
        calling.explain_gaps(progress, "answers")


def _print_score(score: HarnessScore, progress: RunProgress) -> None:
    table = Table("subset", box=None, pad_edge=False)
    for title in ("answered", "correct", "accuracy", score.harness, "unparsed", "failed"):
        table.add_column(title, justify="right")
    whole = "overall" if score.is_overall else "plain mean"
    for subset, tally in [*sorted(score.subsets.items()), (whole, score.overall)]:
        ours, theirs = tally.ours, tally.harness
        # A harness's rule may leave answers out, as evalscope's does the typed ones.
        part = f" of {theirs.answered}" if 0 < theirs.answered < ours.answered else ""
        shares = accuracy(ours), percent(theirs.accuracy) + part
        table.add_row(subset, *map(str, (ours.answered, ours.right, *shares, tally.unparsed, tally.failed)))
    print(score.responder.name)
    plain_console().print(table)
    for sentence in score.sentences:
        print(sentence)
    if ids := [item.question_id for item, _ in score.differing]:
        more = (
            f" and {len(ids) - _LISTED} more (see harness_choice in responses.csv)" if ids[_LISTED:] else ""
        )
        print(f"The two readings differ on {len(ids)}: {', '.join(ids[:_LISTED])}{more}")
    if progress.input_tokens or progress.output_tokens:
        print(f"Tokens in this run: {progress.input_tokens:,} in, {progress.output_tokens:,} out")
