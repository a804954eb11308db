"""`seedui remove`."""

from typing import Annotated

import typer

from seedui.cli.flags import with_location
from seedui.location import Location
from seedui.store import edits
from seedui.workspace import Workspace


@with_location
def command(
    location: Location,
    name: Annotated[
        str,
        typer.Argument(metavar="NAME", help="A name, a responder_id, or the file that people came from."),
    ],
) -> None:
    """Take a model or an import out of every page, figure and CSV."""
    with Workspace.open(location, fall_back=True) as workspace:
        print(f"Removed {', '.join(each.name for each in edits.remove(workspace.store, name))}.")
