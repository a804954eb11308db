"""Simulated annotators, for a rehearsal. Their answers say nothing about the items."""

import math
import random
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from seedui.items import LETTERS, Item
from seedui.items.lists import joined, members
from seedui.items.points import coordinates_in, middle, rescaled, written
from seedui.scoring import scorer_of
from seedui.scoring.sequence import orders_all
from seedui.store import Change, Responder, Store
from seedui.study.assignment import Task
from seedui.study.assignment.sampling import QUARTERS
from seedui.study.people import answering, joining, oversight
from seedui.study.people.reveals import BrowserOrigin
from seedui.study.study import Study

Keys = Mapping[tuple[str, frozenset[str]], str]

ACCURACY = 0.78
SKILL_LOST_WITHOUT_IMAGE = 1.8
"""In log odds, as a skill is."""
MOST_ANSWERS = 6000
"""Where a rehearsal stops, so that it takes seconds."""

_MOST_PEOPLE = 1000
_NEVER_WRONG = 50
_GUESSES = [str(number) for number in range(10)]
_FOLLOWS_HINT = 0.5
_BETWEEN = "\x1f"
"""Parts the choices' texts in a key that has several."""


def keys_of(items: Iterable[Item]) -> Keys:
    def right(item: Item) -> str:
        if item.choices:
            return _BETWEEN.join(item.choices[LETTERS.index(letter)] for letter in members(item.key))
        if item.image_size:
            return written(middle(coordinates_in(item.key)))
        return item.key.replace(",", "") if scorer_of(item).reads_numbers else item.key

    return {(item.question, frozenset(item.choices)): right(item) for item in items}


def respond(item: dict[str, Any], keys: Keys, skill: float, rng: random.Random) -> dict[str, str]:
    """The answer's `choice`, or its `text` where that is not one letter."""
    choices, size = item["choices"], item.get("image_size")
    field = "choice" if item["answer_type"] == "choice" else "text"
    if check := re.search(r"please (?:pick|type) “(.*)” here", item["question"], re.DOTALL):
        text = next((each for each in choices if each.strip() == check[1]), check[1])
    elif size and (check := re.search(r"please click in the (\w+ \w+) quarter", item["question"])):
        text = written(rescaled(middle(QUARTERS[check[1].replace(" ", "_")]), (2, 2), size))
    elif "hint" in item and not size and rng.random() < _FOLLOWS_HINT:
        return {field: item["hint"]}
    else:
        key = keys.get((item["question"], frozenset(choices)))
        ease = random.Random(item["question"]).gauss(0, 0.8)
        if key is not None and rng.random() < 1 / (1 + math.exp(-skill - ease)):
            text = key
        elif size:
            text = written(map(rng.randrange, size))
        elif choices and field == "text":
            number = len(choices) if item.get("orders_all") else rng.randint(1, len(choices))
            text = _BETWEEN.join(rng.sample(choices, number))
        else:
            text = rng.choice([each for each in choices or _GUESSES if each != key] or choices)
    return {field: joined(LETTERS[choices.index(each)] for each in text.split(_BETWEEN)) if choices else text}


def answer_to(item: dict[str, Any], keys: Keys, skill: float, rng: random.Random) -> dict[str, Any]:
    given, seconds = respond(item, keys, skill, rng), rng.lognormvariate(3, 0.5)
    if (limit := item["time_limit"]) and (seconds := min(seconds, limit * rng.uniform(0.5, 1.05))) > limit:
        return {"ticket": item["ticket"], "timed_out": True, "seconds": limit}
    rating = {"confidence": rng.randint(1, 5)} if item.get("asks_confidence") else {}
    return {"ticket": item["ticket"], **given, "seconds": seconds, **rating}


def draw_skill(accuracy: float, rng: random.Random) -> float:
    return math.log(accuracy / (1 - accuracy)) + rng.gauss(0, 0.5)


def application_of(number: int, asked: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """`asked` is the study's background questions."""
    # Drawn apart, so that a background question changes no answer to an item.
    picks = random.Random(f"{number} background")
    return {
        "name": f"Script {number + 1}",
        "prolific_pid": f"script-{number + 1}",
        "background": {each["question"]: picks.choice(each["choices"] or ["simulated"]) for each in asked},
        "consent": True,
        "simulated": True,
    }


def fill_study(store: Store, study: Study) -> bool:
    """Simulated people come one by one, to each cohort in turn. Returns whether they filled the study."""
    cohorts, numbers, answers = list(study.settings.cohort_counts), count(), 0
    asked = [each.model_dump() for each in study.settings.background]
    while True:
        with store.read() as ledger:
            cohorts = [each for each in cohorts if study.newcomer_state(ledger, each) == "working"]
        if not cohorts:
            return True
        for cohort, number in zip(cohorts, numbers, strict=False):
            if answers >= MOST_ANSWERS or number >= _MOST_PEOPLE:
                return False
            application = joining.Application(**application_of(number, asked))
            if study.settings.access == "invite":
                application.invite = oversight.invite(store, [application.name], cohort=cohort)[0].code
            with store.write() as change:
                person = joining.join_study(change, study, application, "", cohort)
                assert person
                answers += _work(change, study, person, random.Random(number), MOST_ANSWERS - answers)


def _work(change: Change, study: Study, person: Responder, rng: random.Random, most: int) -> int:
    """Returns how many answers they gave."""
    skill, given = draw_skill(ACCURACY, rng), 0
    while given < most and (tasks := study.upcoming(change, person, min(20, most - given)).tasks):
        for task in tasks:
            answer = _answer(task, skill, rng, asks_confidence=study.settings.confidence)
            answering.save_answer(change, study, person, BrowserOrigin(), task, answer)
        given += len(tasks)
    return given


def _answer(task: Task, skill: float, rng: random.Random, *, asks_confidence: bool) -> answering.Answer:
    item, shown = task.item, task.shown
    as_sent = {
        "ticket": "",
        "question": item.question,
        "choices": list(shown.choices),
        "answer_type": scorer_of(item).answer_type,
        "image_size": item.image_size,
        "orders_all": orders_all(item),
        "time_limit": task.time_limit,
        "asks_confidence": asks_confidence,
    }
    if task.phase == "check":
        skill = _NEVER_WRONG
    elif item.images and not shown.images:
        skill -= SKILL_LOST_WITHOUT_IMAGE
    if task.hint:
        as_sent["hint"] = scorer_of(item).display(shown, task.hint)
    return answering.Answer(**answer_to(as_sent, keys_of([item]), skill, rng))
