"""CSV and TSV, with whatever separator the header row turns out to use."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from seedui.errors import SeeduiError
from seedui.items import limits
from seedui.items.readers.rows import HEADER_ROWS, Grid, Request, Row, find_header, rows_of_grid
from seedui.items.readers.text import lines, open_text

_SEPARATORS = ",\t;|"
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\s*$', re.IGNORECASE)


def read(request: Request) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_BYTES))
    with open_text(request) as text:
        rest = lines(text, request.name)
        first = next(rest, "")
        # Excel shows no row for this line, so it has no number.
        declared = _DECLARATION.match(first)
        if not declared:
            rest = chain([first], rest)
        separators = (declared[1] if declared else "") + _SEPARATORS
        splits = (
            ((number, line, each), next(csv.reader([line], delimiter=each, skipinitialspace=True), []))
            for number, line in enumerate(islice(rest, HEADER_ROWS), 1)
            if len(line) < limits.MB
            for each in separators
        )
        (number, header, separator), _ = find_header(request, splits)
        padded = header.count(separator) == header.count(separator + " ")
        grid = _grid(request.name, chain([header], rest), number, separator, padded)
        yield from rows_of_grid(request, grid, ragged=False, separator=separator)


def _grid(name: str, rest: Iterator[str], start: int, separator: str, padded: bool) -> Grid:
    width = 0
    for number, line in enumerate(rest, start):
        limits.check_count(name, "rows", number - start, limits.ROWS)
        # Splitting is many times quicker than the csv module on a line that holds an image.
        cells = line.rstrip("\r\n").split(separator)
        if '"' in line:
            # Many tools write TSV with no quoting, so there a quote may be plain text.
            plain = separator == "\t" and len(cells) == width
            source = [line] if plain and not _opens_quote(cells[-1]) else chain([line], rest)
            try:
                cells = next(csv.reader(source, delimiter=separator, skipinitialspace=padded, strict=True))
            except csv.Error as error:
                if not isinstance(source, list):
                    raise SeeduiError(
                        f"{name}, row {number}: a double quote is out of place or never closed. "
                        'Put quotes around the whole cell, and write a quote inside it as "".'
                    ) from error
        elif padded:
            cells = [cell.lstrip(" ") for cell in cells]
        width = width or len(cells)
        yield number, cells


def _opens_quote(cell: str) -> bool:
    return cell.startswith('"') and cell.count('"') % 2 == 1
