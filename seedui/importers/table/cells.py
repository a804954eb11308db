"""A responses table's cells, as seedui writes them and as a spreadsheet saves them again."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, timedelta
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
_DAY_AND_CLOCK = re.compile(r"(.*?)(?:,?(?: at)?[ t](\d\d?:\d\d.*?))?(?: ?(?:z|utc|gmt))?")
_DAY_FILLER = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)|(?<=sep)t\b")
# Named forms only: left to itself, pandas would take "10:15" for today and "March 2026" for the first.
_YEAR_FIRST = ("%Y %m %d", "%Y.%m.%d")
_NAMED_MONTH = tuple(f"{day} {year}" for day in ("%d %b", "%d %B", "%b %d", "%B %d") for year in ("%Y", "%y"))
_DAY_FIRST = ("%d %m %Y", "%d %m %y", "%d.%m.%Y", "%d.%m.%y")
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")
_TIMES = ("ISO8601", "%Y-%m-%d %I:%M%p", "%Y-%m-%d %I:%M:%S%p", "%Y-%m-%d %I:%M:%S.%f%p")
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


class TimeColumn:
    """A table's `answered_at`, read all at once: that is quick, and one cell can settle another's meaning."""

    def __init__(self, cells: Iterable[str]) -> None:
        texts = {text for cell in cells if (text := _word(cell)) and as_number(text) is None}
        self.seconds = {text: at for text in texts if (at := _iso_time(text))}
        """Since 1970, for each text that could be read. A time with no zone is in UTC."""
        parts = {text: _day_and_clock(text) for text in texts - self.seconds.keys()}
        dates, ambiguous = _dates({day for day, _ in parts.values()})
        dated = {text: f"{dates[day]} {clock}" for text, (day, clock) in parts.items() if day in dates}
        self.seconds |= _parsed(dated, _TIMES)
        self.ambiguous = {text for text, (day, _) in parts.items() if day in ambiguous}


def _iso_time(text: str) -> float | None:
    """seedui's own form, read without pandas so that the sample opens quickly."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _day_and_clock(text: str) -> tuple[str, str]:
    parts = _DAY_AND_CLOCK.fullmatch(plain_text(text).lower())
    assert parts
    clock = (parts[2] or "00:00").replace(" ", "").replace(",", ".")
    # Some programs write AM or PM after a 24-hour time.
    return parts[1], clock[:-2] if re.fullmatch(r"0?0:.*am|(1[3-9]|2\d):.*pm", clock) else clock


def _dates(days: set[str]) -> tuple[dict[str, date], set[str]]:
    """The date of each, and those in which the day could come first or the month."""
    tidy = {day: re.sub(r"(?:[ ,/-]|\.(?!\d))+", " ", _DAY_FILLER.sub("", day)).strip() for day in days}
    clear = _parsed(tidy, (*_YEAR_FIRST, *_NAMED_MONTH))
    day_first = _parsed(tidy, _DAY_FIRST) | clear
    month_first = _parsed(tidy, _MONTH_FIRST) | clear
    # A column has one order, so the order that reads more of it, and all that the other reads, is the one.
    if day_first.keys() > month_first.keys() or day_first.keys() < month_first.keys():
        settled = max(day_first, month_first, key=len)
    else:
        settled = dict(day_first.items() & month_first.items())
    dates = {day: datetime.fromtimestamp(at, UTC).date() for day, at in settled.items() if at > 0}
    return dates, (day_first.keys() | month_first.keys()) - settled.keys()


def _parsed(texts: Mapping[str, str], forms: Iterable[str]) -> dict[str, float]:
    """Seconds since 1970, under the key of each text that has one of these forms."""
    found: dict[str, float] = {}
    for form in forms:
        # pandas reads "now" and "today" under any form.
        if left := {key: text for key, text in texts.items() if key not in found and not text.isalpha()}:
            import pandas as pd

            times = pd.to_datetime(pd.Series(left), format=form, errors="coerce", utc=True).dropna()
            found |= (times.dt.as_unit("us").astype("int64") / 1e6).to_dict()
    return found


def _serial_time(number: float) -> float:
    """Excel's days since 1900, or seconds or milliseconds since 1970."""
    if 0 < number < 1e6:
        return (_EXCEL_DAY_ZERO + timedelta(days=number)).timestamp()
    return round(number / 1000 if number > _YEAR_2200 else number, 6)


def _word(cell: str | None) -> str:
    return storable(unescape(cell).strip()) if cell else ""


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
        return _word(self._cells.get(column))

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
        return self.choice(item) if item.is_single_choice else self._typed(item, by_person)

    def _typed(self, item: Item, by_person: bool) -> str | None:
        # "None" and "N/A" can be answers, so they stand for an empty cell only where the status says so.
        read = self.word if self.value("status").casefold() in ("", "answered") else self.value
        text = read("text" if "text" in self._cells else "choice")
        if item.choices:
            text = text or self.value("choice")
        if item.image_size and not by_person:
            return scorer_of(item).read(present(item), text)
        if not (text and (by_person or item.choices)):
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

    def time(self, column: TimeColumn) -> float | None:
        """Seconds since 1970."""
        if not (text := self.value("answered_at")):
            return None
        if text in column.ambiguous:
            raise SeeduiError(
                f'{self.place}: in the answered_at "{text}", the day could come first or the month. '
                "Format the column as yyyy-mm-dd hh:mm:ss, or remove it."
            )
        at = column.seconds.get(text) or _serial_time(as_number(text) or 0)
        if not _YEAR_2000 <= at < _YEAR_2200:
            raise self.wrong("answered_at", "a time like 2026-03-01T14:05:00Z")
        return at
