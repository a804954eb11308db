"""The link that the app prints makes a browser the owner's, and nothing else does."""

from playwright.sync_api import expect

from tests.browser.acts import answer


def test_the_link_signs_in_over_a_restart_and_is_of_no_use_after_signing_out(serve, visit):
    server = serve()
    page = visit(server.url)
    models, way_in = page.get_by_role("tab", name="Models"), page.get_by_test_id("way-in")
    expect(way_in).to_contain_text("Models tab and more: open the owner's link")
    expect(models).to_have_count(0)
    token = server.owner_secret
    link = f"{server.url}/#owner={token}"
    page.goto(link)
    expect(models).to_be_visible()
    assert page.url == f"{server.url}/"
    answer(page, verdict=True)
    page.get_by_role("button", name="Help").click()
    own_link = page.get_by_label("Your own link").input_value()
    assert token not in own_link + page.evaluate("JSON.stringify([localStorage, sessionStorage])")

    context = page.context
    page.close()
    server.stop()
    server.start()
    page, other = context.new_page(), context.new_page()
    for each in (page, other):
        each.goto(server.url)
        expect(each.get_by_role("tab", name="Models")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("dialog").get_by_role("button", name="Sign out").click()
    for each in (page, other):
        expect(each.get_by_test_id("way-in")).to_be_visible()
        expect(each.get_by_role("tab", name="Models")).to_have_count(0)
    other.close()
    page.goto("about:blank")
    page.goto(link)
    expect(page.get_by_role("dialog")).to_contain_text("from before a sign-out")
    expect(page.get_by_test_id("way-in")).to_be_visible()
    assert server.owner_secret != token
    page.goto(server.owner_link)
    expect(page.get_by_role("tab", name="Models")).to_be_visible()
