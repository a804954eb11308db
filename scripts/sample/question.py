"""A question whose right choice is computed, and the checks that only one choice is right."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

EASY, MEDIUM, HARD = "easy", "medium", "hard"


@dataclass(frozen=True)
class Question:
    level: str
    text: str
    right: str
    wrong: tuple[str, ...]


def ask(level: str, text: str, right: object, choices: Iterable[object]) -> Question:
    """`right` comes from the data, and must be exactly one of the four choices."""
    offered = [str(choice) for choice in choices]
    if len(set(offered)) != 4 or offered.count(str(right)) != 1:
        raise ValueError(f"{text!r}: the data gives {right!r}, which must be one of four choices: {offered}")
    return Question(level, text, str(right), tuple(choice for choice in offered if choice != str(right)))


def only(found: Iterable[T]) -> T:
    (one,) = found
    return one


def highest(things: Iterable[T], measure: Callable[[T], float]) -> T:
    """Fails on a tie, which would make two choices right."""
    things = list(things)
    top = max(map(measure, things))
    return only(thing for thing in things if measure(thing) == top)


def lowest(things: Iterable[T], measure: Callable[[T], float]) -> T:
    return highest(things, lambda thing: -measure(thing))
