"""The distinct typed answers that a scorer marked wrong, for the owner to accept or not.

Nothing here says who gave an answer, or whether a person or a model did, so a ruling can favour neither.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from seedui.items import Dataset, Item
from seedui.review.signs import WeightedFlag
from seedui.scoring import score, scorer_of
from seedui.store import Response


@dataclass(frozen=True)
class WrongAnswer:
    text: str
    """The commonest of the spellings that the scorer takes as one."""
    count: int
    score: float


@dataclass(frozen=True)
class MarkedWrong:
    item: Item
    answers: Sequence[WrongAnswer]
    """All that fall short of the full score by the dataset's own key, the most common first."""
    right: int
    flags: Sequence[tuple[str, str]]
    """Each one's label and comment."""

    @property
    def wrong(self) -> int:
        return sum(answer.count for answer in self.answers)


def marked_wrong(
    dataset: Dataset, responses: Iterable[Response], flags: Mapping[str, Sequence[WeightedFlag]]
) -> list[MarkedWrong]:
    """Every typed item, in order of how often its commonest wrong answer was given."""
    given: dict[str, Counter[str]] = defaultdict(Counter)
    for response in responses:
        if response.text:
            given[response.fingerprint][response.text] += 1
    found = []
    for item in dataset:
        if not item.is_single_choice:
            texts, raised = given[item.fingerprint], flags.get(item.fingerprint, ())
            wrong = _distinct_wrong(item, texts)
            right = texts.total() - sum(each.count for each in wrong)
            found.append(MarkedWrong(item, wrong, right, [(flag.label, flag.comment) for flag in raised]))
    return sorted(found, key=lambda each: (-each.answers[0].count if each.answers else 0, -len(each.flags)))


def _distinct_wrong(item: Item, texts: Counter[str]) -> list[WrongAnswer]:
    spellings = defaultdict(list)
    # Ties go by the alphabet, since the order of arrival would tell people from models.
    for text in sorted(texts, key=lambda text: (-texts[text], text)):
        if score(item, text) < 1:
            spellings[scorer_of(item).canonical(item, text)].append(text)
    answers = (
        WrongAnswer(alike[0], sum(texts[each] for each in alike), score(item, alike[0]))
        for alike in spellings.values()
    )
    return sorted(answers, key=lambda each: (-each.count, each.text))
