"""Responses that have been read and checked against the limits, and their one write."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from seedui.errors import SeeduiError
from seedui.importers.files import OnDisk
from seedui.importers.summary import ALREADY, ImportedResponder
from seedui.items import Item
from seedui.scoring.replies.announcements import LONGEST_PASSAGE
from seedui.scoring.replies.typed import LONGEST_ANSWER
from seedui.store import Change, Ledger, Reply, Responder, Response, derived_id
from seedui.store.credentials import public_name
from seedui.store.csv_log import iso_time
from seedui.store.events import ExclusionEvent
from seedui.store.responses import MOST_SECONDS, usable_seconds
from seedui.wording import count

log = logging.getLogger(__name__)

_REPEATED = "repeated (the first answer stands)"


def as_share(value: object) -> float | None:
    """A score that a file reports of itself, if it can be one."""
    return value if isinstance(value, int | float) and 0 <= value <= 1 else None


class OtherDataset(SeeduiError):
    """Results with no item of the open dataset."""


@dataclass(frozen=True, slots=True)
class ImportedResponse:
    response: Response
    item: Item
    reply: OnDisk[Reply]
    former_id: str = ""
    """The id that the file gave it."""
    table: int = 0
    """Which of an import's tables it is from."""
    place: str = ""
    is_in_pixels: bool = False
    """Whether a click is as seedui stores it, and not in the model's own scale."""


@dataclass
class Batch:
    """One responder's rows."""

    responder: Responder
    place: str
    harness: str = ""
    entries: list[ImportedResponse] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    excluded: bool = False
    id_in_file: str = ""
    """A table's responder's id, before a label or a removal changed it."""


def write(change: Change, batch: Batch) -> ImportedResponder:
    _check_limits(batch.place, batch.responder, [entry.response for entry in batch.entries])
    ledger, responder, skipped = change.ledger, batch.responder, batch.skipped
    who = responder.responder_id
    firsts: dict[str, ImportedResponse] = {}
    failures = _failures(ledger, batch)
    added = 0
    for entry in sorted(batch.entries, key=lambda entry: entry.response.answered_at):
        response = entry.response
        first = firsts.setdefault(response.response_id, entry)
        here = ledger.by_id.get(response.response_id) or ledger.by_id.get(entry.former_id)
        if here and here.responder_id != who and ledger.directory.is_removed(here.responder_id):
            here = None
        if response.status == "error":
            here = here or failures.get((response.fingerprint, iso_time(response.answered_at)))
        elif here and here.status == "error":
            here = ledger.answers(who).get(response.fingerprint)
        if who in ledger.withdrawn:
            skipped["withdrawn"] += 1
        elif here and here.fingerprint == response.fingerprint and here.answer == response.answer:
            skipped[ALREADY] += 1
        elif first is not entry or response.response_id in ledger.by_id:
            skipped[_REPEATED] += 1
        else:
            change.add_responder(responder)
            added += change.add_response(response, entry.item, entry.reply.load())
            change.spill()
    # Any ruling made here stands, so an old download never undoes the owner's decision.
    if batch.excluded and who in ledger.responders and not ledger.latest(ExclusionEvent, who):
        reason, event_id = "Marked as excluded in an imported file", derived_id("e", "import", who)
        change.add_event(ExclusionEvent(who, excluded=True, reason=reason, by="import", event_id=event_id))
    name = public_name(responder.name, {}) if responder.kind == "model" else responder.name
    return ImportedResponder(
        who, name, responder.kind, added, dict(skipped), batch.harness, responder.simulated
    )


def _failures(ledger: Ledger, batch: Batch) -> dict[tuple[str, str], Response]:
    """A model's failed calls by item and time, because a release gives them other ids."""
    if not any(entry.response.status == "error" for entry in batch.entries):
        return {}
    who = batch.responder.responder_id
    failed = (each for each in ledger.responses if each.status == "error" and each.responder_id == who)
    return {(each.fingerprint, iso_time(each.answered_at)): each for each in failed}


def _check_limits(place: str, responder: Responder, responses: Sequence[Response]) -> None:
    for column, text in _short_texts(responder, responses):
        # Under `contains`, all of a model's reply is its answer.
        limit = LONGEST_PASSAGE if (column, responder.kind) == ("text", "model") else LONGEST_ANSWER
        if len(text) > limit:
            raise SeeduiError(
                f'{place}: the {column} "{text[:40]}…" of "{responder.name[:40]}" has {len(text):,} '
                f"characters, and the limit is {limit:,}. Shorten it."
            )
    if long := sum(each.seconds != usable_seconds(each.seconds) for each in responses):
        log.warning(
            "%s: %s of %s took over %s hours. Such a time is stored as unknown.",
            *(place, count(long, "answer"), responder.name, MOST_SECONDS // 3600),
        )


def _short_texts(responder: Responder, responses: Sequence[Response]) -> Iterator[tuple[str, str]]:
    """Whatever is held in memory and shown in a table's cell."""
    details = responder.details
    yield from {"responder": responder.name, "responder_id": responder.responder_id}.items()
    yield from (
        (name, str(getattr(details, name))) for name in ("cohort", "arm", "variant", "model", "harness")
    )
    for response in responses:
        for name, value in zip(Response._fields, response, strict=True):
            if isinstance(value, str):
                yield name, value
