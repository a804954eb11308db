"""The one way in: an opened state folder, with its dataset, record, backup and study."""

import logging
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar

from filelock import FileLock, Timeout

from seedui.analysis import log as response_log
from seedui.analysis.figures import Figures
from seedui.analysis.live import LiveFigures
from seedui.errors import NotFound, SeeduiError
from seedui.items import Dataset, ReadOptions, open_dataset, plain_text
from seedui.items.sources.download import DownloadPolicy
from seedui.location import ONCE, Location, saved_options
from seedui.store import Store, database, folders
from seedui.store.amendments import Amended, amend, edit_of
from seedui.store.backup import Backup
from seedui.store.backup.storage import absolute_url, default_backup
from seedui.store.change import storable
from seedui.store.events import CreditEvent, DatasetEvent, Event
from seedui.store.staging import discard_abandoned
from seedui.store.store import NO_ITEMS, make_state_folder
from seedui.store.uploads import Uploads, is_upload, upload_options
from seedui.store.versions import VersionNotes, note_wordings, with_versions
from seedui.study.settings import StudySettings
from seedui.study.start import draw_again, has_annotators, start_study, stored_study, study_in, wrong_file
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
        self.store, self.location = store, location or Location(state=store.state)
        self.backup: Backup | None = None
        self.uploads = Uploads.of_state(store.state)
        self.amended = Amended(store.dataset, store.dataset)
        self._policy = ONCE
        self._changing = threading.RLock()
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
        with ExitStack() as on_failure:
            # The record comes first, as it may say which questions to read.
            store = Store(state, NO_ITEMS, location.database)
            workspace = on_failure.enter_context(cls(store, location))
            workspace._policy = replace(policy, keep_trying=False)
            store.mirror.is_held = True
            if serves:
                discard_abandoned(store)
                workspace._restore(backup)
            else:
                workspace._open.callback(workspace._back_up_since, workspace._seq)
            dataset = workspace._read(fall_back=fall_back, policy=policy, narrows=not serves)
            if location.data and workspace.choice:
                log.warning(
                    "Using %s, which was chosen on the Data tab in place of %s.", dataset.name, location.data
                )
            workspace.amended = workspace._amend(dataset)
            store.dataset = workspace._derived_from = with_versions(store, workspace.amended.dataset)
            store.mirror.is_held = False
            if purpose != "read":
                workspace._remember(location, for_app=serves)
                workspace._open.callback(workspace.versions.catch_up)
            on_failure.pop_all()
        return workspace

    def _restore(self, named: str | None) -> None:
        """From the named backup, else from a Space's bucket, unless the database lasts by itself."""
        if url := named or (default_backup() if database.is_sqlite(self.store.engine) else None):
            with suppress(Timeout):
                self._open.enter_context(self._backup_lock())
            self.backup = self._open.enter_context(closing(Backup(self.store, url)))
            self.backup.restore()
        self.uploads = Uploads.of_state(self.store.state, named or default_backup())
        folders.remember(self.store.state, "backup", named)

    def _backup_lock(self) -> FileLock:
        """An app holds it while it keeps the backup up to date, so that a command need not."""
        return FileLock(self.store.state / ".backup.lock", timeout=0, thread_local=False)

    @property
    def _seq(self) -> int:
        with self.store.read() as ledger:
            return ledger.seq

    def back_up(self) -> None:
        """Bring the backup that the folder remembers up to date, or raise SeeduiError."""
        if url := folders.backup_of(self.store.state):
            with closing(Backup(self.store, url)) as backup:
                backup.restore()
                backup.start()
            if backup.problem:
                raise SeeduiError(backup.problem)

    def _back_up_since(self, seq: int) -> None:
        try:
            if self._seq > seq:
                with suppress(Timeout), self._backup_lock():
                    self.back_up()
        except SeeduiError as error:
            log.warning("Warning: this is not in the backup until the app next runs with it. %s", error)

    def _remember(self, location: Location, *, for_app: bool) -> None:
        if location.database:
            folders.remember(
                location.state, "database", database.elsewhere(location.state, location.database)
            )
        with self.store.read() as ledger:
            # One command with the wrong --data must not make a study's folder forget its dataset.
            fits = not wrong_file(ledger, self.dataset)
            last = ledger.latest(DatasetEvent)
        if not fits or self.dataset.fallback_reason:
            return
        if not (last and last.source):
            location.remember(self.dataset, for_app=for_app)
        elif for_app:
            self._follow_flags(last)

    def _follow_flags(self, last: DatasetEvent) -> None:
        """Those that the app was newly given amend the page's choice, or with `--data` end it."""
        if self.choice:
            now = self.location.choice(last.source, self.location.options_over(last), last)
        else:
            self.location.remember(self.dataset, for_app=True)
            now = DatasetEvent(source="")
        if is_upload(now.source):
            self.uploads.back_up(now.source)
        if (now.source, now.options, now.flags) != (last.source, last.options, last.flags):
            with self.store.write() as change:
                change.add_event(now)

    @property
    def choice(self) -> DatasetEvent | None:
        """The questions that were chosen on the Data tab, unless a flag names others."""
        with self.store.read() as ledger:
            last = ledger.latest(DatasetEvent)
        return last if last and self.location.yields_to(last) else None

    @property
    def read_options(self) -> ReadOptions:
        return self.location.options_over(choice) if (choice := self.choice) else self.location.source()[1]

    def _read(self, *, fall_back: bool, policy: DownloadPolicy, narrows: bool = False) -> Dataset:
        if not (choice := self.choice):
            return self.location.dataset(fall_back=fall_back, policy=policy, narrows=narrows)
        options = self.location.options_over(choice)
        is_selection = narrows and options.where not in ((), saved_options(choice.options).where)
        return self._read_source(choice.source, replace(options, is_selection=is_selection), policy)

    def _read_source(self, source: str, options: ReadOptions, policy: DownloadPolicy) -> Dataset:
        if not is_upload(source):
            return open_dataset(source, options, policy=policy)
        return replace(open_dataset(str(self.uploads.path(source)), upload_options(options)), source=source)

    def _amend(self, as_read: Dataset, unsaved: Sequence[Event] = ()) -> Amended:
        with self.store.read() as ledger:
            return amend(ledger, as_read, unsaved)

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

    def start_study(self, settings: StudySettings, *, on_page: bool = False) -> Study:
        with self._changing:
            study = start_study(self.store, settings, on_page=on_page)
            self._renew_derived(study=study)
        return study

    def use_dataset(self, dataset: Dataset) -> None:
        """Raises SeeduiError, with nothing changed, where the study can't go on with these items."""
        self._change(dataset)

    def follow_record(self) -> None:
        """Note the versions that were just asked, and take in those that an import or a command brought."""
        has_news = self.versions.catch_up()
        with self._changing:
            if self.versions.found_replaced_image() and self._is_from_file:
                self.reread_dataset()
            if has_news or self.dataset is not self._derived_from:
                dataset = with_versions(self.store, self.dataset)
                if dataset is not self._derived_from:
                    self._swap(dataset, stored_study(self.store, dataset))

    @property
    def _is_from_file(self) -> bool:
        return bool(self.choice or self.location.source()[0])

    def reread_dataset(self) -> None:
        """After an edit to its file or its images."""
        with self._changing:
            if not self._is_from_file:
                raise SeeduiError("These items did not come from a file, so there is nothing to read again.")
            self._change(self._read(fall_back=False, policy=self._policy))

    def choose_dataset(
        self, source: str, options: ReadOptions, title: str, licence: str, staged: Uploads
    ) -> None:
        """Use these questions from now on, also after a restart. An upload is taken from `staged`."""
        with self._changing, self.uploads.taking(source, staged) if is_upload(source) else nullcontext():
            dataset = self._read_source(source, options, self._policy)
            if obstacle := self.obstacle_to(dataset):
                raise SeeduiError(obstacle)
            if is_upload(source):
                self.uploads.back_up(source)
            choice = self.location.choice(dataset.source, options, self.choice)
            self._change(dataset, choice, _credit(dataset, title, licence))

    def obstacle_to(self, as_read: Dataset) -> str:
        """Why the study could not go on with these items, in words for the page."""
        if not self.study:
            return ""
        dataset = with_versions(self.store, self._amend(as_read).dataset)
        with self.store.read() as ledger:
            fault = wrong_file(ledger, dataset) if has_annotators(ledger) else ""
        return fault and f"{fault} People have joined, so other questions need another state folder or Space."

    def set_credit(self, title: str, licence: str) -> None:
        with self._changing:
            self._change(self.amended.as_read, _credit(self.dataset, title, licence))

    def edit_item(self, question_id: str, fields: Mapping[str, Any] | None) -> None:
        """The same change as editing its row. With None, it is as its row says again."""
        with self._changing:
            if question_id not in (as_read := self.amended.as_read).by_id:
                raise NotFound(f'{as_read.name} has no item "{question_id}". Reload the page.')
            self._change(as_read, edit_of(as_read, question_id, fields))

    def _change(self, as_read: Dataset, *events: Event) -> None:
        """The events are stored only once it is sure that the study can go on."""
        with self._changing:
            amended = self._amend(as_read, events)
            dataset = with_versions(self.store, amended.dataset)
            if dataset is self._derived_from and not events:
                self.amended = amended
                return
            with self.store.write() as change:
                if any(isinstance(event, DatasetEvent) for event in events):
                    draw_again(change, dataset)
                study = study_in(change.ledger, dataset)
                for event in events:
                    change.add_event(event)
            self.amended = amended
            self._swap(dataset, study)

    def _swap(self, dataset: Dataset, study: Study | None) -> None:
        self.store.dataset = dataset
        self._renew_derived(study=study)
        self.note_study_items()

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


def _credit(dataset: Dataset, title: str, licence: str) -> CreditEvent:
    if not (title := plain_text(storable(title))):
        raise SeeduiError("The name is empty. Give the one that annotators and readers should see.")
    return CreditEvent(dataset=dataset.name, title=title, licence=plain_text(storable(licence)))


def named_dataset(location: Location, *, or_benchmark: bool) -> Dataset | None:
    """The one that a flag names, or that the state folder was used with. No record is made for it."""
    if location.has_record:
        with Workspace(Store(location.state, NO_ITEMS, location.database), location) as workspace:
            if workspace.choice:
                return workspace._read(fall_back=False, policy=ONCE)
    is_named = location.data or location.is_resumed
    return location.dataset(fall_back=False) if is_named or or_benchmark else None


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
