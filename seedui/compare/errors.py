"""Error analysis on Compare: its lists of items, and the wrong answers that the owner can tag."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.contrasts import item_tallies
from seedui.analysis.errors import ALL_PEOPLE, error_groups, is_wrong, key_of, standing_tags, tag_list
from seedui.analysis.examples import stars
from seedui.analysis.roster import Roster
from seedui.items import Item
from seedui.store import Store

CONTRASTS = {
    "easy_for_people": "Easy for people, hard for models",
    "easy_for_models": "Easy for models, hard for people",
}
OWNERS_LISTS = {
    "sample": "The sample of errors",
    "untagged": "Still to tag in the sample",
    "tagged": "Tagged",
    "starred": "Starred",
}


@dataclass(frozen=True)
class ErrorList:
    """People's, or one model's."""

    label: str
    errors: int
    sample: Mapping[str, Sequence[str]]
    """By fingerprint, whose errors were drawn."""


@dataclass(frozen=True)
class ErrorPoll:
    """The part of this that takes the figures."""

    groups: Mapping[str, ErrorList]
    """By column name, for those with any error."""
    contrasts: Mapping[str, np.ndarray]


def poll_errors(answers: Answers, roster: Roster) -> ErrorPoll:
    groups = {}
    for group in error_groups(answers, roster):
        sample = defaultdict(list)
        for who, fingerprint in (key_of(answers, row) for row in group.sample):
            sample[fingerprint].append(who)
        if group.errors:
            groups[group.name] = ErrorList(group.label, len(group.errors), dict(sample))
    people, models = item_tallies(answers)
    found = people.easy & models.hard, models.easy & people.hard
    return ErrorPoll(groups, dict(zip(CONTRASTS, found, strict=True)))


@dataclass(frozen=True)
class WrongAnswer:
    who: str
    answer: str | None
    is_sampled: bool
    tag: str
    note: str
    has_keys: bool = False
    """Whether the keyboard tags this one."""


@dataclass(frozen=True)
class SampleProgress:
    name: str
    label: str
    errors: int
    drawn: int
    tagged: int


class Tagging:
    """Tags and stars come straight from the ledger, so that one shows as soon as it is given."""

    def __init__(self, store: Store, poll: ErrorPoll) -> None:
        self._store, self.poll = store, poll
        with store.read() as ledger:
            self._tags, self.offered, self.stars = standing_tags(ledger), tag_list(ledger), stars(ledger)

    def _sample(self, column: str) -> Mapping[str, Sequence[str]]:
        return self.poll.groups[column].sample if column in self.poll.groups else {}

    def _has_tag(self, who: str, fingerprint: str) -> bool:
        return bool((event := self._tags.get((who, fingerprint))) and event.tag)

    def items(self, which: str, columns: Sequence[str]) -> Iterable[str]:
        """The fingerprints in one of `OWNERS_LISTS`. The sample is that of the first column with one."""
        if which == "starred":
            return self.stars
        if which == "tagged":
            return (at for who, at in self._tags if self._has_tag(who, at))
        sample = next(filter(None, map(self._sample, columns)), {})
        done = (at for at, drawn in sample.items() if all(self._has_tag(who, at) for who in drawn))
        return sample.keys() - (done if which == "untagged" else ())

    def wrong_answers(self, columns: Sequence[str], item: Item) -> dict[str, list[WrongAnswer]]:
        """By column. Of people's many, the votes have those that were drawn, or tagged in another column."""
        at = item.fingerprint
        with self._store.read() as ledger:

            def listed(column: str) -> list[WrongAnswer]:
                drawn, ids = self._sample(column).get(at, ()), [column]
                if column == ALL_PEOPLE:
                    noted = (who for who, each in self._tags if each == at and self._has_tag(who, at))
                    people = (who for who in noted if who in ledger.responders and who not in columns)
                    ids = [*drawn, *(who for who in people if ledger.responders[who].kind == "human")]
                return [
                    WrongAnswer(
                        who,
                        ledger.marks.answer(ledger.answers(who)[at]),
                        who in drawn,
                        *((event.tag, event.note) if (event := self._tags.get((who, at))) else ("", "")),
                    )
                    for who in dict.fromkeys(ids)
                    if is_wrong(ledger, who, item)
                ]

            found = {column: own for column in columns if (own := listed(column))}
        if found:
            own = min(found.values(), key=lambda each: not each[0].is_sampled)
            place = next((n for n, each in enumerate(own) if not each.tag), len(own) - 1)
            own[place] = replace(own[place], has_keys=True)
        return found

    def progress(self) -> list[SampleProgress]:
        def of(name: str, group: ErrorList) -> SampleProgress:
            tagged = [self._has_tag(who, at) for at, drawn in group.sample.items() for who in drawn]
            return SampleProgress(name, group.label, group.errors, len(tagged), sum(tagged))

        return [of(name, group) for name, group in self.poll.groups.items()]
