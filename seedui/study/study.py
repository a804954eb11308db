"""A running study: each annotator's lease, what they see next, and whether their answer counts."""

import random
import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from seedui.items import Dataset, Item
from seedui.items.presentation import Presentation, shuffled_order
from seedui.store import Change, Details, Lease, Ledger, Phase, Responder
from seedui.store.events import ExclusionEvent, StudyEvent, StudyStateEvent
from seedui.study.assignment import Queue, State, Task
from seedui.study.assignment.arms import Group, draw_arm, group_counts, group_of, hint
from seedui.study.assignment.follow_up import FollowUp
from seedui.study.assignment.idle import IdleStarters, Place, give_up
from seedui.study.assignment.pool import Pool
from seedui.study.assignment.sampling import check_items, mixed_order, practice_items, study_items
from seedui.study.counting import enrol
from seedui.study.language import catalogue_of
from seedui.study.people import quality
from seedui.study.people.completion import restored_after_code
from seedui.study.people.screening import Screening, is_turned_away
from seedui.study.prolific.submissions import stop_of
from seedui.study.settings import PLAIN_ARM, Arm, Cohort, ExclusionRules, Feedback, StudySettings

# A lease is written this much longer than promised, so that most activity needs no write to renew it.
_LEASE_SLACK = 1.05
_NO_RULES = ExclusionRules()
_BEST_FIRST: tuple[State, ...] = ("working", "waiting", "paused", "full", "closed")


class _Share(NamedTuple):
    """A cohort's part of the sample."""

    items: list[Item]
    practice: list[Item]
    practice_inside: int
    """How many more practice items must come from `items`."""
    quota: int
    others: set[str]
    """The fingerprints of the rest of the sample."""


class Study:
    """Call its methods inside `Store.write` or `Store.read`: their lock guards the pools."""

    def __init__(self, started: StudyEvent, dataset: Dataset, ledger: Ledger) -> None:
        self.name = name = started.subject
        self.settings = settings = StudySettings.model_validate(started.settings)
        self.feedback: Feedback = settings.feedback
        self.watches_page = settings.watch_page
        self.words = catalogue_of(settings.language, settings.messages)
        self._no_places = Pool(name, (), 0)
        self._checks_today = check_items(dataset, settings.attention_checks, settings.seed, self.words)
        earlier = [each.item for each in dataset.earlier.values() if each.change == "check"]
        self.checks = {item.fingerprint: item for item in (*earlier, *self._checks_today)}
        """A check is made from one of the dataset's items, so it can have earlier versions too."""
        self.idle = IdleStarters(settings)
        self._started, self._dataset = started, dataset
        self._hint_models = started.hint_models
        self._take_items(ledger)

    def _take_items(self, ledger: Ledger) -> None:
        settings, items = self.settings, study_items(ledger, self._dataset, self._started)
        self._dropped, self._former = ledger.dropped, items.former
        self.sample = items.sample
        self.pools = {group: self._new_pool(group, count) for group, count in group_counts(settings).items()}
        headline = [pool for group, pool in self.pools.items() if group.arm == settings.headline_arm]
        self.follow_up = FollowUp(self.name, headline, settings.follow_up_answers)
        self.screening = Screening(items.screening, settings)
        self._whole_share = self._share(self.sample, items.practice)
        self._shares = {each.name: self._cohorts_share(each) for each in settings.cohorts if each.subsets}
        self.quota = self._whole_share.quota
        """The longest task. That of a cohort with subsets may be shorter."""

    def _share(self, items: list[Item], practice: list[Item]) -> _Share:
        inside = max(0, min(self.settings.practice - len(practice), len(items) - 1))
        quota = max(1, min(self.settings.items_per_annotator, len(items) - inside))
        others = {item.fingerprint for item in self.sample}.difference(item.fingerprint for item in items)
        return _Share(items, practice, inside, quota, others)

    def _cohorts_share(self, cohort: Cohort) -> _Share:
        own = [
            item
            for item in self._dataset
            if cohort.answers(item.subset) and item.fingerprint not in self._dropped
        ]
        asked = [*self.sample, *self.screening.items]
        practice = practice_items(own, asked, self.settings.practice, self.settings.seed)
        return self._share([item for item in self.sample if cohort.answers(item.subset)], practice)

    def _share_of(self, cohort: str) -> _Share:
        return self._shares.get(cohort, self._whole_share)

    def quota_for(self, cohort: str) -> int:
        """The length of a task in this cohort, without practice and checks."""
        return self._share_of(cohort).quota

    def quota_of(self, person: Responder) -> int:
        return self.quota_for(person.details.cohort)

    def _new_pool(self, group: Group, answers_per_item: int) -> Pool:
        def takes(details: Details) -> bool:
            return group_of(self.settings, details) == group

        cohort = self.settings.cohort(group.cohort)
        items = [item for item in self.sample if cohort.answers(item.subset)]
        return Pool(self.name, items, answers_per_item, takes, self._former)

    def pool_of(self, person: Responder) -> Pool:
        return self.pools.get(group_of(self.settings, person.details), self._no_places)

    def arm_of(self, person: Responder) -> Arm:
        return self.settings.arm(group_of(self.settings, person.details).arm)

    def follow(self, ledger: Ledger, now: float) -> None:
        if ledger.dropped is not self._dropped and ledger.dropped != self._dropped:
            self._take_items(ledger)
        for pool in self.pools.values():
            pool.follow(ledger, now)
        self.follow_up.follow(ledger, now)
        self.idle.follow(ledger, now)

    def item(self, fingerprint: str) -> Item | None:
        return self.checks.get(fingerprint) or self._dataset.any_version(fingerprint)

    def switch(self, ledger: Ledger) -> str:
        """What the owner last chose: open, paused or closed."""
        event = ledger.latest(StudyStateEvent, self.name)
        return event.state if event else "open"

    def expected_state(self, ledger: Ledger, person: Responder) -> State:
        """What a person who holds no items can expect."""
        if stop := stop_of(ledger, person.responder_id):
            return stop
        if is_turned_away(ledger, person.responder_id):
            return "turned_away"
        return self._state(ledger, group_of(self.settings, person.details), person.responder_id)

    def newcomer_state(self, ledger: Ledger, cohort: str = "") -> State:
        """The best that someone of this cohort can expect, or with none, of any."""
        return min(self._prospects(ledger, cohort).values(), key=_BEST_FIRST.index)

    def arm_for(self, ledger: Ledger, cohort: str) -> str:
        """A newcomer's arm, drawn among those that have work, so that each dropout is made good."""
        if not self.settings.arms:
            return ""
        best = self.newcomer_state(ledger, cohort)
        arms = [group.arm for group, state in self._prospects(ledger, cohort).items() if state == best]
        return draw_arm(ledger, self.name, cohort, arms)

    def _prospects(self, ledger: Ledger, cohort: str) -> dict[Group, State]:
        own = [group for group in self.pools if group.cohort == cohort]
        return {group: self._state(ledger, group, "") for group in own or self.pools}

    def _in_second_round(self, group: Group, who: str) -> bool:
        return group in self.pools and group.arm == self.settings.headline_arm and self.follow_up.is_open(who)

    def _state(self, ledger: Ledger, group: Group, person: str) -> State:
        now = time.time()
        self.follow(ledger, now)
        pool = self.pools.get(group, self._no_places)
        switch, answers = self.switch(ledger), pool.seen_by(ledger, person)
        worked, share = pool.worked[person], self._share_of(group.cohort)
        if worked >= share.quota or person in ledger.excluded or restored_after_code(ledger, person):
            return "finished"
        if switch == "closed":
            return "finished" if answers else "closed"
        if self._in_second_round(group, person) and (
            second_round := self.follow_up.state(ledger, person, now, share.others)
        ):
            if switch == "paused":
                return "paused"
            stuck = second_round == "waiting" and not any(self._spare_follow_up(ledger, person, now))
            return "waiting" if stuck else "working"
        if all(each in answers for each in pool.unfilled):
            return "finished" if answers else "full"
        if switch == "paused":
            return "paused"
        none_free = all(each in answers for each in pool.free)
        stuck = none_free and not any(self._spare(ledger, pool, person, answers, now))
        return "waiting" if stuck else "working"

    def upcoming(self, change: Change, person: Responder, count: int, subset: str = "") -> Queue:
        who, ledger = person.responder_id, change.ledger
        enrol(change, who)
        self.follow(ledger, time.time())
        pool = self.pool_of(person)
        self.screening.settle(change, person)
        answers = ledger.answers(who)
        ended = who in ledger.excluded or restored_after_code(ledger, who)
        barred = ended or is_turned_away(ledger, who) or stop_of(ledger, who)
        held = self._lease(change, person, count) if self.switch(ledger) == "open" and not barred else {}
        state = "working" if held else self.expected_state(ledger, person)
        if state == "finished" and not ended:
            self.screening.settle(change, person, stopped=True)
            state = self.expected_state(ledger, person)
        worked = pool.worked[who]
        taken = {item.question_id for at, item in self.checks.items() if at in answers}
        checks = [item for item in self._checks_today if item.question_id not in taken]
        answered = worked + len(taken)
        if not held:
            idle = Queue("waiting" if state == "working" else state, [], answered, answered)
            left = (len(pool.held_by(who)) or self.quota_of(person) - worked) + len(checks)
            return idle if idle.done else replace(idle, total=answered + left)
        tasks = list(islice(self._tasks(ledger, person, held, checks), count))
        return Queue(state, tasks, answered, answered + len(held) + len(checks))

    def phase(self, change: Change, person: Responder, task: Task) -> Phase:
        if task.phase != "main":
            return task.phase
        who, ledger, now = person.responder_id, change.ledger, time.time()
        self.follow(ledger, now)
        pool, group = self.pool_of(person), group_of(self.settings, person.details)
        if self.switch(ledger) == "closed" or pool.worked[who] >= self.quota_of(person):
            return "surplus"
        if task.item.fingerprint in self._former:
            # It was on their screen when it changed, and counts again if the owner keeps it.
            return "main"
        if task.item.fingerprint in pool.seen_by(ledger, who):
            return "surplus"
        if task.item.fingerprint in pool.unfilled:
            return "main"
        others = self._share_of(group.cohort).others
        in_round = self._in_second_round(group, who)
        wanted = in_round and self.follow_up.state(ledger, who, now, others) == "working"
        return "follow_up" if wanted else "surplus"

    def answered(self, change: Change, person: Responder) -> None:
        who = person.responder_id
        enrol(change, who)
        self._renew(change, who, time.time())
        self.screening.settle(change, person)
        self.apply_rules(change, who)

    def apply_rules(self, change: Change, who: str, *, stopped: bool = False) -> None:
        """Once the owner has ruled on a person, the rules leave them alone."""
        if self.settings.exclude != _NO_RULES and not change.ledger.latest(ExclusionEvent, who):
            conduct = quality.conduct(change.ledger.answers(who).values(), self.checks)
            enough = min(quality.ENOUGH_ANSWERS, self.quota_of(change.ledger.responders[who]))
            if breaches := conduct.breaches(self.settings.exclude, enough, stopped=stopped):
                change.add_event(ExclusionEvent(who, excluded=True, reason="; ".join(breaches), by="rule"))

    def _lease(self, change: Change, person: Responder, fetched: int) -> Mapping[str, None]:
        """Hold a person's whole task for them, as far as there are free items."""
        who, pool, ledger, now = person.responder_id, self.pool_of(person), change.ledger, time.time()
        self.follow(ledger, now)
        if self._in_second_round(group_of(self.settings, person.details), who):
            return self._lease_follow_up(change, person, fetched, now)
        if (lease := ledger.leases.get(who)) and not self._former.keys().isdisjoint(lease.fingerprints):
            answers = ledger.answers(who)
            left = tuple(each for each in lease.fingerprints if each in answers or each not in self._former)
            if left != lease.fingerprints:
                change.lease(replace(lease, fingerprints=left))
                pool.follow(ledger, now)
        held = pool.held_by(who)
        short = self.quota_of(person) - pool.worked[who] - len(held)
        if short < 0 and held:
            # Answers came from outside this lease: from an earlier one, or resent after a wiped disk.
            change.lease(Lease(who, tuple(held)[:short], self._expiry(now)))
            pool.follow(ledger, now)
        elif short > 0 and pool.unfilled:
            has = {
                *pool.seen_by(ledger, who),
                *held,
                *(item.fingerprint for item in self._practice_for(person)),
            }
            if (lacking := short - len(pool.free) + len(has & pool.free)) > 0:
                give_up(change, islice(self._spare(ledger, pool, who, has, now), lacking))
                pool.follow(ledger, now)
            # After a lapse, the items that their page has already fetched come back first.
            lapsed = ledger.leases[who].fingerprints if who in ledger.leases else ()
            again = [each for each in lapsed if each in pool.free and each not in has][:short]
            rng = random.Random(f"{self.settings.seed} {who} {len(has)}")
            picked = pool.pick(short - len(again), has.union(again), rng)
            fresh = [item.fingerprint for item in mixed_order((pool.items[each] for each in picked), rng)]
            if again or fresh:
                change.lease(Lease(who, (*held, *again, *fresh), self._expiry(now)))
                pool.follow(ledger, now)
        if held := pool.held_by(who):
            self._renew(change, who, now)
        self.idle.follow(ledger, now)
        return held

    def _spare(
        self, ledger: Ledger, pool: Pool, who: str, has: Collection[str], now: float
    ) -> Iterator[Place]:
        """Idle starters' places, each of which would give this person one more item."""
        found: set[str] = set()
        for place in self.idle.spare(ledger, who, now, pool.held_by):
            if not any(place.fingerprint in each for each in (has, pool.free, found)):
                found.add(place.fingerprint)
                yield place

    def _spare_follow_up(self, ledger: Ledger, who: str, now: float) -> Iterator[Place]:
        return self.idle.spare(ledger, who, now, lambda other: self.follow_up.held_by(ledger, other, now))

    def _lease_follow_up(
        self, change: Change, person: Responder, fetched: int, now: float
    ) -> Mapping[str, None]:
        who = person.responder_id
        most = self.quota_of(person) - self.pool_of(person).worked[who]
        practice = [item.fingerprint for item in self._practice_for(person)]
        barred = self._share_of(person.details.cohort).others.union(practice)
        if (lacking := most - self.follow_up.room_for(change.ledger, who, now)) > 0:
            give_up(change, islice(self._spare_follow_up(change.ledger, who, now), lacking))
        picked = self.follow_up.pick(change.ledger, who, now, most=most, fetched=fetched, barred=barred)
        if picked or self.follow_up.held_by(change.ledger, who, now):
            change.lease(Lease(who, tuple(picked), self._expiry(now)))
        self.idle.follow(change.ledger, now)
        return dict.fromkeys(picked)

    def _expiry(self, now: float, slack: float = _LEASE_SLACK) -> float:
        return now + self.settings.lease_minutes * 60 * slack

    def _renew(self, change: Change, who: str, now: float) -> None:
        lease = change.ledger.leases.get(who)
        if lease and now < lease.expires_at < self._expiry(now, slack=1):
            change.renew(lease, self._expiry(now))

    def _practice_for(self, person: Responder) -> list[Item]:
        """Where too few items lie outside the study, each person practises on their own few inside it.

        Those are then never theirs to answer, so the same few for everyone could never fill.
        """
        share, rng = self._share_of(person.details.cohort), random.Random(f"{person.responder_id} practice")
        return share.practice + rng.sample(share.items, share.practice_inside)

    def _tasks(
        self, ledger: Ledger, person: Responder, held: Mapping[str, None], checks: list[Item]
    ) -> Iterator[Task]:
        who, pool = person.responder_id, self.pool_of(person)

        def task(item: Item, phase: Phase) -> Task:
            seed = f"{self.settings.seed} {who} {item.fingerprint}"
            order = shuffled_order(item, seed) if self.settings.shuffle_choices else ""
            arm = PLAIN_ARM if phase == "screening" else self.arm_of(person)
            # A check that a clock could fail would exclude more people from one arm than from another.
            limit = None if phase == "check" else arm.time_limit
            model = self._hint_models[arm.name] if arm.model_hint else ""
            return Task(
                item, Presentation(order, arm.image), phase, limit, hint(ledger, model, item.fingerprint)
            )

        if test := self.screening.unanswered(ledger, who):
            yield from (task(item, "screening") for item in test)
            return
        answers, worked = ledger.answers(who), pool.worked[who]
        if not worked:
            practice = self._practice_for(person)
            yield from (task(item, "practice") for item in practice if item.fingerprint not in answers)
        due = self._check_places(who, worked + len(held)) if checks else {}
        waiting = list(checks)
        for place, fingerprint in enumerate(held, start=worked):
            while waiting and due[waiting[0].fingerprint] <= place:
                yield task(waiting.pop(0), "check")
            yield task(pool.items[fingerprint], "main")

    def _check_places(self, who: str, length: int) -> dict[str, int]:
        """One check in each equal stretch of the task, and never as its last item."""
        rng = random.Random(f"{who} checks")
        return {
            item.fingerprint: int(length * (number + rng.random()) / len(self._checks_today))
            for number, item in enumerate(self._checks_today)
        }
