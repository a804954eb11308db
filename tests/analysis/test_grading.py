"""Rulings and verdicts are in every figure, and ungraded answers make a figure a lower bound."""

import csv
import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest

from seedui.analysis.answers import Answers
from seedui.analysis.grading import grading_sample, ungraded_answers, unread_replies
from seedui.analysis.summary import summarise
from seedui.errors import SeeduiError
from seedui.report.formats import render
from seedui.report.leaderboard import leaderboard_files
from seedui.report.release import export
from seedui.results import import_results
from seedui.review.rulings import drop, rule
from seedui.stats.grading import corrected
from seedui.store import Details, Responder, Store
from seedui.store.backup import Backup
from seedui.store.events import GradingSampleEvent
from seedui.store.verdicts import add_judge, add_reading, add_verdict, grow_sample, remove_judge
from tests.support import add_answers, dataset_of, download_csv, make_dataset, read_log, typed_item

CITIES = dataset_of(*(typed_item("graded", "Lima", name=f"t{n}") for n in range(40)))
PEOPLE = "abcdef"


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "state", CITIES) as store:
        yield store


def say(store, name, *runs, kind="human", **fields):
    """Each run is a text and the number of items that get it, in order."""
    texts = [text for text, number in runs for _ in range(number)]
    return add_answers(store, name, {f"t{n}": text for n, text in enumerate(texts)}, kind, **fields)


def grade(store, right, *, judge="", answers=None):
    answers = ungraded_answers(Answers(store.snapshot())) if answers is None else answers
    with store.write() as change:
        by = judge and add_judge(change, judge, "v1", {"grade": "Is {answer} right?"})
        for each in answers:
            add_verdict(change, each.item, each.text, right(each), accepted=each.accepted, judge=by)


def is_capital(answer):
    return "capital" in answer.text


def report_of(store, **changes):
    return summarise(replace(store.snapshot(), **changes))


@pytest.fixture
def wordy(store):
    """By the rule people lead, 60% to 10%. In truth the model does, with 90%."""
    for name in PEOPLE:
        say(store, name, ("Lima", 24), ("Quito", 16))
    say(store, "m", ("Lima", 4), ("Peru's capital", 32), ("Cusco", 4), kind="model")
    return store


def test_no_lead_is_claimed_that_ungraded_answers_could_overturn(wordy):
    report = report_of(wordy)
    human, model = report.human, report.models[0]
    assert (human.accuracy, human.ungraded, human.at_most, human.high) == (0.6, 96, 1, 1)
    gap = model.vs_human
    assert (gap.gap, gap.at_least, gap.at_most, gap.lead) == pytest.approx((0.5, -0.4, 0.9, 0))
    text = " ".join(render(report, "text").split())
    assert "at least 60.0%" in text and "≥ 10.0" in text and "seedui judge" in text
    assert "are ahead" not in text and "points higher" not in text and "lead in" not in text


def test_a_lead_that_no_grading_could_overturn_is_claimed(store):
    for name in PEOPLE:
        say(store, name, ("Lima", 36), ("Quito", 4))
    say(store, "m", ("Lima", 4), ("Cusco", 2), (None, 30), ("Quito", 4), kind="model")
    gap = report_of(store).models[0].vs_human
    # "Quito" gets one verdict for both.
    assert (gap.at_least, gap.at_most, gap.lead) == pytest.approx((0.75, 0.8, 1))
    assert "at least 75.0 points higher" in gap.verdict


def test_cohorts_and_pairs_of_models_get_no_such_lead_either(store):
    for name in PEOPLE:
        for cohort, runs in (("terse", [("Lima", 40)]), ("wordy", [("Lima", 4), ("Peru's capital", 36)])):
            with store.write() as change:
                change.add_responder(
                    Responder(f"id-{name}{cohort}", "human", name, details=Details(cohort=cohort))
                )
            say(store, name + cohort, *runs)
            say(store, cohort, *runs, kind="model")
    report = report_of(store)
    for gap in (*report.cohort_gaps, *report.model_pairs):
        assert (gap.at_least, gap.at_most, gap.lead, gap.p_value) == pytest.approx((0, 0.9, 0, 1))
    assert (report.model_pairs[0].only_first_right, report.model_pairs[0].mcnemar_p) == (0, None)


def test_verdicts_change_the_lead_and_the_original_scores_stand_beside_them(wordy):
    grade(wordy, is_capital, judge="j")
    report = report_of(wordy)
    model = report.models[0]
    assert (model.accuracy, model.original, model.ungraded, model.vs_human.lead) == (0.9, 0.1, 0, -1)
    assert (model.vs_human.gap, model.vs_human.original) == pytest.approx((-0.3, 0.5))
    text = " ".join(render(report, "text").split())
    assert "52 verdicts by a judge model" in text and "Is {answer} right?" in text and "≥" not in text
    assert re.search(r"Overall +Original keys.* m +90.0↑ \S+ 10.0 ", text)
    assert 'data-score="0.100000"' in leaderboard_files(report)["index.html"]
    assert report_of(wordy, original_keys=True).models[0].accuracy == 0.1


def test_the_owner_outranks_the_judge_and_a_judge_can_be_set_aside(wordy):
    cusco = [each for each in ungraded_answers(Answers(wordy.snapshot())) if each.text == "Cusco"]
    grade(wordy, is_capital, answers=cusco)
    grade(wordy, lambda each: True, judge="j")
    grade(wordy, lambda each: True, judge="j", answers=cusco)
    assert report_of(wordy).models[0].accuracy == 0.9
    with wordy.write() as change:
        remove_judge(change, "j")
    assert report_of(wordy).models[0].ungraded == 32


def test_a_verdict_lapses_with_the_key_that_it_was_held_against(wordy):
    grade(wordy, is_capital)
    rule(wordy, CITIES.by_id["t30"], ["Bogotá"], author="Jo")
    assert {each.text for each in ungraded_answers(Answers(wordy.snapshot()))} == {"Quito", "Peru's capital"}


def test_a_finished_sample_corrects_a_biased_judge_and_takes_back_its_lead(wordy):
    grade(wordy, lambda each: each.text == "Quito", judge="j")
    assert report_of(wordy).models[0].vs_human.lead == 1
    with wordy.write() as change:
        change.add_event(GradingSampleEvent(seed="1", size=20))
    *most, last = grading_sample(Answers(wordy.snapshot())).open
    grade(wordy, is_capital, answers=most)
    assert report_of(wordy).models[0].vs_human.checked is None
    grade(wordy, is_capital, answers=[last])
    report = report_of(wordy)
    model, gap = report.models[0], report.models[0].vs_human
    assert model.checked.graded == report.human.checked.graded == 20
    assert model.checked.low < 0.9 < model.checked.high and model.checked.accuracy > 0.75
    assert gap.checked.low < -0.3 < gap.checked.high and gap.lead < 1
    assert not report_of(wordy, original_keys=True).grading.sampled
    people, models = report.grading.agreement_on_people, report.grading.agreement_on_models
    assert (people.share, people.too_kind, models.too_kind, models.answers) == (0, 20, 0, 20)


def test_a_sample_with_no_disagreement_claims_no_certainty_until_all_is_graded():
    right, stratum, drawn = np.ones(1000), np.zeros(1000, int), np.arange(1000) < 30
    assert corrected(right, right, stratum, drawn, drawn).unseen > 0.03**2
    assert corrected(right, right, stratum, drawn, right > 0).unseen == 0


def test_a_models_sample_is_mostly_of_the_items_that_the_main_table_has(store):
    say(store, "a", ("Lima", 9))
    say(store, "m", ("Cusco", 40), kind="model")
    with store.write() as change:
        grow_sample(change, 8)
    drawn = [int(each.item.question_id[1:]) for each in grading_sample(Answers(store.snapshot())).answers]
    assert (len(drawn), sum(n < 9 for n in drawn)) == (8, 6)


@pytest.fixture
def choices(tmp_path):
    with Store(tmp_path / "choices", make_dataset(4)) as store:
        add_answers(store, "ann", {"q0": "B", "q1": "B", "q2": "A", "q3": "D"})
        add_answers(store, "m", {"q0": "A", "q1": "A", "q2": "C"}, "model")
        add_answers(store, "m", {"q3": None}, "model", reply="the last", status="unparsed")
        yield store


def test_a_choice_only_benchmark_sees_nothing_of_grading(choices):
    report = report_of(choices)
    assert (report.grading, report.human.ungraded, report.human.checked) == (None, 0, None)
    assert not any(word in render(report, "text") for word in ("graded", "≥", "verdict", "Original"))


def correct_and_read(store):
    rule(store, store.dataset[0], "B", author="Jo")
    drop(store, ["q2"])
    ((_, unread),) = unread_replies(Answers(store.snapshot()))
    with store.write() as change:
        add_reading(change, unread, "D", judge=add_judge(change, "j", "", {}))


def test_rulings_drops_and_readings_are_in_the_figures_and_in_both_logs(choices):
    choices.mirror.sync()
    correct_and_read(choices)
    report = report_of(choices)
    assert (report.human.accuracy, report.human.original, report.human.answers) == (1, 2 / 3, 3)
    assert (report.models[0].accuracy, report.models[0].original) == (1 / 3, 1 / 3)
    assert report.left_out["dropped"] == 2
    assert [vars(each) for each in report.changed_items] == [
        {"question_id": "q2", "change": "removed", "answers": 2}
    ]
    rows = list(csv.DictReader(io.StringIO(download_csv(choices).decode("utf-8-sig"))))
    assert [(row["correct"], row["graded_by"]) for row in rows if row["counted_as"] == "model"] == [
        ("0", "ruling"),
        ("0", "rule"),
        ("1", "judge"),
    ]
    choices.close()
    assert [row["score"] for row in read_log(choices.state)] == [row["score"] for row in rows]


def figures(store):
    found = json.loads(render(report_of(store), "json"))
    return {
        name: found[name] for name in ("main_table", "human", "models", "grading", "corrected", "left_out")
    }


def test_a_backup_and_a_release_give_the_same_figures(wordy, choices, tmp_path):
    correct_and_read(choices)
    grade(wordy, lambda each: each.text != "Cusco", judge="j")
    with wordy.write() as change:
        grow_sample(change, 5)
    grade(wordy, is_capital, answers=grading_sample(Answers(wordy.snapshot())).open)
    for n, source in enumerate((wordy, choices)):
        backup = Backup(source, str(tmp_path / f"backup{n}"))
        backup.restore()
        backup.flush()
        with Store(tmp_path / f"restored{n}", source.dataset) as restored:
            Backup(restored, str(tmp_path / f"backup{n}")).restore()
            assert figures(restored) == figures(source)
        export(source, tmp_path / f"release{n}")
        with Store(tmp_path / f"copy{n}", source.dataset) as copy:
            assert "now in every figure" in import_results(copy, tmp_path / f"release{n}").notes[0]
            assert figures(copy) == figures(source)
            events = len(copy.snapshot().events)
            assert not import_results(copy, tmp_path / f"release{n}").notes
            assert len(copy.snapshot().events) == events


def test_a_release_never_overrules_the_owner_and_a_damaged_one_adds_nothing(choices, tmp_path):
    correct_and_read(choices)
    export(choices, folder := tmp_path / "release")
    whole = (folder / "release.json").read_text()
    with Store(tmp_path / "copy", choices.dataset) as copy:
        rule(copy, copy.dataset[0], "C", author="Me")
        (folder / "release.json").write_text(whole.replace('"answer": "D"', '"answer": "Z"'))
        with pytest.raises(SeeduiError, match="no answer to it"):
            import_results(copy, folder)
        assert not copy.snapshot().responses
        (folder / "release.json").write_text(whole)
        assert "decided otherwise here: 1 ruling" in import_results(copy, folder).notes[1]
        assert copy.snapshot().marks.accepted(copy.dataset[0]) == {"C"}


def test_a_withdrawal_leaves_no_word_of_a_graded_answer(store, tmp_path):
    say(store, "stays", ("Quito", 1))
    gone = say(store, "goes", ("my street in Miraflores", 1))
    grade(store, is_capital, judge="j")
    with store.write() as change:
        change.withdraw(gone)
    assert report_of(store).grading.by_judge == 1
    export(store, tmp_path / "release")
    assert len(json.loads((tmp_path / "release" / "release.json").read_text())["grades"]["verdicts"]) == 1
    store.close()
    assert not [path for path in tmp_path.rglob("*.*") if b"iraflores" in path.read_bytes()]


def test_an_ungraded_answer_is_no_mistake_shared_with_a_model(store):
    say(store, "m", ("Peru's capital", 40), kind="model")
    for name in PEOPLE:
        say(store, name, ("Peru's capital" if name == "a" else f"Town {name}", 40))
    assert not any(each.model_match for each in report_of(store).annotators)
    grade(store, lambda answer: False)
    assert sum(each.signs.flagged for each in report_of(store).annotators) == 1


def test_the_original_keys_score_is_called_a_lower_bound_where_it_is_one(wordy):
    say(wordy, "terse", ("Lima", 40), kind="model")
    grade(wordy, is_capital)
    report = report_of(wordy)
    assert [each.original_ungraded for each in (report.human, *report.models)] == [96, 0, 36]
    assert "on the same items. It is a lower bound" in render(report, "markdown")


def test_an_import_gives_a_models_score_with_the_verdicts(wordy, tmp_path):
    grade(wordy, is_capital)
    export(wordy, tmp_path / "release")
    with Store(tmp_path / "copy", CITIES) as copy:
        assert "seedui's reading: 36 of 40 (90.0%)" in str(import_results(copy, tmp_path / "release"))
