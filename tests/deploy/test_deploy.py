import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml
from huggingface_hub import constants, set_client_factory
from huggingface_hub.utils._http import default_client_factory

from seedui.cli.main import build
from seedui.deploy import contents
from seedui.errors import SeeduiError
from seedui.items import load_items
from seedui.models.configured import read_models_file
from seedui.store import Store
from seedui.store.backup import Backup
from seedui.study.settings import parse_study
from tests.deploy.hub import Hub, Repo
from tests.support import ROOT, add_answers, make_dataset, png

STUDY = '''title = "Zoë's study"
completion_code = "C0DE-1234"
consent = """Two
lines"""
[[background]]
question = "Age?"
[exclude]
median_seconds_below = 2.0
'''


@pytest.fixture
def hub(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("SEEDUI_", "PROLIFIC_"))]:
        monkeypatch.delenv(name)
    with Hub() as running:
        for name, value in running.environment(tmp_path / "hf").items():
            monkeypatch.setenv(name, value)
        # The client reads HF_ENDPOINT once, at import, into both of these.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, running.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", running.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "no-token"))
        monkeypatch.setattr("seedui.deploy._SECONDS_TO_BEGIN", 0)
        monkeypatch.chdir(tmp_path)
        Path("study.toml").write_text(STUDY, encoding="utf-8")
        set_client_factory(lambda: client_that_reaches_only(running.url))
        yield running
        set_client_factory(default_client_factory)


def client_that_reaches_only(url):
    def check(request):
        if not str(request.url).startswith(url + "/"):
            pytest.fail(f"{request.url} is not on the loopback hub")

    client = default_client_factory()
    client.event_hooks["request"].insert(0, check)
    return client


def deploy(*arguments):
    return build("deploy")(["deploy", *arguments], standalone_mode=False)


def space(hub):
    return hub.repos["spaces", "ada/base"]


def own_dataset(key="B"):
    Path("own").mkdir(exist_ok=True)
    Path("own/diary.txt").write_text("not part of the dataset")
    Path("own/a.png").write_bytes(png(1))
    Path("own/items.csv").write_text(
        "question_id,question,A,B,C,answer,image,subset,level\n"
        f"007,Secret café?,B,A,,{key},a.png,menus,L1\n"
        '8,How many?,"8,950",2,=1,C,a.png,menus,L2\n',
        encoding="cp1252",
    )
    return ["--data", "own/items.csv", "--encoding", "cp1252"]


def mounted(hub, path):
    """A path on the Space, in a copy of the private repository."""
    for name, data in hub.repos["datasets", "ada/base-files"].files.items():
        Path("seedui-files", name).parent.mkdir(parents=True, exist_ok=True)
        Path("seedui-files", name).write_bytes(data)
    return Path(path.lstrip("/"))


def test_a_first_deploy_sets_up_storage_and_secrets_before_the_app(hub, capsys):
    deploy("ada/base", "--study", "study.toml", "--data", "sample")
    made = space(hub)
    assert hub.buckets == {"ada/base-data": True}
    assert made.volumes == [{"type": "bucket", "source": "ada/base-data", "mountPath": "/data"}]
    assert parse_study(made.secrets["SEEDUI_STUDY_TOML"], "") == parse_study(STUDY, "")
    assert hub.changes.index("commit spaces") == len(hub.changes) - 1
    assert capsys.readouterr().out.splitlines() == [
        f"Owner's password: {made.secrets['SEEDUI_PASSWORD']}  (shown only this once)",
        "Annotators' link: https://ada-base.hf.space/",
        "Owner's page:     https://ada-base.hf.space/owner",
    ]
    card = yaml.safe_load(made.files["README.md"].split(b"---")[1])
    assert (card["sdk"], card["app_file"]) == ("gradio", "app.py")
    assert f"gradio=={card['sdk_version']}\n".encode() in made.files["requirements.txt"]


def test_the_prolific_token_goes_as_a_secret_and_only_with_a_prolific_study(hub, capsys, caplog, monkeypatch):
    monkeypatch.setenv("PROLIFIC_TOKEN", "pr0lific-t0ken")
    monkeypatch.setenv("PROLIFIC_URL", "http://127.0.0.1:9/api/v1/")
    deploy("ada/base", "--study", "study.toml")
    assert "PROLIFIC_TOKEN" not in space(hub).secrets
    Path("study.toml").write_text('access = "prolific"', encoding="utf-8")
    deploy("ada/base", "--study", "study.toml")
    made = space(hub)
    assert made.secrets["PROLIFIC_TOKEN"] == "pr0lific-t0ken"
    assert made.secrets["PROLIFIC_URL"] == "http://127.0.0.1:9"
    assert "pr0lific-t0ken" not in f"{made.files}{made.variables}{capsys.readouterr()}{caplog.text}"


def test_every_file_of_the_program_and_the_sample_is_uploaded():
    listed = subprocess.run(["git", "ls-files", "seedui", "assets/sample"], cwd=ROOT, capture_output=True)
    if listed.returncode:
        pytest.skip("this is not a git checkout")
    tracked = {ROOT / name for name in listed.stdout.decode().splitlines()}
    assert {path for path in tracked if path.exists()} - set(contents.space_files("a/b").values()) == set()


def test_without_a_checkout_the_requirements_come_from_the_wheel(tmp_path, monkeypatch):
    declared = ["gradio==6.34.0", "uvloop>=0.21; sys_platform != 'win32'", "pytest; extra == 'test'"]
    monkeypatch.setattr(contents.metadata, "requires", lambda name: declared)
    assert contents.requirements(tmp_path) == declared[:2]


def test_nothing_private_reaches_a_public_place_or_the_screen(hub, monkeypatch, capsys, caplog):
    monkeypatch.setenv("LAB_KEY", "sk-very-secret")
    monkeypatch.setenv("SEEDUI_PASSWORD", "open sesame")
    Path("mine.txt").write_text("Pick one.\n{question}\n{choices}\n")
    Path("models.toml").write_text(
        '[[models]]\nmodel = "m"\napi_url = "http://127.0.0.1:1/v1"\napi_key_env = "LAB_KEY"\n'
        'prompt = "mine.txt"\nmax_tokens = 9\nextra_body = {a = {b = [1, 2]}}\n'
    )
    deploy(
        "ada/base", "--study", "study.toml", "--models", "models.toml", "--visitor-calls", "3", *own_dataset()
    )
    made, files = space(hub), hub.repos["datasets", "ada/base-files"]
    assert files.private
    assert made.variables == {"SEEDUI_VISITOR_CALLS": "3"}
    shown = b"".join(made.files.values()) + (str(capsys.readouterr()) + caplog.text).encode()
    for secret in (b"C0DE-1234", b"sk-very-secret", b"open sesame", b"Secret caf", b"hf_loopback"):
        assert secret not in shown
    for secret in (b"sk-very-secret", b"not part of the dataset"):
        assert secret not in b"".join(files.files.values())

    ours, theirs = (
        load_items("own/items.csv", encoding="cp1252"),
        load_items(mounted(hub, made.secrets["SEEDUI_DATA"])),
    )
    assert (theirs.name, theirs.items) == (ours.name, ours.items)
    assert [(item.metadata, item.image.read()) for item in theirs] == [
        (i.metadata, i.image.read()) for i in ours
    ]
    for name, value in made.secrets.items():
        monkeypatch.setenv(name, value)
    assert read_models_file(mounted(hub, made.secrets["SEEDUI_MODELS"])) == read_models_file(
        Path("models.toml")
    )


def test_deploying_again_keeps_data_settings_and_other_volumes(hub, capsys):
    deploy("ada/base", "--study", "study.toml", *own_dataset())
    made = space(hub)
    made.volumes.append({"type": "model", "source": "lab/weights", "mountPath": "/weights"})
    made.files = {**made.files, "seedui/retired.py": b"", "notes.md": b"mine"}
    before = json.dumps([made.secrets, made.volumes, hub.buckets])
    capsys.readouterr()
    deploy("ada/base")
    assert json.dumps([made.secrets, made.volumes, hub.buckets]) == before
    assert ("seedui/retired.py" in made.files, "notes.md" in made.files) == (False, True)
    assert "password" not in capsys.readouterr().out

    files = hub.repos["datasets", "ada/base-files"]
    deploy("ada/base", *own_dataset())
    assert len(files.history) == 1
    deploy("ada/base", *own_dataset(key="A"))
    assert [volume.get("revision") for volume in made.volumes] == [None, files.sha, None]
    assert load_items(mounted(hub, made.secrets["SEEDUI_DATA"]))[0].key == "A"


def test_a_dry_run_needs_no_token_and_changes_nothing(hub, monkeypatch, capsys):
    monkeypatch.delenv("HF_TOKEN")
    deploy("ada/base", "--study", "study.toml", "--dry-run", *own_dataset())
    shown = capsys.readouterr().out
    assert hub.changes == []
    assert all(name in shown for name in ("ada/base-data", "ada/base-files", "SEEDUI_STUDY_TOML"))
    assert "C0DE" not in shown


@pytest.mark.parametrize(
    ("arrange", "cause"),
    [
        (lambda hub, patch: patch.delenv("HF_TOKEN"), "no Hugging Face token.*hf auth login"),
        (lambda hub, patch: patch.setenv("HF_TOKEN", "hf_expired"), "not valid.*hf auth login"),
        (lambda hub, patch: setattr(hub, "role", "read"), "can only read"),
        (lambda hub, patch: setattr(hub, "paid", False), "paid Hugging Face plan.*need a subscription"),
        (lambda hub, patch: hub.repos.update({("spaces", "ada/base"): Repo(files={"app.py": b""})}), "taken"),
    ],
)
def test_a_refusal_gives_the_cause_and_the_way_on(hub, monkeypatch, arrange, cause):
    arrange(hub, monkeypatch)
    with pytest.raises(SeeduiError, match=f"{cause}.*--share"):
        deploy("ada/base")
    assert hub.changes == []


@pytest.mark.parametrize("name", ["base", "a/b/c", "ada/", "ada/two words", "ada/a--b"])
def test_a_bad_name_is_refused(hub, name):
    with pytest.raises(SeeduiError, match="OWNER/NAME"):
        deploy(name)


def test_a_bad_study_is_refused_before_the_hub_changes(hub):
    Path("study.toml").write_text("item = 5")
    with pytest.raises(SeeduiError, match="Did you mean items"):
        deploy("ada/base", "--study", "study.toml")
    assert hub.changes == []


def test_a_public_bucket_or_dataset_of_that_name_is_never_used(hub):
    hub.buckets["ada/base-data"] = False
    hub.repos["datasets", "ada/base-files"] = Repo(private=False)
    with pytest.raises(SeeduiError, match="bucket ada/base-data is public"):
        deploy("ada/base")
    with pytest.raises(SeeduiError, match="dataset ada/base-files is public"):
        deploy("ada/base", *own_dataset())
    assert hub.changes == ["create spaces"]


def test_a_space_that_does_not_start_is_partly_done(hub, capsys):
    hub.outcome = "RUNTIME_ERROR"
    assert deploy("ada/base") == 1
    shown = capsys.readouterr()
    assert "RUNTIME_ERROR). Exit code: 2" in shown.err
    assert space(hub).secrets["SEEDUI_PASSWORD"] in shown.out


def test_a_paused_space_is_started_though_no_file_changed(hub):
    deploy("ada/base")
    space(hub).stages = ["PAUSED"]
    assert not deploy("ada/base")
    assert hub.changes[-1] == "restart spaces"


def test_a_backup_to_a_hub_repository_is_private_and_restores(hub, store, tmp_path, monkeypatch):
    monkeypatch.setattr("seedui.store.backup._MOST_FRAGMENTS", 2)
    url = "hf://datasets/ada/answers/backup"
    backup = Backup(store, url)
    backup.restore()
    repo = hub.repos["datasets", "ada/answers"]
    for name in ("ada", "bo", "cy"):
        add_answers(store, name, {"q0": "A"})
        backup.sync()
    assert (repo.private, len(repo.files), backup.problem) == (True, 1, "")
    with Store(tmp_path / "wiped", make_dataset()) as wiped:
        Backup(wiped, url).restore()
        assert len(wiped.snapshot().responses) == 3
        repo.private = False
        with pytest.raises(SeeduiError, match="is public"):
            Backup(wiped, url).restore()
        monkeypatch.setenv("HF_TOKEN", "hf_expired")
        with pytest.raises(SeeduiError, match="The backup hf://datasets/ada/answers/backup can't be"):
            Backup(wiped, url).restore()
