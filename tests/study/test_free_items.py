import random
from collections import Counter
from types import SimpleNamespace

import pytest

from seedui.study.assignment.pool import FreeItems


def filed(images):
    free = FreeItems({name: SimpleNamespace(image_id=image) for name, image in images.items()})
    for name in images:
        free.set_load(name, 0)
    return free


@pytest.mark.parametrize("seed", range(40))
def test_each_pick_is_among_the_best_of_all_free_items(seed):
    rng = random.Random(seed)
    images = {f"q{n}": f"image {rng.randrange(25)}" for n in range(80)}
    free, loads = filed(images), dict.fromkeys(images, 0)
    for _ in range(10):
        for name in rng.sample(list(images), 20):
            loads[name] = rng.choice([0, 1, 2, None])
            free.set_load(name, loads[name])
        has, count = set(rng.sample(list(images), rng.randrange(15))), rng.randrange(70)
        left = {name for name, load in loads.items() if load is not None} - has
        sizes = Counter((loads[name], images[name]) for name in left)
        seen = Counter(images[name] for name in has)
        picked = free.pick(count, has, rng)
        assert len(picked) == min(count, len(left))
        for name in picked:
            rank = {
                each: (loads[each], seen[images[each]], -sizes[loads[each], images[each]]) for each in left
            }
            assert rank[name] == min(rank.values())
            left.remove(name)
            seen[images[name]] += 1


def test_equal_items_are_equally_likely():
    free, rng = filed({f"q{n}": f"image {n % 5}" for n in range(10)}), random.Random(1)
    drawn = Counter(name for _ in range(2000) for name in free.pick(2, (), rng))
    assert len(drawn) == 10
    assert 340 < min(drawn.values()) <= max(drawn.values()) < 460


def test_items_with_no_image_do_not_count_as_one_image():
    free = filed({"a": "", "b": "", "c": "chart", "d": "chart"})
    assert {"a", "b"} < set(free.pick(3, (), random.Random(1)))
