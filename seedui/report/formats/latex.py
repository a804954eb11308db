"""A whole document, which compiles as it stands. Its first page pastes into a two-column paper."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from seedui.analysis.summary import Report
from seedui.errors import SeeduiError
from seedui.report.document import (
    ABOVE,
    BELOW,
    Block,
    Plot,
    Points,
    Section,
    Table,
    TableRow,
    Text,
    interval_text,
    one_line,
    printable,
)
from seedui.report.sections import document

_PREAMBLE = r"""\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\usepackage[margin=1.8cm,columnsep=7mm]{geometry}
\usepackage{booktabs,graphicx} % All that the main table or a figure needs, pasted into a paper.
\usepackage{longtable,float} % The appendix needs these too.
\floatplacement{table}{H}\floatplacement{figure}{H}
\renewenvironment{table*}{\begin{table}}{\end{table}}
\setlength{\parindent}{0pt}\setlength{\parskip}{5pt}\setlength{\intextsep}{6pt}
\setlength{\abovecaptionskip}{3pt}\raggedbottom
"""
_SMALL = r"\fontsize{8}{9.5}\selectfont"
_SCORE_MACRO = (
    r"\def\score#1#2{\begin{tabular}[t]{@{}c@{}}\fontsize{9}{9.5}\selectfont#1\\[-1pt]"
    r"#2\\[2pt]\end{tabular}}"
)
# `\cell{t}{WIDTH}{\raggedright}{TEXT}` takes the width that the text needs, and wraps it at WIDTH.
_CELL_MACRO = (
    r"\def\cell#1#2#3#4{\sbox0{#4}\ifdim\wd0>#2\parbox[#1]{#2}{#3\strut\hspace{0pt}#4\strut}\else\box0\fi}"
)
_TITLE_SHARE = 0.11
# A longtable that finds no room starts a new page, and would leave its section's title behind.
_ROOM_FOR_TABLE = r"\par\ifdim\dimexpr\pagegoal-\pagetotal\relax<14\baselineskip\newpage\fi"

# The main table's measures, in points. ACL's page is the narrowest of the usual ones.
_COLUMN, _PAGE, _HEIGHT, _LINE = 219, 452, 430, 10
_LEAST_LABEL, _UPRIGHT_TITLE = 58, 75
_SCORE, _TIGHT_SCORE, _SCORE_GUTTER = 37, 26, 3
_MOST_SCORES, _MOST_TIGHT_SCORES = 9, 13
_FLOATS_HELD = 10

_SPECIAL = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    # In braces, or a row or an item that starts with one would take it for an option.
    **{char: f"{{{char}}}" for char in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"{\ttfamily\char34}",
    "`": r"\textasciigrave{}",
    "−": "$-$",
    "–": "--",
    ABOVE: r"$\uparrow$",
    BELOW: r"$\downarrow$",
}
_TRANSLATION = str.maketrans(_SPECIAL)
_STAND_IN = 42
_LONG_WORD = 100
# With no cost where a name has a joint, and at some cost anywhere else.
_JOINT, _SPLIT = r"\allowbreak{}", r"\penalty900{}"
_PIECE = re.compile(r"[^-_/ ]*(?:[-_/]+| +|$)")


def render(report: Report, figures: Path | None, models: Sequence[str]) -> str:
    whole = document(report, models)
    parts = [
        f"{{\\Large\\bfseries\\raggedright {_escape(whole.title)}\\par}}",
        *_sections(whole.first_page, figures),
    ]
    if whole.appendix:
        # Its figures don't float, since a longtable overruns a page that it shares with a float.
        parts += [
            r"\clearpage\appendix\onecolumn\section*{Appendix}",
            *_sections(whole.appendix, figures, "[H]"),
        ]
    body = "\n\n".join([*filter(None, parts), f"{{\\small {_escape(whole.credit)}\\par}}"])
    tables = [each for section in whole.first_page for each in section.blocks if isinstance(each, Table)]
    columns = "onecolumn" if any(next(_grids(each)).is_wide for each in tables) else "twocolumn"
    return (
        f"\\documentclass[10pt,{columns}]{{article}}\n{_PREAMBLE}"
        f"\\begin{{document}}\\sloppy\n{_stand_ins(body)}\n{body}\n\n\\end{{document}}\n"
    )


def table(shown: Table, figures: object) -> str:
    body = _main_table(shown)
    return f"% Needs \\usepackage{{booktabs,graphicx}}.\n{_stand_ins(body)}{body}\n"


def _sections(sections: Sequence[Section], figures: Path | None, placement: str = "") -> Iterator[str]:
    for section in sections:
        name = re.sub(r"[^a-z]+", "-", section.title.lower())
        labels = (f"tab:{name}-{number}" for number in count(1))
        if section.title:
            if isinstance(section.blocks[0], Table):
                yield _ROOM_FOR_TABLE
            yield f"\\subsection*{{{_escape(section.title)}}}"
        yield from (_block(each, figures, placement, labels) for each in section.blocks)


def _block(block: Block, figures: Path | None, placement: str, labels: Iterator[str]) -> str:
    match block:
        case Text(text, "verbatim"):
            lines = "\n\n".join(_escape(line) for line in printable(text).splitlines() if line.strip())
            return f"\\begin{{quote}}\\raggedright\n{lines}\n\\end{{quote}}"
        case Text(text, heading=heading) if heading:
            return f"\\noindent\\textbf{{{_escape(heading)}.}} {_escape(text)}"
        case Text(text, tone):
            return f"\\textbf{{{_escape(text)}}}" if tone in ("lead", "warning") else _escape(text)
        case Points(items):
            lines = "".join(f"\\item {_escape(item)}\n" for item in items)
            return f"\\begin{{itemize}}\\setlength{{\\parskip}}{{0pt}}\n{lines}\\end{{itemize}}"
        case Table():
            return _main_table(block) if block.is_main else _long_table(block, next(labels))
        case Plot() if figures:
            return _figure(figures / f"{block.name}.pdf", block.caption, placement)
    return ""


def figure_block(pdf: Path, caption: str) -> str:
    """To paste into a paper. It shrinks only where the figure and its caption would overrun the page."""
    body = _figure(pdf, caption, size=r"[width=3in,height=.85\textheight,keepaspectratio]")
    return f"% Needs \\usepackage{{graphicx}}.\n{_stand_ins(body)}{body}\n"


def _figure(pdf: Path, caption: str, placement: str = "", size: str = "") -> str:
    """At the size that it was drawn, so that its type is not shrunk."""
    if set(path := pdf.as_posix()) & set('%#{}\\"'):
        raise SeeduiError(f"LaTeX can't read figures from {pdf.parent}. Name a folder with a plainer path.")
    return (
        f"\\begin{{figure}}{placement}\\centering\n\\includegraphics{size}{{\\detokenize{{{path}}}}}\n"
        f"\\caption{{{_escape(caption)}}}\\label{{fig:{pdf.stem}}}\n\\end{{figure}}"
    )


def _long_table(table: Table, label: str) -> str:
    """A table of the appendix, which runs on over pages under its repeated header."""
    figures = len(table.header) - table.labels
    # Of the line. The words share what the figures leave.
    label_share = (0.9 - 0.082 * figures) / table.labels

    def line(cells: Sequence[str], *, is_header: bool = False) -> str:
        words, rest = cells[: table.labels], cells[table.labels :]
        left = [_cell(each, label_share, "b" if is_header else "t", "right") for each in words]
        right = [_cell(each, _TITLE_SHARE, "b", "left") if is_header else _escape(each) for each in rest]
        return " & ".join([*left, *right])

    header = f"\\toprule\n{line(table.header, is_header=True)} \\\\\n\\midrule"
    longest = [max(column, key=len) for column in zip(*(row.cells for row in table.rows), strict=True)]
    is_grouped = not all(row.starts_group for row in table.rows)
    lines = [
        f"\\begingroup{_SMALL}\\setlength{{\\tabcolsep}}{{3pt}}\\setlength{{\\LTcapwidth}}{{\\linewidth}}",
        _CELL_MACRO,
        f"\\begin{{longtable}}{{@{{}}{'l' * table.labels}{'r' * figures}@{{}}}}",
        # An unprinted row, so that the header stands over its columns after one run.
        f"{line(longest)} \\kill",
        f"\\caption{{{_escape(table.caption)}}}\\label{{{label}}}\\\\",
        f"{header}\\endfirsthead",
        f"{header}\\endhead",
        r"\bottomrule\endfoot",
    ]
    for n, row in enumerate(table.rows):
        if n and is_grouped and row.starts_group:
            lines.append(r"\addlinespace")
        elif n and is_grouped and not row.cells[0]:
            # Only a group's first row names it.
            lines.append(r"\nopagebreak[3]")
        lines.append(f"{line(row.cells)} \\\\")
    return "\n".join([*lines, r"\end{longtable}\endgroup"])


def _cell(text: str, share: float, anchor: str, ragged: str) -> str:
    if not text:
        return ""
    return (
        f"\\cell{{{anchor}}}{{{share:.3f}\\linewidth}}{{\\ragged{ragged}}}{{{_escape(text, _LEAST_LABEL)}}}"
    )


@dataclass(frozen=True)
class _Grid:
    """Some of the main table's columns, with each row's text and its height in points."""

    is_wide: bool
    is_rounded: bool
    kinds: str
    header: str
    rows: Sequence[tuple[str, float]]


def _main_table(table: Table) -> str:
    """Floats, since a longtable won't go in a two-column paper: in a column, across both, or in parts."""
    parts = [(grid, rows) for grid in _grids(table) for rows in _pages(table, grid)]
    lines = []
    for number, (grid, rows) in enumerate(parts, 1):
        kind = "table*" if grid.is_wide else "table"
        caption = f"\\caption{{{_escape(table.caption)}}}\\label{{tab:{table.label}}}\\smallskip"
        lines += [
            f"\\begin{{{kind}}}\\centering",
            caption if number == 1 else r"Table~\thetable, continued.\par\smallskip",
            _SMALL,
            r"\setlength{\tabcolsep}{0pt}",
            _SCORE_MACRO,
            f"\\begin{{tabular*}}{{\\linewidth}}{{@{{\\extracolsep{{\\fill}}}}{grid.kinds}}}",
            r"\toprule",
            grid.header,
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular*}",
        ]
        notes = list(table.notes) if number == len(parts) else []
        if grid.is_rounded:
            notes.append("Intervals are rounded outwards to whole points.")
        if notes:
            lines.append(
                f"\\par\\smallskip\\parbox{{\\linewidth}}{{\\raggedright {_escape(' '.join(notes))}}}"
            )
        # LaTeX holds only so many floats back.
        flush = r"\clearpage" if number % _FLOATS_HELD == 0 else ""
        lines.append(f"\\end{{{kind}}}{flush}")
    return "\n".join(lines)


def _pages(table: Table, grid: _Grid) -> list[list[str]]:
    is_grouped = not all(row.starts_group for row in table.rows)
    pages: list[list[str]] = [[]]
    used = 0.0
    for row, (text, height) in zip(table.rows, grid.rows, strict=True):
        if pages[-1] and used + height > _HEIGHT:
            pages.append([])
            used = 0
        if is_grouped and row.starts_group:
            used += 4
            if pages[-1]:
                pages[-1].append(r"\midrule")
        pages[-1].append(text)
        used += height
    return pages


def _grids(table: Table) -> Iterator[_Grid]:
    """Each interval goes under its score. Past nine columns it is rounded, and the titles are turned."""
    total = len(table.header) - 1
    is_tight = total > _MOST_SCORES
    each = _TIGHT_SCORE if is_tight else _SCORE
    size = math.ceil(total / math.ceil(total / _MOST_TIGHT_SCORES))
    longest = max(_width(row.cells[0]) for row in table.rows)
    for first in range(1, total + 1, size):
        columns = range(first, min(first + size, total + 1))
        taken = len(columns) * (each + _SCORE_GUTTER)
        is_wide = taken + _LEAST_LABEL > _COLUMN
        if is_wide and not is_tight:
            # A row's name wraps before a word of a title breaks.
            word = max(_width(word) for n in columns for word in table.header[n].split() or [""])
            each = max(
                _SCORE, min(math.ceil(word), (_PAGE - 2 * _LEAST_LABEL) // len(columns) - _SCORE_GUTTER)
            )
            taken = len(columns) * (each + _SCORE_GUTTER)
        room = (_PAGE if is_wide else _COLUMN) - taken
        is_long = longest > room
        rows = []
        for row in table.rows:
            name = _wrapped(row.cells[0], room) if is_long else _escape(row.cells[0])
            lines = max(math.ceil(_width(row.cells[0]) / room), 2 if any(row.intervals) else 1)
            rows.append((_line(name, (_score(row, n, is_tight) for n in columns)), _LINE * lines))
        # Titles take what the names leave.
        title_room = each + max(0, room - longest) // len(columns)
        header = _line("", (_title(table.header[n], title_room, is_tight) for n in columns))
        names = f"p{{\\dimexpr\\linewidth-{taken}pt}}" if is_long else "l"
        yield _Grid(is_wide, is_tight, names + "c" * len(columns), header, rows)


def _line(name: str, cells: Iterable[str]) -> str:
    return " & ".join([name, *cells]) + r" \\"


def _wrapped(text: str, room: float) -> str:
    return f"\\parbox[t]{{\\hsize}}{{\\raggedright\\strut {_escape(text, room)}\\strut}}"


def _title(text: str, room: float, is_turned: bool) -> str:
    if is_turned:
        room = min(_UPRIGHT_TITLE, _width(text) + 1)
        return f"\\rotatebox{{90}}{{\\parbox{{{room:.0f}pt}}{{\\raggedright {_escape(text, room)}}}}}"
    if _width(text) <= room:
        return _escape(text)
    return f"\\parbox[b]{{{room:.0f}pt}}{{\\centering\\hspace{{0pt}}{_escape(text, room)}}}"


def _score(row: TableRow, column: int, is_rounded: bool) -> str:
    text = row.cells[column]
    if not row.intervals:
        return _escape(text)
    figure = text.rstrip(ABOVE + BELOW)
    mark = f"\\rlap{{{_escape(text[len(figure) :])}}}" if figure != text else ""
    if not (bounds := row.intervals[column - 1]):
        return f"{{\\fontsize{{9}}{{9.5}}\\selectfont {_escape(figure)}{mark}}}"
    rounded = f"{math.floor(100 * bounds[0])}–{math.ceil(100 * bounds[1])}"
    below = rounded if is_rounded else interval_text(bounds)
    return f"\\score{{{_escape(figure)}{mark}}}{{{_escape(below)}}}"


def _escape(text: str, room: float = _LONG_WORD) -> str:
    """A word that may be wider than `room` points can break anywhere, as a model's name may have to."""
    pieces = filter(None, _PIECE.findall(unicodedata.normalize("NFC", one_line(text))))
    return "".join(_piece(piece, room) for piece in pieces)


def _piece(text: str, room: float) -> str:
    is_long = len(text) * _STAND_IN > room and _width(text) > room
    escaped = _SPLIT.join(char.translate(_TRANSLATION) for char in text) if is_long else _plain(text)
    return escaped + _JOINT if text[-1] in "_/" else escaped


def _plain(text: str) -> str:
    return "-{}-".join(part.translate(_TRANSLATION) for part in text.split("--"))


def _width(text: str) -> float:
    """In points, erring high, for Computer Modern at 8 pt, which is wider than most papers' fonts."""
    return sum(map(_char_width, text))


def _char_width(char: str) -> float:
    if char in " .,:;()ilj":
        return 2.9
    if char.isdigit() and char.isascii():
        return 4.3
    if ord(char) > 0x17F and char not in _SPECIAL:
        return _STAND_IN
    if char in "MW":
        return 8.8
    return 4.8 if char.islower() and char not in "mw" else 7.1


def _stand_ins(body: str) -> str:
    """pdfLaTeX stops at a character that it has no glyph for. With these lines it prints that one's code."""
    return "".join(
        f"\\ifcsname u8:\\detokenize{{{char}}}\\endcsname\\else"
        f"\\expandafter\\gdef\\csname u8:\\detokenize{{{char}}}\\endcsname{{[U+{ord(char):04X}]}}\\fi\n"
        for char in sorted(set(body))
        if not char.isascii()
    )
