import json
import random
from dataclasses import replace

import pytest

from seedui.compare.search import ItemSearch
from seedui.items.grouping import BLANK, categories, grouping, in_order
from tests.support import make_dataset


def with_column(cells):
    made = make_dataset(len(cells))
    items = (
        replace(item, metadata={"x": cell} if cell else {}) for item, cell in zip(made, cells, strict=True)
    )
    return replace(made, items=tuple(items))


@pytest.mark.parametrize(
    "values",
    [
        ("easy", "medium", "hard"),
        ("Very_Easy", "Easy", "Moderate", "Difficult", "unknown", BLANK),
        ("low", "medium", "high"),
        ("elementary school", "high school", "college", "daily life"),
        ("简单", "中等", "困难"),
        ("level 2", "level 10"),
        ("-1", "0.25", "0.5", "2", "10"),
        ("advanced", "Algebra", "basic", "Chemistry", "physics"),
    ],
)
def test_values_keep_their_natural_order(values):
    assert in_order(random.Random(1).sample(values, len(values))) == in_order(reversed(values)) == values


@pytest.mark.parametrize(
    "write",
    [json.dumps, repr, lambda skills: repr(skills).replace(",", ""), ", ".join, ";".join, " | ".join],
)
def test_an_item_counts_under_each_member_of_its_list_however_it_was_saved(write):
    lists = [["perception", "logic"], ["logic"], ["Logic", "text reading", "logic"], []]
    dataset = with_column([write(each) for each in lists])
    found = grouping(dataset, "x")
    assert found.of_item == [("perception", "logic"), ("logic",), ("logic", "text reading"), (BLANK,)]
    assert ItemSearch(dataset).matching("x=logic", "").tolist() == [True, True, True, False]
    assert ItemSearch(dataset).matching("x=", "").tolist() == [False, False, False, True]


@pytest.mark.parametrize("cells", [["Lyon, France", "Paris, France"], ["1", "1,000"], ["[0, 5)", "[5, 9)"]])
def test_a_comma_alone_makes_no_list(cells):
    assert grouping(with_column(cells), "x").values == tuple(cells)


def test_free_text_is_no_category():
    assert categories(with_column(["easy", "hard"] * 6)) == ["x"]
    assert categories(with_column(['["a", "b"]', '["b", "c"]', '["a"]'] * 4)) == ["x"]
    passages = [f"Read the chart of {topic} and then answer the question." for topic in ("rain", "rent")]
    assert categories(with_column(passages * 6)) == []
    assert categories(with_column(["blurred", "ask Jo", "check key", *[""] * 9])) == []
    assert categories(with_column([f"id{n}" for n in range(12)])) == []
