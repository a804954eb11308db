"""Questions on this machine: a file, a folder or a zip."""

import logging
import posixpath
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, TypeVar

from seedui.errors import SeeduiError
from seedui.items.item import Credit, ReadOptions
from seedui.items.layouts import CheckedItems, Checks, build, seed_bench
from seedui.items.layouts.columns import CONFIGURATION, WANTED, HeaderFit, is_header, lacking
from seedui.items.layouts.image_cells import ImageFinder
from seedui.items.layouts.image_search import Above
from seedui.items.readers import SUFFIXES, Request, Row, WrongColumns, stream_rows
from seedui.items.readers.trees import Archive, Folder, Tree, is_archive, open_file

log = logging.getLogger(__name__)

_Found = TypeVar("_Found")

_MOST_TABLES = 10
_SHARD = re.compile(r"-\d{5}-of-(\d{5})")
_NOT_QUESTIONS = ("state.json", "dataset_info.json", "dataset_infos.json", "dataset_dict.json")


@dataclass(frozen=True)
class LocalDataset:
    built: CheckedItems
    name: str
    credit: Credit
    left_out: tuple[str, ...] = ()
    """Each fault for which a row of the benchmark is not among the items."""
    is_outdated: bool = False
    """Whether it is an earlier release's download, of a kind that is now read otherwise."""


@dataclass(frozen=True)
class _QuestionsFile:
    tree: Tree
    names: list[str]
    rows: Iterator[Row]
    above: Above | None = None


class _NoQuestions(SeeduiError):
    pass


def read_path(path: Path, options: ReadOptions, checks: Checks, *, published: bool = False) -> LocalDataset:
    tree: Tree
    if path.is_dir():
        tree = Folder(path, options.allow_outside_paths)
    elif is_archive(path):
        tree = Archive(open_file(path), path.name)
    else:
        return read_files({"": [path]}, options, checks, published=published)
    table = _surest(partial(_questions, tree, path.name, options), _NoQuestions)
    return _read(table, path.name, options, checks, published)


def read_files(
    configurations: Mapping[str, list[Path]], options: ReadOptions, checks: Checks, *, published: bool = False
) -> LocalDataset:
    """Tables as one dataset. The owner named them, so they may be links to anywhere."""
    paths = next(iter(configurations.values()))
    names = [path.name for path in paths]
    if (parts := _parts(names)) > len(names):
        log.warning("%s is one of %d parts. Name their folder to open them all.", names[0], parts)

    def rows() -> Iterator[Row]:
        for name, files in configurations.items():
            for row in chain.from_iterable(_file_rows(path, options) for path in files):
                yield _in_configuration(row, name) if len(configurations) > 1 else row

    folder = paths[0].parent
    table = _QuestionsFile(
        Folder(folder, options.allow_outside_paths), names, rows(), _above(folder, options)
    )
    return _read(table, names[0], options, checks, published)


def _above(folder: Path, options: ReadOptions) -> Above | None:
    """None where that is a folder of everything, such as the owner's home, or of other uploads."""
    parent = folder.resolve().parent
    if options.loose_images or parent in (
        parent.parent,
        Path.home().resolve(),
        Path(tempfile.gettempdir()).resolve(),
    ):
        return None
    return Above(Folder(parent, options.allow_outside_paths), folder.resolve().name)


def _surest(read: Callable[[HeaderFit], _Found], refusal: type[SeeduiError]) -> _Found:
    *surer, last = HeaderFit
    for fit in surer:
        with suppress(refusal):
            return read(fit)
    return read(last)


def _in_configuration(row: Row, name: str) -> Row:
    return replace(row, file=f"{name}: {row.file}", values={CONFIGURATION: name, **row.values})


def _file_rows(path: Path, options: ReadOptions) -> Iterator[Row]:
    rows = partial(_rows, lambda _: open_file(path), [path.name], options)
    return _surest(lambda fit: _started(rows(fit)), WrongColumns)


def _started(rows: Iterator[Row]) -> Iterator[Row]:
    """Raises now where the header does not fit."""
    return chain(list(islice(rows, 1)), rows)


def _read(
    table: _QuestionsFile, label: str, options: ReadOptions, checks: Checks, published: bool
) -> LocalDataset:
    finder = ImageFinder(table.tree, table.above, loose=options.loose_images)
    built = build(table.rows, finder, options, checks, published=published)
    if not built.items and not built.errors:
        raise SeeduiError(f"{table.names[0]} has a header and no questions. Add a row for each.")
    if seed_bench.is_benchmark(built.items, [label, *table.names]):
        return LocalDataset(built, seed_bench.NAME, seed_bench.CREDIT)
    return LocalDataset(built, label, Credit(label))


def _rows(
    opener: Callable[[str], IO[bytes]], names: list[str], options: ReadOptions, fit: HeaderFit
) -> Iterator[Row]:
    fits = partial(is_header, options=options, fit=fit)
    for name in names:
        with opener(name) as file:
            try:
                yield from stream_rows(Request(file, name, fits, WANTED, options.encoding))
            except WrongColumns as error:
                raise WrongColumns(name, lacking(error.columns, options), error.columns) from None


def _questions(tree: Tree, label: str, options: ReadOptions, fit: HeaderFit) -> _QuestionsFile:
    """The table of questions that is nearest the top, with all its shards."""
    refusals: list[SeeduiError] = []
    zips: list[str] = []
    for files in tree.levels():
        zips += [name for name in files if name.lower().endswith(".zip")]
        shards: dict[str, list[str]] = {}
        for name in files:
            if name.lower().endswith(SUFFIXES) and posixpath.basename(name) not in _NOT_QUESTIONS:
                shards.setdefault(_SHARD.split(name)[0], []).append(name)
        fitting = []
        for names in shards.values():
            rows = _rows(tree.open, names, options, fit)
            try:
                fitting.append(_QuestionsFile(tree, names, _started(rows)))
            except SeeduiError as refusal:
                # A damaged table may be the very questions, so another is never taken in its place.
                if not isinstance(refusal, WrongColumns) and not names[0].lower().endswith(".txt"):
                    raise
                refusals.append(refusal)
            if len(fitting) > _MOST_TABLES:
                break
        if fitting:
            return _whole(_one(fitting, label))
    if len(zips) == 1:
        try:
            return _questions(tree.archive(zips[0]), f"{label}/{zips[0]}", options, fit)
        except _NoQuestions as refusal:
            refusals.append(refusal)
    raise _NoQuestions(
        f"{label} holds no file of questions (CSV, TSV, xlsx, JSON, JSON Lines or parquet). "
        + (str(refusals[0]) if refusals else "Name that file; its images may be in a zip beside it.")
    )


def _one(tables: list[_QuestionsFile], label: str) -> _QuestionsFile:
    """The only table, or the test split where the others are other splits."""
    if len(tables) == 1:
        return tables[0]
    words = [set(re.split(r"[\W_]", table.names[0].lower())) for table in tables]
    rest = [at for at, each in enumerate(words) if not each & {"train", "dev", "val", "validation"}]
    if len(rest) == 1 and "test" in words[rest[0]] and len(tables) <= _MOST_TABLES:
        return tables[rest[0]]
    listed = ", ".join(table.names[0] for table in tables)
    raise SeeduiError(f"{label} holds several files of questions: {listed}. Name the one that you want.")


def _whole(table: _QuestionsFile) -> _QuestionsFile:
    if (parts := _parts(table.names)) != len(table.names):
        raise SeeduiError(
            f"{table.names[0]} is one of {parts} parts, and the folder has {len(table.names)}. "
            "Copy the whole set again."
        )
    return table


def _parts(names: list[str]) -> int:
    return int(shard[1]) if (shard := _SHARD.search(names[0])) else 1
