"""What a file's answers mean: letters, the choices' text, or positions from 0 or from 1.

One answer can fit several readings ("2" among the choices 2, 3, 4, 5), so the whole file decides.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from seedui.errors import SeeduiError
from seedui.items.item import LETTERS, plain_text

_LETTER = re.compile(r"(?:(?:choice|option)[ _]?)?\(?([a-z])[.):]?", re.IGNORECASE | re.ASCII)
_LABELLED = re.compile(r"\(?([A-Z])[.):] (.+)")
_POSITION = re.compile(r"([0-9]{1,2})(?:\.0)?")
_STRAIGHT = str.maketrans("‘’“”–—−", "''\"\"---")
_BASES = ("from 0", "from 1")
_BY_COLUMN = {
    "answerletter": ("letter",),
    "answertext": ("text",),
    "answerindex": _BASES,
    "answeridx": _BASES,
}


@dataclass(frozen=True, slots=True)
class KeyCell:
    text: str
    choices: tuple[str, ...]
    column: str
    lettered: bool
    """Whether the choices' columns are named by letter."""
    quoted: bool
    """Whether the file says that this is text and not a number."""


def is_withheld(key: str) -> bool:
    return key.strip().casefold() in ("", "?", "hidden", "nan", "-1", "[]", '[""]')


def truth_values(keys: Iterable[str]) -> tuple[str, str] | None:
    """How these keys write true and false, if they are nothing else."""
    found = {key.lower() for key in keys}
    return next((pair for pair in (("1", "0"), ("true", "false")) if found and found <= set(pair)), None)


def letter_in(key: str) -> str:
    """`B` for `b`, `(B)` or `Option B`, and otherwise ""."""
    return letter[1].upper() if (letter := _LETTER.fullmatch(key)) else ""


def names_choice(answer: KeyCell) -> bool:
    """In any of the ways that a file may use."""
    return bool(_readings(answer, None))


def read_keys(name: str, answers: Sequence[KeyCell], base: int | None) -> list[str | SeeduiError]:
    """Each answer's letter, or what is wrong with it. Raises where the whole file is ambiguous."""
    readings = [_readings(answer, base) for answer in answers]
    known = [each for each in readings if each]
    whole = [way for way in ("letter", "text", *_BASES) if known and all(way in each for each in known)]
    if whole:
        ways = [_choose(name, answers, readings, whole, base)]
    else:
        # A mixed file. A reading is in use if some row fits no other.
        ways = [way for way in ("letter", "text") if any(_only(each, way) for each in known)]
        if counted := [each for each in known if each.keys() <= set(_BASES)]:
            fitting = [way for way in _BASES if all(way in each for each in counted)]
            if not fitting:
                raise SeeduiError(
                    f"{name}: some numeric answers count from 0 and others from 1. Correct them, "
                    "or pass --key-base 0 or --key-base 1 to see which rows don't fit."
                )
            # Among letters or texts, a stray number is more likely a slip than a position.
            ways += fitting if base is not None else []
    return [_key(answer, each, ways) for answer, each in zip(answers, readings, strict=True)]


def _only(readings: dict[str, int], way: str) -> bool:
    return readings.keys() - set(_BASES) == {way}


def _loose(text: str) -> str:
    """Without the case, quotes and dashes that a word processor changes."""
    return text.casefold() if text.isascii() else text.casefold().translate(_STRAIGHT)


def _readings(answer: KeyCell, base: int | None) -> dict[str, int]:
    text, found = plain_text(answer.text), {}
    choices = [plain_text(choice) for choice in answer.choices]
    if letter := _LETTER.fullmatch(text):
        found["letter"] = LETTERS.index(letter[1].upper())
    elif labelled := _LABELLED.fullmatch(text):
        at = LETTERS.index(labelled[1])
        if choices[at : at + 1] == [labelled[2]]:
            found["letter"] = at
    alike = {choice for choice in choices if _loose(choice) == _loose(text)}
    if text and (text in alike or len(alike) == 1):
        found["text"] = choices.index(text if text in alike else alike.pop())
    if position := _POSITION.fullmatch(text):
        found |= {way: int(position[1]) - n for n, way in enumerate(_BASES) if base in (None, n)}
    allowed = _BY_COLUMN.get(answer.column.replace("_", ""), found)
    return {way: at for way, at in found.items() if way in allowed and 0 <= at < len(choices)}


def _choose(
    name: str, answers: Sequence[KeyCell], readings: list[dict[str, int]], ways: list[str], base: int | None
) -> str:
    """One of the readings that fit every row."""

    def agree(one: str, other: str) -> bool:
        return all(each[one] == each[other] for each in readings if each)

    first, *others = ways
    if not others or any(agree(first, other) for other in others if base is None):
        return first
    if first == "letter":
        if agree(first, others[0]) or all(answer.lettered for answer in answers):
            return first
        raise SeeduiError(
            f"{name}: each answer could be a choice's letter or its text, and the two differ. "
            "Rename the column to answer_letter or answer_text."
        )
    if base is not None:
        return _BASES[base]
    if first == "text":
        if all(answer.quoted for answer in answers):
            return first
        raise SeeduiError(
            f"{name}: each answer could be a choice's text or its position, and the two differ. "
            "Rename the column to answer_text, or pass --key-base 0 or --key-base 1."
        )
    raise SeeduiError(
        f"{name}: the answers are numbers that could count the first choice as 0 or as 1. "
        "Pass --key-base 0 or --key-base 1, or write them as letters."
    )


def _key(answer: KeyCell, readings: dict[str, int], ways: list[str]) -> str | SeeduiError:
    found = {readings[way] for way in ways if way in readings}
    text, last = answer.text.strip()[:60], LETTERS[len(answer.choices) - 1]
    if len(found) > 1:
        letters = " or ".join(LETTERS[at] for at in sorted(found))
        return SeeduiError(f'the answer "{text}" could mean {letters}. Write all answers in one way.')
    if found and answer.choices[at := found.pop()].strip():
        return LETTERS[at]
    if not text:
        return SeeduiError("it has no answer. Fill in the key, or remove the row.")
    fix = "Correct the cell"
    if len(text) == 1 and text.upper() in LETTERS:
        if text.upper() <= last:
            return SeeduiError(
                f'the answer "{text}" is an empty choice. Correct the cell or fill in the choice.'
            )
        fix += f" or add a choice {text.upper()}"
    elif readings:
        fix += ", or pass --key-base if it is a position"
    return SeeduiError(f'the answer "{text}" is not one of A to {last}, or the text of a choice. {fix}.')
