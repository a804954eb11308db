from dataclasses import replace
from types import SimpleNamespace

import pytest

from seedui import scoring
from seedui.analysis.answers import Answers
from seedui.store import Details, Reply, Responder, Response, Store
from seedui.store.backup import Backup
from seedui.store.store import copy_record
from seedui.study.counting import Category
from tests.support import add_answers, make_dataset, read_log

FIELDS = {
    "text": "=12 people",
    "confidence": 4,
    "shown_hint": "twelve",
    "screen_width": 390,
    "page_signs": "pasted copied",
    "time_unknown": True,
    "image_missing": True,
}


@pytest.mark.parametrize("way", ["copy", "backup"])
def test_a_typed_answer_reaches_the_log_of_a_database_without_its_dataset(
    store, tmp_path, database_url, monkeypatch, way
):
    monkeypatch.setitem(
        scoring.SCORERS, "part", SimpleNamespace(score=lambda item, answer, _: len(answer) / 16)
    )
    item = replace(store.dataset[0], question="How many?", scorer="part")
    response = Response("r", "m", item.fingerprint, 1.0, None, **FIELDS)
    reply = Reply("12", model_version="tiny-2026", system_fingerprint="fp_1", finish_reason="length")
    details = Details(cohort="expert", arm="hinted", variant="repeat 2")
    with store.write() as change:
        change.add_responder(Responder("m", "model", "tiny", details=details))
        change.add_response(response, item, reply)
    with Store(tmp_path / "other", make_dataset(), database_url) as other:
        if way == "copy":
            copy_record(store, other)
        else:
            for each in (store, other):
                Backup(each, str(tmp_path / "backup")).restore()
    with Store(tmp_path / "other", make_dataset(), database_url) as other:
        [stored] = other.snapshot().responses
        assert stored._replace(seq=0) == response and stored.time_unknown is True
        assert other.replies(["r"]) == {"r": reply}
    [row] = read_log(tmp_path / "other")
    assert dict(list(row.items())[30:]) == {
        "text": "'=12 people",
        "score": "0.625",
        "cohort": "expert",
        "arm": "hinted",
        "confidence": "4",
        "variant": "repeat 2",
        "shown_hint": "twelve",
        "screen_width": "390",
        "page_signs": "pasted copied",
        "time_unknown": "true",
        "model_version": "tiny-2026",
        "system_fingerprint": "fp_1",
        "input_tokens": "",
        "output_tokens": "",
        "finish_reason": "length",
        "image_missing": "true",
    }
    assert (row["choice"], row["correct"]) == ("", "0")


def test_a_timeout_counts_as_wrong_and_follow_up_and_screening_do_not_count(store):
    add_answers(store, "ada", {"q0": None}, status="timeout")
    add_answers(store, "ada", {"q1": "B"}, phase="follow_up")
    add_answers(store, "ada", {"q2": "C"}, phase="screening")
    answers = Answers(store.snapshot())
    assert answers.category.tolist() == [Category.HEADLINE, Category.FOLLOW_UP, Category.SCREENING]
    assert answers.score.tolist() == [0, 1, 1]
