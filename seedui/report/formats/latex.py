"""A whole document, which compiles as it stands. All that is in its body pastes into a two-column paper."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from seedui.analysis.summary import Report
from seedui.errors import SeeduiError
from seedui.report.document import Block, Plot, Points, Section, Table, Text, printable
from seedui.report.formats import latex_tables
from seedui.report.formats.latex_text import escape, stand_ins
from seedui.report.sections import document
from seedui.report.sections.main_table import MainTable, as_block

_PREAMBLE = r"""\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\usepackage[margin=1.8cm,columnsep=7mm]{geometry}
\usepackage{booktabs,graphicx} % All that a table or a figure needs, pasted into a paper.
\usepackage{float}\floatplacement{table}{H}\floatplacement{figure}{H}
\renewenvironment{table*}{\begin{table}}{\end{table}}
\renewenvironment{figure*}{\begin{figure}}{\end{figure}}
\renewcommand{\appendix}{\onecolumn}
\setlength{\parindent}{0pt}\setlength{\parskip}{5pt}\setlength{\intextsep}{6pt}
\setlength{\abovecaptionskip}{3pt}\raggedbottom
"""


def render(report: Report, figures: Path | None, models: Sequence[str]) -> str:
    whole = document(report, models)
    parts = [
        f"{{\\Large\\bfseries\\raggedright {escape(whole.title)}\\par}}",
        *_sections(whole.first_page, figures),
    ]
    if whole.appendix:
        parts += [r"\clearpage\appendix\section*{Appendix}", *_sections(whole.appendix, figures)]
    body = "\n\n".join([*filter(None, parts), f"{{\\small {escape(whole.credit)}\\par}}"])
    tables = [each for section in whole.first_page for each in section.blocks if isinstance(each, Table)]
    columns = "twocolumn" if all(map(latex_tables.fits_a_column, tables)) else "onecolumn"
    return (
        f"\\documentclass[10pt,{columns}]{{article}}\n{_PREAMBLE}"
        f"\\begin{{document}}\\sloppy\n{stand_ins(body)}\n{body}\n\n\\end{{document}}\n"
    )


def table(report: Report, main: MainTable) -> str:
    body = latex_tables.floats(as_block(report, main), "tab:main")
    return f"% Needs \\usepackage{{booktabs,graphicx}}.\n{stand_ins(body)}{body}\n"


def _sections(sections: Sequence[Section], figures: Path | None) -> Iterator[str]:
    for section in sections:
        name = re.sub(r"[^a-z]+", "-", section.title.lower())
        labels = (f"tab:{name}-{number}" for number in count(1))
        if section.title:
            yield f"\\subsection*{{{escape(section.title)}}}"
        yield from (_block(each, figures, labels) for each in section.blocks)


def _block(block: Block, figures: Path | None, labels: Iterator[str]) -> str:
    match block:
        case Text(text, "verbatim"):
            lines = "\n\n".join(escape(line) for line in printable(text).splitlines() if line.strip())
            return f"\\begin{{quote}}\\raggedright\n{lines}\n\\end{{quote}}"
        case Text(text, tone):
            return f"\\textbf{{{escape(text)}}}" if tone in ("lead", "warning") else escape(text)
        case Points(items):
            lines = "".join(f"\\item {escape(item)}\n" for item in items)
            return f"\\begin{{itemize}}\\setlength{{\\parskip}}{{0pt}}\n{lines}\\end{{itemize}}"
        case Table():
            return latex_tables.floats(block, "tab:main" if block.is_main else next(labels))
        case Plot() if figures:
            return _figure(block, figures)
    return ""


def _figure(plot: Plot, folder: Path) -> str:
    """At the size that it was drawn, so that its type is not shrunk."""
    path = (folder / f"{plot.name}.pdf").as_posix()
    if set(path) & set('%#{}\\"'):
        raise SeeduiError(f"LaTeX can't read figures from {folder}. Name a folder with a plainer path.")
    kind = "figure*" if plot.is_wide else "figure"
    return (
        f"\\begin{{{kind}}}\\centering\n\\includegraphics{{\\detokenize{{{path}}}}}\n"
        f"\\caption{{{escape(plot.caption)}}}\n\\end{{{kind}}}"
    )
