"""What the owner can do to a study: pause it, exclude people and invite them."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from urllib.parse import urlencode

from seedui.errors import SeeduiError
from seedui.items import plain_text
from seedui.store import Ledger, Store
from seedui.store.events import (
    ErasureRequestEvent,
    ExclusionEvent,
    InviteEvent,
    RevocationEvent,
    StudyEvent,
    StudyStateEvent,
)
from seedui.study.people.completion import restored_after_code
from seedui.study.people.joining import invited_id, withdraw
from seedui.study.people.stopping import judge_everyone
from seedui.study.settings import StudySettings
from seedui.study.study import Study


@dataclass(frozen=True)
class Invitation:
    code: str
    label: str
    state: str
    cohort: str = ""

    def link(self, base: str) -> str:
        return f"{base.rstrip('/')}/?{urlencode({'invite': self.code})}"


def set_state(store: Store, study: Study, state: str) -> None:
    with store.write() as change:
        change.add_event(StudyStateEvent(study.name, state=state))
        if state == "closed":
            judge_everyone(change, study)


def set_excluded(store: Store, who: str | None, reason: str, *, excluded: bool) -> None:
    with store.write() as change:
        person = change.ledger.responders.get(who or "")
        if not person or person.kind != "human":
            raise SeeduiError("Pick an annotator first.")
        if not reason.strip():
            raise SeeduiError("Give a reason. It is kept with the record.")
        change.add_event(
            ExclusionEvent(person.responder_id, excluded=excluded, reason=reason.strip(), by="owner")
        )
        lease = change.ledger.leases.get(person.responder_id)
        if lease and restored_after_code(change.ledger, person.responder_id):
            change.lease(replace(lease, expires_at=0))


def erase(store: Store, who: str) -> None:
    """Only at their request: an erasure, unlike an exclusion, leaves no trace in the report."""
    with store.write() as change:
        if not change.ledger.latest(ErasureRequestEvent, who):
            raise SeeduiError("This person has not asked to withdraw. Exclude them instead.")
        withdraw(change, change.ledger.responders[who])


def invite(store: Store, labels: Sequence[str], unnamed: int = 0, cohort: str = "") -> list[Invitation]:
    cohort = cohort.strip()[:100]
    with store.write() as change:
        if labels or unnamed:
            _check_cohort(change.ledger, cohort)
        first = len(change.ledger.events_of(InviteEvent)) + len(labels) + 1
        named = [label.strip()[:100] for label in labels]
        taken = _taken_labels(change.ledger, named)
        numbered = (f"Invitee {number}" for number in count(first))
        named += islice((each for each in numbered if each.casefold() not in taken), unnamed)
        made = [Invitation(secrets.token_hex(12), label, "unused", cohort) for label in named]
        for each in made:
            change.add_event(InviteEvent(each.code, label=each.label, cohort=cohort))
    return made


def _check_cohort(ledger: Ledger, cohort: str) -> None:
    """Refuses an invitation whose link would let nobody in."""
    if not (study := ledger.latest(StudyEvent)):
        return
    settings = StudySettings.model_validate(study.settings)
    if not settings.admits(cohort):
        fault = (
            f"This study has no cohort “{cohort}”" if cohort else "An invitation to this study needs a cohort"
        )
        raise SeeduiError(f"{fault}, so none was made. Name one of: {', '.join(settings.cohort_counts)}.")


def _taken_labels(ledger: Ledger, new: Sequence[str]) -> set[str]:
    """Refuses a name twice, since the owner pays and revokes by it. A revoked, unused one is free again."""
    taken = {
        plain_text(each.label).casefold()
        for each in ledger.events_of(InviteEvent)
        if not ledger.latest(RevocationEvent, each.subject) or invited_id(each.subject) in ledger.responders
    }
    for label in new:
        if (plain := plain_text(label).casefold()) in taken:
            raise SeeduiError(
                f"Two invitations would be called “{label}”, so none was made. Tell them apart, as with "
                f"“{label} 2”."
            )
        taken.add(plain)
    return taken


def invitations(store: Store) -> list[Invitation]:
    with store.read() as ledger:

        def state(code: str) -> str:
            if ledger.latest(RevocationEvent, code):
                return "revoked"
            return "used" if invited_id(code) in ledger.responders else "unused"

        return [
            Invitation(each.subject, each.label, state(each.subject), each.cohort)
            for each in ledger.events_of(InviteEvent)
        ]


def revoke(store: Store, which: str) -> None:
    """Revoke the invitation with this link, code or label. The answers given so far still count."""
    which = which.strip()
    found = [each for each in invitations(store) if which and (each.code in which or each.label == which)]
    found = [each for each in found if each.state != "revoked"] or found
    if len(found) != 1:
        raise SeeduiError(f"{len(found)} invitations match “{which}”. Give one invitation's link.")
    with store.write() as change:
        change.add_event(RevocationEvent(found[0].code))
        if lease := change.ledger.leases.get(invited_id(found[0].code)):
            change.lease(replace(lease, expires_at=0))
