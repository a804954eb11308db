"""95% intervals for an accuracy and for a paired gap."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from seedui.stats.clusters import Clusters, Moments, codes

_UPPER = 0.975


@dataclass(frozen=True)
class Interval:
    """`value` is None with no answers. A bound is None where the answers can't give one."""

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Gap(Interval):
    p_value: float | None


def baseline_interval(
    correct: Iterable[float], annotators: Iterable[Hashable], images: Iterable[Hashable]
) -> Interval:
    """The accuracy of people in general, allowing for which people and which images were drawn.

    Wilson's interval with the t quantile and n_eff = min(n, p(1 − p) / V), where V is clustered by
    annotator and by image. With one annotator or one image there are no bounds. No score from 0 to 1
    varies more than p(1 − p), so with fractions the interval errs on the wide side.
    """
    scores = _scores("correct", correct)
    return accuracies(_clusters(annotators, images, correct=scores).moments(scores))[0]


def paired_gap(
    correct: Iterable[float],
    model_correct: Iterable[float],
    annotators: Iterable[Hashable],
    images: Iterable[Hashable],
) -> Gap:
    """People's accuracy minus a model's on the same items, with a t interval and a two-sided t test.

    V is clustered by annotator and by image. With one annotator, one image or V of 0 there are no bounds.
    """
    people, model = _scores("correct", correct), _scores("model_correct", model_correct)
    clusters = _clusters(annotators, images, correct=people, model_correct=model)
    return gaps(clusters.moments(people - model))[0]


def wilson(successes: int, count: int) -> Interval:
    """Wilson's score interval. Assumes that the trials are independent."""
    if not count:
        return Interval(None, None, None)
    share = successes / count
    low, high = wilson_bounds(np.array(share), np.array(count), NormalDist().inv_cdf(_UPPER))
    return Interval(share, float(low), float(high))


def accuracies(moments: Moments) -> list[Interval]:
    """Each part's accuracy, as in `baseline_interval`."""
    from scipy.special import stdtrit

    share, count = moments.mean, np.maximum(moments.size, 1).astype(float)
    worth = np.divide(share * (1 - share), moments.variance, out=count.copy(), where=moments.variance > 0)
    low, high = wilson_bounds(share, np.minimum(count, worth), stdtrit(moments.df, _UPPER))
    known = moments.defined
    return list(map(Interval, _where(share, moments.count > 0), _where(low, known), _where(high, known)))


def gaps(moments: Moments) -> list[Gap]:
    """Each part's mean difference, as in `paired_gap`."""
    from scipy.special import stdtr, stdtrit

    known = moments.defined & (moments.variance > 0)
    error = np.sqrt(np.where(known, moments.variance, 1))
    margin = stdtrit(moments.df, _UPPER) * error
    p_value = 2 * stdtr(moments.df, -np.abs(moments.mean) / error)
    bounds = (_where(each, known) for each in (moments.mean - margin, moments.mean + margin, p_value))
    return list(map(Gap, _where(moments.mean, moments.count > 0), *bounds))


def wilson_bounds(
    share: np.ndarray, count: np.ndarray, quantile: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    pull = quantile**2 / count
    centre = (share + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.where(share > 0, centre - margin, 0), np.where(share < 1, centre + margin, 1)


def _where(values: np.ndarray, known: np.ndarray) -> list[float | None]:
    return [value if ok else None for value, ok in zip(values.tolist(), known.tolist(), strict=True)]


def _scores(name: str, values: Iterable[float]) -> np.ndarray:
    scores = np.asarray(values if isinstance(values, np.ndarray) else list(values), dtype=float)
    if scores.ndim != 1 or not ((scores >= 0) & (scores <= 1)).all():
        raise ValueError(
            f"{name} must hold 1 or 0, or a fraction, for each answer. Leave out those with no score."
        )
    return scores


def _clusters(annotators: Iterable[Hashable], images: Iterable[Hashable], **scores: np.ndarray) -> Clusters:
    columns = {**scores, "annotators": codes(annotators), "images": codes(images)}
    if len({len(column) for column in columns.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(column)}" for name, column in columns.items())
        raise ValueError(f"Each argument needs one entry per answer, but {lengths}.")
    return Clusters(columns["images"], columns["annotators"])
