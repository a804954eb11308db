"""`seedui errata`: rulings on keys as one CSV, to share between labs."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from seedui.analysis.keys import corrections
from seedui.cli.flags import with_location
from seedui.errors import SeeduiError
from seedui.location import Location
from seedui.review.errata import ERRATA_COLUMNS, errata_csv, import_errata
from seedui.store.csv_log import document
from seedui.workspace import Workspace

command = typer.Typer(help="Share rulings on keys as one CSV.", no_args_is_help=True)


@command.command("export")
@with_location
def export(
    location: Location,
    file: Annotated[Path, typer.Argument(help="The CSV to write.")],
    anonymous: Annotated[bool, typer.Option("--anonymous", help="Leave out authors and reasons.")] = False,
) -> None:
    """Write the standing rulings."""
    with Workspace.open(location, fall_back=True) as workspace:
        snapshot = workspace.store.snapshot()
    if not (count := len(corrections(snapshot))):
        raise SeeduiError(
            f"{location.state} has no rulings on {snapshot.dataset.name}, so nothing was written. "
            "Rule on items in the app's Audit tab, or name another folder with --state."
        )
    try:
        if file.is_file() and file.stat().st_size and not _is_errata(file):
            raise SeeduiError(
                f"{file} is there and is not an errata export. Name another file, or delete it."
            )
        file.write_bytes(errata_csv(snapshot, anonymous=anonymous))
    except OSError as error:
        raise SeeduiError(f"{file} can't be written: {error.strerror}. Name another file.") from error
    print(f"Rulings written to {file}: {count}.")


def _is_errata(file: Path) -> bool:
    header = document([], ERRATA_COLUMNS).rstrip()
    with file.open("rb") as opened:
        return opened.read(len(header)) == header


@command.command("import")
@with_location
def import_(
    location: Location,
    file: Annotated[Path, typer.Argument(help="An errata file: CSV, TSV or xlsx.")],
    overrule: Annotated[
        bool, typer.Option("--overrule", help="Let the file win where another ruling stands here.")
    ] = False,
) -> None:
    """Apply a file's rulings. Exits 1 where some rows were left out."""
    with Workspace.open(location, fall_back=True) as workspace:
        done = import_errata(workspace.store, file, overrule=overrule, encoding=location.encoding)
    print(done.summary)
    if done.conflicts:
        print("With --overrule, the file's rulings replace those that stand here.", file=sys.stderr)
    if done.conflicts or done.unknown:
        raise typer.Exit(1)
