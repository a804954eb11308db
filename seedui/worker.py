"""An object that lives in a second process, where its work can't hold up this one's threads.

`multiprocessing` would import the main script again in the child, and so start a second app from any script
that has no guard. This starts a new interpreter on this module alone, in the same way on every system.
"""

import gc
import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import IO, Concatenate, Generic, ParamSpec, TypeVar

from seedui.errors import SeeduiError

log = logging.getLogger(__name__)

Resident = TypeVar("Resident")
P = ParamSpec("P")
T = TypeVar("T")

_PIPE_CLOSED = (OSError, EOFError, pickle.UnpicklingError)
_NICENESS = 5
TIME_LIMITS = (60.0, 600.0)
"""The seconds for a call, and for its second try in a new process: the work may just be long."""


class Worker(Generic[Resident]):
    """Starts at the first call, starts again if it has died or hangs, and ends when this process does.

    Whatever goes either way is pickled, so a function must be one that the child can import.
    """

    def __init__(self, make: Callable[[], Resident], job: str = "computes the figures") -> None:
        self._make = make
        self._job = job
        self._calling = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def call(self, work: Callable[Concatenate[Resident, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """`work(resident, ...)`, one call at a time. It must be safe to run twice."""
        request = pickle.dumps((work, args, kwargs))
        with self._calling:
            for seconds in TIME_LIMITS:
                if self._closed:
                    raise SeeduiError("seedui is shutting down. Try again in a moment.")
                due = time.monotonic() + seconds
                try:
                    result, error = self._exchange(request, seconds)
                except _PIPE_CLOSED as cause:
                    ending = self._stop() or str(cause)
                    if time.monotonic() >= due:
                        ending = f"no reply in {seconds:g} seconds"
                    if not self._closed:
                        log.warning("The process that %s stopped (%s).", self._job, ending)
                    continue
                if error:
                    raise error
                return result
        raise SeeduiError(
            f"The process that {self._job} stopped twice ({ending}), perhaps for lack of memory. "
            "Answers are still saved. Free some memory, or run `seedui report`."
        )

    def close(self) -> None:
        self._closed = True
        if process := self._process:
            process.kill()
        with self._calling:
            self._stop()

    def _exchange(self, request: bytes, seconds: float) -> tuple:
        messages = [request] if self._process else [pickle.dumps(self._make), request]
        process = self._process = self._process or _start()
        assert process.stdin and process.stdout
        # Its end closes both pipes, whichever this thread is waiting on.
        timer = threading.Timer(seconds, process.kill)
        timer.daemon = True
        timer.start()
        try:
            for message in messages:
                pickle.dump(message, process.stdin)
            process.stdin.flush()
            return pickle.loads(pickle.load(process.stdout))
        finally:
            timer.cancel()

    def _stop(self) -> str:
        """Says how the process ended, if there was one."""
        process, self._process = self._process, None
        if not process:
            return ""
        # Leaving the block closes the pipes, which may hold bytes that no one will read now.
        with suppress(OSError), process:
            process.kill()
        return f"exit code {process.returncode}"


def _start() -> subprocess.Popen[bytes]:
    # The same modules as here, however this process found them. One core is left to the app.
    added = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", "-m", __name__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | added)


def _listen(pipe: IO[bytes], requests: queue.SimpleQueue[bytes]) -> None:
    """The system closes the pipe however the app ends, and this thread sees it in the middle of any work."""
    with suppress(*_PIPE_CLOSED):
        while True:
            requests.put(pickle.load(pipe))
    os._exit(0)


def _serve() -> None:
    # Ctrl-C reaches the whole process group, and the app ends its worker itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(_NICENESS)
    # A record is many objects with no cycles, and the usual threshold has them searched again and again.
    gc.set_threshold(100_000)
    # Off the standard streams: a stray print would corrupt a reply, and on Windows loading NumPy can hang
    # while a thread reads stdin.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    resident = cache(pickle.loads(requests.get()))
    while True:
        work, args, kwargs = pickle.loads(requests.get())
        try:
            reply = pickle.dumps((work(resident(), *args, **kwargs), None))
        except Exception as error:
            error.add_note(f"In the worker process:\n{traceback.format_exc()}")
            reply = pickle.dumps((None, error))
        pickle.dump(reply, outgoing)
        outgoing.flush()


if __name__ == "__main__":
    _serve()
