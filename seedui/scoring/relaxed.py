"""Right within 5% of a numeric key, and otherwise as `exact` (ChartQA's relaxed accuracy)."""

from fractions import Fraction

from seedui.items import Item
from seedui.locales import Message
from seedui.scoring.exact import ExactScorer
from seedui.scoring.numerals import spelled, to_number
from seedui.scoring.scorer import trimmed

_TOLERANCE = Fraction(5, 100)


class RelaxedScorer(ExactScorer):
    reads_numbers = True
    rule = "is right if it is within 5% of a numeric key, or equals any other key"

    def instruction(self, item: Item) -> Message:
        # The same for every item: to ask for a number would tell what kind of key it has.
        return Message("format.short_or_number")

    def canonical(self, item: Item, answer: str) -> str:
        value = _decimal(answer)
        if value is None:
            return trimmed(answer)
        return f"{spelled(value)}%" if _is_percentage(answer) else spelled(value)

    def match(self, item: Item, answer: str, key: str) -> float:
        given, wanted = _decimal(answer), _decimal(key)
        if given is None or wanted is None:
            return super().match(item, answer, key)
        # 5% may stand for 5 or for 0.05, and ChartQA has keys of both kinds.
        as_share = given * Fraction(100) ** (_is_percentage(key) - _is_percentage(answer))
        return float(any(abs(each - wanted) <= _TOLERANCE * abs(wanted) for each in (given, as_share)))


def _decimal(text: str) -> Fraction | None:
    # On a chart 10/11 is a season or a date, and 11/12 is not near it.
    return None if "/" in text else to_number(text)


def _is_percentage(text: str) -> bool:
    return trimmed(text).endswith("%")


SCORER = RelaxedScorer()
