"""What seedui itself adds to an item is in the study's language, and fits the person's arm."""

import json
from dataclasses import replace

from tests.mixed_items import MIXED
from tests.server import Person
from tests.support import dataset_of


def test_a_unit_and_yes_and_no_are_in_the_studys_language(open_site):
    closed = replace(MIXED.by_id["plain"], choices=("Yes", "No"), fixed_order=True, context="甲\n\nUnit: mm")
    client = open_site(study='language = "zh"\nattention_checks = 1', dataset=dataset_of(closed))
    check, item = Person(client).next(2)["items"]
    assert (item["choices"], item["context"]) == (["是", "否"], "甲\n\n单位：mm")
    assert check["question"].partition("“")[2][0] in check["choices"]


def test_an_arm_with_no_image_is_shown_no_mark_and_told_to_copy_from_none(open_site):
    dataset = dataset_of(MIXED.by_id["several"], MIXED.by_id["name"])
    client = open_site(study='[[arms]]\nname = "blind"\nimage = false', dataset=dataset)
    typed, several = sorted(Person(client).next(2)["items"], key=lambda item: len(item["choices"]))
    assert "<image" not in json.dumps(several)
    assert several["question"] == "Which has one side more than [image 1, not shown]?"
    assert len(set(several["choices"])) == 4
    assert "image" not in typed["instruction"]
