"""People who pressed Start and have answered nothing. Their items go to anyone who would otherwise go short.

They lose none before that, so a slow reader keeps their whole task for as long as others can do without it.
On Prolific a newcomer may replace someone who left part way, so there the silent are treated alike.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from seedui.store import Change, Ledger
from seedui.study.assignment.follow_up import AHEAD
from seedui.study.settings import StudySettings

_LEAST_PATIENCE_SECONDS = 120
_PATIENCE_IN_ITEMS = 3
_STEPS = ((slice(AHEAD, None), 1), (slice(1, AHEAD), 1), (slice(0, 1), 2.5))
"""Which items go, and after how many times the patience: the unseen, the fetched, and the one on screen."""


class Place(NamedTuple):
    holder: str
    fingerprint: str


class _Hold(NamedTuple):
    since: float
    expires_at: float


class IdleStarters:
    """A running tally of the ledger. Asking for items again renews a lease, and not this patience.

    A hold's start is not stored, so after a restart everyone has their patience anew.
    """

    def __init__(self, settings: StudySettings) -> None:
        patience = max(_LEAST_PATIENCE_SECONDS, _PATIENCE_IN_ITEMS * settings.seconds_per_item)
        self._patience = min(patience, settings.lease_minutes * 60)
        self._lease_seconds = settings.lease_minutes * 60
        self.misses_returns = settings.access == "prolific"
        """Whether people can leave on Prolific with no word of it here."""
        self._holds: dict[str, _Hold] = {}
        """The longest first."""
        self._epoch: object = None
        self._leases_read = 0

    def follow(self, ledger: Ledger, now: float) -> None:
        if ledger.epoch is not self._epoch:
            self._epoch, self._leases_read = ledger.epoch, 0
        for who in ledger.leases_changed_since(self._leases_read):
            if who in self._holds and self._holds[who].expires_at <= now:
                del self._holds[who]
            if (lease := ledger.leases.get(who)) and not ledger.answers(who):
                since = self._holds[who].since if who in self._holds else now
                self._holds[who] = _Hold(since, lease.expires_at)
        self._leases_read = ledger.lease_changes

    def spare(
        self, ledger: Ledger, asker: str, now: float, held_by: Callable[[str], Collection[str]]
    ) -> Iterator[Place]:
        """The places that `asker` may have, in the order in which they are given up."""
        self._holds = {
            who: hold
            for who, hold in self._holds.items()
            if hold.expires_at > now and not ledger.answers(who)
        }
        idle = {who: now - since for who, (since, _) in self._holds.items() if now - since >= self._patience}
        if self.misses_returns:
            idle = dict(
                sorted((self._silent(ledger, now, held_by) | idle).items(), key=lambda each: -each[1])
            )
        # Or two idle pages would take the same items from each other for ever.
        if asker in idle:
            return
        for part, times in _STEPS:
            for who, seconds in idle.items():
                if seconds >= times * self._patience:
                    yield from (Place(who, each) for each in reversed(list(held_by(who))[part]))

    def _silent(
        self, ledger: Ledger, now: float, held_by: Callable[[str], Collection[str]]
    ) -> dict[str, float]:
        """At least this many seconds, since any activity leaves a lease all of `lease_minutes` to run."""
        seconds = {who: now + self._lease_seconds - lease.expires_at for who, lease in ledger.leases.items()}
        return {
            who: silence for who, silence in seconds.items() if silence >= self._patience and held_by(who)
        }


def give_up(change: Change, places: Iterable[Place]) -> None:
    lost = defaultdict(set)
    for holder, fingerprint in places:
        lost[holder].add(fingerprint)
    for holder, fingerprints in lost.items():
        lease = change.ledger.leases[holder]
        kept = tuple(each for each in lease.fingerprints if each not in fingerprints)
        change.lease(replace(lease, fingerprints=kept))
