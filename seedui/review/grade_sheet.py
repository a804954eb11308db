"""Typed answers as a sheet for the owner to grade, and the same sheet read back."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from seedui.analysis.figures import Figures
from seedui.analysis.grading import DistinctAnswer, distinct_answers
from seedui.errors import SeeduiError
from seedui.items import plain_text
from seedui.items.readers import read_table
from seedui.review.grades import GivenVerdict
from seedui.scoring.scorer import trimmed
from seedui.store import derived_id
from seedui.store.csv_log import document, unescape
from seedui.store.marks import answer_id, key_ids

COLUMNS = ("question_id", "question", "key", "text", "verdict", "answer_id")

_VERDICTS = {
    **dict.fromkeys(("right", "accept", "correct", "yes", "true", "1"), True),
    **dict.fromkeys(("wrong", "incorrect", "no", "false", "0"), False),
}
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a spreadsheet would show as something else: 007 as 7, 5/8 as a date, (5) as -5.
_RETYPED = re.compile(
    rf"0\d+|\d{{12,}}|[\d.]+e[-+]?\d+|\([\d.,]+\)|\d+(?: ?[-/:] ?\d+)+|\d+\.\d+\.\d*"
    rf"|{_MONTH}[- ]?\d+|\d+[- ]?{_MONTH}",
    re.I,
)


@dataclass(frozen=True)
class GradeSheet:
    grades: Sequence[GivenVerdict]
    blank: int
    unknown: Sequence[int]
    """The numbers of graded rows whose answer is not here, or whose item or key has changed since."""


def _row_id(answer: DistinctAnswer, fingerprint: str) -> str:
    """It outlives whatever a spreadsheet does to the other cells, and no change to the item or its key."""
    return "answer-" + derived_id("", fingerprint, answer.answer_id, *key_ids(answer.item, answer.accepted))


def _as_text(cell: str) -> str:
    return f"'{cell}" if _RETYPED.fullmatch(cell) else cell


def grades_csv(answers: Iterable[DistinctAnswer]) -> bytes:
    rows = (
        {
            "question_id": each.item.question_id,
            "question": each.item.question,
            "key": _as_text(" | ".join(sorted(each.accepted))),
            "text": _as_text(each.text),
            "verdict": "",
            "answer_id": _row_id(each, each.item.fingerprint),
        }
        for each in answers
    )
    return document(sorted(rows, key=lambda row: row["answer_id"]), COLUMNS)


class _Finder:
    def __init__(self, figures: Figures) -> None:
        answers = distinct_answers(figures.answers)
        self._items = figures.snapshot.dataset.by_id
        kept = defaultdict(list)
        for earlier, later in figures.snapshot.same_as.items():
            kept[later].append(earlier)
        self._by_row = {
            _row_id(each, at): each
            for each in answers
            for at in (each.item.fingerprint, *kept[each.item.fingerprint])
        }
        self._by_answer = {each.answer_id: each for each in answers}

    def find(self, cells: Mapping[str, str]) -> DistinctAnswer | None:
        item, text = self._items.get(cells.get("question_id", "")), cells.get("text", "")
        text = text[1:] if text.startswith("'") and _RETYPED.fullmatch(text, 1) else text
        named = self._by_answer.get(answer_id(item, text)) if item and text and not item.choices else None
        if not cells.get("answer_id"):
            return named
        found = self._by_row.get(cells["answer_id"].lower())
        asked = plain_text(cells.get("question", ""))
        if found and named and plain_text(found.item.question) != asked == plain_text(named.item.question):
            raise SeeduiError(
                "its answer_id belongs to another row, as happens when only some columns are sorted. "
                "Delete the answer_id column."
            )
        return found


def read_grades(path: Path, figures: Figures, encoding: str | None = None) -> GradeSheet:
    """Raises SeeduiError at the first bad row."""
    finder, found, blank, unknown = _Finder(figures), dict[str, GivenVerdict](), 0, []
    for row in read_table(path, ["question_id", "text", "verdict"], encoding=encoding).rows:
        cells = {name: unescape(text).strip() for name, text in row.cells.items()}
        try:
            if not (said := cells.get("verdict", "")):
                blank += 1
            elif (right := _VERDICTS.get(trimmed(said))) is None:
                raise SeeduiError(
                    f'the verdict "{said}" is unknown. Write right or wrong, or leave it empty.'
                )
            elif not (answer := finder.find(cells)):
                unknown.append(row.number)
            else:
                grade = GivenVerdict(answer.item, answer.text, answer.accepted, right)
                if found.setdefault(answer.answer_id, grade).right != right:
                    raise SeeduiError("an earlier row gives this answer the other verdict. Delete one.")
        except SeeduiError as error:
            raise SeeduiError(f"{row.place}: {error} Nothing was imported.") from error
    return GradeSheet(list(found.values()), blank, unknown)
