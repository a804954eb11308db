"""From an image cell to its image: a path, bytes, base64 or a data URL."""

import base64
import binascii
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from seedui.errors import SeeduiError
from seedui.items import limits
from seedui.items.images import IMAGE_SUFFIXES, Spool, StoredImage, digest_of
from seedui.items.layouts.image_search import Above, ImageSearch
from seedui.items.readers.trees import Archive, Folder, FoundFile, Tree

# The base64 of each kind's first bytes.
_ENCODED = re.compile(r"data:[^,]{0,100};base64,|(?=iVBORw0KGg|/9j/|UklGR|R0lGOD|SUkqA|TU0AK)")
_LONGEST_PATH = 1024
_ADDRESS = re.compile(r"(?i)(https?|s3|gs|hf|ftp|file):/")


class MissingImage(SeeduiError):
    """A file that could be put there, unlike a fault inside the questions' file."""


class ImageFinder:
    def __init__(self, tree: Tree, above: Above | None = None, *, loose: bool = False) -> None:
        self.search = ImageSearch(tree, above)
        self.searches = False
        """Whether the file's names need the search. Otherwise one missing image could become a stranger."""
        self._tree, self._loose = tree, loose
        self._paths_by_name: dict[str, str] = {}
        self._spool = Spool()
        self._unpacked = 0
        self._embedded: dict[str, StoredImage] = {}
        self._files: dict[tuple[str, str], StoredImage] = {}
        self._archives: dict[str, list[Archive]] = {}
        self._last: tuple[Any, StoredImage] | None = None

    def take(self, cell: Any) -> list[StoredImage | str]:
        """Each image that the cell holds, moved out of memory, or else the name that it gives."""
        return [image for each in _listed(cell) if each is not None and (image := self._take(each))]

    def _take(self, cell: Any) -> StoredImage | str:
        if self._last and cell == self._last[0]:
            return self._last[1]
        content = _content(cell)
        if isinstance(content, str):
            return content
        limits.check_size("the image", "its size", len(content), limits.IMAGE_BYTES)
        if (digest := digest_of(content)) not in self._embedded:
            self._unpacked += len(content)
            limits.check_size("the images", "their size", self._unpacked, limits.UNPACKED_BYTES)
            self._embedded[digest] = StoredImage("the image", self._spool.add(content), self._spool, digest)
        self._last = cell, self._embedded[digest]
        return self._embedded[digest]

    def find(self, name: str, table: str) -> StoredImage:
        """The image that the file `table` calls `name`."""
        folder = posixpath.dirname(table)
        if (folder, name) in self._files:
            return self._files[folder, name]
        label = f'the image "{name}"'
        if _ADDRESS.match(name):
            raise SeeduiError(
                f"{label} is an address, which is never fetched. Save the file, and give its path."
            )
        is_elsewhere = self.searches and not self.is_in_place(name, table)
        found = self.search.find(name, table) if is_elsewhere else None
        if not found and (placed := self._in_place(name, folder)):
            tree, found = placed
            if self._loose and isinstance(tree, Folder):
                self._claim(name)
        if not found:
            raise MissingImage(f"{label} is missing. Put it beside the questions' file, or correct the path.")
        limits.check_size(label, "its size", found.size, limits.IMAGE_BYTES)
        image = StoredImage(label, found.open, self._spool, stamp=found.stamp)
        return self._files.setdefault((folder, name), image)

    def is_in_place(self, name: str, table: str) -> bool:
        try:
            return bool(self._in_place(name, posixpath.dirname(table)))
        except SeeduiError:
            return False  # `find` says why, if the search has no such image either.

    def _in_place(self, name: str, folder: str) -> tuple[Tree, FoundFile] | None:
        places = self._places(name, folder)
        return next(((tree, found) for tree, path in places if (found := tree.find(path))), None)

    def _claim(self, path: str) -> None:
        """Among loose files, one name can't stand for `a/1.png` and `b/1.png`."""
        first = self._paths_by_name.setdefault(posixpath.basename(path).casefold(), path)
        if first.casefold() != path.casefold():
            raise SeeduiError(
                f'the images "{first}" and "{path}" differ only by their folders. Send the folder as one zip.'
            )

    def _places(self, name: str, folder: str) -> Iterator[tuple[Tree, str]]:
        yield self._tree, posixpath.join(folder, name)
        if name.startswith(("/", "../")):
            return
        yield self._tree, name
        yield self._tree, posixpath.join(folder, "images", name)
        if folder not in self._archives:
            zips = sorted(each for each in self._tree.listing(folder)[1] if each.lower().endswith(".zip"))
            # Not every zip in the folder: it may be someone's Downloads.
            self._archives[folder] = [
                self._tree.archive(posixpath.join(folder, each))
                for each in zips
                if len(zips) == 1 or each[:-4].lower() in ("images", name.partition("/")[0].lower())
            ]
        for archive in self._archives[folder]:
            stem = posixpath.basename(archive.name)[:-4]
            for path in (name, f"{stem}/{name}", name.removeprefix(f"{stem}/")):
                yield archive, path
        if self._loose and isinstance(self._tree, Folder):
            yield self._tree, posixpath.basename(name)


def path_name(text: str) -> str:
    text = text.strip().replace("\\", "/")
    # Windows' "Copy as path" adds the quotes.
    return posixpath.normpath(text.strip('"')) if text else ""


def first_image_in(cell: Any) -> bytes | str:
    """Its content, or its name, or "" where the cell can be neither."""
    try:
        first = next((each for each in _listed(cell) if each is not None), "")
        content = _content(first)
    except SeeduiError:
        return ""
    return content if isinstance(content, str) or looks_like_image(content) else ""


def looks_like_image(cell: Any) -> bool:
    if isinstance(cell, list):
        return bool(cell) and looks_like_image(cell[0])
    if isinstance(cell, dict):
        return looks_like_image(cell.get("bytes") or cell.get("path"))
    if isinstance(cell, str):
        return bool(_ENCODED.match(cell)) or cell[-5:].lower().endswith(IMAGE_SUFFIXES)
    return isinstance(cell, bytes) and bool(_ENCODED.match(base64.b64encode(cell[:12]).decode()))


def _listed(cell: Any) -> list[Any]:
    if isinstance(cell, str) and cell.lstrip()[:2] in ("['", '["', "[]") and cell.rstrip().endswith("]"):
        return re.split(r"""['"],?\s+['"]|['"],['"]""", cell.strip()[2:-2])
    return cell if isinstance(cell, list) else [cell]


def _content(cell: Any) -> bytes | str:
    if isinstance(cell, list):
        raise SeeduiError("its images are lists within a list. Give them as one plain list.")
    if isinstance(cell, dict):
        return _content(cell.get("bytes") or cell.get("path") or cell.get("url") or "")
    if isinstance(cell, bytes):
        return cell
    text = str(cell).strip()
    start = _ENCODED.match(text)
    if len(text) <= _LONGEST_PATH and (not start or "." in text[start.end() :]):
        return path_name(text)
    try:
        return base64.b64decode(
            text[start.end() if start else 0 :].replace("-", "+").replace("_", "/") + "=="
        )
    except (binascii.Error, ValueError) as error:
        raise SeeduiError(
            "the image's base64 is broken. A spreadsheet cuts a cell at 32,767 characters: "
            "use the original file, or give a path."
        ) from error
