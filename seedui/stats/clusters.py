"""The variance of a mean whose values go together by image and by annotator."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, fields

import numpy as np

from seedui.stats.weights import effective_size

# Far above rounding error, and far below the variance that one odd answer in a billion gives.
NO_VARIANCE = 1e-24


def codes(labels: Iterable[Hashable]) -> np.ndarray:
    """Labels of any kind as small whole numbers: equal labels get equal numbers."""
    if isinstance(labels, np.ndarray) and labels.dtype.kind in "iu":
        return np.unique(labels, return_inverse=True)[1]
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(label, len(seen)) for label in labels], dtype=np.int64)


def pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One number for each pair of numbers."""
    return first * (int(second.max(initial=0)) + 1) + second


class Distinct:
    """Counts the different labels in each part, for any selection of the answers."""

    def __init__(self, labels: np.ndarray, part: np.ndarray, parts: int) -> None:
        self._grouping, self._parts = _Grouping(part, labels), parts

    def __call__(self, used: np.ndarray | None = None) -> np.ndarray:
        everything = used is None or used.all()
        present = slice(None) if everything else np.bincount(self._grouping.group, used) > 0
        return np.bincount(self._grouping.part[present], minlength=self._parts)


@dataclass(frozen=True)
class Moments:
    """One entry per part."""

    count: np.ndarray
    size: np.ndarray
    """The count, less what unequal weights cost."""
    mean: np.ndarray
    variance: np.ndarray
    df: np.ndarray
    defined: np.ndarray
    """False with fewer than two groups of some kind, where the variance means nothing."""

    @classmethod
    def joined(cls, several: "Sequence[Moments]") -> "Moments":
        return cls(
            *(np.concatenate([getattr(each, field.name) for each in several]) for field in fields(cls))
        )


def renumbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different keys in order, and each entry's place among them. Close keys need no sorting."""
    size = int(keys.max(initial=0)) + 1
    if size > 16 * len(keys):
        return np.unique(keys, return_inverse=True)
    present, place = np.zeros(size, dtype=bool), np.empty(size, dtype=np.int64)
    present[keys] = True
    found = np.flatnonzero(present)
    place[found] = np.arange(len(found))
    return found, place[keys]


class _Grouping:
    def __init__(self, part: np.ndarray, labels: np.ndarray) -> None:
        part_of = np.zeros(int(labels.max(initial=0)) + 1, dtype=np.int64)
        part_of[labels] = part
        if (part_of[labels] == part).all():
            found, self.group = renumbered(labels)
            self.part = part_of[found]
        else:
            found, self.group = renumbered(pairs(part, labels))
            self.part = found // len(part_of)
        self._of_all: tuple[np.ndarray, np.ndarray] | None = None

    def spread(
        self, residuals: np.ndarray, used: np.ndarray | None, count: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """V = Σ s² / (1 − w) / n² and G = 1 / Σ w², for each group's sum s of y − mean and share w."""
        if used is None:
            factor, groups = self._of_all = self._of_all or self._weights(None, count)
        else:
            factor, groups = self._weights(used, count)
        sums = np.bincount(self.group, residuals)
        return np.bincount(self.part, sums * sums * factor, len(count)) / count**2, groups

    def _weights(self, used: np.ndarray | None, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        share = np.bincount(self.group, used) / count[self.part]
        concentration = np.bincount(self.part, share**2, len(count))
        return 1 / np.where(share < 1, 1 - share, 1), 1 / np.where(concentration > 0, concentration, 1)


class Clusters:
    """Which answers go together. Built once, it serves any values and any selection of those answers.

    All arguments are whole numbers from 0, one per answer. Without `annotators` the grouping is by image
    alone. `part` splits the answers into `parts` that are estimated separately, such as subsets.
    """

    def __init__(
        self,
        images: np.ndarray,
        annotators: np.ndarray | None = None,
        part: np.ndarray | None = None,
        parts: int = 1,
    ) -> None:
        self.part = np.zeros(len(images), dtype=np.int64) if part is None else part
        self.parts = parts
        self._count = np.bincount(self.part, minlength=parts)
        labels = [images] if annotators is None else [images, annotators, pairs(annotators, images)]
        self._groupings = [_Grouping(self.part, each) for each in labels]

    def moments(self, values: np.ndarray, used: np.ndarray | None = None) -> Moments:
        """Two ways: V = max(V_image + V_annotator − V_cell, each of the three), df = min(G) − 1.

        `used` is true for the answers to take, or gives each one's weight. Assumes that answers which share
        neither an image nor an annotator are independent.
        """
        used = None if used is None or (used == 1).all() else used.astype(float)
        count = size = total = self._count
        if used is not None:
            count, total = (np.bincount(self.part, each, self.parts) for each in (used > 0, used))
            size = effective_size(used, self.part, self.parts)
        divisor = np.where(total > 0, total, 1.0)
        mean = np.bincount(self.part, values if used is None else values * used, self.parts) / divisor
        residuals = values - mean[self.part]
        if used is not None:
            residuals *= used
        spreads = [grouping.spread(residuals, used, divisor) for grouping in self._groupings]
        variance, groups = spreads[0]
        if len(spreads) > 1:
            (by_annotator, annotators), (by_cell, _) = spreads[1:]
            variance = np.max([variance + by_annotator - by_cell, variance, by_annotator, by_cell], axis=0)
            groups = np.minimum(groups, annotators)
        variance = np.where(variance > NO_VARIANCE, variance, 0)
        return Moments(count.astype(np.int64), size, mean, variance, np.maximum(1, groups - 1), groups > 1)
