"""The page checks a typed answer by itself. `entry.test.js` holds it to the same entries as these."""

import json
from pathlib import Path

import pytest

from seedui.errors import SeeduiError
from seedui.items.numerals import to_number
from seedui.items.presentation import present
from seedui.scoring import SCORERS
from seedui.scoring.replies.typed import LONGEST_ANSWER
from seedui.ui.render import static
from tests.support import typed_item

ENTRIES = json.loads(Path(__file__).with_name("entries.json").read_text(encoding="utf-8"))


def test_what_the_page_takes_for_a_number_is_read_as_one():
    assert [entry for entry in ENTRIES["numbers"] if to_number(entry) is None] == []


@pytest.mark.parametrize("name", [name for name in SCORERS if name not in ("choice", "point")])
def test_the_server_refuses_only_what_the_page_does_not_send(name):
    scorer, shown, refused = SCORERS[name], present(typed_item(name, "1")), []
    for entry in (entry for entries in ENTRIES.values() for entry in entries):
        try:
            scorer.parse(shown, entry)
        except SeeduiError:
            refused.append(entry)
    assert refused == (ENTRIES["lone_commas"] if scorer.reads_numbers else [])


def test_the_field_is_as_long_as_an_answer_may_be():
    assert f"LONGEST_ANSWER = {LONGEST_ANSWER};" in static("widget/item/entry.js")
