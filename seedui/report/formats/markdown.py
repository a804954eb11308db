"""GitHub's Markdown."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from seedui.analysis.summary import Report
from seedui.report.document import Block, Plot, Points, Section, Table, TableRow, Text, one_line, printable
from seedui.report.sections import document

_MARKUP = re.compile(r"[\\`*_\[\]<>|~$&#]|^[-+](?= )|(?<=^\d)[.)](?= )")


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text).strip())


def render(report: Report, figures: Path | None, models: Sequence[str]) -> str:
    whole = document(report, models)
    parts = [f"# {escape(whole.title)}", *_sections(whole.first_page, "##", figures)]
    if whole.appendix:
        parts += ["## Appendix", *_sections(whole.appendix, "###", figures)]
    return "\n\n".join([*filter(None, parts), escape(whole.credit)]) + "\n"


def table(shown: Table, figures: object) -> str:
    return block(shown) + "\n"


def _sections(sections: Sequence[Section], level: str, figures: Path | None) -> list[str]:
    parts = []
    for section in sections:
        parts.append(section.title and f"{level} {escape(section.title)}")
        parts += [block(each, figures) for each in section.blocks]
    return parts


def block(each: Block, figures: Path | None = None) -> str:
    match each:
        case Text(text, "verbatim"):
            return textwrap.indent(printable(text), "    ")
        case Text(text, "warning"):
            return f"> **{escape(text)}**"
        case Text(text, "lead"):
            return f"**{escape(text)}**"
        case Text(text, heading=heading) if heading:
            return f"**{escape(heading)}.** {escape(text)}"
        case Text(text):
            return escape(text)
        case Points(items):
            return "\n".join(f"- {escape(item)}" for item in items)
        case Table(caption, header, rows, labels, notes):
            rule = _row("---" if n < labels else "--:" for n in range(len(header)))
            lines = [
                _row(map(escape, header)),
                rule,
                *(_row(_cells(row)) for row in rows),
            ]
            return "\n\n".join(
                filter(None, (escape(caption), "\n".join(lines), escape(" ".join([each.bold_means, *notes]))))
            )
        case Plot(name, caption) if figures:
            return f"![{name}]({quote((figures / f'{name}.svg').as_posix(), safe='/:')})\n\n{escape(caption)}"
    return ""


def _cells(row: TableRow) -> Iterator[str]:
    for n, (cell, whole) in enumerate(zip(row.cells, row.with_intervals, strict=True)):
        yield f"**{escape(cell)}**{whole.removeprefix(cell)}" if n in row.bold else escape(whole)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
