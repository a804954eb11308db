"""How many calls are in flight, and when a failed one is sent again: the one policy of all callers."""

import asyncio
import math
import random
import threading
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from seedui.models.client import Completion
from seedui.models.faults import Cause, Fault

DEFAULT_CONCURRENCY = 8

# The waits between nine tries add up to over a minute, which outlasts a limit by the minute.
_TRIES = {Cause.THROTTLED: 9, Cause.SERVER: 5, Cause.UNREACHABLE: 5, Cause.TIMEOUT: 2}
_TRIES_IF_NEVER_UP = 3


class _Throttle:
    """The limit on calls in flight: halved when the endpoint throttles, and raised again by successes."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.in_flight = 0
        self._limit = float(most)
        self._lowered_at = 0.0
        self._paused_until = 0.0
        self._waiting: deque[asyncio.Future[None]] = deque()

    @property
    def limit(self) -> int:
        return int(self._limit)

    async def __aenter__(self) -> None:
        while True:
            if (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            elif self.in_flight >= self.limit:
                self._waiting.append(turn := asyncio.get_running_loop().create_future())
                await turn
            else:
                self.in_flight += 1
                return

    async def __aexit__(self, *_: object) -> None:
        self.in_flight -= 1
        for _turn in range(min(self.limit - self.in_flight, len(self._waiting))):
            if not (turn := self._waiting.popleft()).done():
                turn.set_result(None)

    def succeeded(self) -> None:
        self._limit = min(self._limit + 1 / self._limit, self.most)

    def throttled(self, sent_at: float, wait: float) -> None:
        """Calls that were already out when the limit was lowered do not lower it again."""
        now = time.monotonic()
        self._paused_until = max(self._paused_until, now + wait)
        if sent_at >= self._lowered_at:
            self._limit, self._lowered_at = max(self._limit / 2, 1), now


@dataclass(frozen=True)
class Pace:
    concurrency: int = DEFAULT_CONCURRENCY
    first_wait: float = 0.5
    """Before the first retry. It doubles each time, up to 32 times this."""
    most_per_second: float | None = None
    patience: float = math.inf
    """No retry starts later than this many seconds after the first try."""


class Stopped(Exception):
    """The call was not sent, or not sent again."""


class Retrier:
    """Calls that share one also share its limits, and slow down together."""

    def __init__(self, pace: Pace) -> None:
        self.pace = pace
        self.throttle = _Throttle(pace.concurrency)
        self.stopping = threading.Event()
        self.replied_at = 0.0
        self._next_start = 0.0

    async def call(self, send: Callable[[], Awaitable[Completion]]) -> Completion:
        """Raises the last Fault once the tries are used up, and Stopped once `stopping` is set."""
        tries, give_up_at = 0, time.monotonic() + self.pace.patience
        while True:
            tries += 1
            try:
                return await self._try(send)
            except Fault as fault:
                never_up = fault.cause is Cause.UNREACHABLE and not self.replied_at
                most = _TRIES_IF_NEVER_UP if never_up else _TRIES.get(fault.cause, 1)
                wait = self.pace.first_wait * min(2 ** (tries - 1), 32) * random.uniform(1, 1.25)
                if tries >= most or time.monotonic() + max(wait, fault.wait or 0) > give_up_at:
                    raise
            await asyncio.sleep(wait)

    async def _try(self, send: Callable[[], Awaitable[Completion]]) -> Completion:
        if rate := self.pace.most_per_second:
            now = time.monotonic()
            self._next_start = max(self._next_start + 1 / rate, now)
            await asyncio.sleep(self._next_start - now)
        async with self.throttle:
            if self.stopping.is_set():
                raise Stopped
            sent_at = time.monotonic()
            try:
                completion = await send()
            except Fault as fault:
                if fault.cause is Cause.THROTTLED or (fault.cause is Cause.SERVER and fault.wait is not None):
                    self.throttle.throttled(sent_at, fault.wait or 0)
                raise
            self.throttle.succeeded()
            self.replied_at = time.monotonic()
            return completion
