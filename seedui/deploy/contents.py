"""All that a deploy sends, checked beforehand: the program in public, the dataset and models in private."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

import tomlkit

import seedui
from seedui.errors import SeeduiError
from seedui.items import Dataset, ReadOptions, open_dataset, sample_folder
from seedui.items.layouts import seed_bench
from seedui.items.saving import item_files, write_zip
from seedui.items.sources import SAMPLE
from seedui.models.configured import read_models_file
from seedui.models.endpoints import Endpoint
from seedui.models.prompts import PROMPTS
from seedui.store import derived_id
from seedui.study.prolific.client import Account
from seedui.study.settings import read_study

PACKAGE = "seedui/"

# A list of what may go, so that a database or a study file that strays into the package stays home.
_PROGRAM = {".py", ".typed", ".html", ".css", ".js", ".svg", ".tex", ".woff2"}
_PROGRAM_DATA = {"template.toml", "LICENSE"}
_SAMPLE = {".png", ".jpg", ".json", ".jsonl", ".csv"}

_APP = """\
from seedui.cli.main import main

if __name__ == "__main__":
    main(["serve"])
"""

_CARD = """\
---
title: "{name}"
sdk: gradio
sdk_version: "{gradio}"
python_version: "3.11"
app_file: app.py
license: mit
---

People and models answer questions about images, side by side. This Space runs seedui.
`seedui deploy` writes its files, this one included.
"""

Files = dict[str, Path | bytes]

MOUNT_PATH = "/seedui-files"
DATASET = "seedui-dataset/"
MODELS = "seedui-models/"

_NAME = r"[A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*"


def space_files(space: str) -> Files:
    package, sample = Path(seedui.__file__).parent, sample_folder()
    needs = requirements(package.parent)
    gradio = next(line for line in needs if line.startswith("gradio==")).removeprefix("gradio==")
    files: Files = {
        "README.md": _CARD.format(name=space.partition("/")[2], gradio=gradio).encode(),
        "app.py": _APP.encode(),
        "requirements.txt": "".join(f"{line}\n" for line in needs).encode(),
    }
    for path in sorted(package.rglob("*")):
        is_catalogue = (path.parent.name, path.suffix) == ("locales", ".json")
        if path.is_file() and (path.suffix in _PROGRAM or path.name in _PROGRAM_DATA or is_catalogue):
            files[PACKAGE + path.relative_to(package).as_posix()] = path
    for path in sorted(sample.rglob("*")):
        if path.suffix in _SAMPLE and not any(
            part.startswith(".") for part in path.relative_to(sample).parts
        ):
            files[f"{PACKAGE}assets/sample/{path.relative_to(sample).as_posix()}"] = path
    return files


def requirements(root: Path) -> list[str]:
    """A checkout's own list, else the installed wheel's."""
    if (root / "app.py").exists() and (root / "requirements.txt").exists():
        return (root / "requirements.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in metadata.requires("seedui") or () if not re.search(r"\bextra\s*==", line)]


def dataset_files(dataset: Dataset, scratch: Path) -> tuple[Files, str]:
    """The items as read here, in one zip, and the folder that holds it.

    Nothing else from the dataset's folder leaves the machine, and no reading option has to follow.
    """
    path = scratch / "items.zip"
    write_zip(path, item_files(dataset, dataset.notes, dataset.average_over))
    for ours, theirs in zip(dataset, open_dataset(str(path)), strict=True):
        if (ours.fingerprint, ours) != (theirs.fingerprint, theirs):
            raise SeeduiError(
                f"Item {ours.question_id} would read differently on the Space. Correct its row."
            )
    folder = DATASET + re.sub(r"[^\w.-]+", "-", dataset.name).strip(".")
    return {f"{folder}/{path.name}": path}, f"{MOUNT_PATH}/{folder}"


def model_files(endpoints: Iterable[Endpoint]) -> tuple[Files, dict[str, str], str]:
    """A models file with its prompts, the secrets that it names, and its path on the Space."""
    files: Files = {}
    secrets, tables = {}, []
    for number, endpoint in enumerate(endpoints, 1):
        if endpoint.api_url.rstrip("/") != endpoint.public_url.rstrip("/"):
            raise SeeduiError(
                f"The URL of {endpoint.name} holds a password, a key or a query, which would be written to a "
                "file. Give the key with api_key_env, or add this model on the owner's page."
            )
        table = {
            "model": endpoint.model,
            "name": endpoint.name,
            "api_url": endpoint.api_url,
            "prompt": endpoint.prompt,
            "timeout": endpoint.timeout,
            "stream": endpoint.stream,
            **endpoint.settings.changed(),
        }
        if endpoint.prompt not in PROMPTS:
            table["prompt"] = f"prompt-{number}.txt"
            files[f"{MODELS}{table['prompt']}"] = endpoint.prompt.encode()
        if endpoint.api_key:
            # Named for the URL: a deploy that stops half way can't pair a key with another endpoint.
            table["api_key_env"] = variable = derived_id(
                "SEEDUI_KEY_", endpoint.api_url, endpoint.name
            ).upper()
            secrets[variable] = endpoint.api_key
        if endpoint.settings.public != endpoint.settings:
            table["extra_body_env"] = variable = derived_id(
                "SEEDUI_BODY_", endpoint.api_url, endpoint.name
            ).upper()
            secrets[variable] = json.dumps(table.pop("extra_body"))
        tables.append(table)
    files[f"{MODELS}models.toml"] = tomlkit.dumps({"models": tables}).encode()
    return files, secrets, f"{MOUNT_PATH}/{MODELS}models.toml"


@dataclass
class DeployPlan:
    """What it leaves out stays on the Space as an earlier deploy set it."""

    space: str
    public: Files
    private: Files = field(default_factory=dict)
    secrets: dict[str, str] = field(default_factory=dict, repr=False)
    variables: dict[str, str] = field(default_factory=dict)
    """Anyone can read a Space's variables."""

    @classmethod
    def of(cls, space: str) -> "DeployPlan":
        space = space.removeprefix("https://huggingface.co/spaces/").rstrip("/")
        if not re.fullmatch(f"{_NAME}/{_NAME}", space) or len(space.partition("/")[2]) > 90:
            raise SeeduiError(f'"{space}" is not a Space\'s name. Write it as OWNER/NAME, like ada/baseline.')
        return cls(space, space_files(space))

    @property
    def bucket(self) -> str:
        return f"{self.space}-data"

    @property
    def private_repository(self) -> str:
        return f"{self.space}-files"

    def add_study(self, path: Path) -> None:
        settings = read_study(path)
        self.secrets["SEEDUI_STUDY_TOML"] = tomlkit.dumps(settings.model_dump(exclude_none=True))
        if settings.access == "prolific" and (account := Account.from_environment(os.environ)):
            # The address goes first and always, so that no earlier one gets this token.
            self.secrets |= {"PROLIFIC_URL": account.url, "PROLIFIC_TOKEN": account.token}

    def add_dataset(self, source: str, options: ReadOptions, scratch: Path) -> None:
        if source not in (SAMPLE, seed_bench.NAME):
            files, source = dataset_files(open_dataset(source, options), scratch)
            self.private |= files
        self.secrets["SEEDUI_DATA"] = source

    def add_models(self, path: Path) -> None:
        files, keys, place = model_files(read_models_file(path))
        self.private |= files
        self.secrets |= {**keys, "SEEDUI_MODELS": place}
