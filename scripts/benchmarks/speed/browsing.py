"""What one annotator waits for, in Chromium on a 100 ms, 10 Mbit link."""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright
from playwright.sync_api import TimeoutError as NoChange

from scripts.benchmarks.speed.apps import PASSWORD

ROUND_TRIP_MS = 100
READING_SECONDS = 1

WITHOUT_COPIES = """
const source = Object.getOwnPropertyDescriptor(HTMLImageElement.prototype, "src");
const set = function (url) { source.set.call(this, url.split("?")[0]); };
Object.defineProperty(HTMLImageElement.prototype, "src", { ...source, set });
"""
"""Makes seedui's page ask for every image's original."""


@dataclass(frozen=True)
class Parts:
    image: str
    choice: str
    button: str
    verdict: str = ""


SEEDUI = Parts("[data-testid=item-image]", "[data-testid=choice]", "[data-part=confirm]", ".s-right")
GRADIO = Parts("#item img", "input[type=radio]", "button.lg")
POTATO = Parts("img[data-source-url]", "label:has-text('A'):visible", "#next-btn")


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=os.environ.get("SEEDUI_TEST_CHROMIUM") or shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )


@contextmanager
def slow_page(browser: Browser, parts: Parts) -> Iterator[Page]:
    """With an empty cache."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        probe = Path(__file__).with_name("probe.js").read_text(encoding="utf-8")
        context.add_init_script(f"{probe}({json.dumps(asdict(parts))})")
        page = context.new_page()
        link = context.new_cdp_session(page)
        link.send("Network.enable")
        speeds = dict.fromkeys(("downloadThroughput", "uploadThroughput"), 10_000_000 / 8)
        link.send("Network.emulateNetworkConditions", {"offline": False, "latency": ROUND_TRIP_MS, **speeds})
        yield page


def first_image(page: Page, url: str) -> float:
    page.goto(url, wait_until="commit")
    return page.wait_for_function("window.first", polling=100, timeout=60_000).json_value()


def waits(page: Page, parts: Parts, count: int, *, verdicts: bool = False) -> list[float]:
    """Milliseconds from each confirmation to the next image, or with `verdicts` to the verdict."""
    found = []
    for number in range(count):
        page.locator(parts.choice).first.click()
        time.sleep(READING_SECONDS)
        page.locator(parts.button).click()
        try:
            found.append(page.wait_for_function("window.took", polling=250, timeout=15_000).json_value())
        except NoChange:
            # Now and then two items in a row share an image, and there is no change to time.
            if len(found) < number - 2:
                raise
        if verdicts:
            page.locator(parts.button).click()
    return found


@contextmanager
def owner_at_work(browser: Browser, url: str) -> Iterator[Page]:
    """Start a model run on the Models page, and keep Results open."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{url}/owner#owner={PASSWORD}")
        page.get_by_role("tab", name="Models").click()
        page.get_by_role("checkbox", name="chart").wait_for()
        page.get_by_role("button", name="Start run").click()
        page.get_by_test_id("run").wait_for()
        page.get_by_role("tab", name="Results").click()
        yield page
