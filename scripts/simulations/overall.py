"""How often Overall's interval, and its gap's, hold the truth where some subsets have far more answers.

    python -m scripts.simulations.overall [--runs 2000] [--real FOLDER]

FOLDER has real people's answers to several subsets, as for `real_people`.
Exits 1 where coverage is under 93%.
"""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from scripts.simulations.intervals import GAP, LEAST_COVERAGE, Answerer, Layout, head, holds, row
from scripts.simulations.real_people import RealAnswers
from seedui import load_items
from seedui.stats.clusters import Clusters, codes
from seedui.stats.intervals import accuracies, gaps
from seedui.stats.planning import USUAL
from seedui.stats.weights import by_share

ITEMS = 600
"""In each of three subsets, four to an image."""
UNLIKE, ALIKE = (0.95, 0.5, 0.5), (0.65, 0.65, 0.65)
DESIGNS = {
    "400, 38 and 53 answers by 10 people; 95%, 50% and 50% right": ((400, 38, 53), 10, UNLIKE),
    "the same, all 65% right": ((400, 38, 53), 10, ALIKE),
    "400, 10 and 10 by 10 people; 95%, 50% and 50%": ((400, 10, 10), 10, UNLIKE),
    "400, 10 and 10 by 40 people; all 65%": ((400, 10, 10), 40, ALIKE),
    "600, 300 and 100 by 30 people; all 90%": ((600, 300, 100), 30, (0.9, 0.9, 0.9)),
}
"""The answers in each subset, the people, and each subset's accuracy."""
REAL_DESIGNS = ((15, 20, 2), (40, 10, 1), (15, 20, 1))
"""The people, and each one's answers in the favoured subset and in every other."""


def _outcome(
    people: np.ndarray, model: np.ndarray, layout: Layout, subset: np.ndarray, truth: Sequence[float]
) -> tuple[float, ...]:
    """Whether the plain mean's, Overall's and the gap's intervals hold, and Overall's half-width.

    A study with too few answers for an Overall gives NaN.
    """
    weights = by_share(subset, np.bincount(subset), layout.item, np.ones(len(people)))
    if not weights.by_share:
        return (np.nan,) * 4
    clusters = Clusters(layout.image, layout.person)
    plain, overall = (accuracies(clusters.moments(people, each))[0] for each in (None, weights.values))
    gap = gaps(clusters.moments(people - model, weights.values))[0]
    return (
        holds(plain, truth[0]),
        holds(overall, truth[0]),
        holds(gap, truth[1]),
        (overall.high - overall.low) / 2,
    )


def coverage(answers: Sequence[int], people: int, right: Sequence[float], runs: int, seed: int) -> np.ndarray:
    rng, subset = np.random.default_rng(seed), np.arange(3 * ITEMS) // ITEMS
    worlds = [Answerer(replace(USUAL, accuracy=each), rng) for each in right]
    for_people, for_model = np.array([(each.people, each.model) for each in worlds])[subset].T
    found = []
    for _ in range(runs):
        item = np.concatenate([n * ITEMS + rng.permutation(ITEMS)[:size] for n, size in enumerate(answers)])
        layout = Layout(rng.integers(people, size=len(item)), item, item // 4)
        ease = rng.normal(0, USUAL.image_sd, len(subset))[layout.image]
        ease += rng.normal(0, USUAL.question_sd, len(item))
        skill = rng.normal(0, USUAL.person_sd, people)[layout.person]
        odds = np.array([for_people[item] + skill + ease, for_model[item] + ease])
        ours, model = (rng.random(odds.shape) < expit(odds)).astype(float)
        found.append(_outcome(ours, model, layout, subset, (np.mean(right), GAP)))
    return np.mean(found, axis=0)


def real_coverage(
    folder: Path, designs: Sequence[tuple[int, int, int]], runs: int, seed: int
) -> list[np.ndarray]:
    """People, and each subset's images, are drawn with replacement. Each study favours one subset at random.

    In the model's place stands the majority of all the people.
    """
    rng, real = np.random.default_rng(seed), RealAnswers.read(folder)
    subset = codes(item.subset for item in load_items(str(folder / "questions.csv")))
    by_item = np.nanmean(real.scores, axis=0)
    model = (by_item > 0.5).astype(float)
    truth = by_item.mean(), (by_item - model).mean()
    images = [
        [
            np.flatnonzero((subset == n) & (real.image == image))
            for image in np.unique(real.image[subset == n])
        ]
        for n in range(subset.max() + 1)
    ]

    def study(people: int, most: int, others: int) -> tuple[float, ...]:
        drawn = [own[n] for own in images for n in rng.integers(len(own), size=len(own))]
        pool, image = np.concatenate(drawn), np.repeat(np.arange(len(drawn)), list(map(len, drawn)))
        scores = real.scores[rng.integers(len(real.scores), size=people)][:, pool]
        favoured, taken = rng.integers(len(images)), np.zeros(scores.shape, dtype=bool)
        for n in range(len(images)):
            order = np.where(np.isnan(scores) | (subset[pool] != n), np.inf, rng.random(scores.shape))
            rank = order.argsort(axis=1).argsort(axis=1)
            taken |= np.isfinite(order) & (rank < (most if n == favoured else others))
        person, place = np.nonzero(taken)
        layout = Layout(person, pool[place], image[place])
        return _outcome(scores[taken], model[layout.item], layout, subset, truth)

    return [np.nanmean([study(*design) for _ in range(runs)], axis=0) for design in designs]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--real", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    found = {f"simulated: {name}": coverage(*design, options.runs, 0) for name, design in DESIGNS.items()}
    if options.real:
        names = [
            "real: {} people, each with up to {} in one test and {} in the others".format(*each)
            for each in REAL_DESIGNS
        ]
        found |= zip(names, real_coverage(options.real, REAL_DESIGNS, options.runs, 0), strict=True)
    head("study", "the plain mean's interval", "Overall's", "the gap's", "half-width")
    for name, (*held, width) in found.items():
        row(name, *(f"{each:.1%}" for each in held), f"{100 * width:.1f}")
    return int(any(min(each[1:3]) < LEAST_COVERAGE for each in found.values()))


if __name__ == "__main__":
    sys.exit(main())
