import re

import pytest
from playwright.sync_api import expect

from seedui import load_items
from tests.browser.acts import give_name
from tests.server import Person

COMMENT = "<img src=x onerror=alert(1)> look at the axis"


@pytest.fixture(scope="module")
def items():
    return {item.question: item for item in load_items("sample")}


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def test_flag_leads_to_a_ruling_and_a_corrected_score_that_undo_takes_back(serve, visit, items):
    server = serve()
    with server.client() as client:
        person = Person(client, "Ann")
        person.work(3, lambda shown: items[shown["question"]].key)
        item = items[person.next()["items"][0]["question"]]
    rival = next(letter for letter in item.letters if letter not in item.accepted)

    annotator = visit(person.link)
    expect(annotator.get_by_test_id("item-image")).to_be_visible()
    annotator.keyboard.press(rival)
    annotator.keyboard.press("Enter")
    expect(annotator.get_by_text(f"The answer is {item.key}")).to_be_visible()
    annotator.keyboard.press("f")
    annotator.get_by_label("Comment").fill(COMMENT)
    with annotator.expect_response("**/api/v1/flags"):
        annotator.get_by_role("button", name="The key is wrong").click()
    annotator.close()

    page = visit(server.owner_link)
    desk = page.get_by_test_id("audit-desk")
    open_tab(page, "Audit")
    expect(desk).to_contain_text(item.question)
    assert not re.search("suggested|look at the axis|Keep|1 person", desk.inner_html())
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("evidence")).to_contain_text(f"wrong key Ann: {COMMENT}")
    page.keyboard.press(rival)
    page.keyboard.press("r")
    page.keyboard.type("a key, bad")
    page.keyboard.press("Enter")
    expect(desk).to_contain_text(f"{item.question_id}: key changed to {rival}")
    expect(desk).not_to_contain_text(item.question)

    open_tab(page, "Results")
    scores = page.get_by_role("table").filter(has=page.get_by_role("columnheader", name="Original keys"))
    expect(scores).to_contain_text(re.compile(r"100\.0\s*75\.0"))

    open_tab(page, "Audit")
    # Opening the tab draws the desk again, without the note.
    expect(desk).not_to_contain_text("key changed to")
    desk.get_by_role("button", name="Ruled on").click()
    expect(page.get_by_test_id("ruling")).to_contain_text("a key, bad")
    page.keyboard.press("u")
    expect(desk).to_contain_text("is undone")
    open_tab(page, "Results")
    expect(scores).to_have_count(0)
    expect(page.get_by_role("tabpanel").filter(visible=True)).to_contain_text("75.0%")


def test_owner_reviews_a_sample_shares_errata_and_plans(serve, visit, items, tmp_path):
    server = serve()
    page = visit(server.owner_link)
    desk, rate = page.get_by_test_id("audit-desk"), page.get_by_test_id("key-error-rate")
    open_tab(page, "Audit")
    expect(page.get_by_label("Sample size")).to_have_value("12")
    page.get_by_label("Sample size").fill("2")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("can't shrink or be drawn again")
    page.get_by_role("button", name="Draw it").click()
    looked = []
    for key, reviewed in (("x", "0 of 2"), ("k", "1 of 2")):
        expect(rate).to_contain_text(f"{reviewed} items reviewed")
        looked.append(items[desk.get_by_role("heading").inner_text()])
        page.keyboard.press("Enter")
        expect(page.get_by_label("Reason")).to_have_value("")
        page.get_by_label("Reason").fill("because")
        page.get_by_label("Ruled by").fill("Ada")
        page.keyboard.press("Escape")
        page.keyboard.press(key)
    expect(rate).to_contain_text("1 had a faulty key: 50.0%")

    page.get_by_role("button", name="Download errata.csv").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download everything").click()
    text = download.value.path().read_text(encoding="utf-8")
    assert f"{looked[0].question_id},{looked[0].key},drop,,Ada" in text
    other = next(item for item in items.values() if item not in looked)
    (tmp_path / "theirs.csv").write_text(f"{text}{other.question_id},,drop,,,,,\n", encoding="utf-8")
    page.get_by_role("button", name="Import errata").click()
    page.get_by_role("tabpanel").filter(visible=True).locator("[type=file]").set_input_files(
        tmp_path / "theirs.csv"
    )
    expect(page.get_by_test_id("errata-outcome")).to_contain_text("Rulings added: 1. Already here: 2.")

    # The looks were made with no name, and stay with the person who then gives one.
    open_tab(page, "Answer")
    give_name(page, "Ada")
    with server.client() as client:
        ada = Person(client)
        ada.headers["authorization"] = f"Bearer {page.evaluate('seedui.identity.token')}"
        ada.work()
    rows = server.human_rows(len(items) - 2)  # The two dropped items are asked no more.
    assisted = {row["question_id"] for row in rows if row["assisted"] == "true"}
    assert assisted == {looked[1].question_id}

    open_tab(page, "Study")
    page.get_by_label("Precision").fill("15")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("plan")).to_contain_text("To know people's accuracy to ±15 points, recruit")
    page.get_by_label("Precision").fill("1")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("plan")).to_contain_text("No study of the 48 items")


def test_owner_follows_the_second_round_and_is_warned_of_a_trap(serve, visit, items):
    study = "items = 6\nanswers_per_item = 2\nfollow_up_answers = 12\nshuffle_choices = false"
    server = serve(study=study)
    with server.client() as client:
        first = Person(client)
        fooling = items[first.next()["items"][0]["question"]]
        rival = next(letter for letter in fooling.letters if letter not in fooling.accepted)

        def choose(shown):
            return rival if shown["question"] == fooling.question else items[shown["question"]].key

        for person in (first, Person(client), Person(client)):
            person.work(choose=choose)

    page = visit(server.owner_link)
    open_tab(page, "Study")
    expect(page.get_by_test_id("follow-up")).to_contain_text("6 of 12 answers")
    open_tab(page, "Audit")
    expect(page.get_by_test_id("audit-desk")).to_contain_text(fooling.question)
    expect(page.get_by_test_id("trap")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("trap")).to_contain_text("can't tell a wrong key from a trap")
