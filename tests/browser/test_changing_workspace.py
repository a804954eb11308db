"""Pages follow the workspace when its dataset is replaced, or a study starts, while the app runs."""

import threading
from dataclasses import replace

import pytest
import uvicorn
from playwright.sync_api import expect

from seedui.items import Credit
from seedui.models.configured import Endpoints
from seedui.store import Store
from seedui.study.settings import parse_study
from seedui.ui.app import build_app
from seedui.web.site import Options, Site
from seedui.workspace import Workspace
from tests.browser.acts import all_saved, answer
from tests.server import PASSWORD, free_port
from tests.support import eventually, make_dataset


@pytest.fixture
def running(tmp_path):
    with Workspace(Store(tmp_path, make_dataset())) as workspace:
        app, port = build_app(Site(workspace, Options(password=PASSWORD), Endpoints(()))), free_port()
        server = uvicorn.Server(
            uvicorn.Config(app, port=port, log_level="error", timeout_graceful_shutdown=0)
        )
        thread = threading.Thread(target=server.run)
        thread.start()
        eventually(lambda: server.started)
        yield workspace, f"http://127.0.0.1:{port}"
        server.should_exit = True
        thread.join()


def test_pages_follow_a_new_dataset_and_a_new_study(running, visit):
    workspace, url = running
    owner = visit(url)
    answer(owner, verdict=True)
    owner.get_by_role("button", name="Owner sign-in").click()
    owner.get_by_label("Password").fill(PASSWORD)
    owner.keyboard.press("Enter")
    owner.get_by_role("tab", name="Study").click()
    expect(owner.get_by_text("No study is running")).to_be_visible()

    items = tuple(
        replace(item, question=f"New {item.question}", subset=f"new {item.subset}", metadata={"skill": "x"})
        for item in make_dataset(6)
    )
    workspace.use_dataset(replace(workspace.dataset, items=items, credit=Credit("Newer items")))
    owner.get_by_role("tab", name="Models").click()
    expect(owner.get_by_role("checkbox", name="new map")).to_be_checked()
    owner.get_by_role("tab", name="Results").click()
    owner.get_by_label("Break down by").click()
    expect(owner.get_by_role("option", name="skill")).to_be_visible()
    owner.keyboard.press("Escape")
    owner.get_by_role("tab", name="Compare").click()
    expect(owner.get_by_role("tabpanel").get_by_text("New Question 0?")).to_be_visible()
    visitor = visit(url)
    expect(visitor.get_by_test_id("question")).to_contain_text("New Question")
    expect(visitor.get_by_text("Newer items")).to_be_visible()
    expect(visitor.get_by_label("Subset").first.locator("option")).to_have_text(
        ["All subsets", "new chart", "new map"]
    )

    workspace.start_study(parse_study('title = "Begun late"\npractice = 0', "study.toml"))
    annotator = visit(url)
    expect(annotator).to_have_title("Begun late")
    annotator.get_by_role("button", name="Start").click()
    assert answer(annotator).startswith("New Question")
    all_saved(annotator)
    owner.get_by_role("tab", name="Study").click()
    expect(owner.get_by_test_id("annotators").locator("tbody tr")).to_have_count(1)
