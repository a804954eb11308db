"""For the scripts that run evalscope: a venv of its own, and a dataset in its form."""

import argparse
import io
import json
import os
import random
import subprocess
import sys
import venv
from pathlib import Path

VERSION = "1.14.1"
SUBSETS = ("chart", "web", "map")
PARQUET = Path("data", "test-00000-of-00001.parquet")


def add_venv_flag(parser: argparse.ArgumentParser) -> None:
    text = f"a venv that has evalscope {VERSION}; one is made if this is left out"
    parser.add_argument("--evalscope-venv", type=Path, help=text)


def venv_python(given: Path | None, scratch: Path) -> Path:
    folder = (given or scratch / "evalscope").absolute()
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not given:
        print(f"Installing evalscope {VERSION} into a new venv.", file=sys.stderr)
        venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", f"evalscope=={VERSION}"], check=True)
    if not python.exists():
        sys.exit(f"{folder} is not a venv.")
    return python


def environment(scratch: Path) -> dict[str, str]:
    """Offline, with no key of the user's, and with the datasets' caches in the scratch folder."""
    left_out = ("SEEDUI_", "OPENAI_", "PYTHONDONTWRITEBYTECODE")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(left_out)}
    caches = {name: str(scratch / name) for name in ("HF_HOME", "EVALSCOPE_CACHE", "MODELSCOPE_CACHE")}
    return {**kept, **caches, "HF_HUB_OFFLINE": "1", "NO_PROXY": "127.0.0.1"}


def evalscope_command(python: Path, url: str, data: Path, out: Path, concurrency: int) -> list[str]:
    return [
        *(str(python.with_name("evalscope")), "eval", "--model", "scripted", "--eval-type", "openai_api"),
        *("--api-url", url, "--api-key", "EMPTY", "--datasets", "seed_bench_2_plus"),
        *("--dataset-args", json.dumps({"seed_bench_2_plus": {"local_path": str(data)}})),
        *("--eval-batch-size", str(concurrency), "--work-dir", str(out)),
    ]


def seedui_command(url: str, data: Path, state: Path, concurrency: int) -> list[str]:
    return [
        *(sys.executable, "-m", "seedui", "eval", "--model", "scripted", "--api-url", url),
        *("--data", str(data / PARQUET), "--state", str(state), "--concurrency", str(concurrency)),
    ]


def picture(seed: int, side: int) -> bytes:
    """A PNG. At 800 pixels it takes about 360 kB, the benchmark's 217 MB over 600 images."""
    from PIL import Image

    rng = random.Random(seed)
    image = Image.new("RGB", (side, side), "white")
    rows = side * 3 // 16
    image.paste(Image.frombytes("RGB", (side, rows), rng.randbytes(side * rows * 3)))
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def write_dataset(folder: Path, questions: list[tuple[str, list[str], str]], images: list[bytes]) -> None:
    """Each question is its text, four choices and a key. Neighbours share an image, as in the benchmark."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    rows = []
    for number, (question, choices, key) in enumerate(questions):
        shown = number * len(images) // len(questions)
        rows.append(
            {
                "question": question,
                **{f"choice_{letter}": choice for letter, choice in zip("ABCD", choices, strict=True)},
                "answer": key,
                "question_id": str(number),
                "data_id": f"text_rich/{shown}.png",
                "question_image_type": SUBSETS[shown % 3],
                **dict.fromkeys(("question_image_subtype", "data_source", "data_type"), "made up"),
                **dict.fromkeys(("level", "subpart", "version"), "made up"),
                "image": {"bytes": images[shown], "path": f"{shown}.png"},
            }
        )
    (folder / PARQUET).parent.mkdir(parents=True)
    # Hub datasets with images have row groups of 100.
    pq.write_table(pa.Table.from_pylist(rows), folder / PARQUET, row_group_size=100)
