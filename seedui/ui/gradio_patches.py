"""Where Gradio has no setting for what the pages need. These reach into its pinned version."""

import re
import sys
from functools import partial
from pathlib import Path

import gradio as gr
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

_ASSETS = Path(gr.__file__).parent / "templates/frontend/assets"
_NEXT_TICK_OF_TIMER = re.compile(r"(?<=\)/1e3\)),\w+&&\w+\(\)")


def replaced_scripts() -> list[BaseRoute]:
    """Routes to put ahead of Gradio's own."""
    # Its page loads this one whatever the settings. With no answer from it, a host resizes no frame.
    scripts = {"/static/js/iframeResizer.contentWindow.min.js": ""}
    # It never stops the timer of its loading screen, which then keeps the browser drawing for good.
    # No page here shows one of its timers.
    for path in _ASSETS.glob("statustracker-*.js"):
        scripts[f"/assets/{path.name}"] = _NEXT_TICK_OF_TIMER.sub("", path.read_text(encoding="utf-8"))
    return [Route(path, partial(_script, text)) for path, text in scripts.items()]


async def _script(text: str, request: Request) -> Response:
    """A new one each time, since compressing it changes its headers."""
    return Response(text, media_type="text/javascript")


def rest_when_idle(pages: gr.Blocks) -> None:
    """Its queue looks for work a thousand times a second, and after each event has pandas sum up all
    those before it, for a monitoring page that is off here."""
    queue = pages._queue
    queue.sleep_when_free, queue.progress_update_sleep_when_free = 0.02, 1
    queue.ANAYLTICS_CACHE_FREQUENCY = sys.maxsize  # Gradio's spelling.
