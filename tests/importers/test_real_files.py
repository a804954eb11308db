"""Files that the harnesses themselves wrote."""

import json

import pytest

from seedui.analysis.baseline import Tally
from seedui.errors import SeeduiError
from seedui.items import Credit, Dataset, Item, open_dataset
from seedui.items.readers import read_table
from seedui.results import import_results
from seedui.store import Store
from tests.importers.runs import stored
from tests.support import Swatch, outside_data


def open_store(folder, questions):
    items = tuple(
        Item(id_, text, choices, key, "all", "", "0", Swatch(0)) for id_, text, choices, key in questions
    )
    return Store(folder, Dataset("own", "own", items, Credit("Own")))


def test_evalscope_run_scores_1_of_9_as_its_report_says(tmp_path):
    run = outside_data("formats", "evalscope-seed")
    with Store(tmp_path, open_dataset(str(run / "dataset"))) as store:
        summary = import_results(store, [run])
        assert import_results(store, [run]).added == 0
        lower_case = stored(store)["mock", "7"]
    (model,) = summary.responders
    assert (model.added, model.harness_score, model.reported_score) == (9, Tally(1, 9, 1), 0.1111)
    assert (lower_case.choice, lower_case.harness_choice) == ("B", None)


def test_lmms_eval_log_joins_on_question_id_and_not_on_its_row(tmp_path):
    excerpt = json.loads(outside_data("seed2plus", "questions.excerpt.json").read_bytes())
    questions = [
        (each["question_id"], each["question"], tuple(each[f"choice_{x}"] for x in "ABCD"), each["answer"])
        for each in excerpt
    ]
    with open_store(tmp_path, questions) as store:
        (model,) = import_results(store, [outside_data("formats", "lmms-eval")], name="m").responders
        assert stored(store)["m", "1748"].choice == "C"
    assert model.score == model.harness_score == Tally(2, 10, 2)


@pytest.mark.parametrize(
    ("name", "harness_score"),
    [
        ("mPLUG-Owl3_RealWorldQA_openai_result", Tally(372, 765, 372)),
        ("mPLUG-Owl3_RealWorldQA", None),
        ("vila_13b_MMStar", None),
        ("gpt-4.1-2025-04-14_tdbench_rot0", None),
    ],
)
def test_vlmevalkit_workbook_is_read_against_its_own_questions(tmp_path, name, harness_score):
    path = outside_data("formats", "vlmevalkit", f"{name}.xlsx")
    rows = [row.cells for row in read_table(path, ["index"]).rows]
    for row in rows:
        row["answer"] = row["answer"].replace("Uphill", "A")  # One key is its choice's text.
    questions = [
        (row["index"], row["question"], tuple(row[x] for x in "abcd"), row["answer"]) for row in rows
    ]
    with open_store(tmp_path, questions) as store:
        (model,) = import_results(store, [path]).responders
        unparsed = sum(each.status == "unparsed" for each in store.snapshot().responses)
    assert (model.added, model.harness_score) == (len(rows), harness_score)
    assert unparsed < len(rows) / 20


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("evalscope/qwen-plus", 'results for "iquiz"'),
        ("evalscope/qwen3-max/predictions/qwen3-max/iquiz_IQ.jsonl", 'results for "iquiz"'),
        ("evalscope/qwen3-max/reports/qwen3-max/iquiz.json", 'summary of scores for "iquiz"'),
        ("evalscope-seed", 'results for "seed_bench_2_plus"'),
        ("evalscope-seed/requests.jsonl", "requests to a model"),
        ("evalscope-seed/dataset/data/test-00000-of-00001.parquet", "holds questions"),
        ("lmms-eval", 'results for "seedbench_2_plus"'),
        ("vlmevalkit/vila_13b_MMStar.xlsx", "MMStar.xlsx holds VLMEvalKit results for another dataset"),
    ],
)
def test_file_of_another_dataset_or_kind_is_refused_with_its_cause(store, path, cause):
    with pytest.raises(SeeduiError, match=cause):
        import_results(store, [outside_data("formats", path)])
