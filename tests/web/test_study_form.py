"""The Study tab's buttons, below the page."""

import base64
import shlex
from dataclasses import replace

import pytest
from pydantic import create_model

from seedui.errors import SeeduiError
from seedui.store.events import StudyEvent
from seedui.study import form, simulation
from seedui.study.settings import StudySettings, parse_study
from seedui.web.actions import _ACTIONS
from tests.mixed_items import MIXED
from tests.prolific_server import ProlificServer
from tests.server import Person
from tests.site import VISITOR
from tests.support import add_answers, make_dataset, run_seedui, write_items

GROUPS = {
    "cohorts": [{"name": "expert", "answers_per_item": 1, "subsets": ["map"]}, {"name": "crowd"}],
    "arms": [{"name": "plain"}, {"name": "helped", "model_hint": "Bot", "time_limit": 30}],
}


def send(client, action, **fields):
    return client.post("/api/v1/actions", json={"action": action, "form": fields})


def press(client, action, **changes):
    reply = send(client, action, changes=changes)
    assert reply.status_code == 200, reply.text
    return reply.json()["result"]


def refusal(client, action, **changes):
    reply = send(client, action, changes=changes)
    assert reply.status_code == 400, reply.text
    return reply.json()["detail"]


def upload(client, data):
    return send(client, "upload_study", name="mine.toml", content=base64.b64encode(data).decode()).json()


def seq(client):
    return client.site.store.snapshot().seq


@pytest.fixture
def owner(open_site):
    return open_site(owner=True)


def test_the_defaults_launch_a_study_and_a_second_press_changes_nothing(owner):
    shown = owner.get("/api/v1/study-form").json()["values"]
    press(owner, "launch_study", **shown)
    before = seq(owner)
    press(owner, "launch_study", **shown)
    assert "another window" in refusal(owner, "launch_study", items=3)
    assert seq(owner) == before
    person = Person(owner, headers=VISITOR, consent=True)
    assert len(person.work()) == 12
    assert person.next()["completion"]["code"] == shown["completion_code"]


def test_a_visitor_can_reach_none_of_it(owner):
    link = press(owner, "try_study")[""]
    before = seq(owner)
    actions = [name for name in _ACTIONS if name.endswith("_study")]
    assert len(actions) == 9
    for action in (*actions, "share"):
        assert owner.post("/api/v1/actions", json={"action": action}, headers=VISITOR).status_code == 403
    assert owner.get("/api/v1/study-form", headers=VISITOR).status_code == 403
    for path in (
        "/try/",
        "/try/guess/",
        "/try/guess/api/v1/study",
        f"{link}?owner",
        f"{link}api/v1/study-form",
    ):
        assert owner.get(path.lstrip("."), headers=VISITOR).status_code == 404, path
    assert (owner.site.study, seq(owner)) == (None, before)


def test_facts_that_were_saved_without_a_study_are_in_the_methods_and_start_the_form(owner):
    add_answers(owner.site.store, "Ada", {"q1": "A"})
    press(owner, "describe_study", about={"pay": "$15 an hour", "ethics": None})
    assert "Pay: $15 an hour." in owner.get("/api/v1/methods.txt").text
    assert not owner.site.study
    press(owner, "launch_study")
    assert owner.site.study.settings.about.pay == "$15 an hour"
    assert "another window" in refusal(owner, "describe_study", about={})


def test_every_setting_is_on_the_form_and_so_is_a_new_one(monkeypatch):
    grown = create_model("Grown", __base__=StudySettings, rest_minutes=(float | None, None))
    monkeypatch.setattr(form, "StudySettings", grown)
    made = form.study_form(make_dataset())
    fields = {
        each.name: each for each in (*made.size, *made.main, *(f for _, fold in made.folds for f in fold))
    }
    assert set(fields) == set(grown.model_fields) - {"messages"}
    assert (fields["rest_minutes"].label, fields["rest_minutes"].kind) == ("Rest minutes", "number")
    assert all(each.kind for field in fields.values() for each in (field, *field.fields))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"answers_per_item": 0}, "Answers for each item: Input should be greater"),
        ({"cohorts": [{"name": None}]}, "Cohorts, number 1, Cohort's name: Fill it in"),
        ({"exclude": {"failed_checks": 1}}, "“Failed checks” is more than “Attention checks”"),
        ({"cohorts": [{"name": "a", "subsets": ["maps"]}]}, "Its subsets are: chart, map, web"),
        ({"language": "own.json"}, "can't be uploaded"),
    ],
)
def test_a_bad_setting_is_named_by_its_label_and_launches_nothing(owner, changes, words):
    assert words in refusal(owner, "launch_study", **changes)
    assert not owner.site.study


def test_a_sample_that_stands_in_is_not_launched(open_site):
    client = open_site(owner=True, dataset=replace(make_dataset(), fallback_reason="offline"))
    assert "Data tab" in refusal(client, "launch_study")


def test_in_mid_study_only_what_may_change_does(owner):
    press(owner, "launch_study", items=6)
    Person(owner, consent=True).work(1)
    assert "seed" in owner.get("/api/v1/study-form").json()["fixed"]
    said = refusal(owner, "save_study", answers_per_item=2)
    assert "“Answers for each item” can't fall below 3" in said
    assert "--" not in said
    press(owner, "save_study", items=9)
    press(owner, "save_study", about={"ethics": "Board 7"})
    assert (len(owner.site.study.sample), owner.site.study.settings.about.ethics) == (9, "Board 7")


def test_a_stale_file_undoes_no_edit_and_a_new_value_in_it_is_taken(open_site, caplog):
    old = 'items = 6\ncontact = "A"\n[about]\npay = "10"'
    client = open_site(owner=True, study=old)
    Person(client).work(1)
    press(client, "save_study", items=9, contact="B", about={"pay": "12", "ethics": "Board 7"})

    def start_with(text):
        now = client.site.workspace.start_study(parse_study(text, "SEEDUI_STUDY_TOML")).settings
        return now.items, now.contact, now.about.pay, now.about.ethics, now.about.funding

    assert start_with(old) == (9, "B", "12", "Board 7", "")
    assert "for items, contact, about.ethics and about.pay" in caplog.text
    assert len(client.site.store.snapshot().events_of(StudyEvent)) == 2
    uploaded = upload(client, old.encode())["result"]
    assert uploaded["values"]["items"] == 9
    assert "would undo" in uploaded["note"]
    for _ in range(2):
        assert start_with(old.replace('"A"', '"C"') + '\nfunding = "F"') == (9, "C", "12", "Board 7", "F")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_download_uploads_as_the_same_settings(owner, encoding):
    shown = owner.get("/api/v1/study-form").json()["values"]
    shown |= GROUPS | {"consent": '\nÉté """ \\ a\n\nb"', "screening": {"items": 2, "min_right": 1}}
    text = press(owner, "download_study", **shown).replace("\n", "\r\n")
    assert upload(owner, text.encode(encoding))["result"]["values"] == StudySettings(**shown).model_dump()
    assert "mine.toml is not valid TOML" in upload(owner, b"items = ")["detail"]
    assert not owner.site.study


def test_the_figures_beside_the_sizes_are_the_planners_own(open_site):
    client = open_site(owner=True, dataset=make_dataset(300))
    goal = {"budget": 400, "wage": 12, "fee": 0.3, "precision": None}
    plan = send(client, "plan_study", goal=goal, changes={"follow_up_answers": 25}).json()["result"]
    for sizes, row in zip(plan["sizes"], plan["table"], strict=True):
        sent = send(client, "estimate_study", goal=goal, changes=sizes | {"follow_up_answers": 25})
        people, cost, width = (value for value, _ in sent.json()["result"])
        assert people == f"{sum(map(int, row['annotators'].split(' + ')))} annotators"
        assert (cost, width) == (f"Cost {row['cost']}", f"{row['precision']} points")
    assert "Models to test" in send(client, "plan_study", goal={"models": 1.5}).json()["detail"]
    # In each arm: 100 map items once, and all 300 three times, at 60 each.
    assert press(client, "estimate_study", **GROUPS)[0][0] == "34 annotators"


@pytest.mark.parametrize("access", ["open", "invite", "prolific"])
def test_a_rehearsal_fills_every_group_and_leaves_no_trace(owner, access):
    add_answers(owner.site.store, "Bot", dict.fromkeys(owner.site.dataset.by_id, "A"), "model")
    before = seq(owner)
    more = {"access": access, "attention_checks": 1, "confidence": True, "language": "zh"}
    done = press(owner, "rehearse_study", **GROUPS, **more)
    assert "8 simulated annotators filled a copy of the study with 86 answers" in done["note"]
    assert all(word in done["report"] for word in ("Simulated answers", "expert", "helped", "Bot"))
    assert (owner.site.study, seq(owner)) == (None, before)


def test_a_rehearsal_of_typed_items_says_when_it_is_cut_short(open_site, monkeypatch):
    monkeypatch.setattr(simulation, "MOST_ANSWERS", 10)
    client = open_site(owner=True, dataset=MIXED)
    assert "were stopped after 10 answers" in press(client, "rehearse_study")["note"]


def test_a_trial_counts_nothing_and_ends_with_the_launch(open_site):
    client = open_site(owner=True, root_path="/sub")
    before, link = seq(client), "/sub" + press(client, "try_study", access="invite")[""].lstrip(".")
    base, _, code = link.partition("/?invite=")
    joined = client.post(f"{base}/api/v1/join", json={"invite": code, "consent": True}).json()
    headers = {"authorization": f"Bearer {joined['token']}"}
    [item] = client.get(f"{base}/api/v1/next", headers=headers).json()["items"]
    assert client.get(item["image_url"]).headers["content-type"] == "image/png"
    answer = {"ticket": item["ticket"], "choice": "A"}
    assert client.post(f"{base}/api/v1/answers", json=answer, headers=headers).status_code == 200
    assert client.post("/api/v1/answers", json=answer, headers=headers).status_code == 401
    assert seq(client) == before
    press(client, "launch_study")
    assert "has ended" in client.get(link).json()["detail"]


def test_a_study_launched_for_prolific_checks_arrivals_with_the_token(owner, monkeypatch):
    with ProlificServer() as prolific:
        for name, value in prolific.environment.items():
            monkeypatch.setenv(name, value)
        for action, changes in (("launch_study", {"access": "prolific"}), ("save_study", {"contact": "Ada"})):
            press(owner, action, **changes)
            arrival = {"prolific_pid": "someone", "prolific_session": "none", "consent": True}
            assert "does not know this link" in owner.post("/api/v1/join", json=arrival).text


def test_a_public_link_replaces_the_local_one_and_a_failure_is_told(owner):
    def fail():
        raise SeeduiError("No link.")

    press(owner, "launch_study")
    owner.site.share = fail
    assert refusal(owner, "share") == "No link."
    owner.site.share = lambda: "https://example.org"
    press(owner, "share")
    links = owner.get("/api/v1/study-form").json()["address"]["links"]
    assert links == {"Annotators' link": "https://example.org/"}


def test_the_command_that_init_prints_names_the_dataset(tmp_path):
    items = write_items(tmp_path / "my items", 3)
    printed = run_seedui("study", "init", "--data", items, "--where", "subset=chart", cwd=tmp_path).stdout
    assert shlex.split(printed.partition("run: ")[2])[2:] == [
        *("--data", str(items), "--where", "subset=chart", "--study", "study.toml", "--state", "my-study")
    ]
