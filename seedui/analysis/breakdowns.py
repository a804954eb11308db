"""Every row of the main table, for each value of a column: a subset, a difficulty, a skill or a cohort."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from seedui.analysis import groups, protocol
from seedui.analysis.answers import Answers
from seedui.analysis.baseline import LEVEL, Baseline, Split
from seedui.analysis.comparison import Comparison, ModelScore, Part
from seedui.analysis.people import ENOUGH_ANSWERS, Quartiles
from seedui.errors import SeeduiError
from seedui.items.grouping import BLANK, OWN_COLUMNS, ItemGroups, grouping, metadata_columns
from seedui.stats.significance import holm
from seedui.study.counting import Category


@dataclass(frozen=True)
class BreakdownPart(Part):
    spread: Quartiles | None
    """Of the accuracies of the annotators who gave enough answers here."""
    cohorts: Mapping[str, Baseline | None]
    arms: Mapping[str, Baseline | None]
    overlaps: bool = False
    """Whether the column lists several values for some item, which then counts under each."""
    of_people: bool = False
    """Whether the part is some of the people, not some of the items."""


Breakdown = Mapping[str, BreakdownPart]


def columns(answers: Answers) -> list[str]:
    """What can be broken down by: the items' columns, then `cohort` and the background questions."""
    cohort = ["cohort"] if groups.cohort_rows(answers) else []
    return list(dict.fromkeys([*_of_items(answers), *cohort, *_asked(answers)]))


def column_named(answers: Answers, name: str) -> str:
    """The one that someone means by this, whatever its case."""
    known = columns(answers)
    if not (alike := [each for each in known if each.strip().casefold() == name.strip().casefold()]):
        dataset = answers.snapshot.dataset.name
        raise SeeduiError(f'{dataset} has no column "{name}" to break down by. It has: {", ".join(known)}.')
    return min(alike, key=lambda each: (each not in _of_items(answers), each != name))


def _of_items(answers: Answers) -> list[str]:
    return [*OWN_COLUMNS, *metadata_columns(answers.snapshot.dataset)]


def _asked(answers: Answers) -> dict[str, Sequence[str]]:
    """Each question's choices. An answer in free text may identify someone."""
    background = answers.plan.background if answers.plan else []
    return {each.question: each.choices for each in background if each.choices}


class Breakdowns:
    def __init__(self, answers: Answers, comparison: Comparison) -> None:
        self._answers, self._comparison = answers, comparison
        self._headline = answers.of(Category.HEADLINE)
        self._cohorts, self._arms = groups.cohort_rows(answers), groups.arm_rows(answers)

    def by(self, column: str) -> Breakdown:
        if column not in _of_items(self._answers):
            return {
                label: self._of_people(rows) for label, rows in self._people(column).items() if rows.any()
            }
        found = grouping(self._answers.snapshot.dataset, column)
        layers = {name: part for layer in _layers(found) for name, part in self._parts(layer).items()}
        parts = {value: layers[value] for value in found.values}
        return _adjusted_together(parts) if found.overlaps else parts

    def _people(self, column: str) -> groups.Rows:
        if not (choices := _asked(self._answers).get(column)):
            return self._cohorts
        given = protocol.background_answers(self._answers.snapshot)
        return groups.headline_rows(
            self._answers, lambda each: given.get(each.responder_id, {}).get(column) or BLANK, choices
        )

    def _of_people(self, rows: np.ndarray) -> BreakdownPart:
        (spread,) = self._spreads(rows, Split.whole(self._answers))
        whole = self._comparison.of_people(rows).whole()
        return BreakdownPart(**vars(whole), spread=spread, cohorts={}, arms={}, of_people=True)

    def _parts(self, items: Split) -> dict[str, BreakdownPart]:
        """Items in a part with no name are left out, so that no test is spent on them."""
        inside = np.array(list(map(bool, items.names)))[items.part][self._answers.item]

        def parts(rows: np.ndarray) -> dict[str, Part]:
            return self._comparison.of_people(rows & inside).parts(items)

        cohorts, arms = (
            {name: parts(rows) for name, rows in each.items()} for each in (self._cohorts, self._arms)
        )
        found = zip(parts(self._headline).items(), self._spreads(self._headline, items), strict=True)
        return {
            value: BreakdownPart(
                **vars(part),
                spread=spread,
                cohorts={name: each[value].human for name, each in cohorts.items()},
                arms={name: each[value].human for name, each in arms.items()},
            )
            for (value, part), spread in found
        }

    def _spreads(self, rows: np.ndarray, items: Split) -> list[Quartiles | None]:
        answers, size = self._answers, len(items.names)
        everyone = len(answers.responders)
        cell = items.part[answers.item[rows]] * everyone + answers.who[rows]
        given, earned = (
            np.bincount(cell, each, size * everyone).reshape(size, everyone)
            for each in (None, answers.score[rows])
        )
        return [
            Quartiles.of(earned[n, enough] / given[n, enough]) if enough.sum() > 1 else None
            for n, enough in enumerate(given >= ENOUGH_ANSWERS)
        ]


def _layers(found: ItemGroups) -> Iterator[Split]:
    """Splits that between them have each value once, and in none of which two values share an item."""
    items: dict[str, list[int]] = {value: [] for value in found.values}
    for n, values in enumerate(found.of_item):
        for value in values:
            items[value].append(n)
    while items:
        names, part = [""], np.zeros(len(found.of_item), dtype=np.int64)
        for value in list(items):
            if not part[items[value]].any():
                part[items.pop(value)] = len(names)
                names.append(value)
        yield Split(tuple(names), part)


def _adjusted_together(parts: Breakdown) -> Breakdown:
    """Holm's adjustment over the tests of all the layers. It only raises a p-value, so it adds no lead."""
    gaps = [model.vs_human for part in parts.values() for model in part.models]
    adjusted = iter(holm([gap.p_unadjusted if gap else None for gap in gaps]))

    def again(models: Sequence[ModelScore]) -> Iterator[ModelScore]:
        for model in models:
            gap, p_value = model.vs_human, next(adjusted)
            if gap and gap.lead and p_value is not None and p_value >= LEVEL:
                gap = replace(
                    gap, lead=0, verdict="No clear difference, once the number of comparisons is allowed for."
                )
            yield replace(model, vs_human=gap and replace(gap, p_value=p_value))

    return {
        name: replace(part, models=list(again(part.models)), overlaps=True) for name, part in parts.items()
    }
