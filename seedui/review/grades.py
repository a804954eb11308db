"""The owner's blind review of typed answers: the lists to work through, and the verdicts that come of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from seedui.analysis.figures import Figures
from seedui.analysis.grading import DistinctAnswer, distinct_answers, grading_sample
from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.store import Store
from seedui.store.verdicts import add_verdict

LISTS = {
    "sample": "Sample",
    "ungraded": "Ungraded",
    "judge": "Judged",
    "rule": "Marked wrong",
    "owner": "Graded by you",
}
"""But for the sample, each is named for who marked its answers."""


@dataclass(frozen=True)
class GivenVerdict:
    item: Item
    text: str
    accepted: frozenset[str]
    """The key that the owner was shown."""
    right: bool | None
    """None takes the owner's verdict back."""


@dataclass(frozen=True)
class GradingStatus:
    counts: dict[str, int]
    """For each of `LISTS`."""
    sample_size: int
    sampled: int


def _lists(figures: Figures) -> dict[str, list[DistinctAnswer]]:
    sample = grading_sample(figures.answers).open
    found = {name: sample if name == "sample" else [] for name in LISTS}
    blind = {each.answer_id for each in sample}
    for each in distinct_answers(figures.answers):
        by = each.mark.by
        # The sample checks the judge, so the owner must not see the judge's verdict first.
        if not ((by == "rule" and each.mark.is_right) or (by == "judge" and each.answer_id in blind)):
            found[by].append(each)
    return found


def grading_status(figures: Figures) -> GradingStatus:
    sample = grading_sample(figures.answers)
    counts = {name: len(members) for name, members in _lists(figures).items()}
    return GradingStatus(counts, sample.size, len(sample.answers))


def listed(figures: Figures, name: str, start: int, most: int) -> list[DistinctAnswer]:
    """A stretch of a list. An item's answers stay together, so that its question is read once."""
    if name not in LISTS:
        raise SeeduiError(f'"{name}" is not a list. Name one of {", ".join(LISTS)}.')
    return sorted(_lists(figures)[name], key=lambda each: each.item.fingerprint)[start : start + most]


def changes(store: Store, grades: Iterable[GivenVerdict]) -> list[GivenVerdict]:
    """Those that differ from the owner's standing verdicts. Of several on one answer, the last counts."""
    with store.read() as ledger:
        marks = ledger.marks
    last = {(each.item.fingerprint, each.text): each for each in grades}.values()
    standing = ((each, marks.owners_verdict(each.item, each.text)) for each in last)
    return [each for each, verdict in standing if each.right != (verdict and verdict.right)]


def add_grades(store: Store, grades: Sequence[GivenVerdict]) -> int:
    """All or none. Returns how many were new, so sending them again stores nothing."""
    new = changes(store, grades)
    with store.write() as change:
        for each in new:
            add_verdict(change, each.item, each.text, each.right, accepted=each.accepted)
    return len(new)
