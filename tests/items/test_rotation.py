import pytest

from seedui.items import Item
from seedui.items.presentation import rotations
from tests.support import Swatch, typed_item


@pytest.mark.parametrize(
    ("choices", "orders"),
    [
        (("red", "green", "blue", "grey"), ["ABCD", "BCDA", "CDAB", "DABC"]),
        (("yes", "no"), ["AB", "BA"]),
        (("red", "green", "blue", "None of the above"), ["ABCD", "BCAD", "CABD"]),
        (("red", "green", "All of the above", "one", "two", "six"), ["ABCDEF", "BACEFD", "ABCFDE"]),
        (("red", "green", "Both A and B"), ["ABC"]),
    ],
)
def test_each_choice_that_may_move_visits_every_place_open_to_it(choices, orders):
    assert rotations(Item("q", "Which?", choices, "A", "", "", "i", Swatch(1), {})) == orders


def test_a_typed_item_has_nothing_to_rotate():
    assert rotations(typed_item("exact", "7")) == [""]
