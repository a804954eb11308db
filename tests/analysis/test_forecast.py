import numpy as np
import pytest

from scripts.simulations.real_people import RealAnswers, deal
from seedui import load_items
from seedui.analysis.answers import Answers
from seedui.analysis.forecast import forecast
from seedui.report.study_page import precision_sentence
from seedui.store import Store
from seedui.study.people import oversight
from seedui.study.planning import plan_study
from seedui.study.planning.designs import Goal
from seedui.study.settings import parse_study
from seedui.study.start import start_study
from tests.report.studies import answer
from tests.support import add_answers, make_dataset, outside_data, status_of


def now(store):
    return forecast(Answers(store.snapshot()))


def test_there_is_no_forecast_without_a_study(store):
    assert now(store) is None


def test_study_with_no_answers_expects_what_its_plan_promised(tmp_path):
    dataset = make_dataset(900)
    best = plan_study(Goal(precision=6, answers_per_item=3), dataset).best
    with Store(tmp_path, dataset) as store:
        start_study(store, parse_study(best.settings, "plan"))
        found = now(store)
    assert (found.so_far, found.answers_left) == (None, 3 * best.items)
    assert found.when_full == pytest.approx(best.half_width, rel=0.03)
    assert "on the planner's assumptions" in precision_sentence(found)


def test_study_for_one_person_is_promised_no_interval(store):
    start_study(store, parse_study("answers_per_item = 1", "plan"))
    assert now(store).when_full is None
    assert "no interval even when full" in precision_sentence(now(store))


@pytest.mark.parametrize("people", [4, 6])
def test_forecast_meets_the_width_of_varied_people_as_the_study_fills(tmp_path, people):
    with Store(tmp_path, make_dataset(60)) as store:
        study = start_study(store, parse_study(f"answers_per_item = {people}", "plan"))
        # Half are nearly always right and half nearly always wrong: far from what the planner assumes.
        rows = [
            (f"p{who}", {item.question_id: item.key if (who % 2) ^ (n % 9 == who) else "ABCD"[(n + 1) % 4]})
            for who in range(people)
            for n, item in enumerate(store.dataset)
        ]
        for name, choices in rows[:-3]:
            add_answers(store, name, choices, study=study.name)
        nearly = now(store)
        for name, choices in rows[-3:]:
            add_answers(store, name, choices, study=study.name)
        full = now(store)
    assert nearly.answers_left == 3
    assert nearly.when_full == pytest.approx(full.so_far, rel=0.02)
    assert "The remaining 3 answers should bring" in precision_sentence(nearly)
    assert precision_sentence(full) == f"The precision is ±{100 * full.so_far:.1f} points."


def test_forecast_from_a_third_of_a_real_study_is_near_its_end(tmp_path):
    folder = outside_data("people", "five-tests")
    real, dataset, ratios = RealAnswers.read(folder), load_items(folder / "questions.csv"), []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        scores, layout = deal(rng.permutation(real.scores)[:46], real.image, 15, rng)
        with Store(tmp_path / str(seed), dataset) as store:
            study = start_study(store, parse_study("items_per_annotator = 15", "plan"))
            for who in range(46):
                if who == 15:
                    early = now(store)
                own = zip(layout.item[layout.person == who], scores[layout.person == who], strict=True)
                choices = {dataset[at].question_id: "A" if right else "B" for at, right in own}
                add_answers(store, f"p{who}", choices, study=study.name)
            assert early.from_pilot and early.when_full < early.so_far
            ratios.append(now(store).so_far / early.when_full)
    assert np.median(ratios) == pytest.approx(1, abs=0.2)


def test_a_closed_study_forecasts_no_more_answers(store):
    study = start_study(store, parse_study("", "plan"))
    for name in "ab":
        answer(store, name, store.dataset, 0.7, study=study.name)
    oversight.set_state(store, study, "closed")
    assert precision_sentence(now(store)).startswith("The precision is ±")
    oversight.set_state(store, study, "open")
    assert now(store).answers_left == 12


def test_nor_does_one_whose_last_places_were_filled_by_a_script(store):
    study = start_study(store, parse_study("", "plan"))
    for name in "abc":
        answer(store, name, store.dataset, 0.7, study=study.name, details={"simulated": name == "c"})
    assert (status_of(store, study).state, now(store).answers_left) == ("full", 0)
