import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
from anyio.from_thread import start_blocking_portal

from seedui import worker as worker_module
from seedui.analysis import live as live_module
from seedui.analysis.figures import Figures
from seedui.analysis.live import LEAST_REST, LiveFigures
from seedui.errors import NotFound, SeeduiError
from seedui.report import results_page
from seedui.report.results_page import ResultsViewer
from seedui.report.study_page import study_figures
from seedui.store import Store
from seedui.worker import Worker
from tests.support import add_answers, eventually, make_dataset

# It has no guard, as a user's own script may not. The resident is a pid, so the sleep is long.
APP = """
import os, time
from seedui.worker import Worker
print("started", flush=True)
worker = Worker(os.getpid)
print(worker.call(int), flush=True)
worker.call(time.sleep)
"""


def itself(version):
    return version


def whereabouts(_):
    return os.getpid(), "gradio" in sys.modules


def refuse(_):
    raise NotFound("No such thing.", code="gone")


def die(_):
    os._exit(9)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_small_records_report_is_made_here_shared_and_rests_between_computations(store):
    now = [0.0]
    live = LiveFigures(store, clock=lambda: now[0])
    first = live.ask(itself)
    add_answers(store, "ann", {"q0": "A"})
    now[0] += LEAST_REST / 2
    assert live.ask(itself) is first
    now[0] += 3600
    second = live.ask(itself)
    assert second.report.human.answers == 1
    now[0] += 3600
    assert live.ask(itself) is second


def test_record_that_grows_large_moves_to_a_worker_with_the_same_figures(tmp_path, database_url, monkeypatch):
    monkeypatch.setattr(live_module, "LARGE_RECORD", 4)
    view = ResultsViewer(True, None, ()), "subtype", None, None
    with Store(tmp_path, make_dataset(), database_url) as store, closing(LiveFigures(store)) as live:
        add_answers(store, "ann", {"q0": "A", "q4": "B"})
        assert live.ask(whereabouts)[0] == os.getpid()
        add_answers(store, "m", {"q0": "A", "q4": "C"}, kind="model")
        pid, has_gradio = live.ask(whereabouts)
        assert (pid != os.getpid(), has_gradio) == (True, False)

        add_answers(store, "bob", {"q0": "B", "q8": "B"})
        here = Figures(store.snapshot())
        assert live.ask(results_page.draw, *view) == results_page.draw(here, *view)
        people = list(here.contributions())
        assert live.ask(study_figures, people) == study_figures(here, people)
    assert has_ended(pid)


def test_worker_comes_back_after_a_kill():
    with closing(Worker(os.getpid)) as worker:
        first = worker.call(int)
        psutil.Process(first).kill()
        assert worker.call(int) not in (first, os.getpid())


def test_worker_that_hangs_is_replaced_and_the_call_is_answered(monkeypatch):
    with closing(Worker(os.getpid)) as worker:
        first = worker.call(int)
        monkeypatch.setattr(worker_module, "TIME_LIMITS", (0.2, 60))
        psutil.Process(first).suspend()
        assert worker.call(int) != first and has_ended(first)

        monkeypatch.setattr(worker_module, "TIME_LIMITS", (0.2, 0.2))
        with pytest.raises(SeeduiError, match=r"twice \(no reply in 0.2 seconds\)"):
            worker.call(time.sleep)


def test_images_and_health_do_not_queue_behind_calls_to_a_worker_that_hangs(open_site, monkeypatch):
    monkeypatch.setattr(live_module, "LARGE_RECORD", 0)
    downloads, waiting, call = 33, [], Worker.call  # One more than asyncio ever has threads.
    client = open_site(owner=True)
    # One event loop for all requests, as in the app.
    with start_blocking_portal() as client.portal, ThreadPoolExecutor(downloads + 1) as pool:
        token = client.post("/api/v1/join", json={}).json()["token"]
        (item,) = client.get("/api/v1/next", headers={"authorization": f"Bearer {token}"}).json()["items"]
        hung = psutil.Process(client.site.workspace.live.ask(whereabouts)[0])
        hung.suspend()
        monkeypatch.setattr(Worker, "call", lambda *args: waiting.append(1) or call(*args))
        asked = [pool.submit(client.get, "/api/v1/methods.txt") for _ in range(downloads)]
        try:
            eventually(lambda: len(waiting) == downloads)
            assert pool.submit(client.get, item["image_url"]).result(20).status_code == 200
            assert client.get("/api/v1/health").json() == {"status": "ok"}
        finally:
            hung.resume()
        assert {each.result().status_code for each in asked} == {200}


def test_error_in_the_work_is_raised_here_and_the_worker_stays():
    with closing(Worker(os.getpid)) as worker:
        pid = worker.call(int)
        with pytest.raises(NotFound, match="No such thing") as raised:
            worker.call(refuse)
        assert (raised.value.code, worker.call(int)) == ("gone", pid)


def test_work_that_kills_each_worker_is_given_up_with_advice():
    with closing(Worker(os.getpid)) as worker, pytest.raises(SeeduiError, match=r"twice \(exit code 9\)"):
        worker.call(die)


def test_closed_worker_does_not_start_again():
    worker = Worker(os.getpid)
    worker.close()
    with pytest.raises(SeeduiError, match="shutting down"):
        worker.call(int)


def test_busy_worker_ends_when_the_app_is_killed_and_never_runs_its_script(tmp_path):
    (tmp_path / "app.py").write_text(APP)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([sys.executable, tmp_path / "app.py"], **pipes) as app:
        assert app.stdout.readline() == "started\n"
        pid = int(app.stdout.readline())
        assert not has_ended(pid)
        app.kill()
        eventually(lambda: has_ended(pid))
        assert app.stdout.read() == ""
