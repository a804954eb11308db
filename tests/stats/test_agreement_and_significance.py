import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics.agreement import AnnotationTask
from statsmodels.stats import contingency_tables, multitest

from seedui.stats.agreement import krippendorff_alpha
from seedui.stats.significance import holm, mcnemar


def test_the_worked_mcnemar_value():
    assert mcnemar(6, 16) == pytest.approx(0.052479, abs=5e-7)


@given(st.integers(0, 400), st.integers(0, 400))
def test_mcnemar_agrees_with_statsmodels(first, second):
    oracle = contingency_tables.mcnemar([[0, first], [second, 0]], exact=True)
    assert mcnemar(first, second) == pytest.approx(oracle.pvalue)


@pytest.mark.parametrize("p_values", [[0.04], [0.01, 0.04, 0.03, 0.005], [0.6, 0.02, 0.02, 0.9, 0]])
def test_holm_agrees_with_statsmodels(p_values):
    assert holm(p_values) == pytest.approx(multitest.multipletests(p_values, method="holm")[1])


def test_holm_skips_tests_that_were_not_made():
    assert holm([None, 0.02, 0.5]) == [None, 0.04, 0.5]


@pytest.mark.parametrize("seed", range(4))
def test_alpha_agrees_with_nltk_where_answers_are_missing(seed):
    random = np.random.default_rng(seed)
    answers = [
        (person, item, "ABCD"[item % 4 if random.random() < 0.6 else random.integers(4)])
        for person in range(5)
        for item in range(30)
        if random.random() < 0.45
    ]
    _, items, choices = zip(*answers, strict=True)
    assert krippendorff_alpha(items, choices) == pytest.approx(AnnotationTask(answers).alpha())


@pytest.mark.parametrize(("items", "choices"), [("", ""), ("xyz", "ABC"), ("xxyyz", "AAAAB")])
def test_alpha_is_undefined_without_pairs_or_variety(items, choices):
    assert krippendorff_alpha(items, choices) is None
