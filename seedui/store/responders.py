"""A person or a model. A model's rotation or repeat is one of its own, since each answers an item once."""

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self

from seedui.store.ids import derived_id

_LABEL = re.compile(r"(rotation|repeat) ([1-9][0-9]{0,3})")


@dataclass(frozen=True, kw_only=True)
class Details:
    """How a model was run, or how a person joined. Stored as JSON, less the fields at their default."""

    model: str | None = None
    api_url: str | None = None
    prompt: str | None = None
    settings: Mapping[str, Any] | None = None
    harness: str | None = None
    reported_score: float | None = None
    """The score that an imported harness gave itself."""
    recorded: str | None = None
    """How the replies that ship with the sample were made."""
    variant: str = ""
    """The presentation that sets this run apart from a plain one, such as a rotation."""
    variant_of: str = ""
    """The id of that plain run. Empty for a run with no image, which is listed as a model of its own."""

    browser: str = ""
    simulated: bool = False
    """True for a script."""
    owner: bool = False
    resumed_by_name: bool = False
    """In the token of someone who came back by their name alone."""
    consented_at: int | None = None
    wording: str = ""
    """Names the consent and instructions that they were shown. See `StudySettings.wording`."""
    invite: str = ""
    prolific_pid: str = ""
    prolific_study: str = ""
    prolific_session: str = ""
    cohort: str = ""
    arm: str = ""
    turned_away: bool = False
    """By a background answer. Their token says so too, which a wiped disk can't undo."""

    study_settings: Mapping[str, Any] | None = None
    """Those of the study that an imported person took part in."""
    study_turned_away: Mapping[str, int] | None = None
    """How many that study's screening turned away, by each means."""
    study_wordings: Sequence[Mapping[str, Any]] | None = None
    """That study's texts, where they were reworded as it ran."""
    study_sample_sizes: Mapping[str, int] | None = None
    """How many items of each subset that study asked about."""
    study_about: Mapping[str, str] | None = None
    """What its researcher said of ethics, recruitment and pay, also where the release had no settings."""
    joined_by: str = ""
    restored_from: str = ""
    """How they came into that study, and by what they had been excluded if its owner restored them."""
    in_headline_arm: bool = False
    """Whether the imported file marked answers in this person's arm as counted."""
    imported: bool = False
    imported_from: str = ""
    """What the table that brought this responder is called."""
    label: str = ""
    """What the owner gave that import, to keep its responders apart from others of the same name."""
    id_in_file: str = ""
    """The id that they would have had without the label."""

    source: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    """The JSON that this was read from, so that fields which this release does not know are written back."""

    @classmethod
    def from_json(cls, source: Mapping[str, Any]) -> Self:
        return cls(source=source, **{name: value for name, value in source.items() if name in _DEFAULTS})

    def to_json(self) -> dict[str, Any]:
        own = {
            name: getattr(self, name)
            for name, default in _DEFAULTS.items()
            if name in self.source or getattr(self, name) != default
        }
        return {**self.source, **own}


_DEFAULTS = {each.name: each.default for each in fields(Details) if each.name != "source"}


@dataclass(frozen=True)
class Responder:
    responder_id: str
    kind: Literal["human", "model"]
    name: str
    study: str = ""
    details: Details = field(default_factory=Details)
    created_at: float = field(default_factory=time.time)

    @property
    def simulated(self) -> bool:
        return bool(self.details.simulated)

    @property
    def is_listed_model(self) -> bool:
        """False for a person, and for a rotation or a repeat, which shows only under its model."""
        return self.kind == "model" and not self.details.variant_of

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        details = Details.from_json(row["details"])
        return cls(row["responder_id"], row["kind"], row["name"], row["study"], details, row["created_at"])

    def to_row(self) -> dict[str, Any]:
        return {**vars(self), "details": self.details.to_json()}


@dataclass(frozen=True, order=True)
class Variant:
    """The plain run is rotation 0 and repeat 1, so variants start at rotation 1 and repeat 2."""

    kind: Literal["rotation", "repeat"]
    number: int

    def __str__(self) -> str:
        return f"{self.kind} {self.number}"

    @classmethod
    def parse(cls, label: str) -> Self | None:
        if not (found := _LABEL.fullmatch(label)):
            return None
        return cls("rotation" if found[1] == "rotation" else "repeat", int(found[2]))

    def responder_id(self, model_id: str) -> str:
        return derived_id("m", model_id, str(self))

    def responder(self, model: Responder) -> Responder:
        """This variant of a plain run. Its responses hold the dataset's letters, and their `shown_order`."""
        details = replace(model.details, variant=str(self), variant_of=model.responder_id)
        name = variant_name(model.name, str(self))
        return Responder(self.responder_id(model.responder_id), "model", name, model.study, details)


def variant_name(model_name: str, variant: str) -> str:
    return f"{model_name} ({variant})"
