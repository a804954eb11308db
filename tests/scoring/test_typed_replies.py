import json
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedui.items.presentation import present
from seedui.scoring import SCORERS, is_right, scorer_of
from tests.support import outside_data, typed_item


def read(scorer, reply, question="What is shown?", cut_off=False):
    item = typed_item(scorer, "0")
    return scorer_of(item).read(present(replace(item, question=question)), reply, cut_off=cut_off)


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("12", "12"),
        ("3 + 4 = 7\nANSWER: 7", "7"),
        ("ANSWER: 5\nWait, I missed one.\n**Answer:** 6 apples", "6"),
        ("ANSWER: x = −4.5", "-4.5"),
        ("ANSWER: $1,500.50", "1,500.50"),
        ("ANSWER: 1,5", "1,5"),
        ("ANSWER: twelve", "12"),
        ("So we get \\boxed{\\frac{3}{4}} of 8 slices.", "3/4"),
        ("\\boxed{2\\sqrt{3}}", "2\\sqrt{3}"),
        ("The answer is $4.1 \\times 10^{3}$ m.", "4.1e3"),
        ("<think>ANSWER: 3</think>It is 4.", "4"),
        ("I must end with 'ANSWER: [ANSWER]'. It is 4.", "4"),
        ("### Final answer\n$$\n9\n$$", "9"),
        ("答案是１２。", "12"),
        ("There are **8** bars above 60.\n\n* GPT-4: 71\n* B: 64", "8"),
        ("A pen costs 2 and a cup costs 5.\n2 + 5 = 7\nMia needs 7.", "7"),
        ("Therefore, there are no bars above 60.", "0"),
        ("It is 19.\nHere is how I got the answer:\n1. Add the sides.", "19"),
        ("ANSWER: 3 or 4", None),
        ("It is between 40 and 60.", None),
        ("There are 2 bars.\nANSWER: unknown", None),
        ("Say it is 4. Without the image I cannot tell.", None),
        ("", None),
    ],
)
def test_the_number_that_a_reply_commits_to_is_read(reply, number):
    assert read("number", reply, "How many bars are above 60?") == number


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("Acme Inc.", "Acme Inc."),
        ("This is the end", "This is the end"),
        ("Committee on the Use of Land and Water", "Committee on the Use of Land and Water"),
        ("The logo says so.\nANSWER: Acme Inc.", "Acme Inc."),
        ("**ANSWER: [Lima]**", "Lima"),
        ("ANSWER: [2014, 2016]", "[2014, 2016]"),
        ("ANSWER: 12 people", "12 people"),
        ("\\boxed{\\text{New York}}", "New York"),
        ("<answer>\nLima\n</answer>", "Lima"),
        ('Look at the top. The answer is "Lima". It has the tallest bar.', "Lima"),
        ("The largest city shown is **Lima**, at 10 million.", "Lima"),
        ("The largest city shown is Lima.", "Lima"),
        ("Yes, it is larger than the rest.", "Yes"),
        ("The tallest bar is on the left.\nLima", "Lima"),
        ("I am sorry, but I cannot see which city is the largest.", None),
        (" ", None),
    ],
)
def test_the_text_that_a_reply_commits_to_is_read(reply, text):
    assert read("anls", reply, "Which is the largest city shown?") == text


def test_a_count_in_a_sentence_is_read_under_any_scorer():
    assert read("relaxed", "The chart has a total of 14 bars in it.", "How many bars?") == "14"


def test_contains_searches_the_announced_answer_and_not_the_guesses_before_it():
    assert read("contains", "CAFE or CAKE?\nANSWER: CAKE") == "CAKE"
    assert read("contains", 'The sign\nreads "CAKE".') == 'The sign reads "CAKE".'


@pytest.mark.parametrize("scorer", [name for name in SCORERS if name not in ("choice", "point")])
def test_a_reply_that_was_cut_off_counts_only_for_a_finished_announcement(scorer):
    replies = ("So it is 12", "ANSWER: 12", "ANSWER: 12\nTo check")
    assert [read(scorer, reply, cut_off=True) for reply in replies] == [None, None, "12"]


PIECES = [
    "ANSWER:",
    "\\boxed{",
    "}",
    "**",
    "\n",
    " ",
    "1",
    "0",
    ",",
    ".",
    "/",
    "-",
    "e9",
    "=",
    "is ",
    "²",
    "٣",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(sorted(SCORERS.keys() - {"choice"})))
def test_any_reply_gives_no_answer_or_one_with_a_score(reply, scorer):
    item, answer = typed_item(scorer, "10"), read(scorer, reply)
    assert answer is None or (answer.strip() and 0 <= scorer_of(item).score(item, answer, item.accepted) <= 1)


def against_mathvista(*models):
    """Counts of the replies to numeric items, by (the authors marked it right, seedui does)."""
    questions = json.loads(outside_data("mathvista", "testmini.json").read_text("utf-8"))
    found = Counter()
    for model in models:
        for line in outside_data("mathvista", "replies", f"{model}.jsonl").read_text("utf-8").splitlines():
            row = json.loads(line)
            asked = questions[str(row["pid"])]
            if asked["answer_type"] in ("integer", "float"):
                item = typed_item("number", asked["answer"], precision=asked["precision"])
                found[
                    row["true_false"], is_right(item, read("number", row["response"], asked["question"]))
                ] += 1
    return found


def test_mathvistas_replies_are_marked_as_its_authors_marked_them():
    found = against_mathvista("bard", "chatgpt_2shot_solution")
    assert found[True, True] >= 0.93 * (found[True, True] + found[True, False]) > 0
    assert found[False, True] < 0.01 * found.total()


def test_it_does_nearly_as_well_on_a_model_that_the_rules_were_not_made_from():
    found = against_mathvista("llava_llama_2_13b")
    assert found[True, True] >= 0.9 * (found[True, True] + found[True, False]) > 0
    assert found[False, True] < 0.01 * found.total()
