"""People's accuracy, with its counts."""

from dataclasses import dataclass

import numpy as np

from seedui.report.answers import Answers
from seedui.stats.clusters import Clusters, pairs
from seedui.stats.intervals import accuracies


@dataclass(frozen=True)
class Bounds:
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Baseline:
    """`low` and `high` are for people in general. They are None with one annotator or one image."""

    accuracy: float
    low: float | None
    high: float | None
    answers: int
    annotators: int
    items: int
    these_annotators: Bounds
    simulated: bool


@dataclass(frozen=True, eq=False)
class Split:
    """The items in parts, such as subsets. `part` has one entry per item."""

    names: tuple[str, ...]
    part: np.ndarray

    @classmethod
    def of(cls, labels: list[str]) -> "Split":
        numbers = {name: n for n, name in enumerate(sorted(set(labels)))}
        return cls(tuple(numbers), np.array([numbers[label] for label in labels], dtype=np.int64))

    @classmethod
    def whole(cls, answers: Answers) -> "Split":
        return cls(("",), np.zeros(len(answers.items), dtype=np.int64))


def distinct(part: np.ndarray, labels: np.ndarray, parts: int) -> list[int]:
    """How many different labels each part has."""
    found = np.unique(pairs(part, labels)) // (int(labels.max(initial=0)) + 1)
    return np.bincount(found, minlength=parts).tolist()


class People:
    """Some rows of people's answers, grouped for one split of the items."""

    def __init__(self, answers: Answers, rows: np.ndarray, split: Split) -> None:
        self.rows = rows
        self.item, self.who, self._image = answers.item[rows], answers.who[rows], answers.image[rows]
        self.part, self.parts = split.part[self.item], len(split.names)
        self.clusters = Clusters(self._image, self.who, self.part, self.parts)

    def baselines(self, correct: np.ndarray, *, simulated: bool) -> list[Baseline | None]:
        """Each part's accuracy, or None where it has no answers. `correct` covers all rows."""
        scores = correct[self.rows]
        moments = self.clusters.moments(scores)
        these = accuracies(Clusters(self._image, None, self.part, self.parts).moments(scores))
        people, items = (distinct(self.part, each, self.parts) for each in (self.who, self.item))
        return [
            None
            if found.value is None
            else Baseline(
                found.value,
                found.low,
                found.high,
                int(moments.count[n]),
                people[n],
                items[n],
                Bounds(these[n].low, these[n].high),
                simulated,
            )
            for n, found in enumerate(accuracies(moments))
        ]


def baseline(answers: Answers, rows: np.ndarray, *, simulated: bool) -> Baseline | None:
    if not rows.any():
        return None
    return People(answers, rows, Split.whole(answers)).baselines(answers.correct, simulated=simulated)[0]
