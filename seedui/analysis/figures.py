"""Every figure of the record at one moment. Commands, pages and downloads all take theirs from here."""

import time
from collections.abc import Callable, Hashable, Mapping
from threading import RLock
from typing import Any, TypeVar

from seedui.analysis.annotator_status import Contribution, contributions
from seedui.analysis.answers import Answers
from seedui.analysis.comparison import Comparison
from seedui.analysis.forecast import Forecast, forecast
from seedui.analysis.model_scores import HarnessScore, model_scores
from seedui.analysis.roster import Roster
from seedui.analysis.summary import Average, Report, summarise_answers
from seedui.items.grouping import OWN_COLUMNS
from seedui.store import Snapshot
from seedui.study.counting import Category
from seedui.study.planning import Plan, plan_study
from seedui.study.planning.designs import Goal

T = TypeVar("T")


class Figures:
    """Each is computed when first asked for, and all from one sorting of the answers."""

    def __init__(self, snapshot: Snapshot) -> None:
        started = time.thread_time()
        self.snapshot, self.seq = snapshot, snapshot.seq
        self.answers = Answers(snapshot)
        self.seconds = time.thread_time() - started
        """The processor time spent on them so far."""
        self._made: dict[Hashable, Any] = {}
        self._lock = RLock()

    @property
    def report(self) -> Report:
        """With people's names, and no breakdown by a metadata column."""
        return self.report_by("subset", None)

    def report_by(self, column: str, average: Average | None) -> Report:
        by = () if column in OWN_COLUMNS else (column,)
        return self._once(
            ("report", by, average),
            lambda: summarise_answers(self.answers, by=by, names=True, average=average),
        )

    @property
    def comparison(self) -> Comparison:
        return self._once("comparison", lambda: Comparison(self.answers, Roster(self.answers)))

    def forecast(self) -> Forecast | None:
        return self._once("forecast", lambda: forecast(self.answers))

    def contributions(self) -> Mapping[str, Contribution]:
        return self._once("contributions", lambda: contributions(self.answers))

    def model_scores(self) -> Mapping[str, HarnessScore]:
        return self._once("model scores", lambda: model_scores(self.answers))

    def plan(self, goal: Goal) -> Plan:
        """With the baseline's answers so far as the pilot."""
        pilot = self.answers.select(self.answers.of(Category.HEADLINE))
        return plan_study(
            goal, self.snapshot.dataset, pilot, self.snapshot.marks, simulated=self.answers.simulated
        )

    def _once(self, name: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            if name not in self._made:
                started = time.thread_time()
                self._made[name] = make()
                self.seconds += time.thread_time() - started
            return self._made[name]
