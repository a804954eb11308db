"""Cohorts and arms: whose answers fill the sample together, the draw of an arm, and its hints."""

import logging
import secrets
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from seedui.errors import SeeduiError
from seedui.store import Details, Ledger
from seedui.store.events import TurnedAwayEvent
from seedui.study.counting import in_study
from seedui.study.settings import Arm, StudySettings

log = logging.getLogger(__name__)


class Group(NamedTuple):
    """One listed cohort in one arm. Each part is empty in a study that lists none."""

    cohort: str = ""
    arm: str = ""

    @property
    def label(self) -> str:
        return ", ".join(filter(None, self))


def group_counts(settings: StudySettings) -> dict[Group, int]:
    """The answers per item that each group is to give."""
    arms = [each.name for each in settings.arms] or [""]
    return {Group(cohort, arm): count for arm in arms for cohort, count in settings.cohort_counts.items()}


def group_of(settings: StudySettings, details: Details) -> Group:
    """An imported person's may be none of the study's. They then fill no place."""
    return Group(details.cohort if settings.cohorts else "", details.arm or settings.headline_arm)


def draw_arm(ledger: Ledger, study: str, cohort: str, arms: Sequence[str]) -> str:
    """At random among the arms with the fewest people of this cohort, which makes blocks of one each."""
    sizes = Counter(
        person.details.arm
        for who, person in ledger.responders.items()
        if person.details.cohort == cohort
        and in_study(ledger, study, person)
        and not ledger.latest(TurnedAwayEvent, who)
    )
    fewest = min(sizes[arm] for arm in arms)
    # Not from the study's seed, or whoever hands out the links could foresee the next arm.
    return secrets.choice([arm for arm in arms if sizes[arm] == fewest])


def hint_models(ledger: Ledger, settings: StudySettings, sample: Collection[str]) -> dict[str, str]:
    """The responder id of each hinted arm's model. It is stored with the study, and so outlives a rename."""
    return {arm.name: _model_of(ledger, arm, sample) for arm in settings.arms if arm.model_hint}


def _model_of(ledger: Ledger, arm: Arm, sample: Collection[str]) -> str:
    models = [
        model
        for who, model in ledger.responders.items()
        if model.is_listed_model and any(each in ledger.answers(who) for each in sample)
    ]
    found = [each.responder_id for each in models if each.name == arm.model_hint]
    if len(found) > 1:
        raise SeeduiError(
            f"The arm “{arm.name}” shows “{arm.model_hint}”, and {len(found)} stored models have that "
            "name. Tell them apart with `seedui rename`."
        )
    if not found:
        others = (
            f"Name one of: {', '.join(sorted(each.name for each in models))}. Or run" if models else "Run"
        )
        raise SeeduiError(
            f"The arm “{arm.name}” shows “{arm.model_hint}”, and no model of that name has answered the "
            f"sample in this state folder. {others} `seedui eval` or `seedui import` there first."
        )
    if missing := sum(hint(ledger, found[0], each) is None for each in sample):
        log.warning(
            "%s has no answer to %s of the study's %s items. The arm “%s” sees those with no hint.",
            *(arm.model_hint, missing, len(sample), arm.name),
        )
    return found[0]


def hint(ledger: Ledger, model: str, fingerprint: str) -> str | None:
    response = ledger.answers(model).get(fingerprint)
    return response.answer if response else None
