"""The baseline, its precision and missing images in a line each, for those who follow a running study."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from seedui.analysis.annotator_status import Contribution
from seedui.analysis.answers import Answers
from seedui.analysis.baseline import Baseline
from seedui.analysis.changes import VersionChange, scorer_changes, version_changes
from seedui.analysis.figures import Figures
from seedui.analysis.forecast import Forecast
from seedui.study.counting import Category
from seedui.study.planning import Outlook, outlook
from seedui.study.planning.designs import Goal
from seedui.study.settings import StudySettings
from seedui.wording import accuracy, baseline_name, count, listed, points, span

_MOST_NAMED = 50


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
    plain = "" if found.weighted else ", as a plain mean"
    return (
        f"{name} so far: {accuracy(found)} ({interval}), from "
        f"{count(found.answers, 'answer')} by {count(found.annotators, 'annotator')} "
        f"on {count(found.items, 'item')}{plain}."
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


def missing_images_sentence(answers: Answers) -> str:
    """Practice and the screening test too, which have categories of their own."""
    rows = answers.of(Category.IMAGE_MISSING) | (answers.column("image_missing") > 0)
    ids = [answers.items[each].question_id for each in sorted(set(answers.item[rows].tolist()))]
    if not ids:
        return ""
    more = [f"{len(ids) - _MOST_NAMED:,} more"] if len(ids) > _MOST_NAMED else []
    return (
        f"An image could not be shown for {count(len(ids), 'item')}: {listed(ids[:_MOST_NAMED] + more)}. "
        "What people gave there does not count, and others get those items. If an image is still broken, "
        "repair its file and start the app again, or the study can't fill."
    )


@dataclass(frozen=True)
class StudyFigures:
    baseline: str
    precision: str
    missing_images: str
    contributions: Mapping[str, Contribution]


def study_figures(figures: Figures, people: Collection[str], arm: str = "") -> StudyFigures:
    """With the contributions of these people, by id."""
    theirs = {who: figures.contributions()[who] for who in people}
    baseline = baseline_sentence(figures.report.human, arm)
    missing_images = missing_images_sentence(figures.answers)
    return StudyFigures(baseline, precision_sentence(figures.forecast()), missing_images, theirs)


def changes_so_far(figures: Figures) -> tuple[list[VersionChange], list[str]]:
    """Of the items, and of their scorers."""
    return version_changes(figures.snapshot), scorer_changes(figures.snapshot)


def outlook_of(figures: Figures, settings: StudySettings, goal: Goal) -> Outlook:
    """With the baseline's answers so far as the pilot."""
    pilot = figures.answers.select(figures.answers.of(Category.HEADLINE))
    return outlook(settings, goal, figures.snapshot.dataset, pilot, figures.snapshot.marks)
