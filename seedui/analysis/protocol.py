"""How and when the answers came about, as far as it may be published."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

import numpy as np

from seedui.analysis.answers import Answers
from seedui.models.cuts import Cuts, count_cuts
from seedui.models.outcomes import changes_in_words
from seedui.store import Responder, Snapshot
from seedui.store.events import AboutEvent, AdjustmentEvent, BackgroundEvent, StudyEvent, TurnedAwayEvent
from seedui.study.counting import Category
from seedui.study.settings import About, StudySettings

# Lists of what may leave, so that a new secret field stays in until someone adds it here.
_PUBLIC_SETTINGS = {
    *("title", "seed", "items", "answers_per_item", "items_per_annotator", "feedback", "shuffle_choices"),
    *("access", "lease_minutes", "consent", "instructions", "seconds_per_item", "practice"),
    *("attention_checks", "min_screen_width", "background", "exclude"),
    *("arms", "cohorts", "screening", "confidence", "watch_page", "language", "about"),
}
_PUBLIC_DETAILS = ("model", "prompt", "settings", "adjustments", "harness", "reported_score", "simulated")


def known_times(answers: Answers, rows: np.ndarray) -> list[float]:
    """Oldest first, without those that are only the time of an import."""
    imported = {each.responder_id for each in answers.responders if each.details.imported}
    found = [(each.responder_id, each.answered_at) for each in answers.select(rows) if not each.time_unknown]
    # Format 1 gave a whole import the time of importing, and no mark. It has digits past the millisecond,
    # which a file's own date seldom has, and a release's never.
    repeats = Counter(at for who, at in found if who in imported and at != round(at, 3))
    moments = Counter(who for who, _ in set(found)) if repeats else Counter()
    return [at for who, at in found if not (who in imported and moments[who] == 1 and repeats[at] > 1)]


def first_and_last_day(times: Sequence[float]) -> tuple[str, str] | None:
    """In UTC."""
    days = [f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d}" for at in (*times[:1], *times[-1:])]
    return (days[0], days[1]) if days else None


@dataclass(frozen=True)
class Background:
    question: str
    answered: int
    choices: Mapping[str, int]
    """Empty for a question in free text, whose answers may identify someone."""


def public_settings(answers: Answers) -> StudySettings | None:
    """The study's settings, with each that may not leave at its default, and no code or URL in their texts.

    None with no study, or where an import brought settings that can't be read.
    """
    if not (settings := answers.plan):
        return None
    withheld = partial(_withheld, settings)
    public = {name: getattr(settings, name) for name in _PUBLIC_SETTINGS}
    public["consent"], public["instructions"] = withheld(settings.consent), withheld(settings.instructions)
    public["arms"] = [
        arm.model_copy(update={"instructions": withheld(arm.instructions)}) for arm in settings.arms
    ]
    public["about"] = about(answers)
    return StudySettings.model_construct(**public)


def about(answers: Answers) -> About:
    """The study's own. With none here, what the owner gave, or what came with all the people who count."""
    given = answers.snapshot.events_of(AboutEvent)
    if given and not answers.local_study:
        return About.read(given[-1].facts)
    if answers.plan:
        return answers.plan.about
    brought = [each.details.study_about for each in answers.among(answers.of(Category.HEADLINE))]
    return About.read(brought[0] if brought and all(each == brought[0] for each in brought) else None)


def _withheld(settings: StudySettings, text: str) -> str:
    for secret in filter(None, (settings.completion_url, settings.completion_code)):
        text = text.replace(secret, "[withheld]")
    return text


@dataclass(frozen=True)
class StudyWording:
    consent: str
    instructions: str
    """With each arm's own after the study's."""
    annotators: int
    """Those who joined under it, and answered."""


def wordings(answers: Answers) -> list[StudyWording]:
    """The oldest first. Empty where all who answered were told the same."""
    people = answers.among(answers.in_study)
    if not answers.local_study:
        brought = max((each.details.study_wordings or [] for each in people), key=len, default=[])
        return [StudyWording(**each) for each in brought]
    starts = answers.snapshot.events_of(StudyEvent)
    told = [StudySettings.model_validate(each.settings) for each in starts]

    def joined_under(person: Responder) -> str:
        before = [
            settings for start, settings in zip(starts, told, strict=True) if start.at <= person.created_at
        ]
        return person.details.wording or (before[-1] if before else told[0]).wording

    joined = Counter(joined_under(each) for each in people if not each.details.imported)
    joined[told[-1].wording] += 0

    def wording(settings: StudySettings) -> StudyWording:
        own = (f"{arm.name}: {arm.instructions.strip()}" for arm in settings.arms if arm.instructions)
        instructions = "\n\n".join(filter(None, (settings.instructions.strip(), *own)))
        consent = _withheld(settings, settings.consent)
        return StudyWording(consent, _withheld(settings, instructions), joined[settings.wording])

    found = {each.wording: wording(each) for each in told if each.wording in joined}
    return list(found.values()) if len(found) > 1 else []


def settings_json(public: StudySettings | None, without: Set[str] = frozenset()) -> dict[str, Any] | None:
    return public.model_dump(include=_PUBLIC_SETTINGS - without) if public else None


def model_details(snapshot: Snapshot, models: Sequence[Responder]) -> list[dict[str, Any]]:
    """Each model's prompt and settings, with any change that its endpoint forced."""
    events = snapshot.events_of(AdjustmentEvent)
    found = []
    for model in models:
        stored = model.details.to_json()
        details = {name: stored[name] for name in _PUBLIC_DETAILS if name in stored}
        if changes := changes_in_words(events, model.responder_id):
            details["adjustments"] = changes
        found.append(details)
    return found


def background_answers(snapshot: Snapshot) -> dict[str, Mapping[str, str]]:
    """By person and question. They are not for publication."""
    return {event.subject: event.answers for event in snapshot.events_of(BackgroundEvent)}


def turned_away(answers: Answers) -> Mapping[str, int]:
    """How many people, by a `background` answer and by the `test`."""
    if not answers.local_study:
        people = answers.among(answers.in_study) if answers.plan else []
        # A later release of one study has the later count.
        return max(
            (each.details.study_turned_away or {} for each in people),
            key=lambda each: sum(each.values()),
            default={},
        )
    how = {event.subject: event.by for event in answers.snapshot.events_of(TurnedAwayEvent)}
    return dict(sorted(Counter(how.values()).items()))


def background(snapshot: Snapshot, settings: StudySettings | None, people: set[str]) -> list[Background]:
    given = {who: each for who, each in background_answers(snapshot).items() if who in people}
    found = []
    for asked in settings.background if settings and given else ():
        tally = Counter(each[asked.question] for each in given.values() if asked.question in each)
        choices = {choice: tally[choice] for choice in asked.choices}
        found.append(Background(asked.question, tally.total(), choices))
    return found


@dataclass(frozen=True)
class RunRecord:
    """Over a model's replies, those of its rotations and repeats included."""

    replies: int
    versions: Sequence[str]
    """As the server named them, in order of first use."""
    system_fingerprints: Sequence[str]
    dates: tuple[str, str] | None
    """The days, in UTC, of the first and last replies. None where an import gave no time."""
    input_tokens: int | None
    output_tokens: int | None
    replies_with_tokens: int
    cuts: Cuts


def run_record(answers: Answers, model: Responder) -> RunRecord:
    own = np.array([model.responder_id in (r.responder_id, r.details.variant_of) for r in answers.responders])
    rows = own[answers.who] & answers.of(Category.MODEL, Category.VARIANT)
    responses = list(answers.select(rows))
    said = list(filter(None, (answers.snapshot.provenance.get(each.response_id) for each in responses)))
    plain = np.array([each.responder_id == model.responder_id for each in answers.responders])[answers.who]
    standing = list(answers.select(plain & answers.of(Category.MODEL, Category.ERROR)))
    return RunRecord(
        replies=len(responses),
        versions=_distinct(each.model_version for each in said),
        system_fingerprints=_distinct(each.system_fingerprint for each in said),
        dates=first_and_last_day(known_times(answers, rows)),
        input_tokens=_total(each.input_tokens for each in said),
        output_tokens=_total(each.output_tokens for each in said),
        replies_with_tokens=sum((each.input_tokens, each.output_tokens) != (None, None) for each in said),
        cuts=count_cuts(standing, answers.snapshot.provenance, model.details.settings),
    )


def _distinct(values: Iterable[str]) -> list[str]:
    return list(filter(None, dict.fromkeys(values)))


def _total(counts: Iterable[int | None]) -> int | None:
    known = [each for each in counts if each is not None]
    return sum(known) if known else None
