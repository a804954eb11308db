import socket
import subprocess
import sys

import pytest

from seedui.cli.main import COMMANDS
from tests.durability.apps import Forked, Launched
from tests.server import free_port
from tests.support import ROOT, clean_environment, eventually, run_seedui, write_items


def refusal(*flags, **environment):
    result = run_seedui("serve", *flags, **environment)
    assert (result.returncode, result.stdout) == (2, "")
    assert "Traceback" not in result.stderr
    return result.stderr


@pytest.fixture
def desktop(tmp_path):
    """The variables of a desktop whose browser notes its address in `opened.txt`."""
    (tmp_path / "browser.py").write_text("import sys; print(sys.argv[1], file=open('opened.txt', 'a'))")
    return {"DISPLAY": ":99", "BROWSER": f"{sys.executable} browser.py %s", "SEEDUI_NO_BROWSER": ""}


def test_a_bare_request_from_this_machine_is_a_visitors_and_a_desktop_opens_the_owners_link(
    tmp_path, desktop
):
    with Forked(tmp_path, **desktop) as app:
        # What nginx sends with a plain `proxy_pass`.
        assert app.client().get("/api/v1/responses.csv").status_code == 403
        assert app.owner_client().get("/api/v1/responses.csv").status_code == 200
        opened = tmp_path / "opened.txt"
        link = eventually(lambda: opened.exists() and opened.read_text().strip())
        assert link == f"{app.url}/#owner={app.owner_secret}"


@pytest.mark.parametrize("setting", [{"SPACE_ID": "ada/base"}, {"SEEDUI_PASSWORD": "p"}])
def test_no_link_is_printed_or_opened_on_a_space_or_with_a_password(tmp_path, desktop, setting):
    with Forked(tmp_path, "--host", "127.0.0.1", **desktop, **setting) as app:
        eventually(lambda: f"Open {app.url}/" in app.output)
    assert "#owner" not in app.output
    assert not (tmp_path / "opened.txt").exists()


def test_port_in_use_names_the_flag(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in refusal("--data", "sample", "--state", tmp_path, "--port", taken.getsockname()[1])


def test_unwritable_state_names_the_flag(tmp_path):
    (tmp_path / "file").touch()
    assert "--state" in refusal("--data", "sample", "--port", 0, "--state", tmp_path / "file" / "state")


@pytest.mark.parametrize(("fault", "named"), [({"image": "gone.png"}, "gone.png"), ({"answer": "E"}, '"E"')])
def test_bad_item_is_named(tmp_path, fault, named):
    data = write_items(tmp_path / "items", 3, **fault)
    assert named in refusal("--data", data, "--port", 0, "--state", tmp_path / "state")


def test_a_study_waits_for_its_dataset_and_never_falls_back_to_the_sample(tmp_path):
    nowhere = f"http://127.0.0.1:{free_port()}"
    hubs = {"HF_ENDPOINT": nowhere, "MODELSCOPE_ENDPOINT": nowhere, "HF_HOME": str(tmp_path / "hub")}
    app = Launched((sys.executable, ROOT / "app.py"), tmp_path, data=None, study="", **hubs)
    app.launch()
    try:
        eventually(lambda: "Trying again" in app.output, 60)
        assert app.process.poll() is None
        assert "bundled sample" not in app.output
    finally:
        app.kill()


def test_state_folder_remembers_its_dataset(tmp_path):
    write_items(tmp_path / "items", 3)
    (tmp_path / "log.csv").write_text("responder,question_id,choice\nAda,q0,A\n")
    run_seedui("import", "log.csv", "--data", "items/items.json", "--state", tmp_path / "state", cwd=tmp_path)
    (tmp_path / "items" / "items.json").unlink()
    assert "items.json" in refusal("--port", 0, "--state", tmp_path / "state")


def test_no_command_loads_gradio_or_another_heavy_library_before_it_is_needed():
    heavy = {"gradio", "datasets", "openai", "pandas", "scipy", "matplotlib", "pyarrow", "huggingface_hub"}
    script = "import sys; from seedui.cli.main import build; build(); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], text=True, env=clean_environment()
    ).split()
    assert {f"seedui.cli.{module}" for module in COMMANDS.values()} <= set(loaded)
    assert heavy & set(loaded) == set()
