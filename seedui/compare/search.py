"""Finding items by what they say."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from seedui.items import Dataset, Item
from seedui.items.grouping import BLANK, grouping


class ItemSearch:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self.matching = lru_cache(maxsize=32)(self._matching)

    def _matching(self, text: str, subset: str) -> np.ndarray:
        """True for each match: words, `id=1,2,3`, or `COLUMN=VALUE` for the subtype or a metadata column."""
        matches = self._test(text)
        return np.array([subset in ("", item.subset) and matches(item) for item in self._dataset], bool)

    def _test(self, text: str) -> Callable[[Item], bool]:
        name, equals, value = text.partition("=")
        if equals and name == "id":
            ids = {each.strip() for each in value.split(",")}
            return lambda item: item.question_id in ids
        if equals and name in ("subset", "subtype"):
            return lambda item: getattr(item, name) == value
        if equals and any(name in item.metadata for item in self._dataset):
            found = grouping(self._dataset, name).of_item
            places = self._dataset.places
            return lambda item: (
                (value or BLANK) in found[places[item.fingerprint]] or item.metadata.get(name) == value
            )
        words = text.casefold().split()

        def has_words(item: Item) -> bool:
            whole = " ".join((item.question_id, item.question, item.subtype, *item.choices)).casefold()
            return all(word in whole for word in words)

        return has_words if words else lambda item: True


class Found:
    """Some of the dataset's items, in its order."""

    def __init__(self, dataset: Dataset, matches: np.ndarray) -> None:
        self._dataset, self._places = dataset, np.flatnonzero(matches)

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Item]:
        return (self._dataset.items[place] for place in self._places)

    def __contains__(self, item: Item | None) -> bool:
        return item is not None and self._dataset.places[item.fingerprint] in self._places

    def index(self, item: Item) -> int:
        """How many of these come before it."""
        return int(np.searchsorted(self._places, self._dataset.places[item.fingerprint]))

    def neighbour(self, item: Item | None, step: int) -> Item:
        """The next or previous of these, going round. `item` need not be one of them."""
        before = self.index(item) if item else 0
        turn = before + (item in self) if step > 0 else before - 1
        return self._dataset.items[self._places[turn % len(self)]]
