import csv
import io
from dataclasses import replace

from seedui.analysis.answers import Answers
from seedui.analysis.figures import Figures
from seedui.analysis.summary import headline, summarise
from seedui.compare.picks import take_poll
from seedui.store import Store
from seedui.study.counting import Category
from tests.report.studies import STUDY, answer, begin, exclude
from tests.support import download_csv, make_dataset

SCRIPT = {"simulated": True}


def standings(store):
    answers = Answers(store.snapshot())
    found = {}
    for who, standing in zip(answers.who, answers.category, strict=True):
        found.setdefault(answers.responders[who].name, []).append(Category(standing).name)
    return found


def test_only_first_unassisted_main_answers_count(store):
    answer(store, "ann", ["q0"])
    answer(store, "ann", ["q0"], 0, response_id="again")
    answer(store, "ann", ["q1"], assisted=True)
    for item, phase in (("q2", "practice"), ("q3", "check"), ("q4", "surplus")):
        answer(store, "ann", [item], phase=phase)
    assert standings(store) == {"ann": ["HEADLINE", "REPEAT", "ASSISTED", "PRACTICE", "CHECK", "SURPLUS"]}
    found = headline(store.snapshot())
    assert (found.accuracy, found.answers) == (1, 1)


def test_answers_to_other_questions_under_the_same_ids_are_left_out(tmp_path):
    with Store(tmp_path, make_dataset(12)) as store:
        begin(store, items=12)
        answer(store, "ann", ["q1", "q11"], study=STUDY)
    with Store(tmp_path, make_dataset(6)) as store:
        assert headline(store.snapshot()).answers == 1


def test_a_failed_call_shows_once_and_only_until_the_item_is_answered(store):
    answer(store, "m", ["q0", "q0", "q1"], kind="model", status="error")
    answer(store, "m", ["q1"], kind="model")
    answer(store, "m", ["q2"], kind="model", status="unparsed")
    (model,) = summarise(store.snapshot()).models
    assert (model.accuracy, model.items, model.errors, model.unparsed) == (0.5, 2, 1, 1)


def test_a_study_counts_its_annotators_alone(store):
    answer(store, "early", ["q0", "q1"], 0)
    begin(store)
    assert headline(store.snapshot()) is None
    answer(store, "ann", ["q0"], study=STUDY)
    answer(store, "other lab", ["q0"], 0, study="Theirs")
    report = summarise(store.snapshot())
    assert (report.human.accuracy, report.human.answers) == (1, 1)
    assert (report.informal.accuracy, report.informal.answers) == (0, 3)


def test_a_studys_made_up_checks_are_among_the_answers_not_counted(store):
    begin(store)
    check = replace(store.dataset[0], question_id="check-1", question="Please pick “A” here.")
    for name in ("ann", "bob"):
        answer(store, name, ["q0"], study=STUDY)
        answer(store, name, [check], study=STUDY, phase="check")
    assert summarise(store.snapshot()).left_out["attention_check"] == 2


def test_votes_in_a_study_are_its_annotators_alone(store):
    begin(store)
    answer(store, "owner", ["q0", "q1"], 0)
    answer(store, "ann", ["q0"], study=STUDY)
    item = store.dataset.by_id["q0"]
    assert take_poll(Figures(store.snapshot())).votes == {item.fingerprint: {item.key: 1}}


def test_an_imported_study_is_the_headline_where_none_was_run_here(store):
    answer(store, "ann", ["q0"], study="Theirs")
    answer(store, "me", ["q0"])
    assert standings(store) == {"ann": ["HEADLINE"], "me": ["INFORMAL"]}


def test_restoring_a_person_makes_the_latest_answer_surplus(store):
    begin(store, answers_per_item=2)
    first = answer(store, "first", ["q0"], 0, study=STUDY)
    answer(store, "second", ["q0"], study=STUDY)
    exclude(store, first)
    answer(store, "third", ["q0"], study=STUDY)
    report = summarise(store.snapshot())
    assert (report.human.accuracy, report.exclusions.human_without.accuracy) == (1, 2 / 3)
    exclude(store, first, False)
    assert standings(store) == {"first": ["HEADLINE"], "second": ["HEADLINE"], "third": ["SURPLUS"]}


def test_the_earliest_answer_counts_even_where_it_was_merged_in_last(store):
    begin(store, answers_per_item=1)
    answer(store, "here", ["q0"], study=STUDY, at=2000)
    answer(store, "there", ["q0"], study=STUDY, at=1000)
    assert standings(store) == {"there": ["HEADLINE"], "here": ["SURPLUS"]}


def test_simulated_people_leave_the_headline_once_a_real_one_counts(store):
    answer(store, "script", ["q0", "q1"], details=SCRIPT)
    assert headline(store.snapshot()).simulated
    real = answer(store, "ann", ["q0"], 0)
    report = summarise(store.snapshot())
    assert (report.simulated, report.human.answers, report.simulated_apart.answers) == (False, 1, 2)
    exclude(store, real)
    assert standings(store) == {"script": ["HEADLINE"] * 2, "ann": ["EXCLUDED_OTHER"]}


def test_the_download_is_the_log_with_each_persons_exclusion(store):
    answer(store, "=ann", ["q0"])
    exclude(store, answer(store, "bob", ["q1"], 0))
    rows = csv.DictReader(io.StringIO(download_csv(store).decode("utf-8-sig")))
    found = [(row["responder"], row["correct"], row["excluded"]) for row in rows]
    assert found == [("'=ann", "1", "false"), ("bob", "0", "true")]


def test_the_download_counts_no_answer_that_a_restored_annotator_made_surplus(store):
    begin(store, answers_per_item=1)
    exclude(store, first := answer(store, "first", ["q0"], study=STUDY))
    answer(store, "refill", ["q0", "q1"], study=STUDY)
    exclude(store, first, excluded=False)
    answer(store, "m", ["q0"], kind="model")
    answer(store, "m", ["q1"], kind="model", status="error")
    rows = csv.DictReader(io.StringIO(download_csv(store).decode("utf-8-sig")))
    counted = [(row["responder"], row["question_id"]) for row in rows if row["counted"] == "true"]
    assert counted == [("first", "q0"), ("refill", "q1"), ("m", "q0")]
