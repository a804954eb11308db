"""The files behind what the owner named, and the temporary one that holds their bulky parts meanwhile."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Generic, TypeVar

from seedui.errors import SeeduiError
from seedui.items.images import Spool
from seedui.items.readers.trees import Archive, Folder, Tree, is_archive, open_file

_INSPECT_LOG = ".eval"
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", _INSPECT_LOG)

T = TypeVar("T")


@dataclass(frozen=True)
class ResultFile:
    path: PurePath
    """Whole, and through the zip where there is one: harnesses put the model's name in folders."""
    name: str
    """For messages."""
    open: Callable[[], IO[bytes]]
    named: bool = False
    """The owner named this very file, so it must be of use."""

    @property
    def is_inspect_zip(self) -> bool:
        return self.path.suffix.lower() == _INSPECT_LOG

    def beside(self, pattern: str) -> list["ResultFile"]:
        """The files at a glob from this one's folder. Those of a folder or a zip are all read anyway."""
        found = sorted(Path(self.path.parent).glob(pattern)) if self.named else []
        return [_plain_file(path.resolve()) for path in found if path.is_file()]


def files_at(given: Path) -> list[ResultFile]:
    path = given.expanduser()
    if not path.exists():
        raise SeeduiError(f'There is no file or folder "{given}". Check the path.')
    path = path.resolve() if path.is_dir() else path.absolute().parent.resolve() / path.name
    if path.is_dir():
        return list(_inside(Folder(path, allow_outside=False), path))
    if not path.is_file():
        raise SeeduiError(f"{given} is not a plain file. Save the results to one, and name that.")
    file = _plain_file(path, named=True)
    if not file.is_inspect_zip and is_archive(path):
        return list(_inside(Archive(open_file(path), path.name), path.with_suffix("")))
    return [file]


def _plain_file(path: Path, named: bool = False) -> ResultFile:
    return ResultFile(path, path.name, partial(open_file, path), named)


def _inside(tree: Tree, root: Path) -> Iterator[ResultFile]:
    for level in tree.levels():
        for name in level:
            if not name.lower().endswith(_SUFFIXES):
                continue
            path = root / name
            if isinstance(tree, Archive):
                yield ResultFile(path, name, partial(tree.open, name))
            elif path.is_file():
                # A link is followed: VLMEvalKit links its latest run, and only the owner names folders.
                yield ResultFile(path, name, partial(open_file, path))


class OnDisk(Generic[T]):
    """A value in a spool. There is one for each imported reply, so it is as small as it can be."""

    __slots__ = ("_size", "_spool", "_start")

    def __init__(self, spool: Spool, value: T) -> None:
        data = pickle.dumps(value)
        self._spool, self._start, self._size = spool, spool.write(data), len(data)

    def load(self) -> T:
        return pickle.loads(self._spool.read(self._start, self._size))
