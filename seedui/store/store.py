"""A state folder and its database, opened for one dataset."""

import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import fields
from itertools import islice, takewhile
from pathlib import Path
from typing import Self, TypeVar

from sqlalchemy import Connection, Table, select

from seedui.errors import SeeduiError, StorageError
from seedui.items import Credit, Dataset
from seedui.scoring import SCORERS
from seedui.store import database, tables
from seedui.store.batcher import Batcher
from seedui.store.change import Change, Row
from seedui.store.folders import make_private_folder
from seedui.store.ledger import Ledger, Snapshot
from seedui.store.mirror import Mirror
from seedui.store.reading import StagedResponses, between, read_into, read_staged
from seedui.store.responses import Reply
from seedui.store.sqlite_file import SqliteFile

T = TypeVar("T")

_PAGE = 2000
_READ_AHEAD_SECONDS = 0.25

NO_ITEMS = Dataset("", "", (), Credit(""))
"""Rows carry their items with them, so copying or restoring them needs no dataset."""


def make_state_folder(state: Path) -> None:
    try:
        make_private_folder(state)
        tempfile.TemporaryFile(dir=state).close()
    except OSError as error:
        raise SeeduiError(
            f"The state folder {state} can't be written: {error.strerror}. Name another with --state."
        ) from error


class Store:
    """Any number of threads and processes may share a database: each write first catches up with the rest.

    The CSV mirror starts with the first write, or with `mirror.start()`, so a command that only reads
    leaves the folder as it is.
    """

    def __init__(self, state: Path, dataset: Dataset, database_url: str | None = None) -> None:
        make_state_folder(state)
        self.state = state
        self.dataset = dataset
        self.engine = database.connect(state, database_url)
        on_disk = database.is_sqlite(self.engine)
        self._file = SqliteFile(Path(str(self.engine.url.database))) if on_disk else None
        self._prepared = dataset, 0
        self._ledger = Ledger()
        self._staged: StagedResponses | None = None
        self._lock = threading.RLock()
        self._writing = threading.Lock()
        self._batcher = Batcher(self.write)
        self._closed = threading.Event()
        self._reader = threading.Thread(target=self._keep_reading_ahead, name="seedui-reader", daemon=True)
        with self.connection() as connection:
            self.database_id: str = connection.execute(select(tables.clock.c.database_id)).scalar_one()
        self.mirror = Mirror(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Raises StorageError if the database's file was lost, so that the command fails."""
        self._batcher.close()
        self._closed.set()
        if self._reader.is_alive():
            self._reader.join()
        self.mirror.close()
        self.engine.dispose()
        if self._file:
            self._file.close()

    @property
    def problem(self) -> str:
        """What the owner must do about the state folder, if anything."""
        return (self._file.problem if self._file else "") or self.mirror.set_aside.problem

    def check_room(self) -> None:
        """Raises StorageError on a full disk. Taking SQLite's write lock writes nothing, so it can't tell."""
        if self._file:
            self._file.check_room()

    @contextmanager
    def write(self) -> Iterator[Change]:
        """All or nothing, alone among all writers, and on disk at its end. Never inside `read` or `write`."""
        with self._write_lock() as (connection, seq), self._lock:
            self._catch_up(connection, seq)
            change = Change(self._ledger, self.dataset, connection)
            try:
                yield change
                if not change.is_empty:
                    change.flush()
                connection.commit()
                self._check_file()
            except BaseException:
                if not change.is_empty:
                    self._ledger = Ledger()
                raise
            if change.erased and database.is_sqlite(connection):
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        if not change.is_empty:
            self.mirror.start()

    def submit(self, work: Callable[[Change], T], *, can_wait: bool = False) -> Future[T]:
        """Run `work` in a shared transaction. The future resolves after the commit.

        Work that raises fails alone, but what it had added stays: check first, then add.
        Work that `can_wait` lets later work go first.
        """
        return self._batcher.submit(work, can_wait=can_wait)

    @contextmanager
    def read(self) -> Iterator[Ledger]:
        """The up-to-date ledger. Writers wait meanwhile, so keep the block short."""
        with self._lock:
            with self.connection() as connection:
                self._catch_up(connection, database.now(connection))
            yield self._ledger

    def read_ahead(self) -> None:
        """Read what a large write has staged so far, outside the locks."""
        with self.read() as ledger:
            seq = ledger.seq
        with self.connection() as connection:
            self._staged = read_staged(connection, seq, self._staged)

    def _keep_reading_ahead(self) -> None:
        while not self._closed.wait(_READ_AHEAD_SECONDS):
            # It only saves time, and the next write reports a database that is away.
            with suppress(StorageError):
                self.read_ahead()

    @property
    def has_slow_scores(self) -> bool:
        return any(SCORERS[name].is_slow for name in self.dataset.scorers)

    def prepare_scores(self) -> None:
        """Score the stored answers that take long, outside the locks: a write may need a running score."""
        dataset, (earlier, upto) = self.dataset, self._prepared
        with self.read() as ledger:
            seq, marks = ledger.seq, ledger.marks
            after = upto if earlier is dataset and ledger.marked_at <= upto else 0
            new = list(takewhile(lambda each: each.seq > after, reversed(ledger.responses)))
        for response in new:
            if (item := dataset.by_fingerprint.get(response.fingerprint)) and SCORERS[item.scorer].is_slow:
                marks.of(item, response)
        self._prepared = dataset, seq

    def knows(self, event_id: str) -> bool:
        """Whether the last read or write saw this event. It never waits, so the event loop may ask."""
        return event_id in self._ledger.events

    def snapshot(self) -> Snapshot:
        with self.read() as ledger:
            return ledger.snapshot(self.dataset)

    def replies(self, response_ids: Iterable[str]) -> dict[str, Reply]:
        names = [each.name for each in fields(Reply)]
        rows = self.response_rows(response_ids)
        return {row["response_id"]: Reply(*(row[name] for name in names)) for row in rows}

    def response_rows(self, response_ids: Iterable[str]) -> Iterator[Row]:
        """The whole rows of those that are stored, in the order given, read a page at a time."""
        table, wanted = tables.responses, iter(response_ids)
        names = table.c.keys()
        while ids := list(islice(wanted, _PAGE)):
            with self.connection() as connection:
                page = connection.execute(select(table).where(table.c.response_id.in_(ids)))
                found = {row.response_id: row for row in page}
            yield from (dict(zip(names, found[each], strict=True)) for each in ids if each in found)

    def rows(self, table: Table, after: int, upto: int) -> Iterator[Row]:
        """A table's whole rows with `after < seq <= upto`, in order, read a page at a time."""
        names = table.c.keys()
        while True:
            with self.connection() as connection:
                page = connection.execute(between(table, after, upto).limit(_PAGE)).all()
            yield from (dict(zip(names, row, strict=True)) for row in page)
            if len(page) < _PAGE:
                return
            after = page[-1].seq

    @contextmanager
    def _write_lock(self) -> Iterator[tuple[Connection, int]]:
        """Taken before the ledger's lock, so that waiting for another process holds up no reader here."""
        if not self._writing.acquire(timeout=database.LOCK_SECONDS):
            raise StorageError(f"The database has been busy for {database.LOCK_SECONDS} seconds. Try again.")
        try:
            if not self._reader.ident:
                self._reader.start()
            with self.connection() as connection:
                yield connection, database.lock(connection)
        finally:
            self._writing.release()

    def _check_file(self) -> None:
        if self._file:
            self._file.check()

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        self._check_file()
        with database.failing_clearly(self.engine), self.engine.connect() as connection:
            yield connection

    def _catch_up(self, connection: Connection, seq: int) -> None:
        if seq == self._ledger.seq:
            return
        # Held aside, so that a read which fails half way leaves no half-filled ledger behind.
        ledger, self._ledger = self._ledger, Ledger()
        if seq < ledger.seq:
            ledger = Ledger()
        read_into(ledger, connection, seq, self._staged)
        self._ledger = ledger


def copy_record(source: Store, target: Store) -> int:
    """Add what the target lacks, and return how many rows that was."""
    with source.read() as ledger:
        upto, leases = ledger.seq, list(ledger.leases.values())
    added = 0
    for table in tables.BACKED_UP:
        rows = source.rows(table, 0, upto)
        while page := list(islice(rows, _PAGE)):
            with target.write() as change:
                added += sum(change.add_row(table.name, row) for row in page)
    with target.write() as change:
        without_lease = change.ledger.responders.keys() - change.ledger.leases.keys()
        for lease in leases:
            if lease.responder_id in without_lease:
                change.lease(lease)
    return added
