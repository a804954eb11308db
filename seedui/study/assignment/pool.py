"""How many answers each item of a study has, who holds the rest, and which are free."""

import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import groupby
from operator import attrgetter

from seedui.items import Item
from seedui.store import Details, Ledger, Response
from seedui.study.assignment import TASK_PHASES
from seedui.study.counting import in_study, is_evidence


class _Level:
    """The free items that have the same load, by image."""

    def __init__(self) -> None:
        self.questions: dict[str, list[str]] = {}
        self._images_by_size: dict[int, list[str]] = {}
        self._places: dict[str, int] = {}

    def add(self, image: str, fingerprint: str) -> None:
        self._file(image, [*self._take(image), fingerprint])

    def remove(self, image: str, fingerprint: str) -> None:
        left = self._take(image)
        left.remove(fingerprint)
        self._file(image, left)

    def fullest(self, count: int, but: Collection[str], rng: random.Random) -> list[str]:
        """The images with the most questions here, drawn at random among equals."""
        found: list[str] = []
        for _, images in sorted(self._images_by_size.items(), reverse=True):
            if len(found) < count:
                drawn = rng.sample(images, min(len(images), count - len(found) + len(but)))
                found += [image for image in drawn if image not in but]
        return found[:count]

    def _file(self, image: str, questions: list[str]) -> None:
        if questions:
            images = self._images_by_size.setdefault(len(questions), [])
            self.questions[image], self._places[image] = questions, len(images)
            images.append(image)

    def _take(self, image: str) -> list[str]:
        if questions := self.questions.pop(image, []):
            images, place = self._images_by_size[len(questions)], self._places.pop(image)
            # The last fills the gap, so that nothing has to move up.
            if (last := images.pop()) != image:
                images[place], self._places[last] = last, place
            if not images:
                del self._images_by_size[len(questions)]
        return questions


class FreeItems:
    """An item's load is how many of its places are answered or held."""

    def __init__(self, items: Mapping[str, Item]) -> None:
        # Items with no image have none in common.
        self._images = {fingerprint: item.image_id or fingerprint for fingerprint, item in items.items()}
        self._loads: dict[str, int | None] = {}
        self._levels: dict[int, _Level] = defaultdict(_Level)

    def set_load(self, fingerprint: str, load: int | None) -> None:
        """None for an item that is not free."""
        before, image = self._loads.get(fingerprint), self._images[fingerprint]
        if load == before:
            return
        self._loads[fingerprint] = load
        if before is not None:
            self._levels[before].remove(image, fingerprint)
            if not self._levels[before].questions:
                del self._levels[before]
        if load is not None:
            self._levels[load].add(image, fingerprint)

    def pick(self, count: int, has: Collection[str], rng: random.Random) -> list[str]:
        """Free items for a person who already `has` some.

        The least answered come first, so that the last people are not left with the same few items. Among
        those, one question per image, and images with the most questions left first for the same reason.
        """
        seen = Counter(self._images[each] for each in has if each in self._images)
        picked: list[str] = []
        for _, level in sorted(self._levels.items()):
            if (wanted := count - len(picked)) <= 0:
                break
            # No other image can rank above these.
            images = [*level.fullest(wanted, seen, rng), *sorted(seen.keys() & level.questions.keys())]
            rng.shuffle(images)
            ranked = []
            for place, image in enumerate(images):
                left = [each for each in level.questions[image] if each not in has]
                rng.shuffle(left)
                ranked += [(seen[image] + turn, -len(left), place, each) for turn, each in enumerate(left)]
            for *_, fingerprint in sorted(ranked)[:wanted]:
                picked.append(fingerprint)
                seen[self._images[fingerprint]] += 1
        return picked


class Pool:
    """A running tally of the ledger. `follow` costs only what has changed since the last call."""

    def __init__(
        self,
        study: str,
        sample: Sequence[Item],
        answers_per_item: int,
        takes: Callable[[Details], bool] = lambda details: True,
        former: Mapping[str, str] | None = None,
    ) -> None:
        """`takes` says whose answers and leases are this pool's, where a study has several.

        An answer to one of the `former` versions is part of a person's task, and fills no place.
        """
        self._former = former or {}
        self.items = {item.fingerprint: item for item in sample}
        self._study = study
        self.wanted = answers_per_item
        self._takes = takes
        self._filed = FreeItems(self.items)
        self._start_over(None)

    def _start_over(self, epoch: object) -> None:
        self.filled = dict.fromkeys(self.items, 0)
        """Counted answers."""
        self.unfilled = set(self.items)
        self.free = set(self.items)
        """Items with a place that is neither answered nor held."""
        self.worked: Counter[str] = Counter()
        """Each person's answers, practice and checks aside."""
        self._holders: dict[str, set[str]] = {fingerprint: set() for fingerprint in self.items}
        self._held: dict[str, dict[str, None]] = {}
        self._held_from: dict[str, tuple[str, ...]] = {}
        self._expiries: list[tuple[float, str]] = []
        self._unfiled = dict.fromkeys(self.items)
        self._epoch = epoch
        self._responses_read = self._leases_read = 0

    def held_by(self, person: str) -> Mapping[str, None]:
        """The unanswered items of a live lease, in order."""
        return self._held.get(person, {})

    def seen_by(self, ledger: Ledger, person: str) -> Collection[str]:
        """The items that they have answered, in this version or an earlier one."""
        answers = ledger.answers(person)
        if not self._former:
            return answers
        return {*answers, *(self._former.get(each, each) for each in answers)}

    def has_member(self, ledger: Ledger, who: str) -> bool:
        return who in ledger.responders and self._takes(ledger.responders[who].details)

    def follow(self, ledger: Ledger, now: float) -> None:
        if ledger.epoch is not self._epoch:
            self._start_over(ledger.epoch)
        # An import brings each responder's answers together, and most of those are in no study.
        for who, given in groupby(ledger.responses[self._responses_read :], attrgetter("responder_id")):
            if not self.has_member(ledger, who):
                continue
            if ledger.is_enrolled(who) or not ledger.responders[who].details.imported:
                for response in given:
                    is_asked = response.fingerprint in self.items or response.fingerprint in self._former
                    if is_asked and in_study(ledger, self._study, response):
                        self._count(ledger, response)
        self._responses_read = len(ledger.responses)
        for person in ledger.leases_changed_since(self._leases_read):
            if self.has_member(ledger, person):
                self._hold(ledger, person, now)
        self._leases_read = ledger.lease_changes
        while self._expiries and self._expiries[0][0] <= now:
            self._hold(ledger, heapq.heappop(self._expiries)[1], now, expiring=True)

    def pick(self, count: int, has: Collection[str], rng: random.Random) -> list[str]:
        """Free items for a person who already `has` some, in the order of `FreeItems.pick`."""
        # Filed only now, so that a command or a page which just reads the tally never pays for it.
        for fingerprint in self._unfiled:
            self._filed.set_load(fingerprint, self._load(fingerprint) if fingerprint in self.free else None)
        self._unfiled = {}
        return self._filed.pick(count, has, rng)

    def _load(self, fingerprint: str) -> int:
        return self.filled[fingerprint] + len(self._holders[fingerprint])

    def _count(self, ledger: Ledger, response: Response) -> None:
        person, fingerprint = response.responder_id, response.fingerprint
        if response.phase in TASK_PHASES:
            self.worked[person] += 1
        if fingerprint not in self.items:
            if (later := self._former[fingerprint]) in self.items:
                self._release(person, later)
            return
        if response.phase == "main" and is_evidence(ledger, response, self.items):
            self.filled[fingerprint] += 1
        full = self.filled[fingerprint] >= self.wanted
        if full:
            self.unfilled.discard(fingerprint)
        for holder in [person, *(self._holders[fingerprint] if full else ())]:
            self._release(holder, fingerprint)

    def _hold(self, ledger: Ledger, person: str, now: float, *, expiring: bool = False) -> None:
        lease = ledger.leases.get(person)
        if lease and (lease.expires_at <= now or person in ledger.excluded):
            lease = None
        if lease and not expiring:
            heapq.heappush(self._expiries, (lease.expires_at, person))
        if lease and self._held_from.get(person) is lease.fingerprints:
            return
        for fingerprint in list(self.held_by(person)):
            self._release(person, fingerprint)
        self._held.pop(person, None)
        self._held_from.pop(person, None)
        if lease:
            answered = self.seen_by(ledger, person)
            held = [each for each in lease.fingerprints if each in self.unfilled and each not in answered]
            self._held[person], self._held_from[person] = dict.fromkeys(held), lease.fingerprints
            for fingerprint in held:
                self._holders[fingerprint].add(person)
                self._review(fingerprint)

    def _release(self, person: str, fingerprint: str) -> None:
        self._held.get(person, {}).pop(fingerprint, None)
        self._holders[fingerprint].discard(person)
        self._review(fingerprint)

    def _review(self, fingerprint: str) -> None:
        self._unfiled[fingerprint] = None
        if self._load(fingerprint) < self.wanted:
            self.free.add(fingerprint)
        else:
            self.free.discard(fingerprint)
