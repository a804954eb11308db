"""From the demo to a running study and back, with no command."""

import shlex

from playwright.sync_api import expect

from tests.browser.acts import all_saved, answer, scrolls_sideways, serious_faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_study_is_planned_tried_rehearsed_launched_and_edited_on_the_page(serve, visit):
    server = serve()
    first_link = f"{server.url}/#owner={server.owner_secret}"
    page = visit(first_link)
    page.get_by_role("tab", name="Study").click()
    items, consent = page.get_by_label("Items", exact=True), page.get_by_role("textbox", name="Consent")
    expect(page.get_by_test_id("outlook")).to_contain_text("3 annotators")
    page.get_by_label("Or a budget").fill("60")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("plan")).to_contain_text("the best precision that 60 buys")
    expect(items).not_to_have_value("")
    items.fill("6")
    page.get_by_label("Items for each annotator").fill("6")
    consent.fill("**Agree** to <b>this</b>:\n\n- [our terms](https://example.org/terms)")
    with page.expect_response("**/study-form"):
        pass
    expect(consent).to_be_focused()
    page.get_by_text("Cohorts", exact=True).click()
    press(page, "Add a cohort")
    press(page, "Launch study")
    expect(page.get_by_test_id("study-form-status")).to_contain_text("Cohort's name: Fill it in")
    page.get_by_label("Cohort's name").fill("expert")
    page.get_by_test_id("study-form").get_by_role("checkbox", name="map").check()
    assert serious_faults(page) == []

    page.get_by_text("About the study", exact=True).click()
    page.get_by_label("Funding").fill("None")
    press(page, "Save without a study")
    expect(page.get_by_test_id("study-form-status")).to_contain_text("Saved")
    expect(page.get_by_label("Funding")).to_have_value("None")

    press(page, "Try it")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Open the trial as expert").click()
    trial = opened.value
    expect(trial.get_by_text("nothing here counts")).to_be_visible()
    expect(trial.locator(".s-prose strong")).to_have_text("Agree")
    expect(trial.locator(".s-prose")).to_contain_text("<b>this</b>")
    expect(trial.locator("li a")).to_have_attribute("href", "https://example.org/terms")
    press(trial, "I agree")
    press(trial, "Start")
    answer(trial)
    all_saved(trial)
    trial.close()
    page.keyboard.press("Escape")
    press(page, "Rehearse")
    expect(page.frame_locator(".s-rehearsal").get_by_role("heading").first).to_contain_text("Simulated")
    page.keyboard.press("Escape")

    press(page, "Remove")
    page.get_by_role("button", name="Launch study").dblclick()
    expect(page.get_by_label("Annotators' link")).to_have_value(f"{server.url}/")
    expect(page.get_by_test_id("unreachable")).to_contain_text("Nobody else")
    command = shlex.split(page.get_by_label("Command for your network").input_value())
    assert command[2:6] == ["--data", "sample", "--state", str(server.state)]
    expect(page.get_by_role("button", name="Invite", exact=True)).to_be_visible()
    page.wait_for_url("**/?owner*")

    annotator, late = visit(server.url), visit(server.url)
    for each in (annotator, late):
        press(each, "I agree")
    press(annotator, "Start")
    answer(annotator)
    assert len(server.human_rows(1)) == 1

    items.fill("9")
    page.goto("about:blank")
    page.goto(first_link)
    expect(items).to_have_value("9")
    expect(page.get_by_label("Who may join")).to_be_disabled()
    press(page, "Save changes")
    expect(page.locator(".s-card", has_text="All items")).to_contain_text("of 9 items")
    with page.expect_download() as saved:
        press(page, "Download study.toml")
    text = saved.value.path().read_text(encoding="utf-8").replace("items = 9", "items = 12")
    file = {"name": "study.toml", "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_test_id("study-upload").set_input_files(file)
    expect(items).to_have_value("12")
    page.set_viewport_size({"width": 390, "height": 844})
    assert not scrolls_sideways(page)

    server.owner_client().post("/api/v1/actions", json={"action": "closed"})
    press(late, "Start")
    expect(late.get_by_role("heading", name="The study has closed")).to_be_visible()
