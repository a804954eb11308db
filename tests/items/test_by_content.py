"""Files in nobody's usual columns, as benchmarks' own repositories ship them."""

import json

import pytest
from typer.testing import CliRunner

from seedui.cli.main import build
from seedui.errors import SeeduiError
from seedui.items import ReadOptions, load_items, open_dataset
from seedui.items.saving import item_fields
from seedui.items.sources import read_source
from tests.items.benchmarks import encoded
from tests.items.forms import delimited, save, zipped
from tests.support import outside_data, png

ASKED = {"question": "What?", "answer": "Oslo"}


def read(folder, rows, images=("1.png",), name="q.json", **options):
    """Each image's shade is its place among `images`, from 1."""
    files = {name: json.dumps(rows)} | {path: png(n) for n, path in enumerate(images, 1)}
    built = read_source(str(save(folder / "set", files)), ReadOptions(**options), "decode")[0].built
    if built.errors:
        raise SeeduiError(str(built.errors[0]))
    return built


def said(built):
    return " ".join(built.understood)


@pytest.mark.parametrize(
    ("name", "cells", "images", "words"),
    [
        ("q.json", {"shot": "a/7.png"}, ["a/7.png"], "image is taken from shot"),
        ("q.json", {"imgname": "7.png"}, ["png/7.png"], "found in png (1)"),
        ("q.json", {"image": "7.png"}, ["a/b/7.png"], "found in a/b (1)"),
        ("q.json", {"id": "7"}, ["tables/7.jpg"], "image is taken from id"),
        ("q.json", {"image_id": 42}, ["val/COCO_val2014_000000000042.jpg"], "taken from image_id"),
        ("q.json", {"image": "/home/ada/sets/maps/7.png"}, ["maps/7.png", "charts/7.png"], "found in maps"),
        ("q.json", {"image_url": "https://example.org/a.png", "copy": "7.png"}, ["7.png"], "from copy"),
        ("q.json", {"image": "gone.png", "decoded": encoded(1)}, [], "from decoded"),
        ("test.json", {"image": "7.png"}, ["all/test/7.png", "all/train/7.png"], "found in all/test"),
        ("data/q.json", {"image": "maps/7.png"}, ["maps/7.png"], "found in ../maps"),
        ("any/q.json", {"image": "../images/7.png"}, ["images/7.png"], "found in ../images"),
        ("any/q.json", {"id": 1, "level": 1, "figure_id": 7}, ["images/7.png", "images/1.png"], "figure_id"),
    ],
)
def test_the_image_column_is_the_one_that_leads_to_images(tmp_path, name, cells, images, words):
    built = read(tmp_path, [ASKED | cells], images, name)
    assert built.items[0].image.read().data == png(1)
    assert words in said(built)


def test_images_are_searched_for_inside_a_zip(tmp_path):
    files = {"set/meta/q.json": json.dumps([ASKED | {"figure": 7}]), "set/figures/7.png": png(1)}
    assert load_items(save(tmp_path, {"set.zip": zipped(files)}))[0].image.read().data == png(1)


@pytest.mark.parametrize(
    ("name", "rows", "images", "cause"),
    [
        ("q.json", [{"image": "7.png"}], ["a/7.png", "b/7.png"], "could be a/7.png or b/7.png"),
        ("q.json", [{"left": "1.png", "right": "2.png"}], ["1.png", "2.png"], "image=left,right to show all"),
        ("q.json", [{"image": "test/7.png"}], ["train/7.png"], "is missing"),
        ("q.json", [{"image": "1.png"}, {"image": "2.png"}], ["1.png", "old/2.png"], "row 2: .* is missing"),
        ("q.json", [{"image": "gone.png", "mask": "1.png"}], ["1.png"], '"gone.png" is missing'),
        ("q.json", [{"level": 1}], ["1.png"], "no column's values lead to images"),
        ("any/q.json", [{"image": "holiday/7.png"}], ["holiday/7.png"], "is missing"),
        ("data/q.json", [{"image": "7.png"}], ["other_set/7.png"], "is missing"),
    ],
)
def test_an_image_that_may_be_the_wrong_one_is_never_taken(tmp_path, name, rows, images, cause):
    with pytest.raises(SeeduiError, match=cause):
        read(tmp_path, [ASKED | row for row in rows], images, name)


def test_the_owners_home_is_not_searched(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "set"))
    with pytest.raises(SeeduiError, match="is missing"):
        read(tmp_path, [ASKED | {"image": "7.png"}], ["Pictures/7.png"], "Downloads/q.json")


@pytest.mark.parametrize(
    "cells",
    [
        {"sol2": "3 m", "sol1": "2 m"},
        {"ending_0": "2 m", "ending_1": "3 m", "answer": 2},
        {"s_a": "2 m", "s_b": "3 m", "answer": "3 m", "note_1": "Up.", "note_2": "Up."},
        {"option": "A. 2 m;B. 3 m"},
        {"options": "(A) 2 m (B) 3 m"},
        {"picks": ["2 m", "3 m"]},
        {"candidates": ["2 m", "3 m"], "answer": "3 m"},
        {"options": "[['2 m', '3 m']]"},
        {"question": "How wide?\nA.2 m\nB.3 m"},
        {"question": "How wide? A、2 m B、3 m"},
    ],
)
def test_choices_are_found_wherever_they_are(tmp_path, cells):
    (item,) = read(tmp_path, [{"question": "How wide?", "answer": "B", "image": "1.png"} | cells]).items
    assert (item.question, item.choices, item.key) == ("How wide?", ("2 m", "3 m"), "B")
    assert not item.fixed_order


def test_choices_whose_letters_the_question_names_keep_their_order(tmp_path):
    row = {
        "question": "Which is next? Select from A and B. (A) left (B)right",
        "answer": "B",
        "image": "1.png",
    }
    (item,) = read(tmp_path, [row]).items
    assert (item.choices, item.fixed_order) == (("left", "right"), True)


@pytest.mark.parametrize(
    "cells",
    [{"aliases": ["Oslo", "Kristiania"]}, {"human_1": "Oslo", "human_2": "Oslo"}, {"x1": "4", "x2": "9"}],
)
def test_other_lists_leave_an_answer_typed(tmp_path, cells):
    assert read(tmp_path, [ASKED | {"image": "1.png"} | cells]).items[0].answers == ("Oslo",)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (
            [{"question": "From point A. How far?", "answer": "A"}, {"answer": "B"}, {"answer": "c"}],
            "letters",
        ),
        ([{"distractor_1": "Rome", "distractor_2": "Bern"}], "distractor_1, distractor_2 may hold them"),
        ([{"answer": "B", "en": ["x", "y"], "de": ["u", "v"]}], "could be in en or in de"),
    ],
)
def test_choices_that_are_lost_or_in_doubt_are_asked_about(tmp_path, rows, cause):
    with pytest.raises(SeeduiError, match=cause):
        read(tmp_path, [ASKED | {"image": "1.png"} | row for row in rows])


def test_a_letter_among_other_typed_answers_is_typed_and_said_to_be(tmp_path):
    rows = [{"options": ["x", "y"], "answer": "A"}, {"options": []}, {"options": [], "answer": "C"}]
    built = read(tmp_path, [ASKED | {"id": n, "image": "1.png"} | row for n, row in enumerate(rows)])
    assert built.items[2].answers == ("C",)
    assert "no choices were found, in 1 item. The first is row 3" in said(built)


@pytest.mark.parametrize(
    ("cells", "choices", "words"),
    [
        ({"question": "In this map, is it north?"}, ("Yes", "No"), "1 is read as Yes"),
        ({"caption": "It is north.", "query": "maps"}, ("True", "False"), "question is taken from caption"),
        ({"instruction": "How many are there?"}, (), "is to be typed so"),
    ],
)
def test_keys_of_one_and_zero_are_read_as_the_questions_ask(tmp_path, cells, choices, words):
    rows = [
        cells | {"id": key, "gt_answer": key, "gt_answer_details": "So.", "image": "1.png"} for key in "10"
    ]
    built = read(tmp_path, rows)
    assert [(item.choices, item.key) for item in built.items] == [
        (choices, k) for k in ("AB" if choices else "10")
    ]
    assert words in said(built)
    assert "key is taken from gt_answer" in said(built)


@pytest.mark.parametrize("name", ["q.json", "q.jsonl"])
def test_an_images_list_of_questions_gives_an_item_for_each(tmp_path, name):
    entries = [{"file": f"{n}.png", "questions": [ASKED | {"id": f"{n}{k}"} for k in "ab"]} for n in (1, 2)]
    text = json.dumps(entries) if name == "q.json" else "\n".join(map(json.dumps, entries))
    dataset = load_items(save(tmp_path, {name: text, "1.png": png(1), "2.png": png(2)}))
    assert (list(dataset.by_id), dataset[2].image.read().data) == (["1a", "1b", "2a", "2b"], png(2))


def numbered(**columns):
    cells = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return [ASKED | {"question": f"What is {n}?", "image": "1.png"} | row for n, row in enumerate(cells)]


def test_an_id_that_repeats_gives_way(tmp_path):
    built = read(tmp_path, numbered(qid="772", index="abc"))
    assert [(item.question_id, item.metadata) for item in built.items[:2]] == [
        (n, {"qid": "7"}) for n in "ab"
    ]
    assert "qid repeats, so ids are taken from index" in said(built)
    rows = numbered(id="1212")
    forwards, backwards = read(tmp_path, rows), read(tmp_path, rows[::-1])
    assert forwards.items == backwards.items[::-1]
    assert "id repeats, so ids are made from each item's content" in said(forwards)


@pytest.mark.parametrize(("ids", "columns"), [("1231", ()), ("1212", (("id", "id"),))])
def test_a_slip_in_ones_own_ids_or_in_a_named_column_is_still_an_error(tmp_path, ids, columns):
    with pytest.raises(SeeduiError, match="is repeated from row 1"):
        read(tmp_path, numbered(id=ids), columns=columns)


def test_a_selection_for_one_command_keeps_the_whole_files_ids(tmp_path):
    rows, where = numbered(id="1212", part="aabb"), (("part", "a"),)
    assert list(read(tmp_path, rows, where=where, is_selection=True).items) == list(
        read(tmp_path, rows).items[:2]
    )
    assert [item.question_id for item in read(tmp_path, rows, where=where).items] == ["1", "2"]


def test_pooled_splits_are_said_to_be(tmp_path):
    (note,) = read(tmp_path, numbered(id="12", split=["train", "test"])).notes
    assert note == "The splits train, test are pooled. --where split=test opens one."


@pytest.mark.parametrize(
    ("odd", "words"), [({"answer": "E"}, "none of the choices"), ({"question": ""}, "row 2")]
)
def test_one_odd_row_does_not_refuse_a_file_with_its_images_inside(tmp_path, odd, words):
    row = {"question": "Which way?", "A": "Left", "B": "Right", "answer": "B", "image": encoded(1)}
    rows = [{"index": n} | row | ({} if n else odd) for n in range(100)]
    dataset = load_items(save(tmp_path, {"Roads.tsv": delimited(rows, "\t")}))
    assert len(dataset) == 99
    assert words in dataset.notes[0]


def test_what_was_worked_out_is_said_by_inspect_and_at_each_start(tmp_path, caplog):
    path = save(tmp_path, {"q.json": json.dumps([ASKED | {"shot": "1.png"}]), "png/1.png": png()})
    assert "The image is taken from shot" in CliRunner().invoke(build(), ["inspect", str(path)]).stdout
    open_dataset(str(path))
    assert "Images were found in png" in caplog.text


@pytest.mark.parametrize(
    "name",
    [
        *("chartqa_github", "charxiv_github", "hallusionbench", "mathvision", "ocrbench_github", "wemath"),
        *("vlmevalkit_charxiv_descriptive", "vlmevalkit_pope", "vlmevalkit_textvqa", "screenspot_pro"),
    ],
)
def test_a_benchmarks_own_layout_opens_right_with_no_flag(name):
    expected = json.loads(outside_data("shipped", name, "expected.json").read_text(encoding="utf-8"))
    dataset = load_items(outside_data("shipped", name, expected["open"]))
    first = json.loads(json.dumps(item_fields(dataset[0])))
    if first["scorer"] == "point":
        first["key"] = json.loads(f"[{first['key']}]")
    assert (len(dataset), {each: first[each] for each in expected["first"]}) == (
        expected["items"],
        expected["first"],
    )
