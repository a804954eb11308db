"""The record's knowledge of its items: noting each version, and setting today's dataset against them."""

import logging
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache

from seedui.errors import SeeduiError
from seedui.items import LETTERS, Dataset, Item, plain_text
from seedui.items.images import StoredImage, digest_of
from seedui.items.item import EarlierVersion, ImageSource
from seedui.items.versions import (
    ImagePrint,
    family,
    item_from,
    revised,
    stamp_of,
    type_change,
    type_change_advice,
    unknown_wording,
    wording_of,
)
from seedui.store.change import Change
from seedui.store.events import ImagesEvent, KeepEvent, VersionEvent
from seedui.store.ids import derived_id
from seedui.store.ledger import Ledger
from seedui.store.store import Store

log = logging.getLogger(__name__)

_FEW = 4
"""Among this many or fewer, "most" says nothing."""
_AT_ONCE = 64

Prints = Mapping[str, Sequence[Sequence[ImagePrint]]]
"""By fingerprint, each form in which that version's images were seen."""


def noted_version(ledger: Ledger, fingerprint: str) -> VersionEvent | None:
    event = ledger.events.get(f"i{fingerprint}")
    return event if isinstance(event, VersionEvent) else None


def note_wordings(change: Change, items: Iterable[Item]) -> None:
    for item in items:
        if not noted_version(change.ledger, at := item.fingerprint):
            name = change.dataset.name if change.dataset.successor(at) else ""
            change.add_event(
                VersionEvent(fingerprint=at, wording=wording_of(item), dataset=name, event_id=f"i{at}")
            )


def note_images(change: Change, fingerprint: str, prints: Sequence[ImagePrint]) -> None:
    event_id = derived_id("g", fingerprint, *(each.digest + each.pixels for each in prints))
    change.add_event(ImagesEvent(fingerprint=fingerprint, prints=list(map(vars, prints)), event_id=event_id))


def _prints(events: Iterable[ImagesEvent]) -> Prints:
    found = defaultdict(list)
    for event in events:
        found[event.fingerprint].append([ImagePrint(**each) for each in event.prints])
    return found


def _has_stamps(item: Item, forms: Iterable[Sequence[ImagePrint]]) -> bool:
    stamps = list(map(stamp_of, item.images))
    return all(stamps) and any([each.stamp for each in form] == stamps for form in forms)


class VersionNotes:
    """Notes the versions that were handed out or answered. Images are read here, where no write waits."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._handed_out: list[str] = []
        self._same_as: Mapping[str, str] = {}
        self._start_over(None)

    def _start_over(self, basis: object) -> None:
        self._basis, self._read = basis, 0
        self._epoch: object = None
        self._done: set[str] = set()
        self._just_asked: set[str] = set()
        self._replaced: set[tuple[ImageSource, str]] = set()
        self._print_of = cache(_print_or_none)

    def hand_out(self, change: Change, items: Sequence[Item]) -> None:
        """The wording is noted at once, so that an answer can be stored whatever becomes of the item."""
        note_wordings(change, items)
        self._handed_out += [item.fingerprint for item in items]

    def catch_up(self) -> bool:
        """Whether the record has news that `with_versions` would show."""
        with self._lock:
            dataset = self._store.dataset
            with self._store.read() as ledger:
                if self._basis is not dataset:
                    self._start_over(dataset)
                # A withdrawal shortens the list, and the rows after it may be new.
                start = self._read if self._epoch is ledger.epoch else 0
                wanted = {each.fingerprint for each in ledger.responses[start:]}.union(self._handed_out)
                self._read, self._epoch, self._handed_out = len(ledger.responses), ledger.epoch, []
                new, same_as = wanted - self._done, ledger.same_as
                seen = ledger.events_of(ImagesEvent) if new else []
            items = list(filter(None, map(dataset.by_fingerprint.get, sorted(new))))
            strangers = {each for each in new if not dataset.any_version(each)}
            has_news = bool(strangers) or same_as != self._same_as
            self._same_as, self._just_asked = same_as, wanted
            self._done |= strangers
            try:
                self._note(items, _prints(each for each in seen if each.fingerprint in new))
            except SeeduiError:
                self._handed_out += [item.fingerprint for item in items]
                raise
            return has_news

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """Catch up meanwhile, so that long work leaves few images to read at its end."""
        ended = threading.Event()

        def keep_up() -> None:
            while not ended.wait(1):
                # What fails is tried again, and the workspace's last try reports it.
                with suppress(SeeduiError):
                    self.catch_up()

        thread = threading.Thread(target=keep_up, name="seedui-versions", daemon=True)
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join()

    def found_replaced_image(self) -> bool:
        """Among the items that `catch_up` last saw asked. It is true once for each new file."""
        with self._lock:
            items = filter(None, map(self._store.dataset.by_fingerprint.get, self._just_asked))
            images = {each for item in items for each in item.images if isinstance(each, StoredImage)}
            found = {(each, stamp) for each in images if (stamp := each.newer_stamp())} - self._replaced
            self._replaced |= found
            return bool(found)

    def _note(self, items: Sequence[Item], prints: Prints) -> None:
        for start in range(0, len(items), _AT_ONCE):
            some = items[start : start + _AT_ONCE]
            unseen = [item for item in some if not _has_stamps(item, prints.get(item.fingerprint, ()))]
            unseen = [item for item in unseen if not _has_digests(item, prints.get(item.fingerprint, ()))]
            # Before the write, and one at a time, which leaves a core for answers.
            for image in (image for item in unseen for image in item.images):
                self._print_of(image)
            with self._store.write() as change:
                note_wordings(change, some)
                for item in unseen:
                    found = list(filter(None, map(self._print_of, item.images)))
                    if 0 < len(found) == len(item.images):
                        note_images(change, item.fingerprint, found)
            self._done.update(item.fingerprint for item in some)


def _print_or_none(image: ImageSource) -> ImagePrint | None:
    """An image that can't be read is not noted, so that mending it is no change. Its reader reports it."""
    try:
        return ImagePrint.of(image)
    except SeeduiError as error:
        log.debug("%s", error)
        return None


def _has_digests(item: Item, forms: Sequence[Sequence[ImagePrint]]) -> bool:
    whole = [[each.digest for each in form] for form in forms if all(each.pixels for each in form)]
    return bool(whole) and list(map(_digest_or_none, item.images)) in whole


def _digest_or_none(image: ImageSource) -> str | None:
    try:
        return digest_of(image.read().data)
    except SeeduiError as error:
        log.debug("%s", error)
        return None


def with_versions(store: Store, dataset: Dataset) -> Dataset:
    """The dataset as this record knows it. It is the same object where that changes nothing.

    An item whose image was replaced gets a fingerprint of its own, and `earlier` has the past versions.
    """
    with store.read() as ledger:
        noted = {event.fingerprint: event for event in ledger.events_of(VersionEvent)}
        responses, seen, same_as = list(ledger.responses), ledger.events_of(ImagesEvent), ledger.same_as
    prints = _prints(seen)
    answered = {each.fingerprint: each.response_id for each in responses if each.phase != "check"}
    found = _ImageCheck(dataset, {*noted, *answered, *prints}, prints).fingerprints()
    wanted = [same_as.get(each, each) for each in found]
    items = tuple(
        item if item.fingerprint == at else replace(item, identity=at)
        for item, at in zip(dataset, wanted, strict=True)
    )
    current = set(wanted)
    versions = [
        (event.dataset, item_from(event.wording, at)) for at, event in noted.items() if at not in current
    ]
    unknown = (id_ for at, id_ in answered.items() if at not in current and at not in noted)
    versions += [(row["dataset"], _from_row(row)) for row in store.response_rows(unknown)]
    names = {dataset.name, *(event.dataset for at, event in noted.items() if at in current)}
    if versions:
        legacy = [id_ for at, id_ in answered.items() if at in current and at not in noted]
        names.update(row["dataset"] for row in store.response_rows(legacy))
    earlier = {
        item.fingerprint: version
        for name, item in versions
        if (version := _as_earlier(dataset, item, name, names))
    }
    if all(old is new for old, new in zip(dataset, items, strict=True)) and earlier == dataset.earlier:
        return dataset
    return replace(dataset, items=items, earlier=earlier)


def _from_row(row: Mapping[str, str]) -> Item:
    choices = (len(row["shown_order"]) or len(LETTERS)) if row["accepted"] else 0
    return unknown_wording(row["fingerprint"], row, choices)


def _as_earlier(dataset: Dataset, item: Item, name: str, names: Collection[str]) -> EarlierVersion | None:
    """`names` are those that the dataset has gone by. A record may hold other datasets' answers too."""
    if not name:
        return EarlierVersion(item, "check")
    today = dataset.by_id.get(item.question_id)
    if today and family(today.wording) == family(item.fingerprint):
        return EarlierVersion(item, "image")
    if name not in names or (not today and dataset.is_selection):
        return None
    return EarlierVersion(item, "edited" if today else "removed")


class _ImageCheck:
    """Reads an image only where its stamp has changed, and decodes it only where its bytes have."""

    def __init__(self, dataset: Dataset, known: Collection[str], prints: Prints) -> None:
        self._dataset, self._prints = dataset, prints
        self._families: dict[str, list[str]] = defaultdict(list)
        for fingerprint in sorted(known):
            self._families[family(fingerprint)].append(fingerprint)
        self._digest_of = cache(_digest_or_none)
        self._print_of = cache(_print_or_none)

    def fingerprints(self) -> list[str]:
        quick = [self._by_bytes(item) for item in self._dataset]
        changed = {item.image for item, at in zip(self._dataset, quick, strict=True) if not at}
        seen = {item.image for item in self._dataset if item.wording in self._prints} if changed else set()
        all_saved_anew = len(changed) > max(_FEW, len(seen) / 2)
        return [
            at or self._by_looks(item, all_saved_anew) for item, at in zip(self._dataset, quick, strict=True)
        ]

    def _by_bytes(self, item: Item) -> str | None:
        versions = self._families.get(family(item.wording), []) if self._families else []
        if not item.images or (versions in ([], [item.wording]) and item.wording not in self._prints):
            return item.wording
        for at in versions:
            if _has_stamps(item, self._prints.get(at, ())):
                return at
        digests = list(filter(None, map(self._digest_of, item.images)))
        if len(digests) < len(item.images):
            return item.fingerprint
        for at in versions:
            if digests in ([each.digest for each in form] for form in self._prints.get(at, ())):
                return at
        return at if (at := revised(item, digests)) in versions else None

    def _by_looks(self, item: Item, all_saved_anew: bool) -> str:
        today = list(filter(None, map(self._print_of, item.images)))
        if len(today) < len(item.images):
            return item.fingerprint
        for at in self._families[family(item.wording)]:
            for form in self._prints.get(at, ()):
                pairs = zip(form, today, strict=False)
                if all(old.shows_same(new, all_saved_anew=all_saved_anew) for old, new in pairs):
                    return at
        return (
            revised(item, [each.digest for each in today]) if item.wording in self._prints else item.wording
        )


def keep(store: Store, question_ids: Iterable[str], *, undo: bool = False) -> None:
    """Count the answers to these items' earlier versions for the items as they stand. All, or none."""
    dataset = store.dataset
    with store.write() as change:
        pairs = [pair for each in question_ids for pair in _to_keep(change.ledger, dataset, each, undo=undo)]
        for old, new in pairs:
            # Its responses will be read under the new version, so nothing else would tell of this one.
            note_wordings(change, [old, new])
            change.add_event(KeepEvent(fingerprint=old.fingerprint, same_as="" if undo else new.fingerprint))


def _to_keep(ledger: Ledger, dataset: Dataset, question_id: str, *, undo: bool) -> list[tuple[Item, Item]]:
    if not (new := dataset.by_id.get(question_id)):
        raise SeeduiError(
            f'{dataset.name} has no item "{question_id}". The answers to a removed item count again once its '
            "row is back."
        )
    versions = [each.item for each in dataset.earlier.values() if each.item.question_id == question_id]
    if undo:
        if not (kept := [old for old in versions if old.fingerprint in ledger.same_as]):
            raise SeeduiError(
                f'No earlier version of item "{question_id}" is kept, so there is nothing to undo.'
            )
        return [(old, new) for old in kept]
    if not versions:
        raise SeeduiError(
            f'Item "{question_id}" has not changed. `seedui items changes` lists those that have.'
        )
    for old in versions:
        if fault := _why_not_same(old, new):
            raise SeeduiError(f'Item "{question_id}" can\'t keep its answers: {fault}. Nothing was kept.')
    return [(old, new) for old in versions if ledger.same_as.get(old.fingerprint) != new.fingerprint]


def _why_not_same(old: Item, new: Item) -> str:
    if change := type_change(old, new):
        return f"it went {change}. {type_change_advice(old, new).removesuffix('.')}"
    if bool(old.choices) != bool(new.choices):
        return "one version has choices and the other is typed"
    if old.image_size and old.image_size != new.image_size:
        return "its image has another size, so a stored click would mean another place"
    before, after = list(map(plain_text, old.choices)), list(map(plain_text, new.choices))
    moved = any(text in after and after[at : at + 1] != [text] for at, text in enumerate(before))
    if old.question and (len(before) != len(after) or moved):
        return "its choices were added to, taken away or moved, so a stored letter would mean something else"
    return ""
