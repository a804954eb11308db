"""An item at a hard moment: its image fails, its time runs out, the window is small or the server slow."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from seedui.items.saving import item_files, write_zip
from tests.browser.acts import all_saved, give_name, scrolls_sideways
from tests.browser.test_annotator import is_uncovered
from tests.durability.apps import Forked
from tests.mixed_items import MIXED
from tests.server import PASSWORD, Person
from tests.support import eventually, read_log

STUDY = """
answers_per_item = 99
confidence = true
[[arms]]
name = "timed"
time_limit = 100
"""
CITIES = [replace(MIXED.by_id["name"], question_id=f"t{n}", question=f"City {n}?") for n in range(4)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moments")
    write_zip(folder / "items.zip", item_files(CITIES))
    with Forked(folder, data=folder / "items.zip", study=STUDY) as started:
        yield started
    assert "Traceback" not in started.output, started.output


@pytest.fixture
def begin(server, visit, request):
    """`begin(prepare, **options)` opens a newcomer's first item. `prepare(page)` comes before it loads."""

    def open_item(prepare=lambda page: None, **options):
        page = visit("about:blank", **options)
        prepare(page)
        page.goto(Person(server.client(), request.node.name[-90:]).link)
        page.get_by_role("button", name="Begin").click()
        return page

    return open_item


@pytest.fixture
def rows(server, request):
    def own(count):
        def found():
            return [row for row in read_log(server.state) if row["responder"] == request.node.name[-90:]]

        eventually(lambda: len(found()) >= count)
        return found()

    return own


def showing(**fields):
    """Every item comes with these fields in place of its own."""

    def change(route):
        reply = route.fetch().json()
        route.fulfill(json=reply | {"items": [item | fields for item in reply["items"]]})

    return lambda page: page.route("**/next?*", change)


def choices(*texts, **fields):
    return showing(answer_type="choice", choices=texts, time_limit=None, **fields)


@pytest.mark.parametrize(
    "reply", [{"status": 404, "json": {"detail": "Gone."}}, {"body": "cut", "content_type": "image/png"}]
)
def test_an_item_whose_image_is_lost_is_skipped_and_the_owner_is_told(server, begin, rows, visit, reply):
    page = begin(lambda page: page.route("**/images/*", lambda route: route.fulfill(**reply)))
    expect(page.get_by_role("button", name="Skip")).to_be_enabled()
    expect(page.get_by_test_id("typed-answer")).to_be_disabled()
    assert "guess" not in page.locator("main").inner_text().lower()
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 of 4")).to_be_visible()
    (row,) = rows(1)
    assert (row["status"], row["image_missing"], row["correct"]) == ("skipped", "true", "")
    if "json" in reply:
        owner = visit(f"{server.url}/owner")
        owner.get_by_role("button", name="Sign in", exact=True).click()
        owner.get_by_label("Password").fill(PASSWORD)
        owner.keyboard.press("Enter")
        expect(owner.get_by_test_id("missing-images")).to_contain_text(row["question_id"])


def test_an_answer_confirmed_in_time_outlasts_a_reload_and_a_second_tab(begin, rows):
    page = begin(lambda page: page.context.clock.install())
    second = page.context.new_page()
    second.goto(page.url)
    for each in (second, page):
        expect(each.get_by_test_id("item-image")).to_be_visible()
    page.clock.fast_forward(10_000)
    page.get_by_test_id("typed-answer").fill("Oslo")
    page.keyboard.press("Enter")
    expect(page.locator(".s-verdict")).to_contain_text("How sure")
    page.clock.fast_forward(100_000)
    page.reload()
    for each in (second, page):
        expect(each.locator(".s-verdict")).to_contain_text("How sure")
        expect(each.get_by_test_id("typed-answer")).to_have_value("Oslo")
    page.keyboard.press("4")
    (row,) = rows(1)
    assert (row["status"], row["text"], row["confidence"]) == ("answered", "Oslo", "4")
    assert 10 <= float(row["seconds"]) < 60
    expect(second.get_by_text("1 of 4")).to_be_visible()
    expect(second.get_by_test_id("typed-answer")).to_be_empty()


def test_typing_past_the_deadline_reaches_no_other_item(begin, rows):
    page = begin(lambda page: page.clock.install())
    expect(page.get_by_test_id("countdown")).not_to_have_text("100 s")
    question = page.get_by_test_id("question").text_content()
    page.keyboard.type("San")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 100)
    expect(page.locator(".s-verdict")).to_contain_text("Time is up")
    for key in [*"ta fe de", "Space", "Enter", "4", "Enter"]:
        page.keyboard.press(key)
        page.clock.run_for(300)
    expect(page.get_by_test_id("question")).to_have_text(question)
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.clock.run_for(2000)
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("question")).not_to_have_text(question)
    all_saved(page)
    assert [row["status"] for row in rows(1)] == ["timeout"]


def test_a_typed_number_picks_the_choice_that_reads_so_and_the_key_line_is_true(begin):
    page = begin(choices("3", "13", "1", "7", *"vwxyz", "none"))
    expect(page.get_by_test_id("item-image")).to_be_visible()
    for keys, picked in (("3", "A: 3"), ("f", "F: w"), ("13", "B: 13"), ("d2", "D: 7")):
        page.keyboard.type(keys)
        expect(page.get_by_role("radio", name=picked)).to_be_checked()
    expect(page.locator(".s-keys:visible")).to_have_text("A picks · Enter confirms")


@pytest.mark.parametrize(("width", "height"), [(683, 384), (844, 390), (1366, 560)])
def test_keys_scroll_to_the_last_choice_without_picking(begin, width, height):
    page = begin(
        choices(*(f"{n} and so on, at length. " * 7 for n in range(4))),
        viewport={"width": width, "height": height},
    )
    expect(page.get_by_test_id("item-image")).to_be_visible()
    last = page.get_by_test_id("choice").nth(3)
    assert not is_uncovered(last)
    eventually(lambda: page.keyboard.press("PageDown") or is_uncovered(last), 5)
    expect(page.locator(":checked[type=radio]")).to_have_count(0)


def test_a_small_screen_has_room_for_a_warning_a_wide_formula_and_a_finger(begin):
    formula = "$\\frac{" + " + ".join(f"x_{{{n}}}" for n in range(40)) + "}{2}$"
    wide = showing(
        question=f"Find {formula}, and say so at length. " * 2, answer_type="number", reads_numbers=True
    )
    page = begin(wide, phone=True, viewport={"width": 667, "height": 320})
    field = page.get_by_test_id("typed-answer")
    expect(page.locator(".katex").first).to_be_visible()
    for width, height in ((667, 320), (360, 500)):
        page.set_viewport_size({"width": width, "height": height})
        field.fill("1,500")
        page.keyboard.press("Enter")
        expect(page.locator(".s-verdict")).to_contain_text("Write 1500 or 1.500")
        assert is_uncovered(field) and is_uncovered(page.locator(".s-verdict"))
        assert not scrolls_sideways(page) and page.evaluate("innerWidth") == width
    for name in ("Not you?", "Help or withdraw"):
        assert page.get_by_role("button", name=name).bounding_box()["height"] >= 44
    field.fill("0,57")
    page.keyboard.press("Enter")
    expect(page.locator(".s-verdict")).to_have_text("Write 0.57, with a point for decimals.")


def test_the_page_says_what_it_waits_for(server, begin, visit):
    page = begin(lambda page: page.route("**/images/*", lambda route: route.abort()))
    page.get_by_test_id("typed-answer").fill("Oslo")
    confirm = page.get_by_role("button", name="Confirm")
    expect(confirm).to_be_disabled(timeout=3000)
    page.keyboard.press("Enter")
    expect(page.locator(".s-verdict")).to_contain_text("once the image has loaded")
    page.unroute("**/images/*")
    expect(confirm).to_be_enabled()
    expect(page.locator(".s-verdict")).to_be_empty()

    page.route("**/next?*", lambda route: None)
    page.reload()
    expect(page.get_by_role("heading", name="Connecting…")).to_be_visible(timeout=8000)


def test_adding_a_name_keeps_the_pick_and_the_clock(serve, visit):
    demo, page = serve(), visit("about:blank")
    page.clock.install()
    page.goto(demo.url)
    expect(page.get_by_test_id("item-image")).to_be_visible()
    page.get_by_test_id("choice").nth(1).click()
    page.clock.fast_forward(100_000)
    give_name(page, "Ada")
    expect(page.get_by_test_id("choice").nth(1).get_by_role("radio")).to_be_checked(timeout=3000)
    page.get_by_role("button", name="Confirm").click()
    (row,) = demo.human_rows(1)
    assert (row["responder"], row["choice"]) == ("Ada", "B") and float(row["seconds"]) > 100
