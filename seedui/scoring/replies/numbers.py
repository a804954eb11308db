"""Reads the number that a text commits to. Nothing here sees the key, so none can lean to it.

In order: the last announced answer, a short text, the last conclusion, a number in bold, an ending that
repeats the last sum's result, a sentence that takes up the question, and the last sentence with a number.
A number that is part of an expression or a list is read with all of that, so that no part of it is scored.
"""

import re

from seedui.items.numerals import SCALES, to_number, with_plain_numbers
from seedui.scoring.replies.announcements import (
    ASIDE,
    BOLD,
    CONCLUDES,
    SHORT,
    announcements,
    asked,
    body,
    is_short,
    sentences,
    takes_up,
)
from seedui.scoring.replies.number_words import in_digits
from seedui.scoring.replies.prose import GIVES_UP

_LONGEST_SENTENCE = 2000
_LONGEST_FIGURE = 200

_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,60}+\}){0,60}+\}){0,80}+\}"
_BRACKETS = r"\((?:[\d .+\-*/^√π{}]|\\[a-z]+|sqrt|pi|\b[a-z]\b|(?<=\d)[a-z]\b){1,60}+\)"
_DIGITS = (
    r"(?:\d{1,3}(?: \d{3}(?![\d/])){1,6}+(?:\.\d+)?|\d++ \d++/\d++|\d++(?:[.,:/]\d++){0,9}+|\.\d++)"
    r"(?:[eE][-+]?\d++)?(?!st\b|nd\b|rd\b|th\b)"
)
_SYMBOL = (
    rf"(?:π|\\pi\b|(?<![A-Za-z])pi\b|\\frac ?{_BRACES} ?{_BRACES}"
    rf"|(?:√|\\?(?<![A-Za-z])(?:sqrt|sin|cos|tan|log|ln)) ?(?:\[\d\]|_\d+)?"
    rf"(?:{_BRACES}|{_BRACKETS}|{_DIGITS}))"
)
_OPERATOR = r"(?:[-+/×÷·±^]|\*(?!\*)|\\(?:times|cdot|div|pm)\b|x(?= ?\d)|(?<= ):(?= \d))"
_FIGURE = re.compile(
    r"(?:(?<![A-Za-z\d_)])-)?(?<![A-Za-z\d_^.])(?<![_^]\{)(?<![_^]\{-)(?<!\^-)(?<![A-Za-z]-)"
    rf"(?:(?:\b[b-z]|{_BRACKETS})(?: ?[+/×·]| [-*]) ?)?(?:{_DIGITS}|{_SYMBOL})"
    rf"(?:[%°]? ?{_OPERATOR} ?-?(?:{_DIGITS}|{_SYMBOL}|{_BRACKETS}|{_BRACES}|(?<!/)[b-z]\b)"
    rf"| ?{_SYMBOL}|{_BRACKETS}|[abnrxyz]\b){{0,20}}+"
    rf"(?: ?(?i:{'|'.join(SCALES)})\b|k\b| (?:hundred|dozen|half|halves|(?:third|quarter|fifth|tenth)s?)\b)?"
    r"(?: ?%)?"
)
_SPELLINGS = (
    (re.compile(r"\\approx|≈"), "="),
    (re.compile(r"(?m)^\d{1,2}[.)] (?=\D)"), ""),
)
_IN_WORDS = (
    (re.compile(r"(?<=there are )no\b|(?<=there is )no\b|^none\b", re.I), "0"),
    (re.compile(r"(?<=\d) and (?:a|1) half\b"), " 1/2"),
    (re.compile(r"(?<=\d) minus (?=\d)"), " - "),
    (re.compile(r"\b(?:negative|minus) (?=\.?\d)", re.I), "-"),
)
_RANGE = re.compile(r"[\d.]+%?-[\d.]+%?")
_HEDGE = re.compile(r"[^\d,.^]{0,12}?(?: or | to |-)\**(?=\d)")
_IS = re.compile(r"\b(?:is|are|was|were|be|equals?)\b[a-z \"(*~]{0,16}$|[是为] ?$", re.I)
_PLANS = re.compile(r"\W*(?:to|let|if|we need|first)\b", re.I)
_LISTED = re.compile(r"[-*•] ")
_BOUND = re.compile(
    r"(?:\b(?:(?:more|less|fewer|greater) than|at (?:least|most)|over|under|above|below|up to|not)|[<>≤≥±]"
    r"|\\[lg]eq?|\\pm) ?\Z",
    re.I,
)
# What may stand between the parts of one answer: "2, 6 and 9", "5 feet 6 inches".
_JOINT = re.compile(r" ?(?:[A-Za-z'\"°]{1,12} ?)?(?:[,;&] ?)?(?:and )?")

Figure = re.Match[str]


def read_number(reply: str, question: str, *, cut_off: bool) -> str | None:
    """A reply that hit the token cap counts only where it had announced its answer."""
    text, question = with_plain_numbers(body(reply)).strip(), asked(question)
    if to_number(text) is not None and not cut_off:
        return _closed_up(text)
    for pattern, plain in _SPELLINGS:
        text = pattern.sub(plain, text)
    given = {figure[0] for figure in _figures(_in_digits(with_plain_numbers(question)))}
    for said, is_field in announcements(text, cut_off=cut_off):
        if _figures(said := _in_digits(said)):
            return _announced(said, given)
        if is_field:
            return None
    if cut_off:
        return None
    if is_short(text):
        return None if GIVES_UP.search(text) else _announced(_in_digits(text), given)
    return _in_prose(sentences(text), question, given)


def _announced(said: str, given: set[str]) -> str | None:
    """From a text that is meant as the answer, though it may be a sentence."""
    if bold := _bold_figure(said, given):
        return _unless_hedged(bold)
    opening = said[: first.start()] if (first := _FIGURE.search(said)) else ""
    if len(said.split()) > SHORT and len(re.findall(r"\b[A-Za-z]{2,}", opening)) > 1:
        figure = _put_forward(said, given)
        return _unless_hedged(figure) if figure else None
    said = re.sub(r"(?<=\S) \([^()]{0,200}\)", "", ASIDE.split(said)[0]) if _figures(said[:40]) else said
    if len(re.findall(r"(?:^|,|\band) ?[a-z] ?=", said)) > 1:
        return said[:_LONGEST_FIGURE]
    said = said.rpartition("=")[2].strip()
    if to_number(said) is not None:
        return _closed_up(said)
    if not (figures := _figures(said)):
        return None
    if not _unless_hedged(first := figures[0]):
        return None
    bound = _BOUND.search(said[: first.start()][-16:])
    end = first.end()
    for figure in figures[1:]:
        joint = said[end : figure.start()]
        if not _JOINT.fullmatch(joint) or (figure[0] in given and re.fullmatch(r" (?:in|at|for|by) ", joint)):
            break
        end = figure.end()
    return (bound[0] if bound else "") + said[first.start() : end][:_LONGEST_FIGURE]


def _in_prose(parts: list[str], question: str, given: set[str]) -> str | None:
    parts = [_in_digits(part) for part in parts]
    stated = [(part, _bold_figure(part, given) or _put_forward(part, given)) for part in parts]
    last = max((n for n, (_, figure) in enumerate(stated) if figure), default=None)
    if last is None or any(GIVES_UP.search(part) for part in parts[last:]):
        return None
    prose = [(part, figure) for part, figure in stated if figure and not _LISTED.match(part)]
    closing = prose[-1][1] if prose else stated[last][1]
    results = [figure[0] for part, figure in prose[:-1] if "=" in part]
    bold = [(part, figure) for part, figure in prose if _bold_figure(part, given)]
    candidates = (
        *(figure for part, figure in reversed(prose) if CONCLUDES.match(part)),
        *(figure for part, figure in bold[-1:] if "= **" in part),
        *(figure for part, figure in bold if takes_up(part, question) and not _PLANS.match(part)),
        *(figure for _, figure in bold if figure[0] not in given),
        closing if closing and closing[0] in results[-1:] else None,
        *(figure for part, figure in prose if takes_up(part, question) and not _PLANS.match(part)),
        closing,
    )
    return next(map(_unless_hedged, filter(None, candidates)))


def _bold_figure(sentence: str, given: set[str]) -> Figure | None:
    """Of a sentence's bold numbers, the one that it states. Others are labels, or repeat the question."""
    main = ASIDE.split(sentence)[0]
    stated = _put_forward(main, given) if main != sentence else None
    if stated and stated[0] not in given and _IS.search(main[: stated.start()][-30:]):
        sentence = main
    ranked = []
    for bold in BOLD.finditer(sentence, 0, _LONGEST_SENTENCE):
        start = bold.start(1) + bold[1].rfind("=") + 1
        if not bold[1].endswith(":") and (figure := _FIGURE.search(sentence, start, bold.end(1))):
            before = sentence[max(bold.start() - 30, 0) : bold.start()]
            is_stated = bool(_IS.search(before)) or before.endswith(("= ", ": "))
            # Matched again with no end, so that a hedge after the bold is seen.
            whole = _FIGURE.match(sentence, figure.start()) or figure
            ranked.append(((is_stated, figure[0] not in given, figure.start() == bold.start(1)), whole))
    rank, best = max(ranked, key=lambda each: each[0], default=((), None))
    return best if any(rank) else None


def _put_forward(sentence: str, given: set[str]) -> Figure | None:
    """The number that a sentence puts forward. `given` are the question's own, which it may only repeat."""
    figures = _figures(ASIDE.split(sentence)[0]) or _figures(sentence)

    def rank(figure: Figure) -> tuple[bool, ...]:
        before = sentence[max(figure.start() - 30, 0) : figure.start()]
        is_result = before.rstrip().endswith("=") and not sentence.startswith(" =", figure.end())
        is_new, is_stated = figure[0] not in given, bool(_IS.search(before))
        return is_result and is_new, is_stated, is_result, is_new

    best = max(reversed(figures), key=rank, default=None)
    return best if best and any(rank(best)) else None


def _in_digits(text: str) -> str:
    text = in_digits(text[:_LONGEST_SENTENCE], in_prose=True)
    for pattern, plain in _IN_WORDS:
        text = pattern.sub(plain, text)
    return text


def _figures(text: str) -> list[Figure]:
    return list(_FIGURE.finditer(text))


def _closed_up(number: str) -> str:
    return re.sub(r"^([-+]) ", r"\1", number).rstrip(" .°")


def _unless_hedged(figure: Figure) -> str | None:
    """None for "3 or 4", "3-4" and "between 3 and 4"."""
    before = figure.string[max(figure.start() - 24, 0) : figure.start()].replace("*", "")
    is_second = re.search(r"\d(?: or |-)$|between [\d.]+ and $", before)
    is_first = before.endswith("between ") or _HEDGE.match(figure.string, figure.end())
    is_hedged = is_first or is_second or _RANGE.fullmatch(figure[0])
    return None if is_hedged or len(figure[0]) > _LONGEST_FIGURE else figure[0]
