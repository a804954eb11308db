import csv
import json
import re

from playwright.sync_api import expect

from seedui.items import open_dataset
from seedui.results import import_results
from seedui.store import Store
from tests.support import png

MARKUP = "<img src=x onerror=alert(1)> \"13\" 'or' $x$"
ANSWERS = ["twelve", "Twelve", "twelve.", "12 people", "12 people", MARKUP, "12"]


def test_the_owner_accepts_a_wrong_answer_for_everyone_without_seeing_who_gave_it(serve, visit, tmp_path):
    (tmp_path / "queue.png").write_bytes(png(1, (400, 300)))
    questions = {"city": ("Which city?", "Lima"), "count": ("How many wait?", "12")}
    rows = [
        {"id": name, "question": question, "answer": key, "scorer": "relaxed", "image": "queue.png"}
        for name, (question, key) in questions.items()
    ]
    (tmp_path / "items.json").write_text(json.dumps(rows))
    server = serve(data=tmp_path / "items.json")

    def add(*answers):
        with (tmp_path / "answers.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("responder", "responder_kind", "question_id", "text"), *answers])
        with Store(server.state, open_dataset(str(tmp_path / "items.json"))) as store:
            import_results(store, [tmp_path / "answers.csv"])

    people = [(f"Giver {n}", "human", "count", text) for n, text in enumerate(ANSWERS)]
    add(*people, ("Giver 0", "human", "city", "Lima"), ("Giver X", "model", "count", "twelve"))

    page = visit(server.owner_link)
    desk, answers = (
        page.get_by_test_id("audit-desk"),
        page.get_by_test_id("typed-answers").get_by_role("button"),
    )
    page.get_by_role("tab", name="Audit").click()
    expect(desk).to_contain_text("How many wait?")
    assert not re.search("twelve|By doubt", desk.inner_html())
    page.keyboard.press("Enter")
    expect(answers).to_contain_text(["12", "twelve", "12 people", MARKUP])
    expect(answers.nth(1)).to_contain_text("4 times")
    assert "Giver" not in desk.inner_html()
    page.keyboard.press("1")
    answers.nth(2).click()
    page.get_by_role("button", name="Accept for everyone").click()
    expect(desk).to_contain_text("count: “12 people” and “twelve” accepted too.")

    page.get_by_role("tab", name="Results").click()
    scores = page.get_by_role("table").filter(
        has=page.get_by_role("columnheader", name="Corrected", exact=True)
    )
    expect(scores).to_contain_text(re.compile(r"25\.0%\s*87\.5%.*Giver X\s*0\.0%\s*100\.0%", re.S))

    add(("Giver Y", "model", "count", "a dozen"))
    page.get_by_role("tab", name="Audit").click()
    expect(answers.last).to_contain_text(re.compile(r"a dozen\s*new"))
    expect(answers.and_(page.locator("[aria-pressed=true]"))).to_have_count(3)
    page.keyboard.press("k")
    expect(desk).to_contain_text("Which city?")
    page.get_by_role("button", name="Download errata.csv").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download everything").click()
    [ruling] = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert json.loads(ruling["accepted_answers"]) == ["12", "12 people", "twelve"]
