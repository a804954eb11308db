"""A responder who is in several tables: whether they are one, and which table each answer came in."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from seedui import wording
from seedui.errors import SeeduiError
from seedui.importers.batch import Batch, ImportedResponse
from seedui.store import Change, Ledger, Responder, Response, edits
from seedui.store.events import ImportEvent

CLASH = "clash"
"""The code of a refusal that a label, or the owner's word that it is one responder, overcomes."""

_LISTED = 3

Rows = Mapping[str, Sequence[ImportedResponse]]
"""One responder's rows of one table, by fingerprint."""


def _by_table(batch: Batch) -> Mapping[int, Rows]:
    tables: dict[int, dict[str, list[ImportedResponse]]] = defaultdict(lambda: defaultdict(list))
    for entry in batch.entries:
        if entry.response.status != "error":
            tables[entry.table][entry.response.fingerprint].append(entry)
    return tables


def check(ledger: Ledger, batches: Sequence[Batch], files: Sequence[str]) -> list[str]:
    """Refuse two responders under one name or id. The notes say where no shared item could tell."""
    unchecked: dict[int, list[str]] = defaultdict(list)
    labelled: dict[str, list[Responder]] = defaultdict(list)
    for each in ledger.responders.values():
        labelled[each.details.id_in_file].append(each)
    for batch in batches:
        known = ledger.responders.get(batch.responder.responder_id, batch.responder)
        if known.kind == "human" and not known.details.imported:
            continue
        earlier = dict(ledger.answers(known.responder_id))
        for table, rows in _by_table(batch).items():
            clash, is_new = next(_differing(rows, earlier), None), earlier.keys().isdisjoint(rows)
            if (clash or is_new) and not known.details.label:
                _check_label(ledger, rows, labelled[batch.id_in_file], files[table])
            if clash:
                raise SeeduiError(
                    f"{clash.place}: {known.name} came earlier with another answer to item "
                    f'"{clash.item.question_id}", or at another time. If this is someone else, import this '
                    "file by itself with --label TEXT, which is added to its names. If it is a correction, "
                    "remove the earlier import first. If they answered twice, --merge keeps the first.",
                    code=CLASH,
                )
            if earlier and is_new:
                unchecked[table].append(known.name)
            earlier = {item: entries[0].response for item, entries in rows.items()} | earlier
    return [
        f"{files[table]} added answers to {_some(names)}, who came earlier. If that is someone else, remove "
        "this import and import it again with a label."
        for table, names in unchecked.items()
    ]


def _check_label(ledger: Ledger, rows: Rows, labelled: Sequence[Responder], file: str) -> None:
    for each in labelled:
        theirs = ledger.answers(each.responder_id)
        if theirs and theirs.keys() <= rows.keys() and not any(_differing(rows, theirs)):
            raise SeeduiError(
                f"{file} has the answers of {each.name}, so it was imported with the label "
                f"“{each.details.label}”. Give that label again.",
                code=CLASH,
            )


def _differing(rows: Rows, earlier: Mapping[str, Response]) -> Iterator[ImportedResponse]:
    """A table may hold a repeat beside the answer that is known, so one row that agrees is enough."""
    for item, entries in rows.items():
        if item in earlier and not any(_agree(each.response, earlier[item]) for each in entries):
            yield entries[0]


def _agree(one: Response, other: Response) -> bool:
    """A spreadsheet may have rounded the times."""
    if one.answer and other.answer and one.answer != other.answer:
        return False
    if one.seconds is not None and other.seconds is not None and abs(one.seconds - other.seconds) > 1:
        return False
    # Format 1 gave an undated answer the time of its import, which has digits past the millisecond.
    dated = all(not r.time_unknown and r.answered_at == round(r.answered_at, 3) for r in (one, other))
    return not dated or abs(one.answered_at - other.answered_at) <= 60


def _some(names: Sequence[str]) -> str:
    others = [wording.count(len(names) - _LISTED, "other")] if names[_LISTED:] else []
    return wording.listed([*names[:_LISTED], *others])


def name_files(ledger: Ledger, batches: Sequence[Batch], files: Sequence[str]) -> list[str]:
    """What `seedui remove` will know each table by. A new responder is noted as coming from their first.

    A name is numbered if another import has it, unless this table holds all of that one.
    """
    held: dict[int, dict[str, set[str]]] = defaultdict(dict)
    for batch in batches:
        for table, rows in _by_table(batch).items():
            held[table][batch.responder.responder_id] = set(rows)
    taken, names = edits.imported_files(ledger) if files else {}, []
    for table, file in enumerate(files):
        for name in (f"{file} ({n})" if n > 1 else file for n in count(1)):
            if all(items <= held[table].get(who, set()) for who, items in taken.get(name, {}).items()):
                break
        taken[name] = held[table]
        names.append(name)
    for batch in batches:
        if batch.entries:
            details = replace(batch.responder.details, imported_from=names[batch.entries[0].table])
            batch.responder = replace(batch.responder, details=details)
    return names


def note_files(change: Change, batches: Sequence[Batch], names: Sequence[str]) -> None:
    """Once the batches are written, note the answers that did not come in their responder's first file."""
    ledger = change.ledger
    for batch in batches:
        if not (responder := ledger.responders.get(batch.responder.responder_id)):
            continue
        file_of: dict[str, str] = {}
        for entry in batch.entries:
            stored = ledger.by_id.get(entry.response.response_id)
            if (
                stored
                and stored.status != "error"
                and stored.seq > change.started_at
                and _agree(stored, entry.response)
            ):
                file_of.setdefault(entry.response.fingerprint, names[entry.table])
        for file in sorted(set(file_of.values()) - {responder.details.imported_from}):
            items = [item for item, each in file_of.items() if each == file]
            change.add_event(ImportEvent(responder.responder_id, file=file, items=items))
