"""Keeping the second round's ranking up to date, without holding up an answer."""

import asyncio
import logging
import time

from seedui.analysis.figures import Figures
from seedui.analysis.live import LiveFigures
from seedui.review.doubt import uncertainty
from seedui.store import Store
from seedui.study.assignment.follow_up import FollowUp
from seedui.study.study import Study

log = logging.getLogger(__name__)

REST_PER_WORK = 10
"""After a ranking the next waits this many times as long as it took."""


def _ranking(figures: Figures) -> tuple[dict[str, float], int]:
    return uncertainty(figures), figures.seq


def rerank(store: Store, follow_up: FollowUp, live: LiveFigures | None = None) -> None:
    """Rank anew, if the round is on and the record has changed. The fit holds no lock."""
    with store.read() as ledger:
        follow_up.follow(ledger, time.time())
        due = follow_up.is_running and ledger.seq != follow_up.ranked_at
    if due:
        follow_up.rank(*(live.ask_now(_ranking) if live else _ranking(Figures(store.snapshot()))))


class Reranker:
    def __init__(self, store: Store, study: Study, live: LiveFigures) -> None:
        self._store, self._study, self._live = store, study, live
        self._job: asyncio.Task | None = None
        self._due = 0.0

    async def refresh(self) -> None:
        """Start a ranking if one is due. Only the first is waited for, as no earlier order can stand in."""
        if not self._study.follow_up.wanted:
            return
        if (not self._job or self._job.done()) and time.monotonic() >= self._due:
            self._job = asyncio.create_task(asyncio.to_thread(self._work))
        if self._job and not self._job.done() and not self._study.follow_up.ranked_at:
            await asyncio.shield(self._job)

    def _work(self) -> None:
        first, started = not self._study.follow_up.ranked_at, time.monotonic()
        try:
            # Someone waits for the first, and must not wait for a worker process to start too.
            rerank(self._store, self._study.follow_up, None if first else self._live)
        except Exception:
            log.exception("The second round's items could not be ranked, so their last order stands.")
        if not first:
            self._due = time.monotonic() + REST_PER_WORK * (time.monotonic() - started)
