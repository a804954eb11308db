import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seedui.errors import SeeduiError
from seedui.stats import planning
from seedui.store import Response
from seedui.study.planning import plan_study
from seedui.study.planning.designs import BENCHMARK, Goal, search
from seedui.study.settings import parse_study
from tests.support import make_dataset

DATASET = make_dataset(900)


def pilot(people, each=30):
    """Right but for every tenth item, at 12 seconds each."""
    return [
        Response(f"{who} {n}", f"p{who}", item.fingerprint, 0, item.key if n % 10 else "Z", seconds=12)
        for who in range(people)
        for n, item in enumerate(DATASET[who * 7 : who * 7 + each])
    ]


def test_plan_gives_hours_cost_and_settings_that_a_study_takes():
    plan = plan_study(Goal(precision=5, items_each=60, wage=20, seconds=45, dropout=0))
    best = plan.best
    assert best.half_width <= 0.05
    assert best.minutes_each == 50
    assert best.cost == pytest.approx(best.annotators * 50 / 60 * 20)
    study = parse_study(best.settings, "plan")
    assert study.items * study.answers_per_item == best.annotators * 60


def test_harder_goals_take_more_people():
    def people(**goal):
        return plan_study(Goal(items_each=60, **goal)).best.annotators

    assert people(precision=8) < people(precision=4)
    assert people(gap=10) < people(gap=10, models=8) < people(gap=5)
    assert people(gap=10, precision=3) == people(precision=3)


def test_pilot_is_used_once_it_is_large_enough():
    small, large = (plan_study(Goal(), DATASET, pilot(people)) for people in (4, 5))
    assert not small.from_pilot
    assert small.options == plan_study(Goal(), DATASET).options
    assert large.from_pilot
    assert "Accuracy (89%)" in large.assumptions[0]
    assert "12 seconds (the pilot's mean)" in large.assumptions[-1]
    assert large.best.hours < small.best.hours


def test_simulated_pilot_is_called_simulated():
    assert "simulated answers" in plan_study(Goal(), DATASET, pilot(5), simulated=True).assumptions[0]


def test_sample_that_stands_in_does_not_shape_the_plan():
    assert plan_study(Goal(), replace(DATASET, fallback_reason="offline"), pilot(5)) == plan_study(Goal())


def test_goal_beyond_the_dataset_says_what_can_be_had():
    with pytest.raises(SeeduiError, match=r"reach only ±\d"):
        plan_study(Goal(precision=2), make_dataset(60))


@pytest.mark.parametrize(
    "goal",
    [
        {"precision": 0.05},
        {"gap": -3},
        {"wage": math.nan},
        {"items_each": 0},
        {"seconds": math.inf},
        {"fee": 33},
        {"dropout": 1},
        {"budget": 0},
        {"follow_up_answers": -1},
        {"models": 10**400},
    ],
)
def test_senseless_numbers_are_refused(goal):
    with pytest.raises(SeeduiError, match="Give a number from"):
        Goal(**goal)


@pytest.mark.parametrize(
    ("goal", "dataset", "message"),
    [
        ({}, make_dataset(3, per_image=3), "only one image"),
        ({"gap": 5}, make_dataset(2, per_image=1), "can detect no gap"),
        ({"gap": 70}, None, "right 64% of the time can't lead a model by 70 points"),
        ({"budget": 5}, None, "too small: the cheapest study costs 13"),
        ({"budget": 100, "precision": 3}, None, r"meets the aim costs \d+\. The budget buys ±\d"),
        ({"budget": 100, "wage": 0}, None, "any budget buys any study"),
        ({"items_each": 2000, "seconds": 3600}, None, "each annotator 2,000 hours"),
    ],
)
def test_absurd_plan_is_refused(goal, dataset, message):
    with pytest.raises(SeeduiError, match=message):
        plan_study(Goal(**goal), dataset)


def test_gap_that_no_model_could_have_is_not_shown():
    plan = plan_study(Goal(precision=50, models=1000), make_dataset(6))
    assert plan.best.detectable_gap is None
    assert {row["gap found"] for row in plan.table} == {"–"}


def test_search_finds_the_thin_design_that_four_workloads_miss():
    alike = planning.assumed_spread(planning.Population(0.78, 0.5, 0.8, 0.8))

    def cost(**goal):
        return search(Goal(precision=3, dropout=0, **goal), alike, BENCHMARK, 30).best.cost

    assert cost(items_each=30, answers_per_item=3) == 295
    assert cost() <= cost(items_each=20, answers_per_item=1) == pytest.approx(236, abs=0.5)


def test_thin_design_says_what_it_gives_up_and_names_the_cheapest_that_keeps_it():
    thin, two, full = (plan_study(Goal(precision=3, answers_per_item=n)) for n in (None, 2, 3))
    assert thin.best.answers_per_item == 1
    assert thin.best.cost < two.best.cost < full.best.cost
    assert thin.full == two.full == full.best
    assert "agreement between people can't be measured" in thin.trade_off
    assert "the key audit has no majority" in two.trade_off
    assert f"at a cost of {full.best.cost:.0f}." in thin.trade_off
    assert (full.full, full.trade_off) == (None, "")


def test_budget_buys_the_best_precision():
    best = plan_study(Goal(budget=600, fee=0.33)).best
    assert best.cost <= 600
    assert plan_study(Goal(precision=100 * best.half_width - 1e-6, fee=0.33)).best.cost > 600
    assert plan_study(Goal(budget=600)).best.half_width < best.half_width


def test_cost_adds_up_from_its_parts():
    size = {"precision": 5, "items_each": 60, "answers_per_item": 3, "wage": 12}
    plain = plan_study(Goal(**size, dropout=0)).best
    best = plan_study(Goal(**size, dropout=0.2, fee=0.5, follow_up_answers=900)).best
    assert (best.annotators, best.half_width) == (plain.annotators, plain.half_width)
    assert best.follow_up_annotators == 15
    finishers = best.annotators + 15
    # 35 minutes for each who finishes, and 20 for the one in five who leaves half way.
    assert best.cost == pytest.approx((finishers * 35 + finishers / 4 * 20) / 60 * 12 * 1.5)
    assert best.settings.endswith("follow_up_answers = 900")


def test_many_short_workloads_make_a_pilot():
    assert plan_study(Goal(), DATASET, pilot(10, each=10)).from_pilot
    assert not plan_study(Goal(), DATASET, pilot(2, each=300)).from_pilot


@settings(max_examples=25)
@given(
    st.integers(6, 400), st.integers(1, 5), st.none() | st.integers(1, 12), st.none() | st.integers(1, 400)
)
def test_every_option_can_be_staffed(count, per_image, answers_per_item, each):
    goal = Goal(answers_per_item=answers_per_item, items_each=each and min(each, count))
    for option in plan_study(goal, make_dataset(count, per_image)).options:
        assert option.items_per_annotator <= option.items <= count
        assert (answers_per_item or 1) <= option.answers_per_item <= option.annotators
        assert (
            math.ceil(option.items * option.answers_per_item / option.items_per_annotator)
            == option.annotators
        )
        assert 0 < option.half_width < 0.5
