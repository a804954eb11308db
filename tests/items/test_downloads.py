import json
import shutil
import socket
import subprocess
import sys

import pytest

from seedui.errors import SeeduiError
from seedui.items import load_items, open_dataset
from seedui.items.layouts import seed_bench
from seedui.items.sources import cache, download, network
from seedui.items.sources.download import DownloadPolicy
from seedui.store.backup import ItemsBackup
from tests.durability.apps import Forked
from tests.items import forms
from tests.items.hubs import Hubs
from tests.server import Person
from tests.support import clean_environment

# The Hub's client libraries read their endpoint at import, so they run in a process of their own.
OPEN_EACH = """
import json, sys
from seedui.errors import SeeduiError
from seedui.items import open_dataset

for source in sys.argv[1:]:
    try:
        dataset = open_dataset(source or None)
        answer = {"name": dataset.name, "licence": dataset.credit.licence, "items": len(dataset)}
    except SeeduiError as error:
        answer = {"error": str(error)}
    heavy = {"datasets", "huggingface_hub", "pyarrow", "httpx2", "pandas"} & set(sys.modules)
    print(json.dumps(answer | {"heavy": sorted(heavy)}))
"""


@pytest.fixture
def hubs(tmp_path, monkeypatch):
    server = Hubs()
    for name, value in server.environment(tmp_path / "home").items():
        monkeypatch.setenv(name, value)
    yield server
    server.close()


@pytest.fixture
def pauses(monkeypatch):
    """The pauses between attempts, which are not waited out."""
    asked = []
    monkeypatch.setattr(download, "sleep", asked.append)
    return asked


@pytest.fixture
def said(caplog, monkeypatch):
    monkeypatch.setattr(download.log, "handlers", [caplog.handler])
    return caplog


def publish_authors(hubs, damage=None):
    """`damage` replaces the first image, which the first two rows show. Empty, it removes it."""
    files = forms.authors_files()
    if damage is not None:
        images = {row["data_id"]: forms.picture(row) for row in forms.ROWS} | {"text_rich/1.png": damage}
        files["text_rich.zip"] = forms.zipped({name: data for name, data in images.items() if data})
    hubs.publish(seed_bench.AUTHORS, files, seed_bench.AUTHORS_REVISION)


def open_each(*sources):
    done = subprocess.run(
        [sys.executable, "-c", OPEN_EACH, *sources], capture_output=True, text=True, env=clean_environment()
    )
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def assert_opens_from_disk(hubs, source=None):
    hubs.requests.clear()
    dataset = open_dataset(source)
    assert forms.as_rows(dataset) == forms.ROWS
    assert [item.image.read().data for item in dataset] == [forms.picture(row) for row in forms.ROWS]
    assert hubs.requests == []
    return dataset


def test_the_authors_copy_is_downloaded_once_at_its_pinned_revision(hubs):
    hubs.publish(seed_bench.AUTHORS, forms.authors_files(), seed_bench.AUTHORS_REVISION)
    hubs.publish(seed_bench.PARQUET, forms.parquet_files(forms.ROWS[:2]), seed_bench.PARQUET_REVISION)
    (first,) = open_each("")
    assert (first["name"], first["licence"]) == ("seed-bench-2-plus", "CC BY-NC 4.0")
    assert "datasets" not in first["heavy"]
    assert assert_opens_from_disk(hubs).source == "seed-bench-2-plus"
    assert open_each("")[0]["heavy"] == []


def test_the_parquet_copy_comes_through_datasets_where_the_authors_is_gone(hubs):
    card = (
        "---\nconfigs:\n- config_name: default\n  data_files:\n  - split: test\n    path: data/test-*\n---\n"
    )
    files = forms.parquet_files() | {"README.md": card.encode()}
    hubs.publish(seed_bench.PARQUET, files, seed_bench.PARQUET_REVISION)
    (first,) = open_each("")
    assert first.get("name") == "seed-bench-2-plus", first
    assert "datasets" in first["heavy"]
    assert_opens_from_disk(hubs)
    assert open_each("")[0]["heavy"] == []


def test_any_hub_id_opens_with_its_cards_licence_or_says_what_to_name(hubs):
    def split(rows):
        return forms.parquet_bytes(forms.embedded(rows))

    splits = {"data/train-00000-of-00001.parquet": split(forms.ROWS[:1])}
    hubs.publish("lab/quiz", splits | forms.parquet_files(), license="apache-2.0")
    hubs.publish("lab/untested", splits | {"data/validation-00000-of-00001.parquet": split(forms.ROWS[:2])})
    card = "".join(f"- config_name: {name}\n  data_files: {name}.parquet\n" for name in ("en", "de"))
    languages = {"en.parquet": split(forms.ROWS[:3]), "de.parquet": split(forms.ROWS[:4])}
    hubs.publish("lab/languages", languages | {"README.md": f"---\nconfigs:\n{card}---\n".encode()})
    hubs.publish("lab/sheet", forms.own_files("q.csv", forms.delimited(forms.ROWS).encode()))
    quiz, untested, validation, unnamed, german, sheet, absent, old = open_each(
        *("lab/quiz", "lab/untested", "lab/untested:validation", "lab/languages", "lab/languages:de"),
        *("lab/sheet", "lab/absent", "lab/quiz@v0"),
    )
    assert (quiz.get("name"), quiz.get("licence")) == ("lab/quiz", "apache-2.0"), quiz
    assert not any(
        "quiz/data/train" in path and not span for path, span in hubs.requests if "storage" in path
    )
    assert untested.get("items") == 2, untested
    assert "en, de" in unnamed["error"]
    assert [each.get("items") for each in (validation, german, sheet)] == [2, 4, 5], (
        validation,
        german,
        sheet,
    )
    assert "no such dataset" in absent["error"]
    assert "no such revision" in old["error"]
    assert_opens_from_disk(hubs, "lab/quiz")
    assert_opens_from_disk(hubs, "https://huggingface.co/datasets/lab/sheet")


def test_modelscope_is_the_last_copy_tried(hubs):
    notes = {f"notes/{n}.md": b"note" for n in range(3)}
    hubs.modelscope[seed_bench.MODELSCOPE] = notes | forms.evalscope_files()
    assert open_dataset(None).name == "seed-bench-2-plus"
    assert assert_opens_from_disk(hubs)[0].metadata == {"level": "L1"}


def test_a_modelscope_listing_is_read_to_its_last_page(hubs):
    hubs.modelscope[seed_bench.MODELSCOPE] = {
        f".hidden{n}": b"" for n in range(250)
    } | forms.evalscope_files()
    assert len(load_items(seed_bench.MODELSCOPE)) == 5


def test_a_broken_modelscope_download_carries_on_in_the_next_run(hubs):
    hubs.modelscope[seed_bench.MODELSCOPE] = files = forms.evalscope_files()
    hubs.cuts = 4
    with pytest.raises(SeeduiError, match="failed"):
        load_items(seed_bench.MODELSCOPE)
    hubs.requests.clear()
    assert forms.as_rows(load_items(seed_bench.MODELSCOPE)) == forms.ROWS
    resumed_at = int(hubs.requests[-1][1].removeprefix("bytes=").rstrip("-"))
    assert resumed_at > 0.9 * len(*files.values())


def test_a_modelscope_file_with_the_wrong_checksum_is_not_kept(hubs):
    hubs.modelscope[seed_bench.MODELSCOPE] = forms.evalscope_files()
    hubs.garbled = True
    with pytest.raises(SeeduiError, match="does not match its checksum"):
        load_items(seed_bench.MODELSCOPE)
    hubs.garbled = False
    assert len(load_items(seed_bench.MODELSCOPE)) == 5


def test_a_listed_path_outside_the_folder_is_not_downloaded(hubs, tmp_path):
    hubs.modelscope[seed_bench.MODELSCOPE] = {"../stray.txt": b"x"} | forms.evalscope_files()
    assert len(load_items(seed_bench.MODELSCOPE)) == 5
    assert not list(tmp_path.rglob("stray.txt"))


def test_with_no_copy_the_sample_stands_in_and_says_why(hubs):
    dataset = open_dataset(None, fall_back=True)
    assert (dataset.name, dataset.credit.licence) == ("sample", "MIT")
    assert "no such dataset" in dataset.fallback_reason
    assert seed_bench.MODELSCOPE in dataset.fallback_reason


@pytest.mark.parametrize("silent", ["/", "/storage"])
def test_a_host_that_hangs_is_given_up_on(hubs, monkeypatch, silent):
    monkeypatch.setattr(network, "REPLY_SECONDS", 0.5)
    hubs.publish(seed_bench.AUTHORS, forms.authors_files(), seed_bench.AUTHORS_REVISION)
    hubs.silent = silent
    assert "gave no answer" in open_dataset(None, fall_back=True).fallback_reason


def test_offline_mode_asks_no_host(hubs, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "HF_HUB_OFFLINE" in open_dataset(None, fall_back=True).fallback_reason
    assert hubs.requests == []


@pytest.mark.parametrize(
    ("source", "fall_back"), [(None, False), ("seed-bench-2-plus", True), (seed_bench.AUTHORS, True)]
)
def test_a_named_source_never_falls_back(hubs, source, fall_back):
    with pytest.raises(SeeduiError, match="--data sample"):
        open_dataset(source, fall_back=fall_back)


@pytest.mark.parametrize("source", ["data/questions.csv", "./data/typo", "typo", ""])
def test_a_mistyped_path_is_not_looked_up_on_the_hub(hubs, source):
    with pytest.raises(SeeduiError, match="no file or folder"):
        load_items(source)
    assert hubs.requests == []


@pytest.mark.parametrize("name", ["0.png", "items.jsonl", "about.json"])
def test_a_damaged_download_says_which_folder_to_delete(hubs, tmp_path, name):
    hubs.modelscope[seed_bench.MODELSCOPE] = forms.evalscope_files()
    open_dataset(None)
    (file,) = tmp_path.rglob(name)
    file.unlink() if name == "0.png" else file.write_text("{")
    with pytest.raises(SeeduiError, match="Delete that folder") as refusal:
        open_dataset(None, fall_back=True)
    assert str(file.parent) in str(refusal.value)


def test_the_token_gets_past_a_limit_on_anonymous_callers_and_goes_to_the_hub_alone(hubs, monkeypatch):
    publish_authors(hubs)
    hubs.limits_anonymous = True
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    assert open_dataset(None, fall_back=True).name == seed_bench.NAME
    assert hubs.tokens == {("hub", "Bearer hf_made_up")}


def test_a_slow_hub_is_waited_for(hubs, monkeypatch):
    publish_authors(hubs)
    monkeypatch.setattr(network, "CONNECT_SECONDS", 1)
    hubs.delay = 0.6  # With its redirect, the first request outlasts the time to connect.
    assert open_dataset(None, fall_back=True).name == seed_bench.NAME


def test_a_503_is_tried_again(hubs):
    publish_authors(hubs)
    hubs.outages = 1
    assert open_dataset(None, fall_back=True).name == seed_bench.NAME


def test_where_no_name_resolves_the_sample_opens_without_waiting_for_a_reply(hubs, monkeypatch):
    monkeypatch.setattr(network, "CONNECT_SECONDS", 0.2)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [] if hubs.closing.wait() else None)
    assert "could not be reached in 0.2 seconds" in open_dataset(None, fall_back=True).fallback_reason


def test_a_study_keeps_trying_and_says_so(hubs, pauses, said):
    hubs.modelscope[seed_bench.MODELSCOPE] = forms.evalscope_files()
    hubs.cuts = 8
    dataset = open_dataset(None, fall_back=True, policy=DownloadPolicy(keep_trying=True))
    assert forms.as_rows(dataset) == forms.ROWS
    assert pauses == [5, 10]
    assert "Trying again in 5 seconds" in said.text


def test_a_study_does_not_wait_for_a_dataset_that_is_not_there(hubs, pauses):
    with pytest.raises(SeeduiError, match="no such dataset"):
        open_dataset("lab/absent", policy=DownloadPolicy(keep_trying=True))
    assert pauses == []


@pytest.mark.parametrize("damage", [b"", b"not an image"])
def test_a_copy_with_a_bad_image_gives_way_to_a_whole_one(hubs, damage):
    publish_authors(hubs, damage)
    hubs.modelscope[seed_bench.MODELSCOPE] = forms.evalscope_files()
    assert forms.as_rows(open_dataset(None)) == forms.ROWS
    assert_opens_from_disk(hubs)


def test_with_no_whole_copy_the_good_rows_open_and_each_start_names_the_others(hubs, said):
    publish_authors(hubs, b"")
    for _ in range(2):
        hubs.requests.clear()
        said.clear()
        assert forms.as_rows(open_dataset(None)) == forms.ROWS[2:]
        assert all(f'row {n}: the image "text_rich/1.png" is missing' in said.text for n in (1, 2))
    assert hubs.requests == []


def test_the_good_rows_of_a_copy_on_disk_open_offline(hubs, monkeypatch):
    publish_authors(hubs, b"")
    open_dataset(None)
    shutil.rmtree(cache.own_folder("items", seed_bench.NAME))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert forms.as_rows(open_dataset(None)) == forms.ROWS[2:]


def test_a_damaged_private_copy_is_replaced(hubs, tmp_path):
    publish_authors(hubs)
    policy = DownloadPolicy(storage=ItemsBackup(str(tmp_path / "bucket")))
    open_dataset(None, policy=policy)
    (copy,) = (tmp_path / "bucket").glob("*.zip")
    whole = copy.read_bytes()
    copy.write_bytes(whole[:100])
    shutil.rmtree(tmp_path / "home")
    assert forms.as_rows(open_dataset(None, policy=policy)) == forms.ROWS
    assert copy.read_bytes() == whole


def test_a_study_on_a_space_wakes_with_the_hosts_down(hubs, tmp_path):
    publish_authors(hubs)
    space = {"SPACE_ID": "ada/base", "SEEDUI_STUDY_TOML": "items = 5", "SEEDUI_HOST": "127.0.0.1"}
    space |= {"SEEDUI_BACKUP": str(tmp_path / "bucket"), **hubs.environment(tmp_path / "home")}
    app = Forked(tmp_path, data=None, **space)
    with app, app.client() as http:
        person = Person(http, "Simulated", simulated=True)
        [item] = person.next()["items"][:1]
        image = http.get(item["image_url"]).raise_for_status().content
        app.stop()
        for wiped in (app.state, tmp_path / "home"):
            shutil.rmtree(wiped)
        hubs.silent = "/"
        hubs.requests.clear()
        app.start()
        assert http.get(item["image_url"]).content == image
        assert person.answer(item)["response_id"]
    assert hubs.requests == []
