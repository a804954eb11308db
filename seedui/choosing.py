"""Trying other questions before they are used: an upload or a download, and how it was understood."""

import logging
import os
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from seedui import wording
from seedui.errors import NotFound, SeeduiError
from seedui.items import Credit, Dataset, Item, ReadOptions
from seedui.items.layouts import CheckedItems, seed_bench
from seedui.items.layouts.columns import named_columns
from seedui.items.layouts.image_cells import IMAGE_SUFFIXES
from seedui.items.readers import SUFFIXES, WrongColumns
from seedui.items.readers.headers import column_names
from seedui.items.sources import SAMPLE, read_source
from seedui.items.sources.download import HUB_ADDRESS, HUB_ID, bytes_downloaded
from seedui.store import new_id
from seedui.store.events import CreditEvent
from seedui.store.uploads import Uploads, is_upload, upload_options
from seedui.wording import without_flags
from seedui.workspace import Workspace

log = logging.getLogger(__name__)

BENCHMARKS = {
    "SEED-Bench-2-Plus": seed_bench.NAME,
    "The bundled sample": SAMPLE,
    "AI2D": "lmms-lab-encoder/ai2d",
    "BLINK": "BLINK-Benchmark/BLINK",
    "ChartQA": "lmms-lab-encoder/ChartQA",
    "CharXiv": "princeton-nlp/CharXiv",
    "DocVQA": "lmms-lab-encoder/DocVQA",
    "MathVista": "AI4Math/MathVista",
    "MMBench": "lmms-lab-encoder/MMBench",
    "MME": "lmms-lab-encoder/MME",
    "MMMU": "MMMU/MMMU",
    "MMMU-Pro": "MMMU/MMMU_Pro",
    "MMStar": "Lin-Chen/MMStar",
    "OCRBench": "echo840/OCRBench",
    "RealWorldQA": "lmms-lab-encoder/RealWorldQA",
    "ScienceQA": "lmms-lab-encoder/ScienceQA",
}
FIXED = (seed_bench.NAME, SAMPLE)
"""These are read in one way only."""

_QUICK_SECONDS = 1.5
"""A reading that takes longer goes on while the page shows its progress."""


@dataclass(frozen=True)
class Candidate:
    """Questions under one reading. Nothing of it is stored until it is used."""

    source: str
    """Empty for an upload that was refused."""
    options: ReadOptions = field(default_factory=ReadOptions)
    credit: Credit | None = None
    candidate_id: str = field(default_factory=new_id)
    is_read: bool = False
    built: CheckedItems | None = None
    columns: tuple[str, ...] = ()
    """All that its table has."""
    error: str = ""

    @property
    def label(self) -> str:
        if is_upload(self.source) or os.path.isabs(self.source):
            return os.path.basename(self.source) or "The upload"
        return self.source or "The upload"

    @property
    def items(self) -> Sequence[Item]:
        return self.built.items if self.built else ()

    @property
    def is_usable(self) -> bool:
        return bool(self.built and self.built.items and not self.built.errors and not self.error)

    @cached_property
    def chosen(self) -> Mapping[str, list[str]]:
        """Each field's columns: those that the owner named, else those that were understood."""
        found = {**(self.built.columns if self.built else {}), **named_columns(self.options)}
        return {name: [each.strip() for each in names.split(",") if each] for name, names in found.items()}


class Chooser:
    """One for the app, so that a reload or a second window finds the same candidate."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.RLock()
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self.candidate: Candidate | None = None

    def close(self) -> None:
        self.candidate = None
        if scratch := self._scratch:
            self._scratch = None
            scratch.cleanup()

    @property
    def downloaded(self) -> int:
        """Of the candidate, in bytes."""
        candidate = self.candidate
        return bytes_downloaded(candidate.source) if candidate else 0

    def upload(self, files: Sequence[tuple[str, Path]]) -> None:
        """Images alone join the table that came before them, and a corrected table joins its images."""
        last, workspace = self.candidate, self._workspace
        known = (last.source, last.options) if last else (workspace.dataset.source, workspace.read_options)
        adds_images = _are_images(files)
        try:
            with self._lock:
                if last and is_upload(last.source) and adds_images:
                    files = list((dict(self._holder(last.source).files(last.source)) | dict(files)).items())
                elif is_upload(known[0]) and _corrects(files, known[0], is_waiting=bool(last)):
                    earlier = self._holder(known[0]).files(known[0])
                    files = [*(each for each in earlier if _are_images([each])), *files]
                source = self._staged.add(files)
        except SeeduiError as error:
            self._replace(Candidate("", is_read=True, error=without_flags(str(error))))
            return
        options = ReadOptions()
        if is_upload(known[0]) and os.path.basename(known[0]) == os.path.basename(source):
            # A table may have been saved anew, so how to decode it is not carried over.
            options = known[1] if adds_images else replace(known[1], key_base=None, encoding=None)
        self._read(Candidate(source, options))

    def pick(self, source: str) -> None:
        """A known benchmark or a Hub id. Of this machine's files, only the one that the app was given."""
        source, location = HUB_ADDRESS.sub("", source.strip()), self._workspace.location
        if source == location.data:
            self._read(Candidate(source, location.source()[1]))
        elif source in BENCHMARKS.values() or (HUB_ID.fullmatch(source) and not os.path.exists(source)):
            self._read(Candidate(source))
        else:
            raise SeeduiError(f'"{source}" is not a dataset on the Hub. Write its id as owner/name.')

    def pick_present(self) -> None:
        """To read the questions that are in use in another way."""
        dataset = self._workspace.dataset
        self._read(Candidate(dataset.source, self._workspace.read_options, dataset.credit))

    def read_again(self, options: ReadOptions, credit: Credit | None) -> None:
        last = self.require()
        self._read(Candidate(last.source, options, credit or last.credit, columns=last.columns))

    def discard(self) -> None:
        """A download that has begun goes on, and is kept for the next try."""
        self._replace(None)

    def require(self) -> Candidate:
        if not (candidate := self.candidate) or not candidate.source:
            raise NotFound("These questions are no longer waiting. Upload or pick them again.")
        return candidate

    def use(self, candidate_id: str, title: str, licence: str) -> None:
        with self._lock:
            candidate = self.require()
            if candidate.candidate_id != candidate_id:
                raise SeeduiError("The questions, or how they are read, have just changed. Look again first.")
            if not candidate.is_usable:
                raise SeeduiError("These questions have problems. Correct them, or leave those rows out.")
            self._workspace.choose_dataset(candidate.source, candidate.options, title, licence, self._staged)
            self.discard()

    @property
    def _staged(self) -> Uploads:
        with self._lock:
            if not self._scratch:
                self._scratch = tempfile.TemporaryDirectory(prefix="seedui-", ignore_cleanup_errors=True)
            return Uploads(Path(self._scratch.name))

    def _holder(self, source: str) -> Uploads:
        return self._staged if self._staged.has(source) else self._workspace.uploads

    def _replace(self, candidate: Candidate | None) -> None:
        with self._lock:
            last, self.candidate = self.candidate, candidate
            if last and is_upload(last.source) and not (candidate and candidate.source == last.source):
                self._staged.remove(last.source)

    def _read(self, candidate: Candidate) -> None:
        self._replace(candidate)
        reader = threading.Thread(target=self._finish, args=[candidate], name="seedui-chooser", daemon=True)
        reader.start()
        reader.join(_QUICK_SECONDS)

    def _finish(self, candidate: Candidate) -> None:
        try:
            done = self._understood(candidate)
        except Exception as error:  # Or the page would wait for ever.
            log.exception("Reading %s failed.", candidate.label)
            done = replace(candidate, error=f"It could not be read ({error}). The server's log says more.")
        with self._lock:
            if self.candidate is candidate:
                self.candidate = replace(done, is_read=True, candidate_id=new_id())

    def _understood(self, candidate: Candidate) -> Candidate:
        place, options, tables = candidate.source, candidate.options, []
        try:
            if is_upload(place):
                place, options = str(self._holder(place).path(place)), upload_options(options)
            if place not in FIXED and os.path.exists(place):
                tables = column_names(Path(place), options.encoding)
            found, source = read_source(place, options, "header")
        except SeeduiError as error:
            tables = tables or [error.columns if isinstance(error, WrongColumns) else ()]
            columns = candidate.columns or tuple(dict.fromkeys(chain(*tables)))
            return replace(candidate, columns=columns, error=without_flags(str(error)))
        seen = tuple(dict.fromkeys(_columns_seen(found.built))) if found.name not in FIXED else ()
        columns = max(tables, key=lambda table: len({*table} & {*seen}), default=()) or seen
        dataset = Dataset(found.name, source, found.built.items, found.credit)
        return replace(
            candidate,
            built=found.built,
            columns=columns,
            credit=candidate.credit or self._likely_credit(dataset),
            error="" if found.built.errors else self._workspace.obstacle_to(dataset),
        )

    def _likely_credit(self, dataset: Dataset) -> Credit:
        """A corrected file keeps the name and the licence of the one that it corrects."""
        present = self._workspace.dataset
        with self._workspace.store.read() as ledger:
            given = {event.dataset: event for event in ledger.events_of(CreditEvent)}
        shared = {item.wording for item in dataset} & {item.wording for item in present}
        if event := given.get(present.name if 2 * len(shared) > len(dataset) else dataset.name):
            return Credit(event.title, licence=event.licence)
        return replace(dataset.credit, title=wording.title(dataset.credit.title))


def _are_images(files: Sequence[tuple[str, Path]]) -> bool:
    return bool(files) and all(name.lower().endswith(IMAGE_SUFFIXES) for name, _ in files)


def _corrects(files: Sequence[tuple[str, Path]], source: str, *, is_waiting: bool) -> bool:
    """Whether it is one table, in place of one that is still being tried or that has its name."""
    if len(files) != 1 or not files[0][0].lower().endswith(tuple(SUFFIXES)):
        return False
    return is_waiting or files[0][0] == os.path.basename(source)


def _columns_seen(built: CheckedItems) -> Iterator[str]:
    """They tell which table was read, and stand in for that of a download, which is not kept."""
    for names in built.columns.values():
        yield from map(str.strip, names.split(","))
    for item in built.items[:1]:
        yield from item.metadata
