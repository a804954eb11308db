"""One running app: its record, its study, its models, and what each viewer may do there."""

import asyncio
import logging
import time
from collections.abc import Coroutine, Iterable
from dataclasses import dataclass

from seedui.analysis.live import LiveFigures
from seedui.compare import CompareIndex
from seedui.errors import NotAllowed, NotSignedIn, SeeduiError
from seedui.items import Item
from seedui.items.presentation import Presentation
from seedui.locales import Catalogue, Message, catalogue
from seedui.models.configured import Endpoints
from seedui.models.runs import Runs
from seedui.review.reranking import Reranker
from seedui.store import Responder, Store, new_id
from seedui.store.backup import Backup
from seedui.store.database import is_sqlite
from seedui.study.assignment import Informal, Task, Work
from seedui.study.people import joining, reveals
from seedui.study.prolific.client import Account
from seedui.study.prolific.sync import ProlificWatcher
from seedui.study.settings import Feedback
from seedui.study.study import Study
from seedui.web.access import Access, Authenticator, Viewer
from seedui.web.seals import Seals
from seedui.web.tickets import CohortLinks, Stimuli

log = logging.getLogger(__name__)

_WARNING_SECONDS = 60


@dataclass(frozen=True)
class Options:
    password: str = ""
    trust_local: bool = False
    feedback: Feedback = "instant"
    """Outside a study."""
    root_path: str = ""
    on_space: bool = False
    visitor_calls: int = 0
    daily_calls: int = 0
    prolific: Account | None = None


class Site:
    def __init__(
        self,
        store: Store,
        options: Options,
        endpoints: Endpoints,
        study: Study | None = None,
        backup: Backup | None = None,
    ) -> None:
        self.store, self.options, self.endpoints, self.study, self.backup = (
            store,
            options,
            endpoints,
            study,
            backup,
        )
        self.dataset = store.dataset
        self.start_id = new_id()
        """Tells a page from before a restart, whose Gradio session is gone."""
        self.informal = Informal(store.dataset, options.feedback)
        self.runs = Runs(store)
        self.compare_index = CompareIndex(store)
        self.live_report = LiveFigures(store)
        self.reranker = study and Reranker(store, study.follow_up, self.live_report)
        self.on_prolific = bool(study and study.settings.access == "prolific")
        self.prolific = (
            ProlificWatcher(store, study, options.prolific)
            if study and self.on_prolific and options.prolific
            else None
        )
        self._tasks: set[asyncio.Task] = set()
        self._warned: dict[str, float] = {}
        self._seals = Seals(store)
        self.stimuli = Stimuli(store.dataset, self._seals)
        self.cohort_links = CohortLinks(self._seals, study.settings.cohorts if study else ())
        self.authenticator = Authenticator(
            store, self._seals, password=options.password, trust_local=options.trust_local and not study
        )

    def require(self, viewer: Viewer, access: Access) -> None:
        if access is Access.PERSON:
            if not viewer.person:
                raise NotSignedIn(Message("refusal.unknown_token"), code="unknown")
            if self.study and viewer.person.study != self.study.name and not viewer.owner:
                raise NotSignedIn(Message("refusal.study_running"))
        elif access is Access.BROWSE and not self.may_browse(viewer):
            if self.study or self.informal.feedback == "none":
                raise NotAllowed("Keys and results are for the owner alone here.")
            raise NotAllowed("Keys and results open once you have answered every item.")
        elif access is Access.OWNER and not viewer.owner:
            raise NotAllowed("Only the owner can do this. Sign in first.")

    def may_browse(self, viewer: Viewer) -> bool:
        if viewer.owner or self.study:
            return viewer.owner
        if self.informal.feedback == "end" and viewer.person:
            with self.store.read() as ledger:
                joining.check_may_work(ledger, viewer.person)
                answers = ledger.answers(viewer.person.responder_id)
                return all(item.fingerprint in answers for item in self.dataset)
        return self.informal.feedback == "instant"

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

    def in_background(self, work: Coroutine) -> asyncio.Task:
        """A task that goes on when its caller is cancelled. The event loop alone would not keep it alive."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def work_of(self, person: Responder) -> Work:
        return self.study if self.study and person.study == self.study.name else self.informal

    def words_for(self, person: Responder | None) -> Catalogue:
        """The study's language, but for someone who answers beside it, on the owner's pages."""
        return self.study.words if self.study and (not person or person.study) else catalogue()

    def backed_up(self, seq: int) -> bool:
        """Whether a stored row is as safe as it will get."""
        return self.backup is None or seq <= self.backup.seq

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
        if self.store.problem:
            return self.store.problem
        if self.backup and self.backup.problem:
            return f"The backup is failing: {self.backup.problem}"
        if self.options.on_space and not self.backup and is_sqlite(self.store.engine):
            return (
                "This Space has no lasting storage: every answer is lost when it restarts or sleeps. "
                "Mount a bucket at /data (`seedui deploy` does), or set SEEDUI_BACKUP."
            )
        return " ".join(self._recent_warnings()[-1:])

    def ticket(self, person: Responder, task: Task) -> str:
        # Padded, or its length would tell an attention check from an item.
        sealed: list[object] = [task.item.fingerprint, task.shown.order, task.phase.ljust(8)]
        if task.time_limit or task.hint:
            sealed += [task.time_limit, task.hint]
        return self._seals.seal(f"ticket {person.responder_id}", sealed)

    def task(self, person: Responder, ticket: str) -> Task:
        if not (sealed := self._seals.open(f"ticket {person.responder_id}", ticket)):
            raise SeeduiError("This ticket is not one of yours. Take tickets from /api/v1/next.")
        fingerprint, order, phase, *conditions = sealed
        if not (item := self.work_of(person).item(fingerprint)):
            raise SeeduiError(Message("refusal.item_gone"))
        return Task(item, Presentation(order), phase.strip(), *conditions)
