"""The items grouped by a column: which values each has, and the order in which tables list them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from seedui.items.item import Dataset
from seedui.items.layouts.list_cells import members_in

BLANK = "(blank)"
OWN_COLUMNS = ("subset", "subtype")
"""Those that an item has beside its metadata."""

_FEW_VALUES = 12
_LONGEST_NAME, _MOST_WORDS = 60, 6
_SEPARATOR = re.compile(r"\s*(?:[;|]|,(?!\d))\s*")
# Each lists its steps from the lowest, and a step's other names follow a slash.
_SCALES = [
    {name: rank for rank, step in enumerate(steps.split(", ")) for name in step.split("/")}
    for steps in (
        "very easy/trivial, easy/simple/basic/beginner, medium/moderate/intermediate/normal/middle/mid/med, "
        "hard/difficult/advanced/challenging/complex, very hard/very difficult/extra hard/expert/extreme",
        "none, very low, low, medium/moderate/middle/mid/med, high, very high",
        "tiny, small/short, medium, large/long, huge",
        "elementary/elementary school/primary/primary school, middle/middle school/junior high, "
        "high/high school, college/undergraduate/university, graduate",
        "简单/容易, 中等, 困难",
    )
]


@dataclass(frozen=True)
class ItemGroups:
    values: tuple[str, ...]
    of_item: Sequence[tuple[str, ...]]
    """In the dataset's order. An item whose cell is a list has several."""

    @property
    def overlaps(self) -> bool:
        return any(len(each) > 1 for each in self.of_item)


def grouping(dataset: Dataset, column: str) -> ItemGroups:
    of_item: list[tuple[str, ...]]
    if column in OWN_COLUMNS:
        of_item = [(getattr(item, column) or BLANK,) for item in dataset]
    else:
        cells = [item.metadata.get(column, "") for item in dataset]
        members = _members(dict.fromkeys(cells))
        of_item = [members[cell] for cell in cells]
    return ItemGroups(in_order(value for values in of_item for value in values), of_item)


def _members(cells: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Values that differ only in case or spacing are one, under its first spelling."""
    found = {cell: members_in(cell) for cell in cells}
    plain = {cell: _SEPARATOR.split(cell) for cell, members in found.items() if members == [cell]}
    # "Paris, France" is one value. A list shows itself by a member that also stands alone, or by few members.
    pieces = {piece for parts in plain.values() for piece in parts}
    stands_alone = any(piece in plain for parts in plain.values() if len(parts) > 1 for piece in parts)
    if stands_alone or len(pieces) < len(plain):
        found |= plain
    spelling: dict[str, str] = {}

    def spelled(member: str) -> str:
        text = " ".join(member.split())
        return spelling.setdefault(text.casefold(), text)

    return {
        cell: tuple(dict.fromkeys(filter(None, map(spelled, members)))) or (BLANK,)
        for cell, members in found.items()
    }


def in_order(values: Iterable[str]) -> tuple[str, ...]:
    """Each once. Easy comes before hard and level 2 before level 10, and the rest go by the alphabet."""
    words = {value: re.sub(r"[\s_-]+", " ", value.casefold()) for value in values}
    scale = max(_SCALES, key=lambda each: sum(word in each for word in words.values()))
    steps = sum(word in scale for word in words.values())
    # "Basic" and "Advanced" among twenty subjects are no scale.
    ranks = scale if steps > 1 and 2 * steps >= len(words) else {}

    def place(value: str) -> tuple[object, ...]:
        pieces = re.split(r"((?:^-)?\d{1,15}(?:\.\d{1,15})?)", value.casefold())
        natural = [float(piece) if n % 2 else piece for n, piece in enumerate(pieces)]
        return value == BLANK, ranks.get(words[value], len(ranks)), natural, value

    return tuple(sorted(words, key=place))


def metadata_columns(dataset: Dataset) -> list[str]:
    names = dict.fromkeys(name for item in dataset for name in item.metadata)
    return [name for name in names if name not in OWN_COLUMNS]


def is_category(dataset: Dataset, column: str) -> bool:
    """Whether it sorts the items into a few named kinds, unlike an id, a passage or an explanation."""
    values = grouping(dataset, column).values
    if any(len(value) > _LONGEST_NAME or len(value.split()) > _MOST_WORDS for value in values):
        return False
    if not 1 < len(values) <= min(_FEW_VALUES, len(dataset) // 2):
        return False
    # A few items' remarks are all different, with the other items blank.
    filled = sum(bool(item.metadata.get(column)) for item in dataset)
    return 2 * len(set(values) - {BLANK}) <= filled


def categories(dataset: Dataset) -> list[str]:
    return [column for column in metadata_columns(dataset) if is_category(dataset, column)]
