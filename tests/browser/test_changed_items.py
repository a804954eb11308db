"""With annotators at work, one question is reworded, one dropped and one image replaced."""

import json
import shutil

from playwright.sync_api import expect

from tests.browser.acts import all_saved, answer
from tests.server import Person
from tests.support import png, run_seedui, write_items

STUDY = "items = 9\nanswers_per_item = 2\nitems_per_annotator = 9\ncompletion_code = 'C0DE'"


def report(state, *flags):
    done = run_seedui("report", "--format", "json", "--state", state, *flags)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_study_fills_exactly_survives_a_wipe_and_its_release_gives_the_same_figures(
    serve, visit, tmp_path
):
    file = write_items(tmp_path / "data", 24)
    server = serve("--backup", tmp_path / "copy", data=file, study=STUDY)
    Person(server.client(), "Early").work()
    page = visit(server.url)
    page.get_by_role("button", name="Start").click()
    answer(page)
    on_screen = page.get_by_test_id("question").text_content()

    rows = json.loads(file.read_text())
    asked = {row["question_id"] for row in server.human_rows(9)}
    reworded = next(row for row in rows if row["question"] == on_screen)
    dropped, redrawn = [row for row in rows if row["id"] in asked and row is not reworded][:2]
    reworded["question"], redrawn["image"] = "A clearer question?", "new.png"
    (file.parent / "new.png").write_bytes(png(99))
    server.stop()
    server.start()
    file.write_text(json.dumps(rows))
    assert run_seedui("items", "drop", dropped["id"], "--state", server.state).returncode == 0
    owner = visit(server.owner_link)
    owner.get_by_role("button", name="Read the dataset again").click()
    listed = owner.get_by_test_id("item-changes")
    for words in (on_screen, "A clearer question?", f"Item {redrawn['id']} has another image"):
        expect(listed).to_contain_text(words)

    seen = [answer(page)]
    for _ in range(7):
        all_saved(page)
        seen.append(answer(page))
    expect(page.get_by_text("C0DE")).to_be_visible()
    assert seen[0] == on_screen and "A clearer question?" not in seen
    while Person(server.client(), "Late").work():
        pass
    expect(owner.get_by_test_id("study-state")).to_have_text("full")
    expect(owner.get_by_text("18 of 18 answers")).to_be_visible()

    server.stop()
    before = report(server.state)
    assert {each["question_id"]: each["change"] for each in before["changed_items"]}.items() >= {
        reworded["id"]: "edited",
        redrawn["id"]: "image",
    }.items()
    shutil.rmtree(server.state)
    server.start()
    assert f"question was: {on_screen}" in server.output
    assert Person(server.client(), "Too late").next()["state"] == "full"
    assert run_seedui("export", tmp_path / "release", "--state", server.state).returncode == 0
    assert (
        run_seedui("import", tmp_path / "release", "--state", tmp_path / "lab", "--data", file).returncode
        == 0
    )
    for after in (report(server.state), report(tmp_path / "lab")):
        assert (after["human"], after["changed_items"]) == (before["human"], before["changed_items"])
