"""A few responders in columns: their choices item by item, and the first two head to head."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

import numpy as np

from seedui.analysis.baseline import Score, weighted_scores
from seedui.compare.errors import CONTRASTS, OWNERS_LISTS, Tagging
from seedui.compare.picks import VOTES, Picks, PickTable, Poll, ReportedGap, standing_response
from seedui.compare.search import Found, ItemSearch
from seedui.items import Item
from seedui.stats.clusters import Clusters
from seedui.store import Response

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
    **CONTRASTS,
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
    both_wrong: int
    of_vote: bool
    """Whether one side is people's vote. Only items with two votes count then, and there may be none."""
    gap: ReportedGap | None
    """None where one side is one person, for whom the report has no test."""


class SideBySide:
    def __init__(
        self, table: PickTable, search: ItemSearch, poll: Poll, columns: Sequence[Column], you: str
    ) -> None:
        self.columns = columns
        self._table, self._search, self._poll = table, search, poll
        self._you, self._dataset = you, table.dataset
        with table.store.read() as ledger:
            self.marks = ledger.marks

    @cached_property
    def tagging(self) -> Tagging:
        return Tagging(self._table.store, self._poll.errors)

    def response(self, responder_id: str, item: Item) -> Response | None:
        with self._table.store.read() as ledger:
            found = standing_response(ledger, self._poll, responder_id, item.fingerprint)
        return found.with_answer(item, self.marks.answer(found)) if found else None

    def own_choice(self, item: Item) -> str | None:
        own = self.response(self._you, item)
        return own.answer if own else None

    def last_answered(self) -> Item | None:
        """The viewer's latest item, which they can see whole."""
        last = max(reversed(self._own_responses()), key=attrgetter("answered_at"), default=None)
        return self._dataset.by_fingerprint[last.fingerprint] if last else None

    def votes(self, item: Item) -> Counter[str]:
        return Counter(self._poll.votes.get(item.fingerprint))

    def commonest(self, item: Item) -> str | None:
        """None for a tie."""
        return self._poll.majority.vote[self._dataset.places[item.fingerprint]]

    def find(self, text: str, subset: str, which: str) -> Found:
        """`text` is what `ItemSearch` takes. An id finds its item, whatever the subset and the filter."""
        if self._search.is_id(text):
            return Found(self._dataset, self._search.matching(text, ""))
        return Found(self._dataset, self._search.matching(text, subset) & self._filter(which))

    def head_to_head(self) -> HeadToHead | None:
        if len(self.columns) < 2:
            return None
        first, second = (self._picks(column) for column in self.columns[:2])
        if not (shared := first.given & second.given).any():
            return None
        names = frozenset(column.name for column in self.columns[:2])
        if VOTES in names:
            shared &= self._poll.has_majority
        clusters, weights = Clusters(self._table.cluster), self._poll.weights.of_items(shared)
        one, other = (weighted_scores(clusters, picks.earned, weights)[0] for picks in (first, second))
        both, only_first, only_second, both_wrong = (
            int(np.count_nonzero(shared & outcome))
            for outcome in (
                first.right & second.right,
                first.right & second.wrong,
                first.wrong & second.right,
                first.wrong & second.wrong,
            )
        )
        return HeadToHead(
            (self.columns[0].label, self.columns[1].label),
            (one, other),
            int(np.count_nonzero(shared)),
            both,
            only_first,
            only_second,
            both_wrong,
            VOTES in names,
            self._poll.gaps.get(names),
        )

    def _own_responses(self) -> list[Response]:
        with self._table.store.read() as ledger:
            own = list(ledger.answers(self._you).values())
        return [each for each in own if each.fingerprint in self._dataset.by_fingerprint]

    def _picks(self, column: Column | None) -> Picks:
        if column and column.name == VOTES:
            return self._poll.majority
        return self._table.picks(column.responder_id if column else "")

    def _filter(self, which: str) -> np.ndarray:
        if which in CONTRASTS:
            return self._poll.errors.contrasts[which]
        passes = np.ones(len(self._dataset), dtype=bool)
        if which in OWNERS_LISTS:
            places, listed = (
                self._dataset.places,
                self.tagging.items(which, [each.name for each in self.columns]),
            )
            passes[[places[each] for each in listed if each in places]] = False
            return ~passes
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
            return first.given & second.given & (first.vote != second.vote) & ~(first.right & second.right)
        if which in ("people_right", "first_right"):
            return first.right & second.wrong
        return first.wrong & (second.wrong if which == "both_wrong" else second.right)
