"""Keeps `responses.csv` equal to the database, from a thread that no answer waits for."""

import hashlib
import json
import logging
import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol

from filelock import FileLock
from sqlalchemy import Table

from seedui.errors import StorageError
from seedui.items import Dataset
from seedui.store import csv_log, tables
from seedui.store.ledger import Ledger
from seedui.store.responders import Responder
from seedui.store.set_aside import SetAsideLogs

log = logging.getLogger(__name__)

_INTERVAL = 0.25


@dataclass(frozen=True)
class _MirrorState:
    """How the file was left. It is kept beside the file, as several processes may take turns."""

    database_id: str
    seq: int
    withdrawals: int
    keys: str
    size: int
    modified_ns: int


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
        try:
            self._update(responders, seq, len(withdrawn), edited_at)
        finally:
            self.set_aside.erase(withdrawn, erasures, responders)

    def _update(
        self, responders: Mapping[str, Responder], seq: int, withdrawals: int, edited_at: int
    ) -> None:
        # Only the first pass on a dataset compares keys: two processes with different ones must not undo
        # each other.
        dataset = self._store.dataset
        first = self._keys_of is not dataset
        keys = self._digest_of_keys() if first else self._keys
        mark = self._untouched_mark()
        if (
            mark
            and edited_at <= mark.seq <= seq
            and mark.withdrawals == withdrawals
            and (mark.keys == keys or not first)
            and self._columns_in_file() == csv_log.COLUMNS
        ):
            if mark.seq == seq:
                self._keys, self._keys_of = keys, dataset
                return
            with self.path.open("ab") as file:
                file.writelines(self._lines(responders, mark.seq, seq, csv_log.COLUMNS))
        else:
            self._rewrite(responders, seq, ours=mark is not None and mark.seq <= seq)
        stat = self.path.stat()
        mark = _MirrorState(self._store.database_id, seq, withdrawals, keys, stat.st_size, stat.st_mtime_ns)
        self._mark_path.write_text(json.dumps(asdict(mark)), encoding="utf-8")
        self._keys, self._keys_of = keys, dataset

    def _digest_of_keys(self) -> str:
        keys = "".join(
            item.fingerprint
            + (
                item.key
                if item.choices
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

    def _is_edited(self, responders: Mapping[str, Responder], seq: int) -> bool:
        """Whether the file holds anything but the start of the log, under the columns that it has."""
        columns = self._columns_in_file() or csv_log.COLUMNS
        return not _is_start_of(self.path, self._whole(responders, seq, columns))

    def _whole(
        self, responders: Mapping[str, Responder], seq: int, columns: Sequence[str]
    ) -> Iterator[bytes]:
        yield csv_log.header(columns)
        yield from self._lines(responders, 0, seq, columns)

    def _lines(
        self, responders: Mapping[str, Responder], after: int, upto: int, columns: Sequence[str]
    ) -> Iterator[bytes]:
        rows = (
            csv_log.log_row(row, responders[row["responder_id"]], self._store.dataset)
            for row in self._store.rows(tables.responses, after, upto)
            if row["responder_id"] in responders
        )
        return csv_log.lines(rows, columns)

    def _rewrite(self, responders: Mapping[str, Responder], seq: int, *, ours: bool) -> None:
        fresh = self.path.with_name(".responses.new")
        try:
            if self.path.exists():
                # Fails at once while Excel holds the file, before any long work is done.
                self.path.open("ab").close()
            with fresh.open("wb") as file:
                file.writelines(self._whole(responders, seq, csv_log.COLUMNS))
            if not ours and self.path.exists() and self._is_edited(responders, seq):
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
