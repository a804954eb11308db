"""Right where it holds an accepted answer (OCRBench)."""

import re

from seedui.items import Item
from seedui.locales import Message
from seedui.scoring.replies.typed import read_passage
from seedui.scoring.scorer import TypedScorer, folded

_FORMULA = re.compile(r"[\\^_{}=+]")


class ContainsScorer(TypedScorer):
    rule = "is right if it holds an accepted one"

    def instruction(self, item: Item) -> Message:
        return Message("format.as_written")

    def extract(self, text: str, question: str, *, cut_off: bool) -> str | None:
        return read_passage(text, cut_off=cut_off)

    def normalised(self, item: Item, answer: str) -> str:
        return folded(answer)

    def keys(self, item: Item, accepted: frozenset[str]) -> set[str]:
        # Reading may cut a key short, and then much would hold it.
        return set(accepted & item.accepted or accepted)

    def match(self, item: Item, answer: str, key: str) -> float:
        given, wanted = folded(answer), folded(key)
        if _FORMULA.search(wanted):
            given, wanted = given.replace(" ", ""), wanted.replace(" ", "")
        return float(bool(wanted) and wanted in given)


SCORER = ContainsScorer()
