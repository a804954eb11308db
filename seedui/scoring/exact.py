"""Right where it equals an accepted answer, case, spacing and end punctuation aside."""

import re

from seedui.items import Item
from seedui.scoring.scorer import TypedScorer


class ExactScorer(TypedScorer):
    rule = "is right if it equals an accepted one, case, spacing and end punctuation aside"

    def match(self, item: Item, answer: str, key: str) -> float:
        # "[1,2]" is "[1, 2]", but "1 5" is not "15".
        return float(_closed_up(self.normalised(item, answer)) == _closed_up(self.normalised(item, key)))


def _closed_up(text: str) -> str:
    return re.sub(r"(?<!\d) | (?!\d)", "", text)


SCORER = ExactScorer()
