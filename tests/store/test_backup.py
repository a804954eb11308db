import errno
import gzip
import logging
import shutil
import time
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from seedui.cli import copy
from seedui.errors import SeeduiError, StorageError
from seedui.store import Lease, Store, tables
from seedui.store import backup as backup_module
from seedui.store.backup import Backup, storage
from seedui.store.backup.storage import default_backup
from seedui.store.events import FlagEvent
from tests.store.rows import all_rows
from tests.support import add_answers, eventually, make_dataset


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "backup"


@pytest.fixture
def instance(tmp_path_factory, folder):
    """Starts as a Space does: an empty disk, then a restore."""
    opened = []

    def start(url=folder, state=None, database=None):
        opened.append(store := Store(state or tmp_path_factory.mktemp("state"), make_dataset(), database))
        backup = Backup(store, str(url))
        backup.restore()
        return store, backup

    yield start
    for store in opened:
        store.close()


def people(store):
    return {response.responder_id for response in store.snapshot().responses}


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".gitignore"}


def text(folder):
    return b"".join(map(gzip.decompress, files(folder).values())).decode()


def failing(number):
    def fail(*_):
        raise OSError(number, errno.errorcode[number])

    return fail


@pytest.mark.parametrize("kind", ["folder", "fsspec"])
def test_a_restore_brings_back_every_column_of_every_row(instance, folder, kind, database_url):
    url = folder if kind == "folder" else f"memory://{folder}"
    store, backup = instance(url)
    add_answers(store, "Zoë\u2028", {"q0": "A", "q1": "C"}, seconds=1.25, unsure=True, shown_width=640)
    add_answers(store, "model", {"q0": None}, kind="model", reply="a\nb", status="unparsed")
    with store.write() as change:
        change.add_event(FlagEvent("id-model", problem="unclear", comment="half a pair \ud83d"))
    backup.flush()
    restored, again = instance(url, database=database_url)
    assert len(all_rows(store)) == 6
    assert all_rows(restored) == all_rows(store)
    assert again.seq == restored.snapshot().seq


def test_seq_never_runs_ahead_of_what_a_restore_would_find(instance, monkeypatch):
    store, backup = instance()
    add_answers(store, "ada", {"q0": "A"})
    assert backup.seq == 0
    write = storage.BackupFolder.write

    def write_while_an_answer_arrives(*arguments):
        add_answers(store, "bo", {"q0": "A"})
        write(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(storage.BackupFolder, "write", write_while_an_answer_arrives)
        backup.flush()
    assert [response.seq <= backup.seq for response in store.snapshot().responses] == [True, False]
    assert people(instance()[0]) == {"id-ada"}


def test_it_writes_by_itself_and_at_shutdown(instance, folder):
    store, backup = instance()
    backup.start()
    add_answers(store, "ada", {"q0": "A"})
    eventually(lambda: backup.seq == 2)
    assert backup.age < 10
    add_answers(store, "bo", {"q0": "A"})
    backup.close()
    assert people(instance()[0]) == {"id-ada", "id-bo"}


def test_idle_instances_and_restarts_write_nothing(instance, folder):
    store, backup = instance()
    add_answers(store, "ada", {"q0": "A"})
    backup.flush()
    before = files(folder)
    with store.write() as change:
        change.lease(Lease("id-ada", ("x",), 1.0))
    for each in (backup, instance()[1], instance(state=store.state)[1]):
        each.sync()
        each.flush()
    assert files(folder) == before


def test_rows_from_before_the_backup_and_from_other_processes_are_included(instance, store):
    add_answers(store, "earlier", {"q0": "A"})
    _, backup = instance(state=store.state)
    add_answers(store, "beside", {"q0": "A"})
    backup.sync()
    assert people(instance()[0]) == {"id-earlier", "id-beside"}


def test_overlapping_instances_learn_from_each_other_without_echo(instance, folder):
    (old, old_backup), (new, new_backup) = instance(), instance()
    add_answers(old, "ada", {"q0": "A"})
    add_answers(new, "bo", {"q0": "B"})
    for backup in (old_backup, new_backup) * 3:
        backup.sync()
    assert people(old) == people(new) == {"id-ada", "id-bo"}
    assert len(files(folder)) == 2


def test_compaction_keeps_few_files_and_every_row(instance, folder):
    store, backup = instance()
    for number in range(120):
        add_answers(store, f"p{number}", {"q0": "A"})
        backup.sync()
        assert len(files(folder)) <= 48
    assert all_rows(instance()[0]) == all_rows(store)


def test_a_restore_finds_rows_that_move_while_it_reads(instance, monkeypatch):
    store, backup = instance()
    for name in ("ada", "bo", "cy"):
        add_answers(store, name, {"q0": "A"})
        backup.flush()
    names = storage.BackupFolder.listing

    def list_then_compact(self):
        listed = names(self)
        monkeypatch.setattr(storage.BackupFolder, "listing", names)
        monkeypatch.setattr(backup_module, "_MOST_FRAGMENTS", 1)
        backup.sync()
        assert set(listed) & set(names(self)) == {".gitignore"}
        return listed

    monkeypatch.setattr(storage.BackupFolder, "listing", list_then_compact)
    assert all_rows(instance()[0]) == all_rows(store)


STEPS = st.sampled_from(["answer", "answer", "sync", "sync", "no write", "no remove", "withdraw", "wipe"])


@settings(max_examples=8, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.integers(0, 1), STEPS), min_size=25, max_size=40))
def test_no_mix_of_overlap_failure_and_wipe_loses_a_confirmed_answer(
    instance, tmp_path_factory, monkeypatch, steps
):
    monkeypatch.setattr(backup_module, "_MOST_FRAGMENTS", 2)
    folder = tmp_path_factory.mktemp("backup")
    running = [instance(folder), instance(folder)]
    confirmed, withdrawn = set(), set()
    for number, (which, step) in enumerate(steps):
        store, backup = running[which]
        if step == "answer":
            add_answers(store, f"p{number}", {"q0": "A"})
        elif step == "withdraw" and people(store):
            withdrawn.add(person := min(people(store)))
            with store.write() as change:
                change.withdraw(person)
            backup.flush()
        elif step == "wipe":
            running[which] = instance(folder)
            continue
        with monkeypatch.context() as patch:
            if step.startswith("no "):
                patch.setattr(storage.BackupFolder, step[3:], failing(errno.EIO))
            backup.sync()
        confirmed |= {each.responder_id for each in store.snapshot().responses if each.seq <= backup.seq}
    store, backup = instance(folder)
    backup.sync()
    assert confirmed - withdrawn <= people(store)
    assert not any(f'"responder_id":"{person}"' in text(folder) for person in withdrawn)
    for store, _ in running:
        store.close()


def test_a_withdrawal_erases_the_person_even_from_a_late_instance(instance, folder):
    store, backup = instance()
    add_answers(store, "stays", {"q0": "A"})
    add_answers(store, "gone", {"q0": "A"}, reply="private words")
    backup.flush()
    late, late_backup = instance()
    with store.write() as change:
        change.withdraw("id-gone")
    backup.sync()
    assert "private words" not in text(folder)
    add_answers(late, "gone", {"q1": "A"}, reply="private words")
    late_backup.flush()
    assert "private words" in text(folder)
    backup.sync()
    assert text(folder).count("gone") == 1
    late_backup.sync()
    assert people(late) == people(instance()[0]) == {"id-stays"}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "is damaged"),
        (lambda data: data[:-5], "is damaged"),
        (lambda data: data[:40] + bytes([data[40] ^ 1]) + data[41:], "is damaged"),
        (lambda data: gzip.compress(b'{"seedui_backup": 1}\n["events", {}]'), "is damaged"),
        (lambda data: gzip.compress(b'{"seedui_backup": %d}\n' % (tables.FORMAT + 1)), "Upgrade seedui"),
    ],
)
def test_a_fragment_that_cannot_be_read_stops_the_start(instance, folder, damage, message):
    store, backup = instance()
    add_answers(store, "ada", {"q0": "A"})
    backup.flush()
    [path] = folder.glob("[!.]*")
    path.write_bytes(damage(path.read_bytes()))
    before = files(folder)
    with pytest.raises(SeeduiError, match=f"{path.name} .*{message}"):
        instance()
    assert files(folder) == before


def test_a_fragment_restores_without_the_ones_before_it(instance, folder):
    store, backup = instance()
    for question in ("q0", "q1"):
        add_answers(store, "ada", {question: "A"})
        backup.flush()
    min(folder.glob("[!.]*")).unlink()
    assert instance()[0].snapshot().responders["id-ada"].name == "ada"


def test_a_fragment_that_is_listed_but_absent_stops_the_start(instance, folder):
    folder.mkdir()
    (folder / "1-a.seedui.jsonl.gz").symlink_to("nowhere")
    with pytest.raises(SeeduiError, match="can't be found"):
        instance()


@pytest.mark.parametrize(("method", "verb"), [("listing", "read"), ("write", "written")])
def test_a_backup_that_cannot_be_used_stops_the_start(instance, monkeypatch, method, verb):
    monkeypatch.setattr(storage.BackupFolder, method, failing(errno.EACCES))
    with pytest.raises(SeeduiError, match=f"can't be {verb}: EACCES"):
        instance()


def test_a_failing_backup_says_so_confirms_nothing_and_recovers(instance, folder, monkeypatch):
    store, backup = instance()
    add_answers(store, "ada", {"q0": "A"})
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", failing(errno.ENOSPC))
        with pytest.raises(StorageError, match="ENOSPC"):
            backup.flush()
        age = backup.age
        backup.sync()
        assert (backup.seq, files(folder)) == (0, {})
        assert "ENOSPC" in backup.problem
        assert backup.age > age
    backup.sync()
    assert (backup.seq, backup.problem) == (2, "")


@pytest.mark.parametrize("lose", [shutil.rmtree, lambda folder: min(folder.glob("[!.]*")).unlink()])
def test_files_deleted_under_a_running_instance_are_written_again(instance, folder, lose):
    store, backup = instance()
    for name in ("ada", "bo"):
        add_answers(store, name, {"q0": "A"})
        backup.flush()
    lose(folder)
    backup.sync()
    assert backup.seq == 0
    backup.sync()
    assert all_rows(instance()[0]) == all_rows(store)


def test_other_files_are_left_alone_and_abandoned_drafts_removed(instance, folder):
    folder.mkdir()
    others = {"notes.txt", "._1-a.seedui.jsonl.gz", storage.draft_name()}
    for name in (*others, ".1000-ab.seedui-draft"):
        (folder / name).write_text("x")
    instance()[1].sync()
    assert set(files(folder)) == others


def test_a_mount_that_cannot_rename_still_works(instance, monkeypatch):
    def no_rename(self, name, data, write=storage.BackupFolder.write):
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", failing(errno.ENOSYS))
            write(self, name, data)

    monkeypatch.setattr(storage.BackupFolder, "write", no_rename)
    store, backup = instance()
    add_answers(store, "ada", {"q0": "A"})
    backup.flush()
    assert people(instance()[0]) == {"id-ada"}


def test_on_a_mounted_bucket_nothing_is_confirmed_or_removed_until_it_has_settled(
    instance, folder, monkeypatch
):
    monkeypatch.setattr(storage, "mounted_buckets", lambda: [folder.parent])
    monkeypatch.setattr(backup_module, "_MOST_FRAGMENTS", 1)
    now = [time.monotonic()]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    store, backup = instance()
    for name in ("ada", "bo"):
        add_answers(store, name, {"q0": "A"})
        backup.sync()
        now[0] += 4
    assert (backup.seq, len(files(folder))) == (0, 3)
    now[0] += 26
    backup.sync()
    assert (backup.seq, len(files(folder))) == (0, 3)
    now[0] += 2
    assert backup.seq == 2
    now[0] += 4
    backup.sync()
    assert (backup.seq, len(files(folder))) == (4, 1)
    now[0] += 65
    assert not backup.problem
    now[0] += 50
    assert "has not answered" in backup.problem


@pytest.mark.parametrize("url", ["nosuch://me:hunter2@127.0.0.1/x", "nosuch://127.0.0.1/x?sig=hunter2"])
def test_messages_never_show_a_password(store, url):
    with pytest.raises(SeeduiError, match=r"nosuch://127\.0\.0\.1/x") as refusal:
        Backup(store, url)
    assert "hunter2" not in str(refusal.value)


def test_only_a_writable_mount_on_a_space_is_used_unasked(tmp_path, monkeypatch):
    table = tmp_path / "mounts"
    table.write_text(
        "overlay / overlay rw 0 0\nhf-mount /dataset fuse ro,nosuid 0 0\n"
        "hf-mount /a\\040bucket fuse rw 0 0\n127.0.0.1:/ /data nfs rw,relatime 0 0\n"
    )
    monkeypatch.setattr(storage.mounted_buckets, "__defaults__", (table,))
    monkeypatch.delenv("SPACE_ID", raising=False)
    assert default_backup() is None
    monkeypatch.setenv("SPACE_ID", "lab/study")
    assert storage.mounted_buckets() == [Path("/data"), Path("/a bucket")]
    assert default_backup() == "/data/seedui-backup"
    table.write_text("overlay / overlay rw 0 0\ntmpfs /data tmpfs rw 0 0\n")
    assert default_backup() is None


def test_a_backup_folder_that_seedui_makes_is_kept_out_of_git(instance, folder):
    instance()
    assert (folder / ".gitignore").read_text() == "*\n"


def flip_a_bit(data):
    return data[:40] + bytes([data[40] ^ 1]) + data[41:]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-20], flip_a_bit])
@pytest.mark.parametrize("scheme", ["", "local://"])
def test_a_file_damaged_under_a_running_instance_is_written_again(
    instance, folder, monkeypatch, damage, scheme
):
    store, backup = instance(f"{scheme}{folder}")
    for name in ("ada", "bo"):
        add_answers(store, name, {"q0": "A"})
        backup.flush()
    path = min(folder.glob("[!.]*"))
    path.write_bytes(damage(path.read_bytes()))
    if damage is flip_a_bit:
        monkeypatch.setattr(backup_module, "_CHECK_SECONDS", 0)
    backup.sync()
    assert (path.exists(), backup.problem) == (False, "")
    assert all_rows(instance()[0]) == all_rows(store)


def test_damage_that_shows_only_during_a_repair_is_repaired_too(instance, folder):
    store, backup = instance()
    for name in ("ada", "bo"):
        add_answers(store, name, {"q0": "A"})
        backup.flush()
    first, second = sorted(folder.glob("[!.]*"))
    first.write_bytes(b"")
    second.write_bytes(flip_a_bit(second.read_bytes()))
    backup.sync()
    backup.sync()
    assert backup.problem == "" and all_rows(instance()[0]) == all_rows(store)


def test_a_damaged_file_stays_until_its_rows_are_written_again(instance, folder, monkeypatch):
    store, backup = instance()
    add_answers(store, "ada", {"q0": "A"})
    backup.flush()
    [path] = folder.glob("[!.]*")
    path.write_bytes(path.read_bytes()[:-20])
    with monkeypatch.context() as patch:
        patch.setattr(storage.BackupFolder, "write", failing(errno.ENOSPC))
        backup.sync()
        assert (path.exists(), backup.seq) == (True, 0) and "ENOSPC" in backup.problem
    backup.sync()
    assert all_rows(instance()[0]) == all_rows(store)


@pytest.mark.parametrize(("damage", "some_saved"), [(lambda data: data[:-150], True), (flip_a_bit, False)])
def test_copy_saves_the_readable_rest_only_when_asked(
    instance, folder, tmp_path, caplog, monkeypatch, damage, some_saved
):
    monkeypatch.setattr(logging.getLogger("seedui"), "propagate", True)
    store, backup = instance()
    for name in ("ada", "bo"):
        add_answers(store, name, dict.fromkeys(store.dataset.by_id, "A"))
        backup.flush()
    path = min(folder.glob("[!.]*"))
    path.write_bytes(damage(path.read_bytes()))
    before = files(folder)
    with pytest.raises(SeeduiError, match="--skip-damaged"):
        copy.command(from_backup=str(folder), state=tmp_path / "saved")
    copy.command(from_backup=str(folder), state=tmp_path / "saved", skip_damaged=True)
    with Store(tmp_path / "saved", make_dataset()) as saved:
        assert set(all_rows(saved)) < set(all_rows(store))
        answered = Counter(each.responder_id for each in saved.snapshot().responses)
    assert (answered["id-bo"], answered["id-ada"] > 0) == (12, some_saved)
    assert f"{path.name} is damaged" in caplog.text and files(folder) == before
