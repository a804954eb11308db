import json

import pytest

from seedui.errors import SeeduiError
from seedui.items import load_items
from tests.items import forms
from tests.support import png

WORDS = ["north", "south", "east", "it's west"]
COUNTS = ["2", "3", "4", "5"]
LABELS = ["C", "A", "D", "B"]


def keys(folder, choices, answers, column="answer", form="json", **options):
    rows = [
        {"id": n, "question": "Which?", "options": choices, column: answer, "image": "a.png"}
        for n, answer in enumerate(answers)
    ]
    text = json.dumps(rows) if form == "json" else forms.delimited(rows)
    items = load_items(forms.save(folder, {f"q.{form}": text, "a.png": png()}), **options)
    return "".join(item.key for item in items)


@pytest.mark.parametrize(
    ("choices", "answers", "settings", "expected"),
    [
        (WORDS, ["b", " C ", "(D)", "A.", "Option B", "C) east", ["D"]], {}, "BCDABCD"),
        (WORDS, ["east", "South ", "it’s west"], {}, "CBD"),
        (WORDS, ["east", "A"], {}, "CA"),
        (WORDS, [0, 2], {}, "AC"),
        (WORDS, [4, 2], {}, "DB"),
        (WORDS, ["4.0", "2.0"], {"form": "csv"}, "DB"),
        (WORDS, [1, 2], {"key_base": 0}, "BC"),
        (WORDS, [1, 2], {"key_base": 1}, "AB"),
        (WORDS, ["A", "east"], {"key_base": 1}, "AC"),
        (COUNTS, ["2", "3"], {}, "AB"),
        (COUNTS, [2, 5], {}, "AD"),
        (COUNTS, [2, 3], {"key_base": 0}, "CD"),
        (COUNTS, [2, 3], {"column": "answer_text"}, "AB"),
        (COUNTS, [2, 4], {"column": "answer_index"}, "BD"),
        (["1", "2", "3", "4"], [2, 3], {"form": "csv"}, "BC"),
        (["a", "A", "b"], ["A"], {"column": "answer_text"}, "B"),
        (LABELS, ["A"], {"column": "answer_letter"}, "A"),
        (["True", "False"], [False], {}, "B"),
    ],
)
def test_a_key_is_read_in_the_one_way_that_fits_the_file(tmp_path, choices, answers, settings, expected):
    assert keys(tmp_path, choices, answers, **settings) == expected


@pytest.mark.parametrize(
    ("choices", "answers", "settings", "cause"),
    [
        (WORDS, [1, 2], {}, "as 0 or as 1. Pass --key-base"),
        (WORDS, [0, 4], {}, "some numeric answers count from 0 and others from 1"),
        (WORDS, [1, 4], {"key_base": 0}, 'row 2: the answer "4" is not one of A to D'),
        (WORDS, ["A", "B", 0], {}, "row 3: .* pass --key-base if it is a position"),
        (WORDS, ["A", "B", 0, 4], {}, "count from 0 and others from 1"),
        (WORDS, ["A", "E"], {}, 'row 2: the answer "E" is not one of A to D'),
        (WORDS, ["A", "A or B"], {}, "row 2: the answer"),
        (WORDS, ["A", "B) east"], {}, "row 2: the answer"),
        (WORDS, ["A", None], {}, "row 2: it has no answer"),
        (WORDS, ["A"], {"key_base": 2}, "must be 0 or 1"),
        (COUNTS, [2, 3], {}, "text or its position"),
        (COUNTS, ["2", "3"], {"form": "csv"}, "text or its position"),
        (LABELS, ["A"], {}, "letter or its text"),
        (["x", "", "z"], ["B"], {}, "an empty choice"),
    ],
)
def test_a_doubtful_key_is_refused_with_the_cause(tmp_path, choices, answers, settings, cause):
    with pytest.raises(SeeduiError, match=cause):
        keys(tmp_path, choices, answers, **settings)


def test_either_twin_of_the_key_is_right(tmp_path):
    assert load_items(forms.one_item(tmp_path, options=["x", "y", "x "]))[0].accepted == {"A", "C"}
