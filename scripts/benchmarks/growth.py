"""Measures seedui on a record of the usual size and on one ten times as large. Prints a Markdown table.

It takes about three minutes and wants a quiet machine. Exits 1 where a target is missed.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median, quantiles

from scripts.benchmarks.speed import apps, loads, memory, owner_pages, results_lag
from scripts.benchmarks.speed.records import Record, make_record
from seedui.study.people import joining
from seedui.study.start import stored_study

Row = tuple[str, str, str, str, bool]
"""The measure, its figure at the usual size and at ten times, the target, and whether that is met."""

_MOST_GROWTH = 1.5


@dataclass(frozen=True)
class Bench:
    records: Path
    """Where records are made. It may outlast the run, so a measure that writes takes a copy."""
    scratch: Path

    @cached_property
    def sizes(self) -> tuple[Record, Record]:
        return make_record(self.records / "usual"), make_record(self.records / "large", 10)

    def copies(self) -> Iterator[Record]:
        return (record.copy(self.scratch) for record in self.sizes)


def grown(measure: str, usual: float, large: float, unit: str = "ms") -> Row:
    ratio = large / usual
    result = f"{ratio:.2f}× ({_MOST_GROWTH}×)"
    return measure, f"{usual:.1f} {unit}", f"{large:.1f} {unit}", result, ratio <= _MOST_GROWTH


def processor_ms(work: Callable[..., object], *arguments: object) -> float:
    started = time.thread_time()
    work(*arguments)
    return (time.thread_time() - started) * 1000


def assignment(bench: Bench) -> Iterator[Row]:
    def cost(record: Record) -> float:
        with record.open() as store:
            study, costs = stored_study(store), []
            assert study
            with store.write() as change:
                for _ in range(100):
                    person = joining.join_study(change, study, joining.Application(simulated=True), "")
                    costs.append(processor_ms(study.upcoming, change, person, 10))
        return median(costs)

    yield grown("an assignment of 60 items", *map(cost, bench.copies()))


def rush(bench: Bench) -> Iterator[Row]:
    cells, met = [], True
    for record in bench.copies():
        with apps.seedui(record.items, state=record.state) as app:
            idle = median(loads.quiet_waits(app.url, 1))
            rushes = [loads.rush_waits(app.url, 500) for _ in range(2)]
        wait = quantiles([wait for waits, _ in rushes for wait in waits], n=100, method="inclusive")[-1]
        served = max(seconds for _, seconds in rushes)
        cells.append(f"{wait:.0f} ms (idle: {idle:.1f} ms; all have items in {served:.1f} s)")
        met &= wait <= max(10 * idle, 100)
    yield "99% of answers saved within, as 500 start", cells[0], cells[1], "(10× idle, or 100 ms)", met


def pages(bench: Bench) -> Iterator[Row]:
    def costs(record: Record) -> tuple[owner_pages.PageCost, ...]:
        with apps.seedui(record.items, state=record.state) as app:
            return owner_pages.compare_step(app), owner_pages.study_refresh(app)

    for name, usual, large in zip(
        ("a step on Compare", "a refresh of Study"), *map(costs, bench.copies()), strict=True
    ):
        yield grown(f"{name}, processor time", usual.milliseconds, large.milliseconds)
        yield grown(f"{name}, sent", usual.kilobytes, large.kilobytes, "kB")


def results(bench: Bench) -> Iterator[Row]:
    def behind(lag: results_lag.Lag) -> str:
        return f"{lag.longest:.1f} s (a report: {lag.computation:.2f} s)"

    def waits(lag: results_lag.Lag) -> str:
        return f"{lag.wait_open:.0f} ms (closed: {lag.wait_closed:.0f} ms)"

    records = (*bench.copies(), make_record(bench.records / "middling", 3, models=12).copy(bench.scratch))
    *sizes, middling = lags = [results_lag.measure(record) for record in records]
    ratio, longest = middling.longest / middling.computation, max(lag.wait_open for lag in lags)
    result = f"with 102,000 responses {behind(middling)}: {ratio:.1f}× (3×)"
    yield "how far Results is behind, at most", behind(sizes[0]), behind(sizes[1]), result, ratio <= 3
    result = f"{longest:.0f} ms (100 ms)"
    yield "99% of answers saved within, meanwhile", waits(sizes[0]), waits(sizes[1]), result, longest <= 100


def peak_memory(bench: Bench) -> Iterator[Row]:
    usual, large = (
        memory.measure(
            make_record(bench.records / f"replies-{models}", models=models, reply_bytes=2000), bench.scratch
        )
        for models in (10, 100)
    )
    for command, sizes in (
        ("export", (usual.export, large.export)),
        ("import", (usual.imported, large.imported)),
    ):
        pairs = list(zip(sizes, (usual.report, large.report), strict=True))
        first, second = (f"{peak:.0f} MB (`report`: {report:.0f})" for peak, report in pairs)
        ratio = max(peak / report for peak, report in pairs)
        yield f"peak memory of `{command}`", first, second, f"{ratio:.2f}× (2×)", ratio <= 2


def main() -> None:
    parts = {each.__name__: each for each in (assignment, rush, pages, results, peak_memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--records", type=Path, help="a folder in which to keep the records for the next run")
    flags = parser.parse_args()
    all_met = True
    print("| measure | usual size | ten times | result (target) | met |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench((flags.records or Path(scratch)).resolve(), Path(scratch))
        for name in flags.only:
            for *cells, met in parts[name](bench):
                print(f"| {' | '.join(cells)} | {'yes' if met else '**no**'} |", flush=True)
                all_met &= met
    sys.exit(0 if all_met else 1)


if __name__ == "__main__":
    main()
