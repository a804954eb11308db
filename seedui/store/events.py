"""What happened besides answers: one class for each kind, whose own fields are stored as JSON.

A class only reads a row. Copies, backups and merges move the rows themselves, so kinds and fields that
this release does not know pass through whole. A field that is added to a kind needs a default.
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, MISSING, dataclass, field, fields
from functools import cache
from typing import Any, ClassVar, Literal

from seedui.store.ids import new_id


@dataclass(frozen=True)
class Event:
    """What every kind has. A row that fits no class below is read as a bare `Event`."""

    kind: ClassVar[str]

    subject: str = ""
    """Whom or what it is about. A person's withdrawal erases the events about them."""
    fingerprint: str = ""
    """The item, if it is about one."""
    _: KW_ONLY
    at: float = field(default_factory=time.time)
    event_id: str = field(default_factory=new_id)
    logical_time: float | None = None
    """See `Ledger.logical_time_of`. The store sets it, and events of format 1 have none."""
    seq: int = 0
    """The place in this database's order of writes. The store sets it."""

    @property
    def order(self) -> tuple[float, float, str]:
        """The same in every copy, which `seq` is not: a merge adds old events after new ones."""
        if self.logical_time is None:
            return self.at, self.at, ""
        return self.logical_time, self.at, self.event_id

    @staticmethod
    def from_row(row: Mapping[str, Any]) -> "Event":
        columns, data = {name: row[name] for name in _COLUMNS}, row["data"]
        for cls, own in _classes_of(row["kind"]):
            if all(name in data for name, needed in own.items() if needed):
                return cls(**columns, **{name: data[name] for name in own if name in data})
        return Event(**columns)

    def to_row(self) -> dict[str, Any]:
        columns = {name: getattr(self, name) for name in _COLUMNS}
        data = {name: value for name, value in vars(self).items() if name not in columns}
        return {**columns, "kind": self.kind, "data": data}


_COLUMNS = tuple(each.name for each in fields(Event))


@cache
def _classes_of(kind: str) -> list[tuple[type[Event], dict[str, bool]]]:
    return [(cls, _own_fields(cls)) for cls in Event.__subclasses__() if cls.kind == kind]


def _own_fields(cls: type) -> dict[str, bool]:
    """The fields that a kind adds, and whether a row must have each."""
    return {
        each.name: each.default is MISSING and each.default_factory is MISSING
        for each in fields(cls)
        if each.name not in _COLUMNS
    }


@dataclass(frozen=True, kw_only=True)
class SecretEvent(Event):
    """The key that seals tokens and tickets was made."""

    kind = "secret"
    key: str


@dataclass(frozen=True, kw_only=True)
class RevealEvent(Event):
    """A person or a browser was shown others' answers to an item, or with no item to all."""

    kind = "reveal"
    key: bool
    """Whether they saw the key too."""


@dataclass(frozen=True, kw_only=True)
class HandoverEvent(Event):
    """Looks that were taken in this browser under no name became one person's."""

    kind = "handover"
    looks: Sequence[str]
    """The `event_id` of each."""


@dataclass(frozen=True, kw_only=True)
class CallEvent(Event):
    """A visitor had a live model answer an item."""

    kind = "call"


@dataclass(frozen=True, kw_only=True)
class FlagEvent(Event):
    """A person reported a problem with an item."""

    kind = "flag"
    problem: str
    comment: str = ""


@dataclass(frozen=True, kw_only=True)
class BackgroundEvent(Event):
    """A person answered the study's background questions."""

    kind = "background"
    answers: Mapping[str, str]
    """By question."""


@dataclass(frozen=True, kw_only=True)
class TurnedAwayEvent(Event):
    """A person did not pass the study's screening, and gets no items."""

    kind = "turned_away"
    by: Literal["background", "test"]


@dataclass(frozen=True, kw_only=True)
class ExclusionEvent(Event):
    """A person was excluded, or restored."""

    kind = "exclusion"
    excluded: bool
    reason: str
    by: Literal["rule", "owner", "import", "return", "unverified"]
    """The last two follow from their submission on Prolific."""


@dataclass(frozen=True, kw_only=True)
class SubmissionEvent(Event):
    """Prolific, or the owner, told of a change in a person's submission."""

    kind = "submission"
    submission_id: str
    study_id: str
    status: str
    has_bonus: bool = False


@dataclass(frozen=True, kw_only=True)
class WithdrawalEvent(Event):
    """A person withdrew, and all their other rows were erased."""

    kind = "withdrawal"
    places: Sequence[int] = ()
    """Theirs among the record's people, in order of coming. It stays taken, so that no pseudonym moves."""


@dataclass(frozen=True, kw_only=True)
class RenameEvent(Event):
    """A responder got another name. Their row keeps the first one, and the ledger shows the latest."""

    kind = "rename"
    name: str


@dataclass(frozen=True, kw_only=True)
class RemovalEvent(Event):
    """The owner removed a model, or it was run again. Until format 3, imported people were removed so too."""

    kind = "removal"
    removed: bool
    with_sample: bool = False
    """One of the sample's recorded models left because other questions are in use."""


@dataclass(frozen=True, kw_only=True)
class ErasureEvent(Event):
    """The owner removed imported people, and all their rows were erased."""

    kind = "erasure"
    people: Sequence[str]
    """The `erasure_id` of each."""
    places: Sequence[int] = ()
    """As for a withdrawal."""


@dataclass(frozen=True, kw_only=True)
class ImportEvent(Event):
    """A file added answers to a responder whom it did not bring."""

    kind = "import"
    file: str
    items: Sequence[str]
    """Fingerprints."""


@dataclass(frozen=True, kw_only=True)
class EnrolmentEvent(Event):
    """An imported person became an annotator of the study that is run on this record."""

    kind = "enrolment"


@dataclass(frozen=True, kw_only=True)
class CompletionEvent(Event):
    """An annotator was given the completion code."""

    kind = "completion"
    assigned: int
    """How many items they had been given by then."""


@dataclass(frozen=True, kw_only=True)
class ErasureRequestEvent(Event):
    """Someone who came back by their name alone asked to withdraw. The owner decides."""

    kind = "erasure_request"


@dataclass(frozen=True, kw_only=True)
class SignOutEvent(Event):
    """The owner signed out. The subject names the sign-in."""

    kind = "sign_out"


@dataclass(frozen=True, kw_only=True)
class StudyEvent(Event):
    """The study of this name was started, or started again with other settings."""

    kind = "study"
    settings: Mapping[str, Any]
    """A `StudySettings`, as JSON."""
    sample: Sequence[str]
    """The fingerprints of its items."""
    screening: Sequence[str] = ()
    """Those of its screening test."""
    hint_models: Mapping[str, str] = field(default_factory=dict)
    """By arm, the id of the model whose answers it is shown."""
    on_page: bool = False
    """Whether the settings came from the Study tab, and not from a file."""


@dataclass(frozen=True, kw_only=True)
class AboutEvent(Event):
    """The owner described people who answered with no study here. A study has this in its settings."""

    kind = "about"
    facts: Mapping[str, str]
    """An `About`, as JSON."""


@dataclass(frozen=True, kw_only=True)
class StudyStateEvent(Event):
    """The owner opened, paused or closed the study of this name."""

    kind = "study_state"
    state: str


@dataclass(frozen=True, kw_only=True)
class InviteEvent(Event):
    """The invitation with this code was made."""

    kind = "invite"
    label: str
    cohort: str = ""


@dataclass(frozen=True, kw_only=True)
class RevocationEvent(Event):
    """The invitation with this code was revoked."""

    kind = "revocation"


@dataclass(frozen=True, kw_only=True)
class AdjustmentEvent(Event):
    """A model's endpoint forced a change, such as by refusing a parameter, or one item's image."""

    kind = "adjustment"
    change: str
    """What was done about it, in words."""
    parameter: str = ""
    sent_as: str | None = None
    """Its other name, or None where it was left out."""


@dataclass(frozen=True, kw_only=True)
class AddressEvent(Event):
    """A model is also at this URL: the owner said so, or no earlier one had answered."""

    kind = "address"
    api_url: str
    replaces: bool
    """True in the second case."""


@dataclass(frozen=True, kw_only=True)
class CutEvent(Event):
    """Replies that an earlier release scored as wrong had been cut by a server, and became failed calls."""

    kind = "cut"
    responses: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class RulingEvent(Event):
    """The owner ruled on an item's key."""

    kind = "ruling"
    accepted: str
    """The letters that are right. With none, and no `answers`, the item is dropped."""
    author: str
    reason: str
    ruled_at: str
    answers: Sequence[str] = ()
    """The typed answers that are right."""
    rejected: Sequence[str] = ()
    """Until format 3, the typed answers that the owner left wrong. `Marks` reads them as verdicts."""


@dataclass(frozen=True, kw_only=True)
class UndoRulingEvent(Event):
    """The owner took back a ruling. It shares the stored kind, and is told apart by its fields."""

    kind = "ruling"
    undoes: str
    """The ruling's `event_id`."""
    author: str


@dataclass(frozen=True, kw_only=True)
class ReviewSampleEvent(Event):
    """Items were drawn at random for review. The subject names the set that they were drawn from."""

    kind = "review_sample"
    items: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class VerdictEvent(Event):
    """The owner or a judge said whether one distinct typed answer to this item is right."""

    kind = "verdict"
    answer: str
    """Its `answer_id`. The words stay in the responses alone, so that a withdrawal erases them."""
    right: bool | None
    """None where the owner took their verdict back."""
    keys: Sequence[str]
    """The `answer_id` of each accepted answer that it was held against."""
    judge: str = ""
    """The subject of a `JudgeEvent`. Empty for the owner."""


@dataclass(frozen=True, kw_only=True)
class ReadingEvent(Event):
    """A judge read a reply of this responder's that the rules could not."""

    kind = "reading"
    response_id: str
    answer: str | None
    """A letter of the dataset's, or a typed answer. None where the reply gives no answer."""
    judge: str


@dataclass(frozen=True, kw_only=True)
class JudgeEvent(Event):
    """A model began to judge. Under another version, prompt or setting it has another subject."""

    kind = "judge"
    name: str
    version: str
    """The `model` field of the server's response."""
    prompts: Mapping[str, str]
    """The templates, under `read` and `grade`."""
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class JudgeRemovalEvent(Event):
    """The owner set aside all verdicts and readings by the judge of this name, or took them in again."""

    kind = "judge_removal"
    name: str
    removed: bool


@dataclass(frozen=True, kw_only=True)
class GradingSampleEvent(Event):
    """A random sample of typed answers was drawn for the owner to grade, or was made larger."""

    kind = "grading_sample"
    seed: str
    size: int
    """How many answers from each row of the main table."""


@dataclass(frozen=True, kw_only=True)
class TagEvent(Event):
    """The owner said why this responder's answer to this item was wrong. The latest one stands."""

    kind = "tag"
    tag: str
    """Empty where it was taken away."""
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class TagListEvent(Event):
    """The owner edited the tags on offer."""

    kind = "tag_list"
    tags: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class ErrorSampleEvent(Event):
    """The owner set the size of the random sample of a model's errors, or of people's."""

    kind = "error_sample"
    size: int


@dataclass(frozen=True, kw_only=True)
class StarEvent(Event):
    """The owner starred an item as an example for a paper, or took the star away."""

    kind = "star"
    starred: bool
    models: Sequence[str] = ()
    """The ids of those whose replies its figure shows."""


@dataclass(frozen=True, kw_only=True)
class VersionEvent(Event):
    """This version of an item was drawn for a study, handed out or answered."""

    kind = "version"
    wording: Mapping[str, Any]
    dataset: str
    """The dataset's name. Empty for an attention check."""


@dataclass(frozen=True, kw_only=True)
class ImagesEvent(Event):
    """This version of an item was seen with these images, or with another file form of them."""

    kind = "images"
    prints: Sequence[Mapping[str, str]]
    """An `ImagePrint` for each."""


@dataclass(frozen=True, kw_only=True)
class KeepEvent(Event):
    """The owner said that an edit left this version's question the same, or took that back."""

    kind = "keep"
    same_as: str
    """The later version's fingerprint. Empty where it is taken back."""


@dataclass(frozen=True, kw_only=True)
class DatasetEvent(Event):
    """The owner chose the questions on the page, or started the app with others."""

    kind = "dataset"
    source: str
    """Empty where the app's own flags decide again."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """A `ReadOptions`, as JSON."""
    flags: Mapping[str, Any] = field(default_factory=dict)
    """Those that the app had been started with. Giving them again does not undo the choice."""


@dataclass(frozen=True, kw_only=True)
class CreditEvent(Event):
    """The owner gave a dataset a title and a licence."""

    kind = "credit"
    dataset: str
    title: str
    licence: str


@dataclass(frozen=True, kw_only=True)
class ItemEditEvent(Event):
    """The owner edited an item on the page, or went back to what its file says."""

    kind = "item_edit"
    dataset: str
    question_id: str
    before: Mapping[str, Any]
    """As the file had it."""
    after: Mapping[str, Any]
    """The fields that differ from `before`."""


@dataclass(frozen=True, kw_only=True)
class LiveModelEvent(Event):
    """The owner typed this model on the page, or took it off the list."""

    kind = "live_model"
    form: Mapping[str, Any]
    """What was typed, without any secret. Empty where it was taken off."""
    secrets: Sequence[str] = ()
    """The names of the fields that held one."""
