"""`seedui remove`."""

from typing import Annotated

import typer

from seedui.cli.flags import Location, with_location
from seedui.store import edits


@with_location
def command(
    location: Location,
    name: Annotated[
        str,
        typer.Argument(metavar="NAME", help="A name, a responder_id, or the file that people came from."),
    ],
) -> None:
    """Take a model or an import out of every page, figure and CSV."""
    with location.open(fall_back=True) as store:
        print(f"Removed {', '.join(each.name for each in edits.remove(store, name))}.")
