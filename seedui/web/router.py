"""The front door. Every request meets an access rule here, whether its route is ours or Gradio's."""

from collections.abc import Awaitable, Callable, Container
from dataclasses import dataclass
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from seedui.errors import NotFound, SeeduiError, StorageError
from seedui.locales import Catalogue, Message, catalogue
from seedui.web import answer_routes, gradio_routes, live_model_routes, owner_routes
from seedui.web.access import Access
from seedui.web.calls import Call
from seedui.web.katex_route import KATEX, katex_file
from seedui.web.limits import Limit, RequestPacer
from seedui.web.site import Site
from seedui.web.tickets import IMAGES
from seedui.web.trials import TRIALS, Trial


@dataclass(frozen=True)
class Route:
    access: Access
    handle: Callable[[Call], Awaitable[Any]]
    can_wait: bool = False
    """A crowd asks for it all at once as a study opens, and answers must not queue behind them."""


_ANSWERING_ROUTES = {
    ("GET", "/api/v1/health"): Route(Access.ANYONE, answer_routes.health),
    ("GET", "/api/v1/study"): Route(Access.ANYONE, answer_routes.welcome, can_wait=True),
    ("POST", "/api/v1/join"): Route(Access.ANYONE, answer_routes.join, can_wait=True),
    # An image's name is sealed, so only someone who was given the item can ask for it.
    ("GET", IMAGES): Route(Access.ANYONE, answer_routes.image),
    ("GET", KATEX): Route(Access.ANYONE, katex_file),
    ("GET", "/api/v1/person"): Route(Access.PERSON, answer_routes.holder, can_wait=True),
    ("POST", "/api/v1/name"): Route(Access.PERSON, answer_routes.name),
    ("GET", "/api/v1/next"): Route(Access.PERSON, answer_routes.upcoming, can_wait=True),
    ("GET", "/api/v1/ticket"): Route(Access.PERSON, answer_routes.ticket),
    ("POST", "/api/v1/answers"): Route(Access.PERSON, answer_routes.answer),
    ("POST", "/api/v1/flags"): Route(Access.PERSON, answer_routes.flag),
    ("POST", "/api/v1/receipts"): Route(Access.PERSON, answer_routes.receipts),
    ("POST", "/api/v1/withdraw"): Route(Access.PERSON, answer_routes.withdraw),
}
"""Their refusals are in the study's language."""

ROUTES = _ANSWERING_ROUTES | {
    ("GET", "/owner"): Route(Access.ANYONE, owner_routes.owner_page),
    ("POST", "/api/v1/sign-in"): Route(Access.ANYONE, owner_routes.sign_in),
    ("POST", "/api/v1/sign-out"): Route(Access.ANYONE, owner_routes.sign_out),
    ("POST", "/api/v1/actions"): Route(Access.OWNER, owner_routes.act),
    ("POST", "/api/v1/live-model/ask"): Route(Access.OWNER, live_model_routes.ask),
    ("POST", "/api/v1/live-model/outcome"): Route(Access.OWNER, live_model_routes.outcome),
    ("GET", "/api/v1/study-form"): Route(Access.OWNER, owner_routes.form_of_study),
    ("GET", "/api/v1/news"): Route(Access.BROWSE, owner_routes.news),
    ("GET", "/api/v1/responses.csv"): Route(Access.OWNER, owner_routes.responses),
    ("GET", "/api/v1/errata.csv"): Route(Access.OWNER, owner_routes.errata),
    ("GET", "/api/v1/payments.csv"): Route(Access.OWNER, owner_routes.payments),
    ("GET", "/api/v1/prolific/approvals.txt"): Route(Access.OWNER, owner_routes.approvals),
    ("GET", "/api/v1/prolific/bonuses.txt"): Route(Access.OWNER, owner_routes.bonuses),
    ("GET", "/api/v1/background.csv"): Route(Access.OWNER, owner_routes.background),
    **{("GET", f"/api/v1/{name}"): Route(Access.OWNER, each) for name, each in owner_routes.HANDLERS.items()},
}


def _route_key(request: Request) -> tuple[str, str]:
    path = request.scope["path"]
    return request.method, next((each for each in (IMAGES, KATEX) if path.startswith(each)), path)


class Router:
    """Our routes are served ahead of Gradio, whose middleware would cost more than they do."""

    def __init__(
        self,
        site: Site,
        gradio: ASGIApp,
        study_page: Callable[[Site, Request], Response],
        event_ids: Container[int] = (),
    ) -> None:
        self._event_ids = event_ids
        self._site, self._gradio, self._study_page = site, gradio, study_page
        # A classroom or a Space's proxy puts everyone behind one address, so only joins count by address.
        self._requests = Limit(burst=1000, per_second=300, message=Message("refusal.too_many_requests"))
        self._joins = Limit(burst=1500, per_second=5, message=Message("refusal.too_many_joining"))
        self._sign_ins = Limit(burst=10, per_second=0.2, message="Too many tries. Wait a few seconds.")
        self._pacer = RequestPacer(per_turn=4)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._gradio(scope, receive, send)
        elif scope["type"] == "http":
            root = self._site.options.root_path
            if root and (scope["path"] + "/").startswith(root + "/"):
                scope["path"] = scope["path"].removeprefix(root) or "/"
            request, site = Request(scope, receive), self._site
            try:
                if scope["path"].startswith(TRIALS):
                    site = self._enter_trial(request)
                app = await self._respond(site, request)
            except ClientDisconnect:
                return
            except SeeduiError as error:
                app = self._refusal(error, self._words_for(site, request))
            if isinstance(app, Response):
                app.headers.setdefault("cache-control", "no-store")
                app.raw_headers.append((b"x-content-type-options", b"nosniff"))
            await app(scope, receive, send)

    def _enter_trial(self, request: Request) -> Site:
        """A trial has the annotators' page and their routes, under its own address, and nothing else."""
        code, _, rest = request.scope["path"].removeprefix(TRIALS).partition("/")
        site = Trial.of(self._site).site_at(code)
        request.scope.update(path=f"/{rest}", trial_path=TRIALS + code)
        if (rest or "owner" in request.query_params) and _route_key(request) not in _ANSWERING_ROUTES:
            raise NotFound("A trial has only the annotators' pages.")
        return site

    async def _respond(self, site: Site, request: Request) -> ASGIApp:
        path = request.scope["path"]
        address = request.client.host if request.client else ""
        route = ROUTES.get(_route_key(request))
        if route and route.can_wait:
            await self._pacer.wait()
        viewer = site.access.viewer(request.headers)
        if not route:
            if site.study and path == "/" and "owner" not in request.query_params:
                return self._study_page(site, request)
            return await gradio_routes.let_in(self._gradio, self._event_ids, site, request, viewer)
        site.access.require(viewer, route.access)
        if route.handle is answer_routes.join:
            self._joins.spend(address)
        elif route.handle is owner_routes.sign_in:
            self._sign_ins.spend(address)
        elif viewer.person:
            self._requests.spend(viewer.person.responder_id)
        reply = await route.handle(Call(site, request, viewer))
        if route.handle is owner_routes.sign_in:
            self._sign_ins.forgive(address)
        return reply if isinstance(reply, Response) else JSONResponse(reply)

    def _words_for(self, site: Site, request: Request) -> Catalogue:
        if _route_key(request) not in _ANSWERING_ROUTES:
            return catalogue()
        return site.words_for(site.access.person(request.headers))

    def _refusal(self, error: SeeduiError, words: Catalogue) -> Response:
        said = next(iter(error.args), None)
        if isinstance(error, StorageError):
            # The cause names the server's paths, which are the owner's business.
            self._site.warn_once(str(error))
            said = Message("refusal.cannot_save")
        if isinstance(said, Message):
            body = {"detail": said.worded(words)}
        elif words.is_english:
            body = {"detail": str(error)}
        else:
            # Written for a programmer. A page gets here by a mangled link or a fault of ours.
            body = {"detail": words("refusal.other"), "cause": str(error)}
        headers = {"retry-after": "1"} if error.status in (429, 503) else None
        return JSONResponse(body | {"code": error.code} if error.code else body, error.status, headers)
