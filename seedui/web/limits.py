"""Rate limits, and the pace at which a crowd is let in."""

import asyncio
import time

from seedui.errors import TooMany
from seedui.locales import Message

_MOST_CALLERS = 20_000


class Limit:
    """A token bucket for each caller. Use it from one thread."""

    def __init__(self, *, burst: float, per_second: float, message: str | Message) -> None:
        self._burst, self._per_second, self._message = burst, per_second, message
        self._buckets: dict[str, tuple[float, float]] = {}

    def spend(self, caller: str) -> None:
        now = time.monotonic()
        left, then = self._buckets.pop(caller, (self._burst, now))
        left = min(self._burst, left + (now - then) * self._per_second)
        self._buckets[caller] = (left - 1 if left >= 1 else left, now)
        if len(self._buckets) > _MOST_CALLERS:
            del self._buckets[next(iter(self._buckets))]
        if left < 1:
            raise TooMany(self._message)

    def forgive(self, caller: str) -> None:
        self._buckets.pop(caller, None)


class RequestPacer:
    """Lets a few requests by on each turn of the event loop, so that others are read in between.

    Nothing is held once a request is through, so a slow one delays nobody.
    """

    def __init__(self, per_turn: int) -> None:
        self._places = asyncio.Semaphore(per_turn)

    async def wait(self) -> None:
        async with self._places:
            await asyncio.sleep(0)
