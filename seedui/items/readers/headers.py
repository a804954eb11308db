"""The columns that a dataset's tables have, whether or not they were understood."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO

from seedui.items.readers import SUFFIXES, Request, WrongColumns, stream_rows
from seedui.items.readers.trees import Archive, Folder, Tree, is_archive, open_file

_MOST_TABLES = 10


def column_names(path: Path, encoding: str | None) -> tuple[str, ...]:
    """Of a table, or of those nearest the top of a folder or a zip."""
    if path.is_dir() or is_archive(path):
        tree = Folder(path, False) if path.is_dir() else Archive(open_file(path), path.name)
        return tuple(dict.fromkeys(_in_tree(tree, encoding)))
    return _of_table(open_file(path), path.name, encoding)


def _in_tree(tree: Tree, encoding: str | None) -> Iterator[str]:
    for files in tree.levels():
        tables = [name for name in files if name.lower().endswith(SUFFIXES) and not name.endswith(".txt")]
        for name in tables[:_MOST_TABLES]:
            yield from _of_table(tree.open(name), name, encoding)
        if tables:
            return


def _of_table(file: IO[bytes], name: str, encoding: str | None) -> tuple[str, ...]:
    with file:
        try:
            # No row passes for the header, so the refusal lists the likeliest.
            next(stream_rows(Request(file, name, lambda _: False, "", encoding)), None)
        except WrongColumns as refusal:
            return refusal.columns
    return ()
