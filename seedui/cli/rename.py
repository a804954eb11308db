"""`seedui rename`."""

from typing import Annotated

import typer

from seedui.cli.flags import with_location
from seedui.location import Location
from seedui.store import edits
from seedui.workspace import Workspace


@with_location
def command(
    location: Location,
    old: Annotated[str, typer.Argument(metavar="OLD", help="Its name now, or its responder_id.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="What to call it.")],
) -> None:
    """Give a model or an imported person another name, on every page and in every file."""
    with Workspace.open(location, fall_back=True) as workspace:
        print(f"{old} is now called {edits.rename(workspace.store, old, new).name}.")
