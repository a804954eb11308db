"""Trying and rehearsing a study, each in a copy that is thrown away. The real record is only read."""

import hmac
import secrets
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from seedui.errors import NotFound
from seedui.models.configured import Endpoints
from seedui.report.downloads import report_file
from seedui.store import Store
from seedui.store.events import RulingEvent, UndoRulingEvent
from seedui.study.people import oversight
from seedui.study.settings import StudySettings
from seedui.study.simulation import fill_study
from seedui.web.site import Options, Site
from seedui.wording import count
from seedui.workspace import Workspace

TRIALS = "/try/"


@contextmanager
def _copy(real: Workspace, settings: StudySettings) -> Iterator[Workspace]:
    """With the models' answers and the rulings, which hints, scores and the sample need, and no people."""
    snapshot, items = real.store.snapshot(), real.dataset.by_fingerprint
    models = {who: each for who, each in snapshot.responders.items() if each.is_listed_model}
    with (
        TemporaryDirectory(prefix="seedui-", ignore_cleanup_errors=True) as folder,
        Workspace(Store(Path(folder), real.dataset)) as copy,
    ):
        with copy.store.write() as change:
            for model in models.values():
                change.add_responder(model)
            for response in snapshot.responses:
                if response.responder_id in models and response.fingerprint in items:
                    change.add_response(response, items[response.fingerprint])
                    change.spill()
            for event in (*snapshot.events_of(RulingEvent), *snapshot.events_of(UndoRulingEvent)):
                change.add_event(event)
        copy.start_study(settings, on_page=True)
        yield copy


def rehearse(real: Workspace, settings: StudySettings) -> dict[str, str]:
    """The report as a page, and a note to go above it."""
    with _copy(real, settings) as copy:
        is_full = fill_study(copy.store, copy.running_study())
        figures = copy.figures()
        people = {who for who, each in figures.snapshot.responders.items() if each.kind == "human"}
        answers = sum(each.responder_id in people for each in figures.snapshot.responses)
        ended = "filled a copy of the study with" if is_full else "began a copy, and were stopped after"
        return {
            "note": f"{count(len(people), 'simulated annotator')} {ended} {count(answers, 'answer')}. "
            "The figures show only what the report will look like. Nothing was added to your record.",
            "report": report_file(figures, "report.html").decode(),
        }


class Trial:
    """The annotators' pages on a copy, under an address that only the owner is told."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open = ExitStack()
        self._running: tuple[str, Site] | None = None

    @classmethod
    def of(cls, site: Site) -> "Trial":
        """It ends with the app, and when the study or the dataset changes."""
        return site.workspace.derived("trial", cls)

    def begin(self, real: Site, settings: StudySettings) -> dict[str, str]:
        """In place of the last one. Returns a link for each cohort, from the app's root."""
        with ExitStack() as made:
            copy = made.enter_context(_copy(real.workspace, settings))
            options = Options(root_path=real.options.root_path, is_trial=True)
            site = made.enter_context(closing(Site(copy, options, Endpoints(()))))
            code = secrets.token_urlsafe(16)
            base = f".{TRIALS}{code}"
            links = {cohort: _way_in(site, base, cohort) for cohort in settings.cohort_counts}
            with self._lock:
                self._running, last, self._open = (code, site), self._open, made.pop_all()
        last.close()
        return links

    def site_at(self, code: str) -> Site:
        running = self._running
        if not running or not hmac.compare_digest(code.encode(errors="replace"), running[0].encode()):
            raise NotFound("This trial has ended. Press Try it on the Study tab for a new one.")
        return running[1]

    def close(self) -> None:
        with self._lock:
            self._running = None
            self._open.close()


def _way_in(site: Site, base: str, cohort: str) -> str:
    access, name = site.workspace.running_study().settings.access, f"Trial {cohort}".strip()
    if access == "invite":
        return oversight.invite(site.store, [name], cohort=cohort)[0].link(base)
    link = site.tickets.cohort_links(base).get(cohort, f"{base}/")
    if access == "prolific":
        return f"{link}{'&' if cohort else '?'}{urlencode({'PROLIFIC_PID': secrets.token_hex(4)})}"
    return link
