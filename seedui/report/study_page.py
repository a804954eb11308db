"""The baseline and its precision in a line each, for those who follow a study while it runs."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from seedui.analysis.annotator_status import Contribution
from seedui.analysis.baseline import Baseline
from seedui.analysis.figures import Figures
from seedui.analysis.forecast import Forecast
from seedui.wording import baseline_name, count, percent, points, span


def baseline_sentence(found: Baseline | None, arm: str = "") -> str:
    """`arm` is the headline's, where the study has arms."""
    if not found:
        return "No answer counts toward the baseline yet."
    interval = (
        "too little data for an interval"
        if found.low is None
        else f"95% interval {span(found.low, found.high)}"
    )
    name = baseline_name(found.simulated) + (f" in the arm “{arm}”" if arm else "")
    return (
        f"{name} so far: {percent(found.accuracy)} ({interval}), from "
        f"{count(found.answers, 'answer')} by {count(found.annotators, 'annotator')} "
        f"on {count(found.items, 'item')}."
    )


def precision_sentence(found: Forecast | None) -> str:
    if not found:
        return ""
    now = "" if found.so_far is None else f"±{points(found.so_far)} points"
    if not found.answers_left:
        return now and f"The precision is {now}."
    if found.when_full is None:
        return "With one annotator or one image, this study has no interval even when full."
    basis = "going by the answers so far" if found.from_pilot else "leaning on the planner's assumptions"
    return (now and f"The precision so far is {now}. ") + (
        f"The remaining {count(found.answers_left, 'answer')} should bring a precision of about "
        f"±{points(found.when_full)} points, {basis}."
    )


@dataclass(frozen=True)
class StudyFigures:
    baseline: str
    precision: str
    contributions: Mapping[str, Contribution]


def study_figures(figures: Figures, people: Collection[str], arm: str = "") -> StudyFigures:
    """With the contributions of these people, by id."""
    theirs = {who: figures.contributions()[who] for who in people}
    baseline = baseline_sentence(figures.report.human, arm)
    return StudyFigures(baseline, precision_sentence(figures.forecast()), theirs)
