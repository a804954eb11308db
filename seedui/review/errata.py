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
from seedui.items import LETTERS, Item
from seedui.items.item import LIST_SCORERS
from seedui.items.layouts.typed_answers import with_decimal_point
from seedui.items.readers import read_table
from seedui.review.item_column import item_cell, item_of
from seedui.review.rulings import accepted_letters, accepted_texts, add_ruling
from seedui.store import Snapshot, Store
from seedui.store.csv_log import document, iso_time, unescape

ERRATA_COLUMNS = ("question_id", "key", "ruling", "accepted", "author", "ruled_at", "reason", "item")
TYPED_COLUMN = "accepted_answers"
"""Follows those where a dataset has typed items. It is a JSON list, which a spreadsheet leaves alone."""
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
    rulings, unknown = read_errata(path, store.snapshot(), encoding)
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


def read_errata(
    path: Path, snapshot: Snapshot, encoding: str | None = None
) -> tuple[list[Ruling], list[str]]:
    """The rulings on this dataset's items, and the question_ids of the other rows."""
    found: dict[str, Ruling] = {}
    unknown = []
    for row in read_table(path, ["question_id", "accepted"], encoding=encoding).rows:
        cells = {name: unescape(text).strip() for name, text in row.cells.items()}
        try:
            if not (item := item_of(cells, snapshot)):
                unknown.append(cells["question_id"])
                continue
            ruling = Ruling(
                item,
                _accepted(cells, item, row.separator),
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
            f"{path.name} is about other questions than those of {snapshot.dataset.name} ({_some(unknown)}). "
            "Open the dataset that it was written for, with --data."
        )
    return list(found.values()), unknown


def _accepted(cells: Mapping[str, str], item: Item, separator: str) -> frozenset[str]:
    said = cells.get("ruling", "").lower()
    if said and said not in _VERDICTS:
        raise SeeduiError(f'the ruling "{cells["ruling"]}" is unknown. Write one of {", ".join(_VERDICTS)}.')
    if item.is_single_choice:
        return _accepted_choices(cells, item, said)
    return _accepted_typed(_texts(cells, item, separator), item, said)


def _texts(cells: Mapping[str, str], item: Item, separator: str) -> list[str]:
    cell = cells.get(TYPED_COLUMN) or cells.get("accepted", "")
    if cell and item.scorer in LIST_SCORERS and not cells.get(TYPED_COLUMN):
        return [cell]  # A list here is one key's members, as in a dataset.
    has_decimal_commas = separator == ";" and item.scorer in ("number", "relaxed", "math")
    return _listed(with_decimal_point(cell) if has_decimal_commas else cell)


def _accepted_typed(texts: list[str], item: Item, said: str) -> frozenset[str]:
    """The dataset's own answers stay right, unless the ruling is "change"."""
    if not texts and said not in ("keep", "drop"):
        raise SeeduiError(
            f'{TYPED_COLUMN} is empty. Give answers like ["12", "twelve"], or the ruling "drop".'
        )
    if texts and said == "drop":
        raise SeeduiError(f'the ruling "drop" does not fit the {TYPED_COLUMN}. Correct one of them.')
    return accepted_texts(item, texts if said in ("change", "drop") else [*texts, *item.accepted])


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
    key, cell = cells.get("key", "").upper(), cells.get("accepted", "")
    letters = re.sub(r"[\s,;/|+&]", "", cell).upper()
    # The choice "bad" is not B, A and D.
    if len(cell) > 1 and not cell.isupper() and cell in item.choices:
        letters = LETTERS[item.choices.index(cell)]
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
            "item": item_cell(item),
            TYPED_COLUMN: json.dumps(ruling.answers, ensure_ascii=False) if ruling.answers else "",
        }
        for item in snapshot.dataset
        if (ruling := rulings.get(item.fingerprint))
    )
    all_choices = all(item.is_single_choice for item in snapshot.dataset)
    return document(rows, ERRATA_COLUMNS if all_choices else (*ERRATA_COLUMNS, TYPED_COLUMN))
