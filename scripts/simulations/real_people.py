"""The planner's defaults, its promise and the interval's coverage, on real people's answers.

    python -m scripts.simulations.real_people FOLDER [--runs 1000]

FOLDER holds a folder for each data set, with questions.csv and responses.csv (responder, question_id,
choice). docs/planning.md says where the Cognitive Tools Lab publishes the two behind the defaults.
Exits 1 where coverage is under 93%, or a plan from the defaults is missed by more than 20%.
"""

import argparse
import csv
import sys
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from scripts.simulations.intervals import LEAST_COVERAGE, Layout, head, holds, row
from seedui import load_items
from seedui.stats import baseline_interval, planning
from seedui.stats.clusters import codes
from seedui.stats.intervals import wilson
from seedui.study.planning import SECONDS
from seedui.study.planning.designs import Goal, Option, PlannedItems, search

MOST_MISS = 0.2
GOALS = {
    "default": Goal(),
    "budget of 120": Goal(budget=120),
    "budget of 120, 46 each": Goal(budget=120, items_each=46, answers_per_item=3),
}
# People, and items for each.
SIZES = ((5, 46), (15, 46), (40, 10), (60, 30))


@dataclass(frozen=True)
class RealAnswers:
    """`scores` has a row for each person and a column for each item, with NaN where there is no answer."""

    pool: PlannedItems
    scores: np.ndarray
    image: np.ndarray

    @classmethod
    def read(cls, folder: Path) -> "RealAnswers":
        dataset = load_items(str(folder / "questions.csv"))
        items = dataset.items
        place = {item.question_id: n for n, item in enumerate(items)}
        with open(folder / "responses.csv", encoding="utf-8-sig", newline="") as file:
            answers = list(csv.DictReader(file))
        people = codes(answer["responder"] for answer in answers)
        scores = np.full((people.max() + 1, len(items)), np.nan)
        for person, answer in zip(people, answers, strict=True):
            at = place[answer["question_id"]]
            scores[person, at] = answer["choice"] == items[at].key
        return cls(PlannedItems.of(dataset), scores, codes(item.image_id for item in items))

    def fit(self) -> planning.Population:
        """The population whose answers have the same variance by person, image and question."""
        person, item = np.nonzero(~np.isnan(self.scores))
        found = planning.pilot_spread(self.scores[person, item], person, item, self.image[item], alone=True)

        def misfit(sds: np.ndarray) -> np.ndarray:
            implied = planning.assumed_spread(planning.Population(found.mean, *sds))
            return np.subtract(astuple(implied), astuple(found)) / found.rest

        return planning.Population(found.mean, *least_squares(misfit, [1, 1, 1], bounds=(0, 4)).x)


def deal(
    scores: np.ndarray, image: np.ndarray, each: int, rng: np.random.Generator
) -> tuple[np.ndarray, Layout]:
    """Each row's person gets the items with the fewest answers so far, among those that they did answer."""
    load, dealt = np.zeros(len(image)), []
    for order in scores * 0 + rng.random(scores.shape):
        items = np.argsort(order + load)[:each]
        dealt.append(items[~np.isnan(order[items])])
        load[dealt[-1]] += 1
    person, item = np.repeat(np.arange(len(dealt)), list(map(len, dealt))), np.concatenate(dealt)
    return scores[person, item], Layout(person, item, image[item])


def median_width(real: RealAnswers, option: Option, runs: int, rng: np.random.Generator) -> float:
    """Of studies of this size, on people and items drawn from the data."""
    widths, (people, items) = [], real.scores.shape
    for _ in range(runs):
        who, sample = rng.permutation(people)[: option.annotators], rng.permutation(items)[: option.items]
        scores, layout = deal(
            real.scores[who][:, sample], real.image[sample], option.items_per_annotator, rng
        )
        found = baseline_interval(scores, layout.person, layout.image)
        widths.append((found.high - found.low) / 2)
    return float(np.median(widths))


def coverage(real: RealAnswers, people: int, each: int, runs: int, rng: np.random.Generator) -> np.ndarray:
    """How often pooled Wilson and the baseline's interval hold the accuracy of all the answers.

    Images are drawn with replacement, as people are: with the same images each time, covering would be easy.
    """
    truth, held = np.nanmean(real.scores), []
    members = [np.flatnonzero(real.image == image) for image in range(real.image.max() + 1)]
    for _ in range(runs):
        drawn = [members[image] for image in rng.integers(len(members), size=len(members))]
        image = np.repeat(np.arange(len(drawn)), list(map(len, drawn)))
        who = rng.integers(len(real.scores), size=people)
        scores, layout = deal(real.scores[who][:, np.concatenate(drawn)], image, each, rng)
        found = wilson(int(scores.sum()), len(scores)), baseline_interval(scores, layout.person, layout.image)
        held.append([holds(interval, truth) for interval in found])
    return np.mean(held, axis=0)


def planned(real: RealAnswers, goal: Goal) -> Option:
    return search(goal, planning.assumed_spread(), real.pool, SECONDS).best


def promise(real: RealAnswers, option: Option, population: planning.Population) -> float:
    design = real.pool.design(option.annotators, option.items, option.items * option.answers_per_item)
    return planning.half_width(planning.assumed_spread(population), design).item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="holds a folder for each data set")
    parser.add_argument("--runs", type=int, default=1000, help="studies drawn for each row")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng, misses = np.random.default_rng(options.seed), []
    data = {
        path.parent.name: RealAnswers.read(path.parent)
        for path in sorted(options.folder.glob("*/responses.csv"))
    }
    if len(data) < 2:
        parser.error(f"{options.folder} needs two folders with a responses.csv: one to fit on, one to check.")
    fits = {name: real.fit() for name, real in data.items()}

    head("data set", "right", "SD by person", "by image", "by question")
    for name, fit in (fits | {"the defaults": planning.USUAL}).items():
        row(name, f"{fit.accuracy:.1%}", *(f"{sd:.2f}" for sd in astuple(fit)[1:]))

    head(
        "data set",
        "plan",
        "size",
        "median half-width",
        "the defaults promise",
        "the other set's fit promises",
    )
    for name, real in data.items():
        other = planning.Population(*np.mean([astuple(fits[each]) for each in fits if each != name], axis=0))
        for aim, goal in GOALS.items():
            option = planned(real, goal)
            width = median_width(real, option, options.runs, rng)
            promised = option.half_width, promise(real, option, other)
            size = f"{option.annotators} × {option.items_per_annotator} of {option.items}"
            row(
                name,
                aim,
                size,
                f"{100 * width:.1f}",
                *(f"{100 * each:.1f} ({width / each - 1:+.0%})" for each in promised),
            )
            if abs(width / option.half_width - 1) > MOST_MISS:
                misses.append(f"{name}, {aim}")

    head("real design", "pooled Wilson", "the baseline's interval")
    for name, real in data.items():
        for people, each in SIZES:
            pooled, baseline = coverage(real, people, each, 2 * options.runs, rng)
            row(design := f"{name}, {people} × {each}", f"{pooled:.1%}", f"{baseline:.1%}")
            if baseline < LEAST_COVERAGE:
                misses.append(design)

    if misses:
        sys.exit("Missed: " + "; ".join(misses))


if __name__ == "__main__":
    main()
