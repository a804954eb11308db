"""What a way of handing out items provides, and the way outside a study: every item, in one's own order."""

import random
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import Literal, Protocol

from seedui.items import Dataset, Item
from seedui.items.presentation import PLAIN, Presentation, Shown, present
from seedui.store import Change, Ledger, Phase, Responder
from seedui.study.assignment.sampling import mixed_order
from seedui.study.settings import Feedback

Stop = Literal["returned", "timed_out", "unverified"]
"""The person's place on Prolific is gone."""
State = Literal["working", "finished", "waiting", "full", "paused", "closed", "turned_away", Stop]
TASK_PHASES: frozenset[Phase] = frozenset({"main", "surplus", "follow_up"})
"""The answers that make up a person's task, whether or not they count in the baseline."""


@dataclass(frozen=True)
class Task:
    """An item as one person is to see it."""

    item: Item
    presentation: Presentation = PLAIN
    phase: Phase = "main"
    time_limit: float | None = None
    hint: str | None = None
    """A model's answer, as it is stored."""
    issued_at: float = 0
    """When a timed item was first handed to them, where this server did so."""

    @cached_property
    def shown(self) -> Shown:
        return present(self.item, self.presentation)


@dataclass(frozen=True)
class Queue:
    state: State
    tasks: list[Task]
    answered: int
    total: int

    @property
    def done(self) -> bool:
        return self.state not in ("working", "waiting", "paused")


class Work(Protocol):
    name: str
    """The study's name, or empty."""
    feedback: Feedback
    watches_page: bool

    def item(self, fingerprint: str) -> Item | None: ...

    def upcoming(self, change: Change, person: Responder, count: int, subset: str = "") -> Queue: ...

    def phase(self, change: Change, person: Responder, task: Task) -> Phase:
        """The phase of an answer that arrives now."""

    def answered(self, change: Change, person: Responder) -> None:
        """Called once an answer is stored."""


def not_for(ledger: Ledger, dataset: Dataset, who: str) -> set[str]:
    """The fingerprints of the items that are dropped, or that this person has answered in any version."""
    answered = filter(None, map(dataset.successor, ledger.answers(who)))
    return {*ledger.dropped, *(item.fingerprint for item in answered)}


class Informal:
    name = ""
    watches_page = False

    def __init__(self, dataset: Dataset, feedback: Feedback) -> None:
        self.feedback: Feedback = feedback
        self._dataset = dataset
        self._sizes = Counter(item.subset for item in dataset)
        self._order = lru_cache(maxsize=1000)(lambda person: mixed_order(dataset, random.Random(person)))

    def item(self, fingerprint: str) -> Item | None:
        return self._dataset.any_version(fingerprint)

    def upcoming(self, change: Change, person: Responder, count: int, subset: str = "") -> Queue:
        dataset, dropped = self._dataset, change.ledger.dropped

        def wanted(item: Item | None) -> bool:
            return item is not None and subset in ("", item.subset)

        done = not_for(change.ledger, dataset, person.responder_id)
        order = self._order(person.responder_id)
        left = (item for item in order if item.fingerprint not in done and wanted(item))
        tasks = [Task(item) for item in islice(left, count)]
        gone = sum(wanted(dataset.by_fingerprint.get(each)) for each in dropped)
        answered = sum(wanted(dataset.by_fingerprint.get(each)) for each in done) - gone
        total = (self._sizes[subset] if subset else len(dataset)) - gone
        return Queue("working" if answered < total else "finished", tasks, answered, total)

    def phase(self, change: Change, person: Responder, task: Task) -> Phase:
        return "main"

    def answered(self, change: Change, person: Responder) -> None:
        """There is no lease to renew and no rule to apply."""
