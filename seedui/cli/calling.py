"""What the commands that call a model share: the flags for an endpoint, progress, and Ctrl-C."""

import asyncio
import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar

from seedui.errors import SeeduiError
from seedui.models.batches import MOST_CONCURRENCY, SHUTDOWN_WAIT, CallBatch, RunProgress
from seedui.models.configured import read_models_file
from seedui.models.endpoints import Endpoint, Settings
from seedui.models.prompts import DEFAULT_PROMPT, read_prompt
from seedui.wording import count

log = logging.getLogger(__name__)

_LOG_EVERY = 15


def flag(panel: str, text: str, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, **limits)


Model = Annotated[str, flag("Model", "The name that the endpoint knows the model by.")]
ApiUrl = Annotated[str | None, flag("Model", "The base URL. Else OPENAI_BASE_URL, else OpenAI.")]
ApiKey = Annotated[str | None, flag("Model", "Else the variable that belongs to that URL.")]
Temperature = Annotated[float, flag("Request", "The sampling temperature.")]
MaxTokens = Annotated[int | None, flag("Request", "A cap on each reply's tokens.", min=1)]
ExtraBody = Annotated[str, flag("Request", "More fields for the request, as a JSON object.")]
Concurrency = Annotated[int, flag("Request", "The most calls at once.", min=1, max=MOST_CONCURRENCY)]
Timeout = Annotated[float, flag("Request", "Seconds to wait for one reply.")]
Stream = Annotated[bool, flag("Request", "Have each reply streamed.", "--stream")]


def endpoints(
    models: Path | None,
    model: str,
    *,
    api_url: str | None,
    api_key: str | None,
    name: str,
    prompt: str = DEFAULT_PROMPT,
    settings: Settings,
    timeout: float,
    stream: bool,
) -> list[Endpoint]:
    """Those of the file `models`, or the one that the other flags describe."""
    if models:
        request = (prompt, settings, timeout, stream)
        if api_url or api_key or name or request != (DEFAULT_PROMPT, Settings(), Endpoint.timeout, False):
            raise SeeduiError(
                f"{models} sets each model's address, name and request. Leave out the flags for those."
            )
        return _listed(models, model)
    if not model:
        raise SeeduiError("Name a model with --model, or a file of them with --models.")
    return [
        Endpoint.given(
            model=model,
            api_url=api_url,
            api_key=api_key,
            name=name,
            prompt=read_prompt(prompt, Path()),
            settings=settings,
            timeout=timeout,
            stream=stream,
        )
    ]


def _listed(path: Path, wanted: str) -> list[Endpoint]:
    listed = read_models_file(path)
    by_name = [each for each in listed if wanted in ("", each.name)]
    if not (found := by_name or [each for each in listed if each.model == wanted]):
        raise SeeduiError(f"{path} has no model {wanted}. It has {', '.join(each.name for each in listed)}.")
    return found


def watch(run: CallBatch[Any], summary: Callable[[], str]) -> RunProgress:
    """Make the calls, and show `summary` meanwhile."""
    with _stopping_on_signals(run):
        return asyncio.run(_watch(run, summary))


@contextmanager
def _stopping_on_signals(run: CallBatch[Any]) -> Iterator[None]:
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


async def _watch(run: CallBatch[Any], summarise: Callable[[], str]) -> RunProgress:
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
            now, summary = run.progress, summarise()
            bar.update(
                task, total=now.total, completed=now.answered + now.failed, description=summary, refresh=True
            )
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


def explain_gaps(progress: RunProgress, what: str) -> None:
    for message, times in progress.errors.most_common(5):
        if message != progress.cause:
            log.warning("%d failed: %s", times, message)
    if progress.cause:
        log.error("The run ended early. %s", progress.cause)
    log.warning(
        "%d of %d %s are still missing. Run the same command again to ask only for those.",
        progress.total - progress.answered,
        progress.total,
        what,
    )
