"""Cohorts and arms: each one's answers, the gaps between them, and how far an arm followed its hints."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from seedui.analysis.answers import NO_ARM, Answers
from seedui.analysis.baseline import Baseline, HumanAnswers, Split
from seedui.analysis.leads import MarkedGap, RawGap, adjusted, against_people
from seedui.analysis.weights import SubsetWeights
from seedui.scoring import scorer_of
from seedui.stats.group_gap import group_difference
from seedui.store import Responder
from seedui.study.counting import Category

NO_COHORT = "(no cohort)"
Rows = Mapping[str, np.ndarray]
"""For each group by name, true for each of its rows."""


@dataclass(frozen=True)
class GroupGap(MarkedGap):
    """The first group minus the second, on the items that both answered. Holm's method covers all pairs."""

    first: str
    second: str
    first_accuracy: float
    second_accuracy: float
    items: int
    verdict: str


def arm_rows(answers: Answers) -> Rows:
    """The headline's arm first. Empty where there are no arms."""
    if answers.arms == [""]:
        return {}
    rows = answers.of(Category.HEADLINE, Category.OTHER_ARM)
    return {name or NO_ARM: rows & (answers.arm == n) for n, name in enumerate(answers.arms)}


def cohort_rows(answers: Answers) -> Rows:
    """The headline's answers, with the study file's cohorts first. Empty where there are no cohorts."""
    listed = [each.name for each in answers.plan.cohorts] if answers.plan else []
    found = headline_rows(answers, lambda each: each.details.cohort or NO_COHORT, listed)
    return {} if set(found) == {NO_COHORT} else found


def headline_rows(answers: Answers, label: Callable[[Responder], str], first: Sequence[str]) -> Rows:
    """The headline's answers by their person's label: those in `first`, and then the others by name."""
    rows = answers.of(Category.HEADLINE)
    names = [*first, *sorted({label(each) for each in answers.among(rows)} - set(first))]
    place = {name: n for n, name in enumerate(names)}
    group = np.array([place.get(label(each), -1) for each in answers.responders], dtype=int)[answers.who]
    return {name: rows & (group == n) for name, n in place.items()}


def group_gaps(answers: Answers, groups: Rows) -> list[GroupGap]:
    """Every two groups that share an item."""
    own = {name: np.flatnonzero(rows) for name, rows in groups.items()}
    columns = answers.who, answers.item, answers.cluster
    weigh, found, gaps = SubsetWeights.of(answers), [], []
    for first, second in combinations(own, 2):
        rows = np.concatenate([own[first], own[second]])
        is_second = np.arange(len(rows)) >= len(own[first])
        who, item, image = (column[rows] for column in columns)
        compare = partial(
            group_difference, second=is_second, annotator=who, item=item, image=image, weigh=weigh
        )
        earned = answers.earned[rows]
        if each := compare(earned.score):
            difference = RawGap(each.gap, each.items, each.one_image)
            shared = np.isin(item, item[is_second]) & np.isin(item, item[~is_second])
            if ungraded := int(earned.open[shared].sum()):
                least, most = (compare(earned.score + earned.open * side) for side in (is_second, ~is_second))
                assert least and most
                difference = difference.left_open(least.gap, most.gap, ungraded)
            found.append((first, second, each))
            gaps.append(difference)
    return [
        GroupGap(
            **difference.fields,
            first=first,
            second=second,
            first_accuracy=each.accuracies[0],
            second_accuracy=each.accuracies[1],
            items=each.items,
            verdict=against_people(f"“{first}”", f"“{second}”", difference, min(each.annotators)),
        )
        for (first, second, each), difference in zip(found, adjusted(gaps), strict=True)
    ]


@dataclass(frozen=True)
class Following:
    """Each `accuracy` here is the share of answers that were the hint's."""

    with_hint: Baseline | None
    without_hint: Baseline | None
    """In the headline's arm, on the same items."""


@dataclass(frozen=True)
class HintUse:
    when_right: Following
    when_wrong: Following


def hint_use(answers: Answers, rows: np.ndarray) -> HintUse | None:
    """None where none of these rows had a hint."""
    hints = {each.fingerprint: each.shown_hint for each in answers.select(rows) if each.shown_hint}
    if not hints:
        return None
    unhinted = answers.of(Category.HEADLINE) & ~rows
    shown, same, right = np.zeros((3, len(rows)), dtype=bool)
    for n in np.flatnonzero(rows | unhinted).tolist():
        response, item = answers.responses[n], answers.items[answers.item[n]]
        if hint := response.shown_hint if rows[n] else hints.get(item.fingerprint):
            vote, answer = scorer_of(item).canonical, response.answer
            mark = answers.marks.mark(item, hint)
            shown[n], right[n] = not mark.is_ungraded, mark.is_right
            same[n] = answer is not None and vote(item, answer) == vote(item, hint)

    def share(used: np.ndarray) -> Baseline | None:
        if not used.any():
            return None
        people = HumanAnswers(answers, used, Split.whole(answers))
        return people.baselines(simulated=answers.simulated, values=same[used].astype(float))[0]

    return HintUse(
        *(Following(share(rows & each), share(unhinted & each)) for each in (right, shown & ~right))
    )
