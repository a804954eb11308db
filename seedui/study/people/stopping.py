"""Applying the exclusion rules to people who stop early, and so send no answer that would set them off."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from seedui.errors import SeeduiError
from seedui.store import Change, Ledger, Store
from seedui.study.settings import ExclusionRules
from seedui.study.study import Study

log = logging.getLogger(__name__)

_MOST_SECONDS = 20
"""Between two looks for lapsed leases."""


def judge_everyone(change: Change, study: Study) -> None:
    for who in _members(change.ledger, study):
        study.apply_rules(change, who, stopped=True)


def _members(ledger: Ledger, study: Study) -> list[str]:
    """Those who joined here. An import's people are not held to this study's rules."""
    people = ledger.responders.items()
    return [who for who, each in people if each.study == study.name and not each.details.imported]


def _has_lapsed(ledger: Ledger, study: Study, who: str) -> bool:
    if lease := ledger.leases.get(who):
        return lease.expires_at <= time.time()
    # A restore brings no leases.
    last = max((each.answered_at for each in ledger.answers(who).values()), default=0)
    return last + study.settings.lease_minutes * 60 <= time.time()


class LapseWatcher:
    """Runs with the app, since a command that only reads must store nothing."""

    def __init__(self, store: Store, current_study: Callable[[], Study | None]) -> None:
        self._store, self._current_study = store, current_study
        self._judged: dict[str, int] = {}
        """How many answers each person had when they were last judged here."""
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="seedui-lapses", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Everyone stops with the app, and the next thing to open the record may be the report."""
        self._closed.set()
        self._thread.join()
        self._judge(everyone=True)

    def _run(self) -> None:
        while not self._closed.is_set():
            self._judge(everyone=False)
            study = self._current_study()
            lease_seconds = study.settings.lease_minutes * 60 if study else _MOST_SECONDS
            self._closed.wait(min(lease_seconds, _MOST_SECONDS))

    def _judge(self, *, everyone: bool) -> None:
        study = self._current_study()
        if not study or study.settings.exclude == ExclusionRules():
            return
        try:
            with self._store.read() as ledger:
                due = {
                    who: answers
                    for who in _members(ledger, study)
                    if (answers := len(ledger.answers(who))) != self._judged.get(who, 0)
                    and (everyone or _has_lapsed(ledger, study, who))
                }
            jobs = [
                self._store.submit(partial(study.apply_rules, who=who, stopped=True), can_wait=True)
                for who in due
            ]
            for job in jobs:
                job.result()
            self._judged |= due
        except SeeduiError as error:
            log.warning("Those who stopped early are not yet judged by the exclusion rules. %s", error)
