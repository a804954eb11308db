"""How often the interval for a gap between cohorts or arms holds the truth, and a null gap is found.

    python -m scripts.simulations.groups [--runs 2000] [--real FOLDER]

FOLDER has real people's answers, as for `real_people`. They are drawn into two groups at random, so the true
gap is 0. Exits 1 where coverage is under 93%, or a null gap is found over 6% of the time.
"""

import argparse
import math
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from scripts.simulations.intervals import LEAST_COVERAGE, Layout, free_layout, head, holds, row
from scripts.simulations.real_people import RealAnswers, deal
from seedui.analysis.leads import leader
from seedui.stats.group_gap import group_difference
from seedui.stats.intervals import Gap
from seedui.stats.planning import USUAL, Population, log_odds_for

MOST_FALSE = 0.06
EXPERTS, CROWD = replace(USUAL, accuracy=0.9), replace(USUAL, accuracy=0.72)


@dataclass(frozen=True)
class Design:
    people: tuple[int, int]
    items_each: int
    items: int
    first: Population = EXPERTS
    second: Population = CROWD
    alike: float = 1
    """The correlation between how hard the two groups find an item."""
    filled: bool = True
    """Whether items are dealt out evenly, as in a study, or each person draws their own."""


VARIED_EXPERTS = replace(EXPERTS, person_sd=2 * USUAL.person_sd)
NO_IMAGE = replace(USUAL, accuracy=0.35, person_sd=0.2)
DESIGNS = {
    "cohorts of 3 and 3, all 100 items": Design((3, 3), 100, 100),
    "cohorts of 3 and 30, 60 each of 180": Design((3, 30), 60, 180),
    "cohorts of 10 and 30, 60 each of 600": Design((10, 30), 60, 600),
    "cohorts of 20 and 20, all 40 items": Design((20, 20), 40, 40, alike=0.7),
    "cohorts of 15 and 25, any 30 each of 600": Design((15, 25), 30, 600, filled=False),
    "arms of 6, 60 each of 120, one with no image": Design((6, 6), 60, 120, CROWD, NO_IMAGE, alike=0.3),
    "arms of 30, 60 each of 600, one with no image": Design((30, 30), 60, 600, CROWD, NO_IMAGE, alike=0.3),
    "arms of 60, 10 each of 200, one with a clock": Design(
        (60, 60), 10, 200, CROWD, replace(USUAL, accuracy=0.65), alike=0.9
    ),
    "cohorts of 5 and 25, the first twice as varied": Design((5, 25), 60, 300, VARIED_EXPERTS),
    "cohorts of 8 and 24, the first twice as varied": Design((8, 24), 60, 240, VARIED_EXPERTS),
    "cohorts of 10 and 40, the first twice as varied": Design((10, 40), 60, 600, VARIED_EXPERTS),
}
REAL_SIZES = ((3, 3, 46), (5, 25, 30), (20, 20, 20))
"""The people in each group, and the items for each."""


def _layout(design: Design, people: int, rng: np.random.Generator) -> Layout:
    if not design.filled:
        return free_layout([design.items_each] * people, design.items, rng)
    rounds = people * design.items_each // design.items
    item = np.concatenate([rng.permutation(design.items) for _ in range(rounds)])
    return Layout(np.arange(len(item)) // design.items_each, item, item // 4)


def _gap(first: tuple[np.ndarray, Layout], second: tuple[np.ndarray, Layout]) -> Gap:
    (ours, a), (theirs, b) = first, second
    found = group_difference(
        np.concatenate([ours, theirs]).astype(float),
        np.repeat([False, True], [len(ours), len(theirs)]),
        np.concatenate([a.person, b.person + a.person.max() + 1]),
        np.concatenate([a.item, b.item]),
        np.concatenate([a.image, b.image]),
    )
    assert found
    return found.gap


def simulated_gaps(design: Design, runs: int, seed: int) -> list[Gap]:
    rng, worlds = np.random.default_rng(seed), (design.first, design.second)
    centres = [
        log_odds_for(each.accuracy, math.hypot(each.person_sd, each.image_sd, each.question_sd))
        for each in worlds
    ]

    def item_ease() -> np.ndarray:
        images = rng.normal(0, USUAL.image_sd, design.items // 4).repeat(4)
        return images + rng.normal(0, USUAL.question_sd, design.items)

    def study() -> Gap:
        common, sides = item_ease(), []
        for people, world, centre in zip(design.people, worlds, centres, strict=True):
            layout = _layout(design, people, rng)
            ease = math.sqrt(design.alike) * common + math.sqrt(1 - design.alike) * item_ease()
            chance = expit(centre + rng.normal(0, world.person_sd, people)[layout.person] + ease[layout.item])
            sides.append((rng.random(len(chance)) < chance, layout))
        return _gap(*sides)

    return [study() for _ in range(runs)]


def found_share(gaps: list[Gap]) -> float:
    assert all(gap.p_value is not None for gap in gaps), (
        "Some studies had one image or one person in a group."
    )
    return float(np.mean([leader(gap.value, gap.p_value) != 0 for gap in gaps]))


def outcome(design: Design, runs: int, seed: int) -> tuple[float, float, float]:
    """The coverage, how often the gap is found, and how often one is where the accuracies are equal."""
    gaps = simulated_gaps(design, runs, seed)
    held = np.mean([holds(gap, design.first.accuracy - design.second.accuracy) for gap in gaps])
    null = replace(design, second=replace(design.second, accuracy=design.first.accuracy))
    return float(held), found_share(gaps), found_share(simulated_gaps(null, runs, seed))


def real_gaps(real: RealAnswers, sizes: tuple[int, int, int], runs: int, seed: int) -> list[Gap]:
    rng, (first, second, each) = np.random.default_rng(seed), sizes
    draws = (real.scores[rng.permutation(len(real.scores))[: first + second]] for _ in range(runs))
    return [
        _gap(*(deal(part, real.image, each, rng) for part in np.split(drawn, [first]))) for drawn in draws
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--real", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    missed = False
    head("simulated study", "interval holds", "gap found", "null gap found")
    for seed, (name, design) in enumerate(DESIGNS.items()):
        held, found, false = outcome(design, options.runs, seed)
        row(name, f"{held:.1%}", f"{found:.0%}", f"{false:.1%}")
        missed |= held < LEAST_COVERAGE or false > MOST_FALSE
    if options.real:
        head("real people, in two groups at random", "null gap found")
        real = RealAnswers.read(options.real)
        for sizes in REAL_SIZES:
            false = found_share(real_gaps(real, sizes, options.runs, 0))
            row("{} and {}, {} items each".format(*sizes), f"{false:.1%}")
            missed |= false > MOST_FALSE
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
