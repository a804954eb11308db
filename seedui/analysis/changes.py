"""What has changed in the items since they were drawn or answered."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from seedui.items import Item
from seedui.items.versions import type_change, type_change_advice
from seedui.store import Snapshot
from seedui.store.events import VersionEvent
from seedui.wording import count


@dataclass(frozen=True)
class ChangedItem:
    """As the report lists it."""

    question_id: str
    change: str
    """`edited`, `image` or `removed`."""
    answers: int


@dataclass(frozen=True)
class VersionChange(ChangedItem):
    """As the owner sees it: one earlier version, against the item as it stands."""

    is_kept: bool
    differences: list[tuple[str, str, str]]
    """A part of the item, as it was and as it is."""
    type_change: str = ""
    advice: str = ""
    """Where it is now answered in another way, why that is and how to undo it."""

    @property
    def sentence(self) -> str:
        what = {"edited": "was edited", "image": "has another image", "removed": "was removed"}[self.change]
        what = f"went {self.type_change}" if self.type_change else what
        if not self.answers:
            return f"Item {self.question_id} {what}. Nobody had answered it."
        fate = "kept, as the question is the same" if self.is_kept else "set apart"
        return f"Item {self.question_id} {what}: {count(self.answers, 'earlier answer')} {fate}."

    @property
    def lines(self) -> list[str]:
        parts = (f"  {part} was: {old}\n  {part} is:  {new}" for part, old, new in self.differences)
        return [self.sentence, *parts, *([f"  {self.advice}"] if self.advice else [])]


def version_changes(snapshot: Snapshot) -> list[VersionChange]:
    """Those that were answered, or that the study had drawn."""
    dataset = snapshot.dataset
    if not dataset.earlier:
        return []
    given = (each for each in snapshot.responses if each.status != "error")
    answers = Counter(snapshot.given_to.get(each.response_id, each.fingerprint) for each in given)
    drawn = set(snapshot.study.sample if snapshot.study else ())
    found = [
        VersionChange(
            earlier.item.question_id,
            earlier.change,
            answers[at],
            snapshot.same_as.get(at) in dataset.by_fingerprint,
            list(_differences(earlier.item, dataset.successor(at), earlier.change)),
            *_retyped(earlier.item, dataset.successor(at)),
        )
        for at, earlier in dataset.earlier.items()
        if earlier.change != "check" and (answers[at] or at in drawn)
    ]
    return sorted(found, key=lambda each: (len(each.question_id), each.question_id))


def _retyped(old: Item, new: Item | None) -> tuple[str, str]:
    return (change, type_change_advice(old, new)) if new and (change := type_change(old, new)) else ("", "")


def _differences(old: Item, new: Item | None, change: str) -> Iterator[tuple[str, str, str]]:
    if change == "image":
        return
    if not old.question or not new:
        yield "question", old.question or "(not on record)", new.question if new else "(removed)"
        return
    parts = [
        ("question", old.question, new.question),
        ("context", old.context, new.context),
        ("choices", " | ".join(old.choices), " | ".join(new.choices)),
    ]
    yield from ((part, was or "(none)", now or "(none)") for part, was, now in parts if was != now)


def changed_items(snapshot: Snapshot, *, kept: bool) -> list[ChangedItem]:
    """One for each item and kind of change: those whose answers were set apart, or those that kept them.

    A dropped item is `removed`.
    """
    answers: Counter[tuple[str, str]] = Counter()
    for each in version_changes(snapshot):
        if each.is_kept == kept:
            answers[each.question_id, each.change] += each.answers
    if not kept and (dropped := snapshot.marks.dropped):
        given = Counter(each.fingerprint for each in snapshot.responses if each.status != "error")
        drawn = set(snapshot.study.sample if snapshot.study else ())
        for item in snapshot.dataset:
            if (at := item.fingerprint) in dropped and (given[at] or at in drawn):
                answers[item.question_id, "removed"] += given[at]
    return [ChangedItem(*item, number) for item, number in answers.items()]


def scorer_changes(snapshot: Snapshot) -> list[str]:
    """A sentence for each scorer that has taken another's place since the study's items were drawn."""
    items = snapshot.dataset.by_fingerprint
    noted = snapshot.events_of(VersionEvent) if snapshot.study else []
    pairs = (
        (each.wording["scorer"], items[each.fingerprint].scorer)
        for each in noted
        if each.fingerprint in items
    )
    return [
        f"The scorer of {count(number, 'item')} is {new}. It was {old} when the study first asked them."
        for (old, new), number in Counter(pairs).items()
        if old != new
    ]
