import json
import shutil
from dataclasses import replace

import pytest

from seedui.analysis.baseline import Tally
from seedui.errors import SeeduiError
from seedui.results import import_results
from seedui.store import Store, edits
from tests.importers.runs import (
    evalscope_run,
    lmms_row,
    prediction,
    review,
    stored,
    vlmevalkit_row,
    write_csv,
    write_lines,
    write_xlsx,
)
from tests.support import add_answers, make_dataset

ITEMS = make_dataset().items
LMMS = "org__tiny/20260301_120000_samples_seedbench_2_plus.jsonl"
VLM = "big_model_7b_SEEDBench2_Plus"


def right(item):
    return f"ANSWER: {item.key}"


def always_a(item):
    return "ANSWER: A"


def names(store):
    return sorted(each.name for each in store.snapshot().responders.values())


def test_evalscope_run_keeps_both_readings(tmp_path, database_url):
    replies = {"q0": "It is north 0.", "q2": "Cannot help."}
    run = evalscope_run(tmp_path / "run", ITEMS, lambda item: replies.get(item.question_id, "ANSWER: B"))
    with Store(tmp_path / "state", make_dataset(), database_url) as store:
        summary = import_results(store, [run])
        responses = stored(store)
        (model,) = store.snapshot().responders.values()
        (reply,) = store.replies([responses["tiny", "q0"].response_id]).values()
    assert (summary.added, summary.skipped, summary.notes) == (12, {}, ())
    assert (responses["tiny", "q0"].choice, responses["tiny", "q0"].harness_correct) == ("A", False)
    refusal = responses["tiny", "q2"]
    assert (refusal.status, refusal.harness_choice, refusal.harness_correct) == ("unparsed", "C", True)
    assert (reply.reply, reply.output_tokens, refusal.seconds) == ("It is north 0.", 7, 1.5)
    assert summary.responders[0].harness_score == Tally(4, 12, 4)
    expected = {"harness": "evalscope", "model": "tiny", "prompt": "evalscope", "reported_score": 0.3333}
    assert model.kind == "model" and expected.items() <= model.details.to_json().items()


def test_files_of_a_run_one_by_one_then_zipped_make_one_model(store, tmp_path):
    run = evalscope_run(tmp_path / "run", ITEMS, right)
    assert sum(import_results(store, [path]).added for path in run.glob("reviews/*/*")) == 12
    again = import_results(store, [shutil.make_archive(tmp_path / "packed", "zip", run)])
    assert (again.added, again.skipped, names(store)) == (0, {"already here": 12}, ["tiny"])
    assert again.responders[0].reported_score == 1


def test_form_is_told_by_content(store, tmp_path):
    path = write_lines(tmp_path / "results.txt", [review(item, "ANSWER: A") for item in ITEMS])
    assert import_results(store, path).responders[0].harness == "evalscope"


def test_second_run_of_a_model_is_never_mixed_with_the_first(store, tmp_path):
    evalscope_run(tmp_path / "out/1", ITEMS[:6], right)
    evalscope_run(tmp_path / "out/2", ITEMS, always_a)
    assert [each.added for each in import_results(store, [tmp_path / "out"]).responders] == [6, 12]
    assert names(store) == ["tiny", "tiny (evalscope, run 2)"]
    assert import_results(store, [tmp_path / "out/2"]).added == 0


def test_imported_model_never_takes_the_name_of_one_that_ran_here(store, tmp_path):
    add_answers(store, "tiny", {"q0": "A"}, kind="model")
    import_results(store, [evalscope_run(tmp_path / "run", ITEMS, right)])
    assert names(store) == ["tiny", "tiny (evalscope)"]


def test_name_is_for_one_model_only(store, tmp_path):
    one, two = (
        evalscope_run(tmp_path / name, ITEMS, say, name) for name, say in (("a", right), ("b", always_a))
    )
    with pytest.raises(SeeduiError, match="these files hold 2"):
        import_results(store, [one, two], name="mine")
    import_results(store, [one], name="mine")
    assert names(store) == ["mine"]


def test_other_benchmark_in_the_folder_is_passed_over_and_alone_is_refused_by_name(store, tmp_path):
    others = [replace(item, question=f"Riddle {item.question_id}?") for item in ITEMS]
    run = evalscope_run(tmp_path / "run", others, right, task="riddles")
    with pytest.raises(SeeduiError, match=r'results for "riddles", and the open dataset is "made-up"'):
        import_results(store, [run])
    summary = import_results(store, [evalscope_run(run, ITEMS, always_a)])
    assert (summary.added, summary.responders[0].reported_score) == (12, 0.25)
    assert '("riddles")' in summary.notes[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"question": "Question 50?"}, 'the question is not that of item "q5"'),
        ({"choices": ITEMS[5].choices[::-1]}, 'choice A is not that of item "q5"'),
    ],
)
@pytest.mark.parametrize("row", [review, lmms_row, vlmevalkit_row])
def test_one_changed_item_refuses_all(store, tmp_path, row, change, cause):
    items = [replace(item, **change) if item.question_id == "q5" else item for item in ITEMS]
    path = write_lines(tmp_path / "run.jsonl", [row(item, "A") for item in items])
    with pytest.raises(SeeduiError, match=f"run.jsonl, row 6: {cause}"):
        import_results(store, [path])
    assert store.snapshot().seq == 0


def test_file_cut_short_refuses_the_whole_folder(store, tmp_path):
    run = evalscope_run(tmp_path / "run", ITEMS, right)
    path = run / "reviews/tiny/seed_bench_2_plus_web.jsonl"
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(SeeduiError, match=r"web\.jsonl, line 3.*cut short"):
        import_results(store, [run])
    assert not stored(store)


def test_whole_run_imports_into_a_part_of_its_dataset(store, tmp_path):
    summary = import_results(store, [evalscope_run(tmp_path / "run", make_dataset(15).items, right)])
    assert (summary.added, summary.skipped) == (12, {"for items that are not in this dataset": 3})
    assert "over 15 items, of which 12 are here" in summary.notes[0]


def test_report_that_the_rows_do_not_give_is_pointed_out(store, tmp_path):
    summary = import_results(store, [evalscope_run(tmp_path / "run", ITEMS, right, score=0.9)])
    assert "do not give the score" in summary.notes[0]


def test_corrected_key_leaves_the_harness_score_as_reported(store, tmp_path):
    old = [replace(ITEMS[0], key="B"), *ITEMS[1:]]
    summary = import_results(store, [evalscope_run(tmp_path / "run", old, right)])
    assert (summary.responders[0].harness_score, summary.responders[0].score) == (
        Tally(12, 12, 12),
        Tally(11, 12, 11),
    )
    assert 'another key for 1 item, such as "q0"' in summary.notes[0]


def test_failed_call_is_an_error_and_reasoning_is_kept_apart(store, tmp_path):
    thought = prediction(ITEMS[1], "")
    parts = [{"type": "reasoning", "reasoning": "ANSWER: A, or not"}, {"type": "text", "text": "ANSWER: B"}]
    thought["model_output"]["choices"][0]["message"]["content"] = parts
    path = write_lines(tmp_path / "p.jsonl", [prediction(ITEMS[0], "", "timed out"), thought])
    import_results(store, [path])
    failed, answered = (stored(store)["tiny", id_] for id_ in ("q0", "q1"))
    assert (failed.status, answered.choice) == ("error", "B")
    assert store.replies([answered.response_id])[answered.response_id].reasoning == "ANSWER: A, or not"
    assert import_results(store, [path]).added == 0


def test_verdicts_that_come_too_late_are_pointed_out(store, tmp_path):
    run = evalscope_run(tmp_path / "run", ITEMS, right)
    assert "no verdicts of evalscope" in import_results(store, [run / "predictions"]).notes[0]
    assert "first imported without" in import_results(store, [run]).notes[0]


def test_lmms_eval_log_takes_its_name_and_score_from_the_results_beside_it(store, tmp_path):
    rows = [
        lmms_row(item, f"The answer is {item.key}." if n < 3 else item.key) for n, item in enumerate(ITEMS)
    ]
    rows[4]["filtered_resps"] = rows[4]["filtered_resps"][0]
    del rows[5]["filtered_resps"]
    path = write_lines(tmp_path / LMMS, rows)
    results = {"results": {"seedbench_2_plus": {"seedbench_2_plus_all,none": 0.75}}, "model_name": "org/Tiny"}
    path.with_name("20260301_120000_results.json").write_text(json.dumps(results, indent=2))
    summary = import_results(store, [path])
    (model,) = summary.responders
    assert (model.name, model.reported_score, summary.notes) == ("org/Tiny", 0.75, ())
    assert (model.harness_score, model.score) == (Tally(9, 12, 9), Tally(12, 12, 12))
    assert stored(store)["org/Tiny", "q0"].harness_choice == "T"


def test_garbled_accents_in_a_log_are_the_same_question(tmp_path):
    item = replace(ITEMS[0], question="Where is the Café \\(x\\)?")
    row = lmms_row(replace(item, question="Where is the CafÃ© \\\\(x\\\\)?"), "A")
    with Store(tmp_path / "state", replace(make_dataset(), items=(item,))) as store:
        assert import_results(store, [write_lines(tmp_path / LMMS, [row])]).responders[0].name == "org/tiny"


def test_vlmevalkit_folder_is_one_model_with_its_verdicts(store, tmp_path):
    replies = ["['A']", "['south 1']", "Failed to obtain answer via API. ", "['D', 'A']"]
    judged = [(1, "A"), (0, "Z"), (0, "Z"), (0, "A")]
    pairs = list(zip(ITEMS, replies, judged, strict=False))
    write_xlsx(tmp_path / f"out/{VLM}.xlsx", [vlmevalkit_row(item, reply) for item, reply, _ in pairs])
    rows = [
        vlmevalkit_row(item, reply, hit=hit, log=f"Match Log: {read}. ") for item, reply, (hit, read) in pairs
    ]
    write_xlsx(tmp_path / f"out/{VLM}_exact_matching_result.xlsx", rows)
    write_csv(tmp_path / f"out/{VLM}_acc.csv", [{"split": "none", "Overall": 0.25}])
    summary = import_results(store, [tmp_path / "out"])
    (model,) = summary.responders
    assert (model.name, model.harness_score, model.reported_score) == (
        "big_model_7b",
        Tally(1, 4, 1),
        0.25,
    )
    assert [(each.choice, each.status, each.harness_choice) for each in stored(store).values()] == [
        ("A", "answered", "A"),
        ("B", "answered", None),
        (None, "unparsed", "A"),
        (None, "error", None),
    ]


def test_vlmevalkit_index_that_counts_rows_is_found_out_by_the_text(tmp_path):
    items = tuple(replace(item, question_id=str(n + (n > 5))) for n, item in enumerate(ITEMS))
    rows = [vlmevalkit_row(item, item.key) | {"index": n} for n, item in enumerate(items)]
    with Store(tmp_path / "state", replace(make_dataset(), items=items)) as store:
        summary = import_results(store, [write_xlsx(tmp_path / f"{VLM}.xlsx", rows)])
    assert summary.responders[0].score == Tally(12, 12, 12)


def test_rows_with_no_text_need_known_ids_and_the_same_keys(store, tmp_path):
    def attempt(**changes):
        rows = [
            {"index": item.question_id, "answer": item.key, "prediction": "A"} | changes for item in ITEMS
        ]
        return import_results(store, [write_csv(tmp_path / "run.csv", rows)])

    with pytest.raises(SeeduiError, match="9 of its 12 keys differ"):
        attempt(answer="A")
    with pytest.raises(SeeduiError, match='none of its ids, such as "7"'):
        attempt(index=7)
    assert "matched by id alone" in str(attempt())


@pytest.mark.parametrize("odd", [None, 7, [[None]], {"a": {}}])
@pytest.mark.parametrize("row", [review, prediction, lmms_row])
def test_field_of_an_odd_type_is_read_or_refused_but_never_crashes(store, tmp_path, row, odd):
    for field in row(ITEMS[0], "A"):
        path = write_lines(tmp_path / "odd.jsonl", [row(ITEMS[1], "B"), row(ITEMS[0], "A") | {field: odd}])
        try:
            summary = import_results(store, [path], name=field)
        except SeeduiError as error:
            assert str(error).startswith("odd.jsonl, row 2: ")
        else:
            assert summary.added == 2


def test_a_run_uploaded_again_follows_a_rename_and_comes_back_after_a_removal(store, tmp_path):
    run = evalscope_run(tmp_path / "run", ITEMS, right)
    import_results(store, [run])
    assert 'a second model beside "tiny"' in str(import_results(store, [run], name="copy"))
    edits.remove(store, "copy")
    edits.rename(store, "tiny", "Tiny 1B")
    assert [import_results(store, [run], name=name).added for name in (None, "Tiny 1B")] == [0, 0]
    assert names(store) == ["Tiny 1B"]
    edits.remove(store, "Tiny 1B")
    assert (import_results(store, [run]).added, names(store)) == (12, ["tiny"])
