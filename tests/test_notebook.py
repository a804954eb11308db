import csv
import io

import pandas as pd
import pytest

import seedui
from seedui.location import Location
from seedui.store import Reply
from seedui.workspace import Workspace
from tests.report.studies import START, answer
from tests.support import download_csv, png


@pytest.fixture
def store(tmp_path):
    (tmp_path / "a.png").write_bytes(png())
    (tmp_path / "q.csv").write_text(
        "question_id,question,A,B,answer,image\n007,Q?,x,y,A,a.png\n1e3,R?,x,y,B,a.png"
    )
    with Workspace.open(Location(str(tmp_path / "q.csv"), tmp_path / "state"), "add") as workspace:
        opened = workspace.store
        yield opened


def test_the_frame_is_the_download_with_types(store):
    answer(store, "NA", ["007", "1e3"], at=START, shown_width=640)
    answer(store, "=m", ["007"], kind="model", status="error", reply=Reply(error="down"))
    frame = seedui.load_responses(str(store.state))
    download = list(csv.DictReader(io.StringIO(download_csv(store).decode("utf-8-sig"))))
    assert list(frame.columns) == list(download[0])
    assert frame.question_id.tolist() == ["007", "1e3", "007"]
    assert frame.responder.tolist() == ["NA", "NA", "=m"]
    assert frame.correct.tolist() == [1, 1, pd.NA] and frame.counted.tolist() == [True, True, False]
    assert frame.answered_at[0] == pd.Timestamp(START, unit="s", tz="UTC")
    assert [str(frame[name].dtype) for name in ("shown_width", "unsure", "score")] == [
        "Int64",
        "boolean",
        "float64",
    ]


def test_a_record_with_no_answers_gives_the_columns_alone(store):
    frame = seedui.load_responses(store.state)
    assert frame.empty and str(frame.counted.dtype) == "boolean"


def test_a_mistyped_folder_is_refused_and_not_made(tmp_path):
    with pytest.raises(seedui.SeeduiError, match="holds no record"):
        seedui.load_responses(tmp_path / "typo")
    assert not (tmp_path / "typo").exists()
