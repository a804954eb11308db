"""The Study tab's form. It is made from `StudySettings`, so a new setting shows there by itself."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from seedui.errors import SeeduiError
from seedui.items import Dataset
from seedui.locales import built_in_languages, catalogue
from seedui.study.language import chosen_language
from seedui.study.settings import StudySettings, conflicts
from seedui.study.template import new_code

_USUAL_ITEMS = 600
_SIZE = ("items", "answers_per_item", "items_per_annotator")
_MAIN = ("access", "consent")
_TEXTS = ("title", "instructions", "contact", "language", "completion_code", "completion_url")
_PLAIN_KINDS = {bool: "switch", int: "integer", float: "number", str: "text", dict: "pairs", list: "lines"}


@dataclass(frozen=True)
class FormField:
    name: str
    label: str
    kind: str
    """One of `_PLAIN_KINDS`, or pick, picks, table or rows. `ui/study/fields.js` draws each."""
    note: str = ""
    default: Any = None
    lines: int = 1
    options: Mapping[str, str] = field(default_factory=dict)
    """Each value's label."""
    fields: Sequence["FormField"] = ()
    """Those of a table, or of each of its rows."""
    one: str = "a row"


@dataclass(frozen=True)
class StudyForm:
    size: list[FormField]
    main: list[FormField]
    folds: list[tuple[str, list[FormField]]]
    """Each under its heading."""


def study_form(dataset: Dataset, language: str = "en") -> StudyForm:
    """`language` is the study's own, which may not be built in."""
    options = {"subsets": [*filter(None, dataset.subsets)], "language": [*built_in_languages(), language]}
    left = {each.name: each for each in _fields(StudySettings, options)}
    size, main, texts = ([left.pop(name) for name in names] for names in (_SIZE, _MAIN, _TEXTS))
    others = [each for each in left.values() if not each.fields]
    tables = [(each.label, [each]) for each in left.values() if each.fields]
    return StudyForm(size, main, [("What annotators read", texts), ("Conditions", others), *tables])


def _fields(model: type[BaseModel], options: Mapping[str, Sequence[str]]) -> Iterator[FormField]:
    for name, info in model.model_fields.items():
        hints: Any = info.json_schema_extra or {}
        if hints.get("hidden"):
            continue
        kind = _bare(info.annotation)
        made = FormField(
            name,
            _label(name, info),
            _PLAIN_KINDS.get(get_origin(kind) or kind, ""),
            info.description or "",
            lines=hints.get("lines", 1),
        )
        if table := _table_of(info):
            made = replace(made, fields=list(_fields(table, options)), one=hints.get("one", made.one))
            yield replace(made, kind="table" if table is kind else "rows")
            continue
        made = replace(made, default=None if info.is_required() else info.get_default())
        if name in options or get_origin(kind) is Literal:
            labels = hints.get("options", {})
            offered = {each: labels.get(each, each) for each in options.get(name, get_args(kind))}
            made = replace(made, kind="picks" if made.kind == "lines" else "pick", options=offered)
        yield made


def _label(name: str, info: FieldInfo) -> str:
    return info.title or name.replace("_", " ").capitalize()


def _bare(kind: Any) -> Any:
    """Without `| None` and without limits."""
    if get_origin(kind) in (Union, UnionType, Annotated):
        return _bare(next(each for each in get_args(kind) if each is not NoneType))
    return kind


def _table_of(info: FieldInfo) -> type[BaseModel] | None:
    kind = _bare(info.annotation)
    row = get_args(kind)[0] if get_origin(kind) is list else kind
    return row if isinstance(row, type) and issubclass(row, BaseModel) else None


def first_settings(dataset: Dataset) -> StudySettings:
    """What the form starts from. Nothing that is folded away excludes or watches anyone."""
    words = catalogue()
    return StudySettings(
        title=words("template.title"),
        items=_USUAL_ITEMS if len(dataset) > _USUAL_ITEMS else None,
        consent=words("template.consent"),
        instructions=words("template.instructions"),
        completion_code=new_code(),
    )


def with_changes(settings: StudySettings, changes: Mapping[str, Any]) -> StudySettings:
    """A field that was left empty is None, and takes its default. An error names fields by their labels."""
    try:
        changed = StudySettings.model_validate(_filled(settings.model_dump() | dict(changes)))
    except ValidationError as error:
        raise SeeduiError(" ".join(map(_explain, error.errors()))) from error
    if found := conflicts(changed):
        raise SeeduiError(labelled(" ".join(found)))
    language, messages = chosen_language(changed.language, changed.messages, "Language", None)
    # A catalogue would go on showing its own language over a built-in one.
    is_new = language != settings.language and "messages" not in changes
    return changed.model_copy(update={"language": language, "messages": {} if is_new else messages})


def _filled(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _filled(each) for name, each in value.items() if each is not None}
    return list(map(_filled, value)) if isinstance(value, list) else value


def _place(path: Sequence[str | int]) -> str:
    model: type[BaseModel] | None = StudySettings
    parts = []
    for step in path:
        if isinstance(step, int):
            parts.append(f"number {step + 1}")
        elif model and (info := model.model_fields.get(step)):
            parts.append(_label(step, info))
            model = _table_of(info)
        else:
            parts.append(step)
    return ", ".join(parts)


def _explain(problem: Any) -> str:
    plain = {"missing": "Fill it in", "string_pattern_mismatch": "Begin it with https://, and use no space"}
    return f"{_place(problem['loc'])}: {plain.get(problem['type'], problem['msg'])}."


def labelled(message: str) -> str:
    """A message about a study file, with the form's labels for those keys that are no plain words."""
    labels = {}
    for name, info in StudySettings.model_fields.items():
        table = _table_of(info)
        for key, inner in table.model_fields.items() if table else ():
            labels[key] = labels[f"{name}.{key}"] = _label(key, inner)
    labels |= {name: _label(name, info) for name, info in StudySettings.model_fields.items()}
    return re.sub(
        r"“[^”]*”|[a-z]+(?:[._][a-z]+)+",
        lambda found: f"“{labels[found[0]]}”" if found[0] in labels else found[0],
        message,
    )
