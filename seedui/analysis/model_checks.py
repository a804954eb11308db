"""What a model's score rests on: the positions that it picks, and its rotations and repeats."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.baseline import LEVEL, Score, scores
from seedui.analysis.earned import Earned
from seedui.items import LETTERS
from seedui.items.presentation import rotations
from seedui.stats.clusters import Clusters
from seedui.stats.positions import position_test
from seedui.stats.significance import holm
from seedui.store import Variant
from seedui.study.counting import Category
from seedui.wording import count, percent, points


@dataclass(frozen=True)
class Position:
    share: float
    expected: float
    """The share of a model that is as accurate and has no lean, given where the keys are."""
    keys: int
    """How many of the items have their key here."""
    accuracy: float | None
    """On those items."""


@dataclass(frozen=True)
class PositionBias:
    """Over the replies that named a choice."""

    picks: int
    positions: Mapping[str, Position]
    p_value: float | None
    """Adjusted by Holm's method across the models, apart from the tests of accuracy."""
    p_unadjusted: float | None
    favoured: str | None = None
    """The position furthest above its expected share, where the lean is more than chance."""

    @property
    def shares(self) -> dict[str, float]:
        return {letter: each.share for letter, each in self.positions.items()}


def position_biases(answers: Answers, models: Sequence[int]) -> list[PositionBias | None]:
    """For each of these responders. None where it has picked no choice."""
    if not models:
        return []
    sizes = np.array([len(item.choices) if item.is_single_choice else 0 for item in answers.items])
    keyed = np.zeros((len(sizes), sizes.max()), dtype=bool)
    for n, item in enumerate(answers.items):
        if item.is_single_choice:
            keyed[n, [LETTERS.index(letter) for letter in answers.marks.accepted(item)]] = True
    picks = answers.of(Category.MODEL) & answers.has_answer & (sizes > 0)[answers.item]
    found = [_bias(answers, picks & (answers.who == who), sizes, keyed) for who in models]
    adjusted = holm([each.p_unadjusted if each else None for each in found])
    return [each and _judged(each, p) for each, p in zip(found, adjusted, strict=True)]


def _bias(answers: Answers, rows: np.ndarray, sizes: np.ndarray, keyed: np.ndarray) -> PositionBias | None:
    if not rows.any():
        return None
    item, responses = answers.item[rows], list(answers.select(rows))
    width = sizes[item].max()
    offered, keyed = np.arange(width) < sizes[item, None], keyed[item, :width]
    picked = np.array([(each.shown_order or LETTERS).index(str(each.choice)) for each in responses])
    for n, response in enumerate(responses):
        if order := response.shown_order:
            keyed[n, : len(order)] = keyed[n, [LETTERS.index(letter) for letter in order]]
    expected, p_value = position_test(picked, offered, keyed, answers.cluster[rows])
    shares = np.bincount(picked, minlength=width) / len(picked)
    columns = (each.tolist() for each in (shares, expected, keyed.sum(0), answers.score[rows] @ keyed))
    positions = {
        letter: Position(share, without_lean, keys, right / keys if keys else None)
        for letter, share, without_lean, keys, right in zip(LETTERS[:width], *columns, strict=True)
    }
    return PositionBias(len(picked), positions, p_value, p_value)


def _judged(bias: PositionBias, p_value: float | None) -> PositionBias:
    excess = {letter: each.share - each.expected for letter, each in bias.positions.items()}
    leans = p_value is not None and p_value < LEVEL
    return replace(bias, p_value=p_value, favoured=max(excess, key=excess.__getitem__) if leans else None)


@dataclass(frozen=True)
class Circular(Score):
    """`accuracy` is the share of items that are right under every rotation. All is on the same items."""

    mean_accuracy: float | None
    """The mean over items of the share of their rotations that are right."""
    plain_accuracy: float | None
    answers: int
    unrotated: int
    """Those of the items whose choices can't move, which count by their plain answer."""
    left_out: int
    """Items of the plain run that lack a rotation."""

    @property
    def sentence(self) -> str:
        if not self.items:
            return "No item has an answer under every rotation yet."
        return (
            f"Right under every rotation: {percent(self.accuracy)} of {count(self.items, 'item')}. "
            f"Mean over rotations: {percent(self.mean_accuracy)}."
        )


@dataclass(frozen=True)
class Repeats:
    """On the items that every run answered."""

    runs: int
    items: int
    accuracies: Sequence[float]
    """The plain run's first."""
    mean_accuracy: float
    standard_deviation: float
    same_answer: float
    """The share of items on which all runs gave one answer."""
    ungraded: int = 0
    """They score 0, so with any the accuracies are lower bounds."""

    @property
    def sentence(self) -> str:
        return (
            f"{self.runs} runs on {count(self.items, 'item')}: mean {percent(self.mean_accuracy)}, from "
            f"{percent(min(self.accuracies))} to {percent(max(self.accuracies))}, with a standard deviation "
            f"of {points(self.standard_deviation)} points."
            + (f" These are lower bounds, with {self.ungraded:,} ungraded." if self.ungraded else "")
        )


@dataclass(frozen=True)
class _RunTable:
    """A row for each run, the plain one first, and a column for each item."""

    asked: np.ndarray
    """Failed calls too."""
    answered: np.ndarray
    score: np.ndarray
    vote: np.ndarray
    ungraded: np.ndarray


class VariantRuns:
    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self._variants: dict[tuple[str, str], dict[Variant, int]] = defaultdict(dict)
        for who, each in enumerate(answers.responders):
            if each.details.variant_of and (variant := Variant.parse(each.details.variant)):
                self._variants[each.details.variant_of, variant.kind][variant] = who

    def circular(self, who: int) -> Circular | None:
        """None where the model was asked under no rotation."""
        if not (runs := self._runs(who, "rotation")):
            return None
        plain, given = runs.answered[0], runs.answered.sum(0)
        is_rotated = runs.asked[1:].any(0)
        # A harness may have moved choices that seedui would not.
        whole = plain & (self._rotations > 0) & (given >= np.maximum(self._rotations, runs.asked.sum(0)))
        # Where only some items were rotated, those that need no rotation would crowd the sample.
        if (plain & (self._rotations > 1) & ~is_rotated).any():
            whole &= is_rotated
        mean = runs.score.sum(0) / np.maximum(given, 1)
        earned = Earned((mean == 1).astype(float), np.zeros(len(mean)))
        score = scores(Clusters(self._answers.item_cluster), earned, whole)[0]
        return Circular(
            **vars(score),
            mean_accuracy=float(mean[whole].mean()) if whole.any() else None,
            plain_accuracy=float(runs.score[0, whole].mean()) if whole.any() else None,
            answers=int(given[whole].sum()),
            unrotated=int((whole & ~is_rotated).sum()),
            left_out=int((plain & ~whole & (self._rotations > 0)).sum()),
        )

    def repeats(self, who: int) -> Repeats | None:
        """None until some item has been answered in every run."""
        if not (runs := self._runs(who, "repeat")) or not (shared := runs.answered.all(0)).any():
            return None
        accuracies = runs.score[:, shared].mean(1)
        return Repeats(
            runs=len(accuracies),
            items=int(shared.sum()),
            accuracies=accuracies.tolist(),
            mean_accuracy=float(accuracies.mean()),
            standard_deviation=float(accuracies.std(ddof=1)),
            same_answer=float((runs.vote == runs.vote[0]).all(0)[shared].mean()),
            ungraded=int(runs.ungraded[:, shared].sum()),
        )

    @cached_property
    def _rotations(self) -> np.ndarray:
        """How many orders each item has. 0 for one with no choices."""
        return np.array([len(rotations(item)) if item.choices else 0 for item in self._answers.items])

    def _runs(self, who: int, kind: str) -> _RunTable | None:
        answers = self._answers
        if not (variants := self._variants.get((answers.responders[who].responder_id, kind))):
            return None
        place = np.full(len(answers.responders), -1)
        place[[who, *(variants[each] for each in sorted(variants))]] = range(len(variants) + 1)
        run = place[answers.who]

        def table(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
            found = np.zeros((len(variants) + 1, len(answers.items)), dtype=values.dtype)
            found[run[rows], answers.item[rows]] = values[rows]
            return found

        asked = run >= 0
        answered = asked & answers.of(Category.MODEL, Category.VARIANT)
        columns = asked, answers.score, answers.vote, answers.ungraded
        return _RunTable(table(asked, asked), *(table(answered, each) for each in columns))
