"""Copies of `responses.csv` that someone edited. They are kept, less the rows of anyone who is erased."""

import codecs
import json
import logging
import os
import re
import shutil
from collections.abc import Collection, Iterator, Set
from datetime import UTC, datetime
from pathlib import Path

from seedui.store.ids import erasure_id, new_id, response_id
from seedui.wording import count

log = logging.getLogger(__name__)

_CELL_ENDS = re.compile(rb'[,;|"\t\r\n]')
_UNIQUE = 20


class SetAsideLogs:
    def __init__(self, state: Path) -> None:
        self.problem = ""
        """Which files may still name someone who withdrew."""
        self._state = state
        self._doubts: dict[tuple[Path, int, int, int], str] = {}

    def keep(self, edited: Path) -> None:
        aside = self._state / f"responses.edited-{datetime.now(UTC):%Y%m%d-%H%M%S}-{new_id()[:4]}.csv"
        shutil.move(edited, aside)
        log.warning("%s differed from the database, and is kept as %s.", edited, aside.name)

    def erase(self, withdrawn: Collection[str], erasures: Set[str], others: Collection[str]) -> None:
        """Drop the rows of erased people. A file is read again only after it changes, or an erasure."""
        doubts, erased = [], len(withdrawn) + len(erasures)
        for path in sorted(self._state.glob("responses.edited-*")) if erased else ():
            try:
                stat = path.stat()
                version = (path, stat.st_size, stat.st_mtime_ns, erased)
                if version not in self._doubts:
                    self._doubts[version] = _erase(path, withdrawn, erasures, others)
                doubt = self._doubts[version]
            except OSError as error:
                doubt = f"can't be changed ({error.strerror})"
            if doubt:
                doubts.append(f"{path} may still name someone who withdrew or was removed, as it {doubt}.")
        problem = " ".join([*doubts, "Delete the file, or remove those rows."]) if doubts else ""
        if problem and problem != self.problem:
            log.warning("%s", problem)
        self.problem = problem


def _erase(path: Path, withdrawn: Collection[str], erasures: Set[str], others: Collection[str]) -> str:
    """Returns why the file can't be called clean, if so. The name is gone, so only an id can find a row."""
    # Opened for writing, to fail at once while Excel holds the file.
    with path.open("r+b") as file:
        data = file.read()
    encoding = json.detect_encoding(data)
    # In UTF-8 and in a code page, ids and separators are ASCII, so the rows can be handled as bytes.
    wide = "" if encoding.startswith("utf-8") else encoding
    try:
        rows = list(_rows(data.decode(wide).encode() if wide else data))
    except UnicodeError:
        return f"is not whole {wide} text"
    gone, known = ({person.encode() for person in people} for people in (withdrawn, others))
    kept = [row for row in rows if not (any(each in row for each in gone) or _is_removed(row, erasures))]
    if len(kept) < len(rows):
        fresh = path.with_name(".responses.new")
        fresh.write_bytes(b"".join(kept).decode().encode(wide) if wide else b"".join(kept))
        os.replace(fresh, path)
    cells = [
        {cell.strip() for cell in _CELL_ENDS.split(row.removeprefix(codecs.BOM_UTF8))} - {b""} for row in kept
    ]
    unknown = sum(bool(each) and b"responder" not in each and known.isdisjoint(each) for each in cells)
    return f"has {count(unknown, 'row')} with no responder_id" if unknown else ""


def _is_removed(row: bytes, erasures: Set[str]) -> bool:
    """An imported id may be as short as "1", so the row's `response_id` must show that it is one."""
    cells = {cell.strip().decode(errors="replace") for cell in _CELL_ENDS.split(row)} if erasures else set()
    ids = [cell for cell in cells if erasure_id(cell) in erasures]
    return any(len(who) >= _UNIQUE or response_id(who, cell) in cells for who in ids for cell in cells)


def _rows(data: bytes) -> Iterator[bytes]:
    row, quotes = [], 0
    for line in data.splitlines(keepends=True):
        row.append(line)
        quotes += line.count(b'"')
        if quotes % 2 == 0:
            yield b"".join(row)
            row = []
    # A stray quote must not make one row of all that follows it.
    yield from row
