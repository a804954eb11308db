import asyncio

import pytest

from seedui.analysis.summary import summarise
from seedui.errors import TooMany
from seedui.models.endpoints import Endpoint
from seedui.review import tags
from seedui.store import Responder
from seedui.study.people.reveals import RevealLevel
from seedui.ui.render import render
from seedui.web import comparing
from seedui.web.access import Viewer
from seedui.wording import p_value
from tests.report.studies import answer
from tests.server import free_port
from tests.support import add_answers

# The keys of q0 to q3 are A, B, C and D.
ADA = Viewer(Responder("id-Ada", "human", "Ada"), browser="ada")
OWNER = Viewer(owner=True, browser="owner")


@pytest.fixture
def site(open_site):
    site = open_site().site
    add_answers(site.store, "Ada", {"q0": "A", "q1": "B", "q2": "A", "q3": "A"})
    add_answers(site.store, "Bo", {"q4": "A"})
    add_answers(site.store, "m", {"q0": "A", "q1": "C", "q2": "C", "q3": "B", "q4": "B"}, "model", "Because.")
    return site


@pytest.mark.parametrize(
    ("text", "subset", "which", "ids"),
    [
        ("", "", "people_right", "q1 q4"),
        ("", "", "model_right", "q2"),
        ("", "", "answered", "q0 q1 q2 q3"),
        ("", "", "disagree", "q1 q2 q3"),
        ("", "", "first_right", "q1"),
        ("", "", "second_right", "q2"),
        ("", "", "both_wrong", "q3"),
        ("", "map", "unanswered", "q4 q5"),
        ("q1", "web", "both_wrong", "q1"),
        ("SOUTH 11", "", "all", "q11"),
        ("id=q2, q7", "", "all", "q2 q7"),
        ("subtype=kind 1", "", "all", "q3 q4 q5"),
        ("level=L2", "web", "all", "q7"),
        (" Level = l2 ", "web", "all", "q7"),
        ("SUBTYPE=Kind  1", "", "all", "q3 q4 q5"),
        ("ID = Q2 , q7", "", "all", "q2 q7"),
        ("Q1 ", "", "all", "q1"),
    ],
)
def test_search_and_filters_find_these_items(site, text, subset, which, ids):
    found = comparing.board(site, ADA, ["you", "id-m"]).find(text, subset, which)
    assert [item.question_id for item in found] == ids.split()


def test_head_to_head_is_on_the_items_that_both_answered(site):
    record = comparing.board(site, ADA, ["you", "id-m"]).head_to_head()
    assert (record.items, record.both, record.only_first, record.only_second) == (4, 1, 1, 1)
    assert [each.accuracy for each in record.accuracies] == [0.5, 0.5]


def test_others_choices_stay_hidden_until_the_viewer_answers_or_asks(site):
    item, board = site.dataset.by_id["q4"], comparing.board(site, ADA, ["votes", "id-m"])

    def seen():
        level = comparing.reveal_level(site, ADA, item, key_held=False)
        return level, [cell.answer for cell in comparing.cells(site, ADA, board, item, level, {})]

    assert seen() == (RevealLevel.NOTHING, [None, None])
    site.reveal(ADA, [item], RevealLevel.ANSWERS)
    assert seen() == (RevealLevel.ANSWERS, ["A", "B"])
    assert comparing.reveal_level(site, ADA, site.dataset.by_id["q0"], key_held=False) is RevealLevel.KEY


def test_a_visitor_is_never_offered_another_person(site):
    assert "Bo" in dict(comparing.columns(site, OWNER, [])[0])
    assert "Bo" not in dict(comparing.columns(site, ADA, [])[0])
    assert comparing.board(site, ADA, ["id-Bo"]).columns == []


def ask(site, viewer, question_id):
    board = comparing.board(site, viewer, [each.responder.responder_id for each in site.endpoints])

    async def frames():
        return [
            each async for each in comparing.ask_models(site, viewer, board, site.dataset.by_id[question_id])
        ]

    return asyncio.run(frames())


def test_visitors_call_live_models_only_within_both_caps_which_outlast_a_restart(open_site):
    dead = [Endpoint.given(model="m", api_url=f"http://127.0.0.1:{free_port()}/v1", api_key=None)]
    assert not ask(open_site(endpoints=dead).site, ADA, "q0")
    caps = {"endpoints": dead, "visitor_calls": 1, "daily_calls": 2}
    assert ask(open_site(**caps).site, ADA, "q0")
    site = open_site(**caps).site
    with pytest.raises(TooMany, match="your live model calls"):
        ask(site, ADA, "q1")
    assert ask(site, Viewer(browser="second"), "q1")
    with pytest.raises(TooMany, match="today's"):
        ask(site, Viewer(browser="third"), "q2")
    assert ask(site, OWNER, "q2")


def test_compare_has_the_reports_p_value_majority_vote_and_disputed_items(open_site):
    site = open_site().site
    items = site.dataset.items
    for name in "ab":
        answer(site.store, name, items, 0.6)
    answer(site.store, "c", items[:4], 0.6)
    for name, skill in (("m", 0.9), ("n", 0.2), ("o", 0.5)):
        answer(site.store, name, items, skill, kind="model")
    report = summarise(site.store.snapshot())

    def page(*columns):
        pair = comparing.board(site, OWNER, columns).head_to_head()
        return pair, render("compare/head_to_head.html", pair=pair)

    for pair in report.model_pairs:
        assert f"p: {p_value(pair.p_value)}" in page(f"id-{pair.second}", f"id-{pair.first}")[1]
    for model in report.models:
        columns = ["votes", model.responder_id]
        pair, text = page(*columns)
        assert pair.accuracies[0] == report.agreement.majority_vote
        assert f"p: {p_value(model.vs_human.p_value)}" in text
        for which, number in vars(model.disputes).items():
            assert len(list(comparing.board(site, OWNER, columns).find("", "", which))) == number
    assert "p:" not in page("id-a", "id-m")[1]


def test_the_lists_of_tags_are_the_owners_and_show_their_keys_unasked(site):
    item = site.dataset.by_id["q1"]
    tags.draw_sample(site.store, "id-m", 9)
    tags.tag(site.store, "id-m", item, "format")
    board = comparing.board(site, OWNER, ["you", "id-m"])
    for which, ids in (("sample", "q1 q3 q4"), ("untagged", "q3 q4"), ("tagged", "q1"), ("starred", "")):
        assert [each.question_id for each in board.find("", "", which)] == ids.split()
    visitor = Viewer(browser="visitor")
    assert comparing.query(site, visitor, {"filter": "tagged"})[2] == "all"
    for viewer, which, level in ((visitor, "tagged", 0), (OWNER, "all", 0), (OWNER, "tagged", 2)):
        comparing.reveal_unasked(site, viewer, item, which)
        assert comparing.reveal_level(site, viewer, item, key_held=False) == level
