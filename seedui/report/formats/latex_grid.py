"""A grid of scores, such as the main table, as floats. LaTeX measures it and fits it to the paper's line."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

from seedui.report.document import ABOVE, BELOW, Table, TableRow, interval_text
from seedui.report.formats.latex_text import NARROW, SMALL, escape, letters, pieces, plain

_MOST_IN_COLUMN, _MOST_EXACT, _MOST_ACROSS = 4, 9, 13
_MOST_LINES = 46
_LINES_IN_COLUMN, _LETTERS_IN_COLUMN = 56, 50
_FLOATS_HELD = 10
_NAMES, _FIGURE = 180, 55
"""In points, the most that a table is stretched to, for its names and for each other column."""
_SHORT_TITLE, _LONG_TITLE = 10, 22

_MACROS = r"""\setlength{\tabcolsep}{1.5pt}\def\room{56pt}
\def\stack#1#2#3{\begin{tabular}[#1]{@{}#2@{}}#3\end{tabular}}
\def\head#1{\stack bc{#1}}
\def\name#1{\sbox2{#1}\ifdim\wd2>\room\parbox[t]{\room}{\raggedright\strut#1\strut}\else\usebox2\fi}
\def\num#1{{\fontsize{9}{9.5}\selectfont#1}}
\def\score#1#2{\stack tc{\num{#1}\\[-1pt]#2\\[1pt]}}"""
_FIT = r"""% To fit the line, the names wrap, then the titles turn, and only then does the table shrink.
\def\measure{\sbox0{\begin{tabular}{COLUMNS}\rows\end{tabular}}}\measure
\ifdim\wd0>\linewidth\def\head#1{\rotatebox{90}{\stack cl{#1}}}\measure\fi
\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else
\edef\room{\the\dimexpr\room+(\linewidth-\wd0)/2}%
\begin{tabular*}{\linewidth}{@{\extracolsep{\fill}}COLUMNS}\rows\end{tabular*}\fi"""


def is_wide(table: Table) -> bool:
    """Whether it spans both columns of a two-column paper. In one, the names, caption and notes wrap."""
    words = letters(" ".join([table.caption, table.bold_means, *table.notes]))
    lines = sum(_lines(row, NARROW) for row in table.rows) + words // _LETTERS_IN_COLUMN
    return len(table.header) - 1 > _MOST_IN_COLUMN or lines > _LINES_IN_COLUMN


def floats(table: Table) -> str:
    """One, or several where it has too many columns or rows for a page."""
    total = len(table.header) - 1
    size = math.ceil(total / math.ceil(total / _MOST_ACROSS))
    across = [range(first, min(first + size, total + 1)) for first in range(1, total + 1, size)]
    parts = list(product(across, _pages(table, size)))
    kind = "table*" if is_wide(table) else "table"
    is_rounded, lines = size > _MOST_EXACT, []
    for number, (columns, rows) in enumerate(parts, 1):
        caption = f"\\caption{{{escape(table.caption)}}}\\label{{tab:{table.label}}}\\smallskip"
        lines += [
            f"\\begin{{{kind}}}\\centering",
            caption if number == 1 else r"Table~\thetable, continued.\par\smallskip",
            SMALL,
            r"\ifdim\linewidth>{0}pt\setlength{{\linewidth}}{{{0}pt}}\fi".format(_NAMES + _FIGURE * size),
            _MACROS,
            r"\def\rows{\toprule",
            " & ".join(["", *(_title(table.header[n]) for n in columns)]) + r" \\ \midrule",
            *_body(rows, columns, is_rounded),
            r"\bottomrule}",
            _FIT.replace("COLUMNS", "l" + "c" * len(columns)),
        ]
        notes = [table.bold_means, *table.notes] if number == len(parts) else []
        if is_rounded and any(any(row.intervals) for row in rows):
            notes.append("Intervals are rounded outwards to whole points.")
        if said := " ".join(filter(None, notes)):
            lines.append(f"\\par\\smallskip\\parbox{{\\linewidth}}{{\\raggedright {escape(said)}}}")
        # LaTeX holds only so many floats back.
        flush = r"\clearpage" if number % _FLOATS_HELD == 0 else ""
        lines.append(f"\\end{{{kind}}}{flush}")
    return "\n".join(lines)


def _pages(table: Table, columns: int) -> list[list[TableRow]]:
    """LaTeX can't break a float, so this counts lines, as if the names had little room."""
    room = NARROW if columns in (_MOST_IN_COLUMN, _MOST_EXACT, _MOST_ACROSS) else 2 * NARROW
    pages: list[list[TableRow]] = [[]]
    # A long title, once turned, takes the height of some rows.
    longest = max(letters(line) for title in table.header for line in _title_lines(title))
    used, most = 0, _MOST_LINES - max(0, longest - NARROW) // 2
    for row in table.rows:
        lines = _lines(row, room)
        if pages[-1] and used + lines > most:
            pages.append([])
            used = 0
        pages[-1].append(row)
        used += lines
    return pages


def _lines(row: TableRow, room: int) -> int:
    return max(math.ceil(letters(row.cells[0]) / room), 1 + any(row.intervals))


def _title(text: str) -> str:
    return "\\head{" + r"\\".join(plain(line.strip()) for line in _title_lines(text)) + "}"


def _title_lines(text: str) -> list[str]:
    """About three short ones."""
    room = min(max(_SHORT_TITLE, math.ceil(letters(text) / 3)), _LONG_TITLE)
    lines = [""]
    for word in pieces(text):
        for piece in word if letters(word) > _LONG_TITLE else [word]:
            if lines[-1] and letters(lines[-1] + piece) > room:
                lines.append("")
            lines[-1] += piece
    return lines


def _body(rows: Sequence[TableRow], columns: range, is_rounded: bool) -> Iterator[str]:
    for n, row in enumerate(rows):
        if n and row.starts_group:
            yield r"\midrule"
        name = f"\\name{{{escape(row.cells[0], NARROW)}}}"
        yield " & ".join([name, *(_score(row, each, is_rounded) for each in columns)]) + r" \\"


def _score(row: TableRow, column: int, is_rounded: bool) -> str:
    text = row.cells[column]
    if not row.intervals:
        return plain(text)
    bare = text.rstrip(ABOVE + BELOW)
    figure = plain(bare.replace(" ", ""))
    if column in row.bold:
        figure = f"\\textbf{{{figure}}}"
    if bare != text:
        figure += f"\\rlap{{{plain(text[len(bare) :])}}}"
    if not (bounds := row.intervals[column - 1]):
        return f"\\num{{{figure}}}"
    rounded = f"{math.floor(100 * bounds[0])}–{math.ceil(100 * bounds[1])}"
    return f"\\score{{{figure}}}{{{plain(rounded if is_rounded else interval_text(bounds))}}}"
