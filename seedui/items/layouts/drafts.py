"""One row, read as far as it can be without the other rows, and what is wrong with it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from seedui.errors import SeeduiError
from seedui.items.images import NoRoom, StoredImage
from seedui.items.item import ReadOptions, plain_text
from seedui.items.layouts.columns import CONFIGURATION, Columns, likely_names, missing_columns
from seedui.items.layouts.image_cells import ImageFinder, MissingImage, looks_like_image, path_name
from seedui.items.layouts.keys import KeyCell
from seedui.items.layouts.known import Layout, layout_of
from seedui.items.layouts.list_cells import accepted_in, answers_in, choices_in
from seedui.items.layouts.spelled_out import lift, names_letters
from seedui.items.readers.rows import Row, as_text, column_name
from seedui.items.saving import SAVED_MARK

Level = Literal["error", "warning", "oddity"]
"""An error stops a dataset from opening. A warning is logged then. Only `inspect` lists an oddity."""

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_ANY_MARK = re.compile(r"<image[ _]?(\d\d?)>", re.IGNORECASE)
_ANSWER_TYPES = {
    "set": r"set|unordered_?list|select_?all.*|multi(ple)?_?(select|answer|response)s?|checkbox(es)?|多选题?",
    "sequence": r"sequence|rank(ing)?|order(ing)?|ordered_?list|排序题?",
    "point": r"point|click|b?box|bounding_?box",
}
SAVED = Layout("seedui", as_written=True)


@dataclass(frozen=True)
class Problem:
    file: str
    row: int
    text: str
    level: Level = "error"

    def __str__(self) -> str:
        return f"{self.file}, row {self.row}: {self.text}"


@dataclass(slots=True)
class Draft:
    file: str
    row: int
    layout: Layout
    columns: Columns
    question_id: str
    question: str
    subset: str
    subtype: str
    image_name: str
    metadata: dict[str, str]
    context: str = ""
    choices: tuple[str, ...] = ()
    key_cell: KeyCell | None = None
    """Where the choices have columns of their own, so that the whole file decides what it means."""
    key: str = ""
    answers: tuple[str, ...] = ()
    scorer: str = ""
    precision: str = ""
    tolerance: str = ""
    separator: str = ""
    fixed_order: bool = False
    image_cells: list[StoredImage | str] = field(default_factory=list)
    images: tuple[StoredImage, ...] = ()
    image_ids: tuple[str, ...] = ()
    image_size: tuple[int, int] | None = None
    configuration: str = ""
    lacks_file: bool = False
    problems: list[Problem] = field(default_factory=list)

    @property
    def is_sound(self) -> bool:
        return all(problem.level != "error" for problem in self.problems)

    def note(self, text: object, level: Level = "error") -> None:
        self.problems.append(Problem(self.file, self.row, str(text), level))

    @property
    def answer_type(self) -> str:
        """The scorer that the row's `answer_type` stands for, if any. It holds where the key fits."""
        given = "" if self.layout.as_written else column_name(self.metadata.get("answer_type", ""))
        return next(
            (name for name, words in _ANSWER_TYPES.items() if given and re.fullmatch(words, given)), ""
        )

    @contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except NoRoom:
            raise
        except SeeduiError as error:
            self.lacks_file |= isinstance(error, MissingImage)
            self.note(error)


def layout_for(row: Row) -> Layout:
    return SAVED if SAVED_MARK in row.values else layout_of(row)


class Drafter:
    """Reads the rows of one dataset."""

    def __init__(self, finder: ImageFinder, options: ReadOptions, found: Mapping[str, str]) -> None:
        """`found` has the columns that were worked out from the content, by field."""
        self._found = found
        self.headers: dict[tuple[str, ...], tuple[Layout, Columns]] = {}
        self.image_like: dict[str, tuple[Draft, Any] | None] = {}
        """For each unused column, its first cell if that looks like an image."""
        self._finder = finder
        self._options = options

    def draft(self, row: Row) -> Draft:
        layout, columns = self._header(row)
        values = {**row.values, **layout.derive(row.values)} if layout.derive else row.values

        def text(column: str) -> str:
            return as_text(values.get(column)) if column else ""

        draft = Draft(
            row.file,
            row.number,
            layout,
            columns,
            text(columns.question_id).strip(),
            text(columns.question),
            plain_text(text(columns.subset)),
            plain_text(text(columns.subtype)),
            path_name(text(columns.image_id)),
            _metadata(row.values, columns),
            scorer=text(columns.scorer).strip().lower(),
            precision=text(columns.precision).strip(),
            tolerance=text(columns.tolerance).strip(),
            separator=row.separator,
            fixed_order=layout.fixed_order,
            configuration=text(CONFIGURATION),
        )
        if not draft.question.strip():
            draft.note("it has no question. Fill it in, or remove the row.")
        with draft.noting():
            self._add_answer(draft, values, typed=row.typed)
        if layout is SAVED:
            _add_saved(draft, values)
        else:
            _add_context(draft, values)
        with draft.noting():
            self._add_image_cells(draft, values)
        for name in columns.others:
            if name not in self.image_like and (cell := row.values.get(name)):
                self.image_like[name] = (draft, cell) if looks_like_image(cell) else None
        texts = draft.question_id, draft.question, draft.context, *draft.choices, *draft.answers
        if _HALF_CHARACTER.search("".join(texts)):
            draft.note("its text holds half of a Unicode character (a lone \\ud800 to \\udfff). Correct it.")
        return draft

    def _header(self, row: Row) -> tuple[Layout, Columns]:
        if (names := tuple(row.values)) not in self.headers:
            if not self.headers and (missing := missing_columns(names, self._options)):
                raise SeeduiError(
                    f'{row.file} has no column "{missing[0]}". Give --column one of {", ".join(names)}.'
                )
            layout = layout_for(row)
            derived = layout.derive(row.values) if layout.derive else {}
            widened = replace(layout, columns={**layout.columns, **self._found})
            columns = Columns.of(dict.fromkeys((*names, *derived)), widened, self._options)
            if layout is SAVED:
                columns = replace(columns, others=("metadata",))
            self.headers[names] = layout, columns
        return self.headers[names]

    def _add_answer(self, draft: Draft, values: Mapping[str, Any], *, typed: bool) -> None:
        columns, tidy = draft.columns, not draft.layout.as_written
        # VLMEvalKit's tables, with their hint column, reach the Hub through pandas.
        absent = ("", "nan") if tidy and columns.lettered and "hint" in values else ("",)
        key, draft.choices = values.get(columns.key), choices_in(values, columns, absent)
        if not draft.choices:
            # Among other answers, a click's key may have a column of its own.
            draft.answers = accepted_in(key, values.get(columns.answers)) or _box_beside(draft, values)
            return
        key = key[0] if isinstance(key, list) and len(key) == 1 else key
        draft.key_cell = KeyCell(
            as_text(key), draft.choices, columns.key, bool(columns.lettered), typed and type(key) is str
        )
        if tidy and (lifted := lift(draft.question)) and _folded(lifted.choices) == _folded(draft.choices):
            draft.question = lifted.question
        draft.fixed_order |= names_letters(draft.question, draft.choices)

    def _add_image_cells(self, draft: Draft, values: Mapping[str, Any]) -> None:
        taken = (self._finder.take(values.get(name)) for name in draft.columns.images)
        cells = next(filter(None, taken), [])
        by_number = {
            number: found[0]
            for number, name in draft.columns.numbered_images.items()
            if (found := self._finder.take(values.get(name)))
        }
        if by_number:
            cells = [cell for cell in cells if cell not in by_number.values()]
            _renumber(draft, list(by_number), len(cells))
        draft.image_cells = [*cells, *by_number.values()]


def _box_beside(draft: Draft, values: Mapping[str, Any]) -> tuple[str, ...]:
    for name in likely_names("box", draft.columns.others):
        if "point" in (draft.scorer, draft.answer_type) and name in draft.metadata:
            del draft.metadata[name]
            return tuple(answers_in(values[name]))
    return ()


def _add_context(draft: Draft, values: Mapping[str, Any]) -> None:
    texts = [as_text(values.get(name)).strip() for name in draft.columns.context]
    if not texts and isinstance(values.get("metadata"), dict):
        texts = [draft.metadata.get("hint", "")]
    # Beside choices, a column of this name is as likely a unit of a course.
    if not draft.choices or draft.layout.name:
        unit = as_text(values.get(draft.columns.unit)).strip()
        texts += [f"Unit: {unit}"] if unit not in ("", "nan") else []
    draft.context = "\n\n".join(text for text in texts if text not in ("", "nan"))
    if draft.metadata.get("hint", "") not in draft.context:
        del draft.metadata["hint"]  # One prompt would send it to models.


def _add_saved(draft: Draft, values: Mapping[str, Any]) -> None:
    draft.context = as_text(values.get("context"))
    draft.fixed_order = values.get("fixed_order") is True
    draft.image_ids = tuple(answers_in(values.get("image_ids")))


def _renumber(draft: Draft, numbers: list[int], ahead: int) -> None:
    """Make each `<image N>` count images and not columns, where a column is empty or the first is 0."""
    texts = (draft.context, draft.question, *draft.choices)
    marked = {int(number) for text in texts for number in _ANY_MARK.findall(text)}
    shift = 0 in draft.columns.numbered_images and 0 not in marked
    places = {number + shift: ahead + at for at, number in enumerate(numbers, 1)}
    if lost := sorted(number for number in marked - places.keys() if ahead < number <= ahead + len(numbers)):
        raise SeeduiError(f"its text places image {lost[0]}, whose cell is empty. Fill it in.")
    move_marks(draft, places)


def move_marks(draft: Draft, places: Mapping[int, int]) -> None:
    """Give each `<image N>` its new number."""
    texts = (draft.context, draft.question, *draft.choices)

    def renumbered(mark: re.Match[str]) -> str:
        place = places.get(int(mark[1]), int(mark[1]))
        return mark[0] if place == int(mark[1]) else f"<image {place}>"

    draft.context, draft.question, *choices = (_ANY_MARK.sub(renumbered, text) for text in texts)
    draft.choices = tuple(choices)


def _folded(choices: tuple[str, ...]) -> list[str]:
    return [plain_text(choice).casefold() for choice in choices]


def _metadata(values: Mapping[str, Any], columns: Columns) -> dict[str, str]:
    found = {name: values.get(name) for name in columns.others}
    if isinstance(nested := found.get("metadata"), dict):
        del found["metadata"]
        found = {column_name(name): value for name, value in nested.items()} | found
    # A second image column would otherwise stay in memory as text.
    return {name: text for name, value in found.items() if 0 < len(text := as_text(value).strip()) <= 10_000}
