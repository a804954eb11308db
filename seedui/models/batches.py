"""Many calls to one endpoint, which can be watched and stopped: a model's run, or a judge's."""

import asyncio
import logging
import math
import threading
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, Literal, TypeVar

from seedui.errors import SeeduiError
from seedui.models import request
from seedui.models.client import Client, Completion
from seedui.models.endpoints import Endpoint
from seedui.models.faults import Cause, Fault
from seedui.models.retry import Pace, Retrier, Stopped

log = logging.getLogger(__name__)
Call = TypeVar("Call")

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
MOST_PER_SECOND = 40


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

    def summary(self, accuracy: str = "", done: str = "answered") -> str:
        parts = [f"{self.answered:,} of {self.total:,} {done}"]
        if accuracy:
            parts.append(f"{accuracy} correct" + (" in the plain run" if self.has_variants else ""))
        if self.failed:
            parts.append(f"{self.failed:,} failed")
        if tokens := self.input_tokens + self.output_tokens:
            parts.append(f"{tokens:,} tokens")
        if (left := self.seconds_left) is not None:
            parts.append(f"{left / 60:.0f} min left" if left >= 90 else f"{left:.0f} s left")
        return ", ".join(parts)


class CallBatch(ABC, Generic[Call]):
    """`progress` and `stop` may be used from any thread. A subclass sets `progress` and `_todo`."""

    _ALL_REFUSED = "It has refused every call: check the settings."
    name: str
    progress: RunProgress
    _todo: Sequence[Call]

    def __init__(self, endpoint: Endpoint, pace: Pace) -> None:
        if not 1 <= pace.concurrency <= MOST_CONCURRENCY:
            raise SeeduiError(f"The concurrency {pace.concurrency} is not from 1 to {MOST_CONCURRENCY}.")
        self.endpoint, self.pace = endpoint, pace
        self.ended_at = math.inf
        self._adjustments: request.Adjustments = {}
        self._has_worked = self._is_known = False
        self._failing: dict[str, str] = {}
        """The group of each subject that has failed since the last reply."""
        self._retrier = Retrier(pace)
        self._abandon_at = math.inf
        self._saving: set[asyncio.Task[None]] = set()

    @abstractmethod
    async def _message(self, client: Client, call: Call) -> request.Sendable:
        """What to send. It may raise a Fault."""

    @abstractmethod
    async def _save(self, client: Client, call: Call, result: Completion | Fault) -> None:
        """Store what came of the call, and `_count` it."""

    @abstractmethod
    def _subject(self, call: Call) -> tuple[str, str]:
        """What the call is about, and the group that one cause could fail with it, if there is one."""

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
                    self._update(started=time.monotonic())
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

    async def _work(self, client: Client, queue: Iterator[Call]) -> None:
        for call in queue:
            began = time.monotonic()
            result: Completion | Fault
            try:
                result = await self._retrier.call(partial(client.complete, await self._message(client, call)))
                self._has_worked = True
                self._failing.clear()
            except Stopped:
                return
            except Fault as fault:
                if self.progress.cause:
                    return
                self._blame(fault, call, began)
                # A mistyped key, model or URL should not leave a responder in the record for ever.
                if self.progress.cause and not self._is_known:
                    return
                result = fault
            self._is_known = True
            self._update(input_tokens=client.input_tokens, output_tokens=client.output_tokens)
            saving = asyncio.create_task(self._save(client, call, result))
            self._saving.add(saving)
            saving.add_done_callback(self._saving.discard)
            await asyncio.shield(saving)

    def _blame(self, fault: Fault, call: Call, began: float) -> None:
        """End the run where the fault is the endpoint's, and not this call's."""
        most = _FAILURES_TO_END.get(fault.cause)
        if fault.cause is Cause.FATAL:
            self._end(str(fault))
        elif fault.cause in (Cause.REFUSED, Cause.TOO_LARGE):
            if not self._has_worked and self._is_one_too_many(call, _REFUSALS_TO_END):
                self._end(f"{fault} {self._ALL_REFUSED}")
        elif most and self._retrier.replied_at < began and self._is_one_too_many(call, most):
            self._end(str(fault))

    def _is_one_too_many(self, call: Call, most: int) -> bool:
        subject, group = self._subject(call)
        self._failing[subject] = group or subject
        return len(set(self._failing.values())) >= most or len(self._failing) >= most * _ITEMS_PER_IMAGE

    def _count(self, error: str | None = None) -> None:
        now = self.progress
        if error is None:
            self._update(answered=now.answered + 1)
        else:
            self._update(failed=now.failed + 1, errors=now.errors + Counter([error]))

    def _note(self, note: str) -> None:
        if note not in self.progress.notes:
            log.warning("%s", note)
            self._update(notes=(*self.progress.notes, note))

    def _end(self, cause: str) -> None:
        self._update(cause=self.progress.cause or cause)
        self.stop()

    def _update(self, **changes: Any) -> None:
        self.progress = replace(self.progress, **changes)


Kind = TypeVar("Kind", bound=CallBatch[Any])


class BatchThreads(Generic[Kind]):
    """The latest batch of each model, each on a thread and an event loop of its own."""

    def __init__(self) -> None:
        self._runs: dict[str, tuple[Kind, threading.Thread]] = {}
        self._lock = threading.Lock()
        self._closed = False

    def __iter__(self) -> Iterator[Kind]:
        """The newest first."""
        with self._lock:
            return iter([run for run, _ in reversed(self._runs.values())])

    def launch(self, run: Kind) -> Kind:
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
