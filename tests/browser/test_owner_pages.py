"""The owner's and Compare's pages when the person changes, the page reloads or the server goes away."""

import csv

import pytest
from playwright.sync_api import expect

from tests.browser.acts import all_saved, answer, serious_faults
from tests.durability.apps import Forked
from tests.model_server import ModelServer, Say
from tests.server import PASSWORD, Person
from tests.support import eventually

NOTE_LAST_FRAME = """
const requestFrame = requestAnimationFrame;
window.requestAnimationFrame = (draw) => ((window.lastFrame = performance.now()), requestFrame(draw));
"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Forked(tmp_path_factory.mktemp("owner")) as started:
        yield started
    assert "Traceback" not in started.output, started.output


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    settings = 'items_per_annotator = 2\npractice = 1\ncompletion_code = "C0DE"'
    with Forked(tmp_path_factory.mktemp("study"), study=settings) as started:
        yield started
    assert "Traceback" not in started.output, started.output


@pytest.fixture
def model():
    with ModelServer(Say("ANSWER: B")) as started:
        yield started


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def become(page, server, name):
    page.wait_for_function("window.seedui?.identity.token")
    page.evaluate("(token) => seedui.identity.become(token)", Person(server.client(), name).token)


def sign_in(page):
    page.get_by_role("button", name="Owner sign-in").click()
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")


def test_the_download_asks_first_and_then_costs_one_person_alone(demo, visit):
    page = visit(demo.owner_link)
    answer(page, verdict=True)
    all_saved(page)
    tab(page, "Results")

    def download(choice):
        press(page, "Download responses.csv")
        expect(page.get_by_role("dialog")).to_contain_text("no answer that you give")
        with page.expect_download() as saved:
            press(page, choice)
        assert saved.value.suggested_filename == "responses.csv"
        rows = csv.DictReader(saved.value.path().read_text(encoding="utf-8-sig").splitlines(True))
        return len({row["question_id"] for row in rows})

    assert download("Only the items that I have answered") == 1
    assert download("Download everything") == 48
    expect(page.get_by_test_id("looked")).to_be_visible()
    tab(page, "Answer")
    warning = page.locator(".s-answer").get_by_text("won't count")
    expect(warning).to_be_visible()
    become(page, demo, "Next")
    # Until the server has answered, the last person's item is still drawn, and takes no keys.
    expect(page.get_by_role("button", name="Not Next?")).to_be_visible()
    expect(warning).to_be_hidden()
    answer(page, verdict=True)
    assert [row["assisted"] for row in demo.human_rows(2)] == ["false"] * 2


def test_compare_never_shows_one_persons_key_to_the_next(demo, visit):
    page = visit(demo.owner_link)
    become(page, demo, "Ada")
    tab(page, "Compare")
    press(page, "Reveal the key")
    expect(page.get_by_test_id("compare-key")).to_be_visible()
    held = []
    page.route("**/queue/join*", lambda route: held.append(route))
    become(page, demo, "Bo")
    expect(page.get_by_test_id("compare-key")).to_be_hidden()
    page.unroute("**/queue/join*")
    expect(page.get_by_role("button", name="Reveal the key")).to_be_visible()


def test_a_new_model_joins_compare_and_can_be_renamed_and_removed(demo, visit, model):
    page = visit(demo.owner_link)
    tab(page, "Compare")
    columns = page.get_by_test_id("column")
    expect(columns).to_have_count(3)
    # The address is typed before the page has heard from the server.
    held = []
    page.route("**/queue/join*", lambda route: held.append(route))
    tab(page, "Models")
    eventually(lambda: page.title() and held)
    page.get_by_label("API URL").fill(model.url)
    page.unroute("**/queue/join*")
    expect(page.get_by_test_id("live-models")).to_contain_text("No live model yet")
    page.get_by_label("Model name").fill("tpyo")
    press(page, "Add model")
    expect(page.get_by_test_id("live-models")).to_contain_text(model.url)
    tab(page, "Compare")
    expect(columns.last).to_contain_text("tpyo")
    press(page, "Ask the models")
    expect(columns.last).to_have_attribute("data-state", "answered")

    tab(page, "Models")
    press(page, "Rename tpyo")
    page.get_by_label("New name").fill("<b>typo</b>")
    page.keyboard.press("Enter")
    places = [page.get_by_test_id(each) for each in ("stored", "live-models", "model-scores")]
    for place in places:
        expect(place).to_contain_text("<b>typo</b>")
    press(page, "Remove the answers of <b>typo</b>")
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    for place in places:
        expect(place).not_to_contain_text("typo")
    tab(page, "Compare")
    expect(columns).to_have_count(3)


def test_a_network_cut_keeps_what_is_typed_and_the_page_goes_on(demo, visit, model):
    page = visit(demo.owner_link)
    tab(page, "Models")
    expect(page.get_by_label("API URL")).to_have_value("https://api.openai.com/v1")
    expect(page.get_by_role("combobox", name="Provider")).to_have_value("OpenAI")
    page.get_by_label("API URL").fill(model.url)
    page.get_by_label("Model name").fill("half typed")
    verdict, trouble = page.get_by_test_id("model-verdict"), page.locator(".s-trouble")
    page.context.set_offline(True)
    press(page, "Test")
    expect(trouble).to_contain_text("The server can't be reached")
    page.context.set_offline(False)
    expect(verdict).to_contain_text("✓ half typed replied")
    expect(trouble).to_be_hidden()

    def cut_in_a_message(route):
        route.fetch()
        route.fulfill(body='data: {"msg":"process_sta', content_type="text/event-stream")

    def lose_the_session(route):
        route.fetch()
        lost = 'data: {"msg":"unexpected_error","session_not_found":true}\n\n'
        route.fulfill(body=lost, content_type="text/event-stream")

    for fault in (cut_in_a_message, lose_the_session):
        page.route("**/queue/data*", fault)
        # A press may still be served by the stream of the one before.
        eventually(lambda: press(page, "Test") or page.wait_for_timeout(500) or trouble.is_visible())
        expect(trouble).to_contain_text("Try again")
        page.unroute_all(behavior="wait")
        trouble.evaluate_all("all => all.forEach((each) => each.remove())")
    page.get_by_role("button", name="Add model").click()
    expect(page.get_by_test_id("live-models")).to_contain_text("half typed")
    press(page, "Remove half typed")
    expect(page.get_by_test_id("live-models")).not_to_contain_text("half typed")


def test_an_idle_page_comes_to_rest(demo, visit):
    page = visit("about:blank")
    page.add_init_script(NOTE_LAST_FRAME)
    page.goto(demo.owner_link)
    tab(page, "Results")
    expect(page.locator("#results-overview h2").first).to_be_visible()
    # Each event asks for frames too, and Results looks for news every second.
    page.wait_for_function("performance.now() - lastFrame > 2500", polling=200, timeout=40_000)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_on_a_phone_head_to_head_is_readable_and_so_is_the_selected_tab(demo, visit, scheme):
    person = Person(demo.client())
    person.work(3)
    page = visit(person.link, phone=True, color_scheme=scheme)
    tab(page, "Compare")
    name = page.get_by_test_id("head-to-head").get_by_role("rowheader").last
    assert name.bounding_box()["width"] > 100
    assert name.evaluate("cell => cell.closest('table').offsetWidth <= cell.closest('.s-scroll').offsetWidth")
    assert not [fault for fault in serious_faults(page) if 'role="tab"' in fault[1]]


def test_an_upload_stays_apart_and_closing_gives_the_code_for_practice_alone(study, visit, tmp_path):
    annotator = visit(Person(study.client(), "Learner").link)
    answer(annotator, verdict=True)
    all_saved(annotator)
    page = visit(f"{study.url}/owner")
    sign_in(page)
    tab(page, "Models")
    (tmp_path / "old.csv").write_text(
        "responder,question_id,choice,study\nStranger,sample-01,A,Human baseline"
    )
    page.locator("#imports input[type=file]").set_input_files(tmp_path / "old.csv")
    expect(page.get_by_test_id("import-outcome")).to_contain_text("Kept apart from the study")
    page.get_by_label("Count a CSV's people in this study").check()
    page.locator("#imports input[type=file]").set_input_files(tmp_path / "old.csv")
    expect(page.get_by_test_id("import-outcome")).to_contain_text("Counted in the study")

    tab(page, "Study")
    press(page, "Close the study")
    page.get_by_role("dialog").get_by_role("button", name="Close the study").click()
    expect(page.get_by_test_id("study-state")).to_have_text("closed")
    annotator.reload()
    expect(annotator.get_by_test_id("completion-code")).to_have_text("C0DE")
    table = page.get_by_test_id("annotators")
    expect(table).to_contain_text("Learner unfinished, has the code 0 of 2 0", use_inner_text=True)
    expect(table).to_contain_text("Stranger imported 1 1", use_inner_text=True)
    press(page, "Reopen")
    expect(page.get_by_test_id("study-state")).to_have_text("open")


def test_a_reload_keeps_the_tab_a_restart_asks_for_one_and_no_action_is_lost_in_silence(study, visit):
    Person(study.client(), "Ada").work()
    page = visit(f"{study.url}/owner")
    sign_in(page)
    exclude = page.get_by_role("row", name="Ada").get_by_role("button", name="Exclude")
    exclude.click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("textbox").fill("A trial run")
    watcher = page.context.new_page()
    watcher.goto(page.url)
    tab(watcher, "Compare")
    expect(watcher.get_by_test_id("compare-place")).to_be_visible()

    study.stop()
    assert "Traceback" not in study.output
    dialog.get_by_role("button", name="Exclude").click()
    expect(dialog).to_contain_text("The server can't be reached")
    expect(page.locator(".s-trouble")).to_contain_text("The server can't be reached")
    study.start()
    expect(page.locator(".s-trouble")).to_contain_text("was restarted")
    expect(dialog.get_by_role("textbox")).to_have_value("A trial run")
    page.reload()
    exclude.click()
    dialog.get_by_role("textbox").fill("A trial run")
    dialog.get_by_role("button", name="Exclude").click()
    expect(page.get_by_test_id("annotators")).to_contain_text("Excluded: A trial run")

    press(watcher, "Next item")
    expect(watcher.locator(".s-trouble")).to_contain_text("was restarted")
    press(watcher, "Reload")
    expect(watcher.get_by_test_id("compare-item-image")).to_be_visible()
    tab(watcher, "Results")
    expect(watcher.locator("#results-overview h2").first).to_be_visible()
    watcher.reload()
    expect(watcher.locator("#results-overview h2").first).to_be_visible()

    owner = page.evaluate("seedui.identity.headers()")
    press(page, "Sign out")
    expect(page.get_by_role("button", name="Owner sign-in")).to_be_visible()
    assert study.client(**owner).get("/api/v1/payments.csv").status_code == 403
