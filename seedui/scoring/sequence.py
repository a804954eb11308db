"""Right where it has the key's members, in order."""

from collections.abc import Iterable
from math import factorial, perm

from seedui.items import Item
from seedui.items.lists import members
from seedui.locales import Message
from seedui.scoring.scorer import AnswerType
from seedui.scoring.sets import SetScorer


def orders_all(item: Item) -> bool:
    """Whether every choice has a place in the order. Responders are told so."""
    return item.scorer == "sequence" and len(members(item.key)) == len(item.choices)


class SequenceScorer(SetScorer):
    answer_type: AnswerType = "sequence"
    rule = "is right if it lists the key's members, in order"

    def arranged(self, parts: Iterable[str]) -> list[str]:
        return list(parts)

    def possible_answers(self, item: Item) -> int:
        size = len(item.choices)
        return factorial(size) if orders_all(item) else sum(perm(size, n) for n in range(1, size + 1))

    def instruction(self, item: Item) -> Message:
        if not item.choices:
            return Message("format.ordered_list")
        return Message("format.order_all" if orders_all(item) else "format.order_some")


SCORER = SequenceScorer()
