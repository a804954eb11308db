"""Reads a reply that never announces its answer, such as "Plums have the highest sales."."""

import re

from seedui.scoring.replies.mentions import ENDS, WORD_END, ChoiceFinder, Mention, read_opening
from seedui.scoring.replies.rules import STATEMENT

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.) (?=[A-Z(\"])|(?<=。)|(?<!:)\n")
_CLAUSE_END = re.compile(r"[,;] |[,;](?!\d)| (?:but|because|since|as|so|while|whereas|which) ")
_LABELLED = re.compile(
    rf"(?<![\w)])\([A-Z]\)|(?<![\w(/])(?<!\w )[A-Z]\)|(?:\b(?i:option|choice) \(?|选项 ?)[A-Z]{WORD_END}"
    r"|(?:(?:\b(?i:is|be|it's|so|thus|hence|therefore|leaves|leaving),?:?|:)[ \n]|[是为] ?)"
    r"(?P<bare>[A-Z](?=[.,;)。]?(?:$|\n)|[.,;)] |。| (?:because|since|as|or|and)\b))"
)
GIVES_UP = re.compile(
    r"\b(?:can ?not|can't|unable to|not able to|impossible to|not possible to|no way to|hard to|difficult to)"
    r" (?:be |\w+ly )?(?:answer|determin|tell|read|see|view|say|help|assist|identif|provid|decid"
    r"|choos|make out)"
    r"|\b(?:sorry|not sure|unsure|unclear|don't know|do not know|not enough information|insufficient)\b"
    r"|\bnone of (?:the|these|them)\b|\bnot (?:among|one of) the\b|\bnot (?:listed|an option)\b"
    r"|无法|抱歉|不确定|都不",
    re.I,
)
_DENIES = re.compile(
    r"\b(?:not|never|neither|nor|cannot|no|wrong|incorrect|false|unlike|except|if|whether|either|might|could"
    r"|may|unlikely|eliminat\w+|rul(?:e|ed|es|ing) out)\b|n't\b|不|错误|排除|如果",
    re.I,
)
_SETS_ASIDE = re.compile(
    r"\b(?:not|than|instead of|unlike|followed by|ahead of|behind)(?: the| an?)? $", re.I
)
_NOT_THE_ANSWER = re.compile(
    r"^(?:if|whether)\b|\b(?:not|wrong|incorrect|might|may|second|next|runner.up|(?:an)?other|tempting)\b"
    r"|n't\b|不|错误|排除|如果|其次",
    re.I,
)
_PLANS = re.compile(
    r"\b(?:let's|let me|let us|need to|will (?:check|look)|consider|start(?:ing)? with)\b", re.I
)
_CONCLUDES = re.compile(
    r"(?:therefore|thus|hence|so|overall|in (?:conclusion|summary|short)|it (?:has to|must) be"
    r"|(?:that|this) (?:leaves|means|matches|corresponds))\b|所以|因此|综上|故",
    re.I,
)
_DANGLES = re.compile(r"(?:[,:;(=+]|\b(?:the|an?|is|are|was|of|and|or|but|to|at|so|with|than|that|which))\Z")
_NUMBERED = re.compile(r"^\d{1,2}[.)] (?=\w)", re.M)
_NUMBER = re.compile(r"(?<![\w.])(\d+)(?:\.\d+)?")
_STATES = re.compile(
    r"(?:\b(?:is|are|was|were|be|equals)|[=:是为])\s?(?:(?:about|around|approximately|roughly) )?[-\"(]?$"
)
_OPERATOR_BEFORE = re.compile(r"(?:[+×÷]|[\d°)] ?[-/]) ?$")
_OPERATOR_AFTER = re.compile(r" ?(?:[+×÷^]|[-/] ?[\d\\√(])")
_BRACKETED = re.compile(r"\([A-Z]\)|[A-Z] \(|(?:(?<=[Oo]ption )|(?<=选项)|(?<=选项[是为]))[A-Z]")


def read_stated_label(text: str, choices: ChoiceFinder) -> str | None:
    """As in "So the angle is (C) 120°": the one label that is stated, if nothing later goes against it."""
    letters, end = set(), 0
    for statement in STATEMENT.finditer(text):
        if not _BRACKETED.match(text, statement.end()):
            continue
        reading = read_opening(text[statement.end() : statement.end() + 300], choices)
        before = text[max(statement.start() - 200, 0) : statement.start()]
        clause = _CLAUSE_END.split(_SENTENCE_END.split(before)[-1])[-1]
        if not reading or not ENDS.match(reading.rest) or _NOT_THE_ANSWER.search(clause):
            return None
        letters.add(reading.letter)
        end = statement.end()
    if not letters or _gives_up(text[end:], choices):
        return None
    later = _SENTENCE_END.split(text[end:])[1:]
    return _only(letters.union(*(_affirmed(sentence, choices) for sentence in later)))


def read_prose(text: str, choices: ChoiceFinder) -> str | None:
    """The one choice that the reply affirms, or the one that its concluding sentence does."""
    sentences = [part for part in _SENTENCE_END.split(_NUMBERED.sub("", text)) if part]
    if not sentences or _DANGLES.search(text[-8:]):
        return None
    named = [_affirmed(sentence, choices) for sentence in sentences]
    last = sentences[-1]
    is_finished = len(sentences) == 1 or last.rstrip("\"')")[-1:] in (".", "!", "。")
    if _CONCLUDES.match(last) and named[-1]:
        return _only(named[-1])
    if not is_finished or _gives_up(text, choices) or not (named[0] or named[-1]):
        return None
    letter = _only(set().union(*named))
    if letter and not named[-1]:
        # Named at the start alone: it may be a step on the way to something else.
        later = text[len(sentences[0]) :]
        if _CONCLUDES.match(last) or (_is_number(choices.texts[letter]) and _NUMBER.search(later)):
            return None
    return letter


def _only(letters: set[str | None]) -> str | None:
    return next(iter(letters)) if len(letters) == 1 else None


def _is_number(words: str) -> bool:
    return bool(re.fullmatch(r"[-+€£¥]?[\d.]+%?", words))


def _blanked(text: str, mentions: list[Mention]) -> str:
    """The text without the choices' own words, which may hold a "not" or a comma."""
    characters = list(text)
    for start, end, _ in mentions:
        characters[start:end] = "_" * (end - start)
    return "".join(characters)


def _gives_up(text: str, choices: ChoiceFinder) -> bool:
    return bool(GIVES_UP.search(text) and GIVES_UP.search(_blanked(text, choices.mentions(text))))


def _affirmed(sentence: str, choices: ChoiceFinder) -> set[str | None]:
    """The choices that a sentence puts forward. None among them stands for one that can't be told."""
    if len(sentence) > 2000:
        return {None}
    spelt = choices.mentions(sentence)
    frame = _blanked(sentence, spelt)
    found = [each for each in spelt if _is_the_figure(each, sentence, frame, choices)]
    for label in _LABELLED.finditer(frame):
        start = label.start("bare") if label["bare"] else label.start()
        if label["bare"] and choices.hold_letters:
            # "The nearest is A" may mean choice A or "Gate A", so it counts only where the two agree.
            is_own = label["bare"].lower() in choices.texts.get(label["bare"], "").split()
            found.append(Mention(start, label.end(), label["bare"] if is_own else None))
        elif reading := read_opening(sentence[start : start + 300], choices):
            found.append(Mention(start, label.end(), reading.letter))
    if not found:
        return set()
    if sentence.endswith("?") or _PLANS.search(frame) or GIVES_UP.search(frame):
        return {None}
    cuts = [0, *(cut.end() for cut in _CLAUSE_END.finditer(frame)), len(frame) + 1]
    affirmed = set()
    for start, _, letter in found:
        clause = frame[max(cut for cut in cuts if cut <= start) : min(cut for cut in cuts if cut > start)]
        if not _SETS_ASIDE.search(frame[max(start - 20, 0) : start]) and not _DENIES.search(clause):
            affirmed.add(letter)
        elif re.search(r"than(?: the| an?)? $", frame[max(start - 10, 0) : start]):
            # "Pears sold less than Plums" does not say which of the two was asked for.
            affirmed.add(None)
    return affirmed


def _is_the_figure(mention: Mention, sentence: str, frame: str, choices: ChoiceFinder) -> bool:
    """False for the 1 in "Shop 1 sold 7" and in "1 + 6", where the choices are numbers."""
    before = sentence[max(mention.start - 4, 0) : mention.start]
    if sentence[mention.start].isdigit() and (
        _OPERATOR_BEFORE.search(before) or _OPERATOR_AFTER.match(sentence, mention.end)
    ):
        return False
    if not _is_number(sentence[mention.start : mention.end]):
        return True

    def is_stated(start: int) -> bool:
        return bool(_STATES.search(sentence[max(start - 24, 0) : start]))

    others = list(_NUMBER.finditer(frame))
    if any(is_stated(other.start()) for other in others):
        return False
    sizes = {len(number[1]) for words in choices.texts.values() if (number := _NUMBER.search(words))}
    is_rivalled = any(len(other[1]) in sizes or other.start() > mention.start for other in others)
    return is_stated(mention.start) or not is_rivalled
