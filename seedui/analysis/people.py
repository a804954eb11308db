"""The people behind the headline: each one's score, their agreement, their pace and their conditions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.baseline import Baseline, HumanAnswers, Score, Split, baseline, scores, weighted_scores
from seedui.analysis.majority import LEAST_VOTES, majority
from seedui.analysis.model_help import HelpSigns, ModelMatch
from seedui.analysis.roster import Roster
from seedui.analysis.weights import SubsetWeights
from seedui.stats.agreement import krippendorff_alpha
from seedui.stats.clusters import Clusters
from seedui.stats.weights import Weights
from seedui.study.counting import Category

SMALL_WIDTH = 500
"""A screen narrower than this, in CSS pixels, is small. Phones give about 360."""
ENOUGH_ANSWERS = 10
"""A person's accuracy joins the spread from this many answers."""
_STEPS = 16

_GROUPS = {
    Category.HEADLINE: "headline",
    Category.OTHER_ARM: "other arm",
    Category.INFORMAL: "informal",
    Category.SIMULATED: "simulated",
    Category.EXCLUDED: "excluded",
    Category.EXCLUDED_OTHER: "excluded",
}


@dataclass(frozen=True)
class Annotator(Score):
    name: str
    responder_id: str
    group: str
    """`headline`, `other arm`, `informal`, `simulated` or `excluded`."""
    cohort: str
    arm: str
    median_seconds: float | None
    subsets: Mapping[str, Score]
    model_match: ModelMatch | None
    page_signs: Mapping[str, int] | None

    @property
    def signs(self) -> HelpSigns:
        return HelpSigns(self.model_match, self.page_signs)


@dataclass(frozen=True)
class Quartiles:
    count: int
    least: float
    lower: float
    median: float
    upper: float
    most: float

    @classmethod
    def of(cls, values: np.ndarray) -> "Quartiles | None":
        values = values[np.isfinite(values)]
        return (
            cls(len(values), *np.percentile(values, [0, 25, 50, 75, 100]).tolist()) if len(values) else None
        )


@dataclass(frozen=True)
class Agreement:
    """On the items with two answers or more."""

    alpha: float | None
    items: int
    majority_vote: Score | None


@dataclass(frozen=True)
class Conditions:
    """The headline's answers under each condition. People choose theirs, so a difference shows no cause."""

    instant_feedback: Baseline | None
    small_screen: Baseline | None
    large_screen: Baseline | None
    unsure: Baseline | None
    not_unsure: Baseline | None
    """None where no answer is marked unsure."""
    feedback_unknown: int


@dataclass(frozen=True)
class RunningAccuracy:
    """The headline as it stood after so many answers."""

    answers: int
    accuracy: float
    low: float | None
    high: float | None


def annotators(
    answers: Answers, roster: Roster, subsets: Split, signs: Sequence[HelpSigns]
) -> list[Annotator]:
    rows = answers.personal
    who, cluster, earned = answers.who[rows], answers.cluster[rows], answers.earned[rows]
    everyone, size = len(answers.responders), len(subsets.names)
    overall = scores(Clusters(cluster, None, who, everyone), earned)
    parts = scores(
        Clusters(cluster, None, who * size + subsets.part[answers.item[rows]], everyone * size), earned
    )
    standing = np.zeros(everyone, dtype=int)
    standing[who] = answers.category[rows]
    pace = _medians(who, answers.column("seconds", rows), everyone)
    return [
        Annotator(
            **vars(overall[n]),
            **vars(signs[n]),
            name=roster.labels[n],
            responder_id=answers.responders[n].responder_id,
            group=_GROUPS[Category(standing[n])],
            cohort=answers.responders[n].details.cohort,
            arm=answers.responders[n].details.arm,
            median_seconds=pace[n],
            subsets=dict(zip(subsets.names, parts[n * size : (n + 1) * size], strict=True)),
        )
        for n in roster.people
        if overall[n].items
    ]


def _medians(who: np.ndarray, values: np.ndarray, size: int) -> list[float | None]:
    known = np.isfinite(values)
    who, values = who[known], values[known]
    values = values[np.lexsort((values, who))]
    counts = np.bincount(who, minlength=size)
    return [
        float(values[end - 1 - n // 2] + values[end - n + n // 2]) / 2 if n else None
        for n, end in zip(counts.tolist(), counts.cumsum().tolist(), strict=True)
    ]


def spread(everyone: Sequence[Annotator]) -> Quartiles | None:
    shares = [each.accuracy for each in everyone if each.group == "headline" and each.items >= ENOUGH_ANSWERS]
    return Quartiles.of(np.array(shares)) if len(shares) > 1 else None


def agreement(answers: Answers) -> Agreement:
    rows = answers.of(Category.HEADLINE) & answers.has_answer
    found = majority(answers, rows)
    if not (voted := found.votes >= LEAST_VOTES).any():
        return Agreement(None, 0, None)
    # No two clicks are alike, however well people agree.
    rows &= (voted & [each.scorer != "point" for each in answers.items])[answers.item]
    item, weights = answers.item[rows], SubsetWeights.of(answers).of_items(voted)
    typed = np.array([not each.is_single_choice for each in answers.items])[item]
    (score,) = weighted_scores(Clusters(answers.item_cluster), found.earned, weights)
    return Agreement(krippendorff_alpha(item, answers.vote[rows], kinds=typed), score.items, score)


def _screens(answers: Answers, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which answers came from a small screen, and which from a large one. Some can't be told.

    Where the screen's width is not on record, a narrow image shows a small screen only if it was shrunk:
    that is, if someone else saw it wider.
    """
    screen, shown = answers.column("screen_width", rows), answers.column("shown_width", rows)
    widest = np.zeros(len(answers.items))
    np.fmax.at(widest, answers.item, answers.column("shown_width"))
    shrunk = (shown > 0) & (shown < np.minimum(SMALL_WIDTH, widest[answers.item[rows]]))
    unknown = np.isnan(screen)
    return np.where(unknown, shrunk, screen < SMALL_WIDTH), np.where(unknown, shown, screen) >= SMALL_WIDTH


def conditions(answers: Answers, crowd: HumanAnswers) -> Conditions:
    feedback = np.array([response.feedback for response in answers.select(crowd.rows)], dtype=object)
    small, large = _screens(answers, crowd.rows)
    unsure = answers.column("unsure", crowd.rows) == 1

    def under(used: np.ndarray) -> Baseline | None:
        if not used.any():
            return None
        plain = Weights(used, by_share=False)
        return crowd.baselines(simulated=answers.simulated, weights=plain)[0]

    return Conditions(
        instant_feedback=under(feedback == "instant"),
        small_screen=under(small),
        large_screen=under(large),
        unsure=under(unsure),
        not_unsure=under(~unsure) if unsure.any() else None,
        feedback_unknown=int((feedback == "").sum()),
    )


def by_confidence(answers: Answers, rows: np.ndarray) -> dict[int, Baseline]:
    """Accuracy at each level of confidence that these rows have."""
    if all(each.confidence is None for each in answers.responses):
        return {}
    given = answers.column("confidence")
    plain = Split.whole(answers)
    found = {
        n: baseline(answers, rows & (given == n), simulated=answers.simulated, split=plain)
        for n in range(1, 6)
    }
    return {level: each for level, each in found.items() if each}


def narrowing(answers: Answers, crowd: HumanAnswers) -> list[RunningAccuracy]:
    order = np.arange(len(crowd.item))
    steps = []
    for size in sorted({-(-len(order) * n // _STEPS) for n in range(1, _STEPS + 1)}):
        (found,) = scores(crowd.two_way, crowd.earned, crowd.weights(order < size).values)
        if found.accuracy is not None:
            steps.append(RunningAccuracy(size, found.accuracy, found.low, found.high))
    return steps
