"""From a file's rows, or those that `--where` selects, to items, with every problem noted on the way."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TypeVar

from seedui.errors import SeeduiError
from seedui.items.item import LETTERS, AverageOver, ImageSource, Item, ReadOptions, plain_text
from seedui.items.layouts.box_keys import settle_boxes
from seedui.items.layouts.by_content import Findings, first_rows, work_out
from seedui.items.layouts.columns import named_columns
from seedui.items.layouts.drafts import SAVED, Draft, Drafter, Problem, layout_for
from seedui.items.layouts.ids import replace_repeating_ids, with_ids, without_float_marks
from seedui.items.layouts.image_cells import ImageFinder
from seedui.items.layouts.item_images import Checks, add_images, held_images, name_images
from seedui.items.layouts.keys import is_withheld, read_keys
from seedui.items.layouts.list_cells import answers_in
from seedui.items.layouts.list_keys import settle_lists
from seedui.items.layouts.seed_bench import PUBLISHED
from seedui.items.layouts.typed_answers import settle_typed
from seedui.items.readers.rows import Row, as_text, column_name
from seedui.items.saving import SAVED_AVERAGE, SAVED_NOTES
from seedui.wording import count

__all__ = ["CheckedItems", "Checks", "build", "selected", "selection_note"]

_Value = TypeVar("_Value")
Where = Sequence[tuple[str, str]]

_VALUES_SHOWN = 12
_ONLY_SUBSET = "general"
"""The subset of an item that is given none."""
_STRAY_SHARE = 0.01
_FOLDERS_SHOWN = 5
_SPLITS = {"train", "dev", "val", "validation", "test", "testmini"}
_ROTATION = 1_000_000
"""What MMBench adds to an item's index for each further order of its choices."""


@dataclass(frozen=True)
class CheckedItems:
    items: tuple[Item, ...]
    """Those with no error."""
    problems: tuple[Problem, ...]
    sizes: Mapping[ImageSource, tuple[int, int]] = field(default_factory=dict)
    """Where the images were decoded."""
    notes: tuple[str, ...] = ()
    layout: str = ""
    """The known benchmark whose columns these are."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Which columns each field was taken from."""
    understood: tuple[str, ...] = ()
    """A sentence for each thing that was worked out from the content, for the owner to check."""
    average_over: AverageOver = ""

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.level == "error"]


def build(
    rows: Iterable[Row], finder: ImageFinder, options: ReadOptions, checks: Checks, *, published: bool = False
) -> CheckedItems:
    """`published` is for a file that its user can't correct. Repeats and a few bad rows are left out."""
    problems: list[Problem] = []
    rows = _without_lone_cells(rows, problems)
    if not (start := first_rows(rows)):
        return CheckedItems((), tuple(problems))
    layout, saved = layout_for(start[0]), start[0].values
    findings = Findings() if layout is SAVED else work_out(start, layout, finder, options)
    notes = answers_in(saved.get(SAVED_NOTES)) if layout is SAVED else []
    said = findings.said
    drafter = Drafter(finder, options, findings.columns)
    drafted = [
        (draft := drafter.draft(row), _where_cells(row, draft) if options.where else {})
        for row in chain(start, rows)
    ]
    drafts = [draft for draft, _ in drafted]
    _check_columns(drafts, drafter, options)
    for draft, question_id in zip(
        drafts, without_float_marks([each.question_id for each in drafts]), strict=True
    ):
        draft.question_id = question_id
    # Rows that are not selected still tell how keys count, and may hold the others' images.
    base = layout.key_base if options.key_base is None else options.key_base
    settle_lists(drafts, options.scorer, base, said)
    _add_keys(drafts, base)
    held = held_images(drafts)
    is_own = not (published or layout.name or findings.columns)
    chosen = selected(drafts[0].file, drafted, options.where)
    if options.where:
        notes.append(selection_note(options.where, len(chosen), len(drafts)))
    if not layout.as_written and "question_id" not in named_columns(options):
        replace_repeating_ids(drafts if options.is_selection else chosen, said, is_own=is_own)
    drafts = chosen if "split" in _by_column(options.where) else _reported_split(chosen, notes)
    settle_typed(drafts, options.scorer, said)
    sizes = add_images(drafts, held, finder, checks, notes)
    settle_boxes(drafts, said)
    drafts = _without_rotations(drafts, notes)
    drafts = with_ids(drafts, notes, lenient=not is_own and not layout.as_written)
    # A spreadsheet can't open a file with images inside it, so its user can't correct that either.
    if (held or not is_own) and not layout.as_written:
        drafts = _without_odd_rows(drafts, problems, notes, published=published)
    sound = [draft for draft in drafts if draft.is_sound]
    name_images(sound, ids_kept=checks == "exists")
    problems += [problem for draft in drafts for problem in draft.problems]
    if options.skip_bad and 0 < len(sound) < len(drafts):
        problems = [replace(each, level="warning") if each.level == "error" else each for each in problems]
        notes.append(f"Left out for their problems (--skip-bad): {count(len(drafts) - len(sound), 'row')}.")
    checked = CheckedItems(
        tuple(_items(sound)),
        tuple(sorted(problems, key=lambda problem: (problem.file, problem.row))),
        {image: sizes[image] for draft in sound for image in draft.images if image in sizes},
    )
    if layout is SAVED:
        return replace(checked, notes=tuple(notes), average_over=saved.get(SAVED_AVERAGE) or "")
    said += _image_folders(finder)
    return replace(
        checked,
        notes=tuple(filter(None, (layout.note, *notes, *_unshown(sound, drafter, finder)))),
        layout=layout.name,
        columns=drafts[0].columns.described(),
        understood=tuple(said),
        average_over=layout.average_over,
    )


def _without_lone_cells(rows: Iterable[Row], problems: list[Problem]) -> Iterator[Row]:
    for row in rows:
        if row.typed or sum(bool(cell.strip()) for cell in row.values.values()) > 1:
            yield row
        else:
            problems.append(
                Problem(row.file, row.number, "it has one cell only, so it is left out.", "warning")
            )


def _reported_split(drafts: list[Draft], notes: list[str]) -> list[Draft]:
    """Of a known benchmark's splits, the one that papers report. Anyone else's are pooled, and said to be."""
    splits = [draft.metadata.get("split", "").casefold() for draft in drafts]
    names, layout = list(dict.fromkeys(splits)), drafts[0].layout
    if len(names) < 2 or not set(names) <= _SPLITS or layout.as_written:
        return drafts
    if layout.split not in names:
        notes.append(f"The splits {', '.join(names)} are pooled. --where split={names[-1]} opens one.")
        return drafts
    kept = [draft for draft, split in zip(drafts, splits, strict=True) if split == layout.split]
    notes.append(
        f"Only the split {layout.split} is used, as papers report it: {len(kept):,} of {len(drafts):,} rows. "
        "--where split=NAME opens another."
    )
    return kept


def _image_folders(finder: ImageFinder) -> list[str]:
    folders = [f"{name} ({number:,})" for name, number in finder.search.folders.most_common()]
    more = " and other folders" if len(folders) > _FOLDERS_SHOWN else ""
    return [f"Images were found in {', '.join(folders[:_FOLDERS_SHOWN])}{more}."] if folders else []


def selected(name: str, rows: Sequence[tuple[_Value, Mapping[str, str]]], where: Where) -> list[_Value]:
    """Those whose cells fit every column that is named, each with any of its values."""
    for column, values in _by_column(where).items():
        if not any(column in cells for _, cells in rows):
            names = dict.fromkeys(each for _, cells in rows for each in cells)
            raise SeeduiError(f'{name} has no column "{column}". Give --where one of {", ".join(names)}.')
        there = dict.fromkeys(plain_text(cells.get(column, "")) for _, cells in rows)
        wanted = {value.casefold() for value in values}
        # Even among others that fit: a mistyped value would lose its rows in silence.
        if absent := wanted - {value.casefold() for value in there}:
            shown = ", ".join(value[:40] for value in list(there)[:_VALUES_SHOWN])
            raise SeeduiError(
                f'{name}: no row left has "{min(absent)}" in {column}. Give --where one of its values: '
                f"{shown}{' and others' if len(there) > _VALUES_SHOWN else ''}."
            )
        rows = [row for row in rows if plain_text(row[1].get(column, "")).casefold() in wanted]
    return [kept for kept, _ in rows]


def selection_note(where: Where, kept: int, rows: int) -> str:
    tests = (f"{column} is {' or '.join(values)}" for column, values in _by_column(where).items())
    return f"Only the rows where {' and '.join(tests)} are used: {kept:,} of {rows:,}."


def _by_column(where: Where) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for column, value in where:
        found.setdefault(column_name(column), []).append(plain_text(value))
    return found


def _where_cells(row: Row, draft: Draft) -> dict[str, str]:
    """What `--where` can test."""
    short = {name: text for name, cell in row.values.items() if len(text := as_text(cell)) <= 1000}
    return {"subset": draft.subset, "subtype": draft.subtype, **draft.metadata, **short}


def _check_columns(drafts: Sequence[Draft], drafter: Drafter, options: ReadOptions) -> None:
    name, headers = drafts[0].file, [columns for _, columns in drafter.headers.values()]
    if not any(columns.question for columns in headers):
        raise SeeduiError(f"{name} has no question column. Add one, or name it with --column question=NAME.")
    other_split = "If this is a test split, open one that has keys."
    if not any(columns.key for columns in headers):
        raise SeeduiError(
            f"{name} has no answer column. Add one, or name it with --column key=NAME. {other_split}"
        )
    keys = [draft.key_cell.text if draft.key_cell else "".join(draft.answers) for draft in drafts]
    if all(map(is_withheld, keys)) and all(draft.is_sound for draft in drafts) and len(drafts) > 1:
        raise SeeduiError(f"{name} has no answer in any row. Fill in the keys. {other_split}")
    if not any(columns.images or columns.numbered_images for columns in headers):
        likely = next((column for column, found in drafter.image_like.items() if found), "NAME")
        if "image" not in named_columns(options):
            raise SeeduiError(
                f"{name} has no image column, and no column's values lead to images. Put the images beside "
                f"it, or pass --column image={likely}. "
                "If no item has an image, pass --column image= with no name."
            )


def _add_keys(drafts: Sequence[Draft], base: int | None) -> None:
    answered = [(draft, draft.key_cell) for draft in drafts if draft.key_cell]
    keys = read_keys(drafts[0].file, [cell for _, cell in answered], base)
    for (draft, _), key in zip(answered, keys, strict=True):
        if isinstance(key, SeeduiError):
            draft.note(key)
        else:
            draft.key = key
        first: dict[str, str] = {}
        for letter, choice in zip(LETTERS, map(plain_text, draft.choices), strict=False):
            if not choice:
                draft.note(f"choice {letter} is empty.", "oddity")
            elif (twin := first.setdefault(choice, letter)) != letter and "<image" not in choice:
                either = " Either one counts as right." if key in (twin, letter) else ""
                draft.note(f"choices {twin} and {letter} are the same.{either}", "oddity")


def _without_rotations(drafts: list[Draft], notes: list[str]) -> list[Draft]:
    numbered = {
        int(each.question_id): each for each in drafts if re.fullmatch("[0-9]{1,8}", each.question_id)
    }

    def content(draft: Draft) -> object:
        return draft.question, len(draft.choices), [image.digest for image in draft.images]

    copies = {
        id(draft)
        for number, draft in numbered.items()
        if number >= _ROTATION
        and draft.choices
        and not draft.layout.as_written
        and (original := numbered.get(number % _ROTATION))
        and content(original) == content(draft)
    }
    if copies:
        notes.append(
            f"Left out for repeating an item with its choices in another order: {count(len(copies), 'row')}. "
            "A circular score, such as MMBench's official one, needs every order to be right. "
            "Accuracy here is on one order, and is not that score."
        )
    return [draft for draft in drafts if id(draft) not in copies]


def _without_odd_rows(
    drafts: list[Draft], problems: list[Problem], notes: list[str], *, published: bool
) -> list[Draft]:
    """Real benchmarks have a few faulty rows. More than a few mean a misreading."""
    odd = [draft for draft in drafts if not draft.is_sound and (published or not draft.lacks_file)]
    if not odd or len(odd) > _STRAY_SHARE * len(drafts):
        return drafts
    problems += [replace(problem, level="warning") for draft in odd for problem in draft.problems]
    if stray := sum(bool(draft.key_cell and not draft.key) for draft in odd):
        notes.append(f"Left out for a key that is none of the choices: {count(stray, 'row')}.")
    if others := [draft for draft in odd if draft.key or not draft.key_cell]:
        cause = next(problem for problem in others[0].problems if problem.level == "error")
        # Without its last sentence, which is advice for a file of one's own.
        first = str(cause).rsplit(". ", 1)[0].rstrip(".")
        notes.append(f"Left out for a fault: {count(len(others), 'row')}. The first is {first}.")
    left_out = set(map(id, odd))
    return [draft for draft in drafts if id(draft) not in left_out]


def _unshown(drafts: Sequence[Draft], drafter: Drafter, finder: ImageFinder) -> Iterator[str]:
    if bare := sum(not draft.images for draft in drafts):
        yield f"Items with no image: {bare:,} of {len(drafts):,}."
    for column, found in drafter.image_like.items():
        if found and _is_another_image(*found, finder):
            yield f"The column {column} holds images that are not shown. Add it with --column image=A,B."


def _is_another_image(draft: Draft, cell: object, finder: ImageFinder) -> bool:
    if not draft.is_sound or (draft.layout.name and isinstance(cell, str)):
        return False
    try:
        taken = finder.take(cell)[0]
        image = finder.find(taken, draft.file) if isinstance(taken, str) else taken
        return all(image.digest != shown.digest for shown in draft.images)
    except SeeduiError:
        return False  # Only a name, such as that of the file that the image came from.


def _items(drafts: Sequence[Draft]) -> Iterator[Item]:
    subsets = _spellings({draft.subset: None for draft in drafts})
    for draft in drafts:
        yield Item(
            draft.question_id,
            draft.question,
            draft.choices,
            draft.key,
            subsets[draft.subset],
            draft.subtype,
            image_id=draft.image_ids[0] if draft.images else "",
            image=draft.images[0] if draft.images else None,
            metadata=draft.metadata,
            scorer=draft.scorer if draft.answers else "choice",
            context=draft.context,
            answers=draft.answers,
            precision=int(draft.precision) if draft.precision and not draft.choices else None,
            more_images=draft.images[1:],
            more_image_ids=draft.image_ids[1:],
            fixed_order=draft.fixed_order,
            tolerance="" if draft.choices else draft.tolerance,
            image_size=draft.image_size,
        )


def _spellings(subsets: Iterable[str]) -> dict[str, str]:
    """One spelling for `Chart`, `chart` and `chart.`: the benchmark's, or else the file's first."""
    folded = {subset: unicodedata.normalize("NFKC", subset).casefold().rstrip(".") for subset in subsets}
    first = {name: name for name in PUBLISHED if set(folded.values()) <= {"", *PUBLISHED}}
    return {subset: first.setdefault(name, subset) or _ONLY_SUBSET for subset, name in folded.items()}
