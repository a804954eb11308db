"""What a `study.toml` can say, and which changes a running study can take."""

import difflib
import logging
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args, get_origin
from urllib.parse import urlencode

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from seedui.errors import SeeduiError
from seedui.items import plain_text
from seedui.items.readers.text import parse_toml, read_text
from seedui.locales import Entry
from seedui.store import derived_id
from seedui.study.language import catalogue_of, chosen_language, gaps_note

log = logging.getLogger(__name__)

Feedback = Literal["instant", "end", "none"]
Share = Annotated[float, Field(gt=0, le=1)]
GroupName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _in_any_case(cls, value: Any, info: ValidationInfo) -> Any:
        """A setting that is one of a few words takes "End" for "end"."""
        kind = cls.model_fields[info.field_name or ""].annotation
        if isinstance(value, str) and get_origin(kind) is Literal:
            return next((word for word in get_args(kind) if word == value.strip().lower()), value)
        return value


def _setting(default: Any, label: str, note: str = "", form: Any = None, **limits: Any) -> Any:
    """The label and the note show on the Study tab. `form` has hints for `study/form.py`."""
    return Field(default, title=label, description=note, json_schema_extra=form, **limits)


_MARKDOWN = "Write **bold**, a [link](https://example.org), or a list with - before each line."


class BackgroundQuestion(_Strict):
    question: str = _setting(..., "Question", min_length=1)
    choices: list[str] = _setting([], "Choices", "One on each line. With none, the answer is free text.")
    required: bool = _setting(False, "Needs an answer")
    turn_away: list[str] = _setting([], "Choices that turn someone away", "One on each line.")
    cohort_by_choice: dict[str, GroupName] = _setting(
        {}, "Choices that set the cohort", "One on each line, as in: Daily = expert"
    )

    @property
    def needs_answer(self) -> bool:
        return self.required or bool(self.turn_away or self.cohort_by_choice)


class Arm(_Strict):
    """The conditions under which a randomly drawn share of the annotators work."""

    name: GroupName = _setting(..., "Arm's name", "Annotators never see it.")
    image: bool = _setting(True, "Show the image")
    time_limit: float | None = _setting(None, "Time limit", "In seconds, for each item.", ge=1, le=3600)
    model_hint: str = _setting("", "Hint from", "The name of a stored model, whose answer is shown.")
    instructions: str = _setting("", "Arm's instructions", "Shown after the study's.", {"lines": 2})

    @property
    def is_plain(self) -> bool:
        """Whether its people see what models see, with no clock and no help."""
        return self.image and self.time_limit is None and not self.model_hint


PLAIN_ARM = Arm(name="plain")


class Cohort(_Strict):
    """A kind of annotator that fills the sample on its own."""

    name: GroupName = _setting(..., "Cohort's name", "Such as expert or crowd.")
    answers_per_item: int | None = _setting(
        None, "Cohort's answers for each item", "Leave it empty for the study's number.", ge=1
    )
    subsets: list[str] = _setting([], "Answers only these subsets", "With none picked, it answers all.")

    def answers(self, subset: str) -> bool:
        return not self.subsets or subset in self.subsets


_EVERYONE = Cohort(name="everyone")


class ScreeningTest(_Strict):
    """Items from outside the sample, of which a person must get enough right to take part."""

    items: int = _setting(..., "Items in the test", ge=1, le=20)
    min_right: int = _setting(..., "Right answers needed", ge=1)


class ExclusionRules(_Strict):
    """Each is off unless set. None looks at the key: dropping low scorers would inflate the baseline."""

    failed_checks: int | None = _setting(None, "Failed checks", "This many or more.", ge=1)
    median_seconds_below: float | None = _setting(None, "Median seconds below", gt=0)
    same_position_share: Share | None = _setting(None, "Share of answers in one position", "Such as 0.9.")
    left_tab_share: Share | None = _setting(None, "Share of items with the tab left", "Such as 0.5.")


class ProlificTerms(_Strict):
    """The pay, in the account's currency, and a code for each outcome besides finishing."""

    reward: float | None = _setting(None, "Reward", "For a whole task.", ge=0.01)
    screened_out_reward: float | None = _setting(
        None, "Reward if screened out", "Leave it empty to pay them the whole reward.", ge=0.01
    )
    screened_out_code: str = _setting("", "Code if screened out")
    declined_code: str = _setting("", "Code if they decline")
    withdrawn_code: str = _setting("", "Code if they withdraw")
    no_work_code: str = _setting("", "Code if no work is left")


class About(_Strict):
    """What only the researcher knows. It is public."""

    ethics: str = _setting("", "Ethics review", "Who approved the study, or why none had to.", {"lines": 2})
    recruitment: str = _setting("", "Recruitment", "Who the annotators are, and from where.", {"lines": 2})
    pay: str = _setting("", "Pay", "What they were paid.", {"lines": 2})
    funding: str = _setting("", "Funding", "Who paid for the study.", {"lines": 2})
    citation: str = _setting("", "How to cite", "Your paper's BibTeX, for the leaderboard.", {"lines": 3})

    @classmethod
    def read(cls, stored: Mapping[str, str] | None) -> Self:
        """Without any fact that a later release added."""
        return cls(**{name: text for name, text in (stored or {}).items() if name in cls.model_fields})


def prolific_url(code: str) -> str:
    return "https://app.prolific.com/submissions/complete?" + urlencode({"cc": code})


class StudySettings(_Strict):
    title: str = _setting("Human baseline", "Title", min_length=1, max_length=200)
    seed: int = _setting(1, "Seed", "It fixes the sample, the practice items and the checks.")
    items: int | None = _setting(None, "Items", "A random sample. Leave it empty for all.", ge=1)
    answers_per_item: int = _setting(3, "Answers for each item", "Each from a different person.", ge=1)
    items_per_annotator: int = _setting(60, "Items for each annotator", "At most.", ge=1)
    follow_up_answers: int = _setting(
        0, "Follow-up answers", "More answers on doubted keys, once the sample is full.", ge=0
    )
    feedback: Feedback = _setting(
        "end",
        "Feedback",
        form={"options": {"end": "A score at the end", "instant": "The key after each item", "none": "None"}},
    )
    shuffle_choices: bool = _setting(True, "Shuffle the choices")
    confidence: bool = _setting(False, "Ask for confidence", "From 1 to 5, with each answer.")
    watch_page: bool = _setting(
        False, "Watch the page", "Record copying, pasting and scripts. Say so in the consent text."
    )
    language: str = _setting(
        "en", "Language", "Of seedui's own words. Your texts show as you write them.", min_length=1
    )
    """Once the study file is read, a language tag and never a file's name."""
    messages: dict[str, Entry] = _setting({}, "Catalogue", form={"hidden": True})
    """The owner's catalogue. It is held here so that it goes wherever the study does: a Space, a backup."""
    access: Literal["open", "invite", "prolific"] = _setting(
        "open",
        "Who may join",
        form={
            "options": {
                "open": "Anyone with the link",
                "invite": "Only people whom I invite",
                "prolific": "People from Prolific",
            }
        },
    )
    lease_minutes: float = _setting(
        30, "Minutes of silence", "After this long, a person's items go to others.", gt=0
    )
    consent: str = _setting("", "Consent", f"Have your ethics board read it. {_MARKDOWN}", {"lines": 7})
    instructions: str = _setting("", "Instructions", _MARKDOWN, {"lines": 6})
    contact: str = _setting("", "Contact", "Whom annotators can ask.", {"lines": 2})
    seconds_per_item: float = _setting(
        30, "Expected seconds for an item", "It sets the length that annotators are told.", gt=0
    )
    practice: int = _setting(0, "Practice items", "They show their keys, and don't count.", ge=0)
    attention_checks: int = _setting(0, "Attention checks", "They say what to pick, and don't count.", ge=0)
    min_screen_width: int = _setting(0, "Narrowest screen", "In pixels. 1000 turns phones away.", ge=0)
    completion_code: str = _setting("", "Completion code", "Shown once all of a person's answers are saved.")
    completion_url: str = _setting(
        "", "Address to return to", "Prolific's is made from the code.", pattern=r"^(https?://\S+)?$"
    )
    background: list[BackgroundQuestion] = _setting(
        [], "Background questions", "They are asked before the task.", {"one": "a question"}
    )
    exclude: ExclusionRules = _setting(
        ExclusionRules(), "Exclusion rules", "Who is left out of the analysis. An empty rule is off."
    )
    prolific: ProlificTerms = _setting(
        ProlificTerms(), "Prolific", "The pay, in your account's currency, and a code for each other outcome."
    )
    screening: ScreeningTest | None = _setting(
        None, "Screening test", "It comes before the task, on items outside the sample, and never counts."
    )
    cohorts: list[Cohort] = _setting(
        [], "Cohorts", "Each kind of annotator has its own link and fills the sample.", {"one": "a cohort"}
    )
    arms: list[Arm] = _setting(
        [],
        "Arms",
        "People are drawn into arms at random. Each arm fills the sample, and the first is the headline.",
        {"one": "an arm"},
    )
    about: About = _setting(
        About(),
        "About the study",
        "Whole sentences go into the methods as you write them. All of it is public.",
    )

    @property
    def headline_arm(self) -> str:
        """Empty in a study without arms, as its people's `Details.arm` is."""
        return self.arms[0].name if self.arms else ""

    @property
    def wording(self) -> str:
        """A name for all that annotators are told."""
        texts = self.consent, self.instructions, *(each.instructions for each in self.arms)
        return derived_id("t", *map(plain_text, texts))[:9]

    def arm(self, name: str) -> Arm:
        """Plain conditions, for someone in none of the arms."""
        return next((each for each in self.arms if each.name == name), PLAIN_ARM)

    def cohort(self, name: str) -> Cohort:
        """For someone in none of those listed, one that answers every subset."""
        return next((each for each in self.cohorts if each.name == name), _EVERYONE)

    def answers_wanted(self, subset: str) -> int:
        """For an item of this subset, in each arm."""
        return sum(count for name, count in self.cohort_counts.items() if self.cohort(name).answers(subset))

    @property
    def cohort_counts(self) -> dict[str, int]:
        """The answers per item that each listed cohort gives in each arm. With none listed, all are ""."""
        listed = {each.name: each.answers_per_item or self.answers_per_item for each in self.cohorts}
        return listed or {"": self.answers_per_item}

    @property
    def cohort_question(self) -> BackgroundQuestion | None:
        return next((each for each in self.background if each.cohort_by_choice), None)

    def admits(self, cohort: str) -> bool:
        """Whether there is a place for someone whose link gives this cohort, or none."""
        asked_later = not cohort and self.cohort_question is not None
        return not self.cohorts or cohort in self.cohort_counts or asked_later

    @property
    def return_url(self) -> str:
        if self.access == "prolific" and self.completion_code and not self.completion_url:
            return prolific_url(self.completion_code)
        return self.completion_url

    def minutes(self, quota: int) -> int:
        """The length that annotators are told, for a task of this many items."""
        screening = self.screening.items if self.screening else 0
        return math.ceil(
            (quota + self.attention_checks + self.practice + screening) * self.seconds_per_item / 60
        )


def read_study(path: Path) -> StudySettings:
    try:
        text = read_text(path)
    except OSError as error:
        raise SeeduiError(f"{path}: {error.strerror}. `seedui study init` writes a study file.") from error
    return parse_study(text, str(path), path.parent)


def parse_study(text: str, origin: str, folder: Path | None = Path()) -> StudySettings:
    """`folder` is where a catalogue file is looked for. An upload has none."""
    try:
        settings = StudySettings.model_validate(parse_toml(text, origin))
    except ValidationError as error:
        raise SeeduiError(f"{origin}: " + " ".join(map(_explain, error.errors()))) from error
    if found := conflicts(settings):
        raise SeeduiError(f"{origin}: " + " ".join(found))
    if settings.watch_page and not settings.consent:
        log.warning("%s: watch_page is on, and no consent text tells annotators so. Add one.", origin)
    return _with_language(settings, origin, folder)


def _with_language(settings: StudySettings, origin: str, folder: Path | None) -> StudySettings:
    language, messages = chosen_language(settings.language, settings.messages, origin, folder)
    if note := gaps_note(language, messages):
        log.warning("%s: %s", origin, note)
    titled = "title" in settings.model_fields_set
    title = settings.title if titled else catalogue_of(language, messages)("study.title")
    return settings.model_copy(update={"language": language, "messages": messages, "title": title})


def conflicts(settings: StudySettings) -> list[str]:
    """Between settings that are each valid alone."""
    return [*_conflicts(settings), *_background_conflicts(settings), *_prolific_conflicts(settings)]


def _conflicts(settings: StudySettings) -> Iterator[str]:
    if (settings.exclude.failed_checks or 0) > settings.attention_checks:
        yield (
            "exclude.failed_checks is more than attention_checks, so nobody could meet it. "
            "Raise attention_checks or remove the rule."
        )
    if settings.screening and settings.screening.min_right > settings.screening.items:
        yield "screening.min_right is more than screening.items, so nobody could pass. Lower it."
    for key in ("arms", "cohorts"):
        names = [each.name.casefold() for each in getattr(settings, key)]
        if twice := next((name for name in names if names.count(name) > 1), None):
            yield f"Two {key} are called “{twice}”. Give each a name of its own."
    for arm in settings.arms:
        if arm.time_limit and arm.time_limit <= (settings.exclude.median_seconds_below or 0):
            yield (
                f"exclude.median_seconds_below is no less than the time_limit of “{arm.name}”, so all "
                "who answer in time would be excluded. Lower it."
            )
    if settings.arms and settings.arms[0].model_hint:
        yield "The first arm is the headline, so it can't have a model_hint. Put an arm without one above it."
    if settings.follow_up_answers and not settings.arm(settings.headline_arm).is_plain:
        yield (
            "follow_up_answers go to the first arm, and the audit can use them only with the image and no "
            "time_limit. Put such an arm first, or remove follow_up_answers."
        )


def _background_conflicts(settings: StudySettings) -> Iterator[str]:
    if sum(bool(each.cohort_by_choice) for each in settings.background) > 1:
        yield "Two background questions have a cohort_by_choice, and a person has one cohort. Remove one."
    for each in settings.background:
        place, sorted_away = f"Under “{each.question}”,", [*each.turn_away, *each.cohort_by_choice]
        for choice in sorted_away:
            if choice not in each.choices:
                yield f"{place} “{choice}” is not one of the choices. Spell it as in `choices`."
        if each.turn_away and set(each.choices) <= set(each.turn_away):
            yield f"{place} every choice is in turn_away, so nobody could take part. Take one out."
        if each.cohort_by_choice and (left := [one for one in each.choices if one not in sorted_away]):
            yield f"{place} “{left[0]}” leads to no cohort. Add it to cohort_by_choice or to turn_away."
        for cohort in dict.fromkeys(each.cohort_by_choice.values()):
            if settings.cohorts and cohort not in settings.cohort_counts:
                yield f"{place} the cohort “{cohort}” is not listed. Add it under [[cohorts]]."


def _prolific_conflicts(settings: StudySettings) -> Iterator[str]:
    own = settings.prolific
    if own != ProlificTerms() and settings.access != "prolific":
        yield '[prolific] is set for a study that is not on Prolific. Set access = "prolific", or remove it.'
    named = (own.screened_out_code, own.declined_code, own.withdrawn_code, own.no_work_code)
    codes = [code.casefold() for code in (settings.completion_code, *named) if code]
    if len(set(codes)) < len(codes):
        yield "Two outcomes share a code, which Prolific can't tell apart. Give each a code of its own."
    if own.screened_out_reward and not own.screened_out_code:
        yield "Prolific pays screened_out_reward by its code. Set screened_out_code under [prolific]."
    if own.screened_out_reward and own.screened_out_reward >= (own.reward or 0):
        yield "Under [prolific], screened_out_reward must be less than reward. Change one of them."


def _explain(problem: Any) -> str:
    name = ".".join(map(str, problem["loc"]))
    if problem["type"] != "extra_forbidden":
        return f"{name}: {problem['msg']}."
    last = str(problem["loc"][-1])
    if len(problem["loc"]) > 1 and last in StudySettings.model_fields:
        return f"{last} stands under a [table]. Move it above the first line in square brackets."
    known = [name for table in _Strict.__subclasses__() for name in table.model_fields]
    close = difflib.get_close_matches(last, known, n=1)
    return f"{name} is not a setting. " + (f"Did you mean {close[0]}?" if close else "Remove it.")


_FIXED = {
    "seed": "it would draw another sample",
    "feedback": "annotators would answer under different conditions",
    "shuffle_choices": "annotators would answer under different conditions",
    "access": "the report could no longer say how people took part",
    "consent": "only some annotators would have been asked for it. It can be reworded",
    "practice": "annotators would be prepared differently",
    "attention_checks": "annotators would be held to different checks",
    "background": "the answers could not be tallied together",
    "exclude": "exclusion rules must be set before the answers are seen",
    "confidence": "annotators would answer under different conditions",
    "watch_page": "earlier annotators agreed to what was recorded then",
    "screening": "annotators would be held to different tests",
    "arms": "annotators would no longer be drawn at random among the same conditions",
}
FIXED_AFTER_JOINING = frozenset(_FIXED) - {"consent", "arms"}
"""Those two may still be reworded."""
_MAY_RISE = ("items", "answers_per_item", "items_per_annotator")


def spoiling_changes(old: StudySettings, new: StudySettings, dataset_size: int) -> list[str]:
    def count(settings: StudySettings, name: str) -> int:
        return (
            min(settings.items or dataset_size, dataset_size) if name == "items" else getattr(settings, name)
        )

    return [
        *(
            f"{name} can't change: {why}"
            for name, why in _FIXED.items()
            if _substance(old, name) != _substance(new, name)
        ),
        *(
            f"{name} can't fall below {count(old, name)}: answers already given would stop counting"
            for name in _MAY_RISE
            if count(new, name) < count(old, name)
        ),
        *_cohort_changes(old, new),
    ]


def _substance(settings: StudySettings, name: str) -> object:
    """Without the wording of any text, which may change: the record keeps each, and who saw it."""
    if name == "arms":
        return [arm.model_copy(update={"instructions": ""}).model_dump() for arm in settings.arms]
    return bool(settings.consent) if name == "consent" else getattr(settings, name)


def _cohort_changes(old: StudySettings, new: StudySettings) -> Iterator[str]:
    if new.cohorts and not old.cohorts:
        yield "cohorts can't be listed now: the answers so far were shared out without them"
    for cohort in old.cohorts:
        was, now = old.cohort_counts[cohort.name], new.cohort_counts.get(cohort.name, 0)
        if now < was:
            yield f"the cohort “{cohort.name}” must stay, with answers_per_item of at least {was}"
        subsets = new.cohort(cohort.name).subsets
        if subsets and not (cohort.subsets and set(cohort.subsets) <= set(subsets)):
            yield f"the cohort “{cohort.name}” can gain subsets but lose none: it may have answered them"
