"""The flags that say which dataset and which record a command works on."""

import functools
import inspect
import json
import logging
import os
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from seedui.cli.terminal import harmless
from seedui.errors import SeeduiError
from seedui.items import Dataset, ReadOptions, open_dataset
from seedui.items.item import TYPED_SCORERS
from seedui.items.sources.download import DownloadPolicy
from seedui.store import Store
from seedui.store.events import StudyEvent
from seedui.store.store import make_state_folder

log = logging.getLogger(__name__)

_NO_OPTIONS = ReadOptions()
_PANEL = "Data and state"
_ONCE = DownloadPolicy()


def _flag(variable: str, text: str, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, envvar=f"SEEDUI_{variable}", help=text, rich_help_panel=_PANEL, **limits)


Data = Annotated[
    str | None,
    _flag("DATA", "seed-bench-2-plus, sample, a Hub id, a file or a folder. The state folder remembers it."),
]
State = Annotated[Path, _flag("STATE", "The folder for the database and responses.csv.")]
Database = Annotated[str | None, _flag("DATABASE", "A PostgreSQL URL, in place of the folder's SQLite.")]
KeyBase = Annotated[
    int | None, _flag("KEY_BASE", "Whether a numeric key counts the first choice as 0 or 1.", min=0, max=1)
]
Encoding = Annotated[str | None, _flag("ENCODING", "The encoding of a text file that is not Unicode.")]
AllowOutsidePaths = Annotated[
    bool,
    _flag("ALLOW_OUTSIDE_PATHS", "Read images outside the dataset's folder.", "--allow-outside-paths"),
]
Scorer = Annotated[
    str | None, _flag("SCORER", f"How typed answers are scored: {', '.join(TYPED_SCORERS)}.", metavar="NAME")
]
Column = Annotated[
    list[str] | None, _flag("COLUMN", "The column that holds a field. Repeatable.", metavar="FIELD=NAME")
]
Where = Annotated[
    list[str] | None, _flag("WHERE", "Use only the rows with this value. Repeatable.", metavar="COLUMN=VALUE")
]
SkipBad = Annotated[
    bool | None, _flag("SKIP_BAD", "Leave out the rows that have a problem.", "--skip-bad/--no-skip-bad")
]


@dataclass(frozen=True, kw_only=True)
class ReadFlags:
    key_base: KeyBase = None
    encoding: Encoding = None
    allow_outside_paths: AllowOutsidePaths = False
    scorer: Scorer = None
    column: Column = None
    where: Where = None
    skip_bad: SkipBad = None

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
    data: Data = None
    state: State = Path("seedui-data")
    database: Database = None

    def dataset(self, *, fall_back: bool) -> Dataset:
        """The named dataset, else the remembered one, else the benchmark or, with `fall_back`, the sample."""
        return open_dataset(*self._source(), fall_back=fall_back)

    def open(self, *, fall_back: bool, policy: DownloadPolicy = _ONCE) -> Store:
        make_state_folder(self.state)
        source, options = self._source()
        dataset = open_dataset(source, options, fall_back=fall_back, policy=policy)
        store = Store(self.state, dataset, self.database)
        keep_items_of_study(store)
        is_new = self._remembered_or_none() != (dataset.source, options)
        if is_new and not dataset.fallback_reason and _fits_study(store, store.dataset):
            draft = self._memory.with_suffix(f".{id(store)}")
            draft.write_text(json.dumps({"source": dataset.source, **asdict(options)}), encoding="utf-8")
            draft.replace(self._memory)
        return store

    @property
    def is_resumed(self) -> bool:
        """Whether the dataset is the one that the state folder remembers."""
        return not self.data and self._memory.exists()

    @property
    def _memory(self) -> Path:
        return self.state / "dataset.json"

    def _source(self) -> tuple[str | None, ReadOptions]:
        remembered = self._remembered_or_none()
        if self.is_resumed:
            if not remembered:
                raise SeeduiError(f"{self._memory} is damaged. Name the dataset again with --data.")
            return remembered[0], self.options(remembered[1])
        if self.data and remembered and remembered[0] in (self.data, os.path.abspath(self.data)):
            # The file may have been saved anew, so how to decode it is not carried over.
            earlier = replace(remembered[1], key_base=None, encoding=None, allow_outside_paths=False)
            return self.data, self.options(earlier)
        return self.data or None, self.options()

    def _remembered_or_none(self) -> tuple[str, ReadOptions] | None:
        try:
            saved = json.loads(self._memory.read_text(encoding="utf-8"))
            for pairs in ("columns", "where"):
                saved[pairs] = tuple((str(name), str(value)) for name, value in saved.get(pairs, ()))
            return saved.pop("source"), ReadOptions(**saved)
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            return None


def keep_items_of_study(store: Store) -> None:
    """A study that was begun on misread items goes on with those: its answers are to no others."""
    if _fits_study(store, store.dataset):
        return
    if (first := store.dataset.first_reading) and _fits_study(store, first):
        note = (
            "The study was begun with an earlier seedui, which misread some of these items: it left out "
            "their context or other images, or took their choices wrongly. The study goes on with them as "
            "they were shown. For the whole items, start a new study with another --state."
        )
        log.warning("%s", note)
        store.dataset = replace(first, notes=(note,))


def _fits_study(store: Store, dataset: Dataset) -> bool:
    """One command with the wrong --data must not make a study's folder forget its dataset."""
    with store.read() as ledger:
        study = ledger.latest(StudyEvent)
    return not study or all(each in dataset.by_fingerprint for each in study.sample)


def plain_console(*, stderr: bool = False, **options: Any) -> Console:
    """Prints users' and models' text as it is: `[b]` is not markup, and `:x:` is no emoji."""
    file = harmless(sys.stderr) if stderr else None
    return Console(file=file, markup=False, highlight=False, emoji=False, **options)


def with_location(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared flags. They arrive as its first argument, a `Location`."""
    return _with_flags(Location, command)


def with_read_flags(command: Callable[..., None]) -> Callable[..., None]:
    """The same for a command with no state folder, whose first argument is a `ReadFlags`."""
    return _with_flags(ReadFlags, command)


def _with_flags(kind: type[ReadFlags], command: Callable[..., None]) -> Callable[..., None]:
    shared = inspect.signature(kind).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    @functools.wraps(command)
    def run(**flags: Any) -> None:
        command(kind(**{name: flags.pop(name) for name in shared}), **flags)

    parameters = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in (*own, *shared.values())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
