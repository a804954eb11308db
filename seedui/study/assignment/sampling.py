"""Which items a study asks about, which it keeps for practice, and its attention checks."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from seedui.items import Dataset, Item
from seedui.items.points import rescaled, written
from seedui.locales import Catalogue
from seedui.store import Ledger, Snapshot, derived_id
from seedui.store.events import StudyEvent, UndoRulingEvent
from seedui.study.language import worded_choices

# Stored answers name a check by the fingerprint of this wording, whatever it was shown in. It never changes.
_IDENTIFYING_QUESTION = "To show that you read each question, please {} “{}” here."
QUARTERS = {
    "top_left": (0, 0, 1, 1),
    "top_right": (1, 0, 2, 1),
    "bottom_left": (0, 1, 1, 2),
    "bottom_right": (1, 1, 2, 2),
}
"""Where a check may ask for a click, in halves of the image."""


def drawn_order(items: Iterable[Item], *seed: object) -> list[Item]:
    """A random order that depends on neither the file's order of rows nor Python's version."""
    return sorted(items, key=lambda item: derived_id("", *map(str, seed), item.wording))


def _shares(sizes: Mapping[str, int], total: int, start: Mapping[str, int]) -> Counter[str]:
    """Split `total` in proportion to `sizes` by largest remainder, with no part below its `start`."""
    whole = sum(sizes.values())
    parts = Counter(start)
    for _ in range(total - parts.total()):
        parts[max(sorted(sizes), key=lambda name: sizes[name] * total - parts[name] * whole)] += 1
    return parts


def draw_sample(
    dataset: Dataset, size: int | None, seed: int, keep: Sequence[str] = (), barred: Collection[str] = ()
) -> list[str]:
    """Fingerprints of `size` items, in proportion by subset and then subtype, starting with `keep`."""
    kept = [dataset.by_fingerprint[fingerprint] for fingerprint in keep]
    drawn = drawn_order((item for item in dataset if item.fingerprint not in barred), seed)
    size = min(size or len(drawn), len(drawn))
    sample = dict.fromkeys(keep)
    subsets = _shares(Counter(item.subset for item in drawn), size, Counter(item.subset for item in kept))
    for subset, share in sorted(subsets.items()):
        members = [item for item in drawn if item.subset == subset]
        have = Counter(item.subtype for item in kept if item.subset == subset)
        wanted = _shares(Counter(item.subtype for item in members), share, have)
        for item in members:
            if have[item.subtype] < wanted[item.subtype] and item.fingerprint not in sample:
                have[item.subtype] += 1
                sample[item.fingerprint] = None
    return list(sample)


def practice_items(dataset: Iterable[Item], sample: Sequence[Item], count: int, seed: int) -> list[Item]:
    """Up to `count` items outside the sample: on other images where there are any, across subsets."""
    if not count:
        return []
    asked, shown = {item.fingerprint for item in sample}, {item.image_id for item in sample}
    outside = drawn_order((item for item in dataset if item.fingerprint not in asked), seed, "practice")
    picked: list[Item] = []
    while outside and len(picked) < count:
        best = min(
            outside,
            key=lambda item: (
                item.image_id in shown,
                sum(item.image_id == other.image_id for other in picked),
                sum(item.subset == other.subset for other in picked),
            ),
        )
        outside.remove(best)
        picked.append(best)
    return picked


@dataclass(frozen=True)
class StudyItems:
    """A study's items as they stand today."""

    sample: list[Item]
    screening: list[Item]
    practice: list[Item]
    former: Mapping[str, str]
    """For each version that is no longer asked, the fingerprint of the one that is, or nothing."""


def study_items(record: Ledger | Snapshot, dataset: Dataset, started: StudyEvent) -> StudyItems:
    """The draw is never rewritten. An edited item keeps its place, and a spare takes that of a lost one."""
    dropped, seed = record.dropped, started.settings.get("seed", 1)

    def today(fingerprint: str) -> Item | None:
        item = dataset.successor(fingerprint)
        return item if item and item.fingerprint not in dropped else None

    def standing(fingerprints: Iterable[str]) -> list[Item]:
        return list({item.fingerprint: item for item in filter(None, map(today, fingerprints))}.values())

    sample, test = standing(started.sample), standing(started.screening)
    usable = [item for item in dataset if item.fingerprint not in dropped]
    test += practice_items(usable, [*sample, *test], len(started.screening) - len(test), seed)
    practice = practice_items(usable, [*sample, *test], started.settings.get("practice", 0), seed)
    lost = [dataset.any_version(each) for each in started.sample if not today(each)]
    if (lost or dataset.earlier or record.events_of(UndoRulingEvent)) and not dataset.is_selection:
        by_phase = defaultdict(set)
        for response in record.responses:
            person = record.responders.get(response.responder_id)
            if response.study == started.subject and person and not person.details.imported:
                by_phase[response.phase].add(response.fingerprint)
        drawn = {item.fingerprint for item in sample}
        in_use = [item for item in standing(sorted(by_phase["main"])) if item.fingerprint not in drawn]
        # People have seen the keys of the practice items and may have passed on the test's.
        shown = [*test, *practice, *standing(by_phase["practice"] | by_phase["screening"]), *in_use]
        taken = drawn.union(item.fingerprint for item in shown)
        fresh = sorted(
            (item for item in usable if item.fingerprint not in taken),
            key=lambda item: derived_id("", str(seed), "spare", item.question_id),
        )
        sample += {item.fingerprint: item for item in (*_spares(lost, [*in_use, *fresh]), *in_use)}.values()
    asked = {item.fingerprint for item in sample}
    gone = {*dataset.earlier, *dropped, *started.sample} - asked
    former = {each: item.fingerprint if (item := today(each)) else "" for each in gone}
    return StudyItems(sample, test, [item for item in practice if item.fingerprint not in asked], former)


def _spares(lost: Sequence[Item | None], candidates: Sequence[Item]) -> list[Item]:
    """For each lost item the first candidate of its subtype, else of its subset, else of any."""
    picked: dict[str, Item] = {}
    for depth in (2, 1, 0):
        queues: dict[tuple[str, ...], list[Item]] = defaultdict(list)
        for item in reversed(candidates):
            if item.fingerprint not in picked:
                queues[(item.subset, item.subtype)[:depth]].append(item)
        left = []
        for old in lost:
            if queue := queues[(old.subset, old.subtype)[:depth] if old else ()]:
                spare = queue.pop()
                picked[spare.fingerprint] = spare
            else:
                left.append(old)
        lost = left
    return list(picked.values())


def mixed_order(items: Iterable[Item], rng: random.Random) -> list[Item]:
    """A random order in which each image comes up once before any comes up again."""
    shuffled = list(items)
    rng.shuffle(shuffled)
    seen: Counter[str] = Counter()
    rounds: dict[int, list[Item]] = defaultdict(list)
    for item in shuffled:
        # Items with no image have none in common, and would otherwise all come last.
        image = item.image_id or item.fingerprint
        rounds[seen[image]].append(item)
        seen[image] += 1
    order: list[Item] = []
    for members in rounds.values():
        # Shuffled again, or images with many questions would crowd the start of the first round.
        rng.shuffle(members)
        if order and order[-1].image_id == members[0].image_id:
            members.reverse()
        order += members
    return order


def check_items(dataset: Dataset, count: int, seed: int, words: Catalogue) -> list[Item]:
    return [_check(dataset, number, seed, words) for number in range(1, count + 1)]


def _check(dataset: Dataset, number: int, seed: int, words: Catalogue) -> Item:
    model = replace(
        drawn_order(dataset, seed, "check", number)[0], question_id=f"check-{number}", identity=""
    )
    rng = random.Random(f"{seed} check {number}")
    if model.choices:
        index = rng.randrange(len(model.choices))
        choice = model.choices[index].strip()
        key, asked = model.letters[index], _IDENTIFYING_QUESTION.format("pick", choice)
        check = replace(model, question=asked, key=key, answers=() if model.is_single_choice else (key,))
        question = words("check.pick", choice=worded_choices(model, words).get(choice, choice))
    elif model.image_size:
        quarter = rng.choice(list(QUARTERS))
        key = written(rescaled(QUARTERS[quarter], (2, 2), model.image_size))
        check = replace(
            model, question=_IDENTIFYING_QUESTION.format("click", quarter), key=key, answers=(key,)
        )
        question = words(f"check.{quarter}")
    else:
        # A number suits every scorer's instruction, and the item's own answer would give its key away.
        key = str(rng.randrange(11, 100))
        asked = _IDENTIFYING_QUESTION.format("type", key)
        check = replace(model, question=asked, key=key, answers=(key,), tolerance="")
        question = words("check.type", answer=key)
    return replace(check, question=question, identity=check.fingerprint)
