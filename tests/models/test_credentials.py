"""A credential among a model's settings is sent, and kept nowhere."""

import json
import shutil
import sqlite3

import pytest

from seedui.deploy.contents import model_files
from seedui.items import open_dataset
from seedui.models.configured import read_models_file
from seedui.models.endpoints import Endpoint, Settings
from seedui.report.release import export
from seedui.results import import_results
from seedui.store import Responder, Store
from seedui.store.backup import Backup, fragment
from seedui.store.responders import Details
from tests.importers.runs import write_csv
from tests.model_server import error
from tests.store.test_erasure import on_disk
from tests.support import ROOT

SECRET = "Zq7-hunter2"
URL = "http://127.0.0.1:1/v1"


def endpoint(**extra):
    return Endpoint(model="m", api_url=URL, settings=Settings(extra_body=extra))


@pytest.mark.parametrize(
    "extra",
    [
        {"api_key": SECRET},
        {"accessToken": SECRET},
        {"extra_headers": {"Ocp-Apim": SECRET}},
        {"data_sources": [{"authentication": {"type": "api_key", "key": SECRET}}]},
        {"proxy": f"https://me:{SECRET}@proxy.invalid"},
        {"x": f"Bearer {SECRET}"},
        {"x": f"sk-{SECRET}"},
        {"x": f"9f8Kd02LmxQp71Vb3Rt6{SECRET}"},
    ],
    ids=json.dumps,
)
def test_a_secret_in_the_extra_body_is_sent_and_written_nowhere(store, serve, run, tmp_path, extra):
    server = serve(["ANSWER: A", lambda call: error(400, f"Not with {[call.body[n] for n in extra]}")])
    settings = Settings(extra_body={**extra, "top_p": 0.9})
    progress = run(server, store.dataset[:2], concurrency=1, settings=settings)
    assert extra.items() <= server.calls[0].body.items()
    export(store, tmp_path / "release")
    store.mirror.sync()
    written = on_disk(store.state, tmp_path / "release") + f"{progress}{endpoint(**extra)}".encode()
    assert (SECRET.encode() in written, b"top_p 0.9" in written) == (False, True)


def test_a_key_is_no_part_of_who_a_model_is_and_ordinary_fields_are():
    assert endpoint(api_key="one").responder.responder_id == endpoint().responder.responder_id
    ordinary = {
        "max_completion_tokens": 9,
        "stop_token_ids": [2],
        "eos_token": "</s>",
        "models": ["Qwen/Qwen2.5-VL-72B-Instruct", "claude-3-5-sonnet-20241022"],
        "chat_template_kwargs": {"enable_thinking": False},
        "response_format": {"schema": {"properties": {"key": {"type": "string"}}}},
    }
    assert endpoint(**ordinary).responder.details.settings["extra_body"] == ordinary
    assert endpoint(x="9f8Kd02LmxQp71Vb3Rt6").name != endpoint(x="9f8Kd02LmxQp71Vb3Rt7").name


def test_a_key_in_the_urls_path_is_not_stored(store, serve, run):
    server = serve()
    run(server, store.dataset[:1], api_url=f"{server.url}/sk-{SECRET}")
    assert SECRET in server.calls[0].path
    assert SECRET.encode() not in on_disk(store.state)


def test_a_space_gets_such_an_extra_body_as_a_secret(tmp_path, monkeypatch):
    ours = endpoint(api_key=SECRET, seed=1)
    files, secrets, _ = model_files([ours])
    [written] = files.values()
    assert SECRET.encode() not in written
    (tmp_path / "models.toml").write_bytes(written)
    for name, value in secrets.items():
        monkeypatch.setenv(name, value)
    assert read_models_file(tmp_path / "models.toml") == [ours]


def as_an_earlier_release_stored(url):
    settings = {"temperature": 0.0, "max_tokens": None, "image": True}
    settings["extra_body"] = {"api_key": SECRET, "seed": 1}
    details = Details(model="m", api_url=url, prompt="evalscope", settings=settings)
    return Responder("m-old", "model", f"m (api_key {SECRET}, seed 1)", "", details).to_row()


def test_an_earlier_record_is_cleaned_and_its_run_resumes_with_a_new_key(serve, run, tmp_path):
    state, server = tmp_path / "old", serve()
    state.mkdir()
    shutil.copy(ROOT / "tests/fixtures/format-2/state/seedui.db", state)
    row = as_an_earlier_release_stored(server.url)
    database = sqlite3.connect(state / "seedui.db")
    with database:
        [[who]] = database.execute("SELECT responder_id FROM responders WHERE name = 'Simulated model'")
        database.execute(
            "UPDATE responders SET name = ?, details = ? WHERE responder_id = ?",
            (row["name"], json.dumps(row["details"]), who),
        )
        database.execute("UPDATE responses SET error = ? WHERE responder_id = ?", (f"No {SECRET}", who))
    database.close()
    with Store(state, open_dataset("sample")) as store:
        assert store.snapshot().responders[who].name == "m (seed 1)"
        assert SECRET.encode() not in on_disk(state)
        assert run(server, on=store, settings=Settings(extra_body={"api_key": "new", "seed": 1})).earlier


def test_an_earlier_backup_and_an_earlier_log_bring_no_secret(store, tmp_path):
    (folder := tmp_path / "backup").mkdir()
    data, _ = fragment.encode([fragment.BackupRow("responders", as_an_earlier_release_stored(URL))])
    (folder / fragment.new_name()).write_bytes(data)
    (backup := Backup(store, str(folder))).restore()
    row = {
        "responder": f"n (api_key {SECRET})",
        "responder_kind": "model",
        "question_id": "q0",
        "choice": "A",
    }
    summary = import_results(store, write_csv(tmp_path / "log.csv", [row]))
    backup.sync()
    assert len(store.snapshot().responders) == 2
    assert SECRET.encode() not in on_disk(store.state, folder) + str(summary).encode()
