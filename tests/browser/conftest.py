import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.durability.apps import Forked

expect.set_options(timeout=20_000)

DESKTOP = {"viewport": {"width": 1366, "height": 768}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
# A test's page lives too briefly to gain from optimised scripts, and fewer processes start sooner.
FRUGAL = ("--js-flags=--max-opt=1", "--in-process-gpu")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # The hook is given every test of the run, and must mark them before `-m` chooses.
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker("browser")


@pytest.fixture(scope="module")
def playwright():
    # Not for the session: it keeps an event loop running, under which a later test's asyncio.run fails.
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="module")
def launch(playwright):
    """Starts a Chromium that can reach this machine alone.

    The headless shell is the same engine in half the time, but lacks the `whole` browser's cookie settings.
    """

    def start(*flags, whole=False):
        shell = None if whole else shutil.which("chromium-headless-shell")
        installed = shell or shutil.which("chromium") or playwright.chromium.executable_path
        return playwright.chromium.launch(
            executable_path=os.environ.get("SEEDUI_TEST_CHROMIUM") or installed,
            args=[
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
                *FRUGAL,
                *flags,
            ],
        )

    return start


@pytest.fixture(scope="module")
def browser(launch):
    started = launch()
    yield started
    started.close()


@pytest.fixture
def visit(browser):
    """`visit(url, phone=False)` opens a page in a profile of its own. A script error fails the test.

    `visit(server.url)` is a visitor, and `visit(server.owner_link)` the owner.
    """
    contexts, errors = [], []

    def open_page(url, phone=False, **options):
        contexts.append(browser.new_context(**(PHONE if phone else DESKTOP) | options))
        contexts[-1].on("weberror", lambda event: errors.append(event.error))
        page = contexts[-1].new_page()
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def serve(tmp_path):
    """`serve(*flags, data="sample", study=None, **environment)` starts a `tests.server.Server`."""
    servers = []

    def start(*flags, **options):
        servers.append(Forked(tmp_path / f"server-{len(servers)}", *flags, **options).start())
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
        assert "Traceback" not in server.output, server.output
