"""Runs in the shapes on which the import has failed."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from seedui.errors import SeeduiError
from seedui.items import open_dataset
from seedui.results import import_results
from seedui.store import Store
from tests.importers.runs import (
    evalscope_run,
    review,
    stored,
    vlmevalkit_row,
    write_csv,
    write_lines,
    write_xlsx,
)
from tests.support import make_dataset, outside_data

ITEMS = make_dataset().items


def harness_score(summary):
    (model,) = summary.responders
    return model.harness_score.right, model.harness_score.answered


def without_id(item):
    row = review(item, f"ANSWER: {item.key}")
    row["sample_score"]["sample_metadata"] = {}
    return row


def numbered(rows):
    return [row | {"index": number} for number, row in enumerate(rows)]


@pytest.mark.parametrize(
    ("case", "path", "reported", "note"),
    [
        ("acc_csv_twin_categories", "m", None, "own score was left out"),
        ("acc_csv_twin_categories", "m/m_Own_openai_result.xlsx", None, "own score was left out"),
        ("lmms_exact_match", "m", 1, "numbered by position"),
        ("evalscope_no_question_id", "run", None, "matched by their text"),
        ("evalscope_old_form", "run", None, ""),
        ("evalscope_resumed_note", "run", 1, ""),
    ],
)
def test_reported_case_imports_with_its_verdict(tmp_path, case, path, reported, note):
    folder = outside_data("cases", case)
    with Store(tmp_path, open_dataset(str(folder / "questions.csv"))) as store:
        summary = import_results(store, [folder / path])
        assert stored(store)["m", "0"].choice == "C"
    assert (summary.added, harness_score(summary), summary.responders[0].reported_score) == (
        1,
        (1, 1),
        reported,
    )
    assert [note in each for each in summary.notes] == [True] * bool(note)


@pytest.mark.parametrize("named", ["m", "m/m_Own_openai_result.xlsx"])
@pytest.mark.parametrize("content", [b"split,Overall,Bars,bars\nnone,1,1,1\n", b'split,Overall\nnone,"1'])
def test_odd_report_costs_a_note_and_not_the_import(store, tmp_path, named, content):
    write_xlsx(tmp_path / "m/m_Own_openai_result.xlsx", [vlmevalkit_row(item, "A", hit=1) for item in ITEMS])
    (tmp_path / "m/m_Own_acc.csv").write_bytes(content)
    summary = import_results(store, [tmp_path / named])
    assert summary.added == 12 and "m_Own_acc.csv" in summary.notes[0]
    with pytest.raises(SeeduiError, match=r"m_Own_acc\.csv"):
        import_results(store, [tmp_path / "m/m_Own_acc.csv"])


def test_report_cut_short_costs_a_note_and_not_the_import(store, tmp_path):
    run = evalscope_run(tmp_path / "run", ITEMS, lambda item: "A")
    report = run / "reports/tiny/seed_bench_2_plus.json"
    report.write_bytes(report.read_bytes()[:-9])
    summary = import_results(store, [run])
    assert summary.added == 12 and "own score was left out" in summary.notes[0]


@pytest.mark.parametrize(("counted", "score"), [(12, 3 / 12), (13, 4 / 13)])
def test_resumed_run_agrees_with_its_report(store, tmp_path, counted, score):
    rows = numbered(review(item, "ANSWER: A") for item in ITEMS)
    write_lines(tmp_path / "run/reviews/m/own_default.jsonl", [*rows, rows[0]])
    report = {"dataset_name": "own", "model_name": "m", "metrics": [{"num": counted, "score": score}]}
    write_lines(tmp_path / "run/reports/m/own.json", [report])
    summary = import_results(store, [tmp_path / "run"])
    assert (summary.added, summary.notes, harness_score(summary)) == (12, (), (3, 12))


def test_unreadable_hit_is_pointed_out(store, tmp_path):
    hits = ["1.0E+00", "WAHR", 0.0, "maybe", 7]
    rows = [vlmevalkit_row(item, "A", hit=hit) for item, hit in zip(ITEMS, hits, strict=False)]
    summary = import_results(store, [write_xlsx(tmp_path / "m_result.xlsx", rows)])
    assert harness_score(summary) == (2, 3)
    assert (
        'row 5: the hit "maybe" is not 1 or 0. The harness score leaves out 2 such rows' in summary.notes[0]
    )


def test_row_without_a_verdict_among_judged_ones_is_pointed_out(store, tmp_path):
    rows = numbered(review(item, "ANSWER: A") for item in ITEMS)
    rows[2]["sample_score"]["score"]["value"] = {"acc": "n/a"}
    summary = import_results(store, [write_lines(tmp_path / "run.jsonl", rows)])
    assert "leaves out 1 row with no verdict, such as run.jsonl, row 3" in summary.notes[0]


def test_early_evalscope_run_is_one_model_with_its_verdicts(store, tmp_path):
    def row(item, **judged):
        source = {"question": item.question, **dict(zip(item.letters, item.choices, strict=True))}
        return {"model": "m", "raw_input": source, "choices": [{"message": {"content": "A"}, **judged}]}

    reviews = [row(item, review={"gold": item.key, "pred": "A", "result": item.key == "A"}) for item in ITEMS]
    write_lines(tmp_path / "run/reviews/m/own_default.jsonl", reviews)
    write_lines(tmp_path / "run/predictions/m/own_default.jsonl", map(row, ITEMS))
    summary = import_results(store, [tmp_path / "run"])
    assert (summary.added, summary.skipped, harness_score(summary)) == (12, {}, (3, 12))


def test_lmms_eval_score_is_found_under_any_filter(store, tmp_path):
    rows = [
        {"doc_id": n, "input": item.question, "filtered_resps": ["A"], "exact_match": float(item.key == "A")}
        for n, item in enumerate(ITEMS)
    ]
    results = {"results": {"own": {"exact_match,flexible-extract": 0.25}}, "model_name": "m"}
    path = write_lines(tmp_path / "m/1_samples_own.jsonl", rows)
    path.with_name("1_results.json").write_text(json.dumps(results))
    summary = import_results(store, [path])
    assert (harness_score(summary), summary.responders[0].reported_score) == ((3, 12), 0.25)


def test_rows_with_no_id_are_matched_by_their_text_in_any_order(store, tmp_path):
    rows = numbered(map(without_id, reversed(make_dataset(15).items)))
    summary = import_results(store, [write_lines(tmp_path / "run.jsonl", rows)])
    assert (summary.responders[0].score.right, summary.skipped) == (
        12,
        {"for items that are not in this dataset": 3},
    )


def test_rows_that_fit_two_items_are_left_out_and_not_guessed(tmp_path):
    items = (
        *ITEMS,
        replace(ITEMS[0], question_id="same"),
        replace(ITEMS[1], question_id="other key", key="D"),
    )
    path = write_lines(tmp_path / "run.jsonl", numbered(map(without_id, items)))
    with Store(tmp_path / "state", replace(make_dataset(), items=items)) as store:
        summary = import_results(store, [path])
        assert stored(store)["tiny", "other key"].choice == "D"
    assert (summary.added, summary.skipped) == (12, {"that fit more than one item": 2})


def test_another_benchmark_that_shares_a_question_is_refused(store, tmp_path):
    others = [ITEMS[0], *(replace(item, question=f"Riddle {item.question_id}?") for item in ITEMS[1:])]
    with pytest.raises(SeeduiError, match="their text does not single out items here"):
        import_results(store, [write_lines(tmp_path / "run.jsonl", numbered(map(without_id, others)))])


@pytest.mark.parametrize(
    "cell",
    [
        "4 Mar 2026 10:15:00",
        "March 4th, 2026 at 10:15 AM",
        "04-Mar-26 10:15",
        "Wed, 04 Mar 2026 10:15:00 GMT",
    ],
)
def test_time_with_the_month_s_name_is_read(store, tmp_path, cell):
    row = {"responder": "ann", "question_id": "q0", "choice": "A", "answered_at": cell}
    import_results(store, [write_csv(tmp_path / "answers.csv", [row])])
    assert stored(store)["ann", "q0"].answered_at == datetime(2026, 3, 4, 10, 15, tzinfo=UTC).timestamp()
