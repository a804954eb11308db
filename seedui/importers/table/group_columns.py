"""A table's cohorts, arms and what came with each answer. An unusable cell is left out with a note."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from seedui.analysis.answers import SEVERAL_ARMS
from seedui.analysis.model_help import PAGE_SIGNS
from seedui.importers.batch import Batch
from seedui.importers.table.cells import Cells, as_flag, as_number
from seedui.items import Item
from seedui.scoring.replies.typed import LONGEST_ANSWER
from seedui.store import Responder, Response
from seedui.wording import count, listed

_LONGEST_NAME, _MOST_GROUPS, _WIDEST = 100, 50, 100_000
_COLUMNS = ("cohort", "arm")
_WHICH_ARM = (
    "Arms are never pooled, and the report says which is the headline. To choose, call that arm “plain”."
)


class GroupColumns:
    """Reads people's rows as they come, and settles each person's cohort and arm once all are read."""

    def __init__(self) -> None:
        self._names: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._spellings: dict[tuple[str, str], str] = {}
        self._counted: set[str] = set()
        self._unused: Counter[str] = Counter()
        self._first_place: dict[str, str] = {}
        self._confidences = Counter[bool]()

    def read(self, cells: Cells, item: Item, response: Response, planned: Collection[str]) -> Response:
        """`planned` has a release's own names for its groups, of which one may be "none"."""
        for column in _COLUMNS:
            name = cells.word(column) if cells.word(column) in planned else cells.value(column)
            if len(name) > _LONGEST_NAME:
                self._skip(cells.place, f"a name of over {_LONGEST_NAME} characters under {column}")
            elif name:
                self._names[response.responder_id, column].add(
                    name if name in planned else self._spelt(column, name)
                )
        if as_flag(cells.word("counted")):
            self._counted.add(response.responder_id)
        confidence = self._whole(cells, "confidence", 5)
        if cells.value("confidence"):
            self._confidences[confidence is not None] += 1
        return response._replace(
            confidence=confidence,
            screen_width=self._whole(cells, "screen_width", _WIDEST),
            shown_hint=self._hint(cells, item),
            page_signs=" ".join(sorted(PAGE_SIGNS.keys() & cells.word("page_signs").split())),
        )

    def settle(self, batches: Iterable[Batch], known: Mapping[str, Responder]) -> list[str]:
        """Give each person their cohort and arm, and say what was not used."""
        people = [batch for batch in batches if batch.responder.kind == "human"]
        notes: list[str] = []
        cohorts, arms = (self._groups(column, people, known, notes) for column in _COLUMNS)
        if other_scale := self._confidences[False] > self._confidences[True] > 0:
            notes.append("No confidence was kept: most are not from 1 to 5, so the column has another scale.")
        for batch in people:
            who = batch.responder.responder_id
            details = replace(
                batch.responder.details,
                cohort=cohorts.get(who, ""),
                arm=arms.get(who, ""),
                in_headline_arm=bool(arms) and who in self._counted,
            )
            batch.responder = replace(batch.responder, details=details)
            if other_scale:
                batch.entries = [
                    replace(each, response=each.response._replace(confidence=None)) for each in batch.entries
                ]
        planned = any(batch.responder.details.study_settings for batch in people)
        if len(set(arms.values())) > 1 and not (planned or self._counted):
            notes.append(_WHICH_ARM)
        return notes + [
            f"Not used: {what}, in {count(rows, 'row')}, first at {self._first_place[what]}."
            for what, rows in self._unused.items()
        ]

    def _groups(
        self, column: str, people: list[Batch], known: Mapping[str, Responder], notes: list[str]
    ) -> dict[str, str]:
        names = {batch.responder.responder_id: batch.responder.name for batch in people}
        given = {who: self._names[who, column] for who in names if (who, column) in self._names}
        found = {who: min(each) for who, each in given.items() if len(each) == 1}
        if (different := len(set(found.values()))) > _MOST_GROUPS:
            notes.append(
                f"The {column} column was not used: it has {different:,} values, over {_MOST_GROUPS}."
            )
            return {}
        if mixed := [who for who in given if who not in found]:
            # With no arm at all, they might pass for the plain one.
            apart = column == "arm" and bool(found)
            found |= dict.fromkeys(mixed, SEVERAL_ARMS) if apart else {}
            outcome = f"they are kept apart as “{SEVERAL_ARMS}”" if apart else "it was not used for them"
            whose = _some([names[who] for who in mixed])
            notes.append(f"A person has one {column}, but the rows of {whose} differ, so {outcome}.")
        stored = {who: getattr(known[who].details, column) for who in found if who in known}
        if changed := [names[who] for who, name in stored.items() if name != found[who]]:
            notes.append(
                f"The {column} of {_some(changed)} stays as it was first stored. To change it, "
                "`seedui remove` the earlier import and import again."
            )
        return found

    def _spelt(self, column: str, name: str) -> str:
        """As it first was: "Expert" and "expert" are one cohort."""
        return self._spellings.setdefault((column, unicodedata.normalize("NFKC", name).casefold()), name)

    def _whole(self, cells: Cells, column: str, most: int) -> int | None:
        if not (text := cells.value(column)):
            return None
        if (number := as_number(text)) is not None and number.is_integer() and 1 <= number <= most:
            return int(number)
        self._skip(cells.place, f"a {column} that is not a whole number from 1 to {most:,}")
        return None

    def _hint(self, cells: Cells, item: Item) -> str | None:
        hint = cells.value("shown_hint").upper() if item.is_single_choice else cells.word("shown_hint")
        if not hint or (hint in list(item.letters) if item.is_single_choice else len(hint) <= LONGEST_ANSWER):
            return hint or None
        self._skip(cells.place, "a shown_hint that is no answer to its item")
        return None

    def _skip(self, place: str, what: str) -> None:
        self._unused[what] += 1
        self._first_place.setdefault(what, place)


def _some(names: list[str]) -> str:
    return listed(names) if len(names) <= 3 else f"{', '.join(names[:2])} and {len(names) - 2:,} others"
