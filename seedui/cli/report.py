"""`seedui report`."""

import gc
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from seedui.analysis.examples import starred_examples
from seedui.analysis.figures import Figures
from seedui.analysis.summary import Average, summarise_answers
from seedui.cli.flags import with_location
from seedui.errors import SeeduiError
from seedui.location import Location
from seedui.report.formats import Format, render, render_checklist, render_errors_table, render_main_table
from seedui.report.sections import document, plots
from seedui.report.sections.main_table import main_table
from seedui.review.examples import filled
from seedui.workspace import open_for_report

log = logging.getLogger(__name__)


class TableName(StrEnum):
    MAIN = "main"
    ERRORS = "errors"
    CHECKLIST = "checklist"


AverageFlag = Annotated[
    Average | None,
    typer.Option(help="What Overall is the mean over. Left out, it follows the benchmark's official score."),
]


class Keys(StrEnum):
    CORRECTED = "corrected"
    ORIGINAL = "original"


@contextmanager
def without_collection() -> Iterator[None]:
    """The responses hold no cycles, and searching them for some takes a third of a large report's time."""
    gc.disable()
    try:
        yield
    finally:
        # Or the search that was put off would run now, just before the process ends.
        gc.freeze()
        gc.enable()


@with_location
@without_collection()
def command(
    location: Location,
    form: Annotated[Format, typer.Option("--format", help="The form of the report.")] = Format.TEXT,
    table: Annotated[TableName | None, typer.Option(help="Give this table alone, ready to paste.")] = None,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model", metavar="NAME", help="Give only this model a row in the main table. May be repeated."
        ),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN",
            help="Break accuracy down by a column, cohort or background question. May be repeated. "
            "With --table main, its values are the table's columns.",
        ),
    ] = None,
    average: AverageFlag = None,
    figures: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Write the plots and starred examples here, for Markdown and LaTeX.",
        ),
    ] = None,
    keys: Annotated[
        Keys,
        typer.Option(
            help="With original, score by the dataset's own keys and rule, with no ruling or verdict."
        ),
    ] = Keys.CORRECTED,
    names: Annotated[bool, typer.Option("--names", help="Show annotators' names, not pseudonyms.")] = False,
) -> None:
    """The baseline and the comparisons, with intervals and the methods."""
    if by and table and (table is not TableName.MAIN or len(by) > 1):
        raise SeeduiError("With --table, only the main table takes --by, and only one. Leave the others out.")
    with open_for_report(location) as workspace:
        snapshot = replace(workspace.store.snapshot(), original_keys=keys is Keys.ORIGINAL)
        record = Figures(snapshot)
        examples = filled(starred_examples(record), workspace.store) if figures else []
    report = summarise_answers(record.answers, by=by or None, names=names, average=average)
    if 0 < len(snapshot.responses) == report.left_out["other_item"] + report.left_out["attention_check"]:
        log.warning(
            "Warning: the answers in %s are to other items. Name their dataset with --data.", location.state
        )
    chosen, column = models or (), by[0] if by and table else "subset"
    if table is TableName.ERRORS:
        text = render_errors_table(report, form)
    elif table is TableName.CHECKLIST:
        text = render_checklist(report, form)
    elif table:
        text = render_main_table(report, form, chosen, column)
    else:
        text = render(report, form, figures, chosen)
    if figures:
        from seedui.report.formats.examples import write_examples
        from seedui.report.formats.figures import write_figures

        drawn = [
            *document(report, chosen).plots,
            *plots.by_column(report, main_table(report, chosen, column)),
        ]
        written = write_figures({each.name: each for each in drawn}.values(), figures) + write_examples(
            examples, figures
        )
        log.info("Wrote %s files of figures to %s.", len(written), figures)
    sys.stdout.write(text)
