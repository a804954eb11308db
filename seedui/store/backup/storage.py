"""Where fragments are kept: whole files that appear at once or not at all, in a folder or a bucket."""

import errno
import os
import re
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from seedui.errors import SeeduiError, StorageError
from seedui.store.folders import NO_BACKUP, make_private_folder, without_secrets

MOUNT_PATH = "/data"
FOLDER = "seedui-backup"

_DRAFT = re.compile(r"\.(\d+)-[0-9a-f]+\.seedui-draft")
_NO_RENAME = (errno.ENOSYS, errno.ENOTSUP, errno.EPERM)


def mounted_buckets(table: Path = Path("/proc/mounts")) -> list[Path]:
    """A Space's writable volumes, the usual one first. Only a bucket can be mounted for writing."""
    if not os.environ.get("SPACE_ID") or not table.exists():
        return []
    found = set()
    for line in table.read_text(encoding="utf-8", errors="replace").splitlines():
        source, escaped, kind, options, *_ = line.split(" ")
        path = re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), escaped)
        if (
            "rw" in options.split(",")
            and kind != "tmpfs"
            and (path == MOUNT_PATH or "hf-mount" in source + kind)
        ):
            found.add(Path(path))
    return sorted(found, key=lambda path: (path != Path(MOUNT_PATH), path))


def default_backup() -> str | None:
    """The folder to use without being asked. One that has a backup already goes before the others."""
    folders = [bucket / FOLDER for bucket in mounted_buckets()]
    return str(min(folders, key=lambda folder: not folder.is_dir())) if folders else None


def absolute_url(backup: str | None) -> str | None:
    """What `--backup` names, as it holds from any working folder."""
    if not backup or backup.lower() == NO_BACKUP:
        return None
    return backup if "://" in backup else str(Path(backup).expanduser().absolute())


class BackupStorage(Protocol):
    interval: float
    """Seconds between writes."""
    settling: float
    """Seconds from a finished write until the file would outlive this machine."""
    keeps_history: bool

    def create(self) -> None: ...
    def listing(self) -> dict[str, int]:
        """Each file's size, by its name."""

    def read(self, name: str) -> bytes: ...
    def write(self, name: str, data: bytes) -> None: ...
    def remove(self, names: Sequence[str]) -> None: ...


def draft_name() -> str:
    return f".{int(time.time())}-{secrets.token_hex(8)}.seedui-draft"


def is_abandoned_draft(name: str) -> bool:
    """A file that a killed process left half written. It was never counted as backed up."""
    match = _DRAFT.fullmatch(name)
    return match is not None and time.time() - int(match[1]) > 120


class BackupFolder:
    keeps_history = False

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        # A mounted bucket starts an upload once writes have paused for 2 s, and after 30 s at the latest.
        # The interval leaves it that pause, but nothing tells when it is done: so allow 30 s, and 5 to send.
        on_bucket = any(map(self.path.is_relative_to, mounted_buckets()))
        self.interval, self.settling = (5.0, 35.0) if on_bucket else (2.0, 0.0)

    def create(self) -> None:
        make_private_folder(self.path)

    def listing(self) -> dict[str, int]:
        sizes = {}
        for name in os.listdir(self.path):
            # Another instance may remove a file meanwhile.
            with suppress(FileNotFoundError):
                sizes[name] = (self.path / name).lstat().st_size
        return sizes

    def read(self, name: str) -> bytes:
        return (self.path / name).read_bytes()

    def write(self, name: str, data: bytes) -> None:
        draft = self.path / draft_name()
        try:
            _write_through(draft, data)
            try:
                draft.replace(self.path / name)
            except OSError as error:
                if error.errno not in _NO_RENAME:
                    raise
                # A mounted object store that can't rename shows a file only once it is whole.
                _write_through(self.path / name, data)
        finally:
            with suppress(OSError):
                draft.unlink(missing_ok=True)
        if os.name == "posix":
            folder = os.open(self.path, os.O_RDONLY)
            try:
                _sync(folder)
            finally:
                os.close(folder)

    def remove(self, names: Sequence[str]) -> None:
        for name in names:
            (self.path / name).unlink(missing_ok=True)


def _write_through(path: Path, data: bytes) -> None:
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        _sync(file.fileno())


def _sync(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
            raise


@contextmanager
def failing_clearly(url: str, verb: str) -> Iterator[None]:
    try:
        yield
    except SeeduiError:
        raise
    except Exception as error:  # Each fsspec back end has exceptions of its own.
        cause = getattr(error, "strerror", None) or " ".join(str(error).split()) or type(error).__name__
        raise StorageError(
            f"The backup {url} can't be {verb}: {without_secrets(cause).rstrip('.')}. "
            "Check its address, its permissions and its free space."
        ) from error
