import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import DescrStatsW

from scripts.simulations import overall
from seedui.stats import baseline_interval, paired_gap
from seedui.stats.clusters import Clusters, codes
from seedui.stats.intervals import Gap, Interval, accuracies, wilson
from tests.support import outside_data

# For each annotator: image, person's score, model's score.
WORKED = {
    1: "a11 a10 b11 c00 d10 e11",
    2: "a11 b01 c00 e11",
    3: "b11 c10 d10 e11 a10",
    4: "a00 c00 d10",
}
PEOPLE, IMAGES, RIGHT, MODEL = zip(
    *((who, image, int(a), int(b)) for who, row in WORKED.items() for image, a, b in row.split()), strict=True
)
ANSWERS = st.lists(st.tuples(st.booleans(), st.booleans(), st.integers(0, 4), st.integers(0, 5)), min_size=1)


def test_the_worked_headline():
    found = baseline_interval(RIGHT, PEOPLE, IMAGES)
    assert (found.value, found.low, found.high) == pytest.approx((0.7222, 0.2215, 0.9596), abs=5e-5)
    moments = Clusters(codes(IMAGES), codes(PEOPLE)).moments(np.array(RIGHT))
    assert moments.variance[0] == pytest.approx(0.026161, abs=5e-7)
    assert moments.df[0] == pytest.approx(2.7674, abs=5e-5)


def test_the_worked_gap():
    found = paired_gap(RIGHT, MODEL, PEOPLE, IMAGES)
    expected = (0.2778, -0.4414, 0.9969, 0.2943)
    assert (found.value, found.low, found.high, found.p_value) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(("right", "count", "bounds"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611))])
def test_the_worked_wilson_intervals(right, count, bounds):
    found = wilson(right, count)
    assert (found.low, found.high) == pytest.approx(bounds, abs=5e-5)


@given(st.integers(0, 300), st.integers(1, 300))
def test_wilson_agrees_with_statsmodels(right, wrong):
    found = wilson(right, right + wrong)
    assert (found.low, found.high) == pytest.approx(proportion_confint(right, right + wrong, method="wilson"))


def test_the_variance_of_a_balanced_design_agrees_with_statsmodels():
    random = np.random.default_rng(1)
    people, images = (each.ravel() for each in np.mgrid[:12, :20, :2][:2])
    right = random.random(480) < 0.1 + random.random(12)[people] * 0.4 + random.random(20)[images] * 0.4
    fit = sm.OLS(right.astype(float), np.ones(480)).fit
    two_way = fit(cov_type="cluster", cov_kwds={"groups": np.column_stack([people, images])})
    one_way = fit(cov_type="cluster", cov_kwds={"groups": images})
    assert Clusters(images, people).moments(right).variance == pytest.approx(two_way.bse**2)
    assert Clusters(images).moments(right).variance == pytest.approx(one_way.bse**2)


def test_a_gap_with_nothing_shared_is_the_paired_t_test():
    right, model = np.random.default_rng(2).random((2, 40)) < [[0.8], [0.5]]
    found = paired_gap(right, model, range(40), range(40))
    oracle = DescrStatsW(right.astype(float) - model)
    assert (found.low, found.high) == pytest.approx(oracle.tconfint_mean())
    assert found.p_value == pytest.approx(oracle.ttest_mean()[1])


def test_no_answers_give_no_figures():
    assert baseline_interval([], [], []) == wilson(0, 0) == Interval(None, None, None)
    assert paired_gap([], [], [], []) == Gap(None, None, None, None)


@pytest.mark.parametrize(("people", "images"), [("aaaa", "wxyz"), ("abcd", "xxxx")])
def test_one_annotator_or_one_image_gives_no_bounds(people, images):
    assert baseline_interval([1, 0, 1, 1], people, images) == Interval(0.75, None, None)
    assert paired_gap([1, 0, 1, 1], [0, 0, 1, 1], people, images) == Gap(0.25, None, None, None)


def test_all_right_or_all_wrong_is_no_certainty():
    best, worst = (baseline_interval([score] * 18, PEOPLE, IMAGES) for score in (1, 0))
    assert best.high == 1 and worst.low == 0
    assert best.low == pytest.approx(1 - worst.high) and best.low < 0.7


def test_a_gap_that_never_varies_has_no_interval():
    assert paired_gap([1] * 18, [0] * 18, PEOPLE, IMAGES) == Gap(1, None, None, None)
    thirds = paired_gap([1, 0, 0] * 49, [0] * 147, np.arange(147) // 21, np.arange(147) // 3 % 7)
    assert thirds.low is None and thirds.p_value is None


def test_any_kind_of_sequence_and_label_will_do():
    shuffled_index = range(18, 0, -1)
    labels = [(person, None) if person % 2 else person for person in PEOPLE]
    found = baseline_interval(pd.Series(RIGHT, shuffled_index, dtype=bool), labels, np.array(IMAGES))
    other = baseline_interval(RIGHT, np.array(PEOPLE) * -(10**15), pd.Series(IMAGES))
    assert vars(found) == pytest.approx(vars(other))


@pytest.mark.parametrize("scores", [[1, None], [1, float("nan")], [1, 2], [[1, 0], [0, 1]]])
def test_a_score_must_be_one_or_zero(scores):
    with pytest.raises(ValueError, match="1 or 0"):
        baseline_interval(scores, "ab", "xy")


def test_unequal_lengths_are_refused():
    with pytest.raises(ValueError, match="model_correct has 1"):
        paired_gap([1, 0], [1], "ab", "xy")


@given(ANSWERS)
def test_bounds_lie_either_side_of_the_value(answers):
    right, model, people, images = zip(*answers, strict=True)
    found, gap = baseline_interval(right, people, images), paired_gap(right, model, people, images)
    assert (found.low is None) == (len(set(people)) < 2 or len(set(images)) < 2)
    if found.low is not None:
        assert 0 <= found.low <= found.value <= found.high <= 1 and found.low < found.high
    if gap.low is not None:
        assert gap.low < gap.value < gap.high
        assert (gap.p_value < 0.05) == (gap.low > 0 or gap.high < 0)


@given(ANSWERS)
def test_parts_and_selections_equal_separate_calls(answers):
    right, used, people, images = map(np.array, zip(*answers, strict=True))
    part = np.arange(len(right)) % 2
    together = accuracies(Clusters(images, people, part, 3).moments(right, used))
    for n, found in enumerate(together):
        rows = used & (part == n)
        assert vars(found) == pytest.approx(vars(baseline_interval(right[rows], people[rows], images[rows])))


def test_a_weighted_variance_is_that_of_weighted_least_squares_but_for_its_small_sample_factor():
    rng = np.random.default_rng(0)
    right, images, weights = rng.integers(2, size=4000) * 1.0, np.arange(4000) // 4, rng.uniform(0.2, 3, 4000)
    fit = sm.WLS(right, np.ones(4000), weights).fit(cov_type="cluster", cov_kwds={"groups": images})
    found = Clusters(images).moments(right, weights)
    assert found.mean == pytest.approx(fit.params) and found.variance == pytest.approx(fit.bse**2, rel=1e-3)


def test_overall_holds_the_truth_where_the_plain_mean_does_not():
    plain, weighted, gap, _ = overall.coverage((400, 38, 53), 10, overall.UNLIKE, 200, 0)
    assert plain < 0.1 and min(weighted, gap) >= 0.93


def test_overall_holds_on_real_people():
    (found,) = overall.real_coverage(outside_data("people", "five-tests"), [(15, 20, 2)], 200, 0)
    assert min(found[1:3]) >= 0.93
