"""`seedui rename`."""

from typing import Annotated

import typer

from seedui.cli.flags import Location, with_location
from seedui.store import edits


@with_location
def command(
    location: Location,
    old: Annotated[str, typer.Argument(metavar="OLD", help="Its name now, or its responder_id.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="What to call it.")],
) -> None:
    """Give a model or an imported person another name, on every page and in every file."""
    with location.open(fall_back=True) as store:
        print(f"{old} is now called {edits.rename(store, old, new).name}.")
