"""Which configurations and split of a Hub dataset open, against a loopback hub."""

import json
import subprocess
import sys

import pytest

from seedui.items import ReadOptions
from seedui.items.sources import cache
from seedui.items.sources.download import _download_name
from tests.items.benchmarks import LAYOUTS, embedded
from tests.items.forms import parquet_bytes, zipped
from tests.items.hubs import Hubs
from tests.support import clean_environment, png

OPEN_EACH = """
import json, sys
from seedui import SeeduiError, load_items

for source, options in json.loads(sys.argv[1]):
    try:
        dataset = load_items(source, **options)
        items = [[item.question_id, item.subset, item.scorer, len(item.images)] for item in dataset]
        print(json.dumps({"items": items, "notes": " ".join(dataset.notes)}))
    except SeeduiError as error:
        print(json.dumps({"error": str(error)}))
"""


def repository(configurations):
    files, card = {}, "---\nconfigs:\n"
    for number, (name, splits) in enumerate(configurations.items()):
        card += f"- config_name: {name}\n  data_files:\n"
        for split, rows in splits.items():
            files[f"c{number}/{split}.parquet"] = parquet_bytes(rows)
            card += f"  - split: {split}\n    path: c{number}/{split}.parquet\n"
    return files | {"README.md": f"{card}---\n".encode()}


def quiz(id_, answer="A", **more):
    return [
        {"id": id_, "question": "Which?", "options": ["x", "y"], "answer": answer, "image": embedded(1)}
        | more
    ]


def rows_of(name):
    return LAYOUTS[name][1]


REPOSITORIES = {
    "lab/subjects": repository(
        {
            name: {"test": quiz(f"t{name}", "?"), "dev": quiz("d"), "validation": quiz(name)}
            for name in ("Art", "Law")
        }
    ),
    "lab/versions": repository({name: {"test": quiz("1")} for name in ("small", "large")}),
    "lab/unlike": repository({"old": {"test": quiz("1")}, "new": {"test": quiz("2", level="3")}}),
    "lab/MMMU_Pro": repository(
        {
            "standard (10 options)": {"test": rows_of("mmmu_pro.parquet")},
            "vision": {"test": rows_of("mmmu_pro_vision.parquet")},
        }
    ),
    "lab/charts": repository(
        {
            "default": {
                "test": [row | {"reasoning_a": ""} for row in rows_of("charxiv.parquet")],
                "validation": rows_of("charxiv.parquet"),
            }
        }
    )
    | {"images.zip": zipped({"4.jpg": png()})},
    "lab/exams": repository(
        {"default": {"test": rows_of("mmmu.parquet"), "validation": rows_of("mmmu_solution.parquet")}}
    ),
    "lab/gated": repository({"default": {"test": quiz("1")}}),
    "lab/kept": repository({"default": {"test": quiz("7", image_2=embedded(2))}}),
}
ASKED = [
    *((name, {}) for name in REPOSITORIES),
    ("lab/subjects:Law", {}),
    ("lab/gone", {}),
    ("lab/sound", {}),
    ("lab/subjects:test", {}),
    ("lab/MMMU_Pro:standard (10 options)", {}),
    ("lab/charts:validation", {"scorer": "contains"}),
]


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    """The hub's requests, and what each source gave from it and then from the disk."""
    hubs = Hubs()
    for name, files in REPOSITORIES.items():
        hubs.publish(name, files)
    hubs.gated.add("lab/gated")
    variables = hubs.environment(tmp_path_factory.mktemp("home"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_ASSETS_CACHE", variables["HF_ASSETS_CACHE"])
        row = {"question_id": "7", "question": "Which?", "choices": ["x", "y"], "answer_letter": "A"}
        row |= {"image": "0.png", "metadata": {"image_2": '{"bytes": "", "path": "2.png"}'}}
        about = {"name": "lab/kept", "credit": {"title": "Kept"}}
        files = {
            "0.png": png(1),
            "items.jsonl": json.dumps(row).encode(),
            "about.json": json.dumps(about).encode(),
        }
        cache.keep("lab/kept", files.items())
        files["about.json"] = json.dumps(about | {"layout": "MMMU"}).encode()
        for name in ("lab/exams", "lab/gone"):
            cache.keep(_download_name(name, ReadOptions()), files.items())
        files["about.json"] = json.dumps(about).encode()
        cache.keep(_download_name("lab/sound", ReadOptions()), files.items())

    def open_each(asked, **more):
        command = [sys.executable, "-c", OPEN_EACH, json.dumps(asked)]
        done = subprocess.run(
            command, capture_output=True, text=True, env=clean_environment(**variables | more)
        )
        assert done.returncode == 0, done.stderr
        return {
            name: json.loads(line) for (name, _), line in zip(asked, done.stdout.splitlines(), strict=True)
        }

    again = [*ASKED[:-1], ("lab/charts:validation", {"scorer": "contains", "encoding": "cp1252"})]
    yield hubs.requests, open_each(ASKED), open_each(again, HF_HUB_OFFLINE="1")
    hubs.close()


def test_configurations_open_as_one_from_the_split_with_keys(hub):
    requests, opened, _ = hub
    assert opened["lab/subjects"] == {
        "items": [["Art", "Art", "choice", 1], ["Law", "Law", "choice", 1]],
        "notes": "These items are the split validation of lab/subjects, in all its 2 configurations.",
    }
    assert [item[0] for item in opened["lab/subjects:Law"]["items"]] == ["Law"]
    assert not any("storage" in path and "dev.parquet" in path for path, _ in requests)


def test_a_named_split_with_no_keys_is_refused(hub):
    assert "open one that has keys" in hub[1]["lab/subjects:test"]["error"]


@pytest.mark.parametrize("name", ["lab/versions", "lab/unlike"])
def test_configurations_that_are_not_one_benchmark_must_be_named(hub, name):
    assert f"Name one, as {name}:" in hub[1][name]["error"]


def test_a_known_benchmark_opens_in_its_usual_configuration(hub):
    usual = hub[1]["lab/MMMU_Pro"]
    assert usual == hub[1]["lab/MMMU_Pro:standard (10 options)"]
    assert "in the configuration standard (10 options)" in usual["notes"]


def test_a_zip_of_the_same_images_and_a_split_without_keys_are_not_downloaded(hub):
    requests, opened, _ = hub
    assert opened["lab/charts"]["items"] == [["images/4.jpg", "econ", "graded", 1]]
    assert opened["lab/charts:validation"]["items"][0][2] == "contains"
    unwanted = ("charts/images.zip", "charts/c0/test.parquet")
    assert not any(
        path.startswith("/storage") and path.endswith(unwanted) and not span for path, span in requests
    )


def test_an_earlier_download_that_lost_images_is_fetched_again(hub):
    assert hub[1]["lab/kept"]["items"] == [["7", "general", "choice", 2]]


def test_a_download_opens_again_offline_with_its_notes(hub):
    _, opened, offline = hub
    good = {name: found for name, found in opened.items() if "items" in found}
    assert {name: offline[name] for name in good} == good


def test_an_encoding_that_is_named_for_an_import_needs_no_new_download(hub):
    _, opened, offline = hub
    assert offline["lab/charts:validation"]["items"] == opened["lab/charts:validation"]["items"]


def test_what_release_two_misread_is_fetched_again_on_the_split_that_papers_report(hub):
    assert hub[1]["lab/exams"]["items"] == [["validation_Art_1", "Art", "choice", 2]]


def test_release_twos_download_serves_where_it_is_sound_or_can_not_be_replaced(hub):
    requests, opened, _ = hub
    assert opened["lab/sound"] == {"items": [["7", "general", "choice", 1]], "notes": ""}
    assert not any("lab/sound" in path for path, _ in requests)
    assert opened["lab/gone"]["items"] == opened["lab/sound"]["items"]
    assert "perhaps wrongly" in opened["lab/gone"]["notes"]


def test_a_gated_dataset_asks_for_a_token(hub):
    assert "it is gated: accept its terms on the Hub, and set HF_TOKEN" in hub[1]["lab/gated"]["error"]
