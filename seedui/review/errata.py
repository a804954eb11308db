"""Rulings on keys as one CSV: writing it, and taking in another lab's."""

import json
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from pydantic import TypeAdapter, ValidationError

from seedui.analysis.keys import Ruling, Verdict, current_rulings
from seedui.errors import SeeduiError
from seedui.items import Dataset, Item
from seedui.items.readers import read_table
from seedui.review.rulings import accepted_letters, accepted_texts, add_ruling
from seedui.store import Snapshot, Store
from seedui.store.csv_log import document, iso_time, unescape

ERRATA_COLUMNS = ("question_id", "key", "ruling", "accepted", "author", "ruled_at", "reason", "item")
TYPED_COLUMN = "accepted_answers"
"""Follows those where a dataset has typed items. It is a JSON list, which a spreadsheet leaves alone."""
ITEM_PREFIX = "item-"
"""Keeps a spreadsheet from reading a fingerprint as a number."""
_VERDICTS = get_args(Verdict)


@dataclass(frozen=True)
class ErrataOutcome:
    added: int
    unchanged: int
    conflicts: Sequence[str]
    """The question_ids where another ruling stands here, and was left standing."""
    unknown: Sequence[str]
    """The question_ids of rows about questions that this dataset does not have."""

    @property
    def summary(self) -> str:
        parts = [f"Rulings added: {self.added}. Already here: {self.unchanged}."]
        if self.conflicts:
            parts.append(f"Left out, because another ruling stands here: {_some(self.conflicts)}.")
        if self.unknown:
            parts.append(f"Left out, because this dataset has no such question: {_some(self.unknown)}.")
        return " ".join(parts)


def _some(ids: Sequence[str]) -> str:
    return ", ".join(ids[:10]) + (f" and {len(ids) - 10} more" if len(ids) > 10 else "")


def import_errata(
    store: Store, path: Path, *, overrule: bool = False, encoding: str | None = None
) -> ErrataOutcome:
    """Add the file's rulings, or with one bad row none of them. `overrule` lets them win over those here."""
    rulings, unknown = read_errata(path, store.dataset, encoding)
    added, conflicts = 0, []
    with store.write() as change:
        here = current_rulings(change.ledger, store.dataset)
        for ruling in rulings:
            old = here.get(ruling.item.fingerprint)
            if not old or (overrule and old.accepted != ruling.accepted):
                add_ruling(change, ruling)
                added += 1
            elif old.accepted != ruling.accepted:
                conflicts.append(ruling.item.question_id)
    return ErrataOutcome(added, len(rulings) - added - len(conflicts), conflicts, unknown)


def read_errata(path: Path, dataset: Dataset, encoding: str | None = None) -> tuple[list[Ruling], list[str]]:
    """The rulings on this dataset's items, and the question_ids of the other rows."""
    found: dict[str, Ruling] = {}
    unknown = []
    for row in read_table(path, ["question_id", "accepted"], encoding=encoding).rows:
        cells = {name: unescape(text).strip() for name, text in row.cells.items()}
        try:
            if not (item := _item(cells, dataset)):
                unknown.append(cells["question_id"])
                continue
            ruling = Ruling(
                item,
                _accepted(cells, item),
                cells.get("author") or path.name,
                cells.get("reason", ""),
                cells.get("ruled_at") or iso_time(time.time()),
            )
            if found.setdefault(item.fingerprint, ruling).accepted != ruling.accepted:
                raise SeeduiError(f"an earlier row rules otherwise on item {item.question_id}. Delete one.")
        except SeeduiError as error:
            raise SeeduiError(f"{row.place}: {error} Nothing was imported.") from error
    if unknown and not found:
        raise SeeduiError(
            f"{path.name} is about other questions than those of {dataset.name} ({_some(unknown)}). "
            "Open the dataset that it was written for, with --data."
        )
    return list(found.values()), unknown


def _item(cells: Mapping[str, str], dataset: Dataset) -> Item | None:
    """By fingerprint where the row has one: it outlives a spreadsheet's changes to an id such as 007."""
    question_id = cells.get("question_id", "")
    if not question_id:
        raise SeeduiError("question_id is empty. Fill it in, or delete the row.")
    named = dataset.by_id.get(question_id)
    if not cells.get("item"):
        return named
    item = dataset.by_fingerprint.get(cells["item"].lower().removeprefix(ITEM_PREFIX))
    if item and named and named is not item and question_id != item.question_id.lstrip("0"):
        raise SeeduiError(
            f"question_id is {question_id}, but the item cell stands for {item.question_id}. "
            "Empty the item cell if the question_id is the one you mean."
        )
    return item


def _accepted(cells: Mapping[str, str], item: Item) -> frozenset[str]:
    said = cells.get("ruling", "").lower()
    if said and said not in _VERDICTS:
        raise SeeduiError(f'the ruling "{cells["ruling"]}" is unknown. Write one of {", ".join(_VERDICTS)}.')
    return (
        _accepted_choices(cells, item, said) if item.is_single_choice else _accepted_typed(cells, item, said)
    )


def _accepted_typed(cells: Mapping[str, str], item: Item, said: str) -> frozenset[str]:
    """The dataset's own answers stay right, unless the ruling is "change"."""
    texts = accepted_texts(item, _listed(cells.get(TYPED_COLUMN) or cells.get("accepted", "")))
    if not texts and said not in ("keep", "drop"):
        raise SeeduiError(
            f'{TYPED_COLUMN} is empty. Give answers like ["12", "twelve"], or the ruling "drop".'
        )
    if texts and said == "drop":
        raise SeeduiError(f'the ruling "drop" does not fit the {TYPED_COLUMN}. Correct one of them.')
    return texts if said in ("change", "drop") else texts | item.accepted


def _listed(cell: str) -> list[str]:
    """A JSON list of texts, or one answer as it stands."""
    if not re.match(r'\[\s*["\]]', cell):
        return [cell] if cell else []
    try:
        return TypeAdapter(list[str]).validate_json(cell)
    except ValidationError as error:
        raise SeeduiError(
            f'{TYPED_COLUMN} is not a list of texts. Write it like ["12", "twelve"].'
        ) from error


def _accepted_choices(cells: Mapping[str, str], item: Item, said: str) -> frozenset[str]:
    key = cells.get("key", "").upper()
    letters = re.sub(r"[\s,;/|+&]", "", cells.get("accepted", "")).upper()
    if not letters and said == "keep":
        letters = key or item.key
    if not letters and said != "drop":
        raise SeeduiError('accepted is empty. Give the right letters, or the ruling "drop".')
    accepted = accepted_letters(item, letters)
    # Their key may be of another release than ours, so their ruling is checked against theirs.
    theirs = Ruling(replace(item, key=key), accepted, "", "", "") if key in set(item.letters) else None
    if (said == "drop" and letters) or (said and theirs and (said == "keep") != (theirs.verdict == "keep")):
        raise SeeduiError(
            f'the ruling "{said}" does not fit the accepted letters {letters}. Correct one of them.'
        )
    return accepted


def errata_csv(snapshot: Snapshot, *, anonymous: bool = False) -> bytes:
    """The standing rulings in the dataset's order. `anonymous` leaves out authors and their free text."""
    rulings = current_rulings(snapshot, snapshot.dataset)
    rows = (
        {
            "question_id": item.question_id,
            "key": item.key,
            "ruling": ruling.verdict,
            "accepted": ruling.letters,
            "author": "" if anonymous else ruling.author,
            "ruled_at": ruling.ruled_at,
            "reason": "" if anonymous else ruling.reason,
            "item": ITEM_PREFIX + item.fingerprint,
            TYPED_COLUMN: json.dumps(ruling.answers, ensure_ascii=False) if ruling.answers else "",
        }
        for item in snapshot.dataset
        if (ruling := rulings.get(item.fingerprint))
    )
    all_choices = all(item.is_single_choice for item in snapshot.dataset)
    return document(rows, ERRATA_COLUMNS if all_choices else (*ERRATA_COLUMNS, TYPED_COLUMN))
