"""Builders that tests share."""

import csv
import io
import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from PIL import Image

from seedui.analysis import study_status
from seedui.analysis.figures import Figures
from seedui.analysis.log import download_blocks, log_marks
from seedui.items import Credit, Dataset, Item, Picture
from seedui.store import Reply, Responder, Response, response_id
from tests.forks import start_seedui

ROOT = Path(__file__).resolve().parents[1]


def outside_data(*parts):
    """A file that is not the project's own, read in place. Skips the test where the folder is absent."""
    path = ROOT.parent.joinpath("shared", "data", *parts)
    if not path.exists():
        pytest.skip(f"the outside test data ({'/'.join(parts)}) is not beside this checkout")
    return path


def png(shade=0, size=(16, 16)):
    buffer = io.BytesIO()
    Image.new("RGB", size, (shade % 256, shade // 256 % 256, 90)).save(buffer, "PNG")
    return buffer.getvalue()


@dataclass(frozen=True)
class Swatch:
    shade: int

    def read(self):
        return Picture(png(self.shade), "image/png")


def make_dataset(count=12, per_image=3):
    items = [
        Item(
            question_id=f"q{n}",
            question=f"Question {n}?",
            choices=tuple(f"{word} {n}" for word in ("north", "south", "east", "west")),
            key="ABCD"[n % 4],
            subset=("chart", "map", "web")[n // per_image % 3],
            subtype=f"kind {n // per_image % 6}",
            image_id=f"image-{n // per_image}",
            image=Swatch(n // per_image),
            metadata={"level": f"L{n % 2 + 1}"},
        )
        for n in range(count)
    ]
    return Dataset("made-up", "made-up", tuple(items), Credit("Made-up items"))


def typed_item(scorer, *answers, name="t", **fields):
    return Item(
        name,
        f"Question {name}?",
        (),
        answers[0],
        "",
        "",
        name,
        Swatch(1),
        {},
        scorer,
        answers=answers,
        **fields,
    )


def dataset_of(*items):
    return Dataset("made-up", "made-up", items, Credit("Made-up items"))


def add_answers(store, name, choices, kind="human", reply="", **fields):
    """Store `choices`, a mapping of question_id to answer, for the responder with the id `id-NAME`."""
    who = f"id-{name}"
    with store.write() as change:
        change.add_responder(Responder(who, kind, name, fields.get("study", "")))
        for question_id, choice in choices.items():
            item = store.dataset.by_id[question_id]
            response = Response(
                response_id(who, item.fingerprint), who, item.fingerprint, time.time(), None
            ).with_answer(item, choice)
            change.add_response(response._replace(**fields), item, Reply(reply))
    return who


def clean_environment(**extra):
    ours = ("SEEDUI_", "OPENAI_", "PROLIFIC_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return {**kept, "PYTHONPATH": str(ROOT), "SEEDUI_NO_BROWSER": "1", **extra}


def run_seedui(*arguments, cwd=None, timeout=120, **environment):
    """What `subprocess.run` gives for `seedui ARGUMENTS`, without the wait for imports."""
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        process = start_seedui(arguments, clean_environment(**environment), cwd, *outputs)
        try:
            code = process.wait(timeout)
        finally:
            process.kill()
        printed = (path.read_text(encoding="utf-8") for path in outputs)
        return subprocess.CompletedProcess(arguments, code, *printed)


def download_csv(store):
    return b"".join(download_blocks(store, log_marks(Figures(store.snapshot()))))


def status_of(store, study):
    return study_status.status(store, study, Figures(store.snapshot()).contributions())


def read_log(state):
    with open(Path(state, "responses.csv"), encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def eventually(check, seconds=15):
    """The first true value of `check()`."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def write_items(folder, count, **first):
    """A JSON file of `make_dataset`'s items with their images. `first` replaces fields of the first row."""
    Path(folder).mkdir(parents=True)
    rows = []
    for item in make_dataset(count):
        Path(folder, f"{item.image_id}.png").write_bytes(item.image.read().data)
        fields = {
            "id": item.question_id,
            "question": item.question,
            "options": item.choices,
            "answer": item.key,
        }
        rows.append(
            fields | {"image": f"{item.image_id}.png", "subset": item.subset, "subtype": item.subtype}
        )
    rows[0].update(first)
    Path(folder, "items.json").write_text(json.dumps(rows), encoding="utf-8")
    return Path(folder, "items.json")
