"""The scores under the owner's rulings on keys, to stand beside those under the original keys."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from seedui import wording
from seedui.analysis.answers import Answers
from seedui.analysis.baseline import Baseline, Split
from seedui.analysis.comparison import Comparison, ModelScore, Part
from seedui.analysis.keys import KeyErrorRate, corrections, current_rulings, key_error_rate
from seedui.analysis.roster import Roster

CAUTION = (
    "Reviewing only disputed items favours those who disputed them: "
    "a wrong key that everyone matched is never looked at."
)


@dataclass(frozen=True)
class Rank:
    """Equal accuracies share a rank. None is for no answers."""

    name: str
    original: int | None
    corrected: int | None


@dataclass(frozen=True)
class Corrected:
    reviewed: int
    changed: int
    extended: int
    """Items whose key stands, with more typed answers accepted."""
    dropped: int
    human: Baseline | None
    models: Sequence[ModelScore]
    subsets: dict[str, Part]
    ranks: Sequence[Rank]
    """People first, where there are any, and then the models in their order."""
    key_error_rate: KeyErrorRate | None
    caution: str = CAUTION


def rescore(answers: Answers, roster: Roster, original: Part, subsets: Split) -> Corrected | None:
    """None until the review has begun."""
    snapshot = answers.snapshot
    rulings, rate = corrections(snapshot), key_error_rate(snapshot)
    if not rulings and not rate:
        return None
    comparison = Comparison(answers, roster, rulings)
    corrected = comparison.whole()
    names = [model.name for model in original.models]
    before, after = ([model.accuracy for model in part.models] for part in (original, corrected))
    if original.human:
        names.insert(0, wording.people(answers.simulated).capitalize())
        before.insert(0, original.human.accuracy)
        after.insert(0, corrected.human.accuracy if corrected.human else None)
    verdicts = Counter(ruling.verdict for ruling in current_rulings(snapshot, snapshot.dataset).values())
    return Corrected(
        reviewed=len(rulings),
        changed=verdicts["change"] + verdicts["several"],
        extended=verdicts["extend"],
        dropped=verdicts["drop"],
        human=corrected.human,
        models=corrected.models,
        subsets=comparison.parts(subsets),
        ranks=list(map(Rank, names, _ranks(before), _ranks(after))),
        key_error_rate=rate,
    )


def _ranks(shares: Sequence[float | None]) -> list[int | None]:
    known = [share for share in shares if share is not None]
    return [None if share is None else 1 + sum(other > share for other in known) for share in shares]
