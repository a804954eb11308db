"""The keys as the owner's rulings leave them. Those lie beside the dataset and the responses, unchanged."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from seedui.items import Dataset, Item
from seedui.stats.intervals import wilson
from seedui.store import Ledger, Snapshot, derived_id
from seedui.store.events import ReviewSampleEvent
from seedui.store.ledger import standing_rulings

Verdict = Literal["keep", "change", "several", "extend", "drop"]


@dataclass(frozen=True)
class Ruling:
    item: Item
    accepted: frozenset[str]
    """The letters or typed answers that are right. None of them means that the item is dropped."""
    author: str
    reason: str
    ruled_at: str
    event_id: str = ""

    @property
    def letters(self) -> str:
        return "".join(sorted(self.accepted)) if self.item.is_single_choice else ""

    @property
    def answers(self) -> list[str]:
        return [] if self.item.is_single_choice else sorted(self.accepted)

    @property
    def verdict(self) -> Verdict:
        """Against the dataset's key of today, so a change that a new release takes up becomes `keep`."""
        if not self.accepted:
            return "drop"
        if self.accepted == self.item.accepted:
            return "keep"
        if not self.item.is_single_choice:
            return "extend" if self.accepted > self.item.accepted else "change"
        return "change" if self.accepted <= self.item.twins(min(self.accepted)) else "several"

    @property
    def words(self) -> str:
        named = self.accepted - self.item.accepted if self.verdict == "extend" else self.accepted
        letters = " and ".join(self.letters or (f"“{each}”" for each in sorted(named)))
        return {
            "keep": f"key {letters} kept",
            "change": f"key changed to {letters}",
            "several": f"{letters} accepted",
            "extend": f"{letters} accepted too",
            "drop": "item dropped",
        }[self.verdict]


@dataclass(frozen=True)
class KeyErrorRate:
    """The share of all items whose key does not stand as it is, estimated from the random sample."""

    drawn: int
    reviewed: int
    faulty: int
    value: float | None
    """None until every drawn item has a ruling."""
    low: float
    high: float

    @property
    def sentence(self) -> str:
        if self.value is None:
            return (
                f"The random sample is unfinished: {self.reviewed} of {self.drawn} items reviewed, "
                f"{self.faulty} with a faulty key. Whatever the rest hold, the 95% interval for the "
                f"share of faulty keys lies within {self.low:.1%} to {self.high:.1%}."
            )
        if self.low == self.high:
            return (
                f"All {self.drawn} items were reviewed: {self.faulty} with a faulty key ({self.value:.1%})."
            )
        return (
            f"In a random sample of {self.drawn} items, {self.faulty} had a faulty key: "
            f"{self.value:.1%} (95% interval {self.low:.1%} to {self.high:.1%})."
        )


def current_rulings(record: Snapshot | Ledger, dataset: Dataset) -> dict[str, Ruling]:
    """The standing rulings on the dataset's items, by fingerprint, the oldest first."""
    return {
        at: Ruling(
            item,
            frozenset(event.accepted or event.answers),
            event.author,
            event.reason,
            event.ruled_at,
            event.event_id,
        )
        for at, event in standing_rulings(record).items()
        if (item := dataset.by_fingerprint.get(at))
    }


def corrections(snapshot: Snapshot) -> Mapping[str, frozenset[str]]:
    """The accepted answers of every item with a standing ruling, by fingerprint. Empty means dropped."""
    return {key: ruling.accepted for key, ruling in current_rulings(snapshot, snapshot.dataset).items()}


def population_id(dataset: Dataset) -> str:
    return derived_id("p", *sorted(dataset.by_fingerprint))


def review_sample(record: Snapshot | Ledger, dataset: Dataset) -> Sequence[Item]:
    """The items drawn for review, in the order drawn. A sample of other items says nothing about these."""
    population = population_id(dataset)
    draws = (event.items for event in record.events_of(ReviewSampleEvent) if event.subject == population)
    return [dataset.by_fingerprint[key] for key in dict.fromkeys(key for draw in draws for key in draw)]


def key_error_rate(snapshot: Snapshot) -> KeyErrorRate | None:
    """Wilson's interval on the random sample, or None where none was drawn.

    Disputed items tend to be reviewed first, so a part of the sample is not random. Until it is finished
    the lower bound takes every open item as sound, and the upper bound takes every one as faulty.
    """
    if not (sample := review_sample(snapshot, snapshot.dataset)):
        return None
    rulings = current_rulings(snapshot, snapshot.dataset)
    verdicts = [rulings[item.fingerprint].verdict for item in sample if item.fingerprint in rulings]
    drawn, faulty = len(sample), sum(verdict not in ("keep", "extend") for verdict in verdicts)
    at_most = faulty + drawn - len(verdicts)
    if drawn == len(snapshot.dataset):
        low, high = faulty / drawn, at_most / drawn
    else:
        low, high = wilson(faulty, drawn).low or 0.0, wilson(at_most, drawn).high or 1.0
    return KeyErrorRate(
        drawn, len(verdicts), faulty, faulty / drawn if at_most == faulty else None, low, high
    )


@dataclass(frozen=True)
class Corrected:
    """How many items have each kind of ruling."""

    reviewed: int
    changed: int
    extended: int
    """Items whose key stands, with more typed answers accepted."""
    dropped: int
    key_error_rate: KeyErrorRate | None


def corrected(snapshot: Snapshot) -> Corrected | None:
    """None until the review has begun, and where the figures go by the original keys."""
    kinds = Counter(ruling.verdict for ruling in current_rulings(snapshot, snapshot.dataset).values())
    rate = key_error_rate(snapshot)
    if snapshot.original_keys or not (kinds or rate):
        return None
    return Corrected(kinds.total(), kinds["change"] + kinds["several"], kinds["extend"], kinds["drop"], rate)
