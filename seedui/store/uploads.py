"""Questions that the owner uploaded: each set of files in a folder of its own, which never changes."""

import hashlib
import io
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from seedui.errors import SeeduiError, StorageError
from seedui.items import ReadOptions, limits
from seedui.items.images import Opener
from seedui.items.readers import SUFFIXES
from seedui.items.readers.trees import Archive, is_archive, open_file
from seedui.items.saving import write_zip
from seedui.store.backup import ItemsBackup

LARGEST = 2 * limits.GB
"""All of one upload's files. They pass through memory on their way to the backup and back."""

_SOURCE = re.compile(r"upload:(?P<digest>[0-9a-f]{16})/(?P<entry>[^/\\]*)")
_FILE_NAME = re.compile(r"(?!\.\.?$)[^/\\\0]+")


def is_upload(source: str) -> bool:
    return bool(_SOURCE.fullmatch(source))


def upload_options(options: ReadOptions) -> ReadOptions:
    """No flag lets an upload's paths leave it. A browser sends files without their folders."""
    return replace(options, allow_outside_paths=False, loose_images=True)


class Uploads:
    def __init__(self, folder: Path, backup: ItemsBackup | None = None) -> None:
        self.folder, self.backup = folder.absolute(), backup

    @classmethod
    def of_state(cls, state: Path, backup: str | None = None) -> "Uploads":
        return cls(state / "uploads", ItemsBackup(backup) if backup else None)

    def add(self, files: Sequence[tuple[str, Path]]) -> str:
        """Takes each file with its name, and returns the source. A refusal leaves nothing behind."""
        by_name = _checked(files)
        digest = hashlib.sha256()
        for name, path in sorted(by_name.items()):
            digest.update(f"{name}\0{_digest(path)}".encode(errors="replace"))
        source = f"upload:{digest.hexdigest()[:16]}/{_entry(by_name)}"
        self._write(source, _openers(by_name.items()), sync=False)
        return source

    def has(self, source: str) -> bool:
        return self._files(source).is_dir()

    def files(self, source: str) -> list[tuple[str, Path]]:
        return [(path.name, path) for path in sorted(self.path(source, whole=True).iterdir())]

    def path(self, source: str, *, whole: bool = False) -> Path:
        """What to open, or with `whole` the folder of its files. They come from the backup if need be."""
        if not self.has(source):
            self._restore(source)
        return self._files(source) / ("" if whole else _parts(source)["entry"])

    @contextmanager
    def taking(self, source: str, origin: "Uploads") -> Iterator[None]:
        """Copy an upload from elsewhere, and keep it only if the block ends well."""
        if self.has(source):
            yield
            return
        self._write(source, _openers(origin.files(source)))
        try:
            yield
        except BaseException:
            self.remove(source)
            raise

    def remove(self, source: str) -> None:
        shutil.rmtree(self._files(source).parent, ignore_errors=True)

    def back_up(self, source: str) -> None:
        if self.backup and not self.backup.has(source):
            packed = io.BytesIO()
            write_zip(packed, ((name, path.read_bytes()) for name, path in self.files(source)))
            self.backup.write(source, packed.getvalue())

    def _files(self, source: str) -> Path:
        # A dataset of several tables is called after its folder.
        return self.folder / _parts(source)["digest"] / "upload"

    def _restore(self, source: str) -> None:
        if not (self.backup and self.backup.has(source)):
            raise SeeduiError(
                f"The questions that were uploaded on the Data tab are not in {self._files(source)}. "
                "Put that folder back, start the app with its --backup, or name their file with --data."
            )
        try:
            with zipfile.ZipFile(io.BytesIO(self.backup.read(source))) as archive:
                names = archive.namelist()
                self._write(source, ((Path(name).name, partial(archive.open, name)) for name in names))
        except zipfile.BadZipFile as error:
            raise StorageError(
                f"The backup's copy of the uploaded questions is damaged ({error}). "
                "Name their file with --data."
            ) from error

    def _write(self, source: str, files: Iterable[tuple[str, Opener]], *, sync: bool = True) -> None:
        """All of them, or none."""
        if self.has(source):
            return
        target = self._files(source)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder, prefix=".draft-") as scratch:
                (draft := Path(scratch, target.name)).mkdir()
                for name, opener in files:
                    with opener() as origin:
                        _copy(origin, draft / name, sync=sync)
                target.parent.mkdir(exist_ok=True)
                draft.rename(target)
        except OSError as error:
            raise SeeduiError(
                f"The upload can't be kept in {self.folder}: {error.strerror}. Check the free space there, "
                "or send the files as one zip."
            ) from error


def _parts(source: str) -> re.Match[str]:
    found = _SOURCE.fullmatch(source)
    assert found, source
    return found


def _openers(files: Iterable[tuple[str, Path]]) -> Iterator[tuple[str, Opener]]:
    return ((name, partial(open_file, path)) for name, path in files)


def _copy(origin: IO[bytes], path: Path, *, sync: bool) -> None:
    with path.open("xb") as file:
        shutil.copyfileobj(origin, file)
        if sync:
            file.flush()
            os.fsync(file.fileno())


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _checked(files: Sequence[tuple[str, Path]]) -> dict[str, Path]:
    if not files:
        raise SeeduiError("No file came. Choose a zip, or a table with its images.")
    limits.check_size("The upload", "its size", sum(path.stat().st_size for _, path in files), LARGEST)
    by_name: dict[str, Path] = {}
    for name, path in files:
        # On Windows, a drive's letter leads out too.
        if not _FILE_NAME.fullmatch(name) or Path(name).name != name:
            raise SeeduiError(f'The name "{name}" leads outside the upload. Rename the file.')
        if (first := by_name.setdefault(name, path)) != path and _digest(first) != _digest(path):
            raise SeeduiError(f'Two different files are named "{name}". Zip their folder, and send the zip.')
        if is_archive(path) and (outside := Archive(open_file(path), name).outside):
            raise SeeduiError(
                f'{name}: the path "{outside[0]}" leads outside the zip. Make the zip again, from inside the '
                "folder that holds the questions."
            )
    return by_name


def _entry(files: Mapping[str, Path]) -> str:
    """The file to open, or nothing for the folder of them all. A text file is as likely a readme."""
    for suffixes in (tuple({*SUFFIXES} - {".txt"}), (".zip",), ("",)):
        if found := [name for name in files if name.lower().endswith(suffixes)]:
            return found[0] if len(found) == 1 else ""
    return ""
