"""Tables that fit a two-column paper with no shrinking: in a column, across both, or in several parts."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from seedui.report.document import ABOVE, BELOW, Table, TableRow, interval_text
from seedui.report.formats.latex_text import escape, width

# In points. ACL's page is the narrowest of the usual ones.
_COLUMN, _PAGE, _HEIGHT = 219, 452, 430
_GUTTER, _LINE = 6, 10
_LEAST_LABEL = 58
_SCORE, _TIGHT_SCORE, _SCORE_GUTTER = 37, 26, 3
_MOST_SCORES, _MOST_TIGHT_SCORES = 9, 13
_UPRIGHT_TITLE = 75
_FLOATS_HELD = 10
_SMALL = r"\fontsize{8}{9.5}\selectfont"
_SCORE_MACRO = (
    r"\def\score#1#2{\begin{tabular}[t]{@{}c@{}}\fontsize{9}{9.5}\selectfont#1\\[-1pt]"
    r"#2\\[2pt]\end{tabular}}"
)


@dataclass(frozen=True)
class _Grid:
    """Some of a table's columns, with each row's text and its height in points."""

    is_wide: bool
    opening: Sequence[str]
    header: str
    rows: Sequence[tuple[str, float]]
    closing: str
    remark: str = ""


def fits_a_column(table: Table) -> bool:
    return not next(_grids(table)).is_wide


def floats(table: Table, label: str) -> str:
    # Not a longtable, which lines its columns up only on a second run and won't go in a two-column paper.
    parts = [(grid, rows) for grid in _grids(table) for rows in _pages(table, grid)]
    lines = []
    for n, (grid, rows) in enumerate(parts):
        kind = "table*" if grid.is_wide else "table"
        notes = [*(table.notes if n == len(parts) - 1 else ()), grid.remark]
        lines += [
            f"\\begin{{{kind}}}\\centering",
            "Table~\\thetable, continued.\\par\\smallskip"
            if n
            else f"\\caption{{{escape(table.caption)}}}\\label{{{label}}}\\smallskip",
            *(_SMALL, *grid.opening, r"\toprule", grid.header, r"\midrule", *rows, r"\bottomrule"),
            grid.closing,
        ]
        if note := " ".join(filter(None, notes)):
            lines.append(f"\\par\\smallskip\\parbox{{\\linewidth}}{{\\raggedright {escape(note)}}}")
        # LaTeX holds only so many floats back.
        lines.append(f"\\end{{{kind}}}" + r"\clearpage" * (n % _FLOATS_HELD == _FLOATS_HELD - 1))
    return "\n".join(lines)


def _grids(table: Table) -> Iterator[_Grid]:
    return _score_grids(table) if table.is_main else _plain_grids(table)


def _pages(table: Table, grid: _Grid) -> list[list[str]]:
    is_grouped = not all(row.starts_group for row in table.rows)
    between = "\\midrule\n" if table.is_main else "\\addlinespace\n"
    pages: list[list[str]] = [[]]
    used = 0.0
    for row, (text, height) in zip(table.rows, grid.rows, strict=True):
        if pages[-1] and used + height > _HEIGHT:
            pages.append([])
            used = 0
        pages[-1].append(between * bool(pages[-1] and is_grouped and row.starts_group) + text)
        used += height + 4 * (is_grouped and row.starts_group)
    return pages


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _wrapped(text: str, room: float) -> str:
    return f"\\parbox[t]{{\\hsize}}{{\\raggedright\\strut {escape(text, room)}\\strut}}"


def _lines_of(text: str, room: float) -> int:
    return math.ceil(width(text) / room) or 1


def _score_grids(table: Table) -> Iterator[_Grid]:
    """Each interval goes under its score. Past nine columns it is rounded, and the titles are turned."""
    total = len(table.header) - 1
    is_tight = total > _MOST_SCORES
    each = _TIGHT_SCORE if is_tight else _SCORE
    size = math.ceil(total / math.ceil(total / _MOST_TIGHT_SCORES))
    for first in range(1, total + 1, size):
        columns = range(first, min(first + size, total + 1))
        taken = len(columns) * (each + _SCORE_GUTTER)
        is_wide = taken + _LEAST_LABEL > _COLUMN
        room = (_PAGE if is_wide else _COLUMN) - taken
        longest = max(width(row.cells[0]) for row in table.rows)
        is_long = longest > room
        # Titles take what the names leave.
        title_room = each + max(0, room - longest) // len(columns)
        kinds = (f"p{{\\dimexpr\\linewidth-{taken}pt}}" if is_long else "l") + "c" * len(columns)
        rows = [
            (
                _line(
                    [
                        _wrapped(row.cells[0], room) if is_long else escape(row.cells[0]),
                        *(_score(row, n, is_tight) for n in columns),
                    ]
                ),
                _LINE * max(_lines_of(row.cells[0], room), 1 + any(row.intervals)),
            )
            for row in table.rows
        ]
        yield _Grid(
            is_wide,
            [
                r"\setlength{\tabcolsep}{0pt}",
                _SCORE_MACRO,
                f"\\begin{{tabular*}}{{\\linewidth}}{{@{{\\extracolsep{{\\fill}}}}{kinds}}}",
            ],
            _line(["", *(_title(table.header[n], title_room, is_tight) for n in columns)]),
            rows,
            r"\end{tabular*}",
            "Intervals are rounded outwards to whole points." * is_tight,
        )


def _title(text: str, room: float, is_turned: bool) -> str:
    if is_turned:
        room = min(_UPRIGHT_TITLE, width(text) + 1)
        return f"\\rotatebox{{90}}{{\\parbox{{{room:.0f}pt}}{{\\raggedright {escape(text, room)}}}}}"
    if width(text) <= room:
        return escape(text)
    return f"\\parbox[b]{{{room:.0f}pt}}{{\\centering\\hspace{{0pt}}{escape(text, room)}}}"


def _score(row: TableRow, column: int, is_rounded: bool) -> str:
    text = row.cells[column]
    if not row.intervals:
        return escape(text)
    figure = text.rstrip(ABOVE + BELOW)
    mark = f"\\rlap{{{escape(text[len(figure) :])}}}" if figure != text else ""
    if not (bounds := row.intervals[column - 1]):
        return f"{{\\fontsize{{9}}{{9.5}}\\selectfont {escape(figure)}{mark}}}"
    rounded = f"{math.floor(100 * bounds[0])}–{math.ceil(100 * bounds[1])}"
    below = rounded if is_rounded else interval_text(bounds)
    return f"\\score{{{escape(figure)}{mark}}}{{{escape(below)}}}"


def _plain_grids(table: Table) -> Iterator[_Grid]:
    cells = [table.header, *(row.cells for row in table.rows)]
    widths = [max(map(width, set(column))) + _GUTTER for column in zip(*cells, strict=True)]
    labels = widths[: table.labels]
    least = sum(min(each, _LEAST_LABEL + _GUTTER) for each in labels)
    runs: list[list[int]] = [[]]
    for n in range(table.labels, len(widths)):
        if runs[-1] and least + sum(widths[each] for each in [*runs[-1], n]) > _PAGE:
            runs.append([])
        runs[-1].append(n)
    for run in runs:
        taken = sum(widths[n] for n in run)
        rooms = _shared_out(labels, _PAGE - taken)
        kinds = "".join(f"p{{{room:.0f}pt}}" if room else "l" for room in rooms) + "r" * len(run)
        lines = [
            (
                _line(
                    [
                        *(_wrapped(row[n], room) if room else escape(row[n]) for n, room in enumerate(rooms)),
                        *(escape(row[n]) for n in run),
                    ]
                ),
                _LINE * max((_lines_of(row[n], room) for n, room in enumerate(rooms) if room), default=1),
            )
            for row in cells
        ]
        yield _Grid(
            sum(labels) + taken > _COLUMN,
            [f"\\setlength{{\\tabcolsep}}{{{_GUTTER // 2}pt}}", f"\\begin{{tabular}}{{{kinds}}}"],
            lines[0][0],
            lines[1:],
            r"\end{tabular}",
        )


def _shared_out(widths: Sequence[float], room: float) -> list[float | None]:
    """The width to wrap each column at, or None for one that has all that it needs."""
    rooms: list[float | None] = [None] * len(widths)
    for done, n in enumerate(sorted(range(len(widths)), key=widths.__getitem__)):
        share = room / (len(widths) - done)
        if widths[n] > share:
            rooms[n] = share - _GUTTER
        room -= min(widths[n], share)
    return rooms
