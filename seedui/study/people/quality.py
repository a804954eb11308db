"""Signs that an annotator was not paying attention. None of them looks at the benchmark's keys."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import median

from seedui.items import Item
from seedui.items.item import LETTERS
from seedui.items.lists import members
from seedui.scoring import is_right
from seedui.scoring.scorer import trimmed
from seedui.store import Response
from seedui.study.assignment import TASK_PHASES
from seedui.study.settings import ExclusionRules

# A run of fast or same-position answers happens by chance, so habits are judged on at least this many.
ENOUGH_ANSWERS = 20

# The levels of a sign test, for someone who stops sooner. With two choices, honest answers run in one
# position as often as a coin does, so that habit takes more.
_LEVEL, _POSITION_LEVEL = 0.05, 0.01

# What earns a flag on the owner's page. A flag excludes nobody.
NOTABLE = ExclusionRules(failed_checks=1, median_seconds_below=3, same_position_share=0.8, left_tab_share=0.3)


@dataclass(frozen=True)
class Conduct:
    answers: int
    failed_checks: int
    judged: int
    """The answers that show habits: all but those with a missing image. The fields below are of these."""
    seconds: Sequence[float]
    same_position: int
    """In the commonest position and with the commonest typed answer, together."""
    left_tab: int
    has_typed: bool

    @property
    def median_seconds(self) -> float | None:
        return median(self.seconds) if self.seconds else None

    def breaches(self, rules: ExclusionRules, enough: int, *, stopped: bool = False) -> list[str]:
        """Under `enough` answers, a habit counts only once the person has `stopped`, and if it is marked."""

        def is_habit(times: int, among: int, level: float = _LEVEL) -> bool:
            return self.judged >= enough or (stopped and _by_a_coin(times, among) <= level)

        found = []
        if rules.failed_checks and self.failed_checks >= rules.failed_checks:
            found.append(f"failed {self.failed_checks} of the attention checks")
        pace, least = self.median_seconds, rules.median_seconds_below or 0
        fast = sum(each < least for each in self.seconds)
        if pace is not None and pace < least and is_habit(fast, len(self.seconds)):
            found.append(f"too fast: a median of {pace:.1f} s")
        same, away = (times / max(self.judged, 1) for times in (self.same_position, self.left_tab))
        if same >= (rules.same_position_share or math.inf) and is_habit(
            self.same_position, self.judged, _POSITION_LEVEL
        ):
            habit = "gave one position or text" if self.has_typed else "picked one position"
            found.append(f"{habit} on {same:.0%} of items")
        if away >= (rules.left_tab_share or math.inf) and is_habit(self.left_tab, self.judged):
            found.append(f"left the tab on {away:.0%} of items")
        return found


def _by_a_coin(times: int, among: int) -> float:
    """The chance of at least so many heads."""
    return sum(math.comb(among, heads) for heads in range(times, among + 1)) / 2**among


def _passed(check: Item, response: Response) -> bool:
    """Told to pick “3” or “C”, a person may fairly pick the third choice, whatever that reads."""
    if response.status == "skipped" or is_right(check, response.answer):
        return True
    if not (check.choices and response.choice):
        return False
    place = (response.shown_order or check.letters).index(response.choice)
    return check.choices[LETTERS.index(check.key)].strip().upper() in (str(place + 1), LETTERS[place])


@lru_cache(4096)
def _places(shown_order: str, answer: str) -> tuple[int, ...]:
    """Where the picked choices stood. Every order has all the places, so there the first one counts."""
    places = [shown_order.find(letter) for letter in members(answer)]
    return tuple(places[:1] if len(places) == len(shown_order) else sorted(places))


def conduct(responses: Collection[Response], checks: Mapping[str, Item]) -> Conduct:
    task = [each for each in responses if each.phase in TASK_PHASES]
    judged = [each for each in task if not each.image_missing]
    positions = Counter(
        [_places(each.shown_order, given) for each in judged if each.shown_order and (given := each.answer)]
    )
    texts = Counter(trimmed(each.text) for each in judged if each.text and not each.shown_order)
    return Conduct(
        answers=len(task),
        failed_checks=sum(
            not _passed(checks[each.fingerprint], each) for each in responses if each.fingerprint in checks
        ),
        judged=len(judged),
        seconds=[each.seconds for each in judged if each.seconds is not None],
        same_position=sum(max(tally.values(), default=0) for tally in (positions, texts)),
        left_tab=sum(each.tab_leaves > 0 for each in judged),
        has_typed=bool(texts),
    )
