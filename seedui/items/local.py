"""Questions on this machine: a file, a folder or a zip."""

import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from seedui.errors import SeeduiError
from seedui.items import benchmark
from seedui.items.build import Built, Checks, build
from seedui.items.columns import WANTED, is_header
from seedui.items.image_cells import ImageFinder
from seedui.items.item import Credit, ReadOptions
from seedui.items.tables import SUFFIXES, Request, Row, WrongColumns, stream_rows
from seedui.items.trees import Archive, Folder, Tree, open_file

_Opener = Callable[[str], IO[bytes]]
_SHARD = re.compile(r"-\d{5}-of-(\d{5})")
_NOT_QUESTIONS = ("state.json", "dataset_info.json", "dataset_infos.json", "dataset_dict.json")


@dataclass(frozen=True)
class Found:
    built: Built
    name: str
    credit: Credit


def read_path(path: Path, options: ReadOptions, checks: Checks) -> Found:
    tree: Tree
    if path.is_dir():
        tree = Folder(path, options.allow_outside_paths)
    elif _is_archive(path):
        tree = Archive(open_file(path), path.name)
    else:
        return read_files([path], options, checks)
    tree, names = _questions(tree, path.name, options)
    return _read(tree, tree.open, names, path.name, options, checks)


def read_files(paths: list[Path], options: ReadOptions, checks: Checks) -> Found:
    """Tables in one folder, as one dataset. The owner named them, so they may be links to anywhere."""
    folder, names = paths[0].parent, [path.name for path in paths]
    tree = Folder(folder, options.allow_outside_paths)
    return _read(tree, lambda name: open_file(folder / name), names, names[0], options, checks)


def _read(
    tree: Tree, opener: _Opener, names: list[str], label: str, options: ReadOptions, checks: Checks
) -> Found:
    built = build(_rows(opener, names, options), ImageFinder(tree), options.key_base, checks)
    if not built.items and all(problem.level != "error" for problem in built.problems):
        raise SeeduiError(f"{names[0]} has a header and no questions. Add a row for each.")
    if benchmark.is_benchmark(built.items, [label, *names]):
        return Found(built, benchmark.NAME, benchmark.CREDIT)
    return Found(built, label, Credit(label))


def _is_archive(path: Path) -> bool:
    if path.suffix.lower() == ".zip":
        return True
    if path.suffix.lower() in (".xlsx", ".xlsm", ".ods", ".numbers"):
        return False
    with open_file(path) as file:
        if file.read(4) != b"PK\x03\x04":
            return False
        try:
            return "[Content_Types].xml" not in zipfile.ZipFile(file).namelist()
        except zipfile.BadZipFile:
            return True


def _rows(opener: _Opener, names: list[str], options: ReadOptions) -> Iterator[Row]:
    for name in names:
        with (
            opener(name) as file,
            closing(stream_rows(Request(file, name, is_header, WANTED, options.encoding))) as rows,
        ):
            yield from rows


def _questions(tree: Tree, label: str, options: ReadOptions) -> tuple[Tree, list[str]]:
    """The table of questions that is nearest the top, with all its shards."""
    refusals: list[SeeduiError] = []
    zips: list[str] = []
    for files in tree.levels():
        zips += [name for name in files if name.lower().endswith(".zip")]
        tables: dict[str, list[str]] = {}
        for name in files:
            if name.lower().endswith(SUFFIXES) and posixpath.basename(name) not in _NOT_QUESTIONS:
                tables.setdefault(_SHARD.split(name)[0], []).append(name)
        fitting, unreadable = [], []
        for names in tables.values():
            try:
                next(_rows(tree.open, names[:1], options), None)
                fitting.append(names)
            except WrongColumns as refusal:
                refusals.append(refusal)
            except SeeduiError as refusal:
                # It may be the questions, damaged. Only a readable table beside it says otherwise.
                (refusals if names[0].lower().endswith(".txt") else unreadable).append(refusal)
                if _is_test(names[0]):
                    raise
        if fitting:
            return tree, _whole(_one(fitting, label))
        if unreadable:
            raise unreadable[0]
    if len(zips) == 1:
        return _questions(tree.archive(zips[0]), f"{label}/{zips[0]}", options)
    nearest = f" The nearest is {refusals[0]}" if refusals else ""
    raise SeeduiError(
        f"{label} holds no file of questions (CSV, TSV, xlsx, JSON, JSON Lines or parquet)."
        + (nearest or " Name the file that has the questions; its images may be in a zip beside it.")
    )


def _is_test(name: str) -> bool:
    return "test" in re.split(r"[\W_]", name.lower())


def _one(tables: list[list[str]], label: str) -> list[str]:
    """The only table, or the only one of the test split where the others are other splits."""
    splits = [
        names for names in tables if re.search(r"(?i)(?<![a-z])(train|dev|val|validation)(?![a-z])", names[0])
    ]
    rest = [names for names in tables if names not in splits]
    if len(tables) == 1:
        return tables[0]
    if len(rest) == 1 and _is_test(rest[0][0]):
        return rest[0]
    listed = ", ".join(names[0] for names in tables[:10])
    raise SeeduiError(f"{label} holds several files of questions: {listed}. Name the one that you want.")


def _whole(names: list[str]) -> list[str]:
    if (shard := _SHARD.search(names[0])) and len(names) != int(shard[1]):
        raise SeeduiError(
            f"{names[0]} is one of {int(shard[1])} parts, and {len(names)} are here. Copy the whole set again."
        )
    return names
