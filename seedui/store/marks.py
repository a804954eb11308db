"""The one place that decides a score: the owner's verdict, else a judge's, else the rule on the ruled key."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from seedui import scoring
from seedui.items import Item
from seedui.store.events import (
    JudgeEvent,
    JudgeRemovalEvent,
    ReadingEvent,
    RulingEvent,
    UndoRulingEvent,
    VerdictEvent,
)
from seedui.store.ids import derived_id
from seedui.store.responses import Response

MARKING_EVENTS = (RulingEvent, UndoRulingEvent, VerdictEvent, ReadingEvent, JudgeEvent, JudgeRemovalEvent)

MarkedBy = Literal["rule", "judge", "owner", "ungraded"]


class Grade(NamedTuple):
    score: float
    """From 0 to 1, and 0 while it is ungraded."""
    by: MarkedBy

    @property
    def is_right(self) -> bool:
        return self.score == 1

    @property
    def is_ungraded(self) -> bool:
        return self.by == "ungraded"

    @property
    def correct(self) -> bool | None:
        return None if self.is_ungraded else self.is_right


# Figures and running scores ask again with each answer, so these are kept for as long as the item lives.
_KEY_IDS: WeakKeyDictionary[Item, dict[frozenset[str], list[str]]] = WeakKeyDictionary()
_BY_RULE: WeakKeyDictionary[Item, dict[tuple[str, frozenset[str]], Grade]] = WeakKeyDictionary()


def _by_rule(item: Item, answer: str | None, accepted: frozenset[str]) -> Grade:
    if answer is None:
        return Grade(0.0, "rule")
    known = _BY_RULE.setdefault(item, {})
    if not (mark := known.get((answer, accepted))):
        earned = scoring.score(item, answer, accepted)
        is_settled = earned == 1 or scoring.settles(item, answer, accepted)
        mark = known[answer, accepted] = Grade(earned, "rule" if is_settled else "ungraded")
    return mark


def answer_id(item: Item, answer: str) -> str:
    """The same for all spellings that the item's scorer takes as one answer."""
    return derived_id("a", item.question_id, scoring.scorer_of(item).canonical(item, answer))


def key_ids(item: Item, accepted: Iterable[str]) -> list[str]:
    known, keys = _KEY_IDS.setdefault(item, {}), frozenset(accepted)
    if keys not in known:
        known[keys] = sorted({answer_id(item, each) for each in keys})
    return list(known[keys])


class Marks:
    """The rulings, verdicts and readings that stand at one moment. Events come the oldest first."""

    def __init__(
        self,
        rulings: Mapping[str, RulingEvent],
        verdicts: Iterable[VerdictEvent] = (),
        readings: Iterable[ReadingEvent] = (),
        judges: Iterable[JudgeEvent] = (),
    ) -> None:
        self._rulings = rulings
        self.keys = {at: frozenset(each.accepted or each.answers) for at, each in rulings.items()}
        """By fingerprint, the accepted answers that rulings give. An item with none is dropped."""
        self.dropped = frozenset(at for at, accepted in self.keys.items() if not accepted)
        self.judges = {each.subject: each for each in judges}
        """Without those that the owner has set aside."""
        self.readings = {each.response_id: each for each in readings if each.judge in self.judges}
        self._verdicts: dict[str, dict[str, list[VerdictEvent]]] = defaultdict(lambda: defaultdict(list))
        for each in verdicts:
            if not each.judge or each.judge in self.judges:
                self._verdicts[each.fingerprint][each.answer].append(each)
        self._verdicts = dict(self._verdicts)

    @property
    def is_empty(self) -> bool:
        return not (self.keys or self.readings or self._verdicts)

    def accepted(self, item: Item) -> frozenset[str]:
        """The key in force. A dropped item keeps its own, for those who answer it all the same."""
        return self.keys.get(item.fingerprint) or item.accepted

    def key(self, item: Item) -> str:
        """The one accepted answer to show."""
        accepted = self.accepted(item)
        return item.key if item.key in accepted else min(accepted)

    def answer(self, response: Response) -> str | None:
        """What the response comes to: its own answer, else what a judge read in its reply."""
        reading = self.readings.get(response.response_id) if response.status == "unparsed" else None
        return reading.answer if reading else response.answer

    def settles(self, item: Item, answer: str | None) -> bool:
        """Whether the rule alone is sure of the score."""
        return not _by_rule(item, answer, self.accepted(item)).is_ungraded

    def of(self, item: Item, response: Response) -> Grade:
        return self.mark(item, self.answer(response))

    def mark(self, item: Item, answer: str | None) -> Grade:
        ruled = _by_rule(item, answer, self.accepted(item))
        if answer is not None and (verdict := self.verdict(item, answer)):
            # "Wrong" denies the full score. It leaves the part of a point that a benchmark's rule gives.
            denied = 0.0 if ruled.is_right else ruled.score
            return Grade(1.0 if verdict.right else denied, "judge" if verdict.judge else "owner")
        return ruled

    def verdict(self, item: Item, answer: str) -> VerdictEvent | None:
        return self.owners_verdict(item, answer) or self.judges_verdict(item, answer)

    def owners_verdict(self, item: Item, answer: str) -> VerdictEvent | None:
        latest = next((each for each in self._standing(item, answer) if not each.judge), None)
        return latest if latest and latest.right is not None else None

    def judges_verdict(self, item: Item, answer: str) -> VerdictEvent | None:
        """The latest by any judge, even where the owner has overruled it."""
        return next((each for each in self._standing(item, answer) if each.judge), None)

    def _standing(self, item: Item, answer: str) -> Iterator[VerdictEvent]:
        """The newest first. "Right" lapses once one of its keys is gone, and "wrong" with a new one."""
        by_answer, ruling = self._verdicts.get(item.fingerprint, {}), self._rulings.get(item.fingerprint)
        if item.choices or not (by_answer or (ruling and ruling.rejected)):
            return
        id_ = answer_id(item, answer)
        if id_ not in by_answer and not (ruling and ruling.rejected):
            return
        keys = set(key_ids(item, self.accepted(item)))
        for each in reversed(by_answer.get(id_, ())):
            if each.right is None or (keys.issuperset(each.keys) if each.right else keys.issubset(each.keys)):
                yield each
        if ruling and ruling.answers and id_ in key_ids(item, ruling.rejected) and id_ not in keys:
            yield VerdictEvent(fingerprint=item.fingerprint, answer=id_, right=False, keys=sorted(keys))


ORIGINAL_KEYS = Marks({})
"""The dataset's own keys and rule."""
