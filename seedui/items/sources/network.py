"""Finding out whether a host will serve a file: soon with no network, patiently with a slow one."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TYPE_CHECKING, Generic, TypeVar

from seedui.errors import SeeduiError

if TYPE_CHECKING:
    from httpx2 import Response

T = TypeVar("T")

CONNECT_SECONDS = 6.0
"""To find a host and connect to it. A resolver takes 5 to pass over a dead name server."""
REPLY_SECONDS = 30.0
GATED = "it is gated: accept its terms on the Hub, and set HF_TOKEN"


class Unreachable(SeeduiError):
    """One copy can't be had. The message is the cause alone. Waiting won't mend a `lasting` one."""

    def __init__(self, cause: str, *, lasting: bool = False) -> None:
        super().__init__(cause)
        self.lasting = lasting


class Probe(threading.Thread, Generic[T]):
    """The first requests to a host, begun at once. In a thread, as no socket timeout covers DNS."""

    def __init__(self, call: Callable[[], T], host: str, *, hurried: bool) -> None:
        super().__init__(daemon=True)
        self._call, self._host = call, host
        self._outcome: Future[T] = Future()
        self._seconds = CONNECT_SECONDS if hurried else REPLY_SECONDS
        self.connected = threading.Event()
        self._offline = os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE")
        if not self._offline:
            from huggingface_hub import get_session

            # On a busy machine this takes seconds, which must not count as the host's silence.
            get_session()
        self._deadline = time.monotonic() + self._seconds
        self.start()

    def run(self) -> None:
        try:
            if self._offline:
                raise Unreachable("it is not downloaded, and HF_HUB_OFFLINE is set", lasting=True)
            self._outcome.set_result(self._call())
        except Exception as error:
            self._outcome.set_exception(error)
        self.connected.set()

    def result(self) -> T:
        if not self.connected.wait(max(0, self._deadline - time.monotonic())):
            raise Unreachable(f"{host_name(self._host)} could not be reached in {self._seconds:g} seconds")
        return self._outcome.result()


@contextmanager
def get(url: str, headers: Mapping[str, str] | None = None) -> Iterator["Response"]:
    """A streamed reply, by the Hub's client: its proxy, its certificates, and its waits after 429 or 5xx."""
    import httpx2
    from huggingface_hub.utils import hf_raise_for_status, http_stream_backoff

    def trace(event: str, _: object) -> None:
        if "send_request_headers" in event and isinstance(probe := threading.current_thread(), Probe):
            probe.connected.set()

    try:
        with http_stream_backoff(
            "GET",
            url,
            headers=headers,
            timeout=REPLY_SECONDS,
            max_retries=3,
            # Not a failure to connect, which is what having no network looks like.
            retry_on_exceptions=(httpx2.ReadError, httpx2.RemoteProtocolError),
            extensions={"trace": trace},
        ) as reply:
            hf_raise_for_status(reply)
            yield reply
    except httpx2.TimeoutException as error:
        raise Unreachable(f"{host_name(url)} gave no answer in {REPLY_SECONDS:g} seconds") from error
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise failure(url, error) from error


def touch(url: str, headers: Mapping[str, str] | None = None) -> None:
    """Fetch a file's start from the storage host that it redirects to, which a firewall may block."""
    with get(url, {**(headers or {}), "Range": "bytes=0-0"}) as reply:
        if "text/html" in reply.headers.get("content-type", ""):
            raise Unreachable(f"{host_name(url)} sent a web page in place of the data")
        next(reply.iter_raw(), None)


def failure(url: str, error: BaseException) -> Unreachable:
    """Without the URL, which may hold a password or a signature."""
    from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError, RevisionNotFoundError

    for kind, cause in (
        (GatedRepoError, GATED),
        (RepositoryNotFoundError, "the Hub has no such dataset (a private one needs HF_TOKEN)"),
        (RevisionNotFoundError, "it has no such revision"),
    ):
        if any(isinstance(each, kind) for each in _with_causes(error)):
            return Unreachable(cause, lasting=True)
    if status := getattr(getattr(error, "response", None), "status_code", None):
        lasting = status < 500 and status not in (408, 429)
        return Unreachable(f"{host_name(url)} answered {status}", lasting=lasting)
    cause = re.sub(r"\w+://\S+", "its address", str(error).strip().partition("\n")[0]) or type(error).__name__
    return Unreachable(f"the download from {host_name(url)} failed ({cause})")


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    """The Hub's file system wraps its errors in Python's own."""
    while error:
        yield error
        error = error.__cause__


def host_name(url: str) -> str:
    return url.split("://")[-1].partition("/")[0].rpartition("@")[2]
