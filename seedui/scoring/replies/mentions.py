"""Where a reply names a choice, by its label or its words: `(B)`, `b.`, `Option B: Pears` or `Pears`."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from seedui.items import LETTERS, plain_text

BOX = "\x02"
"""Stands where a box or an answer tag opened."""

_BOXED = re.compile(r"\\(?:boxed|fbox) ?\{|<(?:final[_ ]?)?answer>|<\|begin_of_box\|>", re.I)
_ENDING_TAG = re.compile(r"</(?:(?:final[_ ]?)?answer|p|div|li)>|<br ?/?>|<\|\w{1,20}\|>", re.I)
_MARKUP = re.compile(
    r"</?(?:b|i|u|p|em|div|li|span|code|strong|mark|conclusion|output|result|response|solution)>"
    r"|\\(?:text(?:bf|it|rm)?|math(?:bf|rm|it|sf)|left|right|displaystyle)(?![a-z])"
    r"|\\[()\[\]]|\\(?=[%$&])|[*`${}\u200b\ufeff]|(?<!\w)_++|(?<!_)_++(?!\w)|(?<=\d),(?=\d{3}(?!\d))"
)
_SPACES = re.compile(r"(?:[^\S\n]|\\[ ,;])+")
_PERCENT = re.compile(r"(?<=\d) ?(?:%|per ?cent\b)")
_DEGREES = re.compile(r" ?\^ ?\\circ\b")
_POINT_ZERO = re.compile(r"(?<![\d.])(\d++)\.0++(?!\.?\d)")
_RANGE = re.compile(r"(?<=[\d%]) - (?=\d)")
_WITH_UNIT = re.compile(r"[€£¥]?(-?\d[\d.]*)[^\d]{0,12}")
# "one" is left out: it is a pronoun more often than a number.
_COUNTS = ("zero", "", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNT = re.compile(rf"(?<![\w-])(?:{'|'.join(filter(None, _COUNTS))})(?![\w-])", re.I | re.A)
_LOOKALIKES = str.maketrans("’‘“”−–—İ【】「」", '\'\'""---I[]""', BOX)

# Choices that are also everyday words count only where they stand alone.
_EVERYDAY = frozenset({"yes", "no", "none", "all", "both", "other", "one", "it", "in", "on", "or", "us"})
_STANDS_ALONE = re.compile(r" ?(?:$|[\n.,;:!)\]\"。]|- )")
_OPENS = re.compile(r"(?:^|[\n:(\"]|[.,] |\b(?:is|so)) ?$")

WORD_END = r"(?![A-Za-z0-9\u00c0-\u024f])"

_LEAD_IN = re.compile(
    rf"(?:[\s:=>#\"'{BOX}]|-(?!\d)|, |选项|[\[(<]?letter[\])>](?= ?[A-Z]\b)"
    r"|(?:the|option|choice|letter|clearly|probably|definitely|most|likely|therefore|thus|then|indeed|actually"
    r"|still|simply|obviously|approximately|about|around|roughly)\b)",
    re.I,
)
_LABEL = re.compile(
    rf"(?P<open>[(\[<]{{1,2}} ?['\"]?(?:[Oo]ption )?)?(?P<letter>[A-Za-z]){WORD_END}"
    r"(?!['\-.&][A-Za-z](?:[a-z.]|\b(?<![A-Z]))|\+)"
    r"(?P<close>['\"]? ?[)\]>]{1,2}[.:]?|['\"]?[.:](?!\d)|['\"])?"
)
_BEFORE_TEXT = re.compile(r"(?:[ ,:(\"']|-(?!\d)){0,4}")
# What follows the letter A, and never the article.
_AFTER_A_LETTER = re.compile(
    r" (?:because|since|as|is|was|and|or|but|which|with|for|based|given|due|according|here|then|not|seems"
    r"|fits|matches|would|should|must|[A-Z]\b)\b"
)
_JOINER = re.compile(
    r"[)\]\"']? ?(?:[,;] ?)?\(?(?:(?P<either>or\b|/|或者?)|and/or\b|and\b|&|\+|、|和|与)?"
    r"(?: (?:maybe|possibly|perhaps|also))? ?(?:[Oo]ption |选项)?"
)
_LIST_GOES_ON = re.compile(r"[)\]\"']? ?(?:$|[\n.,;/&、。和或]|(?:and|or|are|both)\b|[A-Z]\b)")
REJECTS = re.compile(
    r"[)\"']? ?(?:\?|[-:] ?(?:incorrect|wrong|no\b)|(?:is|was) (?:not|wrong|incorrect)\b|isn't|only if"
    r"|(?-i:if)\b|不)",
    re.I,
)
ENDS = re.compile(r"[)\]\"'.,;!。 ]*(?:$|\n)|[)\]\"']?[.。] ")


def clean(text: str) -> str:
    """One spelling for what reads the same. Lower-casing the result keeps its length."""
    text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    text = _ENDING_TAG.sub("\n", _BOXED.sub(BOX, text))
    text = _SPACES.sub(" ", _MARKUP.sub("", text))
    text = _RANGE.sub("-", _POINT_ZERO.sub(r"\1", _DEGREES.sub("°", text)))
    text = _COUNT.sub(lambda word: str(_COUNTS.index(word[0].lower())), _PERCENT.sub("%", text))
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def _joins(character: str) -> bool:
    # Chinese and Japanese put no space between words.
    return character.isalnum() and character < "\u2e80"


def _is_whole(text: str, start: int, end: int) -> bool:
    """Whether text[start:end] is not part of a longer word, number or range."""
    before, after = text[max(start - 2, 0) : start].rjust(2), text[end : end + 2].ljust(2)
    first, last = text[start], text[end - 1]
    if _joins(first) and (_joins(before[1]) or (before[1] == "-" and _joins(before[0]))):
        return False
    if _joins(last) and (_joins(after[0]) or (after[0] == "-" and _joins(after[1]))):
        return False
    if first.isdigit() and (before[1] in "-." or (before[1] in ",:/" and before[0].isdigit())):
        return False
    return not (last.isdigit() and after[0] in ".,:/" and after[1].isdigit())


class Mention(NamedTuple):
    start: int
    end: int
    letter: str | None
    """None where the words fit two choices that differ."""


class ChoiceFinder:
    """An item's choices, to be looked for in cleaned text."""

    def __init__(self, choices: Sequence[str]) -> None:
        self.letters = LETTERS[: len(choices)]
        self.texts = {
            letter: " ".join(clean(choice).lower().split()).rstrip(".。")
            for letter, choice in zip(self.letters, choices, strict=False)
        }
        as_typed = dict(zip(self.letters, map(plain_text, choices), strict=False))
        spellings: dict[str, list[str]] = {}
        for letter, text in self.texts.items():
            spellings.setdefault(text, []).append(letter)
        for letter, text in self.texts.items():
            short = re.sub(r"^(?:the|an?) (?=\w\w)", "", text)
            joined = (re.sub(r"(?<=[a-z])[ -](?=[a-z])", joint, short) for joint in " -")
            for other in {short, *joined} - {*self.texts.values()}:
                spellings.setdefault(other, []).append(letter)
        self.hold_letters = sum(bool(re.search(r"(?:^| )[A-Za-z]$", text)) for text in as_typed.values()) > 1
        self.are_small_letters = all(re.fullmatch(r"\(?[a-z]\)?", text) for text in as_typed.values())
        self._longest_first = [
            (text, letters[0] if len({as_typed[each] for each in letters}) == 1 else None)
            for text, letters in sorted(spellings.items(), key=lambda entry: -len(entry[0]))
            if text
        ]

    def opening(self, text: str) -> Mention | None:
        """The choice whose words the text begins with."""
        lower = text.lower()
        for words, letter in self._longest_first:
            if lower.startswith(words) and self._fits(lower, 0, words):
                return Mention(0, len(words), letter)
        if number := re.match(r"(-?\d++(?:\.\d+)?)(?=\.?(?:$|\n))", lower):
            # "9.5" alone, for the choice "9.5%" or "9.5 km".
            units = {letter: _WITH_UNIT.fullmatch(words) for letter, words in self.texts.items()}
            if fitting := [letter for letter, found in units.items() if found and found[1] == number[1]]:
                return Mention(0, number.end(), fitting[0] if len(fitting) == 1 else None)
        return None

    def mentions(self, text: str) -> list[Mention]:
        """Every place that spells out a choice. "North" inside the choice "North East" is not one."""
        lower = text.lower()
        taken = bytearray(len(lower))
        found = []
        for words, letter in self._longest_first:
            start = -1 if len(words) == 1 and _joins(words) and words.isalpha() else lower.find(words)
            while start >= 0:
                end = start + len(words)
                if not any(taken[start:end]) and self._fits(lower, start, words):
                    taken[start:end] = b"\1" * len(words)
                    found.append(Mention(start, end, letter))
                start = lower.find(words, end)
        return sorted(found, key=lambda mention: mention.start)

    @staticmethod
    def _fits(lower: str, start: int, words: str) -> bool:
        end = start + len(words)
        if words in _EVERYDAY:
            return bool(_STANDS_ALONE.match(lower, end) and _OPENS.search(lower[max(start - 5, 0) : start]))
        return _is_whole(lower, start, end)


class LeadingChoice(NamedTuple):
    letter: str | None
    """None where the text names several choices, one that is not on offer, or one by a wrong label."""
    rest: str
    labelled: bool = False


def read_opening(text: str, choices: ChoiceFinder) -> LeadingChoice | None:
    """The choice that the text begins with, if any."""
    first = None
    while not (first := _read_one(text, choices)) and (lead_in := _LEAD_IN.match(text)):
        text = text[lead_in.end() :]
    if not first:
        run = re.match(r"[(\[]?([A-Z]{2,})\b", text)
        return LeadingChoice(None, "") if run and set(run[1]) <= set(choices.letters) else None
    joiner = _JOINER.match(first.rest)
    if joiner and joiner[0] and (second := _read_one(first.rest[joiner.end() :], choices)):
        is_listed = joiner["either"] or _LIST_GOES_ON.match(second.rest)
        # Only a word or a comma makes a list of two choices' texts; two labels need no more than a space.
        if second.letter not in (None, first.letter) and is_listed and (second.labelled or joiner[0].strip()):
            return LeadingChoice(None, second.rest, first.labelled)
    return first


def _read_one(text: str, choices: ChoiceFinder) -> LeadingChoice | None:
    spelt = choices.opening(text)
    label = _LABEL.match(text)
    # Where the choices are the panels (a) to (d), "(b)" is a choice's text and "(B)" a label.
    if spelt and label and choices.are_small_letters and label["letter"].islower():
        label = None
    if spelt and not (label and spelt.end <= label.end() and label["letter"].upper() in choices.letters):
        return LeadingChoice(spelt.letter, text[spelt.end :])
    if not label:
        return None
    letter, rest = label["letter"].upper(), text[label.end() :]
    gap = _BEFORE_TEXT.match(rest)
    words = rest[gap.end() :] if gap else rest
    own = choices.texts.get(letter)
    if own and words.lower().startswith(own) and (found := choices.opening(words)) and found.end == len(own):
        return LeadingChoice(letter, words[len(own) :], labelled=True)
    may_be_a_word = label["letter"] in "AaIi" and not label["close"] and re.match(r" \w", rest)
    if may_be_a_word and not _AFTER_A_LETTER.match(rest):
        return None
    other = choices.opening(words)
    if other and not (other.end == 1 and words[0].isalpha()) and ENDS.match(words, other.end):
        return LeadingChoice(None, words[other.end :], labelled=True)
    return LeadingChoice(letter if letter in choices.letters else None, rest, labelled=True)
