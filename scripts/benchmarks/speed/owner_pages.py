"""What the owner's pages cost the app. Their events go through Gradio's queue, as a browser sends them."""

import json
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp

from scripts.benchmarks.speed.apps import PASSWORD, App
from scripts.benchmarks.speed.loads import Annotator, with_session

_TIMES = 50


@dataclass(frozen=True)
class PageCost:
    """Means. The time is processor time, in the app's own process."""

    milliseconds: float
    kilobytes: float


class _Owner:
    def __init__(self, app: App, session: aiohttp.ClientSession) -> None:
        self._app, self._session = app, session
        self._name = {"session_hash": secrets.token_hex(6)}
        self.costs: list[PageCost] = []

    async def sign_in(self) -> None:
        signed_in = await Annotator(self._session).call("sign-in", {"password": PASSWORD})
        self._headers = {"x-seedui-owner": signed_in["owner_token"]}
        async with self._session.get("/config") as reply:
            self.events = (await reply.json())["dependencies"]

    def event(self, name: str, inputs: int) -> dict[str, Any]:
        named = (each for each in self.events if each["api_name"].rstrip("_0123456789") == name)
        return next(each for each in named if len(each["inputs"]) == inputs)

    async def send(self, event: dict[str, Any], data: list, event_data: object = None) -> list:
        body = {"data": data, "event_data": event_data, "fn_index": event["id"], **self._name}
        before = self._seconds()
        async with self._session.post("/gradio_api/queue/join", json=body, headers=self._headers) as reply:
            await reply.read()
        async with self._session.get("/gradio_api/queue/data", params=self._name) as stream:
            sent = await stream.read()
        self.costs.append(PageCost((self._seconds() - before) * 1000, len(sent) / 1000))
        messages = (json.loads(line[5:]) for line in sent.splitlines() if line.startswith(b"data:"))
        done = next(each for each in messages if each["msg"] == "process_completed")
        if not done["success"]:
            raise RuntimeError(f"The event {event['api_name']} failed: {done}")
        return done["output"]["data"]

    async def upload(self, path: Path) -> dict[str, Any]:
        with path.open("rb") as file:
            sent = {"files": file}
            async with self._session.post("/gradio_api/upload", data=sent, headers=self._headers) as reply:
                return {"path": (await reply.json())[0], "meta": {"_type": "gradio.FileData"}}

    def latest_cost(self) -> PageCost:
        costs = self.costs[-_TIMES:]
        return PageCost(
            sum(each.milliseconds for each in costs) / _TIMES, sum(each.kilobytes for each in costs) / _TIMES
        )

    def _seconds(self) -> float:
        return sum(self._app.process.cpu_times()[:2])


def compare_step(app: App) -> PageCost:
    """Next, with the votes and two models in the columns. An answer arrives before each step."""

    async def work(session: aiohttp.ClientSession) -> PageCost:
        owner, annotator = _Owner(app, session), Annotator(session)
        await owner.sign_in()
        *_, columns = await owner.send(owner.event("offer", 4), [None, "", "all", []])
        for _ in range(_TIMES + 1):
            await annotator.answer()
            controls = ["", "", "all", columns["value"]]
            await owner.send(owner.event("act", 5), [None, *controls], {"action": "next"})
        return owner.latest_cost()

    return with_session(app.url, work)


def study_refresh(app: App) -> PageCost:
    async def work(session: aiohttp.ClientSession) -> PageCost:
        owner = _Owner(app, session)
        await owner.sign_in()
        overview = owner.event("switch_list", 1)["outputs"][-1]
        refresh = next(each for each in owner.events if each["outputs"][:1] == [overview])
        for _ in range(_TIMES + 1):
            await owner.send(refresh, [None] * len(refresh["inputs"]))
        return owner.latest_cost()

    return with_session(app.url, work)


def open_models(app: App) -> None:
    """Gradio loads libraries at its first event, which an owner's page sends long before any upload."""

    async def work(session: aiohttp.ClientSession) -> None:
        owner = _Owner(app, session)
        await owner.sign_in()
        await owner.send(owner.event("offer_study", 0), [])

    with_session(app.url, work)


def import_upload(app: App, table: Path) -> str:
    """What the Models page says of it."""

    async def work(session: aiohttp.ClientSession) -> str:
        owner = _Owner(app, session)
        await owner.sign_in()
        take = next(each for each in owner.events if each["api_name"] == "take")
        rest = [None] * (len(take["inputs"]) - 1)
        return str(await owner.send(take, [[await owner.upload(table)], *rest]))

    return with_session(app.url, work)
