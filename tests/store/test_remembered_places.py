"""A state folder remembers its backup and its database, and never their secrets."""

import shutil

import pytest
from sqlalchemy import make_url

from seedui import load_responses
from seedui.errors import SeeduiError
from seedui.location import Location
from seedui.store import Store, folders
from seedui.workspace import Workspace
from tests.support import add_answers, make_dataset


def serve(state, database=None, **options):
    return Workspace.open(Location("sample", state, database), "serve", **options)


def answer(workspace, name):
    return add_answers(workspace.store, name, {workspace.dataset[0].question_id: "A"})


def test_a_restart_without_the_flag_still_backs_up_answers_and_withdrawals(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with serve(tmp_path / "state", backup="copy") as workspace:
        leaver = answer(workspace, "Ada")
        workspace.backup.sync()
    monkeypatch.chdir(tmp_path / "state")
    with serve(tmp_path / "state") as workspace:
        answer(workspace, "Bo")
        with workspace.store.write() as change:
            change.withdraw(leaver)
        workspace.backup.sync()
    with serve(tmp_path / "restored", backup=str(tmp_path / "copy")) as workspace:
        assert [each.name for each in workspace.store.snapshot().responders.values()] == ["Bo"]


def test_a_backup_can_be_given_up_and_a_copied_folder_never_writes_to_it(tmp_path):
    serve(tmp_path / "state", backup=str(tmp_path / "copy")).close()
    trial = shutil.copytree(tmp_path / "state", tmp_path / "trial")
    with pytest.raises(SeeduiError, match=r"may be a copy.*--backup none"):
        serve(trial)
    assert load_responses(trial).empty
    serve(trial, backup="none").close()
    with serve(trial) as workspace:
        assert workspace.backup is None


def test_a_backups_secret_is_not_stored_and_is_asked_for(tmp_path):
    folders.remember(tmp_path, "backup", "sftp://ada:hunter2@example.org/copy")
    assert "hunter2" not in (tmp_path / "storage.json").read_text()
    with pytest.raises(SeeduiError, match="Give --backup again"):
        serve(tmp_path)


def test_a_folder_that_moved_to_another_database_does_not_start_on_its_old_file(tmp_path):
    state = tmp_path / "state"
    with serve(state) as workspace:
        answer(workspace, "Stale")
    with serve(state, f"sqlite:///{tmp_path / 'other.db'}") as workspace:
        answer(workspace, "Fresh")
    assert list(load_responses(state)["responder"]) == ["Fresh"]
    serve(state, f"sqlite:///{state / 'seedui.db'}").close()
    assert list(load_responses(state)["responder"]) == ["Stale"]


def test_a_databases_password_is_not_stored_and_is_asked_for(tmp_path, postgres_url):
    url = make_url(postgres_url)
    url = url.set(password=url.password or "hunter2")
    serve(tmp_path, url.render_as_string(hide_password=False)).close()
    assert not [path for path in tmp_path.iterdir() if url.password.encode() in path.read_bytes()]
    with pytest.raises(SeeduiError, match="Give --database again"):
        Store(tmp_path, make_dataset())
