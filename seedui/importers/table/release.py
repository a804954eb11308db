"""The `release.json` that `seedui export` writes beside its CSV: what the CSV's columns can't hold."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, JsonValue, NonNegativeInt, ValidationError

from seedui.analysis.protocol import StudyWording
from seedui.errors import SeeduiError
from seedui.importers.batch import as_share
from seedui.importers.files import ResultFile
from seedui.importers.harness.run import dig, text_at
from seedui.importers.table.grades import ReleasedGrades
from seedui.items import limits

NAME = "release.json"
_FORMAT = 1
# These say how a person gets in or where a model was asked, and only this server may say that.
_LOCAL = frozenset({"owner", "browser", "invite", "api_url"})
# The file gives this once, for the whole study.
_OF_THE_STUDY = frozenset({"study_turned_away", "study_wordings", "study_sample_sizes", "study_about"})


class _ReleaseFile(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    format: int
    study: dict[str, JsonValue] | None = None
    about: dict[str, str] = {}
    turned_away: dict[Literal["background", "test"], NonNegativeInt] = {}
    sample_sizes: dict[str, NonNegativeInt] = {}
    responders: dict[str, dict[str, JsonValue]] = {}
    wordings: list[StudyWording] = []
    earlier_versions: dict[str, list[str]] = {}
    """By fingerprint, with their images' digests where those were replaced."""
    grades: ReleasedGrades = ReleasedGrades()


@dataclass(frozen=True)
class Release:
    folder: PurePath
    contents: _ReleaseFile

    def details(self, responder_id: str, in_study: bool) -> dict[str, Any]:
        if (given := self.contents.responders.get(responder_id)) is None:
            return {}
        details: dict[str, Any] = {
            name: value for name, value in given.items() if name not in _LOCAL | _OF_THE_STUDY
        }
        if as_share(details.get("reported_score", 0)) is None:
            del details["reported_score"]
        if self.contents.about and not self.contents.study:
            details["study_about"] = self.contents.about
        if in_study and self.contents.study:
            details["study_settings"] = self.contents.study
            if self.contents.turned_away:
                details["study_turned_away"] = self.contents.turned_away
            if self.contents.wordings:
                details["study_wordings"] = list(map(vars, self.contents.wordings))
            if self.contents.sample_sizes:
                details["study_sample_sizes"] = self.contents.sample_sizes
        return details

    @cached_property
    def group_names(self) -> set[str]:
        """Those of the study's cohorts and arms."""
        lists = (dig(self.contents.study, key) for key in ("cohorts", "arms"))
        return {text_at(each, "name") for found in lists if isinstance(found, list) for each in found}


def read(file: ResultFile) -> Release:
    with file.open() as opened:
        limits.check_size(file.name, "the file", opened.seek(0, 2), limits.ROW_BYTES)
        opened.seek(0)
        text = opened.read().removeprefix(b"\xef\xbb\xbf")
    try:
        contents = _ReleaseFile.model_validate_json(text)
    except ValidationError as error:
        raise SeeduiError(
            f"{file.name} is not as `seedui export` writes it ({error.errors()[0]['msg']}). "
            "Export it again, or remove it to import the CSV alone."
        ) from error
    if contents.format != _FORMAT:
        raise SeeduiError(f"{file.name} has format {contents.format}, from a newer seedui. Upgrade seedui.")
    return Release(file.path.parent, contents)
