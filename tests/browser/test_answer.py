import re
import time

import pytest
from playwright.sync_api import expect

from tests.browser.acts import all_saved, answer, give_name, scrolls_sideways
from tests.durability.apps import Forked
from tests.server import Person, free_port
from tests.support import eventually, write_items

TRICKY = {
    "question": "Is <b>this</b> ${1+1} {{x}}?",
    "options": ["$5 - $9", "<img src=x>", "**a**  b", "`c`"],
}


def test_sample_is_answered_by_keyboard_through_a_reload_and_three_answers_offline(serve, visit):
    server = serve()
    page = visit(server.url)

    def by_place(number):
        """Beside a choice that reads "3", a digit is not a place."""
        expect(page.get_by_test_id("item-image")).to_be_visible()
        has_digit = page.get_by_test_id("choice").filter(has_text=re.compile(r"^\d$")).count()
        return "abcd"[number - 1] if has_digit else str(number)

    asked = [answer(page, key, verdict=True) for key in "abcd"]
    asked += [answer(page, by_place(number), verdict=True) for number in (1, 2, 3, 4)]
    assert page.evaluate("document.documentElement.scrollHeight") == 768
    waiting = page.get_by_test_id("question").text_content()
    page.reload()
    expect(page.get_by_test_id("question")).to_have_text(waiting)
    page.wait_for_function(
        "performance.getEntries().filter((each) => each.name.includes('/images/')).length > 4"
    )
    page.context.set_offline(True)
    asked += [answer(page, key) for key in "abc"]
    expect(page.get_by_test_id("save-state")).to_have_text("Offline: 3 answers kept in this browser")
    page.context.set_offline(False)
    all_saved(page)
    asked += [answer(page, "b", verdict=True) for _ in range(48 - 11)]
    expect(page.get_by_text("You have answered every item")).to_be_visible()
    rows = server.human_rows(48)
    assert len(set(asked)) == len({row["question_id"] for row in rows}) == len(rows) == 48
    expect(page.get_by_test_id("accuracy")).to_have_text(
        f"{sum(int(row['correct']) for row in rows) / 48:.1%}"
    )
    assert all(float(row["seconds"]) >= 0 and int(row["shown_width"]) > 500 for row in rows)
    assert {int(row["screen_width"]) for row in rows} == {page.viewport_size["width"]}


def test_fallback_opens_the_sample_under_a_banner_and_is_not_remembered(serve, visit, tmp_path):
    nowhere = f"http://127.0.0.1:{free_port()}"
    server = serve(data=None, HF_ENDPOINT=nowhere, MODELSCOPE_ENDPOINT=nowhere, HF_HOME=str(tmp_path / "hub"))
    page = give_name(visit(server.url))
    expect(page.get_by_test_id("banner")).to_contain_text("not SEED-Bench-2-Plus")
    assert page.evaluate("document.documentElement.scrollHeight") == 768
    assert not (server.state / "dataset.json").exists()
    page.get_by_role("tab", name="Results").click()
    expect(page.get_by_text("Answer some items on the Answer page")).to_be_visible()
    assert page.get_by_text("bundled sample").filter(visible=True).count() == 1


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("answer")
    with Forked(folder, data=write_items(folder / "items", 36, subset="odd", **TRICKY)) as started:
        yield started


def rows_of(server, name, count):
    def rows():
        found = [row for row in server.human_rows(1) if row["responder"] == name]
        return len(found) >= count and found

    return eventually(rows)


def test_text_shows_as_typed_and_nothing_leaves_the_machine(server, visit):
    page = visit("about:blank")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(server.url)
    give_name(page, "<i>Ada</i>").get_by_label("Subset").select_option("odd")
    expect(page.get_by_test_id("question")).to_have_text(TRICKY["question"])
    assert page.get_by_test_id("choice").all_text_contents() == TRICKY["options"]
    expect(page.get_by_text("Not <i>Ada</i>?")).to_be_visible()
    page.get_by_role("tab", name="Compare").click()
    expect(page.get_by_test_id("compare-question")).to_have_text(TRICKY["question"])
    assert page.get_by_test_id("compare-choice").all_text_contents() == TRICKY["options"]
    assert [url for url in asked if not url.removeprefix("blob:").startswith(server.url)] == []


def test_unsent_answers_outlive_a_closed_tab(server, visit):
    page = give_name(visit(server.url), "Closed")
    page.route("**/answers", lambda route: route.abort())
    answer(page, "c")
    context = page.context
    page.close()
    context.new_page().goto(server.url)
    assert [row["choice"] for row in rows_of(server, "Closed", 1)] == ["C"]


def test_an_answer_whose_reply_was_lost_is_stored_once(server, visit):
    page = give_name(visit(server.url), "Lost reply")
    page.route("**/answers", lambda route: route.fetch() and route.abort(), times=2)
    answer(page)
    all_saved(page)
    assert len(rows_of(server, "Lost reply", 1)) == 1


def test_seconds_leave_out_the_time_that_the_tab_was_hidden(server, visit):
    started = time.monotonic()
    page = visit("about:blank")
    page.clock.install()
    page.goto(server.url)
    give_name(page, "Away")
    turn = """(hidden) => {
        Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
        document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
    }"""
    page.clock.run_for(100)
    page.evaluate(turn, True)
    page.clock.fast_forward(600_000)
    page.evaluate(turn, False)
    page.clock.fast_forward(100_000)
    page.keyboard.press("u")
    answer(page, verdict=True)
    (row,) = rows_of(server, "Away", 1)
    assert 100 <= float(row["seconds"]) < 101 + time.monotonic() - started
    assert (row["tab_leaves"], row["unsure"]) == ("1", "true")


def test_image_zooms_and_pans_and_the_next_starts_whole(serve, visit):
    page = give_name(visit(serve().url))
    image = page.get_by_test_id("item-image")
    whole = image.bounding_box()
    page.mouse.move(whole["x"] + 300, whole["y"] + 300)
    page.mouse.wheel(0, -500)
    zoomed = eventually(lambda: (box := image.bounding_box())["width"] > 2 * whole["width"] and box)
    page.mouse.down()
    page.mouse.move(whole["x"] + 250, whole["y"] + 300)
    page.mouse.up()
    assert image.bounding_box()["x"] == pytest.approx(zoomed["x"] - 50, abs=1)
    answer(page, verdict=True)
    assert image.bounding_box() == whole


def test_a_link_resumes_on_a_phone_by_touch(server, visit):
    person = Person(server.client(), "Phone")
    person.work(2)
    page = visit(person.link, phone=True)
    expect(page.get_by_test_id("question")).to_have_text(person.next()["items"][0]["question"])
    expect(page.get_by_role("button", name="Confirm")).to_be_in_viewport(ratio=1)
    page.get_by_test_id("choice").nth(3).tap()
    page.get_by_role("button", name="Confirm").tap()
    assert rows_of(server, "Phone", 3)[-1]["choice"] == "D"
    assert not scrolls_sideways(page)


def test_one_key_press_reports_a_problem_and_the_item_stays(server, visit):
    page = give_name(visit(server.url), "Flagger")
    question = page.get_by_test_id("question").text_content()
    with page.expect_response("**/flags") as sent:
        page.keyboard.press("Shift+Digit2")
    assert (sent.value.ok, sent.value.request.post_data_json["problem"]) == (True, "unclear")
    assert answer(page, verdict=True) == question
