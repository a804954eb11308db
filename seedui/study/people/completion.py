"""How long each annotator's task was, and who has been given the completion code."""

import math

from seedui.store import Change, Ledger, derived_id
from seedui.store.events import CompletionEvent, ExclusionEvent, StudyEvent
from seedui.study.assignment import TASK_PHASES


def assigned(ledger: Ledger, who: str, quota: int) -> int:
    """Their answers and the items still on their lease, lapsed or not. Practice and checks are left out."""
    answers, lease = ledger.answers(who), ledger.leases.get(who)
    worked = sum(each.phase in TASK_PHASES for each in answers.values())
    if lease and lease.fingerprints:
        return max(worked, min(quota, worked + sum(each not in answers for each in lease.fingerprints)))
    # A restore brings no leases.
    if completed := ledger.latest(CompletionEvent, who):
        return max(worked, completed.assigned)
    return max(worked, quota) if answers else 0


def note_code_given(change: Change, who: str, quota: int) -> None:
    if not change.ledger.latest(CompletionEvent, who):
        length = assigned(change.ledger, who, quota)
        change.add_event(CompletionEvent(who, assigned=length, event_id=derived_id("c", who)))


def restored_after_code(ledger: Ledger, who: str) -> bool:
    """They were thanked and have gone, so items held for them would only keep others waiting."""
    code, ruling = ledger.latest(CompletionEvent, who), ledger.latest(ExclusionEvent, who)
    return bool(code and ruling and not ruling.excluded and code.at <= ruling.at)


def codes_noted_since(ledger: Ledger) -> float:
    """Format 1 did not note who got the code, so it is unknown for those who joined before this time."""
    if all(event.logical_time is not None for event in ledger.events_of(StudyEvent)):
        return -math.inf
    return min((each.at for each in ledger.events.values() if each.logical_time), default=math.inf)
