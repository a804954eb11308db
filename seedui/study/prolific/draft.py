"""A study as a draft on Prolific, and how many places it needs there."""

import math
import re
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, urlsplit

from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.markup import markdown_html
from seedui.store import Ledger, Responder
from seedui.store.events import CompletionEvent
from seedui.study.assignment.arms import group_counts, group_of
from seedui.study.people.screening import is_turned_away
from seedui.study.prolific import submissions
from seedui.study.prolific.payments import return_codes
from seedui.study.settings import StudySettings
from seedui.study.study import Study
from seedui.wording import count, listed

_GIVEN_BACK = submissions.ENDED - submissions.SUBMITTED

_IDS = "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
_WIDEST_PHONE = 500
_RETURNS = {
    "declined": ("NO_CONSENT", "You did not give your consent."),
    "withdrawn": ("OTHER", "You withdrew from the study."),
    "no_work": ("OTHER", "The study had no work left for you."),
}


@dataclass(frozen=True)
class Places:
    """Of one cohort, which is one study on Prolific."""

    cohort: str
    planned: int
    taken: int
    to_come: int

    @property
    def sentence(self) -> str:
        whose, needed = f"{self.cohort}: " if self.cohort else "", self.taken + self.to_come
        if not self.to_come:
            return f"{whose}No more places are needed: {self.taken} taken, of {self.planned} planned."
        more = needed - self.planned
        beyond = f", {more} more than the {self.planned} planned" if more > 0 else ""
        return (
            f"{whose}{count(self.to_come, 'more person', 'more people')} needed. With {self.taken} taken, "
            f"that makes {count(needed, 'place')} on Prolific{beyond}."
        )


def _people_for(missing: Collection[int], quota: int) -> int:
    """Nobody answers an item twice, so a few short items can take more people than their sum suggests."""
    return max(math.ceil(sum(missing) / quota), *missing, 0)


def _first_cohort(settings: StudySettings) -> str:
    """Any cohort may give the second round's answers. They are reckoned to this one."""
    return next(iter(settings.cohort_counts))


def planned_places(
    settings: StudySettings, sizes: Mapping[str, int], quotas: Mapping[str, int]
) -> Counter[str]:
    """If everyone finishes. All three are by cohort: its items, its task's length, and its places."""
    planned: Counter[str] = Counter()
    for (cohort, _), wanted in group_counts(settings).items():
        planned[cohort] += _people_for([wanted] * sizes[cohort], quotas[cohort])
    first = _first_cohort(settings)
    planned[first] += math.ceil(settings.follow_up_answers / quotas[first])
    return planned


def places(ledger: Ledger, study: Study) -> list[Places]:
    settings, now = study.settings, time.time()
    study.follow(ledger, now)
    people = submissions.participants(ledger, study.name)
    to_come: Counter[str] = Counter()
    for group, wanted in group_counts(settings).items():
        pool = study.pools[group]
        held = Counter(item for each in people for item in pool.held_by(each.responder_id))
        missing = [max(0, wanted - filled - held[item]) for item, filled in pool.filled.items()]
        to_come[group.cohort] += _people_for(missing, study.quota_for(group.cohort))
    second_round = [each for each in people if study.follow_up.held_by(ledger, each.responder_id, now)]
    promised = sum(
        study.quota_of(each) - study.pool_of(each).worked[each.responder_id] for each in second_round
    )
    left = study.follow_up.wanted - len(study.follow_up.given) - promised
    to_come[_first_cohort(settings)] += math.ceil(max(0, left) / study.quota_for(_first_cohort(settings)))
    taken = Counter(
        group_of(settings, each.details).cohort for each in people if _takes_a_place(ledger, study, each, now)
    )
    sizes = {group.cohort: len(pool.items) for group, pool in study.pools.items()}
    planned = planned_places(settings, sizes, {cohort: study.quota_for(cohort) for cohort in sizes})
    return [Places(cohort, planned[cohort], taken[cohort], to_come[cohort]) for cohort in planned]


def _takes_a_place(ledger: Ledger, study: Study, person: Responder, now: float) -> bool:
    """The silent take none: they come back for the open items, or Prolific replaces them."""
    who, status = person.responder_id, submissions.submission_of(ledger, person).status
    if status in submissions.ENDED:
        return status not in _GIVEN_BACK
    if is_turned_away(ledger, who):
        return not study.settings.prolific.screened_out_reward
    pool = study.pool_of(person)
    at_work = pool.held_by(who) or study.follow_up.held_by(ledger, who, now)
    ended = (
        pool.worked[who] >= study.quota_of(person)
        or who in ledger.excluded
        or ledger.latest(CompletionEvent, who)
    )
    return bool(at_work or ended)


def draft(
    settings: StudySettings, sample_size: int, link: str, cohort: str = "", sample: Sequence[Item] = ()
) -> dict[str, Any]:
    """The body for `POST /studies/`. With a `cohort`, `link` is that cohort's own.

    The `sample` itself is needed only where a cohort has subsets.
    """
    if settings.access != "prolific":
        raise SeeduiError('The study file is not for Prolific. Set access = "prolific".')
    if not settings.completion_code:
        raise SeeduiError("The study file has no completion_code. Set one: any letters and digits will do.")
    if not settings.prolific.reward:
        raise SeeduiError("The study file names no pay. Set reward under [prolific], as in reward = 4.50.")
    sizes = dict.fromkeys(settings.cohort_counts, sample_size)
    for each in settings.cohorts:
        if each.subsets:
            sizes[each.name] = sum(each.answers(item.subset) for item in sample)
    quotas = {name: max(1, min(settings.items_per_annotator, size)) for name, size in sizes.items()}
    by_cohort = planned_places(settings, sizes, quotas)
    entry = _entry_url(settings, link, cohort)
    places = by_cohort[cohort] if cohort else sum(by_cohort.values())
    return {
        "name": settings.title,
        "internal_name": f"{settings.title} ({cohort})" if cohort else settings.title,
        "description": markdown_html(settings.instructions.strip() or settings.title),
        "external_study_url": entry,
        "prolific_id_option": "url_parameters",
        "completion_codes": list(_codes(settings, places)),
        "total_available_places": places,
        "estimated_completion_time": settings.minutes(quotas.get(cohort, max(quotas.values()))),
        "reward": round(settings.prolific.reward * 100),
        "device_compatibility": ["desktop"] if settings.min_screen_width > _WIDEST_PHONE else [],
        "filters": [],
    }


def _entry_url(settings: StudySettings, link: str, cohort: str) -> str:
    if not re.fullmatch(r"https?://[\w.:-]+(/[^\s#]*)?", link):
        raise SeeduiError("--url is not a web address. Copy the annotators' link from the owner's page.")
    parts = urlsplit(link)
    query = parse_qs(parts.query, keep_blank_values=True)
    if query.keys() - {"cohort"} or parts.path.rstrip("/").endswith("/owner"):
        raise SeeduiError("--url is one person's link or the owner's. Give the annotators' link.")
    names = listed([each.name for each in settings.cohorts], "or")
    if cohort and not settings.cohorts:
        raise SeeduiError("The study file lists no cohorts. Leave --cohort out.")
    if not settings.admits(cohort):
        raise SeeduiError(f"Each cohort is a study of its own on Prolific. Set --cohort to {names}.")
    if bool(cohort) != bool(query):
        raise SeeduiError(
            "--cohort goes with that cohort's own link as --url. Copy it from the owner's page."
        )
    return f"{link}&{_IDS}" if query else f"{link.rstrip('/?')}/?{_IDS}"


def _codes(settings: StudySettings, places: int) -> Iterator[dict[str, Any]]:
    def code(text: str, kind: str, action: str, **terms: object) -> dict[str, Any]:
        return {"code": text, "code_type": kind, "actions": [{"action": action, **terms}]}

    own = settings.prolific
    yield code(settings.completion_code, "COMPLETED", "MANUALLY_REVIEW")
    if own.screened_out_reward:
        terms = {"fixed_screen_out_reward": round(own.screened_out_reward * 100), "slots": places}
        yield code(own.screened_out_code, "FIXED_SCREENOUT", "FIXED_SCREEN_OUT_PAYMENT", **terms)
    elif own.screened_out_code:
        yield code(own.screened_out_code, "OTHER", "MANUALLY_REVIEW")
    for outcome, way in return_codes(settings).items():
        kind, reason = _RETURNS[outcome]
        yield code(way.code, kind, "REQUEST_RETURN", return_reason=reason)
