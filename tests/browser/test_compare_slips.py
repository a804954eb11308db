from playwright.sync_api import expect

from tests.browser.acts import all_saved
from tests.browser.test_compare import NOTE_WHAT_IS_DRAWN, open_compare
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


def test_a_reply_that_is_drawn_after_a_later_one_is_put_right(serve, visit):
    page, held = visit(serve().url), []
    open_compare(page)

    def hold_the_step(route):
        """The server takes it at once, and the page hears of it late."""
        is_step = '"next"' in route.request.post_data
        held.append((route, route.fetch())) if is_step else route.continue_()

    page.route("**/queue/join*", hold_the_step)
    page.get_by_role("button", name="Next item").click()
    eventually(lambda: page.title() and held)
    page.get_by_label("Find").fill("sample-07")
    expect(page.get_by_test_id("compare-place")).to_have_text("1 of 1")
    page.evaluate(NOTE_WHAT_IS_DRAWN)
    ((route, response),) = held
    route.fulfill(response=response)
    page.wait_for_function("drawn.has('2 of 48')")
    expect(page.get_by_test_id("compare-place")).to_have_text("1 of 1", timeout=10_000)
