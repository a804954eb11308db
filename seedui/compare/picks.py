"""What a responder, or the vote of all people, picked for each item.

Which answers are votes is for `Figures` to say. A responder's own rows come straight from the ledger.
"""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile

import numpy as np

from seedui import wording
from seedui.analysis.answers import Answers
from seedui.analysis.baseline import Split
from seedui.analysis.comparison import HumanGap, Pair
from seedui.analysis.earned import Earned
from seedui.analysis.errors import ALL_PEOPLE
from seedui.analysis.figures import Figures
from seedui.analysis.live import LARGE_RECORD, LEAST_REST, LiveFigures
from seedui.analysis.majority import LEAST_VOTES, TIED, Majority, majority
from seedui.analysis.roster import Roster
from seedui.analysis.weights import SubsetWeights
from seedui.compare.errors import ErrorPoll, poll_errors
from seedui.items import Dataset
from seedui.scoring import scorer_of
from seedui.stats.clusters import codes
from seedui.store import Ledger, Response, Store
from seedui.store.events import ErrorSampleEvent
from seedui.store.marks import Marks
from seedui.study.counting import Category, in_own_score

VOTES = ALL_PEOPLE
_MOST_KEPT = 32
_REST_PER_WAIT = 20


@dataclass(frozen=True)
class Picks:
    """One entry for each item of the dataset. A reply with no answer is wrong."""

    given: np.ndarray
    earned: Earned
    vote: np.ndarray
    """The same text for answers that their scorer takes as one."""

    @classmethod
    def none(cls, dataset: Dataset) -> "Picks":
        return cls(
            np.zeros(len(dataset), bool), Earned(*np.zeros((2, len(dataset)))), np.full(len(dataset), None)
        )

    @property
    def right(self) -> np.ndarray:
        return self.earned.score == 1

    @property
    def wrong(self) -> np.ndarray:
        """An ungraded answer is neither."""
        return self.given & (self.earned.at_most < 1)

    def with_answers(self, dataset: Dataset, marks: Marks, responses: Iterable[Response]) -> "Picks":
        given, score, ungraded, vote = map(
            np.copy, (self.given, self.earned.score, self.earned.open, self.vote)
        )
        for response in responses:
            if item := dataset.by_fingerprint.get(response.fingerprint):
                place, answer = dataset.places[item.fingerprint], marks.answer(response)
                mark = marks.mark(item, answer)
                given[place], score[place], ungraded[place] = True, mark.score, mark.is_ungraded
                vote[place] = answer and scorer_of(item).canonical(item, answer)
        return Picks(given, Earned(score, ungraded), vote)


@dataclass(frozen=True)
class ReportedGap:
    """The report's test of two models, or of people against a model."""

    first: str
    second: str
    items: int
    found: Pair | HumanGap


@dataclass(frozen=True)
class Poll:
    """What Compare takes from the figures."""

    seq: int
    simulated: bool
    labels: Mapping[str, str]
    """By id, for all who have answered: the models by rank, and then the people."""
    votes: Mapping[str, Mapping[str, int]]
    """The baseline's answers, by fingerprint, so that a vote rests on the same people as the headline."""
    majority: Picks
    has_majority: np.ndarray
    """For each item, whether it has enough votes for the accuracy of a majority vote."""
    weights: SubsetWeights
    gaps: Mapping[frozenset[str], ReportedGap]
    """By the two responders' ids, with `VOTES` for people."""
    failed: Mapping[tuple[str, str], Response]
    """The latest failed call, by responder and fingerprint."""
    errors: ErrorPoll


def take_poll(figures: Figures) -> Poll:
    answers, dataset = figures.answers, figures.snapshot.dataset
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for response in answers.select(answers.of(Category.HEADLINE)):
        if response.answer:
            item = dataset.by_fingerprint[response.fingerprint]
            votes[item.fingerprint][scorer_of(item).canonical(item, response.answer)] += 1
    roster, failed = Roster(answers, names=True), answers.of(Category.ERROR, Category.RETRIED)
    vote = majority(answers, answers.of(Category.HEADLINE))
    return Poll(
        figures.seq,
        answers.simulated,
        {
            answers.responders[who].responder_id: roster.labels[who]
            for who in (*roster.models, *roster.people)
        },
        {fingerprint: dict(each) for fingerprint, each in votes.items()},
        _picks_of(answers, vote),
        vote.votes >= LEAST_VOTES,
        SubsetWeights.of(answers),
        _gaps(figures, roster),
        {(each.responder_id, each.fingerprint): each for each in answers.select(failed)},
        poll_errors(answers, roster),
    )


def _picks_of(answers: Answers, vote: Majority) -> Picks:
    commonest = (None if row == TIED else answers.responses[row].answer for row in vote.row.tolist())
    texts = [
        answer and scorer_of(item).canonical(item, answer)
        for item, answer in zip(answers.items, commonest, strict=True)
    ]
    return Picks(vote.votes > 0, vote.earned, np.array(texts, dtype=object))


def _gaps(figures: Figures, roster: Roster) -> dict[frozenset[str], ReportedGap]:
    answers, comparison = figures.answers, figures.comparison
    ids = {roster.labels[who]: answers.responders[who].responder_id for who in roster.models}
    people = wording.people(answers.simulated).capitalize()
    found = {
        frozenset((VOTES, ids[model.name])): ReportedGap(people, model.name, gap.model.items, gap)
        for model in comparison.whole().models
        if (gap := model.vs_human)
    }
    for pair in comparison.pairs(Split.whole(answers)):
        both = frozenset((ids[pair.first], ids[pair.second]))
        found[both] = ReportedGap(pair.first, pair.second, pair.items, pair)
    return found


class PickTable:
    """What all viewers share, so that a step costs no count of the whole record. Empty until first used."""

    def __init__(self, store: Store, live: LiveFigures) -> None:
        self.store, self.dataset, self._live = store, store.dataset, live
        self._lock = threading.Lock()
        self._poll: Poll | None = None
        self._basis: object = None
        self._due = 0.0
        self._kept: dict[str, tuple[int, Picks]] = {}
        """How many of a responder's answers are in their picks, and those picks. The last used comes last."""

    @cached_property
    def cluster(self) -> np.ndarray:
        return codes(self.dataset.clusters[item.fingerprint] for item in self.dataset)

    def poll(self, viewer: str = "", *, now: bool = False) -> Poll:
        """Taken anew after a rest, or at once after an exclusion, withdrawal, rename, verdict or draw.

        In a small record that is quick, so there it also has the viewer's own latest vote.
        """
        with self._lock:
            with self.store.read() as ledger:
                draws = len(ledger.events_of(ErrorSampleEvent))
                seq, basis = ledger.seq, (ledger.epoch, ledger.edited_at, ledger.marked_at, draws)
                own = next(reversed(list(ledger.answers(viewer).values())), None)
                needed = own.seq if own and len(ledger.responses) < LARGE_RECORD else 0
            if basis != self._basis:
                self._poll, self._basis, self._kept = None, basis, {}
            started = time.monotonic()
            if not self._poll or self._poll.seq < (seq if now or started >= self._due else needed):
                self._poll = self._live.ask_now(take_poll)
                self._due = time.monotonic() + max(LEAST_REST, _REST_PER_WAIT * (time.monotonic() - started))
            return self._poll

    def picks(self, who: str) -> Picks:
        with self._lock:
            read, picks = self._kept.pop(who) if who in self._kept else (0, Picks.none(self.dataset))
            with self.store.read() as ledger:
                new = list(islice(ledger.answers(who).values(), read, None))
                own = [each for each in new if in_own_score(ledger, each, self.dataset.by_fingerprint)]
                marks = ledger.marks
            if new:
                picks = picks.with_answers(self.dataset, marks, own)
            self._kept[who] = read + len(new), picks
            if len(self._kept) > _MOST_KEPT:
                del self._kept[next(iter(self._kept))]
            return picks


def standing_response(ledger: Ledger, poll: Poll, who: str, fingerprint: str) -> Response | None:
    """The responder's answer, else their latest failed call."""
    newest = takewhile(lambda each: each.seq > poll.seq, reversed(ledger.responses))
    own = (each for each in newest if (each.responder_id, each.fingerprint) == (who, fingerprint))
    return ledger.answers(who).get(fingerprint) or next(own, poll.failed.get((who, fingerprint)))
