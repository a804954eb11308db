"""Which scorer a key gets, and the columns that go with typed answers."""

import json

import pytest

from seedui.errors import SeeduiError
from seedui.items import load_items
from seedui.items.saving import item_files, write_zip
from seedui.scoring import score, scorer_of
from tests.items.forms import save
from tests.support import png


@pytest.fixture
def load(tmp_path):
    def opened(*rows, **options):
        rows = [{"id": n, "question": "What?", "image": "1.png"} | row for n, row in enumerate(rows)]
        return load_items(save(tmp_path, {"q.json": json.dumps(rows), "1.png": png()}), **options)

    return opened


def with_semicolons(tmp_path, *keys):
    lines = "".join(f"{n};What?;{key};1.png\n" for n, key in enumerate(keys))
    dataset = load_items(save(tmp_path, {"q.csv": f"id;question;answer;image\n{lines}", "1.png": png()}))
    return [(item.scorer, item.key) for item in dataset]


KEYS = {
    "number": [
        "0",
        "3,450",
        "35%",
        "$6.20",
        "5/8",
        "1E-05",
        "−2",
        "3 1/2",
        "2 500 000",
        "10^-1",
        r"$72^\circ$",
    ],
    "math": [
        r"$\sqrt{7}$",
        r"\frac{5}{8}",
        r"\( k_z \)",
        "2π",
        "45^2",
        "2x+1",
        "(3,-4)",
        r"8\sqrt{3} inches",
    ],
    "graded": [
        "Oslo",
        "007",
        "2019/20",
        "2,3",
        "1 - 2",
        "11:20",
        "6B",
        "C++",
        "$5 to $6",
        "T4",
        "GPT-4 + CoT",
    ],
}


def test_the_key_decides_the_scorer(load):
    wanted = {key: scorer for scorer, keys in KEYS.items() for key in keys}
    assert {item.key: item.scorer for item in load(*({"answer": key} for key in wanted))} == wanted


def test_in_a_file_with_semicolons_a_comma_marks_decimals(tmp_path):
    assert with_semicolons(tmp_path, "0,25", "3,450", "1.234,5", "1.500", "a, b") == [
        *(("number", key) for key in ("0.25", "3.450", "1234.5", "1500")),
        ("graded", "a, b"),
    ]


def test_other_keys_with_a_point_show_that_the_comma_marks_thousands(tmp_path):
    assert with_semicolons(tmp_path, "0.25", "3,450")[1] == ("number", "3,450")


def test_a_comma_that_nothing_explains_is_not_guessed_at(tmp_path, caplog):
    assert with_semicolons(tmp_path, "3,450") == [("graded", "3,450")]
    assert 'row 2: the comma in the answer "3,450" may mark decimals or thousands' in caplog.text


TEN = ["oven", *["open"] * 9]


@pytest.mark.parametrize(
    "row", [{"answer": str(TEN)}, {"answers": TEN}, {"answers": [{"answer": each} for each in TEN]}]
)
def test_ten_answers_with_repeats_are_votes(load, row):
    (item,) = load(row)
    assert (item.scorer, item.key, len(item.answers), score(item, "oven")) == ("vqa", "open", 10, 0.3)
    assert load(row, scorer="exact")[0].answers == ("oven", "open")


def test_ten_different_answers_are_alternatives(load):
    assert load({"answers": list("klmnopqrst")})[0].scorer == "graded"


def test_votes_and_tolerances_survive_saving(load, tmp_path):
    dataset = load({"answers": TEN, "scorer": "vqa"}, {"answer": "20", "tolerance": "± 5%"})
    write_zip(tmp_path / "saved.zip", item_files(dataset))
    again = load_items(tmp_path / "saved.zip")
    assert list(again) == list(dataset)
    assert (score(again[0], "oven"), score(again[1], "21")) == (0.3, 1)


def test_a_tolerance_leaves_the_fingerprint_alone(load):
    assert load({"answer": "20", "tolerance": 0.5})[0].fingerprint == load({"answer": "20"})[0].fingerprint


@pytest.mark.parametrize("cell", ["loose", "-1"])
def test_a_tolerance_that_is_no_amount_is_refused(load, cell):
    with pytest.raises(
        SeeduiError, match=f'row 1: the tolerance "{cell}" is not an amount.*--column tolerance='
    ):
        load({"answer": "20", "tolerance": cell})
    assert load({"answer": "20", "tolerance": cell}, columns={"tolerance": ""})[0].tolerance == ""


@pytest.mark.parametrize(
    ("kind", "key", "places"), [(4, "0.33", 2), (4, "7", 0), (3, "0.33", None), (4, "1/3", None)]
)
def test_charxiv_asks_for_the_keys_decimals_where_its_prompt_does(tmp_path, kind, key, places):
    row = {"figure_path": "1.png", "image": "1.png", "reasoning_q": "What share?", "reasoning_a": key}
    files = {"q.json": json.dumps([row | {"reasoning_a_type": kind}]), "1.png": png()}
    (item,) = load_items(save(tmp_path, files))
    assert item.precision == places
    assert ("2 decimal places" in str(scorer_of(item).instruction(item))) == (places == 2)
