"""Right where it equals the key as a number, at the item's precision if it has one (MathVista)."""

from seedui.items import Item
from seedui.items.presentation import Shown
from seedui.locales import Message
from seedui.scoring.numerals import rounded, spelled, to_number
from seedui.scoring.replies.typed import read_number
from seedui.scoring.scorer import AnswerType, TypedScorer, trimmed


class NumberScorer(TypedScorer):
    answer_type: AnswerType = "number"
    reads_numbers = True
    rule = "is right if it equals the key as a number, at the item's precision"

    def instruction(self, item: Item) -> Message:
        if item.precision == 0:
            return Message("format.whole_number")
        return (
            Message("format.rounded_number", count=item.precision)
            if item.precision
            else Message("format.number")
        )

    def read(self, shown: Shown, reply: str, *, cut_off: bool = False) -> str | None:
        return read_number(reply, shown.question, cut_off=cut_off)

    def canonical(self, item: Item, answer: str) -> str:
        value = to_number(answer)
        return trimmed(answer) if value is None else spelled(rounded(value, item.precision))

    def match(self, item: Item, answer: str, key: str) -> float:
        return 0.0


SCORER = NumberScorer()
