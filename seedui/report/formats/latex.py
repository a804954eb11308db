"""A whole document with booktabs tables, which compiles as it stands and can be copied from."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

from seedui.errors import SeeduiError
from seedui.report.document import Block, Plot, Points, Table, Text, one_line, printable
from seedui.report.sections import document
from seedui.report.summary import Report

_SPECIAL = str.maketrans(
    {
        **{char: f"\\{char}" for char in "&%$#_{}"},
        # In braces, or a row or an item that starts with one would take it for an option.
        **{char: f"{{{char}}}" for char in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "`": r"\textasciigrave{}",
        "/": r"/\allowbreak{}",
        "−": "$-$",
        "–": "--",
    }
)
_PREAMBLE = r"""\documentclass[10pt]{article}
\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\usepackage[margin=2cm]{geometry}
\usepackage{array,booktabs,graphicx,longtable}
\setlength{\parindent}{0pt}\setlength{\parskip}{6pt}\setlength{\tabcolsep}{4pt}
\setlength{\LTcapwidth}{\textwidth}\setlength{\emergencystretch}{4em}
% Keeps a heading on one page with the table under it.
\newcommand{\keeproom}{\par\vskip 0pt plus 12\baselineskip\penalty-100\vskip 0pt plus -12\baselineskip
  \vskip 12\baselineskip\penalty9999\vskip -12\baselineskip\vskip 0pt}
"""
# About how many characters of a small table fit across the page.
_LINE = 116
_SHORT = 12


def escape(text: str) -> str:
    plain = unicodedata.normalize("NFC", one_line(text))
    return "-{}-".join(part.translate(_SPECIAL) for part in plain.split("--"))


def render(report: Report, figures: Path | None) -> str:
    whole = document(report)
    parts = [f"{{\\LARGE\\bfseries {escape(whole.title)}\\par}}"]
    for section in whole.sections:
        parts += [
            f"\\keeproom\n\\section*{{{escape(section.title)}}}",
            *(_block(each, figures) for each in section.blocks),
        ]
    body = "\n\n".join([*filter(None, parts), f"{{\\small {escape(whole.credit)}}}"])
    return f"{_PREAMBLE}{_stand_ins(body)}\\begin{{document}}\n\n{body}\n\n\\end{{document}}\n"


def _stand_ins(body: str) -> str:
    """pdfLaTeX stops at a character that it has no glyph for. It prints that one's code instead."""
    return "".join(
        f"\\ifPDFTeX\\ifcsname u8:\\detokenize{{{char}}}\\endcsname\\else"
        f"\\DeclareUnicodeCharacter{{{ord(char):04X}}}{{{{\\tiny[U+{ord(char):04X}]}}}}\\fi\\fi\n"
        for char in sorted(set(body))
        if not char.isascii()
    )


def _block(block: Block, figures: Path | None) -> str:
    match block:
        case Text(text, "verbatim"):
            lines = "\n\n".join(escape(line) for line in printable(text).splitlines() if line.strip())
            return f"\\begin{{quote}}\n{lines}\n\\end{{quote}}"
        case Text(text, tone):
            return f"\\textbf{{{escape(text)}}}" if tone in ("lead", "warning") else escape(text)
        case Points(items):
            lines = "".join(f"\\item {escape(item)}\n" for item in items)
            return f"\\begin{{itemize}}\\setlength{{\\parskip}}{{0pt}}\n{lines}\\end{{itemize}}"
        case Table():
            return _table(block)
        case Plot(name, caption) if figures:
            path = (figures / f"{name}.pdf").as_posix()
            if set(path) & set('%#{}\\"'):
                raise SeeduiError(
                    f"LaTeX can't read figures from {figures}. Name a folder with a plainer path."
                )
            return (
                "\\begin{figure}[!htbp]\\centering\n"
                f"\\includegraphics[height=0.85\\textheight,width={_width(block)}\\linewidth,keepaspectratio]"
                f"{{\\detokenize{{{path}}}}}\n\\caption{{{escape(caption)}}}\n\\end{{figure}}"
            )
    return ""


def _width(plot: Plot) -> float:
    return 0.95 if hasattr(plot.drawing, "panels") else 0.5


def _table(table: Table) -> str:
    rows = [table.header, *(row.cells for row in table.rows)]
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    long = [width for width in widths[: table.labels] if width > _SHORT]
    room = max(_SHORT, (_LINE - sum(widths) + sum(long)) // max(len(long), 1))
    crowded = sum(widths) > _LINE or max(widths) > 3 * _SHORT
    wrapping = f">{{\\raggedright\\arraybackslash}}p{{{room / _LINE:.2f}\\linewidth}}"
    labels = [wrapping if crowded and width > _SHORT else "l" for width in widths[: table.labels]]

    def line(cells: Iterable[str]) -> str:
        # A model's name has no spaces to wrap at.
        breaking = (
            escape(cell).replace(r"\_", r"\_\allowbreak{}") if crowded else escape(cell) for cell in cells
        )
        return " & ".join(breaking) + r" \\"

    head = f"\\toprule\n{line(table.header)}\n\\midrule"
    grouped = not all(row.starts_group for row in table.rows)
    body = [
        ("\\addlinespace\n" if n and grouped and row.starts_group else "") + line(row.cells)
        for n, row in enumerate(table.rows)
    ]
    return "\n".join(
        [
            f"{{\\small\\begin{{longtable}}{{{''.join(labels)}{'r' * (len(widths) - table.labels)}}}",
            f"\\caption{{{escape(table.caption)}}} \\\\",
            *(head, r"\endfirsthead", head, r"\endhead", r"\bottomrule", r"\endfoot"),
            *body,
            r"\end{longtable}}",
        ]
    )
