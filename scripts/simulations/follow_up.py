"""How many more wrong keys a second round finds, in simulated studies that run on a real store.

    python -m scripts.simulations.follow_up [--runs 20]

The world is the standard one of audit.py. Everyone in a round works at the same time, and fetches items as
the page does.
"""

import argparse
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from scripts.simulations import audit as simulation
from seedui.analysis.figures import Figures
from seedui.items import LETTERS, Credit, Dataset, Item
from seedui.review.doubt import audit
from seedui.review.reranking import rerank
from seedui.store import Responder, Response, Store, response_id
from seedui.study.assignment.follow_up import AHEAD
from seedui.study.people.answering import Answer, save_answer
from seedui.study.people.reveals import BrowserOrigin
from seedui.study.settings import StudySettings
from seedui.study.start import start_study
from seedui.study.study import Study

FIRST_PEOPLE, LATER_PEOPLE = 30, 15
ANSWERS_PER_FETCH = 5
Choices = Mapping[str, str]


def make_items(keys: np.ndarray) -> Dataset:
    items = (
        Item(
            question_id=str(n),
            question=f"Question {n}?",
            choices=tuple(f"choice {each}" for each in range(simulation.CHOICES)),
            key=LETTERS[key],
            subset="simulated",
            subtype="",
            image_id=f"image {n // simulation.PER_IMAGE}",
            image=None,
        )
        for n, key in enumerate(keys)
    )
    return Dataset("simulated", "simulated", tuple(items), Credit("Simulated items"))


def add_models(store: Store, models: Sequence[Choices]) -> None:
    with store.write() as change:
        for number, choices in enumerate(models):
            who = f"model {number}"
            change.add_responder(Responder(who, "model", who))
            for item in store.dataset:
                at = item.fingerprint
                change.add_response(Response(response_id(who, at), who, at, time.time(), choices[at]), item)


def work(store: Store, study: Study, people: Mapping[str, Choices]) -> None:
    for _ in range(simulation.ITEMS_EACH // ANSWERS_PER_FETCH):
        rerank(store, study.follow_up)
        with store.write() as change:
            for who, choices in people.items():
                person = Responder(who, "human", who, study.name)
                if who not in change.ledger.responders:
                    change.add_responder(person)
                for task in study.upcoming(change, person, AHEAD).tasks[:ANSWERS_PER_FETCH]:
                    answer = Answer(ticket="", choice=choices[task.item.fingerprint])
                    save_answer(change, study, person, BrowserOrigin(), task, answer)


def found(store: Store, truth: np.ndarray) -> float:
    """The share of wrong keys that are in a top as long as their number, with the right suggestion."""
    wrong = {item.question_id: LETTERS[true] for item, true in zip(store.dataset, truth, strict=True)}
    wrong = {name: letter for name, letter in wrong.items() if letter != store.dataset.by_id[name].key}
    top = audit(Figures(store.snapshot())).doubts[: len(wrong)]
    return sum(wrong.get(each.item.question_id) == each.suggested_key for each in top) / len(wrong)


def run(rng: np.random.Generator) -> tuple[float, float]:
    """The share found before the second round, and after it."""
    world = simulation.simulate(simulation.World(answers_per_item=0), rng, FIRST_PEOPLE + LATER_PEOPLE)
    dataset = make_items(world.keys)
    choices = [
        {item.fingerprint: LETTERS[choice] for item, choice in zip(dataset, column, strict=True)}
        for column in world.chose.T
    ]
    people = [(f"person {n}", each) for n, each in enumerate(choices[: -simulation.MODELS])]
    settings = StudySettings(shuffle_choices=False, follow_up_answers=LATER_PEOPLE * simulation.ITEMS_EACH)
    with tempfile.TemporaryDirectory() as folder, Store(Path(folder), dataset) as store:
        add_models(store, choices[-simulation.MODELS :])
        study = start_study(store, settings)
        work(store, study, dict(people[:FIRST_PEOPLE]))
        before = found(store, world.truth)
        work(store, study, dict(people[FIRST_PEOPLE:]))
        return before, found(store, world.truth)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=20, help="simulated studies")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    shares = np.array([run(rng) for _ in range(options.runs)])
    for name, column in zip(("before", "after"), shares.T, strict=True):
        error = 100 * column.std() / np.sqrt(options.runs)
        print(f"Wrong keys found {name} the second round: {column.mean():.1%} (standard error {error:.1f})")


if __name__ == "__main__":
    main()
