"""Answers that are lists, as people, datasets and models write them."""

import re
from collections.abc import Iterable

from seedui.items.numerals import narrowed

_NUMBERING = re.compile(r"(?:^|(?<=[\s,;]))\d{1,2}[.)] (?=\S)")
_BETWEEN = re.compile(r"[,;|\n、>→]|(?<=\s)&(?=\s)|\b(?:and|then)\b", re.IGNORECASE)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_ARROW = re.compile(r"[-=]+>|\\(?:to|rightarrow)\b")
_ENCLOSED = re.compile(r"\\?[\[{(]([^\[\]{}()]*?)\\?[\]})]\.?")


def members(text: str) -> list[str]:
    """`a` and `b` for `a, b`, `a and b`, `a > b`, `1. a 2. b` or `["a", "b"]`."""
    text = _ARROW.sub(">", narrowed(text).strip())
    if enclosed := _ENCLOSED.fullmatch(text):
        text = enclosed[1]
    if re.match(r"1[.)] .+\s2[.)] ", text, re.DOTALL):
        text = _NUMBERING.sub(",", text)
    # `1,000, 2,000` has two members, and `100,200,300` three.
    if _BETWEEN.search(closed := _THOUSANDS.sub("", text)):
        text = closed
    return [member for part in _BETWEEN.split(text) if (member := part.strip(" \t\r\"'“”‘’"))]


def joined(parts: Iterable[str]) -> str:
    """As a list is stored: `A, C`."""
    parts = list(parts)
    return ("; " if any("," in part for part in parts) else ", ").join(parts)
