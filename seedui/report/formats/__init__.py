"""The report's formats. A new one is a module with `render` and `table`, and a line here."""

from collections.abc import Sequence
from enum import StrEnum
from importlib import import_module
from pathlib import Path

from seedui.analysis.summary import Report
from seedui.errors import SeeduiError
from seedui.report.sections import checklist, errors
from seedui.report.sections.main_table import as_block, main_table


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    LATEX = "latex"
    HTML = "html"


def render(report: Report, form: Format, figures: Path | None = None, models: Sequence[str] = ()) -> str:
    """`figures` is the folder of the figures' files. `models` picks the main table's rows."""
    return import_module(f"{__name__}.{form}").render(report, figures, models)


def render_main_table(
    report: Report, form: Format, models: Sequence[str] = (), column: str = "subset"
) -> str:
    """The table alone, to paste."""
    main = main_table(report, models, column)
    if not main.rows:
        advice = "It needs a person's answer that counts, or a model's."
        raise SeeduiError(" ".join(["The main table has no row yet.", *main.notes, advice]))
    return import_module(f"{__name__}.{form}").table(as_block(report, main), main)


def render_errors_table(report: Report, form: Format) -> str:
    return import_module(f"{__name__}.{form}").table(errors.table(report), report.errors)


def render_checklist(report: Report, form: Format) -> str:
    table = checklist.table(report)
    entries = [dict(zip(("item", "answer"), row.cells, strict=True)) for row in table.rows]
    return import_module(f"{__name__}.{form}").table(table, entries)
