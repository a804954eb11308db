"""The columns that a dataset's tables have, whether or not they were understood."""

import logging
from itertools import islice
from pathlib import Path
from typing import IO

from seedui.errors import SeeduiError
from seedui.items.readers import SUFFIXES, Request, WrongColumns, stream_rows
from seedui.items.readers.trees import Archive, Folder, is_archive, open_file

log = logging.getLogger(__name__)

_MOST_TABLES = 10


def column_names(path: Path, encoding: str | None) -> list[tuple[str, ...]]:
    """Of a table, or of each of those nearest the top of a folder or a zip."""
    if not (path.is_dir() or is_archive(path)):
        return [_of_table(open_file(path), path.name, encoding)]
    tree = Folder(path, False) if path.is_dir() else Archive(open_file(path), path.name)
    names = (name for files in tree.levels() for name in files if name.lower().endswith(SUFFIXES))
    tables = islice((name for name in names if not name.endswith(".txt")), _MOST_TABLES)
    return [_of_table(tree.open(name), name, encoding) for name in tables]


def _of_table(file: IO[bytes], name: str, encoding: str | None) -> tuple[str, ...]:
    with file:
        try:
            # No row passes for the header, so the refusal lists the likeliest.
            next(stream_rows(Request(file, name, lambda _: False, "", encoding)), None)
        except WrongColumns as refusal:
            return refusal.columns
        except SeeduiError as error:
            # If these are the questions, reading them says the same.
            log.debug("%s", error)
    return ()
