"""What the owner sees of a running study: its progress and its annotators."""

import time
from collections import deque
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from seedui.analysis.annotator_status import (
    AnnotatorStatus,
    Contribution,
    annotator_status,
    group_columns,
    has_finished,
)
from seedui.store import Responder, Store
from seedui.study.counting import in_study
from seedui.study.people.completion import codes_noted_since
from seedui.study.people.joining import sharing_a_browser
from seedui.study.prolific.draft import Places, places
from seedui.study.prolific.payments import study_ids
from seedui.study.study import Study
from seedui.wording import count, shared_browsers

_BITE_SECONDS = 0.004


@dataclass(frozen=True)
class Progress:
    name: str
    items: int
    full_items: int
    answers: int
    wanted: int


@dataclass(frozen=True)
class FollowUpProgress:
    answers: int
    wanted: int
    items: int
    waits_for_sample: bool

    @property
    def note(self) -> str:
        if self.waits_for_sample:
            return "Starts once the sample is full"
        return f"On {count(self.items, 'item')}, for the audit alone"


@dataclass(frozen=True)
class Status:
    title: str
    state: str
    """open, paused, closed or full."""
    overall: Progress
    subsets: list[Progress]
    groups: list[Progress]
    """Each listed cohort in each arm. Empty where there are neither."""
    annotators: list[AnnotatorStatus]
    follow_up: FollowUpProgress | None
    places: list[Places]
    """Empty for a study that is closed, or not on Prolific."""
    prolific_studies: list[str]
    joined: int
    finished: int
    has_simulated: bool
    sharing_a_browser: int
    """These four are of everyone, whoever is listed in `annotators`."""

    @property
    def group_columns(self) -> list[str]:
        return group_columns(self.annotators)

    @property
    def browser_note(self) -> str:
        return shared_browsers(self.sharing_a_browser)

    @property
    def rehearsal(self) -> str:
        """A warning, where scripts have taken part."""
        if not self.has_simulated:
            return ""
        return (
            "Simulated annotators fill places here, and the baseline leaves them out once a person has "
            "answered. Run the real study in another state folder."
        )


def members(store: Store, study: Study) -> list[Responder]:
    """In the order of joining."""
    with store.read() as ledger:
        return [person for person in ledger.responders.values() if in_study(ledger, study.name, person)]


def status(
    store: Store,
    study: Study,
    given: Mapping[str, Contribution],
    listed: Collection[str] | None = None,
) -> Status:
    """`given` is from `Figures`. `listed` has the ids of the annotators to describe, if not all."""
    with store.read() as ledger:
        study.follow(ledger, time.time())
        overall, subsets, groups = _progress_of(study)
        switch = study.switch(ledger)
        full = overall.answers == overall.wanted and not study.follow_up.is_running
        state = "full" if switch == "open" and full else switch
        follow_up = _follow_up_progress(study)
        on_prolific = study.settings.access == "prolific"
        needed = places(ledger, study) if on_prolific and switch != "closed" else []
        studies = study_ids(ledger, study) if on_prolific else []
        noted_since = codes_noted_since(ledger)
    people = members(store, study)
    unread, annotators, finished = deque(people), [], 0
    # In small bites, as no answer can be stored while the ledger is being read.
    while unread:
        with store.read() as ledger:
            study.follow(ledger, time.time())
            ends = time.perf_counter() + _BITE_SECONDS
            while unread and time.perf_counter() < ends:
                person = unread.popleft()
                finished += has_finished(ledger, study, person)
                if listed is None or person.responder_id in listed:
                    contribution = given[person.responder_id]
                    annotators.append(annotator_status(ledger, study, person, contribution, noted_since))
    everyone = len(people), finished, any(person.simulated for person in people)
    return Status(
        study.settings.title,
        state,
        overall,
        subsets,
        groups,
        annotators,
        follow_up,
        needed,
        studies,
        *everyone,
        len(sharing_a_browser(people)),
    )


def _follow_up_progress(study: Study) -> FollowUpProgress | None:
    given, wanted = study.follow_up.given, study.follow_up.wanted
    items = {response.fingerprint for response in given}
    waits = not study.follow_up.sample_is_full and not given
    return FollowUpProgress(min(len(given), wanted), wanted, len(items), waits) if wanted else None


def _progress_of(study: Study) -> tuple[Progress, list[Progress], list[Progress]]:
    """Overall, by subset and by group. An item that no cohort answers is in none."""
    subsets = np.array([item.subset for item in study.sample], dtype=str)
    wanted, lacking = np.zeros((2, len(subsets)), dtype=np.int64)
    groups = []
    for group, pool in study.pools.items():
        own = np.isin(subsets, chosen) if (chosen := study.settings.cohort(group.cohort).subsets) else ...
        short = np.maximum(0, pool.wanted - np.fromiter(pool.filled.values(), np.int64, len(pool.filled)))
        wanted[own] += pool.wanted
        lacking[own] += short
        if group.label:
            groups.append(_progress(group.label, short, np.full(len(short), pool.wanted)))
    asked = wanted > 0
    parts = {str(name) or "all": subsets == name for name in np.unique(subsets[asked])}
    by_subset = [_progress(name, lacking[part], wanted[part]) for name, part in parts.items()]
    return _progress("all", lacking[asked], wanted[asked]), by_subset, groups


def _progress(name: str, lacking: np.ndarray, wanted: np.ndarray) -> Progress:
    """The arrays have an entry for each item."""
    in_all = int(wanted.sum())
    return Progress(name, len(lacking), int((lacking == 0).sum()), in_all - int(lacking.sum()), in_all)
