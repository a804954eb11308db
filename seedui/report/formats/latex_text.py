"""Any text, made safe for pdfLaTeX."""

import re
import unicodedata

from seedui.report.document import ABOVE, BELOW, one_line

SMALL = r"\fontsize{8}{9.5}\selectfont"
NARROW = 12
"""How many letters the narrowest cell of words holds."""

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
    "“": "{``}",
    "”": "{''}",
    "≥": r"$\geq$",
    ABOVE: r"$\uparrow$",
    BELOW: r"$\downarrow$",
}
_TRANSLATION = str.maketrans(_SPECIAL)
# With no cost where a name has a joint, and at some cost anywhere else.
_JOINT, _SPLIT = r"\allowbreak{}", r"\penalty900{}"
_PIECE = re.compile(r"[^-_/ ]*(?:[-_/]+| +|$)")


def escape(text: str, room: int = 20) -> str:
    """A word of more than `room` letters can break anywhere, as a model's name may have to."""
    return "".join(_piece(piece, room) for piece in pieces(text))


def pieces(text: str) -> list[str]:
    """Each ends where a line may: at a space, a hyphen, an underscore or a slash."""
    return list(filter(None, _PIECE.findall(unicodedata.normalize("NFC", one_line(text)))))


def letters(text: str) -> int:
    """How many it prints as, where a character that pdfLaTeX lacks prints as its code."""
    return sum(len("[U+0000]") if ord(char) > 0x17F and char not in _SPECIAL else 1 for char in text.strip())


def _piece(text: str, room: int) -> str:
    is_long = letters(text) > room
    escaped = _SPLIT.join(char.translate(_TRANSLATION) for char in text) if is_long else plain(text)
    return escaped + _JOINT if text[-1] in "_/" else escaped


def plain(text: str) -> str:
    """For one line that never breaks."""
    return "-{}-".join(part.translate(_TRANSLATION) for part in text.split("--"))


def stand_ins(body: str) -> str:
    """pdfLaTeX stops at a character that it has no glyph for. With these lines it prints that one's code."""
    return "".join(
        f"\\ifcsname u8:\\detokenize{{{char}}}\\endcsname\\else"
        f"\\expandafter\\gdef\\csname u8:\\detokenize{{{char}}}\\endcsname{{[U+{ord(char):04X}]}}\\fi\n"
        for char in sorted(set(body))
        if not char.isascii()
    )
