"""The rules on what counts that take one answer or one person at a time.

Handing out items and running scores use them as they are. `analysis.answers` adds the rules that look across
answers, such as an item's quota.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from seedui.items import Item
from seedui.store import Change, Ledger, Phase, Responder, Response, Snapshot, derived_id
from seedui.store.events import EnrolmentEvent
from seedui.study.assignment import TASK_PHASES


class Category(IntEnum):
    """What a response is to the report. Each has exactly one, and each category has a line in `ACCOUNTS`."""

    HEADLINE = 0
    OTHER_ARM = 1  # counts for its own arm, which is not the first
    MODEL = 2
    INFORMAL = 3  # a real person's, outside the study
    SIMULATED = 4  # a script's, kept out of the headline
    EXCLUDED = 5  # would be in the headline, but for its person's exclusion
    EXCLUDED_OTHER = 6
    ASSISTED = 7
    SURPLUS = 8
    PRACTICE = 9
    CHECK = 10
    REPEAT = 11  # not the responder's first answer to the item
    ERROR = 12  # a failed call that no answer has made good
    RETRIED = 13  # a failed call for an item that was answered, or that failed before
    FOLLOW_UP = 14
    SCREENING = 15
    VARIANT = 16  # a model's, under a rotation or in a repeated run
    OTHER_ITEM = 17  # to an item that the dataset in use does not have
    IMAGE_MISSING = 18  # skipped or guessed, as an image could not be shown
    EARLIER_VERSION = 19  # to an item that has since been edited or removed, or whose image was replaced
    DROPPED = 20  # to an item that a ruling drops


COUNTED = (Category.HEADLINE, Category.MODEL)
"""In a headline figure: the baseline, or a model's accuracy."""


class Accounting(NamedTuple):
    """How the responses of one category are accounted for."""

    word: str
    """In the CSV's `counted_as`, and as a key of the report's `in_figures` or `left_out`."""
    phrase: str
    """In the report, after their number."""
    in_figure: bool = False


_EXCLUDED = Accounting("excluded", "by excluded people")
ACCOUNTS: Mapping[Category, Accounting] = {
    Category.HEADLINE: Accounting("headline", "in the headline", in_figure=True),
    Category.OTHER_ARM: Accounting("other_arm", "in the other arms", in_figure=True),
    Category.MODEL: Accounting("model", "in models' accuracies", in_figure=True),
    Category.VARIANT: Accounting("variant", "in models' rotations and repeated runs", in_figure=True),
    Category.INFORMAL: Accounting("informal", "informal, from outside the study", in_figure=True),
    Category.SIMULATED: Accounting("simulated", "simulated, and shown apart", in_figure=True),
    Category.PRACTICE: Accounting("practice", "practice"),
    Category.CHECK: Accounting("attention_check", "to attention checks"),
    Category.ASSISTED: Accounting("assisted", "given after seeing the key or others' answers"),
    Category.IMAGE_MISSING: Accounting("image_missing", "where an image could not be shown"),
    Category.SURPLUS: Accounting("surplus", "surplus to an item's planned answers"),
    Category.FOLLOW_UP: Accounting("follow_up", "from the second round, on items whose key was in doubt"),
    Category.SCREENING: Accounting("screening", "to the screening test"),
    Category.REPEAT: Accounting("repeat", "given after a first answer to the same item"),
    Category.EXCLUDED: _EXCLUDED,
    Category.EXCLUDED_OTHER: _EXCLUDED,
    Category.ERROR: Accounting("failed_call", "from a failed call"),
    Category.RETRIED: Accounting("retried_call", "from a failed call whose item was asked again"),
    Category.EARLIER_VERSION: Accounting("earlier_version", "to items that were changed or removed since"),
    Category.DROPPED: Accounting("dropped", "to items that were dropped"),
    Category.OTHER_ITEM: Accounting("other_item", "to items that are not in this dataset"),
}


def in_study(record: Ledger | Snapshot, study: str, row: Responder | Response) -> bool:
    """An imported person, and each of their answers, stays apart until they are enrolled.

    A title proves nothing: every new study file has the same one.
    """
    if not (person := record.responders.get(row.responder_id)):
        return False
    return record.is_enrolled(row.responder_id) if person.details.imported else row.study == study


def enrol(change: Change, who: str) -> None:
    """Take an imported person into the study. Anyone else is left as they are."""
    person = change.ledger.responders.get(who)
    if person and person.details.imported:
        change.add_event(EnrolmentEvent(who, event_id=derived_id("n", who)))


def was_to_see_image(record: Ledger | Snapshot, person: Responder, item: Item, phase: Phase) -> bool:
    """False too in an imported arm whose conditions are not on record."""
    if not item.images or person.kind != "human":
        return False
    if not person.details.arm or phase == "screening":
        return True
    settings = person.details.study_settings or (record.study and record.study.settings)
    arms = settings.get("arms") if isinstance(settings, Mapping) else None
    return isinstance(arms, list) and any(
        isinstance(arm, Mapping) and arm.get("name") == person.details.arm and arm.get("image", True)
        for arm in arms
    )


def _lacked_image(record: Ledger | Snapshot, response: Response, items: Mapping[str, Item]) -> bool:
    """Before format 3 the only sign was a width of 0, which is also noted where no image is due."""
    if response.image_missing or response.shown_width != 0:
        return response.image_missing
    person, item = record.responders.get(response.responder_id), items.get(response.fingerprint)
    return bool(person and item and was_to_see_image(record, person, item, response.phase))


def set_apart(record: Ledger | Snapshot, response: Response, items: Mapping[str, Item]) -> Category | None:
    """Why an answer says nothing of how hard its item is, whoever gave it and in whichever phase.

    `items` is by fingerprint, here and below.
    """
    if _lacked_image(record, response, items):
        return Category.IMAGE_MISSING
    return Category.ASSISTED if response.assisted else None


def is_evidence(record: Ledger | Snapshot, response: Response, items: Mapping[str, Item]) -> bool:
    """Whether an answer may fill one of a study's places, or weigh in the audit."""
    return not set_apart(record, response, items) and response.responder_id not in record.excluded


def in_own_score(record: Ledger | Snapshot, response: Response, items: Mapping[str, Item]) -> bool:
    """Wider than the headline: being excluded, informal or surplus takes nothing from one's own score."""
    is_answer = response.phase in TASK_PHASES and response.status != "error"
    return is_answer and response.fingerprint not in record.dropped and not set_apart(record, response, items)
