"""What can befall an annotator: a small window, a second one, a lost reply, a shared browser."""

import pytest
from playwright.sync_api import expect

from seedui import load_items
from seedui.store import Store
from seedui.store.events import FlagEvent
from seedui.study.people import oversight
from seedui.study.start import stored_study
from tests.browser.acts import all_saved, answer, scrolls_sideways
from tests.durability.apps import Forked
from tests.server import Person

STUDY = """
answers_per_item = 50
items_per_annotator = 4
attention_checks = 1
min_screen_width = 360
contact = "Write to lab@example.org."
completion_code = "C0DE"
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Forked(tmp_path_factory.mktemp("annotator"), study=STUDY) as started:
        yield started
    assert "Traceback" not in started.output, started.output


@pytest.fixture(scope="module")
def store(server):
    with Store(server.state, load_items("sample")) as opened:
        yield opened


@pytest.fixture
def person(server):
    return Person(server.client())


def answers(store):
    return len(store.snapshot().responses)


def is_uncovered(locator):
    """Whether its top and its bottom are on screen, with nothing in front."""
    return locator.evaluate("""(node) => {
        const { left, top, bottom } = node.getBoundingClientRect();
        return [top + 3, bottom - 3].every((y) => node.contains(document.elementFromPoint(left + 20, y)));
    }""")


def with_long_choices(route):
    reply = route.fetch().json()
    for item in reply["items"]:
        item["choices"] = [f"{choice}, and so on at some length" * 4 for choice in item["choices"]]
    route.fulfill(json=reply)


# The last two are 1366×768 and 1280×1024 at 200% zoom.
@pytest.mark.parametrize(("width", "height"), [(960, 475), (1366, 600), (390, 664), (683, 384), (640, 530)])
def test_the_picked_choice_and_then_the_next_question_are_in_view(person, visit, width, height):
    page = visit("about:blank", viewport={"width": width, "height": height})
    page.route("**/next?*", with_long_choices)
    page.goto(person.link)
    for _ in range(4):
        expect(page.get_by_test_id("item-image")).to_be_visible()
        assert is_uncovered(page.get_by_test_id("question"))
        page.keyboard.press("d")
        assert is_uncovered(page.get_by_test_id("choice").nth(3))
        assert is_uncovered(page.get_by_role("button", name="Confirm"))
        answer(page, "d")
    assert not scrolls_sideways(page)
    page.unroute_all(behavior="ignoreErrors")


def test_a_phone_opens_on_all_four_choices_and_keeps_the_bar_in_view(person, visit):
    page = visit(person.link, phone=True, viewport={"width": 390, "height": 664})
    expect(page.get_by_test_id("item-image")).to_be_visible()
    assert is_uncovered(page.get_by_test_id("choice").nth(3))
    page.set_viewport_size({"width": 390, "height": 400})
    page.route("**/answers", lambda route: route.abort())
    answer(page, "d")
    page.keyboard.press("d")
    assert page.evaluate("scrollY") > 100
    expect(page.get_by_test_id("save-state")).to_contain_text("Offline")
    assert is_uncovered(page.get_by_test_id("save-state"))
    assert is_uncovered(page.get_by_text("1 of 5"))


def test_no_key_works_behind_the_notice_of_a_narrow_window(person, visit, store):
    before = answers(store)
    page = visit(person.link, viewport={"width": 340, "height": 700})
    expect(page.get_by_text("needs a wider screen")).to_contain_text("zoom out")
    expect(page.get_by_text("0 of 5")).to_be_visible()
    page.get_by_test_id("item-image").wait_for(state="attached")
    for key in ("a", "Enter", "f"):
        page.keyboard.press(key)
    page.get_by_role("button", name="Help").click()
    page.get_by_role("button", name="Close").click()
    page.set_viewport_size({"width": 800, "height": 700})
    answer(page, "b")
    all_saved(page)
    assert answers(store) == before + 1


def test_every_flag_made_offline_arrives(person, visit, store):
    page = visit(person.link)
    expect(page.get_by_test_id("item-image")).to_be_visible()
    page.context.set_offline(True)
    page.keyboard.press("Shift+Digit1")
    page.keyboard.press("Shift+Digit2")
    expect(page.get_by_test_id("save-state")).to_contain_text("Offline: 2 reports kept")
    page.context.set_offline(False)
    all_saved(page)
    assert {each.problem for each in store.snapshot().events_of(FlagEvent)} == {"unreadable", "unclear"}


def people(store):
    return sum(each.kind == "human" for each in store.snapshot().responders.values())


def start(page, name=""):
    if name:
        page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Start", exact=True).click()
    expect(page.get_by_test_id("item-image")).to_be_visible()
    return page


def test_a_prolific_id_in_an_open_study_is_one_person_over_reloads_and_a_lost_reply(server, visit, store):
    before = people(store)
    page = visit(f"{server.url}/?PROLIFIC_PID=one")
    page.route("**/join", lambda route: route.fetch() and route.abort(), times=1)
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("alert")).to_contain_text("can't be reached")
    page.reload()
    answer(start(page))
    page.reload()
    expect(page.get_by_text("1 of 5")).to_be_visible()
    assert people(store) == before + 1
    page.goto(f"{server.url}/?PROLIFIC_PID=two")
    expect(start(page).get_by_text("0 of 5")).to_be_visible()
    page.goto(server.url)
    expect(page.get_by_role("heading", name="What to do")).to_be_visible()


def test_a_second_window_keeps_up_and_a_second_device_says_that_its_pick_was_dropped(person, visit):
    page, device = visit(person.link), visit(person.link)
    twin = page.context.new_page()
    twin.goto(person.link)
    for each in (twin, device):
        expect(each.get_by_test_id("item-image")).to_be_visible()
    answer(page)
    answer(page)
    all_saved(page)
    third = page.get_by_test_id("question").text_content()
    expect(twin.get_by_test_id("question")).to_have_text(third)
    expect(twin.get_by_text("2 of 5")).to_be_visible()
    answer(device, "b")
    expect(device.get_by_test_id("save-state")).to_contain_text("The first answer stands")
    expect(device.get_by_test_id("question")).to_have_text(third)
    answer(device)
    all_saved(device)


def test_the_next_person_at_a_browser_is_asked_who_they_are_and_can_start(server, visit):
    page = start(visit(server.url), "First")
    for _ in range(5):
        answer(page)
    expect(page.get_by_text("of 4 right")).to_contain_text("1 other question was an attention check")
    page.reload()
    expect(page.get_by_test_id("completion-code")).to_be_visible()
    page = page.context.new_page()
    page.goto(server.url)
    expect(page.get_by_text("already taken part in this browser, as First")).to_be_visible()
    assert "C0DE" not in page.content()
    expect(page.get_by_role("button", name="Help or withdraw")).to_be_hidden()
    page.get_by_role("button", name="Start as someone else").click()
    answer(start(page, "Second"))
    page.get_by_role("button", name="Not you?").click()
    link = page.get_by_label("Your own link").input_value()
    page.get_by_role("button", name="Start as someone else").click()
    expect(start(page).get_by_text("0 of 5")).to_be_visible()
    page.goto(link)
    expect(page.get_by_text("1 of 5")).to_be_visible()


def test_someone_who_left_mid_task_is_resumed_at_a_reload_and_asked_for_at_a_new_visit(server, visit):
    page, calls = visit(server.url), []
    page.on("request", lambda call: calls.append(call))
    answer(start(page, "Halfway"))
    all_saved(page)
    (sent,) = [call.post_data_json for call in calls if call.url.endswith("/answers")]
    assert "page_signs" not in sent
    page.reload()
    expect(page.get_by_test_id("item-image")).to_be_visible()
    page.goto("about:blank")
    calls.clear()
    page.goto(server.url)
    for _ in range(2):
        expect(page.get_by_text("as Halfway. They have given 1 answer.")).to_be_visible()
        expect(page.get_by_role("button", name="Help or withdraw")).to_be_hidden()
        page.reload()
    # Asking for items would hold them for someone who has gone.
    assert [call.url for call in calls if "/next" in call.url] == []
    page.get_by_role("button", name="That was me").click()
    expect(page.get_by_text("1 of 5")).to_be_visible()
    page.reload()
    expect(page.get_by_text("1 of 5")).to_be_visible()
    page.get_by_role("button", name="Help or withdraw").click()
    page.get_by_text("Withdraw", exact=True).click()
    expect(page.get_by_text("all the answers of Halfway")).to_be_visible()


def test_a_revoked_invitee_is_stopped_and_told_whom_to_ask(server, visit, store):
    (invitation,) = oversight.invite(store, ["Revoked"])
    page = start(visit(invitation.link(server.url)))
    oversight.revoke(store, invitation.code)
    answer(page)
    expect(page.get_by_text("Ask the researcher").last).to_be_visible()
    expect(page.get_by_test_id("item-image")).to_be_hidden()
    expect(page.get_by_text("lab@example.org")).to_be_visible()
    elsewhere = visit(invitation.link(server.url))
    expect(elsewhere.get_by_text("has been revoked")).to_be_visible()
    expect(elsewhere.get_by_text("lab@example.org")).to_be_visible()
    elsewhere.get_by_role("button", name="Help or withdraw").click()
    elsewhere.get_by_text("Withdraw", exact=True).click()
    elsewhere.get_by_role("button", name="Erase my answers").click()
    expect(elsewhere.get_by_role("heading", name="Your answers are erased")).to_be_visible()


def test_an_invitee_is_told_of_a_lost_connection_and_of_their_withdrawal_as_such(server, visit, store):
    (invitation,) = oversight.invite(store, ["Leaver"])
    page = visit("about:blank")
    page.route("**/join", lambda route: route.abort(), times=1)
    page.goto(invitation.link(server.url))
    expect(page.get_by_role("heading", name="Connecting")).to_be_visible()
    start(page)
    assert Person(server.client(), invite=invitation.code).post("withdraw").is_success
    answer(page)
    expect(page.get_by_role("heading", name="Your answers are erased")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="Your answers are erased")).to_be_visible()


def test_the_bar_keeps_the_tasks_length_in_a_pause_and_an_early_end_says_so(person, visit, store):
    # Two, so that one at least is no attention check.
    person.work(2)
    study = stored_study(store)
    try:
        oversight.set_state(store, study, "paused")
        page = visit(person.link)
        expect(page.get_by_role("heading", name="The study is paused")).to_be_visible()
        expect(page.get_by_text("2 of 5")).to_be_visible()
        oversight.set_state(store, study, "closed")
        page.reload()
        expect(page.get_by_text("ended after 2 of the 5 questions planned")).to_be_visible()
        expect(page.get_by_text("2 answered")).to_be_visible()
    finally:
        oversight.set_state(store, study, "open")
