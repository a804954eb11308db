"""Real disks that fill up or turn read-only: small tmpfs mounts in a mount namespace of the test's own."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.durability.apps import Forked, Launched
from tests.server import Person
from tests.support import eventually, read_log

MOUNT = 'mount -t tmpfs -o size=4m tmpfs "$0" && echo mounted && read -r _'


class Disk:
    def __init__(self, path, holder):
        self.path = path
        self.enter = ("nsenter", "-t", str(holder.pid), "-U", "-m", "--preserve-credentials")
        self.from_outside = Path(f"/proc/{holder.pid}/root{path}")

    def app(self, folder, *flags, **options):
        return Launched((*self.enter, sys.executable, "-m", "seedui", "serve"), folder, *flags, **options)

    def fill(self):
        with suppress(OSError), open(self.from_outside / "filler", "wb", buffering=0) as file:
            while True:
                file.write(bytes(4096))

    def remount(self, mode):
        subprocess.run([*self.enter, "mount", "-o", f"remount,bind,{mode}", self.path], check=True)


@pytest.fixture
def disk(tmp_path):
    (path := tmp_path / "disk").mkdir()
    try:
        command = ["unshare", "-rm", "sh", "-c", MOUNT, path]
        holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    except FileNotFoundError:
        pytest.skip("this needs Linux's unshare")
    with holder:
        if not holder.stdout.readline():
            pytest.skip("this machine allows no mount namespace")
        yield Disk(path, holder)


def test_a_full_disk_acknowledges_nothing_that_it_did_not_keep(disk, tmp_path):
    with disk.app(tmp_path, "--state", disk.path / "state") as app, app.client() as http:
        person = Person(http)
        items = person.next(12)["items"]
        saved = {person.answer(items[0])["response_id"]}
        assert http.get("/api/v1/health").status_code == 200
        disk.fill()
        assert http.get("/api/v1/health").status_code == 503
        replies = [person.post("answers", ticket=item["ticket"], choice="A") for item in items[1:]]
        saved |= {reply.json()["response_id"] for reply in replies if reply.is_success}
        assert replies[-1].status_code == 503
        assert "can't save" in replies[-1].json()["detail"]
        assert "disk is full" in app.output
        assert person.post("receipts", ids=list(saved)).json()["missing"] == []

        (disk.from_outside / "filler").unlink()
        assert http.get("/api/v1/health").status_code == 200
        saved |= {person.answer(item)["response_id"] for item in items}
        app.stop()
        logged = [row for row in read_log(disk.from_outside / "state") if row["responder_kind"] == "human"]
        assert sorted(row["response_id"] for row in logged) == sorted(saved)
        assert len(saved) == 12

        disk.fill()
        assert "a disk with room" in app.refusal()


def test_a_read_only_backup_confirms_nothing_holds_the_code_back_and_stops_a_start(disk, tmp_path):
    study = 'items = 1\ncompletion_code = "DONE"'
    with disk.app(tmp_path, "--backup", disk.path / "backup", study=study) as app, app.client() as http:
        disk.remount("ro")
        person = Person(http)
        [reply] = person.work()
        eventually(lambda: "Read-only file system" in app.output)
        assert reply["backed_up"] is False
        assert person.post("receipts", ids=[reply["response_id"]]).json() == {"backed_up": [], "missing": []}
        assert person.next()["completion"] is None

        disk.remount("rw")
        assert eventually(lambda: person.next()["completion"])["code"] == "DONE"
        app.stop()

        disk.remount("ro")
        assert "can't be written: Read-only file system" in app.refusal()


def test_an_app_whose_database_is_deleted_takes_no_answer_and_exits_with_an_error(tmp_path):
    with Forked(tmp_path) as app, app.client() as http:
        person = Person(http)
        first, second = person.next(2)["items"]
        person.answer(first)
        (app.state / "seedui.db").unlink()
        assert person.post("answers", ticket=second["ticket"], choice="A").status_code == 503
        assert http.get("/api/v1/health").status_code == 503
    [copy] = app.state.glob("rescued-*.db")
    assert app.process.returncode == 2 and "Traceback" not in app.output
    assert str(copy) in app.output.splitlines()[-1]
