"""People and models side by side: their scores, and the gaps on the same items."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from seedui import wording
from seedui.analysis.answers import Answers
from seedui.analysis.baseline import Baseline, HumanAnswers, Score, Split, weighted_scores
from seedui.analysis.leads import MarkedGap, RawGap, adjusted, against_people, between, differences
from seedui.analysis.majority import majority
from seedui.analysis.model_scores import ModelRows
from seedui.analysis.roster import Roster
from seedui.analysis.sample_check import SampleCheck
from seedui.scoring import scorer_of
from seedui.stats.clusters import Clusters
from seedui.stats.significance import mcnemar
from seedui.stats.weights import Weights
from seedui.study.counting import Category


@dataclass(frozen=True)
class HumanGap(MarkedGap):
    """People minus the model, over the human answers to items that the model answered too.

    Holm's method covers the models and the parts of a breakdown.
    """

    answers: int
    annotators: int
    human_accuracy: float
    model: Score
    """On those items, each weighed as people's answers to it are, so that the two differ by `gap`."""
    verdict: str

    @property
    def human(self) -> Score:
        return Score(
            self.human_accuracy, None, None, self.model.items, ungraded=self.ungraded - self.model.ungraded
        )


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
    only_first_right: int
    only_second_right: int
    mcnemar_p: float | None
    """None where a shared item can earn part of a point, or ungraded answers leave the gap open."""
    verdict: str
    first_leads_in: Sequence[str]
    second_leads_in: Sequence[str]


@dataclass(frozen=True)
class Disputes:
    """Items where people's vote was right and the model wrong, and the other way round.

    A tie is wrong, and an ungraded answer is neither.
    """

    people_right: int
    model_right: int


class Comparison:
    def __init__(self, answers: Answers, roster: Roster) -> None:
        self._answers, self._models, self._kept = answers, roster.models, answers.kept
        self._names = [roster.labels[who] for who in roster.models]
        self._people = answers.of(Category.HEADLINE)
        chances = [scorer_of(item).chance(item, answers.marks.accepted(item)) for item in answers.items]
        self._chance = np.array(chances, dtype=float)
        self._overall = Split.overall(answers)
        self._model_rows = ModelRows(answers)
        self._places = [self._model_rows.places(who) for who in roster.models]
        self._answered = [places >= 0 for places in self._places]
        self._earned = [answers.earned.at(places) for places in self._places]
        self.check = SampleCheck(answers)

    def of_people(self, rows: np.ndarray) -> "Comparison":
        """The same models beside other answers than the headline's."""
        other = copy(self)
        other._people = rows
        return other

    def parts(self, split: Split) -> dict[str, Part]:
        """Where `split` has one part, its figures come with their check by the owner's sample."""
        size, answers = len(split.names), self._answers
        crowd = HumanAnswers(answers, self._people, split)
        human = crowd.baselines(simulated=answers.simulated)
        if size == 1 and human[0]:
            checked = self.check.accuracy(crowd.two_way, np.flatnonzero(crowd.rows), crowd.weights().values)
            human[0] = replace(human[0], checked=checked)
        models = list(self._each_model(split, crowd))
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
        right, wrong = vote.earned.score == 1, (vote.votes > 0) & (vote.earned.at_most < 1)
        return [
            Disputes(int((answered & (own.at_most < 1) & right).sum()), int(((own.score == 1) & wrong).sum()))
            for answered, own in zip(self._answered, self._earned, strict=True)
        ]

    def pairs(self, subsets: Split) -> list[Pair]:
        """Every two models that share an item. P-values are adjusted across all of them."""
        answers, size = self._answers, len(subsets.names)
        clusters = answers.item_cluster
        whole, by_subset = Clusters(clusters), Clusters(clusters, None, subsets.part, size)
        found, overall, parts = [], list[RawGap](), list[RawGap]()
        for a, b in combinations(range(len(self._names)), 2):
            if (shared := self._answered[a] & self._answered[b]).any():
                places = self._places[a], self._places[b]
                weight = self._overall.weigh(np.arange(len(clusters)), shared).values
                (difference,) = differences(answers, whole, *places, weight)
                overall.append(replace(difference, checked=self.check.gap(whole, *places, weight)))
                parts += differences(answers, by_subset, *places, shared)
                found.append((a, b, shared))
        leads = [each.lead for each in adjusted(parts)]
        pairs = []
        for n, ((a, b, shared), difference) in enumerate(zip(found, adjusted(overall), strict=True)):
            first, second = self._earned[a], self._earned[b]
            won, lost = (
                int((shared & (ahead.score == 1) & (behind.at_most < 1)).sum())
                for ahead, behind in ((first, second), (second, first))
            )
            is_exact = difference.at_least is None and not answers.fractional[shared].any()
            sides = list(zip(subsets.names, leads[n * size : (n + 1) * size], strict=True))
            pairs.append(
                Pair(
                    **difference.fields,
                    first=self._names[a],
                    second=self._names[b],
                    items=int(shared.sum()),
                    only_first_right=won,
                    only_second_right=lost,
                    mcnemar_p=mcnemar(won, lost) if is_exact else None,
                    verdict=between(self._names[a], self._names[b], difference),
                    first_leads_in=[name for name, side in sides if side > 0],
                    second_leads_in=[name for name, side in sides if side < 0],
                )
            )
        return pairs

    def _each_model(self, split: Split, crowd: HumanAnswers) -> Iterator[list[ModelScore]]:
        size = len(split.names)
        clusters = Clusters(self._answers.item_cluster, None, split.part, size)
        versus = self._versus(crowd, clusters)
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
                for n, score in enumerate(self._scores(m, clusters, weights))
            ]

    def _scores(self, model: int, clusters: Clusters, weights: Weights) -> list[Score]:
        found = weighted_scores(clusters, self._earned[model], weights)
        if clusters.parts > 1:
            return found
        return [replace(found[0], checked=self.check.accuracy(clusters, self._places[model], weights.values))]

    def _versus(self, crowd: HumanAnswers, by_item: Clusters) -> list[HumanGap | None]:
        """Model by model, and within each, part by part."""
        answers, people, parts = self._answers, np.flatnonzero(crowd.rows), by_item.parts
        found, alone, annotators, human = list[RawGap](), list[Score](), [], []
        for m, places in enumerate(self._places):
            shared = self._answered[m][crowd.item]
            weights = crowd.weights(shared)
            weight, sides = weights.values, (people, places[crowd.item])
            found += differences(answers, crowd.two_way, *sides, weight)
            if parts == 1:
                found[-1] = replace(found[-1], checked=self.check.gap(crowd.two_way, *sides, weight))
            # The model answered each item once, however many people did.
            of_items = replace(weights, values=np.bincount(crowd.item, weight, len(places)))
            alone += self._scores(m, by_item, of_items)
            annotators += crowd.annotators(shared).tolist()
            earned, total = (
                np.bincount(crowd.part, each, parts) for each in (crowd.earned.score * weight, weight)
            )
            human += (earned / np.where(total > 0, total, 1)).tolist()
        who = wording.people(answers.simulated)
        return [
            None
            if difference.gap.value is None
            else HumanGap(
                **difference.fields,
                answers=difference.count,
                annotators=annotators[n],
                human_accuracy=human[n],
                model=alone[n],
                verdict=against_people(who, self._names[n // parts], difference, annotators[n]),
            )
            for n, difference in enumerate(adjusted(found))
        ]
