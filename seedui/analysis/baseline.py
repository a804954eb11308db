"""Accuracies, with their counts and intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.earned import Earned
from seedui.analysis.weights import SubsetWeights
from seedui.items.grouping import in_order
from seedui.stats.clusters import Clusters, Distinct
from seedui.stats.intervals import accuracies
from seedui.stats.weights import Weights
from seedui.store.marks import Grade

LEVEL = 0.05
"""Of every test, to match the 95% intervals."""


@dataclass(frozen=True)
class Tally:
    right: int = 0
    """Answers with the full score."""
    answered: int = 0
    score_sum: float = 0.0
    ungraded: int = 0

    @classmethod
    def of(cls, marks: Sequence[Grade]) -> "Tally":
        scores = [each.score for each in marks]
        return cls(scores.count(1.0), len(scores), sum(scores), sum(each.is_ungraded for each in marks))

    @property
    def is_lower_bound(self) -> bool:
        return self.ungraded > 0

    @property
    def counts(self) -> str:
        """Says "in full" where parts of a point make the accuracy more than these counts give."""
        text = f"{self.right:,} of {self.answered:,}" + (" in full" if self.score_sum != self.right else "")
        return text + (f", {self.ungraded:,} ungraded" if self.ungraded else "")

    @property
    def accuracy(self) -> float | None:
        """The mean score."""
        return self.score_sum / self.answered if self.answered else None


@dataclass(frozen=True)
class Bounds:
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Checked:
    """An accuracy as corrected by the owner's random sample, with an interval that allows for the sample."""

    accuracy: float
    low: float | None
    high: float | None
    graded: int


@dataclass(frozen=True, kw_only=True)
class MarkedScore:
    """What rulings, verdicts and the lack of them mean for an accuracy."""

    ungraded: int = 0
    """They score 0, so with any the accuracy is a lower bound, and `high` is as if all were right."""
    at_most: float | None = None
    """The accuracy if every ungraded answer is right. None with none."""
    original: float | None = None
    """By the dataset's own keys and rule, on the same items. None where nothing else is in use."""
    original_ungraded: int = 0
    checked: Checked | None = None
    """None until the sample is finished, and for one of several parts."""

    @property
    def is_lower_bound(self) -> bool:
        return self.ungraded > 0


@dataclass(frozen=True)
class Score(MarkedScore):
    """An accuracy whose interval allows for the images alone."""

    accuracy: float | None
    low: float | None
    high: float | None
    items: int
    weighted: bool = field(default=False, kw_only=True)
    """Whether subsets weigh by their share of the items. Otherwise it is the plain mean."""


@dataclass(frozen=True)
class Baseline(MarkedScore):
    """`low` and `high` are for people in general. They are None with one annotator or one image."""

    accuracy: float
    low: float | None
    high: float | None
    answers: int
    annotators: int
    items: int
    these_annotators: Bounds
    simulated: bool
    weighted: bool = False
    """As in `Score`."""


@dataclass(frozen=True, eq=False)
class Split:
    """The items in parts, such as subsets. `part` has one entry per item."""

    names: tuple[str, ...]
    part: np.ndarray
    weights: SubsetWeights | None = None

    @classmethod
    def of(cls, labels: Sequence[str]) -> "Split":
        numbers = {name: n for n, name in enumerate(in_order(set(labels)))}
        return cls(tuple(numbers), np.array([numbers[label] for label in labels], dtype=np.int64))

    @classmethod
    def whole(cls, answers: Answers) -> "Split":
        return cls(("",), np.zeros(len(answers.items), dtype=np.int64))

    @classmethod
    def overall(cls, answers: Answers) -> "Split":
        """The whole, with subsets weighed by their share of the items."""
        return replace(cls.whole(answers), weights=SubsetWeights.of(answers))

    def weigh(self, item: np.ndarray, used: np.ndarray | None = None) -> Weights:
        """For answers to these items."""
        start = np.ones(len(item)) if used is None else used.astype(float)
        return self.weights(item, start) if self.weights else Weights(start, by_share=False)


def scores(clusters: Clusters, earned: Earned, used: np.ndarray | None = None) -> list[Score]:
    """One for each part. `used` is true for the entries to take, or gives each one's weight."""
    moments = clusters.moments(earned.score, used)
    counted = zip(accuracies(moments), moments.count.tolist(), strict=True)
    found = [Score(each.value, each.low, each.high, count) for each, count in counted]
    if earned.original is not None:
        found = [
            replace(each, original=own.accuracy, original_ungraded=own.ungraded)
            for each, own in zip(found, scores(clusters, earned.original, used), strict=True)
        ]
    if earned.open.any():
        is_open = earned.open > 0 if used is None else earned.open * used > 0
        ungraded = np.bincount(clusters.part[is_open], minlength=clusters.parts).tolist()
        for n, most in enumerate(accuracies(clusters.moments(earned.at_most, used))):
            if ungraded[n]:
                high = most.high and max(most.high, found[n].high or 0)
                found[n] = replace(found[n], high=high, ungraded=ungraded[n], at_most=most.value)
    return found


def weighted_scores(clusters: Clusters, earned: Earned, weights: Weights) -> list[Score]:
    return [replace(each, weighted=weights.by_share) for each in scores(clusters, earned, weights.values)]


class HumanAnswers:
    """Some rows of people's answers, grouped for one split of the items."""

    def __init__(self, answers: Answers, rows: np.ndarray, split: Split) -> None:
        self.rows, self.split, self.earned = rows, split, answers.earned[rows]
        self.item, who, cluster = answers.item[rows], answers.who[rows], answers.cluster[rows]
        self.part, parts = split.part[self.item], len(split.names)
        self.two_way = Clusters(cluster, who, self.part, parts)
        self.by_cluster = Clusters(cluster, None, self.part, parts)
        self.annotators = Distinct(who, self.part, parts)
        self.items = Distinct(self.item, self.part, parts)

    def weights(self, used: np.ndarray | None = None) -> Weights:
        return self.split.weigh(self.item, used)

    def baselines(
        self, *, simulated: bool, weights: Weights | None = None, values: np.ndarray | None = None
    ) -> list[Baseline | None]:
        """Each part's accuracy, or its mean of `values`, one for each own row. None with no answers."""
        weights = weights or self.weights()
        used = weights.values
        earned = self.earned if values is None else Earned(values, np.zeros(len(values)))
        everyone, these = (scores(clusters, earned, used) for clusters in (self.two_way, self.by_cluster))
        counts = zip(self.annotators(used).tolist(), self.items(used).tolist(), strict=True)
        return [
            None
            if found.accuracy is None
            else Baseline(
                **vars(replace(found, items=items, weighted=weights.by_share)),
                answers=found.items,
                annotators=people,
                these_annotators=Bounds(own.low, own.high),
                simulated=simulated,
            )
            for found, own, (people, items) in zip(everyone, these, counts, strict=True)
        ]


def baseline(
    answers: Answers, rows: np.ndarray, *, simulated: bool, split: Split | None = None
) -> Baseline | None:
    """Overall, unless `split` is the plain whole."""
    if not rows.any():
        return None
    people = HumanAnswers(answers, rows, split or Split.overall(answers))
    return people.baselines(simulated=simulated)[0]
