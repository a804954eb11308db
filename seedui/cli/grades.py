"""`seedui grades`: typed answers go out in a sheet, and come back with the owner's verdicts."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from seedui.analysis.grading import grading_sample, ungraded_answers
from seedui.cli.flags import with_location
from seedui.errors import SeeduiError
from seedui.location import Location
from seedui.review.grade_sheet import grades_csv, read_grades
from seedui.review.grades import add_grades, changes
from seedui.store.verdicts import grow_sample
from seedui.wording import count
from seedui.workspace import Workspace

log = logging.getLogger(__name__)

command = typer.Typer(help="Grade typed answers in a spreadsheet.", no_args_is_help=True)

_LISTED = 10


@command.command("export")
@with_location
def export(
    location: Location,
    file: Annotated[Path, typer.Argument(help="The CSV to write.")],
    sample: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="The random sample instead: N from each row of the main table."
        ),
    ] = None,
) -> None:
    """Write the ungraded answers, shuffled, and without who gave them."""
    if file.suffix.lower().startswith(".xls"):
        raise SeeduiError(f"The sheet is a CSV, which Excel opens. Name it {file.with_suffix('.csv')}.")
    with Workspace.open(location) as workspace:
        if file.is_file() and file.stat().st_size and not _is_spent(file, workspace):
            raise SeeduiError(
                f"{file} is there, and holds something that has not been imported. "
                "Import it first, or name another file."
            )
        if sample:
            with workspace.store.write() as change:
                grow_sample(change, sample)
        answers = workspace.figures().answers
        listed = grading_sample(answers).open if sample else ungraded_answers(answers)
    try:
        file.write_bytes(grades_csv(listed))
    except OSError as error:
        raise SeeduiError(f"{file} can't be written: {error.strerror}. Name another file.") from error
    then = "Write right or wrong under verdict, then run `seedui grades import`."
    print(f"{count(len(listed), 'answer')} written to {file}. {then if listed else 'None is left to grade.'}")


def _is_spent(file: Path, workspace: Workspace) -> bool:
    """Whether it is a sheet whose verdicts are all stored."""
    try:
        sheet = read_grades(file, workspace.figures(), workspace.location.encoding)
    except SeeduiError:
        return False
    return not (sheet.unknown or changes(workspace.store, sheet.grades))


@command.command("import")
@with_location
def import_(
    location: Location, file: Annotated[Path, typer.Argument(help="The graded sheet: CSV, TSV or xlsx.")]
) -> None:
    """Store a sheet's verdicts as yours. Exits 1 where some rows were left out."""
    with Workspace.open(location) as workspace:
        sheet = read_grades(file, workspace.figures(), location.encoding)
        added = add_grades(workspace.store, sheet.grades)
    print(f"Verdicts stored: {added}. Already here: {len(sheet.grades) - added}. Left empty: {sheet.blank}.")
    if sheet.unknown:
        log.warning(
            "Left out: %s (%s%s). No such answer counts here, or its item or key has changed. "
            "Check --state, or export again.",
            count(len(sheet.unknown), "row"),
            ", ".join(map(str, sheet.unknown[:_LISTED])),
            ", …" if sheet.unknown[_LISTED:] else "",
        )
        raise typer.Exit(1)
