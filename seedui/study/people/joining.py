"""Who may join, and who a returning person is."""

import re
import time
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, Field

from seedui.errors import NotAllowed, NotSignedIn, SeeduiError
from seedui.locales import Catalogue, Message
from seedui.store import Change, Details, Ledger, Responder, derived_id, new_id
from seedui.store.events import (
    BackgroundEvent,
    ErasureRequestEvent,
    InviteEvent,
    RenameEvent,
    RevealEvent,
    RevocationEvent,
)
from seedui.study.people.screening import is_turned_away_by
from seedui.study.settings import StudySettings
from seedui.study.study import Study

Short = Annotated[str, Field(max_length=100)]

_REVOKED = Message("refusal.revoked")
_WITHDRAWN = Message("refusal.withdrawn")


class Naming(BaseModel):
    name: Short = ""
    ask_first: bool = False
    """Refuse a name that would resume someone, so that the page can ask whether it is they."""


class Application(Naming):
    """What a person says when they ask to join."""

    consent: bool | None = None
    wording: Short = ""
    """As `/api/v1/study` gave it, since the texts may be reworded while someone reads them."""
    invite: Short | None = None
    cohort_link: Annotated[str, Field(max_length=1000)] = ""
    """The code in a cohort's own link."""
    prolific_pid: Short = ""
    prolific_study: Short = ""
    prolific_session: Short = ""
    background: dict[str, Annotated[str, Field(max_length=1000)]] = {}
    attempt: Short = ""
    """A secret of the browser's. In an open study, joining with it again makes no second person."""
    resume_only: bool = False
    """Find the person of this invitation or Prolific id, and make no new one."""
    informal: bool = False
    """The owner answers beside a study, not in it."""
    simulated: bool = False


def _clean(name: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f]", " ", name).strip()


def _stand_in_name(who: str) -> str:
    return f"Visitor {who[-4:]}"


def _annotator_name(who: str) -> Message:
    return Message("name.stand_in", code=who[-4:])


def shown_name(person: Responder, words: Catalogue) -> str:
    """A stand-in is stored in English, for the owner."""
    stand_in = _annotator_name(person.responder_id)
    return stand_in.worded(words) if person.name == str(stand_in) else person.name


def given_name(person: Responder | None) -> str:
    """Empty for someone who has given none."""
    return person.name if person and person.name != _stand_in_name(person.responder_id) else ""


def _required(name: str) -> str:
    if not (name := _clean(name)):
        raise SeeduiError("The name is blank. Type one, or go on without.")
    return name


def _owners_own(ledger: Ledger, name: str) -> Responder | None:
    # Only among the owner's own responders: a visitor may well have typed the same name.
    return next(
        (each for each in ledger.responders.values() if each.name == name and each.details.owner), None
    )


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", _clean(name)).casefold().split())


def _namesake(ledger: Ledger, naming: Naming, browser: str, study: str) -> Responder | None:
    """Whoever typed this name in this browser before.

    Anyone at that browser can type it, so it never stands in for an invitation or the owner's sign-in,
    and the token that it earns erases nothing.
    """
    if not (browser and (name := _folded(naming.name))):
        return None
    for person in ledger.responders.values():
        how = person.details
        if how.browser != browser or person.study != study or how.invite or how.prolific_pid or how.owner:
            continue
        if _folded(person.name) == name:
            if naming.ask_first:
                raise NotAllowed(Message("refusal.namesake", name=person.name), code="namesake")
            return replace(person, details=replace(how, resumed_by_name=True))
    return None


def sharing_a_browser(people: Iterable[Responder]) -> set[str]:
    """The ids of those among these who joined in the same browser as another."""
    browsers = {each.responder_id: each.details.browser for each in people if each.details.browser}
    users = Counter(browsers.values())
    return {who for who, browser in browsers.items() if users[browser] > 1}


def join_informally(change: Change, application: Application, browser: str, *, owner: bool) -> Responder:
    """A newcomer exists only in their token, until `admit` stores them with their first answer."""
    who = derived_id("p", new_id())
    name = _required(application.name) if application.name else _stand_in_name(who)
    if owner and (known := _owners_own(change.ledger, name)):
        return known
    if known := _namesake(change.ledger, application, browser, ""):
        return known
    details = Details(browser=browser, simulated=application.simulated, owner=owner)
    return Responder(who, "human", name, details=details)


def give_name(change: Change, person: Responder, naming: Naming, browser: str, *, owner: bool) -> Responder:
    """The person under that name. Someone who has not answered yet resumes their record of that name."""
    ledger, who, name = change.ledger, person.responder_id, _required(naming.name)
    check_may_work(ledger, person)
    if person.study:
        raise NotAllowed("In a study, a name can't be changed.")
    if person.details.resumed_by_name:
        raise NotAllowed("To change your name, open the link that you had at first.")
    if who in ledger.responders:
        change.add_event(RenameEvent(who, name=name))
        return ledger.responders[who]
    own = _owners_own(ledger, name) if owner else None
    if known := own or _namesake(ledger, naming, browser, ""):
        for look in ledger.events_of(RevealEvent, who):
            passed_on = derived_id("v", look.event_id, known.responder_id)
            change.add_event(replace(look, subject=known.responder_id, event_id=passed_on))
        return known
    return replace(person, name=name)


def join_study(
    change: Change, study: Study, application: Application, browser: str, linked: str | None = ""
) -> Responder | None:
    """`linked` is the cohort whose link they came by: empty for none, and None for an unknown link."""
    ledger, settings = change.ledger, study.settings
    who, label, how = _identity(ledger, study, application)
    if known := ledger.responders.get(who):
        return known
    if who in ledger.withdrawn:
        raise NotAllowed(_WITHDRAWN, code="withdrawn")
    by_open_link = not (how.invite or how.prolific_pid)
    if by_open_link and (known := _namesake(ledger, application, browser, study.name)):
        return known
    given_cohort = how.cohort or linked
    if given_cohort is None:
        raise NotAllowed(Message("refusal.unknown_link"))
    if not settings.admits(given_cohort):
        raise NotAllowed(Message("refusal.needs_cohort_link"))
    if application.resume_only:
        return None
    if study.switch(ledger) == "closed":
        raise NotAllowed(Message("refusal.closed"), code="closed")
    if settings.consent and not application.consent:
        raise SeeduiError('This study needs your consent before you start: send "consent": true.')
    consented_at = round(time.time()) if application.consent else None
    background = _background(settings, application.background)
    turned_away = is_turned_away_by(settings, background)
    cohort = given_cohort or _cohort_by_answer(settings, background)
    details = replace(
        how,
        browser=browser,
        simulated=application.simulated,
        consented_at=consented_at,
        wording=application.wording or settings.wording,
        cohort=cohort,
        arm="" if turned_away else study.arm_for(ledger, cohort),
        turned_away=turned_away,
    )
    person = Responder(
        who, "human", label or _clean(application.name) or str(_annotator_name(who)), study.name, details
    )
    change.add_responder(person)
    if background:
        change.add_event(BackgroundEvent(who, answers=background))
    study.screening.settle(change, person)
    return person


def _background(settings: StudySettings, given: Mapping[str, str]) -> dict[str, str]:
    for asked in settings.background:
        answer = given.get(asked.question, "")
        if asked.needs_answer and not (answer in asked.choices if asked.choices else answer.strip()):
            raise SeeduiError(Message("refusal.needs_answer", question=asked.question))
    return {each.question: text for each in settings.background if (text := given.get(each.question))}


def _cohort_by_answer(settings: StudySettings, background: Mapping[str, str]) -> str:
    asked = settings.cohort_question
    return asked.cohort_by_choice.get(background[asked.question], "") if asked else ""


def invited_cohort(ledger: Ledger, code: str) -> str:
    invitation = ledger.latest(InviteEvent, code)
    return invitation.cohort if invitation else ""


def _identity(ledger: Ledger, study: Study, application: Application) -> tuple[str, str, Details]:
    """The person's id, their label where the way in gives one, and what to note of that way."""
    if code := application.invite:
        if code in ledger.withdrawn:
            raise NotAllowed(_WITHDRAWN, code="withdrawn")
        if not (invitation := ledger.latest(InviteEvent, code)):
            raise NotAllowed(Message("refusal.unknown_invitation"))
        # Someone who took part gets their token back, which now serves only to withdraw.
        comes_back = application.resume_only and invited_id(code) in ledger.responders
        if ledger.latest(RevocationEvent, code) and not comes_back:
            raise NotAllowed(_REVOKED)
        return invited_id(code), invitation.label, Details(invite=code, cohort=invitation.cohort)
    if study.settings.access == "invite":
        raise NotAllowed(Message("refusal.needs_invitation"))
    if study.settings.access == "open":
        return derived_id("p", "open", study.name, application.attempt or new_id()), "", Details()
    pid = application.prolific_pid.strip()
    if not re.fullmatch(r"[\w-]+", pid, re.ASCII):
        raise NotAllowed(Message("refusal.needs_prolific_id"))
    how = Details(
        prolific_pid=pid,
        prolific_study=application.prolific_study,
        prolific_session=application.prolific_session,
    )
    return prolific_person_id(study.name, pid), pid, how


def prolific_person_id(study: str, pid: str) -> str:
    return derived_id("p", "prolific", study, pid)


def invited_id(code: str) -> str:
    return derived_id("p", "invite", code)


def check_may_work(ledger: Ledger, person: Responder) -> None:
    if person.responder_id in ledger.withdrawn:
        raise NotSignedIn(_WITHDRAWN, code="withdrawn")
    if (code := person.details.invite) and ledger.latest(RevocationEvent, code):
        raise NotAllowed(_REVOKED)


def admit(change: Change, person: Responder, *, owner: bool = False) -> None:
    """Store the holder of a valid token: a newcomer, or one whose joining was lost with a wiped disk."""
    check_may_work(change.ledger, person)
    if person.responder_id not in change.ledger.responders:
        # The owner's page got its token before they signed in.
        if owner and not person.study:
            person = replace(person, details=replace(person.details, owner=True))
        change.add_responder(person)


def ask_to_withdraw(change: Change, person: Responder) -> Message | None:
    """Erase them, or return why not yet."""
    who = person.responder_id
    if not person.details.resumed_by_name or who in change.ledger.withdrawn:
        withdraw(change, person)
        return None
    if not person.study:
        return Message("refusal.erase_needs_link")
    change.add_event(ErasureRequestEvent(who, event_id=derived_id("e", "erasure request", who)))
    return Message("refusal.erase_asked")


def withdraw(change: Change, person: Responder) -> None:
    change.withdraw(person.responder_id)
    if code := person.details.invite:
        # The invitation's label is their name.
        change.withdraw(code)
