"""Real replies, held to the totals and the verdicts that were published with them."""

import hashlib
import json
from collections import Counter
from dataclasses import replace

import pytest
from PIL import Image

from seedui import load_items
from seedui.items.presentation import present
from seedui.scoring import is_right, scorer_of
from tests.items.forms import delimited, save
from tests.support import outside_data, png, read_log, run_seedui


def rows_of(*path):
    return [json.loads(line) for line in outside_data("graded", *path).read_text("utf-8").splitlines()]


def held_out(rows):
    """The half that the rules were not made from."""
    return [row for row in rows if hashlib.sha256(row["id"].encode()).digest()[0] % 2]


def items_of(folder, rows):
    """The images are not at hand, and their marks stay in the questions."""
    plain = [
        row | {"question": row["question"].replace("<image", "<figure"), "image": "1.png"} for row in rows
    ]
    dataset = load_items(save(folder, {"q.json": json.dumps(plain), "1.png": png()}))
    return {
        item.question_id: replace(item, question=row["question"])
        for item, row in zip(dataset, rows, strict=True)
    }


def passes(item, reply):
    return is_right(item, scorer_of(item).read(present(item), reply))


def imported_accuracy(run, data, state, *flags):
    for command in (("import", run, "--data", data, *flags), ("report", "--format", "json")):
        done = run_seedui(*command, "--state", state)
        assert done.returncode == 0, done.stderr
    (model,) = json.loads(done.stdout)["models"]
    return model["accuracy"]


def through_vlmevalkit(folder, rows):
    asked = [{name: cell for name, cell in row.items() if name != "prediction"} for row in rows]
    data = save(folder, {"q.json": json.dumps([row | {"image": "1.png"} for row in asked]), "1.png": png()})
    (folder / "m_run.json").write_text(json.dumps(rows), "utf-8")
    return imported_accuracy(folder / "m_run.json", data, folder / "state")


def test_textvqas_published_total_is_reproduced(tmp_path):
    rows = [
        {
            "index": row["id"],
            "question": row["question"],
            "answer": str(row["human_answers"]),
            "prediction": row["reply"],
        }
        for row in rows_of("textvqa", "replies.jsonl")
    ]
    assert through_vlmevalkit(tmp_path, rows) == pytest.approx(0.60162, abs=1e-9)


def test_ocrbenchs_published_total_is_reproduced(tmp_path):
    rows = [
        {name: row[name] for name in ("question", "category")}
        | {"index": row["id"], "answer": str(row["answers"]), "prediction": row["reply"]}
        for row in rows_of("ocrbench", "replies.jsonl")
    ]
    assert through_vlmevalkit(tmp_path, rows) == pytest.approx(0.438, abs=1e-9)


@pytest.mark.parametrize(
    ("case", "accuracy"),
    [("charxiv_sentence_replies", 1), ("ocrbench_long_reply", 1), ("vqa_ten_answers", 0.3)],
)
def test_a_harness_run_with_typed_answers_is_imported_and_scored(tmp_path, case, accuracy):
    folder = outside_data("cases", case)
    assert imported_accuracy(folder / "m", next(folder.glob("*.tsv")), tmp_path) == pytest.approx(accuracy)


def test_the_collected_replies_are_marked_as_labelled(tmp_path):
    cases = json.loads(outside_data("cases", "typed_replies.json").read_text("utf-8"))
    rows = [{"id": n, "question": case["question"], "answers": case["key"]} for n, case in enumerate(cases)]
    items = items_of(tmp_path, rows).values()
    assert [
        case for case, item in zip(cases, items, strict=True) if passes(item, case["reply"]) != case["right"]
    ] == []


def test_most_of_charxivs_right_replies_pass_and_none_that_is_labelled_wrong(tmp_path):
    rows = held_out(rows_of("charxiv", "replies.jsonl"))
    asked = [
        {"index": row["id"], "question": row["prompt"], "answer": row["answer"], "grading_query": "-"}
        for row in rows
    ]
    items = items_of(tmp_path, asked)
    passed = Counter(row.get("label") for row in rows if passes(items[row["id"]], row["reply"]))
    assert passed.total() >= 0.43 * len(rows)
    assert passed["wrong"] == 0 < passed["right"]


def test_the_typed_replies_that_math_visions_script_marks_right_are_found(tmp_path):
    typed = [row for row in held_out(rows_of("mathvision", "questions.jsonl")) if not row.pop("options")]
    items = items_of(tmp_path, typed)
    found = Counter(
        (row["correct"], passes(items[row["id"]], row["reply"]))
        for model in ("Gemini-Pro", "LLaVA-v1.5-13B", "Qwen-VL-Max-CoT")
        for row in rows_of("mathvision", f"replies_{model}.jsonl")
        if row["id"] in items
    )
    assert found[True, True] >= 0.97 * (found[True, True] + found[True, False]) > 0
    assert found[False, True] < 0.01 * found.total()


def test_screenspot_pros_replies_give_the_published_score_and_each_verdict(tmp_path):
    rows = rows_of("screenspot", "screenspot_pro.jsonl")
    # The screenshots are not at hand, so blank ones of their sizes stand in.
    for size in {tuple(row["img_size"]) for row in rows}:
        Image.new("1", size).save(tmp_path / f"{size}.png")
    shipped = ("id", "img_size", "instruction", "bbox", "ui_type")
    items = [
        {name: row[name] for name in shipped} | {"img_filename": f"{tuple(row['img_size'])}.png"}
        for row in rows
    ]
    replies = [
        {"responder": "m", "responder_kind": "model", "question_id": row["id"], "reply": row["reply"]}
        for row in rows
    ]
    data, run = tmp_path / "items.json", tmp_path / "replies.csv"
    data.write_text(json.dumps(items))
    run.write_text(delimited(replies, ","), encoding="utf-8")
    refused = run_seedui("import", run, "--data", data, "--state", tmp_path / "state")
    assert refused.returncode and "--coordinates" in refused.stderr
    assert round(100 * imported_accuracy(run, data, tmp_path / "state", "--coordinates", "1000"), 1) == 67.0
    ours = {row["question_id"]: row["correct"] == "1" for row in read_log(tmp_path / "state")}
    assert ours == {row["id"]: row["correct"] for row in rows}
