import json

from playwright.sync_api import expect

from seedui.items import open_dataset
from seedui.store import Store
from seedui.store.verdicts import add_verdict
from tests.support import add_answers, png


def test_no_page_calls_an_ungraded_answer_wrong_and_each_follows_its_verdict(serve, visit, tmp_path):
    (tmp_path / "map.png").write_bytes(png(1, (400, 300)))
    row = {"id": "city", "question": "Which city?", "answer": "Lima", "image": "map.png"}
    (tmp_path / "items.json").write_text(json.dumps([row]))
    server, dataset = serve(data=tmp_path / "items.json"), open_dataset(str(tmp_path / "items.json"))
    with Store(server.state, dataset) as store:
        add_answers(store, "m", {"city": "Cusco"}, "model")

    page = visit(server.owner_link)
    page.get_by_role("tab", name="Answer").click()
    panel = page.get_by_role("tabpanel").filter(visible=True)
    expect(page.get_by_test_id("question").first).to_have_text("Which city?")
    panel.locator(".s-typed input").fill("Peru's capital")
    page.keyboard.press("Enter")
    expect(panel).to_contain_text("Yours is not graded yet")
    expect(panel).to_contain_text("Cusco (not graded)")
    expect(page.get_by_test_id("accuracy")).to_contain_text("≥ 0")
    expect(panel.locator(".s-wrong, .s-right, .s-bad")).to_have_count(0)

    page.get_by_role("tab", name="Compare").click()
    expect(page.get_by_test_id("column")).to_contain_text(["Not graded yet", "Not graded yet"])
    page.get_by_role("tab", name="Results").click()
    expect(panel).to_contain_text("People scored at least 0.0%")
    expect(panel).to_contain_text("Grade them on the Audit tab")

    with Store(server.state, dataset) as store, store.write() as change:
        for text, right in (("Peru's capital", True), ("Cusco", False)):
            add_verdict(change, dataset[0], text, right, accepted=["Lima"])
    expect(panel).to_contain_text("Every row is scored with 2 verdicts by the authors")
    expect(panel).not_to_contain_text("≥")
    page.get_by_role("tab", name="Compare").click()
    expect(page.get_by_test_id("column")).to_contain_text(["✓ Right", "✗ Wrong"])
