"""The pieces that a report is made of. They hold plain text, which each format escapes in its own way."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from seedui.analysis.baseline import Baseline, Score
from seedui.wording import NOTHING, accuracy, points, span

ABOVE, BELOW = "↑", "↓"

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Without what would steer a terminal, break a typesetter or turn the rest of the line round."""
    return _UNPRINTABLE.sub(" ", text.replace("\r\n", "\n")).replace("\t", " ")


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


@dataclass(frozen=True)
class Link:
    """Items to open in Compare: two responders by id, `PEOPLE` for everyone's votes, and what to look at."""

    first: str = ""
    second: str = ""
    show: Literal["", "answered", "disagree", "people_right", "model_right"] = ""
    column: str = ""
    value: str = ""
    question_id: str = ""


PEOPLE = "votes"


@dataclass(frozen=True)
class Text:
    text: str
    tone: Literal["", "lead", "note", "warning", "verbatim"] = ""
    heading: str = ""
    """A word or two that opens the paragraph, in bold where the format has it."""

    @property
    def with_heading(self) -> str:
        return f"{self.heading}. {self.text}" if self.heading else self.text


@dataclass(frozen=True)
class Points:
    items: Sequence[str]


@dataclass(frozen=True)
class TableRow:
    cells: Sequence[str]
    link: Link | None = None
    starts_group: bool = False
    intervals: Sequence[tuple[float, float] | None] = ()
    """In the main table, one for each cell after the first."""
    bold: Collection[int] = ()
    """The places of the cells that are the best of their kind."""

    @property
    def with_intervals(self) -> Sequence[str]:
        """The cells, for a format that can't put an interval under its figure."""
        return [
            f"{cell} ({interval_text(bounds)})" if bounds else cell
            for cell, bounds in zip_longest(self.cells, (None, *self.intervals))
        ]


def interval_text(bounds: tuple[float, float]) -> str:
    return "–".join("100" if each == 1 else points(each) for each in bounds)


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[TableRow]
    labels: int = 1
    """How many columns, from the left, hold words. The others hold figures."""
    notes: Sequence[str] = ()
    is_main: bool = False
    """Whether it is laid out as the main table is: to paste into a paper, with intervals under figures."""
    label: str = "main"
    """What LaTeX refers to such a table by."""
    links: Sequence[Link | None] = ()
    """One for each title in the header, or none at all."""
    bold_means: str = ""
    """A note for the formats that have bold type."""


SCORE_HEADER = ("Accuracy", "95% interval")


def score_cells(score: Score | Baseline | None) -> list[str]:
    return [accuracy(score), span(score.low, score.high)] if score else [NOTHING, NOTHING]


def filled_table(
    caption: str, header: Sequence[str], rows: Sequence[TableRow], labels: int = 1
) -> list[Table]:
    """Nothing where there are no rows. A column that no row fills is left out."""
    filled = [n for n in range(len(header)) if n < labels or any(row.cells[n] != NOTHING for row in rows)]
    rows = [TableRow([row.cells[n] for n in filled], row.link, row.starts_group) for row in rows]
    return [Table(caption, [header[n] for n in filled], rows, labels)] if rows else []


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: Sequence[float]
    """The first and the last are the axis's ends."""

    def share(self, value: float) -> float:
        return min(1, max(0, (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])))


@dataclass(frozen=True)
class Mark:
    """An estimate in percent or points. `kind` sets its colour and shape."""

    label: str
    value: float
    low: float | None
    high: float | None
    figure: str
    count: str
    kind: Literal["people", "model", "plain"]


@dataclass(frozen=True)
class Panel:
    title: str
    marks: Sequence[Mark]
    reference: float | None


@dataclass(frozen=True)
class Forest:
    axis: Axis
    panels: Sequence[Panel]
    is_compact: bool = False
    """Whether it is drawn for one column of a paper, without the counts."""
    legend: Sequence[str] = ()
    """The marks' labels, where each panel is one row with its marks side by side."""


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    hollow: bool


@dataclass(frozen=True)
class Scatter:
    x: Axis
    y: Axis
    dots: Sequence[Dot]


@dataclass(frozen=True)
class Band:
    x: Axis
    y: Axis
    steps: Sequence[tuple[float, float, float, float]]
    """x, value, low and high."""


@dataclass(frozen=True)
class Plot:
    name: str
    """The figure's file name, without its ending."""
    caption: str
    drawing: Forest | Scatter | Band


Block = Text | Points | Table | Plot


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    title: str
    first_page: Sequence[Section]
    appendix: Sequence[Section]
    credit: str

    @property
    def sections(self) -> list[Section]:
        return [*self.first_page, *self.appendix]

    @property
    def plots(self) -> list[Plot]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Plot)]
