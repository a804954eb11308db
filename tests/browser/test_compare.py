import json
import re
import threading

from playwright.sync_api import expect

from tests.model_server import ModelServer, Say
from tests.server import PASSWORD, Person, free_port
from tests.support import eventually, read_log

NOTE_WHAT_IS_DRAWN = """() => {
    window.drawn = new Set();
    const shown = "[data-testid=compare-place], [data-state=thinking], [data-state=answered]";
    const note = () => document.querySelectorAll(shown).forEach((node) => drawn.add(node.textContent.trim()));
    const changes = { subtree: true, childList: true, characterData: true };
    new MutationObserver(note).observe(document.body, changes);
}"""


def open_compare(page):
    page.get_by_role("tab", name="Compare").click()
    expect(page.get_by_test_id("compare-place")).to_have_text("1 of 48")
    expect(page.get_by_test_id("compare-item-image")).to_be_visible()
    return page.get_by_test_id("column")


def test_first_run_compares_with_recorded_models_and_looking_first_makes_an_answer_assisted(serve, visit):
    server = serve()
    page = visit(server.url)
    columns = open_compare(page)
    expect(columns).to_contain_text(["You", "(recorded)", "(recorded)"])
    expect(columns.last).to_have_attribute("data-state", "hidden")
    page.keyboard.press("b")
    page.keyboard.press("u")
    page.keyboard.press("Enter")
    expect(columns.last).to_have_attribute("data-state", "answered")
    expect(columns.first).not_to_contain_text(re.compile("Right|Wrong"))
    page.get_by_role("button", name="Reveal the key").click()
    expect(columns).to_contain_text([re.compile("✓ Right|✗ Wrong")] * 3)
    expect(page.get_by_test_id("head-to-head")).to_contain_text("1 item that both answered")
    choices, stage = page.get_by_test_id("compare-choice"), page.locator(".s-compare .s-stage")
    expect(choices.nth(1).get_by_role("radio")).to_be_checked()
    expect(choices.nth(1).get_by_role("radio")).to_be_disabled()
    expect(page.locator(".s-compare .s-right")).to_have_count(1)
    page.keyboard.press("+")
    expect(stage).to_contain_class("s-zoomed")

    page.get_by_label("Find").fill("sample-07")
    expect(page.locator(".s-where")).to_contain_text("sample-07")
    expect(page.get_by_test_id("compare-item-image")).to_be_visible()
    expect(stage).not_to_contain_class("s-zoomed")
    assert json.loads(page.locator(".s-compare [data-item]").get_attribute("data-item"))["right"] == []
    page.get_by_role("button", name="Show answers").click()
    expect(columns.last).to_have_attribute("data-state", "answered")
    choices.first.click()
    page.get_by_role("button", name="Confirm").click()
    rows = server.human_rows(2)
    assert [(row["question_id"], row["choice"], row["assisted"], row["unsure"]) for row in rows] == [
        ("sample-01", "B", "false", "true"),
        ("sample-07", "A", "true", "false"),
    ]


def test_a_visitor_sees_no_other_name_and_no_owners_tab_until_signed_in(serve, visit):
    server = serve(SEEDUI_PASSWORD=PASSWORD)
    Person(server.client(), "Someone Else").work(3)
    page = visit(server.url)
    open_compare(page)
    page.get_by_label("Columns").click()
    expect(page.get_by_role("option", name="Everyone's votes")).to_be_visible()
    assert "Someone Else" not in page.content()
    page.keyboard.press("Escape")
    expect(page.get_by_role("tab")).to_have_text(["Answer", "Compare", "Results"])
    page.get_by_role("button", name="Owner sign-in").click()
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("tab", name="Models")).to_be_visible()
    page.get_by_role("tab", name="Results").click()
    page.get_by_text("Each person", exact=True).click()
    expect(page.get_by_text("Someone Else").first).to_be_visible()


def test_two_live_models_stream_at_once_as_text_and_a_dead_one_says_why(serve, visit, tmp_path):
    with ModelServer(Say("It costs <b>$5 - $9</b> " + "so " * 30 + "\nANSWER: B", pause=0.1)) as models:
        urls = {"one": models.url, "two": models.url, "dead": f"http://127.0.0.1:{free_port()}/v1"}
        file = tmp_path / "models.toml"
        tables = (f'[[models]]\nmodel = "{name}"\napi_url = "{url}"\n' for name, url in urls.items())
        file.write_text("".join(tables))
        page = visit(serve("--models", file).owner_link)
        columns = open_compare(page)
        page.get_by_label("Columns").click()
        page.get_by_role("option", name="dead").click()
        page.keyboard.press("Escape")
        expect(columns).to_have_count(4)
        page.get_by_role("button", name="Ask the models").click()
        expect(page.locator("[data-state=thinking]", has_text="<b>$5 - $9</b>")).to_have_count(2)
        expect(page.locator("[data-state=answered] footer")).to_contain_text(["B)", "B)"])
        expect(columns.last).to_contain_text("Not counted as wrong")
        page.get_by_role("button", name="Next item").click()
        expect(page.get_by_test_id("compare-place")).to_have_text("2 of 48")
        assert len(models.calls) == 2


def test_a_late_redraw_never_undoes_moving_on(serve, visit):
    moved_on, streams = threading.Event(), set()
    with ModelServer(lambda call: moved_on.wait(60) and Say("so so \nANSWER: B", pause=0.1)) as model:
        server = serve("--model", "slow", "--api-url", model.url)
        page = visit(server.owner_link)
        open_compare(page)
        page.on("request", lambda request: "/queue/data" in request.url and streams.add(request))
        for ending in ("requestfinished", "requestfailed"):
            page.on(ending, lambda request: streams.discard(request))
        # As on a slow link, where the request to stop the stream is still on its way.
        page.route("**/cancel", lambda route: None)
        page.get_by_role("button", name="Ask the models").click()
        expect(page.locator("[data-state=thinking]")).to_be_visible()
        page.get_by_role("button", name="Next item").click()
        expect(page.get_by_test_id("compare-place")).to_have_text("2 of 48")
        page.evaluate(NOTE_WHAT_IS_DRAWN)
        moved_on.set()
        eventually(lambda: any(row["responder"] == "slow" for row in read_log(server.state)))
        # Gradio closes its stream once no event is running, and draws updates in the order that they came.
        eventually(lambda: page.evaluate("true") and not streams)
        page.get_by_role("button", name="Next item").click()
        expect(page.get_by_test_id("compare-place")).to_have_text("3 of 48")
        assert page.evaluate("[...drawn].filter((each) => each !== '2 of 48')") == ["3 of 48"]
