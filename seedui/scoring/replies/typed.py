"""Reads the phrase or the expression that a text commits to. Nothing here sees the key.

A reply that hit the token cap counts only where it had announced its answer.
"""

import re
from itertools import chain
from typing import NamedTuple

from seedui.items import plain_text
from seedui.scoring.replies.announcements import (
    ASIDE,
    BOLD,
    CONCLUDES,
    announcements,
    asked,
    body,
    is_short,
    sentences,
    takes_up,
)
from seedui.scoring.replies.numbers import read_number
from seedui.scoring.replies.prose import GIVES_UP

LONGEST_ANSWER = 500
"""In characters."""

_WRAPPED = re.compile(
    r"`++([^`]+)`++|[\"“]([^\"“”]+)[\"”]|['‘]([^'‘’]+)['’]|\[([^\[\],]+)\]|\*([^*]+)\*"
    r"|\$\$?([^$]+)\$\$?|\\[(\[]((?:[^\\]|\\[^()\[\]])++)\\[)\]]"
)
_QUOTED = re.compile(r"[\"“]([^\"“”\n]{1,200})[\"”]")
_MATHS = re.compile(r"\$\$?([^$\n]{1,300})\$|\\[(\[](.{1,300}?)\\[)\]]")
_YES_OR_NO = re.compile(r"(yes|no)[,.!;] (?P<pronoun>(?:it|there|they|he|she|th[ai]s|that|the)\b)?", re.I)
_ASKS_WHETHER = re.compile(
    r"(?:^|[.,:?\n] ?)(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would|should)\b|\byes\b",
    re.I,
)
_ASKS_AMOUNT = re.compile(r"\bhow (?:many|much)\b", re.I)
_OFFERS = re.compile(r"\b(?:or|among|out of|versus|vs)\b|:|\bbetween\b.*, (?:which|who)\b", re.I)
_IT_IS = re.compile(r"(?:I think )?it(?:['’]s| is) (?!not\b)(.+?)\.?", re.I)
_ENDS_ON = re.compile(
    r".*(?<!that )(?<!which )\b(?:is|are|was|were|reads|says):? (?:about |approximately )?"
    r"(\S+?(?: \S+?){0,7}?)[.!]?"
)
_SAYS_MORE = re.compile(r"\b(?:than|not)\b|:$")
_SUBJECT = re.compile(
    r"(?!(?:The|A|An|It|This|That|There|Each|No|So|We|I|Thus|Therefore|Hence)\b)"
    r"([A-Z][\w.-]*(?: [A-Z\d][\w.-]*){0,3}) (?:has|had|shows|showed|achieves|reaches) (?:the|a|an|more)\b"
)
_EXPLAINS = re.compile(
    r"\n\n?\W{0,3}(?:explanation|reason\w*|grounding|justification|because|this is)\b", re.I
)
_WORD = re.compile(r"(?<![\\\w])(?!(?:sqrt|pi|sin|cos|tan|log|ln)\b)[A-Za-z]{2,}")
_FORMULAS_IN_A_ROW = re.compile(r"[$)] ?(?:,|and|or) ?(?:\$|\\\()")
_STATES = re.compile(r"(?:(?<!which )\b(?:is|are|was|were|be)\b(?: [a-z]+){0,4}|:) ?\(?$")
_DENIES = re.compile(r"(?:\bnot|n't|\bthan|\bunlike|\bcompared (?:to|with))(?: the)? $")
_JOINS = re.compile(r"(?:,? (?:and|or|to)|,|;) (?:the )?")


class _Marked(NamedTuple):
    start: int
    end: int
    text: str


def read_text(reply: str, question: str, *, cut_off: bool, keeps_plain_line: bool = False) -> str | None:
    """With `keeps_plain_line`, one line with no bold in it is not shortened as a sentence."""
    text, question = body(reply), asked(question)
    if found := announcements(text, cut_off=cut_off):
        said = found[0].text if found[0].is_field else found[0].text.rstrip(".。")
        is_plain = keeps_plain_line and not BOLD.search(said)
        answer = _bare(said) if is_plain else _in_sentence(said, question) or _bare(said)
    elif cut_off:
        return None
    elif keeps_plain_line and "\n" not in text and not BOLD.search(text):
        answer = _bare(text)
    else:
        answer = _in_prose(text, question)
    return answer if 0 < len(answer) <= LONGEST_ANSWER else None


def read_passage(reply: str, *, cut_off: bool) -> str | None:
    """The announced answer, else all of the reply, for a scorer that looks for the key inside it."""
    text = body(reply)
    fields = (
        plain_text(said.replace("**", ""))
        for said, is_field in announcements(text, cut_off=cut_off)
        if is_field
    )
    return next(fields, "") or ("" if cut_off else plain_text(text)) or None


def read_expression(reply: str, question: str, *, cut_off: bool) -> str | None:
    # Python's powers, which would be taken for bold.
    reply = re.sub(r"(?<=[\w)])\*\*(?=[\d(])", "^", reply)
    text = body(reply)
    parts = sentences(text)
    if found := announcements(text, cut_off=cut_off):
        said = found[0].text
    elif cut_off or not parts or GIVES_UP.search(text[-LONGEST_ANSWER:]):
        return None
    else:
        bold = (part for part in parts if BOLD.search(part) and takes_up(part, asked(question)))
        said = next(chain(filter(CONCLUDES.match, reversed(parts)), bold), parts[-1])[-2 * LONGEST_ANSWER :]
    maths = [each[1] or each[2] for each in _MATHS.finditer(said)]
    has_words = len(_WORD.findall(_MATHS.sub("", said))) > 1
    answer: str | None
    if marked := _marked(BOLD, said, asked(question)):
        answer = marked
    elif not has_words and (found or len(parts) == 1):
        answer = _bare(said.rstrip("."))
    elif maths:
        # "$x = 1$ or $x = 2$" is one answer, of which the last formula is only a part.
        answer = None if _FORMULAS_IN_A_ROW.search(said) else _bare(maths[-1])
    elif found and found[0].is_field and is_short(said):
        answer = _bare(said)
    else:
        answer = read_number(reply, question, cut_off=cut_off) or (_bare(text) if is_short(text) else None)
    return answer if answer and len(answer) <= LONGEST_ANSWER else None


def _in_prose(text: str, question: str) -> str:
    if verdict := _yes_or_no(text, question):
        return verdict
    if is_short(text):
        return _in_sentence(text, question) or _bare(text)
    if _ASKS_AMOUNT.search(question) and (number := read_number(text, question, cut_off=False)):
        return number
    # "The highest line is:" goes on in the next line.
    parts = sentences(re.sub(r"(?<=[a-z]):\n\n?(?=\*\*[^*\n]{1,200}(?<!:)\*\*(?!:))", ": ", text))
    prose = [part for part in parts if not (part.startswith(("- ", "* ")) or GIVES_UP.search(part))]
    telling = [
        *filter(CONCLUDES.match, reversed(prose)),
        *(part for part in prose if takes_up(part, question)),
    ]
    readings = chain(
        (_marked(BOLD, _main_clause(part), question) for part in (*telling, *prose[:1])),
        (_in_sentence(part, question, is_telling=True) for part in telling),
    )
    if answer := next(filter(None, readings), ""):
        return answer
    first, last = text.partition("\n")[0], text.rpartition("\n")[2]
    has_working = bool(re.search(r"[.!?:]\**\n", text))
    if has_working and (is_short(last) or _is_alone(last)) and last in prose:
        return _bare(last)
    if is_short(first) and _EXPLAINS.match(text, len(first)):
        return _bare(first)
    return "" if has_working or GIVES_UP.search(text) else _bare(text)


def _main_clause(sentence: str) -> str:
    """Without the reasons that follow the answer."""
    main = ASIDE.split(sentence := sentence[: 2 * LONGEST_ANSWER])[0]
    is_whole = main.count("**") % 2 == 0 and (BOLD.search(main) or _ENDS_ON.fullmatch(main[-400:]))
    return main if is_whole else sentence


def _is_alone(line: str) -> bool:
    return bool(BOLD.fullmatch(line.rstrip("."))) and not line.endswith(":**")


def _yes_or_no(text: str, question: str) -> str:
    verdict = _YES_OR_NO.match(text[:40].replace("**", ""))
    return verdict[1] if verdict and (verdict["pronoun"] or _ASKS_WHETHER.search(question)) else ""


def _in_sentence(sentence: str, question: str, *, is_telling: bool = False) -> str:
    """The part of a sentence that answers, or nothing where no part stands out."""
    main = _main_clause(sentence)
    if answer := _yes_or_no(sentence, question) or _marked(BOLD, main, question):
        return answer
    if is_short(sentence) and (stated := _IT_IS.fullmatch(sentence)):
        return _bare(stated[1])
    if is_short(sentence) or not (is_telling or takes_up(sentence, question)):
        return ""
    if (quoted := _marked(_QUOTED, main, question)) and not _repeats(quoted, question):
        return quoted
    if (subject := _SUBJECT.match(main)) and re.search(r"\b(?:which|who)\b", question, re.I):
        return _bare(subject[1])
    stated = _ENDS_ON.fullmatch(main[-400:])
    if not stated or _SAYS_MORE.search(stated[1]) or _repeats(stated[1], question):
        return ""
    return _bare(stated[1])


def _repeats(phrase: str, question: str) -> bool:
    """Whether it only says the question again, as "the god of war" does in "Mars was the god of war"."""
    words, known = (set(re.findall(r"\w+", text.lower())) for text in (phrase, question))
    return len(words) > 1 and words <= known | {"the"} and not _OFFERS.search(question)


def _marked(marks: re.Pattern[str], sentence: str, question: str) -> str:
    """Of the phrases in bold or in quotes, the one that is put forward. Those in a list are one."""
    phrases: list[_Marked] = []
    for found in marks.finditer(sentence):
        text = _bare(found[1]).rstrip(",")
        joint = sentence[phrases[-1].end : found.start()] if phrases else ""
        if _JOINS.fullmatch(joint):
            phrases[-1] = _Marked(phrases[-1].start, found.end(), phrases[-1].text + joint + text)
        elif not (text.endswith(":") or sentence.startswith(":", found.end()) or text.lower() == "not"):
            phrases.append(_Marked(found.start(), found.end(), text))
    phrases = [each for each in phrases if not _DENIES.search(sentence[: each.start][-24:])]

    def rank(phrase: _Marked) -> tuple[bool, ...]:
        is_new = not re.search(rf"(?<!\w){re.escape(phrase.text.rstrip('.'))}(?!\w)", question, re.I)
        is_stated = bool(_STATES.search(sentence[: phrase.start][-50:]))
        return is_stated and is_new, phrase.start == 0, is_stated, is_new

    best = max(phrases, key=rank, default=None)
    return best.text if best and (marks is BOLD or any(rank(best))) else ""


def _bare(answer: str) -> str:
    """Without the marks that people and models put around an answer."""
    answer = plain_text(answer.replace("**", "").replace("\\%", "%"))
    wrapped = _WRAPPED.fullmatch(answer.removesuffix("."))
    return next(filter(None, wrapped.groups())).strip() if wrapped else answer
