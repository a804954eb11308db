"""An xlsx workbook's one sheet with the wanted header. Cells read as shown: `9.60%`, and not 0.096."""

import calendar
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

from seedui.errors import SeeduiError
from seedui.items import limits
from seedui.items.readers.rows import HEADER_ROWS, Grid, Request, Row, WrongColumns, find_header, rows_of_grid

_LITERAL = r'"[^"]*"|\\.|[_*].|\[[^\]]*\]'
_DIGITS = r"[#0?][#0?,]*(?:\.[#0?]*)?(?:[Ee][+-]0+)?|\.[#0?]+"
# Excel shows these two built-in formats in the reader's own locale, so the file does not say how.
_LOCAL_DATES = ("mm-dd-yy", "m/d/yy h:mm")

# openpyxl has no error type of its own for a damaged file.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, OSError, SyntaxError, TypeError, ValueError)


def read(request: Request) -> Iterator[Row]:
    try:
        with zipfile.ZipFile(request.file) as packed:
            size = sum(each.file_size for each in packed.infolist() if "/media/" not in each.filename)
        limits.check_size(request.name, "its unpacked size", size, limits.WHOLE_BYTES)
        book = _open(request, results=False)
        sheet = _sheet(request, book)
        yield from rows_of_grid(request, _filled(_grid(request, sheet), _merged(book, sheet)), ragged=True)
    except _DAMAGE as error:
        raise SeeduiError(
            f"{request.name} is not an xlsx workbook, or is damaged ({error}). Save it again as xlsx or CSV."
        ) from error


def _open(request: Request, *, results: bool) -> Any:
    """What `load_workbook` does, but with the reader, which knows each sheet's place in the zip."""
    from openpyxl.reader.excel import ExcelReader

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About styles and extensions that it would drop on saving.
        book = ExcelReader(request.file, read_only=True, data_only=results, keep_links=False)
        book.read()
    return book


def _sheet(request: Request, book: Any) -> Any:
    found, refusals = [], []
    for sheet in book.wb.worksheets:
        try:
            find_header(request, islice(_grid(request, sheet), HEADER_ROWS))
        except WrongColumns as refusal:
            refusals.append(refusal)
        else:
            found.append(sheet)
    found = [sheet for sheet in found if sheet.sheet_state == "visible"] or found
    if len(found) > 1:
        titles = ", ".join(f'"{sheet.title}"' for sheet in found)
        raise SeeduiError(f"{request.name}: the sheets {titles} all fit. Hide or remove all but one.")
    if not found:
        raise max(refusals, key=lambda refusal: len(refusal.columns))
    return found[0]


def _rows(name: str, sheet: Any) -> Iterator[tuple[int, Any]]:
    from openpyxl.cell.read_only import EMPTY_CELL

    sheet.reset_dimensions()  # Some writers state a wrong size, which would cut the table short.
    for number, cells in enumerate(sheet.iter_rows(), 1):
        # openpyxl pads a row out to its last cell, which may be a blank with a style in column XFD.
        if len(cells) > limits.COLUMNS:
            stored = [cell for cell in cells if cell is not EMPTY_CELL]
            used = (cell.column for cell in stored if cell.column <= limits.COLUMNS or cell.value is not None)
            cells = cells[: max(used, default=0)]
            limits.check_count(name, "columns", len(cells), limits.COLUMNS)
        yield number, cells


def _grid(request: Request, sheet: Any) -> Grid:
    results = None
    for number, cells in _rows(request.name, sheet):
        limits.check_count(request.name, "rows", number, limits.ROWS)
        if any(cell.data_type == "f" for cell in cells):
            results = results or _rows(request.name, _open(request, results=True).wb[sheet.title])
            computed = next(row for at, row in results if at == number)
            # A formula that was never computed is text that starts with "=", written by a program.
            cells = [
                cell if result.value is None and result.data_type != "str" else result
                for cell, result in zip(cells, computed, strict=True)
            ]
        yield number, [_text(cell) for cell in cells]


def _merged(book: Any, sheet: Any) -> dict[int, dict[int, int]]:
    """For each merged range's first row: its column, and its last row. Read-only openpyxl skips these."""
    from openpyxl.utils import column_index_from_string

    merged: dict[int, dict[int, int]] = {}
    path = next(link.target for each, link in book.parser.find_sheets() if each.name == sheet.title)
    with book.archive.open(path) as xml:
        text = b""
        while block := xml.read(limits.MB):
            text = text[-100:] + block
            for column, first, last in re.findall(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"', text):
                merged.setdefault(int(first), {})[column_index_from_string(column.decode()) - 1] = int(last)
    return merged


def _filled(grid: Grid, merged: dict[int, dict[int, int]]) -> Grid:
    """A cell that is merged down over several rows belongs to each of them."""
    carried: dict[int, tuple[str, int]] = {}
    for number, cells in grid:
        carried = {at: each for at, each in carried.items() if each[1] >= number}
        if carried and any(cells):
            cells = [*cells, *[""] * (max(carried) + 1 - len(cells))]
            for at, (text, _) in carried.items():
                cells[at] = text
        carried |= {at: (cells[at], last) for at, last in merged.get(number, {}).items() if at < len(cells)}
        yield number, cells


def _text(cell: Any) -> str:
    if isinstance(cell.value, str):
        return re.sub(r"_x(00[01][0-9A-F])_", lambda escape: chr(int(escape[1], 16)), cell.value)
    return _shown(cell.value, cell.number_format)


def _shown(value: Any, pattern: str | None) -> str:
    pattern = pattern or "General"
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _format_number(value, pattern)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if "s" in pattern else "")
    if isinstance(value, time):
        return _format_moment(datetime.combine(date(1900, 1, 1), value), pattern)
    if isinstance(value, date):
        return _format_moment(
            value if isinstance(value, datetime) else datetime.combine(value, time()), pattern
        )
    return str(value)


def _format_literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":
        return ""
    return token[1:-1] if token[0] == '"' else token[-1]


def _format_number(value: float, pattern: str) -> str:
    sections = re.findall(rf"(?:{_LITERAL}|[^;])+", pattern) or ["General"]
    own_sign = value < 0 and len(sections) > 1
    tokens = re.findall(rf"{_LITERAL}|General|{_DIGITS}|.", sections[own_sign])
    digits = [token for token in tokens if re.fullmatch(_DIGITS, token)]
    sign = "-" if value < 0 and not own_sign else ""
    if digits and "/" in tokens:
        whole, part = divmod(Fraction(abs(value)).limit_denominator(10 ** len(digits[-1]) - 1), 1)
        return sign + (" ".join(str(each) for each in (whole, part) if each) or "0")
    if len(digits) != 1:
        return str(value) if isinstance(value, int) else f"{value:.15g}".upper()
    amount = Decimal(f"{abs(value):.15g}") * 100 ** tokens.count("%")
    text = "".join(
        _format_digits(amount, token) if token == digits[0] else _format_literal(token) for token in tokens
    )
    return sign + text.strip()


def _format_digits(amount: Decimal, pattern: str) -> str:
    pattern, _, exponent = pattern.upper().partition("E")
    whole, _, decimals = pattern.partition(".")
    if exponent:
        return f"{float(amount):.{len(decimals)}E}"
    amount /= 1000 ** (len(whole) - len(whole.rstrip(",")))
    rounded = amount.quantize(Decimal(10) ** -len(decimals), ROUND_HALF_UP, Context(prec=400))
    before, _, after = format(rounded, ",f" if "," in whole.rstrip(",") else "f").partition(".")
    after = after.rstrip("0").ljust(decimals.count("0"), "0")
    return before.zfill(whole.count("0")) + (f".{after}" if after else "")


def _format_moment(value: datetime, pattern: str) -> str:
    if pattern in (*_LOCAL_DATES, "General") or pattern.lower().startswith("yyyy-mm-dd h"):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    tokens = re.findall(rf"{_LITERAL}|AM/PM|y+|m+|d+|h+|s+|.", pattern.split(";")[0], re.IGNORECASE)
    codes = [token.lower() for token in tokens]
    hour = (value.hour % 12 or 12) if "am/pm" in codes else value.hour
    parts = {
        "yy": f"{value.year % 100:02}",
        "yyyy": str(value.year),
        "mmm": calendar.month_abbr[value.month],
        "mmmm": calendar.month_name[value.month],
        "ddd": calendar.day_abbr[value.weekday()],
        "dddd": calendar.day_name[value.weekday()],
        "am/pm": "AM" if value.hour < 12 else "PM",
    }
    text = ""
    for at, (token, code) in enumerate(zip(tokens, codes, strict=True)):
        minutes = ":" in codes[max(0, at - 1) : at + 2]
        numbers = {
            "d": value.day,
            "h": hour,
            "s": value.second,
            "m": value.minute if minutes else value.month,
        }
        if code in parts:
            text += parts[code]
        elif code[0] in numbers:
            text += f"{numbers[code[0]]:0{len(code)}}"
        else:
            text += _format_literal(token)
    return text
