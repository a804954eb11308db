"""Numbers as people and datasets write them."""

import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from seedui.errors import SeeduiError
from seedui.locales import Message

SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "bn": 10**9, "trillion": 10**12}

# Not NFKC, which would read 10² as 102.
_NARROW = str.maketrans(
    {0xFF01 + n: 0x21 + n for n in range(94)}
    | dict.fromkeys(map(ord, "−–"), "-")
    | dict.fromkeys(map(ord, "\u00a0\u2009\u202f"), " ")
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SPELLINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"[¼-¾⅐-⅞]", lambda found: " " + unicodedata.normalize("NFKC", found[0]).replace("⁄", "/")),
    (r"[⁰¹²³⁴-⁹⁻]+", lambda found: f"^{{{found[0].translate(_SUPERSCRIPTS)}}}"),
    (r"\\[dt]frac", r"\\frac"),
    (r"\\frac ?(\d) ?(\d)", r"\\frac{\1}{\2}"),
    (r"(?<=\d) ?\\frac ?\{(\d+)\} ?\{(\d+)\}", r" \1/\2"),
    (r"\\frac ?\{(-?[\d.]+)\} ?\{(\d+)\}", r"\1/\2"),
    (r"(?<=\d) ?(?:\\times|\\cdot|[×x*·]) ?10 ?\^ ?(?:[{(]([-+]?\d+)[})]|([-+]?\d+))", r"e\1\2"),
    (r"(?<![\d.^])10\^(?:[{(]([-+]?\d+)[})]|([-+]?\d+))", r"1e\1\2"),
    (r"(?<=\d)(?:\{,\}|,\\!|\\,)(?=\d{3})", ","),
    (r" ?\^ ?(?:\{\\circ\}|\\circ)", "°"),
    (r"(?<=\d) ?per ?cent\b", "%"),
    (r"\\[,;: ]|(?<=[\d}])~", " "),
    (r"\\?[$€£¥]|\\[()\[\]!]|\\(?=%)|\\(?:left|right|displaystyle)\b|`", ""),
    (r"  +", " "),
)
_COMPILED = [(re.compile(pattern), plain) for pattern, plain in _SPELLINGS]
_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?(?:(?P<whole>\d+) (?=\d+/))?"
    r"(?:(?P<digits>(?:[1-9]\d{0,2}(?:(?:,\d{3})+|(?: \d{3})+)|[1-9]\d?(?:,\d\d)+,\d{3}|\d+)(?:\.\d+)?|\.\d+)"
    r"|(?P<comma>0,\d+|\d+,\d\d?))(?P<exponent>e[-+]?\d{1,2})?"
    rf"(?: ?/ ?(?P<divisor>[1-9]\d*))? ?(?P<scale>{'|'.join(SCALES)})? ?[%°]? ?\.?"
)
_LONE_COMMA = re.compile(r"[^\d.]*(?P<whole>\d+),(?P<rest>\d+)\D*")
_LONGEST = 60


def narrowed(text: str) -> str:
    """With the full-width digits and signs of an input method as plain ones."""
    return text.translate(_NARROW)


def with_plain_numbers(text: str) -> str:
    """With `3½`, `\\frac{1}{2}`, `4 × 10³` and the like as they are typed, and no currency or TeX marks."""
    text = narrowed(text)
    for pattern, plain in _COMPILED:
        text = pattern.sub(plain, text)
    return text


@lru_cache(maxsize=1 << 16)
def to_number(text: str) -> Fraction | None:
    """The value of a text that is one number, a currency, per cent or degree sign aside."""
    found = len(text) <= _LONGEST and _NUMBER.fullmatch(with_plain_numbers(text).strip().lower())
    if not found:
        return None
    digits = re.sub("[, ]", "", found["digits"]) if found["digits"] else found["comma"].replace(",", ".")
    part = Fraction(digits + (found["exponent"] or "")) / int(found["divisor"] or 1)
    if found["whole"] and part >= 1:
        return None
    value = (int(found["whole"] or 0) + part) * SCALES.get(found["scale"], 1)
    return -value if found["sign"] == "-" else value


def is_percentage(text: str) -> bool:
    return with_plain_numbers(text).rstrip(" .").endswith("%")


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
        whole, rest = found["whole"], found["rest"]
        may_be_thousands = len(rest) == 3 and len(whole) <= 3 and not whole.startswith("0")
        advice = "typed.comma" if may_be_thousands else "typed.decimal_comma"
        raise SeeduiError(Message(advice, whole=whole, rest=rest))
