"""Rehearse a study with simulated annotators, over HTTP, on the routes that people use.

    python scripts/simulate_annotators.py http://127.0.0.1:7860 --people 30 --data sample

Where cohorts have links, give them all: the annotators take them in turn.
They take real places, so rehearse in a state folder of its own. Every table calls them simulated.
"""

import argparse
import asyncio
import math
import random
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx

# `pip install -r requirements.txt` installs the libraries, and leaves seedui itself in the checkout.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from seedui import SeeduiError, load_items
from seedui.study.simulation import (
    ACCURACY,
    SKILL_LOST_WITHOUT_IMAGE,
    Keys,
    answer_to,
    application_of,
    draw_skill,
    keys_of,
)


@dataclass(frozen=True)
class Crowd:
    people: int = 30
    drop_out: float = 0.0
    accuracy: float = ACCURACY
    patience: float = 10
    """Seconds that each will wait for items to free up."""
    keys: Keys = field(default_factory=dict)
    """The right answer's text for each question and its choices. Without it they guess."""


@dataclass
class Outcome:
    answers: int = 0
    dropped: int = 0
    turned_away: int = 0


async def annotate(
    client: httpx.AsyncClient, number: int, way_in: Mapping[str, str], crowd: Crowd, outcome: Outcome
) -> None:
    rng = random.Random(number)

    async def call(route: str, body: object = None, *, or_else: object = None) -> Any:
        try:
            reply = await client.request("POST" if body else "GET", f"api/v1/{route}", json=body)
        except httpx.TransportError as error:
            raise SeeduiError(
                f"{client.base_url} can't be reached ({error!r}). Start the app, and give its link."
            ) from error
        if reply.status_code == 404 and or_else:
            return or_else
        if reply.status_code != 200:
            raise SeeduiError(f"{route} answered {reply.status_code}: {reply.text}")
        return reply.json()

    asked = (await call("study", or_else={"background": []}))["background"]
    joined = await call("join", application_of(number, asked) | {"cohort_link": way_in.get("cohort", "")})
    client.headers["authorization"] = f"Bearer {joined['token']}"
    skill = draw_skill(crowd.accuracy, rng)
    drops = int((number + 1) * crowd.drop_out) > int(number * crowd.drop_out)
    left = rng.randint(1, 8) if drops else math.inf
    busy_at = time.monotonic()
    while not (queue := await call("next?count=10"))["done"] and time.monotonic() - busy_at < crowd.patience:
        if not queue["items"]:
            await asyncio.sleep(0.5)
        for item in queue["items"]:
            blind = not queue.get("conditions", {}).get("image", True) and not item["image_urls"]
            await call("answers", answer_to(item, crowd.keys, skill - blind * SKILL_LOST_WITHOUT_IMAGE, rng))
            outcome.answers += 1
            busy_at, left = time.monotonic(), left - 1
            if not left:
                outcome.dropped += 1
                return
    outcome.turned_away += queue["state"] == "turned_away"


async def simulate(links: str | Sequence[str], crowd: Crowd) -> Outcome:
    outcome, tls = Outcome(), httpx.create_ssl_context()

    urls = [httpx.URL(each) for each in ([links] if isinstance(links, str) else links)]

    async def person(number: int) -> None:
        url = urls[number % len(urls)]
        base = url.copy_with(query=None)
        # A client each, as one pool slows down badly with hundreds of connections.
        async with httpx.AsyncClient(base_url=base, verify=tls, timeout=60, trust_env=False) as client:
            await annotate(client, number, url.params, crowd, outcome)

    await asyncio.gather(*map(person, range(crowd.people)))
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("link", nargs="+", help="your own running app, or each of its cohorts' links")
    parser.add_argument("--people", type=int, default=30)
    parser.add_argument("--drop-out", type=float, default=0.0, help="the share who leave part way")
    parser.add_argument("--data", help="the app's dataset, so that they mostly answer right; else they guess")
    flags = parser.parse_args()
    keys = keys_of(load_items(flags.data) if flags.data else ())
    outcome = asyncio.run(simulate(flags.link, Crowd(flags.people, flags.drop_out, keys=keys)))
    ended = f"{outcome.dropped} dropped out" + f", and {outcome.turned_away} were turned away" * bool(
        outcome.turned_away
    )
    print(f"{flags.people} simulated annotators gave {outcome.answers} answers; {ended}.")


if __name__ == "__main__":
    try:
        main()
    except SeeduiError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
