"""A stretch of the items, each with its flags and how people and models did. It holds no key."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.figures import Figures
from seedui.compare.search import ItemSearch
from seedui.store.events import FlagEvent
from seedui.study.counting import Category

ListOrder = Literal["file", "flags", "hardest"]
PAGE_SIZE = 20


@dataclass(frozen=True)
class ItemScore:
    answers: int
    accuracy: float | None
    is_lower_bound: bool


@dataclass(frozen=True)
class ListedItem:
    question_id: str
    question: str
    subset: str
    is_dropped: bool
    flags: int
    people: ItemScore
    models: ItemScore


@dataclass(frozen=True)
class ItemList:
    rows: list[ListedItem]
    start: int
    found: int
    simulated: bool


def list_items(figures: Figures, text: str, order: ListOrder, start: int) -> ItemList:
    """People's answers are the baseline's."""
    answers, snapshot = figures.answers, figures.snapshot
    dataset = snapshot.dataset
    people, models = answers.of(Category.HEADLINE), answers.of(Category.MODEL)
    flagged = {(each.subject, each.fingerprint) for each in snapshot.events_of(FlagEvent)}
    flags = Counter(fingerprint for who, fingerprint in flagged if who not in snapshot.excluded)
    places = np.flatnonzero(ItemSearch(dataset).matching(text.strip(), "")).tolist()
    if order == "flags":
        places.sort(key=lambda place: -flags[dataset.items[place].fingerprint])
    elif order == "hardest":
        given = np.bincount(answers.item[people], minlength=len(dataset))
        earned = np.bincount(answers.item[people], answers.score[people], minlength=len(dataset))
        places.sort(key=lambda at: (earned[at] / given[at] if given[at] else 2, -given[at]))
    start = max(0, min(start, len(places) - 1)) // PAGE_SIZE * PAGE_SIZE
    rows = [
        ListedItem(
            (item := dataset.items[place]).question_id,
            item.question,
            item.subset,
            item.fingerprint in snapshot.dropped,
            flags[item.fingerprint],
            _score(answers, people, place),
            _score(answers, models, place),
        )
        for place in places[start : start + PAGE_SIZE]
    ]
    return ItemList(rows, start, len(places), answers.simulated)


def _score(answers: Answers, among: np.ndarray, place: int) -> ItemScore:
    rows = among & (answers.item == place)
    accuracy = float(answers.score[rows].mean()) if rows.any() else None
    return ItemScore(int(rows.sum()), accuracy, bool(answers.ungraded[rows].any()))
