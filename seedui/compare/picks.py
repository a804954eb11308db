"""The record filed by item, so that a page which shows a few items has `Answers` count just those.

What a response counts as depends on the others to its item, and on a few facts of the whole record, such as
whether there is a study and whether the headline is simulated. Those facts turn on which kinds of answers
people have given, and not on how many. So one example of each kind goes with every selection.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from seedui.analysis.answers import Answers, Category
from seedui.analysis.own_score import in_own_score
from seedui.analysis.roster import labels_of
from seedui.scoring import score, scorer_of
from seedui.store import Ledger, Responder, Response, Snapshot, Store
from seedui.store.events import StudyEvent

VOTES = "votes"
_MOST_KEPT = 32


def _kind_of_person(ledger: Ledger, person: Responder) -> Hashable:
    who, details = person.responder_id, person.details
    standing = person.simulated, details.imported, who in ledger.excluded, ledger.is_enrolled(who)
    return *standing, details.arm, details.in_headline_arm, repr(details.study_settings)


def _kind_of_answer(response: Response) -> Hashable:
    return response.study, response.phase, response.status, response.assisted, bool(response.shown_hint)


class ItemIndex:
    """A running tally of the ledger. Hold `lock` while using it."""

    def __init__(self, store: Store) -> None:
        self.lock = threading.RLock()
        self.dataset = store.dataset
        self._store = store
        self._basis: object = None
        self._start_over(None)

    def _start_over(self, study: StudyEvent | None) -> None:
        self.epoch = object()
        """Replaced whenever any item's responses may count differently."""
        self.from_people: list[Response] = []
        self._by_item: dict[str, list[Response]] = defaultdict(list)
        self._by_responder: dict[str, list[Response]] = defaultdict(list)
        self._first_at: dict[str, float] = {}
        self._kinds: dict[str, Hashable] = {}
        self._examples: dict[Hashable, Response] = {}
        self._labels: dict[str, str] | None = None
        sample = [each for each in study.sample if each in self.dataset.by_fingerprint] if study else []
        self._study = study
        self._simulated: bool | None = None
        self._sample, self._sampled = set(sample), sample[:1]
        self._frame = Snapshot(self.dataset, -1, {}, (), ())
        self._read = 0

    @property
    def responders(self) -> Mapping[str, Responder]:
        return self._frame.responders

    def follow(self) -> None:
        with self._store.read() as ledger:
            study = ledger.latest(StudyEvent)
            if (basis := (ledger.epoch, ledger.edited_at, study and study.event_id)) != self._basis:
                self._basis = basis
                self._start_over(study)
            if ledger.seq == self._frame.seq:
                return
            new, self._read = ledger.responses[self._read :], len(ledger.responses)
            responders = dict(ledger.responders)
            events = [each for each in ledger.events.values() if not isinstance(each, StudyEvent)]
            self._frame = Snapshot(self.dataset, ledger.seq, responders, (), events)
            for who in responders.keys() - self._kinds.keys():
                self._kinds[who] = _kind_of_person(ledger, responders[who])
        for response in new:
            if response.fingerprint in self.dataset.by_fingerprint and response.responder_id in responders:
                self._file(response)

    def given_by(self, who: str) -> Sequence[Response]:
        """In the order of storing."""
        return self._by_responder.get(who, ())

    def labels(self) -> Mapping[str, str]:
        """`Roster.labels` with names, by id, for all who have answered."""
        if self._labels is None:
            order = sorted(self._first_at, key=self._first_at.__getitem__)
            self._labels = dict(zip(order, labels_of([self.responders[who] for who in order]), strict=True))
        return self._labels

    def is_simulated(self) -> bool:
        """`Answers.simulated`."""
        if self._simulated is None:
            self._simulated = self.answers_to(()).simulated
        return self._simulated

    def answers_to(self, fingerprints: Iterable[str], by: str | None = None) -> Answers:
        """These items' responses, and a few others', with the categories that they have in the whole record.

        With `by` it has that responder's alone, which is enough for `Answers.by_item`.
        """
        examples = [each.fingerprint for each in self._examples.values()]
        wanted = dict.fromkeys([*fingerprints, *examples, *self._sampled])
        responses = [
            response
            for fingerprint in wanted
            for response in self._by_item.get(fingerprint, ())
            if by in (None, response.responder_id)
        ]
        dataset = replace(self.dataset, items=tuple(self.dataset.by_fingerprint[each] for each in wanted))
        events = list(self._frame.events)
        if self._study:
            events.append(replace(self._study, sample=[each for each in wanted if each in self._sample]))
        return Answers(replace(self._frame, dataset=dataset, responses=responses, events=events))

    def _file(self, response: Response) -> None:
        who, at = response.responder_id, response.answered_at
        self._by_item[response.fingerprint].append(response)
        self._by_responder[who].append(response)
        if who not in self._first_at or at < self._first_at[who]:
            self._first_at[who], self._labels = at, None
        if self.responders[who].kind == "human":
            self.from_people.append(response)
            kind = self._kinds[who], _kind_of_answer(response), response.fingerprint in self._sample
            # The earliest, as an imported study's arms are in the order of their first answers.
            if kind not in self._examples or at < self._examples[kind].answered_at:
                self._examples[kind], self.epoch, self._simulated = response, object(), None


def count_votes(answers: Answers) -> Mapping[str, Counter[str]]:
    """The baseline's answers, by fingerprint, so that a vote rests on the same people as the headline."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for response in answers.select(answers.of(Category.HEADLINE)):
        if response.answer:
            item = answers.snapshot.dataset.by_fingerprint[response.fingerprint]
            votes[item.fingerprint][scorer_of(item).canonical(item, response.answer)] += 1
    return dict(votes)


def leader(votes: Counter[str]) -> str | None:
    top = votes.most_common(2)
    return top[0][0] if top and (len(top) == 1 or top[0][1] > top[1][1]) else None


@dataclass(frozen=True)
class Picks:
    """One entry for each item of the dataset."""

    given: np.ndarray
    score: np.ndarray
    vote: np.ndarray
    """A number that is the same for answers that their scorer takes as one."""
    read: int = 0
    """How many responses it has taken in."""

    @property
    def right(self) -> np.ndarray:
        return self.score == 1


class PickTable:
    def __init__(self, index: ItemIndex) -> None:
        self._index = index
        count = len(index.dataset)
        self._none = Picks(np.zeros(count, bool), np.zeros(count), np.zeros(count, np.int32))
        self._numbers: dict[str | None, int] = {}
        self._kept: dict[str, Picks] = {}
        """The last used comes last."""
        self._epoch: object = None

    def of(self, who: str) -> Picks:
        """`who` is a responder's id or `VOTES`. A reply with no answer, or a tied vote, is wrong."""
        index = self._index
        with index.lock:
            if index.epoch is not self._epoch:
                self._epoch, self._kept = index.epoch, {}
            picks = self._kept.pop(who, self._none)
            responses = index.from_people if who == VOTES else index.given_by(who)
            if changed := {each.fingerprint for each in responses[picks.read :]}:
                picks = Picks(picks.given.copy(), picks.score.copy(), picks.vote.copy(), len(responses))
                self._recount(picks, who, changed)
            self._kept[who] = picks
            if len(self._kept) > _MOST_KEPT:
                del self._kept[next(iter(self._kept))]
            return picks

    def _recount(self, picks: Picks, who: str, changed: set[str]) -> None:
        dataset = self._index.dataset
        picks.given[[dataset.places[each] for each in changed]] = False
        for fingerprint, answer in self._picked(who, changed):
            item, place = dataset.by_fingerprint[fingerprint], dataset.places[fingerprint]
            vote = answer and scorer_of(item).canonical(item, answer)
            picks.given[place], picks.score[place] = True, score(item, answer)
            picks.vote[place] = self._numbers.setdefault(vote, len(self._numbers))

    def _picked(self, who: str, items: set[str]) -> Iterator[tuple[str, str | None]]:
        if who == VOTES:
            votes = count_votes(self._index.answers_to(items))
            return ((fingerprint, leader(each)) for fingerprint, each in votes.items())
        own = self._index.answers_to(items, by=who).by_item(who)
        return ((fingerprint, each.answer) for fingerprint, each in own.items() if in_own_score(each))
