"""How many annotators a study needs and what they will cost, in words, with what that rests on."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from seedui.items import Dataset
from seedui.stats import planning
from seedui.stats.clusters import codes
from seedui.store import Response
from seedui.store.marks import ORIGINAL_KEYS, Marks
from seedui.study.planning.designs import (
    BENCHMARK,
    FULL_ANSWERS,
    START_MINUTES,
    Goal,
    Option,
    PlannedItems,
    search,
)
from seedui.study.settings import StudySettings
from seedui.wording import NOTHING, count, listed, points

SECONDS = 30.0
PILOT_ANSWERS, PILOT_ANSWERS_EACH = 100, 20

_BREAK_SECONDS = 300


@dataclass(frozen=True)
class Plan:
    aim: str
    options: Sequence[Option]
    best: Option
    full: Option | None
    """Where `best` gives up agreement or the audit, the best option that keeps them."""
    trade_off: str
    from_pilot: bool
    assumptions: Sequence[str]

    @property
    def advice(self) -> str:
        return f"{self.aim}, recruit {_described(self.best)}."

    @property
    def settings(self) -> dict[str, str]:
        """Lines of study.toml, under their headings."""
        full = {"Or, to keep agreement and the audit": self.full.settings} if self.full else {}
        return {"In study.toml": self.best.settings} | full

    @property
    def table(self) -> list[dict[str, str]]:
        return [
            {
                "annotators": str(option.annotators)
                + (f" + {option.follow_up_annotators}" if option.follow_up_annotators else ""),
                "items each": str(option.items_per_annotator),
                "items × answers": f"{option.items} × {option.answers_per_item}",
                "precision": f"±{points(option.half_width)}",
                "gap found": points(option.detectable_gap) if option.detectable_gap else NOTHING,
                "minutes each": f"{option.minutes_each:,.0f}",
                "hours": f"{option.hours:,.1f}",
                "cost": f"{option.cost:,.0f}",
            }
            for option in self.options
        ]


def is_pilot(annotators: np.ndarray) -> bool:
    """Whether answers by these people, a whole number each, are enough to plan from."""
    return bool(np.minimum(np.bincount(annotators), PILOT_ANSWERS_EACH).sum() >= PILOT_ANSWERS)


class _Basis(NamedTuple):
    pool: PlannedItems
    spread: planning.Spread
    answers: list[Response]
    """The pilot's. Empty where there are too few to plan from."""


def _basis(dataset: Dataset | None, pilot: Iterable[Response], marks: Marks) -> _Basis:
    if dataset is None or dataset.fallback_reason:
        return _Basis(BENCHMARK, planning.assumed_spread(), [])
    pool, answers = PlannedItems.of(dataset), list(pilot)
    who = codes(answer.responder_id for answer in answers)
    if not is_pilot(who):
        return _Basis(pool, planning.assumed_spread(), [])
    items = [dataset.by_fingerprint[answer.fingerprint] for answer in answers]
    spread = planning.pilot_spread(
        [marks.of(item, answer).score for answer, item in zip(answers, items, strict=True)],
        who,
        codes(item.fingerprint for item in items),
        codes(dataset.clusters[item.fingerprint] for item in items),
    )
    return _Basis(pool, spread, answers)


@dataclass(frozen=True)
class Outlook:
    """What given settings would take and give, by the planner's own sums."""

    annotators: int
    minutes_each: int
    """Of the longest task."""
    hours: float
    cost: float
    half_width: float | None
    """Of the headline, as a share. None with one annotator or one image."""


def outlook(
    settings: StudySettings,
    goal: Goal,
    dataset: Dataset,
    pilot: Iterable[Response] = (),
    marks: Marks = ORIGINAL_KEYS,
) -> Outlook:
    """Over all cohorts and arms. `goal` gives the pay and the pace."""
    pool, spread, pilots = _basis(dataset, pilot, marks)
    seconds, arms = _pace(goal, pilots)[0], max(1, len(settings.arms))
    size = min(settings.items or pool.items, pool.items)

    def items_for(answers: Callable[[str], int]) -> int:
        return max(1, round(size * sum(bool(answers(item.subset)) for item in dataset) / len(dataset)))

    people, answers, longest, hours = 0, 0, 0, 0.0
    for name, per_item in settings.cohort_counts.items():
        items = items_for(settings.cohort(name).answers)
        each = min(settings.items_per_annotator, items)
        needed = max(per_item, math.ceil(items * per_item / each))
        hours += arms * goal.paid_hours(needed, each, items * per_item, seconds)
        people, answers, longest = people + needed, answers + items * per_item, max(longest, each)
    followers = math.ceil(settings.follow_up_answers / longest)
    hours += goal.paid_hours(followers, longest, settings.follow_up_answers, seconds)
    design = pool.design(people, items_for(cache(settings.answers_wanted)), answers)
    has_interval = min(people, design.images.item()) > 1
    return Outlook(
        annotators=arms * people + followers,
        minutes_each=round(START_MINUTES + longest * seconds / 60),
        hours=hours,
        cost=goal.cost_of(hours),
        half_width=planning.half_width(spread, design).item() if has_interval else None,
    )


def plan_study(
    goal: Goal,
    dataset: Dataset | None = None,
    pilot: Iterable[Response] = (),
    marks: Marks = ORIGINAL_KEYS,
    *,
    simulated: bool = False,
) -> Plan:
    """`pilot` is people's counted answers to `dataset`. With no dataset, the plan is for the benchmark."""
    pool, spread, answers = _basis(dataset, pilot, marks)
    from_pilot, who = bool(answers), {answer.responder_id for answer in answers}
    seconds, pace = _pace(goal, answers)
    found = search(goal, spread, pool, seconds)

    basis = (
        f"Accuracy ({spread.mean:.0%}) and how it varies come from the pilot: {len(answers):,} "
        f"{'simulated ' if simulated else ''}answers by {len(who)} people. "
        "Where those say little, the plan "
        "leans on its usual assumptions. A small pilot can mislead, so plan again as answers come in."
        if from_pilot
        else _usual_basis(found.best, pool)
    )
    assumptions = (
        basis,
        f"The dataset, {pool.name}, has {pool.items:,} items, and {pool.per_image:.1f} questions an image.",
        "Precision is the expected half-width of the 95% interval, in points; one study's may be wider or "
        f"narrower. The gap is found with {planning.POWER:.0%} power, with {count(goal.models, 'model')} "
        "tested, for a model that finds the same items hard as people do.",
        f"An item takes {seconds:.0f} seconds ({pace}), and starting takes {START_MINUTES} minutes. "
        + _paid_for(goal, found.best),
    )
    trade_off = _trade_off(goal, found.best, found.full)
    return Plan(
        _aim(goal, found.precision), found.options, found.best, found.full, trade_off, from_pilot, assumptions
    )


def _pace(goal: Goal, answers: Sequence[Response]) -> tuple[float, str]:
    if goal.seconds:
        return goal.seconds, "as given"
    times = [min(answer.seconds, _BREAK_SECONDS) for answer in answers if answer.seconds]
    return (fmean(times), "the pilot's mean") if len(times) >= PILOT_ANSWERS_EACH else (SECONDS, "assumed")


def _aim(goal: Goal, precision: float | None) -> str:
    if goal.spends_budget:
        return f"To get the best precision that {goal.budget:,.10g} buys"
    aims = [f"know people's accuracy to ±{precision:g} points"] if precision else []
    aims += [f"detect a gap of {goal.gap:g} points"] if goal.gap else []
    return f"To {listed(aims)}"


def _described(option: Option) -> str:
    more = option.follow_up_annotators
    return (
        f"{option.annotators:,} annotators for {count(option.items_per_annotator, 'item')} each"
        + (f", and {more:,} more for the follow-up answers" if more else "")
        + f": ±{points(option.half_width)} points for {option.hours:,.1f} hours in all, "
        f"at a cost of {option.cost:,.0f}"
    )


def _trade_off(goal: Goal, best: Option, full: Option | None) -> str:
    if best.answers_per_item >= FULL_ANSWERS:
        return ""
    loss = (
        "With one answer an item, agreement between people can't be measured, and the key audit can't tell "
        "one person's slip from a wrong key."
        if best.answers_per_item == 1
        else "With two answers an item, agreement can be measured, but the key audit has no majority where "
        "the two differ."
    )
    if not full:
        return f"{loss} No study with {FULL_ANSWERS} answers an item fits what you asked for."
    return (
        f"{loss} The {'most precise' if goal.spends_budget else 'cheapest'} study that keeps both has "
        f"{full.answers_per_item} answers an item, from {_described(full)}."
    )


def _usual_basis(best: Option, pool: PlannedItems) -> str:
    measured = planning.MEASURED.values()
    design = pool.design(best.annotators, best.items, best.items * best.answers_per_item)
    widths = sorted(planning.half_width(planning.assumed_spread(each), design).item() for each in measured)

    def usual(field: str, form: str) -> str:
        values = [getattr(each, field) for each in measured]
        return f"{getattr(planning.USUAL, field):{form}} ({min(values):{form}} to {max(values):{form}})"

    return (
        "Assumed, from the mean and range of two sets of real answers to chart questions, collected by the "
        f"Cognitive Tools Lab: people are right {usual('accuracy', '.0%')} of the time, and their log-odds "
        f"vary with SD {usual('person_sd', '.2f')} by person, {usual('image_sd', '.2f')} by image and "
        f"{usual('question_sd', '.2f')} by question. Either set alone puts this plan at ±{points(widths[0])} "
        f"to ±{points(widths[-1])}, and your people and items may differ more. A pilot replaces this "
        f"once it has {PILOT_ANSWERS} counted answers, taking at most {PILOT_ANSWERS_EACH} from each person."
    )


def _paid_for(goal: Goal, best: Option) -> str:
    sentences = [f"The wage is {goal.wage:,.10g} an hour."]
    if goal.fee:
        sentences.append(f"The cost includes a fee of {100 * goal.fee:g}% of the pay ({best.fees:,.0f}).")
    if goal.dropout:
        sentences.append(
            f"Of those who start, {100 * goal.dropout:g}% (about {best.dropouts:,.0f}) leave half way, are "
            "paid for their time and are replaced."
        )
    if goal.follow_up_answers:
        sentences.append(
            f"The cost includes {count(goal.follow_up_answers, 'follow-up answer')} for the key audit, "
            "with no gain in precision."
        )
    extras = ["exclusions", "taxes", *([] if goal.fee else ["a platform's fees"])]
    return " ".join([*sentences, f"{listed(extras).capitalize()} come on top."])
