"""Starting a study in a state folder, or taking it up again."""

import logging

from seedui.errors import SeeduiError
from seedui.items import Dataset
from seedui.store import Ledger, Store
from seedui.store.events import StudyEvent
from seedui.study.assignment.arms import hint_models
from seedui.study.assignment.sampling import draw_sample
from seedui.study.counting import in_study
from seedui.study.people.screening import check_test_keeps_images, draw_test
from seedui.study.settings import StudySettings, spoiling_changes
from seedui.study.study import Study

log = logging.getLogger(__name__)


def stored_study(store: Store, dataset: Dataset | None = None) -> Study | None:
    """On the store's dataset, or on one that is to take its place."""
    with store.read() as ledger:
        return _stored(ledger, dataset or store.dataset)


def start_study(store: Store, settings: StudySettings) -> Study:
    dataset = store.dataset
    if (settings.items or 0) > len(dataset):
        log.warning(
            "The study asks for %s items and the dataset has %s: using all.", settings.items, len(dataset)
        )
    with store.write() as change:
        ledger = change.ledger
        last = ledger.latest(StudyEvent)
        joined = last and any(in_study(ledger, last.subject, person) for person in ledger.responders.values())
        # Until someone joins there is nothing to spoil, and the file may change freely.
        running = _stored(ledger, dataset) if joined else None
        if running and (reasons := spoiling_changes(running.settings, settings, len(dataset))):
            raise SeeduiError(
                f"People have joined the study in {store.state}, so {'; '.join(reasons)}. "
                "Undo the change, or start a new study with another --state."
            )
        plan = _plan(ledger, dataset, settings, last if running else None)
        if not last or _substance(last) != _substance(plan):
            change.add_event(plan)
        started = _stored(ledger, dataset)
    assert started
    return started


def _plan(
    ledger: Ledger, dataset: Dataset, settings: StudySettings, running: StudyEvent | None
) -> StudyEvent:
    """A running study keeps its name, its items, its test and the models of its hints."""
    kept = running or StudyEvent(settings.title, settings={}, sample=())
    sample = draw_sample(dataset, settings.items, settings.seed, kept.sample, barred=kept.screening)
    items = [dataset.by_fingerprint[each] for each in sample]
    test = [dataset.by_fingerprint[each] for each in kept.screening] or draw_test(dataset, items, settings)
    check_test_keeps_images(test, items, settings)
    return StudyEvent(
        kept.subject,
        settings=settings.model_dump(),
        sample=sample,
        screening=[item.fingerprint for item in test],
        hint_models=kept.hint_models or hint_models(ledger, settings, sample),
    )


def _substance(study: StudyEvent) -> object:
    """The settings are read, not compared as stored: an earlier release stored fewer keys."""
    return (
        StudySettings.model_validate(study.settings),
        study.sample,
        list(study.screening),
        study.hint_models,
    )


def _stored(ledger: Ledger, dataset: Dataset) -> Study | None:
    if not (last := ledger.latest(StudyEvent)):
        return None
    asked = [*last.sample, *last.screening]
    if missing := sum(each not in dataset.by_fingerprint for each in asked):
        raise SeeduiError(
            f"{missing} of the {len(asked)} items of the study “{last.subject}” are not in "
            f"{dataset.name}. Open the study's own dataset with --data, or use another --state."
        )
    return Study(last, dataset)
