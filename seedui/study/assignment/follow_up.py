"""The second round: once the sample is full, more answers to the items whose key is least settled."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from seedui.store import Ledger, Response
from seedui.study.assignment import State
from seedui.study.assignment.pool import Pool
from seedui.study.counting import in_study, is_evidence

AHEAD = 10
"""How many items a page fetches beforehand. Those stay where they are when the ranking changes."""


@dataclass(frozen=True)
class _Priorities:
    uncertainty: Mapping[str, float]
    """By fingerprint, the most uncertain first."""
    seq: int


class FollowUp:
    """A running tally of the ledger, guarded by the store's lock as its pools are.

    A person's lease reserves their share of the round, so that the length of their task holds still. Which
    items lie beyond the next few is decided again each time that they ask.
    """

    def __init__(self, study: str, pools: Sequence[Pool], wanted: int) -> None:
        """`pools` are those of the headline's arm, whose people alone take part."""
        self._study, self._pools = study, pools
        self._items = {fingerprint: item for pool in pools for fingerprint, item in pool.items.items()}
        alike = {fingerprint: 1.0 for fingerprint, item in self._items.items() if item.is_single_choice}
        self._priorities = _Priorities(alike, 0)
        self.wanted = wanted if alike else 0
        self._start_over(None)

    def _start_over(self, epoch: object) -> None:
        self.given: list[Response] = []
        """The round's answers that the audit can use."""
        self._takers: set[str] = set()
        self._epoch, self._read = epoch, 0

    @property
    def ranked_at(self) -> int:
        """How far the record had got at the last ranking. 0 before the first."""
        return self._priorities.seq

    def rank(self, uncertainty: Mapping[str, float], seq: int) -> None:
        """Take a new ranking. It needs no lock, as the old one is replaced in one step."""
        order = sorted(self._priorities.uncertainty, key=lambda each: -uncertainty.get(each, 0))
        self._priorities = _Priorities({each: uncertainty.get(each, 0) for each in order}, seq)

    def follow(self, ledger: Ledger, now: float) -> None:
        for pool in self._pools:
            pool.follow(ledger, now)
        if ledger.epoch is not self._epoch:
            self._start_over(ledger.epoch)
        for response in ledger.responses[self._read :]:
            if response.phase == "follow_up" and in_study(ledger, self._study, response):
                self._takers.add(response.responder_id)
                if is_evidence(ledger, response, self._items):
                    self.given.append(response)
        self._read = len(ledger.responses)

    @property
    def sample_is_full(self) -> bool:
        return not any(pool.unfilled for pool in self._pools)

    @property
    def is_running(self) -> bool:
        return len(self.given) < self.wanted and (self.sample_is_full or bool(self._takers))

    def is_open(self, who: str) -> bool:
        """Where an exclusion reopens the sample, newcomers fill it, and those in this round carry on."""
        return self.is_running and (self.sample_is_full or who in self._takers)

    def held_by(self, ledger: Ledger, who: str, now: float) -> list[str]:
        lease = ledger.leases.get(who)
        live = lease and lease.expires_at > now and who not in ledger.excluded
        takes_part = live and self.is_open(who) and any(pool.has_member(ledger, who) for pool in self._pools)
        return _unanswered(ledger, who) if takes_part else []

    def state(self, ledger: Ledger, who: str, now: float, barred: Collection[str]) -> State | None:
        """What the round has for a person: work, a wait for others' places, or nothing."""
        if not self.is_open(who) or not any(self._choices({*self._pools[0].seen_by(ledger, who), *barred})):
            return None
        return "working" if self.room_for(ledger, who, now) > 0 else "waiting"

    def room_for(self, ledger: Ledger, who: str, now: float) -> int:
        """The round's places that are neither answered nor held by others."""
        return self._room(self._held_by_others(ledger, who, now))

    def pick(
        self, ledger: Ledger, who: str, now: float, *, most: int, fetched: int, barred: Collection[str]
    ) -> list[str]:
        """The rest of a person's task: the items that their page has `fetched`, then the most uncertain."""
        others = self._held_by_others(ledger, who, now)
        count = max(0, min(most, self._room(others)))
        seen, asked = self._pools[0].seen_by(ledger, who), self._items
        kept = [each for each in _unanswered(ledger, who) if each in asked][: min(count, max(fetched, AHEAD))]
        priorities = self._priorities
        # Without these, all who ask between two rankings would get the same items.
        unranked = Counter(fingerprint for held in others for fingerprint in held[:AHEAD])
        unranked.update(each.fingerprint for each in self.given if each.seq > priorities.seq)
        best = islice(self._choices({*seen, *kept, *barred}), count + len(unranked))
        fresh = sorted(best, key=lambda each: -priorities.uncertainty[each] / (1 + unranked[each]))
        return [*kept, *fresh][:count]

    def _choices(self, has: Collection[str]) -> Iterator[str]:
        ranked = self._priorities.uncertainty
        new = (each for each in ranked if each not in has)
        return (each for each in new if not any(each in pool.unfilled for pool in self._pools))

    def _room(self, others: list[list[str]]) -> int:
        return self.wanted - len(self.given) - sum(map(len, others))

    def _held_by_others(self, ledger: Ledger, who: str, now: float) -> list[list[str]]:
        live = (other for other, lease in ledger.leases.items() if lease.expires_at > now and other != who)
        return [self.held_by(ledger, other, now) for other in live]


def _unanswered(ledger: Ledger, who: str) -> list[str]:
    lease, answers = ledger.leases.get(who), ledger.answers(who)
    return [each for each in lease.fingerprints if each not in answers] if lease else []
