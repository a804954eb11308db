"""The figures for all who watch the app's pages, computed once. A large record's are made in a worker."""

import math
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from seedui.analysis.annotator_status import Contribution, contributions
from seedui.analysis.answers import Answers
from seedui.analysis.comparison import Comparison, Part
from seedui.analysis.forecast import forecast
from seedui.analysis.roster import Roster
from seedui.analysis.summary import split, summarise_answers
from seedui.analysis.worker import Worker
from seedui.errors import SeeduiError
from seedui.items import Dataset, Item, Picture
from seedui.store import Snapshot, Store

P = ParamSpec("P")
T = TypeVar("T")

LARGE_RECORD = 10_000
"""From this many responses on, a computation would hold up answers for longer than a worker is worth."""
REFRESH_SECONDS = 1
"""How often an open Results page asks for news."""
LEAST_REST = 0.5
_REST_PER_WORK = 50
"""So that, in the app's own process, computing takes 2% of the time in which answers could be stored."""


class Figures:
    """The report at one moment. It has people's names."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.seq = snapshot.seq
        self.answers = Answers(snapshot)
        self.report = summarise_answers(self.answers, by=(), names=True)
        self.forecast = forecast(self.answers)
        self._parts = {"subset": self.report.subsets, "subtype": self.report.subtypes}

    def parts(self, column: str) -> Mapping[str, Part]:
        if column not in self._parts:
            self._parts[column] = self._comparison.parts(split(self.answers.snapshot.dataset, column))
        return self._parts[column]

    @cached_property
    def contributions(self) -> Mapping[str, Contribution]:
        return contributions(self.answers)

    @cached_property
    def _comparison(self) -> Comparison:
        return Comparison(self.answers, Roster(self.answers), {})


class _Reporter:
    """Keeps the latest version, in whichever process it lives."""

    def __init__(self, store: Store, clock: Callable[[], float] = time.monotonic) -> None:
        self._store, self._clock = store, clock
        self._lock = threading.Lock()
        self._version: Figures | None = None
        self._due = -math.inf

    def on_report(self, needed: int, work: Callable[[Figures], T]) -> T:
        """A version from before `needed` in the record's order is made anew, however recent it is."""
        with self._lock:
            version = self._version
            if not version or ((version.seq < needed or self._clock() >= self._due) and self._moved(version)):
                version = self._compute()
        return work(version)

    def on_snapshot(self, work: Callable[[Snapshot], T]) -> T:
        return work(self._store.snapshot())

    def _moved(self, version: Figures) -> bool:
        with self._store.read() as ledger:
            return ledger.seq != version.seq

    def _compute(self) -> Figures:
        # Loaded here, or the first computation would count it as work.
        import_module("scipy.special")
        snapshot, started = self._store.snapshot(), time.thread_time()
        self._version = Figures(snapshot)
        self._due = self._clock() + max(LEAST_REST, _REST_PER_WORK * (time.thread_time() - started))
        return self._version


def _reporter_of_worker(state: Path, dataset: Dataset, database_url: str) -> _Reporter:
    return _Reporter(Store(state, dataset, database_url))


def _with_arguments(work: Callable[..., T], args: tuple, kwargs: dict, version: Figures) -> T:
    return work(version, *args, **kwargs)


class LiveFigures:
    """What it is given to run may go to the worker: a module's own function, from below `ui`, whose arguments
    and result can be pickled. Items have no images there."""

    def __init__(self, store: Store, clock: Callable[[], float] = time.monotonic) -> None:
        self._store = store
        self._reporter: _Reporter | Worker[_Reporter] = _Reporter(store, clock)
        self._choosing = threading.Lock()
        self._needed = 0

    def ask(self, work: Callable[Concatenate[Figures, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """`work(version, ...)`, on the latest version."""
        if isinstance(self._reporter, Worker):
            # A worker holds up no answer, so it needs no rest. All who wait for it share its next version.
            self.expire()
        return self._call(_Reporter.on_report, self._needed, partial(_with_arguments, work, args, kwargs))

    def on_snapshot(self, work: Callable[[Snapshot], T]) -> T:
        """For other long work on the whole record, as it is now."""
        return self._call(_Reporter.on_snapshot, work)

    def expire(self) -> None:
        """Cut the rest short. An owner who has just acted must not be shown the figures from before."""
        with self._store.read() as ledger:
            self._needed = ledger.seq

    def close(self) -> None:
        if isinstance(self._reporter, Worker):
            self._reporter.close()

    def _call(self, method: Callable[..., T], *args: object) -> T:
        store = self._store
        # This also fails where the database's file is lost, before a worker could make an empty one.
        with store.read() as ledger:
            is_large = len(ledger.responses) >= LARGE_RECORD
        with self._choosing:
            if is_large and isinstance(self._reporter, _Reporter):
                url = store.engine.url.render_as_string(hide_password=False)
                dataset = without_images(store.dataset)
                self._reporter = Worker(partial(_reporter_of_worker, store.state, dataset, url))
            reporter = self._reporter
        return reporter.call(method, *args) if isinstance(reporter, Worker) else method(reporter, *args)


class _AbsentImage:
    """Stands where an image was, as an item's fingerprint depends on how many it has."""

    def read(self) -> Picture:
        raise SeeduiError("This copy of the items has no images. Read them from the dataset itself.")


_ABSENT = _AbsentImage()


def without_images(dataset: Dataset) -> Dataset:
    first = dataset.first_reading
    return _copy(dataset, first and _copy(first, None))


def _copy(dataset: Dataset, first_reading: Dataset | None) -> Dataset:
    items = tuple(map(_item, dataset))
    return replace(dataset, items=items, read_as_at_first=partial(_itself, first_reading))


def _item(item: Item) -> Item:
    return replace(
        item,
        image=item.image and _ABSENT,
        more_images=(_ABSENT,) * len(item.more_images),
        metadata=dict(item.metadata),
    )


def _itself(dataset: Dataset | None) -> Dataset | None:
    return dataset
