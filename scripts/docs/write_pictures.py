"""Follow docs/tutorial.md in a browser, with simulated annotators, and write its pictures and the README's.

python scripts/docs/write_pictures.py
"""

import csv
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Locator, Page, expect, sync_playwright

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from seedui import load_items
from tests.server import Server
from tests.support import ROOT

PICTURES = ROOT / "docs/images"
SAMPLE = ROOT / "assets/sample"
WIDTH = 1100


def spreadsheet(folder: Path) -> Path:
    """The sample's questions, as the tutorial lays them out."""
    with (path := folder / "questions.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "question", *"ABCD", "answer", "image", "subset"])
        for item in load_items("sample"):
            image = Path(item.image_id).name
            writer.writerow([item.question_id, item.question, *item.choices, item.key, image, item.subset])
    return path


def picture(page: Page, name: str, down_to: Locator) -> None:
    page.evaluate("scrollTo(0, 0), document.activeElement.blur()")
    page.mouse.move(0, 0)
    box = down_to.bounding_box()
    assert box
    shot = page.screenshot(
        full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": box["y"] + box["height"] + 12}
    )
    small = Image.open(io.BytesIO(shot)).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE)
    small.save(PICTURES / f"tutorial-{name}.png", optimize=True)


def follow(page: Page, server: Server) -> None:
    def press(name: str, role: str = "button") -> None:
        page.get_by_role(role, name=name, exact=True).click()  # type: ignore[arg-type]

    page.goto(server.owner_link)
    press("Data", "tab")
    files = [spreadsheet(server.folder), *sorted((SAMPLE / "images").iterdir())]
    page.get_by_test_id("dataset-upload").set_input_files(files)
    candidate = page.get_by_test_id("candidate")
    candidate.get_by_label("Name").fill("ChartProbe")
    candidate.get_by_label("Licence").fill("MIT")
    picture(page, "data", candidate)
    with page.expect_navigation():
        press("Use these questions")

    press("Study", "tab")
    page.get_by_label("Answers for each item", exact=True).fill("5")
    page.get_by_label("Items for each annotator").fill("12")
    expect(page.get_by_test_id("outlook")).to_contain_text("20 annotators")
    picture(page, "study", page.locator(".s-sizes"))
    press("Launch study")
    expect(page.get_by_label("Annotators' link")).to_be_visible()
    expect(page.locator(".s-tiles")).to_be_visible()
    picture(page, "link", page.locator(".s-tiles"))

    script = [sys.executable, str(ROOT / "scripts/simulate_annotators.py")]
    subprocess.run([*script, server.url, "--people", "20", "--data", "sample"], check=True)
    press("Results", "tab")
    table = page.locator(".r-main").first
    expect(table).to_contain_text("SmolVLM-256M")
    picture(page, "results", table)


def answer_a_few(page: Page, server: Server) -> None:
    """The README's picture: the verdict on a map, after some answers."""
    by_question = {item.question: item for item in load_items("sample")}
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto(server.owner_link)
    for answered in range(len(by_question)):
        expect(page.get_by_test_id("item-image")).to_be_visible()
        item = by_question[page.get_by_test_id("question").inner_text()]
        shown = page.get_by_test_id("choice").all_text_contents()
        page.keyboard.press(item.letters[shown.index(item.choices[item.letters.index(item.key)])])
        page.get_by_role("button", name="Confirm").click()
        expect(page.locator(".s-verdict")).to_contain_text("Correct")
        if answered > 3 and item.subset == "map":
            break
        page.keyboard.press("Enter")
        expect(page.get_by_test_id("question")).not_to_have_text(item.question)
    page.mouse.move(0, 0)
    expect(page.get_by_test_id("save-state")).to_contain_text("All saved")
    page.screenshot(path=ROOT / "assets/screenshot.png")


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    expect.set_options(timeout=60_000)
    with sync_playwright() as driver:
        installed = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = driver.chromium.launch(executable_path=os.environ.get("SEEDUI_TEST_CHROMIUM") or installed)
        for walk in (follow, answer_a_few):
            with TemporaryDirectory() as folder, Server(folder, "--no-browser") as server:
                page = browser.new_page(viewport={"width": WIDTH, "height": 900})
                page.set_default_timeout(60_000)
                walk(page, server)
                page.close()


if __name__ == "__main__":
    main()
