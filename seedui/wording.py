"""How figures and messages read, in every format and on the page."""

import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from typing import Protocol

NOTHING = "–"
NO_INTERVAL = " A figure from one image, or a group's from one annotator, has no interval."
AT_LEAST = "≥ "
HOW_TO_GRADE = "Grade them on the Audit tab, or with the command “seedui judge” or “seedui grades”."
_ON_THE_PAGE = {
    "column": "You can choose the columns below.",
    "scorer": "You can choose how typed answers are scored below.",
    "key-base": "You can say below whether answers count from 0 or from 1.",
    "encoding": "Or choose its encoding below.",
    "allow-outside-paths": "",
    "skip-bad": "",
    "where": "You can choose the rows below.",
    "data": "",
    "state": "",
    "backup": "",
}
_REWORDED = {
    r" \(--[a-z-]+\)": "",
    r"Give --(column|where) one of": "Choose one of",
    r"pass --scorer exact": "choose the scorer exact below",
    r"pass --column image= with no name": "press “There are none” beside Images",
    r"Name the one that you want": "Send only one",
}
_FLAG = re.compile(rf"(?<![\w\"-])--({'|'.join(_ON_THE_PAGE)})\b")


class Accuracy(Protocol):
    @property
    def accuracy(self) -> float | None: ...
    @property
    def is_lower_bound(self) -> bool: ...


class Estimate(Accuracy, Protocol):
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...


class BoundedGap(Protocol):
    @property
    def gap(self) -> float: ...
    @property
    def at_least(self) -> float | None: ...
    @property
    def at_most(self) -> float | None: ...


def percent(share: float | None) -> str:
    """Rounding never shows all or none where it isn't."""
    if share is None:
        return NOTHING
    if 0.9995 <= share < 1:
        return ">99.9%"
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def points(share: float) -> str:
    return f"{share * 100:.1f}"


def signed(gap: float | None) -> str:
    """In points. A t interval can pass 100 of them, which no gap can."""
    if gap is None:
        return NOTHING
    size = points(min(abs(gap), 1))
    return size if size == "0.0" else ("+" if gap > 0 else "−") + size


def span(low: float | None, high: float | None) -> str:
    return NOTHING if low is None or high is None else f"{points(low)} to {points(high)}"


def with_interval(share: float | None, low: float | None, high: float | None) -> str:
    return percent(share) + ("" if low is None else f" (95% interval {span(low, high)})")


def signed_span(low: float | None, high: float | None) -> str:
    return NOTHING if low is None or high is None else f"{signed(low)} to {signed(high)}"


def accuracy(score: Accuracy) -> str:
    return (AT_LEAST if score.is_lower_bound else "") + percent(score.accuracy)


def score_in_words(score: Estimate) -> str:
    text = with_interval(score.accuracy, score.low, score.high)
    return f"at least {text}" if score.is_lower_bound else text


def gap(found: BoundedGap) -> str:
    """In points, and as a range where ungraded answers leave it open."""
    return signed(found.gap) if found.at_least is None else signed_span(found.at_least, found.at_most)


def lower_bound_note(ungraded: int) -> str:
    verb = "is" if ungraded == 1 else "are"
    return f"{count(ungraded, 'typed answer')} {verb} ungraded, so a figure with {AT_LEAST}is a lower bound."


def p_value(value: float | None) -> str:
    if value is None:
        return NOTHING
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def count(number: int, noun: str, plural: str = "") -> str:
    """`plural` is for a noun that does not just add an s."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def annotators(number: int, simulated: bool) -> str:
    return count(number, "simulated annotator" if simulated else "annotator")


def listed(parts: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def title(dataset: str) -> str:
    """A dataset's title, which may be its file's name, as it reads in a sentence."""
    return re.sub(r"(?<=.)\.(csv|tsv|jsonl?|parquet|xlsx|zip)$", "", dataset, flags=re.IGNORECASE)


def people(simulated: bool) -> str:
    return "simulated people" if simulated else "people"


def baseline_name(simulated: bool) -> str:
    return "Simulated answers" if simulated else "Human baseline"


def shared_browsers(people: int) -> str:
    """Empty for none."""
    return f"{people:,} of those who joined shared a browser, so some may be one person." if people else ""


def command_line(parts: Sequence[object]) -> str:
    """Quoted for this machine's shell."""
    words = list(map(str, parts))
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def without_flags(text: str, *, advise: bool = True) -> str:
    """For a page or a paper. Each clause that names a flag gives way to the control that does its job."""
    for pattern, words in _REWORDED.items():
        text = re.sub(pattern, words, text)
    if not (flags := _FLAG.findall(text)):
        return text
    kept = []
    for sentence in re.split(r"(?<=\.) ", text):
        clauses = re.split(r", (?:or|which) ", sentence.removesuffix("."))
        if plain := ", or ".join(clause for clause in clauses if not _FLAG.search(clause)):
            kept.append(f"{plain[0].upper() if _FLAG.search(clauses[0]) else plain[0]}{plain[1:]}.")
    advice = [_ON_THE_PAGE[flag] for flag in dict.fromkeys(flags)] if advise else []
    return " ".join(filter(None, (*kept, *advice)))
