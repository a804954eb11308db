"""Group commit: the writes that queue up while one commit reaches the disk share the next."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from seedui.errors import StorageError
from seedui.store.change import Change

T = TypeVar("T")
Job = tuple[Callable[[Change], Any], Future]


class Batcher:
    def __init__(self, write: Callable[[], AbstractContextManager[Change]]) -> None:
        self._write = write
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="seedui-writer", daemon=True)
        self._thread.start()

    def submit(self, work: Callable[[Change], T]) -> Future[T]:
        if self._closed:
            raise StorageError("seedui is shutting down. Try again in a moment.")
        future: Future[T] = Future()
        self._jobs.put((work, future))
        return future

    def close(self) -> None:
        self._closed = True
        self._jobs.put(None)
        self._thread.join()

    def _run(self) -> None:
        while True:
            waiting = [self._jobs.get()]
            while not self._jobs.empty():
                waiting.append(self._jobs.get())
            if jobs := [job for job in waiting if job and job[1].set_running_or_notify_cancel()]:
                self._commit(jobs)
            if None in waiting:
                return

    def _commit(self, jobs: list[Job]) -> None:
        results = []
        try:
            with self._write() as change:
                for work, future in jobs:
                    try:
                        results.append((future, work(change)))
                    except Exception as refusal:
                        future.set_exception(refusal)
        except Exception as failure:
            for _, future in jobs:
                if not future.done():
                    future.set_exception(failure)
        else:
            for future, result in results:
                future.set_result(result)
