from dataclasses import replace

import numpy as np
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

from scripts.simulations import groups
from scripts.simulations.real_people import RealAnswers
from seedui.stats.group_gap import group_difference
from tests.support import outside_data


def test_with_nothing_shared_but_the_items_it_is_newcombes_interval():
    # Each answer is by someone else, and the two groups' scores on an item are uncorrelated.
    first, second = np.tile([1, 1, 1, 0], 500), np.repeat([1, 0], 1000)
    item = np.tile(np.arange(2000), 2)
    score = np.concatenate([first, second]).astype(float)
    found = group_difference(score, np.arange(4000) >= 2000, np.arange(4000), item, item).gap
    expected = confint_proportions_2indep(1500, 2000, 1000, 2000, method="newcomb")
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-4)


def test_one_person_or_no_shared_item_gives_no_test():
    score, second, item = (
        np.array([1.0, 0, 1, 1]),
        np.array([False, False, True, True]),
        np.array([0, 1, 0, 1]),
    )
    found = group_difference(score, second, np.array([0, 0, 1, 2]), item, item).gap
    assert (found.value, found.low, found.p_value) == (-0.5, None, None)
    assert group_difference(score, second, *[np.arange(4)] * 3) is None


def test_the_test_and_the_interval_agree():
    gaps = groups.simulated_gaps(groups.DESIGNS["cohorts of 3 and 30, 60 each of 180"], 100, 0)
    assert {(gap.p_value < 0.05, gap.low > 0) for gap in gaps} == {(True, True), (False, False)}


@pytest.mark.parametrize(
    "name", ["cohorts of 20 and 20, all 40 items", "arms of 6, 60 each of 120, one with no image"]
)
def test_the_interval_holds_and_a_null_gap_is_seldom_found(name):
    held, found, false = groups.outcome(groups.DESIGNS[name], 300, 0)
    assert held >= 0.93 and false <= 0.06 and found > 0.8


def test_real_people_split_at_random_seldom_differ():
    real = RealAnswers.read(outside_data("people", "five-tests"))
    assert groups.found_share(groups.real_gaps(real, (5, 25, 30), 300, 0)) <= 0.06


@pytest.mark.parametrize("name", [name for name in groups.DESIGNS if "twice as varied" in name])
def test_a_small_varied_cohort_is_seldom_found_to_differ_when_it_does_not(name):
    design = groups.DESIGNS[name]
    null = replace(design, second=replace(design.second, accuracy=design.first.accuracy))
    assert groups.found_share(groups.simulated_gaps(null, 500, 1)) <= 0.06
