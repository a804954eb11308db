"""The columns that a file's own names don't settle, worked out from its first rows."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from seedui.errors import SeeduiError
from seedui.items.item import LETTERS, LIST_SCORERS, ReadOptions, plain_text
from seedui.items.layouts.columns import CHOICE_LIKE, Columns, likely_names, named_columns
from seedui.items.layouts.image_cells import ImageFinder, first_image_in, looks_like_image
from seedui.items.layouts.keys import letter_in, truth_values
from seedui.items.layouts.known import Layout
from seedui.items.layouts.list_cells import choices_in
from seedui.items.limits import MB
from seedui.items.readers.rows import Row, as_text

_ROWS = 200
_BYTES = 8 * MB
_NEARLY_ALL = 0.9
_LONGEST_KEY = 100
_IMAGE_LIKE = re.compile(r"im(a?g|age)|fig|pic|photo|screen|chart|diagram|file")
_ID_LIKE = re.compile(r"(id|idx|index|name|number)$")
_COUNTING = re.compile(r"(?i)how many|number of|count")


@dataclass
class Findings:
    columns: dict[str, str] = field(default_factory=dict)
    """As `--column` would give them."""
    said: list[str] = field(default_factory=list)


def first_rows(rows: Iterator[Row]) -> list[Row]:
    """Fewer where they hold images."""
    taken, size = [], 0
    for row in rows:
        taken.append(row)
        size += _size(list(row.values.values()))
        if len(taken) == _ROWS or size > _BYTES:
            break
    return taken


def _size(cell: Any) -> int:
    if isinstance(cell, list | dict):
        return sum(map(_size, cell.values() if isinstance(cell, dict) else cell))
    return len(cell) if isinstance(cell, str | bytes) else 0


def work_out(rows: Sequence[Row], layout: Layout, finder: ImageFinder, options: ReadOptions) -> Findings:
    """Raises where two readings fit. What the owner or a known layout names is never overruled."""
    if layout.derive:
        rows = [replace(row, values={**row.values, **layout.derive(row.values)}) for row in rows]
    reader = _Reader(rows, layout, options)
    reader.add_text_field("key")
    reader.add_statement()
    reader.add_text_field("question")
    if not layout.name and options.scorer in ("", "choice", *LIST_SCORERS):
        reader.add_choices()
    reader.add_image(finder)
    return reader.findings


class _Reader:
    def __init__(self, rows: Sequence[Row], layout: Layout, options: ReadOptions) -> None:
        self.findings = Findings()
        self._rows, self._layout, self._options = rows, layout, options
        self._names = list(dict.fromkeys(name for row in rows for name in row.values))
        self._named = {*layout.columns, *named_columns(options)}

    @property
    def _columns(self) -> Columns:
        layout = replace(self._layout, columns={**self._layout.columns, **self.findings.columns})
        return Columns.of(self._names, layout, self._options)

    def _take(self, name: str, candidates: Sequence[str], why: str) -> None:
        if len(candidates) > 1:
            both = f", or --column image={','.join(candidates)} to show all" if name == "image" else ""
            raise SeeduiError(
                f"{self._rows[0].file}: the {name} could be in {' or in '.join(candidates)}. "
                f"Pass --column {name}={candidates[0]} or the like{both}."
            )
        if candidates:
            self.findings.columns[name] = candidates[0]
            verb = "are" if name == "choices" else "is"
            self.findings.said.append(
                f"The {name} {verb} taken from {candidates[0].replace(',', ', ')}: {why}."
            )

    def _texts(self, column: str) -> list[str]:
        return [text for row in self._rows if (text := as_text(row.values.get(column)).strip())]

    def add_text_field(self, name: str) -> None:
        if name in self._named or getattr(self._columns, name):
            return
        candidates = [column for column in likely_names(name, self._columns.others) if self._texts(column)]
        if name == "key":
            # A longer one is a worked solution.
            candidates = [
                column
                for column in candidates
                if _nearly_all([len(text) <= _LONGEST_KEY for text in self._texts(column)])
            ] or likely_names("box", self._columns.others)
        self._take(name, candidates, "no other column has a name like that")

    def add_statement(self) -> None:
        """Beside a statement that is true or false, `query` is how its image was searched for."""
        columns = self._columns
        if "question" in self._named or columns.has_choices or not truth_values(self._texts(columns.key)):
            return
        is_asked = columns.question != "query" or any("?" in text for text in self._texts("query"))
        if not (columns.question and is_asked):
            self._take("question", likely_names("statement", columns.others), "each key is true or false")

    def add_choices(self) -> None:
        columns = self._columns
        if "choices" in self._named or columns.has_choices or not columns.key:
            return
        groups = [*columns.series(), *([name] for name in columns.others)]
        fitting = [",".join(group) for group in groups if self._holds_choices(group, columns)]
        named = [each for each in fitting if CHOICE_LIKE.search(each)]
        self._take("choices", named or fitting, "the keys fit them")

    def _holds_choices(self, group: list[str], columns: Columns) -> bool:
        is_series = len(group) > 1
        trial = (
            replace(columns, lettered=dict(enumerate(group)))
            if is_series
            else replace(columns, choices=group[0])
        )
        # A list with the key in it may as well be of accepted answers, and one with a letter of tags.
        is_likely = is_series or bool(CHOICE_LIKE.search(group[0]))
        verdicts = []
        for row in self._rows:
            key = row.values.get(columns.key)
            key = plain_text(as_text(key[0] if isinstance(key, list) and key else key))
            try:
                choices = [plain_text(each) for each in choices_in(row.values, trial, ("",))]
            except SeeduiError:
                verdicts.append(False)
                continue
            letter = letter_in(key) or (key[0] if re.fullmatch(r"[A-J](?:[,; >]+[A-J])+", key) else "")
            if not choices or not key:
                verdicts += [False] if letter and not is_likely else []
                continue
            is_position = (
                key.isdecimal()
                and len(key) < 3
                and int(key) <= len(choices)
                and not _COUNTING.search(as_text(row.values.get(columns.question)))
            )
            fits = bool(letter and letter in LETTERS[: len(choices)]) or (
                is_likely and (key in choices or is_position)
            )
            verdicts.append(fits and len(set(choices)) == len(choices) and not looks_like_image(choices))
        return _nearly_all(verdicts)

    def add_image(self, finder: ImageFinder) -> None:
        columns = self._columns
        usual = [
            cell
            for name in (*columns.images, *columns.numbered_images.values())
            for cell in self._cells(name)
        ]
        if any(isinstance(cell, bytes) or finder.is_in_place(cell, table) for cell, table in usual):
            return

        def leads(cell: bytes | str, table: str) -> bool:
            return (
                isinstance(cell, bytes) or finder.is_in_place(cell, table) or finder.search.has(cell, table)
            )

        if any(leads(*each) for each in usual):
            finder.searches = True
        elif "image" not in self._named and (usual or not (columns.images or columns.numbered_images)):
            # Where the usual column names files, those are missing: only a copy inside the file can stand in.
            only_inside = any(looks_like_image(cell) and ":/" not in str(cell) for cell, _ in usual)
            self._take(
                "image", self._image_columns(leads, only_inside=only_inside), "its values lead to images"
            )
            found = self._cells(self.findings.columns.get("image", ""))
            finder.searches = not all(
                isinstance(c, bytes) or finder.is_in_place(c, table) for c, table in found
            )

    def _cells(self, column: str) -> list[tuple[bytes | str, str]]:
        """Each image or name in the column, with the file that gives it."""
        return [(cell, row.file) for row in self._rows if (cell := first_image_in(row.values.get(column)))]

    def _image_columns(self, leads: Callable[[bytes | str, str], bool], *, only_inside: bool) -> list[str]:
        """The best that fit. Small numbers of any kind match files called 1.png, so names count too."""
        ranked: dict[int, dict[tuple[Any, ...], str]] = {}
        for name in self._names:
            if not (cells := self._cells(name)) or name in (self._columns.question, self._columns.key):
                continue
            signs = (
                isinstance(cells[0][0], bytes),
                looks_like_image(cells[0][0]),
                _IMAGE_LIKE.search(name),
                _ID_LIKE.search(name),
            )
            rank = next((at for at, sign in enumerate(signs[: 1 if only_inside else None]) if sign), None)
            if rank is None:
                continue
            found = [leads(*each) for each in cells]
            # A missing file is then reported by its row.
            if _nearly_all(found) or (rank == 1 and any(found)):
                ranked.setdefault(rank, {}).setdefault(tuple(cells), name)
        return list(ranked[min(ranked)].values()) if ranked else []


def _nearly_all(verdicts: Sequence[bool]) -> bool:
    return bool(verdicts) and sum(verdicts) >= _NEARLY_ALL * len(verdicts)
