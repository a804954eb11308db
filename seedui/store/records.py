"""What the store holds. Every record but a lease is written once, under an id that is unique anywhere.

That is what lets two copies of the record be merged by taking their union.
"""

import hashlib
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple

Phase = Literal["main", "practice", "check", "surplus"]
Status = Literal["answered", "unparsed", "error"]


def new_id() -> str:
    return secrets.token_hex(10)


def derived_id(prefix: str, *parts: str) -> str:
    """The same id for the same parts. The prefix keeps a spreadsheet from reading it as a number."""
    return prefix + hashlib.sha256("\x1f".join(parts).encode(errors="replace")).hexdigest()[:20]


def response_id(responder_id: str, fingerprint: str) -> str:
    """The id of a responder's one answer to an item. A failed call takes a random id instead."""
    return derived_id("r", responder_id, fingerprint)


@dataclass(frozen=True)
class Responder:
    responder_id: str
    kind: Literal["human", "model"]
    name: str
    study: str = ""
    details: Mapping[str, Any] = field(default_factory=dict)
    """JSON. A model's prompt and settings, or how a person joined. `simulated` is true for a script."""
    created_at: float = field(default_factory=time.time)

    @property
    def simulated(self) -> bool:
        return bool(self.details.get("simulated"))


class Response(NamedTuple):
    """A tuple, because hundreds of thousands are held in memory. It has no `correct`: that is
    `choice in item.accepted`, so it follows a corrected key."""

    response_id: str
    responder_id: str
    fingerprint: str
    answered_at: float
    choice: str | None
    status: Status = "answered"
    phase: Phase = "main"
    study: str = ""
    unsure: bool = False
    seconds: float | None = None
    shown_order: str = ""
    """The dataset's letters in the order shown: `CADB` showed choice C first."""
    shown_width: int | None = None
    feedback: str = ""
    assisted: bool = False
    tab_leaves: int = 0
    harness_choice: str | None = None
    """What the harness read from the reply; for seedui's own calls, what evalscope's rule reads."""
    harness_correct: bool | None = None
    seq: int = 0
    """The place in this database's order of writes. The store sets it."""


@dataclass(frozen=True)
class Reply:
    """A model's words. They stay on disk until `Store.replies` asks for them."""

    reply: str = ""
    reasoning: str = ""
    error: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None


class Kind(StrEnum):
    """The kinds of event, each with its subject and data."""

    SECRET = "secret"  # {"key"}: seals tokens and tickets
    REVEAL = "reveal"  # a person or browser, an item (or all): {"key"}, false if they saw only answers
    CALL = "call"  # a visitor had a live model answer an item
    FLAG = "flag"  # a person, an item: {"problem", "comment"}
    BACKGROUND = "background"  # a person: {"answers": {question: answer}}
    EXCLUSION = "exclusion"  # a person: {"excluded", "reason", "by": "rule" | "owner" | "import"}
    WITHDRAWAL = "withdrawal"  # a person, all of whose other records are erased
    STUDY = "study"  # the study's name: {"settings", "sample"}, the sample as fingerprints
    STUDY_STATE = "study_state"  # the study's name: {"state": "open" | "paused" | "closed"}
    INVITE = "invite"  # an invitation's id: {"label"}
    REVOCATION = "revocation"  # an invitation's id
    ADJUSTMENT = "adjustment"  # a model: {"change"}, a parameter that its endpoint refused
    RULING = "ruling"  # an item: the owner's ruling on its key, or the undoing of one
    REVIEW_SAMPLE = "review_sample"  # the items drawn at random for review


@dataclass(frozen=True)
class Event:
    kind: str
    subject: str = ""
    fingerprint: str = ""
    data: Mapping[str, Any] = field(default_factory=dict)
    at: float = field(default_factory=time.time)
    event_id: str = field(default_factory=new_id)
    seq: int = 0


@dataclass(frozen=True)
class Lease:
    """The items held for one annotator, in the order that they will be shown."""

    responder_id: str
    fingerprints: tuple[str, ...]
    expires_at: float
