"""Measures seedui, in a running study, beside stock Gradio and Potato. Prints a Markdown table.

It takes about ten minutes and wants a quiet machine. Exits 1 where a target is missed.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from scripts.benchmarks.speed import apps, browsing, importing, loads, owner_pages

Row = tuple[str, str, str, str, bool]
"""The measure, seedui's figure, what it is held against, the target, and whether that is met."""


def p95(values: list[float]) -> float:
    return quantiles(values, n=20, method="inclusive")[-1]


def latency(items: Path, flags: argparse.Namespace) -> Iterator[Row]:
    def timed(parts: browsing.Parts, url: str, **options: bool) -> list[float]:
        with browsing.slow_page(browser, parts) as page:
            if parts is browsing.POTATO:
                page.request.post(f"{url}/auth", form={"action": "login", "email": "script"})
            browsing.first_image(page, url)
            return browsing.waits(page, parts, 40, **options)

    def opening(parts: browsing.Parts, url: str) -> float:
        with browsing.slow_page(browser, parts) as page:
            return browsing.first_image(page, url)

    with browsing.chromium() as browser:
        with apps.seedui(items) as app:
            ours = timed(browsing.SEEDUI, loads.new_link(app.url))
            our_first = median(opening(browsing.SEEDUI, loads.new_link(app.url)) for _ in range(3))
        with apps.seedui(items, feedback="instant") as app:
            verdict = median(timed(browsing.SEEDUI, loads.new_link(app.url), verdicts=True))
        with apps.gradio(items.parent.parent, items) as app:
            stock = timed(browsing.GRADIO, app.url)
            stock_first = median(opening(browsing.GRADIO, app.url) for _ in range(3))
        with apps.potato(items, flags.potato_venv) as app:
            potato = timed(browsing.POTATO, app.url)
    for name, of in (("median", median), ("95th percentile", p95)):
        ratio = min(of(stock), of(potato)) / of(ours)
        peers = f"Gradio {of(stock):.0f} ms, Potato {of(potato):.0f} ms"
        yield (
            f"confirm to next image, {name}",
            f"{of(ours):.0f} ms",
            peers,
            f"{ratio:.0f}× faster (15×)",
            ratio >= 15,
        )
    extra = verdict - browsing.ROUND_TRIP_MS
    yield (
        "confirm to verdict, median",
        f"{verdict:.0f} ms",
        "a round trip, 100 ms",
        f"+{extra:.0f} ms (+30)",
        extra <= 30,
    )
    ratio = stock_first / our_first
    yield (
        "link to first image",
        f"{our_first:.0f} ms",
        f"Gradio {stock_first:.0f} ms",
        f"{ratio:.1f}× faster (1×)",
        ratio >= 1,
    )


def huge_images(items: Path, flags: argparse.Namespace) -> Iterator[Row]:
    photos = apps.write_photos(items.parent.parent / "photos", 30)

    def visit(count: int, script: str = "") -> tuple[float, float]:
        with browsing.slow_page(browser, browsing.SEEDUI) as page:
            page.add_init_script(script)
            first = browsing.first_image(page, loads.new_link(app.url))
            return first, median(browsing.waits(page, browsing.SEEDUI, count))

    with browsing.chromium() as browser, apps.seedui(photos) as app:
        originals = visit(3, browsing.WITHOUT_COPIES)
        copies = visit(8)
        idle, busy = loads.quiet_waits(app.url, 4), loads.waits_beside_copies(app.url, 12)
    size = f"8K photo of {(photos.parent / 'media/0.jpg').stat().st_size / 1e6:.0f} MB"
    measures = ("link to first image", "confirm to next image, median")
    for name, ours, whole, most in zip(measures, copies, originals, (2000, 100), strict=True):
        result = f"{whole / ours:.1f}× faster ({most:,} ms)"
        yield f"{size}: {name}", f"{ours:,.0f} ms", f"the original {whole:,.0f} ms", result, ours <= most
    result = f"{p95(busy) / p95(idle):.1f}× (3×)"
    yield (
        "95% of answers saved within, while copies are made",
        f"{p95(busy):.1f} ms",
        f"with none {p95(idle):.1f} ms",
        result,
        p95(busy) <= 3 * p95(idle),
    )


def throughput(items: Path, flags: argparse.Namespace) -> Iterator[Row]:
    for clients in (50, 200):
        with apps.seedui(items) as app:
            ours = loads.answers_a_second(app.url, loads.Annotator, clients, 15)
        with apps.gradio(items.parent.parent, items) as app:
            stock = loads.answers_a_second(app.url, loads.GradioAnnotator, clients, 15)
        measure = f"durable answers a second, {clients} clients"
        yield (
            measure,
            f"{ours:,.0f}",
            f"Gradio {stock:.0f}",
            f"{ours / stock:.0f}× as many (15×)",
            ours >= 15 * stock,
        )


def crowd(items: Path, flags: argparse.Namespace) -> Iterator[Row]:
    scratch = items.parent.parent
    with apps.gradio(scratch) as app:
        empty = app.megabytes
    with (
        apps.model_server(scratch) as model,
        apps.seedui(items, "--model", "scripted", "--api-url", f"{model.url}/v1") as app,
        browsing.chromium() as browser,
        browsing.owner_at_work(browser, app.url) as page,
    ):
        waits = loads.crowd(app.url, 500, 45)
        used = app.megabytes
        page.locator("#results-overview").get_by_text("500 simulated annotators").first.wait_for()
    wait = p95(waits)
    yield "500 annotators, 95% acknowledged within", f"{wait:.0f} ms", "", "(250 ms)", wait <= 250
    yield (
        "memory after that",
        f"{used:.0f} MB",
        f"empty Gradio {empty:.0f} MB",
        f"+{used - empty:.0f} MB (+150)",
        used - empty <= 150,
    )


def start(items: Path, flags: argparse.Namespace) -> Iterator[Row]:
    own, others = [], []
    for _ in range(5):
        with apps.seedui(items, state=items.parent.parent / "restarted") as app:
            own.append(app.seconds_to_ready)
        with apps.gradio(items.parent.parent) as app:
            others.append(app.seconds_to_ready)
    ours, empty = median(own), median(others)
    yield (
        "start to ready",
        f"{ours:.1f} s",
        f"empty Gradio {empty:.1f} s",
        f"{ours / empty:.2f}× (1.3×)",
        ours <= 1.3 * empty,
    )

    place = ["--data", str(items), "--state", str(items.parent.parent / "restarted")]
    commands = [
        ["inspect", str(items)],
        ["report", *place],
        ["audit", *place],
        ["study", "status", *place],
        ["--help"],
    ]
    traced = [sys.executable, "-X", "importtime", "-m", "seedui"]
    logs = [
        subprocess.run(traced + each, capture_output=True, text=True, check=True).stderr for each in commands
    ]
    loaded = sum(" gradio\n" in log for log in logs)
    yield "other commands that import Gradio", f"{loaded} of {len(logs)}", "", "(none)", not loaded


def growth(items: Path, flags: argparse.Namespace) -> Iterator[Row]:
    state = items.parent.parent / "full"
    loads.fill(state, items, 250_000)
    with apps.seedui(items) as empty, apps.seedui(items, state=state) as full:
        # In turns, so that both meet the same noise.
        rounds = [[loads.costs(app.url, 20) for app in (empty, full)] for _ in range(5)]
    for kind, name in enumerate(("an answer", "an assignment")):
        few, many = (median(cost for each in rounds for cost in each[side][kind]) for side in (0, 1))
        measure = f"{name} with 250,000 stored"
        yield (
            measure,
            f"{many:.1f} ms",
            f"empty store {few:.1f} ms",
            f"{many / few:.2f}× (1.5×)",
            many <= 1.5 * few,
        )


def imports(items: Path, flags: argparse.Namespace) -> Iterator[Row]:
    scratch = items.parent.parent
    state = scratch / "importing"
    place = ["--state", str(state), *(["--database", flags.database] if flags.database else [])]

    def measure(name: str, bring: Callable[[apps.App, Path], None]) -> importing.ImportWaits:
        table = importing.write_table(scratch / f"{name}.csv")
        with apps.seedui(items, "--backup", str(scratch / "backup"), *place[2:], state=state) as app:
            owner_pages.open_models(app)
            return importing.longest_wait(app, state, partial(bring, app, table))

    ways = {
        "the page": importing.by_page,
        "a command": lambda _, table: importing.by_command(table, *place),
        "a command, into the study": lambda _, table: importing.by_command(table, *place, "--into-study"),
    }
    locked = measure("at once", lambda _, table: importing.by_command(table, *place, in_one_turn=True))
    for name, way in ways.items():
        found = measure(name, way)
        yield (
            f"longest wait of an answer, as {importing.ROWS:,} rows come from {name}",
            f"{found.longest:.2f} s (before it: {found.before:.2f} s; the import: {found.seconds:.0f} s)",
            f"one transaction {locked.longest:.1f} s (the import: {locked.seconds:.0f} s)",
            f"{locked.longest / found.longest:.0f}× shorter (0.3 s)",
            found.longest < 0.3,
        )


def main() -> None:
    parts = {
        each.__name__: each for each in (latency, huge_images, throughput, crowd, start, growth, imports)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument(
        "--potato-venv", type=Path, help="a venv that has Potato; one is made if this is left out"
    )
    parser.add_argument("--database", help="an empty PostgreSQL database for `imports`, in place of SQLite")
    flags = parser.parse_args()
    all_met = True
    print("| measure | seedui | beside | result (target) | met |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        items = apps.write_items(Path(scratch, "data"))
        for name in flags.only:
            for *cells, met in parts[name](items, flags):
                print(f"| {' | '.join(cells)} | {'yes' if met else '**no**'} |", flush=True)
                all_met &= met
    sys.exit(0 if all_met else 1)


if __name__ == "__main__":
    main()
