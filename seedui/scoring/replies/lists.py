"""Reads the list that a reply commits to: of choices, or typed. Nothing here sees the key."""

import re
from collections.abc import Sequence

from seedui.items import LETTERS, plain_text
from seedui.items.numerals import narrowed
from seedui.scoring.replies.announcements import ASIDE, announcements, body
from seedui.scoring.replies.prose import GIVES_UP
from seedui.scoring.replies.typed import LONGEST_ANSWER

_BULLET = r"(?:\d{1,2}[.)]|[-*•]) "
_LINES = re.compile(
    rf"(?:\A|(?<=:)|(?<=:\*\*))\n{{0,2}}(?:(?:{_BULLET}|\(?[A-Z][.)] )[^\n]{{1,200}}(?:\n|\Z)){{2,26}}"
)
_ANNOUNCES = re.compile(
    r"\b(?:answers|(?:correct|right|final) (?:options?|choices?|statements?|ones)|order|ranking)"
    r"(?: (?:is|are)\b:?|\*{0,2}:)",
    re.I,
)
_FILLER = re.compile(
    r"[\s,;、>→/&+*$`\"'()\[\]{}]|[-=]+>|\\(?:to|rightarrow)\b|\\|和|选项"
    r"|(?i:\b(?:and|then|both|only|options?|choices?|followed by|(?:is|are) (?:correct|true|right))\b)"
)
_ENDS = re.compile(r"\Z|[.!。](?:\W*\Z| (?![A-Z][.),]))|(?i:(?:but )?not|because|since|as)\b")


def read_list(reply: str, *, cut_off: bool) -> str | None:
    said = _committed(reply, cut_off=cut_off)
    answer = plain_text(ASIDE.split(said)[0].replace("**", "")).strip("$` ")
    return answer if 0 < len(answer) <= LONGEST_ANSWER else None


def read_letters(reply: str, choices: Sequence[str], *, cut_off: bool) -> list[str]:
    """In the reply's order, each once. None where it hedges, or names anything but choices."""
    return letters_in(_committed(reply, cut_off=cut_off)[:2000], choices)


def letters_in(text: str, choices: Sequence[str]) -> list[str]:
    letters = LETTERS[: len(choices)]
    own = {letter: plain_text(narrowed(each)) for letter, each in zip(letters, choices, strict=True)}
    if re.fullmatch(r"[a-z](?:[ ,;>]+[a-z])*\.?", text):
        text = text.upper()
    # The longest first, so that "red wine" is not read as "red".
    texts = sorted(
        ((re.escape(each), at) for at, each in own.items() if each), key=lambda pair: -len(pair[0])
    )
    forms = [
        *((rf"{letter}[.):]?\**\s*\(?(?i:{each})(?!\w)", letter) for each, letter in texts),
        *((rf"(?i:{each})(?!\w)", letter) for each, letter in texts if not re.fullmatch("[A-Za-z]", each)),
        (rf"[{letters}]+(?![A-Za-z\d])", ""),
    ]
    found, at = "", 0
    while not (found and _ENDS.match(text, at)):
        for pattern, letter in forms:
            if named := re.compile(pattern).match(text, at):
                found += letter or named[0]
                break
        if not (step := named or _FILLER.match(text, at)):
            return []
        at = step.end()
    return list(dict.fromkeys(found))


def _committed(reply: str, *, cut_off: bool) -> str:
    """What it announces last, else its last line. A list of lines after a colon counts as one line."""
    text = _ANNOUNCES.sub("answer is:", body(reply))
    text = _LINES.sub(_as_line, text).strip()
    if found := announcements(text, cut_off=cut_off):
        return found[0].text
    last = text.rpartition("\n")[2]
    return "" if cut_off or GIVES_UP.search(last) else re.split(r"(?<=[a-z]{2}): ", last)[-1]


def _as_line(lines: re.Match[str]) -> str:
    parts = (re.sub(f"^{_BULLET}", "", line).rstrip(".") for line in lines[0].strip("\n").split("\n"))
    return " " + ", ".join(parts) + ("\n" if lines[0].endswith("\n") else "")
