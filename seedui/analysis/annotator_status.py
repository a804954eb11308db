"""Each annotator as the owner sees them: on the Study page, and in the payment and background lists."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import get_args

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.baseline import Tally
from seedui.analysis.model_help import HelpSigns, help_signs
from seedui.analysis.roster import Roster
from seedui.store import Ledger, Responder, Store, csv_log
from seedui.store.events import (
    BackgroundEvent,
    CompletionEvent,
    ErasureRequestEvent,
    RevocationEvent,
    TurnedAwayEvent,
)
from seedui.study.assignment import Stop
from seedui.study.counting import Category, in_study
from seedui.study.people import completion, quality, reveals
from seedui.study.people.screening import is_turned_away
from seedui.study.prolific.submissions import stop_of, submission_of
from seedui.study.study import Study

_WHY_NOT_COUNTED = {
    Category.SURPLUS: "surplus",
    Category.ASSISTED: "given after a look at keys or others' answers",
    Category.IMAGE_MISSING: "the image could not be shown",
    Category.FOLLOW_UP: "for the second round",
    Category.DROPPED: "to items that were dropped",
}
_PAYMENT_COLUMNS = (
    *("responder", "responder_id", "state", "answers", "minutes", "last_answer_at", "excluded", "simulated"),
    *("assigned", "got_code", "counted"),
)

_COLUMNS = ("responder", "responder_id", "cohort", "arm", "turned_away", "excluded", "simulated")


@dataclass(frozen=True)
class Contribution:
    """What became of one person's answers in the report."""

    counted: int = 0
    """In the figures of their own arm."""
    score: Tally = field(default_factory=Tally)
    """As on Results."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    """How many, for each reason but the person's exclusion."""
    signs: HelpSigns = field(default_factory=HelpSigns)


@dataclass(frozen=True)
class AnnotatorStatus:
    responder_id: str
    name: str
    simulated: bool
    state: str
    """See `_state`."""
    answers: int
    assigned: int
    got_code: bool | None
    contribution: Contribution
    median_seconds: float | None
    minutes: float
    flags: list[str]
    excluded: str | None
    """The reason."""
    last_answer_at: float | None
    cohort: str
    arm: str
    submission_id: str
    """On Prolific."""
    asked_to_withdraw: bool

    @property
    def notes(self) -> list[str]:
        left_out = self.contribution.left_out.items()
        return [
            *(["asked to withdraw, after coming back by name"] if self.asked_to_withdraw else []),
            *self.contribution.signs.notes,
            *self.flags,
            *(f"{number} not counted: {why}" for why, number in left_out),
        ]


def contributions(answers: Answers) -> Mapping[str, Contribution]:
    """By responder id. Someone with no answers has an empty one."""

    def each_one(rows: np.ndarray, weights: np.ndarray | None = None) -> list:
        chosen = None if weights is None else weights[rows]
        return np.bincount(answers.who[rows], chosen, len(answers.responders)).tolist()

    own, counted = answers.personal, each_one(answers.of(Category.HEADLINE, Category.OTHER_ARM))
    right, given, earned = each_one(own & (answers.score == 1)), each_one(own), each_one(own, answers.score)
    ungraded = each_one(own & answers.ungraded)
    left_out = {why: each_one(answers.of(category)) for category, why in _WHY_NOT_COUNTED.items()}
    found: dict[str, Contribution] = defaultdict(Contribution)
    signs = help_signs(answers, Roster(answers))
    for n, responder in enumerate(answers.responders):
        reasons = {why: numbers[n] for why, numbers in left_out.items() if numbers[n]}
        found[responder.responder_id] = Contribution(
            counted[n], Tally(right[n], given[n], earned[n], ungraded[n]), reasons, signs[n]
        )
    return found


def annotator_status(
    ledger: Ledger, study: Study, person: Responder, contribution: Contribution, codes_noted_since: float
) -> AnnotatorStatus:
    who = person.responder_id
    answers = ledger.answers(who).values()
    conduct = quality.conduct(answers, study.checks)
    flags = conduct.breaches(quality.NOTABLE, min(quality.ENOUGH_ANSWERS // 2, study.quota_of(person)))
    if looks := reveals.seen(ledger, person, reveals.BrowserOrigin()):
        which = "their answers" if reveals.EVERY_ITEM in looks else "answers to those items"
        flags.append(f"has seen keys or others' answers, so {which} won't count")
    only_imported = person.details.imported and who not in ledger.leases
    assigned = (
        0
        if only_imported or is_turned_away(ledger, who)
        else completion.assigned(ledger, who, study.quota_of(person))
    )
    got_code = bool(ledger.latest(CompletionEvent, who))
    return AnnotatorStatus(
        who,
        person.name,
        person.simulated,
        "imported" if only_imported else _state(ledger, study, person, done=0 < assigned <= conduct.answers),
        conduct.answers,
        assigned,
        got_code if got_code or person.created_at >= codes_noted_since else None,
        contribution,
        conduct.median_seconds,
        sum(each.seconds or 0 for each in answers) / 60,
        [flag for flag in flags if flag not in ledger.excluded.get(who, "")],
        ledger.excluded.get(who),
        max((each.answered_at for each in answers), default=None),
        person.details.cohort,
        person.details.arm,
        submission_of(ledger, person).submission_id,
        bool(ledger.latest(ErasureRequestEvent, who)),
    )


def has_finished(ledger: Ledger, study: Study, person: Responder) -> bool:
    """Whether their state is `finished`. For most that shows in how many answers they gave."""
    who = person.responder_id
    if not (person.details.imported or stop_of(ledger, who)):
        worked = study.pool_of(person).worked[who]
        if worked >= study.quota_of(person):
            return True
        if not worked or worked < completion.assigned(ledger, who, study.quota_of(person)):
            return False
    return annotator_status(ledger, study, person, Contribution(), 0).state == "finished"


def _state(ledger: Ledger, study: Study, person: Responder, *, done: bool) -> str:
    """What their own page would say is no guide: it thanks all for whom there is nothing more to do."""
    who, now = person.responder_id, time.time()
    expected = study.expected_state(ledger, person)
    if expected in ("turned_away", *get_args(Stop)):
        return expected.replace("_", " ")
    over = expected in ("finished", "full", "closed")
    revoked = person.details.invite and ledger.latest(RevocationEvent, person.details.invite)
    if done and (over or revoked):
        return "finished"
    if revoked:
        return "revoked"
    if who in ledger.excluded:
        return "excluded"
    if over:
        return "unfinished" if ledger.answers(who) else "no work"
    if study.pool_of(person).held_by(who) or study.follow_up.held_by(ledger, who, now):
        return "working"
    lease = ledger.leases.get(who)
    return "away" if not done and (lease.expires_at <= now if lease else ledger.answers(who)) else "waiting"


def group_columns(annotators: Sequence[AnnotatorStatus]) -> list[str]:
    """Which of `cohort` and `arm` anyone has."""
    return [name for name in ("cohort", "arm") if any(getattr(each, name) for each in annotators)]


def payment_csv(annotators: Sequence[AnnotatorStatus]) -> bytes:
    """All who answered or got a code, those who finished first. Exclusion is no reason to withhold pay."""
    on_prolific = ["submission_id"] if any(each.submission_id for each in annotators) else []
    return csv_log.document(
        (
            {
                **vars(each),
                "responder": each.name,
                "minutes": round(each.minutes, 1),
                "last_answer_at": each.last_answer_at and csv_log.iso_time(each.last_answer_at),
                "excluded": each.excluded is not None,
                "counted": each.contribution.counted,
            }
            for each in sorted(annotators, key=lambda each: each.state != "finished")
            if each.last_answer_at or each.got_code
        ),
        (*_PAYMENT_COLUMNS, *group_columns(annotators), *on_prolific),
    )


def background_csv(store: Store, study: Study) -> bytes:
    """A row for everyone who joined, and a column for each question."""
    # Numbered, so that no question is taken for another column, or by a spreadsheet for a formula.
    asked = {f"{n}. {each.question}": each.question for n, each in enumerate(study.settings.background, 1)}
    rows = []
    with store.read() as ledger:
        for who, person in ledger.responders.items():
            if not in_study(ledger, study.name, person):
                continue
            given, refusal = ledger.latest(BackgroundEvent, who), ledger.latest(TurnedAwayEvent, who)
            rows.append(
                {
                    "responder": person.name,
                    "responder_id": who,
                    "cohort": person.details.cohort,
                    "arm": person.details.arm,
                    "turned_away": refusal.by if refusal else "",
                    "excluded": who in ledger.excluded,
                    "simulated": person.simulated,
                    **{title: given.answers.get(text) if given else None for title, text in asked.items()},
                }
            )
    return csv_log.document(rows, (*_COLUMNS, *asked))
