import pytest
from playwright.sync_api import expect

from tests.browser.acts import all_saved, answer, scrolls_sideways, serious_faults
from tests.durability.apps import Forked
from tests.server import Person
from tests.support import eventually, read_log

PROLIFIC = """
access = "prolific"
items = 8
items_per_annotator = 4
practice = 1
attention_checks = 1
consent = "May we record your answers?"
instructions = "Read the image."
completion_code = "C0DE"
[[background]]
question = "How often do you read charts?"
choices = ["Daily", "Rarely"]
"""


@pytest.fixture(scope="module")
def prolific(tmp_path_factory):
    with Forked(tmp_path_factory.mktemp("prolific"), study=PROLIFIC) as server:
        yield server


@pytest.mark.parametrize(("phone", "scheme"), [(False, "light"), (True, "dark")])
def test_prolific_annotator_goes_from_link_to_completion_url_with_no_serious_fault(
    prolific, visit, phone, scheme
):
    link = f"{prolific.url}/?PROLIFIC_PID=pid{phone}&STUDY_ID=s&SESSION_ID=x"
    page = visit(link, phone=phone, color_scheme=scheme)

    def reach(text):
        expect(page.get_by_text(text).first).to_be_visible()
        assert serious_faults(page) == []
        assert not scrolls_sideways(page)

    reach("May we record your answers?")
    page.get_by_role("button", name="I agree").click()
    reach("It takes about 3 minutes")
    page.get_by_label("How often").select_option("Daily")
    page.get_by_role("button", name="Start").dblclick()
    reach("Practice")
    answer(page, verdict=True, leave=False)
    reach("Next")
    page.get_by_role("button", name="Help").click()
    reach("Your own link")
    page.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="Next").click()
    answer(page)
    expect(page.get_by_test_id("accuracy")).to_be_hidden()
    all_saved(page)

    page = visit(link, phone=phone, color_scheme=scheme)
    reach("1 of 5")
    for _ in range(3):
        answer(page)
    page.route("**/answers", lambda route: route.abort())
    answer(page)
    reach("Saving your answers")
    assert "C0DE" not in page.content()
    page.unroute("**/answers")
    reach("C0DE")
    expect(page.get_by_role("table")).to_contain_text("SmolVLM")
    page.route("https://app.prolific.com/**", lambda route: route.fulfill(body="Submitted"))
    page.get_by_role("link", name="Return to complete").click()
    expect(page).to_have_url("https://app.prolific.com/submissions/complete?cc=C0DE")

    def phases():
        return sorted(row["phase"] for row in read_log(prolific.state) if row["responder"] == f"pid{phone}")

    eventually(lambda: phases() == ["check", *["main"] * 4, "practice"])


def test_two_tabs_a_double_click_the_back_button_and_a_restart_neither_lose_nor_double(serve, visit):
    server = serve(study="items_per_annotator = 6\ncompletion_code = 'END'")
    page = visit(Person(server.client()).link)
    twin = page.context.new_page()
    twin.goto(page.url)
    expect(twin.get_by_test_id("item-image")).to_be_visible()
    answer(page, "a")
    expect(twin.get_by_text("1 of 6")).to_be_visible()
    twin.close()
    page.get_by_test_id("choice").first.click()
    page.get_by_role("button", name="Confirm").dblclick()
    expect(page.get_by_text("2 of 6")).to_be_visible()
    page.goto(f"{server.url}/api/v1/health")
    page.go_back()
    answer(page)
    page.wait_for_load_state("networkidle")
    server.kill()
    answer(page)
    answer(page)
    server.start()
    answer(page)
    expect(page.get_by_test_id("completion-code")).to_have_text("END")
    rows = server.human_rows(6)
    assert len({row["question_id"] for row in rows}) == len(rows) == 6
    assert all(row["choice"] == row["shown_order"][0] for row in rows)


def test_waiting_turns_to_work_when_someone_withdraws_and_then_the_study_is_full(serve, visit):
    server = serve(study="items = 2\nanswers_per_item = 1\nmin_screen_width = 1000")
    first = visit(server.url)
    twin = first.context.new_page()
    twin.goto(server.url)
    expect(twin.get_by_role("button", name="Start")).to_be_visible()
    first.get_by_label("Your name").fill("Leaver")
    first.keyboard.press("Enter")
    expect(twin.get_by_text("already taken part in this browser, as Leaver")).to_be_visible()
    twin.close()
    answer(first)
    second = visit(server.url)
    expect(second.get_by_role("heading", name="Items may free up soon")).to_be_visible()
    expect(visit(server.url, phone=True).get_by_text("needs a wider screen")).to_be_visible()
    first.get_by_role("button", name="Help or withdraw").click()
    first.get_by_text("Withdraw", exact=True).click()
    first.get_by_role("button", name="Erase my answers").click()
    expect(first.get_by_role("heading", name="Your answers are erased")).to_be_visible()
    second.get_by_role("button", name="Start").click()
    answer(second)
    answer(second)
    assert "Leaver" not in {row["responder"] for row in server.human_rows(2)}
    expect(visit(server.url).get_by_role("heading", name="The study is full")).to_be_visible()


def test_owner_follows_invites_excludes_and_pauses(serve, visit):
    server = serve(study='access = "invite"\nitems_per_annotator = 2')
    page = visit(server.owner_link)

    def act(name, text):
        page.get_by_role("button", name=name, exact=True).click()
        page.get_by_role("dialog").get_by_role("textbox").fill(text)
        page.get_by_role("dialog").get_by_role("button", name=name).click()

    page.get_by_label("Or a budget").fill("60")
    page.get_by_text("Planner's assumptions", exact=True).click()
    page.get_by_label("Fee, share of pay").fill("0.33")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("plan")).to_contain_text("the best precision that 60 buys")
    expect(page.get_by_test_id("plan")).to_contain_text("a fee of 33%")

    act("Invite", "<b>Ada</b>")
    page.get_by_role("button", name="Link", exact=True).click()
    annotator = visit(page.get_by_role("dialog").get_by_role("textbox").input_value())
    page.keyboard.press("Escape")
    annotator.get_by_role("button", name="Start").click()
    answer(annotator)
    answer(annotator)
    expect(page.get_by_test_id("annotators").get_by_role("row").last).to_contain_text(
        "<b>Ada</b> finished 2 2", use_inner_text=True
    )
    expect(page.get_by_test_id("study-baseline")).to_contain_text("2 answers by 1 annotator")
    expect(page.get_by_test_id("study-baseline")).to_contain_text("remaining 142 answers should bring")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the payment list").click()
    assert "<b>Ada</b>" in download.value.path().read_text(encoding="utf-8")
    act("Exclude", "A trial run")
    expect(page.get_by_test_id("study-baseline")).to_contain_text("No answer counts")
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_test_id("study-state")).to_have_text("paused")


def test_owner_sees_the_last_hundred_annotators_and_all_on_asking(serve, visit):
    server = serve(study="")
    with server.client() as client:
        for number in range(103):
            Person(client, f"Person {number}")
    page = visit(server.owner_link)
    names = page.get_by_test_id("annotators").get_by_role("rowheader")
    expect(names).to_have_count(100)
    expect(names.first).to_contain_text("Person 3")
    expect(page.get_by_text("0 of 103 finished")).to_be_visible()
    page.get_by_role("button", name="List all 103").click()
    expect(names).to_have_count(103)
    box = page.get_by_test_id("annotators").locator("..")
    assert box.evaluate("box => box.scrollHeight - box.clientHeight") <= 1
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_test_id("study-state")).to_have_text("paused")
    expect(names).to_have_count(103)
