"""The wordings that give a choice, each with an example that reads as C. A test reads every example.

Patterns meet cleaned text (see `mentions.clean`), and ignore case.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from seedui.scoring.replies.mentions import BOX


class Wording(NamedTuple):
    example: str
    pattern: str


_IS = r"(?:is|(?:would|should|must|will|has to|seems to|appears to) be|remains)\b"
_COLON = r"[\"']? ?(?:[:=]|- )"
_BEST = r"\b(?:correct|best|right|final|closest|my|appropriate|accurate)"
_WHICH = r"(?: (?:to|for|that|which) [^.:,\n]{1,80}?)"

FIELDS = (
    Wording(r"\boxed{C}", BOX),
    Wording("【答案】C", r"\[(?:答案|answer)\]"),
    Wording("## Final answer\nC", r"^[# ]{0,7}(?:final |correct )?answer$"),
    Wording("ANSWER: C", rf"(?:answer|\bans)(?: letter)?{_COLON}"),
    Wording("Correct option: C", rf"(?:\b(?:correct|best|final|my) |^)(?:option|choice)(?: letter)?{_COLON}"),
    Wording("答案：C", rf"(?:答案|respuesta|réponse|antwort|正解){_COLON}"),
    Wording("正确答案选项：C。", rf"(?:答案|正确)的?(?:选项(?:字母)?|字母)[是为]?{_COLON}"),
)
"""What follows one of these is the answer, even where it is none of the choices."""

PHRASES = (
    Wording("The answer is C", rf"\banswer(?: here| choice| option| letter)?,?(?: therefore,?)? {_IS}"),
    Wording("The answer to the puzzle is C", rf"\banswer (?:to|for) (?:the|this|your) \w+,? {_IS}"),
    Wording("The best match is C", rf"{_BEST} (?:option|choice|pick|guess|letter|response|match|one) {_IS}"),
    Wording("The option letter is C", rf"\b(?:option|choice)(?:'s)? letter {_IS}"),
    Wording(
        "The correct option for this chart is C",
        rf"{_BEST} (?:option|choice|answer)(?: letter)?{_WHICH} {_IS}",
    ),
    Wording(
        "I would pick C",
        r"\b(?:I|we)(?:'ll|'d| will| would| must)? (?:choose|pick|select|go with|go for|say|answer|chose)\b",
    ),
    Wording("I'm going with C", r"\b(?:I'm|I am) going with\b|\bchang(?:e|ing) my answer to\b"),
    Wording(
        "Wait, it's C",
        r"\b(?:actually|wait|no|correction|on second thought)[,:.!]? (?:it's|it is|it (?:should|must) be)\b",
    ),
    Wording("答案是C", r"(?:答案|(?:正确|答案)的?选项)(?:应该|应当|应|就)?[是为选](?!项)"),
    Wording("答案是55，对应选项(C)。", r"(?<=,) ?(?:对应的?|即)?选项[是为]?(?= ?\(?[A-Z]\)?[.。]?\Z)"),
    Wording("故选C", r"(?:故|应该?|所以|因此|我),? ?选择?(?!项)"),
    Wording("柱子最高，选(C)", r"(?:^|(?<=[,。;]))选择?(?!项)"),
)
"""These announce the choice that follows them, if one does."""

VERDICTS = (
    Wording(
        "Option C is correct",
        r"(?: is| would be| seems) (?:the )?(?:correct|right answer|answer)\b(?! only| if)",
    ),
    Wording(
        "C is the most likely",
        r"(?: is| would be| seems) (?:the )?(?:best|most (?:accurate|appropriate|likely))\b(?! only| if)",
    ),
    Wording("C) Plums - correct", r"(?:[-:(] ?|\. )correct[.)!]?$|[✓✔✅]"),
    Wording("选项C正确", r"(?<!不)是?正确"),
    Wording("只有C对", r"(?:是?对的?|符合(?:题意)?)(?=[,。.!]|$)"),
)
"""These follow the choice that they approve."""

STATEMENTS = (
    Wording("The tallest bar is the (C) Plums", rf"(?:\b{_IS}|=)(?: the)?(?: option| choice)? ?"),
    Wording("对应选项(C)", r"(?:对应的?|即|[是为])选项[是为]? ?|选项[是为] ?"),
    Wording("It is purple. (C)", r"[.。] (?=\([A-Z]\)\.?$)"),
)
"""These come before a label. They are weaker than phrases, since reasoning has them too."""


def any_of(wordings: Iterable[Wording]) -> str:
    return "|".join(wording.pattern for wording in wordings)


ANNOUNCEMENT = re.compile(f"(?P<field>{any_of(FIELDS)})|{any_of(PHRASES)}", re.I | re.M)
VERDICT = re.compile(any_of(VERDICTS), re.I | re.M)
STATEMENT = re.compile(any_of(STATEMENTS), re.I | re.M)
