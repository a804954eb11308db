"""From a spreadsheet to questions in use, on the Data tab."""

from playwright.sync_api import expect

from tests.browser.acts import answer, scrolls_sideways, serious_faults
from tests.items.hubs import Hubs
from tests.support import png
from tests.web.test_data import IMAGES, TABLE, ZIP


def upload(page, files):
    sent = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    page.get_by_test_id("dataset-upload").set_input_files(sent)


def test_the_owner_brings_questions_puts_them_right_and_edits_one(serve, visit, tmp_path):
    hubs = Hubs()
    pictures = {f"pictures/{n}.png": png(n) for n in range(12)}
    hubs.publish("lab/probe", {"q.csv": TABLE.encode(), **pictures}, license="mit")
    server = serve(data=None, **hubs.environment(tmp_path / "home"))
    page = visit(server.owner_link)
    page.get_by_test_id("banner").get_by_role("button", name="Data tab").click()
    candidate, preview = page.get_by_test_id("candidate"), page.get_by_test_id("data-preview")
    use = page.get_by_role("button", name="Use these questions")

    page.get_by_placeholder("Hub id").fill("lab/probe")
    page.keyboard.press("Enter")
    expect(candidate.get_by_label("Licence")).to_have_value("mit")
    hubs.close()

    table = TABLE.replace("question", "col_x").replace("that,B,pictures/5", "that,E,pictures/5")
    upload(page, {"my (1).csv": table.replace("Which is 0?", "Is <b>0</b> it?").encode(), **IMAGES})
    expect(candidate).to_contain_text("my (1).csv")
    candidate.locator("[data-field=question]").select_option(label="col_x")
    expect(page.get_by_test_id("problems").get_by_role("row").nth(1)).to_contain_text('7 ✗ The answer "E"')
    expect(candidate.locator("[data-field=choices] :checked")).to_have_count(2)
    expect(use).to_be_hidden()
    page.get_by_label("Leave out the rows").check()
    expect(use).to_be_visible()
    candidate.get_by_label("Only the rows whose").select_option("answer")
    candidate.get_by_label("has the value").fill("A")
    page.keyboard.press("Enter")
    expect(candidate).to_contain_text("3 items on 3 images")
    page.reload()
    expect(preview).to_contain_text("Is <b>0</b> it?")
    expect(page.get_by_test_id("data-item-image")).to_be_visible()
    expect(preview.locator(".s-right")).to_have_count(0)
    preview.get_by_role("button", name="Show the key").click()
    expect(preview.locator(".s-right")).to_have_text("this")
    assert not serious_faults(page)

    upload(page, ZIP)
    expect(candidate.get_by_label("Name")).to_have_value("probe")
    candidate.get_by_label("Licence").fill("CC BY 4.0")
    with page.expect_navigation():
        use.click()
    expect(page.locator(".s-header")).to_contain_text("probe · CC BY 4.0")
    expect(page.get_by_test_id("banner")).to_have_count(0)

    item = page.get_by_test_id("data-item")
    page.get_by_test_id("data-list").get_by_text("Which is 3?").click()
    expect(item).to_contain_text("Which is 3?")
    assert '"key"' not in item.get_by_role("button", name="Edit", exact=True).get_attribute("data-edit")
    item.get_by_role("button", name="Edit", exact=True).click()
    page.get_by_role("dialog").get_by_label("Choice C").fill("neither")
    page.get_by_role("button", name="Save").click()
    expect(item.locator(".s-choice")).to_have_text(["this", "that", "neither"])
    item.get_by_role("button", name="Drop it").click()
    expect(page.get_by_test_id("data-list")).to_contain_text("dropped Which is 3?")
    page.set_viewport_size({"width": 390, "height": 844})
    assert not scrolls_sideways(page)
    page.set_viewport_size({"width": 1366, "height": 768})
    page.get_by_role("tab", name="Answer").click()
    assert "Which is" in answer(page, verdict=True)
