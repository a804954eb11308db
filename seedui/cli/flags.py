"""The flags that say which dataset and which record a command works on."""

import functools
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from seedui.cli.terminal import harmless
from seedui.items.item import TYPED_SCORERS
from seedui.location import Location, ReadFlags

_PANEL = "Data and state"


def _flag(variable: str, text: str, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, envvar=f"SEEDUI_{variable}", help=text, rich_help_panel=_PANEL, **limits)


_FLAGS = {
    "key_base": _flag("KEY_BASE", "Whether a numeric key counts the first choice as 0 or 1.", min=0, max=1),
    "encoding": _flag("ENCODING", "The encoding of a text file that is not Unicode."),
    "allow_outside_paths": _flag(
        "ALLOW_OUTSIDE_PATHS", "Read images outside the dataset's folder.", "--allow-outside-paths"
    ),
    "scorer": _flag("SCORER", f"How typed answers are scored: {', '.join(TYPED_SCORERS)}.", metavar="NAME"),
    "column": _flag("COLUMN", "The column that holds a field. Repeatable.", metavar="FIELD=NAME"),
    "where": _flag("WHERE", "Use only the rows with this value. Repeatable.", metavar="COLUMN=VALUE"),
    "skip_bad": _flag("SKIP_BAD", "Leave out the rows that have a problem.", "--skip-bad/--no-skip-bad"),
    "data": _flag(
        "DATA", "seed-bench-2-plus, sample, a Hub id, a file or a folder. The state folder remembers it."
    ),
    "state": _flag("STATE", "The folder for the database and responses.csv."),
    "database": _flag(
        "DATABASE",
        "A PostgreSQL URL, in place of the folder's SQLite. It is remembered, but never its password.",
    ),
}
"""For each field of `Location`."""
State = Annotated[Path, _FLAGS["state"]]
Database = Annotated[str | None, _FLAGS["database"]]


def plain_console(*, stderr: bool = False, **options: Any) -> Console:
    """Prints users' and models' text as it is: `[b]` is not markup, and `:x:` is no emoji."""
    file = harmless(sys.stderr) if stderr else None
    return Console(file=file, markup=False, highlight=False, emoji=False, **options)


def with_location(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared flags. They arrive as its first argument, a `Location`."""
    return _with_flags(Location, command)


def with_read_flags(command: Callable[..., None]) -> Callable[..., None]:
    """The same for a command with no state folder, whose first argument is a `ReadFlags`."""
    return _with_flags(ReadFlags, command)


def _with_flags(kind: type[ReadFlags], command: Callable[..., None]) -> Callable[..., None]:
    shared = {
        name: each.replace(annotation=Annotated[each.annotation, _FLAGS[name]])
        for name, each in inspect.signature(kind).parameters.items()
    }
    own = list(inspect.signature(command).parameters.values())[1:]

    @functools.wraps(command)
    def run(**flags: Any) -> None:
        command(kind(**{name: flags.pop(name) for name in shared}), **flags)

    parameters = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in (*own, *shared.values())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
