"""Who is turned away before the task: by a background answer, or by a short test."""

from collections.abc import Mapping, Sequence

from seedui.errors import SeeduiError
from seedui.items import Dataset, Item
from seedui.store import Change, Lease, Ledger, Responder, derived_id
from seedui.store.events import TurnedAwayEvent
from seedui.study.assignment import TASK_PHASES
from seedui.study.assignment.sampling import practice_items
from seedui.study.settings import StudySettings


def draw_test(dataset: Dataset, sample: Sequence[Item], settings: StudySettings) -> list[Item]:
    wanted = settings.screening.items if settings.screening else 0
    test = practice_items(dataset, sample, wanted, settings.seed)
    if len(test) < wanted:
        raise SeeduiError(
            f"The screening test needs {wanted} items outside the sample, and {dataset.name} has "
            f"{len(test)}. Lower `items` in the study file, or shorten the test."
        )
    return test


def check_test_keeps_images(test: Sequence[Item], sample: Sequence[Item], settings: StudySettings) -> None:
    """Everyone takes the test with its images, so that each arm's people have passed the same one."""
    blind = next((each.name for each in settings.arms if not each.image), None)
    shown = {image for item in test for image in item.images}
    if blind and any(shown.intersection(item.images) for item in sample):
        raise SeeduiError(
            f"The screening test would show the arm “{blind}” an image of the sample, as too few images "
            "lie outside it. Lower `items` in the study file, or shorten the test."
        )


def is_turned_away_by(settings: StudySettings, background: Mapping[str, str]) -> bool:
    return any(background.get(each.question) in each.turn_away for each in settings.background)


def is_turned_away(ledger: Ledger, who: str) -> bool:
    return bool(ledger.latest(TurnedAwayEvent, who))


class Screening:
    def __init__(self, items: Sequence[Item], settings: StudySettings) -> None:
        self.items = items
        self._min_right = min(settings.screening.min_right, len(items)) if settings.screening else 0

    def unanswered(self, ledger: Ledger, who: str) -> list[Item]:
        if self._has_begun_task(ledger, who):
            return []
        return [item for item in self.items if item.fingerprint not in ledger.answers(who)]

    def settle(self, change: Change, person: Responder, *, stopped: bool = False) -> None:
        """Note that the person is turned away, if they are, and free the items that were held for them.

        Someone whom the study's end has `stopped` in the test is judged by their share right so far.
        """
        who, ledger = person.responder_id, change.ledger
        if person.details.turned_away or self._has_failed(ledger, who, stopped):
            by_test = not person.details.turned_away
            event = TurnedAwayEvent(
                who, by="test" if by_test else "background", event_id=derived_id("t", who)
            )
            if change.add_event(event) and who in ledger.leases:
                change.lease(Lease(who, (), 0))

    def _has_failed(self, ledger: Ledger, who: str, stopped: bool) -> bool:
        if self._has_begun_task(ledger, who) or (self.unanswered(ledger, who) and not stopped):
            return False
        answers = ledger.answers(who)
        given = [(item, answers[item.fingerprint]) for item in self.items if item.fingerprint in answers]
        right = sum(each.image_missing or ledger.marks.of(item, each).is_right for item, each in given)
        return right < self._min_right and right * len(self.items) < self._min_right * len(given)

    def _has_begun_task(self, ledger: Ledger, who: str) -> bool:
        """Then they have passed, even if a key was corrected since or a wiped disk lost their test."""
        return not self.items or any(each.phase in TASK_PHASES for each in ledger.answers(who).values())
