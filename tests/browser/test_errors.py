import zipfile

from playwright.sync_api import expect

from seedui.items import open_dataset
from seedui.store import Reply, Store
from tests.browser.acts import scrolls_sideways, serious_faults
from tests.browser.test_compare import open_compare
from tests.report.studies import answer

REPLY = "**Step 1:** \\(x_1^2\\) for $5 or $9 <img src=x> [a](http://b). " + "And so on. " * 30


def test_the_owner_tags_a_sample_by_keyboard_edits_the_tags_and_stars_an_example(serve, visit):
    server = serve()
    with Store(server.state, open_dataset("sample")) as store:
        answer(store, "weak", store.dataset.items, 0, kind="model", reply=Reply(REPLY))
        for name in ("Ada", "Bo", "Cy"):
            answer(store, name, store.dataset.items[:6], name != "Cy")
    page = visit(server.owner_link)
    open_compare(page)
    tools, place = page.get_by_test_id("error-analysis"), page.get_by_test_id("compare-place")
    bar, dialog = page.locator(".s-tagging[data-has-keys]"), page.get_by_role("dialog")
    expect(page.locator(".s-tagging, .s-star")).to_have_count(0)

    def draw(name, size):
        tools.get_by_role("row", name=name).get_by_role("button", name="Draw a sample").click()
        dialog.get_by_label("How many").fill(size)
        page.keyboard.press("Enter")
        expect(bar).to_contain_text("in the sample")

    page.get_by_role("button", name="Error analysis").click()
    draw("weak", "2")
    expect(place).to_have_text("1 of 2")
    reply = page.locator(".s-reply")
    expect(reply.locator("strong")).to_have_text("Step 1:")
    expect(reply.locator(".katex")).to_have_count(1)
    expect(reply).to_contain_text("for $5 or $9 <img src=x> [a](http://b)")
    assert reply.bounding_box()["width"] > 500
    page.keyboard.press("3")
    page.keyboard.press("1")
    expect(bar.locator("[aria-pressed=true]")).to_contain_text("perception")
    expect(page.locator(".s-compare .s-choice :checked")).to_have_count(0)
    page.keyboard.press("n")
    page.keyboard.type("<b>2 bars</b>\n")
    expect(bar.get_by_test_id("tag-note")).to_have_text("<b>2 bars</b>")
    assert not serious_faults(page)
    page.get_by_role("button", name="Star as an example").dblclick()
    with page.expect_download() as download:
        page.locator(".s-star").get_by_role("button", name="Download the figures").click()
    assert len(zipfile.ZipFile(download.value.path()).namelist()) == 3
    page.keyboard.press("ArrowRight")
    expect(place).to_have_text("2 of 2")
    expect(bar.locator("[aria-pressed=true]")).to_have_count(0)
    page.keyboard.press("2")
    expect(tools.get_by_role("row", name="weak")).to_contain_text("Review")

    tools.get_by_role("button", name="Edit the tags").click()
    dialog.get_by_label("Tag 2").fill("")
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("is on 1 answer")
    dialog.get_by_label("Tag 2").fill("OCR")
    page.keyboard.press("Enter")
    expect(bar.locator("[aria-pressed=true]")).to_contain_text("OCR")
    draw("People", "1")
    expect(bar).to_contain_text("One person")
    page.keyboard.press("4")
    expect(bar.locator("[aria-pressed=true]")).to_contain_text("knowledge")
    page.set_viewport_size({"width": 390, "height": 844})
    assert not scrolls_sideways(page)
    page.set_viewport_size({"width": 1366, "height": 768})

    tools.get_by_role("button", name="Easy for people").click()
    expect(page.get_by_label("Show", exact=True)).to_have_value("Easy for people, hard for models")
    with page.expect_download() as download:
        tools.get_by_role("button", name="Download their ids").click()
    listed = download.value.path().read_text().count(",people,models,")
    expect(place).to_have_text(f"1 of {listed}")
    report = server.owner_client().get("/api/v1/report.json").json()["errors"]
    assert [(each["name"], each["basis"], each["tagged"]) for each in report["groups"]] == [
        ("People", "sample", 1),
        ("weak", "sample", 2),
    ]

    visitor = visit(server.url)
    open_compare(visitor)
    visitor.get_by_role("button", name="Reveal the key").click()
    expect(visitor.get_by_test_id("compare-key")).to_be_visible()
    expect(visitor.locator(".s-tagging, .s-star, .s-errors")).to_have_count(0)


def test_a_closed_study_shows_its_owner_each_key_unasked(serve, visit):
    server = serve(study="items_per_annotator = 5")
    page = visit(server.owner_link)
    open_compare(page)
    expect(page.get_by_role("button", name="Reveal the key")).to_be_visible()
    server.owner_client().post("/api/v1/actions", json={"action": "closed"}).raise_for_status()
    page.get_by_role("button", name="Next item").click()
    expect(page.get_by_test_id("compare-key")).to_be_visible()
    expect(page.locator(".s-compare-reveal")).to_contain_text("will not count")
