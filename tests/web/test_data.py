"""Questions that are brought, read and edited on the Data tab."""

import io
import json
import shutil
import zipfile
from contextlib import contextmanager

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from seedui.compare.listing import list_items
from seedui.errors import SeeduiError
from seedui.items import load_items
from seedui.location import Location
from seedui.models.configured import Endpoints
from seedui.store import uploads
from seedui.store.events import FlagEvent, RevealEvent
from seedui.study.settings import parse_study
from seedui.web.router import Router
from seedui.web.site import Options, open_site
from seedui.wording import without_flags
from seedui.workspace import Workspace, named_dataset
from tests.cli.test_reading import report, seedui
from tests.server import Person
from tests.site import VISITOR, owner_headers
from tests.support import ROOT, add_answers, eventually, png, read_log, run_seedui, write_items

HEADER = "id,question,A,B,answer,image\n"
TABLE = HEADER + "".join(f"u{n},Which is {n}?,this,that,{'AB'[n % 2]},pictures/{n}.png\n" for n in range(6))
IMAGES = {f"{n}.png": png(n) for n in range(6)}


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


ZIP = {"probe.zip": zipped({"q.csv": TABLE, **{f"pictures/{name}": data for name, data in IMAGES.items()}})}


class Owner:
    def __init__(self, site, folder):
        self.site, self.folder = site, folder
        router = Router(site, PlainTextResponse(""), lambda *_: PlainTextResponse(""))
        self.client = TestClient(router, base_url="http://127.0.0.1:7860", headers=owner_headers(site))

    def post(self, action, **body):
        return self.client.post("/api/v1/actions", json={"action": action, **body})

    def do(self, action, **body):
        reply = self.post(action, **body)
        assert reply.status_code == 200, reply.text
        return self.site.chooser.candidate and self.read()

    def read(self):
        return eventually(lambda: self.site.chooser.candidate.is_read and self.site.chooser.candidate)

    def upload(self, files):
        paths = [self.folder / f"sent-{at}" for at in range(len(files))]
        for path, data in zip(paths, files.values(), strict=True):
            path.write_bytes(data.encode() if isinstance(data, str) else data)
        self.site.chooser.upload(list(zip(files, paths, strict=True)))
        return self.read()

    def use(self, **credit):
        return self.post("use_questions", who=self.read().candidate_id, form={"title": "Probe", **credit})

    def edit(self, question_id, **form):
        return self.post("edit_item", who=self.site.dataset.by_id[question_id].fingerprint, form=form)


@pytest.fixture
def start(tmp_path):
    """Starts the app's own workspace, as `python app.py` does."""

    @contextmanager
    def started(data=None, *, backup=None, database=None, on_space=False, **flags):
        location = Location(data and str(data), tmp_path / "state", database, **flags)
        with open_site(
            location, Options(password="p", on_space=on_space), Endpoints(()), None, backup
        ) as site:
            yield Owner(site, tmp_path)

    return started


@pytest.fixture
def file(tmp_path):
    return write_items(tmp_path / "data", 12)


def test_an_upload_with_its_name_and_edits_outlives_a_wipe_and_the_same_data_flag(
    start, file, tmp_path, database_url
):
    state, backup = tmp_path / "state", str(tmp_path / "bucket")
    with start(file, backup=backup, database=database_url, where=["subset=map"]) as owner:
        assert owner.upload(ZIP).credit.title == "probe"
        assert len(owner.site.dataset) == 3
        assert owner.use(licence="CC BY 4.0").status_code == 200
        assert owner.edit("u1", question="Clearer?").status_code == 200
        add_answers(owner.site.store, "Ada", {"u1": "B", "u2": "B"})
    shutil.rmtree(state)
    with start(file, backup=backup, database=database_url, where=["subset=map"]) as owner:
        dataset = owner.site.dataset
        assert (dataset.credit.title, dataset.credit.licence, len(dataset)) == ("Probe", "CC BY 4.0", 6)
        assert (dataset[1].question, dataset[1].image.read().data) == ("Clearer?", png(1))
    assert [row["score"] for row in read_log(state)] == ["1.0", "0.0"]
    seedui("copy", "--from-backup", backup, "--state", tmp_path / "home")
    same = ["--database", database_url] if database_url else []
    for found in (report(state, *same), report(state, "--data", file, *same), report(tmp_path / "home")):
        assert (found["dataset"]["credit"]["title"], found["human"]["accuracy"]) == ("Probe", 0.5)
    assert len(named_dataset(Location(None, state, database_url), or_benchmark=False)) == 6


def test_a_new_data_flag_ends_the_choice_only_when_the_app_is_given_it(start, file, tmp_path):
    state, other = tmp_path / "state", write_items(tmp_path / "other", 3)
    with start(file) as owner:
        owner.upload(ZIP)
        owner.use()
    with Workspace.open(Location(str(other), state), "add") as workspace:
        assert len(workspace.dataset) == 3
    with start(where=["id=u1", "id=u2"]) as owner:
        assert len(owner.site.dataset) == 2
    for data, items in ((file, 2), (other, 3), (None, 3), (file, 12)):
        with start(data) as owner:
            assert len(owner.site.dataset) == items


def test_a_table_is_put_right_from_lists_and_its_images_can_follow_it(start, file):
    table = TABLE.replace("question", "énoncé_x").replace(
        "u5,Which is 5?,this,that,B", "u5,Which?,this,that,E"
    )
    with start(file) as owner:
        candidate = owner.upload({"q.csv": table.encode("cp1252")})
        assert "choose its encoding below" in candidate.error and "--" not in candidate.error
        candidate = owner.do("set_reading", form={"encoding": "cp1252"})
        assert "énoncé_x" in candidate.columns and "--" not in candidate.error
        candidate = owner.do("set_reading", form={"columns": {"question": ["énoncé_x"]}})
        assert {each.row for each in candidate.built.errors} == {2, 3, 4, 5, 6, 7}
        candidate = owner.upload(IMAGES)
        assert [each.row for each in candidate.built.errors] == [7]
        assert owner.use().status_code == 400
        owner.do("set_reading", form={"skip_bad": True})
        assert (
            owner.post("use_questions", who=candidate.candidate_id, form={"title": "Old"}).status_code == 400
        )
        assert owner.use().status_code == 200
    with start() as owner:
        assert [item.image.read().data for item in owner.site.dataset] == [png(n) for n in range(5)]
        assert owner.do("pick_present_questions").chosen["question"] == ["énoncé_x"]
        assert (
            "Choose one of its values: u0, u1" in owner.do("set_reading", form={"where": [["id", "x"]]}).error
        )
        nested = owner.upload({"z.zip": zipped({"about.json": '[{"by": "us"}]', "in/q.csv": TABLE})})
        assert nested.columns == ("id", "question", "a", "b", "answer", "image")


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"q.zip": zipped({"q.csv": TABLE, "../0.png": png()})}, "leads outside the zip"),
        ({"q.zip": zipped({"q.csv": TABLE, "/0.png": png()})}, "leads outside the zip"),
        ({"../q.csv": TABLE}, "leads outside the upload"),
        (
            {"q.csv": HEADER + "1,Which?,x,y,A,../../../sent-1", "0.png": png()},
            "is outside the dataset's folder",
        ),
        (
            {"q.csv": HEADER + f"1,Which?,x,y,A,{ROOT}/assets/sample/questions.json"},
            "is outside the dataset's",
        ),
        (
            {"q.csv": HEADER + "1,Which?,x,y,A,a/0.png\n2,And?,x,y,A,b/0.png", "0.png": png()},
            "by their folders",
        ),
        ({"q.csv": TABLE, "big.png": bytes(30_000)}, "over the limit"),
        ({"q.zip": b"PK\x03\x04 cut short"}, "not a whole zip"),
        ({"0.png": png()}, "is not a table"),
    ],
)
def test_a_bad_upload_is_refused_in_plain_words_and_changes_nothing(start, file, monkeypatch, files, said):
    monkeypatch.setattr(uploads, "LARGEST", 20_000)
    with start(file, allow_outside_paths=True) as owner:
        store = owner.site.store
        before = owner.site.dataset, store.snapshot().seq
        candidate = owner.upload(files)
        told = candidate.error or without_flags(candidate.built.errors[0].text)
        assert said in told and "--" not in told
        assert owner.use().status_code in (400, 404)
        assert (owner.site.dataset, store.snapshot().seq) == before
        assert not (store.state / "uploads").exists()


def test_only_the_apps_own_file_can_be_picked_and_a_visitor_can_do_nothing(
    start, file, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with start(file) as owner:
        for source in ("data/items.json", str(file.parent)):
            assert owner.post("pick_questions", text=source).status_code == 400
        assert len(owner.do("pick_questions", text=str(file)).items) == 12
        for action in ("pick_questions", "set_reading", "use_questions", "set_credit", "edit_item", "drop"):
            refused = owner.client.post("/api/v1/actions", json={"action": action}, headers=VISITOR)
            assert refused.status_code in (401, 403)
        assert owner.client.get("/api/v1/questions.zip", headers=VISITOR).status_code in (401, 403)


def test_a_study_moves_to_other_questions_until_someone_has_joined(start, file):
    with start(file) as owner:
        owner.site.workspace.start_study(parse_study("items = 4", "study.toml"))
        owner.upload(ZIP)
        assert owner.use().status_code == 200
    with start(file) as owner:
        assert {item.question_id[0] for item in owner.site.study.sample} == {"u"}
        Person(owner.client, headers=VISITOR).work(1)
        assert "People have joined" in owner.do("pick_questions", text=str(file)).error
        assert (owner.use().status_code, len(owner.site.dataset)) == (400, 6)


def test_a_space_that_would_keep_the_choice_and_lose_the_files_refuses(start, file, postgres_url):
    with start(file, database=postgres_url, on_space=True) as owner:
        owner.upload(ZIP)
        assert "Mount a private bucket" in owner.use().json()["detail"]


def test_an_edit_is_the_same_change_as_in_the_file_which_is_never_written(start, file, tmp_path):
    rows, written = json.loads(file.read_text()), file.read_bytes()
    with start(file) as owner:
        add_answers(owner.site.store, "Ada", {"q0": "A", "q1": "C"})
        eventually(
            lambda: (tmp_path / "state/responses.csv").exists() and len(read_log(tmp_path / "state")) == 2
        )
        stale = owner.site.dataset[0].fingerprint
        owner.edit("q0", question="Clearer?")
        owner.edit("q0", subset="map")
        owner.edit("q1", key="C")
        assert owner.post("edit_item", who=stale, form={"question": "Other?"}).status_code == 404
        for form, said in (
            ({"question": " "}, "no question"),
            ({"choices": ["x", "y"]}, "not one of A to B"),
        ):
            assert said in owner.edit("q1", **form).json()["detail"]
        owner.do("drop", who="q2")
        (tmp_path / "now.zip").write_bytes(owner.client.get("/api/v1/questions.zip").content)
        assert [each.fingerprint for each in owner.site.store.snapshot().events_of(RevealEvent)] == [""]
        edited = owner.site.dataset
    assert file.read_bytes() == written
    assert read_log(tmp_path / "state")[1]["score"] == "1.0"
    found = report(tmp_path / "state")
    assert (found["human"]["accuracy"], found["changed_items"][0]["question_id"]) == (1, "q0")
    rows[0] |= {"question": "Clearer?", "subset": "map"}
    rows[1]["answer"] = "C"
    file.write_text(json.dumps(rows))
    assert load_items(file).items == edited.items
    assert load_items(tmp_path / "now.zip").items == (*edited.items[:2], *edited.items[3:])
    with start(file) as owner:
        assert (owner.site.workspace.amended.edited, owner.site.workspace.amended.overtaken) == (set(), ())


def test_a_later_edit_in_the_file_wins_and_the_owner_is_told(start, file, caplog):
    rows = json.loads(file.read_text())
    with start(file) as owner:
        owner.edit("q0", key="D")
        owner.edit("q1", question="Mine?")
        owner.edit("q2", question="Undone?")
        owner.do("undo_edit", who="q2")
    rows[0]["question"] = "Another question?"
    file.write_text(json.dumps(rows))
    with start() as owner:
        shown = [(item.question, item.key) for item in owner.site.dataset[:3]]
        assert shown == [("Another question?", "A"), ("Mine?", "B"), ("Question 2?", "C")]
        assert "Item q0 was edited on the Data tab, and its row in the file has changed" in caplog.text
        owner.do("undo_edit", who="q0")
        assert owner.site.workspace.amended.overtaken == ()


def test_a_typed_key_is_checked_against_its_scorer(start, file):
    with start(file) as owner:
        owner.upload(
            {"t.csv": "id,question,answer,image\nt1,How many?,12,0.png\nt2,Where?,Oslo,1.png", **IMAGES}
        )
        owner.use()
        assert "is not a number" in owner.edit("t1", answers=["many"]).json()["detail"]
        owner.edit("t1", answers=["many", "lots"], scorer="exact")
        item = owner.site.dataset[0]
        assert (item.key, item.answers, item.scorer) == ("many", ("many", "lots"), "exact")


def test_the_list_orders_items_by_flags_and_by_difficulty(store):
    who = add_answers(store, "Ada", {"q0": "A", "q5": "A"})
    add_answers(store, "Bot", {"q5": "B"}, "model")
    with store.write() as change:
        change.add_event(FlagEvent(who, store.dataset[7].fingerprint, problem="unclear"))
    figures = Workspace(store).figures()
    hardest = list_items(figures, "", "hardest", 0).rows[0]
    assert (hardest.question_id, hardest.people.accuracy, hardest.models.accuracy) == ("q5", 0, 1)
    assert [(row.question_id, row.flags) for row in list_items(figures, "", "flags", 99).rows[:2]] == [
        ("q7", 1),
        ("q0", 0),
    ]
    assert list_items(figures, "no such words", "file", 0).rows == []


def test_an_upload_that_is_gone_is_named_and_nothing_stands_in_for_it(start, file, tmp_path):
    with start(file) as owner:
        owner.upload(ZIP)
        owner.use()
    shutil.rmtree(tmp_path / "state/uploads")
    with pytest.raises(SeeduiError, match="uploaded on the Data tab are not in"):
        report(tmp_path / "state")


@pytest.mark.parametrize(
    ("message", "on_the_page"),
    [
        (
            "q.csv has no answer column. Add one, or name it with --column key=NAME.",
            "q.csv has no answer column. Add one. You can choose the columns below.",
        ),
        (
            "Pass --key-base 0 or --key-base 1, or write them as letters.",
            "Write them as letters. You can say below whether answers count from 0 or from 1.",
        ),
        (
            "If answers are typed, or the image shows the choices, pass --scorer exact.",
            "If answers are typed, or the image shows the choices, choose the scorer exact below.",
        ),
        ("Left out for their problems (--skip-bad): 1 row.", "Left out for their problems: 1 row."),
        ('the answer "--data" is not one of A to B.', 'the answer "--data" is not one of A to B.'),
    ],
)
def test_messages_name_the_pages_controls_in_place_of_flags(message, on_the_page):
    assert without_flags(message) == on_the_page


def test_the_commands_for_a_study_of_an_upload_name_those_questions(start, file, tmp_path):
    with start(file) as owner:
        owner.upload(ZIP)
        owner.use()
        owner.do("launch_study")
        address = owner.client.get("/api/v1/study-form").json()["address"]
    assert address["on_network"] == f"python app.py --state {tmp_path / 'state'} --host 0.0.0.0"
    assert "--data questions.zip" in address["on_space"]
    printed = run_seedui("study", "init", "--state", tmp_path / "state", cwd=tmp_path).stdout
    assert printed.endswith(f"python app.py --study study.toml --state {tmp_path / 'state'}\n")


def test_an_image_that_is_replaced_while_the_app_runs_is_noticed_when_it_is_next_asked(start, file):
    with start(file) as owner:
        workspace = owner.site.workspace
        Person(owner.client, "Ada", headers=VISITOR).work()
        workspace.follow_record()
        (file.parent / "image-0.png").write_bytes(png(200, (40, 40)))
        Person(owner.client, "Bo", headers=VISITOR).next(99)
        eventually(lambda: len(workspace.figures().report.changed_items) == 3, 5)
        assert workspace.figures().report.human.answers == 9


def test_no_study_starts_on_a_space_that_would_lose_its_answers(start, file, tmp_path):
    with start(file, on_space=True) as owner:
        assert "no lasting storage" in owner.post("launch_study").json()["detail"]
        assert not owner.site.study
    location, options = Location(str(file), tmp_path / "state"), Options(on_space=True)
    with (
        pytest.raises(SeeduiError, match="no lasting storage"),
        open_site(location, options, Endpoints(()), parse_study("", "study.toml")),
    ):
        pass


def test_a_corrected_table_keeps_the_images_that_came_with_it(start, file):
    with start(file) as owner:
        assert owner.upload({"q.csv": TABLE.replace("5.png", "S.png"), **IMAGES}).built.errors
        assert owner.upload({"q (1).csv": TABLE}).is_usable
        assert owner.use().status_code == 200
        assert len(owner.upload({"q (1).csv": TABLE.replace("is 1?", "is one?")}).items) == 6
        owner.do("discard_questions")
        # Another table may mean other pictures by the same names.
        assert not owner.upload({"other.csv": TABLE}).items


def test_the_samples_models_leave_with_it_and_return_unless_the_owner_removed_them(start):
    def models():
        return sorted(each.name for each in owner.site.store.snapshot().responders.values())

    with start("sample") as owner:
        removed, kept = models()
        owner.do("remove", who=removed)
        owner.upload(ZIP)
        owner.use()
        assert not models() and not owner.site.store.snapshot().responses
    with start("sample") as owner:
        assert not models()
        owner.do("pick_questions", text="sample")
        owner.use()
        assert models() == [kept]


def test_what_a_command_adds_reaches_the_remembered_backup(start, file, tmp_path):
    state, backup = tmp_path / "state", tmp_path / "bucket"
    with start(file, backup=str(backup)) as owner:
        add_answers(owner.site.store, "Ada", {"q0": "A", "q1": "A"})
    files = set(backup.iterdir())
    report(state)
    assert set(backup.iterdir()) == files
    seedui("items", "drop", "q1", "--state", state)
    shutil.rmtree(state)
    with start(file, backup=str(backup)):
        assert report(state)["human"]["answers"] == 1

    shutil.rmtree(backup)
    backup.write_text("in its way")
    done = run_seedui("items", "drop", "q2", "--state", state)
    assert done.returncode == 0 and "not in the backup" in done.stderr
