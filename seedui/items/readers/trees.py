"""A folder or a zip, seen alike: files by their relative names, and nothing outside."""

import ntpath
import os
import posixpath
import shutil
import stat
import tempfile
import threading
import unicodedata
import weakref
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import IO, NamedTuple

from seedui.errors import SeeduiError
from seedui.items import limits
from seedui.items.images import DiskFile, NoRoom, Opener


class Outside(SeeduiError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f'"{name}" is outside the dataset\'s folder. '
            "Move it inside, or pass --allow-outside-paths if you trust this dataset."
        )


class FoundFile(NamedTuple):
    open: Opener
    size: int
    stamp: str
    """Had without reading the file, and another once it has changed."""


class Tree(ABC):
    depth = 0
    """How many zips this is inside of, itself included."""

    @abstractmethod
    def listing(self, folder: str) -> tuple[list[str], list[str]]:
        """The names of the folders and of the files directly in `folder`, without hidden ones."""

    @abstractmethod
    def find(self, name: str) -> FoundFile | None:
        """None where there is no such file."""

    @abstractmethod
    def open(self, name: str) -> IO[bytes]:
        """A listed file, quick to seek in."""

    def archive(self, name: str) -> "Archive":
        if self.depth >= limits.ZIP_NESTING:
            raise SeeduiError(f"{name}: zips are nested past the limit of {limits.ZIP_NESTING}. Unpack one.")
        return Archive(self.open(name), name, self.depth + 1)

    def levels(self) -> Iterator[list[str]]:
        """The files at the top, then those one folder down, and so on."""
        folders, count = [""], 0
        for _ in range(limits.NESTING):
            listed = [(folder, *self.listing(folder)) for folder in folders]
            files = [posixpath.join(folder, name) for folder, _, names in listed for name in names]
            folders = [posixpath.join(folder, name) for folder, names, _ in listed for name in names]
            count += len(files) + len(folders)
            limits.check_count("The dataset's folder", "files", count, limits.FILES)
            yield sorted(files)


class Folder(Tree):
    def __init__(self, path: Path, allow_outside: bool) -> None:
        self._path = os.path.realpath(path)
        self._allow_outside = allow_outside
        self._inside = [self._path]
        # In the Hugging Face cache, a snapshot's files are links to blobs.
        for parent in Path(self._path).parents:
            if parent.name == "snapshots" and parent.parent.name.startswith("datasets--"):
                self._inside += [str(parent.parent / "blobs"), str(parent.parent.parent / "blobs")]
        self._spellings: dict[str, dict[str, list[str]]] = {}

    def listing(self, folder: str) -> tuple[list[str], list[str]]:
        _, folders, files = next(os.walk(os.path.join(self._path, folder)), ("", [], []))
        folders = [name for name in folders if not os.path.islink(os.path.join(self._path, folder, name))]
        return list(filter(_visible, folders)), list(filter(_visible, files))

    def find(self, name: str) -> FoundFile | None:
        try:
            if not _leads_out(name) and not os.path.lexists(os.path.join(self._path, name)):
                name = self._respelled(name)
            facts = os.stat(path := self._confined(name))
        except (OSError, ValueError):
            return None
        if not stat.S_ISREG(facts.st_mode):
            return None
        return FoundFile(DiskFile(path), facts.st_size, DiskFile.stamp_from(facts))

    def open(self, name: str) -> IO[bytes]:
        return open_file(Path(self._confined(name)))

    def _confined(self, name: str) -> str:
        path = os.path.join(self._path, name)
        if self._allow_outside:
            return path
        # Judged by its spelling first: on Windows, merely resolving \\host\share calls that host.
        if ntpath.splitdrive(name)[0] and not self._holds(os.path.normpath(name)):
            raise Outside(name)
        if not self._holds(path := os.path.realpath(path)):
            raise Outside(name)
        return path

    def _holds(self, path: str) -> bool:
        path = os.path.normcase(path)
        return any(path.startswith(os.path.normcase(os.path.join(root, ""))) for root in self._inside)

    def _respelled(self, name: str) -> str:
        """The name as this disk spells it. Windows and macOS ignore case, so their files' paths do too."""
        found = ""
        for part in posixpath.normpath(name).split("/"):
            if found not in self._spellings:
                self._spellings[found] = {}
                for each in os.listdir(os.path.join(self._path, found)):
                    self._spellings[found].setdefault(_folded(each), []).append(each)
            if len(matches := self._spellings[found].get(_folded(part), [])) != 1:
                raise FileNotFoundError(name)
            found = posixpath.join(found, matches[0])
            self._confined(found)
        return found


class Archive(Tree):
    """Members are read in place, and none is ever written under its own name."""

    def __init__(self, file: IO[bytes], name: str, depth: int = 1) -> None:
        weakref.finalize(self, file.close)
        self.name = name
        self.depth = depth
        self._lock = threading.Lock()
        try:
            self._zip = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
            raise SeeduiError(
                f"{name} is not a whole zip file ({error}). Copy or download it again."
            ) from error
        members = [each for each in self._zip.infolist() if not each.is_dir()]
        limits.check_count(name, "files", len(members), limits.FILES)
        limits.check_size(name, "its unpacked size", sum(m.file_size for m in members), limits.UNPACKED_BYTES)
        for member in members:
            if member.flag_bits & 1:
                raise SeeduiError(f"{name} has a password. Unpack it, and open the folder.")
            if member.file_size > max(limits.SMALL_MEMBER_BYTES, member.compress_size * limits.PACKING_RATIO):
                raise SeeduiError(
                    f"{name}: {member.filename} unpacks to {limits.size_text(member.file_size)}, over the "
                    f"limit of {limits.PACKING_RATIO} times its packed size. Unpack it yourself."
                )
        self._members = {_member_name(each): each for each in members}

    @property
    def outside(self) -> list[str]:
        """The members whose paths lead out of the zip. None of them is ever read."""
        return list(filter(_leads_out, self._members))

    def listing(self, folder: str) -> tuple[list[str], list[str]]:
        folders, files = self._folders.get(folder, ((), ()))
        return sorted(folders), sorted(files)

    def find(self, name: str) -> FoundFile | None:
        name = posixpath.normpath(name)
        if _leads_out(name):
            raise SeeduiError(
                f'"{name}" is outside {self.name}. Put the file in the zip, with a relative path.'
            )
        member = self._members.get(name) or self._folded_members.get(_folded(name))
        if not member:
            return None
        return FoundFile(
            partial(self._open_member, member), member.file_size, f"{member.file_size} {member.CRC}"
        )

    def open(self, name: str) -> IO[bytes]:
        limits.check_size(name, "the file", self._members[name].file_size, limits.FILE_BYTES)
        try:
            copy = tempfile.TemporaryFile(prefix="seedui-")  # noqa: SIM115
            with self._open_member(self._members[name]) as member:
                shutil.copyfileobj(member, copy)
            copy.seek(0)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise SeeduiError(f"{self.name}: {name} is damaged ({error}). Copy the zip again.") from error
        except OSError as error:
            raise NoRoom(error) from error
        return copy

    @contextmanager
    def _open_member(self, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
        try:
            # Some releases of Python 3.12 misread a zip that two threads read at once.
            with self._lock, self._zip.open(member) as file:
                yield file
        except NotImplementedError as error:
            raise SeeduiError(
                f"{self.name} is packed in a rare way. Unpack it, and open the folder."
            ) from error

    @cached_property
    def _folded_members(self) -> dict[str, zipfile.ZipInfo | None]:
        folded: dict[str, zipfile.ZipInfo | None] = {}
        for name, member in self._members.items():
            folded[_folded(name)] = None if _folded(name) in folded else member
        return folded

    @cached_property
    def _folders(self) -> dict[str, tuple[set[str], set[str]]]:
        folders: dict[str, tuple[set[str], set[str]]] = {}
        for name in self._members:
            parts = name.split("/")
            if len(parts) <= limits.NESTING and all(map(_visible, parts)):
                for at, part in enumerate(parts):
                    folders.setdefault("/".join(parts[:at]), (set(), set()))[at == len(parts) - 1].add(part)
        return folders


def open_file(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise SeeduiError(
            f"{path} can't be read: {error.strerror}. Check the path and its rights."
        ) from error


def is_archive(path: Path) -> bool:
    """A zip of files, whatever it is called. A workbook is a zip too, but does not count."""
    if (suffix := path.suffix.lower()) in (".zip", ".xlsx", ".xlsm", ".ods", ".numbers"):
        return suffix == ".zip"
    with open_file(path) as file:
        if file.read(4) != b"PK\x03\x04":
            return False
        try:
            return not {"[Content_Types].xml", "mimetype"} & set(zipfile.ZipFile(file).namelist())
        except zipfile.BadZipFile:
            return True


def _leads_out(name: str) -> bool:
    return name.startswith("/") or ".." in name.split("/") or name[1:2] == ":"


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & 0x800 and not name.isascii():
        # macOS writes UTF-8 names without saying so, and zipfile then reads them as cp437.
        utf8 = name.encode("cp437", errors="replace").decode(errors="replace")
        name = name if "\ufffd" in utf8 else utf8
    return posixpath.normpath(name.replace("\\", "/"))


def _visible(name: str) -> bool:
    return bool(name) and not name.startswith((".", "~$", "__MACOSX"))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
