"""People's commonest answer to each item. The report and Compare both take the majority vote from here."""

from dataclasses import dataclass

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.earned import Earned
from seedui.stats.clusters import pairs, renumbered

TIED = -1
LEAST_VOTES = 2
"""A majority vote's accuracy is over the items with this many, since one answer is no group's."""


@dataclass(frozen=True, eq=False)
class Majority:
    """One entry for each item."""

    votes: np.ndarray
    earned: Earned
    """A tie scores the mean of the tied answers: 1 / k, where one of k is the key."""
    row: np.ndarray
    """A row that has the commonest answer, or `TIED`."""


def majority(answers: Answers, among: np.ndarray) -> Majority:
    rows, size = np.flatnonzero(among & answers.has_answer), len(answers.items)
    item, score = answers.item[rows], answers.score[rows]
    typed = np.array([not each.is_single_choice for each in answers.items])[item]
    # The key and a choice that reads the same are one vote. Typed answers are never pooled by their score:
    # a group could not do that without the key.
    ballot = np.where((score == 1) & ~typed, 0, answers.vote[rows] + 1)
    # No two clicks are alike, so the vote is between those inside the box and all the others.
    is_click = np.array([each.scorer == "point" for each in answers.items], dtype=bool)[item]
    ballot = np.where(is_click, score < 1, ballot)
    _, cell = renumbered(pairs(item, ballot))
    support, most = np.bincount(cell)[cell], np.zeros(size, dtype=np.int64)
    np.maximum.at(most, item, support)
    leads = support == most[item]
    leading = np.bincount(item, leads, size)
    row = np.full(size, TIED)
    row[item[leads]] = rows[leads]
    won, still_open = (
        np.bincount(item, each * leads, size) / np.maximum(leading, 1)
        for each in (score, answers.ungraded[rows])
    )
    earned = Earned(won, still_open)
    return Majority(np.bincount(item, minlength=size), earned, np.where(leading == most, row, TIED))
