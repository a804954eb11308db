import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

from seedui.analysis.summary import headline, summarise
from seedui.errors import SeeduiError
from seedui.review.rulings import draw_sample, rule
from seedui.stats import baseline_interval, paired_gap
from seedui.stats.agreement import krippendorff_alpha
from seedui.stats.significance import mcnemar
from seedui.store import Responder, Store
from tests.report.studies import MODELS, PEOPLE, answer, whole_study
from tests.support import add_answers, make_dataset


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The report, and the CSV's rows for the annotators and for each model, to work it out again from."""
    state = tmp_path_factory.mktemp("study")
    with Store(state, make_dataset(120)) as store:
        whole_study(store)
        report = summarise(store.snapshot())
        assert headline(store.snapshot()) == report.human
    log = pd.read_csv(state / "responses.csv").query("status != 'error'")
    log["level"] = log.question_id.map(lambda each: store.dataset.by_id[each].metadata["level"])
    models = {name: log[log.responder == name].set_index("question_id") for name in MODELS}
    return report, log[log.responder.isin(PEOPLE)], models


def test_every_breakdown_equals_the_public_functions_on_the_csv(study):
    report, people, models = study
    parts = []
    for column, found in (("subset", report.subsets), ("subtype", report.subtypes), *report.by.items()):
        parts += [(found[name], rows) for name, rows in people.groupby(column)]
    assert len(parts) == 3 + 6 + 2
    for part, rows in parts:
        expected = baseline_interval(rows.correct, rows.responder, rows.image_id)
        human = part.human
        assert (human.accuracy, human.low, human.high) == pytest.approx(tuple(vars(expected).values()))
        assert (human.answers, human.items) == (len(rows), rows.question_id.nunique())
        assert human.annotators == rows.responder.nunique()
        for model in part.models:
            both = rows.join(models[model.name].correct.rename("model"), on="question_id", how="inner")
            gap, found = paired_gap(both.correct, both.model, both.responder, both.image_id), model.vs_human
            assert (found.gap, found.low, found.high, found.p_unadjusted) == pytest.approx(
                tuple(vars(gap).values())
            )
            assert (found.human_accuracy, found.model.accuracy) == pytest.approx(
                (both.correct.mean(), both.model.mean())
            )
            assert (found.answers, found.model.items) == (len(both), both.question_id.nunique())


def test_in_a_full_study_overall_is_the_mean_of_the_answers(study):
    report, rows, _ = study
    expected, human = baseline_interval(rows.correct, rows.responder, rows.image_id), report.human
    assert (human.accuracy, human.low, human.high) == pytest.approx(tuple(vars(expected).values()))


def test_p_values_are_adjusted_across_models(study):
    gaps = [model.vs_human for model in study[0].models]
    expected = multipletests([gap.p_unadjusted for gap in gaps], method="holm")[1]
    assert [gap.p_value for gap in gaps] == pytest.approx(expected, rel=1e-9, abs=0)
    assert gaps[0].verdict.startswith("No clear difference")
    assert "people scored" in gaps[1].verdict and "chart" in study[0].models[1].people_lead_in


def test_two_models_are_compared_on_the_items_that_both_answered(study):
    report, _, models = study
    lead = (models[MODELS[0]].correct - models[MODELS[1]].correct).dropna()
    by_subset = lead.groupby(models[MODELS[1]].subset).mean()
    overall = sum(by_subset[name] * part.items / 120 for name, part in report.subsets.items())
    (pair,) = report.model_pairs
    assert (pair.first, pair.items, pair.gap) == (MODELS[0], 119, pytest.approx(overall))
    assert pair.mcnemar_p == mcnemar((lead > 0).sum(), (lead < 0).sum())
    assert pair.low > 0 and pair.first_leads_in and not pair.second_leads_in


def test_the_figures_about_people_follow_from_the_csv(study):
    report, people, _ = study
    assert report.agreement.alpha == pytest.approx(krippendorff_alpha(people.question_id, people.choice))
    assert report.seconds.median == pytest.approx(people.seconds.median())
    each = people.groupby("responder").agg({"correct": "mean", "seconds": "median"})
    counted = [one for one in report.annotators if one.group == "headline"]
    assert [one.accuracy for one in counted] == pytest.approx(list(each.correct))
    assert [one.median_seconds for one in counted] == pytest.approx(list(each.seconds))
    assert (report.spread.count, report.spread.least) == (12, pytest.approx(each.correct.min()))
    small = people[people.shown_width == 360]
    assert report.conditions.small_screen.accuracy == pytest.approx(small.correct.mean())
    assert report.narrowing[-1].low == report.human.low and report.chance == 0.25
    assert (report.models[0].harness_accuracy, report.models[1].harness_accuracy) == (1, None)


def test_a_tied_vote_shares_the_credit(store):
    add_answers(store, "a", {"q0": "A", "q1": "B", "q2": "A", "q3": "D"})
    add_answers(store, "b", {"q0": "A", "q1": "C", "q2": "A"})
    vote = summarise(store.snapshot()).agreement.majority_vote
    assert (vote.accuracy, vote.items) == ((1 + 0.5 + 0) / 3, 3)


def test_a_few_annotators_are_too_few_to_tell(store):
    answer(store, "m", store.dataset, 0.5, kind="model")
    for name in "ab":
        answer(store, name, store.dataset, 0.8)
        assert summarise(store.snapshot()).models[0].vs_human.verdict.startswith("Too few annotators to tell")


def test_models_that_share_a_name_are_told_apart_and_a_person_cannot_rename_one(store):
    with store.write() as change:
        change.add_responder(Responder("id-a", "human", "m"))
        change.add_responder(Responder("id-b", "model", "m"))
    for name, kind in (("a", "human"), ("b", "model"), ("m", "model")):
        answer(store, name, ["q0"], kind=kind)
    assert [model.name for model in summarise(store.snapshot(), names=True).models] == ["m", "m (2)"]


def test_an_unknown_column_is_refused_with_the_known_ones(store):
    assert list(summarise(store.snapshot(), by=["LEVEL"]).by) == ["level"]
    with pytest.raises(SeeduiError, match="subset, subtype, level"):
        summarise(store.snapshot(), by=["colour"])


def test_corrected_keys_stand_beside_the_original_ones(store):
    add_answers(store, "ann", {"q0": "B", "q1": "B", "q2": "A", "q3": "A"})
    add_answers(store, "m", {"q0": "A", "q1": "A", "q2": "C", "q3": "D"}, kind="model")
    assert summarise(store.snapshot()).corrected is None
    for item, letters in (("q0", "B"), ("q1", "B"), ("q2", ""), ("q3", "AD")):
        rule(store, store.dataset.by_id[item], letters, author="owner")
    draw_sample(store, 12)
    report = summarise(store.snapshot())
    fixed, human, model = report.corrected, report.human, report.models[0]
    assert (human.accuracy, human.answers, model.accuracy) == (1, 3, 1 / 3)
    assert (human.original, model.original) == (1 / 3, 2 / 3)
    assert (fixed.reviewed, fixed.changed, fixed.dropped, fixed.key_error_rate.drawn) == (4, 2, 1, 12)
