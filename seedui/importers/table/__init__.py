"""A responses table: seedui's own, or any with `responder`, `question_id` and an answer."""

import math
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from functools import cached_property
from itertools import islice, starmap
from pathlib import PurePath
from typing import Literal, get_args

from seedui.errors import SeeduiError
from seedui.importers.batch import Batch, ImportedResponse
from seedui.importers.files import OnDisk
from seedui.importers.table.cells import Cells, TimeColumn, as_number
from seedui.importers.table.group_columns import GroupColumns
from seedui.importers.table.merging import CLASH
from seedui.importers.table.release import Release
from seedui.items import LETTERS, Dataset, Item, plain_text
from seedui.items.images import Spool
from seedui.items.presentation import present
from seedui.items.readers import Row
from seedui.items.versions import family, unknown_wording
from seedui.scoring import scorer_of
from seedui.store import (
    Details,
    Ledger,
    Phase,
    Reply,
    Responder,
    Response,
    Status,
    Variant,
    derived_id,
    response_id,
)
from seedui.store.change import storable
from seedui.store.credentials import public_name
from seedui.store.ids import erasure_id, renewed_id
from seedui.store.responses import finish_reason_of

_PAGE = 500
_SURVEYED = ("answered_at", "seconds", "variant", "responder_id")

_KINDS: Mapping[str, Literal["human", "model"]] = {"human": "human", "model": "model"}
_PHASES: Mapping[str, Phase] = {phase: phase for phase in get_args(Phase)}
_STATUSES: Mapping[str, Status] = {status: status for status in get_args(Status)}
_FINGERPRINT = re.compile(r"[0-9a-f]{20}")
# seedui's own ids are unique anywhere. Two files may each have a responder "1".
_OWN_ID = re.compile(r"[a-z]?[0-9a-f]{20}")


class TableRows:
    def __init__(self, spool: Spool, file: str, rows: Iterator[Row]) -> None:
        self.file = file
        self.count = 0
        self.distinct: dict[str, set[str]] = {column: set() for column in _SURVEYED}
        """The cells of the columns in which one row's meaning depends on the others."""
        self._pages: list[OnDisk[list[tuple[str, Mapping[str, str]]]]] = []
        while page := [(row.place, row.cells) for row in islice(rows, _PAGE)]:
            self.count += len(page)
            self._pages.append(OnDisk(spool, page))
            for column, found in self.distinct.items():
                found.update(cells.get(column, "") for _, cells in page)

    def __iter__(self) -> Iterator[Cells]:
        for page in self._pages:
            yield from starmap(Cells, page.load())


def _plain_runs_in(rows: TableRows, known_ids: Iterable[str]) -> dict[str, tuple[str, Variant]]:
    """For each id that a variant in these rows could have: its plain run's id, and which variant it is.

    A variant's id is derived from those two, so the tie needs no column and outlasts a change of names.
    """
    labels = set(map(str.strip, rows.distinct["variant"]))
    if not (variants := list(filter(None, map(Variant.parse, labels)))):
        return {}
    plain_ids = {*known_ids, *map(str.strip, rows.distinct["responder_id"])}
    return {variant.responder_id(plain): (plain, variant) for plain in plain_ids for variant in variants}


def is_header(names: Set[str]) -> bool:
    return {"responder", "question_id"} <= names and not names.isdisjoint({"choice", "text", "reply"})


class TableImporter:
    """The responders of any number of tables. One who is in several is one."""

    def __init__(
        self, dataset: Dataset, ledger: Ledger, spool: Spool, *, label: str, renew_removed: bool
    ) -> None:
        directory = ledger.directory
        self.batches: dict[str, Batch] = {}
        self.files: list[str] = []
        self._label = label
        self._erasures = set(ledger.erasures)
        self._dataset = dataset
        self._spool = spool
        self._known = dict(directory.current)
        self._first_names = {who: each.name for who, each in directory.stored.items()}
        self._removed = directory.stored.keys() - directory.current.keys() if renew_removed else set()
        self._now = time.time()
        self._plain_runs: dict[str, tuple[str, Variant]] = {}
        self._groups = GroupColumns()

    def add(self, rows: TableRows, release: Release | None) -> None:
        times = TimeColumn(rows.distinct["answered_at"])
        decimal_comma = not any("." in cell for cell in rows.distinct["seconds"])
        exclusions: dict[str, bool] = {}
        strangers, fingerprinted, unknown = Counter[str](), False, 0
        self.files.append(storable(PurePath(rows.file).name))
        self._plain_runs |= _plain_runs_in(rows, (*self._first_names, *self.batches))
        for cells in rows:
            batch = self._batch(cells, release)
            # A study makes up its checks, so no dataset has them.
            is_check = cells.one_of("phase", _PHASES) == "check"
            if is_check and cells.word("question_id") not in self._dataset.by_id:
                batch.skipped["of attention checks, which never count"] += 1
                continue
            if not (item := self._item(cells, release)):
                strangers[cells.word("dataset")] += 1
                fingerprinted |= bool(cells.value("fingerprint"))
                batch.skipped[f"of another dataset ({cells.word('dataset')})"] += 1
                continue
            unknown += not (item.question or self._dataset.any_version(item.fingerprint) or release)
            if (excluded := cells.flag("excluded")) is not None:
                if exclusions.setdefault(batch.responder.responder_id, excluded) != excluded:
                    raise SeeduiError(
                        f"{cells.place}: {batch.responder.name} is excluded on some rows and not on others. "
                        "A person is excluded as a whole, so make the rows agree."
                    )
                batch.excluded |= excluded
            if entry := self._entry(cells, batch.responder, item, times, decimal_comma):
                if batch.responder.kind == "human":
                    planned = release.group_names if release else ()
                    entry = replace(entry, response=self._groups.read(cells, item, entry.response, planned))
                batch.entries.append(entry)
            else:
                batch.skipped["with no choice" if item.is_single_choice else "with no text"] += 1
        if unknown and unknown == rows.count:
            raise SeeduiError(
                f'{rows.file}: by its fingerprint, no row answers an item of "{self._dataset.name}". '
                "Name the dataset that was answered with --data."
            )
        if strangers and strangers.total() == rows.count:
            names = " and ".join(f'"{name}"' for name in sorted(strangers))
            hint = "" if fingerprinted else " If it is the same, remove the dataset column."
            raise SeeduiError(
                f'{rows.file} holds answers to {names}, and the open dataset is "{self._dataset.name}". '
                f"Name the right one with --data.{hint}"
            )

    def finish(self) -> list[str]:
        """Call it once every table is added. It gives notes on what could not be used."""
        return self._groups.settle(self.batches.values(), self._known)

    def _batch(self, cells: Cells, release: Release | None) -> Batch:
        kind = cells.one_of("responder_kind", _KINDS) or "human"
        given = cells.value("responder_id")
        if not (name := cells.word("responder") or given):
            raise SeeduiError(f"{cells.place}: it names no responder. Fill in the cell, or remove the row.")
        in_file = given or derived_id("p" if kind == "human" else "m", "import", plain_text(name))
        name = f"{name} ({self._label})" if self._label else name
        plain, variant = self._plain_runs.get(in_file, ("", None))
        plain = plain and self._id_here(plain, kind)
        who = variant.responder_id(plain) if variant else self._id_here(in_file, kind)
        study, simulated = cells.value("study"), bool(cells.flag("simulated"))
        if not (batch := self.batches.get(who)):
            details = release.details(in_file, kind == "human" and bool(study)) if release else {}
            details |= {"imported": True} | ({"simulated": True} if simulated else {})
            if self._label:
                details |= {"label": self._label, "id_in_file": in_file}
            if kind == "model":
                details |= {"variant": str(variant or cells.value("variant")), "variant_of": plain}
            responder = Responder(who, kind, name, study, Details.from_json(details))
            batch = self.batches[who] = Batch(responder, cells.place, id_in_file=in_file)
        elif study and not batch.responder.study:
            # Their first row was outside the study, so they lack what the release says of it.
            of_study = release.details(in_file, kind == "human") if release else {}
            whole = Details.from_json(of_study | batch.responder.details.to_json())
            batch.responder = replace(batch.responder, study=study, details=whole)
        other = self._known.get(who, batch.responder)
        names = other.name, self._first_names.get(who)
        if (
            other.kind != kind
            or (simulated and not other.simulated)
            or not (_OWN_ID.fullmatch(in_file) or name in names or public_name(name, {}) in names)
        ):
            what = f"simulated {kind}" if simulated else kind
            where = "that is already here" if who in self._known else f"at {batch.place}"
            raise SeeduiError(
                f'{cells.place}: the {what} "{name}" has the same id as the '
                f'{other.kind} "{other.name}" {where}. Give each responder a responder_id of their own, '
                "or import this file by itself with --label TEXT.",
                code=CLASH,
            )
        return batch

    def _id_here(self, who: str, kind: str) -> str:
        """A removed responder's id stays removed, so they come in under another."""
        if self._label:
            who = derived_id("p" if kind == "human" else "m", "label", self._label, who)
        while who in self._removed or (self._erasures and erasure_id(who) in self._erasures):
            who = renewed_id(who, kind)
        return who

    def _item(self, cells: Cells, release: Release | None) -> Item | None:
        """The row's item, or None where the row says that it is another dataset's."""
        dataset = self._dataset
        question_id, fingerprint = cells.word("question_id"), cells.value("fingerprint").lower()
        if not question_id and not fingerprint:
            raise SeeduiError(f"{cells.place}: it has no question_id. Fill in the cell, or remove the row.")
        named = dataset.by_id.get(question_id)
        if item := dataset.by_fingerprint.get(fingerprint):
            if named and named is not item:
                raise SeeduiError(
                    f'{cells.place}: the fingerprint is that of item "{item.question_id}", not of '
                    f'"{question_id}". Correct the question_id, or empty the fingerprint cell.'
                )
            return item
        if earlier := dataset.earlier.get(fingerprint):
            return earlier.item
        item = named or self._retyped(question_id)
        if item and _same_number(fingerprint, item.fingerprint):
            return item
        source = cells.value("dataset")
        is_new_image = item and family(item.wording) == family(fingerprint)
        if item and is_new_image and _FINGERPRINT.fullmatch(fingerprint):
            return replace(item, identity=fingerprint)
        vouched = release and fingerprint in release.contents.earlier_versions
        if source and _stem(source) != _stem(dataset.name) and not vouched:
            return None
        if question_id and _FINGERPRINT.fullmatch(fingerprint) and (source or vouched):
            return _earlier_version(cells, fingerprint)
        if not item:
            raise SeeduiError(
                f'{cells.place}: the dataset "{dataset.name}" has no question_id "{question_id[:60]}". '
                "Correct the cell, or name the right dataset with --data."
            )
        if _FINGERPRINT.fullmatch(fingerprint):
            raise SeeduiError(
                f'{cells.place}: by its fingerprint, this does not answer item "{question_id}" of '
                f'"{dataset.name}". Name the dataset that was answered with --data.'
            )
        return item

    def _retyped(self, question_id: str) -> Item | None:
        """The one item whose id a spreadsheet would have saved as this number: 007 as 7, or 7 as 7.0."""
        found = self._by_number.get(_id_number(question_id), [])
        return found[0] if len(found) == 1 else None

    @cached_property
    def _by_number(self) -> Mapping[float | None, list[Item]]:
        items: dict[float | None, list[Item]] = defaultdict(list)
        for item in self._dataset:
            if (number := _id_number(item.question_id)) is not None:
                items[number].append(item)
        return items

    def _entry(
        self, cells: Cells, responder: Responder, item: Item, times: TimeColumn, decimal_comma: bool
    ) -> ImportedResponse | None:
        who, status = responder.responder_id, cells.one_of("status", _STATUSES)
        answer = cells.answer(item, by_person=responder.kind == "human")
        reply = Reply(
            cells.text("reply"),
            cells.text("reasoning"),
            cells.text("error"),
            _tokens(cells.value("input_tokens")),
            _tokens(cells.value("output_tokens")),
            cells.value("model_version"),
            cells.value("system_fingerprint"),
            finish_reason_of(cells.value("finish_reason")[:200]),
        )
        if not answer and not status and responder.kind == "model":
            answer = scorer_of(item).read(present(item), reply.reply)
        if not answer and responder.kind == "human" and status not in ("timeout", "skipped"):
            return None
        status = status or ("answered" if answer else "error" if cells.value("error") else "unparsed")
        if (status == "answered") != bool(answer):
            column = "choice" if item.is_single_choice else "text"
            raise cells.wrong("status", f"that of a row with {'a' if answer else 'no'} {column}")
        order = cells.value("shown_order").upper() if item.choices else ""
        if order and sorted(order) != list(item.letters):
            raise cells.wrong("shown_order", f"the letters A to {item.letters[-1]} in some order")
        at, former_id = cells.time(times), cells.value("response_id")
        if status != "error":
            id_ = response_id(who, item.fingerprint)
        elif (
            not self._label
            and _OWN_ID.fullmatch(former_id)
            and former_id != response_id(who, item.fingerprint)
        ):
            id_ = former_id
        else:
            id_ = derived_id("x", who, item.fingerprint, former_id, str(at))
        response = Response(
            id_,
            who,
            item.fingerprint,
            at or self._now,
            None,
            status,
            phase=cells.one_of("phase", _PHASES) or "main",
            study=cells.value("study"),
            unsure=bool(cells.flag("unsure")),
            seconds=cells.seconds(decimal_comma),
            shown_order=order,
            shown_width=cells.count("shown_width"),
            feedback=cells.word("feedback"),
            assisted=bool(cells.flag("assisted")),
            image_missing=status == "skipped" or bool(cells.flag("image_missing")),
            tab_leaves=cells.count("tab_leaves") or 0,
            harness_choice=cells.word("harness_choice") or None,
            harness_correct=cells.flag("harness_correct"),
            time_unknown=not at or cells.value("time_unknown").casefold() in ("true", "1"),
        ).with_answer(item, answer)
        is_other_id = not self._label and former_id != id_ and _OWN_ID.fullmatch(former_id)
        return ImportedResponse(
            response,
            item,
            OnDisk(self._spool, reply),
            former_id if is_other_id else "",
            len(self.files) - 1,
            cells.place,
            is_in_pixels=bool(cells.value("fingerprint") and cells.value("text")),
        )


def _earlier_version(cells: Cells, fingerprint: str) -> Item:
    """The row's item has since been edited or removed. The row is stored, and set apart."""
    row = {name: cells.word(name) for name in ("question_id", "key", "subset", "subtype", "image_id")}
    has_letters = re.fullmatch("[A-Z]", row["key"]) and not cells.value("text")
    choices = len(cells.value("shown_order")) or (len(LETTERS) if has_letters else 0)
    if cells.value("text") or "," in row["key"]:
        choices = 0
    return unknown_wording(fingerprint, row, choices)


def _tokens(cell: str) -> int | None:
    """No answer depends on the count, so one that can't be read is left out. pandas writes 12 as 12.0."""
    return int(found[1]) if (found := re.fullmatch(r"([0-9]{1,9})(?:\.0+)?", cell)) else None


def _stem(dataset: str) -> str:
    return re.sub(r"\W|_", "", PurePath(dataset).stem.casefold())


def _id_number(question_id: str) -> float | None:
    return as_number(re.sub(r"(?<=\d),(?=\d{3}\b)", "", question_id))


def _same_number(cell: str, fingerprint: str) -> bool:
    """One fingerprint in some thousands is all digits, and Excel saves it as 1.23457E+19."""
    saved, whole = as_number(cell), as_number(fingerprint)
    return saved is not None and whole is not None and math.isclose(saved, whole, rel_tol=0.01)
