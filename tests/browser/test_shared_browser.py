"""Several people at one browser."""

from collections import Counter

from playwright.sync_api import expect

from tests.browser.acts import all_saved, answer, give_name
from tests.server import Person
from tests.support import eventually


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def new_tab(page, url):
    tab = page.context.new_page()
    tab.goto(url)
    return tab


def start(page, name):
    page.get_by_label("Your name").fill(name)
    press(page, "Start")
    return page


def expect_answers(server, **wanted):
    eventually(lambda: Counter(row["responder"] for row in server.human_rows(1)) == wanted, 10)


def test_a_studys_tab_keeps_its_person_and_a_name_resumes_but_erases_nothing(serve, visit):
    server = serve(study="items_per_annotator = 9\nanswers_per_item = 5")
    ada = start(visit(server.url), "Ada")
    answer(ada)
    all_saved(ada)
    ada.route("**/answers", lambda route: route.abort())
    answer(ada)
    bo = new_tab(ada, server.url)
    press(bo, "Start as someone else")
    answer(start(bo, "Bo"))
    ada.unroute("**/answers")
    expect(ada.get_by_text("2 of 9")).to_be_visible()
    answer(ada)
    cy = new_tab(ada, Person(server.client(), "Cy").link)
    answer(cy)
    ada.reload()
    answer(ada)
    expect_answers(server, Ada=4, Bo=1, Cy=1)

    def withdraw(page):
        press(page, "Help or withdraw")
        page.get_by_text("Withdraw", exact=True).click()
        press(page, "Erase my answers")

    withdraw(ada)
    expect_answers(server, Bo=1, Cy=1)
    ada.reload()
    start(ada, "bo")
    expect(ada.get_by_role("alert")).to_contain_text("already taken part in this browser as Bo")
    press(ada, "That was me")
    answer(ada)
    withdraw(ada)
    expect(ada.get_by_role("dialog")).to_contain_text("The researcher now sees your request")
    expect_answers(server, Bo=2, Cy=1)

    press(bo, "Not you?")
    press(bo, "Start as someone else")
    answer(start(bo, "Di"))
    owner = visit(server.owner_link)
    expect(owner.get_by_test_id("shared-browsers")).to_contain_text("2 of those who joined")
    press(owner, "Erase")
    owner.get_by_role("dialog").get_by_role("button", name="Erase").click()
    expect_answers(server, Cy=1, Di=1)


def test_a_demos_tab_keeps_its_person_on_compare_and_leaving_asks_first(serve, visit):
    server = serve()
    ada = visit(server.url)
    expect(ada.get_by_test_id("item-image")).to_be_visible()
    bo = new_tab(ada, server.url)
    expect(bo.get_by_test_id("item-image")).to_be_visible()
    answer(give_name(ada, "Ada"), verdict=True)
    press(bo, "Not Ada?")
    expect(bo.get_by_label("Your own link")).to_have_value(ada.evaluate("seedui.identity.link"))
    press(bo, "Start as someone else")
    answer(give_name(bo, "Bo"), verdict=True)

    ada.reload()
    expect(ada.get_by_role("button", name="Not Ada?")).to_be_visible()
    ada.get_by_role("tab", name="Compare").click()
    ada.get_by_label("Find").fill(unanswered := first_unanswered(server))
    expect(ada.locator(".s-where")).to_contain_text(unanswered)
    ada.get_by_test_id("compare-choice").first.click()
    press(ada, "Confirm")
    expect_answers(server, Ada=2, Bo=1)

    press(bo, "Not Bo?")
    press(bo, "Start as someone else")
    press(bo, "Add your name")
    bo.get_by_role("textbox", name="Your name").fill("Ada")
    press(bo, "Save")
    press(bo, "That was me")
    expect(bo.get_by_text("2 of 48")).to_be_visible()


def first_unanswered(server):
    return min({"sample-01", "sample-02", "sample-03"} - {row["question_id"] for row in server.human_rows(2)})
