from dataclasses import replace

import pytest

from seedui.errors import SeeduiError
from seedui.items.presentation import Presentation, present
from seedui.scoring import score, scorer_of
from tests.support import typed_item

FRUIT = ("red apple", "red", "plums, ripe", "12")
SELECT = replace(typed_item("set", "A, C"), choices=FRUIT)
ORDER = replace(typed_item("sequence", "C, A, D, B"), choices=FRUIT)
CLICK = typed_item("point", "20, 30, 90, 50", image_size=(200, 100))


def read(item, reply, presentation=None, cut_off=False):
    return scorer_of(item).read(present(item, presentation or Presentation()), reply, cut_off=cut_off)


@pytest.mark.parametrize(
    "reply",
    [
        "A, C",
        "CA",
        "a c",
        "B looks wrong.\nANSWER: A,C",
        "**Answer:** (A) and (C).",
        r"So \boxed{\text{A, C}}",
        '<answer>["A", "C"]</answer>',
        "The correct options are A and C, because B is a colour.",
        "The answer is A and C. B is only a colour.",
        "A. red apple, C. plums, ripe",
        "Red apple and plums, ripe",
        "Options A and C are correct.",
        "These apply:\n- A) red apple\n- C) plums, ripe",
        "Final answer:\nA) red apple\nC) plums, ripe\n\nI checked each.",
        "答案：A、C",
        "ANSWER: B\nWait, no.\nANSWER: A, C",
    ],
)
def test_a_reply_is_read_as_the_choices_that_it_commits_to(reply):
    assert read(SELECT, reply) == "A, C"


@pytest.mark.parametrize(
    "reply", ["", "A or C", "ANSWER: A, E", "A cat sits there.", "I can't tell: A, C", "<think>A, C"]
)
def test_a_reply_that_commits_to_no_choices_has_no_answer(reply):
    assert read(SELECT, reply) is None


@pytest.mark.parametrize(
    "reply", ["C > A > D > B", "ANSWER: C -> A -> D -> B", "The order is:\n1. C\n2. A\n3. 12\n4. red"]
)
def test_an_order_is_read_in_order(reply):
    assert score(ORDER, read(ORDER, reply)) == 1
    assert score(ORDER, "A, B, C, D") == score(ORDER, "C, A, D") == 0


def test_shuffled_letters_are_stored_as_the_datasets_and_shown_back_as_they_were_seen():
    shown = present(SELECT, Presentation("DCBA"))
    assert scorer_of(SELECT).parse(shown, "B, D") == read(SELECT, "D, B", Presentation("DCBA")) == "A, C"
    assert scorer_of(SELECT).display(shown, "A, C") == "B, D"
    assert scorer_of(ORDER).parse(shown, "B, D, A, C") == ORDER.key
    assert [score(SELECT, each) for each in ("A, C", "A", "A, B, C")] == [1, 0, 0]


@pytest.mark.parametrize(
    ("key", "reply", "as_set", "as_sequence"),
    [
        ("Oslo, Bern, Rome", "oslo; bern and Rome.", 1, 1),
        ("Oslo, Bern, Rome", "The ranking is:\n1. **Oslo**\n2. **Bern**\n3. **Rome**", 1, 1),
        ("Oslo, Bern, Rome", 'ANSWER: ["Rome", "Oslo", "Bern"]', 1, 0),
        ("Oslo, Bern, Rome", "Oslo", 0, 0),
        ("Oslo, Bern", "Oslo, Bern, Rome", 0, 0),
        ("Trinidad and Tobago, Peru", "Trinidad and Tobago → Peru", 1, 1),
        ("1000, 2, 0.5", "1,000, two, 0.50", 1, 1),
        ("100, 200, 300", "100,200,300", 1, 1),
        ("{1, 2}", r"\boxed{\{2, 1\}}", 1, 0),
    ],
)
def test_a_typed_list_needs_just_the_keys_members(key, reply, as_set, as_sequence):
    items = typed_item("set", key), typed_item("sequence", key)
    assert [score(item, read(item, reply)) for item in items] == [as_set, as_sequence]
    assert [score(item, reply) for item in items] == [as_set, as_sequence]


@pytest.mark.parametrize(
    "reply",
    [
        "40, 35",
        "The image spans (0, 0) to (200, 100).\nANSWER: (40, 35)",
        '<answer>\n{"coordinate":[40,35]}\n</answer>',
        '```json\n{\n"point_2d": [\n40,\n35\n]\n}\n```',
        "pyautogui.click(x=40, y=35)",
        '<point x="40" y="35">',
        "<|box_start|>(30,30),(50,40)<|box_end|>",
        "[30, 30, 50, 40]",
        "It is not at (1, 2). Click at （40，35）.",
    ],
)
def test_a_reply_is_read_as_its_point_or_the_middle_of_its_box(reply):
    assert read(CLICK, reply) == "40, 35"


def test_a_reply_with_no_point_or_two_has_no_answer():
    assert {read(CLICK, each) for each in ("On the left.", "(40, 35) or maybe (10, 10)", "(40%, 35%)")} == {
        None
    }
    assert read(CLICK, "I see one at (40, 35) and", cut_off=True) is None


def test_a_point_is_brought_from_its_grid_to_pixels_and_is_right_up_to_the_boxs_edge():
    assert read(CLICK, "(451, 500)", Presentation(grid=(1000, 1000))) == "90.2, 50"
    assert [score(CLICK, each) for each in ("90, 50", "20, 30", "90.2, 50", "20", "x")] == [1, 1, 0, 0, 0]
    assert score(CLICK, "95, 50", CLICK.accepted | {"95, 50"}) == 1


@pytest.mark.parametrize(
    ("item", "entry"), [(CLICK, "201, 5"), (CLICK, "nan, 5"), (CLICK, ""), (SELECT, "E")]
)
def test_an_entry_that_no_widget_gives_is_refused(item, entry):
    with pytest.raises(SeeduiError):
        scorer_of(item).parse(present(item), entry)


def test_chance_is_one_answer_among_all_that_can_be_given():
    some = replace(ORDER, key="C, A", answers=("C, A",))
    chances = [scorer_of(item).chance(item, item.accepted) for item in (SELECT, ORDER, some, CLICK)]
    assert chances == pytest.approx([1 / 15, 1 / 24, 1 / 64, 70 * 20 / (200 * 100)])
