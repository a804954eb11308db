from playwright.sync_api import expect

from tests.browser.acts import all_saved
from tests.browser.test_compare import open_compare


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
