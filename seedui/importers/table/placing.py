"""Where imported people go: apart from the study here, and never beside their own answers a second time."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seedui import wording
from seedui.analysis.answers import Answers
from seedui.errors import SeeduiError
from seedui.importers.batch import Batch
from seedui.store import Change, Ledger, Responder, Response, response_id
from seedui.store.csv_log import iso_time
from seedui.store.events import StudyEvent
from seedui.study.counting import ACCOUNTS, Category, enrol, in_study

_PSEUDONYM = re.compile(r"Annotator \d+")

_HOW = "import again with --into-study, or with that box ticked on the page"


def with_known_ids(ledger: Ledger, batches: Sequence[Batch]) -> list[Batch]:
    """The batches, with each newcomer whose answers are those of someone here given that person's id."""
    arriving = {batch.responder.responder_id for batch in batches}
    people = [each for who, each in ledger.responders.items() if each.kind == "human" and who not in arriving]
    return [
        _under_id_of(person, batch) if (person := _same_person(ledger, people, batch)) else batch
        for batch in batches
    ]


def _same_person(ledger: Ledger, people: Sequence[Responder], batch: Batch) -> Responder | None:
    newcomer = batch.responder
    if newcomer.kind != "human" or newcomer.responder_id in ledger.responders:
        return None
    masked = _PSEUDONYM.fullmatch(newcomer.name)
    for person in people:
        if masked or _PSEUDONYM.fullmatch(person.name):
            known = ledger.answers(person.responder_id)
            shared = (entry.response for entry in batch.entries if entry.response.fingerprint in known)
            alike = (_trace(response) == _trace(known[response.fingerprint]) for response in shared)
            if next(alike, False) and all(alike):
                return person
    return None


def _trace(response: Response) -> tuple[object, ...]:
    """No two people give the same answers at the same milliseconds."""
    return response.answer, response.seconds, iso_time(response.answered_at)


def _under_id_of(person: Responder, batch: Batch) -> Batch:
    who = person.responder_id
    entries = []
    for entry in batch.entries:
        id_ = response_id(who, entry.item.fingerprint)
        entries.append(replace(entry, response=entry.response._replace(response_id=id_, responder_id=who)))
    return replace(batch, responder=person, entries=entries)


def live_study(change: Change, *, required: bool) -> str:
    """The name of the study that is run on this record and these items, if any."""
    study = change.ledger.latest(StudyEvent)
    if study and any(map(change.dataset.any_version, study.sample)):
        return study.subject
    if required:
        raise SeeduiError("No study has been started here. Start it first, or leave out --into-study.")
    return ""


def hold_back(ledger: Ledger, study: str, batch: Batch) -> None:
    """Skip new answers under an annotator's own id, which could not be kept apart once stored."""
    kept = [
        entry
        for entry in batch.entries
        if entry.response.response_id in ledger.by_id or not in_study(ledger, study, entry.response)
    ]
    if held := len(batch.entries) - len(kept):
        batch.skipped[f"by this study's own annotators (to add them, {_HOW})"] += held
    batch.entries = kept


def place(change: Change, study: str, batches: Sequence[Batch], *, into_study: bool) -> list[str]:
    """Settle the people of these batches, once they are written, and say where they went."""
    ledger = change.ledger
    stored = (ledger.responders.get(batch.responder.responder_id) for batch in batches)
    people = [each for each in stored if each and each.kind == "human" and each.details.imported]
    annotators = [each for each in people if each.study]
    if not study:
        informal = any(each.kind == "human" and not each.study for each in ledger.responders.values())
        note = "These files come from a study, so the baseline is its annotators' alone. Others are informal."
        return [note] if annotators and informal else []
    if into_study:
        # Where the files tell a study's annotators from its bystanders, so does this.
        joining = annotators if any(batch.responder.study for batch in batches) else people
        for person in joining:
            enrol(change, person.responder_id)
        return [_what_counts(change, study, joining)] if joining else []
    apart = [each for each in people if not in_study(ledger, study, each)]
    note = (
        f"Kept apart from the study “{study}”: {wording.count(len(apart), 'imported annotator')}. Their "
        f"answers show as informal, outside its baseline and payment list. To count them in it, {_HOW}."
    )
    return [note] if apart else []


def _what_counts(change: Change, study: str, people: Sequence[Responder]) -> str:
    answers = Answers(change.ledger.snapshot(change.dataset))
    ids = {each.responder_id for each in people}
    theirs = np.array([each.responder_id in ids for each in answers.responders], dtype=bool)[answers.who]
    counting = theirs & answers.of(Category.HEADLINE, Category.OTHER_ARM)
    if counting.any():
        who = wording.count(len(answers.among(counting)), "imported annotator")
        note = f"Counted in the study “{study}”: {who}, with {wording.count(int(counting.sum()), 'answer')}."
    else:
        who = wording.count(len(people), "imported annotator")
        note = f"Added to the study “{study}”: {who}, but none of their answers counts."
    if others := Counter(ACCOUNTS[each].phrase for each in answers.category[theirs & ~counting].tolist()):
        note += (
            f" Not counted: {'; '.join(f'{number:,} {why}' for why, number in others.items())}. "
            "The earliest answers to an item of the sample count, up to the number for their cohort and arm."
        )
    return note
