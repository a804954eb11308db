"""What a scorer must provide, and what those of typed answers share. Typed text is stored as it was given."""

from abc import ABC, abstractmethod
from typing import Literal, Protocol

from seedui.errors import SeeduiError
from seedui.items import Item, plain_text
from seedui.items.presentation import Shown
from seedui.locales import Message
from seedui.scoring.numerals import narrowed, refuse_lone_comma
from seedui.scoring.replies.typed import LONGEST_ANSWER, read_text

AnswerType = Literal["choice", "text", "number"]


_STRAIGHT = str.maketrans("’‘“”", "''\"\"")


class Scorer(Protocol):
    """An answer is the text that is stored. `accepted` is the item's right answers, or a ruling's."""

    answer_type: AnswerType
    gives_fractions: bool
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

    def canonical(self, item: Item, answer: str) -> str:
        """The same text for all answers that are one vote."""

    def score(self, item: Item, answer: str, accepted: frozenset[str]) -> float:
        """From 0 to 1."""

    def chance(self, item: Item, accepted: frozenset[str]) -> float | None:
        """The mean score of a guess, or None where there is nothing to guess from."""


def folded(text: str) -> str:
    """Without differences of case and spacing, or those that a phone's keyboard makes unasked."""
    return plain_text(narrowed(text).translate(_STRAIGHT)).lower()


def trimmed(text: str) -> str:
    """Folded, and without end punctuation, unless that is all there is."""
    return folded(text).rstrip(" .,;:!?。") or folded(text)


class TypedScorer(ABC):
    answer_type: AnswerType = "text"
    gives_fractions = False
    reads_numbers = False
    rule: str

    @abstractmethod
    def match(self, item: Item, answer: str, key: str) -> float:
        """The score of an answer against one accepted answer that it does not equal."""

    def instruction(self, item: Item) -> Message:
        return Message("format.short")

    def read(self, shown: Shown, reply: str, *, cut_off: bool = False) -> str | None:
        return read_text(reply, shown.question, cut_off=cut_off)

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

    def canonical(self, item: Item, answer: str) -> str:
        return trimmed(answer)

    def score(self, item: Item, answer: str, accepted: frozenset[str]) -> float:
        if self.canonical(item, answer) in {self.canonical(item, each) for each in accepted}:
            return 1.0
        # A form that a ruling adds to the key lets in that form alone, not all that is near it.
        keys = accepted & item.accepted or accepted
        return max((self.match(item, answer, key) for key in keys), default=0.0)

    def chance(self, item: Item, accepted: frozenset[str]) -> float | None:
        return None
