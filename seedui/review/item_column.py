"""A sheet's `item` column, which keeps a row on its item whatever a spreadsheet does to the id."""

from collections.abc import Mapping

from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.items.numerals import to_number
from seedui.store import Snapshot

_PREFIX = "item-"
"""Keeps a spreadsheet from reading a fingerprint as a number."""


def item_cell(item: Item) -> str:
    return _PREFIX + item.fingerprint


def item_of(cells: Mapping[str, str], snapshot: Snapshot) -> Item | None:
    """By fingerprint where the row has one. That outlives a kept edit, and 007 or 1.10 read as a number."""
    question_id = cells.get("question_id", "")
    if not question_id:
        raise SeeduiError("question_id is empty. Fill it in, or delete the row.")
    named = snapshot.dataset.by_id.get(question_id)
    if not cells.get("item"):
        return named
    at = cells["item"].lower().removeprefix(_PREFIX)
    item = snapshot.dataset.by_fingerprint.get(snapshot.same_as.get(at, at))
    if item and named and named is not item and not _is_same_number(question_id, item.question_id):
        raise SeeduiError(
            f"question_id is {question_id}, but the item cell stands for {item.question_id}. "
            "Empty the item cell if the question_id is the one you mean."
        )
    return item


def _is_same_number(one: str, other: str) -> bool:
    return to_number(one) is not None and to_number(one) == to_number(other)
