"""The figures for all who watch the app's pages, computed once. A large record's are made in a worker."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from seedui.analysis.figures import Figures
from seedui.errors import SeeduiError
from seedui.items import Dataset, Item, Picture
from seedui.store import Store
from seedui.worker import Worker

P = ParamSpec("P")
T = TypeVar("T")

LARGE_RECORD = 10_000
"""From this many responses on, a computation would hold up answers for longer than a worker is worth."""
REFRESH_SECONDS = 1
"""How often an open Results page asks for news."""
LEAST_REST = 0.5
_REST_PER_WORK = 50
"""So that, in the app's own process, computing takes 2% of the time in which answers could be stored."""


class _Keeper:
    """Keeps the figures, in whichever process it lives."""

    def __init__(self, store: Store, clock: Callable[[], float] = time.monotonic) -> None:
        self.store, self._clock = store, clock
        self._lock = threading.Lock()
        self._newest: Figures | None = None
        self._shown: Figures | None = None
        self._shown_since = 0.0

    def current(self) -> Figures:
        with self._lock:
            return self._current()

    def recent(self, needed: int) -> Figures:
        """Figures from before `needed` in the record's order are made anew, however recent they are."""
        with self._lock:
            shown, age = self._shown, self._clock() - self._shown_since
            if shown and shown.seq >= needed and age < max(LEAST_REST, _REST_PER_WORK * shown.seconds):
                return shown
            self._shown = self._current()
            if self._shown is not shown:
                self._shown_since = self._clock()
            return self._shown

    def _current(self) -> Figures:
        with self.store.read() as ledger:
            seq = ledger.seq
        if not self._newest or self._newest.seq != seq:
            # Loaded here, or the first computation would count it as work.
            import_module("scipy.special")
            self._newest = Figures(self.store.snapshot())
        return self._newest


def _keeper_of_worker(state: Path, dataset: Dataset, database_url: str) -> _Keeper:
    return _Keeper(Store(state, dataset, database_url))


def _on_figures(keeper: _Keeper, needed: int | None, work: Callable[..., T], args: tuple, kwargs: dict) -> T:
    return work(keeper.current() if needed is None else keeper.recent(needed), *args, **kwargs)


def _on_store(keeper: _Keeper, work: Callable[[Store], T]) -> T:
    return work(keeper.store)


class LiveFigures:
    """What it is given to run may go to the worker: a module's own function, from below `web`, whose
    arguments and result can be pickled. Items have no images there."""

    def __init__(self, store: Store, clock: Callable[[], float] = time.monotonic) -> None:
        self._store, self._clock, self._dataset = store, clock, store.dataset
        self._keeper: _Keeper | Worker[_Keeper] = _Keeper(store, clock)
        self._choosing = threading.Lock()
        self._needed = 0

    def ask(self, work: Callable[Concatenate[Figures, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """`work(figures, ...)` for a page that keeps asking. The figures may be a few seconds old."""
        if isinstance(self._keeper, Worker):
            # A worker holds up no answer, so it needs no rest. All who wait for it share its next figures.
            self.expire()
        return self._call(_on_figures, self._needed, work, args, kwargs)

    def ask_now(self, work: Callable[Concatenate[Figures, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """The same, on the record as it is now."""
        return self._call(_on_figures, None, work, args, kwargs)

    def ask_store(self, work: Callable[[Store], T]) -> T:
        """For long work that also reads models' text, which no figures hold."""
        return self._call(_on_store, work)

    def expire(self) -> None:
        """Cut the rest short. An owner who has just acted must not be shown the figures from before."""
        with self._store.read() as ledger:
            self._needed = ledger.seq

    def close(self) -> None:
        if isinstance(self._keeper, Worker):
            self._keeper.close()

    def _call(self, method: Callable[..., T], *args: object) -> T:
        store = self._store
        # This also fails where the database's file is lost, before a worker could make an empty one.
        with store.read() as ledger:
            is_large = len(ledger.responses) >= LARGE_RECORD
        with self._choosing:
            if self._dataset is not store.dataset:
                self.close()
                self._dataset, self._keeper = store.dataset, _Keeper(store, self._clock)
            if is_large and isinstance(self._keeper, _Keeper):
                url = store.engine.url.render_as_string(hide_password=False)
                dataset = _without_images(store.dataset)
                self._keeper = Worker(partial(_keeper_of_worker, store.state, dataset, url))
            keeper = self._keeper
        return keeper.call(method, *args) if isinstance(keeper, Worker) else method(keeper, *args)


class _AbsentImage:
    """Stands where an image was, as an item's fingerprint depends on how many it has."""

    def read(self) -> Picture:
        raise SeeduiError("This copy of the items has no images. Read them from the dataset itself.")


_ABSENT = _AbsentImage()


def _without_images(dataset: Dataset) -> Dataset:
    return replace(dataset, items=tuple(map(_item, dataset)))


def _item(item: Item) -> Item:
    return replace(
        item,
        image=item.image and _ABSENT,
        more_images=(_ABSENT,) * len(item.more_images),
        metadata=dict(item.metadata),
    )
