"""Rehearse a study with simulated annotators, over HTTP, on the routes that people use.

    python scripts/simulate_annotators.py http://127.0.0.1:7860 --people 30 --data sample

They take real places, so rehearse in a state folder of its own. Every table calls them simulated.
"""

import argparse
import asyncio
import math
import random
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import aiohttp

from seedui import load_items
from seedui.items import LETTERS

Keys = Mapping[tuple[str, frozenset[str]], str]


@dataclass(frozen=True)
class Crowd:
    people: int = 30
    drop_out: float = 0.0
    accuracy: float = 0.78
    patience: float = 10
    """Seconds that each will wait for items to free up."""
    keys: Keys = field(default_factory=dict)
    """The right choice's text for each question and its choices. Without it they guess."""


@dataclass
class Outcome:
    answers: int = 0
    dropped: int = 0


def choose(item: dict[str, Any], keys: Keys, skill: float, rng: random.Random) -> str:
    choices = item["choices"]
    if check := re.search(r"please pick “(.*)” here", item["question"], re.DOTALL):
        return LETTERS[[each.strip() for each in choices].index(check[1])]
    key = keys.get((item["question"], frozenset(choices)))
    ease = random.Random(item["question"]).gauss(0, 0.8)
    if key is not None and rng.random() < 1 / (1 + math.exp(-skill - ease)):
        return LETTERS[choices.index(key)]
    return LETTERS[rng.choice([n for n, each in enumerate(choices) if each != key] or [0])]


async def annotate(
    session: aiohttp.ClientSession, url: str, number: int, crowd: Crowd, outcome: Outcome
) -> None:
    rng = random.Random(number)
    headers: dict[str, str] = {}

    async def call(route: str, body: object = None) -> Any:
        async with session.request(
            "POST" if body else "GET", f"{url}/api/v1/{route}", json=body, headers=headers
        ) as reply:
            if reply.status != 200:
                raise SystemExit(f"{route} answered {reply.status}: {await reply.text()}")
            return await reply.json()

    name = f"Script {number + 1}"
    joined = await call(
        "join", {"name": name, "prolific_pid": f"script-{number + 1}", "consent": True, "simulated": True}
    )
    headers["authorization"] = f"Bearer {joined['token']}"
    skill = math.log(crowd.accuracy / (1 - crowd.accuracy)) + rng.gauss(0, 0.5)
    drops = int((number + 1) * crowd.drop_out) > int(number * crowd.drop_out)
    left = rng.randint(1, 8) if drops else math.inf
    busy_at = time.monotonic()
    while not (queue := await call("next?count=10"))["done"] and time.monotonic() - busy_at < crowd.patience:
        if not queue["items"]:
            await asyncio.sleep(0.5)
        for item in queue["items"]:
            choice, seconds = choose(item, crowd.keys, skill, rng), rng.lognormvariate(3, 0.5)
            await call("answers", {"ticket": item["ticket"], "choice": choice, "seconds": seconds})
            outcome.answers += 1
            busy_at, left = time.monotonic(), left - 1
            if not left:
                outcome.dropped += 1
                return


async def simulate(url: str, crowd: Crowd) -> Outcome:
    outcome = Outcome()
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        await asyncio.gather(
            *(annotate(session, url.rstrip("/"), n, crowd, outcome) for n in range(crowd.people))
        )
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("url", help="your own running app")
    parser.add_argument("--people", type=int, default=30)
    parser.add_argument("--drop-out", type=float, default=0.0, help="the share who leave part way")
    parser.add_argument("--data", help="the app's dataset, so that they mostly answer right; else they guess")
    flags = parser.parse_args()
    items = load_items(flags.data) if flags.data else ()
    keys = {(each.question, frozenset(each.choices)): each.choices[LETTERS.index(each.key)] for each in items}
    outcome = asyncio.run(simulate(flags.url, Crowd(flags.people, flags.drop_out, keys=keys)))
    print(
        f"{flags.people} simulated annotators gave {outcome.answers} answers; {outcome.dropped} dropped out."
    )


if __name__ == "__main__":
    main()
