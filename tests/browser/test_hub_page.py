"""The app in a frame that its host offers to resize, as on a Space's page."""

import pytest
from playwright.sync_api import expect

from tests.browser.acts import scrolls_sideways
from tests.browser.hub_page import HEADER_HEIGHT, HubPage
from tests.durability.apps import Forked
from tests.server import PASSWORD, Person
from tests.support import eventually

LONG_CONSENT = "consent = '''" + "We record your answers.\n\n" * 40 + "'''"

on_desktop_and_phone = pytest.mark.parametrize("phone", [False, True], ids=["desktop", "phone"])


@pytest.fixture(scope="module")
def hub():
    with HubPage() as page:
        yield page


@pytest.fixture(scope="module")
def demo(hub, tmp_path_factory):
    with Forked(tmp_path_factory.mktemp("demo"), SEEDUI_PASSWORD=PASSWORD) as server:
        yield server


@pytest.fixture(scope="module")
def study(hub, tmp_path_factory):
    with Forked(tmp_path_factory.mktemp("study"), study=LONG_CONSENT) as server:
        yield server


def fills_the_window(page):
    box, window = page.locator("iframe").bounding_box(), page.viewport_size
    return (box["y"], box["height"]) == (HEADER_HEIGHT, window["height"] - HEADER_HEIGHT)


def wheel_to_the_foot(page):
    """As a person scrolls. A script, Playwright's own too, can also scroll a frame that they can't."""
    left = "document.documentElement.scrollHeight - innerHeight - scrollY"
    page.mouse.move(3, HEADER_HEIGHT + 100)

    def at_the_foot():
        page.mouse.wheel(0, 5000)
        return page.frames[1].evaluate(left) < 2

    eventually(at_the_foot)


def open_tab(frame, name):
    tab = frame.get_by_role("tab", name=name)
    if tab.is_visible():
        tab.click()
    else:
        frame.locator(".overflow-menu > button").click()
        frame.locator(".overflow-dropdown").get_by_role("button", name=name).click()


def expect_an_item_in_view(frame, phone):
    expect(frame.get_by_test_id("item-image")).to_be_in_viewport(ratio=0.99)
    expect(frame.get_by_test_id("question")).to_be_in_viewport(ratio=0.99)
    expect(frame.get_by_role("button", name="Confirm")).to_be_in_viewport(ratio=0.99)
    if not phone:
        expect(frame.get_by_test_id("choice").last).to_be_in_viewport(ratio=0.99)


@on_desktop_and_phone
def test_every_tab_keeps_the_windows_height_and_scrolls_to_its_foot(hub, demo, visit, phone):
    person = Person(demo.client())
    person.work(6)
    page = visit(hub.around(person.link), phone=phone)
    frame = page.frames[1]
    frame.get_by_role("button", name="Owner sign-in").click()
    expect(frame.get_by_role("dialog")).to_be_in_viewport(ratio=0.99)
    frame.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(frame.get_by_role("button", name="Sign out")).to_be_visible()

    drawn = {
        "Compare": frame.get_by_test_id("column"),
        "Results": frame.get_by_text("Latest responses"),
        "Models": frame.get_by_test_id("live-models"),
        "Audit": frame.locator("[class*=s-audit]"),
        "Study": frame.get_by_role("heading", name="Set up a study"),
    }
    for name, content in drawn.items():
        open_tab(frame, name)
        expect(content.filter(visible=True).first).to_be_visible()
        wheel_to_the_foot(page)
        assert fills_the_window(page), name
        assert not scrolls_sideways(frame), name

    open_tab(frame, "Answer")
    expect_an_item_in_view(frame, phone)
    assert fills_the_window(page)


@on_desktop_and_phone
def test_an_annotator_can_scroll_through_a_long_consent_and_then_sees_a_whole_item(hub, study, visit, phone):
    page = visit(hub.around(study.url), phone=phone)
    frame = page.frames[1]
    agree = frame.get_by_role("button", name="I agree")
    expect(agree).to_be_visible()
    expect(agree).not_to_be_in_viewport()
    wheel_to_the_foot(page)
    expect(agree).to_be_in_viewport(ratio=0.99)
    agree.click()
    frame.get_by_role("button", name="Start").click()
    expect_an_item_in_view(frame, phone)
    frame.get_by_role("button", name="Help").click()
    expect(frame.get_by_role("dialog")).to_be_in_viewport(ratio=0.99)
    assert fills_the_window(page)
