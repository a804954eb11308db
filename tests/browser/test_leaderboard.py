"""The static page that `seedui site` writes."""

from playwright.sync_api import expect

from seedui.analysis.summary import summarise
from seedui.report.leaderboard import leaderboard_files, write_leaderboard
from tests.browser.acts import scrolls_sideways, serious_faults
from tests.report.studies import answer


def test_the_table_sorts_fits_a_phone_and_asks_for_nothing_else(store, tmp_path, visit):
    items, chart = store.dataset.items, store.dataset[0].subset
    for name in ("ann", "bo", "cy"):
        answer(store, name, items, 0.6)
    answer(store, "ace", items, kind="model")
    answer(store, "specialist", [item for item in items if item.subset == chart], kind="model")
    answer(store, "specialist", [item for item in items if item.subset != chart], 0, kind="model")
    written = write_leaderboard(leaderboard_files(summarise(store.snapshot())), tmp_path / "site")
    page, asked = visit("about:blank", phone=True, color_scheme="dark"), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(written.as_uri())

    names = page.locator("tbody th")
    expect(names).to_have_text(["ace", "People", "specialist"])
    for title, order in (
        ("Overall", ["specialist", "People", "ace"]),
        (chart, ["ace", "specialist", "People"]),
        ("Name", ["ace", "People", "specialist"]),
    ):
        page.get_by_role("button", name=title).click()
        expect(names).to_have_text(order)
    assert asked == [written.as_uri()]
    assert not scrolls_sideways(page)
    assert serious_faults(page) == []
