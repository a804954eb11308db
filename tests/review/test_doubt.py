from dataclasses import replace

import pytest

from seedui.analysis.figures import Figures
from seedui.review.doubt import audit
from seedui.store import Details, Responder, Store
from seedui.store.events import ExclusionEvent, FlagEvent
from tests.support import add_answers, dataset_of, make_dataset, typed_item


def answer_all(store, name, changes, **options):
    return add_answers(
        store, name, {item.question_id: item.key for item in store.dataset} | changes, **options
    )


def add_event(store, event):
    with store.write() as change:
        change.add_event(event)


def flag(store, who, question_id, problem, comment=""):
    fingerprint = store.dataset.by_id[question_id].fingerprint
    add_event(store, FlagEvent(who, fingerprint, problem=problem, comment=comment))


def doubts(store):
    return {each.item.question_id: each for each in audit(Figures(store.snapshot())).doubts}


def test_key_that_people_dispute_comes_first_with_their_choice(store):
    for name, changes in {"a": {"q7": "A"}, "b": {}, "c": {}}.items():
        answer_all(store, name, {"q5": "D", **changes})
    first, second, *_ = doubts(store).values()
    assert (first.item.question_id, first.suggested_key, first.tally("human")) == ("q5", "D", {"D": 3})
    assert (second.item.question_id, second.suggested_key) == ("q7", "D")
    assert first.doubt > 0.5 > second.doubt


def test_models_alone_give_a_ranking_that_is_called_weak(store):
    for name in "abc":
        answer_all(store, name, {"q5": "D"}, kind="model")
    found = audit(Figures(store.snapshot()))
    assert (found.doubts[0].item.question_id, found.doubts[0].suggested_key) == ("q5", "D")
    assert "weak: it comes from models alone" in found.notes[-1]


def test_no_answers_give_no_suggestion(store):
    found = audit(Figures(store.snapshot()))
    assert len(found.doubts) == 12
    assert not any(each.is_disputed for each in found.doubts)
    assert "Nobody has answered" in found.notes[0]


def test_answers_to_typed_items_alone_are_not_called_no_answers(tmp_path):
    with Store(tmp_path, dataset_of(*make_dataset(), typed_item("exact", "square"))) as store:
        add_answers(store, "ann", {"t": "circle"})
        assert audit(Figures(store.snapshot())).notes[0].startswith("No item with choices has an answer yet")


def test_only_unassisted_answers_of_real_kept_people_are_evidence(store):
    add_answers(store, "kept", {"q0": "A"})
    add_answers(store, "late", {"q0": "C"}, phase="surplus")
    add_answers(store, "peeked", {"q0": "B"}, assisted=True)
    add_answers(store, "peeked late", {"q0": "B"}, assisted=True, phase="surplus")
    add_answers(store, "practised", {"q0": "B"}, phase="practice")
    add_answers(store, "failed", {"q0": None}, kind="model", status="error")
    add_answers(store, "rambled", {"q0": None}, kind="model", status="unparsed")
    with store.write() as change:
        change.add_responder(Responder("id-script", "human", "script", details=Details(simulated=True)))
    add_answers(store, "script", {"q0": "B"})
    for phase in ("main", "surplus"):
        who = add_answers(store, f"out {phase}", {"q0": "B"}, phase=phase)
        flag(store, who, "q0", "wrong_key")
        add_event(store, ExclusionEvent(who, excluded=True, reason="fast", by="owner"))
    found = doubts(store)["q0"]
    assert [vote.responder.name for vote in found.votes] == ["kept", "late"]
    assert not found.flags


def test_latest_flag_stands_and_raises_an_item_that_all_got_right(store):
    who = answer_all(store, "ann", {})
    flag(store, who, "q9", "unclear", "hm")
    flag(store, who, "q9", "several_right", "C fits too")
    first = next(iter(doubts(store).values()))
    assert (first.item.question_id, first.suggested_key) == ("q9", "B")
    assert [(each.label, each.comment) for each in first.flags] == [("several right choices", "C fits too")]


def test_someone_who_flags_everything_weighs_less(tmp_path):
    with Store(tmp_path, make_dataset(40)) as store:
        eager, sparing = (answer_all(store, name, {}) for name in "ab")
        for item in store.dataset[1:]:
            flag(store, eager, item.question_id, "wrong_key")
        flag(store, sparing, "q0", "wrong_key")
        assert doubts(store)["q0"].doubt > 2 * doubts(store)["q1"].doubt


@pytest.mark.parametrize(
    ("changes", "defect"),
    [
        ({"choices": ("7", "8", "8 ", "9")}, "choices B and C are the same"),
        ({"choices": ("7", "7", "7", "7")}, "choices A, B, C and D are the same"),
        ({"choices": ("Up", "x", "up.", "y")}, "choices A and C are the same but for case or a full stop"),
        ({"choices": ("7", "8", " ", "9")}, "choice C is empty"),
        (
            {"question": "Question 0?", "choices": make_dataset()[0].choices},
            "item q0 asks the same of the same image, with another key",
        ),
    ],
)
def test_defects_need_no_dissent(tmp_path, changes, defect):
    dataset = make_dataset()
    dataset = replace(dataset, items=(*dataset[:2], replace(dataset[2], **changes), *dataset[3:]))
    with Store(tmp_path, dataset) as store:
        answer_all(store, "ann", {})
        found = doubts(store)
    assert [each.text for each in found["q2"].defects] == [defect]
    assert "q2" in list(found)[:2]


def test_vote_for_the_keys_twin_is_a_vote_for_the_key(tmp_path):
    dataset = make_dataset()
    dataset = replace(dataset, items=(replace(dataset[0], choices=("7", "8", "7", "9")), *dataset[1:]))
    with Store(tmp_path, dataset) as store:
        for name in "abc":
            answer_all(store, name, {"q0": "C"})
        assert doubts(store)["q0"].suggested_key == "A"
