"""Right where it matches as under `exact`, articles and number words aside. Any other answer is ungraded."""

import re
import unicodedata
from functools import lru_cache

from seedui.items import Item
from seedui.scoring.exact import ExactScorer
from seedui.scoring.replies.announcements import asked
from seedui.scoring.replies.number_words import in_digits
from seedui.scoring.scorer import trimmed

_GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_COMMAND = re.compile(r"\\(?:var)?([a-z]+)")
# What sets a label in type, and is not part of it: $T_{4}$ is T4. A power's mark stays, as 10^2 is not 102.
_TYPESETTING = re.compile(r"\\[()\[\],;! ]|\\(?:mathcal|mathbb|rm)\b|\$(?!\d)|[{}_\"]")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉‐‑—", "0123456789---")
# "A" before a letter, a number or "and" is a label.
_ARTICLE = re.compile(r"(?:^|(?<=, )|(?<=\band ))an? (?!(?:and|or|to|vs)\b)(?=[a-z]{2})|\bthe (?=\S)")
_PANEL = re.compile(r"(?:\b(?:subplot|plot|panel|chart|figure) )?(?<!\S)\(([a-z])\)")
_TITLED_PANEL = re.compile(r"\(([a-z])\) ((?:(?!\([a-z]\)|\b(?:and|or)\b).)+)")
_KIND_ASKED = re.compile(r"\b(?:which|what) (?!(?:is|are|was|were|of|do|does|did|has|have)\b)([a-z]{3,})")
_SEPARATOR = re.compile(r" ?(?:(?:[;|]|,(?!(?<=\d,)\d{3}\b))(?: and\b)?|&|\band\b) ?")
_ASKS_ORDER = re.compile(
    r"\b(?:order\w*|rank\w*|sort\w*|sequence|arrange\w*|respective\w*|and|then|from .{1,40} to)\b", re.I
)


class GradedScorer(ExactScorer):
    rule = "is right if it equals an accepted one, differences of form aside, and is otherwise ungraded"

    def normalised(self, item: Item, answer: str) -> str:
        return _without_form(answer, item.question)

    def match(self, item: Item, answer: str, key: str) -> float:
        # The panel "(b) OPT" is named by its letter or by its title.
        pairs = [(answer, key)]
        if titled := _TITLED_PANEL.fullmatch(trimmed(key)):
            pairs += [(answer, part) for part in titled.groups()]
        elif titled := _TITLED_PANEL.fullmatch(trimmed(answer)):
            pairs += [(part, key) for part in titled.groups()]
        return max(ExactScorer.match(self, item, *pair) for pair in pairs)

    def settles(self, item: Item, answer: str, accepted: frozenset[str]) -> bool:
        return self.score(item, answer, accepted) == 1


@lru_cache(maxsize=1 << 16)
def _without_form(answer: str, question: str) -> str:
    question = asked(question)
    text = _COMMAND.sub(lambda name: _GREEK.get(name[1], name[0]), trimmed(answer).translate(_SUBSCRIPTS))
    text = _ARTICLE.sub("", trimmed(_TYPESETTING.sub("", text)))
    # To "Which cycle?", "first cycle" is "first".
    for kind in _KIND_ASKED.findall(question.lower()):
        text = re.sub(rf"^{kind} (?=\S)|(?<=\S) {kind}$", "", text)
    members = [member for member in _SEPARATOR.split(in_digits(_PANEL.sub(r"\1", text))) if member]
    # Numbers in a row may be a date, and what is in brackets a point.
    is_list = len(members) > 1 and all(re.fullmatch(r"[^\W\d][^()\[\]]*", each) for each in members)
    if is_list and not _ASKS_ORDER.search(question):
        members.sort()
    return ", ".join(members) or trimmed(answer)


SCORER = GradedScorer()
