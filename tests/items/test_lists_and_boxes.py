"""Keys that are several choices, an order or a box, as files write them."""

import csv
import json

import pytest
from PIL import Image

from seedui.errors import SeeduiError
from seedui.items import ReadOptions, load_items
from seedui.items.saving import item_files, write_zip
from seedui.items.sources.local import read_path
from tests.support import png

COLOURS = ["red", "green, dark", "blue", "pink"]


def write(folder, *rows, form="jsonl"):
    (folder / "a.png").write_bytes(png(size=(200, 100)))
    rows = [{"id": n, "image": "a.png", "question": f"Which, {n}?"} | row for n, row in enumerate(rows)]
    path = folder / f"items.{form}"
    with path.open("w", encoding="utf-8", newline="") as file:
        if form == "jsonl":
            file.writelines(json.dumps(row) + "\n" for row in rows)
        else:
            table = csv.DictWriter(file, list({name: None for row in rows for name in row}))
            table.writeheader()
            table.writerows(rows)
    return path


def keys(path):
    return [(item.scorer, item.key) for item in load_items(path)]


@pytest.mark.parametrize("form", ["jsonl", "csv"])
@pytest.mark.parametrize(
    ("row", "expected"),
    [
        *(
            ({"choices": COLOURS, "answer": key}, ("set", "A, C"))
            for key in (
                "A, C",
                "c;a",
                "AC",
                "A and C",
                "A，C",
                ["C", "A"],
                ["red", "blue"],
                [0, 2],
                [1, 0, 1, 0],
            )
        ),
        ({"choices": COLOURS, "answer": "green, dark"}, ("choice", "B")),
        ({"choices": COLOURS, "answer": "B", "scorer": "set"}, ("set", "B")),
        ({"choices": COLOURS, "answer": "B", "answer_type": "Multi-select"}, ("set", "B")),
        ({"choices": COLOURS, "answer": "B", "question": "Which? Select all that apply."}, ("set", "B")),
        ({"question": "Which?\nA. red\nB. green\nC. blue", "answer": "A, C"}, ("set", "A, C")),
        ({"choices": COLOURS, "answer": "C > A > D > B"}, ("sequence", "C, A, D, B")),
        ({"choices": COLOURS, "answer": "A, C", "answer_type": "ranking"}, ("sequence", "A, C")),
        ({"choices": ["x < y", "y < x"], "answer": "B", "answer_type": "ranking"}, ("choice", "B")),
        ({"answer": ["Oslo", "Bern"], "answer_type": "ranking"}, ("sequence", "Oslo, Bern")),
        ({"answer": ["Oslo", "Bern"], "question": "Rank the cities by size."}, ("sequence", "Oslo, Bern")),
        ({"answer": ["Oslo", "Bern"], "question": "List all the cities."}, ("set", "Oslo, Bern")),
        ({"answer": ["Oslo", "oslo city"], "question": "Where did the order go?"}, ("graded", "Oslo")),
        ({"answer": ["a, b", "a, c"], "question": "Name two letters."}, ("graded", "a, b")),
        ({"answer": [3, 1, 3], "scorer": "sequence"}, ("sequence", "3, 1, 3")),
        ({"answer": "13", "answer_type": "sequence"}, ("number", "13")),
        ({"bbox": [20, 30, 90, 50]}, ("point", "20, 30, 90, 50")),
        ({"bbox": [0.1, 0.3, 0.45, 0.5]}, ("point", "20, 30, 90, 50")),
        ({"answer": "(20, 30, 90, 50)", "answer_type": "bbox"}, ("point", "20, 30, 90, 50")),
        ({"answer": "", "bbox": [20, 30, 90, 50], "scorer": "point"}, ("point", "20, 30, 90, 50")),
        ({"answer": [20, 30, 90, 50], "question": "Click on Oslo."}, ("point", "20, 30, 90, 50")),
        ({"answer": "Oslo", "bbox": [20, 30, 90, 50]}, ("graded", "Oslo")),
        ({"answer": "(3, 4)", "answer_type": "point"}, ("math", "(3, 4)")),
    ],
)
def test_a_key_is_read_by_its_scorer_its_type_or_its_content_and_saved_whole(tmp_path, row, expected, form):
    (item,) = load_items(write(tmp_path, row, form=form))
    assert (item.scorer, item.key) == expected
    write_zip(tmp_path / "saved.zip", item_files([item]))
    (again,) = load_items(tmp_path / "saved.zip")
    assert (again, again.image_size) == (item, item.image_size)


def test_among_select_all_items_one_with_a_single_key_does_not_give_that_away(tmp_path):
    rows = [{"choices": COLOURS, "answer": key, "subset": "many"} for key in ("A, B", "C", "B, D")]
    path = write(tmp_path, *rows, {"choices": COLOURS, "answer": "C", "subset": "one"})
    assert [scorer for scorer, _ in keys(path)] == ["set", "set", "set", "choice"]
    assert "select-all (set) in 3 items" in read_path(path, ReadOptions(), "exists").built.understood[0]


def test_one_double_key_among_hundreds_is_still_a_slip(tmp_path):
    rows = [{"choices": COLOURS, "answer": "A" if n else "AB"} for n in range(150)]
    with pytest.raises(SeeduiError, match='the answer "AB" is not one of'):
        load_items(write(tmp_path, *rows))


def test_an_item_that_becomes_select_all_is_another_version(tmp_path):
    one, several = (
        load_items(write(tmp_path, {"choices": COLOURS, "answer": key}))[0] for key in ("A", "AB")
    )
    assert one.fingerprint != several.fingerprint


@pytest.mark.parametrize(
    ("more", "box"),
    [
        ({"data_type": "icon", "data_source": "ios"}, [20, 30, 70, 20]),
        ({"data_type": "icon", "data_source": "ios"}, [0.1, 0.3, 0.45, 0.5]),
        ({"ui_type": "icon", "img_size": [200, 100]}, [20, 30, 90, 50]),
        ({"ui_type": "icon", "img_size": [400, 200]}, [40, 60, 180, 100]),
        ({}, [20, 30, 70, 20]),
    ],
)
def test_each_layouts_boxes_come_to_corners_in_pixels(tmp_path, more, box):
    assert keys(write(tmp_path, *[{"bbox": box} | more] * 2)) == [("point", "20, 30, 90, 50")] * 2


def test_a_box_lies_on_the_image_as_exif_turns_it(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (200, 100)).save(tmp_path / "turned.jpg", exif=exif)
    (item,) = load_items(write(tmp_path, {"image": "turned.jpg", "bbox": [10, 150, 20, 190]}))
    assert item.image_size == (100, 200)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"choices": COLOURS, "answer": "A, E", "scorer": "set"}, '"E" is not one of A to D'),
        ({"choices": COLOURS, "answer": "A, A", "scorer": "sequence"}, "names choice A twice"),
        ({"choices": COLOURS, "answer": "", "scorer": "set"}, "no answer"),
        ({"choices": COLOURS, "answer": "A, B", "scorer": "choice"}, "is not one of A to D"),
        ({"answer": "20, 30", "scorer": "point"}, "is not a box"),
        ({"bbox": [90, 50, 20, 30]}, "does not fit its image of 200×100"),
        ({"bbox": [400, 300, 450, 500]}, "does not fit its image"),
        ({"bbox": [2, 3, 9, 11], "image": ["a.png", "a.png"]}, "needs one image"),
    ],
)
def test_a_key_that_cannot_be_right_is_refused_with_its_cause(tmp_path, row, message):
    with pytest.raises(SeeduiError, match=message):
        load_items(write(tmp_path, row))
