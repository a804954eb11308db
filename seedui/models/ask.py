"""One model answers one item while someone watches."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass, replace

from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.models import outcomes, request, resuming
from seedui.models.client import Client, Completion
from seedui.models.endpoints import Endpoint
from seedui.models.faults import Cause, Fault, Scrubber
from seedui.models.retry import Pace, Retrier
from seedui.models.run_plan import PlannedCall
from seedui.store import Reply, Response, Store

_FRAME = 0.05
_WATCHED = Pace(patience=10)
TEST_SECONDS = 30.0


@dataclass(frozen=True)
class PartialReply:
    reasoning: str = ""
    text: str = ""
    response: Response | None = None
    """Set on the last one alone. With status `error`, `text` is the message."""
    failure: str = ""
    """In its place, where the fault is in how the model is set up. Nothing is stored then."""


async def stream_answer(store: Store, endpoint: Endpoint, item: Item) -> AsyncIterator[PartialReply]:
    """The reply as it grows, then the stored response. A stored answer is replayed, not paid for again."""
    try:
        endpoint.check_can_answer([item])
        endpoint = await asyncio.to_thread(resuming.resume, store, endpoint)
    except SeeduiError as error:
        yield PartialReply(failure=str(error))
        return
    known, has_worked, changes = await asyncio.to_thread(_so_far, store, endpoint, item)
    if known:
        yield await _stored(store, known)
        return
    call, scrub = PlannedCall(item), Scrubber(endpoint).unfinished
    result: Completion | Fault
    try:
        async with aclosing(await Client.open(replace(endpoint, stream=True), changes)) as client:
            changes = client.adjustments
            asking = asyncio.create_task(_ask(client, item))
            try:
                while not (await asyncio.wait([asking], timeout=_FRAME))[0]:
                    if client.latest.text or client.latest.reasoning:
                        yield PartialReply(scrub(client.latest.reasoning), scrub(client.latest.text))
            finally:
                asking.cancel()
            result = asking.result()
    except Fault as fault:
        result = fault
    if isinstance(result, Fault) and (result.cause in (Cause.FATAL, Cause.UNREACHABLE) or not has_worked):
        yield PartialReply(failure=str(result))
        return
    response, _ = await outcomes.save(store, endpoint, call, result, changes)
    yield await _stored(store, response)


class LiveCall:
    """Goes on when its watchers leave: a reply that is being paid for is stored."""

    def __init__(self, replies: AsyncIterator[PartialReply]) -> None:
        self.latest = PartialReply()
        self.task = asyncio.create_task(self._follow(replies))

    async def _follow(self, replies: AsyncIterator[PartialReply]) -> None:
        try:
            async for partial in replies:
                self.latest = partial
        except SeeduiError as error:
            self.latest = PartialReply(failure=str(error))

    @property
    def failure(self) -> str:
        latest = self.latest
        return latest.text if latest.response and latest.response.status == "error" else latest.failure


class LiveCalls:
    """One call for a model and an item, on however many pages. Use it from one event loop."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._calls: dict[tuple[str, str], LiveCall] = {}

    def get(self, endpoint: Endpoint, item: Item) -> LiveCall | None:
        """The last one. It is kept while it is under way, and if it fails."""
        return self._calls.get((endpoint.responder.responder_id, item.fingerprint))

    def under_way(self, endpoint: Endpoint, item: Item) -> LiveCall | None:
        return call if (call := self.get(endpoint, item)) and not call.task.done() else None

    def start(self, endpoint: Endpoint, item: Item) -> LiveCall:
        if call := self.under_way(endpoint, item):
            return call
        self._calls = {key: each for key, each in self._calls.items() if each.failure or not each.task.done()}
        call = LiveCall(stream_answer(self._store, endpoint, item))
        self._calls[endpoint.responder.responder_id, item.fingerprint] = call
        return call


async def try_endpoint(endpoint: Endpoint, item: Item) -> tuple[Response, Reply, list[str]]:
    """One real question that is not stored: its outcome, and the changes that the endpoint needed."""
    result: Completion | Fault
    changes: list[str] = []
    try:
        async with aclosing(await Client.open(endpoint, {})) as client, asyncio.timeout(TEST_SECONDS):
            result, changes = await _ask(client, item), client.changes
    except Fault as fault:
        result = fault
    except TimeoutError:
        result = Fault(
            Cause.TIMEOUT,
            f"{endpoint.public_url} gave no reply in the {TEST_SECONDS:g} s that a test waits. Check the URL "
            f"and the server. A slow model may still work in a run, which waits {endpoint.timeout:g} s.",
        )
    response, reply = await asyncio.to_thread(outcomes.outcome, endpoint, PlannedCall(item), result)
    return response, reply, changes


async def _ask(client: Client, item: Item) -> Completion:
    message = await client.prepare(item)
    return await Retrier(_WATCHED).call(lambda: client.complete(message))


def _so_far(
    store: Store, endpoint: Endpoint, item: Item
) -> tuple[Response | None, bool, request.Adjustments]:
    with store.read() as ledger:
        answers = ledger.answers(endpoint.responder.responder_id)
        return answers.get(item.fingerprint), bool(answers), outcomes.adjustments(ledger, endpoint)


async def _stored(store: Store, response: Response) -> PartialReply:
    reply = (await asyncio.to_thread(store.replies, [response.response_id]))[response.response_id]
    return PartialReply(reply.reasoning, reply.error or reply.reply, response)
