"""What every form's reader is given, and what it yields."""

import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import IO, Any, TypeVar

from seedui.errors import SeeduiError
from seedui.items import limits

HEADER_ROWS = 50
"""How far down a sheet the header may be."""

Grid = Iterator[tuple[int, Sequence[str]]]
Place = TypeVar("Place")


class WrongColumns(SeeduiError):
    """A readable table that is not the kind wanted. `columns` are the names that it does have."""

    def __init__(self, name: str, wanted: str, columns: Iterable[str]) -> None:
        self.columns = tuple(column for column in columns if column)
        shown = ", ".join(column[:40] for column in self.columns[:20])
        cause = f"its columns are {shown}" if shown else "it is empty, or has no named columns"
        super().__init__(f"{name}: {cause}. It needs {wanted}.")


class Number(str):
    """The text of a value that the file stores as a number: `1.50` stays `1.50`."""

    __slots__ = ()


@dataclass(frozen=True)
class Request:
    file: IO[bytes]
    name: str
    is_header: Callable[[Set[str]], bool]
    wanted: str
    """The columns that `is_header` looks for, in words."""
    encoding: str | None = None


@dataclass(frozen=True)
class Row:
    file: str
    number: int
    """As the file's own editor counts: a sheet's row, a JSON Lines line, or a list's entry from 1."""
    values: Mapping[str, Any]
    """By `column_name`. Text, or in JSON and parquet also None, booleans, bytes, lists and dicts."""
    typed: bool = False
    """Whether the form tells the text "2" from the number 2, as JSON and parquet do."""
    separator: str = ""
    """Of a CSV's cells. Where it is a semicolon, a comma may mark decimals."""

    @property
    def place(self) -> str:
        return f"{self.file}, row {self.number}"

    @cached_property
    def cells(self) -> Mapping[str, str]:
        """Every value as text."""
        return {column: as_text(value) for column, value in self.values.items()}


def column_name(header: str) -> str:
    """`Question ID`, ` question-id` and `QUESTION_ID` are all `question_id`."""
    text = unicodedata.normalize("NFKC", header).replace("\ufeff", "").replace("\u200b", "")
    return re.sub(r"[\s_-]+", "_", text.strip().rstrip(":*").strip().casefold())


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value.replace("\0", "") if "\0" in value else str(value)  # PostgreSQL can't store a NUL.
    if value is None or isinstance(value, bytes):
        return ""
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    return str(value)


def _column_names(place: str, headers: Iterable[str]) -> list[str]:
    names = [column_name(header) for header in headers]
    limits.check_count(place, "columns", sum(map(bool, names)), limits.COLUMNS)
    seen = set()
    for name in filter(None, names):
        if name in seen:
            raise SeeduiError(f'{place}: two columns are named "{name}". Rename or remove one.')
        seen.add(name)
    return names


def find_header(request: Request, rows: Iterable[tuple[Place, Sequence[str]]]) -> tuple[Place, Sequence[str]]:
    """Read `rows` up to and including the header."""
    likeliest: list[str] = []
    for place, cells in rows:
        names = [column_name(cell) for cell in cells if 0 < len(cell) < 200]
        if request.is_header(set(names)):
            return place, cells
        # A title has a cell or two. The first wider row was meant as the header.
        if len(likeliest) < 3:
            likeliest = max(likeliest, names, key=len)
    raise WrongColumns(request.name, request.wanted, likeliest)


def rows_of_grid(request: Request, grid: Grid, *, ragged: bool, separator: str = "") -> Iterator[Row]:
    """The rows below the header. Unless `ragged`, a cell past the header's end is an error."""
    number, header = find_header(request, islice(grid, HEADER_ROWS))
    names = _column_names(f"{request.name}, row {number}", header)
    for number, cells in grid:
        if cells == header or not any(cell and not cell.isspace() for cell in cells):
            continue
        if not ragged and any(cell.strip() for cell in cells[len(names) :]):
            raise SeeduiError(
                f"{request.name}, row {number}: it has {len(cells)} cells and the header has {len(names)}. "
                "Put double quotes around any text that holds the separator."
            )
        values = dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
        values.pop("", None)
        yield Row(request.name, number, values, separator=separator)


def rows_of_objects(request: Request, objects: Iterable[tuple[int, Any]]) -> Iterator[Row]:
    """Rows from mappings. The first stands for the header."""
    known: dict[tuple[str, ...], list[str]] = {}
    for number, entry in objects:
        place = f"{request.name}, row {number}"
        if entry is None or entry == {}:
            continue
        if not isinstance(entry, dict):
            if not known:
                _check_nesting(place, {"": entry})
                raise WrongColumns(request.name, f"a list of objects with {request.wanted}", ())
            raise SeeduiError(f"{place}: expected an object with named fields. It needs {request.wanted}.")
        if (names := known.get(fields := tuple(entry))) is None:
            names = _column_names(place, fields)
            if not known and not request.is_header(set(names)):
                raise WrongColumns(request.name, request.wanted, names)
            known[fields] = names
        _check_nesting(place, entry)
        yield Row(request.name, number, dict(zip(names, entry.values(), strict=True)), typed=True)
    if not known:
        raise WrongColumns(request.name, request.wanted, ())


def too_deep(place: str) -> SeeduiError:
    return SeeduiError(f"{place}: values are nested deeper than the limit of {limits.NESTING}. Flatten them.")


def _check_nesting(place: str, entry: dict[str, Any]) -> None:
    if limits.is_too_deep(entry):
        raise too_deep(place)
