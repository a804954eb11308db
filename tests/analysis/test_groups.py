import json

import pytest

from seedui.analysis.answers import Answers
from seedui.analysis.figures import Figures
from seedui.analysis.summary import summarise
from seedui.errors import SeeduiError
from seedui.report.formats import Format, render
from seedui.review.doubt import audit
from seedui.store import Store
from seedui.store.events import BackgroundEvent, FlagEvent
from seedui.study.counting import Category
from tests.report.studies import STUDY, answer, begin, exclude
from tests.support import make_dataset

ARMS = [{"name": "plain"}, {"name": "no image", "image": False}, {"name": "timed", "time_limit": 5.0}]
COHORTS = [{"name": "expert", "answers_per_item": 1}, {"name": "crowd"}]


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path, make_dataset(60)) as opened:
        yield opened


def join(store, name, skill, items=None, *, cohort="", arm="", **fields):
    details = {"cohort": cohort, "arm": arm}
    return answer(store, name, items or store.dataset.items, skill, study=STUDY, details=details, **fields)


def test_the_first_arm_is_the_headline_and_each_group_fills_to_its_own_count(store):
    begin(store, answers_per_item=2, arms=ARMS, cohorts=COHORTS)
    for arm, skill in (("no image", 0), ("plain", 1)):
        for cohort in ("crowd", "expert"):
            for n in range(3):
                join(store, f"{arm} {cohort} {n}", skill, cohort=cohort, arm=arm)
    answers, report = Answers(store.snapshot()), summarise(store.snapshot())
    assert [each.name for each in answers.among(answers.counted)] == [
        *("plain crowd 0", "plain crowd 1", "plain expert 0")
    ]
    assert (report.human.accuracy, report.human.answers, report.left_out["surplus"]) == (1, 180, 360)
    assert list(report.arms) == ["plain", "no image", "timed"]
    assert [arm.human and arm.human.accuracy for arm in report.arms.values()] == [1, 0, None]
    assert {name: each.human.answers for name, each in report.cohorts.items()} == {"expert": 60, "crowd": 120}
    assert [(gap.first, gap.second, gap.gap) for gap in report.arm_gaps] == [
        ("plain", "no image", pytest.approx(1))
    ]


def test_only_plain_conditions_feed_the_audit(store):
    begin(store, arms=[*ARMS, {"name": "terse", "instructions": "Be quick."}])
    for arm in ("plain", "no image", "timed", "terse"):
        who = join(store, arm, 0.5, arm=arm)
        with store.write() as change:
            change.add_event(FlagEvent(who, store.dataset[0].fingerprint, problem="unclear", comment=arm))
    answer(store, "sighted", store.dataset.items, kind="model")
    answer(store, "unsighted", store.dataset.items, kind="model", details={"settings": {"image": False}})
    voters = {vote.responder.name for each in audit(Figures(store.snapshot())).doubts for vote in each.votes}
    assert voters == {"plain", "terse", "sighted"}
    assert {flag.comment for each in audit(Figures(store.snapshot())).doubts for flag in each.flags} == {
        "plain",
        "terse",
    }


def test_a_timeout_is_wrong_and_screening_never_counts(store):
    begin(store, arms=ARMS[::-1])
    items = store.dataset.items
    join(store, "a", 1, items[:6], arm="timed")
    join(store, "a", 1, items[6:8], arm="timed", status="timeout")
    join(store, "a", 1, items[8:11], arm="timed", phase="screening")
    report = summarise(store.snapshot())
    assert (report.human.accuracy, report.arms["timed"].timeouts) == (0.75, 2)
    assert report.left_out["screening"] == 3


def test_the_excluded_of_another_arm_are_not_put_back_into_the_headline(store):
    begin(store, arms=ARMS)
    join(store, "a", 1, arm="plain")
    exclude(store, join(store, "b", 0, arm="no image"))
    assert not Answers(store.snapshot()).of(Category.EXCLUDED).any()


def test_cohorts_fall_on_either_side_of_a_model_that_the_pool_can_not_be_told_from(store):
    begin(store, answers_per_item=20)
    for n in range(8):
        join(store, f"expert {n}", 0.98, cohort="expert")
        join(store, f"crowd {n}", 0.5, cohort="crowd")
    for n, item in enumerate(store.dataset):
        answer(store, "m", [item], n % 4 > 0, kind="model")
    found = json.loads(render(summarise(store.snapshot(), by=["Cohort"]), Format.JSON))
    assert found["models"][0]["vs_human"]["p_value"] > 0.05
    expert, crowd = (found["cohorts"][name] for name in ("expert", "crowd"))
    assert expert["models"][0]["vs_human"]["low"] > 0 > crowd["models"][0]["vs_human"]["high"]
    assert expert["models"][0].keys() == found["models"][0].keys()
    assert found["by"]["cohort"]["crowd"]["human"] == crowd["human"]
    (gap,) = found["cohort_gaps"]
    assert gap["gap"] == pytest.approx(crowd["human"]["accuracy"] - expert["human"]["accuracy"])
    assert gap["low"] < gap["gap"] < gap["high"] < 0
    assert (found["arms"], found["arm_gaps"]) == ({}, [])


def test_a_cohort_loses_nothing_by_getting_the_harder_items(store):
    begin(store, answers_per_item=20)
    easy, hard = store.dataset.items[:30], store.dataset.items[30:]
    for cohort, on_easy, on_hard in (("a", 4, 1), ("b", 1, 4)):
        for n in range(on_easy):
            join(store, f"{cohort} easy {n}", 1, easy, cohort=cohort)
        for n in range(on_hard):
            join(store, f"{cohort} hard {n}", 0, hard, cohort=cohort)
    report = summarise(store.snapshot())
    assert [each.human.accuracy for each in report.cohorts.values()] == pytest.approx([0.8, 0.2], abs=0.01)
    assert report.cohort_gaps[0].gap == pytest.approx(0)


def test_by_takes_a_background_question_with_choices(store):
    questions = [{"question": text, "choices": ["y", "x"]} for text in ("Field?", "level")]
    begin(store, background=[*questions, {"question": "Town?"}])
    for name, skill, given in (("a", 1, {"Field?": "x"}), ("b", 0, {"Field?": "y"}), ("c", 1, {})):
        who = join(store, name, skill)
        with store.write() as change:
            change.add_event(BackgroundEvent(who, answers=given))
    by = summarise(store.snapshot(), by=["field?", "level"]).by
    assert [(name, part.human.accuracy) for name, part in by["Field?"].items()] == [
        *(("y", 0), ("x", 1), ("(blank)", 1))
    ]
    assert list(by["level"]) == ["L1", "L2"]
    with pytest.raises(SeeduiError, match=r"It has: subset, subtype, level, Field\?"):
        summarise(store.snapshot(), by=["Town?"])
