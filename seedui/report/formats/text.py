"""For a terminal."""

import textwrap
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from rich.cells import cell_len

from seedui.analysis.summary import Report
from seedui.report.document import Block, Points, Section, Table, Text, one_line, printable
from seedui.report.sections import document

_WIDTH = 100


def render(report: Report, figures: Path | None, models: Sequence[str]) -> str:
    whole = document(report, models)
    parts = [_underlined(whole.title, "="), *_sections(whole.first_page)]
    if whole.appendix:
        parts += [_underlined("Appendix", "="), *_sections(whole.appendix)]
    return "\n\n".join([*filter(None, parts), _wrapped(whole.credit)]) + "\n"


def table(shown: Table, figures: object) -> str:
    return _block(shown) + "\n"


def unwrapped(blocks: Sequence[Block]) -> str:
    """Prose to paste into an editor, which wraps it for itself."""
    paragraphs: list[str] = []
    for block in blocks:
        if isinstance(block, Text | Points):
            paragraphs += [block.with_heading] if isinstance(block, Text) else block.items
    return printable("\n\n".join(paragraphs)) + "\n"


def _sections(sections: Sequence[Section]) -> list[str]:
    return [
        part
        for section in sections
        for part in (section.title and _underlined(section.title, "-"), *map(_block, section.blocks))
    ]


def _underlined(title: str, line: str) -> str:
    return f"{one_line(title)}\n{line * cell_len(one_line(title))}"


def _wrapped(text: str, first: str = "") -> str:
    indent = " " * len(first)
    return textwrap.fill(
        one_line(text), _WIDTH, initial_indent=first, subsequent_indent=indent, break_on_hyphens=False
    )


def _block(block: Block) -> str:
    match block:
        case Text(text, "verbatim"):
            return textwrap.indent(printable(text), "    ")
        case Text(tone=tone):
            return _wrapped(block.with_heading, "Warning: " if tone == "warning" else "")
        case Points(items):
            return "\n".join(_wrapped(item, "- ") for item in items)
        case Table():
            return "\n\n".join(
                filter(None, (_wrapped(block.caption), _table(block), _wrapped(" ".join(block.notes))))
            )
    return ""


def _folded(cells: Sequence[str]) -> list[list[str]]:
    """A row of words alone, on as many lines as the page's width takes."""
    lines = [textwrap.wrap(cell, _WIDTH // len(cells) - 1) or [""] for cell in cells]
    return [list(line) for line in zip_longest(*lines, fillvalue="")]


def _table(table: Table) -> str:
    rows = [
        list(map(one_line, cells)) for cells in (table.header, *(row.with_intervals for row in table.rows))
    ]
    if table.labels == len(table.header):
        rows = [line for row in rows for line in _folded(row)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])

    def padded(n: int, cell: str) -> str:
        space = " " * (widths[n] - cell_len(cell))
        return cell + space if n < table.labels or table.is_main else space + cell

    return "\n".join("  ".join(padded(n, cell) for n, cell in enumerate(row)).rstrip() for row in rows)
