from dataclasses import replace

import pytest

from seedui.analysis.keys import corrections, current_rulings, key_error_rate, review_sample
from seedui.errors import SeeduiError
from seedui.review.rulings import draw_sample, rule, undo
from seedui.store import Store
from tests.support import add_answers, make_dataset


def ruled(store):
    return {each.item.question_id: each for each in current_rulings(store.snapshot(), store.dataset).values()}


def sample(store):
    return review_sample(store.snapshot(), store.dataset)


def test_each_kind_of_ruling_outlives_a_restart(tmp_path, database_url):
    with Store(tmp_path, make_dataset(), database_url) as store:
        for item, letters in zip(store.dataset, ["A", "D", "CA", ""], strict=False):
            rule(store, item, letters, author="Ada", reason="looked\0")
    with Store(tmp_path, make_dataset(), database_url) as store:
        assert [each.verdict for each in ruled(store).values()] == ["keep", "change", "several", "drop"]
        assert list(corrections(store.snapshot()).values()) == [{"A"}, {"D"}, {"A", "C"}, set()]
        assert ruled(store)["q0"].author == "Ada"


def test_undo_brings_back_the_ruling_before_and_erases_nothing(store, monkeypatch):
    add_answers(store, "ann", {"q0": "B"})
    responses = store.snapshot().responses
    clock = iter(range(1000, 0, -1))
    monkeypatch.setattr("seedui.review.rulings.time", type("Backwards", (), {"time": lambda: next(clock)}))
    for letters in "BC":
        rule(store, store.dataset[0], letters, author="Ada")
    undone = undo(store, ruled(store)["q0"].event_id, author="Ada")
    assert (undone.letters, ruled(store)["q0"].letters) == ("C", "B")
    undo(store, ruled(store)["q0"].event_id, author="Ada")
    assert corrections(store.snapshot()) == {}
    assert len(store.snapshot().events) == 4
    assert store.snapshot().responses == responses


def test_ruling_or_undo_sent_twice_acts_once(store):
    for letters in "BCC":
        rule(store, store.dataset[0], letters, author="Ada")
    last = ruled(store)["q0"].event_id
    undo(store, last, author="Ada")
    with pytest.raises(SeeduiError, match="no longer stands"):
        undo(store, last, author="Ada")
    assert ruled(store)["q0"].letters == "B"


def test_choice_that_reads_the_same_is_accepted_too(store):
    item = replace(store.dataset[0], choices=("1", "2", "2 ", "3"))
    ruling = rule(store, item, "B", author="")
    assert (ruling.letters, ruling.verdict) == ("BC", "change")
    with pytest.raises(SeeduiError, match='"E" is not a choice'):
        rule(store, item, "E", author="")


def test_ruling_follows_its_question_into_a_release_and_no_further(store):
    for item in store.dataset[:2]:
        rule(store, item, "D", author="Ada")
    release = replace(
        store.dataset, items=(replace(store.dataset[0], key="D"), replace(store.dataset[1], question="?"))
    )
    assert [each.verdict for each in current_rulings(store.snapshot(), release).values()] == ["keep"]


def test_error_rate_has_no_value_until_the_sample_is_finished(tmp_path):
    with Store(tmp_path, make_dataset(200)) as store:
        assert key_error_rate(store.snapshot()) is None
        draw_sample(store, 20)
        first, *rest = sample(store)
        rule(store, next(item for item in store.dataset if item not in sample(store)), "", author="Ada")
        rule(store, first, "", author="Ada")
        partial = key_error_rate(store.snapshot())
        assert (partial.reviewed, partial.faulty, partial.value, partial.high) == (1, 1, None, 1)
        assert "unfinished" in partial.sentence
        for item in rest:
            rule(store, item, item.key, author="Ada")
        whole = key_error_rate(store.snapshot())
    assert (whole.value, whole.low, whole.high) == pytest.approx((0.05, 0.0089, 0.2361), abs=1e-4)
    assert whole.low == partial.low


def test_review_of_every_item_has_no_sampling_error(store):
    draw_sample(store, 12)
    for n, item in enumerate(store.dataset):
        rule(store, item, item.key if n >= 3 else "", author="Ada")
    rate = key_error_rate(store.snapshot())
    assert rate.low == rate.value == rate.high == 0.25


def test_sample_only_grows_and_belongs_to_its_dataset(store):
    draw_sample(store, 4)
    first = sample(store)
    draw_sample(store, 4)
    draw_sample(store, 7)
    assert (sample(store)[:4], len(sample(store))) == (first, 7)
    for size in (3, 13):
        with pytest.raises(SeeduiError):
            draw_sample(store, size)
    assert review_sample(store.snapshot(), make_dataset(30)) == []
