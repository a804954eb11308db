"""The table of commands, and what every command does with a warning or an error."""

import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module
from typing import NoReturn

import typer

from seedui.cli.terminal import harmless
from seedui.errors import SeeduiError

# Each module has `command`: a function, or a Typer of subcommands.
COMMANDS = {
    "serve": "serve",
    "inspect": "inspect",
    "items": "items",
    "eval": "evaluate",
    "import": "import_results",
    "rename": "rename",
    "remove": "remove",
    "report": "report",
    "export": "export",
    "site": "site",
    "study": "study",
    "prolific": "prolific",
    "audit": "audit",
    "errata": "errata",
    "tags": "tags",
    "judge": "judge",
    "grades": "grades",
    "deploy": "deploy",
    "copy": "copy",
}
_MOST_SEARCHED = 100_000


def build(only: str | None = None) -> typer.Typer:
    """All commands, or just the one that is about to run, which starts sooner."""
    app = typer.Typer(
        name="seedui", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )

    @app.callback()
    def about() -> None:
        """People and models answer SEED-Bench-2-Plus side by side."""

    for name in [only] if only in COMMANDS else COMMANDS:
        command = import_module(f"seedui.cli.{COMMANDS[name]}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _check_proxies() -> None:
    """httpx fails on a kind of proxy that it does not know, even where no request would use it."""
    for name, url in list(os.environ.items()):
        if name.lower() in ("all_proxy", "http_proxy", "https_proxy") and "://" in url:
            scheme, _, address = url.partition("://")
            if scheme == "socks":  # As GNOME writes SOCKS 5.
                os.environ[name] = f"socks5://{address}"
            elif scheme.lower() not in ("http", "https", "socks5", "socks5h"):
                raise SeeduiError(f"{name} names a {scheme} proxy. Name an http or socks5 one, or unset it.")


def _keep_collections_short(phase: str, info: dict[str, int]) -> None:
    """A search for garbage stops every thread, so answers wait for it wherever the write lock is held.

    So many survivors are responses, which hold no cycles, and need not be searched again.
    """
    if (phase, info["generation"]) == ("stop", 2) and len(gc.get_objects(2)) > _MOST_SEARCHED:
        gc.freeze()


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write a redirected result in its code page, and fail on the rest.
            stream.reconfigure(encoding="utf-8", errors="replace")
    log = logging.getLogger("seedui")
    log.addHandler(logging.StreamHandler(harmless(sys.stderr)))
    log.setLevel(logging.INFO)
    log.propagate = False
    if _keep_collections_short not in gc.callbacks:
        gc.callbacks.append(_keep_collections_short)
    try:
        _check_proxies()
        # Help is seedui's own text, and keeps its colours.
        with redirect_stdout(sys.stdout if "--help" in arguments else harmless(sys.stdout)):
            build(arguments[0] if arguments else None)(arguments, prog_name="seedui")
    except SeeduiError as error:
        _fail(str(error))
    except OSError as error:
        if not error.filename:
            raise
        _fail(
            f"{error.filename} can't be used: {error.strerror}. "
            "Check that it belongs to the user who runs seedui, and that they may read and write it."
        )


def _fail(message: str) -> NoReturn:
    print(f"Error: {message}", file=harmless(sys.stderr))
    sys.exit(2)
