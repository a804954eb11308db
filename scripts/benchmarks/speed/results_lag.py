"""How far an open Results page is behind while answers come in, and what it costs those answers."""

import gc
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from statistics import median, quantiles

from scripts.benchmarks.speed.records import Record
from seedui.analysis.figures import Figures
from seedui.analysis.live import REFRESH_SECONDS, LiveFigures
from seedui.items import Item
from seedui.report import results_page
from seedui.report.results_page import ResultsViewer
from seedui.store import Change, Details, Responder, Response, Store, new_id, response_id

_VIEW = ResultsViewer(owner=True, person=None, answered=()), "subset", None
_ANSWERS_A_SECOND, _ANSWERS_EACH = 50, 60


@dataclass(frozen=True)
class Lag:
    computation: float
    """Seconds to make one report and draw the page, with nothing else going on."""
    longest: float
    """Seconds from an answer's commit until a page that has it is ready to be sent."""
    wait_closed: float
    wait_open: float
    """The 99th percentile of the milliseconds to save an answer, without the page and with it."""


@dataclass(frozen=True)
class _Saved:
    seq: int
    at: float
    milliseconds: float


def measure(record: Record, seconds: float = 12) -> Lag:
    with record.open() as store, closing(LiveFigures(store)) as live, ThreadPoolExecutor() as pool:
        computation = median(_computation(store) for _ in range(3))
        # The worker, the mirror and the ledger's index each start once.
        live.ask(results_page.draw, *_VIEW, None)
        _answer_for(store, 1)
        store.mirror.sync()
        # As the app does once it has started.
        gc.collect()
        gc.freeze()
        alone = _answer_for(store, seconds / 2)
        ended = threading.Event()
        watching = pool.submit(_watch, store, live, ended)
        watched = _answer_for(store, seconds)
        ended.set()
        drawn = watching.result()
        gc.unfreeze()
    longest = max(next(at for seq, at in drawn if seq >= each.seq) - each.at for each in watched)
    waits = (quantiles([each.milliseconds for each in saved], n=100)[-1] for saved in (alone, watched))
    return Lag(computation, longest, *waits)


def _computation(store: Store) -> float:
    started = time.perf_counter()
    results_page.draw(Figures(store.snapshot()), *_VIEW, None)
    return time.perf_counter() - started


def _watch(store: Store, live: LiveFigures, ended: threading.Event) -> list[tuple[int, float]]:
    """What the server does for one open page, until that shows every answer. Each drawing's seq and time."""
    drawn: list[tuple[int, float]] = []
    shown, tick = None, time.perf_counter()
    while not (ended.is_set() and shown == _seq(store)):
        # Of the ticks that come while the page waits for a reply, it sends one, straight after.
        time.sleep(max(0, tick - time.perf_counter()))
        tick += REFRESH_SECONDS * (1 + (time.perf_counter() - tick) // REFRESH_SECONDS)
        if page := live.ask(results_page.draw, *_VIEW, shown):
            shown = page.seq
            drawn.append((shown, time.perf_counter()))
    return drawn


def _seq(store: Store) -> int:
    with store.read() as ledger:
        return ledger.seq


def _answer_for(store: Store, seconds: float) -> list[_Saved]:
    """Each wait counts from when the answer was due, so a stall shows in all that queue behind it."""
    study = store.snapshot().study
    assert study
    rng, saved, started = random.Random(2), [], time.perf_counter()
    for number in range(int(seconds * _ANSWERS_A_SECOND)):
        if number % _ANSWERS_EACH == 0:
            person = Responder(new_id(), "human", "Annotator", study.subject, Details(simulated=True))
            items = rng.sample(store.dataset.items, _ANSWERS_EACH)
        due = started + number / _ANSWERS_A_SECOND
        time.sleep(max(0, due - time.perf_counter()))
        seq = store.submit(partial(_add, person, items.pop(), rng.choice("ABCD"))).result()
        now = time.perf_counter()
        saved.append(_Saved(seq, now, (now - due) * 1000))
    return saved


def _add(person: Responder, item: Item, choice: str, change: Change) -> int:
    who, fingerprint = person.responder_id, item.fingerprint
    given = Response(response_id(who, fingerprint), who, fingerprint, time.time(), choice, study=person.study)
    change.add_responder(person)
    change.add_response(given._replace(seconds=5), item)
    return change.ledger.seq
