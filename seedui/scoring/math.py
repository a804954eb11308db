"""Right where it equals the key as a mathematical expression."""

import re
from fractions import Fraction

from seedui.items import Item
from seedui.items.numerals import is_percentage, rounded, to_number
from seedui.locales import Message
from seedui.scoring.expressions import Value, value_of
from seedui.scoring.graded import GradedScorer
from seedui.scoring.number import is_rounding
from seedui.scoring.replies.typed import read_expression
from seedui.scoring.scorer import TypedScorer, trimmed

_EQUALS = re.compile(r"(?<![<>!])=")
_ANOTHER_EQUATION = re.compile(r"(?:[,;]|\band\b|\bor\b)[^=]{1,12}=")
_APPROXIMATION = re.compile(r"(?<=\S) ?(?:\\approx|≈).*")
_GROUPS = re.compile(r"(?<!_)\{")
_AS_TEXT = GradedScorer()
_NEAR = Fraction(1, 100)


class MathScorer(TypedScorer):
    is_slow = True
    rule = "is right if it equals the key as a mathematical expression"

    def instruction(self, item: Item) -> Message:
        return Message("format.expression")

    def extract(self, text: str, question: str, *, cut_off: bool) -> str | None:
        return read_expression(text, question, cut_off=cut_off)

    def normalised(self, item: Item, answer: str) -> str:
        return re.sub(r"(?<![\da-z]) | (?![\da-z])|\$", "", trimmed(answer)) or trimmed(answer)

    def match(self, item: Item, answer: str, key: str) -> float:
        given, wanted = _compared(answer, key)
        if given and wanted and sorted(each.form for each in given) == sorted(each.form for each in wanted):
            return 1.0
        if item.precision is not None and (numbers := _numbers(given, wanted)):
            return float(rounded(numbers[0], item.precision) == rounded(numbers[1], item.precision) != 0)
        # A key such as \( \lambda_1 \) may be a label. In a formula, the braces that a label loses matter.
        return 0.0 if _GROUPS.search(answer + key) else _AS_TEXT.match(item, answer, key)

    def settles(self, item: Item, answer: str, accepted: frozenset[str]) -> bool:
        short = self.short_answer(item, answer)
        if self.score(item, answer, accepted) == 1:
            return True
        return all(_plainly_differ(short, self.short_answer(item, key)) for key in self.keys(item, accepted))


def _sides(text: str) -> list[str]:
    text = _APPROXIMATION.sub("", text)
    return [text] if _ANOTHER_EQUATION.search(text) else _EQUALS.split(text)


def _compared(answer: str, key: str) -> tuple[list[Value], list[Value]]:
    """Both sides where both are equations. Else `x = 3` stands for 3. Empty for what can't be worked out."""
    given, wanted = _sides(answer), _sides(key)
    if len(given) > 1 and len(wanted) > 1:
        given, wanted = [given[0], given[-1]], [wanted[0], wanted[-1]]
    elif len(wanted) == 1 or re.fullmatch(r"\W*[A-Za-z]+(?:_\S+|\(\w\))? ?", wanted[0]):
        given, wanted = given[-1:], wanted[-1:]
    return _values(given), _values(wanted)


def _values(sides: list[str]) -> list[Value]:
    values = [value for side in sides[:2] if (value := value_of(side.strip()))]
    return values if len(values) == len(sides) else []


def _numbers(given: list[Value], wanted: list[Value]) -> tuple[Fraction, Fraction] | None:
    if len(given) == len(wanted) == 1 and given[0].number is not None and wanted[0].number is not None:
        return given[0].number, wanted[0].number
    return None


def _plainly_differ(answer: str, key: str) -> bool:
    """Only two numbers do. Letters may be words or units, and a decimal may be the key, rounded."""
    if not (numbers := _numbers(*_compared(answer, key))) or is_percentage(answer) or is_percentage(key):
        return False
    given, wanted = numbers
    is_decimal = any("." in text and to_number(text) is not None for text in (answer, key))
    return not (is_decimal and (is_rounding(given, wanted) or abs(given - wanted) <= _NEAR * abs(wanted)))


SCORER = MathScorer()
