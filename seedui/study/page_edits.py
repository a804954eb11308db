"""The record holds the settings, so a study file from before an edit on the page must not undo that edit."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from seedui.errors import SeeduiError
from seedui.store import Ledger
from seedui.store.events import StudyEvent
from seedui.study.settings import StudySettings, conflicts
from seedui.wording import listed


def with_page_edits(ledger: Ledger, from_file: StudySettings) -> tuple[StudySettings, str]:
    """The file's settings but for the outdated ones, and a sentence that names those, if any.

    A value is outdated if the setting was last changed on the page, and had that value before, or has it
    by default. Any other value was typed into the file, and is taken.
    """
    events = ledger.events_of(StudyEvent)
    if not any(each.on_page for each in events):
        return from_file, ""
    history = [StudySettings(), *(StudySettings.model_validate(each.settings) for each in events)]
    kept: list[str] = []
    merged = _merged(from_file, history, [each.on_page for each in events], "", kept)
    if not kept:
        return from_file, ""
    note = (
        f"The study file would undo what was set on the Study tab for {listed(kept)}, so the tab's settings "
        "stand. Download study.toml there for a file that is up to date."
    )
    if found := conflicts(merged):
        raise SeeduiError(f"{note} With them, the file's other changes don't fit: {' '.join(found)}")
    return merged, note


def _merged(given: Any, history: Sequence[Any], on_page: Sequence[bool], name: str, kept: list[str]) -> Any:
    """`history` begins with the default, and `on_page` says where each later value came from."""
    if all(isinstance(each, BaseModel) for each in (given, *history)):
        parts = {
            key: _merged(value, [getattr(each, key) for each in history], on_page, f"{name}.{key}", kept)
            for key, value in given
        }
        return given.model_copy(update=parts)
    changes = [page for page, old, new in zip(on_page, history[:-1], history[1:], strict=True) if old != new]
    if given != history[-1] and changes and changes[-1] and given in history:
        kept.append(name.lstrip("."))
        return history[-1]
    return given
