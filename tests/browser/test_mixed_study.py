"""A mixed set, from the annotator's page to a release that someone else imports."""

import json
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.mixed_items import MIXED, write_mixed
from tests.model_server import ModelServer
from tests.server import PASSWORD
from tests.support import run_seedui, typed_item

SPARE = replace(typed_item("exact", "square", name="spare"), subset="typed")

# With this seed the spare item is the one left for practice, and the check is a typed one.
STUDY = """
items = 7
answers_per_item = 1
practice = 1
attention_checks = 1
shuffle_choices = false
seed = 4
"""

# Words that only one question has, with the annotator's answer to it and the model's.
ANSWERS = {
    "range costs": ("A", "B"),
    "one side more": ("A", "A"),
    "word fits": ("B", "A"),
    "Find": ("B", "A"),
    "outline": ("1500", "1500 mm"),
    "How many sides": ("2.05", "3"),
    "shape called": ("dodecagan", "12-gon"),
    "spare": ("circle", "square"),
}


def answers_to(text):
    return next(answers for words, answers in ANSWERS.items() if words in text)


def model_reply(call):
    text = "".join(part.get("text", "") for part in call.parts)
    return f"I looked closely.\nANSWER: {answers_to(text)[1]}"


def seedui(*arguments):
    result = run_seedui(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def take_part(page):
    question = page.get_by_test_id("question")

    def answer():
        expect(page.locator(".s-stage").locator("img, .s-no-image").first).to_be_visible()
        if "Find" in (text := question.text_content()):
            expect(question.locator(".katex").first).to_be_visible()
        check = re.search(r"please type “(\d+)”", text)
        page.keyboard.type(check[1] if check else answers_to(text)[0])
        page.keyboard.press("Enter")

    expect(page.get_by_text("Answer in the form")).to_be_visible()
    page.get_by_role("button", name="Start").click()
    answer()
    expect(page.locator(".s-verdict")).to_have_text("✗ Wrong. The answer is “square”.")
    page.keyboard.press("Enter")
    for answered in range(len(MIXED) + 1):
        expect(page.locator(".s-progress")).to_have_text(f"{answered} of 8")
        answer()
    expect(page.get_by_text("You have finished")).to_be_visible()


def open_compare(page):
    page.get_by_role("button", name="Sign in", exact=True).click()
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("tab", name="Compare").click()
    expect(page.get_by_test_id("compare-place")).to_be_visible()


def find(page, question_id):
    page.get_by_label("Find", exact=True).fill(question_id)
    expect(page.locator(".s-where")).to_contain_text(question_id)


def test_a_mixed_set_goes_from_a_study_to_an_export_that_imports_to_the_same_figures(serve, visit, tmp_path):
    data = write_mixed(tmp_path, SPARE)
    server = serve(data=data, study=STUDY)
    take_part(visit(server.url))
    assert [row["correct"] for row in server.human_rows(9) if row["phase"] == "check"] == ["1"]
    with ModelServer(model_reply) as model:
        seedui("eval", "--state", server.state, "--model", "m", "--api-url", model.url)

    page = visit(f"{server.url}/owner")
    open_compare(page)
    find(page, "several")
    expect(page.locator(".s-compare .s-stage img")).to_have_count(5)
    find(page, "number")
    page.get_by_test_id("compare-typed-answer").fill("1400")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("compare-typed-answer")).to_be_disabled()
    find(page, "name")
    page.get_by_role("button", name="Reveal the key").click()
    expect(page.get_by_test_id("compare-key")).to_have_text("The key is dodecagon or 12-gon.")
    footers = page.get_by_test_id("column").locator("footer")
    expect(footers).to_contain_text(["dodecagan ✗ 0.89 of a point", "12-gon ✓ Right"])

    page.get_by_role("tab", name="Audit").click()
    page.locator("form[data-action=find] input").fill("several")
    page.keyboard.press("Enter")
    expect(page.locator(".s-audit-image img")).to_have_count(5)
    expect(page.get_by_test_id("audit-desk").locator(".s-choice img")).to_have_count(4)

    ours = json.loads(seedui("report", "--state", server.state, "--format", "json"))
    assert ours["human"]["accuracy"] == pytest.approx((5 + 8 / 9) / 7)
    assert [each["accuracy"] for each in ours["models"]] == [5 / 8]
    seedui("export", tmp_path / "release", "--state", server.state)
    seedui("import", tmp_path / "release", "--state", tmp_path / "other", "--data", data)
    theirs = json.loads(seedui("report", "--state", tmp_path / "other", "--format", "json"))
    assert (theirs["human"], theirs["models"]) == (ours["human"], ours["models"])
