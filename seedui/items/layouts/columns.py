"""Which column of a questions file holds what."""

import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from enum import IntEnum

from seedui.errors import SeeduiError
from seedui.items.item import LETTERS, ReadOptions
from seedui.items.layouts.known import Layout, layouts_with
from seedui.items.readers.rows import column_name

WANTED = (
    "columns named question, choice_A, choice_B and so on (or A, B, or a list in choices), answer and image"
)
CONFIGURATION = "hub_configuration"
"""The column that is added where a Hub dataset's configurations are opened as one."""

# The first name that a file has is used. Underscores don't matter, so `questionId` fits too.
_NAMES = {
    "question_id": "question_id id qid item_id uid index",
    "question": "question question_text query prompt",
    "choices": "choices options",
    "key": "answer_letter answer_text answer key correct_answer answer_key answer_index answer_idx "
    "correct_choice correct_option correct label target answers ground_truth",
    "answers": "answers",
    "subset": f"subset question_image_type category {CONFIGURATION}",
    "subtype": "subtype question_image_subtype l2_category subcategory",
    "image_id": "image_id data_id",
    "unit": "unit units",
    "precision": "precision",
    "tolerance": "tolerance",
    "scorer": "scorer",
}
_IMAGES = "image images image_base64 image_bytes image_path image_file img file_name image_url path data_id"
_CONTEXT = "passage context hint"
_CHOICE_PREFIXES = ("choice", "option", "answer", "")
_RARER_PREFIXES = ("opt", "op", "choices", "options", "ans", "alt", "alternative", "candidate")
_NUMBERED_IMAGES = (
    r"(?:image|img|picture|figure)(\d\d?)",
    r"(?:image|img)(?:path|file)?(\d\d?)(?:path|file)?",
)
_LIKELY = {
    "question": r"(input|user|original|main)?(question|query|instruction|problem|stem)"
    r"(text|str|string|en|body)?|text|input|q",
    "statement": "statement|sentence|caption|claim|hypothesis",
    "key": r"(gt|gold|true|right|final|standard|reference|expected|groundtruth|correct)"
    r"(answers?|ans|label|choice|option)?(idx|index|id|letter|key|text)?|ans|solution|truth",
    "box": r"(gt|target|answer|key)?(b|bounding)?box(xyxy)?",
    "question_id": "|".join(_NAMES["question_id"].replace("_", "").split())
    + "|idx|pid|uuid|identifier|(sample|example|problem|unique)id",
}
"""Names that count only where a file has none of a field's usual ones, or where its ids repeat."""
CHOICE_LIKE = re.compile("option|choice|candidate|alternative")

FIELDS = (*_NAMES, "image", "context")
_OTHER_SPELLINGS = {"id": "question_id", "answer": "key", "images": "image", "options": "choices"}


class HeaderFit(IntEnum):
    """How surely a table is one of questions. One with only questions and answers may be a model's output."""

    WITH_CHOICES = 0
    TYPED = 1
    LIKELY_NAMES = 2


@dataclass(frozen=True)
class Columns:
    """The file's name for each field, or "" where it has none."""

    question_id: str
    question: str
    choices: str
    key: str
    answers: str
    subset: str
    subtype: str
    image_id: str
    unit: str
    precision: str
    tolerance: str
    scorer: str
    context: tuple[str, ...]
    images: tuple[str, ...]
    """Other forms of the same images. The first that a row fills is used."""
    numbered_images: Mapping[int, str]
    lettered: Mapping[int, str]
    """The column of each choice, by its position."""
    others: tuple[str, ...]
    """Kept as metadata."""

    @classmethod
    def of(cls, names: Iterable[str], layout: Layout, options: ReadOptions) -> "Columns":
        names = tuple(names)
        bare = {_bare(name): name for name in names}
        named = {**layout.columns, **named_columns(options)}

        def present(field: str, usual: str) -> list[str]:
            wanted = named[field].split(",") if field in named else usual.split()
            return [bare[name] for name in map(_bare, wanted) if name and name in bare]

        fields = {field: next(iter(present(field, usual)), "") for field, usual in _NAMES.items()}
        images, numbered = present("image", _IMAGES), {}
        if "image" not in named:
            numbered = _numbered_images(bare)
        elif "image" in named and len(images) > 1:
            images, numbered = [], dict(enumerate(images, 1))
        if "choices" not in named:
            lettered = _lettered(bare, _CHOICE_PREFIXES + (() if fields["choices"] else _RARER_PREFIXES))
        elif len(listed := present("choices", "")) > 1:
            fields["choices"], lettered = "", dict(enumerate(listed))
        else:
            lettered = {}
        # Results can still be broken down by these.
        also_metadata = ("unit", "precision", "tolerance", "scorer")
        used = {name for field, name in fields.items() if field not in also_metadata}
        used |= {*images, *numbered.values(), *lettered.values()}
        if layout.name:
            # Results are broken down and filtered by metadata, which would give a second key away.
            used |= {"answer", "answer_option"}
        return cls(
            **fields,
            context=tuple(present("context", _CONTEXT)),
            images=tuple(images),
            numbered_images=numbered,
            lettered=lettered,
            others=tuple(name for name in names if name and name not in used and not _is_row_number(name)),
        )

    @property
    def has_choices(self) -> bool:
        return bool(self.choices or self.lettered)

    def described(self) -> dict[str, str]:
        """The columns of each field that has any."""
        found = {field: getattr(self, field) for field in _NAMES}
        found["choices"] = ", ".join(filter(None, (self.choices, *self.lettered.values())))
        found["answers"] = "" if self.answers == self.key else self.answers
        found["context"] = ", ".join(self.context)
        found["image"] = ", ".join((*self.images[:1], *self.numbered_images.values()))
        return {field: names for field, names in found.items() if names}

    def series(self) -> list[list[str]]:
        """Each run of unused columns that go together, like `sol1` and `sol2`, in order."""
        runs: dict[str, list[str]] = {}
        for name in sorted(self.others, key=lambda name: (len(name), name)):
            if (stem := re.sub(r"_?\d\d?$|_[a-z]$", "", name)) != name:
                runs.setdefault(stem, []).append(name)
        return [run for run in runs.values() if len(run) > 1]


def likely_names(field: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if re.fullmatch(_LIKELY[field], _bare(name))]


def named_columns(options: ReadOptions) -> dict[str, str]:
    """What `--column` says, by field."""
    found = {_OTHER_SPELLINGS.get(field, field): name for field, name in _tidied(options.columns)}
    if unknown := [field for field in found if field not in FIELDS]:
        raise SeeduiError(f'--column: "{unknown[0]}" is not a field. The fields are {", ".join(FIELDS)}.')
    return found


def missing_columns(names: Iterable[str], options: ReadOptions) -> list[str]:
    """Those that `--column` names and the file lacks."""
    wanted = [name.strip() for each in named_columns(options).values() for name in each.split(",")]
    there = set(map(_bare, names))
    return [name for name in wanted if name and _bare(name) not in there]


def is_header(names: Set[str], options: ReadOptions, fit: HeaderFit) -> bool:
    if fit >= HeaderFit.TYPED and any(layout.supplies_question for layout in layouts_with(names)):
        return True
    columns = Columns.of(names, Layout(), options)
    question, key = bool(columns.question), bool(fit >= HeaderFit.TYPED and columns.key)
    if fit == HeaderFit.LIKELY_NAMES:
        question = question or bool(likely_names("question", names) or likely_names("statement", names))
        key = key or bool(likely_names("key", names) or likely_names("box", names))
    return question and (columns.has_choices or key)


def lacking(names: Iterable[str], options: ReadOptions) -> str:
    """What a table with these columns needs to be one of questions."""
    columns = Columns.of(names, Layout(), options)
    if missing := missing_columns(names, options):
        return f"the column {missing[0]}, which --column names"
    if columns.question or likely_names("question", names):
        return "a column named answer too, or --column key=NAME"
    if columns.has_choices or columns.key:
        return "a column named question too, or --column question=NAME"
    return f"{WANTED}. --column FIELD=NAME names others"


def _tidied(pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(column_name(field), name) for field, name in pairs]


def _bare(name: str) -> str:
    return column_name(name).replace("_", "")


def _is_row_number(name: str) -> bool:
    return name.startswith(("unnamed:", "_index_level_"))


def _numbered_images(bare: Mapping[str, str]) -> dict[int, str]:
    for pattern in _NUMBERED_IMAGES:
        if found := {int(m[1]): name for each, name in bare.items() if (m := re.fullmatch(pattern, each))}:
            return dict(sorted(found.items()))
    return {}


def _lettered(bare: Mapping[str, str], prefixes: Iterable[str]) -> dict[int, str]:
    for prefix in prefixes:
        found = {at: bare.get(prefix + letter.lower(), "") for at, letter in enumerate(LETTERS)}
        if not (found[0] and found[1]) and prefix:
            first = 0 if f"{prefix}0" in bare else 1
            found = {at: bare.get(f"{prefix}{at + first}", "") for at in range(len(LETTERS) + 1)}
        if found[0] and found[1]:
            # After a gap, a bare letter such as `n` or `x` is some other column.
            end = next((at for at, name in found.items() if not name and not prefix), len(found))
            return {at: name for at, name in found.items() if name and at < end}
    return {}
