"""Lists of choices and clicks under a study's checks, practice, hints, rulings and its release."""

import random
from dataclasses import replace

import pytest

from seedui.analysis.figures import Figures
from seedui.analysis.majority import majority
from seedui.analysis.people import agreement
from seedui.report.release import export
from seedui.results import import_results
from seedui.review import rulings
from seedui.store import Store
from seedui.study.simulation import fill_study, keys_of, respond
from tests.mixed_items import CLICK, ORDER, SELECT
from tests.server import Person
from tests.site import opened_site
from tests.support import add_answers, dataset_of


def copies(item, number):
    return [replace(item, question_id=f"{item.scorer}{n}", question=f"{n}?") for n in range(number)]


@pytest.mark.parametrize(("item", "lazy"), [(SELECT, "A, B"), (ORDER, "A, B, C, D"), (CLICK, "0, 0")])
def test_a_check_is_answered_as_the_items_are_and_tells_who_read_it(open_site, item, lazy):
    study = (
        "answers_per_item = 2\nitems = 3\npractice = 1\nattention_checks = 4\n[exclude]\nfailed_checks = 1"
    )
    dataset = dataset_of(*copies(item, 4))
    client = open_site(study=study, dataset=dataset)
    careful, careless = Person(client, "Careful"), Person(client, "Careless")
    sent = careful.next(99)["items"]
    assert [each["answer_type"] for each in sent] == [item.scorer] * 8
    assert item.key not in str(sent)
    replies = [
        careful.answer(each, None, **respond(each, keys_of(dataset), 30, random.Random(0))) for each in sent
    ]
    assert (replies[0]["correct"], replies[0]["key"].count(",")) == (True, item.key.count(","))
    assert careful.next()["accuracy"] == 1
    careless.work(choose=lambda item: None, text=lazy)
    with client.site.store.read() as ledger:
        assert [ledger.responders[who].name for who in ledger.excluded] == ["Careless"]


def test_a_rehearsal_fills_every_arm_and_its_release_imports_alike(tmp_path):
    dataset = dataset_of(*copies(SELECT, 4), *copies(ORDER, 4), *copies(CLICK, 4))
    with Store(tmp_path / "rehearsal", dataset) as store:
        given = {"set": "A, B", "sequence": ORDER.key, "point": "320, 40"}
        add_answers(store, "m", {item.question_id: given[item.scorer] for item in dataset}, "model")
    arms = '[[arms]]\nname = "a"\n[[arms]]\nname = "b"\nimage = false\n[[arms]]\nname = "c"\nmodel_hint = "m"'
    with opened_site(
        tmp_path / "rehearsal", f"answers_per_item = 5\npractice = 0\n{arms}", dataset
    ) as client:
        store = client.site.store
        assert fill_study(store, client.site.study)
        rulings.rule(store, dataset[0], [SELECT.key, "A, B"], author="")
        export(store, tmp_path / "release")
        ours = Figures(store.snapshot()).report
    assert 0.5 < ours.human.accuracy < 1
    assert ours.chance == pytest.approx((5 / 15 + 4 / 24 + 4 * 1600 / (640 * 480)) / 12)
    assert ours.models[0].accuracy == pytest.approx(9 / 12)
    with Store(tmp_path / "other", dataset) as other:
        import_results(other, tmp_path / "release")
        theirs = Figures(other.snapshot()).report
    assert (theirs.human, theirs.arms) == (ours.human, ours.arms)


def test_clicks_that_all_differ_can_make_a_majority_and_are_no_sign_of_disagreement(tmp_path):
    clicks = {"Ann": ("310, 30", "1, 1"), "Bob": ("330, 50", "2, 2"), "Cy": ("1, 1", "320, 40")}
    with Store(tmp_path / "state", dataset_of(*copies(CLICK, 2))) as store:
        for name, (first, second) in clicks.items():
            add_answers(store, name, {"point0": first, "point1": second})
        answers = Figures(store.snapshot()).answers
    assert majority(answers, answers.has_answer).earned.score.tolist() == [1, 0]
    assert agreement(answers).alpha is None
