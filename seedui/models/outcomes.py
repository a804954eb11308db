"""Turns the outcome of a call into a stored response."""

import asyncio
import itertools
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from seedui.items.presentation import present
from seedui.models import request, resuming
from seedui.models.client import MORE_ROOM, Completion
from seedui.models.endpoints import Endpoint
from seedui.models.faults import Cause, Fault, Scrubber, quoted
from seedui.models.run_plan import PlannedCall
from seedui.scoring import prepare, scorer_of
from seedui.scoring.replies.evalscope_rule import evalscope_choice
from seedui.store import Change, Ledger, Reply, Response, Store, derived_id, new_id, response_id
from seedui.store.events import AdjustmentEvent
from seedui.store.responses import CUT
from seedui.wording import count

# How the reply travels does not change the answer, so a refusal of these is not worth storing.
_TRANSPORT = ("stream", "stream_options")
_READ_IN_REASONING = "answers were read from the reasoning field, where the reply itself was empty"
SHRUNK = "images that the endpoint refused as too large were sent smaller"


def shown_name(ledger: Ledger, endpoint: Endpoint) -> str:
    """The name that the endpoint has in this record, or will get: never another responder's."""
    if known := ledger.responders.get(endpoint.responder.responder_id):
        return known.name
    taken = {other.name: other for other in ledger.responders.values()}
    if not (other := taken.get(endpoint.name)):
        return endpoint.name
    notes = [note for note in endpoint.differences if note not in endpoint.name]
    if other.details.model not in (None, endpoint.model):
        notes.insert(0, endpoint.model)
    note = ", ".join(notes) or ("default settings" if other.details.api_url else "run here")
    names = (f"{endpoint.name} ({note}{f', {n}' if n > 1 else ''})" for n in itertools.count(1))
    return next(name for name in names if name not in taken)


def adjustments(ledger: Ledger, endpoint: Endpoint) -> request.Adjustments:
    events = ledger.events_of(AdjustmentEvent, endpoint.responder.responder_id)
    return {each.parameter: each.sent_as for each in events if each.parameter}


def changes_in_words(events: Iterable[AdjustmentEvent], who: str) -> list[str]:
    """What a model's endpoint forced, and on how many items where it was not for the whole run."""
    found = Counter((each.change, bool(each.fingerprint)) for each in events if each.subject == who)
    return [
        f"{change}, on {count(n, 'item')}" if by_item else change for (change, by_item), n in found.items()
    ]


def outcome(endpoint: Endpoint, call: PlannedCall, result: Completion | Fault) -> tuple[Response, Reply]:
    item, who = call.item, call.responder_id(endpoint.responder.responder_id)
    if isinstance(result, Fault):
        failed = Response(f"e{new_id()}", who, item.fingerprint, time.time(), None, "error")
        return failed, Reply(error=str(result), finish_reason=CUT if result.cause is Cause.CUT else "")
    scrub = Scrubber(endpoint).reply
    text = scrub(result.refusal or result.text)
    presentation = endpoint.presentation(*call, result.image_size)
    shown = present(item, presentation)
    if result.is_all_reasoning:
        # Reasoning weighs every choice, so as in a reply that was cut off, only an outright answer counts.
        answer = scorer_of(item).read(shown, result.reasoning, cut_off=True)
    else:
        answer = None if result.refusal else scorer_of(item).read(shown, text, cut_off=result.is_cut_off)
    response = Response(
        response_id(who, item.fingerprint),
        who,
        item.fingerprint,
        time.time(),
        None,
        "answered" if answer else "unparsed",
        seconds=round(result.seconds, 3),
        shown_order=presentation.order,
    ).with_answer(item, answer)
    if item.is_single_choice:
        by_rule = evalscope_choice(text, shown.letters, reasoned_apart=bool(result.reasoning))
        letter = shown.dataset_letter(by_rule) if by_rule else None
        response = response._replace(harness_choice=letter, harness_correct=letter == item.key)
    blocked = ""
    if result.is_blocked and not answer:
        blocked = (
            f"The endpoint blocked a reply ({quoted(endpoint, result.finish_reason)}), which counts as wrong."
        )
    return response, Reply(
        text,
        scrub(result.reasoning),
        blocked,
        result.input_tokens,
        result.output_tokens,
        scrub(result.model_version),
        scrub(result.system_fingerprint),
        scrub(result.finish_reason),
    )


def remark(response: Response, reply: Reply) -> str:
    """What the owner should know of how a reply was read, if anything."""
    if _is_read_in_reasoning(response, reply):
        return f"{_READ_IN_REASONING.capitalize()}."
    if reply.reasoning and not (reply.reply.strip() or reply.error):
        return "A reply held only reasoning, with no answer, and counts as wrong. Check the token cap."
    if reply.finish_reason == CUT and response.status == "unparsed":
        return "A reply reached the token cap before it gave an answer, and counts as wrong."
    return reply.error


def _is_read_in_reasoning(response: Response, reply: Reply) -> bool:
    return response.status == "answered" and not reply.reply.strip()


async def save(
    store: Store,
    endpoint: Endpoint,
    call: PlannedCall,
    result: Completion | Fault,
    changes: request.Adjustments,
) -> tuple[Response, Reply]:
    """The response as stored: an earlier answer to the item stands. Cancelling does not undo the write."""
    who, fingerprint = endpoint.responder.responder_id, call.item.fingerprint
    response, reply = outcome(endpoint, call, result)
    # A change is stored once it has led to a reply, so that a misread error changes nothing for good.
    proven = (
        list(_adjustments(who, changes, result, response, reply)) if isinstance(result, Completion) else []
    )

    def write(change: Change) -> Response:
        ledger, id_ = change.ledger, response.response_id
        resuming.claim(change, endpoint)
        if who not in ledger.responders:
            change.add_responder(replace(endpoint.responder, name=shown_name(ledger, endpoint)))
        if call.variant and response.responder_id not in ledger.responders:
            change.add_responder(call.variant.responder(ledger.directory.stored[who]))
        if response.status != "error" and (earlier := ledger.answers(response.responder_id).get(fingerprint)):
            return earlier
        for event in proven:
            change.add_event(event)
        if id_ in ledger.cut:
            id_ = derived_id("r", "again", id_)
        change.add_response(response._replace(response_id=id_), call.item, reply)
        return ledger.by_id[id_]

    async def prepared_and_written() -> Response:
        await asyncio.to_thread(prepare, [(call.item, response.answer)])
        return await asyncio.wrap_future(store.submit(write))

    is_slow = scorer_of(call.item).is_slow
    written = prepared_and_written() if is_slow else asyncio.wrap_future(store.submit(write))
    return await asyncio.shield(written), reply


def _adjustments(
    who: str, changes: request.Adjustments, result: Completion, response: Response, reply: Reply
) -> Iterator[AdjustmentEvent]:
    for name, new_name in changes.items():
        if name not in _TRANSPORT:
            change, id_ = request.describe(name, new_name), derived_id("a", who, name)
            yield AdjustmentEvent(who, change=change, parameter=name, sent_as=new_name, event_id=id_)
    if _is_read_in_reasoning(response, reply):
        yield AdjustmentEvent(
            who, change=_READ_IN_REASONING, event_id=derived_id("a", who, "reasoning field")
        )
    if result.had_more_room:
        yield AdjustmentEvent(who, change=MORE_ROOM, event_id=derived_id("a", who, "more room"))
    if result.is_image_shrunk:
        item = response.fingerprint
        yield AdjustmentEvent(who, item, change=SHRUNK, event_id=derived_id("a", who, "shrunk", item))
