"""How wide a running study's interval is, and how wide it should be once the study is full."""

from dataclasses import dataclass

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.baseline import HumanAnswers, Split
from seedui.stats import planning
from seedui.store.events import StudyStateEvent
from seedui.study.counting import Category
from seedui.study.planning import is_pilot


@dataclass(frozen=True)
class Forecast:
    """Half-widths, as shares from 0 to 1. Each is None where there is no interval."""

    so_far: float | None
    when_full: float | None
    answers_left: int
    from_pilot: bool


def forecast(answers: Answers) -> Forecast | None:
    """Of the headline: the first arm, with all its cohorts. None where no study was run on this record."""
    study, settings = answers.snapshot.study, answers.plan
    if not (study and settings and answers.local_study):
        return None
    wanted = answers.wanted(settings)
    rows = answers.of(Category.HEADLINE)
    who, item, image = answers.who[rows], answers.item[rows], answers.cluster[rows]
    # A script's answers fill places too, though the headline leaves them out.
    filled = rows | (answers.of(Category.SIMULATED) & answers.in_study & (answers.arm == 0))
    states = [
        each.state for each in answers.snapshot.events_of(StudyStateEvent) if each.subject == study.subject
    ]
    left = 0 if states[-1:] == ["closed"] else max(0, int(wanted.sum() - filled.sum()))

    # Without the width that ungraded answers add, which more answers would not narrow.
    crowd = HumanAnswers(answers, rows, Split.overall(answers))
    (found,) = crowd.baselines(simulated=answers.simulated, values=answers.score[rows])
    so_far = None if not found or found.low is None or found.high is None else (found.high - found.low) / 2
    if not left:
        return Forecast(so_far, so_far, 0, is_pilot(who))

    workloads = _final_workloads(
        np.bincount(who), left, min(settings.items_per_annotator, int(answers.sampled.sum()))
    )
    finished = planning.Design.of(workloads, wanted, np.bincount(answers.item_cluster, wanted))
    if min(finished.annotators.item(), finished.images.item()) <= 1:
        return Forecast(so_far, None, left, from_pilot=False)
    spread = planning.assumed_spread()
    if so_far is None:
        return Forecast(None, planning.half_width(spread, finished).item(), left, from_pilot=False)
    if from_pilot := is_pilot(who):
        spread = planning.pilot_spread(answers.score[rows], who, item, image)
    design = planning.Design.of(np.bincount(who), np.bincount(item), np.bincount(image))
    return Forecast(so_far, planning.final_half_width(spread, design, so_far, finished), left, from_pilot)


def _final_workloads(given: np.ndarray, left: int, quota: int) -> np.ndarray:
    """Those who have begun finish, the furthest on first, and newcomers give the answers still left."""
    begun = np.sort(given[given > 0])[::-1]
    room = np.concatenate([np.maximum(0, quota - begun), np.full(left // quota + 1, quota)])
    added = np.diff(np.minimum(np.cumsum(room), left), prepend=0)
    return added + np.pad(begun, (0, len(room) - len(begun)))
