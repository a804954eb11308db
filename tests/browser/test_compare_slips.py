from playwright.sync_api import expect

from tests.browser.acts import all_saved
from tests.browser.test_compare import open_compare
from tests.support import eventually


def test_a_double_click_confirms_once_and_find_takes_any_case_and_spacing(serve, visit):
    server = serve()
    page, sent = visit(server.url), []
    columns = open_compare(page)
    page.on("request", lambda request: request.url.endswith("/api/v1/answers") and sent.append(request))
    page.get_by_test_id("compare-choice").first.click()
    page.get_by_role("button", name="Confirm").dblclick()
    expect(columns.last).to_have_attribute("data-state", "answered")
    for typed, place in ((" Subset = CHART", "1 of 16"), ("ID = Sample-03 , sample-04 ", "1 of 2")):
        page.get_by_label("Find").fill(typed)
        expect(page.get_by_test_id("compare-place")).to_have_text(place)
    page.get_by_role("tab", name="Answer").click()
    all_saved(page)
    assert len(sent) == 1


def test_a_search_typed_while_the_page_opens_is_not_undone(serve, visit):
    page, held = visit(serve().url), []
    expect(page.get_by_test_id("item-image")).to_be_visible()

    def hold_until_typed(route):
        route.continue_() if "sample-07" in route.request.post_data else held.append(route)

    page.route("**/queue/join*", hold_until_typed)
    page.get_by_role("tab", name="Compare").click()
    eventually(lambda: page.title() and held)
    page.get_by_label("Find").fill("sample-07")
    expect(page.get_by_test_id("compare-place")).to_have_text("1 of 1")
    page.unroute("**/queue/join*")
    expect(page.get_by_test_id("column")).to_have_count(3)
    expect(page.get_by_test_id("compare-place")).to_have_text("1 of 1")
