"""Reasons to doubt an item other than its answers: people's flags, and defects in its text.

A sign's `strength` is the doubt that it raises alone. These are judgements, not measurements.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from seedui.analysis.answers import Answers
from seedui.items import Dataset, Item, plain_text
from seedui.store import Responder
from seedui.store.events import FlagEvent

PROBLEMS = {
    "wrong_key": ("wrong key", 0.4),
    "no_right_choice": ("no right choice", 0.4),
    "several_right": ("several right choices", 0.3),
    "unclear": ("unclear question", 0.15),
    "unreadable": ("unreadable image", 0.15),
}
_MANY_FLAGS = 10


@dataclass(frozen=True)
class WeightedFlag:
    person: Responder
    problem: str
    comment: str
    strength: float

    @property
    def label(self) -> str:
        return PROBLEMS[self.problem][0]


@dataclass(frozen=True)
class Defect:
    text: str
    strength: float


def flags_by_item(answers: Answers, reliability: Mapping[str, float]) -> dict[str, list[WeightedFlag]]:
    """Each person's latest flag. It is weaker from someone unreliable, or who flags a great deal.

    Those who worked with no image, a clock or a hint are not heard.
    """
    snapshot = answers.snapshot
    unheard = {*snapshot.excluded, *(each.responder_id for each in answers.among(~answers.plain))}
    latest = {
        (event.subject, event.fingerprint): event
        for event in snapshot.events_of(FlagEvent)
        if event.subject in snapshot.responders
        and event.subject not in unheard
        and event.fingerprint in snapshot.dataset.by_fingerprint
    }
    raised = Counter(person for person, _ in latest)
    answered = Counter(response.responder_id for response in snapshot.responses)
    found = defaultdict(list)
    for (person, fingerprint), flag in latest.items():
        restraint = min(1, (_MANY_FLAGS + answered[person] / 10) / raised[person])
        strength = PROBLEMS[flag.problem][1] * reliability.get(person, 0.75) * restraint
        found[fingerprint].append(
            WeightedFlag(snapshot.responders[person], flag.problem, flag.comment, strength)
        )
    return found


def defects_by_item(dataset: Dataset) -> dict[str, list[Defect]]:
    """For each item with choices."""
    copies = defaultdict(list)
    for item in (item for item in dataset if item.is_single_choice):
        copies[
            item.image_ids, item.context, plain_text(item.question), frozenset(map(plain_text, item.choices))
        ].append(item)
    return {item.fingerprint: list(_defects(item, alike)) for alike in copies.values() for item in alike}


def _key_text(item: Item) -> str:
    return plain_text(item.choices[item.letters.index(item.key)])


def _defects(item: Item, copies: list[Item]) -> Iterator[Defect]:
    by_text = defaultdict(list)
    for letter, choice in zip(item.letters, item.choices, strict=True):
        by_text[plain_text(choice).casefold().removesuffix(".")].append(letter)
    for letters in by_text.values():
        if len(letters) > 1:
            how = (
                "the same"
                if item.twins(letters[0]) == set(letters)
                else "the same but for case or a full stop"
            )
            names = f"{', '.join(letters[:-1])} and {letters[-1]}"
            yield Defect(f"choices {names} are {how}", 0.5 if item.key in letters else 0.25)
    for letter, choice in zip(item.letters, item.choices, strict=True):
        if not plain_text(choice):
            yield Defect(f"choice {letter} is empty", 0.9 if letter == item.key else 0.25)
    if other := next((other for other in copies if _key_text(other) != _key_text(item)), None):
        yield Defect(f"item {other.question_id} asks the same of the same image, with another key", 0.5)
