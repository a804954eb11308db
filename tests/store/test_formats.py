"""What an earlier release wrote must open whole. Mend the code, never the fixture."""

import json
import shutil

import pytest
import tomlkit

from seedui.analysis.keys import corrections
from seedui.items import open_dataset
from seedui.location import Location
from seedui.store import Store, csv_log
from seedui.store.backup import Backup
from seedui.study.start import stored_study
from seedui.workspace import Workspace
from tests.cli.test_reading import report, seedui
from tests.server import Person
from tests.site import opened_site
from tests.store.make_fixture import make
from tests.store.rows import all_rows
from tests.support import ROOT, make_dataset, read_log, status_of

FIXTURES = sorted((ROOT / "tests/fixtures").glob("format-*"))


@pytest.fixture(scope="module", params=[*FIXTURES, None], ids=lambda path: path.name if path else "today")
def written(request, tmp_path_factory):
    """Each released format's folder, and one that today's code writes."""
    return request.param or make(tmp_path_factory.mktemp("today") / "format")


@pytest.fixture(params=["state", "backup"])
def state(request, written, tmp_path):
    old = shutil.copytree(written / request.param, tmp_path / request.param)
    if request.param == "backup":
        with Workspace.open(Location("sample", tmp_path / "state"), "add") as workspace:
            store = workspace.store
            Backup(store, str(old)).restore()
    return tmp_path / "state"


def assert_log_is_whole(state, written):
    then = {row["response_id"]: row for row in read_log(written / "state")}
    now = {row["response_id"]: row for row in read_log(state)}
    assert then and then.keys() == now.keys()
    changed = {
        (row["fingerprint"], name) for id_, row in then.items() for name in row if row[name] != now[id_][name]
    }
    # Scores now follow the fixture's one ruling.
    assert {name for _, name in changed} <= {"correct", "score"} and len({at for at, _ in changed}) <= 1
    assert all(tuple(row) == csv_log.COLUMNS and None not in row.values() for row in now.values())


def test_the_whole_record_is_there(state, written):
    with Workspace.open(Location(state=state), "add") as workspace:
        store = workspace.store
        snapshot, study = store.snapshot(), stored_study(store)
        store.mirror.sync()
    names = {who: each.name for who, each in snapshot.responders.items()}
    assert sorted(set(names.values()) - {"Simulated, imported"}) == [
        "Simulated model",
        "Simulated, excluded",
        "Simulated, finished",
        "Simulated, half way",
    ]
    assert [names[who] for who in snapshot.excluded] == ["Simulated, excluded"]
    assert [len(letters) for letters in corrections(snapshot).values()] == [2]
    assert (study.name, len(study.sample)) == ("Simulated study", 12)
    assert all(response.fingerprint in snapshot.dataset.by_fingerprint for response in snapshot.responses)
    assert len(snapshot.responses) == len(read_log(written / "state"))
    assert_log_is_whole(state, written)
    assert not list(state.glob("responses.edited*"))


def sync_mirror(state):
    with Workspace.open(Location(state=state), "add") as workspace:
        store = workspace.store
        store.mirror.sync()


def test_a_log_that_its_release_left_up_to_date_gets_todays_columns(written, tmp_path):
    state = shutil.copytree(written / "state", tmp_path / "state")
    sync_mirror(state)
    # Git keeps no file times, so the mark that says "untouched" is made again for the old file.
    log, mark = state / "responses.csv", state / ".responses.mark"
    shutil.copy(written / "state/responses.csv", log)
    untouched = {"size": log.stat().st_size, "modified_ns": log.stat().st_mtime_ns}
    mark.write_text(json.dumps(json.loads(mark.read_text()) | untouched))
    sync_mirror(state)
    assert_log_is_whole(state, written)
    assert not list(state.glob("responses.edited*"))


@pytest.mark.parametrize(
    ("edit", "is_kept"),
    [
        (lambda data: data[:-30], False),
        (lambda data: data.replace(b"half way", b"half-way"), True),
        (lambda data: data + b"a note\r\n", True),
        (lambda data: data.replace(b"response_id", b"id", 1), True),
    ],
    ids=["cut short", "a cell", "a row", "the header"],
)
def test_an_old_log_is_set_aside_only_if_it_was_edited(written, tmp_path, edit, is_kept):
    state = shutil.copytree(written / "state", tmp_path / "state")
    edited = edit((state / "responses.csv").read_bytes())
    (state / "responses.csv").write_bytes(edited)
    sync_mirror(state)
    assert_log_is_whole(state, written)
    assert [each.read_bytes() for each in state.glob("responses.edited*")] == [edited] * is_kept


def test_a_backups_rows_are_upgraded_to_what_the_migration_gives(written, tmp_path, database_url):
    shutil.copytree(written, tmp_path / "old")
    with (
        Store(tmp_path / "old/state", make_dataset()) as migrated,
        Store(tmp_path / "new", make_dataset(), database_url) as restored,
    ):
        Backup(restored, str(tmp_path / "old/backup")).fetch()
        assert all_rows(restored) == all_rows(migrated)


def test_old_tokens_and_tickets_still_work(state, written):
    links, dataset = json.loads((written / "links.json").read_text()), open_dataset("sample")
    with Store(state, dataset) as store:
        settings = stored_study(store).settings.model_dump(exclude_none=True)
    with opened_site(state, tomlkit.dumps(settings), dataset) as client:
        client.headers["authorization"] = f"Bearer {links['withdrawn_token']}"
        assert "withdrawn" in client.get("/api/v1/next").json()["detail"]
        client.headers["authorization"] = f"Bearer {links['token']}"
        assert client.get("/api/v1/next").json()["answered"] == 3
        reply = client.post(
            "/api/v1/answers", json={"ticket": links["ticket"], "choice": links["right_choice"]}
        )
    [row] = [row for row in read_log(state) if row["response_id"] == reply.json()["response_id"]]
    assert (row["responder"], row["phase"], row["correct"]) == ("Simulated, half way", "main", "1")


def test_a_half_done_study_finishes(state, wait):
    # The items that were held for the annotator who left half way are free again.
    wait(60)
    with opened_site(state, dataset=open_dataset("sample")) as client:
        while Person(client, "Simulated newcomer", simulated=True).work():
            pass
        status = status_of(client.site.store, client.site.study)
        assert (status.state, status.overall.answers) == ("full", 36)


@pytest.mark.parametrize("source", ["state", "backup"])
@pytest.mark.parametrize(
    "reviewed", sorted(ROOT.glob("tests/fixtures/format-*/reviewed")), ids=lambda path: path.parent.name
)
def test_an_upload_keeps_its_edits_verdicts_and_tags(reviewed, source, tmp_path):
    old, state = shutil.copytree(reviewed / source, tmp_path / source), tmp_path / "state"
    if source == "backup":
        seedui("copy", "--from-backup", old, "--state", state)
    found = report(state)
    assert [found["dataset"]["credit"][name] for name in ("title", "licence")] == ["Cities", "MIT"]
    assert [found["human"][name] for name in ("answers", "accuracy", "ungraded")] == [5, 3 / 5, 1]
    assert [each["accuracy"] for each in found["models"]] == [2 / 3]
    assert found["changed_items"] == [{"question_id": "t4", "change": "edited", "answers": 1}]
    assert [each["tagged"] for each in found["errors"]["groups"]] == [1]
