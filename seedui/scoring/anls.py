"""1 less the normalised edit distance to the nearest answer, and 0 below 0.5 (DocVQA's ANLS)."""

from rapidfuzz.distance import Levenshtein

from seedui.items import Item
from seedui.locales import Message
from seedui.scoring.scorer import TypedScorer, folded, trimmed

_THRESHOLD = 0.5


class AnlsScorer(TypedScorer):
    gives_fractions = True
    rule = "scores 1 less its normalised edit distance to the nearest accepted one, and 0 below 0.5 (ANLS)"

    def instruction(self, item: Item) -> Message:
        return Message("format.short_as_written")

    def match(self, item: Item, answer: str, key: str) -> float:
        # A full stop that ends a sentence is no slip.
        similarity = max(
            Levenshtein.normalized_similarity(form(answer), form(key)) for form in (folded, trimmed)
        )
        return similarity if similarity >= _THRESHOLD else 0.0


SCORER = AnlsScorer()
