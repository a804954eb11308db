"""A second copy of the record, for disks that don't last. It and the database are kept equal, as sets.

Three rules make any number of instances safe on one backup with no lock between them: a fragment is
never changed, no name is used twice, and a fragment is removed only once its rows are lastingly in
a newer one.
"""

import hashlib
import logging
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from seedui.errors import SeeduiError, StorageError
from seedui.store import tables
from seedui.store.backup import fragment
from seedui.store.backup.fragment import BackupRow, FragmentInfo
from seedui.store.backup.storage import (
    BackupFolder,
    BackupStorage,
    draft_name,
    failing_clearly,
    is_abandoned_draft,
)
from seedui.store.credentials import RowCleaner
from seedui.store.folders import without_secrets
from seedui.store.responders import Responder
from seedui.store.store import Store
from seedui.wording import count

log = logging.getLogger(__name__)

_MOST_FRAGMENTS = 48
_MERGED_AT_ONCE = 32
_ROWS_PER_WRITE = 2000
_CHECK_SECONDS = 60


def open_storage(url: str) -> BackupStorage:
    if "://" not in url or url.startswith("file://"):
        return BackupFolder(Path(url.removeprefix("file://")))
    from seedui.store.backup.remote import HubStorage, RemoteStorage

    return HubStorage(url) if url.startswith("hf://") else RemoteStorage(url)


class _Checkpoint(NamedTuple):
    """All rows up to `seq`, the newest at the time `seen`, are backed up from the time `lasting`."""

    seq: int
    seen: float | None
    lasting: float


class Backup:
    """Call `restore` before serving, then `start`, and `close` before the store closes."""

    def __init__(self, store: Store, url: str) -> None:
        self.url = without_secrets(url)
        self._store = store
        with failing_clearly(self.url, "opened"):
            self._storage = open_storage(url)
        self._marks = [_Checkpoint(0, None, 0.0)]
        self._lasting = 0.0
        """When the last file that was written will have settled."""
        self._known: dict[str, FragmentInfo] = {}
        self._ahead: set[tuple[str, str]] = set()
        """Rows that were read from the backup, and so need not be written to it."""
        self._replaced: dict[str, float] = {}
        """Fragments whose rows are in a newer one, and when each may go."""
        self._once_known: set[str] = set()
        """Fragments that were read or written before a fresh start, so the database has their rows."""
        self._damaged: set[str] = set()
        """Damaged ones whose rows the database has. They go once those are written anew."""
        self._with_credentials: set[str] = set()
        """Fragments in which an earlier release left a model's credentials. They are written anew."""
        self._checked = ("", time.monotonic())
        """The fragment whose turn it last was to be read again, and when."""
        self._failures: dict[str, str] = {}
        self._lock = threading.RLock()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="seedui-backup", daemon=True)

    @property
    def seq(self) -> int:
        """Every row with a `seq` up to this one is in the backup."""
        return self._settled().seq

    @property
    def age(self) -> float | None:
        """Seconds since the backup was last known to be up to date."""
        seen = self._settled().seen
        return None if seen is None else time.monotonic() - seen

    @property
    def problem(self) -> str:
        """Empty when all is well."""
        if failures := list(self._failures.values()):
            return failures[0]
        if (age := self.age or 0) > 60 + 2 * self._storage.interval + self._storage.settling:
            return f"The backup {self.url} has not answered for {age:.0f} seconds."
        return ""

    @property
    def is_empty(self) -> bool:
        return not self._known

    def seconds_until(self, seq: int) -> float | None:
        """How long until the rows up to `seq` are in the backup. None where a fault leaves that open."""
        now, marks = time.monotonic(), self._marks
        if written := next((mark for mark in marks if mark.seq >= seq), None):
            return max(written.lasting - now, 0)
        if self.problem:
            return None
        next_write = (marks[-1].seen or now) + self._storage.interval
        return max(next_write - now, 0) + self._storage.settling

    def restore(self) -> None:
        """Bring the backup's rows into the database. Raises where it can't be read or written."""
        with self._lock:
            with failing_clearly(self.url, "created"):
                self._storage.create()
            restored = self.fetch()
            with failing_clearly(self.url, "written"):
                self._storage.write(probe := draft_name(), b"seedui\n")
                self._storage.remove([probe])
            self._push()
            if restored:
                log.info("Restored %s rows from %s.", f"{restored:,}", self.url)

    def fetch(self, *, skip_damaged: bool = False) -> int:
        """Only read the backup into the database. Returns how many rows were new."""
        before = self._clock()
        # A mounted bucket's listing can be as stale as its writes are slow.
        deadline = time.monotonic() + 2 * self._storage.settling
        with self._lock:
            while missing := self._read_new(skip_damaged=skip_damaged):
                if time.monotonic() >= deadline:
                    raise StorageError(f"The backup {self.url} lists {missing}, which can't be found in it.")
                time.sleep(1)
        return self._clock() - before

    def start(self) -> None:
        self._thread.start()

    def flush(self) -> None:
        """Return once all that the database holds now is in the backup, or raise StorageError."""
        with self._lock:
            try:
                self._push()
            except StorageError as error:
                self._note("_push", str(error))
                raise
            self._note("_push", "")
            mark = self._marks[-1]
        self._wait_for_upload(mark.lasting)

    def sync(self) -> None:
        """One round: write, read what others wrote, and tidy. A failure shows in `problem`."""
        for step in (self._push, self._pull, self._compact):
            try:
                with self._lock:
                    step()
            except SeeduiError as error:
                self._note(step.__name__, str(error))
            else:
                self._note(step.__name__, "")

    def close(self) -> None:
        self._stop.set()
        if not self._thread.is_alive():
            return
        self._thread.join()
        self.sync()
        if "_push" in self._failures:
            log.error(
                "The last answers are only in %s. Start again with it to back them up.", self._store.state
            )
        elif self._lasting > time.monotonic():
            self._wait_for_upload(self._lasting)
            self.sync()

    def _wait_for_upload(self, lasting: float) -> None:
        while (left := lasting - time.monotonic()) > 0:
            log.info("Waiting %.0f seconds for %s to upload.", left, self.url)
            time.sleep(left)

    def _run(self) -> None:
        while not self._stop.wait(self._storage.interval):
            self.sync()

    def _note(self, step: str, failure: str) -> None:
        if not failure:
            if self._failures.pop(step, None) and not self._failures:
                log.info("The backup %s works again.", self.url)
            return
        if not self._failures:
            log.warning("%s", failure)
        self._failures[step] = failure

    def _settled(self) -> _Checkpoint:
        now = time.monotonic()
        return next(mark for mark in reversed(self._marks) if mark.lasting <= now)

    def _clock(self) -> int:
        with self._store.read() as ledger:
            return ledger.seq

    def _push(self) -> None:
        seen, after = time.monotonic(), self._marks[-1].seq
        with self._store.read() as ledger:
            upto = ledger.seq
            responders = dict(ledger.directory.stored) if upto > after else {}
        if upto > after:
            self._write(fragment.new_name(), self._unsent(responders, after, upto))
        self._ahead.clear()
        settled = self._settled()
        waiting = [mark for mark in self._marks if mark.lasting > settled.lasting]
        self._marks = [settled, *waiting, _Checkpoint(upto, seen, self._lasting)]
        for name in self._damaged:
            self._replaced.setdefault(name, self._lasting)

    def _unsent(self, responders: Mapping[str, Responder], after: int, upto: int) -> Iterator[BackupRow]:
        for table in tables.BACKED_UP:
            for row in self._store.rows(table, after, upto):
                if (entry := BackupRow(table.name, row)).key not in self._ahead:
                    if table is tables.responses and entry.person in responders:
                        yield BackupRow("responders", responders[entry.person].to_row())
                    yield entry

    def _write(self, name: str, entries: Iterable[BackupRow]) -> None:
        if encoded := fragment.encode(entries):
            with failing_clearly(self.url, "written"):
                self._storage.write(name, encoded[0])
            self._known[name] = encoded[1]
            self._lasting = time.monotonic() + self._storage.settling

    def _pull(self) -> None:
        try:
            self._read_new()
        except StorageError as error:
            if not isinstance(error.__cause__, FileNotFoundError):
                raise
            log.warning("The backup %s is gone, and will be written anew.", self.url)
            self._start_over()
            with failing_clearly(self.url, "created"):
                self._storage.create()
        if self._damaged - self._replaced.keys():
            # At once, as this round may be the last.
            self._push()

    def _read_new(self, *, skip_damaged: bool = False) -> str:
        """Read until a listing shows nothing new, as another instance may be compacting meanwhile.

        Returns the name of a fragment that stays listed and can't be found, if there is one.
        """
        missed: set[str] = set()
        while True:
            with failing_clearly(self.url, "read"):
                sizes = self._storage.listing()
            names = set(sizes)
            self._damaged &= names
            self._once_known &= names
            if self._known.keys() - names:
                self._start_over()
            self._check(sizes)
            names -= self._damaged
            self._replaced.update(dict.fromkeys(filter(is_abandoned_draft, names), 0.0))
            new = sorted(filter(fragment.is_fragment, names - self._known.keys() - self._replaced.keys()))
            if missed.issuperset(new):
                return min(new, default="")
            for name, data in self._download(new):
                if data is None:
                    missed.add(name)
                else:
                    self._merge(name, data, skip_damaged=skip_damaged)

    def _check(self, sizes: Mapping[str, int]) -> None:
        """Read again each fragment whose size has changed, and now and then the next one in turn."""
        suspects = {name for name, known in self._known.items() if known.size != sizes[name]}
        last, at = self._checked
        if self._known and time.monotonic() - at > _CHECK_SECONDS:
            turn = min((name for name in self._known if name > last), default=min(self._known))
            self._checked = (turn, time.monotonic())
            suspects.add(turn)
        for name, data in self._download(sorted(suspects)):
            if data is not None and not fragment.is_whole(data):
                self._write_anew(name)
            elif data is not None and name in self._known:
                # A listing can lag behind a write, so this size is not suspect again.
                self._known[name] = replace(self._known[name], size=sizes[name])

    def _write_anew(self, name: str) -> None:
        log.warning("In the backup %s, %s is damaged. Its rows will be written anew.", self.url, name)
        self._start_over()
        self._damaged.add(name)

    def _start_over(self) -> None:
        """A fragment is gone or damaged: trust only what can be read again, and write the rest anew."""
        self._marks = [_Checkpoint(0, self._settled().seen, 0.0)]
        self._once_known.update(self._known)
        self._known.clear()
        self._ahead.clear()
        self._replaced.clear()

    def _download(self, names: list[str]) -> list[tuple[str, bytes | None]]:
        def read(name: str) -> tuple[str, bytes | None]:
            with failing_clearly(self.url, "read"):
                try:
                    return name, self._storage.read(name)
                except FileNotFoundError:
                    return name, None

        with ThreadPoolExecutor(8) as pool:
            return list(pool.map(read, names))

    def _entries(self, name: str, data: bytes) -> Iterator[BackupRow]:
        cleaner = RowCleaner()
        try:
            for table, row in fragment.decode(data):
                if (clean := cleaner.clean(table, row)) != row:
                    self._with_credentials.add(name)
                yield BackupRow(table, clean)
        except fragment.Unreadable as error:
            if name in self._known or name in self._once_known:
                self._write_anew(name)
            raise StorageError(f"In the backup {self.url}, {name} {error}") from error

    def _readable_entries(self, name: str, data: bytes) -> Iterator[BackupRow]:
        try:
            yield from list(self._entries(name, data))
        except StorageError as error:
            if not isinstance(error.__cause__, fragment.Damaged):
                raise
            rows = fragment.readable_part(data)
            log.warning(
                "%s is damaged: %s could be read, and the rest is lost.", name, count(len(rows), "row")
            )
            yield from rows

    def _merge(self, name: str, data: bytes, *, skip_damaged: bool) -> None:
        entries = self._readable_entries(name, data) if skip_damaged else self._entries(name, data)
        people = set[str]()
        while page := list(islice(entries, _ROWS_PER_WRITE)):
            with self._store.write() as change:
                for entry in page:
                    change.add_row(*entry)
            self._ahead.update(entry.key for entry in page)
            people.update(entry.person for entry in page)
        self._known[name] = FragmentInfo(len(data), frozenset(people))

    def _compact(self) -> None:
        with self._store.read() as ledger:
            people = {who for each in self._known.values() for who in each.people}
            gone = set(filter(ledger.is_erased, people))
        erased = {name for name, summary in self._known.items() if summary.people & gone}
        erased |= self._with_credentials & self._known.keys()
        if erased:
            # The event goes first, or a crash could let an older copy bring the person back.
            self._push()
        if names := sorted(erased | _small_ones(self._known)):
            found = {name: data for name, data in self._download(names) if data is not None}
            entries = (entry for name, data in found.items() for entry in self._entries(name, data))
            kept = (entry for entry in entries if entry.person not in gone)
            self._write(fragment.new_name(beside=names[0]), kept)
            for name in found:
                del self._known[name]
                self._replaced[name] = self._lasting
        if due := [name for name, at in self._replaced.items() if at <= time.monotonic()]:
            with failing_clearly(self.url, "tidied"):
                self._storage.remove(due)
            for name in due:
                del self._replaced[name]
        if erased and self._storage.keeps_history:
            log.warning(
                "What was erased is still in the history of %s. Squash it to erase that too.", self.url
            )


def _small_ones(known: Mapping[str, FragmentInfo]) -> set[str]:
    """What to merge once there are too many. A large one waits for its equal, so few rows move often."""
    chosen: set[str] = set()
    if len(known) > _MOST_FRAGMENTS:
        total = 0
        for name in sorted(known, key=lambda name: known[name].size):
            if len(chosen) >= _MERGED_AT_ONCE and known[name].size > total:
                break
            chosen.add(name)
            total += known[name].size
    return chosen


class ItemsBackup:
    def __init__(self, url: str) -> None:
        self._url = without_secrets(url)
        self._storage = open_storage(url)

    def has(self, name: str) -> bool:
        with failing_clearly(self._url, "read"):
            self._storage.create()
            return _file(name) in self._storage.listing()

    def read(self, name: str) -> bytes:
        with failing_clearly(self._url, "read"):
            return self._storage.read(_file(name))

    def write(self, name: str, data: bytes) -> None:
        with failing_clearly(self._url, "written"):
            self._storage.create()  # It refuses a public place.
            self._storage.write(_file(name), data)


def _file(name: str) -> str:
    return f"items-{hashlib.sha256(name.encode()).hexdigest()[:16]}.zip"
