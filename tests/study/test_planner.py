import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seedui.errors import SeeduiError
from seedui.store import Response
from seedui.study.planner import Goal, plan_study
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
    plan = plan_study(Goal(precision=5, items_each=60, wage=20, seconds=45))
    best = plan.best
    assert best.half_width <= 0.05
    assert best.minutes_each == 50
    assert best.cost == pytest.approx(best.annotators * 50 / 60 * 20)
    study = parse_study(plan.settings, "plan")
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
    "goal", [{"precision": 0.05}, {"gap": -3}, {"wage": math.nan}, {"items_each": 0}, {"seconds": math.inf}]
)
def test_senseless_numbers_are_refused(goal):
    with pytest.raises(SeeduiError, match="Give a number from"):
        Goal(**goal)


@settings(max_examples=40)
@given(st.integers(1, 400), st.integers(1, 5), st.integers(1, 12), st.none() | st.integers(1, 400))
def test_every_option_can_be_staffed(count, per_image, answers_per_item, each):
    goal = Goal(answers_per_item=answers_per_item, items_each=each and min(each, count))
    for option in plan_study(goal, make_dataset(count, per_image)).options:
        assert option.items_per_annotator <= option.items <= count
        assert answers_per_item <= option.answers_per_item <= option.annotators
        assert (
            math.ceil(option.items * option.answers_per_item / option.items_per_annotator)
            == option.annotators
        )
        assert 0 < option.half_width < 0.5
