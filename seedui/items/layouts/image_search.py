"""Images that are not where their paths say: named bare or by id, in a folder beneath or one folder up."""

import posixpath
import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass

from seedui.errors import SeeduiError
from seedui.items.images import IMAGE_SUFFIXES
from seedui.items.readers.trees import FoundFile, Tree

# One folder up may be anything of the owner's, so a folder's name must show that it is part of the dataset.
_FOR_IMAGES = re.compile(
    r"(?i)(images?|imgs?|figures?|figs|pngs?|pics|pictures|photos|screenshots)([_-]?(train|val|test|dev)\w*)?"
)
_FOR_QUESTIONS = re.compile(r"(?i)data(sets?)?|ann(o|otation)?s?|jsonl?s?|questions?|qa|meta(data)?|labels")
_PADDED_ID = re.compile(r"(?:^|_)(?=\d{6})0*(\d+)$")
"""As COCO names its files."""
_MOST_FOLDERS = 5_000
_DEEPEST = 4


@dataclass(frozen=True)
class Above:
    """The folder that holds the dataset's own."""

    tree: Tree
    own_name: str


@dataclass(frozen=True, slots=True)
class _Entry:
    tree: Tree
    path: str
    shown: str
    """As seen from the questions' folder."""


class ImageSearch:
    def __init__(self, tree: Tree, above: Above | None) -> None:
        self._tree, self._above = tree, above
        self._indexes: dict[str, dict[str, list[_Entry]]] = {}
        self.folders: Counter[str] = Counter()
        """How many images were found in each."""

    def find(self, name: str, table: str) -> FoundFile | None:
        """The one image that the file `table` can mean by `name`. Raises where two fit."""
        folder = posixpath.dirname(table)
        entries = self._one_up(name, folder) or self._best(name, table)
        if len(entries) > 1:
            raise SeeduiError(
                f'the image "{name}" could be {entries[0].shown} or {entries[1].shown}. '
                "Give its whole path, or move the other folder away."
            )
        if entries:
            self.folders[posixpath.dirname(entries[0].shown) or "."] += 1
        return entries[0].tree.find(entries[0].path) if entries else None

    def has(self, name: str, table: str) -> bool:
        return bool(self._one_up(name, posixpath.dirname(table)) or self._best(name, table))

    def _parent(self, folder: str) -> tuple[Tree, str, str] | None:
        """Its tree, its path in that tree, and its name for `folder`."""
        if folder:
            return self._tree, *posixpath.split(folder)
        return (self._above.tree, "", self._above.own_name) if self._above else None

    def _one_up(self, name: str, folder: str) -> list[_Entry]:
        name = name.removeprefix("../")
        if not (parent := self._parent(folder)) or name.startswith(("/", "../")) or ":" in name:
            return []
        tree, top, own_name = parent
        path = posixpath.join(top, name)
        may_look = (folder or _FOR_QUESTIONS.fullmatch(own_name)) and name.lower().endswith(IMAGE_SUFFIXES)
        return [_Entry(tree, path, f"../{name}")] if may_look and tree.find(path) else []

    def _best(self, name: str, table: str) -> list[_Entry]:
        """By how much of the path fits, then the nearest, then in a folder that is named like the table."""
        folder, table_name = posixpath.split(table)
        *folders, last = name.casefold().split("/")
        own_name = parent[2] if (parent := self._parent(folder)) else ""
        words = set(re.split(r"[\W_]+", posixpath.splitext(table_name)[0].casefold()))
        ranked: dict[tuple[int, bool, bool], list[_Entry]] = {}
        for entry in self._index(folder).get(last, ()):
            is_near = not entry.shown.startswith("../")
            theirs = (f"{own_name}/{entry.shown}" if is_near else entry.shown).casefold().split("/")[:-1]
            shared = len(posixpath.commonprefix([folders[::-1], theirs[::-1]]))
            # test/1.png is never train/1.png.
            if shared or not folders:
                ranked.setdefault((shared, is_near, bool(words & set(theirs[1:]))), []).append(entry)
        return ranked[max(ranked)] if ranked else []

    def _index(self, folder: str) -> dict[str, list[_Entry]]:
        """By file name, and by each id that the name may stand for."""
        if folder not in self._indexes:
            index = self._indexes[folder] = {}
            for entry in self._entries(folder):
                name = posixpath.basename(entry.path).casefold()
                stem = posixpath.splitext(name)[0]
                for each in {name, stem, *_PADDED_ID.findall(stem)}:
                    index.setdefault(each, []).append(entry)
        return self._indexes[folder]

    def _entries(self, folder: str) -> Iterator[_Entry]:
        for path in _images_beneath(self._tree, folder):
            yield _Entry(self._tree, path, path.removeprefix(f"{folder}/"))
        if parent := self._parent(folder):
            tree, top, own_name = parent
            for name in sorted(tree.listing(top)[0]):
                if name != own_name and _FOR_IMAGES.fullmatch(name):
                    for path in _images_beneath(tree, posixpath.join(top, name)):
                        yield _Entry(tree, path, "../" + path.removeprefix(f"{top}/"))


def _images_beneath(tree: Tree, top: str) -> Iterator[str]:
    waiting = deque([(top, 0)])
    for _ in range(_MOST_FOLDERS):
        if not waiting:
            return
        folder, depth = waiting.popleft()
        folders, files = tree.listing(folder)
        yield from (
            posixpath.join(folder, name) for name in sorted(files) if name.lower().endswith(IMAGE_SUFFIXES)
        )
        if depth < _DEEPEST:
            waiting += [(posixpath.join(folder, name), depth + 1) for name in sorted(folders)]
