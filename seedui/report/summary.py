"""The one computation behind the Results page and every format of the report."""

from dataclasses import dataclass

from seedui.report.answers import Answers, Standing
from seedui.report.baseline import Baseline, baseline
from seedui.store import Snapshot


@dataclass(frozen=True)
class Report:
    human: Baseline | None


def headline(snapshot: Snapshot) -> Baseline | None:
    """`Report.human` alone. Where its `simulated` is true, it must not be called a human baseline."""
    answers = Answers(snapshot)
    return baseline(answers, answers.of(Standing.HEADLINE), simulated=answers.simulated)


def summarise(snapshot: Snapshot) -> Report:
    return Report(headline(snapshot))
