"""Why answers were wrong: which are errors, the random sample of them, and each tag's share.

A sample is the first so many errors in a fixed pseudo-random order. So it stays a random sample as answers
come in, are withdrawn or turn out right, growing it wastes no tag, and nobody can draw until they like it.
"""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from seedui import wording
from seedui.analysis.answers import Answers
from seedui.analysis.roster import Roster
from seedui.items import Item
from seedui.stats.clusters import Clusters
from seedui.stats.intervals import Interval, accuracies
from seedui.store import Ledger, Snapshot, derived_id
from seedui.store.events import ErrorSampleEvent, TagEvent, TagListEvent
from seedui.study.counting import Category

FIRST_TAGS = ("perception", "reading text", "reasoning", "knowledge", "format")
ALL_PEOPLE = "votes"
"""Names the baseline's people as one group, where a model goes by its id."""

ResponseKey = tuple[str, str]
"""A responder's id and an item's fingerprint."""


def standing_tags(record: Ledger | Snapshot) -> dict[ResponseKey, TagEvent]:
    return {(event.subject, event.fingerprint): event for event in record.events_of(TagEvent)}


def tag_list(record: Ledger | Snapshot) -> list[str]:
    """With any tag that a merged copy brought into use."""
    lists = record.events_of(TagListEvent)
    in_use = (event.tag for event in standing_tags(record).values() if event.tag)
    return list(dict.fromkeys((*(lists[-1].tags if lists else FIRST_TAGS), *in_use)))


def is_wrong(ledger: Ledger, who: str, item: Item) -> bool:
    """A failed call, a skipped item and an ungraded answer are not."""
    response = ledger.answers(who).get(item.fingerprint)
    if not response or response.status == "skipped":
        return False
    mark = ledger.marks.of(item, response)
    return not (mark.is_right or mark.is_ungraded)


def key_of(answers: Answers, row: int) -> ResponseKey:
    return answers.responses[row].responder_id, answers.responses[row].fingerprint


@dataclass(frozen=True, eq=False)
class ErrorGroup:
    """The baseline's people, or one model."""

    name: str
    """`ALL_PEOPLE`, or the model's id."""
    label: str
    errors: list[int]
    """Its rows of `Answers` that are short of the full score. An ungraded answer is no error."""
    ungraded: int
    sample: list[int]


def error_groups(answers: Answers, roster: Roster) -> list[ErrorGroup]:
    sizes = {event.subject: event.size for event in answers.snapshot.events_of(ErrorSampleEvent)}
    wrong, by_models = answers.wrong, answers.of(Category.MODEL)

    def rank(row: int) -> str:
        """By the item's id, which outlasts a rewording that the owner keeps."""
        return derived_id(
            "", answers.responses[row].responder_id, answers.items[answers.item[row]].question_id
        )

    def group(name: str, label: str, given: np.ndarray) -> ErrorGroup:
        errors = np.flatnonzero(given & wrong).tolist()
        sample = heapq.nsmallest(sizes.get(name, 0), errors, key=rank)
        return ErrorGroup(name, label, errors, int((given & answers.ungraded).sum()), sample)

    return [
        group(ALL_PEOPLE, wording.people(answers.simulated).capitalize(), answers.of(Category.HEADLINE)),
        *(
            group(answers.responders[who].responder_id, roster.labels[who], by_models & (answers.who == who))
            for who in roster.models
        ),
    ]


@dataclass(frozen=True)
class TagShare:
    tag: str
    errors: int
    share: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class ErrorShares:
    """One model's, or people's."""

    name: str
    is_model: bool
    errors: int
    ungraded: int
    """Not among the errors."""
    basis: Literal["all", "sample", "picked"]
    """Which errors the shares are of: every one, the random sample, or those that the owner chose to tag."""
    tagged: int
    untagged: int
    """Of the sample."""
    shares: Sequence[TagShare]


@dataclass(frozen=True)
class ErrorAnalysis:
    groups: Sequence[ErrorShares]
    outside_sample: int
    """Tags on errors that a sample did not draw. They are in no share."""
    not_errors: int
    """Tags on answers that are in no headline figure, or are not wrong as things stand."""


def error_analysis(answers: Answers, roster: Roster) -> ErrorAnalysis | None:
    """None where nothing has a tag."""
    snapshot = answers.snapshot
    tags = {
        (who, at): event.tag
        for (who, at), event in standing_tags(snapshot).items()
        if event.tag and who in snapshot.responders and snapshot.dataset.any_version(at)
    }
    if not tags:
        return None
    found, on_errors, offered = [], 0, tag_list(snapshot)
    for group in error_groups(answers, roster):
        if tagged := {row: tags[key] for row in group.errors if (key := key_of(answers, row)) in tags}:
            found.append(_shares(answers, group, tagged, offered))
            on_errors += len(tagged)
    return ErrorAnalysis(found, on_errors - sum(each.tagged for each in found), len(tags) - on_errors)


def _shares(
    answers: Answers, group: ErrorGroup, tagged: Mapping[int, str], offered: Sequence[str]
) -> ErrorShares:
    rows, is_model = group.sample, group.name != ALL_PEOPLE
    basis: Literal["all", "sample", "picked"] = "sample"
    if len(tagged) == len(group.errors):
        basis, rows = "all", group.errors
    elif tagged.keys().isdisjoint(rows):
        basis, rows = "picked", list(tagged)
    given = np.array([tagged.get(row, "") for row in rows], dtype=object)
    is_open = given == ""
    done = int((~is_open).sum())
    clusters = Clusters(answers.cluster[rows], None if is_model else answers.who[rows])

    def interval(has_tag: np.ndarray) -> Interval:
        return accuracies(clusters.moments(has_tag.astype(float)))[0]

    def share(tag: str) -> TagShare:
        """Wilson's interval, clustered as an accuracy's is.

        Errors that are hard to explain get tagged last, so a part of a sample is not random. The lower
        bound gives this tag to none of the untagged, and the upper bound to all of them.
        """
        has_tag = given == tag
        count = int(has_tag.sum())
        return TagShare(tag, count, count / done, interval(has_tag).low, interval(has_tag | is_open).high)

    shares = [share(tag) for tag in offered]
    return ErrorShares(
        group.label, is_model, len(group.errors), group.ungraded, basis, done, len(rows) - done, shares
    )
