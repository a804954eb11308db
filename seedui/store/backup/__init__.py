"""A second copy of the record, in a folder or at an fsspec URL, for disks that don't last."""

from seedui.store.backup.backup import Backup
from seedui.store.backup.mounts import default_backup

__all__ = ["Backup", "default_backup"]
