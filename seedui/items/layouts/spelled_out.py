"""Choices that are written out with their letters, inside a question or at the start of each choice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from seedui.items.item import LETTERS

_LEAD_IN = re.compile(
    r"(?:(?:^|(?<=[\n.?!？。]))[ \t]*(?:options|choices|the choices are listed below|选项)[ \t]*[:：]"
    r"|select from the following choices[.:])\Z",
    re.IGNORECASE,
)
_INSTRUCTION = re.compile(r"(?i)\n\s*(?:please )?(?:answer|respond|reply)\b.*\bletter\b.*\Z")
_PREAMBLE = re.compile(r"\AHint: Please answer the question .*\nQuestion: ")
_LABELS = (r"\({}\)[ \t]*", r"{}\.[ \t]+", r"{}\)[ \t]*", r"{}:[ \t]*")
_TIGHT_LABELS = (r"{}[.．、：][ \t]*", r"（{}）[ \t]*")
_LINE, _INLINE = r"\n[ \t]*", r"(?:,[ \t]*|[ \t\n])"


@dataclass(frozen=True)
class Lifted:
    question: str
    choices: tuple[str, ...]


def lift(question: str) -> Lifted | None:
    """The question without the list of choices that it ends in, or None unless that list is certain.

    The list has a line for each choice, or follows a word such as "Options:". Only a request for a
    letter may come after it, and that goes too.
    """
    if "B" not in question:
        return None
    text = _INSTRUCTION.sub("", question.replace("\r\n", "\n").strip()).rstrip()
    for label in _LABELS:
        for before in (_LINE, _INLINE):
            marks = _marks(text, before + label)
            if len(marks) < 2:
                continue
            ends = [*(mark.start() for mark in marks[1:]), len(text)]
            choices = [text[mark.end() : end].strip() for mark, end in zip(marks, ends, strict=True)]
            whole_stem = text[: marks[0].start()].rstrip()
            stem, lead_ins = _LEAD_IN.subn("", whole_stem)
            # MMStar writes the choices that an item lacks as pandas prints them.
            while len(choices) > 2 and choices[-1] == "nan":
                choices.pop()
            # A line after the last choice may be the question's, unless others run over lines too.
            ends_clearly = "\n" not in choices[-1] or (lead_ins and "\n" in "".join(choices[:-1]))
            is_list = lead_ins or (before == _LINE and all(each and "\n" not in each for each in choices))
            if stem.strip() and choices[-1] and ends_clearly and is_list:
                return Lifted(without_preamble(stem.strip()), tuple(choices))
    return None


def lift_loosely(question: str) -> Lifted | None:
    """Where the key is a letter, a list is expected, and one that follows a sentence's end will do."""
    text = _INSTRUCTION.sub("", question.replace("\r\n", "\n").strip()).rstrip()
    for start in reversed(list(re.finditer(r"(?:(?<=[?？。:：])|(?<=[.)）])\s|\n)\s*(?=[(（]?A\W)", text))):
        stem = _LEAD_IN.sub("", text[: start.start()].rstrip()).strip()
        choices = labelled_choices(text[start.end() :])
        if stem and choices and not re.search(r"[\n?？]", choices[-1]):
            return Lifted(without_preamble(stem), tuple(choices))
    return None


def labelled_choices(text: str) -> list[str]:
    """`2 m` and `3 m` for `A. 2 m;B.3 m`. Empty unless the text is such a list, with each letter once."""
    best: list[str] = []
    for label in (*_LABELS, *_TIGHT_LABELS):
        for before in (r"[;；,，\n]\s*", r"[;；,，\s]\s*"):
            marks = list(re.finditer(f"(?:^|{before})" + label.format("([A-Z])"), text))
            if marks and not marks[0].start() and LETTERS.startswith("".join(mark[1] for mark in marks)):
                ends = [*(mark.start() for mark in marks[1:]), len(text)]
                choices = [
                    text[mark.end() : end].strip().rstrip(";；").rstrip()
                    for mark, end in zip(marks, ends, strict=True)
                ]
                best = choices if all(choices) and len(choices) > max(1, len(best)) else best
    return best


def _marks(text: str, label: str) -> list[re.Match[str]]:
    """Where A, B and so on are, if each is there once, in order, and no letter is skipped."""
    marks = list(re.finditer(label.format("([A-Z])"), text))
    letters = "".join(mark[1] for mark in marks)
    start = letters.rfind("A")
    return marks[start:] if start >= 0 and LETTERS.startswith(letters[start:]) else []


def names_letters(question: str, choices: Sequence[str]) -> bool:
    """Whether the text ties choices to letters, so that another order would contradict it."""
    listed = "B" in question and any(len(_marks(f" {question}", _INLINE + label)) > 1 for label in _LABELS)
    return listed or without_labels(list(choices)) != list(choices)


def without_labels(choices: Any) -> Any:
    """`Red` and `Blue` for a list of `(A) Red` and `(B) Blue`. Anything else is returned as it is."""
    if isinstance(choices, list) and choices and str(choices[0]).startswith(("A", "(A")):
        for label in _LABELS:
            marks = [
                re.match(label.format(at), str(each)) for at, each in zip(LETTERS, choices, strict=False)
            ]
            if all(marks):
                return [mark.string[mark.end() :] for mark in marks if mark]
    return choices


def without_preamble(question: str) -> str:
    """MathVista's prompts start with a line on the form of the answer."""
    return _PREAMBLE.sub("", question)
