"""Right where it holds an accepted answer (OCRBench)."""

import re

from seedui.items import Item
from seedui.items.presentation import Shown
from seedui.locales import Message
from seedui.scoring.replies.typed import read_passage
from seedui.scoring.scorer import TypedScorer, folded

_FORMULA = re.compile(r"[\\^_{}=+]")


class ContainsScorer(TypedScorer):
    rule = "is right if it holds an accepted one"

    def instruction(self, item: Item) -> Message:
        return Message("format.as_written")

    def read(self, shown: Shown, reply: str, *, cut_off: bool = False) -> str | None:
        return read_passage(reply, cut_off=cut_off)

    def canonical(self, item: Item, answer: str) -> str:
        return folded(answer)

    def match(self, item: Item, answer: str, key: str) -> float:
        given, wanted = folded(answer), folded(key)
        if _FORMULA.search(wanted):
            given, wanted = given.replace(" ", ""), wanted.replace(" ", "")
        return float(bool(wanted) and wanted in given)


SCORER = ContainsScorer()
