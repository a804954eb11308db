"""Scored by how many of the item's ten answers it matches (VQA accuracy: VQAv2, TextVQA, OK-VQA, VizWiz)."""

import re
from functools import lru_cache

from seedui.items import Item
from seedui.scoring.replies.typed import read_text
from seedui.scoring.scorer import TypedScorer, folded

_ENOUGH = 3
"""So many annotators' answers give the full score."""
_MARKS = ';/[]"{}()=+\\_-><@`,?!'
_ARTICLES = ("a", "an", "the")
_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DIGITS = {word: str(n) for n, word in enumerate(_WORDS)} | {"none": "0"}
_CONTRACTION = re.compile(r"\b(\w+n(?='t)|\w+(?='(?:ve|re|ll|d)\b)|o|he|how|that|there|what|where|who)'")


class VqaScorer(TypedScorer):
    gives_fractions = True
    rule = (
        "scores a third for each annotator who gave it, up to 1, as a mean over leaving each of the item's "
        "annotators out (VQA accuracy)"
    )

    def extract(self, text: str, question: str, *, cut_off: bool) -> str | None:
        # Annotators wrote "it's locked" and "locked", and the rule counts those apart.
        return read_text(text, question, cut_off=cut_off, keeps_plain_line=True)

    def normalised(self, item: Item, answer: str) -> str:
        return _as_vqa_compares(answer)

    def match(self, item: Item, answer: str, key: str) -> float:
        return float(_as_vqa_compares(answer) == self.canonical(item, key))

    def score(self, item: Item, answer: str, accepted: frozenset[str]) -> float:
        short, listed = self.short_answer(item, answer), len(item.answers)
        # What a ruling names is right in full, and so is any answer of a list too short to vote.
        by_vote = accepted >= item.accepted and listed > _ENOUGH
        if any(self.match(item, short, key) for key in (accepted - item.accepted if by_vote else accepted)):
            return 1.0
        votes = sum(self.match(item, short, key) for key in item.answers) if by_vote else 0
        return (votes * min(votes - 1, _ENOUGH) + (listed - votes) * min(votes, _ENOUGH)) / (_ENOUGH * listed)


@lru_cache(maxsize=1 << 16)
def _as_vqa_compares(answer: str) -> str:
    """A mark parts the words around it, unless it is also beside a space or the text has a number's comma."""
    text = folded(answer)
    has_thousands = re.search(r"\d,\d", text)
    marks = {
        mark: "" if has_thousands or f"{mark} " in text or f" {mark}" in text else " " for mark in _MARKS
    }
    text = _CONTRACTION.sub(r"\1", re.sub(r"\.(?!\d)", "", text.translate(str.maketrans(marks))))
    return " ".join(_DIGITS.get(word, word) for word in text.split() if word not in _ARTICLES)


SCORER = VqaScorer()
