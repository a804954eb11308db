"""Tabular files as people really save them, read as rows of text."""

import re
from collections.abc import Callable, Collection, Generator, Iterator, Set
from dataclasses import dataclass
from pathlib import Path

from seedui.errors import SeeduiError
from seedui.items import limits
from seedui.items.readers import arrow, delimited, json_text, workbook
from seedui.items.readers.rows import Request, Row, WrongColumns, column_name

__all__ = [
    "SUFFIXES",
    "Request",
    "Row",
    "TabularFile",
    "WrongColumns",
    "column_name",
    "read_table",
    "stream_rows",
]

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".json", ".jsonl", ".ndjson", ".parquet", ".arrow")
"""What to look for in a folder. A file's form is told from its first bytes, whatever it is called."""

_FORMS: dict[bytes, Callable[[Request], Iterator[Row]]] = {
    rb"PK\x03\x04": workbook.read,
    rb"PAR1|ARROW1|\xff\xff\xff\xff": arrow.read,
    rb'[\xef\xbb\xbf\xfe\xff\0\s]*(\{[\0\s]*["}]|\[[\0\s]*[\[\]{])': json_text.read,
}
_REFUSED = {
    rb"\xd0\xcf\x11\xe0": "is an old or password-protected Excel file. Save it as plain xlsx or CSV",
    rb"\x1f\x8b": "is packed with gzip. Unpack it first",
    rb"version https://git-lfs": "is a Git LFS pointer, not the data. Run `git lfs pull` in its folder",
    rb"(?i)\s*<(!doctype html|html)": "is a web page, not the data. Download the raw file",
    rb"\x89PNG|\xff\xd8\xff|%PDF": "is not a table. Use CSV, TSV, xlsx, JSON, JSON Lines or parquet",
}


@dataclass(frozen=True)
class TabularFile:
    columns: tuple[str, ...]
    """Empty where there is a header and no row."""
    rows: tuple[Row, ...]


def read_table(
    path: Path,
    header: Collection[str] | Callable[[Set[str]], bool],
    *,
    encoding: str | None = None,
    wanted: str = "",
) -> TabularFile:
    """Read a CSV, TSV, xlsx, JSON, JSON Lines, parquet or Arrow file, told apart by content.

        table = read_table(path, ["responder", "question_id", "choice"])
        for row in table.rows:
            print(row.place, row.cells["choice"])    # responses.csv, row 2 B

    `header` is the column names that mark the header row, all of which must be there, or a test of
    a row's set of names; with a test, `wanted` says in words what it looks for. Names are compared
    and returned as `column_name` gives them: `Question ID` is `question_id`.

    Text is Unicode, or else in `encoding`. The separator and the sheet are found. A `sep=` line, rows
    above the header, blank rows and repeats of the header are passed over. `row.cells` is text that is
    never retyped or trimmed: `007` and `N/A` stay, an empty cell is "", and an xlsx number or date reads
    as Excel shows it. A JSON row has only its own fields, and `row.values` keeps their lists and objects.

    Raises WrongColumns, which lists the columns found, where no header fits. Raises SeeduiError
    where the file is unreadable, ambiguous or over a limit of `seedui.items.limits`.
    """
    if callable(header):
        is_header = header
    else:
        is_header = frozenset(map(column_name, header)).issubset
        wanted = wanted or f"the columns {', '.join(header)}"
    try:
        with path.open("rb") as file:
            rows = tuple(
                stream_rows(Request(file, path.name, is_header, wanted or "other columns", encoding))
            )
    except OSError as error:
        raise SeeduiError(
            f"{path} can't be read: {error.strerror}. Check the path and its rights."
        ) from error
    return TabularFile(tuple(dict.fromkeys(column for row in rows for column in row.values)), rows)


def stream_rows(request: Request) -> Generator[Row, None, None]:
    """The same rows from an open, seekable file, one at a time, for a file that holds images."""
    limits.check_size(request.name, "the file", request.file.seek(0, 2), limits.FILE_BYTES)
    request.file.seek(0)
    start = request.file.read(4096)
    request.file.seek(0)
    for pattern, cause in _REFUSED.items():
        if re.match(pattern, start):
            raise SeeduiError(f"{request.name} {cause}.")
    usual = json_text.read if request.name.lower().endswith((".json", ".jsonl")) else delimited.read
    read = next((read for pattern, read in _FORMS.items() if re.match(pattern, start)), usual)
    for count, row in enumerate(read(request), 1):
        limits.check_count(request.name, "rows", count, limits.ROWS)
        yield row
