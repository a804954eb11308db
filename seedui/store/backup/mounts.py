"""Finding the bucket that is mounted on a Hugging Face Space."""

import os
import re
from pathlib import Path

MOUNT_PATH = "/data"
FOLDER = "seedui-backup"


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
