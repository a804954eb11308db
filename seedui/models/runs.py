"""One model answers many items. Each answer is stored as it comes, so a run can be cut off anywhere."""

import asyncio
import logging
import math
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.models import cuts, outcomes, resuming
from seedui.models.client import Client, Completion
from seedui.models.endpoints import Endpoint
from seedui.models.faults import Cause, Fault
from seedui.models.prompts import prompt_of
from seedui.models.retry import DEFAULT_CONCURRENCY, Pace, Retrier, Stopped
from seedui.models.run_plan import PLAIN_RUN, PlannedCall, RunPlan, Selection, unanswered
from seedui.store import Change, Reply, Response, Store
from seedui.store.events import CutEvent
from seedui.store.responses import Provenance
from seedui.wording import count

log = logging.getLogger(__name__)

MOST_CONCURRENCY = 256
SHUTDOWN_WAIT = 3.0
"""Seconds for the calls in flight when the process is told to end."""

# A run ends once this many different images have failed with no reply in between.
_FAILURES_TO_END = {
    Cause.UNREACHABLE: 1,
    Cause.THROTTLED: 3,
    Cause.SERVER: 3,
    Cause.TIMEOUT: 3,
    Cause.CUT: 10,
}
_REFUSALS_TO_END = 10
# Or this many times as many items, since all may share one image.
_ITEMS_PER_IMAGE = 5

# A run shares the process with annotators: this keeps a very fast endpoint from taking the CPU.
_MOST_PER_SECOND = 40

_VERSION_FIELDS = {
    "model_version": ("model version", "The score may mix two models."),
    "system_fingerprint": ("system fingerprint", "Its set-up differs between calls, and answers may too."),
}


class _VersionWatch:
    def __init__(self, earlier: Iterable[Provenance]) -> None:
        self._first = dict.fromkeys(_VERSION_FIELDS, "")
        for said in earlier:
            self._first = {name: value or getattr(said, name) for name, value in self._first.items()}

    def warnings(self, reply: Reply) -> Iterator[str]:
        """Each field warns once, since a provider may have dozens of fingerprints."""
        for name, first in list(self._first.items()):
            now = getattr(reply, name)
            if not first:
                self._first[name] = now
            elif now and now != first:
                del self._first[name]
                what, meaning = _VERSION_FIELDS[name]
                yield f"The server's {what} changed within the run, from {first} to {now}. {meaning}"


@dataclass(frozen=True)
class RunProgress:
    """In calls. `answered` includes what earlier runs stored; the tokens are this run's."""

    total: int
    earlier: int
    answered: int
    has_variants: bool = False
    failed: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    state: Literal["running", "done", "stopped", "ended"] = "running"
    cause: str = ""
    """Why the run ended early."""
    notes: tuple[str, ...] = ()
    errors: Counter[str] = field(default_factory=Counter)
    started: float = field(default_factory=time.monotonic)

    @property
    def seconds_left(self) -> float | None:
        asked = self.answered - self.earlier + self.failed
        if self.state != "running" or not asked:
            return None
        return (time.monotonic() - self.started) / asked * (self.total - self.answered - self.failed)

    def summary(self, accuracy: float | None) -> str:
        parts = [f"{self.answered:,} of {self.total:,} answered"]
        if accuracy is not None:
            parts.append(f"{accuracy:.1%} correct" + (" in the plain run" if self.has_variants else ""))
        if self.failed:
            parts.append(f"{self.failed:,} failed")
        if tokens := self.input_tokens + self.output_tokens:
            parts.append(f"{tokens:,} tokens")
        if (left := self.seconds_left) is not None:
            parts.append(f"{left / 60:.0f} min left" if left >= 90 else f"{left:.0f} s left")
        return ", ".join(parts)


def _reopen_cuts(change: Change, endpoint: Endpoint, calls: Sequence[PlannedCall]) -> int:
    """Earlier releases scored a reply as wrong where the server cut it. Those in this run are asked again."""
    ledger, model = change.ledger, endpoint.responder
    if cuts.token_cap(model.details.settings):
        return 0
    reopened = 0
    for variant in {call.variant for call in calls}:
        who = variant.responder_id(model.responder_id) if variant else model.responder_id
        asked = {call.item.fingerprint for call in calls if call.variant == variant}
        found = cuts.unmarked_cuts(ledger.answers(who).values(), ledger.provenance, None)
        if any(each.fingerprint in asked for each in found):
            change.add_event(CutEvent(who, responses=[each.response_id for each in found]))
            reopened += sum(each.fingerprint in asked for each in found)
    return reopened


class Run:
    """`progress` and `stop` may be used from any thread."""

    def __init__(
        self, store: Store, endpoint: Endpoint, items: Sequence[Item], pace: Pace, plan: RunPlan = PLAIN_RUN
    ) -> None:
        if not 1 <= pace.concurrency <= MOST_CONCURRENCY:
            raise SeeduiError(f"The concurrency {pace.concurrency} is not from 1 to {MOST_CONCURRENCY}.")
        calls, endpoint = plan.calls(items), resuming.resume(store, endpoint)
        self.endpoint, self.items, self.plan = endpoint, items, plan
        self._store, self.pace = store, pace
        self.ended_at = math.inf
        who = endpoint.responder.responder_id
        with store.write() as change:
            reopened = _reopen_cuts(change, endpoint, calls)
        with store.read() as ledger:
            self.name = outcomes.shown_name(ledger, endpoint)
            self._adjustments = outcomes.adjustments(ledger, endpoint)
            known = ledger.responders.get(who)
            self._has_worked = bool(ledger.answers(who))
            missing = unanswered(ledger, who, calls)
            own = {who, *(variant.responder_id(who) for variant in {c.variant for c in calls} if variant)}
            stored = [each for each in ledger.responses if each.responder_id in own]
            self._versions = _VersionWatch(
                filter(None, (ledger.provenance.get(r.response_id) for r in stored))
            )
        # Items that failed before go last, so that they can never keep the rest from being asked.
        tries = Counter(each.fingerprint for each in stored if each.status == "error")
        self._todo = sorted(missing, key=lambda call: tries[call.item.fingerprint])
        self._is_known = known is not None
        self._failing: dict[str, str] = {}
        """The image of each item that has failed since the last reply."""
        self._retrier = Retrier(pace)
        self._abandon_at = math.inf
        self._saving: set[asyncio.Task[None]] = set()
        earlier = len(calls) - len(self._todo)
        self.progress = RunProgress(len(calls), earlier, earlier, plan != PLAIN_RUN)
        if reopened:
            self._note(f"Asking again for {count(reopened, 'reply', 'replies')} that the server had cut.")
        if self._todo and not endpoint.settings.detail and endpoint.form != prompt_of(endpoint.prompt):
            self._note(
                f"{self.name} goes on sending images as it did under an earlier seedui. To send them as "
                f"{endpoint.prompt} does, run it under another name."
            )

    @property
    def is_stopping(self) -> bool:
        return self._retrier.stopping.is_set()

    @property
    def in_flight(self) -> int:
        return self._retrier.throttle.in_flight

    @property
    def concurrency(self) -> int:
        """The calls at once now: below the pace's while the endpoint throttles."""
        return self._retrier.throttle.limit

    def stop(self, wait: float = math.inf) -> None:
        """Send no more calls. Those in flight are paid for, so they get `wait` seconds to come back."""
        self._abandon_at = min(self._abandon_at, time.monotonic() + wait)
        self._retrier.stopping.set()

    async def run(self) -> RunProgress:
        try:
            if self._todo:
                async with aclosing(await Client.open(self.endpoint, self._adjustments)) as client:
                    await self._ask_all(client)
        except Fault as fault:
            self._end(str(fault))
        except Exception as error:
            self._end(f"seedui failed with {type(error).__name__}. The answers so far are stored.")
            raise
        finally:
            now, self.ended_at = self.progress, time.time()
            is_cut_short = now.answered + now.failed < now.total
            self._update(state="ended" if now.cause else "stopped" if is_cut_short else "done")
        return self.progress

    async def _ask_all(self, client: Client) -> None:
        self._update(started=time.monotonic())
        queue = iter(self._todo)
        # The spare workers read the next images while every slot is in use.
        needed = min(self.pace.concurrency * 5 // 4 + 1, len(self._todo))
        workers = {asyncio.create_task(self._work(client, queue)) for _ in range(needed)}
        try:
            while workers and not self.is_stopping:
                finished, workers = await asyncio.wait(workers, timeout=0.1)
                for worker in finished:
                    worker.result()
            while self.in_flight and time.monotonic() < self._abandon_at:
                await asyncio.sleep(0.02)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
            await asyncio.gather(*self._saving)

    async def _work(self, client: Client, queue: Iterator[PlannedCall]) -> None:
        for call in queue:
            began = time.monotonic()
            result: Completion | Fault
            try:
                result = await self._retrier.call(partial(client.complete, await client.prepare(*call)))
                self._has_worked = True
                self._failing.clear()
            except Stopped:
                return
            except Fault as fault:
                if self.progress.cause:
                    return
                self._judge(fault, call.item, began)
                # A mistyped key, model or URL should not leave a responder in the record for ever.
                if self.progress.cause and not self._is_known:
                    return
                result = fault
            self._is_known = True
            saving = asyncio.create_task(self._save(client, call, result))
            self._saving.add(saving)
            saving.add_done_callback(self._saving.discard)
            await asyncio.shield(saving)

    def _judge(self, fault: Fault, item: Item, began: float) -> None:
        """End the run where the fault is the endpoint's, and not this item's."""
        most = _FAILURES_TO_END.get(fault.cause)
        if fault.cause is Cause.FATAL:
            self._end(str(fault))
        elif fault.cause in (Cause.REFUSED, Cause.TOO_LARGE):
            if not self._has_worked and self._is_one_too_many(item, _REFUSALS_TO_END):
                self._end(f"{fault} It has refused every item: check the settings, and that it takes images.")
        elif most and self._retrier.replied_at < began and self._is_one_too_many(item, most):
            self._end(str(fault))

    def _is_one_too_many(self, item: Item, most: int) -> bool:
        """One bad image fails all of its items, so they count as one. An item with none counts alone."""
        image = item.image_id if self.endpoint.settings.image else ""
        self._failing[item.fingerprint] = image or item.fingerprint
        return len(set(self._failing.values())) >= most or len(self._failing) >= most * _ITEMS_PER_IMAGE

    async def _save(self, client: Client, call: PlannedCall, result: Completion | Fault) -> None:
        self._update(input_tokens=client.input_tokens, output_tokens=client.output_tokens)
        try:
            stored, reply = await outcomes.save(self._store, self.endpoint, call, result, client.adjustments)
        except SeeduiError as error:
            self._end(str(error))
            return
        self._count(stored, reply)
        if stored.status != "error":
            for change in client.changes:
                self._note(f"{change}.")
            if isinstance(result, Completion) and result.is_image_shrunk:
                self._note(f"{outcomes.SHRUNK.capitalize()}.")
            if remark := outcomes.remark(stored, reply):
                self._note(remark)
            for warning in self._versions.warnings(reply):
                self._note(warning)

    def _count(self, response: Response, reply: Reply) -> None:
        now = self.progress
        if response.status == "error":
            self._update(failed=now.failed + 1, errors=now.errors + Counter([reply.error]))
        else:
            self._update(answered=now.answered + 1)

    def _note(self, note: str) -> None:
        if note not in self.progress.notes:
            log.warning("%s", note)
            self._update(notes=(*self.progress.notes, note))

    def _end(self, cause: str) -> None:
        self._update(cause=self.progress.cause or cause)
        self.stop()

    def _update(self, **changes: Any) -> None:
        self.progress = replace(self.progress, **changes)


class Runs:
    """The latest run of each model, each on a thread and an event loop of its own."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._runs: dict[str, tuple[Run, threading.Thread]] = {}
        self._lock = threading.Lock()
        self._closed = False

    def __iter__(self) -> Iterator[Run]:
        """The newest first."""
        with self._lock:
            return iter([run for run, _ in reversed(self._runs.values())])

    def start(
        self,
        endpoint: Endpoint,
        selection: Selection,
        concurrency: int = DEFAULT_CONCURRENCY,
        plan: RunPlan = PLAIN_RUN,
    ) -> Run:
        pace = Pace(concurrency, most_per_second=_MOST_PER_SECOND)
        run = Run(self._store, endpoint, selection.items(self._store), pace, plan)
        who = run.endpoint.responder.responder_id
        thread = threading.Thread(target=lambda: asyncio.run(run.run()), name="seedui-run", daemon=True)
        with self._lock:
            if self._closed:
                raise SeeduiError("seedui is shutting down. Start the run again afterwards.")
            if who in self._runs and self._runs[who][0].progress.state == "running":
                raise SeeduiError(f"{run.name} is already running. Stop it first, or wait for it.")
            self._runs.pop(who, None)
            self._runs[who] = run, thread
            thread.start()
        return run

    def stop(self, responder_id: str, wait: float = math.inf) -> None:
        if found := self._runs.get(responder_id):
            found[0].stop(wait)

    def forget_failure(self, responder_id: str) -> None:
        """Drop a run that its endpoint ended, once that endpoint works or is set up anew."""
        with self._lock:
            if (found := self._runs.get(responder_id)) and found[0].progress.state == "ended":
                del self._runs[responder_id]

    def close(self) -> None:
        """Stop every run, and wait until what they have is stored."""
        with self._lock:
            self._closed = True
        for run, _ in self._runs.values():
            run.stop(SHUTDOWN_WAIT)
        for _, thread in self._runs.values():
            thread.join()
