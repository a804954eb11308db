"""Made-up state folders of any size: a running study with simulated annotators, beside stored model runs."""

import random
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from scripts.benchmarks.speed.apps import IMAGES, ITEMS, STUDY, write_rows
from seedui.items import Item, open_dataset
from seedui.store import Change, Details, Lease, Reply, Responder, Response, Store, response_id
from seedui.store.versions import VersionNotes, note_wordings
from seedui.study.settings import parse_study
from seedui.study.start import start_study

_ANSWERS_PER_ITEM = 3


@dataclass(frozen=True)
class Record:
    items: Path
    state: Path

    def open(self) -> Store:
        return Store(self.state, open_dataset(str(self.items)))

    def copy(self, scratch: Path) -> "Record":
        """For a measure that writes, so that the next starts from the same record."""
        state = Path(tempfile.mkdtemp(dir=scratch), "state")
        shutil.copytree(self.state, state)
        return Record(self.items, state)


def make_record(folder: Path, times: int = 1, *, models: int = 11, reply_bytes: int = 0) -> Record:
    """`times` the benchmark's 2,277 items, each answered by three people and by every model.

    A record that is already in `folder` is used as it is.
    """
    record, finished = Record(folder / "data" / "items.json", folder / "state"), folder / "finished"
    if finished.exists():
        return record
    _write_items(record.items, times)
    rng = random.Random(1)
    with record.open() as store:
        study = start_study(store, parse_study(STUDY.format(feedback="end"), "the benchmark"))
        items = list(store.dataset)
        for number in range(models):
            model = Responder(f"m{number}", "model", f"model {number}", details=Details(simulated=True))
            with store.write() as change:
                _answer(change, model, items, rng, Reply("because " * (reply_bytes // 8)))
        with store.write() as change:
            for turn in range(_ANSWERS_PER_ITEM):
                rng.shuffle(items)
                for first in range(0, len(items), study.quota):
                    who, theirs = f"p{turn}-{first}", items[first : first + study.quota]
                    person = Responder(who, "human", f"Annotator {who}", study.name, Details(simulated=True))
                    _answer(change, person, theirs, rng, Reply())
                    change.lease(Lease(who, tuple(item.fingerprint for item in theirs), time.time()))
            # As the app does while it hands items out and the answers come in.
            note_wordings(change, study.checks.values())
        VersionNotes(store).catch_up()
    finished.touch()
    return record


def _answer(change: Change, who: Responder, items: list[Item], rng: random.Random, reply: Reply) -> None:
    change.add_responder(who)
    for item in items:
        response = Response(
            response_id(who.responder_id, item.fingerprint),
            who.responder_id,
            item.fingerprint,
            time.time(),
            item.key if rng.random() < 0.6 else rng.choice("ABCD"),
            study=who.study,
            seconds=round(rng.uniform(4, 30), 3),
            shown_order="ABCD" if who.kind == "human" else "",
        )
        change.add_response(response, item, reply)


def _write_items(path: Path, times: int) -> None:
    """The images are tiny, as nothing that is measured on these records fetches one."""
    images = IMAGES * times
    (path.parent / "media").mkdir(parents=True)
    for number in range(images):
        Image.new("RGB", (8, 8), number).save(path.parent / "media" / f"{number}.png")
    write_rows(path.parent, ITEMS * times, images)
