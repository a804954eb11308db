"""`seedui export`."""

from pathlib import Path
from typing import Annotated

import typer

from seedui.cli.flags import Location, with_location
from seedui.cli.report import open_store
from seedui.report.release import export
from seedui.wording import count


@with_location
def command(
    location: Location,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder, or an earlier release.")],
) -> None:
    """An anonymised release: responses under pseudonyms, the study's settings and a dataset card."""
    with open_store(location) as store:
        responses = export(store, folder)
    print(f"Exported {count(responses, 'response')} to {folder}. Read its README.md before you publish it.")
