"""The known benchmarks' results. Each row's fields are those that the harness's own code writes for it."""

import base64
import json
from dataclasses import replace

import pytest

from seedui.analysis.answers import Answers
from seedui.analysis.model_checks import VariantRuns
from seedui.errors import SeeduiError
from seedui.items import open_dataset
from seedui.items.readers import read_table
from seedui.results import import_results
from seedui.store import Store
from tests.importers.runs import lmms_row, review, stored, vlmevalkit_row, write_csv, write_lines, write_xlsx
from tests.support import Swatch, dataset_of, make_dataset, outside_data, typed_item

ITEMS = make_dataset().items
READING = [
    replace(typed_item("contains", word, name=f"t{n}"), question="What is written?", image=Swatch(40 * n))
    for n, word in enumerate(["OPEN", "OPEN", "EXIT", "NO EXIT", "STOP"])
]


def run_import(tmp_path, items, path):
    with Store(tmp_path / "state", dataset_of(*items)) as store:
        summary = import_results(store, [path], name="m")
        return summary, {id_: each for (name, id_), each in stored(store).items() if name == "m"}


def rotated(item, turn):
    key = (item.letters.index(item.key) - turn) % 4
    return replace(
        item,
        question_id=str(turn * 1_000_000 + int(item.question_id)),
        choices=item.choices[turn:] + item.choices[:turn],
        key=item.letters[key],
    )


NUMBERED = [replace(item, question_id=str(n + 1)) for n, item in enumerate(ITEMS)]
COPIES = [rotated(item, turn) for turn in range(4) for item in NUMBERED]


def half_known(copy):
    """Knows six items and says A to the others, of which one is keyed A."""
    return copy.key if int(copy.question_id) % 1_000_000 <= 6 else "A"


def circular_folder(folder):
    write_xlsx(folder / "m_MMBench.xlsx", [vlmevalkit_row(each, half_known(each)) for each in COPIES])
    logs = {True: "Succeed During Pre-fetching", False: "Failed in Prefetching Rolling 1: Answer is D"}
    rows = [
        vlmevalkit_row(each, half_known(each), hit=int(n < 6), log=logs[n < 6])
        for n, each in enumerate(NUMBERED)
    ]
    write_csv(folder / "m_MMBench_acc.csv", [{"split": "dev", "Overall": 0.5}])
    return write_xlsx(folder / "m_MMBench_openai_result.xlsx", rows)


def test_circular_vlmevalkit_run_comes_in_as_rotations_of_one_model(tmp_path):
    folder = circular_folder(tmp_path / "m").parent
    with Store(tmp_path / "state", dataset_of(*NUMBERED)) as store:
        summary = import_results(store, [folder], name="m")
        assert import_results(store, [folder], name="m").skipped == {"already here": 48}
        turned = stored(store)["m (rotation 1)", "1"]
        answers = Answers(store.snapshot())
    (model,) = summary.responders
    assert (model.added, model.score.right, model.harness_score.right) == (48, 7, 6)
    assert (turned.shown_order, turned.choice) == ("BCDA", "A")
    assert "Right under every rotation: 50.0% of 12 items" in str(summary)
    assert ["this run is circular" in note for note in summary.notes] == [True]
    plain = [each.name for each in answers.responders].index("m")
    assert VariantRuns(answers).circular(plain).accuracy == 0.5


def test_circular_verdicts_alone_say_why_the_scores_differ(tmp_path):
    summary, _ = run_import(tmp_path, NUMBERED, circular_folder(tmp_path / "m"))
    assert "Name the run's folder to import the other rotations" in summary.notes[0]


def test_rotations_are_told_from_the_prompt_too(tmp_path):
    rows = [review(each, f"ANSWER: {half_known(each)}") for each in COPIES]
    for row, each in zip(rows, COPIES, strict=True):
        row["sample_score"]["sample_metadata"] = {"index": int(each.question_id)}
    summary, _ = run_import(tmp_path, NUMBERED, write_lines(tmp_path / "mm_bench_en.jsonl", rows))
    assert (summary.added, summary.notes) == (48, ())
    assert "Right under every rotation: 50.0%" in str(summary)


def test_rotated_choice_that_pandas_saved_as_an_empty_cell_keeps_its_place(tmp_path):
    item = replace(NUMBERED[0], choices=("None", "Tea", "Coffee", "Milk"))
    rows = [vlmevalkit_row(rotated(item, turn), "A") for turn in range(4)]
    rows = [{column: "" if cell == "None" else cell for column, cell in row.items()} for row in rows]
    with Store(tmp_path / "state", dataset_of(item)) as store:
        import_results(store, [write_csv(tmp_path / "m.csv", rows)])
        assert [each.shown_order for each in stored(store).values()] == ["", "BCDA", "CDAB", "DABC"]


def test_copy_with_other_choices_is_refused(tmp_path):
    odd = replace(COPIES[-1], choices=("up", *COPIES[-1].choices[1:]))
    path = write_xlsx(tmp_path / "m.xlsx", [vlmevalkit_row(each, "A") for each in (*COPIES[:-1], odd)])
    with pytest.raises(SeeduiError, match='row 49: choice A is not that of item "12"'):
        run_import(tmp_path, NUMBERED, path)


def test_items_with_one_question_are_told_apart_by_key_and_image(tmp_path):
    def row(number, item):
        image = "data:image/png;base64," + base64.b64encode(item.image.read().data).decode()
        content = [{"type": "image", "image": image}, {"type": "text", "text": item.question}]
        return {
            "index": number,
            "target": json.dumps(item.answers),
            "messages": [{"role": "user", "content": content}],
            "sample_score": {"score": {"value": {"acc": 0}, "prediction": f"Sign {item.question_id}"}},
        }

    rows = [row(*each) for each in enumerate(reversed(READING))]
    _, responses = run_import(tmp_path, READING, write_lines(tmp_path / "ocr_bench_Text.jsonl", rows))
    assert {id_: each.text for id_, each in responses.items()} == {f"t{n}": f"Sign t{n}" for n in range(5)}


def test_row_numbers_are_not_believed_where_only_the_keys_can_tell(tmp_path):
    items = READING[1:]
    rows = [
        {"doc_id": n, "target": str(list(item.answers)), "input": item.question, "filtered_resps": item.key}
        for n, item in enumerate(reversed(items))
    ]
    summary, _ = run_import(tmp_path, items, write_lines(tmp_path / "1_samples_ocrbench.jsonl", rows))
    assert summary.responders[0].score.right == 4


LMMS_METRICS = {
    "exact_match": float,
    "relaxed_overall": float,
    "anls": float,
    "average": lambda right: {"question_id": 0, "score": float(right)},
    "blink_acc": lambda right: {"id": "val_0", "pred_parsed": "A", "is_correct": right},
    "llm_as_judge_eval": lambda right: {"question_id": "1", "answer": "north 0", "true_false": right},
    "mme_perception_score": lambda right: {"question_id": "existence/0.png", "score": float(right)},
    "mme_realworld_score": lambda right: {"question_id": 0, "pred_answer": "BA"[right], "answer": "A"},
    "mmmu_acc": lambda right: {"id": "validation_Art_0", "answer": "A", "parsed_pred": ["BA"[right]]},
    "ocrbench_accuracy": lambda right: {"score": int(right), "ground_truth": ["A"]},
}


@pytest.mark.parametrize("right", [True, False])
@pytest.mark.parametrize("metric", LMMS_METRICS)
def test_lmms_eval_verdict_is_read_under_each_metric(tmp_path, metric, right):
    row = {
        "doc_id": 0,
        "input": ITEMS[0].question,
        "filtered_resps": "A",
        metric: LMMS_METRICS[metric](right),
    }
    summary, responses = run_import(tmp_path, ITEMS[:1], write_lines(tmp_path / "1_samples_x.jsonl", [row]))
    assert responses["q0"].harness_correct is right and "another key" not in str(summary)


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("m_ChartQA_TEST_results", {"eval_match": "[False, True]"}, {"eval_match": "[False]"}),
        ("m_DocVQA_VAL_results", {"eval_match": "[0.4, 0.0]"}, {"eval_match": "[1.0]"}),
        ("m_MME_auxmatch", {"extracted": "Yes", "score": True}, {"extracted": "No", "score": False}),
        ("m_MME-RealWorld_score", {"score": 1}, {"score": 0}),
        (
            "m_CharXiv_val_gpt-4o-mini",
            {"extract_answer": "a", "score": 1},
            {"extract_answer": "", "score": 0},
        ),
    ],
)
def test_vlmevalkit_verdicts_join_the_replies_beside_them(tmp_path, name, right, wrong):
    items = [replace(typed_item("anls", "Doe", name=str(n)), question=f"Who signed {n}?") for n in range(2)]
    rows = [{"index": item.question_id, "question": item.question, "prediction": "Doe"} for item in items]
    write_xlsx(tmp_path / f"m/{name.rpartition('_')[0]}.xlsx", rows)
    write_xlsx(tmp_path / f"m/{name}.xlsx", [rows[0] | right, rows[1] | wrong])
    summary, responses = run_import(tmp_path, items, tmp_path / "m")
    assert [(each.text, each.harness_correct) for each in responses.values()] == [
        ("Doe", True),
        ("Doe", False),
    ]
    assert (summary.skipped, summary.notes) == ({}, ())


def test_files_that_end_in_a_model_s_name_stay_two_models(store, tmp_path):
    for name, reply in (("gpt-4o", "A"), ("gpt-4.1", "B")):
        write_xlsx(tmp_path / f"out/run_{name}.xlsx", [vlmevalkit_row(item, reply) for item in ITEMS])
    assert [each.added for each in import_results(store, [tmp_path / "out"]).responders] == [12, 12]


def test_question_cut_at_its_images_or_with_its_choices_in_it_is_the_same(tmp_path):
    marked = replace(ITEMS[0], question="Is <image 1> like <image 2>?")
    asked = "Is <image> like <image>?\n" + "\n".join(
        f"({x}) {text}" for x, text in zip("ABCD", marked.choices, strict=True)
    )
    path = write_lines(tmp_path / "1_samples_x.jsonl", [{"doc_id": 0, "input": asked, "filtered_resps": "B"}])
    assert run_import(tmp_path, [marked], path)[1]["q0"].choice == "B"


VLMEVALKIT_FILES = "ai2d chartqa charxiv mathvista mmbench mme mme_realworld mmmu mmstar ocrbench realworldqa"


@pytest.mark.parametrize("name", VLMEVALKIT_FILES.split())
def test_vlmevalkit_run_that_repeats_its_keys_is_all_right(tmp_path, name):
    source = outside_data("layouts", f"vlmevalkit_{name}.tsv")
    rows = [
        {column: cell for column, cell in row.cells.items() if column != "image"}
        | {"prediction": row.cells.get("answer_option") or row.cells["answer"].strip("[']")}
        for row in read_table(source, ["index"]).rows
    ]
    with Store(tmp_path / "state", open_dataset(str(source))) as store:
        summary = import_results(store, [write_xlsx(tmp_path / "m.xlsx", rows)])
        assert summary.responders[0].score.right == len(store.dataset)
    assert summary.added == len(rows) and len(summary.notes) == 1


def test_vlmevalkits_vqa_verdict_is_the_mean_over_annotators(tmp_path):
    item = typed_item("vqa", *["open"] * 7, *["oven"] * 3)
    row = {
        "index": "t",
        "question": item.question,
        "prediction": "oven",
        "eval_match": [2 / 3] * 3 + [1.0] * 7,
    }
    (tmp_path / "m_TextVQA_VAL_results.json").write_text(
        json.dumps([row | {"eval_match": str(row["eval_match"])}])
    )
    summary, responses = run_import(tmp_path, [item], tmp_path / "m_TextVQA_VAL_results.json")
    assert responses["t"].harness_correct is False
    assert any("With part marks it is 90.0%" in note for note in summary.notes)


def test_a_long_reply_is_imported_where_all_of_it_is_the_answer(tmp_path):
    row = {"index": "t0", "question": "What is written?", "prediction": "It says OPEN. " + "It is red. " * 90}
    (tmp_path / "m_OCRBench.json").write_text(json.dumps([row]))
    summary, _ = run_import(tmp_path, READING[:1], tmp_path / "m_OCRBench.json")
    assert summary.responders[0].score.accuracy == 1


@pytest.mark.parametrize("verdicts", [{}, {"eval_match": "[0.25]"}])
def test_typed_runs_report_is_shown_though_it_has_no_harness_score(tmp_path, verdicts):
    item = typed_item("anls", "Doe")
    row = {"index": "t", "question": item.question, "prediction": "Does", **verdicts}
    write_xlsx(tmp_path / "m/m_DocVQA_VAL_results.xlsx", [row])
    write_csv(tmp_path / "m/m_DocVQA_VAL_acc.csv", [{"val": 75.0, "Overall": 75.0}])
    assert "its report says 75.0%" in str(run_import(tmp_path, [item], tmp_path / "m")[0])


@pytest.mark.parametrize("group", ["subset", "subtype"])
def test_run_whose_official_score_is_a_mean_over_groups_gives_that_one(tmp_path, group):
    """lmms-eval runs each of BLINK's subsets as a task, and MMStar as one."""
    items = [replace(item, **{group: "large" if n else "small"}) for n, item in enumerate(ITEMS[:4])]
    rows = [lmms_row(item, "A") for item in items]
    tasks = {"own_small": (rows[:1], 1), "own_large": (rows[1:], 0)} if group == "subset" else {}
    for task, (own, _) in (tasks or {"own": (rows, 0.5)}).items():
        write_lines(tmp_path / f"m/1_samples_{task}.jsonl", own)
    scores = {task: {"average,none": score} for task, (_, score) in (tasks | {"own": ((), 0.5)}).items()}
    write_lines(tmp_path / "m/1_results.json", [{"results": scores, "model_name": "m"}])
    with Store(tmp_path / "state", replace(dataset_of(*items), average_over=group)) as store:
        said = str(import_results(store, tmp_path / "m"))
    assert "1 of 4 (25.0%); its report says 50.0%" in said
    assert f"each {group} equally, as the benchmark's official score does: 50.0%" in said
    assert "do not give the score" not in said
