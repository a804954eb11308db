"""The gap between two groups of people, such as cohorts or arms, on the items that both answered."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seedui.stats.clusters import NO_VARIANCE, pairs, renumbered
from seedui.stats.intervals import Gap, wilson_bounds
from seedui.stats.weights import Weights

_LEAST_LIKENESS = 0.12
"""The correlation between one person's answers that is allowed for in a group at 100%, seen or not."""
_AT_95 = 38
_LEVELS = np.concatenate([np.linspace(1, 0.05, _AT_95 + 1), np.geomspace(0.04, 1e-12, 60)])


@dataclass(frozen=True)
class GroupDifference:
    gap: Gap
    accuracies: tuple[float, float]
    """With the gap's weights, so that they differ by it."""
    annotators: tuple[int, int]
    items: int
    one_image: bool


def group_difference(
    score: np.ndarray,
    second: np.ndarray,
    annotator: np.ndarray,
    item: np.ndarray,
    image: np.ndarray,
    weigh: Callable[[np.ndarray, np.ndarray], Weights] | None = None,
) -> GroupDifference | None:
    """The first group minus the second, or None with no item in common. `second` is true for its answers.

    The gap is the mean of the items' own gaps, each weighed by n₁n₂ / (n₁ + n₂) as Mantel and Haenszel do,
    so a group that got the harder items loses nothing by it. Each accuracy has the variance
    V_image + max(0, V_annotator − V_cell), and they covary through the images. The interval joins their two
    Wilson intervals by Newcombe's method, as a plain t interval is too narrow for a few people near 100%.
    `weigh` takes a group's items and weights, and scales those by subset. Assumes that nobody is in
    both groups.
    """
    side = second.astype(np.int64)
    size = int(item.max(initial=0)) + 1
    given = np.bincount(side * size + item, minlength=2 * size).reshape(2, size)
    worth = given.prod(axis=0) / np.maximum(given.sum(axis=0), 1)
    if not (shared := worth[item] > 0).any():
        return None
    weight = worth[item] / given[side, item] / worth.sum()
    sides = shared & ~second, shared & second
    if weigh:
        scaled = [weigh(item[rows], weight[rows]) for rows in sides]
        if all(each.by_share for each in scaled):
            weight[sides[0]], weight[sides[1]] = (each.values for each in scaled)
    a, b = (_GroupMean(score[rows], weight[rows], annotator[rows], image[rows]) for rows in sides)
    one_image = len(a.by_image) < 2
    defined = not one_image and min(a.annotators, b.annotators) > 1
    gap = _newcombe(a, b) if defined else Gap(a.mean - b.mean, None, None, None)
    items = int(np.count_nonzero(worth))
    return GroupDifference(gap, (a.mean, b.mean), (a.annotators, b.annotators), items, one_image)


class _GroupMean:
    """One group's weighted accuracy. The weights add up to 1."""

    def __init__(
        self, score: np.ndarray, weight: np.ndarray, annotator: np.ndarray, image: np.ndarray
    ) -> None:
        self.mean = float(np.average(score, weights=weight))
        residual = weight * (score - self.mean)

        def sums(labels: np.ndarray) -> tuple[np.ndarray, float]:
            """Each s / √(1 − w), whose squares add up to V, and G = 1 / Σ w²."""
            group = renumbered(labels)[1]
            share = np.bincount(group, weight)
            rest = 1 - share if len(share) > 1 else 1
            return np.bincount(group, residual) / np.sqrt(rest), float(1 / (share @ share))

        (self.by_image, images), (by_annotator, people) = sums(image), sums(annotator)
        by_cell = sums(pairs(annotator, image))[0]
        self._people = people
        self.annotators, self.df = len(by_annotator), max(1, min(people, images) - 1)
        beyond_cells = max(0, by_annotator @ by_annotator - by_cell @ by_cell)
        variance = self.by_image @ self.by_image + beyond_cells
        self.size = 1 / (weight @ weight)
        if variance > NO_VARIANCE:
            self.size = min(self.size, self.mean * (1 - self.mean) / variance)
        self.error = math.sqrt(max(variance, self.mean * (1 - self.mean) / self.size))

    def reach(self, level: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far below and above the mean its interval goes, at each two-sided level.

        A few people near 100% seldom include the rare weak one, and then nothing in their answers shows how
        much people vary. So toward 50% it reaches at least as far as Wilson's interval for G / r answers,
        with G people and r = `_LEAST_LIKENESS` × |2p − 1|. As r is assumed, that takes the normal quantile.
        """
        from scipy.special import ndtri, stdtrit

        mean = np.array(self.mean)
        low, high = wilson_bounds(mean, np.array(self.size), -stdtrit(self.df, level / 2))
        if lean := 2 * self.mean - 1:
            size = np.array(self._people / (_LEAST_LIKENESS * abs(lean)))
            lower, higher = wilson_bounds(mean, size, -ndtri(level / 2))
            low, high = (np.minimum(low, lower), high) if lean > 0 else (low, np.maximum(high, higher))
        return self.mean - low, high - self.mean


def _newcombe(a: _GroupMean, b: _GroupMean) -> Gap:
    """The p-value is the level at which the interval ends at 0, so the two never disagree."""
    gap, errors = a.mean - b.mean, a.error * b.error
    correlation = a.by_image @ b.by_image / errors if errors else 0
    (a_down, a_up), (b_down, b_up) = a.reach(_LEVELS), b.reach(_LEVELS)
    down, up = (
        np.sqrt(np.maximum(x * x + y * y - 2 * correlation * x * y, 0))
        for x, y in ((a_down, b_up), (a_up, b_down))
    )
    toward_zero = np.maximum.accumulate(down if gap > 0 else up)
    p_value = math.exp(np.interp(abs(gap), toward_zero, np.log(_LEVELS)))
    return Gap(gap, gap - float(down[_AT_95]), gap + float(up[_AT_95]), p_value)
