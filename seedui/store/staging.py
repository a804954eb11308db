"""A write that is too large to make everyone wait for, and is still all or nothing.

It is decided on a ledger of its own, and its rows go in a page at a time, with a `seq` far ahead of the
clock. Every reader stops at the clock, so they are not in the record until one last commit moves the clock
past them. What a kill leaves behind is never read, gives way to a real row with its id, and is deleted later.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import takewhile
from typing import Any, TypeVar

from filelock import FileLock, Timeout
from sqlalchemy import delete, func, select, update
from sqlalchemy.exc import IntegrityError

from seedui.errors import StorageError
from seedui.store import tables
from seedui.store.change import Change
from seedui.store.ledger import Ledger
from seedui.store.reading import STAGED_AHEAD, read_into
from seedui.store.store import Store

T = TypeVar("T")

LARGE_WRITE = 1000
"""Up to this many rows are written in one turn."""
_PAGE = 200
_MOST_ROWS = STAGED_AHEAD // 1000


class _Overtaken(Exception):
    """Another write came between, and has changed what this one would decide."""


def write_staged(store: Store, work: Callable[[Change], T], rows: int) -> T:
    """As `work` inside `Store.write`. It only adds, about this many `rows`, and must be safe to run twice."""
    if rows > LARGE_WRITE:
        with _one_at_a_time(store), suppress(_Overtaken):
            _discard(store)
            change = _StagedChange(store)
            try:
                result = work(change)
                change.publish()
            except BaseException:
                # With the database away, the first error is the one to tell.
                with suppress(StorageError):
                    _discard(store, upto=change.ledger.seq)
                raise
            return result
    with store.write() as turn:
        return work(turn)


def discard_abandoned(store: Store) -> None:
    """Delete the rows of a write that was killed."""
    with suppress(Timeout), _one_at_a_time(store, timeout=0):
        _discard(store)


def _one_at_a_time(store: Store, timeout: float = -1) -> FileLock:
    """On this machine. Two machines that share a database overtake each other."""
    return FileLock(store.state / ".staging.lock", timeout)


@contextmanager
def _short_turn(store: Store) -> Iterator[Change]:
    """With a rest after it. SQLite keeps no queue: another process gets in only if it finds the lock free."""
    with store.write() as turn:
        began = time.monotonic()
        yield turn
    time.sleep(time.monotonic() - began)


def _discard(store: Store, upto: int = 2**62) -> None:
    for table in tables.BACKED_UP:
        seq = table.c.seq
        staged = seq > select(tables.clock.c.seq).scalar_subquery(), seq <= upto
        while True:
            with store.connection() as connection:
                if not (first := connection.scalar(select(func.min(seq)).where(*staged))):
                    break
            with _short_turn(store) as turn:
                turn.connection.execute(delete(table).where(*staged, seq < first + _PAGE))


class _StagedChange(Change):
    def __init__(self, store: Store) -> None:
        with store.write() as turn:
            # So that no two staged rows ever have one `seq`, by which readers know those they have read.
            turn.ledger.seq += _MOST_ROWS
            self._seen = turn.ledger.seq
        ledger = Ledger()
        with store.connection() as connection:
            read_into(ledger, connection, self._seen)
        ledger.seq += STAGED_AHEAD
        super().__init__(ledger, store.dataset, connection)
        self._store = store
        self._subjects: set[str] = set()

    def add_row(self, table: str, row: Mapping[str, Any]) -> bool:
        if added := super().add_row(table, row):
            self._subjects.add(row["subject" if table == "events" else "responder_id"])
            if (self.ledger.seq - self.started_at) % _PAGE == 0:
                self._insert_rows()
        return added

    def _insert_rows(self) -> None:
        with _short_turn(self._store) as turn:
            if turn.ledger.seq > self.started_at:
                raise _Overtaken
            self.connection = turn.connection
            try:
                super()._insert_rows()
            except IntegrityError as error:
                raise _Overtaken from error

    def publish(self) -> None:
        if self.is_empty:
            return
        self._insert_rows()
        self._store.read_ahead()
        with self._store.write() as turn:
            if self._is_outdated(turn.ledger) or not self._is_whole_and_alone(turn):
                raise _Overtaken
            turn.connection.execute(update(tables.clock).values(seq=self.ledger.seq))

    def _is_outdated(self, now: Ledger) -> bool:
        """By a withdrawal, an exclusion or anything else about its responders, or by a removal."""
        events = takewhile(lambda event: event.seq > self._seen, reversed(now.events.values()))
        return now.edited_at > self._seen or any(e.subject and e.subject in self._subjects for e in events)

    def _is_whole_and_alone(self, turn: Change) -> bool:
        """Whether the rows that the clock would pass are just these."""
        found = 0
        for table in tables.BACKED_UP:
            passed = table.c.seq.between(turn.ledger.seq + 1, self.ledger.seq)
            rows, first = turn.connection.execute(
                select(func.count(), func.min(table.c.seq)).where(passed)
            ).one()
            if rows and first <= self.started_at:
                return False
            found += rows
        return found == self.ledger.seq - self.started_at
