"""Where downloads are kept, and the copy of a downloaded dataset that opens at once."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from seedui.errors import SeeduiError
from seedui.items.item import Credit, Item, ReadOptions
from seedui.items.layouts import Checks
from seedui.items.saving import TABLE, item_files
from seedui.items.sources.local import LocalDataset, read_path

_RELEASE = 3
"""Kept with a download, so that a later fix can tell."""


def _folder(*variables: str, usual: Path) -> Path:
    given = next(filter(None, map(os.environ.get, variables)), usual)
    return Path(os.path.expandvars(given)).expanduser().absolute()


def _home() -> Path:
    # huggingface_hub's own rule. Importing it would take longer than opening the benchmark does.
    return _folder("HF_HOME", usual=_folder("XDG_CACHE_HOME", usual=Path("~/.cache")) / "huggingface")


def hub_cache() -> Path:
    return _folder("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", usual=_home() / "hub")


def snapshot(repo: str, revision: str) -> Path:
    return hub_cache() / f"datasets--{repo.replace('/', '--')}" / "snapshots" / revision


def own_folder(kind: str, source: str) -> Path:
    return _folder("HF_ASSETS_CACHE", usual=_home() / "assets") / "seedui" / kind / quote(source, safe="")


def has(source: str) -> bool:
    return (own_folder("items", source) / "about.json").is_file()


def saved_copy(source: str, checks: Checks) -> LocalDataset | None:
    if not has(source):
        return None
    folder = own_folder("items", source)
    try:
        about = json.loads((folder / "about.json").read_text(encoding="utf-8"))
        # Its images were looked at when they came.
        built = read_path(folder / TABLE, ReadOptions(), "decode" if checks == "decode" else "exists").built
        found = LocalDataset(
            replace(
                built,
                layout=about.get("layout", ""),
                columns=about.get("columns", {}),
                understood=tuple(about.get("understood", ())),
            ),
            about["name"],
            Credit(**about["credit"]),
            tuple(about.get("left_out", ())),
            _is_outdated(about, built.items),
        )
    except (SeeduiError, OSError, ValueError, LookupError, TypeError) as error:
        raise _damaged(folder, error) from error
    if built.errors and checks != "decode":
        raise _damaged(folder, built.errors[0])
    return found


def _is_outdated(about: Mapping[str, Any], items: Sequence[Item]) -> bool:
    """Release 0.2 misread these benchmarks, and could take lost choices or yes and no for typed answers."""
    return "release" not in about and (
        about.get("layout") in ("BLINK", "MME", "MMMU", "MMMU-Pro", "MMStar")
        or any(item.scorer in ("exact", "number") for item in items)
    )


def _damaged(folder: Path, cause: object) -> SeeduiError:
    return SeeduiError(
        f"The download in {folder} can't be used. Delete that folder to fetch it again. {cause}"
    )


def files_of(found: LocalDataset) -> Iterator[tuple[str, bytes]]:
    yield from item_files(found.built.items, found.built.notes, found.built.average_over)
    about: dict[str, object] = {
        "name": found.name,
        "credit": asdict(found.credit),
        "left_out": found.left_out,
        "layout": found.built.layout,
        "columns": found.built.columns,
        "understood": found.built.understood,
    }
    if not found.is_outdated:
        about["release"] = _RELEASE
    yield "about.json", json.dumps(about).encode()


def keep_and_open(source: str, found: LocalDataset, checks: Checks) -> LocalDataset:
    if not has(source):
        keep(source, files_of(found))
    return saved_copy(source, checks) or found


def keep(source: str, files: Iterable[tuple[str, bytes]]) -> None:
    """Save what `files_of` gave: all of it, or none."""
    folder = own_folder("items", source)
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(dir=folder.parent, prefix=".draft-"))
    try:
        for name, data in files:
            (draft / Path(name).name).write_bytes(data)
        if not has(source):
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
