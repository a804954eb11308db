"""Serving the app until the owner stops it."""

import ctypes
import platform
import secrets
import signal
import socket
import sys
from collections.abc import Callable

import uvicorn
from gradio import networking

from seedui.errors import SeeduiError
from seedui.ui.app import build_app
from seedui.web.site import Site

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8


def _return_freed_memory() -> None:
    """glibc gives each thread a heap that keeps freed images' space. One heap will do under the GIL."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, 128 * 1024)


def run(site: Site, listener: socket.socket, ready: Callable[[], None]) -> None:
    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            ready()

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            # A page holds streams that never end, and uvicorn prints a traceback for each that it cancels.
            for connection in list(self.server_state.connections):
                if "/gradio_api/" in (getattr(connection, "scope", None) or {}).get("path", ""):
                    connection.transport.close()
            await super().shutdown(sockets)

    _return_freed_memory()
    # A commit lets go of the interpreter a dozen times. By default it waits 5 ms to get it back from a busy
    # event loop, each time.
    sys.setswitchinterval(0.001)
    config = uvicorn.Config(
        build_app(site),
        # Links hold tokens, so requests are not logged.
        access_log=False,
        log_level="warning",
        # Limits count by the real peer, which no header can change.
        proxy_headers=False,
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=1,
    )
    # uvicorn raises the signal again once it has stopped. It must unwind, so that the last backup is written.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        Server(config).run([listener])
    except KeyboardInterrupt:
        return


def share(port: int) -> str:
    """A public URL that Gradio's servers forward to this port."""
    try:
        address = networking.setup_tunnel("127.0.0.1", port, secrets.token_urlsafe(32), None, None)
    except Exception as error:
        raise SeeduiError(
            f"Gradio's servers gave no public link: {error} Try again, or do without --share."
        ) from error
    return address.replace("http://", "https://", 1)
