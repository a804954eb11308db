"""Scores, with what grading could still add to each and what the dataset's own key gave it."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Earned:
    """One entry for each answer, or for each item."""

    score: np.ndarray
    open: np.ndarray
    """What a verdict could still add: 1 for an ungraded answer, and 0 for any other."""
    original: "Earned | None" = None
    """By the dataset's own keys and rule. None where no ruling or verdict changes any score."""

    def __getitem__(self, rows: np.ndarray) -> "Earned":
        return Earned(self.score[rows], self.open[rows], self.original and self.original[rows])

    def at(self, places: np.ndarray) -> "Earned":
        """The entries at these places, and 0 where a place is -1."""
        given = places >= 0
        return Earned(
            self.score[places] * given, self.open[places] * given, self.original and self.original.at(places)
        )

    @property
    def at_most(self) -> np.ndarray:
        return self.score + self.open
