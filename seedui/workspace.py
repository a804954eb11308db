"""The one way in: an opened state folder, with its dataset, record, backup and study."""

import json
import logging
import os
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from seedui.analysis import log as response_log
from seedui.analysis.figures import Figures
from seedui.analysis.live import LiveFigures
from seedui.errors import NotFound, SeeduiError
from seedui.items import Dataset, ReadOptions, open_dataset
from seedui.items.sources.download import DownloadPolicy
from seedui.store import Store
from seedui.store.backup import Backup
from seedui.store.database import default_file
from seedui.store.events import StudyEvent
from seedui.store.store import make_state_folder
from seedui.study.settings import StudySettings
from seedui.study.start import start_study, stored_study
from seedui.study.study import Study

if TYPE_CHECKING:
    import pandas

log = logging.getLogger(__name__)
T = TypeVar("T")

_NO_OPTIONS = ReadOptions()
_ONCE = DownloadPolicy()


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
    """What to open. The state folder remembers the dataset, and how to read it, in `dataset.json`."""

    data: str | None = None
    state: Path = Path("seedui-data")
    database: str | None = None

    @property
    def has_record(self) -> bool:
        return bool(self.database) or default_file(self.state).is_file()

    @property
    def is_resumed(self) -> bool:
        """Whether the dataset is the one that the state folder remembers."""
        return not self.data and self._memory.exists()

    def dataset(self, *, fall_back: bool, policy: DownloadPolicy = _ONCE) -> Dataset:
        """The named dataset, else the remembered one, else the benchmark or, with `fall_back`, the sample."""
        return open_dataset(*self._source(), fall_back=fall_back, policy=policy)

    def remember(self, dataset: Dataset) -> None:
        options = self._source()[1]
        if self._remembered() != (dataset.source, options):
            draft = self._memory.with_suffix(f".{os.getpid()}")
            draft.write_text(json.dumps({"source": dataset.source, **asdict(options)}), encoding="utf-8")
            draft.replace(self._memory)

    @property
    def _memory(self) -> Path:
        return self.state / "dataset.json"

    def _source(self) -> tuple[str | None, ReadOptions]:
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
            for pairs in ("columns", "where"):
                saved[pairs] = tuple((str(name), str(value)) for name, value in saved.get(pairs, ()))
            return saved.pop("source"), ReadOptions(**saved)
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            return None


class Workspace:
    """Ask it for the dataset and the study each time: both can change while the app runs."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.backup: Backup | None = None
        self.live = LiveFigures(store)
        self._derived: dict[str, Any] = {}
        self._deriving = threading.RLock()
        self._open = ExitStack()
        self._open.enter_context(store)
        self._open.enter_context(closing(self.live))

    @classmethod
    def open(
        cls,
        location: Location,
        *,
        fall_back: bool = False,
        policy: DownloadPolicy = _ONCE,
        backup: str | None = None,
    ) -> "Workspace":
        """With `fall_back`, the sample stands in for a benchmark that can't be had. `backup` is restored."""
        make_state_folder(location.state)
        dataset = location.dataset(fall_back=fall_back, policy=policy)
        with ExitStack() as on_failure:
            workspace = on_failure.enter_context(cls(Store(location.state, dataset, location.database)))
            if backup:
                workspace.backup = workspace._open.enter_context(closing(Backup(workspace.store, backup)))
                workspace.backup.restore()
            workspace._keep_items_of_study()
            # One command with the wrong --data must not make a study's folder forget its dataset.
            if not dataset.fallback_reason and workspace._fits_study(workspace.dataset):
                location.remember(dataset)
            on_failure.pop_all()
        return workspace

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._forget_derived()
        self._open.close()

    @property
    def dataset(self) -> Dataset:
        return self.store.dataset

    @property
    def study(self) -> Study | None:
        return self.derived("study", lambda: stored_study(self.store))

    def running_study(self) -> Study:
        if not (study := self.study):
            raise NotFound("No study is running here.")
        return study

    def backed_up(self, seq: int) -> bool:
        """Whether a stored row is as safe as it will get."""
        return self.backup is None or seq <= self.backup.seq

    def figures(self) -> Figures:
        """Of the record as it is now. A page asks `live` instead, which shares them among all viewers."""
        return Figures(self.store.snapshot())

    def start_study(self, settings: StudySettings) -> Study:
        study = start_study(self.store, settings)
        self._forget_derived(study=study)
        return study

    def use_dataset(self, dataset: Dataset) -> None:
        """Raises SeeduiError, with nothing changed, where the study can't go on with these items."""
        study = stored_study(self.store, dataset)
        self.store.dataset = dataset
        self._forget_derived(study=study)

    def derived(self, name: str, make: Callable[[], T]) -> T:
        """Something that is made from the dataset or the study, and kept until either changes."""
        kept = self._derived
        if name not in kept:
            with self._deriving:
                kept = self._derived
                if name not in kept:
                    kept[name] = make()
        return kept[name]

    def _forget_derived(self, **known: Any) -> None:
        with self._deriving:
            old, self._derived = self._derived, known
        for each in old.values():
            if hasattr(each, "close"):
                each.close()

    def _keep_items_of_study(self) -> None:
        """A study that was begun on misread items goes on with those: its answers are to no others."""
        if self._fits_study(self.dataset):
            return
        if (first := self.dataset.first_reading) and self._fits_study(first):
            note = (
                "The study was begun with an earlier seedui, which misread some of these items: it left out "
                "their context or other images, or took their choices wrongly. The study goes on with them "
                "as they were shown. For the whole items, start a new study with another --state."
            )
            log.warning("%s", note)
            self.store.dataset = replace(first, notes=(note,))

    def _fits_study(self, dataset: Dataset) -> bool:
        with self.store.read() as ledger:
            study = ledger.latest(StudyEvent)
        return not study or all(each in dataset.by_fingerprint for each in study.sample)


def open_for_report(location: Location) -> Workspace:
    """As the app opens it, so that the answers given on a fallback to the sample can be reported too."""
    if not location.database and not location.state.exists():
        log.warning(
            "Warning: there was no state folder %s, so there are no answers. Check --state.", location.state
        )
    workspace = Workspace.open(location, fall_back=True)
    if workspace.dataset.fallback_reason:
        log.warning("Warning: these are the answers to the bundled sample, not to the benchmark.")
    return workspace


def load_responses(
    state: str | os.PathLike[str] = "seedui-data",
    *,
    data: str | os.PathLike[str] | None = None,
    database: str | None = None,
) -> "pandas.DataFrame":
    """Every response, with the columns of the downloaded `responses.csv`. The arguments are the flags'.

    Ids and answers stay text, `answered_at` is a time in UTC, and an empty cell is missing.
    """
    location = Location(os.fspath(data) if data else None, Path(state).expanduser(), database)
    if not location.has_record:
        raise SeeduiError(
            f"{location.state} holds no record. "
            f"Name the state folder, which has {default_file(location.state).name} in it."
        )
    with open_for_report(location) as workspace:
        return response_log.data_frame(workspace.store, response_log.log_marks(workspace.figures()))
