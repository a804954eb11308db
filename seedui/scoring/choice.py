"""Multiple choice: an answer is one of the dataset's letters."""

from collections.abc import Container

from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.items.presentation import Shown
from seedui.locales import Message
from seedui.scoring.replies.choice import read_choice
from seedui.scoring.scorer import AnswerType, Scorer


def score_letter(letter: str | None, accepted: Container[str | None]) -> float:
    """Needs no item, so it also scores a stored row whose dataset is not open."""
    return float(letter in accepted)


class ChoiceScorer:
    answer_type: AnswerType = "choice"
    gives_fractions = False
    is_slow = False
    reads_numbers = False
    rule = "is right if it is the key"

    def instruction(self, item: Item) -> Message | None:
        return None

    def read(self, shown: Shown, reply: str, *, cut_off: bool = False) -> str | None:
        letter = read_choice(reply, shown.choices, cut_off=cut_off)
        return letter and shown.dataset_letter(letter)

    def parse(self, shown: Shown, entry: str) -> str:
        letter = entry.strip().upper()
        if len(letter) != 1 or letter not in shown.letters:
            raise SeeduiError(f"The choice must be one letter from A to {shown.letters[-1]}.")
        return shown.dataset_letter(letter)

    def display(self, shown: Shown, answer: str) -> str:
        return shown.shown_letter(answer)

    def short_answer(self, item: Item, answer: str) -> str:
        return answer

    def canonical(self, item: Item, answer: str) -> str:
        return answer

    def score(self, item: Item, answer: str, accepted: frozenset[str]) -> float:
        return score_letter(answer, accepted)

    def settles(self, item: Item, answer: str, accepted: frozenset[str]) -> bool:
        return True

    def chance(self, item: Item, accepted: frozenset[str]) -> float | None:
        return len(accepted) / len(item.choices)


SCORER: Scorer = ChoiceScorer()
