"""What there is to grade: the distinct typed answers, the unread replies and the random sample.

Nothing in a `DistinctAnswer` says who gave it, or whether a person or a model did.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seedui.analysis.answers import Answers
from seedui.items import Item
from seedui.scoring import scorer_of
from seedui.stats.clusters import codes
from seedui.store import Response, derived_id
from seedui.store.marks import Grade, answer_id
from seedui.store.verdicts import sample_draw
from seedui.study.counting import ACCOUNTS, Category

SCORED = (*(each for each, account in ACCOUNTS.items() if account.in_figure), Category.EXCLUDED)
"""The report gives the baseline with excluded people too."""
_MOST_BEYOND = 0.25
"""Of a model's sample, the most that goes to items beyond people's, which are not in the main table."""


@dataclass(frozen=True)
class DistinctAnswer:
    item: Item
    accepted: frozenset[str]
    """The key in force, to show beside it and to give its verdict against."""
    answer_id: str
    text: str
    """The short answer, in its commonest spelling."""
    count: int
    mark: Grade
    is_settled: bool
    """Whether the rule alone is sure of its score."""


def distinct_answers(answers: Answers, rows: np.ndarray | None = None) -> list[DistinctAnswer]:
    """The typed answers in these rows, or in any figure. In order of their ids, which tells nothing."""
    marks, spellings = answers.marks, defaultdict[tuple[str, str], Counter[str]](Counter)
    given = Counter(answers.distinct_of_row[answers.of(*SCORED) if rows is None else rows].tolist())
    for n, count in given.items():
        item, answer = answers.distinct[n]
        if answer is not None and not item.choices:
            short = scorer_of(item).short_answer(item, answer)
            spellings[answer_id(item, answer), item.fingerprint][short] += count
    found = []
    for (id_, at), texts in sorted(spellings.items()):
        # Ties go by the alphabet, since the order of arrival would tell people from models.
        item, text = answers.snapshot.dataset.by_fingerprint[at], min(sorted(texts), key=lambda t: -texts[t])
        mark, is_settled = marks.mark(item, text), marks.settles(item, text)
        found.append(DistinctAnswer(item, marks.accepted(item), id_, text, texts.total(), mark, is_settled))
    return found


def ungraded_answers(answers: Answers) -> list[DistinctAnswer]:
    return distinct_answers(answers, answers.of(*SCORED) & answers.ungraded)


def unread_replies(answers: Answers) -> list[tuple[Item, Response]]:
    """Those in any figure in which the rules found no answer, and that no judge has read."""
    items, readings = answers.snapshot.dataset.by_fingerprint, answers.marks.readings
    return [
        (items[each.fingerprint], each)
        for each in answers.select(answers.of(*SCORED) & ~answers.has_answer)
        if each.status == "unparsed" and each.response_id not in readings
        # A judge would not know the scale of a click.
        if items[each.fingerprint].scorer != "point"
    ]


@dataclass(frozen=True, eq=False)
class SampledRow:
    """One row of the main table. All are places in `Answers`."""

    unsettled: np.ndarray
    beyond: np.ndarray
    """Those of them that are a model's, to items that the baseline lacks. They are drawn from apart."""
    drawn: np.ndarray


def sampled_rows(answers: Answers) -> list[SampledRow]:
    """For each model, arm and cohort, the answers that come first in an order that the seed shuffles.

    So the sample stays a random one as answers and models come and go, and a release gives the same one.
    """
    seed, size = sample_draw(answers.snapshot)
    if not size or answers.snapshot.original_keys:
        return []
    row_names = [
        (each.responder_id,) if each.kind == "model" else (each.details.arm, each.details.cohort)
        for each in answers.responders
    ]
    row_of = codes(row_names)[answers.who]
    in_table = answers.of(Category.HEADLINE, Category.OTHER_ARM, Category.MODEL)
    places = np.flatnonzero(in_table & answers.unsettled)
    asked = np.bincount(answers.item[answers.of(Category.HEADLINE)], minlength=len(answers.items)) > 0
    is_beyond = answers.by_model & ~asked[answers.item]
    found = []
    for row in np.unique(row_of[places]).tolist():
        own, seen, order = places[row_of[places] == row], Counter[int](), []
        for item in answers.item[own].tolist():
            seen[item] += 1
            order.append(derived_id("", seed, answers.items[item].question_id, str(seen[item])))
        shuffled = own[np.argsort(order)]
        within, beyond = shuffled[~is_beyond[shuffled]], shuffled[is_beyond[shuffled]]
        spared = min(len(beyond), int(size * min(_MOST_BEYOND, len(beyond) / len(own))))
        first = within[: size - spared]
        found.append(SampledRow(own, beyond, np.concatenate([first, beyond[: size - len(first)]])))
    return found


@dataclass(frozen=True)
class GradingSample:
    size: int
    """From each row of the main table. 0 where no sample was drawn."""
    answers: Sequence[DistinctAnswer]

    @property
    def open(self) -> list[DistinctAnswer]:
        """Those that the owner has yet to grade."""
        return [each for each in self.answers if each.mark.by != "owner"]


def grading_sample(answers: Answers) -> GradingSample:
    drawn = np.zeros(len(answers.responses), dtype=bool)
    for row in sampled_rows(answers):
        drawn[row.drawn] = True
    return GradingSample(sample_draw(answers.snapshot)[1], distinct_answers(answers, drawn))
