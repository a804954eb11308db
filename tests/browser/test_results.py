import csv
import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from seedui.analysis.live import REFRESH_SECONDS
from seedui.analysis.summary import summarise
from seedui.report.formats import Format, render
from seedui.store import Store
from tests.durability.apps import Forked
from tests.report.studies import answer
from tests.server import PASSWORD, Person
from tests.support import eventually, make_dataset

NAME = "<b>Ann</b> $5 - $9"
TICK_BY_HAND = """(period) => {
    const timers = [], start = setInterval;
    window.setInterval = (run, delay) => (delay === period ? -timers.push(run) : start(run, delay));
    window.tick = () => timers.forEach((run) => run());
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Forked(tmp_path_factory.mktemp("results")) as started:
        yield started
    assert "Traceback" not in started.output, started.output


def open_results(page):
    page.get_by_role("tab", name="Results").click()
    expect(page.locator("#results-overview h2").first).to_be_visible()
    return page.locator("#results-overview")


def test_results_follow_the_answers_and_lead_to_the_log_and_to_compare(server, visit):
    page = visit(server.owner_link)
    overview = open_results(page)
    expect(overview).to_contain_text("No answer by a person counts yet")

    with server.client() as client:
        Person(client, NAME).work(12)
        Person(client, "Bob").work(12, lambda item: "B")
    rows = server.human_rows(24)
    share = sum(row["correct"] == "1" for row in rows) / 24
    expect(overview.locator(".s-results-verdict")).to_contain_text(
        re.compile(rf"People scored {share:.1%} .* 24 answers by 2 annotators")
    )
    expect(overview.get_by_role("button", name=NAME)).to_be_hidden()
    overview.get_by_text("Each person", exact=True).click()
    expect(overview.get_by_role("button", name=NAME)).to_be_visible()
    expect(overview.locator("[data-plot=accuracy] .r-interval").first).to_be_attached()
    expect(page.locator("#results-details tbody tr").last).to_contain_text("hidden")

    page.get_by_label("Break down by").click()
    page.get_by_role("option", name="subtype").click()
    expect(page.locator("#results-table")).to_contain_text("by subtype")
    overview.get_by_role("button", name="Table as Markdown").click()
    expect(page.get_by_role("dialog").get_by_role("textbox")).to_have_value(re.compile("by subtype"))
    page.keyboard.press("Escape")
    page.get_by_label("Overall is").click()
    page.get_by_role("option", name="the mean over subsets").click()
    expect(page.locator("#results-table")).to_contain_text("Overall is the mean over subsets")

    page.get_by_role("button", name="Download responses.csv").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download everything").click()
    saved = csv.DictReader(Path(download.value.path()).read_text(encoding="utf-8-sig").splitlines(True))
    assert [row["excluded"] for row in saved if row["responder_kind"] == "human"] == ["false"] * 24

    page.set_viewport_size({"width": 700, "height": 768})
    (rows := page.locator("#results-table .r-rows")).evaluate("(rows) => rows.scrollTo(40, 0)")
    with server.client() as client:
        Person(client, "Late").work(1)
    expect(overview.get_by_role("button", name="Late", exact=True)).to_be_visible(timeout=60_000)
    expect(overview.locator("details[open]")).to_have_count(1)
    expect(rows).to_have_js_property("scrollLeft", 40)

    page.locator("#results-table [data-compare*=subtype]").first.click()
    expect(page.get_by_role("tab", name="Compare")).to_have_attribute("aria-selected", "true")
    expect(page.get_by_label("Find")).to_have_value(re.compile("^subtype=."))


def test_a_signed_in_owner_copies_and_downloads_the_report_and_only_the_release_is_a_look(serve, visit):
    server = serve(SEEDUI_PASSWORD=PASSWORD)
    with server.client() as client:
        Person(client, "Cy").work(6)
    page = visit(server.url, permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Owner sign-in").click()
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    overview = open_results(page)
    expect(page.locator("#results-table")).to_contain_text("People")

    for name, start in (
        ("Table as LaTeX", "% Needs"),
        ("Table as Markdown", "Accuracy"),
        ("Methods", r"People\. \d+ annot"),
    ):
        overview.get_by_role("button", name=name).click()
        dialog = page.get_by_role("dialog")
        dialog.get_by_role("button", name="Copy").click()
        expect(dialog.get_by_role("status")).to_have_text("Copied.")
        assert re.match(start, page.evaluate("navigator.clipboard.readText()"))
        dialog.get_by_role("button", name="Close").click()

    def saved(name):
        with page.expect_download(timeout=60_000) as download:
            page.get_by_role("button", name=name, exact=True).click()
        return Path(download.value.path())

    assert json.loads(saved("JSON").read_bytes())["human"]["answers"] >= 6
    assert "<h1>Human baseline for" in saved("Report as HTML").read_text(encoding="utf-8")
    held = []
    page.route("**/report-latex.zip", lambda route: held.append(route))
    page.get_by_role("button", name="LaTeX with figures").dblclick()
    expect(notice := page.get_by_text("Preparing report-latex.zip")).to_be_visible()
    eventually(lambda: page.evaluate("0") or held)
    with page.expect_download(timeout=60_000) as download:
        held[0].continue_()
    assert {"report.tex", "figures/accuracy.pdf"} <= set(zipfile.ZipFile(download.value.path()).namelist())
    expect(notice).to_have_count(0)
    assert len(held) == 1
    expect(page.get_by_test_id("looked")).to_have_count(0)
    overview.get_by_role("button", name="Anonymised release").click()
    expect(page.get_by_role("dialog")).to_contain_text("The release holds the keys")
    assert "responses.csv" in zipfile.ZipFile(saved("Download everything")).namelist()
    expect(page.get_by_test_id("looked")).to_be_visible()


def test_a_visitor_on_a_phone_sees_totals_and_their_own_row_alone(server, visit):
    with server.client() as client:
        Person(client, "Somebody Else").work(2)
        visitor = Person(client, "Visitor")
        visitor.work(3)
    page = visit(visitor.link, phone=True)
    overview = open_results(page)
    overview.get_by_text("You", exact=True).click()
    expect(overview.get_by_role("button", name="Visitor")).to_be_visible()
    expect(page.locator("#results-details")).to_contain_text("Someone")
    assert "Somebody Else" not in page.content()
    expect(page.get_by_role("button", name="Download responses.csv")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_printing_clips_no_column(tmp_path, visit):
    page = visit("about:blank", viewport={"width": 700, "height": 1000})
    for subsets in (7, 12, 30):
        made = make_dataset(180)
        items = [replace(item, subset=f"Electromagnetism {n // 6 % subsets}") for n, item in enumerate(made)]
        with Store(tmp_path / str(subsets), replace(made, items=tuple(items))) as store:
            for name, kind in (("a", "human"), ("b", "human"), ("Qwen/Qwen2.5-VL-72B-Instruct", "model")):
                answer(store, name, items, 0.95, kind=kind)
            page.set_content(render(summarise(store.snapshot()), Format.HTML))
        past_the_edge = (
            "[...document.querySelectorAll('td')].some((cell) => cell.getBoundingClientRect().right > 700)"
        )
        page.emulate_media(media="screen")
        assert page.evaluate(past_the_edge)
        page.emulate_media(media="print")
        assert not page.evaluate(past_the_edge)


def test_results_refresh_only_while_they_are_the_open_tab(server, visit):
    page, events = visit("about:blank"), []
    page.add_init_script(f"({TICK_BY_HAND})({REFRESH_SECONDS * 1000})")
    page.on("request", lambda sent: "/queue/join" in sent.url and events.append(sent.post_data_json))
    page.goto(server.url)
    overview = open_results(page)

    def refreshes():
        return sum(event["fn_index"] == drawing for event in events)

    drawing = events[-1]["fn_index"]
    page.get_by_role("tab", name="Answer").click()
    expect(overview).to_be_hidden()
    page.evaluate("tick()")
    # Events go out in order, so a refresh would be sent before the one that draws Compare.
    page.get_by_role("tab", name="Compare").click()
    expect(page.get_by_test_id("compare-place")).to_have_text("1 of 48")
    assert refreshes() == 1

    open_results(page)
    eventually(lambda: page.evaluate("tick()") or refreshes() > 2)
