"""Which requests may reach Gradio."""

import json
import re
from collections.abc import Container
from typing import Any

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seedui.errors import NotAllowed, NotFound, SeeduiError
from seedui.web.access import Access, Viewer
from seedui.web.calls import read_body
from seedui.web.site import Site

# Gradio's other routes are shut, its file server and proxy among them. The open ones hold no data:
# that comes from events, each of which has a rule of its own.
GRADIO_ROUTES = {
    re.compile(r"/(config/?|theme\.css|favicon\.ico|manifest\.json|robots\.txt)?"): Access.ANYONE,
    re.compile(r"/(assets|static|svelte)/.+"): Access.ANYONE,
    re.compile(r"/gradio_api/(info/?|app_id/?|cancel|queue/(join|data)|heartbeat/[\w-]+)"): Access.ANYONE,
    re.compile(r"/gradio_api/upload(_progress)?"): Access.OWNER,
}


class PageOutdated(SeeduiError):
    status = 409


def rule_for(path: str) -> Access | None:
    return next((access for form, access in GRADIO_ROUTES.items() if form.fullmatch(path)), None)


async def let_in(
    gradio: ASGIApp, event_ids: Container[int], site: Site, request: Request, viewer: Viewer
) -> ASGIApp:
    if not (access := rule_for(path := request.scope["path"])):
        raise NotFound(f"There is no {request.method} route here.")
    site.access.require(viewer, access)
    if request.method != "POST" or access is Access.OWNER:
        return gradio
    body = await (request.body() if viewer.owner else read_body(request))
    try:
        sent = json.loads(body, object_hook=None if viewer.owner else _refuse_file)
    except (ValueError, RecursionError) as error:
        raise SeeduiError("The body must be JSON.") from error
    if path.endswith("/queue/join"):
        if request.headers.get("x-seedui-start", site.start_id) != site.start_id:
            raise PageOutdated("The app was restarted since this page was opened. Reload it.")
        # Gradio looks the number up unchecked.
        number = sent.get("fn_index") if isinstance(sent, dict) else None
        if not isinstance(number, int) or number not in event_ids:
            raise NotFound("This page has no such event. Reload it.")
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def with_body(scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await gradio(scope, receive_again, send)

    return with_body


def _refuse_file(value: dict[str, Any]) -> dict[str, Any]:
    """Gradio fetches any `path` among an event's inputs, a URL too, before the event's rule is asked."""
    if "path" in value:
        raise NotAllowed("Only the owner can send files.")
    return value
