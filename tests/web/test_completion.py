"""The completion code waits for the backup, and the annotator is told for how long."""

import time

import pytest

from seedui.store.backup import Backup, storage
from tests.server import Person
from tests.site import opened_site


@pytest.fixture
def clock(monkeypatch):
    now = [time.monotonic()]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    return now


@pytest.fixture
def client(tmp_path, monkeypatch, clock):
    """A study whose backup is a mounted bucket."""
    monkeypatch.setattr(storage, "mounted_buckets", lambda: [tmp_path])
    with opened_site(tmp_path / "state", study='items = 2\ncompletion_code = "C0DE"') as opened:
        opened.site.workspace.backup = Backup(opened.site.store, str(tmp_path / "bucket"))
        opened.site.workspace.backup.restore()
        yield opened


def waiting(person):
    reply = person.next()
    assert reply["completion"] is None
    return reply["completion_in"]


def test_the_code_outwaits_the_slowest_upload_of_a_mount_and_comes_when_promised(client, clock):
    person = Person(client)
    person.work()
    assert waiting(person) == 40
    clock[0] += 5
    client.site.workspace.backup.sync()
    clock[0] += 30
    assert waiting(person) == 5
    clock[0] += 5.1
    assert person.next()["completion"]["code"] == "C0DE"


def test_no_time_is_promised_while_the_backup_fails(client, tmp_path):
    person = Person(client)
    person.work()
    (tmp_path / "bucket").rename(tmp_path / "away")
    (tmp_path / "bucket").touch()
    client.site.workspace.backup.sync()
    assert waiting(person) is None
    (tmp_path / "bucket").unlink()
    (tmp_path / "away").rename(tmp_path / "bucket")
    client.site.workspace.backup.sync()
    assert waiting(person) == 35
