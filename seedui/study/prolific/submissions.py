"""What the record knows of each person's submission, and what a change in it does to their work."""

from dataclasses import dataclass, replace
from typing import Literal

from seedui.errors import SeeduiError
from seedui.store import Change, Ledger, Responder, Snapshot, Store, derived_id
from seedui.store.events import ExclusionEvent, SubmissionEvent
from seedui.study.assignment import Stop
from seedui.study.counting import in_study

RETURNED, TIMED_OUT, REJECTED = "returned", "timed out", "rejected"
AWAITING_REVIEW, APPROVED, SCREENED_OUT = "awaiting review", "approved", "screened out"
PARTLY_APPROVED = "partially approved"
NOT_FOUND = "not found"
"""Not one of Prolific's: it has no submission that matches the person's link."""
UNCHECKED = ""
SUBMITTED = frozenset({AWAITING_REVIEW, APPROVED, PARTLY_APPROVED})
"""Handed in, and paid or about to be."""
ENDED = SUBMITTED | {RETURNED, TIMED_OUT, REJECTED, SCREENED_OUT, NOT_FOUND}

_EXCLUSIONS: dict[str, tuple[Literal["return", "unverified"], str]] = {
    RETURNED: ("return", "returned their Prolific submission, which may withdraw their consent"),
    NOT_FOUND: ("unverified", "Prolific has no submission that matches their link"),
}


def participants(ledger: Ledger, study: str) -> list[Responder]:
    return [
        each
        for each in ledger.responders.values()
        if each.details.prolific_pid and in_study(ledger, study, each)
    ]


def submission_of(ledger: Ledger, person: Responder) -> SubmissionEvent:
    """As last noted, or else as their link had it."""
    return ledger.latest(SubmissionEvent, person.responder_id) or SubmissionEvent(
        person.responder_id,
        submission_id=person.details.prolific_session,
        study_id=person.details.prolific_study,
        status=UNCHECKED,
    )


def stop_of(ledger: Ledger, who: str) -> Stop | None:
    """Why a person gets no more items, if their place on Prolific is gone."""
    noted = ledger.latest(SubmissionEvent, who)
    status = noted.status if noted else UNCHECKED
    if status == NOT_FOUND:
        # The token may be of the wrong account, so the owner has the last word.
        return "unverified" if who in ledger.excluded else None
    return "returned" if status == RETURNED else "timed_out" if status == TIMED_OUT else None


def note(change: Change, person: Responder, **news: str | bool) -> bool:
    """Store the fields of their `SubmissionEvent` that have changed, if any, and act on a new status."""
    who, ledger = person.responder_id, change.ledger
    before = submission_of(ledger, person)
    if all(getattr(before, name) == value for name, value in news.items()):
        return False
    kept = before.to_row()["data"] | news
    # Two servers that see the same change make one event, so a merge can't undo the owner's restoring.
    step = derived_id("s", who, str(len(ledger.events_of(SubmissionEvent, who))), kept["status"])
    after = SubmissionEvent(who, **kept, event_id=step)
    if not change.add_event(after) or after.status == before.status:
        return False
    if after.status in ENDED and (lease := ledger.leases.get(who)):
        change.lease(replace(lease, expires_at=0))
    _follow_with_exclusion(change, before, after)
    return True


def mark(store: Store, who: str, status: str) -> None:
    """The owner's word on a submission, where there is no token to ask Prolific with."""
    with store.write() as change:
        person = change.ledger.responders.get(who)
        if not person or not person.details.prolific_pid:
            raise SeeduiError("Pick an annotator who came from Prolific.")
        note(change, person, status=status)


def _follow_with_exclusion(change: Change, before: SubmissionEvent, after: SubmissionEvent) -> None:
    who = after.subject
    last = change.ledger.latest(ExclusionEvent, who)
    event_id = derived_id("x", after.event_id)
    ours = last and before.status in _EXCLUSIONS and last.by == _EXCLUSIONS[before.status][0]
    if after.status in _EXCLUSIONS and (ours or who not in change.ledger.excluded):
        by, reason = _EXCLUSIONS[after.status]
        change.add_event(ExclusionEvent(who, excluded=True, reason=reason, by=by, event_id=event_id))
    elif last and ours:
        reason = f"their submission is no longer {before.status}"
        change.add_event(ExclusionEvent(who, excluded=False, reason=reason, by=last.by, event_id=event_id))


@dataclass(frozen=True)
class Departures:
    """People who joined and then left on Prolific. Those who withdrew here are erased, and not among them."""

    returned: int
    restored: int
    """Those of the `returned` whose answers count, by the owner's decision."""
    timed_out: int


def _statuses(snapshot: Snapshot) -> dict[str, str]:
    return {event.subject: event.status for event in snapshot.events_of(SubmissionEvent)}


def publishable(snapshot: Snapshot) -> Snapshot:
    """Without the answers of those who returned and were not restored: they may have withdrawn consent."""
    gone = {who for who, status in _statuses(snapshot).items() if status == RETURNED} & set(snapshot.excluded)
    return replace(snapshot, responses=[each for each in snapshot.responses if each.responder_id not in gone])


def departures(snapshot: Snapshot) -> Departures | None:
    statuses = _statuses(snapshot)
    returned = [who for who, status in statuses.items() if status == RETURNED]
    timed_out = sum(status == TIMED_OUT for status in statuses.values())
    restored = sum(who not in snapshot.excluded for who in returned)
    return Departures(len(returned), restored, timed_out) if returned or timed_out else None
