"""What every harness's reader gives: the samples of a run, and the score in its report."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from seedui.importers.table.cells import as_number
from seedui.items.readers.rows import as_text
from seedui.store import Reply


@dataclass(frozen=True)
class Origin:
    """Files with the same origin are parts of one run."""

    harness: str
    folder: PurePath
    label: str
    """What tells this run from the folder's others."""
    task: str = ""
    """The harness's name for the dataset, where the files give it."""


@dataclass(frozen=True)
class Sample:
    """One row of a harness's results. What the file does not have is empty or None."""

    place: str
    question_id: str
    position: str = ""
    """Its row in the harness's copy of the dataset, from 0, where that is all that may name it."""
    other_id: str = ""
    """A second column that may be the dataset's id."""
    copy_of: str = ""
    """The id of the item that this row asks again, with its choices rotated."""
    serial: str = ""
    """What the harness itself tells its rows apart by, where that is none of the above."""
    repeat: int = 1
    """Which time this is, where a run asks each item several times."""
    may_be_shuffled: bool = False
    """Whether the harness may have shown the item's own choices in another order."""
    images: frozenset[str] = frozenset()
    """The `image_digest` of each that the file holds."""
    prompt: str = ""
    question: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    key: str = ""
    reply: Reply | None = None
    seconds: float | None = None
    choice: str = ""
    score: float | None = None
    """The harness's verdict, from 0 to 1."""
    is_circular: bool = False
    """Whether that verdict is on all rotations of the item together."""
    unread_verdict: str = ""
    """A cell that should have held the verdict and does not, for a note."""

    @property
    def identity(self) -> tuple[str, ...]:
        """The same for all rows of a run that are about one call, or its repeats."""
        return self.question_id, self.position, self.serial


@dataclass(frozen=True)
class ReportedScore:
    origin: Origin
    file: str
    score: float | None
    items: int | None = None
    model: str = ""


@dataclass(frozen=True)
class HarnessRun:
    origin: Origin
    file: str
    model: str
    samples: list[Sample]
    report: ReportedScore | None = None
    """Where the same file has it."""
    note: str = ""


def dig(value: Any, *path: str | int) -> Any:
    """`value[a][b]…`, or None where a step is missing or of another type."""
    for step in path:
        if isinstance(step, str):
            value = value.get(step) if isinstance(value, dict) else None
        else:
            value = value[step] if isinstance(value, list) and -len(value) <= step < len(value) else None
    return value


def text_at(value: Any, *path: str | int) -> str:
    """The text there, or that of a list's first entry: harnesses wrap one answer in a list or two."""
    found = dig(value, *path)
    while isinstance(found, list):
        found = dig(found, 0)
    return as_text(found)


def number_at(value: Any, *path: str | int) -> float | None:
    found = dig(value, *path)
    return float(found) if isinstance(found, bool) else as_number(as_text(found))


def count_at(value: Any, *path: str | int) -> int | None:
    number = number_at(value, *path)
    return int(number) if number is not None and 0 <= number < 2**31 else None


def score_at(value: Any, *path: str | int) -> float | None:
    number = number_at(value, *path)
    return number if number is not None and 0 <= number <= 1 else None


def share_at(value: Any, *path: str | int) -> float | None:
    """A report's score, which may be a percentage."""
    number = number_at(value, *path)
    if number is None or not 0 <= number <= 100:
        return None
    return number / 100 if number > 1 else number


def first_copy(index: str) -> str:
    """MMBench numbers the rotations of item 7 as 1000007, 2000007 and so on. Empty for any other index."""
    is_copy = index.isascii() and index.isdigit() and 7 <= len(index) <= 8
    return str(int(index) % 1_000_000) if is_copy else ""


def image_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
