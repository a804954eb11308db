"""A gap between two sides, and which of them it shows to be ahead."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.baseline import LEVEL
from seedui.stats.clusters import Clusters
from seedui.stats.grading import spanning
from seedui.stats.intervals import Gap, gaps
from seedui.stats.significance import holm
from seedui.wording import count, points, signed_span

FEW_ANNOTATORS = 5
"""Below this, the t quantile alone makes an interval over 60% wider than with many annotators."""


def leader(gap: float | None, p_value: float | None) -> int:
    if gap is None or p_value is None or p_value >= LEVEL:
        return 0
    return 1 if gap > 0 else -1


@dataclass(frozen=True)
class CheckedGap:
    """A gap as corrected by the owner's random sample, with an interval that allows for the sample."""

    gap: float
    low: float | None
    high: float | None
    p_value: float | None
    """Adjusted as the gap's own is."""

    @property
    def lead(self) -> int:
        return leader(self.gap, self.p_value)


@dataclass(frozen=True, kw_only=True)
class MarkedGap:
    """The first side minus the second. The interval and the test hold however the ungraded are graded."""

    gap: float
    low: float | None
    high: float | None
    p_value: float | None
    """Adjusted by Holm's method."""
    p_unadjusted: float | None
    lead: int = 0
    """1 where the first side is ahead, -1 where the second is, and 0 where no lead can be claimed."""
    ungraded: int = 0
    """On both sides."""
    at_least: float | None = None
    """With `at_most`, the range that they leave for the gap. None where they can't move it."""
    at_most: float | None = None
    original: float | None = None
    checked: CheckedGap | None = None

    @property
    def is_disputed(self) -> bool:
        """Whether the test shows a lead that the owner's sample puts on the other side."""
        return bool(leader(self.gap, self.p_value)) and not self.lead


@dataclass(frozen=True)
class RawGap:
    """A gap on its way to being a `MarkedGap`."""

    gap: Gap
    count: int
    one_image: bool
    """Or one annotator, which `against_people` tells first."""
    p_value: float | None = None
    """Set by `adjusted`."""
    ungraded: int = 0
    at_least: float | None = None
    at_most: float | None = None
    original: float | None = None
    checked: CheckedGap | None = None

    def left_open(self, least: Gap, most: Gap, ungraded: int) -> "RawGap":
        if least.value == most.value:
            return replace(self, ungraded=ungraded)
        gap = spanning(least, self.gap, most)
        return replace(self, gap=gap, ungraded=ungraded, at_least=least.value, at_most=most.value)

    @property
    def lead(self) -> int:
        side = leader(self.gap.value, self.p_value)
        return 0 if self.checked and self.checked.gap * side <= 0 else side

    @property
    def fields(self) -> dict[str, Any]:
        """Those of a `MarkedGap`."""
        own = "p_value", "lead", "ungraded", "at_least", "at_most", "original", "checked"
        gap = self.gap
        found = {"gap": gap.value, "low": gap.low, "high": gap.high, "p_unadjusted": gap.p_value}
        return found | {name: getattr(self, name) for name in own}


def differences(
    answers: Answers, clusters: Clusters, first: np.ndarray, second: np.ndarray, weight: np.ndarray
) -> list[RawGap]:
    """For each part, the mean of paired differences. `first` and `second` are rows of `answers`."""
    one, other = answers.earned[first], answers.earned[second]
    lead = (one.score - other.score) * (used := weight > 0)
    moments = clusters.moments(lead, weight)
    found = list(map(RawGap, gaps(moments), moments.count.tolist(), (~moments.defined).tolist()))
    if one.original is not None and other.original is not None:
        means = clusters.moments(one.original.score - other.original.score, weight).mean.tolist()
        found = [replace(each, original=mean) for each, mean in zip(found, means, strict=True)]
    if ((one.open + other.open) * used).any():
        # The same answer from both gets one verdict, which leaves the gap as it is.
        differ = used & (answers.vote[first] != answers.vote[second])
        least, most = (
            gaps(clusters.moments(lead + each * differ, weight)) for each in (-other.open, one.open)
        )
        part = np.full(len(answers.responses), -1)
        part[first[used]] = part[second[used]] = clusters.part[used]
        ungraded = np.bincount(part[answers.ungraded & (part >= 0)], minlength=clusters.parts).tolist()
        found = list(map(RawGap.left_open, found, least, most, ungraded))
    return found


def adjusted(family: Sequence[RawGap]) -> list[RawGap]:
    """With p-values adjusted across all of these by Holm's method."""
    own = holm([each.gap.p_value for each in family])
    checked = holm([each.checked.p_value if each.checked else None for each in family])
    return [
        replace(each, p_value=p_value, checked=each.checked and replace(each.checked, p_value=of_check))
        for each, p_value, of_check in zip(family, own, checked, strict=True)
    ]


def against_people(people: str, model: str, found: RawGap, annotators: int) -> str:
    if annotators < 2:
        return "Too few annotators to tell: one person's answers say little about people in general."
    is_unclear = not found.one_image and found.p_value is not None and found.p_value >= LEVEL
    if is_unclear and annotators < FEW_ANNOTATORS and found.at_least is None:
        return f"Too few annotators to tell: {count(annotators, 'annotator')} can't settle which is ahead."
    return between(people, model, found)


def between(first: str, second: str, found: RawGap) -> str:
    gap = found.gap
    if found.one_image:
        return "Too few items to tell: the shared ones all show one image."
    if side := found.lead:
        ahead, behind = (first, second) if side > 0 else (second, first)
        sure = found.at_least if side > 0 else found.at_most
        size = points(abs(gap.value or 0)) if sure is None else f"at least {points(abs(sure))}"
        return f"On the same items, {ahead} scored {size} points higher than {behind}."
    if leader(gap.value, found.p_value):
        return "No lead is claimed: the check of the grading by a random sample puts the other side ahead."
    if found.at_least is not None:
        return (
            f"No lead is claimed: grading {count(found.ungraded, 'more answer')} could put the gap anywhere "
            f"from {signed_span(found.at_least, found.at_most)} points."
        )
    if gap.p_value is None:
        return "The gap did not vary from one image to the next, so it has no interval and no test."
    if gap.p_value < LEVEL:
        return "No clear difference, once the number of comparisons is allowed for."
    return "No clear difference: the data leave room for either to be ahead."
