"""People and models on one set of keys: their scores, the gaps on the same items, and what those show."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from seedui import wording
from seedui.analysis.answers import Answers, Corrections
from seedui.analysis.baseline import (
    LEVEL,
    Baseline,
    HumanAnswers,
    Score,
    Split,
    weighted_scores,
)
from seedui.analysis.majority import majority
from seedui.analysis.model_scores import ModelRows
from seedui.analysis.roster import Roster
from seedui.scoring import scorer_of
from seedui.stats.clusters import Clusters, Moments
from seedui.stats.intervals import Gap, accuracies, gaps
from seedui.stats.significance import holm, mcnemar
from seedui.stats.weights import effective_size
from seedui.study.counting import Category
from seedui.wording import count, points

FEW_ANNOTATORS = 5
"""Below this, the t quantile alone makes an interval over 60% wider than with many annotators."""


def leader(gap: float | None, adjusted: float | None) -> int:
    """1 where the first side is ahead, -1 where the second is, and 0 where the data can't tell."""
    if gap is None or adjusted is None or adjusted >= LEVEL:
        return 0
    return 1 if gap > 0 else -1


def against_people(
    people: str, model: str, gap: Gap, adjusted: float | None, annotators: int, one_image: bool
) -> str:
    if annotators < 2:
        return "Too few annotators to tell: one person's answers say little about people in general."
    if not one_image and adjusted is not None and adjusted >= LEVEL and annotators < FEW_ANNOTATORS:
        return f"Too few annotators to tell: {count(annotators, 'annotator')} can't settle which is ahead."
    return between(people, model, gap, adjusted, one_image)


def between(first: str, second: str, gap: Gap, adjusted: float | None, one_image: bool) -> str:
    if one_image:
        return "Too few items to tell: the shared ones all show one image."
    if gap.value is None or gap.p_value is None:
        return "The gap did not vary from one image to the next, so it has no interval and no test."
    if side := leader(gap.value, adjusted):
        ahead, behind = (first, second) if side > 0 else (second, first)
        return f"On the same items, {ahead} scored {points(abs(gap.value))} points higher than {behind}."
    if gap.p_value < LEVEL:
        return "No clear difference, once the number of comparisons is allowed for."
    return "No clear difference: the data leave room for either to be ahead."


@dataclass(frozen=True)
class CheckedGap:
    """A gap as corrected by the owner's random sample, with an interval that allows for the sample."""

    gap: float
    low: float | None
    high: float | None
    p_value: float | None
    """Adjusted as the gap's own is."""


@dataclass(frozen=True, kw_only=True)
class MarkedGap:
    """What rulings, verdicts and the lack of them mean for a gap."""

    lead: int = 0
    """1 where the first side is ahead, -1 where the second is, and 0 where no lead can be claimed."""
    ungraded: int = 0
    """On both sides. With any, the gap lies from `at_least` to `at_most`, and its own interval misleads."""
    at_least: float | None = None
    at_most: float | None = None
    original: float | None = None
    checked: CheckedGap | None = None


@dataclass(frozen=True)
class HumanGap(MarkedGap):
    """People minus the model, over the human answers to items that the model answered too."""

    gap: float
    low: float | None
    high: float | None
    p_value: float | None
    """Adjusted by Holm's method, across the models and across the parts of a breakdown."""
    p_unadjusted: float | None
    answers: int
    annotators: int
    human_accuracy: float
    model: Score
    """On those items, each weighed as people's answers to it are, so that the two differ by `gap`."""
    verdict: str


@dataclass(frozen=True)
class ModelScore(Score):
    name: str
    errors: int
    unparsed: int
    harness_accuracy: float | None
    harness_items: int
    vs_human: HumanGap | None


@dataclass(frozen=True)
class Part:
    items: int
    chance: float | None
    """For a guess at the people's items or, with none, at all of them."""
    human: Baseline | None
    models: Sequence[ModelScore]


@dataclass(frozen=True)
class Pair(MarkedGap):
    """The first model minus the second, on the items that both answered."""

    first: str
    second: str
    items: int
    gap: float
    low: float | None
    high: float | None
    p_value: float | None
    p_unadjusted: float | None
    only_first_right: int
    only_second_right: int
    mcnemar_p: float | None
    """None where a shared item can earn part of a point."""
    verdict: str
    first_leads_in: Sequence[str]
    second_leads_in: Sequence[str]


@dataclass(frozen=True)
class Disputes:
    """Items where people's vote was right and the model wrong, and the other way round. A tie is wrong."""

    people_right: int
    model_right: int


class Comparison:
    def __init__(self, answers: Answers, roster: Roster, corrections: Corrections) -> None:
        self._answers, self._models = answers, roster.models
        self._names = [roster.labels[who] for who in roster.models]
        self._score, self._kept = answers.scores(corrections), answers.kept(corrections)
        self._people = answers.of(Category.HEADLINE) & self._kept[answers.item]
        chances = [
            scorer_of(item).chance(item, corrections.get(item.fingerprint, item.accepted))
            for item in answers.items
        ]
        self._chance = np.array(chances, dtype=float)
        self._overall = Split.overall(answers, corrections)
        self._model_rows = ModelRows(answers, corrections)
        by_item = [self._model_rows.by_item(who) for who in roster.models]
        self._answered = [answered for answered, _ in by_item]
        self._model_score = [score for _, score in by_item]

    def of_people(self, rows: np.ndarray) -> "Comparison":
        """The same models beside other answers than the headline's."""
        other = copy(self)
        other._people = rows & self._kept[self._answers.item]
        return other

    def parts(self, split: Split) -> dict[str, Part]:
        size, answers = len(split.names), self._answers
        crowd = HumanAnswers(answers, self._people, split)
        human = crowd.baselines(self._score[crowd.rows], simulated=answers.simulated)
        models = list(self._each_model(split, self._versus(crowd)))
        items = np.bincount(split.part, self._kept, size)
        asked = np.bincount(crowd.item, crowd.weights().values, len(answers.items))
        weight = np.where(np.bincount(crowd.part, minlength=size)[split.part] > 0, asked, self._kept)
        guesses = np.where(weight > 0, weight * self._chance, 0)
        guessed, total = (np.bincount(split.part, each, size) for each in (guesses, weight))
        return {
            name: Part(
                int(items[n]),
                float(guessed[n] / total[n]) if total[n] and not np.isnan(guessed[n]) else None,
                human[n],
                [model[n] for model in models],
            )
            for n, name in enumerate(split.names)
        }

    def whole(self) -> Part:
        return self.parts(self._overall)[""]

    def disputes(self) -> list[Disputes]:
        vote = majority(self._answers, self._people)
        right, wrong = vote.score == 1, (vote.votes > 0) & (vote.score < 1)
        return [
            Disputes(int((answered & (score < 1) & right).sum()), int(((score == 1) & wrong).sum()))
            for answered, score in zip(self._answered, self._model_score, strict=True)
        ]

    def pairs(self, subsets: Split) -> list[Pair]:
        """Every two models that share an item. P-values are adjusted across all of them."""
        clusters, size = self._answers.item_cluster, len(subsets.names)
        whole, by_subset = Clusters(clusters), Clusters(clusters, None, subsets.part, size)
        every_item = np.arange(len(clusters))
        found, overall, parts = [], [], []
        for a, b in combinations(range(len(self._names)), 2):
            if (shared := self._answered[a] & self._answered[b]).any():
                lead = (self._model_score[a] - self._model_score[b]) * shared
                right = [(self._model_score[each] == 1) & shared for each in (a, b)]
                won, lost = int((right[0] > right[1]).sum()), int((right[0] < right[1]).sum())
                exact_p = None if self._answers.fractional[shared].any() else mcnemar(won, lost)
                found.append((self._names[a], self._names[b], won, lost, exact_p))
                overall.append(whole.moments(lead, self._overall.weigh(every_item, shared).values))
                parts.append(by_subset.moments(lead, shared))
        if not found:
            return []
        moments, part_gaps = Moments.joined(overall), gaps(Moments.joined(parts))
        whole_gaps = gaps(moments)
        adjusted, part_adjusted = (holm([gap.p_value for gap in each]) for each in (whole_gaps, part_gaps))
        sides = [leader(gap.value, p) for gap, p in zip(part_gaps, part_adjusted, strict=True)]
        pairs = []
        for n, ((first, second, won, lost, exact_p), gap) in enumerate(zip(found, whole_gaps, strict=True)):
            leads = list(zip(subsets.names, sides[n * size : (n + 1) * size], strict=True))
            pairs.append(
                Pair(
                    lead=leader(gap.value, adjusted[n]),
                    first=first,
                    second=second,
                    items=int(moments.count[n]),
                    gap=float(moments.mean[n]),
                    low=gap.low,
                    high=gap.high,
                    p_value=adjusted[n],
                    p_unadjusted=gap.p_value,
                    only_first_right=won,
                    only_second_right=lost,
                    mcnemar_p=exact_p,
                    verdict=between(first, second, gap, adjusted[n], not moments.defined[n]),
                    first_leads_in=[name for name, side in leads if side > 0],
                    second_leads_in=[name for name, side in leads if side < 0],
                )
            )
        return pairs

    def _each_model(self, split: Split, versus: Sequence[HumanGap | None]) -> Iterator[list[ModelScore]]:
        size = len(split.names)
        clusters = Clusters(self._answers.item_cluster, None, split.part, size)
        for m, name in enumerate(self._names):
            tallies = self._model_rows.tallies(self._models[m], split)
            weights = split.weigh(np.arange(len(split.part)), self._answered[m])
            yield [
                ModelScore(
                    **vars(score),
                    name=name,
                    errors=tallies[n].failed,
                    unparsed=tallies[n].unparsed,
                    harness_accuracy=tallies[n].harness.accuracy,
                    harness_items=tallies[n].harness.answered,
                    vs_human=versus[m * size + n],
                )
                for n, score in enumerate(weighted_scores(clusters, self._model_score[m], weights))
            ]

    def _versus(self, crowd: HumanAnswers) -> list[HumanGap | None]:
        """Model by model, and within each, part by part."""
        if not self._names:
            return []
        people = self._score[crowd.rows]
        split, parts = crowd.split, crowd.two_way.parts
        paired, alone, annotators, human, weighted = [], [], [], [], []
        for answered, score in zip(self._answered, self._model_score, strict=True):
            shared, model = answered[crowd.item], score[crowd.item]
            weights = crowd.weights(shared)
            weight = weights.values
            paired.append(crowd.two_way.moments(people - model, weight))
            # The model answered each item once, however many people did.
            size = effective_size(np.bincount(crowd.item, weight, len(split.part)), split.part, parts)
            alone.append(
                replace(crowd.by_cluster.moments(model, weight), count=crowd.items(shared), size=size)
            )
            annotators += crowd.annotators(shared).tolist()
            earned, total = (np.bincount(crowd.part, each, parts) for each in (people * weight, weight))
            human += (earned / np.where(total > 0, total, 1)).tolist()
            weighted.append(weights.by_share)
        moments, models = Moments.joined(paired), Moments.joined(alone)
        found = gaps(moments)
        adjusted = holm([gap.p_value for gap in found])
        who = wording.people(self._answers.simulated)
        return [
            None
            if gap.value is None
            else HumanGap(
                lead=leader(gap.value, adjusted[n]),
                gap=gap.value,
                low=gap.low,
                high=gap.high,
                p_value=adjusted[n],
                p_unadjusted=gap.p_value,
                answers=int(moments.count[n]),
                annotators=annotators[n],
                human_accuracy=human[n],
                model=Score(
                    own.value, own.low, own.high, int(models.count[n]), weighted=weighted[n // parts]
                ),
                verdict=against_people(
                    who,
                    self._names[n // parts],
                    gap,
                    adjusted[n],
                    annotators[n],
                    not models.defined[n],
                ),
            )
            for n, (gap, own) in enumerate(zip(found, accuracies(models), strict=True))
        ]
