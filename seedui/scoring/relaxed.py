"""Right within 5% of a numeric key, and otherwise as `exact` (ChartQA's relaxed accuracy)."""

from fractions import Fraction

from seedui.items import Item
from seedui.items.numerals import is_percentage, spelled, to_number
from seedui.locales import Message
from seedui.scoring.exact import ExactScorer
from seedui.scoring.scorer import trimmed

_TOLERANCE = Fraction(5, 100)


class RelaxedScorer(ExactScorer):
    reads_numbers = True
    rule = "is right if it is within 5% of a numeric key, or equals any other key"

    def instruction(self, item: Item) -> Message:
        # The same for every item: to ask for a number would tell what kind of key it has.
        return Message("format.short_or_number")

    def normalised(self, item: Item, answer: str) -> str:
        value = _decimal(answer)
        if value is None:
            return trimmed(answer)
        # 57% is one vote with 57 or with 0.57, whichever the key is.
        key = _decimal(item.key)
        if key is not None and key in (value, _as_share(value, answer, item.key)):
            value, answer = key, item.key
        return f"{spelled(value)}%" if is_percentage(answer) else spelled(value)

    def match(self, item: Item, answer: str, key: str) -> float:
        given, wanted = _decimal(answer), _decimal(key)
        if given is None or wanted is None:
            return super().match(item, answer, key)
        as_share = _as_share(given, answer, key)
        return float(any(abs(each - wanted) <= _TOLERANCE * abs(wanted) for each in (given, as_share)))


def _as_share(value: Fraction, answer: str, key: str) -> Fraction:
    """5% may stand for 5 or for 0.05, and ChartQA has keys of both kinds."""
    return value * Fraction(100) ** (is_percentage(key) - is_percentage(answer))


def _decimal(text: str) -> Fraction | None:
    # On a chart 10/11 is a season or a date, and 11/12 is not near it.
    return None if "/" in text else to_number(text)


SCORER = RelaxedScorer()
