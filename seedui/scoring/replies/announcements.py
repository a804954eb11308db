"""What all readers of typed answers share: a reply's sentences, and where it says that an answer follows.

Every pattern here and in those readers looks at a bounded stretch, so reading takes time in step with length.
"""

import re
from itertools import takewhile
from typing import NamedTuple

from seedui.items.item import IMAGE_MARK
from seedui.items.numerals import narrowed
from seedui.scoring.replies.final import final_text

LONGEST_PASSAGE = 20_000
"""In characters. An answer is near a reply's end, and a model that is stuck can write megabytes."""
SHORT = 5
"""In words. A longer text may be a sentence around the answer."""

BOLD = re.compile(r"\*\*((?:[^*\n]|\*(?!\*)){1,200}+)\*\*")
CONCLUDES = re.compile(
    r"\W{0,9}(?:therefore|thus|hence|so|overall|finally|in (?:conclusion|summary|short|total))\b"
    r"|所以|因此|综上",
    re.I,
)
ASIDE = re.compile(r",? (?:because|since|as there|which (?:is|are) the)\b|, (?:as|with|based|where)\b", re.I)
_NO_BREAK = "\u00a0"
_WINDOW = 1000
_MOST_ANNOUNCEMENTS = 20
_ANNOUNCES = re.compile(
    r"(?P<box>\\(?:boxed|fbox) ?\{)"
    r"|(?P<field><(?:final[_ ]?)?answer>|<\|begin_of_box\|>"
    r"|(?:\banswer(?: \([^()\n]{1,100}\))?|答案)[*\"']{0,2} ?:|^[#* ]{0,9}(?:final )?answer\*{0,2} ?$)"
    r"|\b(?:answer(?: (?:to|for) (?:the|this|your) question)?|final (?:value|result))"
    r" (?:is|(?:would|should|must|will) be)\b"
    r"(?! (?:\w+ly )?(?:grounded|based|supported|derived|found|taken|shown|read|written)\b):?|答案[是为]:?",
    re.I | re.M,
)
_NOT_MEANT = re.compile(
    r"\b(?:wrong|incorrect|previous|earlier|initial|detailed"
    r"|(?:if|whether|got|get|find|at|of|for) (?:the|this|my)) \Z",
    re.I,
)
_PLACEHOLDER = re.compile(r"\W*(?:\[answer\]|<answer>|your answer)", re.I)
_CLOSES = re.compile(r"\n|</(?:final[_ ]?)?answer>|<\|end_of_box\|>", re.I)
_OPENING = re.compile(r"(?:\s|\*\*(?=\s)|\\\[|\$\$|(?<=\n)> )*")
_BULLET = re.compile(r"[-*•] ")
_NEXT_BOX = re.compile(r"\}[$ ]{0,3}(,|,? ?and|,? ?or)[$ ]{0,3}\\boxed\{")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[DM]r\.)(?<!\bMrs\.) (?=[A-Z*])|(?<=。)|\n")
_WRAPPER = re.compile(r"\\(?:text(?:bf|it|rm)?|math(?:bf|rm|it))\s?\{([^{}]*)\}")
_INSTRUCTION = re.compile(r"\n[ \t]*\* [^\n]*\b(?:answer|instructions|allowed|terms)\b[^\n]*")
_ASKING = {"what", "which", "many", "much", "does", "there", "that", "this", "have"}


class Announcement(NamedTuple):
    text: str
    is_field: bool
    """After "ANSWER:" or in a box, where all of the text is the answer. Else it is the rest of a sentence."""


def body(reply: str) -> str:
    text = _WRAPPER.sub(r"\1", narrowed(final_text(reply)[-LONGEST_PASSAGE:]))
    return "\n".join(" ".join(line.split()) for line in text.split("\n")).strip()


def asked(question: str) -> str:
    """Without its images' marks, and the listed instructions on format that some benchmarks add."""
    return _INSTRUCTION.sub("", IMAGE_MARK.sub("", question)).strip()


def sentences(text: str) -> list[str]:
    """None ends inside a bold phrase."""
    joined = BOLD.sub(lambda bold: bold[0].replace(". ", f".{_NO_BREAK}"), text)
    return [sentence.replace(_NO_BREAK, " ") for sentence in _SENTENCE_END.split(joined) if sentence]


def is_short(text: str) -> bool:
    return "\n" not in text and sum(word != "=" for word in text.split()) <= SHORT


def takes_up(sentence: str, question: str) -> bool:
    """Whether a sentence repeats half of the question's longer words, as an answer to it tends to."""
    wanted, said = (set(re.findall(r"[a-z]{4,}", each.lower())) - _ASKING for each in (question, sentence))
    return 2 * len(wanted & said) >= max(len(wanted), 1)


def announcements(text: str, *, cut_off: bool) -> list[Announcement]:
    """The last first. One that runs up to the token cap may lack its end, and is left out."""
    if "\\boxed" in text:
        # Boxes in a row hold one answer between them.
        text = _NEXT_BOX.sub(
            lambda joint: f"{joint[1]} " if "," in joint[1] else f" {joint[1].strip()} ", text
        )
    found = []
    for marker in list(_ANNOUNCES.finditer(text))[-_MOST_ANNOUNCEMENTS:]:
        before, after = text[max(marker.start() - 24, 0) : marker.start()], text[marker.end() :][:_WINDOW]
        if _NOT_MEANT.search(before) or _PLACEHOLDER.match(after):
            continue
        rest = _OPENING.sub("", after, count=1)
        opens_line = "\n" in after[: len(after) - len(rest)]
        said = _boxed(rest) if marker["box"] else _line(rest, opens_line)
        is_field = bool(marker["box"] or marker["field"])
        if not is_field:
            said = next(iter(sentences(said)), "")
        if said.strip("*$ ") and not (cut_off and rest.endswith(said) and not _CLOSES.search(rest)):
            found.append(Announcement(_outside_open_bold(said.strip()), is_field))
    return found[::-1]


def _line(text: str, opens_line: bool) -> str:
    """The first line, with what it introduces. A list is one line."""
    first, *others = (line.strip() for line in _CLOSES.split(text))
    if opens_line and _BULLET.match(first):
        return ", ".join(line[2:] for line in takewhile(_BULLET.match, (first, *others)))
    if first.rstrip("*").endswith(":") and (rest := _OPENING.sub("", "\n".join(others), count=1)):
        return _line(rest, opens_line=True)
    return first


def _outside_open_bold(said: str) -> str:
    """In `**Answer: 12** in all`, the answer ends with the bold that the announcement began."""
    return (
        said.partition("**")[0] if said.count("**") % 2 and not re.search(r"^\*\*|\*\*[\d(]", said) else said
    )


def _boxed(text: str) -> str:
    depth = 1
    for brace in re.finditer(r"(?<!\\)[{}]", text):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[: brace.start()]
    return ""
