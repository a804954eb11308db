from contextlib import closing
from urllib.parse import urlencode

from playwright.sync_api import expect

from seedui.study.prolific.client import Account, ProlificClient
from seedui.study.prolific.draft import draft
from seedui.study.settings import parse_study
from tests.browser.acts import all_saved, answer, scrolls_sideways, serious_faults
from tests.prolific_server import TOKEN, ProlificServer

STUDY = """
access = "prolific"
items = 2
answers_per_item = 1
consent = "May we record your answers?"
completion_code = "PAID"
[prolific]
reward = 1.0
screened_out_code = "SHORT"
declined_code = "NO"
no_work_code = "FULL"
[[background]]
question = "Can you see colours?"
choices = ["Yes", "No"]
turn_away = ["No"]
"""


def test_each_way_out_of_a_study_leads_back_to_prolific(serve, visit):
    with ProlificServer() as prolific:
        server = serve(study=STUDY, **prolific.environment)
        with closing(ProlificClient(Account(TOKEN, prolific.url))) as api:
            body = draft(parse_study(STUDY, "study.toml"), 2, server.url) | {"total_available_places": 9}
            study_id = api.create_draft(body).id
        prolific.publish(study_id)

        def arrive(**options):
            link = prolific.take_place(study_id)
            return visit(f"{server.url}/?{urlencode(link)}", **options), link["SESSION_ID"]

        def start(page, sees_colours):
            page.get_by_role("button", name="I agree").click()
            page.get_by_label("Can you see colours?").select_option(sees_colours)
            page.get_by_role("button", name="Start").click()

        def is_told(page, text, code=None):
            expect(page.get_by_text(text)).to_be_visible()
            ways_back = page.locator("a[href^='https://app.prolific.com/submissions/complete']")
            assert [each.get_attribute("href").partition("?cc=")[2] for each in ways_back.all()] == (
                [code] if code else []
            )
            assert "close this page" not in page.locator("main").inner_text()
            assert not scrolls_sideways(page)

        is_told(visit(f"{server.url}/?PROLIFIC_PID=made-up&SESSION_ID=x"), "does not know this link")
        page, _ = arrive(phone=True, color_scheme="dark")
        page.get_by_role("button", name="No, thanks").click()
        is_told(page, "return your submission", "NO")
        assert serious_faults(page) == []
        page.reload()
        start(page, "No")
        is_told(page, "You are still paid", "SHORT")

        late, researcher = arrive()[0], server.owner_client()
        expect(late.get_by_role("button", name="I agree")).to_be_visible()
        researcher.post("/api/v1/actions", json={"action": "closed"}).raise_for_status()
        start(late, "Yes")
        is_told(late, "return your submission", "FULL")
        researcher.post("/api/v1/actions", json={"action": "open"}).raise_for_status()

        leaver, leavers_submission = arrive()
        start(leaver, "Yes")
        answer(leaver)
        all_saved(leaver)
        replacement, submission = arrive()
        is_told(replacement, "If you would rather not wait", "FULL")
        leaver.get_by_role("button", name="Help or withdraw").click()
        leaver.get_by_text("Withdraw", exact=True).click()
        leaver.get_by_role("button", name="Erase my answers").click()
        is_told(leaver, "about pay for your time")
        leaver.reload()
        is_told(leaver, "about pay for your time")
        prolific.set_status(leavers_submission, "RETURNED")

        replacement.reload()
        start(replacement, "Yes")
        for _ in range(2):
            answer(replacement)
        is_told(replacement, "You have finished", "PAID")
        prolific.enter_code(submission, "PAID")
        is_told(arrive()[0], "return your submission", "FULL")

        owner = visit(server.owner_link)
        expect(owner.get_by_test_id("prolific")).to_contain_text("Withdrew here", timeout=40_000)
        with owner.expect_download() as download:
            owner.get_by_role("button", name="Download the bonus list").click()
        assert download.value.suggested_filename == "bonuses.txt"
        assert TOKEN not in owner.content() + server.output
