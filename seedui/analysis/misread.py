"""Answers to items that an earlier seedui misread. They are never pooled with answers to the whole items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from seedui.analysis.answers import Answers
from seedui.analysis.baseline import Baseline, Split, baseline
from seedui.analysis.model_scores import ModelRows
from seedui.analysis.roster import Roster
from seedui.study.counting import Category


@dataclass(frozen=True)
class MisreadModel:
    name: str
    accuracy: float
    items: int


@dataclass(frozen=True)
class Misread:
    human: Baseline | None
    models: Sequence[MisreadModel]


def misread(answers: Answers) -> Misread | None:
    snapshot, dataset = answers.snapshot, answers.snapshot.dataset
    # Most records have no such answers, and the source need not be read again.
    if len(answers.responses) == len(snapshot.responses) or not (first := dataset.first_reading):
        return None
    items = tuple(item for item in first if item.fingerprint not in dataset.by_fingerprint)
    earlier = Answers(replace(snapshot, dataset=replace(first, items=items)))
    if not earlier.responses:
        return None
    people = earlier.of(Category.HEADLINE) | earlier.of(Category.INFORMAL) & earlier.plain
    roster, rows, whole = Roster(earlier), ModelRows(earlier), Split.whole(earlier)
    tallies = {who: rows.tallies(who, whole)[0].ours for who in roster.models}
    return Misread(
        baseline(earlier, people, simulated=earlier.simulated),
        [
            MisreadModel(roster.labels[who], tally.accuracy, tally.answered)
            for who, tally in tallies.items()
            if tally.accuracy is not None
        ],
    )
