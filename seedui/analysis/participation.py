"""Who took part, in every arm: how they joined, who was excluded or restored, and how full the study is."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.baseline import Baseline, baseline
from seedui.store import Responder
from seedui.store.events import ExclusionEvent
from seedui.study.assignment.arms import group_counts
from seedui.study.counting import Category

_WAYS = ("open", "invite", "prolific")
_GROUNDS = ("rule", "owner", "import", "return", "unverified")


@dataclass(frozen=True)
class Exclusions:
    annotators: int
    by: Mapping[str, int]
    """How many, for each `ExclusionEvent.by`."""
    human_without: Baseline | None
    """The headline with their answers put back. None where they gave it none, as in another arm."""


@dataclass(frozen=True)
class Restored:
    """People whom the owner took back after an exclusion."""

    after: Mapping[str, int]
    """How many, for each `ExclusionEvent.by`."""
    human_by_rules: Baseline | None
    """The headline without those whom a rule had excluded. None where it has none of them, or only them."""


@dataclass(frozen=True)
class Filling:
    """Over all arms and cohorts."""

    items: int
    planned: int
    answers: int


def _tally(words: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(words).items()))


def _members(answers: Answers) -> list[Responder]:
    """Those whose answers are for the baseline or an arm, whether or not any of them counts."""
    people = answers.among(answers.in_study if answers.has_study else ~answers.by_model)
    return [each for each in people if each.simulated == answers.simulated]


def way_in(answers: Answers, person: Responder) -> str:
    """As a study's `access` names it, or `import` where the record can't tell."""
    details = person.details
    if details.imported:
        return details.joined_by if details.joined_by in _WAYS and not answers.local_study else "import"
    return "invite" if details.invite else "prolific" if details.prolific_pid else "open"


def joined_by(answers: Answers) -> dict[str, int]:
    """Of the study's people with an answer that counts."""
    rows = answers.of(Category.HEADLINE, Category.OTHER_ARM) & answers.in_study
    return _tally(way_in(answers, each) for each in answers.among(rows))


def exclusions(answers: Answers) -> Exclusions | None:
    snapshot = answers.snapshot
    if not (
        gone := [each.responder_id for each in _members(answers) if each.responder_id in snapshot.excluded]
    ):
        return None
    how = {event.subject: event.by for event in snapshot.events_of(ExclusionEvent)}
    everyone = None
    if answers.of(Category.EXCLUDED).any():
        rows = answers.of(Category.HEADLINE, Category.EXCLUDED)
        everyone = baseline(answers, rows, simulated=answers.simulated)
    return Exclusions(len(gone), _tally(how[who] for who in gone), everyone)


def restored_from(answers: Answers) -> dict[str, str]:
    """By id, what had excluded each person whom the owner restored: a rule if one ever did, else the last."""
    members = _members(answers)
    grounds: dict[str, str] = {
        each.responder_id: each.details.restored_from
        for each in members
        if each.details.restored_from in _GROUNDS
    }
    undone_by = {}
    for event in answers.snapshot.events_of(ExclusionEvent):
        if not event.excluded:
            undone_by[event.subject] = event.by
        elif grounds.get(event.subject) != "rule":
            grounds[event.subject] = event.by
    kept = (each.responder_id for each in members if each.responder_id not in answers.snapshot.excluded)
    return {who: grounds[who] for who in kept if who in grounds and undone_by.get(who, "owner") == "owner"}


def restored(answers: Answers) -> Restored | None:
    if not (grounds := restored_from(answers)):
        return None
    rows = answers.of(Category.HEADLINE)
    overruled = np.array([grounds.get(each.responder_id) == "rule" for each in answers.responders])[
        answers.who
    ]
    rest = (
        baseline(answers, rows & ~overruled, simulated=answers.simulated)
        if (rows & overruled).any()
        else None
    )
    return Restored(_tally(grounds.values()), rest)


def filling(answers: Answers) -> Filling | None:
    """None with no study's settings."""
    if not (plan := answers.plan):
        return None
    everything = len(answers.items)
    items = sum(answers.sample_sizes.values()) or min(plan.items or everything, everything)
    given = int(answers.of(Category.HEADLINE, Category.OTHER_ARM).sum())
    in_one_arm = sum(size * plan.answers_wanted(subset) for subset, size in answers.sample_sizes.items())
    planned = in_one_arm * max(1, len(plan.arms)) or items * sum(group_counts(plan).values())
    return Filling(items, planned, given)
