"""What is right, and which answer a reply commits to."""

from collections.abc import Iterable, Mapping
from importlib import import_module

from seedui.items import Item
from seedui.items.item import TYPED_SCORERS
from seedui.scoring.scorer import Scorer

# A module called `set` would hide the built-in here.
_MODULES = {"set": "sets"}
SCORERS: Mapping[str, Scorer] = {
    name: import_module(f"{__name__}.{_MODULES.get(name, name)}").SCORER
    for name in ("choice", *TYPED_SCORERS)
}


def scorer_of(item: Item) -> Scorer:
    return SCORERS[item.scorer]


def score(item: Item, answer: str | None, accepted: frozenset[str] | None = None) -> float:
    """From 0 to 1, and 0 for no answer. `accepted` is a ruling's answers, in place of the item's own."""
    if answer is None:
        return 0.0
    return SCORERS[item.scorer].score(item, answer, item.accepted if accepted is None else accepted)


def is_right(item: Item, answer: str | None) -> bool:
    """Whether the answer earns the full score."""
    return score(item, answer) == 1


def settles(item: Item, answer: str, accepted: frozenset[str] | None = None) -> bool:
    """Whether the item's rule is sure of the answer's score. One that it is not sure of scores 0."""
    return scorer_of(item).settles(item, answer, item.accepted if accepted is None else accepted)


def prepare(answers: Iterable[tuple[Item, str | None]]) -> None:
    """Do the slow part of scoring these now. It is remembered, so that scoring them under a lock is quick."""
    for item, answer in answers:
        if scorer_of(item).is_slow:
            score(item, answer)
