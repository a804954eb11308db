"""Right where it equals the key as a number, at the item's precision or within its tolerance (MathVista)."""

from fractions import Fraction

from seedui.items import Item
from seedui.items.numerals import SCALES, is_percentage, rounded, spelled, to_number
from seedui.locales import Message
from seedui.scoring.replies.numbers import read_number
from seedui.scoring.scorer import AnswerType, TypedScorer, trimmed

_MOST_PLACES = 17
_OTHER_UNITS = {Fraction(scale) ** sign for scale in (100, *SCALES.values()) for sign in (1, -1)}


class NumberScorer(TypedScorer):
    answer_type: AnswerType = "number"
    reads_numbers = True
    rule = "is right if it equals the key as a number, at the item's precision or within its tolerance"

    def instruction(self, item: Item) -> Message:
        if item.precision == 0:
            return Message("format.whole_number")
        return (
            Message("format.rounded_number", count=item.precision)
            if item.precision
            else Message("format.number")
        )

    def extract(self, text: str, question: str, *, cut_off: bool) -> str | None:
        return read_number(text, question, cut_off=cut_off)

    def normalised(self, item: Item, answer: str) -> str:
        if not (values := _values(item, answer, item.key)):
            return trimmed(answer)
        # 57% is one vote with 57 or with 0.57, whichever the key is.
        key = to_number(item.key)
        return spelled(rounded(key if key is not None and key in values else values[0], _places(item)))

    def match(self, item: Item, answer: str, key: str) -> float:
        wanted = to_number(key)
        return float(
            wanted is not None and any(_fits(item, each, wanted) for each in _values(item, answer, key))
        )

    def settles(self, item: Item, answer: str, accepted: frozenset[str]) -> bool:
        if self.score(item, answer, accepted) == 1:
            return True
        given = to_number(self.short_answer(item, answer))
        keys = [number for key in self.keys(item, accepted) if (number := to_number(key)) is not None]
        if given is None or not keys:
            return False
        # With a precision or a tolerance, the item has said how near is near enough.
        may_round = item.precision is None and not item.tolerance
        return not any(
            (key and given / key in _OTHER_UNITS) or (may_round and is_rounding(given, key)) for key in keys
        )


def is_rounding(one: Fraction, other: Fraction) -> bool:
    """Whether either is the other, rounded to some number of places."""
    return any(
        short and rounded(long, places) == short
        for short, long in ((one, other), (other, one))
        for places in range(_MOST_PLACES)
    )


def _places(item: Item) -> int | None:
    """A precision that would round the key away is not used."""
    key = to_number(item.key)
    return None if key and not rounded(key, item.precision) else item.precision


def _values(item: Item, answer: str, key: str) -> list[Fraction]:
    """What an answer may stand for, the plainest first."""
    value, wanted = to_number(answer), to_number(key)
    if value is None:
        return []
    values = [value]
    if is_percentage(key) and not is_percentage(answer):
        values.append(value * 100)
    elif is_percentage(answer) and not is_percentage(key) and wanted and abs(wanted) < 1:
        values.append(value / 100)
    # "2.5 million" is 2.5 where the question asks for millions.
    asked = f"{item.question} {item.context}".lower()
    return values + [
        value / scale for word, scale in SCALES.items() if word in answer.lower() and word in asked
    ]


def _fits(item: Item, given: Fraction, wanted: Fraction) -> bool:
    tolerance = to_number(item.tolerance) or 0
    if abs(given - wanted) <= (tolerance * abs(wanted) / 100 if is_percentage(item.tolerance) else tolerance):
        return True
    if (places := _places(item)) is not None:
        return rounded(given, places) == rounded(wanted, places)
    # People are asked for decimals, and a key such as 1/3 has no last one. Three digits of it will do.
    has_no_end = rounded(wanted, 60) != wanted
    return has_no_end and any(
        rounded(wanted, places) == given and abs(given) * 10**places >= 100
        for places in range(1, _MOST_PLACES)
    )


SCORER = NumberScorer()
