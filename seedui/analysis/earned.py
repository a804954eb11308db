"""Scores, with what grading could still add to each and what the dataset's own key gave it."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Earned:
    """One entry for each answer, or for each item."""

    score: np.ndarray
    open: np.ndarray
    """What a verdict could still add: 1 for an ungraded answer, and 0 for any other."""
    original: np.ndarray | None = None
    """By the dataset's own keys and rule. None where no ruling or verdict changes any score."""

    def __getitem__(self, rows: np.ndarray) -> "Earned":
        return Earned(
            self.score[rows], self.open[rows], None if self.original is None else self.original[rows]
        )

    def at(self, places: np.ndarray) -> "Earned":
        """The entries at these places, and 0 where a place is -1."""
        found, given = self[places], places >= 0
        original = None if found.original is None else found.original * given
        return Earned(found.score * given, found.open * given, original)

    @property
    def at_most(self) -> np.ndarray:
        return self.score + self.open
