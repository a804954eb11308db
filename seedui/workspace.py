"""The one way in: an opened state folder, with its dataset, record, backup and study."""

import logging
import os
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar

from seedui.analysis import log as response_log
from seedui.analysis.figures import Figures
from seedui.analysis.live import LiveFigures
from seedui.errors import NotFound, SeeduiError
from seedui.items import Dataset
from seedui.items.sources.download import DownloadPolicy
from seedui.location import ONCE, Location
from seedui.store import Store, database, folders
from seedui.store.backup import Backup
from seedui.store.backup.storage import absolute_url, default_backup
from seedui.store.store import make_state_folder
from seedui.store.versions import VersionNotes, note_wordings, with_versions
from seedui.study.settings import StudySettings
from seedui.study.start import start_study, stored_study, wrong_file
from seedui.study.study import Study

if TYPE_CHECKING:
    import pandas

log = logging.getLogger(__name__)
T = TypeVar("T")

Purpose = Literal["read", "add", "serve"]
"""To `read` changes nothing that the folder remembers. To `add` answers remembers a new dataset or database.
To `serve` also remembers how the dataset is read, and restores the backup."""


class Workspace:
    """Ask it for the dataset and the study each time: both can change while the app runs."""

    def __init__(self, store: Store, location: Location | None = None) -> None:
        self.store, self._location = store, location
        self.backup: Backup | None = None
        self.live = LiveFigures(store)
        self.versions = VersionNotes(store)
        self._derived: dict[str, Any] = {}
        self._derived_from = store.dataset
        self._deriving = threading.RLock()
        self._open = ExitStack()
        self._open.enter_context(store)
        self._open.enter_context(closing(self.live))

    @classmethod
    def open(
        cls,
        location: Location,
        purpose: Purpose = "read",
        *,
        fall_back: bool = False,
        policy: DownloadPolicy = ONCE,
        backup: str | None = None,
    ) -> "Workspace":
        """With `fall_back`, the sample stands in for a benchmark that can't be had."""
        state, serves = location.state, purpose == "serve"
        make_state_folder(state)
        backup = absolute_url(backup or folders.backup_of(state)) if serves else None
        dataset = location.dataset(fall_back=fall_back, policy=policy, narrows=not serves)
        with ExitStack() as on_failure:
            workspace = on_failure.enter_context(cls(Store(state, dataset, location.database), location))
            if serves:
                workspace._restore(backup)
            workspace.store.dataset = workspace._derived_from = with_versions(workspace.store, dataset)
            if purpose != "read":
                workspace._remember(location, for_app=serves)
                workspace._open.callback(workspace.versions.catch_up)
            on_failure.pop_all()
        return workspace

    def _restore(self, named: str | None) -> None:
        """From the named backup, else from a Space's bucket, unless the database lasts by itself."""
        if url := named or (default_backup() if database.is_sqlite(self.store.engine) else None):
            self.backup = self._open.enter_context(closing(Backup(self.store, url)))
            self.backup.restore()
        folders.remember(self.store.state, "backup", named)

    def _remember(self, location: Location, *, for_app: bool) -> None:
        if location.database:
            folders.remember(
                location.state, "database", database.elsewhere(location.state, location.database)
            )
        with self.store.read() as ledger:
            # One command with the wrong --data must not make a study's folder forget its dataset.
            fits = not wrong_file(ledger, self.dataset)
        if fits and not self.dataset.fallback_reason:
            location.remember(self.dataset, for_app=for_app)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._renew_derived()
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
        self._renew_derived(study=study)
        return study

    def use_dataset(self, dataset: Dataset) -> None:
        """Raises SeeduiError, with nothing changed, where the study can't go on with these items."""
        dataset = with_versions(self.store, dataset)
        if dataset is self._derived_from:
            return
        study = stored_study(self.store, dataset)
        self.store.dataset = dataset
        self._renew_derived(study=study)
        self.note_study_items()

    def follow_record(self) -> None:
        """Note the versions that were just asked, and take in those that an import or a command brought."""
        if self.versions.catch_up() or self.dataset is not self._derived_from:
            self.use_dataset(self.dataset)

    def reread_dataset(self) -> None:
        """After an edit to its file or its images."""
        if not self._location:
            raise SeeduiError("These items did not come from a file, so there is nothing to read again.")
        self.use_dataset(self._location.dataset(fall_back=False))

    def note_study_items(self) -> None:
        """So that the study can follow each of them through its next change."""
        if study := self.study:
            with self.store.write() as change:
                note_wordings(change, [*study.sample, *study.screening.items])

    def derived(self, name: str, make: Callable[[], T]) -> T:
        """Something that is made from the dataset or the study, and kept until either changes."""
        kept = self._derived
        if name not in kept:
            with self._deriving:
                kept = self._derived
                if name not in kept:
                    kept[name] = make()
        return kept[name]

    def _renew_derived(self, **known: Any) -> None:
        with self._deriving:
            old, self._derived, self._derived_from = self._derived, known, self.dataset
        for each in old.values():
            if hasattr(each, "close"):
                each.close()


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
    data: str | os.PathLike[str] | None = None,
    database: str | None = None,
) -> "pandas.DataFrame":
    """Every response, with the columns of the downloaded `responses.csv`. The arguments are the flags'.

    Ids and answers stay text, `answered_at` is a time in UTC, and an empty cell is missing.
    """
    location = Location(os.fspath(data) if data else None, Path(state).expanduser(), database)
    if not location.has_record:
        raise SeeduiError(
            f"{location.state} holds no record. Name the state folder, which has seedui.db in it."
        )
    with open_for_report(location) as workspace:
        return response_log.data_frame(workspace.store, response_log.log_marks(workspace.figures()))
