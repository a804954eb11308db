"""The app where it is hosted: in a Space's iframe, and behind nginx."""

import functools
import re
import shutil
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from playwright.sync_api import expect

from tests.server import PASSWORD, free_port
from tests.support import ROOT, eventually

STUDY = 'items = 12\nanswers_per_item = 1\nitems_per_annotator = 8\ncompletion_code = "C0DE"\n'
SPACE = {"SPACE_ID": "ada/base", "SPACE_HOST": "ada-base.hf.space", "SYSTEM": "spaces"}


def answer(frame, count):
    for _ in range(count):
        question = frame.get_by_test_id("question")
        expect(question).to_be_visible()
        shown = question.text_content()
        frame.get_by_test_id("choice").first.click()
        frame.get_by_role("button", name="Confirm").click()
        expect(question.filter(has_text=shown, visible=True)).to_have_count(0)


@pytest.fixture
def framed(launch, tmp_path):
    """Opens a URL in an iframe on another site, where the browser refuses cookies and storage."""
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    browser = launch(
        "--test-third-party-cookie-phaseout", "--disable-features=ThirdPartyStoragePartitioning", whole=True
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()

        def open_frame(url):
            (tmp_path / "index.html").write_text(f'<iframe src="{url}" width="1200" height="680"></iframe>')
            page = browser.new_page()
            page.goto(f"http://localhost:{host.server_port}/")
            return page.frames[1]

        yield open_frame
        browser.close()
        host.shutdown()


def test_an_annotator_in_an_iframe_loses_nothing_to_a_kill_and_a_wiped_disk(serve, framed, tmp_path):
    bucket = tmp_path / "bucket"
    server = serve("--host", "127.0.0.1", study=STUDY, SEEDUI_BACKUP=str(bucket), **SPACE)
    frame = framed(server.url)
    assert frame.evaluate("document.cookie = 'a=1; SameSite=None; Secure', document.cookie") == ""
    assert (
        frame.evaluate("() => { try { return localStorage.length } catch { return 'blocked' } }") == "blocked"
    )
    frame.get_by_role("button", name="Start").click()
    answer(frame, 2)
    expect(frame.get_by_test_id("save-state")).to_have_attribute("data-state", "saved")

    # The backup stalls, so that the next two answers are acknowledged and then certainly lost.
    bucket.rename(tmp_path / "away")
    bucket.touch()
    answer(frame, 2)
    before = server.human_rows(4)
    expect(frame.get_by_test_id("save-state")).to_have_attribute("data-state", "backing-up")
    server.kill()
    shutil.rmtree(server.state)
    bucket.unlink()
    (tmp_path / "away").rename(bucket)
    answer(frame, 1)
    expect(frame.get_by_test_id("save-state")).to_contain_text("Offline")

    server.start()
    expect(frame.get_by_test_id("save-state")).to_have_attribute("data-state", "saved")
    elsewhere = framed(frame.evaluate("location.href"))
    answer(elsewhere, 3)
    expect(elsewhere.get_by_test_id("completion-code")).to_have_text("C0DE")

    server.kill()
    shutil.rmtree(server.state)
    rows = server.start().human_rows(8)
    assert len(rows) == len({row["question_id"] for row in rows}) == 8
    assert {(row["responder_id"], row["phase"]) for row in rows} == {(before[0]["responder_id"], "main")}
    assert {(row["response_id"], row["choice"]) for row in before} < {
        (r["response_id"], r["choice"]) for r in rows
    }


def test_an_annotator_who_waits_for_the_code_is_told_for_how_long_or_that_it_is_late(serve, visit, tmp_path):
    bucket = tmp_path / "bucket"
    server = serve(study='items = 1\ncompletion_code = "C0DE"', SEEDUI_BACKUP=str(bucket))
    page = visit(server.url)
    page.get_by_role("button", name="Start").click()
    bucket.rename(tmp_path / "away")
    bucket.touch()
    answer(page, 1)
    expect(page.get_by_role("heading", name="This is taking longer than usual")).to_be_visible()

    # A folder takes no time to upload, so the reply is made to say what it does on a mounted bucket.
    def as_on_a_mount(route):
        route.fulfill(json=route.fetch().json() | {"completion_in": 33})

    page.route("**/next?*", as_on_a_mount)
    expect(page.get_by_text("in about 40 seconds")).to_be_visible()
    page.unroute_all(behavior="wait")
    bucket.unlink()
    (tmp_path / "away").rename(bucket)
    expect(page.get_by_test_id("completion-code")).to_have_text("C0DE")


@pytest.fixture
def nginx(tmp_path):
    """Runs the manual's own `location` block in front of a server."""
    if not (program := shutil.which("nginx")):
        pytest.skip("nginx is not installed")
    started = []

    def proxy(server):
        block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text("utf-8"), re.DOTALL)[1]
        port = free_port()
        folders = " ".join(
            f"{each}_temp_path temp;" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {folders} "
            f"server {{ listen 127.0.0.1:{port}; {block.replace('7860', str(server.port))} }} }}"
        )
        started.append(subprocess.Popen([program, "-p", tmp_path, "-c", "nginx.conf", "-e", "nginx.log"]))
        eventually((tmp_path / "nginx.pid").exists)
        return f"http://127.0.0.1:{port}/baseline"

    yield proxy
    for process in started:
        process.terminate()
        process.wait()


def test_annotators_and_the_owner_work_under_a_sub_path(serve, nginx, visit):
    server = serve("--root-path", "/baseline", study=STUDY)
    base = nginx(server)
    link = httpx.post(f"{base}/api/v1/join", json={"name": "Ada"}).json()["link"]
    assert link.startswith(f"{base}/?")
    page = visit(link)
    page.wait_for_function("document.querySelector('[data-testid=item-image]')?.naturalWidth > 0")
    answer(page, 2)
    server.human_rows(2)

    owner, astray = visit("about:blank"), []
    owner.set_default_timeout(60_000)
    owner.on("response", lambda reply: reply.status < 400 or astray.append(reply.url))
    owner.goto(f"{base}/owner")
    owner.locator("[data-sign-in]").first.click()
    owner.get_by_label("Password").fill(PASSWORD)
    owner.keyboard.press("Enter")
    owner.get_by_role("tab", name="Study").click()
    expect(owner.get_by_role("rowheader", name="Ada")).to_be_visible()
    # Browsers ask the root of the site for an icon by themselves.
    assert [url for url in astray if not url.endswith("/favicon.ico")] == []
