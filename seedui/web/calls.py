"""A request as the routes see it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError
from starlette.requests import Request

from seedui.errors import SeeduiError
from seedui.locales import Catalogue
from seedui.store import Change, Responder
from seedui.study.people import joining
from seedui.web.access import Viewer
from seedui.web.site import Site

T = TypeVar("T")
Body = TypeVar("Body", bound=BaseModel)

_MOST_BYTES = 128 * 1024


async def read_body(request: Request) -> bytes:
    raw = b""
    async for chunk in request.stream():
        raw += chunk
        if len(raw) > _MOST_BYTES:
            raise SeeduiError(f"The request is larger than {_MOST_BYTES // 1024} KB.")
    return raw


@dataclass(frozen=True)
class Call:
    site: Site
    request: Request
    viewer: Viewer

    @property
    def person(self) -> Responder:
        assert self.viewer.person, "the route's rule must be Access.PERSON"
        return self.viewer.person

    @property
    def words(self) -> Catalogue:
        return self.site.words_for(self.viewer.person)

    @property
    def root(self) -> str:
        """The path that a proxy serves the app under, with no slash at its end."""
        request = self.request
        root = self.site.options.root_path or request.headers.get("x-forwarded-prefix", "")
        return root.rstrip("/") + request.scope.get("trial_path", "")

    def link(self, token: str) -> str:
        headers = self.request.headers
        scheme = headers.get("x-forwarded-proto", self.request.scope["scheme"]).split(",")[0].strip()
        host = (headers.get("x-forwarded-host") or headers.get("host", "localhost")).split(",")[0].strip()
        return f"{scheme}://{host}{self.root}/?{urlencode({'t': token})}"

    async def body(self, form: type[Body]) -> Body:
        try:
            # A ruling lists every answer that its item was given.
            raw = await (self.request.body() if self.viewer.owner else read_body(self.request))
            return form.model_validate_json(raw)
        except ValidationError as error:
            problem = error.errors()[0]
            raise SeeduiError(
                f"{'.'.join(map(str, problem['loc'])) or 'The body'}: {problem['msg']}."
            ) from error

    async def commit(self, work: Callable[[Change], T], *, can_wait: bool = False) -> T:
        """Run `work` in one of the store's transactions, and wait until that is on disk."""
        if self.site.store.has_slow_scores:
            await asyncio.to_thread(self.site.store.prepare_scores)
        return await asyncio.wrap_future(self.site.store.submit(work, can_wait=can_wait))

    async def as_person(self, work: Callable[[Change], T]) -> T:
        def admitted(change: Change) -> T:
            joining.admit(change, self.person, owner=self.viewer.owner)
            return work(change)

        return await self.commit(admitted)
