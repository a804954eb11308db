"""Making and undoing rulings on keys, and drawing the random sample to rule on."""

import random
import time
from collections.abc import Iterable
from dataclasses import replace

from seedui.analysis.keys import (
    Ruling,
    current_rulings,
    population_id,
    review_sample,
)
from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.items.item import LIST_SCORERS
from seedui.items.layouts.box_keys import box_key
from seedui.items.layouts.list_keys import list_key
from seedui.items.layouts.typed_answers import has_number
from seedui.items.points import coordinates_in
from seedui.store import Change, Store
from seedui.store.change import storable
from seedui.store.csv_log import iso_time
from seedui.store.events import ReviewSampleEvent, RulingEvent, UndoRulingEvent


def accepted_letters(item: Item, letters: Iterable[str]) -> frozenset[str]:
    """These letters and those of any choices that read the same."""
    wanted = set(letters)
    if unknown := wanted - set(item.letters):
        raise SeeduiError(
            f'"{min(unknown)}" is not a choice of item {item.question_id}. '
            f"Name letters from A to {item.letters[-1]}."
        )
    return frozenset().union(*map(item.twins, wanted))


def accepted_texts(item: Item, texts: Iterable[str]) -> frozenset[str]:
    """Each as a dataset would hold it. A click or words may stand beside a box or a number, but not alone."""
    wanted = frozenset(map(storable, texts))
    if not all(map(str.strip, wanted)):
        raise SeeduiError(f"An accepted answer to item {item.question_id} is empty. Leave it out.")
    try:
        if item.scorer == "number" and wanted and not any(map(has_number, wanted)):
            raise SeeduiError(f'the answer "{min(wanted)[:60]}" is not a number. Write it in digits.')
        read = wanted & item.accepted
        if item.scorer in LIST_SCORERS:
            return read | {list_key(each, item.choices, item.scorer) for each in wanted - read}
        if item.image_size:
            clicks = {each for each in wanted if len(coordinates_in(each)) == 2}
            read |= clicks if clicks < wanted else set()
            return read | {box_key(each, item.image_size) for each in wanted - read}
    except SeeduiError as error:
        raise SeeduiError(f"For item {item.question_id}, {error}") from error
    return wanted


def add_ruling(change: Change, ruling: Ruling) -> None:
    event = RulingEvent(
        fingerprint=ruling.item.fingerprint,
        accepted=ruling.letters,
        author=storable(ruling.author),
        reason=storable(ruling.reason),
        ruled_at=ruling.ruled_at,
        answers=ruling.answers,
    )
    change.add_event(event)


def rule(store: Store, item: Item, answers: Iterable[str], *, author: str, reason: str = "") -> Ruling:
    """Rule that just these answers are right; none drops the item. The same ruling again stores nothing."""
    accepted = accepted_letters(item, answers) if item.is_single_choice else accepted_texts(item, answers)
    author, now = author.strip() or "owner", iso_time(time.time())
    ruling = Ruling(item, accepted, author, reason.strip(), now)
    with store.write() as change:
        old = current_rulings(change.ledger, store.dataset).get(item.fingerprint)
        if not old or replace(old, ruled_at=now, event_id="") != ruling:
            add_ruling(change, ruling)
    return ruling


def undo(store: Store, event_id: str, *, author: str) -> Ruling:
    """Take back a standing ruling. The one before it on that item, if there is one, stands again."""
    with store.write() as change:
        for ruling in current_rulings(change.ledger, store.dataset).values():
            if ruling.event_id == event_id:
                author = storable(author.strip() or "owner")
                change.add_event(
                    UndoRulingEvent(fingerprint=ruling.item.fingerprint, undoes=event_id, author=author)
                )
                return ruling
    raise SeeduiError("That ruling no longer stands, so there is nothing to undo.")


def drop(store: Store, question_ids: Iterable[str], *, reason: str = "", back: bool = False) -> None:
    """Drop these items or, with `back`, undo their dropping. An unknown id changes nothing."""
    dataset, ids = store.dataset, list(dict.fromkeys(question_ids))
    if unknown := [each for each in ids if each not in dataset.by_id]:
        raise SeeduiError(f'{dataset.name} has no item "{unknown[0]}". Give each item\'s question_id.')
    items = [dataset.by_id[each] for each in ids]
    with store.write() as change:
        dropped, standing = change.ledger.dropped, current_rulings(change.ledger, dataset)
        if back and (asked := [item for item in items if item.fingerprint not in dropped]):
            raise SeeduiError(f'Item "{asked[0].question_id}" is not dropped, so there is nothing to undo.')
        for item in items:
            if back:
                undoes = standing[item.fingerprint].event_id
                change.add_event(UndoRulingEvent(fingerprint=item.fingerprint, undoes=undoes, author="owner"))
            elif item.fingerprint not in dropped:
                add_ruling(change, Ruling(item, frozenset(), "owner", reason.strip(), iso_time(time.time())))


def draw_sample(store: Store, size: int) -> None:
    """Grow the random sample to `size` items. It is never drawn anew, so nobody can fish for a good one."""
    dataset = store.dataset
    if not 1 <= size <= len(dataset):
        raise SeeduiError(f"The sample's size is {size}. Give a number from 1 to {len(dataset)}.")
    with store.write() as change:
        drawn = {item.fingerprint for item in review_sample(change.ledger, dataset)}
        if size < len(drawn):
            raise SeeduiError(f"The sample has {len(drawn)} items and can only grow. Give a larger size.")
        rest = [key for key in dataset.by_fingerprint if key not in drawn]
        if more := random.SystemRandom().sample(rest, size - len(drawn)):
            change.add_event(ReviewSampleEvent(population_id(dataset), items=more))
