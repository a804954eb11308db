"""English number words as digits."""

import re

from seedui.items.numerals import SCALES

_UNITS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = {word: n for n, word in enumerate(_UNITS)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}

_SMALL = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_UNITS[1:10])}))?|{'|'.join(_UNITS)})\b"
_HUNDREDS = rf"(?:(?:{_SMALL}|a) hundred(?: (?:and )?{_SMALL})?|{_SMALL})"
_NUMBER = re.compile(
    rf"(?<![\w-])(?:{_HUNDREDS} (?:thousand|million|billion),? (?:and )?(?={_SMALL})){{0,3}}{_HUNDREDS}"
    r"(?: thousand)?(?![\w-])",
    re.I | re.A,
)
_COUNTS = re.compile(r"(?:^|\b(?:is|only|just|exactly|negative|minus|point) |\*\*)\Z", re.I)
_DECIMALS = re.compile(r"(?<=\d) point((?: \d+\b){1,9})")


def in_digits(text: str, *, in_prose: bool = False) -> str:
    """In prose, "one" is a pronoun more often than a number, and stays unless it plainly counts."""

    def digits(found: re.Match[str]) -> str:
        if in_prose and found[0].lower() == "one":
            before = text[max(found.start() - 12, 0) : found.start()]
            if not _COUNTS.search(before) or text.startswith(" of", found.end()):
                return found[0]
        return str(_value(found[0]))

    return _DECIMALS.sub(lambda found: "." + found[1].replace(" ", ""), _NUMBER.sub(digits, text))


def _value(words: str) -> int:
    total = group = 0
    for word in re.findall("[a-z]+", words.lower()):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in SCALES:
            total, group = total + group * SCALES[word], 0
        else:
            group += _VALUES.get(word, 0)
    return total + group
