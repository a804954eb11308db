"""`seedui export`."""

from pathlib import Path
from typing import Annotated

import typer

from seedui.cli.flags import with_location
from seedui.location import Location
from seedui.report.release import export
from seedui.wording import count
from seedui.workspace import open_for_report


@with_location
def command(
    location: Location,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder, or an earlier release.")],
) -> None:
    """An anonymised release: responses under pseudonyms, the study's settings and a dataset card."""
    with open_for_report(location) as workspace:
        responses = export(workspace.store, folder)
    print(f"Exported {count(responses, 'response')} to {folder}. Read its README.md before you publish it.")
