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
from seedui.store.marks import Mark, answer_id
from seedui.store.verdicts import sample_draw
from seedui.study.counting import ACCOUNTS, Category

_SCORED = (*(each for each, account in ACCOUNTS.items() if account.in_figure), Category.EXCLUDED)
"""The report gives the baseline with excluded people too."""


@dataclass(frozen=True)
class DistinctAnswer:
    item: Item
    accepted: frozenset[str]
    """The key in force, to show beside it and to give its verdict against."""
    answer_id: str
    text: str
    """The short answer, in its commonest spelling."""
    count: int
    mark: Mark
    is_settled: bool
    """Whether the rule alone is sure of its score."""


def _scored(answers: Answers) -> np.ndarray:
    dropped = np.array([item.fingerprint in answers.marks.dropped for item in answers.items], dtype=bool)
    return answers.of(*_SCORED) & ~dropped[answers.item]


def distinct_answers(answers: Answers, rows: np.ndarray | None = None) -> list[DistinctAnswer]:
    """The typed answers in these rows, or in any figure. In order of their ids, which tells nothing."""
    marks, spellings = answers.marks, defaultdict[tuple[str, str], Counter[str]](Counter)
    given = Counter(answers.distinct_of_row[_scored(answers) if rows is None else rows].tolist())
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
    unsettled = distinct_answers(answers, _scored(answers) & answers.unsettled)
    return [each for each in unsettled if each.mark.is_ungraded]


def unread_replies(answers: Answers) -> list[tuple[Item, Response]]:
    """Those in any figure in which the rules found no answer, and that no judge has read."""
    items, readings = answers.snapshot.dataset.by_fingerprint, answers.marks.readings
    return [
        (items[each.fingerprint], each)
        for each in answers.select(_scored(answers) & ~answers.has_answer)
        if each.status == "unparsed" and each.response_id not in readings
    ]


@dataclass(frozen=True, eq=False)
class SampledRow:
    """One row of the main table. Both are places in `Answers`."""

    unsettled: np.ndarray
    drawn: np.ndarray


def sampled_rows(answers: Answers) -> list[SampledRow]:
    """For each model, arm and cohort, the answers that come first in an order that the seed shuffles.

    So the sample stays a random one as answers and models come and go, and a release gives the same one.
    """
    seed, size = sample_draw(answers.snapshot)
    if not size:
        return []
    row_names = [
        (each.responder_id,) if each.kind == "model" else (each.details.arm, each.details.cohort)
        for each in answers.responders
    ]
    row_of = codes(row_names)[answers.who]
    in_table = answers.of(Category.HEADLINE, Category.OTHER_ARM, Category.MODEL) & _scored(answers)
    places = np.flatnonzero(in_table & answers.unsettled)
    found = []
    for row in np.unique(row_of[places]).tolist():
        own, seen, order = places[row_of[places] == row], Counter[int](), []
        for item in answers.item[own].tolist():
            seen[item] += 1
            order.append(derived_id("", seed, answers.items[item].question_id, str(seen[item])))
        found.append(SampledRow(own, own[np.argsort(order)[:size]]))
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
