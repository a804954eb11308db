"""Keeps `responses.csv` equal to the database, from a thread that no answer waits for."""

import hashlib
import json
import logging
import os
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from filelock import FileLock
from sqlalchemy import Table

from seedui.errors import StorageError
from seedui.items import Dataset
from seedui.store import csv_log, tables
from seedui.store.ledger import Ledger
from seedui.store.marks import ORIGINAL_KEYS, Marks
from seedui.store.responders import Responder
from seedui.store.set_aside import SetAsideLogs

log = logging.getLogger(__name__)

_INTERVAL = 0.25
_REST_PER_REWRITE = 10
"""Verdicts come in a stream, so new scores wait this many times as long as the last rewrite took."""


@dataclass(frozen=True)
class _MirrorState:
    """How the file was left. It is kept beside the file, as several processes may take turns."""

    database_id: str
    seq: int
    withdrawals: int
    keys: str
    size: int
    modified_ns: int
    marked_at: int = 0


class _RowContext(NamedTuple):
    """What a row's cells take from the ledger."""

    responders: Mapping[str, Responder]
    marks: Marks
    same_as: Mapping[str, str]
    marked_at: int


class MirrorSource(Protocol):
    """What the mirror reads of the store that owns it."""

    state: Path
    dataset: Dataset
    database_id: str

    def read(self) -> AbstractContextManager[Ledger]: ...
    def rows(self, table: Table, after: int, upto: int) -> Iterator[dict[str, Any]]: ...


class Mirror:
    def __init__(self, store: MirrorSource) -> None:
        self.path = store.state / "responses.csv"
        self.problem = ""
        """Why the file is behind, while it is."""
        self.set_aside = SetAsideLogs(store.state)
        self._store = store
        self._mark_path = store.state / ".responses.mark"
        self._file_lock = FileLock(store.state / ".responses.lock")
        self.is_held = False
        """While a backup is restored, before the dataset that scores its rows has been read."""
        self._keys = ""
        self._keys_of: Dataset | None = None
        self._rescore_at = 0.0
        self._starting = threading.Lock()
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        with self._starting:
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="seedui-mirror", daemon=True)
                self._thread.start()

    def close(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()
            self._rescore_at = 0
            self.sync()

    def _run(self) -> None:
        self.sync()
        while not self._stop.wait(_INTERVAL):
            self.sync()

    def sync(self) -> None:
        if self.is_held:
            return
        try:
            with self._file_lock:
                self._sync()
        except (OSError, StorageError) as error:
            if not self.problem:
                log.warning("%s is behind (%s). The database has every saved answer.", self.path, error)
            self.problem = str(error)
        else:
            self.problem = ""

    def _sync(self) -> None:
        with self._store.read() as ledger:
            seq, withdrawn, responders = ledger.seq, list(ledger.withdrawn), dict(ledger.responders)
            edited_at, erasures = ledger.edited_at, set(ledger.erasures)
            source = _RowContext(responders, ledger.marks, ledger.same_as, ledger.marked_at)
        try:
            self._update(source, seq, len(withdrawn), edited_at)
        finally:
            self.set_aside.erase(withdrawn, erasures, responders)

    def _update(self, source: _RowContext, seq: int, withdrawals: int, edited_at: int) -> None:
        # Only the first pass on a dataset compares keys: two processes with different ones must not undo
        # each other.
        dataset = self._store.dataset
        first = self._keys_of is not dataset
        keys = self._digest_of_keys() if first else self._keys
        mark, started, marked_at = self._untouched_mark(), time.monotonic(), source.marked_at
        if (
            mark
            and edited_at <= mark.seq <= seq
            and mark.withdrawals == withdrawals
            and (mark.marked_at == marked_at or started < self._rescore_at)
            and (mark.keys == keys or not first)
            and self._columns_in_file() == csv_log.COLUMNS
        ):
            marked_at = mark.marked_at
            if mark.seq == seq:
                self._keys, self._keys_of = keys, dataset
                return
            with self.path.open("ab") as file:
                file.writelines(self._lines(source, mark.seq, seq, csv_log.COLUMNS))
        else:
            self._rewrite(source, seq, ours=mark is not None and mark.seq <= seq)
            self._rescore_at = started + _REST_PER_REWRITE * (time.monotonic() - started)
        stat = self.path.stat()
        mark = _MirrorState(
            self._store.database_id, seq, withdrawals, keys, stat.st_size, stat.st_mtime_ns, marked_at
        )
        self._mark_path.write_text(json.dumps(asdict(mark)), encoding="utf-8")
        self._keys, self._keys_of = keys, dataset

    def _digest_of_keys(self) -> str:
        keys = "".join(
            item.fingerprint
            + (
                item.key
                if item.is_single_choice
                else repr((item.answers, item.scorer, item.precision, item.tolerance))
            )
            for item in self._store.dataset
        )
        return hashlib.sha256(keys.encode()).hexdigest()

    def _untouched_mark(self) -> _MirrorState | None:
        try:
            mark = _MirrorState(**json.loads(self._mark_path.read_text(encoding="utf-8")))
            stat = self.path.stat()
        except (FileNotFoundError, ValueError, TypeError, RecursionError):
            return None
        same = (self._store.database_id, stat.st_size, stat.st_mtime_ns)
        return mark if (mark.database_id, mark.size, mark.modified_ns) == same else None

    def _columns_in_file(self) -> Sequence[str] | None:
        """None unless the file has the header of this release or of an earlier one."""
        with self.path.open("rb") as file:
            line = file.readline()
        return next((columns for columns in csv_log.HEADERS if line == csv_log.header(columns)), None)

    def _is_edited(self, source: _RowContext, seq: int) -> bool:
        """Whether the file holds anything but the start of the log, under the columns that it has."""
        columns = self._columns_in_file() or csv_log.COLUMNS
        # Until format 3 the file went by the original keys.
        forms = source, source._replace(marks=ORIGINAL_KEYS)
        return not any(_is_start_of(self.path, self._whole(each, seq, columns)) for each in forms)

    def _whole(self, source: _RowContext, seq: int, columns: Sequence[str]) -> Iterator[bytes]:
        yield csv_log.header(columns)
        yield from self._lines(source, 0, seq, columns)

    def _lines(self, source: _RowContext, after: int, upto: int, columns: Sequence[str]) -> Iterator[bytes]:
        rows = (
            csv_log.log_row(row, responder, self._store.dataset, source.marks, source.same_as)
            for row in self._store.rows(tables.responses, after, upto)
            if (responder := source.responders.get(row["responder_id"]))
        )
        return csv_log.lines(rows, columns)

    def _rewrite(self, source: _RowContext, seq: int, *, ours: bool) -> None:
        fresh = self.path.with_name(".responses.new")
        try:
            if self.path.exists():
                # Fails at once while Excel holds the file, before any long work is done.
                self.path.open("ab").close()
            with fresh.open("wb") as file:
                file.writelines(self._whole(source, seq, csv_log.COLUMNS))
            if not ours and self.path.exists() and self._is_edited(source, seq):
                self.set_aside.keep(self.path)
            os.replace(fresh, self.path)
        finally:
            fresh.unlink(missing_ok=True)


def _is_start_of(path: Path, blocks: Iterable[bytes]) -> bool:
    with path.open("rb") as file:
        for block in blocks:
            if (found := file.read(len(block))) != block:
                return block.startswith(found)
        return not file.read(1)
