import pytest

from seedui.errors import SeeduiError
from seedui.items.presentation import present
from seedui.scoring import score, scorer_of
from tests.support import typed_item


@pytest.mark.parametrize(
    ("scorer", "key", "right", "wrong"),
    [
        ("exact", "New York", ["new  york.", "NEW YORK!", "NewYork", "Ｎew York"], ["York", "New York City"]),
        ("exact", "[2014, 2016]", ["[2014,2016]"], ["[2016, 2014]"]),
        ("exact", "15", ["15."], ["1 5", "1.5", "1,5", "-15", ".15"]),
        ("exact", "Macy's", ["Macy’s"], ["Macy"]),
        ("exact", "?", ["?"], ["!"]),
        ("number", "1500", ["1500.0", "1,500", "$1500", "１５００", "1.5e3"], ["1.500", "1501", "15,00"]),
        ("number", "12", ["12°", "12%", "24/2", "+12", "twelve", "12 people"], ["12.4", "1²", "-12", "12/0"]),
        ("number", "-0.5", ["−.5", "-1/2", "-$0.50"], ["0.5", "nan"]),
        ("relaxed", "100", ["95", "105", "100%", "$101"], ["94.9", "105.1", "100 people"]),
        ("relaxed", "5", ["5%", "5.2"], ["0.05", "50%"]),
        ("relaxed", "0.05", ["5%"], ["5"]),
        ("relaxed", "5%", ["5", "0.05", "5.1 %"], ["0.05%"]),
        ("relaxed", "0", ["0.0", "0%"], ["0.01"]),
        ("relaxed", "-20", ["-21"], ["20"]),
        ("relaxed", "10/11", ["10/11"], ["11/12"]),
        ("relaxed", "Yes", ["yes."], ["no"]),
        ("contains", "Main St", ["It says MAIN  ST."], ["Main", "MainSt"]),
        ("contains", "x ^ { 2 } + 1", ["$x^{2}+1$"], ["x^{2}"]),
    ],
)
def test_each_scorer_marks_by_its_rule(scorer, key, right, wrong):
    item = typed_item(scorer, key)
    assert {each: score(item, each) for each in right + wrong} == {
        **dict.fromkeys(right, 1),
        **dict.fromkeys(wrong, 0),
    }


def test_a_number_is_compared_at_the_items_precision():
    item = typed_item("number", "2.68", precision=2)
    assert [score(item, each) for each in ("2.675", "2.6849", "2.685", "2.7")] == [1, 1, 0, 0]


def test_anls_gives_part_of_a_point_down_to_a_half():
    item = typed_item("anls", "Coca Cola", "abcd")
    answers = ("coca  cola", "CocaCola", "abxy", "axyz")
    assert [score(item, each) for each in answers] == pytest.approx([1, 8 / 9, 0.5, 0])


@pytest.mark.parametrize(
    ("scorer", "form", "near"),
    [("relaxed", "20", "20.5"), ("anls", "dozen", "dozens"), ("contains", "a", "cat")],
)
def test_a_form_that_a_ruling_adds_lets_in_nothing_else(scorer, form, near):
    item = typed_item(scorer, "12")
    assert [score(item, each, frozenset({"12", form})) for each in ("12", form.upper(), near)] == [1, 1, 0]


def test_a_key_that_a_ruling_replaces_keeps_the_scorers_tolerance():
    assert [score(typed_item("relaxed", "12"), each, frozenset({"20"})) for each in ("20.5", "12")] == [1, 0]


@pytest.mark.parametrize("scorer", ["number", "relaxed"])
@pytest.mark.parametrize(
    ("entry", "advice"),
    [
        *((entry, "Write 1500 or 1.500.") for entry in ("1,500", "-1,500", "$1,500")),
        *((entry, "Write 1.5, with a point") for entry in ("1,5", "1，5", "1,5 %")),
        ("0,570", "Write 0.570, with a point"),
    ],
)
def test_a_lone_comma_is_refused_with_what_it_may_mean(scorer, entry, advice):
    item = typed_item(scorer, "15")
    with pytest.raises(SeeduiError, match=advice):
        scorer_of(item).parse(present(item), entry)


@pytest.mark.parametrize("entry", ["1,500,000", "1,500.5", "2014, 2016", "twelve", "Paris, France"])
def test_any_other_entry_is_kept_as_it_was_typed(entry):
    item = typed_item("relaxed", "15")
    assert scorer_of(item).parse(present(item), f" {entry}\n") == entry


@pytest.mark.parametrize(("entry", "message"), [(" \n", "Type an answer"), ("x" * 501, "500 characters")])
def test_an_empty_or_endless_entry_is_refused(entry, message):
    item = typed_item("exact", "15")
    with pytest.raises(SeeduiError, match=message):
        scorer_of(item).parse(present(item), entry)


@pytest.mark.parametrize("scorer", ["exact", "number", "relaxed", "anls", "contains"])
def test_the_instruction_tells_nothing_of_the_key(scorer):
    items = [typed_item(scorer, key) for key in ("12", "0.5", "Paris")]
    assert len({str(scorer_of(item).instruction(item)) for item in items}) == 1
