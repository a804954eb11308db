"""A responses table's cells, as seedui writes them and as a spreadsheet saves them again."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from seedui.errors import SeeduiError
from seedui.items import Item, plain_text
from seedui.items.presentation import present
from seedui.scoring import scorer_of
from seedui.store.change import storable
from seedui.store.csv_log import unescape

T = TypeVar("T")

# Excel writes TRUE and FALSE in the language that it runs in.
_TRUE = "1 1.0 true t yes y x wahr vrai verdadero verdadeiro vero waar sant sand tosi prawda pravda истина"
_FALSE = "0 0.0 false f no n falsch faux falso onwaar falskt falsk usann epätosi fałsz nepravda ложь"
_FLAGS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)
_MISSING = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "<na>"})
_LETTER = re.compile(r"\(?([a-z])[.):]?", re.IGNORECASE | re.ASCII)
_LOCAL_TIME = re.compile(
    r"(\d{1,4})([./-])(\d{1,2})\2(\d{1,4})"
    r"(?:,?[ T]+(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([AP]M)?)?(?: ?(?:Z|UTC|GMT))?",
    re.IGNORECASE,
)
_MONTHS = "january february march april may june july august september october november december"
_NAMED_MONTH = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?:(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[ -](?P<month>[a-z]{3,9})\.?"
    r"|(?P<first>[a-z]{3,9})\.? (?P<then>\d\d?)(?:st|nd|rd|th)?),?[ -](?P<year>\d{4}|\d\d)(?: at)?(?![\d:])",
    re.IGNORECASE | re.ASCII,
)
_EXCEL_DAY_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
_YEAR_2000, _YEAR_2200 = 946_684_800, 7_258_118_400
_LARGEST = 2**31 - 1


def as_number(text: str) -> float | None:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def as_flag(text: str) -> bool | None:
    return _FLAGS.get(text.casefold())


def day_comes_first(times: Iterable[str]) -> bool | None:
    """Whether a column's dates are like 25/12/2026 or like 12/25/2026. None where none of them tells."""
    found = set()
    for text in times:
        if (date := _LOCAL_TIME.fullmatch(text.strip())) and len(date[1]) <= 2:
            if date[2] == "." or int(date[1]) > 12:
                found.add(True)
            elif int(date[3]) > 12:
                found.add(False)
    return found.pop() if len(found) == 1 else None


def _with_month_number(text: str) -> str:
    """`4 Mar 2026 10:15` as `2026-03-04 10:15`. Any other text stays as it is."""
    if not (date := _NAMED_MONTH.match(text)):
        return text
    name = (date["month"] or date["first"]).lower()
    month = next((number for number, each in enumerate(_MONTHS.split(), 1) if each.startswith(name)), None)
    if not month:
        return text
    year, day = int(date["year"]), int(date["day"] or date["then"])
    return f"{year + 2000 * (year < 100)}-{month:02}-{day:02}{text[date.end() :]}"


class Cells:
    """One row. A missing column reads as an empty cell."""

    def __init__(self, place: str, cells: Mapping[str, str]) -> None:
        self.place = place
        self._cells = cells

    def wrong(self, column: str, expected: str) -> SeeduiError:
        text = self.word(column)[:60]
        return SeeduiError(f'{self.place}: the {column} "{text}" is not {expected}. Correct the cell.')

    def text(self, column: str) -> str:
        return unescape(self._cells.get(column, ""))

    def word(self, column: str) -> str:
        text = self._cells.get(column)
        return storable(unescape(text).strip()) if text else ""

    def value(self, column: str) -> str:
        """For columns in which NA, as R and pandas write an empty cell, can mean nothing else."""
        text = self.word(column)
        return "" if text.casefold() in _MISSING else text

    def one_of(self, column: str, meanings: Mapping[str, T]) -> T | None:
        if not (text := self.value(column).casefold()):
            return None
        if text not in meanings:
            raise self.wrong(column, "true or false" if meanings is _FLAGS else " or ".join(meanings))
        return meanings[text]

    def flag(self, column: str) -> bool | None:
        return self.one_of(column, _FLAGS)

    def count(self, column: str) -> int | None:
        if not (text := self.value(column)):
            return None
        number = as_number(re.sub(r"(?<=[1-9])[,.'\s](?=\d{3}\b)", "", text))
        if number is None or not 0 <= number <= _LARGEST:
            raise self.wrong(column, "a whole number of 0 or more")
        return round(number)

    def seconds(self, decimal_comma: bool) -> float | None:
        if not (text := unicodedata.normalize("NFKC", self.value("seconds"))):
            return None
        if re.fullmatch(r"\d{1,3}(\.\d{3})+,\d+", text):
            text = text.replace(".", "")
        elif (not decimal_comma or "." in text) and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
            text = text.replace(",", "")
        number = as_number(re.sub(r"['\s]", "", text))
        if number is None or number < 0:
            raise self.wrong("seconds", "a number of 0 or more")
        return number

    def answer(self, item: Item, *, by_person: bool) -> str | None:
        return self.choice(item) if item.choices else self._typed(item, by_person)

    def _typed(self, item: Item, by_person: bool) -> str | None:
        # "None" and "N/A" can be answers, so they stand for an empty cell only where the status says so.
        read = self.word if self.value("status").casefold() in ("", "answered") else self.value
        text = read("text" if "text" in self._cells else "choice")
        if not (text and by_person):
            return text or None
        try:
            return scorer_of(item).parse(present(item), text)
        except SeeduiError as error:
            raise SeeduiError(f"{self.place}: {error}") from error

    def choice(self, item: Item) -> str | None:
        """A letter or, failing that, a choice's text."""
        text = plain_text(self.word("choice"))
        letter = _LETTER.fullmatch(unicodedata.normalize("NFKC", text))
        if letter and letter[1].upper() in item.letters:
            return letter[1].upper()
        if not text:
            return None
        choices = dict(zip(item.letters, map(plain_text, item.choices), strict=True))
        for fold in (str, str.casefold):
            for each, choice in choices.items():
                if fold(text) in (fold(choice), fold(f"{each}. {choice}"), fold(f"{each}) {choice}")):
                    return each
        if text.casefold() in _MISSING:
            return None
        raise self.wrong("choice", f"one of A to {item.letters[-1]}, or the text of a choice")

    def time(self, day_first: bool | None) -> float | None:
        """Seconds since 1970. A time with no zone is in UTC."""
        if not (text := self.value("answered_at")):
            return None
        try:
            moment = self._moment(text, day_first)
            at = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except (ValueError, OverflowError, OSError):
            at = 0
        if not _YEAR_2000 <= at < _YEAR_2200:
            raise self.wrong("answered_at", "a time like 2026-03-01T14:05:00Z")
        return at

    def _moment(self, text: str, day_first: bool | None) -> datetime:
        if (number := as_number(text)) is not None:
            if number < 1e6:
                return _EXCEL_DAY_ZERO + timedelta(days=number)
            return datetime.fromtimestamp(number / 1000 if number > _YEAR_2200 else number, UTC)
        text = _with_month_number(plain_text(text))
        if not (parts := _LOCAL_TIME.fullmatch(text)):
            return datetime.fromisoformat(text)
        year, month, day = int(parts[1]), int(parts[3]), int(parts[4])
        if len(parts[1]) <= 2:
            if day_first is None and year != month:
                raise SeeduiError(
                    f'{self.place}: in the answered_at "{text}", the day could come first or the month. '
                    "Format the column as yyyy-mm-dd hh:mm:ss, or remove it."
                )
            day, month, year = (year, month, day) if day_first else (month, year, day)
        hour = int(parts[5] or 0)
        if parts[8]:
            hour = hour % 12 + 12 * (parts[8].upper() == "PM")
        start = datetime(year + 2000 * (year < 100), month, day, hour, int(parts[6] or 0))
        return start + timedelta(seconds=as_number(parts[7] or "0") or 0)
