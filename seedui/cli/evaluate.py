"""`seedui eval`: a model answers many items."""

import asyncio
import gc
import logging
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar
from rich.table import Table

from seedui.analysis.figures import Figures
from seedui.analysis.model_scores import HarnessScore
from seedui.analysis.own_score import run_summary
from seedui.cli.flags import plain_console, with_location
from seedui.errors import SeeduiError
from seedui.location import Location
from seedui.models import resuming
from seedui.models.configured import read_models_file
from seedui.models.endpoints import Endpoint, Settings, parse_extra_body
from seedui.models.prompts import DEFAULT_PROMPT, DETAILS, PROMPTS, read_prompt
from seedui.models.retry import DEFAULT_CONCURRENCY, Pace
from seedui.models.run_plan import MOST_REPEATS, PLAIN_RUN, RunPlan, Selection, calls_needed
from seedui.models.runs import MOST_CONCURRENCY, SHUTDOWN_WAIT, Run, RunProgress
from seedui.store import Store
from seedui.wording import count, percent
from seedui.workspace import Workspace

log = logging.getLogger(__name__)

_LISTED = 20
_LOG_EVERY = 15


def _flag(panel: str, text: str, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, **limits)


@with_location
def command(
    location: Location,
    model: Annotated[str, _flag("Model", "The name that the endpoint knows the model by.")] = "",
    models: Annotated[
        Path | None, _flag("Model", "Run each model of this TOML file, or the one that --model names.")
    ] = None,
    api_url: Annotated[str | None, _flag("Model", "The base URL. Else OPENAI_BASE_URL, else OpenAI.")] = None,
    api_key: Annotated[str | None, _flag("Model", "Else the variable that belongs to that URL.")] = None,
    name: Annotated[str, _flag("Model", "A label for the results. Another label is another run.")] = "",
    same_model: Annotated[
        bool, _flag("Model", "Go on with a run that was begun at another URL.", "--same-model")
    ] = False,
    limit: Annotated[int | None, _flag("Items", "The first N of each subset.", min=1)] = None,
    subsets: Annotated[str, _flag("Items", "Some subsets, such as chart,map.")] = "",
    answered: Annotated[bool, _flag("Items", "Only items that people have answered.", "--answered")] = False,
    circular: Annotated[
        bool, _flag("Items", "Also ask under every rotation of the choices.", "--circular")
    ] = False,
    repeats: Annotated[
        int, _flag("Items", "Make N runs in all, for the spread between them.", min=1, max=MOST_REPEATS)
    ] = 1,
    prompt: Annotated[str, _flag("Request", f"{', '.join(PROMPTS)}, or a template file.")] = DEFAULT_PROMPT,
    no_image: Annotated[bool, _flag("Request", "Send the text alone.", "--no-image")] = False,
    detail: Annotated[
        str, _flag("Request", f"For images: {', '.join(DETAILS)}. Else the prompt's own.")
    ] = "",
    temperature: Annotated[float, _flag("Request", "The sampling temperature.")] = 0.0,
    max_tokens: Annotated[int | None, _flag("Request", "A cap on each reply's tokens.", min=1)] = None,
    extra_body: Annotated[str, _flag("Request", "More fields for the request, as a JSON object.")] = "",
    concurrency: Annotated[
        int, _flag("Request", "The most calls at once.", min=1, max=MOST_CONCURRENCY)
    ] = DEFAULT_CONCURRENCY,
    timeout: Annotated[float, _flag("Request", "Seconds to wait for one reply.")] = Endpoint.timeout,
    stream: Annotated[bool, _flag("Request", "Have each reply streamed.", "--stream")] = False,
) -> None:
    """Have a model answer many items. The same command again asks only for what is missing or failed."""
    settings = Settings(temperature, max_tokens, not no_image, parse_extra_body(extra_body), detail.lower())
    if models:
        request = (prompt, settings, timeout, stream)
        if api_url or api_key or name or request != (DEFAULT_PROMPT, Settings(), Endpoint.timeout, False):
            raise SeeduiError(
                f"{models} sets each model's address, name and request. Leave out the flags for those."
            )
        endpoints = [replace(each, same_model=same_model) for each in _listed(models, model)]
    elif model:
        endpoints = [
            Endpoint.given(
                model=model,
                api_url=api_url,
                api_key=api_key,
                name=name,
                prompt=read_prompt(prompt, Path()),
                settings=settings,
                timeout=timeout,
                stream=stream,
                same_model=same_model,
            )
        ]
    else:
        raise SeeduiError("Name a model with --model, or a file of them with --models.")
    selection = Selection(tuple(filter(None, map(str.strip, subsets.split(",")))), limit, answered)
    # Loading items and the client makes many objects that last, and the collector would keep going over them.
    gc.set_threshold(50_000)
    with Workspace.open(location, "add") as workspace:
        store = workspace.store
        with store.read() as ledger:
            endpoints = [resuming.as_stored(ledger, each) for each in endpoints]
            if doubt := next(filter(None, (resuming.doubt(ledger, each) for each in endpoints)), ""):
                apart = f"in {models}" if models else "with --name"
                raise SeeduiError(
                    f"{doubt} If it is another model, name it apart {apart}. If not, add --same-model."
                )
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


def _listed(path: Path, wanted: str) -> list[Endpoint]:
    listed = read_models_file(path)
    by_name = [each for each in listed if wanted in ("", each.name)]
    if not (found := by_name or [each for each in listed if each.model == wanted]):
        raise SeeduiError(f"{path} has no model {wanted}. It has {', '.join(each.name for each in listed)}.")
    return found


def _is_refused(progress: RunProgress) -> bool:
    return bool(progress.cause and not progress.answered)


def _ask(store: Store, run: Run) -> RunProgress:
    if run.plan != PLAIN_RUN:
        log.info("%s", calls_needed(run.progress.total, run.progress.earlier, len(run.items)))
    elif earlier := run.progress.earlier:
        log.info("%s has already answered %d of these %d items.", run.name, earlier, len(run.items))
    with _stopping_on_signals(run):
        return asyncio.run(_watch(store, run))


def _tell(store: Store, run: Run, progress: RunProgress) -> None:
    asked = replace(store.snapshot(), dataset=replace(store.dataset, items=tuple(run.items)))
    if score := Figures(asked).model_scores().get(run.endpoint.responder.responder_id):
        _print_score(score, progress)
    if progress.answered < progress.total:
        _explain_gaps(progress)


@contextmanager
def _stopping_on_signals(run: Run) -> Iterator[None]:
    """Ctrl-C waits for the calls in flight, and a second one abandons them."""
    handlers = {
        signal.SIGINT: lambda *_: run.stop(0) if run.is_stopping else run.stop(),
        signal.SIGTERM: lambda *_: run.stop(SHUTDOWN_WAIT),
    }
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, handler) for number, handler in handlers.items() if is_main}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


async def _watch(store: Store, run: Run) -> RunProgress:
    """A bar on a terminal, and a line now and then in a log."""
    console = Console(stderr=True)
    running = asyncio.create_task(run.run())
    columns = BarColumn(20), TextColumn("{task.description}", markup=False)
    logged_at, said_stopping = time.monotonic(), False
    with Bar(
        *columns, console=console, auto_refresh=False, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=run.progress.total)
        while not running.done():
            await asyncio.wait([running], timeout=0.25)
            now, summary = run.progress, run_summary(store, run)
            bar.update(task, completed=now.answered + now.failed, description=summary, refresh=True)
            if run.is_stopping and run.in_flight and not said_stopping:
                said_stopping = True
                log.warning(
                    "%sWaiting for %s already sent, which may be paid for. Press Ctrl-C to stop waiting.",
                    f"{now.cause} " if now.cause else "Stopping. ",
                    count(run.in_flight, "call"),
                )
            if not console.is_terminal and time.monotonic() - logged_at > _LOG_EVERY:
                log.info("%s", summary)
                logged_at = time.monotonic()
    return running.result()


def _print_score(score: HarnessScore, progress: RunProgress) -> None:
    table = Table("subset", box=None, pad_edge=False)
    for title in ("answered", "correct", "accuracy", score.harness, "unparsed", "failed"):
        table.add_column(title, justify="right")
    whole = "overall" if score.is_overall else "plain mean"
    for subset, tally in [*sorted(score.subsets.items()), (whole, score.overall)]:
        ours, theirs = tally.ours, tally.harness
        # A harness's rule may leave answers out, as evalscope's does the typed ones.
        part = f" of {theirs.answered}" if 0 < theirs.answered < ours.answered else ""
        shares = percent(ours.accuracy), percent(theirs.accuracy) + part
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


def _explain_gaps(progress: RunProgress) -> None:
    for message, times in progress.errors.most_common(5):
        if message != progress.cause:
            log.warning("%d failed: %s", times, message)
    if progress.cause:
        log.error("The run ended early. %s", progress.cause)
    log.warning(
        "%d of %d answers are still missing. Run the same command again to ask only for those.",
        progress.total - progress.answered,
        progress.total,
    )
