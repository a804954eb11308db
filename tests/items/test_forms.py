import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from seedui.errors import SeeduiError
from seedui.items import load_items, sample_folder
from seedui.store import Store
from tests.items import forms
from tests.items.forms import FORMS, ROWS, save
from tests.support import add_answers, outside_data, png


def without_image_ids(rows):
    return [row | {"data_id": ""} for row in rows]


@pytest.mark.parametrize("packing", ["folder", "zip", "zip in a folder"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_loads_equal(tmp_path, form, packing):
    files = FORMS[form](ROWS)
    if packing != "folder":
        clutter = {"__MACOSX/set/._q.json": b"\0\5\26\7", "set/README.txt": b"Our questions."}
        files = {"set.zip": forms.zipped({f"set/{name}": data for name, data in files.items()} | clutter)}
    first = save(tmp_path, files)
    items = load_items(first if packing == "zip" else tmp_path)
    if form == "vlmevalkit":  # It has no data_id, so its images are named by their hashes.
        assert without_image_ids(forms.as_rows(items)) == without_image_ids(ROWS)
        assert len({item.image_id for item in items}) == 3
    else:
        assert forms.as_rows(items) == ROWS
    with ThreadPoolExecutor(8) as threads:
        pictures = list(threads.map(lambda item: item.image.read().data, [*items] * 20))
    assert pictures == [forms.picture(row) for row in ROWS] * 20


@pytest.mark.parametrize("form", FORMS)
def test_the_benchmarks_own_text_survives_every_form(tmp_path, form):
    excerpt = json.loads(outside_data("seed2plus", "questions.excerpt.json").read_text(encoding="utf-8"))
    rows = [row | {"data_id": f"text_rich/{n // 3}.png"} for n, row in enumerate(excerpt)]
    save(tmp_path, FORMS[form](rows))
    items = load_items(tmp_path)
    assert without_image_ids(forms.as_rows(items)) == without_image_ids(rows)
    assert (items.name, items.credit.licence) == ("seed-bench-2-plus", "CC BY-NC 4.0")


def test_answers_given_under_one_form_count_under_the_others(tmp_path):
    for count, (form, files) in enumerate(FORMS.items(), 1):
        save(tmp_path / form, files(ROWS))
        with Store(tmp_path / "state", load_items(tmp_path / form)) as store:
            add_answers(store, form, {"0": "B", "2": "D", "6": "C"})
            snapshot = store.snapshot()
        items = snapshot.dataset.by_fingerprint
        marks = [each.choice in items[each.fingerprint].accepted for each in snapshot.responses]
        assert marks == [True, False, True] * count


def test_a_datasets_folder_saved_to_disk_opens_at_its_test_split(tmp_path):
    import datasets

    test = datasets.Dataset.from_list(forms.embedded(ROWS)).cast_column("image", datasets.Image())
    test = test.cast_column("answer", datasets.ClassLabel(names=list("DCBA")))
    datasets.DatasetDict(train=test.select([0]), test=test).save_to_disk(
        tmp_path, num_shards={"train": 1, "test": 2}
    )
    assert forms.as_rows(load_items(tmp_path)) == ROWS
    assert len(load_items(tmp_path / "train")) == 1


def test_the_vlat_questions_open_with_their_keys_as_text():
    path = outside_data("vlat", "questions.json")
    items, rows = load_items(path), json.loads(path.read_text(encoding="utf-8"))
    assert [item.choices["ABCDEFG".index(item.key)] for item in items] == [row["answer"] for row in rows]
    assert len({item.image_id for item in items}) == 12
    assert (items.subsets, items[0].metadata) == (("general",), {"chart_type": "line"})


def test_the_sample_is_the_sample_by_name_or_by_path():
    assert load_items("sample") == load_items(sample_folder())
    assert load_items("sample").name == "sample"


def test_a_users_file_keeps_its_name_and_opens_again_from_elsewhere(tmp_path, monkeypatch):
    save(tmp_path, FORMS["csv"](ROWS))
    monkeypatch.chdir(tmp_path)
    dataset = load_items("q.csv")
    assert (dataset.name, dataset.source) == ("q.csv", str(tmp_path / "q.csv"))


def test_a_missing_shard_is_refused(tmp_path):
    save(tmp_path, forms.parquet_files()).unlink()
    with pytest.raises(SeeduiError, match="one of 2 parts"):
        load_items(tmp_path)


def test_a_folder_of_several_question_files_asks_for_one(tmp_path):
    save(tmp_path, FORMS["csv"](ROWS) | FORMS["json"](ROWS) | {"notes.json": "[1, 2]"})
    with pytest.raises(SeeduiError, match=r"several files of questions: q.csv, q.json\."):
        load_items(tmp_path)


def test_a_damaged_file_is_not_passed_over_for_another(tmp_path):
    save(tmp_path, forms.own_files("old.csv", forms.delimited(ROWS)) | {"new.json": json.dumps(ROWS)[:-9]})
    with pytest.raises(SeeduiError, match=r"new\.json.*not valid JSON"):
        load_items(tmp_path)


def test_the_zip_of_images_alone_says_what_to_name(tmp_path):
    save(tmp_path, forms.authors_files())
    with pytest.raises(SeeduiError, match="no file of questions"):
        load_items(tmp_path / "text_rich.zip")


def test_items_with_no_ids_are_named_by_content_not_by_row(tmp_path):
    rows = [{name: value for name, value in row.items() if name != "question_id"} for row in ROWS]
    forwards = load_items(save(tmp_path, forms.own_files("a.csv", forms.delimited(rows))))
    backwards = load_items(save(tmp_path, {"b.json": json.dumps(rows[::-1])}))
    assert list(forwards) == list(backwards)[::-1]
    assert len(forwards.by_id) == 5


def test_copies_of_one_image_under_unshared_names_share_an_image_id(tmp_path):
    rows = [row | {"data_id": f"{n}.png"} for n, row in enumerate(ROWS)]
    images = {f"{n}.png": png(n // 2) for n in range(5)}
    ids = [item.image_id for item in load_items(save(tmp_path, {"q.json": json.dumps(rows)} | images))]
    assert ids[0] == ids[1] != ids[2] == ids[3] != ids[4]


def test_one_name_for_different_images_is_not_an_image_id(tmp_path):
    rows = [row | {"data_id": "test"} for row in forms.embedded(ROWS)]
    items = load_items(save(tmp_path, {"q.parquet": forms.parquet_bytes(rows)}))
    assert len({item.image_id for item in items}) == 3


@pytest.mark.parametrize(
    "options",
    [
        '["x", "1.50", "it\'s"]',
        "['x', 1.50, \"it's\"]",
        "['x' '1.50'\n \"it's\"]",
        "x | 1.50 | it's",
        {"A": "x", "B": "1.50", "C": "it's"},
        {"label": ["A", "B", "C"], "text": ["x", "1.50", "it's"]},
        ["x", "1.50", "it's", None, ""],
    ],
)
def test_a_list_of_choices_may_be_written_in_the_usual_ways(tmp_path, options):
    assert load_items(forms.one_item(tmp_path, options=options))[0].choices == ("x", "1.50", "it's")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"options": "8,950, 20"}, "can't be told apart"),
        ({"options": ["x"]}, "2 to 26 choices, and this has 1"),
        ({"options": list(map(str, range(27)))}, "this has 27"),
        ({"options": [["x"], ["y"]]}, "not text"),
        ({"question": " "}, "no question"),
        ({"question": "Half \ud83d"}, "half of a Unicode character"),
        ({"id": None}, "no question_id"),
    ],
)
def test_a_bad_item_is_refused_with_its_row(tmp_path, fields, cause):
    with pytest.raises(SeeduiError, match=f"q.json, row 1: .*{cause}"):
        load_items(forms.one_item(tmp_path, **fields))
