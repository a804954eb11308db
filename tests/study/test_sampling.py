from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedui.items.presentation import shuffled_order
from seedui.study.assignment.sampling import draw_sample, practice_items
from tests.support import make_dataset


@given(st.integers(1, 90), st.integers(1, 100), st.integers(0, 5))
def test_sample_is_in_proportion_whatever_the_order_of_rows(count, size, seed):
    dataset = make_dataset(count)
    sample = [dataset.by_fingerprint[each] for each in draw_sample(dataset, size, seed)]
    assert len(set(sample)) == min(size, count)
    subsets, subtypes = Counter(item.subset for item in sample), Counter(item.subtype for item in sample)
    sizes = Counter(item.subset for item in dataset)
    for (subset, subtype), members in Counter((item.subset, item.subtype) for item in dataset).items():
        assert abs(subsets[subset] - len(sample) * sizes[subset] / count) < 1
        assert abs(subtypes[subtype] - subsets[subset] * members / sizes[subset]) < 1
    backwards = replace(dataset, items=dataset.items[::-1])
    assert draw_sample(backwards, size, seed) == [item.fingerprint for item in sample]


def test_another_seed_draws_another_sample():
    assert set(draw_sample(make_dataset(90), 20, 1)) != set(draw_sample(make_dataset(90), 20, 2))


def test_practice_is_on_other_images_and_across_subsets():
    dataset = make_dataset(90)
    sample = [dataset.by_fingerprint[each] for each in draw_sample(dataset, 15, 1)]
    practice = practice_items(dataset, sample, 3, 1)
    assert not {item.image_id for item in practice} & {item.image_id for item in sample}
    assert len({item.subset for item in practice}) == 3


def orders(*choices):
    return {shuffled_order(replace(make_dataset()[0], choices=choices), str(seed)) for seed in range(200)}


@pytest.mark.parametrize(
    "text",
    [
        "Both A and B",
        "both a and b",
        "A & C",
        "Neither A nor B",
        "(a) and (b)",
        "Only A",
        "Option 2",
        "A, B",
        "A和B",
    ],
)
def test_no_choice_moves_where_one_names_others(text):
    assert orders("red", "green", "blue", text) == {"ABCD"}


@pytest.mark.parametrize(
    "text", ["None of the above", "All of these.", "none of the options", "Neither", "以上都不是"]
)
def test_a_choice_about_the_rest_stays_and_the_rest_move(text):
    found = orders("red", "green", "blue", text)
    assert len(found) == 6
    assert {order[3] for order in found} == {"D"}


def test_nothing_crosses_all_of_the_above():
    assert orders("red", "green", "All of the above", "blue") == {"ABCD", "BACD"}


def test_bare_letters_stay():
    assert orders("B", "A", "(D)", "C.") == {"ABCD"}


def test_ordinary_choices_take_every_order():
    assert len(orders("A red pot", "Vitamin A", "$5 - $9", "Trinidad and Tobago")) == 24
