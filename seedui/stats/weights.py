"""Weights under which each group of items, such as a subset, counts by its share however it was answered."""

from dataclasses import dataclass

import numpy as np

ENOUGH_IN_GROUP = 10
"""With fewer answers, a group's weight would rest on too little."""


@dataclass(frozen=True, eq=False)
class Weights:
    values: np.ndarray
    """One for each answer, and 0 for one that is not used."""
    by_share: bool
    """False where the answers are too few for that, and keep the weights that they had."""


def by_share(
    group: np.ndarray, sizes: np.ndarray, item: np.ndarray, start: np.ndarray, *, equal: bool = False
) -> Weights:
    """Scales `start` so that each group's answers add up to its share of `sizes`, its number of items.

    `group` has an entry for each item, and `item` and `start` have one for each answer. Each group needs
    `ENOUGH_IN_GROUP` answers, or an answer to each of its items, unless it is the only one.
    With `equal`, each group that has items gets the same share.
    """
    start, size = start.astype(float), len(sizes)
    answers = np.bincount(item, start > 0, len(group))
    given, covered = np.bincount(group, answers, size), np.bincount(group, answers > 0, size)
    enough = (given >= ENOUGH_IN_GROUP) | (covered >= sizes)
    if not (size == 1 or enough.all()):
        return Weights(start, by_share=False)
    own, sizes = group[item], np.sign(sizes) if equal else sizes
    totals = np.bincount(own, start, size)
    # One division of whole numbers, so that answers in proportion get exactly 1.
    scale = np.divide(sizes * totals.sum(), totals * sizes.sum(), out=np.zeros(size), where=totals > 0)
    return Weights(start * scale[own], by_share=True)


def effective_size(weights: np.ndarray, part: np.ndarray, parts: int) -> np.ndarray:
    """Kish's (Σ w)² / Σ w² for each part: how many equal answers would vary as little."""
    squares = np.bincount(part, weights * weights, parts)
    return np.bincount(part, weights, parts) ** 2 / np.where(squares > 0, squares, 1)
