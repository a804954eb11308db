"""Who is in the study that is run here. A title proves nothing: every new study file has the same one."""

from seedui.store import Change, Ledger, Responder, Response, derived_id
from seedui.store.events import EnrolmentEvent


def in_study(ledger: Ledger, study: str, row: Responder | Response) -> bool:
    """An imported person, and each of their answers, stays apart until they are enrolled."""
    if not (person := ledger.responders.get(row.responder_id)):
        return False
    return ledger.is_enrolled(row.responder_id) if person.details.imported else row.study == study


def enrol(change: Change, who: str) -> None:
    """Take an imported person into the study. Anyone else is left as they are."""
    person = change.ledger.responders.get(who)
    if person and person.details.imported:
        change.add_event(EnrolmentEvent(who, event_id=derived_id("n", who)))
