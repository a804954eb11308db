"""Numbers as people and datasets write them."""

import re
from fractions import Fraction
from functools import lru_cache

from seedui.errors import SeeduiError
from seedui.locales import Message

# Not NFKC, which would read 10² as 102.
_NARROW = str.maketrans({0xFF01 + n: 0x21 + n for n in range(94)} | dict.fromkeys(map(ord, "−–"), "-"))
_DIGITS = r"(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?)[$€£¥]? ?(?P<digits>[-+]?(?:{_DIGITS})(?:e[-+]?\d{{1,2}})?)"
    r"(?: ?/ ?(?P<divisor>[1-9]\d*))? ?[%°$€£¥]?\.?"
)
_LONE_COMMA = re.compile(r"[^\d.]*(?P<whole>\d+),(?P<rest>\d+)\D*")
_LONGEST = 60


def narrowed(text: str) -> str:
    """With the full-width digits and signs of an input method as plain ones."""
    return text.translate(_NARROW)


@lru_cache(maxsize=1 << 16)
def to_number(text: str) -> Fraction | None:
    """The value of a text that is one number, a currency, per cent or degree sign aside."""
    found = len(text) <= _LONGEST and _NUMBER.fullmatch(narrowed(text).strip().lower())
    if not found:
        return None
    value = Fraction(found["digits"].replace(",", "")) / int(found["divisor"] or 1)
    return -value if found["sign"] == "-" else value


def rounded(value: Fraction, places: int | None) -> Fraction:
    """Halves go away from zero, as at school."""
    if places is None:
        return value
    size = Fraction(int(abs(value) * 10**places + Fraction(1, 2)), 10**places)
    return -size if value < 0 else size


def spelled(value: Fraction) -> str:
    return str(value.numerator) if value.denominator == 1 else repr(float(value))


def refuse_lone_comma(entry: str) -> None:
    """1,500 is 1500 in London and 1.5 in Berlin, and only the writer knows which."""
    if found := _LONE_COMMA.fullmatch(narrowed(entry)):
        raise SeeduiError(Message("typed.comma", whole=found["whole"], rest=found["rest"]))
