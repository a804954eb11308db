"""What the owner's random sample says of the grading: the judge's agreement, and each figure as corrected."""

from dataclasses import dataclass

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.baseline import Checked
from seedui.analysis.grading import sampled_rows
from seedui.analysis.leads import CheckedGap
from seedui.stats.clusters import Clusters
from seedui.stats.grading import checked_accuracy, checked_gap, corrected
from seedui.stats.intervals import wilson

_NO_VERDICT = 2


@dataclass(frozen=True)
class JudgeAgreement:
    """On the sampled answers that both the judge and the owner graded."""

    answers: int
    share: float | None
    low: float | None
    high: float | None
    too_kind: int
    """The judge said right, and the owner wrong."""
    too_harsh: int


class SampleCheck:
    """Each row of the main table has a stratum for the judge's "right", its "wrong" and no verdict."""

    def __init__(self, answers: Answers) -> None:
        self._answers, rows = answers, sampled_rows(answers)
        self.is_drawn = bool(rows)
        size = len(answers.responses)
        self._known = answers.marked_by == "owner"
        self._stratum, self._judged = np.full(size, -1), np.full(size, _NO_VERDICT)
        self._drawn, self._unfinished = np.zeros((2, size), dtype=bool)
        for n, row in enumerate(rows):
            given, of_row = np.unique(answers.distinct_of_row[row.unsettled], return_inverse=True)
            verdicts = (
                answers.marks.judges_verdict(item, text or "")
                for item, text in (answers.distinct[each] for each in given)
            )
            judged = np.array([int(bool(each.right)) if each else _NO_VERDICT for each in verdicts])[of_row]
            self._judged[row.unsettled] = judged
            self._stratum[row.unsettled] = (2 * n + np.isin(row.unsettled, row.beyond)) * 3 + judged
            self._drawn[row.drawn] = True
            self._unfinished[row.unsettled] = not self._known[row.drawn].all()

    @property
    def drawn(self) -> int:
        return int(self._drawn.sum())

    @property
    def graded(self) -> int:
        return int((self._drawn & self._known).sum())

    def agreement(self, *, by_model: bool) -> JudgeAgreement | None:
        """Only rows whose sample is finished count, as the owner may have graded the doubtful ones first."""
        answers = self._answers
        rows = (
            self._drawn & ~self._unfinished & (self._judged != _NO_VERDICT) & (answers.by_model == by_model)
        )
        if not rows.any():
            return None
        lean = self._judged[rows] - (answers.score[rows] == 1)
        found = wilson(int((lean == 0).sum()), len(lean))
        too_kind, too_harsh = int((lean > 0).sum()), int((lean < 0).sum())
        return JudgeAgreement(len(lean), found.value, found.low, found.high, too_kind, too_harsh)

    def accuracy(self, clusters: Clusters, places: np.ndarray, weight: np.ndarray) -> Checked | None:
        """Of these rows of `Answers`. None until their sample is finished."""
        if not (found := self._corrected(places, weight)):
            return None
        values, unseen = found
        share = checked_accuracy(clusters.moments(values, weight), unseen)
        return Checked(share.value or 0.0, share.low, share.high, int(self._drawn[places[weight > 0]].sum()))

    def gap(
        self, clusters: Clusters, first: np.ndarray, second: np.ndarray, weight: np.ndarray
    ) -> CheckedGap | None:
        if not ((one := self._corrected(first, weight)) and (other := self._corrected(second, weight))):
            return None
        gap = checked_gap(clusters.moments(one[0] - other[0], weight), one[1] + other[1])
        return CheckedGap(gap.value or 0.0, gap.low, gap.high, gap.p_value)

    def _corrected(self, places: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, float] | None:
        """A model's row comes once for each person who answered its item, and then has all their weight."""
        if not self.is_drawn or not (used := weight > 0).any() or self._unfinished[places[used]].any():
            return None
        whole = np.bincount(places[used], weight[used], len(self._stratum))
        found = corrected(self._answers.score, whole, self._stratum, self._drawn, self._known)
        return found.values[places] * used, found.unseen
