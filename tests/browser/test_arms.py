"""One study with screening, cohorts, arms and confidence, as its annotators and its owner see it."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from scripts.simulate_annotators import Crowd, keys_of, simulate
from seedui import load_items
from tests.browser.acts import all_saved, scrolls_sideways, serious_faults
from tests.durability.apps import Forked
from tests.server import Person
from tests.support import eventually, read_log

LIMIT = 100
STUDY = f"""
items = 6
items_per_annotator = 3
confidence = true
[screening]
items = 1
min_right = 1
[[background]]
question = "Do you see colours?"
choices = ["Yes", "Mostly", "No"]
turn_away = ["No"]
[[cohorts]]
name = "expert"
[[cohorts]]
name = "crowd"
answers_per_item = 1
[[arms]]
name = "plain"
[[arms]]
name = "rushed"
time_limit = {LIMIT}
model_hint = "SmolVLM-500M (recorded)"
instructions = "Be quick."
"""
KEYS = keys_of(load_items("sample"))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Forked(tmp_path_factory.mktemp("arms"), study=STUDY) as started:
        started.links = dict(eventually(lambda: re.findall(r"Link for (\w+): (\S+)", started.output)))
        yield started
    assert "Traceback" not in started.output, started.output


def rushed_person(server):
    """Of any two who join in turn, one is drawn into each arm."""
    code = server.links["expert"].partition("=")[2]
    two = [Person(server.client(), cohort_link=code, background={"Do you see colours?": "Yes"}) for _ in "12"]
    return next(each for each in two if "conditions" in each.next())


def test_a_rushed_annotator_is_tested_briefed_timed_and_asked_how_sure(server, visit):
    person = rushed_person(server)
    tested = person.next()["items"][0]
    page = visit("about:blank")
    page.clock.install()
    page.goto(person.link)
    clock, verdict = page.get_by_test_id("countdown"), page.locator(".s-verdict")
    expect(page.get_by_text("Entry test")).to_be_visible()
    expect(page.get_by_test_id("item-image")).to_be_visible()
    expect(clock).to_be_hidden()
    right = tested["choices"].index(KEYS[tested["question"], frozenset(tested["choices"])])
    for key in ("abcd"[right], "Enter", "5"):
        page.keyboard.press(key)

    expect(page.get_by_text("Be quick.")).to_be_visible()
    page.get_by_role("button", name="Begin").click()
    expect(page.get_by_test_id("hint")).to_contain_text("An AI model answered")
    expect(clock).to_have_text(re.compile(r"^[89]\d s"))
    page.clock.fast_forward(50_000)
    page.reload()
    expect(clock).to_have_text(re.compile(r"^[34]\d s"))
    page.clock.fast_forward(50_000)
    expect(verdict).to_contain_text("Time is up")
    expect(page.get_by_role("button", name="Next")).to_be_enabled()
    all_saved(page)
    expect(page.get_by_text("1 of 3")).to_be_visible()
    assert serious_faults(page) == []

    page.clock.fast_forward(2000)
    page.keyboard.press("Enter")
    expect(clock).to_have_text(re.compile(r"^[89]\d s"))
    for key in ("b", "Enter"):
        page.keyboard.press(key)
    expect(verdict).to_contain_text("How sure")
    assert serious_faults(page) == []
    # Rating takes none of the item's time.
    page.clock.fast_forward(LIMIT * 1000)
    page.keyboard.press("4")
    rows = server.human_rows(3)
    assert [(row["phase"], row["status"], row["confidence"], bool(row["shown_hint"])) for row in rows] == [
        ("screening", "answered", "5", False),
        ("main", "timeout", "", True),
        ("main", "answered", "4", True),
    ]
    assert rows[2]["choice"] == rows[2]["shown_order"][1]
    assert float(rows[1]["seconds"]) == LIMIT > float(rows[2]["seconds"]) >= 1


def test_the_plain_link_and_an_unwanted_answer_each_end_on_a_clear_page(server, visit):
    expect(visit(server.url).get_by_text("a link for each group")).to_be_visible()
    page = visit(server.links["crowd"], phone=True)
    expect(page.get_by_text("decides whether you can take part")).to_be_visible()
    page.get_by_label("Do you see colours?").select_option("No")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("not a match for you")).to_be_visible()
    page.reload()
    expect(page.get_by_text("not a match for you")).to_be_visible()
    assert not scrolls_sideways(page)


def test_simulated_annotators_fill_a_cohort_and_the_owner_sees_each_group(server, visit):
    rehearsal = simulate(server.links["crowd"], Crowd(people=20, keys=KEYS, accuracy=0.95))
    # Playwright has this thread's event loop.
    with ThreadPoolExecutor() as thread:
        outcome = thread.submit(asyncio.run, rehearsal).result()
    assert outcome.turned_away
    rows = eventually(lambda: [row for row in read_log(server.state) if row["cohort"] == "crowd"])
    assert {row["simulated"] for row in rows} == {"true"}
    page = visit(server.owner_link)
    for group in ("crowd, plain", "crowd, rushed"):
        expect(page.locator(".s-card", has_text=group)).to_contain_text("6 of 6 answers")
    expect(page.get_by_test_id("annotators")).to_contain_text("turned away")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download background answers").click()
    assert "Do you see colours?" in download.value.path().read_text("utf-8")
    expect(page.get_by_role("textbox", name="Link for expert")).to_have_value(server.links["expert"])
