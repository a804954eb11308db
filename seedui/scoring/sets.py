"""Right where it has just the key's members, in any order. With choices, the item is select-all.

A list of choices is stored in the dataset's letters, as `A, C`.
"""

from collections.abc import Iterable

from seedui.errors import SeeduiError
from seedui.items import Item, plain_text
from seedui.items.lists import joined, members
from seedui.items.numerals import narrowed, spelled, to_number
from seedui.items.presentation import Shown
from seedui.locales import Message
from seedui.scoring.replies.lists import letters_in, read_letters, read_list
from seedui.scoring.replies.number_words import in_digits
from seedui.scoring.scorer import AnswerType, TypedScorer, trimmed


class SetScorer(TypedScorer):
    answer_type: AnswerType = "set"
    rule = "is right if it lists just the key's members, in any order"

    def arranged(self, parts: Iterable[str]) -> list[str]:
        return sorted(set(parts))

    def possible_answers(self, item: Item) -> int:
        """Of an item with choices."""
        return int(2 ** len(item.choices)) - 1

    def instruction(self, item: Item) -> Message:
        return Message("format.select_all" if item.choices else "format.list")

    def extract(self, text: str, question: str, *, cut_off: bool) -> str | None:
        return read_list(text, cut_off=cut_off)

    def read(self, shown: Shown, reply: str, *, cut_off: bool = False) -> str | None:
        if not shown.choices:
            return super().read(shown, reply, cut_off=cut_off)
        return self._stored(shown, read_letters(reply, shown.choices, cut_off=cut_off)) or None

    def parse(self, shown: Shown, entry: str) -> str:
        if not shown.choices:
            return super().parse(shown, entry)
        if not (letters := letters_in(plain_text(narrowed(entry)), shown.choices)):
            raise SeeduiError(f"The answer must be letters from A to {shown.letters[-1]}, such as A, B.")
        return self._stored(shown, letters)

    def _stored(self, shown: Shown, letters: Iterable[str]) -> str:
        return joined(self.arranged(map(shown.dataset_letter, letters)))

    def display(self, shown: Shown, answer: str) -> str:
        return joined(self.arranged(map(shown.shown_letter, members(answer)))) if shown.choices else answer

    def short_answer(self, item: Item, answer: str) -> str:
        return answer if item.choices else super().short_answer(item, answer)

    def normalised(self, item: Item, answer: str) -> str:
        if item.choices:
            twins = {letter: min(item.twins(letter)) for letter in item.letters}
            return joined(self.arranged(twins.get(each, each) for each in members(answer.upper())))
        return joined(self.arranged(map(_plain_member, members(answer)))) or trimmed(answer)

    def match(self, item: Item, answer: str, key: str) -> float:
        return float(self.normalised(item, answer) == self.normalised(item, key))

    def chance(self, item: Item, accepted: frozenset[str]) -> float | None:
        return len(accepted) / self.possible_answers(item) if item.choices else None


def _plain_member(member: str) -> str:
    text = in_digits(trimmed(member).removeprefix("the "))
    return text if (number := to_number(text)) is None else spelled(number)


SCORER = SetScorer()
