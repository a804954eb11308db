"""A few responders in columns: their choices item by item, and the first two head to head."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from operator import attrgetter

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.baseline import Score, scores
from seedui.compare.picks import VOTES, ItemIndex, Picks, PickTable, count_votes
from seedui.compare.search import Found, ItemSearch
from seedui.items import Item
from seedui.scoring import scorer_of
from seedui.stats.clusters import Clusters
from seedui.stats.significance import mcnemar
from seedui.store import Response, Store

YOU = "you"

FILTERS = {
    "all": "All items",
    "unanswered": "Not answered by you",
    "answered": "Answered by the first",
    "disagree": "The first two disagree",
    "people_right": "People right, model wrong",
    "model_right": "Model right, people wrong",
    "first_right": "First right, second wrong",
    "second_right": "Second right, first wrong",
    "both_wrong": "The first two both wrong",
}


@dataclass(frozen=True)
class Column:
    name: str
    """`YOU`, `VOTES` or a responder's id."""
    label: str
    responder_id: str = ""
    is_model: bool = False


@dataclass(frozen=True)
class HeadToHead:
    labels: tuple[str, str]
    accuracies: tuple[Score, Score]
    items: int
    both: int
    only_first: int
    only_second: int
    p_value: float | None
    """McNemar's. None where an item can earn part of a point."""


class CompareIndex:
    """What all viewers share, so that a step costs no count of the whole record. Empty until first used."""

    def __init__(self, store: Store) -> None:
        self.dataset = store.dataset
        self.record = ItemIndex(store)
        self.picks = PickTable(self.record)
        self.search = ItemSearch(store.dataset)

    @cached_property
    def cluster(self) -> np.ndarray:
        return np.array([self.dataset.clusters[item.fingerprint] for item in self.dataset])

    @cached_property
    def fractional(self) -> np.ndarray:
        return np.array([scorer_of(item).gives_fractions for item in self.dataset])


class SideBySide:
    def __init__(self, index: CompareIndex, columns: Sequence[Column], you: str) -> None:
        """It shows the record as `index.record` last followed it."""
        self.columns = columns
        self._index, self._you, self._dataset = index, you, index.dataset
        self._answers_to = cache(self._count)

    def response(self, responder_id: str, item: Item) -> Response | None:
        """The responder's answer, else their latest failed call."""
        return self._answers_to(item.fingerprint).by_item(responder_id).get(item.fingerprint)

    def own_choice(self, item: Item) -> str | None:
        own = self.response(self._you, item)
        return own.answer if own else None

    def last_answered(self) -> Item | None:
        """The viewer's latest item, which they can see whole."""
        last = max(reversed(self._own_responses()), key=attrgetter("answered_at"), default=None)
        return self._dataset.by_fingerprint[last.fingerprint] if last else None

    def votes(self, item: Item) -> Counter[str] | None:
        return count_votes(self._answers_to(item.fingerprint)).get(item.fingerprint)

    def find(self, text: str, subset: str, which: str) -> Found:
        """`text` is an id, or what `ItemSearch` takes."""
        text, dataset = text.strip(), self._dataset
        if text in dataset.by_id:
            return Found(dataset, np.arange(len(dataset)) == dataset.places[dataset.by_id[text].fingerprint])
        return Found(dataset, self._index.search.matching(text, subset) & self._filter(which))

    def head_to_head(self) -> HeadToHead | None:
        if len(self.columns) < 2:
            return None
        first, second = (self._picks(column) for column in self.columns[:2])
        if not (shared := first.given & second.given).any():
            return None
        clusters = Clusters(self._index.cluster[shared])
        one, other = (scores(clusters, picks.score[shared])[0] for picks in (first, second))
        both, only_first, only_second = (
            int(np.count_nonzero(shared & outcome))
            for outcome in (
                first.right & second.right,
                first.right & ~second.right,
                ~first.right & second.right,
            )
        )
        return HeadToHead(
            (self.columns[0].label, self.columns[1].label),
            (one, other),
            int(np.count_nonzero(shared)),
            both,
            only_first,
            only_second,
            None if (self._index.fractional & shared).any() else mcnemar(only_first, only_second),
        )

    def _count(self, fingerprint: str) -> Answers:
        with self._index.record.lock:
            return self._index.record.answers_to([fingerprint])

    def _own_responses(self) -> list[Response]:
        with self._index.record.lock:
            return list(self._index.record.given_by(self._you))

    def _picks(self, column: Column | None) -> Picks:
        who = "" if not column else VOTES if column.name == VOTES else column.responder_id
        return self._index.picks.of(who)

    def _filter(self, which: str) -> np.ndarray:
        passes = np.ones(len(self._dataset), dtype=bool)
        if which == "unanswered":
            passes[[self._dataset.places[each.fingerprint] for each in self._own_responses()]] = False
        if which in ("all", "unanswered"):
            return passes
        pair: Sequence[Column | None] = [*self.columns, None, None]
        if which in ("people_right", "model_right"):
            pair = [Column(VOTES, ""), next((column for column in self.columns if column.is_model), None)]
        first, second = self._picks(pair[0]), self._picks(pair[1])
        if which == "answered":
            return first.given
        if which == "disagree":
            return first.given & second.given & (first.vote != second.vote)
        outcome = {"people_right": (True, False), "first_right": (True, False), "both_wrong": (False, False)}
        one, other = outcome.get(which, (False, True))
        return first.given & second.given & (first.right == one) & (second.right == other)
