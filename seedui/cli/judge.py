"""`seedui judge`: a model grades the typed answers that no rule can settle."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from seedui.cli import calling
from seedui.cli.calling import flag
from seedui.cli.flags import with_location
from seedui.errors import SeeduiError
from seedui.location import Location
from seedui.models.endpoints import Endpoint, Settings, parse_extra_body
from seedui.models.retry import DEFAULT_CONCURRENCY, Pace
from seedui.review.judge import JudgeRun, judge_work, open_work
from seedui.store.verdicts import remove_judge
from seedui.workspace import Workspace

log = logging.getLogger(__name__)


@with_location
def command(
    location: Location,
    model: calling.Model = "",
    models: Annotated[Path | None, flag("Model", "Take the model from this TOML file.")] = None,
    api_url: calling.ApiUrl = None,
    api_key: calling.ApiKey = None,
    name: Annotated[str, flag("Model", "What the report calls the judge.")] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count the calls.")] = False,
    set_aside: Annotated[str, typer.Option(metavar="NAME", help="Stop counting this judge's work.")] = "",
    bring_back: Annotated[str, typer.Option(metavar="NAME", help="Count it again.")] = "",
    temperature: calling.Temperature = 0.0,
    max_tokens: calling.MaxTokens = None,
    extra_body: calling.ExtraBody = "",
    concurrency: calling.Concurrency = DEFAULT_CONCURRENCY,
    timeout: calling.Timeout = Endpoint.timeout,
    stream: calling.Stream = False,
) -> None:
    """Have a model read and grade what the rules could not. The same command again does only what is left."""
    if set_aside or bring_back:
        if model or models or dry_run or (set_aside and bring_back):
            raise SeeduiError("--set-aside and --bring-back take only a judge's name. Use each by itself.")
        with Workspace.open(location) as workspace, workspace.store.write() as change:
            remove_judge(change, set_aside or bring_back, undo=bool(bring_back))
        print(
            f"The verdicts of {set_aside or bring_back} {'count again' if bring_back else 'are set aside'}."
        )
        return
    if dry_run:
        with Workspace.open(location) as workspace:
            print(judge_work(workspace.store, *open_work(workspace.figures())).sentence)
        return
    endpoint, *others = calling.endpoints(
        models,
        model,
        api_url=api_url,
        api_key=api_key,
        name=name,
        settings=Settings(temperature, max_tokens, extra_body=parse_extra_body(extra_body)),
        timeout=timeout,
        stream=stream,
    )
    if others:
        raise SeeduiError(f"{models} has several models. Name the judge with --model.")
    with Workspace.open(location) as workspace:
        run = JudgeRun(workspace.store, workspace.live, endpoint, Pace(concurrency))
        log.info("%s", run.work.sentence)
        if not run.work.calls:
            return
        progress = calling.watch(run, run.summary)
    if progress.cause and not progress.answered:
        raise SeeduiError(progress.cause)
    print(f"{run.name}: {run.summary()}. {run.work.left_out}".strip())
    if progress.answered < progress.total:
        calling.explain_gaps(progress, "verdicts and readings")
        raise typer.Exit(1)
