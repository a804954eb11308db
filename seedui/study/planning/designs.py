"""The search over a study's sizes: what each would give, what it would cost, and which to pick."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from seedui.errors import SeeduiError
from seedui.items import Dataset
from seedui.stats import planning

Amount = TypeVar("Amount", float, np.ndarray)

PRECISION = 5.0
START_MINUTES = 5
FULL_ANSWERS = 3
"""The fewest answers an item with which people can outvote one of their number, as the key audit needs."""

# Below 10 items, nothing shows whether a person took care.
_WORKLOADS = (*range(10, 60, 5), *range(60, 120, 10), *range(120, 241, 30))
# For owners who have few people to ask.
_LONG_WORKLOADS = (30, 60, 120, 240)
# With fewer, the interval's own width is too much a matter of luck to promise.
_FEWEST_ANNOTATORS = 5
_MOST_ANNOTATORS = 2000
_MOST_HOURS_EACH = 100
_WIDEST = 50


@dataclass(frozen=True)
class Goal:
    """`precision` (the interval's half-width) and `gap` are in percentage points. A plan meets both.

    A `budget` caps the cost. With neither aim, it is spent on the best precision.
    """

    precision: float | None = None
    gap: float | None = None
    models: int = 1
    items_each: int | None = None
    answers_per_item: int | None = None
    wage: float = 15.0
    seconds: float | None = None
    budget: float | None = None
    fee: float = 0.0
    dropout: float = 0.07
    follow_up_answers: int = 0

    def __post_init__(self) -> None:
        for name, value, low, high in (
            ("precision, in percentage points,", self.precision, 0.5, _WIDEST),
            ("gap, in percentage points,", self.gap, 0.5, 75),
            ("number of models", self.models, 1, 1000),
            ("number of items for each annotator", self.items_each, 1, 100_000),
            ("number of answers for each item", self.answers_per_item, 1, 1000),
            ("hourly wage", self.wage, 0, 10_000_000),
            ("time for an item, in seconds,", self.seconds, 1, 3600),
            ("budget", self.budget, 1, 10**12),
            ("fee, as a share of the pay (0.33 for 33%),", self.fee, 0, 1),
            ("share of people who drop out (0.1 for 10%)", self.dropout, 0, 0.9),
            ("number of follow-up answers", self.follow_up_answers, 0, 100_000),
        ):
            if value is not None and not low <= value <= high:
                given = str(value).removesuffix(".0")
                raise SeeduiError(f"The {name} is {given}. Give a number from {low:,} to {high:,}.")
        if self.budget and not self.wage:
            raise SeeduiError("With a wage of 0, any budget buys any study. Give a wage, or no budget.")

    @property
    def spends_budget(self) -> bool:
        return bool(self.budget) and not self.precision and not self.gap

    def dropouts(self, finishers: Amount) -> Amount:
        return finishers * self.dropout / (1 - self.dropout)

    def paid_hours(self, finishers: Amount, each: Amount, answers: Amount, seconds: float) -> Amount:
        """With those who leave half way through a task of `each` items, and are replaced."""
        dropouts = self.dropouts(finishers)
        return (finishers + dropouts) * START_MINUTES / 60 + (answers + dropouts * each / 2) * seconds / 3600

    def cost_of(self, hours: Amount) -> Amount:
        return hours * self.wage * (1 + self.fee)


@dataclass(frozen=True)
class PlannedItems:
    """The items that a study draws from."""

    name: str
    items: int
    per_image: float
    """How many questions an item's image has, on average over items."""

    @classmethod
    def of(cls, dataset: Dataset) -> "PlannedItems":
        sizes = Counter(dataset.clusters.values())
        return cls(dataset.name, sizes.total(), sum(size**2 for size in sizes.values()) / sizes.total())

    def design(self, annotators: ArrayLike, items: ArrayLike, answers: ArrayLike) -> planning.Design:
        """Of studies on random samples of these items. Each argument is a number, or one for each study."""
        people, sample, total = (np.array(each, float, ndmin=1) for each in (annotators, items, answers))
        images = sample / (1 + (self.per_image - 1) * (sample - 1) / max(1, self.items - 1))
        return planning.Design(people, sample, total, images)


BENCHMARK = PlannedItems("SEED-Bench-2-Plus", 2277, 3.8)


@dataclass(frozen=True)
class Option:
    """One way to meet the goal. `half_width` and `detectable_gap` are shares from 0 to 1."""

    annotators: int
    items_per_annotator: int
    items: int
    answers_per_item: int
    half_width: float
    detectable_gap: float | None
    """None where even a model with no right answer would not be told from people."""
    minutes_each: float
    hours: float
    """All that is paid: that of the annotators, of those who drop out, and of the follow-up answers."""
    cost: float
    fees: float
    """The part of `cost` that goes to the platform."""
    dropouts: float
    follow_up_answers: int
    follow_up_annotators: int
    """On top of `annotators`."""

    @property
    def settings(self) -> str:
        """As lines of study.toml."""
        names = ("items", "answers_per_item", "items_per_annotator", "follow_up_answers")
        return "\n".join(f"{name} = {value}" for name in names if (value := getattr(self, name)))


@dataclass(frozen=True)
class Shortlist:
    """`precision` is the one aimed for, in points, if any."""

    precision: float | None
    best: Option
    full: Option | None
    """Where `best` has under `FULL_ANSWERS` answers an item, the best option that has them."""
    options: Sequence[Option]


class _Candidates:
    """Every study that could be staffed, as columns of equal length."""

    def __init__(self, goal: Goal, spread: planning.Spread, pool: PlannedItems, seconds: float) -> None:
        self.goal, self.spread, self.seconds = goal, spread, seconds
        workloads = [goal.items_each] if goal.items_each else [min(n, pool.items) for n in _WORKLOADS]
        fewest = goal.answers_per_item or 1
        people, each, wanted = (
            axis.ravel()
            for axis in np.meshgrid(
                np.arange(_FEWEST_ANNOTATORS, _MOST_ANNOTATORS + 1),
                np.unique(workloads),
                np.arange(fewest, max(fewest, FULL_ANSWERS) + 1),
            )
        )
        items = np.clip(people * each // wanted, 1, pool.items)
        # Once every item is in, more people give more answers an item.
        per_item = np.where(items < pool.items, wanted, np.maximum(wanted, people * each // items))
        # Where rounding leaves someone with nothing to do, the study would not take them in.
        staffed = (np.ceil(items * per_item / each) == people) & (each <= items) & (items > 1)
        self.people, self.each, self.wanted, self.items, self.per_item = (
            column[staffed] for column in (people, each, wanted, items, per_item)
        )
        answers = self.items * self.per_item
        design = pool.design(self.people, self.items, answers)
        self.width = planning.half_width(spread, design)
        against_model = planning.gap_spread(spread, (goal.gap or PRECISION) / 100)
        self.gap = planning.detectable_gap(against_model, design, goal.models)

        self.followers = np.ceil(goal.follow_up_answers / self.each)
        finishers = self.people + self.followers
        self.dropouts = goal.dropouts(finishers)
        self.hours = goal.paid_hours(finishers, self.each, answers + goal.follow_up_answers, seconds)
        self.cost = goal.cost_of(self.hours)

    def option(self, at: int) -> Option:
        return Option(
            annotators=int(self.people[at]),
            items_per_annotator=int(self.each[at]),
            items=int(self.items[at]),
            answers_per_item=int(self.per_item[at]),
            half_width=float(self.width[at]),
            detectable_gap=float(self.gap[at]) if self.gap[at] <= self.spread.mean else None,
            minutes_each=float(START_MINUTES + self.each[at] * self.seconds / 60),
            hours=float(self.hours[at]),
            cost=float(self.cost[at]),
            fees=float(self.hours[at] * self.goal.wage * self.goal.fee),
            dropouts=float(self.dropouts[at]),
            follow_up_answers=self.goal.follow_up_answers,
            follow_up_annotators=int(self.followers[at]),
        )

    def pick(self, among: np.ndarray) -> Option | None:
        """The most precise where a budget is to be spent, and else the one with the fewest paid hours."""
        if not among.any():
            return None
        merit = self.width if self.goal.spends_budget else self.hours
        return self.option(int(np.where(among, merit, np.inf).argmin()))

    def limit(self, among: np.ndarray) -> str:
        """The most that these studies can do, in words."""
        width, gap = (math.ceil(1000 * column[among].min()) / 10 for column in (self.width, self.gap))
        gaps = f"or a gap of about {gap:g}" if gap <= 100 * self.spread.mean else "and can detect no gap"
        return f"±{width:g} points, {gaps}"


def search(goal: Goal, spread: planning.Spread, pool: PlannedItems, seconds: float) -> Shortlist:
    """The best study, the best for each number of answers an item, and those with longer workloads."""
    _refuse_impossible(goal, spread, pool, seconds)
    found = _Candidates(goal, spread, pool, seconds)
    asked = found.wanted == goal.answers_per_item if goal.answers_per_item else found.wanted > 0
    precision = goal.precision
    if not (precision or goal.gap or goal.budget):
        # The last points before a small dataset's limit would take hundreds of people.
        precision = min(max(PRECISION, math.ceil(125 * found.width[asked].min())), _WIDEST)

    enough = (100 * found.width <= (precision or np.inf)) & (100 * found.gap <= (goal.gap or np.inf))
    if not (enough & asked).any():
        raise SeeduiError(
            f"No study of the {pool.items:,} items of {pool.name} can do that. Even {_MOST_ANNOTATORS:,} "
            f"annotators reach only {found.limit(asked)}. Ask for less, or use more items."
        )
    affordable = found.cost <= (goal.budget or np.inf)
    fit = enough & affordable
    if not (best := found.pick(fit & asked)):
        least = math.ceil(found.cost[enough & asked].min())
        bought = affordable & asked
        raise SeeduiError(
            f"A budget of {goal.budget:,.10g} is too small: the cheapest "
            f"{'study' if goal.spends_budget else 'study that meets the aim'} costs {least:,}. "
            + (f"The budget buys {found.limit(bought)}. " if bought.any() else "")
            + "Raise it, or ask for less."
        )

    full = found.pick(fit & (found.per_item >= FULL_ANSWERS))
    deepest = fit & (found.wanted == found.wanted[asked].max())
    rows = [best, *(found.pick(fit & asked & (found.per_item == n)) for n in range(1, FULL_ANSWERS)), full]
    rows += [found.pick(deepest & (found.each == min(n, pool.items))) for n in _LONG_WORKLOADS]
    options = sorted(
        dict.fromkeys(filter(None, rows)), key=lambda each: (each.answers_per_item, each.items_per_annotator)
    )
    return Shortlist(precision, best, full if best.answers_per_item < FULL_ANSWERS else None, options)


def _refuse_impossible(goal: Goal, spread: planning.Spread, pool: PlannedItems, seconds: float) -> None:
    if pool.per_image >= pool.items:
        raise SeeduiError(
            f"{pool.name} has only one image, and an interval needs several. Use a dataset with more images."
        )
    if goal.gap and goal.gap > 100 * spread.mean:
        raise SeeduiError(
            f"People who are right {spread.mean:.0%} of the time can't lead a model by {goal.gap:g} points. "
            "Give a smaller gap."
        )
    if goal.items_each and goal.items_each > pool.items:
        raise SeeduiError(
            f"{pool.name} has {pool.items:,} items, so nobody can answer {goal.items_each:,}. Give fewer."
        )
    if goal.items_each and (hours := goal.items_each * seconds / 3600) > _MOST_HOURS_EACH:
        raise SeeduiError(
            f"{goal.items_each:,} items at {seconds:,.0f} seconds would take each annotator {hours:,.0f} "
            f"hours, and a plan allows {_MOST_HOURS_EACH}. Give fewer items each, or fewer seconds."
        )
