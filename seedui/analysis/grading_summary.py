"""How the answers in the figures were graded: by whom, how many still wait, and the check on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.grading import SCORED
from seedui.analysis.sample_check import JudgeAgreement, SampleCheck
from seedui.stats.clusters import pairs


@dataclass(frozen=True)
class JudgeUsed:
    name: str
    version: str
    prompts: Mapping[str, str]
    settings: Mapping[str, Any]


@dataclass(frozen=True)
class Grading:
    ungraded: int
    """Responses. The two counts of verdicts are of distinct answers."""
    by_owner: int
    by_judge: int
    """Without those that the owner has graded too."""
    read_by_judge: int
    """Replies in which a judge found an answer and the rules had found none."""
    judges: Sequence[JudgeUsed]
    sampled: int
    """Responses in the owner's random sample."""
    sampled_and_graded: int
    agreement_on_people: JudgeAgreement | None
    agreement_on_models: JudgeAgreement | None


def grading_summary(answers: Answers, check: SampleCheck) -> Grading | None:
    """None where the rules settled every answer alone."""
    marks, rows = answers.marks, answers.of(*SCORED)
    if not (rows & ((answers.marked_by != "rule") | answers.read_by_judge)).any():
        return None

    def verdicts(by: str) -> int:
        return len(np.unique(pairs(answers.item, answers.vote)[rows & (answers.marked_by == by)]))

    graded = np.unique(answers.distinct_of_row[rows & (answers.marked_by != "rule")]).tolist()
    given = (
        marks.judges_verdict(item, text or "") for item, text in map(answers.distinct.__getitem__, graded)
    )
    read = [marks.readings[each.response_id] for each in answers.select(rows & answers.read_by_judge)]
    used = [marks.judges[id_] for id_ in sorted({each.judge for each in (*given, *read) if each})]
    return Grading(
        ungraded=int((rows & answers.ungraded).sum()),
        by_owner=verdicts("owner"),
        by_judge=verdicts("judge"),
        read_by_judge=len(read),
        judges=[JudgeUsed(each.name, each.version, each.prompts, each.settings) for each in used],
        sampled=check.drawn,
        sampled_and_graded=check.graded,
        agreement_on_people=check.agreement(by_model=False),
        agreement_on_models=check.agreement(by_model=True),
    )
