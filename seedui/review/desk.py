"""The lists that the owner works through, and the way from one item to the next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from seedui.analysis.keys import current_rulings, key_error_rate, review_sample
from seedui.errors import SeeduiError
from seedui.review.doubt import Audit, Doubt, TypedKey
from seedui.store import Snapshot

_LABELS = {"doubt": "By doubt", "typed": "Typed items", "sample": "Random sample", "ruled": "Ruled on"}

_AROUND = 10


@dataclass(frozen=True)
class DeskPlace:
    name: str
    """The list's."""
    at: str
    """The item's fingerprint, or empty in an empty list."""
    note: str = ""
    undoable: str = ""
    """The id of the ruling that was just made."""


class Review:
    """Today's rulings over a ranking that may be older, so that the order holds still during a sitting."""

    def __init__(self, snapshot: Snapshot, audit: Audit) -> None:
        self.audit, self._dataset = audit, snapshot.dataset
        self.rulings = current_rulings(snapshot, snapshot.dataset)
        self.rate = key_error_rate(snapshot)
        self.doubts = {each.item.fingerprint: each for each in audit.doubts}
        self.typed = {each.item.fingerprint: each for each in audit.typed}
        self.cases: Mapping[str, Doubt | TypedKey] = {**self.doubts, **self.typed}
        self.lists: dict[str, Sequence[str]] = {
            "doubt": list(self.doubts),
            "typed": list(self.typed),
            "sample": [item.fingerprint for item in review_sample(snapshot, snapshot.dataset)],
            "ruled": list(reversed(self.rulings)),
        }
        self.labels = {
            name: label for name, label in _LABELS.items() if self.lists[name] or name in ("sample", "ruled")
        }

    def start(self) -> DeskPlace:
        return DeskPlace(self.list_of(), self.next_open(self.list_of()))

    def after(self, action: str, value: str, name: str, was: str) -> DeskPlace:
        """Where a button leads from the item `was` in the list `name`, once its work is done."""
        at, note, undoable = was, "", ""
        if action == "rule" and (made := self.rulings.get(was)):
            at, note, undoable = (
                self.next_open(name, was),
                f"{made.item.question_id}: {made.words}.",
                made.event_id,
            )
        elif action == "undo_ruling":
            at, note = value, f"The ruling on {self._dataset.by_fingerprint[value].question_id} is undone."
        elif action in ("list", "draw_sample"):
            name = value if action == "list" else "sample"
            at = self.next_open(name)
        elif action == "step":
            at = self.neighbour(name, was, int(value))
        elif action == "find":
            if not (item := self._dataset.by_id.get(value.strip())):
                raise SeeduiError(f'No item has the id "{value}". Compare finds an item by its words.')
            at = item.fingerprint
        if at and at not in self.lists[name]:
            name = self.list_of(at)
        return DeskPlace(name, at, note, undoable)

    def list_of(self, fingerprint: str = "") -> str:
        """The list that holds every item of this one's kind. With no item, the list to start on."""
        return "typed" if fingerprint in self.typed or not self.doubts else "doubt"

    def next_open(self, name: str, after: str = "") -> str:
        """The list's next item with no ruling, going round. With none, it stays where it can."""
        members = self.lists[name]
        start = members.index(after) + 1 if after in members else 0
        stay = after if start else next(iter(members), "")
        return next((at for at in (*members[start:], *members[:start]) if at not in self.rulings), stay)

    def neighbour(self, name: str, of: str, step: int) -> str:
        members = self.lists[name]
        return members[(members.index(of) + step) % len(members)] if of in members else self.next_open(name)

    def around(self, name: str, fingerprint: str) -> list[tuple[int, Doubt | TypedKey]]:
        """The stretch of the list that holds this item, numbered from 1."""
        members = self.lists[name]
        start = members.index(fingerprint) // _AROUND * _AROUND if fingerprint in members else 0
        return list(enumerate(map(self.cases.__getitem__, members[start : start + _AROUND]), start + 1))
