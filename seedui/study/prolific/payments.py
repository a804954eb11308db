"""What people earn on Prolific: each outcome's code, and the lists for its bulk approval and bonus forms."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from seedui.errors import SeeduiError
from seedui.store import Ledger, Responder
from seedui.store.events import CompletionEvent, SubmissionEvent
from seedui.study.assignment import TASK_PHASES
from seedui.study.people import completion
from seedui.study.people.screening import is_turned_away
from seedui.study.prolific import submissions
from seedui.study.prolific.client import is_id
from seedui.study.settings import StudySettings, prolific_url
from seedui.study.study import Study
from seedui.wording import listed


@dataclass(frozen=True)
class WayBack:
    code: str
    url: str


def paid_code(settings: StudySettings, ledger: Ledger, who: str) -> WayBack:
    own = settings.prolific.screened_out_code
    if own and is_turned_away(ledger, who):
        return WayBack(own, prolific_url(own))
    return WayBack(settings.completion_code, settings.return_url)


def return_codes(settings: StudySettings) -> dict[str, WayBack]:
    """By outcome, where the owner has set one. They earn no pay, so anyone may be told them."""
    own = settings.prolific
    codes = {"declined": own.declined_code, "withdrawn": own.withdrawn_code, "no_work": own.no_work_code}
    return {outcome: WayBack(code, prolific_url(code)) for outcome, code in codes.items() if code}


def study_ids(ledger: Ledger, study: Study) -> list[str]:
    """The studies on Prolific that people came from."""
    noted = (submissions.submission_of(ledger, each) for each in submissions.participants(ledger, study.name))
    return sorted(
        {each.study_id for each in noted if is_id(each.study_id) and each.status != submissions.NOT_FOUND}
    )


def has_earned_code(ledger: Ledger, study: Study, who: str) -> bool:
    """They were given it, or did their whole task and left before it showed."""
    quota = study.quota_of(ledger.responders[who])
    finished = 0 < completion.assigned(ledger, who, quota) <= _worked(ledger, who)
    return finished or bool(ledger.latest(CompletionEvent, who))


def approvals(ledger: Ledger, study: Study, study_id: str = "") -> str:
    """One id a line. Being excluded here is no reason to withhold pay."""
    paid_by_prolific = bool(study.settings.prolific.screened_out_reward)
    return "".join(
        f"{_payee(person, noted)}\n"
        for person, noted in _of_one_study(ledger, study, study_id)
        if noted.status in (submissions.UNCHECKED, submissions.AWAITING_REVIEW)
        and has_earned_code(ledger, study, person.responder_id)
        and not (paid_by_prolific and is_turned_away(ledger, person.responder_id))
    )


def bonuses(ledger: Ledger, study: Study, study_id: str = "") -> str:
    """`id,amount` a line: their share of the reward, for those who worked and will not be approved."""
    if not (reward := study.settings.prolific.reward):
        raise SeeduiError("A bonus is a share of the reward. Set reward under [prolific] in the study file.")
    lines = []
    for person, noted in _of_one_study(ledger, study, study_id):
        share = min(1, _worked(ledger, person.responder_id) / study.quota_of(person))
        if share and noted.status in (submissions.RETURNED, submissions.TIMED_OUT) and not noted.has_bonus:
            cents = math.ceil(round(reward * 100 * share, 6))
            lines.append(f"{_payee(person, noted)},{cents / 100:.2f}\n")
    return "".join(lines)


def _worked(ledger: Ledger, who: str) -> int:
    return sum(each.phase in TASK_PHASES for each in ledger.answers(who).values())


def _payee(person: Responder, noted: SubmissionEvent) -> str:
    return noted.submission_id if is_id(noted.submission_id) else person.details.prolific_pid


def _of_one_study(ledger: Ledger, study: Study, study_id: str) -> Iterator[tuple[Responder, SubmissionEvent]]:
    if study.settings.access != "prolific":
        raise SeeduiError(
            "This study is not on Prolific. `seedui study status --payments` lists whom to pay."
        )
    known = study_ids(ledger, study)
    if study_id not in known and (study_id or len(known) > 1):
        raise SeeduiError(
            f"Prolific takes a list for each study, and people came from {listed(known) or 'none'}. "
            "Give one of those ids."
        )
    for person in submissions.participants(ledger, study.name):
        noted = submissions.submission_of(ledger, person)
        if not person.simulated and (len(known) < 2 or noted.study_id == study_id):
            yield person, noted
