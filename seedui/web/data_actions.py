"""What the Data tab's buttons do. `actions.py` lists them."""

from dataclasses import replace
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from seedui.errors import NotFound, SeeduiError
from seedui.items import Credit
from seedui.items.layouts.columns import named_columns
from seedui.results import add_recorded_replies
from seedui.store.database import is_sqlite
from seedui.store.uploads import is_upload
from seedui.web.site import Site
from seedui.wording import without_flags

Form = TypeVar("Form", bound=BaseModel)


class _CreditForm(BaseModel):
    title: str = Field(max_length=200)
    licence: str = Field("", max_length=200)


class _ReadingForm(BaseModel):
    """What is left out stays as it is."""

    columns: dict[str, list[str] | None] = {}
    """By field. With None, seedui finds the column."""
    encoding: str | None = None
    scorer: str = ""
    key_base: Literal[0, 1] | None = None
    skip_bad: bool = False
    where: tuple[tuple[str, str], ...] = ()
    credit: _CreditForm | None = None


class _ItemForm(BaseModel):
    """What is left out stays as it is."""

    question: str = ""
    context: str = ""
    subset: str = ""
    choices: list[str] = []
    key: str = ""
    answers: list[str] = []
    scorer: str = ""


def parsed(kind: type[Form], form: dict[str, Any]) -> Form:
    try:
        return kind.model_validate(form)
    except ValidationError as error:
        problem = error.errors()[0]
        raise SeeduiError(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}.") from error


def set_reading(site: Site, form: dict[str, Any]) -> None:
    asked, options = parsed(_ReadingForm, form), site.chooser.require().options
    named = {name: None if each is None else ",".join(each) for name, each in asked.columns.items()}
    columns = tuple(
        (name, each) for name, each in (named_columns(options) | named).items() if each is not None
    )
    plain = asked.model_dump(exclude_unset=True, exclude={"columns", "credit"})
    credit = Credit(asked.credit.title, licence=asked.credit.licence) if asked.credit else None
    site.chooser.read_again(replace(options, columns=columns, **plain), credit)


def use_questions(site: Site, candidate_id: str, form: dict[str, Any]) -> None:
    credit = parsed(_CreditForm, form)
    record_outlives_files = not is_sqlite(site.store.engine) and not site.workspace.uploads.backup
    if site.options.on_space and record_outlives_files and is_upload(site.chooser.require().source):
        raise SeeduiError(
            "This Space has no lasting place for files, so its next start would lose these questions. "
            "Mount a private bucket at /data in the Space's settings, and upload them again."
        )
    site.chooser.use(candidate_id, credit.title, credit.licence)
    add_recorded_replies(site.store)


def set_credit(site: Site, form: dict[str, Any]) -> None:
    credit = parsed(_CreditForm, form)
    site.workspace.set_credit(credit.title, credit.licence)


def edit_item(site: Site, fingerprint: str, form: dict[str, Any]) -> None:
    """By fingerprint, so that a window with an older version of the item can't overwrite a newer."""
    if not (item := site.dataset.by_fingerprint.get(fingerprint)):
        raise NotFound("This item has changed since the page was drawn. Reload it, and edit again.")
    standing = {name: getattr(item, name) for name in _ItemForm.model_fields}
    wanted = standing | parsed(_ItemForm, form).model_dump(exclude_unset=True)
    try:
        site.workspace.edit_item(item.question_id, wanted)
    except SeeduiError as error:
        raise type(error)(without_flags(str(error), advise=False)) from error
