"""Each kind of item on the annotator's page."""

import io
import json
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.acts import scrolls_sideways, serious_faults
from tests.durability.apps import Forked
from tests.mixed_items import MIXED, write_mixed
from tests.server import Person
from tests.support import eventually, png, read_log

STUDY = 'answers_per_item = 50\nfeedback = "instant"\nshuffle_choices = false'
LIBRARY = "script[src*=katex], link[href*=katex]"
NOTE_IMAGES = """
window.images = { begun: [], decoded: [] };
const { prototype } = HTMLImageElement, { decode } = prototype;
const source = Object.getOwnPropertyDescriptor(prototype, "src");
const name = (url) => url.split("?")[0].split("/").pop();
Object.defineProperty(prototype, "src", {
    ...source,
    set(url) { images.begun.push(name(url)); source.set.call(this, url); },
});
// Noted in a later task, by when the page has done all that waited for the decoding.
prototype.decode = function () {
    return decode.call(this).finally(() => setTimeout(() => images.decoded.push(name(this.src))));
};
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("any-item")
    with Forked(folder, data=write_mixed(folder), study=STUDY) as started:
        yield started
    assert "Traceback" not in started.output, started.output


@pytest.fixture
def open_item(server, visit):
    """The page of a new person who has only this item left."""

    def open_page(question_id, **options):
        person = Person(server.client())
        for shown in person.next(99)["items"]:
            if shown["question"] != MIXED.by_id[question_id].question:
                person.answer(shown, text="0")
        page = visit(person.link, **options)
        expect(page.get_by_role("button", name="Confirm")).to_be_visible()
        return page

    return open_page


def stored(server, **fields):
    return eventually(lambda: [row for row in read_log(server.state) if fields.items() <= row.items()])


def test_money_and_tags_stay_text_and_cost_no_library(open_item):
    page = open_item("plain")
    expect(page.get_by_test_id("choice")).to_have_text(list(MIXED.by_id["plain"].choices))
    expect(page.get_by_test_id("item-image")).to_be_visible()
    page.get_by_test_id("choice").first.click()
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator(".s-verdict")).to_contain_text(re.compile("Correct|Wrong"))
    assert page.locator(LIBRARY).count() == 0


def test_maths_is_set_and_can_bring_no_markup(open_item):
    page = open_item("maths")
    question, choices = page.get_by_test_id("question"), page.get_by_test_id("choice")
    expect(question.locator(".katex-display mfrac")).to_have_count(1)
    expect(page.locator(LIBRARY)).to_have_count(2)
    expect(choices.nth(0).locator("mfrac")).to_have_count(1)
    expect(choices.nth(1).locator("msqrt")).to_have_count(1)
    expect(choices.nth(2)).to_have_text(r"$\notacommand$")
    expect(question).to_contain_text("<img src=x>")
    expect(question.locator("a, [href], img")).to_have_count(0)
    assert page.evaluate("[...document.fonts].map((font) => font.status)").count("loaded") == 20


def test_maths_can_be_answered_as_written_where_the_library_does_not_come(open_item):
    page = open_item("maths")
    page.route("**/katex/**", lambda route: route.abort())
    page.reload()
    expect(page.get_by_test_id("item-image")).to_be_visible()
    expect(page.get_by_test_id("choice").first).to_have_text(r"\frac{7\pi}{9}")
    page.get_by_test_id("choice").first.click()
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator(".s-verdict")).to_have_text("✓ Correct")


@pytest.mark.parametrize("phone", [False, True])
def test_several_images_are_numbered_placed_and_zoomable(open_item, phone):
    page = open_item("several", phone=phone)
    figures, choices = page.locator(".s-stage figure"), page.get_by_test_id("choice")
    expect(figures).to_have_text([f"Image {n}" for n in range(1, 6)])
    addresses = [each.get_attribute("src") for each in figures.locator("img").all()]
    assert [each.get_attribute("src") for each in choices.locator("img").all()] == addresses[1:]
    assert len(set(addresses)) == 5
    expect(choices.last).to_be_in_viewport(ratio=1)
    assert not scrolls_sideways(page)
    assert serious_faults(page) == []

    first = figures.first.locator("img")
    small = first.bounding_box()["width"]
    page.get_by_role("button", name="Image 1").click()
    assert first.bounding_box()["width"] > 1.9 * small
    expect(first).to_be_in_viewport(ratio=0.95)
    page.get_by_role("button", name="Fit the image").click()
    figures.last.dblclick()
    expect(figures.last.locator("img")).to_be_in_viewport(ratio=0.95)
    expect(first).not_to_be_in_viewport()


def test_an_item_with_no_image_shows_its_context_and_is_timed_on_a_phone(server, open_item):
    page = open_item("no-image", phone=True)
    expect(page.get_by_test_id("context")).to_have_text("A bee's cell has six walls.")
    expect(page.locator(".s-stage")).to_be_hidden()
    page.wait_for_timeout(300)
    page.get_by_test_id("choice").last.tap()
    page.get_by_role("button", name="Confirm").tap()
    assert float(stored(server, question_id="no-image", choice="B")[0]["seconds"]) > 0.1


def test_of_many_huge_images_only_the_next_is_fetched_ahead(open_item):
    huge, asked = io.BytesIO(), []
    Image.new("1", (7680, 4320)).save(huge, "PNG")

    def ten_items(route):
        reply = route.fetch().json()
        items = [{"ticket": f"t{n}", "image_urls": [f"/api/v1/images/{n}"]} for n in range(10)]
        route.fulfill(json=reply | {"items": [reply["items"][0] | each for each in items]})

    def image(route):
        asked.append(route.request.url.partition("?")[0].rpartition("/")[2])
        route.fulfill(body=huge.getvalue(), content_type="image/png")

    page = open_item("plain")
    page.route("**/next?*", ten_items)
    page.route(re.compile(r"/images/\d\?"), image)
    page.add_init_script(NOTE_IMAGES)
    page.reload()
    eventually(lambda: "1" in page.evaluate("images.decoded"), 30)
    assert page.evaluate("images.begun") == ["0", "1"]
    assert asked == ["0", "1"]


def test_typing_fires_no_shortcut_and_an_input_methods_enter_does_not_confirm(server, open_item):
    page = open_item("name")
    field, stage = page.get_by_test_id("typed-answer"), page.locator(".s-stage")
    expect(field).to_be_focused()
    page.keyboard.type("u+")
    stage.click()
    page.keyboard.type("f")
    expect(field).to_have_value("u+f")
    expect(page.get_by_label("Unsure")).not_to_be_checked()
    expect(stage).not_to_contain_class("s-zoomed")
    expect(page.get_by_role("dialog")).to_have_count(0)

    field.clear()
    page.context.new_cdp_session(page).send(
        "Input.imeSetComposition", {"text": "shi", "selectionStart": 3, "selectionEnd": 3}
    )
    page.keyboard.press("Enter")
    field.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})  # As Safari sends it.
    expect(field).to_be_enabled()

    page.keyboard.insert_text("十二")
    field.fill("dodecagan")
    assert serious_faults(page) == []
    page.keyboard.press("Enter")
    expect(page.locator(".s-verdict")).to_have_text(
        "✗ Not quite: 0.89 of a point. The answer is “dodecagon”."
    )
    assert stored(server, question_id="name", text="dodecagan")[0]["unsure"] == "false"


def test_offline_a_doubtful_number_is_queried_at_once_and_a_clear_one_is_kept(server, open_item):
    page = open_item("number")
    expect(page.get_by_test_id("item-image")).to_be_visible()
    field = page.get_by_test_id("typed-answer")
    page.context.set_offline(True)
    for entry, told in [
        ("1,500", "Write 1500 or 1.500."),
        ("1,5", "Write 1.5, with a point"),
        ("1 500", "in digits"),
    ]:
        field.fill(entry)
        field.press("Enter")
        expect(page.locator(".s-verdict")).to_contain_text(told)
    field.fill("1500")
    field.press("Enter")
    expect(page.get_by_test_id("save-state")).to_contain_text("1 answer kept")
    page.context.set_offline(False)
    assert stored(server, question_id="number", text="1500")[0]["correct"] == "1"


def test_an_expression_is_typed_plainly_and_marked_against_a_key_in_tex(serve, visit, tmp_path):
    (tmp_path / "square.png").write_bytes(png(1, (400, 300)))
    row = {
        "id": "1",
        "question": "How long is the diagonal?",
        "answer": r"$2\sqrt{2}$",
        "image": "square.png",
    }
    (tmp_path / "items.json").write_text(json.dumps([row]))
    page = visit(serve(data=tmp_path / "items.json").url)
    expect(page.get_by_text("such as 3/7")).to_be_visible()
    page.get_by_test_id("typed-answer").fill("sqrt(8)")
    page.keyboard.press("Enter")
    expect(page.locator(".s-verdict")).to_contain_text("✓", timeout=30_000)
