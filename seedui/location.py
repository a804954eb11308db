"""What a command is to open: the flags that it was given, over what the state folder remembers.

A choice that was made on the Data tab goes before both, until the app is given another `--data`.
"""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from seedui.errors import SeeduiError
from seedui.items import Dataset, ReadOptions, open_dataset
from seedui.items.sources.download import DownloadPolicy
from seedui.store import folders
from seedui.store.database import default_file
from seedui.store.events import DatasetEvent

_NO_OPTIONS = ReadOptions()
ONCE = DownloadPolicy()


@dataclass(frozen=True, kw_only=True)
class ReadFlags:
    """How to read a dataset, as far as the user has said. Each field is the flag of its name."""

    key_base: int | None = None
    encoding: str | None = None
    allow_outside_paths: bool = False
    scorer: str | None = None
    column: list[str] | None = None
    where: list[str] | None = None
    skip_bad: bool | None = None

    def options(self, earlier: ReadOptions = _NO_OPTIONS) -> ReadOptions:
        """`earlier` stands for each flag that is not given."""
        return ReadOptions(
            earlier.key_base if self.key_base is None else self.key_base,
            self.encoding or earlier.encoding,
            self.allow_outside_paths or earlier.allow_outside_paths,
            earlier.scorer if self.scorer is None else self.scorer.lower(),
            _pairs(self.column, "--column", "FIELD=NAME") if self.column else earlier.columns,
            _pairs(self.where, "--where", "COLUMN=VALUE") if self.where else earlier.where,
            earlier.skip_bad if self.skip_bad is None else self.skip_bad,
        )


def _pairs(texts: list[str], flag: str, form: str) -> tuple[tuple[str, str], ...]:
    if wrong := [text for text in texts if text and "=" not in text]:
        raise SeeduiError(f'{flag}: "{wrong[0]}" has no equals sign. Write it as {form}.')
    return tuple((name, value) for name, _, value in (text.partition("=") for text in texts if text))


@dataclass(frozen=True)
class Location(ReadFlags):
    data: str | None = None
    state: Path = Path("seedui-data")
    database: str | None = None

    @property
    def has_record(self) -> bool:
        return bool(self.database or folders.database_of(self.state)) or default_file(self.state).is_file()

    @property
    def is_resumed(self) -> bool:
        """Whether the dataset is the one that the state folder remembers."""
        return not self.data and self._memory.exists()

    def dataset(self, *, fall_back: bool, policy: DownloadPolicy = ONCE, narrows: bool = False) -> Dataset:
        """The named dataset, else the remembered one, else the benchmark or, with `fall_back`, the sample.

        With `narrows`, a `--where` that the folder does not remember is a selection, and removes no item.
        """
        source, options = self.source()
        usual = remembered[1].where if (remembered := self._remembered()) else ()
        options = replace(options, is_selection=narrows and options.where not in ((), usual))
        return open_dataset(source, options, fall_back=fall_back, policy=policy)

    def remember(self, dataset: Dataset, *, for_app: bool) -> None:
        """Only the app changes how a remembered dataset is read, or keeps a selection of its rows."""
        options, remembered = self.source()[1], self._remembered()
        if not for_app:
            if remembered and remembered[0] == dataset.source:
                return
            options = replace(options, where=())
        if remembered != (dataset.source, options):
            folders.write_json(self._memory, {"source": dataset.source, **asdict(options)})

    def yields_to(self, choice: DatasetEvent) -> bool:
        """Whether there is no `--data`, or only the one that the app had when the choice was made."""
        if not self.data:
            return bool(choice.source)
        return self.data == choice.flags.get("data") or _absolute(self.data) == choice.flags.get("path")

    def options_over(self, choice: DatasetEvent) -> ReadOptions:
        """The choice's own, with the flags that were given since."""
        fresh = {name: value for name, value in self._given().items() if value != choice.flags.get(name)}
        return ReadFlags(**fresh).options(saved_options(choice.options))

    def choice(self, source: str, options: ReadOptions, last: DatasetEvent | None) -> DatasetEvent:
        flags = {**(last.flags if last else {}), **self._given()}
        if self.data:
            flags |= {"data": self.data, "path": _absolute(self.data)}
        return DatasetEvent(source=source, options=json.loads(json.dumps(asdict(options))), flags=flags)

    def _given(self) -> dict[str, Any]:
        own = ((each, getattr(self, each.name)) for each in fields(ReadFlags))
        return {each.name: value for each, value in own if value != each.default}

    def dataset_flags(self) -> list[str]:
        """The flags that open the same items with any state folder. Empty where no dataset is named."""
        source, options = self.source()
        if not source:
            return []
        flags = ["--data", source]
        single = {"--key-base": options.key_base, "--encoding": options.encoding, "--scorer": options.scorer}
        for flag, value in single.items():
            flags += [] if value in (None, "") else [flag, str(value)]
        for flag, pairs in (("--column", options.columns), ("--where", options.where)):
            flags += [part for pair in pairs for part in (flag, "=".join(pair))]
        switches = {"--allow-outside-paths": options.allow_outside_paths, "--skip-bad": options.skip_bad}
        return flags + [flag for flag, is_on in switches.items() if is_on]

    @property
    def _memory(self) -> Path:
        return self.state / "dataset.json"

    def source(self) -> tuple[str | None, ReadOptions]:
        remembered = self._remembered()
        if self.is_resumed:
            if not remembered:
                raise SeeduiError(f"{self._memory} is damaged. Name the dataset again with --data.")
            return remembered[0], self.options(remembered[1])
        if self.data and remembered and remembered[0] in (self.data, os.path.abspath(self.data)):
            # The file may have been saved anew, so how to decode it is not carried over.
            earlier = replace(remembered[1], key_base=None, encoding=None, allow_outside_paths=False)
            return self.data, self.options(earlier)
        return self.data or None, self.options()

    def _remembered(self) -> tuple[str, ReadOptions] | None:
        try:
            saved = json.loads(self._memory.read_text(encoding="utf-8"))
            return saved["source"], saved_options(saved)
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            return None


def saved_options(saved: Mapping[str, Any]) -> ReadOptions:
    known = {name: value for name, value in saved.items() if name in asdict(_NO_OPTIONS)}
    for pairs in ("columns", "where"):
        known[pairs] = tuple((str(name), str(value)) for name, value in known.get(pairs, ()))
    return ReadOptions(**known)


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
