import subprocess
import sys

from seedui.items import open_dataset, sample_folder
from seedui.results import add_recorded_replies
from seedui.scoring.replies.choice import extract_choice
from seedui.store import Store
from tests.support import ROOT

NAMES = ["SmolVLM-256M (recorded)", "SmolVLM-500M (recorded)"]


def test_sample_gets_both_models_once_with_choices_as_seedui_reads_them_today(tmp_path):
    with Store(tmp_path, open_dataset("sample")) as store:
        add_recorded_replies(store)
        snapshot = store.snapshot()
        add_recorded_replies(store)
        assert store.snapshot().seq == snapshot.seq
        replies = store.replies(each.response_id for each in snapshot.responses)
    assert sorted(each.name for each in snapshot.responders.values()) == NAMES
    for model in snapshot.responders.values():
        assert model.details.recorded and model.details.prompt == "vlmevalkit"
        assert model.details.settings["temperature"] == 0
    assert len(snapshot.responses) == 2 * len(snapshot.dataset)
    for response in snapshot.responses:
        item, reply = (
            snapshot.dataset.by_fingerprint[response.fingerprint],
            replies[response.response_id].reply,
        )
        assert response.choice == extract_choice(reply, item.choices), (
            "run scripts/sample/record_replies.py --reread"
        )


def test_another_dataset_gets_none(store):
    add_recorded_replies(store)
    assert store.snapshot().seq == 0


def test_recorded_files_name_no_server():
    assert not [
        path for path in (sample_folder() / "recorded").iterdir() if b"127.0.0.1" in path.read_bytes()
    ]


def test_adding_them_loads_no_heavy_library(tmp_path):
    script = f"""
import pathlib, sys
from seedui.items import open_dataset
from seedui.results import add_recorded_replies
from seedui.store import Store
with Store(pathlib.Path({str(tmp_path)!r}), open_dataset("sample")) as store:
    add_recorded_replies(store)
print(sorted(sys.modules.keys() & {{"openai", "pandas", "pyarrow", "openpyxl", "scipy", "datasets"}}))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == "[]"
