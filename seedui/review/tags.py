"""Tagging wrong answers, editing the tags, drawing a sample of errors, and all tags as one CSV."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from seedui.analysis.errors import ALL_PEOPLE, error_groups, is_wrong, key_of, standing_tags, tag_list
from seedui.analysis.figures import Figures
from seedui.analysis.roster import Roster
from seedui.errors import NotFound, SeeduiError
from seedui.items import Item
from seedui.items.item import plain_text
from seedui.items.readers import read_table
from seedui.review.item_column import item_cell, item_of
from seedui.store import Change, Store
from seedui.store.change import storable
from seedui.store.csv_log import document, unescape
from seedui.store.events import ErrorSampleEvent, TagEvent, TagListEvent
from seedui.wording import count

COLUMNS = ("responder", "question_id", "tag", "note", "item")
MOST_TAGS = 20
_LONGEST_TAG, _LONGEST_NOTE = 40, 2000
_PSEUDONYM = re.compile(r"Annotator \d+", re.IGNORECASE)


def tag(store: Store, who: str, item: Item, name: str | None, note: str | None = None) -> None:
    """None leaves the tag or the note as it is, and an empty text takes it away."""
    with store.write() as change:
        if name and name not in tag_list(change.ledger):
            raise NotFound(f"There is no tag “{name}”. It may have been edited in another window.")
        if not is_wrong(change.ledger, who, item):
            raise SeeduiError("Only a wrong answer takes a tag. This one is right, ungraded or gone.")
        _set(change, standing_tags(change.ledger), who, item, name, note and _note(note))


def _set(change: Change, standing: Mapping, who: str, item: Item, name: str | None, note: str | None) -> bool:
    old = standing.get((who, item.fingerprint)) or TagEvent(tag="")
    name, note = old.tag if name is None else name, old.note if note is None else note
    is_new = (name, note) != (old.tag, old.note)
    return is_new and change.add_event(TagEvent(who, item.fingerprint, tag=name, note=note))


def _note(text: str) -> str:
    if len(text) > _LONGEST_NOTE:
        raise SeeduiError(f"A note may have {_LONGEST_NOTE:,} characters. Shorten it.")
    return storable(text).replace("\r\n", "\n").strip()


def _listed(text: str, tags: list[str]) -> str:
    """The tag as the list spells it. A new one is added to the list."""
    name = plain_text(storable(text))
    if known := next((each for each in tags if each.casefold() == name.casefold()), None):
        return known
    if len(name) > _LONGEST_TAG:
        raise SeeduiError(f"A tag may have {_LONGEST_TAG} characters. Put the rest in a note.")
    if len(tags) >= MOST_TAGS:
        raise SeeduiError(f"There may be {MOST_TAGS} tags, and “{name}” would be one more. Merge some.")
    tags.append(name)
    return name


def edit_tags(store: Store, edits: Sequence[tuple[str, str]]) -> None:
    """Each pair is a tag and its new name. An empty first adds one, and an empty second removes one.

    Answers keep their tag under its new name, so giving two tags one name merges them.
    """
    tags: list[str] = []
    renamed = {old: _listed(new, tags) for old, new in edits if new.strip()}
    if not tags:
        raise SeeduiError("Keep at least one tag.")
    with store.write() as change:
        in_use = [event for event in standing_tags(change.ledger).values() if event.tag]
        if lost := [event.tag for event in in_use if event.tag not in renamed]:
            raise SeeduiError(
                f"“{lost[0]}” is on {count(lost.count(lost[0]), 'answer')}, so it can't be removed. "
                "To merge it with another tag, give it that one's name."
            )
        change.add_event(TagListEvent(tags=tags))
        for old in in_use:
            if renamed[old.tag] != old.tag:
                change.add_event(TagEvent(old.subject, old.fingerprint, tag=renamed[old.tag], note=old.note))


def draw_sample(store: Store, group: str, size: int) -> None:
    """`group` is a model's id, or `ALL_PEOPLE`."""
    with store.write() as change:
        model = change.ledger.responders.get(group)
        if group != ALL_PEOPLE and not (model and model.is_listed_model):
            raise NotFound("This model has been removed. Reload the page.")
        change.add_event(ErrorSampleEvent(group, size=size))


def tags_csv(figures: Figures) -> bytes:
    """Every tag, and a row to fill in for each sampled error that has none. People go by pseudonyms."""
    answers, snapshot, roster = figures.answers, figures.snapshot, Roster(figures.answers)
    place = {each.responder_id: who for who, each in enumerate(answers.responders)}
    tags = {key: event for key, event in standing_tags(snapshot).items() if event.tag or event.note}
    for group in error_groups(answers, roster):
        for row in group.sample:
            tags.setdefault(key_of(answers, row), TagEvent(tag=""))
    rows = sorted(
        (roster.labels[place[who]], snapshot.dataset.places[at], event.tag, event.note)
        for (who, at), event in tags.items()
        if who in place and at in snapshot.dataset.by_fingerprint
    )
    items = answers.items
    cells = ((label, items[at].question_id, *rest, item_cell(items[at])) for label, at, *rest in rows)
    return document((dict(zip(COLUMNS, each, strict=True)) for each in cells), COLUMNS)


@dataclass(frozen=True)
class TagRow:
    place: str
    who: str
    item: Item
    tag: str
    note: str


def read_tags(figures: Figures, path: Path, encoding: str | None = None) -> tuple[list[TagRow], list[str]]:
    """The rows that have a tag or a note, and a line for each whose responder or item is not here.

    A responder goes by its name in the report, its own, or its id.
    """
    answers, dataset = figures.answers, figures.snapshot.dataset
    ids = [each.responder_id for each in answers.responders]
    # The pseudonym of someone who has gone must not pass to a person who gave it as their name.
    own = [each.responder_id if _PSEUDONYM.fullmatch(each.name) else each.name for each in answers.responders]
    ways = [Roster(answers).labels, own, ids]
    named: dict[str, set[str]] = {}
    for spell in (str.casefold, str):
        for names in reversed(ways):
            found = defaultdict(set)
            for name, who in zip(names, ids, strict=True):
                found[spell(plain_text(name))].add(who)
            named |= found
    rows, unknown = [], []
    for row in read_table(path, COLUMNS[:3], encoding=encoding).rows:
        cells = {each: unescape(row.cells.get(each, "")).strip() for each in COLUMNS}
        name, question_id, label, note, version = cells.values()
        if not (label or note):
            continue
        meant = named.get(plain_text(name)) or named.get(plain_text(name).casefold(), set())
        try:
            if len(meant) > 1:
                raise SeeduiError(
                    f"“{name}” is the name of several. Write the name that `seedui report` shows."
                )
            if not (item := item_of(cells, figures.snapshot)) and not version:
                raise SeeduiError(f"{dataset.name} has no item “{question_id}”. Correct the cell.")
        except SeeduiError as error:
            raise SeeduiError(f"{row.place}: {error}") from error
        if not item:
            unknown.append(f"{row.place}: item {question_id} has changed or gone.")
        elif not meant:
            unknown.append(f"{row.place}: “{name}” has no answers here.")
        else:
            rows.append(TagRow(row.place, min(meant), item, label, note))
    return rows, unknown


@dataclass(frozen=True)
class TagImport:
    changed: int
    unchanged: int
    new_tags: Sequence[str]
    left_out: Sequence[str]
    """The place of each row that is about no wrong answer, and why."""


def import_tags(store: Store, path: Path, encoding: str | None = None) -> TagImport:
    """With one bad row, nothing is stored. An empty cell leaves what is here."""
    rows, left_out = read_tags(Figures(store.snapshot()), path, encoding)
    with store.write() as change:
        before, standing = tag_list(change.ledger), standing_tags(change.ledger)
        tags, taken = list(before), dict[tuple[str, str], TagRow]()
        for row in rows:
            if not is_wrong(change.ledger, row.who, row.item):
                left_out.append(f"{row.place}: the answer is right, ungraded or missing.")
                continue
            try:
                clean = replace(row, tag=row.tag and _listed(row.tag, tags), note=_note(row.note))
                if taken.setdefault((row.who, row.item.fingerprint), clean).tag != clean.tag:
                    raise SeeduiError("An earlier row gives this answer another tag. Delete one.")
            except SeeduiError as error:
                raise SeeduiError(f"{row.place}: {error}") from error
        if tags != before:
            change.add_event(TagListEvent(tags=tags))
        changed = sum(
            _set(change, standing, row.who, row.item, row.tag or None, row.note or None)
            for row in taken.values()
        )
    return TagImport(changed, len(taken) - changed, tags[len(before) :], left_out)


def is_safe_to_replace(figures: Figures, path: Path) -> bool:
    """Whether it is a file of tags that the record has had, so that no work in a spreadsheet is lost."""
    had = {
        (each.subject, each.fingerprint, each.tag, each.note) for each in figures.snapshot.events_of(TagEvent)
    }
    try:
        rows, unknown = read_tags(figures, path)
    except SeeduiError:
        return False
    return not unknown and all((row.who, row.item.fingerprint, row.tag, row.note) in had for row in rows)
