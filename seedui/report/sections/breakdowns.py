"""Accuracy by subset, subtype or any other column, as grids that are scored as the main table is."""

from collections.abc import Sequence
from dataclasses import replace

from seedui.analysis.summary import Report
from seedui.report.document import Block, Table, TableRow
from seedui.report.sections import plots
from seedui.report.sections.main_table import MainTable, as_block, main_table

_FEW_COLUMNS = 8


def section(report: Report) -> list[Block]:
    main = main_table(report)
    blocks: list[Block] = [*plots.by_column(report, main), *on_all_items(report, "subset")]
    for column, parts in report.breakdowns.items():
        if column != "subset" and (len(parts) > 1 or column in report.by):
            table = main_table(report, column=column)
            caption = f"By {column}: accuracy (%) with 95% intervals, scored and marked as in the main table."
            blocks += [*_grid(report, table, caption), *on_all_items(report, column)]
    places = {model.name: n for n, model in enumerate(report.models) if model.vs_human}
    if places:
        best = places[next(iter([*(row.name for row in main.of("model")), *places]))]
        blocks += plots.gap_by_part(report, best, "subtype", report.subtypes, "gap-by-subtype-1")
    return blocks


def on_all_items(report: Report, column: str) -> list[Table]:
    """Only where the main table leaves out some of the models' answers."""
    has_more = report.human and any(
        model.items > (model.vs_human.model.items if model.vs_human else 0) for model in report.models
    )
    parts = report.breakdowns[column].values()
    if any(part.of_people for part in parts) or not (has_more or main_table(report).left_out):
        return []
    alone = replace(report, human=None, cohorts={}, arms={})
    table = main_table(alone, column=column, least_coverage=0)
    caption = f"By {column}, each model on all its items: accuracy (%) with 95% intervals."
    return _grid(alone, replace(table, rows=table.of("model")), caption, "-all-items")


def _grid(report: Report, table: MainTable, caption: str, ending: str = "") -> list[Table]:
    if not (table.rows and table.subsets):
        return []
    whole = as_block(report, replace(table, annotators=[]), overall=False)
    label = whole.label.replace("main", "breakdown", 1) + ending
    grid = replace(whole, caption=caption, notes=table.column_notes, label=label)
    return [upright(grid, _FEW_COLUMNS)]


def upright(table: Table, few_columns: int) -> Table:
    """With rows for columns, where it has more than a few of those and would be wider than it is long."""
    if len(table.header) - 1 <= max(few_columns, len(table.rows)):
        return table

    def column(n: int, rows: Sequence[TableRow]) -> TableRow:
        return TableRow(
            [table.header[n], *(row.cells[n] for row in rows)],
            table.links[n],
            intervals=[row.intervals[n - 1] if row.intervals else None for row in rows],
            bold=[place for place, row in enumerate(rows, 1) if n in row.bold],
        )

    return replace(
        table,
        header=["", *(row.cells[0] for row in table.rows)],
        rows=[column(n, table.rows) for n in range(1, len(table.header))],
        links=[None, *(row.link for row in table.rows)],
    )
