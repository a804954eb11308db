"""Where Gradio has no setting for what the pages need. These reach into its pinned version."""

import re
import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import gradio as gr
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

_ASSETS = Path(gr.__file__).parent / "templates/frontend/assets"
EDITS = (
    # It never stops the timer of its loading screen, which then keeps the browser drawing for good.
    ("statustracker-*.js", r"(?<=\)/1e3\)),\w+&&\w+\(\)", ""),
    # At each step of an event it copies every component that any event has used, to give it its progress.
    (
        "core-*.js",
        r"async update_state\(\w+,(\w+),(\w+)=!0\)\{",
        r"\g<0>if(!\2&&`loading_status`in \1)return;",
    ),
)
"""Its scripts, each with a pattern and what replaces that. No page here shows its timers or its progress."""


def edited(files: str, pattern: str, replacement: str) -> dict[str, str]:
    """The scripts that have the pattern, by address."""
    texts = {f"/assets/{path.name}": path.read_text(encoding="utf-8") for path in _ASSETS.glob(files)}
    return {
        path: re.sub(pattern, replacement, text) for path, text in texts.items() if re.search(pattern, text)
    }


def replaced_scripts() -> list[BaseRoute]:
    """Routes to put ahead of Gradio's own."""
    # Its page loads this one whatever the settings. With no answer from it, a host resizes no frame.
    scripts = {"/static/js/iframeResizer.contentWindow.min.js": ""}
    for edit in EDITS:
        scripts |= edited(*edit)
    return [Route(path, partial(_script, text)) for path, text in scripts.items()]


async def _script(text: str, request: Request) -> Response:
    """A new one each time, since compressing it changes its headers."""
    return Response(text, media_type="text/javascript", headers={"Cache-Control": "max-age=86400"})


def rest_when_idle(pages: gr.Blocks) -> None:
    """Its queue looks for work a thousand times a second, and after each event has pandas sum up all
    those before it, for a monitoring page that is off here."""
    queue = pages._queue
    queue.sleep_when_free, queue.progress_update_sleep_when_free = 0.02, 1
    queue.ANAYLTICS_CACHE_FREQUENCY = sys.maxsize  # Gradio's spelling.


def leave_pyplot_alone() -> None:
    """Each event sets Matplotlib's backend, so the first would load pyplot while every request waits."""
    vars(gr.utils)["MatplotlibBackendMananger"] = nullcontext  # Gradio's spelling.
