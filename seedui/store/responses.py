"""One responder's answer to one item, and what a model's server said of it. Neither is ever changed."""

import sys
from dataclasses import dataclass
from typing import Literal, NamedTuple

from seedui.items import Item

Phase = Literal["main", "practice", "check", "surplus", "follow_up", "screening"]
Status = Literal["answered", "unparsed", "error", "timeout", "skipped"]
UNSCORED: tuple[Status, ...] = ("error", "skipped")
"""A failed call, and an item whose image could not be shown. Neither is a wrong answer."""

MOST_SECONDS = 24 * 3600
"""A longer time for one answer measures nothing. The answer counts, and its time reads as unknown."""

CUT = "length"
"""The `finish_reason` of a reply that reached a token cap."""


def finish_reason_of(word: str) -> str:
    """Servers and harnesses have several words for a cut."""
    return CUT if word.lower() in ("length", "max_tokens", "max_output_tokens", "model_length") else word


def usable_seconds(seconds: float | None) -> float | None:
    return seconds if seconds is not None and 0 <= seconds <= MOST_SECONDS else None


class Response(NamedTuple):
    """A tuple, because hundreds of thousands are held in memory. It has no score: `scoring` gives that,
    so it follows a corrected key."""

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
    text: str | None = None
    """A typed answer. It has no `choice`."""
    confidence: int | None = None
    shown_hint: str | None = None
    """The model's answer that was shown as a hint: a letter of the dataset's, or a typed answer."""
    screen_width: int | None = None
    page_signs: str = ""
    """What a watched page saw: any of `pasted`, `copied` and `scripted`, with spaces between."""
    time_unknown: bool = False
    """An import gave no time, so `answered_at` is that of the import."""
    image_missing: bool = False
    """An image of the item could not be shown to the person."""
    seq: int = 0
    """The place in this database's order of writes. The store sets it."""

    @property
    def answer(self) -> str | None:
        """What a scorer is given."""
        return self.choice if self.text is None else self.text

    def with_answer(self, item: Item, answer: str | None) -> "Response":
        return self._replace(choice=answer) if item.is_single_choice else self._replace(text=answer)


@dataclass(frozen=True)
class Reply:
    """A model's words. They stay on disk until `Store.replies` asks for them."""

    reply: str = ""
    reasoning: str = ""
    error: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None
    model_version: str = ""
    """The `model` field of the server's response."""
    system_fingerprint: str = ""
    finish_reason: str = ""
    """Why the reply stopped, in the server's word: `length` is a cut."""


class Provenance(NamedTuple):
    """These fields of `Reply` are held in memory too, apart from `Response`, which people's answers share."""

    model_version: str
    system_fingerprint: str
    input_tokens: int | None
    output_tokens: int | None
    finish_reason: str


def provenance_of(
    version: str, fingerprint: str, input_tokens: int | None, output_tokens: int | None, finish_reason: str
) -> Provenance | None:
    """None where the server said nothing."""
    if not (version or fingerprint or finish_reason) and input_tokens is None and output_tokens is None:
        return None
    return Provenance(
        sys.intern(version), sys.intern(fingerprint), input_tokens, output_tokens, sys.intern(finish_reason)
    )
