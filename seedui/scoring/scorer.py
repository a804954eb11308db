"""What a scorer must provide, and what those of typed answers share.

A person's text is stored as it was typed, and read when it is scored, by the function that reads replies.
"""

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import Literal, Protocol

from seedui.errors import SeeduiError
from seedui.items import Item, plain_text
from seedui.items.numerals import narrowed, refuse_lone_comma
from seedui.items.presentation import Shown
from seedui.locales import Message
from seedui.scoring.replies.typed import LONGEST_ANSWER, read_text

AnswerType = Literal["choice", "text", "number", "set", "sequence", "point"]

_MOST_READINGS = 10
_STRAIGHT = str.maketrans("’‘“”", "''\"\"")


class Scorer(Protocol):
    """An answer is the text that is stored. `accepted` is the item's right answers, or a ruling's."""

    answer_type: AnswerType
    gives_fractions: bool
    is_slow: bool
    """Then an answer's first score can take seconds, and is worked out before any lock is taken."""
    reads_numbers: bool
    """Then `parse` refuses a comma that could be a decimal mark."""
    rule: str
    """For a methods paragraph, to follow "an answer"."""

    def instruction(self, item: Item) -> Message | None:
        """How to write the answer, for people and models alike. It tells nothing of the key."""

    def read(self, shown: Shown, reply: str, *, cut_off: bool = False) -> str | None:
        """The answer that a model's reply commits to. `cut_off` says that the reply hit the token cap."""

    def parse(self, shown: Shown, entry: str) -> str:
        """The answer that a person entered. Raises SeeduiError, saying what to enter, where it is none."""

    def display(self, shown: Shown, answer: str) -> str:
        """An answer as it reads to someone who was shown this."""

    def short_answer(self, item: Item, answer: str) -> str:
        """What a stored answer comes to, whoever gave it: `Paris` for `It is "Paris".`"""

    def canonical(self, item: Item, answer: str) -> str:
        """The same text for all answers that are one vote."""

    def score(self, item: Item, answer: str, accepted: frozenset[str]) -> float:
        """From 0 to 1."""

    def settles(self, item: Item, answer: str, accepted: frozenset[str]) -> bool:
        """Whether the score is certain. Where it is not, it is 0, and the answer is ungraded."""

    def chance(self, item: Item, accepted: frozenset[str]) -> float | None:
        """The mean score of a guess, or None where there is nothing to guess from."""


def folded(text: str) -> str:
    """Without differences of case and spacing, or those that a phone's keyboard makes unasked."""
    return plain_text(narrowed(text).translate(_STRAIGHT)).lower()


def trimmed(text: str) -> str:
    """Folded, and without end punctuation, unless that is all there is."""
    text = folded(text)
    return text.rstrip(" .,;:!?。") or text


class TypedScorer(ABC):
    answer_type: AnswerType = "text"
    gives_fractions = False
    is_slow = False
    reads_numbers = False
    rule: str

    @abstractmethod
    def match(self, item: Item, answer: str, key: str) -> float:
        """The score of a short answer against one accepted answer that it does not equal."""

    def instruction(self, item: Item) -> Message:
        return Message("format.short")

    def extract(self, text: str, question: str, *, cut_off: bool) -> str | None:
        """The one reader, for a person's entry and a model's reply alike."""
        return read_text(text, question, cut_off=cut_off)

    def normalised(self, item: Item, answer: str) -> str:
        """The same text for all short answers that are one vote."""
        return trimmed(answer)

    def read(self, shown: Shown, reply: str, *, cut_off: bool = False) -> str | None:
        return self.extract(reply, shown.question, cut_off=cut_off)

    def parse(self, shown: Shown, entry: str) -> str:
        answer = plain_text(entry)
        if not answer:
            raise SeeduiError(Message("refusal.blank_answer"))
        if len(answer) > LONGEST_ANSWER:
            raise SeeduiError(Message("refusal.long_answer", most=LONGEST_ANSWER))
        if self.reads_numbers:
            refuse_lone_comma(answer)
        return answer

    def display(self, shown: Shown, answer: str) -> str:
        return answer

    def short_answer(self, item: Item, answer: str) -> str:
        return _reduced(self, answer, item.question)

    def canonical(self, item: Item, answer: str) -> str:
        return self.normalised(item, self.short_answer(item, answer))

    def score(self, item: Item, answer: str, accepted: frozenset[str]) -> float:
        if self.canonical(item, answer) in {self.canonical(item, each) for each in accepted}:
            return 1.0
        short = self.short_answer(item, answer)
        return max((self.match(item, short, key) for key in self.keys(item, accepted)), default=0.0)

    def keys(self, item: Item, accepted: frozenset[str]) -> set[str]:
        """What `match` is given: each key as it is written, and as it is read."""
        # A form that a ruling adds to the key lets in that form alone, not all that is near it.
        keys = accepted & item.accepted or accepted
        return {*keys, *(self.short_answer(item, key) for key in keys)}

    def settles(self, item: Item, answer: str, accepted: frozenset[str]) -> bool:
        return True

    def chance(self, item: Item, accepted: frozenset[str]) -> float | None:
        return None


@lru_cache(maxsize=1 << 16)
def _reduced(scorer: TypedScorer, text: str, question: str) -> str:
    """Read until nothing changes, so that a reply, which was read once to be stored, gains nothing by it."""
    for _ in range(_MOST_READINGS):
        shorter = scorer.extract(text, question, cut_off=False)
        if shorter is None or shorter == text:
            break
        text = shorter
    return text
