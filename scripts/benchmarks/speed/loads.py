"""Many annotators at once, over HTTP. Any reply but 200 ends the benchmark."""

import asyncio
import itertools
import json
import multiprocessing
import random
import secrets
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import aiohttp

from scripts.benchmarks.speed.apps import STUDY
from seedui.items import open_dataset
from seedui.store import Details, Lease, Responder, Response, Store, response_id
from seedui.study.settings import parse_study
from seedui.study.start import start_study


class Annotator:
    """Asks for items as the page does: ten, and again when six are left. Once finished, it joins anew."""

    def __init__(self, session: aiohttp.ClientSession) -> None:
        self.session, self.headers, self.items = session, {}, []

    async def call(self, route: str, body: object = None) -> Any:
        method = "GET" if body is None else "POST"
        async with self.session.request(method, f"/api/v1/{route}", json=body, headers=self.headers) as reply:
            return json.loads(await reply.read())

    async def join(self) -> str:
        joined = await self.call("join", {"simulated": True})
        self.headers = {"authorization": f"Bearer {joined['token']}"}
        return joined["link"]

    async def refill(self) -> None:
        if self.headers and len(self.items) < 7:
            self.items = (await self.call("next?count=10"))["items"]
        if not self.items:
            await self.join()
            self.items = (await self.call("next?count=10"))["items"]

    async def confirm(self) -> None:
        await self.call(
            "answers", {"ticket": self.items.pop(0)["ticket"], "choice": random.choice("ABCD"), "seconds": 5}
        )

    async def answer(self) -> None:
        await self.refill()
        await self.confirm()


class GradioAnnotator:
    """One event through Gradio's queue, as its page sends it."""

    def __init__(self, session: aiohttp.ClientSession) -> None:
        self.session, self.name = session, {"session_hash": secrets.token_hex(6)}

    async def answer(self) -> None:
        body = {"data": [None, "A"], "fn_index": 0, **self.name}
        async with self.session.post("/gradio_api/queue/join", json=body) as reply:
            await reply.read()
        async with self.session.get("/gradio_api/queue/data", params=self.name) as stream:
            if b'"success":true' not in await stream.read():
                raise RuntimeError("Stock Gradio did not take an answer.")


def with_session(url: str, work: Callable[[aiohttp.ClientSession], Awaitable[Any]]) -> Any:
    async def run() -> Any:
        connector = aiohttp.TCPConnector(limit=0)
        async with aiohttp.ClientSession(url, connector=connector, raise_for_status=True) as session:
            return await work(session)

    # On a thread, as Playwright may hold this one's event loop.
    with ThreadPoolExecutor() as pool:
        return pool.submit(asyncio.run, run()).result()


def new_link(url: str) -> str:
    return with_session(url, lambda session: Annotator(session).join())


def answers_a_second(url: str, kind: type, clients: int, seconds: float) -> float:
    async def work(session: aiohttp.ClientSession) -> float:
        started = time.perf_counter()

        async def one() -> int:
            annotator, count = kind(session), 0
            while time.perf_counter() - started < seconds:
                await annotator.answer()
                count += 1
            return count

        return sum(await asyncio.gather(*(one() for _ in range(clients)))) / (time.perf_counter() - started)

    return with_session(url, work)


async def _milliseconds(work: Awaitable) -> float:
    started = time.perf_counter()
    await work
    return (time.perf_counter() - started) * 1000


def crowd(url: str, people: int, seconds: float, pace: float = 5) -> list[float]:
    """Milliseconds to each acknowledgement. All join within `pace` seconds, and fetch each image."""

    async def work(session: aiohttp.ClientSession) -> list[float]:
        waits: list[float] = []
        started = time.perf_counter()

        async def one(number: int) -> None:
            annotator = Annotator(session)
            for turn in range(int(seconds / pace) + 1):
                await asyncio.sleep(started + (turn + number / people) * pace - time.perf_counter())
                if turn:
                    waits.append(await _milliseconds(annotator.confirm()))
                await annotator.refill()
                async with session.get(annotator.items[0]["image_url"]) as image:
                    await image.read()

        await asyncio.gather(*(one(number) for number in range(people)))
        return waits

    return with_session(url, work)


def answering(url: str, until: Callable[[], bool], ready: Callable[[], object]) -> list[float]:
    """Milliseconds to each acknowledgement, for 50 people who between them answer every 20 ms."""

    async def work(session: aiohttp.ClientSession) -> list[float]:
        annotators = [Annotator(session) for _ in range(50)]
        # Together, so that there is an open connection for each, as their browsers would have.
        await asyncio.gather(*(each.answer() for each in annotators))
        ready()
        started, waits = time.perf_counter(), []

        async def one(number: int) -> None:
            for turn in itertools.count(number / len(annotators)):
                await asyncio.sleep(started + turn - time.perf_counter())
                if until():
                    return
                waits.append(await _milliseconds(annotators[number].confirm()))
                await annotators[number].refill()

        await asyncio.gather(*map(one, range(len(annotators))))
        return waits

    return with_session(url, work)


def quiet_waits(url: str, seconds: float) -> list[float]:
    began: list[float] = []
    return answering(url, lambda: time.time() > began[0] + seconds, lambda: began.append(time.time()))


def waits_beside_copies(url: str, count: int) -> list[float]:
    """The waits of answers while someone with a large screen asks for this many images that have no copy."""

    async def work(session: aiohttp.ClientSession) -> None:
        annotator = Annotator(session)
        await annotator.join()
        for item in (await annotator.call(f"next?count={count}"))["items"]:
            async with session.get(item["image_url"], params={"side": 2100}) as image:
                await image.read()

    with ThreadPoolExecutor() as pool:
        asking: list[Future[None]] = []
        waits = answering(
            url, lambda: asking[0].done(), lambda: asking.append(pool.submit(with_session, url, work))
        )
        asking[0].result()
        return waits


def _start_together(url: str, people: int) -> float:
    async def work(session: aiohttp.ClientSession) -> float:
        return await _milliseconds(asyncio.gather(*(Annotator(session).refill() for _ in range(people))))

    return with_session(url, work) / 1000


def rush_waits(url: str, people: int) -> tuple[list[float], float]:
    """The waits of answers while a crowd presses Start at once, and the seconds until the last has items."""
    # In a process of its own, or the crowd's requests would hold up the clock of those who answer.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(_start_together, url, 1).result()
        crowd: list[Future[float]] = []
        waits = answering(
            url, lambda: crowd[0].done(), lambda: crowd.append(pool.submit(_start_together, url, people))
        )
        return waits, crowd[0].result()


def costs(url: str, people: int) -> tuple[list[float], list[float]]:
    """Milliseconds for each answer, and for each assignment (a join and its first items), one at a time."""

    async def work(session: aiohttp.ClientSession) -> tuple[list[float], list[float]]:
        answers, assignments = [], []
        for _ in range(people):
            annotator = Annotator(session)
            assignments.append(await _milliseconds(annotator.refill()))
            answers += [await _milliseconds(annotator.confirm()) for _ in range(10)]
        return answers, assignments

    return with_session(url, work)


def fill(state: Path, items: Path, responses: int) -> None:
    """A study in which simulated annotators have given this many answers."""
    with Store(state, open_dataset(str(items))) as store:
        study = start_study(store, parse_study(STUDY.format(feedback="end"), "the benchmark"))
        with store.write() as change:
            for first in range(0, responses, 60):
                who = f"p{first}"
                theirs = [
                    store.dataset[n % len(store.dataset)] for n in range(first, min(first + 60, responses))
                ]
                change.add_responder(Responder(who, "human", who, study.name, Details(simulated=True)))
                change.lease(Lease(who, tuple(item.fingerprint for item in theirs), time.time()))
                for item in theirs:
                    given = (response_id(who, item.fingerprint), who, item.fingerprint, time.time(), "A")
                    change.add_response(
                        Response(*given, study=study.name, seconds=5, shown_order="ABCD"), item
                    )
