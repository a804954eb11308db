"""What each subset weighs in a figure for the whole benchmark: its share of the items."""

from dataclasses import dataclass

import numpy as np

from seedui.analysis.answers import NO_CORRECTIONS, Answers, Corrections
from seedui.stats.weights import Weights, by_share
from seedui.study.counting import Category


@dataclass(frozen=True, eq=False)
class SubsetWeights:
    subset: np.ndarray
    """One entry for each item. The other two have each subset's number of items."""
    in_dataset: np.ndarray
    in_sample: np.ndarray

    @classmethod
    def of(cls, answers: Answers, corrections: Corrections = NO_CORRECTIONS) -> "SubsetWeights":
        names, subset = answers.subsets
        kept = answers.kept(corrections)
        in_sample = np.array([answers.sample_sizes.get(name, 0) for name in names], dtype=float)
        if not kept.all():
            # A release does not list its sample, so the answers say which dropped items were in it.
            asked = np.unique(answers.item[answers.of(Category.HEADLINE, Category.OTHER_ARM)])
            in_sample -= np.bincount(subset[asked], ~kept[asked], len(names))
        return cls(subset, np.bincount(subset, kept, len(names)), in_sample)

    def __call__(self, item: np.ndarray, start: np.ndarray) -> Weights:
        """By the study's sample, unless these answers go beyond it, as a model's on all its items do."""
        covered = np.bincount(self.subset, np.bincount(item, start, len(self.subset)) > 0)
        sizes = self.in_sample if (covered <= self.in_sample).all() else self.in_dataset
        return by_share(self.subset, sizes, item, start)

    def of_items(self, used: np.ndarray) -> Weights:
        """For one answer to each item that is `used`."""
        return self(np.arange(len(used)), used)
