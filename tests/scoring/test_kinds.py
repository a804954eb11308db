"""Each kind of typed answer that is easily marked wrongly, whether a person or a model gives it."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedui import extract_choice
from seedui.items.item import TYPED_SCORERS
from seedui.items.presentation import present
from seedui.scoring import score, scorer_of, settles
from tests.support import typed_item

RIGHT, WRONG, UNGRADED = (1, True), (0, True), (0, False)


def item_of(scorer, *keys, question="How long is the rod?", **fields):
    return replace(typed_item(scorer, *keys, **fields), question=question)


def read(item, reply):
    return scorer_of(item).read(present(item), reply)


def check(item, right=(), wrong=(), ungraded=()):
    """As a person's entry, which is stored as typed, and as a model's reply, which is read first."""
    wanted = dict.fromkeys(right, RIGHT) | dict.fromkeys(wrong, WRONG) | dict.fromkeys(ungraded, UNGRADED)

    def marks(stored):
        return UNGRADED if stored is None else (score(item, stored), settles(item, stored))

    assert {text: marks(read(item, text)) for text in wanted} == wanted
    typed = [text for text in wanted if "\n" not in text]
    assert {text: marks(text) for text in typed} == {text: wanted[text] for text in typed}


@pytest.mark.parametrize("question", ["How many bars pass 4?", "Is it 3 or 4?", "How many are in <image 4>?"])
def test_a_number_that_the_question_holds_can_be_the_answer(question):
    check(item_of("number", "4", question=question), ["4", "4.", "**4**", "Four", "4 bars"], ["3"])


@pytest.mark.parametrize(
    ("key", "forms"),
    [
        (
            "3.5",
            [
                "3 1/2",
                "3½",
                r"\boxed{3\frac{1}{2}}",
                "three and a half",
                "three point five",
                "It is 3 1/2 m.",
            ],
        ),
        ("-7", ["negative 7", "minus seven", "ANSWER: - 7", "−7", "x = -7"]),
        ("2500000", ["2 500 000", "2.5 million", r"2.5 \times 10^6", "25,00,000", r"$2{,}500{,}000$"]),
        ("121", ["one hundred and twenty-one", "ANSWER: 121 (11 rows of 11)", "11 x 11 = 121"]),
        ("41", [r"\boxed{41^\circ}", "41°", "about 41 degrees", "Final answer:\n- 41"]),
        ("3,450", ["3450", "three thousand four hundred fifty"]),
        ("35%", ["35", "0.35", "35 per cent"]),
        ("0.46", ["46%", "28% + 18% = **46.00%**"]),
        ("$6.20", ["6.2", "$6.20"]),
        ("5/8", ["0.625", r"\frac{5}{8}"]),
        ("1/3", ["0.333", "0.3333", "2/6"]),
        ("1E-05", ["0.00001", "10^-5", "10⁻⁵"]),
    ],
)
def test_a_number_is_right_in_any_form(key, forms):
    check(item_of("number", key), [key, *forms])


@pytest.mark.parametrize("wrapping", ["{}", "ANSWER: {}", r"So it is $\boxed{{{}}}$."])
def test_a_part_of_an_answer_earns_nothing(wrapping):
    other_numbers = ["2 1/2", "2½", "negative 2", "2 500 000", "2 million", "twenty-two", "two hundred"]
    no_numbers = [
        *(r"\frac{\pi}{2}", "pi/2", r"2 - 2\pi", "2*sqrt(2)", "√2", "x + 2", "2x", "2^3", "2:1", "2(1+x)"),
        *("2, 6, 9", "2 and 6", "(2, 3)", "x = 2, y = 3", "2 or 3", "2-3", "2 feet 6 inches", "two thirds"),
        *("more than 2", "not 2", "< 2", r"\sin 2", "2k"),
    ]
    item = item_of("number", "2")
    assert [
        each for each in other_numbers + no_numbers if score(item, read(item, wrapping.format(each)))
    ] == []
    check(item, ungraded=[wrapping.format(each) for each in no_numbers])


def test_a_number_that_may_be_rounded_or_in_another_unit_is_ungraded():
    check(item_of("number", "27.33"), [], ["28", "27.4"], ["27.3", "27.3333", "0.2733", "27.33 million"])
    check(item_of("number", "27.33", precision=2), ["27.3333"], ["27.3"])
    check(item_of("number", "2.5", question="How many, in millions?"), ["2.5 million"])


def test_a_precision_never_rounds_the_key_away():
    check(item_of("number", "1E-05", precision=2), ["0.00001"], ["0", "0.004"])


def test_a_tolerance_is_an_amount_or_a_share_of_the_key():
    check(item_of("number", "-20", tolerance="0.5"), ["-19.5", "-20.5"], ["-20.51", "20"])
    check(item_of("number", "-20", tolerance="5%"), ["-19", "-21"], ["-21.01"])


def test_words_that_only_repeat_the_question_are_not_its_answer():
    item = item_of("graded", "Vesta", question="Which asteroid is the brightest in the night sky?")
    reply = "Seen from Earth, Vesta is the brightest asteroid in the night sky."
    assert read(item, reply) == reply
    item = item_of("graded", "Red Line", question="Which route is the longer, the Red Line or the Blue Line?")
    check(item, ["The longer route is the Red Line."])


def test_the_bold_answer_is_taken_from_its_sentence():
    line = "Which line ends highest?\n * Give your final answer in words that the chart has."
    check(
        item_of("graded", "Maple", question=line),
        [
            "The line that ends highest is **Maple**.\n\n**Grounding:** the legend names **Elm** too.",
            "Of the five lines in the chart, **Maple** ends above the others, at **12**.",
            "**Final answer:**\n> The top line is **Maple**, and not **Elm**.",
            "The line that ends highest is:\n\n**Maple**\n\nThis answer is based on the legend at the top.",
            "The line that ends highest is Maple, as the **legend** shows.",
        ],
        ungraded=[
            "The lines that end highest are **Maple** and **Elm**.",
            "The line that ends highest is not **Maple**.",
            "Final answer:\n- Maple\n- Elm",
        ],
    )
    check(
        item_of("number", "0.75", question="What is the peak load for k = 20?"),
        [
            "The peak load for **k = 20** (the dashed line) is about **0.75**.",
            "**Final answer:**\nThe load at k = 20 peaks at **0.75**.",
            "The peak load for k = 20 is 0.75, with **3** lines below it.",
        ],
    )


def test_working_with_no_answer_is_left_unread():
    assert (
        read(item_of("graded", "Maple"), "There are five lines.\nEach has a colour of its own here.") is None
    )


@pytest.mark.parametrize("scorer", ["exact", "graded", "relaxed", "anls"])
def test_the_same_words_score_the_same_from_a_person_and_a_model(scorer):
    check(item_of(scorer, "Paris"), ['"Paris"', "“Paris”.", "It is Paris.", "The answer is Paris", "`Paris`"])
    check(item_of(scorer, "Yes"), ["Yes, it is", "yes."])
    check(item_of(scorer, "J. Doe"), ["J. Doe."])
    assert score(item_of(scorer, "No, thanks"), "No") == 0


WORDS = [
    "Paris",
    "yes,",
    "it is",
    "the answer is",
    "**",
    '"',
    "12",
    "1/2",
    "two",
    "or",
    ".",
    "$",
    "ANSWER:",
    " ",
]
texts = st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map(" ".join).filter(str.strip)


@given(texts, st.sampled_from(["Paris", "12", "yes"]), st.sampled_from(sorted({*TYPED_SCORERS} - {"math"})))
def test_a_model_never_scores_what_a_person_would_not(text, key, scorer):
    item = item_of(scorer, key)
    if (stored := read(item, text)) is not None:
        assert score(item, stored) == score(item, " ".join(text.split()))


@pytest.mark.parametrize("scorer", sorted({*TYPED_SCORERS} - {"number", "point"}))
@pytest.mark.parametrize(
    "key", [r"$\sqrt{7}$", r"\( k_z \)", '"Paris"', "It's a Wonderful Life", "No, thanks"]
)
def test_a_key_is_right_against_itself(scorer, key):
    check(item_of(scorer, key), [key, f"ANSWER: {key}"])


@pytest.mark.parametrize(
    ("key", "right", "ungraded"),
    [
        ("ladder", ["A ladder", "the ladder."], ["a ladder and a rope", "steps"]),
        ("3 posts", ["Three posts"], ["3", "thirteen posts"]),
        ("A, C", ["C, A", "A and C", "c & a"], ["A", "C", "A or C", "A, B, C"]),
        ("Iraq|Egypt", ["Egypt and Iraq"], ["Iraq"]),
        ("Vitamin A", ["vitamin a"], ["Vitamin"]),
        ("[2014, 2016]", ["[2014,2016]"], ["[2016, 2014]"]),
        ("T4", ["T₄", "$T_{4}$"], ["T^4"]),
        ("High λ", [r"High \(\lambda\)"], ["High"]),
        ("(b) OPT", ["(b)", "b", "OPT", "subplot (b)"], ["(a) OPT", "(a)"]),
        ("(b)", ["(b) OPT"], ["(b) and (c)", "(c) OPT"]),
        ("First", ["the first cycle"], ["first row"]),
        ("007", [], ["7"]),
    ],
)
def test_graded_passes_other_forms_of_the_key_and_settles_nothing_else(key, right, ungraded):
    check(item_of("graded", key, question="Which cycle is it?"), right, ungraded=ungraded)


def test_a_list_keeps_its_order_where_the_question_may_ask_for_one():
    for question in ("Rank the figures by size.", "Which are the largest and the smallest?"):
        check(item_of("graded", "A, C", question=question), ["A and C"], ungraded=["C, A"])


def test_a_named_rule_settles_what_it_marks_wrong():
    for scorer in ("exact", "relaxed", "anls", "contains", "vqa"):
        check(item_of(scorer, "ladder"), wrong=["steps"])


VOTES = ("open",) * 4 + ("two",) * 3 + ("it's shut",) * 2 + ("oven",)


def test_vqa_scores_by_how_many_annotators_agree():
    item = item_of("vqa", *VOTES)
    answers = ("Open!", "The sign says **open**.", "2", "It's shut.", "an oven", "shut")
    assert [score(item, read(item, each)) for each in answers] == pytest.approx([1, 1, 0.9, 0.6, 0.3, 0])


def test_under_vqa_what_a_ruling_names_is_right_in_full():
    item = item_of("vqa", *VOTES)
    assert [score(item, each, item.accepted | {"ajar"}) for each in ("ajar", "oven")] == [1, 0.3]
    assert [score(item, each, frozenset({"oven"})) for each in ("oven", "open")] == [1, 0]


@pytest.mark.parametrize("scorer", ["number", "relaxed"])
@pytest.mark.parametrize("key", ["0.57", "57%"])
def test_a_share_and_its_percentage_are_one_vote(scorer, key):
    item = item_of(scorer, key)
    assert len({scorer_of(item).canonical(item, each) for each in ("0.57", "57%")}) == 1


@pytest.mark.parametrize("reply", ["正确答案选项：B。", "正确选项：B", "答案选项为：B"])
def test_a_choice_is_read_after_its_chinese_label(reply):
    assert extract_choice(f"先看A，再看C。\n{reply}", ["北京", "上海", "广州"]) == "B"
