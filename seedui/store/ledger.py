"""The record in memory, so that no answer or assignment has to search the database."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import TypeVar

from seedui.items import Dataset
from seedui.store.directory import Directory
from seedui.store.events import (
    CutEvent,
    EnrolmentEvent,
    ErasureEvent,
    Event,
    ExclusionEvent,
    ImagesEvent,
    JudgeEvent,
    JudgeRemovalEvent,
    KeepEvent,
    ReadingEvent,
    RemovalEvent,
    RenameEvent,
    RulingEvent,
    StudyEvent,
    UndoRulingEvent,
    VerdictEvent,
    VersionEvent,
    WithdrawalEvent,
)
from seedui.store.ids import erasure_id
from seedui.store.marks import MARKING_EVENTS, ORIGINAL_KEYS, Marks
from seedui.store.responders import Responder
from seedui.store.responses import CUT, Provenance, Response

E = TypeVar("E", bound=Event)

_NO_ANSWERS: Mapping[str, Response] = {}
_MICROSECOND = 1e-6


@dataclass(frozen=True)
class Lease:
    """The items held for one annotator, in the order that they will be shown."""

    responder_id: str
    fingerprints: tuple[str, ...]
    expires_at: float


def _in_order(events: Sequence[E]) -> list[E]:
    return sorted(events, key=lambda event: event.order)


def _exclusions(events: Sequence[ExclusionEvent]) -> dict[str, str]:
    latest = {event.subject: event for event in events}
    return {person: event.reason for person, event in latest.items() if event.excluded}


def standing_rulings(record: "Ledger | Snapshot") -> dict[str, RulingEvent]:
    """Each item's latest ruling that was not undone, by fingerprint, the oldest first."""
    undone = {event.undoes for event in record.events_of(UndoRulingEvent)}
    found: dict[str, RulingEvent] = {}
    for event in record.events_of(RulingEvent):
        if event.event_id not in undone:
            found.pop(event.fingerprint, None)
            found[event.fingerprint] = event
    return found


def _dropped(record: "Ledger | Snapshot") -> frozenset[str]:
    return frozenset(
        at for at, ruling in standing_rulings(record).items() if not (ruling.accepted or ruling.answers)
    )


MARK_EVENTS = (RulingEvent, UndoRulingEvent, VerdictEvent, ReadingEvent, JudgeEvent, JudgeRemovalEvent)
"""All that decides a score, besides the dataset."""


def _marks(record: "Ledger | Snapshot") -> Marks:
    removals = {event.name: event.removed for event in record.events_of(JudgeRemovalEvent)}
    return Marks(
        standing_rulings(record),
        record.events_of(VerdictEvent),
        record.events_of(ReadingEvent),
        [judge for judge in record.events_of(JudgeEvent) if not removals.get(judge.name)],
    )


class Ledger:
    """Live and changing. Read it inside `Store.write` or `Store.read`; take a `Snapshot` for long work."""

    def __init__(self) -> None:
        self.seq = 0
        self.directory = Directory()
        self.responders: Mapping[str, Responder] = self.directory.current
        self.responses: list[Response] = []
        """Those of removed responders too. A snapshot leaves them out."""
        self.provenance: dict[str, Provenance] = {}
        """By response id, for the calls of which a server said anything."""
        self.edited_at = 0
        """The `seq` of the last event that changed how earlier rows read, such as a rename."""
        self.marked_at = 0
        """The `seq` of the last event that could change a score, such as a ruling or a verdict."""
        self.events: dict[str, Event] = {}
        self.leases: dict[str, Lease] = {}
        self.lease_changes = 0
        """How often a lease was set. A tally keeps this number, to ask for `leases_changed_since` it."""
        self.withdrawn: set[str] = set()
        self.erasures: set[str] = set()
        """The `erasure_id` of each imported person whom the owner removed."""
        self.cut: set[str] = set()
        """The responses that a `CutEvent` made failed calls."""
        self.excluded: dict[str, str] = {}
        """The reason, for each person who is excluded now."""
        self.same_as: dict[str, str] = {}
        """For each kept version, the one that it counts as. Responses and events are read under that one."""
        self.given_to: dict[str, str] = {}
        """By response id, the version that was really answered, where it is a kept one."""
        self.epoch = object()
        """Replaced whenever a tally of `responses` would have to be made anew."""
        self._logical_times: dict[type, float] = defaultdict(float)
        self._last_lease_change: dict[str, int] = {}
        self._dropped: frozenset[str] | None = None
        self._marks: Marks | None = None
        self._indexed = 0
        self._by_id: dict[str, Response] = {}
        self._answers: dict[str, dict[str, Response]] = defaultdict(dict)
        self._by_kind: dict[type, list] = defaultdict(list)
        self._by_subject: dict[tuple[type, str], list] = defaultdict(list)

    @property
    def by_id(self) -> Mapping[str, Response]:
        self.index()
        return self._by_id

    def answers(self, responder_id: str) -> Mapping[str, Response]:
        """A responder's responses by item fingerprint, without failed calls."""
        self.index()
        return self._answers.get(responder_id, _NO_ANSWERS)

    def events_of(self, kind: type[E], subject: str | None = None) -> list[E]:
        found = self._by_kind.get(kind, ()) if subject is None else self._by_subject.get((kind, subject), ())
        return _in_order(self._under_later_versions(found))

    def latest(self, kind: type[E], subject: str | None = None) -> E | None:
        found = self.events_of(kind, subject)
        return found[-1] if found else None

    @property
    def study(self) -> StudyEvent | None:
        return self.latest(StudyEvent)

    @property
    def dropped(self) -> frozenset[str]:
        """The fingerprints of the items that a standing ruling drops. It is one object until they change."""
        if self._dropped is None:
            self._dropped = _dropped(self)
        return self._dropped

    @property
    def marks(self) -> Marks:
        """It never changes, so it may be used once the lock is given up."""
        if self._marks is None:
            self._marks = _marks(self)
        return self._marks

    def is_enrolled(self, who: str) -> bool:
        """Whether an imported person, who would stay apart, is in the study that is run here."""
        return who in self.responders and bool(self._by_subject.get((EnrolmentEvent, who)))

    def is_erased(self, who: str) -> bool:
        """Whether this person withdrew or was removed, so that no row of theirs may come back."""
        if who in self.withdrawn:
            return True
        return bool(self.erasures) and who not in self.directory.stored and erasure_id(who) in self.erasures

    def erased_by(self, event: Event) -> set[str]:
        """Removing an imported copy of someone leaves them in the record where they answered."""
        if isinstance(event, ErasureEvent):
            people, stored = set(event.people), self.directory.stored
            return {
                who for who, each in stored.items() if each.details.imported and erasure_id(who) in people
            }
        return {event.subject} if isinstance(event, WithdrawalEvent) else set()

    def logical_time_of(self, event: Event) -> float:
        """A hybrid logical clock: a new event follows every known one of its kind, whatever the time is.

        Events that were made without knowledge of each other, on two servers, still fall in order of time.
        """
        return max(event.at, self._logical_times[type(event)] + _MICROSECOND)

    def index(self) -> None:
        """Take in what was appended to `responses`. Put off until needed, as a report never needs it."""
        upto = len(self.responses)
        for response in self.responses[self._indexed : upto]:
            self._by_id[response.response_id] = response
            if response.status != "error":
                self._answers[response.responder_id].setdefault(response.fingerprint, response)
        self._indexed = upto

    def add_responses(self, responses: Iterable[Response]) -> None:
        self.responses += map(self._under_later_version, responses) if self.same_as else responses

    def add_indexed(self, page: "Ledger") -> None:
        """Add another ledger's responses, with the index that it has made, which is far quicker."""
        self.index()
        self.add_responses(page.responses)
        self.provenance |= page.provenance
        if not self.same_as:
            self._by_id |= page.by_id
            for who, new in page._answers.items():
                known = self._answers[who]
                known |= new | {item: known[item] for item in new.keys() & known.keys()}
            self._indexed = len(self.responses)

    def _under_later_version(self, response: Response) -> Response:
        if not (later := self.same_as.get(response.fingerprint)):
            return response
        self.given_to[response.response_id] = response.fingerprint
        return response._replace(fingerprint=later)

    def _under_later_versions(self, events: Sequence[E]) -> Sequence[E]:
        if not self.same_as:
            return events
        return [
            replace(event, fingerprint=self.same_as[event.fingerprint])
            if event.fingerprint in self.same_as
            and not isinstance(event, VersionEvent | ImagesEvent | KeepEvent)
            else event
            for event in events
        ]

    def _follow_keeps(self) -> None:
        latest = {event.fingerprint: event.same_as for event in self.events_of(KeepEvent)}
        steps = {earlier: later for earlier, later in latest.items() if later}
        self.same_as = {}
        for earlier in steps:
            path = [earlier]
            # Two servers that overlapped could each keep the other's version.
            while path[-1] in steps and steps[path[-1]] not in path:
                path.append(steps[path[-1]])
            self.same_as[earlier] = path[-1]
        given_to, responses = self.given_to, self.responses
        self.given_to, self.responses, self._indexed = {}, [], 0
        self._by_id, self._answers = {}, defaultdict(dict)
        self.add_responses(
            each._replace(fingerprint=given_to[each.response_id]) if each.response_id in given_to else each
            for each in responses
        )

    def set_lease(self, lease: Lease) -> None:
        self.leases[lease.responder_id] = lease
        self.lease_changes += 1
        # Moved to the end, so that the latest changes are found without a search.
        self._last_lease_change.pop(lease.responder_id, None)
        self._last_lease_change[lease.responder_id] = self.lease_changes

    def leases_changed_since(self, changes: int) -> list[str]:
        """Each person once, in the order of their last change."""
        last = self._last_lease_change
        return list(takewhile(lambda person: last[person] > changes, reversed(last)))[::-1]

    def add_event(self, event: Event) -> None:
        if erased := self.erased_by(event):
            self._forget(erased)
        if isinstance(event, WithdrawalEvent):
            self.withdrawn.add(event.subject)
        if isinstance(event, ErasureEvent):
            self.erasures.update(event.people)
            self.edited_at = event.seq
        if isinstance(event, CutEvent):
            self._fail(set(event.responses))
            self.edited_at = event.seq
        self.events[event.event_id] = event
        self._logical_times[type(event)] = max(self._logical_times[type(event)], event.order[0])
        self._by_kind[type(event)].append(event)
        self._by_subject[type(event), event.subject].append(event)
        if isinstance(event, ExclusionEvent) or erased:
            self.excluded = _exclusions(self.events_of(ExclusionEvent))
        if isinstance(event, RenameEvent | RemovalEvent):
            self.directory.apply(event)
            self.edited_at = event.seq
        if isinstance(event, KeepEvent):
            self._follow_keeps()
        if isinstance(event, RulingEvent | UndoRulingEvent | KeepEvent):
            self._dropped = None
        if isinstance(event, (*MARKING_EVENTS, KeepEvent)) or erased:
            self._marks, self.marked_at = None, event.seq
        if isinstance(event, ExclusionEvent | RemovalEvent | EnrolmentEvent | KeepEvent) or erased:
            self.epoch = object()

    def snapshot(self, dataset: Dataset) -> "Snapshot":
        responders, responses = dict(self.responders), list(self.responses)
        if len(responders) < len(self.directory.stored):
            responses = [each for each in responses if each.responder_id in responders]
        events = self._under_later_versions(list(self.events.values()))
        return Snapshot(
            dataset,
            self.seq,
            responders,
            responses,
            events,
            dict(self.provenance),
            self.same_as,
            dict(self.given_to),
            dict(self.directory.stored),
        )

    def _fail(self, cut: Set[str]) -> None:
        self.cut |= cut
        self.responses = [
            each._replace(status="error", harness_choice=None, harness_correct=None)
            if each.response_id in cut and each.status == "unparsed"
            else each
            for each in self.responses
        ]
        for id_ in cut & self.provenance.keys():
            self.provenance[id_] = self.provenance[id_]._replace(finish_reason=CUT)
        self._answers.clear()
        self._indexed, self.epoch = 0, object()

    def _forget(self, people: Set[str]) -> None:
        self.index()
        if gone := [each for each in self.responses if each.responder_id in people]:
            self.responses = [each for each in self.responses if each.responder_id not in people]
            self._indexed = len(self.responses)
            for response in gone:
                del self._by_id[response.response_id]
        for person in people:
            self._answers.pop(person, None)
            self.directory.forget(person)
            self.leases.pop(person, None)
            for kind, events in self._by_kind.items():
                if kind is not WithdrawalEvent:
                    for event in self._by_subject.pop((kind, person), ()):
                        events.remove(event)
                        del self.events[event.event_id]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The record at one moment. `responses` may hold other datasets' items: look each up in `dataset`."""

    dataset: Dataset
    seq: int
    responders: Mapping[str, Responder]
    responses: Sequence[Response]
    events: Sequence[Event]
    provenance: Mapping[str, Provenance] = field(default_factory=dict)
    same_as: Mapping[str, str] = field(default_factory=dict)
    given_to: Mapping[str, str] = field(default_factory=dict)
    stored_responders: Mapping[str, Responder] = field(default_factory=dict)
    """In order of coming, under their first names, and with the removed."""
    original_keys: bool = False
    """Whether figures go by the dataset's own keys and rule, with no ruling or verdict."""

    def events_of(self, kind: type[E]) -> list[E]:
        return _in_order([event for event in self.events if isinstance(event, kind)])

    @cached_property
    def excluded(self) -> Mapping[str, str]:
        """The reason, for each person who is excluded."""
        return _exclusions(self.events_of(ExclusionEvent))

    @cached_property
    def dropped(self) -> frozenset[str]:
        return _dropped(self)

    @cached_property
    def marks(self) -> Marks:
        return ORIGINAL_KEYS if self.original_keys else _marks(self)

    @cached_property
    def study(self) -> StudyEvent | None:
        """The study as last started. Its `subject` is the name in each annotator's `study`."""
        found = self.events_of(StudyEvent)
        return found[-1] if found else None

    def is_enrolled(self, who: str) -> bool:
        return who in self._enrolled

    @cached_property
    def _enrolled(self) -> set[str]:
        return {event.subject for event in self.events_of(EnrolmentEvent)}
