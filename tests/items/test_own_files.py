"""What is understood in anyone's file, and what the flags add."""

import json

import pytest

from seedui.errors import SeeduiError
from seedui.items import load_items
from seedui.items.layouts.spelled_out import Lifted, lift
from seedui.items.presentation import movable_runs
from tests.items.forms import delimited, save
from tests.support import png

IMAGES = {f"{n}.png": png(n) for n in range(1, 5)}
ROW = {"id": "1", "question": "Which?", "options": ["x", "y"], "answer": "B", "image": "1.png"}
TYPED = {"id": "1", "question": "What?", "answer": "Oslo", "image": "1.png"}


@pytest.fixture
def load(tmp_path):
    def opened(*rows, **options):
        return load_items(save(tmp_path, {"q.json": json.dumps(rows), **IMAGES}), **options)

    return opened


def without(row, *names):
    return {name: cell for name, cell in row.items() if name not in names}


def shades(item):
    return [list(IMAGES.values()).index(image.read().data) + 1 for image in item.images]


@pytest.mark.parametrize(
    ("cells", "question", "expected", "placed"),
    [
        ({"image": ["2.png", "1.png"]}, "<image> or <image>?", [2, 1], "<image 1> or <image 2>?"),
        ({"image": "['2.png' '1.png']"}, "Which?", [2, 1], "Which?"),
        ({"image": "1.png", "image_2": "3.png"}, "<image 2>?", [1, 3], "<image 2>?"),
        ({"img1": "1.png", "img2": "", "img3": "3.png"}, "<image 3>?", [1, 3], "<image 2>?"),
        ({"image_0": "1.png", "image_1": "2.png"}, "<image 0>, <image 1>", [1, 2], "<image 1>, <image 2>"),
        ({"image_0": "1.png", "image_1": "2.png"}, "<image 1>, <image 2>", [1, 2], "<image 1>, <image 2>"),
        ({"image": "4.png", "image_1": "2.png"}, "Like <image 1>?", [4, 2], "Like <image 2>?"),
        ({"image": "2.png", "image_1": "2.png"}, "<image 1>?", [2], "<image 1>?"),
        ({"image": ""}, "Which?", [], "Which?"),
    ],
)
def test_each_mark_places_the_image_that_the_file_meant(load, cells, question, expected, placed):
    (item,) = load(without(ROW, "image") | cells | {"question": question})
    assert (shades(item), item.question) == (expected, placed)


@pytest.mark.parametrize("names", [("opt1", "opt2"), ("opa", "opb"), ("ans_0", "ans_1"), ("alt A", "alt B")])
def test_numbered_choices_are_recognised(load, names):
    assert load(without(ROW, "options") | dict(zip(names, "xy", strict=True)))[0].choices == ("x", "y")


def test_items_with_no_id_differ_by_any_image_and_by_context(load):
    row = without(ROW, "id")
    dataset = load(row, row | {"hint": "Up"}, *(row | {"image": ["1.png", n]} for n in ("2.png", "3.png")))
    assert len(dataset.by_id) == len(dataset.by_fingerprint) == 4


def test_an_explicit_image_id_joins_files_that_differ_and_never_parts_one_image(load):
    cells = (
        ("1.png", "sales"),
        ("2.png", "sales"),
        ("2.png", "copy"),
        ("3.png", ""),
        (["4.png", "3.png"], ""),
    )
    dataset = load(
        *(ROW | {"id": n, "image": image, "image_id": id_} for n, (image, id_) in enumerate(cells))
    )
    assert [item.image_id for item in dataset[:3]] == ["sales"] * 3
    assert [shades(item) for item in dataset[:2]] == [[1], [2]]
    assert list(dataset.clusters.values()) == [0, 0, 0, 3, 3]


def test_context_comes_from_its_columns_and_a_unit_only_with_a_typed_answer(load):
    more = {"passage": "Long ago.", "hint": "Up.", "unit": "3"}
    chosen, typed = load(ROW | more, TYPED | more | {"id": "2", "unit": "km"})
    assert (chosen.context, typed.context) == ("Long ago.\n\nUp.", "Long ago.\n\nUp.\n\nUnit: km")
    (plain,) = load(ROW | more, columns={"context": ""})
    assert (plain.context, "hint" in plain.metadata) == ("", False)


@pytest.mark.parametrize(
    "question",
    [
        "Which?\nA. one\nB. two",
        "Which?\r\nOptions:\r\n(A) one\r\n(B) two\r\nAnswer with the option's letter.",
        "Which? Choices: (A) one (B) two",
        "Which?\nOptions: A: one, B: two",
    ],
)
def test_a_certain_list_is_lifted(question):
    assert lift(question) == Lifted("Which?", ("one", "two"))


def test_choices_of_several_lines_are_lifted_after_a_lead_in():
    assert lift("Which?\nOptions: A: n = 1\nf(n), B: n = 2\ng(n)").choices == ("n = 1\nf(n)", "n = 2\ng(n)")


@pytest.mark.parametrize(
    "question",
    [
        "Which?\nOptions: A: one, B: two\nLook at the left half.",
        "Is (A) taller than (B) here?",
        "Read these.\nA. It rains\nB. It snows\nWhich of them is false?",
        "Which?\nA. one\nC. three",
        "Which?\nA. one\nB. two\nD. four",
        "Which?\nOptions: A: point A, B: one, A: two, B: three",
        "Which?\nA. one\nB. ",
    ],
)
def test_anything_less_certain_is_left(question):
    assert lift(question) is None


@pytest.mark.parametrize(
    "cells",
    [
        {"question": "Is it (A) up or (B) down?"},
        {"question": "Which?\nA. down\nB. up"},
        {"options": ["A. up", "B. in"]},
    ],
)
def test_choices_that_the_text_ties_to_letters_are_never_shuffled(load, cells):
    row = ROW | {"options": ["up", "down"]}
    (item,) = load(row | cells)
    assert (item.question, movable_runs(item)) == ((row | cells)["question"], [])
    assert movable_runs(load(row)[0]) == ["AB"]


def test_a_choice_that_reads_nan_stays_in_ones_own_file(tmp_path):
    row = without(ROW, "options") | {"A": "0", "B": "inf", "C": "nan"}
    assert load_items(save(tmp_path, {"q.csv": delimited([row]), **IMAGES}))[0].choices == ("0", "inf", "nan")


def test_a_typed_items_scorer_is_the_flags_then_the_rows_then_by_its_key(load):
    rows = [TYPED | {"id": key, "answer": key} for key in ("Oslo", "-1.5", "007")] + [
        TYPED | {"scorer": "anls"}
    ]
    assert [item.scorer for item in load(*rows)] == ["graded", "number", "graded", "anls"]
    assert [item.scorer for item in load(ROW | {"id": 0}, *rows, scorer="contains")] == [
        "choice",
        *["contains"] * 4,
    ]


def test_yes_and_no_become_choices_unless_a_scorer_is_named(load):
    rows = TYPED | {"answer": "no"}, TYPED | {"id": "2", "answer": "Yes."}
    assert [(item.choices, item.key) for item in load(*rows)] == [(("Yes", "No"), "B"), (("Yes", "No"), "A")]
    assert load(*rows, scorer="exact")[0].answers == ("no",)


@pytest.mark.parametrize(
    ("rows", "advice", "options"),
    [
        ([without(ROW, "question") | {"frage": "Which?"}], "--column question=", {"question": "Frage"}),
        ([without(ROW, "answer") | {"pick": "B"}], "--column key=", {"answer": "pick"}),
        ([without(ROW, "image", "id")], "--column image= with no name", {"image": ""}),
        ([ROW, ROW | {"image": "2.png"}], "--column id=", {"id": ""}),
    ],
)
def test_a_refusal_names_the_flag_that_helps(load, rows, advice, options):
    with pytest.raises(SeeduiError, match=advice):
        load(*rows)
    assert {(item.choices, item.key) for item in load(*rows, columns=options)} == {(("x", "y"), "B")}


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (
            [ROW | {"options": []}, TYPED | {"id": "2"}],
            {},
            "row 1: an item needs 2 to 26 choices.*--skip-bad",
        ),
        ([ROW | {"question": "<image 1>?", "image": ""}], {}, "places image 1, and it has 0"),
        ([ROW | {"question": "<image 2>?", "image_2": "", "image_3": "3.png"}], {}, "whose cell is empty"),
        ([ROW | {"answer": "hidden"}, ROW | {"id": "2", "answer": "hidden"}], {}, "open one that has keys"),
        ([TYPED], {"scorer": "number"}, '"Oslo" is not a number'),
        ([TYPED], {"scorer": "choice"}, "it has no choices"),
        ([TYPED], {"scorer": "judge"}, "not one of choice, graded"),
        ([TYPED | {"answer": "1", "precision": "0.01"}], {}, "not a number of decimal places"),
        ([ROW], {"columns": {"colour": "id"}}, '"colour" is not a field'),
        ([ROW], {"columns": {"subset": "kind"}}, 'no column "kind"'),
        ([ROW], {"where": {"kind": "a"}}, 'no column "kind". Give --where one of'),
        ([ROW], {"where": {"id": "2"}}, "one of its values: 1"),
        ([ROW | {"answer": "Z"}], {"skip_bad": True}, "not one of A to B"),
    ],
)
def test_what_would_be_misread_is_refused(load, rows, options, cause):
    with pytest.raises(SeeduiError, match=cause):
        load(*rows, **options)


def test_rows_that_are_not_selected_may_be_bad_and_still_tell_how_keys_count(load):
    rows = [ROW | {"answer": 1, "split": "Dev"}, ROW | {"answer": 0, "split": "test", "image": "gone.png"}]
    dataset = load(*rows, where={"Split": "dev"})
    assert [item.key for item in dataset] == ["B"]
    assert dataset.notes == ("Only the rows where split is dev are used: 1 of 2.",)


def test_the_sample_can_be_narrowed():
    assert {item.subset for item in load_items("sample", where={"subset": "map"})} == {"map"}


def test_skipped_rows_are_counted(load):
    dataset = load(
        ROW, ROW | {"id": "2", "image": "gone.png"}, ROW | {"id": "3", "answer": "Z"}, skip_bad=True
    )
    assert (list(dataset.by_id), dataset.notes) == (
        ["1"],
        ("Left out for their problems (--skip-bad): 2 rows.",),
    )


def test_an_image_that_no_item_shows_is_mentioned(load):
    (note,) = load(ROW | {"mask": "2.png", "copy": "1.png", "origin": "scan.png"}).notes
    assert note.startswith("The column mask holds images that are not shown")


def test_a_table_with_choices_is_taken_before_one_of_replies(tmp_path):
    save(tmp_path, {"q.json": json.dumps([ROW]), "a_replies.csv": delimited([TYPED]), **IMAGES})
    assert load_items(tmp_path)[0].choices == ("x", "y")
