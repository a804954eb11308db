"""`seedui export`."""

from pathlib import Path
from typing import Annotated

import typer

from seedui.cli.report import open_record
from seedui.cli.shared import Place, with_place
from seedui.report.release import export
from seedui.report.wording import count


@with_place
def command(
    place: Place,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder, or an earlier release.")],
) -> None:
    """An anonymised release: responses under pseudonyms, the study's settings and a dataset card."""
    with open_record(place) as store:
        responses = export(store, folder)
    print(f"Exported {count(responses, 'response')} to {folder}. Read its README.md before you publish it.")
