"""Every way to answer, from a study on a phone and a desktop to a release that someone else imports."""

import json
import random
import re

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from tests.browser.acts import scrolls_sideways, serious_faults
from tests.browser.test_mixed_study import find, open_compare, seedui
from tests.model_server import ModelServer

SIZE, BOX, TARGET = (4000, 2400), [3000, 600, 3040, 640], (3020, 620)
PLANETS = ["Mars", "Venus", "Saturn", "Earth"]
ROWS = [
    {"id": "choice", "question": "Which is red?", "choices": PLANETS, "answer": "A"},
    {"id": "number", "question": "How many rings?", "answer": 7},
    {
        "id": "set",
        "question": "Which have moons? Select all that apply.",
        "choices": PLANETS,
        "answer": "ACD",
    },
    {"id": "sequence", "question": "Order them from the Sun.", "choices": PLANETS, "answer": "B, D, A, C"},
    {"id": "list", "question": "Rank the two moons.", "answer": ["Phobos", "Deimos"]},
    {"id": "point", "question": "Open the settings.", "answer": BOX, "answer_type": "bbox"},
]
PICKS = {
    "is red": ["Mars"],
    "have moons": ["Saturn", "Mars", "Earth"],
    "from the Sun": ["Venus", "Earth", "Mars", "Saturn"],
}
TYPED = {"rings": "7", "two moons": "phobos > deimos"}
REPLIES = {
    "is red": "A",
    "rings": "7",
    "have moons": "A and C",
    "from the Sun": "B, D, A, C",
    "two moons": "Deimos, Phobos",
    "settings": "(755, 258)",
}
# With this seed the check asks for a click.
STUDY = 'answers_per_item = 2\npractice = 0\nattention_checks = 1\nfeedback = "instant"\nseed = 1'


def lookup(table, text):
    return next((value for words, value in table.items() if words in text), None)


def write_items(folder):
    """The screenshot is heavy, so a browser gets a smaller copy."""
    screen = Image.frombytes("L", (2000, 1200), random.Random(0).randbytes(2000 * 1200)).resize(SIZE)
    ImageDraw.Draw(screen).rectangle(BOX, fill=0)
    screen.save(folder / "screen.jpg", quality=90)
    Image.new("RGB", (400, 300), "navy").save(folder / "sky.png")
    rows = [row | {"image": "screen.jpg" if row["id"] == "point" else "sky.png"} for row in ROWS]
    (folder / "items.json").write_text(json.dumps(rows))
    return folder / "items.json"


def in_window(page, point):
    box = page.get_by_test_id("item-image").bounding_box()
    return box["x"] + box["width"] * point[0] / SIZE[0], box["y"] + box["height"] * point[1] / SIZE[1]


def placed(page):
    return tuple(map(int, re.findall(r"\d+", page.get_by_test_id("point").text_content())))


def click_at_a_desk(page):
    assert page.get_by_test_id("item-image").evaluate("image => image.naturalWidth") < SIZE[0]
    page.keyboard.press("ArrowRight")
    assert placed(page) == pytest.approx((2000, 1200), abs=1)
    page.mouse.click(*in_window(page, TARGET))
    assert placed(page) == pytest.approx(TARGET, abs=1)
    for _ in range(5):
        page.keyboard.press("+")
    expect(page.get_by_test_id("item-image")).to_have_js_property("naturalWidth", SIZE[0])
    page.mouse.click(*in_window(page, (3041, 620)))
    # A drag pans, and the point stays on its pixel.
    page.mouse.move(*in_window(page, (2900, 700)))
    page.mouse.down()
    page.mouse.move(*in_window(page, (2850, 720)))
    page.mouse.up()
    assert placed(page) == (3041, 620)
    page.keyboard.press("Shift+ArrowLeft")
    assert placed(page) == (3040, 620)
    dot = page.locator(".s-dot").bounding_box()
    assert (dot["x"] + 11, dot["y"] + 11) == pytest.approx(in_window(page, (3040, 620)), abs=1)


def pick(page, texts, phone):
    for text in texts:
        choice = page.get_by_test_id("choice").filter(has_text=text)
        choice.tap() if phone else page.keyboard.press(choice.get_attribute("data-letter"))


def take_part(page, phone):
    """At the desk every answer is right. On the phone, the order and the click are wrong."""
    page.get_by_role("button", name="Start").click()
    confirm, verdict = page.locator("[data-part=confirm]"), page.locator(".s-verdict")
    for answered in range(len(ROWS) + 1):
        expect(page.locator(".s-progress")).to_have_text(f"{answered} of 7")
        expect(page.get_by_test_id("item-image")).to_be_visible()
        question, expected = page.get_by_test_id("question").text_content(), "✓ Correct"
        if check := re.search(r"click in the (\w+) (\w+) quarter", question):
            at = in_window(page, (1000 if check[2] == "left" else 3000, 600 if check[1] == "top" else 1800))
            page.touchscreen.tap(*at) if phone else page.mouse.click(*at)
        elif "settings" in question and phone:
            page.touchscreen.tap(*in_window(page, (1000, 2000)))
            assert placed(page) == pytest.approx((1000, 2000), abs=12)
            expected = "✗ Wrong. The answer is the green box."
        elif "settings" in question:
            click_at_a_desk(page)
        elif "from the Sun" in question:
            first, *others = PICKS["from the Sun"]
            pick(page, [first, *others[:2]], phone)
            confirm.click()
            expect(verdict).to_have_text("Give every choice a place in the order.")
            pick(page, [others[2], *[first] * (2 * phone)], phone)
            expected = "✗ Wrong" if phone else expected
        elif picks := lookup(PICKS, question):
            pick(page, ["Venus", "Venus", *picks], phone)
        else:
            page.get_by_test_id("typed-answer").fill(lookup(TYPED, question))
        expect(page.locator(".s-box")).to_have_count(0)
        confirm.tap() if phone else page.keyboard.press("Enter")
        expect(verdict).to_contain_text(expected)
        expect(page.locator(".s-box")).to_have_count(int(bool(check or "settings" in question)))
        assert not scrolls_sideways(page)
        if expected != "✓ Correct":
            assert not serious_faults(page)
        confirm.click()
    expect(page.get_by_text("You have finished")).to_be_visible()


def test_every_answer_type_goes_from_a_study_to_an_export_that_imports_alike(serve, visit, tmp_path):
    data = write_items(tmp_path)
    server = serve(data=data, study=STUDY)
    for phone in (False, True):
        take_part(visit(server.url, phone), phone)
    rows = server.human_rows(14)
    assert [row["text"] for row in rows if row["question_id"] == "set"] == ["A, C, D"] * 2
    assert {row["shown_order"] for row in rows if row["question_id"] in ("set", "sequence")} != {"ABCD"}
    with ModelServer(lambda call: f"ANSWER: {lookup(REPLIES, call.text)}") as model:
        flags = "--model", "m", "--api-url", model.url, "--coordinates", "1000"
        seedui("eval", "--state", server.state, *flags)

    page = visit(f"{server.url}/owner")
    open_compare(page)
    find(page, "point")
    marks = page.locator(".s-compare .s-overlay span")
    expect(page.get_by_test_id("compare-point")).to_be_visible()
    expect(marks).to_have_count(0)
    page.get_by_role("button", name="Reveal the key").click()
    expect(page.get_by_test_id("compare-key")).to_have_text("The key is the box 3000, 600, 3040, 640.")
    expect(marks).to_have_count(4)
    find(page, "set")
    expect(marks).to_have_count(0)
    page.get_by_role("button", name="Reveal the key").click()
    expect(page.get_by_test_id("column").locator("footer").last).to_contain_text("✗ Wrong")

    ours = json.loads(seedui("report", "--state", server.state, "--format", "json"))
    assert ours["human"]["accuracy"] == pytest.approx(10 / 12)
    assert [each["accuracy"] for each in ours["models"]] == [pytest.approx(4 / 6)]
    seedui("export", tmp_path / "release", "--state", server.state)
    seedui("import", tmp_path / "release", "--state", tmp_path / "other", "--data", data)
    theirs = json.loads(seedui("report", "--state", tmp_path / "other", "--format", "json"))
    assert (theirs["human"], theirs["models"]) == (ours["human"], ours["models"])
