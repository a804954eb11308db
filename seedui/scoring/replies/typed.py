"""Reads the number or phrase that a reply commits to. Nothing here sees the key, so none can lean to it.

In order: the last announced answer, the last conclusion, a number in bold, an ending that repeats the last
sum's result, a sentence that takes up the question, and the last sentence with a number.
"""

import re
from typing import NamedTuple

from seedui.items import plain_text
from seedui.scoring.numerals import narrowed
from seedui.scoring.replies.final import final_text
from seedui.scoring.replies.prose import GIVES_UP

LONGEST_ANSWER = 500
"""In characters."""
_BOLD = re.compile(r"\*\*([^*\n]{1,200})\*\*")
_CONCLUDES = re.compile(
    r"\W*(?:therefore|thus|hence|so|overall|finally|in (?:conclusion|summary|short|total))\b|所以|因此|综上",
    re.I,
)
# An answer is near the end, and a model that is stuck can write megabytes.
_TAIL = 20_000
_ANNOUNCES = re.compile(
    r"(?P<box>\\(?:boxed|fbox) ?\{)"
    r"|(?P<field><(?:final[_ ]?)?answer>|<\|begin_of_box\|>|(?:\banswer|答案)[*\"']{0,2} ?:"
    r"|^[#* ]{0,9}(?:final )?answer\**$)"
    r"|\b(?:answer(?: (?:to|for) (?:the|this|your) question)?|final (?:value|result))"
    r" (?:is|(?:would|should|must|will) be)\b:?|答案[是为]:?",
    re.I | re.M,
)
_NOT_MEANT = re.compile(
    r"\b(?:wrong|incorrect|previous|earlier|initial|detailed"
    r"|(?:if|whether|got|get|find|at|of|for) (?:the|this|my)) \Z",
    re.I,
)
_PLACEHOLDER = re.compile(r"\W*(?:\[answer\]|<answer>|your answer)", re.I)
_CLOSES = re.compile(r"\n|</(?:final[_ ]?)?answer>|<\|end_of_box\|>", re.I)
_OPENING = re.compile(r"(?:\s|\*\*(?=\s)|\\\[|\$\$)*")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[DM]r\.)(?<!\bMrs\.) +(?=[A-Z*])|(?<=。)|\s*\n\s*")
_WRAPPER = re.compile(r"\\(?:text(?:bf|it|rm)?|math(?:bf|rm|it))\s?\{([^{}]*)\}")

_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"),
)
_SPELLINGS = (
    (r"\\[dt]?frac ?\{(-?[\d.]+)\} ?\{(\d+)\}", r"\1/\2"),
    (r"(?<=\d) ?(?:\\times|\\cdot|[×x*]) ?10 ?\^ ?[{(]?([-+]?\d+)[})]?", r"e\1"),
    (r"(?<=\d)(?:\{,\}|\\,)(?=\d{3})", ","),
    (r"\\approx|≈", "="),
    (r"\^ ?\{?\\circ\}?", "°"),
    (r"\\?[$€£¥]|\\[()\[\],;! ]|\\(?=%)|`", ""),
    (r"(?m)^ *\d{1,2}[.)] +(?=\D)", ""),
)
# "One" is a pronoun more often than a number, and "twenty" may be the start of "twenty-one".
_WORD = re.compile(
    rf"(?<![\w-])(?<!hundred )(?:{'|'.join(_WORDS[:1] + _WORDS[2:])}|(?:(?<=is )|(?<=only )|^)one(?! of))"
    r"(?![\w-]| (?:hundred|thousand|million))",
    re.I | re.A,
)
_NONE_THERE = re.compile(r"(?<=there are )no\b|(?<=there is )no\b|^none\b", re.I)
# What is written with a root, pi, a colon or a decimal comma is taken whole, so that no part of it is scored.
_NUMBER = re.compile(
    r"(?:(?<![A-Za-z\d_)])-)?(?<![A-Za-z\d_^.])(?<![_^]\{)(?<![A-Za-z]-)(?:√|\\sqrt ?\{)?"
    r"(?:\d++(?:[.,:/]\d++)*+|\.\d++)(?:e[-+]?\d++)?(?!st\b|nd\b|rd\b|th\b)"
    r"(?: ?(?:π|\\pi|√\d+|\\sqrt ?\{\d+\}|\^\{?\d+\}?|[²³])(?:/\d+)?)?"
)
_HEDGE = re.compile(r"[^\d,.]{0,12}?(?: or | to |-)(?=\d)")
_IS = re.compile(r"\b(?:is|are|was|were|be|equals?)\b[a-z \"(*]{0,16}$|[是为] ?$", re.I)
_ASIDE = re.compile(r",? (?:because|since|as there|which (?:is|are) the)\b", re.I)
_PLANS = re.compile(r"\W*(?:to|let|if|we need|first)\b", re.I)
_LISTED = re.compile(r"[-*•] ")

_WRAPPED = re.compile(
    r"`+(.+?)`+|[\"“]([^\"“”]+)[\"”]\.?|'([^']+)'\.?|\[([^\[\],]+)\]|\$([^$]+)\$|\\\((.+)\\\)\.?"
)
_YES_OR_NO = re.compile(r"(yes|no)[,.!] ", re.I)
_ASKS_AMOUNT = re.compile(r"\bhow (?:many|much)\b", re.I)
_ENDS_ON = re.compile(
    r".*\b(?:is|are|was|were|reads|says):? (?:about |approximately )?(\S+(?: \S+){0,7})[.!]"
)
_SHORT = 5
"""In words. A longer reply may be a sentence around the answer."""


class Announcement(NamedTuple):
    text: str
    is_field: bool
    """After "ANSWER:" or in a box, where all of the text is the answer. Else it is the rest of a sentence."""


def body(reply: str) -> str:
    return _WRAPPER.sub(r"\1", narrowed(final_text(reply)[-_TAIL:])).replace("\r", "").strip()


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence]


def announcements(text: str, *, cut_off: bool) -> list[Announcement]:
    """The last first. One that runs up to the token cap may lack its end, and is left out."""
    found = []
    for marker in _ANNOUNCES.finditer(text):
        before, rest = text[max(marker.start() - 24, 0) : marker.start()], text[marker.end() :][:1000]
        if _NOT_MEANT.search(before) or _PLACEHOLDER.match(rest):
            continue
        rest = _OPENING.sub("", rest, count=1)
        said = _boxed(rest) if marker["box"] else _CLOSES.split(rest, maxsplit=1)[0]
        is_field = bool(marker["box"] or marker["field"])
        if not is_field:
            said = next(iter(sentences(said)), "")
        if said.strip("*$ ") and not (cut_off and said == rest):
            found.append(Announcement(said.strip(), is_field))
    return found[::-1]


def _boxed(text: str) -> str:
    depth = 1
    for brace in re.finditer(r"(?<!\\)[{}]", text):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[: brace.start()]
    return ""


def _shared_words(sentence: str, question: str) -> float:
    """The share of the question's longer words that a sentence repeats, as an answer to it tends to."""
    asked, said = (set(re.findall(r"[a-z]{4,}", each.lower())) for each in (question, sentence))
    asked -= {"what", "which", "many", "much", "does", "there", "that", "this", "have"}
    return len(asked & said) / max(len(asked), 1)


def read_number(reply: str, question: str, *, cut_off: bool) -> str | None:
    """A reply that hit the token cap counts only where it had announced its answer."""
    text = body(reply)
    for pattern, plain in _SPELLINGS:
        text = re.sub(pattern, plain, text)
    for said, is_field in announcements(text, cut_off=cut_off):
        if numbers := _numbers(said := _in_digits(said).rpartition("=")[2]):
            return _unless_hedged(numbers[0])
        if is_field:
            return None
    return None if cut_off else _number_in_prose(sentences(text), question)


def _number_in_prose(parts: list[str], question: str) -> str | None:
    given = {number[0] for number in _numbers(_in_digits(question))}
    stated = [(part, _figure(_in_digits(part), given)) for part in parts]
    last = max((n for n, (_, number) in enumerate(stated) if number), default=None)
    if last is None or any(GIVES_UP.search(part) for part in parts[last:]):
        return None
    prose = [(part, number) for part, number in stated if number and not _LISTED.match(part)]
    closing = prose[-1][1] if prose else stated[last][1]
    results = [number[0] for part, number in prose[:-1] if "=" in part]
    candidates = (
        *(number for part, number in reversed(prose) if _CONCLUDES.match(part)),
        *(number for part, number in prose if _BOLD.search(part)),
        closing if closing and closing[0] in results[-1:] else None,
        *(
            number
            for part, number in prose
            if _shared_words(part, question) >= 0.5 and not _PLANS.match(part)
        ),
        closing,
    )
    return next(map(_unless_hedged, filter(None, candidates)))


def _figure(sentence: str, given: set[str]) -> re.Match[str] | None:
    """The number that a sentence puts forward. `given` are the question's own, which it may only repeat."""
    for bold in _BOLD.findall(sentence):
        if numbers := _numbers(bold.rpartition("=")[2]):
            return numbers[0]
    numbers = _numbers(_ASIDE.split(sentence)[0]) or _numbers(sentence)

    def rank(number: re.Match[str]) -> tuple[bool, ...]:
        before = sentence[max(number.start() - 30, 0) : number.start()]
        is_result = before.rstrip().endswith("=") and not re.match(r" ?[-+*/×] ", sentence[number.end() :])
        is_new, is_stated = number[0] not in given, bool(_IS.search(before))
        return is_result and is_new, is_stated, is_result, is_new

    best = max(reversed(numbers), key=rank, default=None)
    return best if best and any(rank(best)) else None


def _in_digits(text: str) -> str:
    return _WORD.sub(lambda word: str(_WORDS.index(word[0].lower())), _NONE_THERE.sub("0", text))


def _numbers(text: str) -> list[re.Match[str]]:
    return list(_NUMBER.finditer(text[: 4 * LONGEST_ANSWER]))


def _unless_hedged(number: re.Match[str]) -> str | None:
    """None for "3 or 4" and "between 3 and 4"."""
    before = number.string[max(number.start() - 24, 0) : number.start()]
    is_second = re.search(r"\d(?: or |-)$|between [\d.]+ and $", before)
    is_first = before.endswith("between ") or _HEDGE.match(number.string, number.end())
    return None if is_first or is_second or len(number[0]) > LONGEST_ANSWER else number[0]


def read_text(reply: str, question: str, *, cut_off: bool) -> str | None:
    """A reply that hit the token cap counts only where it had announced its answer."""
    text = body(reply)
    answer = _announced(text, cut_off) or ("" if cut_off else _text_in_prose(text, question))
    return answer if 0 < len(answer) <= LONGEST_ANSWER else None


def read_passage(reply: str, *, cut_off: bool) -> str | None:
    """The announced answer, else all of the reply, for a scorer that looks for the key inside it."""
    text = body(reply)
    return _announced(text, cut_off, fields_only=True) or ("" if cut_off else plain_text(text)) or None


def _announced(text: str, cut_off: bool, fields_only: bool = False) -> str:
    for said, is_field in announcements(text, cut_off=cut_off):
        if is_field:
            return _bare(said)
        if not fields_only:
            return _bare(next(iter(_BOLD.findall(said)), said).rstrip(".。"))
    return ""


def _text_in_prose(text: str, question: str) -> str:
    if len(text.split()) <= _SHORT and "\n" not in text and not _YES_OR_NO.match(text):
        return _bare(text)
    if verdict := _YES_OR_NO.match(text.replace("**", "")):
        return verdict[1]
    if _ASKS_AMOUNT.search(question) and (number := read_number(text, question, cut_off=False)):
        return number
    parts = sentences(text)
    concluding = [part for part in reversed(parts) if _CONCLUDES.match(part)]
    for part in (*concluding, *(part for part in parts if _shared_words(part, question) >= 0.5)):
        if len(bold := _BOLD.findall(part)) == 1:
            return _bare(bold[0])
        if (stated := _ENDS_ON.fullmatch(part[-400:])) and not GIVES_UP.search(part):
            return _bare(stated[1])
    last = text.rpartition("\n")[2]
    if (
        len(last.split()) <= _SHORT
        and len(parts) > len(sentences(last))
        and not last.startswith(("- ", "* "))
    ):
        return _bare(last)
    return "" if GIVES_UP.search(text) else _bare(text)


def _bare(answer: str) -> str:
    """Without the marks that a model puts around an answer."""
    answer = plain_text(answer.replace("**", "").replace("\\%", "%"))
    wrapped = _WRAPPED.fullmatch(answer)
    return next(filter(None, wrapped.groups())).strip() if wrapped else answer
