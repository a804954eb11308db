"""Who has seen what. An answer given after seeing the key or others' choices is assisted.

A look belongs to one person. Where nobody can be named for it yet, it waits in the browser where it was
taken, and is handed over once.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum

from seedui.store import Change, Ledger, Responder, derived_id
from seedui.store.events import HandoverEvent, RevealEvent
from seedui.study.people.joining import given_name

EVERY_ITEM = ""
"""In place of a fingerprint."""


class RevealLevel(IntEnum):
    NOTHING = 0
    ANSWERS = 1
    KEY = 2


Looks = Mapping[str, RevealLevel]
"""What one person has seen, by fingerprint or `EVERY_ITEM`."""


@dataclass(frozen=True)
class BrowserOrigin:
    """Where a request comes from."""

    browser: str = ""
    signed_in: bool = False
    """As the owner."""


def seen(ledger: Ledger, person: Responder | None, origin: BrowserOrigin) -> Looks:
    own = ledger.events_of(RevealEvent, person.responder_id) if person else []
    looks = sorted([*own, *_inherited(ledger, person, origin)], key=lambda look: look.key)
    return {look.fingerprint: RevealLevel.KEY if look.key else RevealLevel.ANSWERS for look in looks}


def level_of(looks: Looks, fingerprint: str) -> RevealLevel:
    return max(looks.get(each, RevealLevel.NOTHING) for each in (fingerprint, EVERY_ITEM))


def revealed(
    ledger: Ledger, person: Responder | None, origin: BrowserOrigin, fingerprint: str
) -> RevealLevel:
    return level_of(seen(ledger, person, origin), fingerprint)


def reveal(
    change: Change,
    person: Responder | None,
    origin: BrowserOrigin,
    fingerprints: Iterable[str],
    level: RevealLevel,
) -> None:
    """Note a look at these items."""
    # A script names no browser, so its token is all that a look can be held against.
    if (
        person
        and (_has_started(change.ledger, person) or not origin.browser)
        and not (person.study and origin.signed_in)
    ):
        subject = person.responder_id
    else:
        subject = _subject(origin)
    # A browser's next user may look at the same item again.
    turn = str(len(change.ledger.events_of(HandoverEvent, subject)))
    for fingerprint in fingerprints:
        event_id = derived_id("v", subject, fingerprint, level.name, turn)
        change.add_event(RevealEvent(subject, fingerprint, key=level is RevealLevel.KEY, event_id=event_id))


def hand_over(change: Change, person: Responder, origin: BrowserOrigin) -> None:
    """Make the looks that wait for this person theirs, and nobody else's."""
    who = person.responder_id
    looks = _inherited(change.ledger, person, origin) if _has_started(change.ledger, person) else []
    for look in looks:
        event_id = derived_id("v", look.event_id, who)
        change.add_event(RevealEvent(who, look.fingerprint, key=look.key, event_id=event_id))
    for subject in {look.subject for look in looks}:
        handed = [look.event_id for look in looks if look.subject == subject]
        change.add_event(HandoverEvent(subject, looks=handed))


def _has_started(ledger: Ledger, person: Responder) -> bool:
    """A page gets a nameless token as it opens. Until a name or an answer is given, that is nobody yet."""
    return person.responder_id in ledger.responders or bool(given_name(person))


def _subject(origin: BrowserOrigin) -> str:
    return f"{'owner' if origin.signed_in else 'browser'} {origin.browser}"


def _waiting(ledger: Ledger, origin: BrowserOrigin) -> list[RevealEvent]:
    subject = _subject(origin)
    handed = {look for event in ledger.events_of(HandoverEvent, subject) for look in event.looks}
    return [look for look in ledger.events_of(RevealEvent, subject) if look.event_id not in handed]


def _inherited(ledger: Ledger, person: Responder | None, origin: BrowserOrigin) -> list[RevealEvent]:
    """The waiting looks that fall to this person, or with no person to whoever starts here next."""
    who, in_study = (person.responder_id, bool(person.study)) if person else ("", False)
    looks = _waiting(ledger, origin) if origin.signed_in and not in_study else []
    for browser in {origin.browser, person.details.browser if person else ""} - {""}:
        if not (nameless := _waiting(ledger, BrowserOrigin(browser))):
            continue
        # Format 1 noted no handover, so there a look went to the next person to be stored.
        starters = [each for each in ledger.responders.values() if each.details.browser == browser]
        for look in nameless:
            later = (each for each in starters if each.created_at > look.at)
            heir = min(later, key=lambda each: each.created_at, default=None)
            if heir.responder_id == who if heir else browser == origin.browser and not in_study:
                looks.append(look)
    return looks
