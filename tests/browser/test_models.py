"""The Models page, from an empty list to a scored run."""

import re
import threading

from playwright.sync_api import expect

from seedui import load_items
from tests.model_server import ModelServer, Say, error
from tests.providers import STREAM_DEMANDS
from tests.server import free_port
from tests.support import eventually, read_log

KEY = "sk-browser-0123456789"
NAME = "<b>$5 - $9</b>"


def open_models(visit, app):
    page = visit(app.owner_link)
    page.get_by_role("tab", name="Models").click()
    expect(page.get_by_test_id("live-models")).to_be_visible()
    return page


def test_the_owner_adds_tests_runs_stops_and_resumes_a_model(serve, visit):
    items = load_items("sample")
    keys, release = {item.question: item.key for item in items}, threading.Event()
    hanging = threading.Event()

    def script(call):
        if call.headers["authorization"] != f"Bearer {KEY}":
            return error(401, f"Refused {call.headers['authorization']}")
        if call.body["model"] == "hangs" or hanging.is_set():
            return Say("A", delay=600)
        if not call.body.get("stream"):
            return error(400, STREAM_DEMANDS[0])
        return Say(f"answer: {keys[call.question].lower()}", delay=0.05 if release.is_set() else 2)

    app = serve()
    with ModelServer(script) as model:
        page = open_models(visit, app)
        expect(page.get_by_test_id("live-models")).to_contain_text("No live model yet")
        expect(page.get_by_role("button", name="Start run")).to_be_disabled()
        empty_box = page.get_by_label("Every rotation of the choices")
        expect(empty_box).to_have_css("border-top", "1px solid rgb(100, 116, 139)")

        page.get_by_label("API key").fill("typed-for-another")
        page.get_by_role("combobox", name="Provider").click()
        page.get_by_role("option", name="vLLM").click()
        expect(page.get_by_label("API URL")).to_have_value("http://localhost:8000/v1")
        expect(page.get_by_label("API key")).to_have_value("")

        page.get_by_label("API URL").fill(model.url)
        page.get_by_label("Model name").fill("hangs")
        page.get_by_label("API key").fill(KEY)
        page.get_by_role("button", name="Test", exact=True).click()
        eventually(lambda: model.calls)
        expect(page.get_by_test_id("model-verdict")).to_contain_text("for up to 30 s")

        page.get_by_label("Model name").fill(NAME)
        page.get_by_label("API key").fill("sk-mistyped-key")
        page.get_by_role("button", name="Test", exact=True).click()
        verdict = page.get_by_test_id("model-verdict")
        expect(verdict).to_contain_text("refused the API key (401: Refused Bearer [hidden])")

        page.get_by_label("API key").fill(KEY)
        page.get_by_role("button", name="Add model").click()
        page.get_by_role("button", name=f"Test {NAME}").click()
        expect(verdict).to_contain_text(f"{NAME} replied in")
        expect(verdict).to_contain_text("The endpoint only streams")

        page.get_by_label("Calls at once").fill("1")
        page.get_by_role("button", name="Start run").click()
        run = page.get_by_test_id("run")
        run.get_by_role("button", name="Stop").focus()
        expect(run).to_contain_text("100.0% correct")
        expect(run).to_contain_text("left")
        page.keyboard.press("Enter")
        expect(run).to_contain_text("Stopped")

        hanging.set()
        before = len(model.calls)
        page.get_by_role("button", name="Start run").click()
        eventually(lambda: len(model.calls) > before)
        run.get_by_role("button", name="Stop").dblclick(delay=100)
        expect(run).to_contain_text("Waiting for 1 call already sent")
        run.get_by_role("button", name="Stop waiting").click()
        expect(run).to_contain_text("Stopped")

        hanging.clear()
        release.set()
        page.get_by_role("button", name="Start run").click()
        expect(run).not_to_contain_text("Stopped")
        page.close()
        eventually(lambda: sum(row["responder"] == NAME for row in read_log(app.state)) == len(items), 60)
        assert sum("stream" in call.body for call in model.calls) == len(items) + 1

    page = open_models(visit, app)
    expect(page.get_by_test_id("run")).to_contain_text("Done")
    row = page.get_by_test_id("model-scores").get_by_role("row").filter(has_text=NAME)
    expect(row.get_by_role("cell").nth(0)).to_contain_text("100.0%")
    expect(row.get_by_role("cell").nth(1)).to_contain_text(f"evalscope rule, 0 of {len(items)}")
    row.get_by_text(f"{len(items)} items").click()
    expect(row.locator("details p")).to_have_text(", ".join(item.question_id for item in items))
    assert KEY not in page.content() + app.output + app.client().get("/config").text

    needed = page.get_by_test_id("calls-needed")
    expect(needed).to_contain_text(f"0 calls to make, for {len(items)} items")
    page.get_by_label("Items per subset").fill("1")
    page.get_by_label("Every rotation of the choices").check()
    expect(needed).to_have_text("9 calls to make, for 3 items. 3 of the 12 answers came from earlier calls.")
    page.get_by_role("textbox", name="Runs").fill("two")
    expect(needed).to_contain_text("two is not a whole number")
    page.get_by_role("textbox", name="Runs").fill("2")
    expect(needed).to_contain_text("12 calls to make")
    with ModelServer("ANSWER: A", port=model.port) as again:
        page.get_by_role("button", name="Start run").click()
        expect(needed).to_have_text(re.compile(r"^\s*0 calls to make"))
        assert len(again.calls) == 12
    expect(row).to_have_count(1)
    expect(page.get_by_test_id("model-variants")).to_contain_text("Right under every rotation")
    expect(page.get_by_test_id("model-variants")).to_contain_text("2 runs on 3 items")

    page.get_by_role("button", name=f"Remove {NAME}", exact=True).click()
    expect(page.get_by_test_id("live-models")).to_contain_text("No live model yet")


def add_model(page, url, key=KEY):
    if not page.get_by_label("API URL").is_visible():
        page.get_by_role("button", name="Add a model").click()
    page.get_by_label("API URL").fill(url)
    page.get_by_label("Model name").fill("default")
    page.get_by_label("API key").fill(key)
    page.get_by_role("button", name="Add model").dblclick(delay=30)


def test_messages_follow_the_models_and_another_server_is_not_taken_for_the_first(serve, visit):
    def script(call):
        return "ANSWER: A" if call.headers["authorization"] == f"Bearer {KEY}" else error(401, "Bad key")

    app = serve()
    with ModelServer(script) as first, ModelServer(script) as second:
        page = open_models(visit, app)
        live, verdict, run = map(page.get_by_test_id, ("live-models", "model-verdict", "run"))
        start = page.get_by_role("button", name="Start run")
        page.get_by_label("Items per subset").fill("1")
        add_model(page, first.url, "sk-mistyped-key")
        page.get_by_role("button", name="Test default").click()
        expect(verdict).to_contain_text("refused the API key")
        expect(live).to_contain_text("with a key")
        start.click()
        expect(run).to_contain_text("refused the API key")

        page.get_by_role("tab", name="Compare").click()
        page.get_by_role("button", name=re.compile("^(Show|Ask)")).first.click()
        expect(page.get_by_test_id("column").filter(has_text="default")).to_contain_text(
            "refused the API key"
        )
        page.get_by_role("tab", name="Models").click()
        expect(page.get_by_test_id("model-scores")).not_to_contain_text("default")

        add_model(page, first.url)
        expect(run).to_have_count(0)
        expect(verdict).to_have_count(0)
        start.dblclick(delay=30)
        expect(run).to_contain_text("Done")

        add_model(page, second.url)
        expect(verdict).to_contain_text(f"came from {first.url}")
        page.get_by_label("It is the same model").check()
        page.get_by_role("button", name="Add model").click()
        expect(live).to_contain_text(second.url)
        assert not second.calls

        page.get_by_role("button", name="Rename default").click()
        page.get_by_label("New name").fill("Tiny")
        page.keyboard.press("Enter")
        expect(run.get_by_role("heading")).to_have_text("Tiny")
        page.get_by_role("button", name="Remove the answers of Tiny").click()
        page.get_by_role("dialog").get_by_role("button", name="Remove").click()
        expect(run).to_have_count(0)


def test_a_half_filled_form_stays_open_as_the_list_of_models_changes(serve, visit):
    page = open_models(visit, serve())
    name = page.get_by_label("Model name")
    add_model(page, f"http://127.0.0.1:{free_port()}/v1")
    expect(name).to_be_hidden()
    page.get_by_role("button", name="Add a model").click()
    name.fill("spare")
    page.get_by_role("button", name="Add model").click()
    expect(name).to_be_hidden()
    page.get_by_role("button", name="Add a model").click()
    name.fill("half typed")
    page.get_by_role("button", name="Remove spare").click()
    expect(page.get_by_test_id("live-models")).not_to_contain_text("spare")
    name.click(timeout=5000)
    expect(name).to_have_value("half typed")


def test_a_second_press_of_add_model_keeps_the_key_and_so_does_an_edit(serve, visit):
    page = open_models(visit, serve())
    page.get_by_label("API URL").fill(f"http://127.0.0.1:{free_port()}/v1")
    page.get_by_label("Model name").fill("m")
    page.get_by_label("API key").fill(KEY)
    # The second press lands as the form is emptied.
    page.get_by_role("button", name="Add model").evaluate(
        """async (button, key) => {
            button.click();
            while (key.value) await new Promise(requestAnimationFrame);
            button.click();
        }""",
        page.get_by_label("API key").element_handle(),
    )
    page.get_by_role("button", name="Test m", exact=True).click()
    expect(page.get_by_test_id("model-verdict").first).to_contain_text("can't be reached")
    expect(page.get_by_test_id("live-models")).to_contain_text("with a key")

    page.get_by_role("button", name="Edit m", exact=True).click()
    expect(page.get_by_label("Model name")).to_have_value("m")
    page.get_by_label("Model name").fill("other")
    page.get_by_role("button", name="Save model").click()
    expect(page.get_by_test_id("live-models").get_by_role("heading", level=3)).to_have_text(["other"])
    expect(page.get_by_test_id("live-models")).to_contain_text("with a key")
