"""Reads the choice from a model's reply as a careful person would. A wrong letter is worse than none.

`read_choice` has the order of the rules, and `rules.py` their wordings. Every pattern looks at a bounded
stretch of the reply.
"""

import re
from collections.abc import Sequence

from seedui.items import LETTERS
from seedui.scoring.replies.final import without_asides, without_prefix
from seedui.scoring.replies.mentions import (
    BOX,
    ENDS,
    REJECTS,
    WORD_END,
    ChoiceFinder,
    LeadingChoice,
    clean,
    read_opening,
)
from seedui.scoring.replies.prose import GIVES_UP, read_prose, read_stated_label
from seedui.scoring.replies.rules import ANNOUNCEMENT, VERDICT

_END_WINDOW = 2000
_RETRACTS = re.compile(
    r"\b(?:wait|hold on|actually|on second thought|scratch that|correction|let me reconsider"
    r"|(?:up)?on (?:reflection|closer (?:inspection|look))|looking again)\b|等等|不对",
    re.I,
)
_ADMITS = re.compile(
    r"\b(?:(?:that|this)(?:'s| is| was) (?:wrong|incorrect|not right)|mistake|misread|mixed up)"
)
_PREFERS = re.compile(r"\b([A-Z]) (?:\w+ ){1,3}(?:better|instead|more likely|closer)\b")
_LISTED = re.compile(r"(?:[-•] ?|\d\. )?(?:Option )?\(?([A-Z])(?:[).:]| -|$)")
_INTRODUCES_LIST = re.compile(r"\b(?:each|options|choices)\b[^.]{0,40}:$", re.I)

_WINDOW = 400
_OPENING = 120
_NOT_MEANT = re.compile(
    r"(?:\b(?:incorrect|wrong|tempting|previous|earlier|initial|original|another|second.best) "
    r"|\b(?:if|whether|suppose|(?:not|n't|don't|might|may) think)(?: that)?(?: the)?(?: correct)? "
    r"|错误的?|不)\Z",
    re.I,
)
_CONDITION = re.compile(r"(?:\b(?:if|unless|assuming|otherwise)\b|如果)[^.\n:;。]{0,350}\Z", re.I)
_DECLINES = re.compile(
    r"[\s:]*(?:none|n?either|unknown|n/a|no (?:answer|option|choice)|not (?:in|among|given)\b|无|没有)", re.I
)
_PLACEHOLDER = re.compile(r"[\s:]*[\[(<]?(?:letter|your answer|x\b[\])>])", re.I)

_SUBJECT = re.compile(rf"(?<![A-Za-z0-9'])\(?[A-Z]{WORD_END}")


def _read_bare(text: str, choices: ChoiceFinder, cut_off: bool) -> LeadingChoice | None:
    """A choice that stands alone on the last line, or a label that opens the reply."""
    lines = text.split("\n")
    listed = [label[1] for line in lines if (label := _LISTED.match(line))]
    last = read_opening(lines[-1][:_END_WINDOW], choices)
    if last and ENDS.fullmatch(last.rest):
        if len(lines) == 1:
            return last
        in_list = _LISTED.match(lines[-2]) and (len(lines[-1]) > 2 or len(lines[-2]) <= 2)
        if last.labelled and not (cut_off or in_list or _INTRODUCES_LIST.search(lines[-2][-80:])):
            return last
    first = read_opening(text[:_END_WINDOW], choices)
    if not first or REJECTS.match(first.rest):
        return None
    stands_alone = re.match(r"[.)]?(?:\n|$)", first.rest)
    if not first.labelled:
        return first if stands_alone and not listed and len(choices.mentions(text)) == 1 else None
    is_marked = re.match(r"\(?[A-Za-z][).:,]|\[[A-Z]\]|[A-Z] (?:-|because|since)", text)
    inline_list = first.letter == "A" and re.search(r" \(?B[).] ", lines[0])
    is_list = len(set(listed)) > 1 and (len(lines[0]) > 3 or len(lines[1]) <= 3)
    if (is_marked or stands_alone or ENDS.match(first.rest)) and not (is_list or inline_list):
        return _unless_retracted(first, text, choices)
    return None


def _unless_retracted(reading: LeadingChoice, after: str, choices: ChoiceFinder) -> LeadingChoice:
    if doubt := _RETRACTS.search(after):
        rest = after[doubt.end() :]
        second = _read_bare(rest.strip(), choices, cut_off=False) if rest.strip() else None
        revised = second.letter if second else read_prose(rest, choices)
        if not revised and (preferred := _PREFERS.search(rest)) and preferred[1] in choices.texts:
            revised = preferred[1]
        if revised != reading.letter and (revised or _ADMITS.search(rest)):
            return LeadingChoice(second.letter if second else None, "")
    return reading


def _read_announced(text: str, choices: ChoiceFinder) -> LeadingChoice | None:
    """The last announcement. One that hangs on an "if" counts only where there is no other."""
    window = _WINDOW + max(map(len, choices.texts.values()), default=0)
    markers = list(ANNOUNCEMENT.finditer(text))
    ends = [marker.start() for marker in markers[1:]] + [len(text)]
    conditional = []
    for marker, end in zip(reversed(markers), reversed(ends), strict=False):
        before = text[max(marker.start() - _WINDOW, 0) : marker.start()]
        if _NOT_MEANT.search(before[-50:]):
            continue
        tail = text[marker.end() : min(end, marker.end() + window)]
        is_last = marker.end() + len(tail) == len(text)
        if not (reading := _after_marker(tail, choices, is_field=bool(marker["field"]), is_last=is_last)):
            continue
        if marker[0] == BOX and not reading.labelled and (opening := _opening_label(text, choices)):
            # The box holds the result of some working. It can contradict the label, but not replace it.
            return opening if reading.letter in (None, opening.letter) else LeadingChoice(None, "")
        if marker["field"] or not _CONDITION.search(before):
            return _unless_retracted(reading, text[marker.end() :], choices)
        conditional.append(reading)
    if len(conditional) == 1 and not GIVES_UP.search(text):
        return conditional[0]
    return LeadingChoice(None, "") if conditional else None


def _opening_label(text: str, choices: ChoiceFinder) -> LeadingChoice | None:
    """The label of a reply that gives its answer first and its working after, with no second thoughts."""
    first, *others = ANNOUNCEMENT.finditer(text)
    if first.start() > _OPENING or _RETRACTS.search(text) or any(each[0] != BOX for each in others):
        return None
    before = text[: first.start()]
    reading = read_opening(text[first.end() : first.end() + _WINDOW], choices)
    is_meant = not (_NOT_MEANT.search(before) or _CONDITION.search(before))
    return reading if reading and reading.labelled and ENDS.match(reading.rest) and is_meant else None


def _after_marker(tail: str, choices: ChoiceFinder, *, is_field: bool, is_last: bool) -> LeadingChoice | None:
    """None where the marker announces nothing, as in "the answer is based on the legend"."""
    if reading := read_opening(tail, choices):
        opens_list = reading.letter == "A" and re.match(r"[^\n]*\n\(?B[).]", reading.rest)
        if REJECTS.match(reading.rest) or (opens_list and tail.lstrip(": ").startswith("\n")):
            return None
        if opens_list and len(tail.split("\n")[0].strip()) > 3:
            return LeadingChoice(None, "")
        if reading.labelled or ENDS.match(reading.rest):
            return reading
    if _PLACEHOLDER.match(tail):
        return None
    line = tail.lstrip(": \n").split("\n")[0]
    sentence = re.split(r"(?<=[.!。]) ", line)[0]
    ends_reply = is_last and tail.rstrip().endswith(sentence)
    if (ends_reply or not is_field or reading) and (letter := read_prose(sentence, choices)):
        return LeadingChoice(letter, "")
    is_other_answer = ends_reply and (is_field or not re.search(r"[a-z]{2}", sentence))
    if is_other_answer or _DECLINES.match(tail) or GIVES_UP.search(sentence):
        return LeadingChoice(None, "")
    return None


def extract_choice(reply: str, choices: Sequence[str]) -> str | None:
    """The letter that the reply commits to, or None where it commits to no one choice."""
    return read_choice(reply, choices, cut_off=False)


def read_choice(reply: str, choices: Sequence[str], *, cut_off: bool) -> str | None:
    """A reply that is known to have hit the token cap counts only where it had given its answer outright."""
    text = without_asides(reply)
    # Most replies end just as they were asked to, and need no closer reading.
    as_asked = re.fullmatch(r"ANSWER: ([A-Z])", text.rpartition("\n")[2])
    if as_asked and as_asked[1] in LETTERS[: len(choices)]:
        return as_asked[1]
    text = clean(text)
    offered = ChoiceFinder(choices)
    if not _opens_with_choice_a(text, offered):
        text = without_prefix(text)
    if not text:
        return None
    reading = (
        _read_announced(text, offered)
        or _verdict(text, offered, cut_off)
        or _read_bare(text, offered, cut_off)
    )
    if reading:
        return reading.letter
    return None if cut_off else read_stated_label(text, offered) or read_prose(text, offered)


def _opens_with_choice_a(text: str, choices: ChoiceFinder) -> bool:
    """True for "A: Apples." and false for "A: Apples are red", where `A:` may stand for "Answer"."""
    spelt = choices.opening(text[3:300]) if text.startswith("A: ") else None
    return bool(
        spelt and spelt.letter == "A" and re.match(r"$|[\n.,;。]| [-(]| because", text[3 + spelt.end :])
    )


def _verdict(text: str, choices: ChoiceFinder, cut_off: bool) -> LeadingChoice | None:
    """As in "Option B is correct". Two such verdicts are a walk through the options, not an answer."""
    letters = set()
    for verdict in VERDICT.finditer(text):
        before = re.split(r"\n|。|(?<=\w\w)\. ", text[max(verdict.start() - 160, 0) : verdict.start()])[-1]
        if re.search(r"\b(?:if|whether|neither|nor|none|not)\b|如果", before, re.I):
            continue
        for subject in _SUBJECT.finditer(before):
            reading = read_opening(before[subject.start() :], choices)
            if reading and not reading.rest.strip(" ,.)\"'-:项选"):
                letters.add(reading.letter)
                break
    if not letters or cut_off:
        return None
    # A conclusion that names another choice outweighs a verdict on the way there.
    last = text.rsplit("\n", 1)[-1]
    if len(letters) == 1 and read_prose(last, choices) in (None, *letters):
        return LeadingChoice(letters.pop(), "")
    return None
