"""A whole document, which compiles as it stands. Its first page pastes into a two-column paper."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from seedui.analysis.summary import Report
from seedui.errors import SeeduiError
from seedui.report.document import Block, Plot, Points, Section, Table, Text, printable
from seedui.report.formats import latex_grid
from seedui.report.formats.latex_text import NARROW, SMALL, escape, stand_ins
from seedui.report.sections import document

_PREAMBLE = r"""\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\usepackage[margin=1.8cm,columnsep=7mm]{geometry}
\usepackage{booktabs,graphicx} % All that the main table or a figure needs, pasted into a paper.
\usepackage{longtable,float} % The appendix needs these too.
\setlength{\parindent}{0pt}\setlength{\parskip}{5pt}\setlength{\intextsep}{6pt}
\setlength{\abovecaptionskip}{3pt}\raggedbottom
"""
_IN_PLACE = r"""\floatplacement{table}{H}\floatplacement{figure}{H}
\renewenvironment{table*}{\begin{table}}{\end{table}}
"""
# `\cell{t}{WIDTH}{\raggedright}{TEXT}` takes the width that the text needs, and wraps it at WIDTH.
_CELL_MACRO = (
    r"\def\cell#1#2#3#4{\sbox0{#4}\ifdim\wd0>#2\parbox[#1]{#2}{#3\strut\hspace{0pt}#4\strut}\else\box0\fi}"
)
_TITLE_SHARE = 0.11
# A longtable that finds no room starts a new page, and would leave its section's title behind.
_ROOM_FOR_TABLE = r"\par\ifdim\dimexpr\pagegoal-\pagetotal\relax<14\baselineskip\newpage\fi"


def render(report: Report, figures: Path | None, models: Sequence[str]) -> str:
    whole = document(report, models)
    parts = [
        f"{{\\Large\\bfseries\\raggedright {escape(whole.title)}\\par}}",
        *_sections(whole.first_page, figures),
    ]
    if whole.appendix:
        # Its figures don't float, since a longtable overruns a page that it shares with a float.
        parts += [
            r"\clearpage\appendix\onecolumn\section*{Appendix}",
            _IN_PLACE,
            *_sections(whole.appendix, figures),
        ]
    body = "\n\n".join([*filter(None, parts), f"{{\\small {escape(whole.credit)}\\par}}"])
    tables = [each for section in whole.first_page for each in section.blocks if isinstance(each, Table)]
    columns = "onecolumn" if any(map(latex_grid.is_wide, tables)) else "twocolumn"
    return (
        f"\\documentclass[10pt,{columns}]{{article}}\n{_PREAMBLE}{_IN_PLACE}"
        f"\\begin{{document}}\\sloppy\n{stand_ins(body)}\n{body}\n\n\\end{{document}}\n"
    )


def table(shown: Table, figures: object) -> str:
    if shown.is_main:
        needs, body = r"\usepackage{booktabs,graphicx}", latex_grid.floats(shown)
    else:
        needs = r"\usepackage{booktabs,longtable}, and a page with one column"
        body = _long_table(shown, f"tab:{shown.label}")
    return f"% Needs {needs}.\n{stand_ins(body)}{body}\n"


def _sections(sections: Sequence[Section], figures: Path | None) -> Iterator[str]:
    for section in sections:
        name = re.sub(r"[^a-z]+", "-", section.title.lower())
        labels = (f"tab:{name}-{number}" for number in count(1))
        if section.title:
            if isinstance(section.blocks[0], Table):
                yield _ROOM_FOR_TABLE
            yield f"\\subsection*{{{escape(section.title)}}}"
        yield from (_block(each, figures, labels) for each in section.blocks)


def _block(block: Block, figures: Path | None, labels: Iterator[str]) -> str:
    match block:
        case Text(text, "verbatim"):
            lines = "\n\n".join(escape(line) for line in printable(text).splitlines() if line.strip())
            return f"\\begin{{quote}}\\raggedright\n{lines}\n\\end{{quote}}"
        case Text(text, heading=heading) if heading:
            return f"\\noindent\\textbf{{{escape(heading)}.}} {escape(text)}"
        case Text(text, tone):
            return f"\\textbf{{{escape(text)}}}" if tone in ("lead", "warning") else escape(text)
        case Points(items):
            lines = "".join(f"\\item {escape(item)}\n" for item in items)
            return f"\\begin{{itemize}}\\setlength{{\\parskip}}{{0pt}}\n{lines}\\end{{itemize}}"
        case Table():
            return latex_grid.floats(block) if block.is_main else _long_table(block, next(labels))
        case Plot() if figures:
            return _figure(figures / f"{block.name}.pdf", block.caption)
    return ""


def figure_block(pdf: Path, caption: str) -> str:
    """To paste into a paper. It shrinks only where the figure and its caption would overrun the page."""
    body = _figure(pdf, caption, size=r"[width=3in,height=.85\textheight,keepaspectratio]")
    return f"% Needs \\usepackage{{graphicx}}.\n{stand_ins(body)}{body}\n"


def _figure(pdf: Path, caption: str, size: str = "") -> str:
    """At the size that it was drawn, so that its type is not shrunk."""
    if set(path := pdf.as_posix()) & set('%#{}\\"'):
        raise SeeduiError(f"LaTeX can't read figures from {pdf.parent}. Name a folder with a plainer path.")
    return (
        f"\\begin{{figure}}\\centering\n\\includegraphics{size}{{\\detokenize{{{path}}}}}\n"
        f"\\caption{{{escape(caption)}}}\\label{{fig:{pdf.stem}}}\n\\end{{figure}}"
    )


def _long_table(table: Table, label: str) -> str:
    """A table of the appendix, which runs on over pages under its repeated header."""
    figures = len(table.header) - table.labels
    # Of the line. The words share what the figures leave.
    label_share = (0.9 - 0.082 * figures) / table.labels

    def line(cells: Sequence[str], *, is_header: bool = False) -> str:
        words, rest = cells[: table.labels], cells[table.labels :]
        left = [_cell(each, label_share, "b" if is_header else "t", "right") for each in words]
        right = [_cell(each, _TITLE_SHARE, "b", "left") if is_header else escape(each) for each in rest]
        return " & ".join([*left, *right])

    header = f"\\toprule\n{line(table.header, is_header=True)} \\\\\n\\midrule"
    longest = [max(column, key=len) for column in zip(*(row.cells for row in table.rows), strict=True)]
    is_grouped = not all(row.starts_group for row in table.rows)
    lines = [
        f"\\begingroup{SMALL}\\setlength{{\\tabcolsep}}{{3pt}}\\setlength{{\\LTcapwidth}}{{\\linewidth}}",
        _CELL_MACRO,
        f"\\begin{{longtable}}{{@{{}}{'l' * table.labels}{'r' * figures}@{{}}}}",
        # An unprinted row, so that the header stands over its columns after one run.
        f"{line(longest)} \\kill",
        f"\\caption{{{escape(table.caption)}}}\\label{{{label}}}\\\\",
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
    return f"\\cell{{{anchor}}}{{{share:.3f}\\linewidth}}{{\\ragged{ragged}}}{{{escape(text, NARROW)}}}"
