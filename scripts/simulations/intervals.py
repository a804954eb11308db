"""How often the 95% intervals hold the truth, and whether the planner keeps its promise, in simulation.

    python scripts/simulations/intervals.py [--runs 2000]

Exits 1 where coverage is under 93%, or a planned half-width is missed by more than 15%.
docs/planning.md states the assumptions.
"""

import argparse
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from seedui.stats import baseline_interval, paired_gap, planning
from seedui.stats.intervals import Interval, wilson
from seedui.stats.planning import USUAL, Population
from seedui.study.planning import SECONDS
from seedui.study.planning.designs import BENCHMARK, Goal, Option, search

LEAST_COVERAGE, MOST_MISS = 0.93, 0.15
GAP = 0.05


@dataclass(frozen=True)
class Layout:
    """Who answers what, an entry for each answer."""

    person: np.ndarray
    item: np.ndarray
    image: np.ndarray


ALIKE = Population(accuracy=0.78, person_sd=0.5, image_sd=0.8, question_sd=0.8)
VARIED = replace(USUAL, person_sd=2 * USUAL.person_sd)

# Each person's workload, how many items they draw from (four to an image), and the truth.
DESIGNS = {
    "3 people × all 200 items": ([200] * 3, 200, USUAL),
    "5 × 40 of 80": ([40] * 5, 80, USUAL),
    "8 × 150 of 400": ([150] * 8, 400, USUAL),
    "30 × 60 of 600": ([60] * 30, 600, USUAL),
    "100 × 20 of 600": ([20] * 100, 600, USUAL),
    "60 × 10 of 2,277": ([10] * 60, 2277, USUAL),
    "40 × all 60 items": ([60] * 40, 60, USUAL),
    "10 people, 10 to 500 answers each": ([10, 15, 24, 37, 57, 88, 136, 210, 324, 500], 600, USUAL),
    "1 person × 600, and 20 × 30": ([600] + [30] * 20, 600, USUAL),
    "30 × 60 of 600, 95% right": ([60] * 30, 600, replace(USUAL, accuracy=0.95)),
    "15 × 100 of 400, people twice as varied": ([100] * 15, 400, VARIED),
}
GOALS = [
    Goal(precision=10, items_each=60, answers_per_item=3),
    Goal(precision=7, items_each=240, answers_per_item=3),
    Goal(precision=5),
    Goal(precision=5, answers_per_item=3),
    Goal(precision=3),
    Goal(precision=3, items_each=60, answers_per_item=3),
    Goal(gap=10),
    Goal(gap=5, items_each=120, answers_per_item=3),
]
AFTER_PILOT = Goal(precision=5, items_each=60, answers_per_item=3)


def free_layout(workloads: Sequence[int], items: int, rng: np.random.Generator) -> Layout:
    item = np.concatenate([rng.permutation(items)[:workload] for workload in workloads])
    return Layout(np.repeat(np.arange(len(workloads)), workloads), item, item // 4)


def planned_layout(items: int, answers_per_item: int, items_each: int, rng: np.random.Generator) -> Layout:
    """A random sample of the benchmark's items, dealt out in turn until each has its answers."""
    item = np.tile(rng.permutation(BENCHMARK.items)[:items], answers_per_item)
    image = (item / BENCHMARK.per_image).astype(int)
    return Layout(np.arange(len(item)) // items_each, item, image)


class Answerer:
    """People, and a model that is `gap` behind them and finds the same items hard."""

    def __init__(self, world: Population, rng: np.random.Generator, gap: float = GAP) -> None:
        self.world, self.rng = world, rng
        items = math.hypot(world.image_sd, world.question_sd)
        self.people = planning.log_odds_for(world.accuracy, math.hypot(items, world.person_sd))
        self.model = planning.log_odds_for(world.accuracy - gap, items)

    def scores(self, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
        def effect(sd: float, labels: np.ndarray) -> np.ndarray:
            return self.rng.normal(0, sd, labels.max() + 1)[labels]

        world = self.world
        ease = effect(world.image_sd, layout.image) + effect(world.question_sd, layout.item)
        skill = self.people + effect(world.person_sd, layout.person)
        luck = self.rng.random(layout.item.max() + 1)[layout.item]
        return self.rng.random(len(ease)) < expit(skill + ease), luck < expit(self.model + ease)


def holds(interval: Interval, truth: float) -> bool:
    """An interval with no bounds counts as a miss."""
    return interval.low is not None and interval.low <= truth <= interval.high


def coverage(
    workloads: Sequence[int], items: int, world: Population, runs: int, seed: int
) -> tuple[float, ...]:
    """The coverage of pooled Wilson, of the baseline's interval and of the gap's; the median half-width."""
    rng = np.random.default_rng(seed)
    answerer, held, widths = Answerer(world, rng), [], []
    for _ in range(runs):
        layout = free_layout(workloads, items, rng)
        people, model = answerer.scores(layout)
        pooled = wilson(int(people.sum()), len(people))
        baseline = baseline_interval(people, layout.person, layout.image)
        gap = paired_gap(people, model, layout.person, layout.image)
        held.append((holds(pooled, world.accuracy), holds(baseline, world.accuracy), holds(gap, GAP)))
        widths.append((baseline.high - baseline.low) / 2)
    return (*np.mean(held, axis=0), np.median(widths))


def outcome(
    option: Option, world: Population, runs: int, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """The half-widths of studies of this size, and how often they found the promised gap."""
    answerer, widths, found = Answerer(world, rng, option.detectable_gap), [], []
    for _ in range(runs):
        layout = planned_layout(option.items, option.answers_per_item, option.items_per_annotator, rng)
        people, model = answerer.scores(layout)
        baseline = baseline_interval(people, layout.person, layout.image)
        widths.append((baseline.high - baseline.low) / 2)
        found.append((paired_gap(people, model, layout.person, layout.image).low or 0) > 0)
    return np.array(widths), float(np.mean(found))


def planned(goal: Goal, spread: planning.Spread) -> Option:
    return search(goal, spread, BENCHMARK, SECONDS).best


def after_pilots(people: int, world: Population, pilots: int, rng: np.random.Generator) -> np.ndarray:
    """For each pilot of so many people × 60 items: the planned study's median half-width over its promise."""
    ratios = []
    for _ in range(pilots):
        layout = planned_layout(people * 20, 3, 60, rng)
        scores, _ = Answerer(world, rng).scores(layout)
        spread = planning.pilot_spread(scores, layout.person, layout.item, layout.image)
        option = planned(AFTER_PILOT, spread)
        ratios.append(np.median(outcome(option, world, 20, rng)[0]) / option.half_width)
    return np.array(ratios)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def head(*names: str) -> None:
    print()
    row(*names)
    print("|---" * len(names) + "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=2000, help="simulated studies for each row")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng, misses = np.random.default_rng(options.seed), []

    head("simulated design", "pooled Wilson", "the baseline's interval", "the gap's interval", "half-width")
    for name, design in DESIGNS.items():
        pooled, baseline, gap, width = coverage(*design, options.runs, options.seed)
        row(name, f"{pooled:.1%}", f"{baseline:.1%}", f"{gap:.1%}", f"{100 * width:.1f}")
        if min(baseline, gap) < LEAST_COVERAGE:
            misses.append(name)

    head("aim", "plan", "promised half-width", "median", "8 in 10 studies", "promised gap", "found")
    for goal in GOALS:
        option = planned(goal, planning.assumed_spread())
        widths, power = outcome(option, USUAL, options.runs, rng)
        low, median, high = 100 * np.quantile(widths, [0.1, 0.5, 0.9])
        aim = f"±{goal.precision}" if goal.precision else f"gap of {goal.gap}"
        size = f"{option.annotators} × {option.items_per_annotator} of {option.items:,}"
        promise, gap = 100 * option.half_width, 100 * option.detectable_gap
        row(
            aim,
            size,
            f"{promise:.1f}",
            f"{median:.1f}",
            f"{low:.1f} to {high:.1f}",
            f"{gap:.1f}",
            f"{power:.0%}",
        )
        if abs(median / promise - 1) > MOST_MISS:
            misses.append(f"{aim} with {size}")

    head("truth", "planned from", "half-width over promise", "plans within 15%")
    option = planned(AFTER_PILOT, planning.assumed_spread())
    worlds = {"people twice as varied": VARIED, "easier and more alike": ALIKE, "as assumed": USUAL}
    for name, world in worlds.items():
        ratio = np.median(outcome(option, world, options.runs // 4, rng)[0]) / option.half_width
        row(name, "assumptions", f"{ratio:.2f}", "")
        for people in (5, 20):
            ratios = after_pilots(people, world, max(1, options.runs // 20), rng)
            kept = np.mean(np.abs(ratios - 1) <= MOST_MISS)
            row(name, f"a pilot of {people} × 60", f"{np.median(ratios):.2f}", f"{kept:.0%}")

    if misses:
        sys.exit("Missed: " + "; ".join(misses))


if __name__ == "__main__":
    main()
