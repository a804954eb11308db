"""The calls of a run: which items it covers, each as it is and under any rotations and repeats."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.items.presentation import rotations
from seedui.store import Ledger, Store, Variant
from seedui.wording import count

MOST_REPEATS = 100


@dataclass(frozen=True)
class Selection:
    subsets: tuple[str, ...] = ()
    """Empty for all."""
    limit: int | None = None
    """The first N of each subset, as evalscope counts."""
    answered: bool = False
    """Only the items that a person has answered."""

    def items(self, store: Store) -> list[Item]:
        dataset = store.dataset
        if unknown := [name for name in self.subsets if name not in dataset.subsets]:
            raise SeeduiError(
                f"{dataset.name} has no subset {unknown[0]}. Its subsets are {', '.join(dataset.subsets)}."
            )
        if self.limit is not None and self.limit < 1:
            raise SeeduiError(f"The limit {self.limit} is below 1. Leave it out to ask every item.")
        with store.read() as ledger:
            asked = [item for item in dataset if item.fingerprint not in ledger.dropped]
        items = [item for item in asked if not self.subsets or item.subset in self.subsets]
        if self.answered:
            snapshot = store.snapshot()
            people = {id_ for id_, responder in snapshot.responders.items() if responder.kind == "human"}
            seen = {
                r.fingerprint for r in snapshot.responses if r.responder_id in people and r.phase == "main"
            }
            if not (items := [item for item in items if item.fingerprint in seen]):
                raise SeeduiError("No person has answered any of these items yet. Run on all items instead.")
        counts: Counter[str] = Counter()
        kept = []
        for item in items:
            counts[item.subset] += 1
            if self.limit is None or counts[item.subset] <= self.limit:
                kept.append(item)
        return kept


class PlannedCall(NamedTuple):
    item: Item
    variant: Variant | None = None

    def responder_id(self, model_id: str) -> str:
        return self.variant.responder_id(model_id) if self.variant else model_id


@dataclass(frozen=True)
class RunPlan:
    circular: bool = False
    repeats: int = 1
    """Runs in all, of which the plain one is the first. Rotations are not repeated."""

    def __post_init__(self) -> None:
        if not 1 <= self.repeats <= MOST_REPEATS:
            raise SeeduiError(f"The number of runs, {self.repeats}, is not from 1 to {MOST_REPEATS}.")

    def calls(self, items: Sequence[Item]) -> list[PlannedCall]:
        """Item by item, so that a run which is cut off leaves whole items."""
        if self.circular and not any(rotations(item)[1:] for item in items):
            raise SeeduiError(
                "None of these items has choices that can change places, so there is nothing to rotate. "
                "Run them without rotations."
            )
        return [PlannedCall(item, variant) for item in items for variant in self._variants(item)]

    def _variants(self, item: Item) -> Iterator[Variant | None]:
        yield None
        if self.circular:
            yield from (Variant("rotation", n) for n in range(1, len(rotations(item))))
        yield from (Variant("repeat", n) for n in range(2, self.repeats + 1))


PLAIN_RUN = RunPlan()


def unanswered(ledger: Ledger, model_id: str, calls: Sequence[PlannedCall]) -> list[PlannedCall]:
    one_of_each = {call.variant: call for call in calls}
    stored = {variant: ledger.answers(call.responder_id(model_id)) for variant, call in one_of_each.items()}
    return [call for call in calls if call.item.fingerprint not in stored[call.variant]]


def calls_needed(answers: int, stored: int, items: int) -> str:
    earlier = f" {stored:,} of the {answers:,} answers came from earlier calls." if stored else ""
    return f"{count(answers - stored, 'call')} to make, for {count(items, 'item')}.{earlier}"
