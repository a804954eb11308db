"""Estimates where some answers are ungraded, or where a random sample checks their grading."""

from dataclasses import dataclass, replace
from math import hypot, sqrt

import numpy as np

from seedui.stats.clusters import Moments, codes
from seedui.stats.intervals import Gap, Interval, accuracies, gaps

_Z = 1.959964


def spanning(least: Gap, gap: Gap, most: Gap) -> Gap:
    """`gap` with an interval and a p-value that hold however the ungraded answers are graded.

    `least` and `most` are the gaps with all of those graded against the first side, and for it.
    """
    if least.value is None or most.value is None:
        return gap
    found = least, gap, most
    ends = [end for each in found for end in (each.low, each.high) if end is not None]
    if not ends:
        return gap
    ends += [least.value, most.value]
    p_value: float | None = 1.0
    if least.value > 0 or most.value < 0:
        is_tested = (least if least.value > 0 else most).p_value is not None
        p_value = max(each.p_value or 0 for each in found) if is_tested else None
    return Gap(gap.value, min(ends), max(ends), p_value)


@dataclass(frozen=True, eq=False)
class SampleCorrection:
    values: np.ndarray
    """One for each answer. Their weighted mean is the estimate, and their spread includes the sample's."""
    unseen: float
    """The variance to add to that of the mean, for disagreements too rare to show in the sample."""


def corrected(
    score: np.ndarray, weight: np.ndarray, stratum: np.ndarray, drawn: np.ndarray, known: np.ndarray
) -> SampleCorrection:
    """Two-phase sampling: each stratum takes the share p that is right among its drawn answers.

    `stratum` is -1 for an answer that needs no check. `known` is true where the score is the owner's, as it
    is for all that were `drawn`. An answer's value is p, plus (y − p) W / W_drawn if it was drawn, where W is
    a stratum's weight. p is kept within what the known scores allow. With m drawn, the variance of p is
    raised to what Agresti and Coull's (mp + 2) / (m + 4) gives, so that a sample with no disagreement claims
    no certainty. Assumes that within a stratum each answer was as likely to be drawn.
    """
    values, unseen, share = score.copy(), 0.0, weight / weight.sum()
    places = np.flatnonzero((stratum >= 0) & (weight > 0))
    groups = codes(stratum[places])
    for rows in (places[groups == n] for n in range(groups.max(initial=-1) + 1)):
        whole, sample = share[rows].sum(), rows[drawn[rows]]
        if not (unknown := share[rows] @ ~known[rows]):
            continue
        if not len(sample):
            unseen += (unknown / 2) ** 2
            continue
        own = share[sample] / share[sample].sum()
        right, size = own @ score[sample], 1 / (own @ own)
        least = share[rows] @ (score * known)[rows]
        values[rows] = np.clip(right, least / whole, (least + unknown) / whole)
        values[sample] += (score[sample] - right) * whole / share[sample].sum()
        eased = (size * right + 2) / (size + 4)
        unseen += whole * unknown * (eased * (1 - eased) / max(size - 1, 1) - right * (1 - right) / size)
    return SampleCorrection(values, float(unseen))


def checked_accuracy(moments: Moments, unseen: float) -> Interval:
    """From the moments of a correction's values."""
    (found,) = accuracies(replace(moments, mean=np.clip(moments.mean, 0, 1).round(12)))
    if found.value is None or found.low is None or found.high is None:
        return found
    down, up = (hypot(end - found.value, _Z * sqrt(unseen)) for end in (found.low, found.high))
    return Interval(found.value, max(0, found.value - down), min(1, found.value + up))


def checked_gap(moments: Moments, unseen: float) -> Gap:
    """From the moments of the differences between two corrections' values."""
    return gaps(replace(moments, variance=moments.variance + unseen))[0]
