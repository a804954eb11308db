"""One running app: a workspace, the live models, and what its visitors are handed."""

import asyncio
import logging
import os
import threading
import time
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from seedui.analysis.changes import scorer_changes, version_changes
from seedui.choosing import Chooser
from seedui.errors import SeeduiError
from seedui.items import Dataset, Item
from seedui.items.sources.download import DownloadPolicy
from seedui.locales import Catalogue, catalogue
from seedui.location import Location
from seedui.models.ask import LiveCalls
from seedui.models.batches import BatchThreads
from seedui.models.configured import Endpoints
from seedui.models.remembered import set_up_again
from seedui.models.runs import Runs
from seedui.results import add_recorded_replies
from seedui.review.judge import JudgeRun
from seedui.store import Responder, derived_id, new_id
from seedui.store.amendments import overtaken_sentence
from seedui.store.backup import ItemsBackup
from seedui.store.backup.storage import absolute_url, default_backup
from seedui.store.database import is_sqlite
from seedui.study.assignment import Informal, Work
from seedui.study.people import reveals
from seedui.study.people.stopping import LapseWatcher
from seedui.study.prolific.client import Account
from seedui.study.prolific.sync import ProlificWatcher
from seedui.study.settings import Feedback, StudySettings
from seedui.study.study import Study
from seedui.web.access import AccessControl, Viewer
from seedui.web.seals import Seals
from seedui.web.tickets import Tickets
from seedui.workspace import Workspace

log = logging.getLogger(__name__)

_WARNING_SECONDS = 60
_NO_STORAGE = (
    "This Space has no lasting storage: every answer is lost when it restarts or sleeps. "
    "Mount a private bucket at /data (`seedui deploy` does), or set SEEDUI_BACKUP."
)
_UPKEEP_SECONDS = 1
_MOST_TOLD = 20


@dataclass(frozen=True)
class Options:
    password: str = ""
    feedback: Feedback = "instant"
    """Outside a study."""
    root_path: str = ""
    on_space: bool = False
    visitor_calls: int = 0
    daily_calls: int = 0
    prolific: Account | None = None
    is_trial: bool = False
    """Whether this is a copy for Try it."""


class Site:
    def __init__(self, workspace: Workspace, options: Options, endpoints: Endpoints) -> None:
        self.workspace, self.store = workspace, workspace.store
        self.options, self.endpoints = options, endpoints
        with self.store.read() as ledger:
            set_up_again(ledger, endpoints)
        endpoints.match(self.store)
        self.runs, self.live_calls = Runs(self.store), LiveCalls(self.store)
        self.chooser = Chooser(workspace)
        self.judging = BatchThreads[JudgeRun]()
        seals = Seals(self.store)
        self.tickets = Tickets(workspace, seals)
        self.access = AccessControl(
            workspace, seals, options.feedback, password=options.password, on_space=options.on_space
        )
        self.start_id = new_id()
        """Tells a page from before a restart, whose Gradio session is gone."""
        self.share: Callable[[], str] | None = None
        """Gets a temporary public address, where the app can have one."""
        self.public_url = ""
        """That address, once it has been had."""
        self._tasks: set[asyncio.Task] = set()
        self._warned: dict[str, float] = {}
        self._closed = threading.Event()
        self._upkeep = threading.Thread(target=self._keep_up, name="seedui-upkeep", daemon=True)

    def start(self) -> None:
        self._upkeep.start()

    def close(self) -> None:
        self.runs.close()
        self.judging.close()
        self.chooser.close()
        self._closed.set()
        if self._upkeep.is_alive():
            self._upkeep.join()

    def _keep_up(self) -> None:
        watcher = None
        while True:
            if (wanted := self.prolific) is not watcher and (watcher := wanted):
                watcher.start()
            try:
                self.workspace.follow_record()
            except SeeduiError as error:
                self.warn_once(str(error))
            if self._closed.wait(_UPKEEP_SECONDS):
                return

    @property
    def dataset(self) -> Dataset:
        return self.workspace.dataset

    @property
    def study(self) -> Study | None:
        return self.workspace.study

    @property
    def prolific(self) -> ProlificWatcher | None:
        study, account = self.study, self.options.prolific
        if not (study and account and study.settings.access == "prolific"):
            return None
        workspace = self.workspace
        return workspace.derived(
            "prolific", lambda: ProlificWatcher(self.store, workspace.running_study(), account)
        )

    def start_study(self, settings: StudySettings) -> None:
        """Launch or change it from the page. The settings are in the backup before any link goes out."""
        _check_storage(self.workspace, self.options)
        if settings.access == "prolific" and not self.options.prolific:
            self.options = replace(self.options, prolific=Account.from_environment(os.environ))
        self.workspace.start_study(settings, on_page=True)
        if self.workspace.backup:
            self.workspace.backup.flush()

    def work_of(self, person: Responder) -> Work:
        if (study := self.study) and person.study == study.name:
            return study
        return self.workspace.derived("informal", lambda: Informal(self.dataset, self.options.feedback))

    def words_for(self, person: Responder | None) -> Catalogue:
        """The study's language, but for someone who answers beside it, on the owner's pages."""
        study = self.study
        return study.words if study and (not person or person.study) else catalogue()

    def reveal(
        self,
        viewer: Viewer,
        items: Iterable[Item] | None,
        level: reveals.RevealLevel = reveals.RevealLevel.KEY,
    ) -> None:
        """Record, before it is shown, that the viewer sees these items' keys or answers. None means all."""
        fingerprints = [reveals.EVERY_ITEM] if items is None else [item.fingerprint for item in items]
        with self.store.write() as change:
            reveals.reveal(change, viewer.person, viewer.origin, fingerprints, level)

    def news(self) -> str:
        """Changes whenever the record, the dataset, a model's run or the storage warning does."""
        with self.store.read() as ledger:
            seq = ledger.seq
        progress = [run.progress for run in (*self.runs, *self.judging)]
        runs = [time.time() if each.state == "running" else id(each) for each in progress]
        state = (seq, id(self.dataset), len(self.endpoints), runs, self.storage_warning)
        return derived_id("", self.start_id, repr(state))

    def in_background(self, work: Coroutine) -> asyncio.Task:
        """A task that goes on when its caller is cancelled. The event loop alone would not keep it alive."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def warn_once(self, message: str) -> None:
        """Tell the owner of a fault that only a visitor ran into, without repeating it for each request."""
        if message not in self._recent_warnings():
            self._warned[message] = time.monotonic()
            log.warning("%s", message)

    def _recent_warnings(self) -> list[str]:
        return [text for text, at in list(self._warned.items()) if time.monotonic() - at < _WARNING_SECONDS]

    @property
    def storage_warning(self) -> str:
        """What the owner must know at once about the safety of the answers, if anything."""
        backup = self.workspace.backup
        if self.store.problem:
            return self.store.problem
        if backup and backup.problem:
            return f"The backup is failing: {backup.problem}"
        if _loses_answers(self.workspace, self.options):
            return _NO_STORAGE
        return " ".join(self._recent_warnings()[-1:])


def _loses_answers(workspace: Workspace, options: Options) -> bool:
    return options.on_space and not workspace.backup and is_sqlite(workspace.store.engine)


def _check_storage(workspace: Workspace, options: Options) -> None:
    if _loses_answers(workspace, options):
        raise SeeduiError(f"No study can start here. {_NO_STORAGE}")


@contextmanager
def open_site(
    location: Location,
    options: Options,
    endpoints: Endpoints,
    settings: StudySettings | None = None,
    backup: str | None = None,
) -> Iterator[Site]:
    """With its mirror, its backup and its watch on Prolific running."""
    lasting = absolute_url(backup) or default_backup()
    policy = DownloadPolicy(
        # A folder that is taken up again may hold a study.
        keep_trying=bool(settings) or options.on_space or location.is_resumed,
        storage=ItemsBackup(lasting) if options.on_space and lasting else None,
    )
    with Workspace.open(location, "serve", fall_back=not settings, policy=policy, backup=backup) as workspace:
        add_recorded_replies(workspace.store)
        if settings:
            _check_storage(workspace, options)
            workspace.start_study(settings)
        elif workspace.study:
            log.warning(
                "%s holds a study, which goes on. To look around, use another --state.", location.state
            )
        workspace.note_study_items()
        _tell_of_changes(workspace)
        if workspace.study and workspace.study.settings.access == "prolific":
            options = replace(options, prolific=Account.from_environment(os.environ))
        site = Site(workspace, options, endpoints)
        with closing(site), closing(LapseWatcher(workspace.store, lambda: workspace.study)):
            workspace.store.mirror.start()
            if workspace.backup:
                # The secret that seals tokens must outlive this disk before any token goes out.
                workspace.backup.flush()
                workspace.backup.start()
            site.start()
            if site.storage_warning:
                log.warning("%s", site.storage_warning)
            yield site


def _tell_of_changes(workspace: Workspace) -> None:
    snapshot = workspace.store.snapshot()
    changes = [each for each in version_changes(snapshot) if not each.is_kept]
    lines = [line for each in changes[:_MOST_TOLD] for line in each.lines]
    if changes:
        lines.append(
            "`seedui items changes` lists every change. Where one left the question the same, "
            "`seedui items keep ID` counts its answers again. The Study tab does both too."
        )
    lines += map(overtaken_sentence, workspace.amended.overtaken)
    for line in (*lines, *scorer_changes(snapshot)):
        log.warning("%s", line)
