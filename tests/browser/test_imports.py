from playwright.sync_api import expect

from seedui.items import open_dataset
from tests.importers.runs import evalscope_run, write_csv


def test_owner_uploads_results_and_no_upload_stays_on_the_server(serve, visit, tmp_path):
    uploads = tmp_path / "uploads"
    server = serve(GRADIO_TEMP_DIR=str(uploads))
    page = visit(server.owner_link)
    page.get_by_role("tab", name="Models").click()
    outcome = page.get_by_test_id("import-outcome")

    def upload(*paths):
        page.locator("#imports input[type=file]").set_input_files(paths)

    def log(folder, name, choice):
        (tmp_path / folder).mkdir()
        row = {"responder": name, "question_id": "sample-01", "choice": choice}
        return write_csv(tmp_path / folder / "responses.csv", [row])

    upload(log("bad", "ann", "<b>"))
    expect(outcome).to_contain_text('Nothing was imported. responses.csv, row 2: the choice "<b>"')

    upload(log("one", "<i>ann</i>", "A"), log("two", "bo", "B"))
    expect(outcome).to_contain_text("Added 2 responses.")
    expect(outcome).to_contain_text("<i>ann</i>")
    assert [row["choice"] for row in server.human_rows(2)] == ["A", "B"]

    upload(clashing := log("three", "bo", "C"))
    expect(outcome).to_contain_text("Nothing was imported. responses.csv, row 2: bo ")
    page.get_by_label("Label for this file").fill("Oslo")
    upload(clashing)
    expect(outcome).to_contain_text("bo (Oslo)")
    expect(page.get_by_label("Label for this file")).to_be_hidden()

    run = evalscope_run(tmp_path / "run", open_dataset("sample").items, lambda item: "ANSWER: A")
    page.get_by_label("Name for the model").fill("Always A")
    upload(*run.glob("re*/*/*"))
    expect(outcome).to_contain_text("Always A")
    expect(outcome).to_contain_text("harness score: 12 of 48 (25.0%); its report says 25.0%")
    # Gradio leaves an empty file of its own for each upload.
    assert not [path for path in uploads.rglob("*") if path.is_file() and path.stat().st_size]
