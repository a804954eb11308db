"""How opening a dataset scales from the benchmark's 2,277 items to ten times as many, in each form.

    python scripts/benchmarks/items.py [--image-kb 30] [--runs 5] [--row-groups-mb 637]

The items are made up, with 3.8 to an image as in the benchmark. Each run is a new process, and the
quickest counts. Times are CPU times. Exits 1 where time or memory grows clearly faster than the items.

With --row-groups-mb it instead measures the peak memory of opening a parquet file of that size, in one row
group and in groups of 100 rows, and exits 1 where the first is over twice the second.
"""

import argparse
import base64
import csv
import io
import json
import multiprocessing
import random
import resource
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil
from PIL import Image

from seedui import load_items

SMALL, LARGE = 2_277, 22_770
NOISE_ALLOWANCE = 1.3
"""Two timings on a shared machine differ by this much with no change in the work."""
FORMS = {
    "JSON and zip": "questions.json",
    "CSV and files": "questions.csv",
    "xlsx and files": "questions.xlsx",
    "parquet": "questions.parquet",
    "base64 TSV": "questions.tsv",
}


def write_forms(folder: Path, count: int, image_kb: int) -> None:
    import openpyxl
    import pyarrow
    from pyarrow import parquet

    noise, side = random.Random(count), int((image_kb * 1024 / 3) ** 0.5)
    rows = [
        {"question_id": str(n), "question": f"What is the value of series {n} in the year that it peaks?"}
        | {f"choice_{letter}": f"{noise.randrange(10**6):,} units" for letter in "ABCD"}
        | {"answer": "ABCD"[n % 4], "data_id": f"files/{n * 600 // SMALL}.png", "subset": f"kind {n % 3}"}
        for n in range(count)
    ]
    images, holders = {}, {}
    (folder / "files").mkdir(parents=True)
    with zipfile.ZipFile(folder / "zipped.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for row in rows:
            if (name := row["data_id"]) not in images:
                buffer = io.BytesIO()
                Image.frombytes("RGB", (side, side), noise.randbytes(side * side * 3)).save(buffer, "PNG")
                images[name], holders[name] = buffer.getvalue(), row["question_id"]
                (folder / name).write_bytes(images[name])
                archive.writestr(name.replace("files", "zipped"), images[name])
    (folder / "questions.json").write_text(json.dumps(rows).replace("files/", "zipped/"))

    grid = [list(rows[0]), *(list(row.values()) for row in rows)]
    with (folder / "questions.csv").open("w", newline="") as file:
        csv.writer(file).writerows(grid)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for cells in grid:
        sheet.append(cells)
    book.save(folder / "questions.xlsx")

    with (folder / "questions.tsv").open("w") as file:
        print(*grid[0], "image", sep="\t", file=file)
        for row in rows:
            holder, image = holders[row["data_id"]], images[row["data_id"]]
            cell = base64.b64encode(image).decode() if holder == row["question_id"] else holder
            print(*row.values(), cell, sep="\t", file=file)

    # In groups of 100 rows, as `datasets` writes images.
    groups = (
        pyarrow.Table.from_pylist([row | {"image": {"bytes": images[row["data_id"]]}} for row in group])
        for group in (rows[at : at + 100] for at in range(0, count, 100))
    )
    with parquet.ParquetWriter(folder / "questions.parquet", (first := next(groups)).schema) as writer:
        writer.write_table(first)
        for group in groups:
            writer.write_table(group)


def measure(warm_up: Path, path: Path) -> tuple[float, float, float]:
    """Seconds to open, MB held after reading every image, and ms to read one."""
    load_items(warm_up)[0].image.read()  # Imports are no part of the growth.
    before, start = psutil.Process().memory_info().rss, time.process_time()
    items = load_items(path)
    opened = time.process_time()
    for item in items:
        item.image.read()
    each = (time.process_time() - opened) / len(items)
    return opened - start, (psutil.Process().memory_info().rss - before) / 2**20, each * 1000


def write_row_groups(folder: Path, megabytes: int) -> None:
    import pyarrow
    from pyarrow import parquet

    noise, buffer = random.Random(1), io.BytesIO()
    Image.new("RGB", (8, 8)).save(buffer, "PNG")
    images = (buffer.getvalue() + noise.randbytes(megabytes * 10**6 // SMALL) for _ in range(SMALL))
    table = pyarrow.Table.from_pylist(
        [
            {"id": n, "question": "Which?", "A": "x", "B": "y", "answer": "A", "image": {"bytes": image}}
            for n, image in enumerate(images)
        ]
    )
    parquet.write_table(table, folder / "one.parquet")
    parquet.write_table(table, folder / "many.parquet", row_group_size=100)


def measure_peak(path: Path) -> tuple[float, float]:
    """Seconds to open, and the MB by which the process's peak passes its size at the start."""
    import pyarrow.parquet  # noqa: F401

    before, start = psutil.Process().memory_info().rss, time.process_time()
    load_items(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.process_time() - start, (peak - before) / 10**6


def compare_row_groups(fresh: ProcessPoolExecutor, folder: Path, megabytes: int) -> int:
    fresh.submit(write_row_groups, folder, megabytes).result()
    one, many = (fresh.submit(measure_peak, folder / f"{name}.parquet").result() for name in ("one", "many"))
    for name, (seconds, peak) in (("One row group", one), ("Groups of 100 rows", many)):
        print(f"{name}: {seconds:.1f} s, and {peak:.0f} MB at the peak.")
    print(f"Ratio of the peaks: {one[1] / many[1]:.2f}")
    return int(one[1] > 2 * many[1])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--image-kb", type=int, default=30)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--row-groups-mb", type=int)
    settings = parser.parse_args()
    worst = 0.0
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh,
    ):
        if settings.row_groups_mb:
            return compare_row_groups(fresh, Path(scratch), settings.row_groups_mb)
        tiny, small, large = (Path(scratch, str(count)) for count in (8, SMALL, LARGE))
        for folder in (tiny, small, large):
            fresh.submit(write_forms, folder, int(folder.name), settings.image_kb).result()
        images = sum(path.stat().st_size for path in (large / "files").iterdir()) / 2**20
        print(f"{SMALL:,} and {LARGE:,} items; the larger set has {images:.0f} MB of distinct images.\n")
        print("| form | seconds to open | ratio | MB held | ratio | ms to read an image |")
        print("|---|---|---|---|---|---|")
        for form, name in FORMS.items():
            # In turns, so that both sizes meet the same noise.
            rounds = [
                [fresh.submit(measure, tiny / name, folder / name).result() for folder in (small, large)]
                for _ in range(settings.runs)
            ]
            (time1, held1, _), (time2, held2, read) = map(min, zip(*rounds, strict=True))
            times, held = time2 / time1, held2 / held1
            worst = max(worst, times, held)
            print(
                f"| {form} | {time1:.2f}, {time2:.2f} | {times:.1f} "
                f"| {held1:.1f}, {held2:.1f} | {held:.1f} | {read:.2f} |",
                flush=True,
            )
    return int(worst > NOISE_ALLOWANCE * LARGE / SMALL)


if __name__ == "__main__":
    sys.exit(main())
