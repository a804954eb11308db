"""The apps under test, each in a process of its own on loopback, and their common dataset."""

import io
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from scripts.checks.evalscope_peer import SUBSETS, environment, picture

ITEMS, IMAGES = 2277, 600
PASSWORD = "benchmark"
SCRIPTS = Path(__file__).resolve().parents[1]

# Room for everyone, so that no run ends for lack of items. All else is as `seedui study init` sets it.
STUDY = """
answers_per_item = 1000
items_per_annotator = 60
attention_checks = 2
feedback = "{feedback}"
[exclude]
median_seconds_below = 0.001
"""


@dataclass(frozen=True)
class App:
    url: str
    process: psutil.Popen
    seconds_to_ready: float

    @property
    def megabytes(self) -> float:
        return self.process.memory_info().rss / 1e6


def write_items(folder: Path) -> Path:
    (folder / "media").mkdir(parents=True)
    for number in range(IMAGES):
        (folder / "media" / f"{number}.png").write_bytes(picture(number, 800))
    return write_rows(folder, ITEMS, IMAGES)


def write_photos(folder: Path, count: int) -> Path:
    """Items on as many JPEGs of 7680×4320 and about 9 MB, with detail at every scale, as a photo has."""
    import numpy as np
    from PIL import Image

    rng, photo = np.random.default_rng(1), Image.new("RGB", (15, 9), "grey")
    for width in (30, 120, 480, 960, 1920, 3840):
        size = (width, width * 9 // 16)
        grain = rng.integers(-20, 21, (size[1], width, 1)) + rng.integers(-6, 7, (size[1], width, 3))
        pixels = np.asarray(photo.resize(size, Image.Resampling.BICUBIC)) + grain
        photo = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    buffer = io.BytesIO()
    photo.resize((7680, 4320), Image.Resampling.BICUBIC).save(buffer, "JPEG", quality=86)
    (folder / "media").mkdir(parents=True)
    for number in range(count):
        # Bytes past a JPEG's end make it another file.
        (folder / "media" / f"{number}.jpg").write_bytes(buffer.getvalue() + b"%d" % number)
    return write_rows(folder, count, count, "jpg")


def write_rows(folder: Path, items: int, images: int, suffix: str = "png") -> Path:
    """Items on the images in the folder's `media`, which are numbered from 0."""
    rows = [
        {
            "id": str(number),
            "question": f"What share does slice {number} of the chart show?",
            "options": ["12%", "18%", "24%", "31%"],
            "answer": "ABCD"[number % 4],
            "image": f"media/{number % images}.{suffix}",
            "subset": SUBSETS[number % images % 3],
            "subtype": f"kind {number % images % 63}",
        }
        for number in range(items)
    ]
    (folder / "items.json").write_text(json.dumps(rows), encoding="utf-8")
    return folder / "items.json"


@contextmanager
def running(command: list, folder: Path, ready_path: str | None = "/") -> Iterator[App]:
    """`PORT` in the command stands for a free one. With no `ready_path`, an open port is ready."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    variables = {"SEEDUI_PASSWORD": PASSWORD, "GRADIO_TEMP_DIR": str(folder / "gradio")}
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        arguments = [str(port if each == "PORT" else each) for each in command]
        process = psutil.Popen(
            arguments, cwd=folder, env=environment(folder) | variables, stdout=log, stderr=log
        )
        try:
            while not _answers(port, ready_path):
                if process.poll() is not None or time.perf_counter() - started > 180:
                    log.seek(0)
                    sys.exit(f"{arguments} did not start:\n{log.read().decode()[-3000:]}")
                time.sleep(0.02)
            yield App(url, process, time.perf_counter() - started)
        finally:
            process.kill()
            process.wait()


def _answers(port: int, path: str | None) -> bool:
    try:
        socket.create_connection(("127.0.0.1", port)).close()
        if path:
            urllib.request.urlopen(f"http://127.0.0.1:{port}{path}").close()
    except OSError:
        return False
    return True


def seedui(
    items: Path, *flags: str, feedback: str = "end", state: Path | None = None
) -> AbstractContextManager[App]:
    folder = Path(tempfile.mkdtemp(dir=items.parent.parent))
    (folder / "study.toml").write_text(STUDY.format(feedback=feedback), encoding="utf-8")
    command = [
        sys.executable,
        "-m",
        "seedui",
        "serve",
        "--data",
        items,
        "--port",
        "PORT",
        "--study",
        "study.toml",
    ]
    return running([*command, "--state", state or "state", *flags], folder, "/api/v1/health")


def gradio(scratch: Path, *items: Path) -> AbstractContextManager[App]:
    return running([sys.executable, SCRIPTS / "speed" / "stock_app.py", "PORT", *items], scratch)


def model_server(scratch: Path) -> AbstractContextManager[App]:
    return running([sys.executable, SCRIPTS / "eval_run.py", "--serve", "PORT"], scratch, None)


def potato(items: Path, venv: Path | None) -> AbstractContextManager[App]:
    """Potato is GPL, so it stays in a venv of its own and is only ever started."""
    folder = items.parent
    if not venv:
        venv = folder.parent / "potato"
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin" / "pip", "install", "--quiet", "potato-annotation==2.12.1"], check=True)
    rows = json.loads(items.read_text(encoding="utf-8"))
    random.Random(1).shuffle(rows)
    lines = (
        json.dumps({"id": row["id"], "text": row["question"], "image": f"/{row['image']}"}) for row in rows
    )
    (folder / "potato.jsonl").write_text("\n".join(lines), encoding="utf-8")
    config = {
        "annotation_task_name": "Benchmark",
        "task_dir": ".",
        "output_annotation_dir": "potato-out",
        "data_files": ["potato.jsonl"],
        "media_directory": "media",
        "item_properties": {"id_key": "id", "text_key": "text"},
        "instance_display": {"fields": [{"key": "image", "type": "image"}, {"key": "text", "type": "text"}]},
        "annotation_schemes": [
            {"annotation_type": "radio", "name": "choice", "description": "Choice", "labels": list("ABCD")}
        ],
        "require_password": False,
        "user_config": {"allow_all_users": True},
    }
    (folder / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
    program = os.path.abspath(venv / "bin" / "potato")
    return running([program, "start", "config.yaml", "-p", "PORT", "--host", "127.0.0.1"], folder)
