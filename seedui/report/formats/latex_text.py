"""Plain text as LaTeX, and how wide it will be."""

import re
import unicodedata

from seedui.report.document import ABOVE, BELOW, one_line

_SPECIAL = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    # In braces, or a row or an item that starts with one would take it for an option.
    **{char: f"{{{char}}}" for char in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"{\ttfamily\char34}",
    "`": r"\textasciigrave{}",
    "−": "$-$",
    "–": "--",
    ABOVE: r"$\uparrow$",
    BELOW: r"$\downarrow$",
}
_TRANSLATION = str.maketrans(_SPECIAL)
_STAND_IN = 42
_LONG_WORD = 100
# With no cost where a name has a joint, and at some cost anywhere else.
_JOINT, _SPLIT = r"\allowbreak{}", r"\penalty900{}"
_PIECE = re.compile(r"[^-_/ ]*(?:[-_/]+| +|$)")


def escape(text: str, room: float = _LONG_WORD) -> str:
    """A word that may be wider than `room` points can break anywhere, as a model's name may have to."""
    pieces = filter(None, _PIECE.findall(unicodedata.normalize("NFC", one_line(text))))
    return "".join(_piece(piece, room) for piece in pieces)


def _piece(text: str, room: float) -> str:
    is_long = len(text) * _STAND_IN > room and width(text) > room
    escaped = _SPLIT.join(char.translate(_TRANSLATION) for char in text) if is_long else _plain(text)
    return escaped + _JOINT * (text[-1] in "_/")


def _plain(text: str) -> str:
    return "-{}-".join(part.translate(_TRANSLATION) for part in text.split("--"))


def width(text: str) -> float:
    """In points, erring high, for Computer Modern at 8 pt, which is wider than most papers' fonts."""
    return sum(map(_char_width, text))


def _char_width(char: str) -> float:
    if char in " .,:;()ilj":
        return 2.9
    if char.isdigit() and char.isascii():
        return 4.3
    if ord(char) > 0x17F and char not in _SPECIAL:
        return _STAND_IN
    if char in "MW":
        return 8.8
    return 4.8 if char.islower() and char not in "mw" else 7.1


def stand_ins(body: str) -> str:
    """pdfLaTeX stops at a character that it has no glyph for. With these lines it prints that one's code."""
    return "".join(
        f"\\ifcsname u8:\\detokenize{{{char}}}\\endcsname\\else"
        f"\\expandafter\\gdef\\csname u8:\\detokenize{{{char}}}\\endcsname{{[U+{ord(char):04X}]}}\\fi\n"
        for char in sorted(set(body))
        if not char.isascii()
    )
