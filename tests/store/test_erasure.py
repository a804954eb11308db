"""Removing imported people, and the files that they came in."""

import gzip
import sqlite3

import pytest

from seedui.errors import NotFound
from seedui.location import Location
from seedui.results import import_results
from seedui.store import Store, edits, tables
from seedui.store.backup import Backup
from seedui.store.events import ExclusionEvent, RemovalEvent
from seedui.store.store import copy_record
from seedui.workspace import Workspace
from tests.importers.runs import stored
from tests.support import add_answers, download_csv, make_dataset, read_log, run_seedui


def on_disk(*folders):
    """Every byte in these folders, unpacked."""
    files = [path for folder in folders for path in folder.iterdir() if path.is_file()]
    return b"".join(
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in files
    )


@pytest.fixture
def add(store, tmp_path):
    def imported(name, *rows, columns="responder,question_id,choice", to=store):
        (tmp_path / name).write_text("\n".join([columns, *rows]))
        return import_results(to, tmp_path / name)

    return imported


@pytest.mark.parametrize("given_id", ["", "Wilhelmina"])
def test_a_removed_person_leaves_no_name_and_can_be_imported_again(add, tmp_path, database_url, given_id):
    rows = f"Wilhelmina,q0,A,{given_id}", "bob,q0,B,"
    with Store(tmp_path / "first", make_dataset(), database_url) as store:
        add("pilot.csv", *rows, columns="responder,question_id,choice,responder_id", to=store)
        edits.rename(store, "Wilhelmina", "Wilhelmina K")
        (backup := Backup(store, str(tmp_path / "backup"))).restore()
        Backup(store, str(tmp_path / "old")).restore()
        edits.remove(store, "Wilhelmina K")
        backup.sync()
        store.mirror.sync()
        assert "Wilhelmina" not in str([list(store.rows(each, 0, 99)) for each in tables.BACKED_UP])
        assert b"Wilhelmina" not in on_disk(tmp_path / "backup", *([] if database_url else [store.state]))
        assert import_results(store, tmp_path / "pilot.csv").added == 1
        assert import_results(store, tmp_path / "pilot.csv").added == 0
        backup.sync()
    for order in (("backup", "old"), ("old", "backup")):
        with Store(tmp_path / f"from {order[0]}", make_dataset()) as other:
            for name in order:
                Backup(other, str(tmp_path / name)).fetch()
            assert sorted(each.name for each in other.snapshot().responders.values()) == ["Wilhelmina", "bob"]
            assert len(other.snapshot().responses) == 2


def test_an_edited_log_loses_the_removed_persons_rows_and_no_others(store, add):
    add("a.csv", "Wilhelmina,q0,A,1", "bob,q0,A,2", columns="responder,question_id,choice,responder_id")
    store.mirror.sync()
    with store.mirror.path.open("a") as file:
        file.write("\n")
    store.mirror.sync()
    edits.remove(store, "Wilhelmina")
    store.mirror.sync()
    [edited] = store.state.glob("responses.edited-*")
    assert (b"Wilhelmina" in edited.read_bytes(), b"bob" in edited.read_bytes()) == (False, True)


def test_someone_whom_an_earlier_release_only_hid_is_erased_by_removing_them_again(store, add):
    add("a.csv", "Wilhelmina,q0,A")
    with store.write() as change:
        change.add_event(RemovalEvent(next(iter(change.ledger.responders)), removed=True))
    edits.remove(store, "a.csv")
    store.mirror.sync()
    with sqlite3.connect(store.state / "seedui.db") as database:
        assert not database.execute("SELECT * FROM responders").fetchall()


@pytest.mark.parametrize(
    ("file", "other", "left"),
    [
        ("a.csv", "b.csv", [("Anne", "q1"), ("cy", "q1")]),
        ("b.csv", "a.csv", [("Anne", "q0"), ("bob", "q0")]),
    ],
)
def test_removing_a_file_takes_its_rows_and_no_others(store, add, tmp_path, file, other, left):
    add("a.csv", "ann,q0,A", "bob,q0,B")
    add("b.csv", "ann,q1,B", "cy,q1,B")
    ann = edits.rename(store, "ann", "Anne").responder_id
    with store.write() as change:
        change.add_event(ExclusionEvent(ann, excluded=True, reason="fast", by="owner"))
    edits.remove(store, file)
    store.mirror.sync()
    assert sorted(stored(store)) == left
    assert sorted((row["responder"], row["question_id"]) for row in read_log(store.state)) == left
    assert list(store.snapshot().excluded.values()) == ["fast"]
    assert [import_results(store, tmp_path / name).added for name in (other, file)] == [0, 2]
    assert len(store.snapshot().responders) == 3
    for name in (other, file):
        edits.remove(store, name)
    assert not store.snapshot().responses


def test_a_file_that_has_grown_is_removed_whole_with_its_models(store, add):
    columns = "responder,question_id,choice,responder_kind"
    add("a.csv", "ann,q0,A,", columns=columns)
    add("a.csv", "ann,q0,A,", "ann,q1,A,", "bob,q0,A,", "m,q0,A,model", columns=columns)
    edits.remove(store, "a.csv")
    assert not store.snapshot().responses
    with pytest.raises(NotFound):
        edits.remove(store, "a.csv (2)")


def test_rows_added_to_someone_who_answered_here_are_said_to_stay(store, add):
    add_answers(store, "ann", {"q0": "A"})
    add("a.csv", "ann,q1,A,id-ann", "bob,q1,A,", columns="responder,question_id,choice,responder_id")
    assert "It also added 1 answer to ann, which stays" in str(edits.remove(store, "a.csv"))


def test_removing_an_imported_copy_never_erases_the_person_where_they_answered(store, tmp_path):
    add_answers(store, "ann", {"q0": "A"})
    (tmp_path / "log.csv").write_bytes(download_csv(store))
    with Store(tmp_path / "other", make_dataset()) as other:
        import_results(other, tmp_path / "log.csv")
        edits.remove(other, "ann")
        copy_record(other, store)
    add_answers(store, "ann", {"q1": "A"})
    assert sorted(stored(store)) == [("ann", "q0"), ("ann", "q1")]


def test_the_command_erases_from_the_backup_that_the_folder_remembers(tmp_path):
    (path := tmp_path / "a.csv").write_text("responder,question_id,choice\nWilhelmina,sample-01,A")
    location = Location("sample", tmp_path / "state")
    with Workspace.open(location, "serve", backup=str(tmp_path / "backup")) as workspace:
        import_results(workspace.store, path)
        workspace.backup.flush()
    assert b"Wilhelmina" in on_disk(tmp_path / "backup")
    assert run_seedui("remove", "Wilhelmina", "--state", location.state).stdout == "Removed Wilhelmina.\n"
    assert b"Wilhelmina" not in on_disk(location.state, tmp_path / "backup")
