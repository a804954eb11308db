"""Finding items by what they say."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache

import numpy as np

from seedui.items import Dataset, Item
from seedui.items.grouping import BLANK, OWN_COLUMNS, grouping, metadata_columns


class ItemSearch:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self.matching = lru_cache(maxsize=32)(self._matching)
        self._ids = {_folded(each) for each in dataset.by_id}

    def is_id(self, text: str) -> bool:
        return _folded(text) in self._ids

    def _matching(self, text: str, subset: str) -> np.ndarray:
        """True for each match: an id, words, `id=1,2,3` or `COLUMN=VALUE`, in any case and spacing."""
        matches = self._test(text)
        return np.array([subset in ("", item.subset) and matches(item) for item in self._dataset], bool)

    def _test(self, text: str) -> Callable[[Item], bool]:
        dataset, (name, equals, value) = self._dataset, text.partition("=")
        is_list = bool(equals) and _folded(name) == "id"
        if (ids := _meant(value.split(",") if is_list else [text], dataset.by_id)) or is_list:
            return lambda item: item.question_id in ids
        if equals and (columns := _meant([name], [*OWN_COLUMNS, *metadata_columns(dataset)])):
            found = grouping(dataset, column := min(columns))
            values = _meant([value.strip() or BLANK], found.values)
            return lambda item: (
                not values.isdisjoint(found.of_item[dataset.places[item.fingerprint]])
                or item.metadata.get(column) == value
            )
        words = _folded(text).split()

        def has_words(item: Item) -> bool:
            whole = " ".join((item.question_id, item.question, item.subtype, *item.choices)).casefold()
            return all(word in whole for word in words)

        return has_words if words else lambda item: True


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _meant(typed: Iterable[str], names: Collection[str]) -> set[str]:
    """The name that is spelt as each text is, or else those that differ from it only in case and spacing."""
    texts = {text.strip() for text in typed}
    loose = {_folded(text) for text in texts if text not in names}
    return {name for name in names if name in texts or _folded(name) in loose}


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
