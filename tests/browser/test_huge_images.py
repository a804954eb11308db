"""A heavy image shows as a copy, and in full for someone who zooms in."""

import json
import random

from PIL import Image
from playwright.sync_api import expect

from tests.support import eventually


def test_a_heavy_image_comes_as_a_copy_and_whole_on_zoom(serve, visit, tmp_path):
    photo = Image.frombytes("L", (7680, 400), random.Random(0).randbytes(7680 * 400))
    rows = []
    for name in "ab":
        photo.save(tmp_path / f"{name}.jpg", comment=name)
        rows.append({"question": f"{name}?", "options": ["x", "y"], "answer": "A", "image": f"{name}.jpg"})
    (tmp_path / "items.json").write_text(json.dumps(rows))
    page = visit(serve(data=tmp_path / "items.json").owner_link)
    image, stage = page.get_by_test_id("item-image"), page.locator(".s-answer .s-stage")
    expect(image).to_have_js_property("naturalWidth", 1300)
    fitted, held = image.bounding_box(), []

    page.route(lambda url: "/images/" in url and "?" not in url, lambda route: held.append(route))
    page.keyboard.press("+")
    expect(stage).to_have_attribute("data-detail", "Loading the full detail…")
    zoomed = image.bounding_box()
    eventually(lambda: page.title() and held).pop().abort()
    expect(stage).to_have_attribute("data-detail", "The full detail has not come. Trying again…")
    eventually(lambda: page.title() and held).pop().continue_()
    expect(image).to_have_js_property("naturalWidth", 7680)
    expect(stage).not_to_have_attribute("data-detail")
    assert all(abs(value - zoomed[name]) < 1 for name, value in image.bounding_box().items())
    assert zoomed["width"] > 1.4 * fitted["width"]
    for _ in range(9):
        page.keyboard.press("+")
    assert image.bounding_box()["width"] > 7680

    page.keyboard.press("a")
    page.keyboard.press("Enter")
    expect(page.locator(".s-answer .s-verdict")).to_have_text("✓ Correct")
    page.keyboard.press("Enter")
    expect(image).to_have_js_property("naturalWidth", 1300)
    assert not held

    page.get_by_role("tab", name="Compare").click()
    expect(page.locator(".s-compare .s-stage img")).to_have_js_property("naturalWidth", 1300)
