"""The items that people find easy and models hard, and the reverse."""

from dataclasses import dataclass

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.figures import Figures
from seedui.store.csv_log import document
from seedui.study.counting import Category

_COLUMNS = (
    *("question_id", "subset", "easy_for", "hard_for"),
    *("people_accuracy", "people_answers", "models_accuracy", "models_answers"),
)


@dataclass(frozen=True, eq=False)
class ItemTally:
    """How one side did, with one entry for each item."""

    answers: np.ndarray
    points: np.ndarray
    ungraded: np.ndarray

    @property
    def easy(self) -> np.ndarray:
        """Two thirds right or more."""
        return (self.answers > 0) & (3 * self.points >= 2 * self.answers)

    @property
    def hard(self) -> np.ndarray:
        """A third right or less, even if every ungraded answer is right."""
        return (self.answers > 0) & (3 * (self.points + self.ungraded) <= self.answers)


def item_tallies(answers: Answers) -> tuple[ItemTally, ItemTally]:
    """The baseline's people, and all models that saw the image."""

    def tally(rows: np.ndarray) -> ItemTally:
        item, size = answers.item[rows], len(answers.items)
        sums = (np.bincount(item, each[rows], size) for each in (answers.score, answers.ungraded))
        return ItemTally(np.bincount(item, minlength=size), *sums)

    return tally(answers.of(Category.HEADLINE)), tally(answers.of(Category.MODEL) & answers.plain)


def contrasts_csv(figures: Figures) -> bytes:
    """It holds no key."""
    answers, rows = figures.answers, []
    people, models = item_tallies(answers)
    name = "simulated people" if answers.simulated else "people"
    for sides, found in (
        ((name, "models"), people.easy & models.hard),
        (("models", name), models.easy & people.hard),
    ):
        for at in np.flatnonzero(found).tolist():
            cells: list[object] = [answers.items[at].question_id, answers.items[at].subset, *sides]
            for side in (people, models):
                cells += [round(float(side.points[at] / side.answers[at]), 3), int(side.answers[at])]
            rows.append(dict(zip(_COLUMNS, cells, strict=True)))
    return document(rows, _COLUMNS)
