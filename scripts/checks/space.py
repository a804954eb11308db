"""Deploy to a hub on loopback, install what arrived as a Space installs it, and send it an answer.

Deploys from a built wheel, which has the least at hand. Needs a package index and a few minutes.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.deploy.hub import Hub, Repo
from tests.durability.apps import Launched
from tests.server import Person
from tests.support import ROOT, clean_environment, read_log


def pip(python: Path | str, *arguments: Path | str) -> None:
    subprocess.run([python, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments], check=True)


def deploy_from_wheel(folder: Path) -> Repo:
    pip(sys.executable, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    wheel, site = next(folder.glob("*.whl")), folder / "site"
    pip(sys.executable, "install", "--no-deps", "--target", site, wheel)
    (folder / "study.toml").write_text('items = 6\ncompletion_code = "DONE"\n')
    with Hub() as hub:
        subprocess.run(
            [
                sys.executable,
                "-m",
                "seedui",
                "deploy",
                "ada/base",
                "--study",
                "study.toml",
                "--data",
                "sample",
            ],
            env=clean_environment(PYTHONPATH=str(site), **hub.environment(folder / "hf")),
            cwd=folder,
            check=True,
        )
        return hub.repos["spaces", "ada/base"]


def install(space: Repo, folder: Path) -> Path:
    for name, data in space.files.items():
        (path := folder / "app" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    card = dict(re.findall(r'^(\w+): "(.*)"$', space.files["README.md"].decode(), re.MULTILINE))
    if not (python := shutil.which(f"python{card['python_version']}")):
        sys.exit(f"The Space runs Python {card['python_version']}. Install it, and run this again.")
    subprocess.run([python, "-m", "venv", folder / "venv"], check=True)
    needs = ["-r", folder / "app/requirements.txt", f"gradio[oauth,mcp]=={card['sdk_version']}", "spaces"]
    pip(folder / "venv/bin/python", "install", *needs)
    return folder / "venv/bin/python"


def main(folder: Path) -> None:
    space = deploy_from_wheel(folder)
    python = install(space, folder)
    environment = {**space.variables, **space.secrets, "SPACE_ID": "ada/base", "SYSTEM": "spaces"}
    # A folder stands in for the mounted bucket.
    environment |= {"SEEDUI_BACKUP": str(folder / "bucket"), "PYTHONPATH": ""}
    app = Launched((python, "app.py"), folder / "app", data=None, **environment)
    # As on a Space, no flag is given. Only the address is kept to this machine.
    app.command[2:] = []
    app.environment |= {"SEEDUI_HOST": "127.0.0.1", "SEEDUI_PORT": str(app.port)}
    state = folder / "app/seedui-data"
    with app, app.client() as http:
        person = Person(http, "Simulated", simulated=True)
        [item] = person.next()["items"]
        for path in ("/", "/?owner", item["image_url"]):
            http.get(path).raise_for_status()
        saved = person.answer(item)["response_id"]
        app.stop()
        shutil.rmtree(state)
        app.start()
    if [row["response_id"] for row in read_log(state) if row["responder_kind"] == "human"] != [saved]:
        sys.exit("The answer was not restored.")
    print(
        f"The {len(space.files)} uploaded files installed, took an answer, and restored it on an empty disk."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
