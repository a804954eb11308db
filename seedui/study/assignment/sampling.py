"""Which items a study asks about, which it keeps for practice, and its attention checks."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace

from seedui.items import Dataset, Item
from seedui.locales import Catalogue
from seedui.store import derived_id
from seedui.study.language import worded_choices

# Stored answers name a check by the fingerprint of this wording, whatever it was shown in. It never changes.
_IDENTIFYING_QUESTION = "To show that you read each question, please {} “{}” here."


def drawn_order(items: Iterable[Item], *seed: object) -> list[Item]:
    """A random order that depends on neither the file's order of rows nor Python's version."""
    return sorted(items, key=lambda item: derived_id("", *map(str, seed), item.fingerprint))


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


def practice_items(dataset: Dataset, sample: Sequence[Item], count: int, seed: int) -> list[Item]:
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


@dataclass(frozen=True)
class AttentionCheck(Item):
    identity: str = ""

    @property
    def fingerprint(self) -> str:
        return self.identity


def check_items(dataset: Dataset, count: int, seed: int, words: Catalogue) -> list[Item]:
    return [_check(dataset, number, seed, words) for number in range(1, count + 1)]


def _check(dataset: Dataset, number: int, seed: int, words: Catalogue) -> AttentionCheck:
    model = replace(drawn_order(dataset, seed, "check", number)[0], question_id=f"check-{number}")
    rng = random.Random(f"{seed} check {number}")
    if model.choices:
        index = rng.randrange(len(model.choices))
        choice = model.choices[index].strip()
        check = replace(
            model, question=_IDENTIFYING_QUESTION.format("pick", choice), key=model.letters[index]
        )
        question = words("check.pick", choice=worded_choices(model, words).get(choice, choice))
    else:
        # A number suits every scorer's instruction, and the item's own answer would give its key away.
        key = str(rng.randrange(11, 100))
        check = replace(model, question=_IDENTIFYING_QUESTION.format("type", key), key=key, answers=(key,))
        question = words("check.type", answer=key)
    parts = {field.name: getattr(check, field.name) for field in fields(Item)}
    return replace(AttentionCheck(**parts, identity=check.fingerprint), question=question)
