"""Keeping the record up to date with Prolific, on request or in the background, and finding what differs."""

import asyncio
import logging
import threading
import time
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from seedui.errors import NotAllowed, SeeduiError
from seedui.locales import Message
from seedui.store import Change, Ledger, Responder, Store
from seedui.study.people.joining import Application, prolific_person_id
from seedui.study.prolific import submissions
from seedui.study.prolific.client import Account, ProlificClient, ProlificError, Submission
from seedui.study.prolific.payments import has_earned_code, paid_code
from seedui.study.prolific.submissions import (
    APPROVED,
    AWAITING_REVIEW,
    ENDED,
    NOT_FOUND,
    PARTLY_APPROVED,
    REJECTED,
    RETURNED,
    SCREENED_OUT,
    SUBMITTED,
    TIMED_OUT,
    UNCHECKED,
)
from seedui.study.study import Study

log = logging.getLogger(__name__)

SYNC_SECONDS = 20.0
ARRIVAL_SECONDS = 3.0


@dataclass(frozen=True)
class Difference:
    participant: str
    submission_id: str
    text: str


@dataclass(frozen=True)
class SyncOutcome:
    study_ids: list[str]
    changes: list[Difference]
    """What was brought up to date."""
    differences: list[Difference]
    """What is left for the owner."""
    problem: str
    """The first call that failed. What the others brought is stored all the same."""


def matches(found: Submission | None, pid: str, study_id: str) -> bool:
    """A representative sample is several studies under one parent, and a link may name either."""
    return bool(
        found and found.participant == pid and study_id in ("", found.study_id, found.parent_study_id)
    )


def note_found(change: Change, person: Responder, found: Submission) -> bool:
    return submissions.note(
        change,
        person,
        submission_id=found.id,
        study_id=found.study_id,
        status=found.status,
        has_bonus=bool(found.bonus_payments),
    )


def sync(store: Store, study: Study, client: ProlificClient, also: Collection[str] = ()) -> SyncOutcome:
    """`also` names studies on Prolific from which nobody may have arrived yet."""
    with store.read() as ledger:
        people = submissions.participants(ledger, study.name)
        before = {each.responder_id: submissions.submission_of(ledger, each) for each in people}
    problems: list[str] = []
    lists: dict[str, Mapping[str, Submission]] = {}

    def fetch_lists(study_ids: Collection[str]) -> None:
        for study_id in sorted(set(study_ids) - lists.keys()):
            try:
                lists[study_id] = client.submissions(study_id)
            except ProlificError as error:
                lists[study_id] = {}
                problems.append(str(error))

    # A link's own word for its study is not trusted until its submission is found.
    fetch_lists(
        [*also, *(each.study_id for each in before.values() if each.status not in (UNCHECKED, NOT_FOUND))]
    )
    news: list[tuple[Responder, Submission | None]] = []
    for person in people:
        noted = before[person.responder_id]
        found = lists.get(noted.study_id, {}).get(noted.submission_id)
        if not found:
            if noted.status in ENDED or not noted.submission_id or problems:
                continue
            try:
                found = client.submission(noted.submission_id)
            except ProlificError as error:
                problems.append(str(error))
                continue
        news.append((person, found if matches(found, person.details.prolific_pid, noted.study_id) else None))
    fetch_lists([found.study_id for _, found in news if found and found.study_id])

    changes = []
    with store.write() as change:
        for person, found in news:
            noted = submissions.submission_of(change.ledger, person)
            # Another process, or their own arrival, may have noted something newer during the calls.
            if noted.seq == before[person.responder_id].seq and (
                note_found(change, person, found)
                if found
                else submissions.note(change, person, status=NOT_FOUND)
            ):
                changes.append(_change(change.ledger, person))
    listed = {name: each for one in lists.values() for name, each in one.items()}
    with store.read() as ledger:
        differences = list(_differences(ledger, study, listed))
    return SyncOutcome(sorted(lists), changes, differences, problems[0] if problems else "")


def _change(ledger: Ledger, person: Responder) -> Difference:
    noted = submissions.submission_of(ledger, person)
    excluded = ", and excluded here" if person.responder_id in ledger.excluded else ""
    return Difference(person.details.prolific_pid, noted.submission_id, f"Now {noted.status}{excluded}.")


def _differences(ledger: Ledger, study: Study, listed: Mapping[str, Submission]) -> Iterator[Difference]:
    seen = set()
    for person in submissions.participants(ledger, study.name):
        noted = submissions.submission_of(ledger, person)
        if noted.status != NOT_FOUND:
            seen.add(noted.submission_id)
        if text := _about_annotator(ledger, study, person, noted.status, listed.get(noted.submission_id)):
            yield Difference(person.details.prolific_pid, noted.submission_id, text)
    for each in listed.values():
        if each.id not in seen and (text := _about_stranger(ledger, study, each)):
            yield Difference(each.participant or "", each.id, text)


def _about_annotator(
    ledger: Ledger, study: Study, person: Responder, status: str, found: Submission | None
) -> str:
    who = person.responder_id
    earned = has_earned_code(ledger, study, who)
    if status == UNCHECKED:
        return "Not checked with Prolific yet."
    if status == NOT_FOUND:
        return "Prolific has no submission that matches their link."
    if status in (RETURNED, REJECTED) and ledger.answers(who) and who not in ledger.excluded:
        return f"{status.capitalize()} on Prolific, yet their answers count here."
    if status == TIMED_OUT and earned and not (found and found.bonus_payments):
        return "Finished here, but timed out on Prolific. Approve them by hand or pay their bonus, not both."
    if status not in ENDED and earned:
        return "Earned a code here, and has not submitted on Prolific yet."
    if status in SUBMITTED and not earned:
        return f"{status.capitalize()} on Prolific, but did not finish here."
    if status == AWAITING_REVIEW and found and found.code != paid_code(study.settings, ledger, who).code:
        return "Finished here, but entered another code than they were given."
    return ""


def _about_stranger(ledger: Ledger, study: Study, found: Submission) -> str:
    who = prolific_person_id(study.name, found.participant or "")
    if who in ledger.withdrawn:
        paid = found.bonus_payments or found.status in (APPROVED, PARTLY_APPROVED, SCREENED_OUT)
        return "" if paid else f"Withdrew here, and is {found.status} on Prolific. Pay for their time there."
    if found.status in SUBMITTED:
        here = "worked here under another submission" if who in ledger.responders else "never started here"
        return f"{found.status.capitalize()} on Prolific, but {here}."
    return ""


class ProlificWatcher:
    def __init__(self, store: Store, study: Study, account: Account) -> None:
        self._store, self._study = store, study
        self._client = ProlificClient(account)
        study.idle.misses_returns = False
        # Threads of its own: the event loop's also read images, which a slow Prolific must not hold up.
        self._checks = ThreadPoolExecutor(8, "prolific-arrival")
        self._closed = threading.Event()
        self.problem = ""
        """Why the last call failed, if it did."""
        self._synced_at: float | None = None
        self.differences: list[Difference] = []
        self.refused = 0
        """Links that matched no submission, since this process started."""

    @property
    def age(self) -> float | None:
        """The seconds since the last whole `sync`."""
        return None if self._synced_at is None else time.monotonic() - self._synced_at

    def start(self) -> None:
        threading.Thread(target=self._run, name="prolific-sync", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._checks.shutdown(wait=False)
        self._client.close()

    async def check(self, application: Application, known: Responder | None) -> Submission | None:
        """The arrival's submission. None lets them in unchecked, and `sync` checks them later."""
        if known and known.details.prolific_session == application.prolific_session:
            return None
        try:
            asked = self._checks.submit(self._client.submission, application.prolific_session)
            found = await asyncio.wait_for(asyncio.wrap_future(asked), ARRIVAL_SECONDS)
        except (ProlificError, TimeoutError) as error:
            self._set_problem(str(error) or f"Prolific took over {ARRIVAL_SECONDS:g} s to check an arrival.")
            return None
        except RuntimeError:
            # The settings were saved just now, and the next watcher checks this person.
            if self._closed.is_set():
                return None
            raise
        if not found or not matches(found, application.prolific_pid.strip(), application.prolific_study):
            self.refused += 1
            raise NotAllowed(Message("refusal.unknown_submission"))
        if found.status in ENDED and not known:
            raise NotAllowed(Message("refusal.ended_submission"))
        return found

    def sync(self) -> None:
        outcome = sync(self._store, self._study, self._client)
        self._set_problem(outcome.problem)
        if not outcome.problem:
            self._synced_at, self.differences = time.monotonic(), outcome.differences

    def _run(self) -> None:
        while not self._closed.is_set():
            try:
                self.sync()
            except SeeduiError as error:
                self._set_problem(str(error))
            except Exception:
                if not self._closed.is_set():
                    log.exception("Submissions could not be brought up to date. This is tried again shortly.")
            self._closed.wait(SYNC_SECONDS)

    def _set_problem(self, problem: str) -> None:
        if problem and not self.problem and not self._closed.is_set():
            log.warning("%s Meanwhile people are let in, and checked later.", problem)
        self.problem = problem
        self._study.idle.misses_returns = bool(problem)
