"""Starting a study in a state folder, or taking it up again."""

import logging
from dataclasses import replace

from seedui.errors import SeeduiError
from seedui.items import Dataset, Item
from seedui.store import Change, Ledger, Store
from seedui.store.events import StudyEvent
from seedui.store.versions import note_wordings, noted_version
from seedui.study.assignment.arms import hint_models
from seedui.study.assignment.sampling import draw_sample, study_items
from seedui.study.counting import in_study
from seedui.study.page_edits import with_page_edits
from seedui.study.people.screening import check_test_keeps_images, draw_test
from seedui.study.settings import StudySettings, spoiling_changes
from seedui.study.study import Study

log = logging.getLogger(__name__)


def stored_study(store: Store, dataset: Dataset | None = None) -> Study | None:
    """On the store's dataset, or on one that is to take its place."""
    with store.read() as ledger:
        return study_in(ledger, dataset or store.dataset)


def has_annotators(ledger: Ledger) -> bool:
    """Until then there is nothing to spoil, and the settings may change freely."""
    last = ledger.latest(StudyEvent)
    return bool(last and any(in_study(ledger, last.subject, each) for each in ledger.responders.values()))


def start_study(store: Store, settings: StudySettings, *, on_page: bool = False) -> Study:
    """The settings are a file's, unless they were given `on_page`."""
    dataset = store.dataset
    if (settings.items or 0) > len(dataset):
        log.warning(
            "The study asks for %s items and the dataset has %s: using all.", settings.items, len(dataset)
        )
    with store.write() as change:
        ledger = change.ledger
        last = ledger.latest(StudyEvent)
        if not on_page:
            settings, kept = with_page_edits(ledger, settings)
            if kept:
                log.warning("%s", kept)
        running = study_in(ledger, dataset) if has_annotators(ledger) else None
        if running and (reasons := spoiling_changes(running.settings, settings, len(dataset))):
            where = "" if on_page else f" in {store.state}"
            other = "" if on_page else ", or start a new study with another --state"
            raise SeeduiError(
                f"People have joined the study{where}, so {'; '.join(reasons)}. Undo the change{other}."
            )
        plan = replace(_plan(ledger, dataset, settings, last if running else None), on_page=on_page)
        if not last or _substance(last) != _substance(plan):
            change.add_event(plan)
        started = study_in(ledger, dataset)
        assert started
        note_wordings(change, [*started.sample, *started.screening.items])
    return started


def _plan(
    ledger: Ledger, dataset: Dataset, settings: StudySettings, running: StudyEvent | None
) -> StudyEvent:
    """A running study keeps its name, its draw, its test and the models of its hints."""
    kept = running or StudyEvent(settings.title, settings={}, sample=())
    today = study_items(ledger, dataset, kept)
    asked = [item.fingerprint for item in today.sample]
    barred = {*ledger.dropped, *(item.fingerprint for item in today.screening)}
    size = settings.items and max(settings.items, len(asked))
    # A sample that is short of spares must not grow by the practice items.
    grows = not running or settings.items is None or settings.items != running.settings.get("items")
    sample = draw_sample(dataset, size, settings.seed, asked, barred) if grows else asked
    items = [dataset.by_fingerprint[each] for each in sample]
    _check_subsets(settings, items, running)
    usable = replace(dataset, items=tuple(item for item in dataset if item.fingerprint not in barred))
    test = today.screening or draw_test(usable, items, settings)
    check_test_keeps_images(test, items, settings)
    return StudyEvent(
        kept.subject,
        settings=settings.model_dump(),
        sample=[*kept.sample, *sample[len(asked) :]],
        screening=kept.screening or [item.fingerprint for item in test],
        hint_models=kept.hint_models or hint_models(ledger, settings, sample),
    )


def draw_again(change: Change, dataset: Dataset) -> None:
    """A study that nobody has joined moves to other questions, with its settings as they are."""
    if not (last := change.ledger.latest(StudyEvent)) or has_annotators(change.ledger):
        return
    plan = _plan(change.ledger, dataset, StudySettings.model_validate(last.settings), None)
    if _substance(last) != _substance(plan):
        drawn = ("sample", "screening", "hint_models", "event_id", "at")
        change.add_event(replace(last, **{name: getattr(plan, name) for name in drawn}))


def _check_subsets(settings: StudySettings, sample: list[Item], running: StudyEvent | None) -> None:
    """A subset that the study already had may have lost its items since, which must not stop the app."""
    before = StudySettings.model_validate(running.settings if running else {})
    present = sorted({item.subset for item in sample})
    for cohort in settings.cohorts:
        for subset in cohort.subsets:
            if subset not in (*present, *before.cohort(cohort.name).subsets):
                raise SeeduiError(
                    f"The cohort “{cohort.name}” is to answer the subset “{subset}”, and the study has no "
                    f"item of that. Its subsets are: {', '.join(filter(None, present)) or 'none'}."
                )


def _substance(study: StudyEvent) -> object:
    """The settings are read, not compared as stored: an earlier release stored fewer keys."""
    return (
        StudySettings.model_validate(study.settings),
        study.sample,
        list(study.screening),
        study.hint_models,
    )


def study_in(ledger: Ledger, dataset: Dataset) -> Study | None:
    if not (last := ledger.latest(StudyEvent)):
        return None
    if fault := wrong_file(ledger, dataset):
        raise SeeduiError(f"{fault} Open the study's own dataset with --data, or use another --state.")
    return Study(last, dataset, ledger)


def wrong_file(ledger: Ledger, dataset: Dataset) -> str:
    """Why the study can't go on with this dataset, if it can't: most of its items differ."""
    if not (study := ledger.latest(StudyEvent)):
        return ""
    # Release 0.2 kept no wording, and a better reader may change every item. Its rows name their dataset.
    answered = [each for each in dataset.earlier.values() if not each.item.question]
    misread = 2 * sum(each.change != "removed" for each in answered) > len(answered)

    def differs(fingerprint: str) -> bool:
        today = dataset.successor(fingerprint)
        if today and (today.fingerprint == fingerprint or noted_version(ledger, today.fingerprint)):
            return False
        return fingerprint not in ledger.dropped and not (misread and not noted_version(ledger, fingerprint))

    asked = [*study.sample, *study.screening]
    differing = list(filter(differs, asked))
    if 2 * len(differing) <= len(asked):
        return ""
    known = [noted.wording["question_id"] for each in differing if (noted := noted_version(ledger, each))]
    such_as = f", such as {', '.join(known[:3])}" if known else ""
    return (
        f"{len(differing)} of the {len(asked)} items of the study “{study.subject}” are not in "
        f"{dataset.name} as they were{such_as}. That is too many for an edit."
    )
