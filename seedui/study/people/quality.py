"""Signs that an annotator was not paying attention. None of them looks at the benchmark's keys."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from statistics import median

from seedui.items import Item
from seedui.scoring import is_right
from seedui.scoring.scorer import trimmed
from seedui.store import Response
from seedui.study.assignment import TASK_PHASES
from seedui.study.settings import ExclusionRules

# A run of fast or same-position answers happens by chance, so habits are judged on at least this many.
ENOUGH_ANSWERS = 20

# What earns a flag on the owner's page. A flag excludes nobody.
NOTABLE = ExclusionRules(failed_checks=1, median_seconds_below=3, same_position_share=0.8, left_tab_share=0.3)


@dataclass(frozen=True)
class Conduct:
    answers: int
    failed_checks: int
    median_seconds: float | None
    same_position_share: float
    """The commonest position and the commonest typed answer together, as a share of all answers."""
    left_tab_share: float
    has_typed: bool

    def breaches(self, rules: ExclusionRules, enough: int) -> list[str]:
        found = []
        if rules.failed_checks and self.failed_checks >= rules.failed_checks:
            found.append(f"failed {self.failed_checks} of the attention checks")
        if self.answers < enough:
            return found
        if self.median_seconds is not None and self.median_seconds < (rules.median_seconds_below or 0):
            found.append(f"too fast: a median of {self.median_seconds:.1f} s")
        if rules.same_position_share and self.same_position_share >= rules.same_position_share:
            habit = "gave one position or text" if self.has_typed else "picked one position"
            found.append(f"{habit} on {self.same_position_share:.0%} of items")
        if rules.left_tab_share and self.left_tab_share >= rules.left_tab_share:
            found.append(f"left the tab on {self.left_tab_share:.0%} of items")
        return found


def conduct(responses: Collection[Response], checks: Mapping[str, Item]) -> Conduct:
    real = [each for each in responses if each.phase in TASK_PHASES]
    seconds = [each.seconds for each in real if each.seconds is not None]
    positions = Counter(
        each.shown_order.find(each.choice) for each in real if each.choice and each.shown_order
    )
    texts = Counter(trimmed(each.text) for each in real if each.text)
    habitual = sum(max(tally.values(), default=0) for tally in (positions, texts))
    return Conduct(
        answers=len(real),
        failed_checks=sum(
            not is_right(checks[each.fingerprint], each.answer)
            for each in responses
            if each.fingerprint in checks
        ),
        median_seconds=median(seconds) if seconds else None,
        same_position_share=habitual / max(len(real), 1),
        left_tab_share=sum(each.tab_leaves > 0 for each in real) / max(len(real), 1),
        has_typed=bool(texts),
    )
