"""`seedui remove`."""

from contextlib import closing
from typing import Annotated

import typer

from seedui.cli.flags import with_location
from seedui.errors import SeeduiError
from seedui.location import Location
from seedui.store import Store, edits, folders
from seedui.store.backup import Backup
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
            _erase_from_backup(workspace.store)


def _erase_from_backup(store: Store) -> None:
    try:
        if url := folders.backup_of(store.state):
            with closing(Backup(store, url)) as backup:
                backup.restore()
                backup.start()
            if backup.problem:
                raise SeeduiError(backup.problem)
    except SeeduiError as error:
        raise SeeduiError(f"They stay in the backup until the app next runs with it. {error}") from error
