"""How far people choose alike."""

from collections.abc import Hashable, Iterable

import numpy as np

from seedui.stats.clusters import codes, pairs


def votes(items: np.ndarray, choices: np.ndarray) -> np.ndarray:
    """A table of how often each item (row) got each choice (column). Both are whole numbers from 0."""
    shape = int(items.max(initial=0)) + 1, int(choices.max(initial=0)) + 1
    return np.bincount(pairs(items, choices), minlength=shape[0] * shape[1]).reshape(shape)


def krippendorff_alpha(items: Iterable[Hashable], choices: Iterable[Hashable]) -> float | None:
    """Nominal alpha, 1 − observed / expected disagreement, from one entry per answer.

    Assumes that an item's answers come from different people. None where no item has two answers, or
    where those that do all got the same letter.
    """
    table = votes(codes(items), codes(choices))
    table = table[table.sum(axis=1) > 1]
    sizes, totals = table.sum(axis=1), table.sum(axis=0)
    expected = totals.sum() ** 2 - (totals**2).sum()
    if not expected:
        return None
    observed = ((sizes**2 - (table**2).sum(axis=1)) / (sizes - 1)).sum()
    return float(1 - (totals.sum() - 1) * observed / expected)
