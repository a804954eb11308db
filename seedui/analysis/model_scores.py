"""Which of a model's responses count, and its accuracy by seedui's reading and by a harness's own rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.baseline import Score, Split, Tally, weighted_scores
from seedui.analysis.earned import Earned
from seedui.analysis.model_checks import Circular, Repeats, VariantRuns
from seedui.analysis.weights import SubsetWeights, weighing
from seedui.items import Dataset, Item
from seedui.models.outcomes import changes_in_words
from seedui.scoring import is_right
from seedui.stats.clusters import Clusters
from seedui.store import Responder, Response, Snapshot
from seedui.store.events import AdjustmentEvent, Event
from seedui.study.counting import Category
from seedui.wording import HOW_TO_GRADE, accuracy, lower_bound_note, percent


@dataclass(frozen=True)
class ModelTally:
    ours: Tally
    """By seedui's reading of the replies."""
    unparsed: int
    failed: int
    """Items whose every call failed. They are not in the accuracy."""
    harness: Tally
    """By a harness's own verdicts, which may count a failed call as wrong."""


class ModelRows:
    """At most one row for each model and item: its answer, else a failed call."""

    def __init__(self, answers: Answers) -> None:
        rows = answers.of(Category.MODEL, Category.VARIANT, Category.ERROR) & answers.by_model
        rows &= answers.kept[answers.item]
        self._items, self._rows, self._earned = len(answers.items), np.flatnonzero(rows), answers.earned
        self._who, self._item = answers.who[rows], answers.item[rows]
        self._answered = ~answers.of(Category.ERROR)[rows]
        self._score, self._ungraded = answers.score[rows] * self._answered, answers.ungraded[rows]
        self._unparsed = self._answered & ~answers.has_answer[rows]
        self._verdict = np.array([each.harness_correct for each in answers.select(rows)], dtype=float)
        # A verdict is stored as right or wrong, so a mean of them is not the harness's score on such items.
        self._verdict[answers.fractional[self._item]] = np.nan

    def places(self, who: int) -> np.ndarray:
        """For each item, the row of `Answers` that has this model's answer, or -1."""
        own, found = (self._who == who) & self._answered, np.full(self._items, -1)
        found[self._item[own]] = self._rows[own]
        return found

    def by_item(self, who: int) -> tuple[np.ndarray, Earned]:
        """Whether this model answered each item, and its score there."""
        places = self.places(who)
        return places >= 0, self._earned.at(places)

    def tallies(self, who: int, split: Split) -> list[ModelTally]:
        """This model's, for each part."""
        own = self._who == who
        part, size = split.part[self._item[own]], len(split.names)
        answered, score, verdict = self._answered[own], self._score[own], self._verdict[own]
        kinds = score == 1, answered, self._ungraded[own], self._unparsed[own], ~answered
        counts = (
            np.bincount(part[rows], minlength=size).tolist() for rows in (*kinds, verdict == 1, verdict >= 0)
        )
        return [
            ModelTally(Tally(right, given, total, ungraded), unread, failed, Tally(passed, judged, passed))
            for total, right, given, ungraded, unread, failed, passed, judged in zip(
                np.bincount(part, score, size).tolist(), *counts, strict=True
            )
        ]


def tally_alone(
    dataset: Dataset, model: Responder, responses: Sequence[Response], marks: Sequence[Event] = ()
) -> ModelTally:
    """A model's tally on just these responses, whether or not they are stored."""
    answers = Answers(Snapshot(dataset, 0, {model.responder_id: model}, responses, marks))
    return ModelRows(answers).tallies(0, Split.whole(answers))[0]


@dataclass(frozen=True)
class HarnessScore:
    responder: Responder
    changes: Sequence[str]
    overall: ModelTally
    subsets: Mapping[str, ModelTally]
    differing: Sequence[tuple[Item, Response]]
    """Where the harness read another letter, or scored the answer otherwise."""
    circular: Circular | None
    repeats: Repeats | None
    reported: Score
    """As the report has it. The tallies are plain means, as a harness's score is."""
    average_over: str = ""

    @property
    def harness(self) -> str:
        return str(self.responder.details.harness or "harness")

    @property
    def is_overall(self) -> bool:
        """Whether the plain mean is the report's Overall too, as it is once a run is whole."""
        return self.reported.weighted and percent(self.reported.accuracy) == percent(
            self.overall.ours.accuracy
        )

    @property
    def sentences(self) -> list[str]:
        found = [each.sentence for each in (self.circular, self.repeats) if each]
        if self.reported.weighted and not self.is_overall:
            overall = accuracy(self.reported)
            found.insert(0, f"Overall, which weighs {weighing(self.average_over)}: {overall}.")
        if ungraded := self.overall.ours.ungraded:
            found.append(f"{lower_bound_note(ungraded)} {HOW_TO_GRADE}")
        return found


def model_scores(answers: Answers) -> dict[str, HarnessScore]:
    """By responder id, for each model with a response."""
    snapshot, asked = answers.snapshot, answers.snapshot.dataset.by_fingerprint
    models = {who: each for who, each in snapshot.responders.items() if each.kind == "model"}
    rows, whole, variants = ModelRows(answers), Split.whole(answers), VariantRuns(answers)
    subsets = Split.of([item.subset for item in answers.items])
    place = {each.responder_id: n for n, each in enumerate(answers.responders)}
    clusters, weights = Clusters(answers.item_cluster), SubsetWeights.of(answers)
    adjustments = snapshot.events_of(AdjustmentEvent)

    def score(who: str) -> HarnessScore:
        by_subset = zip(subsets.names, rows.tallies(place[who], subsets), strict=True)
        given = answers.by_item(who)
        answered, earned = rows.by_item(place[who])
        return HarnessScore(
            models[who],
            changes_in_words(adjustments, who),
            rows.tallies(place[who], whole)[0],
            {name: tally for name, tally in by_subset if tally.ours.answered or tally.failed},
            [(item, given[at]) for at, item in asked.items() if at in given and _differs(item, given[at])],
            variants.circular(place[who]),
            variants.repeats(place[who]),
            weighted_scores(clusters, earned, weights.of_items(answered))[0],
            snapshot.dataset.average_over,
        )

    return {who: score(who) for who, each in models.items() if each.is_listed_model and who in place}


def _differs(item: Item, response: Response) -> bool:
    if response.harness_correct is None:
        return False
    is_correct = is_right(item, response.answer)
    misread = item.is_single_choice and (response.harness_choice or None) != response.choice
    return misread or response.harness_correct != is_correct
