"""What each subset weighs in a figure for the whole benchmark: its share of the items.

Where the official score is a mean over subsets or subtypes, each of those weighs the same.
"""

from dataclasses import dataclass

import numpy as np

from seedui.analysis.answers import Answers, codes
from seedui.stats.weights import Weights, by_share


def weighing(average_over: str) -> str:
    """In words, to follow "weighs"."""
    if average_over:
        return f"each {average_over} equally, as the benchmark's official score does"
    return "each subset by its share of the items"


@dataclass(frozen=True, eq=False)
class SubsetWeights:
    subset: np.ndarray
    """One entry for each item. The other two have each subset's number of items."""
    in_dataset: np.ndarray
    in_sample: np.ndarray
    equal: bool = False

    @classmethod
    def of(cls, answers: Answers) -> "SubsetWeights":
        names, subset = answers.subsets
        average_over = answers.snapshot.dataset.average_over
        if average_over == "subtype":
            # The record has a sample's sizes by subset only.
            subtype = codes([item.subtype for item in answers.items])
            sizes = np.bincount(subtype, answers.kept)
            return cls(subtype, sizes, sizes, equal=True)
        in_sample = np.array([answers.sample_sizes.get(name, 0) for name in names], dtype=float)
        in_dataset = np.bincount(subset, answers.kept, len(names))
        # An imported study's sizes are from before any item was dropped here.
        return cls(subset, in_dataset, np.minimum(in_sample, in_dataset), bool(average_over))

    def __call__(self, item: np.ndarray, start: np.ndarray) -> Weights:
        """By the study's sample, unless these answers go beyond it, as a model's on all its items do."""
        covered = np.bincount(self.subset, np.bincount(item, start, len(self.subset)) > 0)
        sizes = self.in_sample if (covered <= self.in_sample).all() else self.in_dataset
        return by_share(self.subset, sizes, item, start, equal=self.equal)

    def of_items(self, used: np.ndarray) -> Weights:
        """For one answer to each item that is `used`."""
        return self(np.arange(len(used)), used)
