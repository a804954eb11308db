"""One responder's own rows, as they come. They are asked for with every answer, so no others are read."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from seedui.analysis.baseline import Tally
from seedui.items import Dataset, Item
from seedui.models.runs import Run
from seedui.store import Ledger, Responder, Response, Store
from seedui.store.marks import Grade
from seedui.study.assignment import TASK_PHASES
from seedui.study.counting import Category, in_own_score, set_apart
from seedui.wording import accuracy


@dataclass(frozen=True)
class SharedScore:
    """A model and a person, on the items that both answered."""

    name: str
    items: int
    right: int
    person_right: int
    ungraded: int
    person_ungraded: int


def _scores(ledger: Ledger, dataset: Dataset, who: str) -> Iterator[tuple[Item, Grade]]:
    items = dataset.by_fingerprint
    for fingerprint, response in ledger.answers(who).items():
        if in_own_score(ledger, response, items) and (item := items.get(fingerprint)):
            yield item, ledger.marks.of(item, response)


def tallies(ledger: Ledger, dataset: Dataset, who: str) -> tuple[Tally, dict[str, Tally]]:
    """Overall and by subset."""
    subsets = defaultdict(list)
    for item, earned in _scores(ledger, dataset, who):
        subsets[item.subset].append(earned)
    overall = Tally.of([earned for scores in subsets.values() for earned in scores])
    return overall, {name: Tally.of(subsets[name]) for name in sorted(subsets)}


def run_summary(store: Store, run: Run) -> str:
    """A run's progress, with the model's accuracy so far on the run's items."""
    asked = {item.fingerprint for item in run.items}
    with store.read() as ledger:
        scores = _scores(ledger, store.dataset, run.endpoint.responder.responder_id)
        tally = Tally.of([earned for item, earned in scores if item.fingerprint in asked])
    return run.progress.summary(accuracy(tally) if tally.answered else "")


def unscored(ledger: Ledger, dataset: Dataset, who: str) -> dict[str, int]:
    """How many of a person's answers their progress has and their score has not, by reason."""
    answers = ledger.answers(who).values()
    apart = [
        Category.DROPPED
        if each.fingerprint in ledger.dropped
        else set_apart(ledger, each, dataset.by_fingerprint)
        for each in answers
        if each.phase in TASK_PHASES
    ]
    return {
        "checks": sum(each.phase == "check" for each in answers),
        "assisted": apart.count(Category.ASSISTED),
        "image_missing": apart.count(Category.IMAGE_MISSING),
    } | ({"dropped": apart.count(Category.DROPPED)} if Category.DROPPED in apart else {})


def _models(ledger: Ledger) -> list[Responder]:
    return [each for each in ledger.responders.values() if each.is_listed_model]


def against_models(ledger: Ledger, dataset: Dataset, who: str) -> list[SharedScore]:
    own = list(_scores(ledger, dataset, who))
    found = []
    for model in _models(ledger):
        theirs = ledger.answers(model.responder_id)
        both = [
            (ledger.marks.of(item, response), earned)
            for item, earned in own
            if (response := theirs.get(item.fingerprint))
            and in_own_score(ledger, response, dataset.by_fingerprint)
        ]
        if both:
            by_model, by_person = (Tally.of(side) for side in zip(*both, strict=True))
            counts = by_model.right, by_person.right, by_model.ungraded, by_person.ungraded
            found.append(SharedScore(model.name, len(both), *counts))
    return found


def model_answers(ledger: Ledger, item: Item) -> list[tuple[Responder, Response]]:
    """What each model that has answered this item said."""
    found = ((model, ledger.answers(model.responder_id).get(item.fingerprint)) for model in _models(ledger))
    return [(model, response) for model, response in found if response]
