"""What the owner changed on the page, laid over the dataset as it was read. Its file is never written."""

import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from seedui.errors import SeeduiError
from seedui.items import Dataset, Item, ReadOptions, plain_text
from seedui.items.layouts.spelled_out import names_letters
from seedui.items.saving import TABLE, item_files
from seedui.items.sources.local import read_path
from seedui.store.change import storable
from seedui.store.events import CreditEvent, Event, ItemEditEvent
from seedui.store.ledger import Ledger
from seedui.wording import count

_SUBSTANCE = ("question", "context", "choices", "key", "answers")
_FIELDS = (*_SUBSTANCE, "scorer", "precision", "tolerance", "subset", "fixed_order")


@dataclass(frozen=True)
class Amended:
    dataset: Dataset
    as_read: Dataset
    edited: frozenset[str] = frozenset()
    """The ids of the items that differ from their rows."""
    overtaken: tuple[ItemEditEvent, ...] = ()
    """Edits that no longer hold, because their rows were changed in the file afterwards."""


def amend(ledger: Ledger, dataset: Dataset, unsaved: Sequence[Event] = ()) -> Amended:
    edits = defaultdict(list)
    credit = dataset.credit
    for event in (*ledger.events_of(ItemEditEvent), *ledger.events_of(CreditEvent), *unsaved):
        if isinstance(event, ItemEditEvent) and event.question_id in dataset.by_id:
            edits[event.question_id].append(event)
        elif isinstance(event, CreditEvent) and event.dataset == dataset.name:
            credit = replace(credit, title=event.title, licence=event.licence)
    edited, overtaken = {}, []
    for question_id, events in edits.items():
        item = dataset.by_id[question_id]
        own = [event for event in events if event.dataset == dataset.name or _is_about(event, item)]
        if not own or not (last := own[-1]).after:
            continue
        if _is_about(last, item):
            edited[question_id] = _with_fields(item, last.after)
        elif not _has_fields(item, last.after):
            overtaken.append(last)
    result = dataset if credit == dataset.credit else replace(dataset, credit=credit)
    if edited:
        result = replace(
            result,
            items=tuple(edited.get(item.question_id, item) for item in dataset),
            notes=(
                *dataset.notes,
                f"Edited in seedui, and so not as in the source: {count(len(edited), 'item')}.",
            ),
        )
    return Amended(result, dataset, frozenset(edited), tuple(overtaken))


def overtaken_sentence(edit: ItemEditEvent) -> str:
    return (
        f"Item {edit.question_id} was edited on the Data tab, and its row in the file has changed since. "
        "The file's version is used."
    )


def edit_of(as_read: Dataset, question_id: str, wanted: Mapping[str, Any] | None) -> ItemEditEvent:
    """What gives the item these fields. With None, it is as its row says again."""
    item = as_read.by_id[question_id]
    before = _fields(item)
    after = {} if wanted is None else _fields(_read_back(_with_fields(item, wanted)))
    if after and (after["scorer"] == "point") != (item.scorer == "point"):
        raise SeeduiError(f"Item {question_id}: only its file can make an answer a click, or no longer one.")
    changed = {name: value for name, value in after.items() if value != before[name]}
    return ItemEditEvent(dataset=as_read.name, question_id=question_id, before=before, after=changed)


def _read_back(item: Item) -> Item:
    """Through the reader, so that an edit is held to all that a row is."""
    item = replace(item, fixed_order=item.fixed_order or names_letters(item.question, item.choices))
    with tempfile.TemporaryDirectory(prefix="seedui-") as folder:
        for name, data in item_files([item]):
            Path(folder, name).write_bytes(data)
        built = read_path(Path(folder, TABLE), ReadOptions(), "exists").built
    if built.errors:
        raise SeeduiError(f"Item {item.question_id}: {built.errors[0].text}")
    return built.items[0]


def _fields(item: Item) -> dict[str, Any]:
    """As the record keeps them."""
    return {name: _stored(getattr(item, name)) for name in _FIELDS}


def _stored(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(storable, value))
    return storable(value) if isinstance(value, str) else value


def _with_fields(item: Item, fields: Mapping[str, Any]) -> Item:
    known: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in fields.items()
        if name in _FIELDS
    }
    return replace(item, **known)


def _is_about(edit: ItemEditEvent, item: Item) -> bool:
    """Whether the row is as it was. A corrected key must not be laid over a question that is now another."""
    return _has_fields(item, {name: edit.before.get(name) for name in (*_SUBSTANCE, *edit.after)})


def _has_fields(item: Item, fields: Mapping[str, Any]) -> bool:
    own = _fields(item)
    return all(_plain(own.get(name)) == _plain(value) for name, value in fields.items())


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(plain_text, value))
    return plain_text(value) if isinstance(value, str) else value
