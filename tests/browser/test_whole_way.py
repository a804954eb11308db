"""From an empty state folder to the paper's table, with no command."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.acts import answer
from tests.browser.test_data import upload
from tests.browser.test_launch import press
from tests.browser.test_space import SPACE
from tests.server import PASSWORD
from tests.web.test_data import TABLE, ZIP, zipped


def take_part(page, answers):
    press(page, "I agree")
    press(page, "Start")
    for _ in range(answers):
        answer(page)
    expect(page.locator("[data-testid=save-state][data-state=saved]")).to_be_attached()
    return page


@pytest.mark.parametrize("on_space", [False, True], ids=["own computer", "wiped Space"])
def test_a_zip_becomes_a_study_and_its_answers_the_main_table(serve, visit, tmp_path, on_space):
    if on_space:
        space = {**SPACE, "SEEDUI_BACKUP": str(tmp_path / "bucket"), "SEEDUI_PASSWORD": PASSWORD}
        server = serve("--host", "127.0.0.1", **space)
        owner = visit(server.url)
        press(owner, "Owner sign-in")
        owner.get_by_label("Password").fill(PASSWORD)
        owner.keyboard.press("Enter")
    else:
        server = serve()
        owner = visit(server.owner_link)
    with server.client() as visitor:
        assert visitor.post("/gradio_api/upload", files={"files": ZIP["probe.zip"]}).status_code == 403
    owner.get_by_role("tab", name="Data").click()
    upload(owner, {"q.zip": zipped({"q.csv": TABLE, "../0.png": b""})})
    expect(owner.get_by_test_id("candidate")).to_contain_text("leads outside the zip")
    upload(owner, ZIP)
    with owner.expect_navigation():
        press(owner, "Use these questions")
    owner.get_by_role("tab", name="Study").click()
    press(owner, "Launch study")
    expect(owner.get_by_label("Annotators' link")).to_have_value(f"{server.url}/")

    first = take_part(visit(server.url), 2)
    if on_space:
        server.kill()
        shutil.rmtree(server.state)
        server.start()
        owner.reload()
        first.reload()
    for _ in range(4):
        answer(first)
    expect(first.get_by_test_id("completion-code")).to_be_visible()
    press(owner, "Invite")
    owner.get_by_role("dialog").get_by_role("textbox").fill("An expert")
    owner.get_by_role("dialog").get_by_role("button", name="Invite").click()
    press(owner, "Link")
    take_part(visit(owner.get_by_role("dialog").get_by_role("textbox").input_value()), 6)
    owner.keyboard.press("Escape")
    expect(owner.get_by_test_id("annotators")).to_contain_text("An expert")

    owner.get_by_role("tab", name="Results").click()
    rows = server.human_rows(12)
    table = owner.locator(".r-main").first
    expect(table).to_contain_text("on probe")
    expect(table).to_contain_text("by 2 annotators")
    expect(table.get_by_role("row", name="Answers")).to_contain_text("12")
    right = sum(row["choice"] == "AB"[int(row["question_id"][1]) % 2] for row in rows)
    expect(table.get_by_role("row", name="People")).to_contain_text(f"{100 * right / 12:.1f}")
