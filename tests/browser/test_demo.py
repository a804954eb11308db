"""`python app.py`, as a first visitor meets it."""

import threading

import pytest
from playwright.sync_api import expect

from seedui import load_items
from seedui.store import Store
from tests.browser.acts import answer, give_name, scrolls_sideways
from tests.durability.apps import Forked
from tests.model_server import ModelServer, error
from tests.support import eventually, read_log


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Forked(tmp_path_factory.mktemp("demo")) as started:
        yield started


def names(server):
    with Store(server.state, load_items("sample")) as store:
        return [each.name for each in store.snapshot().responders.values() if each.kind == "human"]


def test_it_opens_on_an_item_stores_nobody_before_an_answer_and_takes_a_name_later(server, visit):
    before = names(server)
    page = visit(server.owner_link)
    expect(page.get_by_test_id("item-image")).to_be_visible()
    first = page.get_by_test_id("question").text_content()
    page.reload()
    expect(page.get_by_test_id("question")).to_have_text(first)
    assert names(server) == before
    answer(page, verdict=True)
    answer(give_name(page, "Ada"), verdict=True)
    assert names(server) == [*before, "Ada"]
    eventually(lambda: [row["responder"] for row in read_log(server.state)].count("Ada") == 2)
    page.get_by_role("button", name="Not Ada?").click()
    expect(page.get_by_label("Your own link")).to_be_visible()
    page.get_by_role("button", name="Start as someone else").click()
    expect(page.get_by_text("0 of 48")).to_be_visible()
    # The owner's own name resumes.
    expect(give_name(page, "Ada").get_by_text("2 of 48")).to_be_visible()


def test_the_models_choices_come_with_the_verdict_and_their_score_runs_on_the_same_items(server, visit):
    page = visit(server.url, phone=True)
    asked = [answer(page, verdict=True), answer(page, verdict=True), answer(page, verdict=True, leave=False)]
    by_question = {item.question: item for item in load_items("sample")}
    ids = [by_question[text].question_id for text in asked]
    you = sum(by_question[text].key == "A" for text in asked)
    log = read_log(server.state)
    rows = {(row["responder"], row["question_id"]): row for row in log if row["responder_kind"] == "model"}
    models = sorted({name for name, _ in rows})
    shown = page.get_by_test_id("rivals").locator("tbody tr")
    expect(shown).to_have_count(len(models))
    for model in models:
        last = rows[model, ids[-1]]
        chose = f"{'✓' if last['correct'] == '1' else '✗'} {last['choice'] or 'none'}"
        right = sum(int(rows[model, each]["correct"]) for each in ids)
        cells = shown.filter(has_text=model).get_by_role("cell")
        expect(cells).to_have_text([chose, f"{right}/3", f"{you}/3"])
    assert not scrolls_sideways(page)


def test_a_token_of_another_state_folder_gives_way_and_is_kept_for_its_return(server, visit):
    page = give_name(visit(server.url), "Kept")
    answer(page, verdict=True)
    unknown = {"detail": "Not known here.", "code": "unknown"}
    page.route("**/next?*", lambda route: route.fulfill(status=401, json=unknown), times=1)
    page.reload()
    expect(page.get_by_text("0 of 48")).to_be_visible()
    page.route("**/next?*", lambda route: route.fulfill(status=401, json=unknown), times=1)
    page.reload()
    expect(page.get_by_role("button", name="Not Kept?")).to_be_visible()


def test_the_owner_switches_on_a_live_model_that_is_asked_while_they_read(serve, visit):
    may_reply = threading.Event()

    def script(call):
        return error(400, "No such luck") if call.number == 2 else may_reply.wait(120) and "ANSWER: B"

    with ModelServer(script) as model:
        page = visit(serve("--model", "zeta", "--api-url", model.url).owner_link)
        switch, rivals = page.get_by_label("Live model"), page.get_by_test_id("rivals")
        cells = rivals.locator("tbody tr").first.locator("th, td")
        expect(page.get_by_test_id("item-image")).to_be_visible()
        assert not model.calls
        switch.select_option(label="Ask zeta")
        eventually(lambda: page.title() and model.calls)
        page.reload()
        expect(switch).not_to_have_value("")
        question = answer(page, verdict=True, leave=False)
        expect(rivals).to_contain_text("zeta is thinking…")
        may_reply.set()
        expect(cells).to_contain_text(["zeta", "B", "/1", "/1"])
        assert [call.question for call in model.calls] == [question]

        page.keyboard.press("Enter")
        eventually(lambda: page.title() and len(model.calls) == 2)
        expect(cells.nth(1)).to_be_empty()
        answer(page, verdict=True, leave=False)
        expect(cells).to_contain_text(["zeta", "B", "/2", "/2"])

        page.keyboard.press("Enter")
        answer(page, verdict=True, leave=False)
        expect(rivals).to_contain_text("The call to zeta failed, and is not scored")
        expect(rivals).to_contain_text("No such luck")
        expect(cells).to_contain_text(["zeta", "", "/2", "/2"])
        switch.select_option("")
        page.keyboard.press("Enter")
        answer(page, verdict=True)
        assert len(model.calls) == 3
