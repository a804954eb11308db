"""How long answers wait beside a large import, until the mirror and the backup have it too."""

import asyncio
import csv
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import aiohttp

from scripts.benchmarks.speed.apps import ITEMS, App
from scripts.benchmarks.speed.loads import Annotator, answering, quiet_waits, with_session
from scripts.benchmarks.speed.owner_pages import import_upload

ROWS = 80_000
_COMMAND = "from seedui.cli.main import main; main()"
_IN_ONE_TURN = f"from seedui.store import staging; staging.LARGE_WRITE = {ROWS}; {_COMMAND}"


@dataclass(frozen=True)
class ImportWaits:
    longest: float
    before: float
    """The longest wait in the five seconds before the import, which shows the machine's own noise."""
    seconds: float
    """Of the import itself."""


def write_table(path: Path) -> Path:
    """Half are people's, 60 each, and half are models', with a reply of 400 bytes. The file names them."""
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["responder", "responder_kind", "question_id", "choice", "reply", "simulated"])
        for n in range(ROWS // 2):
            table.writerow([f"{path.stem} person {n // 60}", "human", n % ITEMS, "ABC"[n % 3], "", True])
            table.writerow(
                [f"{path.stem} model {n // ITEMS}", "model", n % ITEMS, "A", "because " * 50, True]
            )
    return path


def by_command(table: Path, *flags: object, in_one_turn: bool = False) -> None:
    command = [sys.executable, "-c", _IN_ONE_TURN if in_one_turn else _COMMAND, "import", table, *flags]
    _check(subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout)


def by_page(app: App, table: Path) -> None:
    _check(import_upload(app, table))


def _check(said: str) -> None:
    if f"Added {ROWS:,} responses" not in said:
        raise RuntimeError(f"The import did not add its rows: {said}")


def longest_wait(app: App, state: Path, work: Callable[[], None]) -> ImportWaits:
    def timed() -> float:
        started = time.perf_counter()
        work()
        seconds = time.perf_counter() - started
        with_session(app.url, lambda session: _until_copied(session, state / "responses.csv"))
        return seconds

    before = max(quiet_waits(app.url, 5)) / 1000
    with ThreadPoolExecutor() as pool:
        running: list[Future[float]] = []
        waits = answering(app.url, lambda: running[0].done(), lambda: running.append(pool.submit(timed)))
        return ImportWaits(max(waits) / 1000, before, running[0].result())


async def _until_copied(session: aiohttp.ClientSession, mirror: Path) -> None:
    """Both copies go in the record's order, so one more answer shows when they have all before it."""
    annotator = Annotator(session)
    await annotator.refill()
    body = {"ticket": annotator.items[0]["ticket"], "choice": "A", "seconds": 5}
    id_ = (await annotator.call("answers", body))["response_id"]
    while not (await annotator.call("receipts", {"ids": [id_]}))["backed_up"]:
        await asyncio.sleep(0.5)
    while id_.encode() not in _tail(mirror):
        await asyncio.sleep(0.5)


def _tail(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2_000_000))
        return file.read()
