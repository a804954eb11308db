"""Replies that stop at a token cap. The owner's cap is part of the test, and a server's own is a failure."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from seedui.store import Response, response_id
from seedui.store.responses import CUT, Provenance

_CAP = re.compile(r"max_?(?:completion|new|output)?_?tokens|n(?:um)?_predict", re.I)
_THINKING = ("reasoning", "thinking")
_LEAST_ROOM, _MOST_ROOM = 4096, 65_536
_MOST_CUTS = 3
_LEAST_CAP = 16


def token_cap(fields: object) -> int | None:
    """The cap on a reply, among a request's fields or a run's settings."""
    for name, value in fields.items() if isinstance(fields, Mapping) else ():
        if _CAP.fullmatch(name) and isinstance(value, int) and value > 0:
            return value
        if name not in _THINKING and (inner := token_cap(value)):
            return inner
    return None


class Room:
    """The `max_tokens` of one call whose owner set no cap. Each method says whether to send it again."""

    def __init__(self, tokens: int | None) -> None:
        self.tokens = tokens
        self.cuts = 0
        self.cut_at = 0
        self._refused = math.inf

    def after_cut(self, used: int | None) -> bool:
        stopped_short = self.tokens and used is not None and used < 0.9 * self.tokens
        self.cuts, self.cut_at = self.cuts + 1, used or self.tokens or 0
        wanted = min(max(4 * self.cut_at, _LEAST_ROOM), _MOST_ROOM)
        return not stopped_short and self.cuts < _MOST_CUTS and self._ask_for(wanted)

    def after_refusal(self) -> bool:
        self._refused, self.tokens = self.tokens or 0, None
        # Room that an earlier reply needed may not fit beside this prompt, which may need none.
        return not self.cuts or self._ask_for(self._refused)

    def _ask_for(self, wanted: float) -> bool:
        self.tokens = int(wanted if wanted < self._refused else (self.cut_at + self._refused) / 2)
        return self.tokens >= 1.25 * max(self.cut_at, _LEAST_CAP)


def unmarked_cuts(
    responses: Iterable[Response], provenance: Mapping[str, Provenance], cap: int | None
) -> list[Response]:
    """One run's replies that gave no answer and were cut, among those stored with no `finish_reason`.

    With no known cap, the sign is that several stop at one round number of tokens, which no reply passes.
    """
    lengths = [
        (each, said.output_tokens, said.output_tokens + (said.input_tokens or 0))
        for each in responses
        if (said := provenance.get(each.response_id)) and not said.finish_reason and said.output_tokens
    ]
    # A reply that was asked for again has another id, and stands.
    unanswered = [
        (each, own, whole)
        for each, own, whole in lengths
        if each.status == "unparsed" and each.response_id == response_id(each.responder_id, each.fingerprint)
    ]
    if cap or not unanswered:
        return [each for each, own, _ in unanswered if cap and own >= cap]
    longest, fullest = max(own for _, own, _ in lengths), max(whole for _, _, whole in lengths)
    is_cap = longest >= _LEAST_CAP and (longest % 16 == 0 or longest % 50 == 0)
    is_context = fullest % 1024 == 0 or fullest % 1000 == 0
    found = [
        each
        for each, own, whole in unanswered
        if (is_cap and own == longest) or (is_context and whole == fullest)
    ]
    return found if len(found) > 1 else []


@dataclass(frozen=True)
class Cuts:
    """In one run, without its rotations and repeats."""

    cap: int | None
    """The owner's."""
    scored: int
    """Replies that were cut, and are in the score."""
    unanswered: int
    """Those of them that had given no answer, and so count as wrong."""
    probable: int
    """Replies that count as wrong and seem to be cut, where no `finish_reason` was stored."""
    failed: int
    """Items that are left out, because the server cut the reply."""


def count_cuts(responses: Sequence[Response], provenance: Mapping[str, Provenance], settings: object) -> Cuts:
    """`responses` has one for each item: its answer, else a failed call."""
    cap = token_cap(settings)
    unmarked = len(unmarked_cuts(responses, provenance, cap))
    statuses = [
        each.status
        for each in responses
        if (said := provenance.get(each.response_id)) and said.finish_reason == CUT
    ]
    failed, at_cap = statuses.count("error"), unmarked if cap else 0
    return Cuts(
        cap, len(statuses) - failed + at_cap, statuses.count("unparsed") + at_cap, unmarked - at_cap, failed
    )
