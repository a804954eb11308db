"""`seedui remove`."""

from typing import Annotated

import typer

from seedui.cli.flags import with_location
from seedui.errors import SeeduiError
from seedui.location import Location
from seedui.store import edits
from seedui.workspace import Workspace


@with_location
def command(
    location: Location,
    name: Annotated[
        str,
        typer.Argument(metavar="NAME", help="A name, a responder_id, or an imported file."),
    ],
) -> None:
    """Take a model out of every page, figure and CSV, or erase an imported person or file."""
    with Workspace.open(location, fall_back=True) as workspace:
        print(removal := edits.remove(workspace.store, name))
        if removal.has_erased:
            try:
                workspace.back_up()
            except SeeduiError as error:
                raise SeeduiError(
                    f"They stay in the backup until the app next runs with it. {error}"
                ) from error
