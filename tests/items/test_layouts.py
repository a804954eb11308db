import json
from collections import Counter

import pytest

from seedui.analysis.figures import Figures
from seedui.errors import SeeduiError
from seedui.items import ReadOptions, load_items
from seedui.items.layouts.known import LAYOUTS as KNOWN
from seedui.items.saving import item_files, write_zip
from seedui.items.sources import read_source
from seedui.report.sections.main_table import main_table
from seedui.scoring import score
from seedui.store import Store
from tests.items.benchmarks import LAYOUTS, file_of
from tests.items.forms import delimited, parquet_bytes, save
from tests.support import add_answers, outside_data, png


def images_of(item):
    return [image.read().data for image in item.images]


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_known_layout_opens_right_with_no_flag(tmp_path, name):
    layout, _, expected = LAYOUTS[name]
    built = read_source(str(save(tmp_path, {name: file_of(name)})), ReadOptions(), "decode")[0].built
    assert (built.layout, built.problems) == (layout, ())
    for item, fields in zip(built.items, expected, strict=True):
        assert images_of(item) == [png(shade) for shade in fields["images"]]
        assert {each: getattr(item, each) for each in fields} == fields | {"images": item.images}
        assert score(item, "5, 5" if item.image_size else item.key) == 1
        assert not item.metadata.keys() & {"answer", "answers", "answer_option"}


def test_every_layout_is_covered():
    assert {layout.name for layout in KNOWN} - {each[0] for each in LAYOUTS.values()} == {"SEED-Bench-2-Plus"}


@pytest.mark.parametrize("name", LAYOUTS)
def test_saved_items_read_back_whole(tmp_path, name):
    dataset = load_items(save(tmp_path, {name: file_of(name)}))
    write_zip(tmp_path / "saved.zip", item_files(dataset, dataset.notes, dataset.average_over))
    saved = load_items(tmp_path / "saved.zip")
    assert (saved.items, saved.notes) == (dataset.items, dataset.notes)
    assert saved.average_over == {"blink.parquet": "subset", "mmstar.parquet": "subtype"}.get(name, "")
    for ours, theirs in zip(dataset, saved, strict=True):
        assert (ours.fingerprint, ours.metadata) == (theirs.fingerprint, theirs.metadata)
        assert images_of(ours) == images_of(theirs)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("charxiv.parquet", ["descriptive questions are left out", "not the official score"]),
        ("mme.parquet", ["question is one item", "not the official score"]),
        ("mmbench.tsv", ["another order: 1 row", "not that score"]),
        ("chartqa.parquet", ["repeating an earlier question on the same image: 1 row"]),
        ("mmmu_solution.parquet", ["only a worked solution uses them: 1 image"]),
        ("mmmu_splits.tsv", ["Only the split validation is used", "1 of 2 rows"]),
        ("pope.tsv", ["once for each of its categories"]),
        ("scienceqa.parquet", ["no image: 1 of 2"]),
    ],
)
def test_what_is_left_out_or_scored_otherwise_is_said(tmp_path, name, words):
    notes = " ".join(load_items(save(tmp_path, {name: file_of(name)})).notes)
    assert [each for each in words if each not in notes] == []


@pytest.mark.parametrize("name", ["mmbench", "mmmu", "mme_realworld"])
def test_answers_follow_an_item_from_the_hubs_form_to_vlmevalkits(tmp_path, name):
    hub, kit = (
        load_items(save(tmp_path, {each: file_of(each)})) for each in (f"{name}.parquet", f"{name}.tsv")
    )
    assert list(hub.by_fingerprint) == list(kit.by_fingerprint)


def test_a_benchmarks_few_stray_keys_are_left_out_and_more_are_refused(tmp_path):
    def load(stray):
        row = LAYOUTS["mmstar.tsv"][1][0]
        rows = [row | {"index": n, "answer": "C" if n < stray else "B"} for n in range(100)]
        return load_items(save(tmp_path, {"m.tsv": delimited(rows, "\t")}))

    assert (len(load(1)), load(1).notes) == (99, ("Left out for a key that is none of the choices: 1 row.",))
    with pytest.raises(SeeduiError, match="--skip-bad"):
        load(2)


def test_the_outside_files_in_each_layout_open_with_their_scorers():
    opened = {path.stem: load_items(path) for path in outside_data("layouts").iterdir()}
    scorers = {name: Counter(item.scorer for item in dataset) for name, dataset in opened.items()}
    both = {"chartqa": {"relaxed": 3}, "charxiv": {"graded": 2}, "mmmu": {"choice": 4, "number": 1}}
    both["mathvista"] = {"choice": 2, "number": 1}
    assert {name: found for name, found in scorers.items() if set(found) != {"choice"}} == {
        **{prefix + name: found for name, found in both.items() for prefix in ("", "vlmevalkit_")},
        "docvqa": {"anls": 2},
        "realworldqa": {"choice": 1, "number": 1},
        "vlmevalkit_ocrbench": {"contains": 2},
    }
    for name in ("mathvista", "mmbench", "mme_realworld", "mmmu", "mmstar"):
        assert list(opened[name].by_fingerprint) == list(opened[f"vlmevalkit_{name}"].by_fingerprint)


def test_mathvistas_real_questions_open_with_its_keys(tmp_path):
    real = json.loads(outside_data("mathvista", "testmini.json").read_text(encoding="utf-8"))
    rows = {pid: row | {"image": "a.png"} for pid, row in real.items()}
    dataset = load_items(save(tmp_path, {"testmini.json": json.dumps(rows), "a.png": png()}))
    assert Counter(item.scorer for item in dataset) == {"choice": 540, "number": 458, "graded": 2}
    for item in dataset:
        row = real[item.question_id]
        assert (item.choices[item.letters.index(item.key)] if item.choices else item.key) == row["answer"]
        assert item.context == (f"Unit: {row['unit']}" if row["unit"] else "")


def test_another_split_of_a_known_benchmark_can_be_named(tmp_path):
    path = save(tmp_path, {"m.tsv": file_of("mmmu_splits.tsv")})
    assert list(load_items(path, where={"split": "dev"}).by_id) == ["dev_Art_1"]


@pytest.mark.parametrize(
    ("name", "column", "group"),
    [("blink.parquet", "sub_task", "subset"), ("mmstar.parquet", "l2_category", "subtype")],
)
def test_overall_is_the_mean_over_groups_where_the_official_score_is(tmp_path, name, column, group):
    row = LAYOUTS[name][1][0]
    id_column = next(iter(row))
    rows = [row | {id_column: str(n), column: "large" if n else "small"} for n in range(4)]
    with Store(tmp_path / "state", load_items(save(tmp_path, {name: parquet_bytes(rows)}))) as store:
        for kind in ("human", "model"):
            add_answers(store, kind, {"0": "B", "1": "A", "2": "A", "3": "A"}, kind)
        table = main_table(Figures(store.snapshot()).report)
    assert [each.overall.accuracy for each in (*table.of("people"), *table.of("model"))] == pytest.approx(
        [0.5, 0.5]
    )
    assert f"weighs each {group} equally" in " ".join(table.notes)


@pytest.mark.parametrize(
    ("path", "items"),
    [
        ("mmmu_explanation_image/validation.parquet", 2),
        ("mmmu_dev_val_pooled/MMMU_DEV_VAL.tsv", 3),
        ("mmmu_pro_nested_options/test.parquet", 200),
        ("hub_tiff_image/test.parquet", 2),
    ],
)
def test_the_outside_cases_open_with_one_image_to_an_item(path, items):
    assert [len(images_of(item)) for item in load_items(outside_data("cases", path))] == [1] * items
