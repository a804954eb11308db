from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import httpx
import pytest

from seedui.analysis.summary import summarise
from seedui.cli.main import build
from seedui.errors import SeeduiError
from seedui.items import open_dataset
from seedui.report.release import export
from seedui.report.sections import methods
from seedui.store.events import ExclusionEvent
from seedui.study.people import oversight
from seedui.study.prolific import sync
from seedui.study.prolific.client import Account, ProlificClient, ProlificError
from seedui.study.prolific.draft import draft
from seedui.study.settings import parse_study
from tests.prolific_server import TOKEN, ProlificServer
from tests.server import Person
from tests.site import opened_site
from tests.support import eventually, status_of, write_items

LINK = "https://example.org/study"
PLAIN = """
access = "prolific"
completion_code = "PAID"
answers_per_item = 1
items_per_annotator = 4
"""
PAY = """
[prolific]
reward = 2.0
declined_code = "NO"
withdrawn_code = "LEFT"
no_work_code = "FULL"
"""
SCREENED = """
screened_out_code = "SHORT"
screened_out_reward = 0.29
[[background]]
question = "Can you see colours?"
choices = ["Yes", "No"]
turn_away = ["No"]
"""
COHORTS = '[[cohorts]]\nname = "expert"\n[[cohorts]]\nname = "crowd"\nanswers_per_item = 3\n'


@pytest.fixture
def prolific():
    with ProlificServer(page_size=2) as server:
        yield server


class Recruitment:
    """A published study, and the app that runs it."""

    def __init__(self, client, prolific):
        self.client, self.prolific, self.site = client, prolific, client.site
        with closing(ProlificClient(Account(TOKEN, prolific.url))) as api:
            self.id = api.create_draft(draft(self.site.study.settings, 12, LINK)).id
        prolific.publish(self.id)
        token = client.post("/api/v1/sign-in", json={"password": "pw"}).json()["owner_token"]
        self.as_owner = {"x-seedui-owner": token}

    def application(self):
        link = self.prolific.take_place(self.id)
        names = {
            "prolific_pid": "PROLIFIC_PID",
            "prolific_study": "STUDY_ID",
            "prolific_session": "SESSION_ID",
        }
        return {ours: link[theirs] for ours, theirs in names.items()}

    def arrive(self, **changes):
        application = self.application() | changes
        person = Person(self.client, **application)
        person.pid, person.session = application["prolific_pid"], application["prolific_session"]
        return person

    def join(self, application):
        return self.client.post("/api/v1/join", json=application)

    def finish(self, person):
        person.work()
        self.prolific.enter_code(person.session, person.next()["completion"]["code"])

    def status(self, person=None):
        now = status_of(self.site.store, self.site.study)
        return next(each for each in now.annotators if each.name == person.pid) if person else now

    def act(self, action, person):
        body = {"action": action, "who": self.status(person).responder_id, "text": "They asked."}
        assert self.client.post("/api/v1/actions", json=body, headers=self.as_owner).status_code == 200

    def download(self, name, **query):
        return self.client.get(f"/api/v1/prolific/{name}.txt", params=query, headers=self.as_owner)

    def differences(self):
        self.site.prolific.sync()
        return {each.participant: each.text for each in self.site.prolific.differences}


@pytest.fixture
def recruit(open_site, prolific):
    def start(study=PLAIN + PAY, token=TOKEN, **options):
        account = Account(token, prolific.url) if token else None
        client = open_site(study=study, password="pw", prolific=account, **options)
        if account:
            stack.enter_context(closing(client.site.prolific))
        return Recruitment(client, prolific)

    with ExitStack() as stack:
        yield start


def test_a_whole_study_with_returns_and_time_outs_fills_and_pays_everyone(
    recruit, prolific, database_url, monkeypatch
):
    assert sync.SYNC_SECONDS <= 30
    monkeypatch.setattr(sync, "SYNC_SECONDS", 0.1)
    run = recruit(PLAIN + PAY + SCREENED, database_url=database_url)
    run.site.prolific.start()
    fit = {"background": {"Can you see colours?": "Yes"}}

    unfit = run.arrive(background={"Can you see colours?": "No"})
    run.finish(unfit)
    assert prolific.submissions[unfit.session]["status"] == "SCREENED OUT"
    leaver, slow, steady = (run.arrive(**fit) for _ in range(3))
    assert prolific.take_place(run.id) is None
    leaver.work(3)
    slow.work(1)
    run.finish(steady)
    assert run.client.get("/api/v1/study").json()["state"] == "waiting"

    prolific.set_status(leaver.session, "RETURNED")
    prolific.set_status(slow.session, "TIMED-OUT")
    eventually(lambda: (leaver.next()["state"], slow.next()["state"]) == ("returned", "timed_out"))
    assert "completion" not in leaver.next()
    assert [each.sentence for each in run.status().places] == [
        "2 more people needed. With 1 taken, that makes 3 places on Prolific."
    ]
    quitter = run.arrive(**fit)
    quitter.work(2)
    quitter.post("withdraw")
    prolific.set_status(quitter.session, "RETURNED")
    replacements = [run.arrive(**fit), run.arrive(**fit)]
    for person in replacements:
        run.finish(person)
    assert (run.status().state, run.status().places[0].to_come) == ("full", 0)

    paid = [person.session for person in (steady, *replacements)]
    eventually(lambda: run.download("approvals").text.splitlines() == paid)
    bonuses = run.download("bonuses").text
    assert bonuses == f"{leaver.session},1.50\n{slow.session},0.50\n"
    assert list(run.differences()) == [quitter.pid]
    assert [call for call in prolific.calls if call[0] != "GET"] == [("POST", "/api/v1/studies/")]

    with httpx.Client(
        base_url=f"{prolific.url}/api/v1/submissions/",
        headers={"authorization": f"Token {TOKEN}"},
        trust_env=False,
    ) as owner:
        owner.post("bulk-approve/", json={"submission_ids": paid}).raise_for_status()
        lines = f"{bonuses}{quitter.session},1.00"
        owner.post("bonus-payments/", json={"study_id": run.id, "csv_bonuses": lines}).raise_for_status()
    eventually(
        lambda: not (run.download("approvals").text or run.download("bonuses").text or run.differences())
    )

    report = summarise(run.site.store.snapshot())
    assert (report.human.answers, report.human.annotators, report.exclusions.by) == (12, 4, {"return": 1})
    assert "1 annotator returned their Prolific submission" in methods.prose(report)
    assert steady.session in run.client.get("/api/v1/payments.csv", headers=run.as_owner).text


def test_a_return_stays_restored_and_one_that_prolific_undoes_counts_again(recruit, prolific):
    run = recruit()
    restored, undone = run.arrive(), run.arrive()
    for person in (restored, undone):
        person.work(2)
        prolific.set_status(person.session, "RETURNED")
    assert run.differences() == {}
    assert run.status().overall.answers == 0
    run.act("restore", restored)
    prolific.set_status(undone.session, "ACTIVE")
    assert run.differences() == {restored.pid: "Returned on Prolific, yet their answers count here."}
    assert run.status().overall.answers == 4
    assert (restored.next()["state"], undone.next()["state"]) == ("returned", "working")
    departures = summarise(run.site.store.snapshot()).departures
    assert (departures.returned, departures.restored) == (1, 1)


def test_a_release_leaves_out_whoever_returned_until_they_are_restored(recruit, prolific, tmp_path):
    run = recruit()
    stayed, returned = run.arrive(), run.arrive()
    stayed.work(3)
    returned.work(2)
    prolific.set_status(returned.session, "RETURNED")
    assert run.differences() == {}
    assert export(run.site.store, tmp_path / "release") == 3
    run.act("restore", returned)
    assert export(run.site.store, tmp_path / "release") == 5


def test_an_answer_on_its_way_is_kept_after_a_time_out(recruit, prolific):
    run = recruit()
    person = run.arrive()
    (item,) = person.next()["items"]
    prolific.set_status(person.session, "TIMED-OUT")
    run.differences()
    person.answer(item)
    assert (run.status(person).state, run.status(person).contribution.counted) == ("timed out", 1)


@pytest.mark.parametrize(
    "wrong",
    [
        {"prolific_pid": "someone-else"},
        {"prolific_study": "another"},
        {"prolific_session": "made-up"},
        {"prolific_session": ""},
        {"prolific_session": "../studies"},
    ],
)
def test_a_link_that_matches_no_submission_is_refused(recruit, wrong):
    run = recruit()
    assert run.join(run.application() | wrong).status_code == 403
    assert not run.status().annotators


def test_a_known_id_resumes_only_with_its_own_submission_and_an_ended_one_starts_nothing(recruit, prolific):
    run = recruit()
    application, ended = run.application(), run.application()
    assert run.join(application).status_code == 200
    assert run.join(application | {"prolific_session": "guess", "resume_only": True}).status_code == 403
    for each in (application, ended):
        prolific.set_status(each["prolific_session"], "RETURNED")
    assert (run.join(application).status_code, run.join(ended).status_code) == (200, 403)


@pytest.mark.parametrize(
    "failure",
    [
        (503, {}, "Away"),
        (429, {}, '{"detail": "Slow down"}'),
        (404, {}, "<html>"),
        (200, {}, "<html>"),
        (302, {"location": "/elsewhere"}, ""),
    ],
)
def test_while_prolific_is_down_people_are_let_in_and_checked_later(recruit, prolific, failure):
    run = recruit()
    prolific.failure = failure
    real, forged = run.arrive(), run.arrive(prolific_session="made-up")
    for person in (real, forged):
        person.work(1)
    run.site.prolific.sync()
    assert run.site.prolific.problem
    assert not run.site.store.snapshot().excluded
    assert ("GET", "/elsewhere") not in prolific.calls
    prolific.failure = None
    assert list(run.differences()) == [forged.pid]
    assert not run.site.prolific.problem
    assert (real.next()["state"], forged.next()["state"]) == ("working", "unverified")
    run.act("restore", forged)
    run.differences()
    assert forged.next()["state"] == "working"


def test_a_hanging_prolific_holds_up_no_answer_and_an_arrival_only_briefly(recruit, prolific, monkeypatch):
    run = recruit()
    person = run.arrive()
    monkeypatch.setattr(sync, "ARRIVAL_SECONDS", 0.1)
    prolific.answering.clear()
    calls = len(prolific.calls)
    with ThreadPoolExecutor() as background:
        syncing = background.submit(run.site.prolific.sync)
        eventually(lambda: len(prolific.calls) > calls)
        assert len(person.work()) == len(run.arrive().work()) == 4
        assert not syncing.done()
        prolific.answering.set()


def test_a_wrong_token_refuses_nobody_and_is_never_shown(recruit, caplog):
    run = recruit(token="wr0ng-t0ken")
    run.arrive().work(1)
    run.site.prolific.sync()
    assert "Set PROLIFIC_TOKEN" in run.site.prolific.problem
    assert "wr0ng-t0ken" not in run.site.prolific.problem + caplog.text + repr(run.site.options)
    assert not run.site.store.snapshot().events_of(ExclusionEvent)


def test_sync_lists_what_differs(recruit, prolific):
    run = recruit(PLAIN.replace("answers_per_item = 1", "answers_per_item = 2") + PAY)
    unsent, wrong_code, early, late, rejected = (run.arrive() for _ in range(5))
    stranger = run.application()
    for person in (unsent, wrong_code, late, rejected):
        person.work()
    early.work(1)
    for session in (wrong_code.session, early.session, stranger["prolific_session"]):
        prolific.enter_code(session, "NOCODE")
    prolific.set_status(late.session, "TIMED-OUT")
    prolific.set_status(rejected.session, "REJECTED")
    found = run.differences()
    expected = {
        unsent.pid: "has not submitted",
        wrong_code.pid: "another code",
        early.pid: "did not finish here",
        late.pid: "but timed out",
        rejected.pid: "yet their answers count",
        stranger["prolific_pid"]: "never started here",
    }
    assert found.keys() == expected.keys()
    assert all(words in found[pid] for pid, words in expected.items())
    assert run.download("approvals").text == f"{wrong_code.session}\n"


def test_with_no_token_a_replacement_gets_the_items_of_whoever_fell_silent(recruit, prolific, wait):
    run = recruit(token=None)
    leaver, *others = (run.arrive() for _ in range(3))
    for person in (leaver, *others):
        person.work(1)
    prolific.set_status(leaver.session, "RETURNED")
    application = run.application()
    assert run.client.get("/api/v1/study").json()["state"] == "waiting"
    wait(7)
    for person in others:
        person.work(1)
    assert run.client.get("/api/v1/study").json()["state"] == "working"
    assert len(Person(run.client, **application).work()) == 3
    assert [len(person.work()) for person in others] == [2, 2]
    assert prolific.calls == [("POST", "/api/v1/studies/")]


def test_with_a_token_a_silent_person_who_is_still_active_keeps_their_items(recruit, prolific, wait):
    run = recruit()
    people = [run.arrive() for _ in range(3)]
    for person in people:
        person.work(1)
    prolific.studies[run.id]["total_available_places"] += 1
    wait(7)
    assert run.arrive().next()["state"] == "waiting"


def test_with_no_token_the_owner_marks_returns_and_time_outs_and_can_undo_it(recruit):
    run = recruit(token=None)
    leaver, slow, steady = run.arrive(), run.arrive(), run.arrive(prolific_session="x,99\ny")
    leaver.work(1)
    slow.work(2)
    run.act("returned", leaver)
    run.act("timed_out", slow)
    steady.work()
    assert run.status().overall.answers == 6
    assert run.download("bonuses").text == f"{leaver.session},0.50\n{slow.session},1.00\n"
    assert run.download("approvals").text == f"{steady.pid}\n"
    run.act("unmark", leaver)
    assert (leaver.next()["state"], run.status(leaver).contribution.counted) == ("working", 1)


def test_an_exclusion_takes_a_paid_place_and_the_owner_is_told_to_add_one(recruit):
    run = recruit(token=None)
    people = [run.arrive() for _ in range(3)]
    for person in people:
        person.work(1)
    assert run.status().places[0].to_come == 0
    oversight.set_excluded(run.site.store, run.status(people[0]).responder_id, "Careless", excluded=True)
    assert run.status().places[0].sentence == (
        "1 more person needed. With 3 taken, that makes 4 places on Prolific, 1 more than the 3 planned."
    )
    assert people[0].next()["completion"]["code"] == "PAID"
    assert run.download("approvals").text == f"{people[0].session}\n"


def test_each_study_on_prolific_gets_a_list_of_its_own(recruit):
    run = recruit(token=None)
    first, second = run.arrive(), run.arrive(prolific_study="second")
    for person in (first, second):
        person.work()
    assert run.download("approvals").status_code == 400
    assert run.download("approvals", study="second").text == f"{second.session}\n"


def test_newcomers_are_told_the_unpaid_codes_alone_and_the_screened_out_get_a_paid_one(recruit):
    run = recruit(PLAIN + PAY + SCREENED[SCREENED.index("[[") :], token=None)
    welcome = run.client.get("/api/v1/study")
    codes = {outcome: way["code"] for outcome, way in welcome.json()["return_codes"].items()}
    assert codes == {"declined": "NO", "withdrawn": "LEFT", "no_work": "FULL"}
    assert "PAID" not in welcome.text
    unfit = run.arrive(background={"Can you see colours?": "No"})
    assert unfit.next()["completion"]["url"].endswith("?cc=PAID")
    assert run.download("approvals").text == f"{unfit.session}\n"


@pytest.mark.parametrize(
    ("study", "words"),
    [
        (PLAIN + '[prolific]\ndeclined_code = "paid"', "a code of its own"),
        (PLAIN + "[prolific]\nreward = 1\nscreened_out_reward = 0.2", "screened_out_code"),
        (PLAIN + '[prolific]\nreward = 1\nscreened_out_reward = 1\nscreened_out_code = "S"', "less than"),
        ("[prolific]\nreward = 1", 'access = "prolific"'),
    ],
)
def test_settings_that_prolific_would_refuse_are_refused_first(study, words):
    with pytest.raises(SeeduiError, match=words):
        parse_study(study, "study.toml")


def test_a_cohorts_draft_has_its_own_link_and_places_in_every_arm():
    arms = '[[arms]]\nname = "a"\n[[arms]]\nname = "b"\n'
    settings = parse_study(PLAIN + 'instructions = "<b> & so"\n' + PAY + COHORTS + arms, "study.toml")
    made = draft(settings, 12, f"{LINK}/?cohort=c0de", "crowd")
    assert made["external_study_url"].startswith(f"{LINK}/?cohort=c0de&PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}&")
    assert (made["total_available_places"], made["description"]) == (18, "<p>&lt;b&gt; &amp; so</p>")
    for link, cohort, words in [
        (LINK, "", "expert or crowd"),
        (LINK, "crowd", "own link"),
        (f"{LINK}/?t=token", "crowd", "one person's link"),
        ("example.org", "crowd", "not a web address"),
    ]:
        with pytest.raises(SeeduiError, match=words):
            draft(settings, 12, link, cohort)


def test_prolifics_reason_for_refusing_a_draft_is_passed_on(prolific):
    settings = parse_study(PLAIN + "[prolific]\nreward = 0.1", "study.toml")
    with (
        closing(ProlificClient(Account(TOKEN, prolific.url))) as api,
        pytest.raises(ProlificError, match="hourly"),
    ):
        api.create_draft(draft(settings, 12, LINK))


def test_the_commands_make_a_draft_note_a_return_and_write_the_token_nowhere(
    tmp_path, prolific, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study.toml").write_text(PLAIN + PAY + SCREENED)
    data = str(write_items(tmp_path / "items", 12))

    def seedui(*arguments):
        build("prolific")(["prolific", *arguments, "--data", data, "--state", "state"], standalone_mode=False)
        return capsys.readouterr().out

    monkeypatch.setenv("PROLIFIC_URL", prolific.url)
    monkeypatch.delenv("PROLIFIC_TOKEN", raising=False)
    with pytest.raises(SeeduiError, match="PROLIFIC_TOKEN is not set"):
        seedui("create", "--url", LINK)
    monkeypatch.setenv("PROLIFIC_TOKEN", TOKEN)
    made = seedui("create", "--url", LINK)
    ((study_id, study),) = prolific.studies.items()
    assert f"{study_id}: 3 places at 2.00 for 2 minutes" in made
    assert (study["status"], study["reward"]) == ("UNPUBLISHED", 200)
    assert study["completion_codes"][1]["actions"][0]["fixed_screen_out_reward"] == 29

    prolific.publish(study_id)
    link = prolific.take_place(study_id)
    with opened_site(tmp_path / "state", study=PLAIN + PAY, dataset=open_dataset(data)) as client:
        Person(client, prolific_pid=link["PROLIFIC_PID"], prolific_session=link["SESSION_ID"]).work(1)
    prolific.set_status(link["SESSION_ID"], "RETURNED")
    synced = seedui("sync")
    assert "Now returned, and excluded here." in synced
    assert f"{study_id} is active, with 3 places" in synced
    assert seedui("bonuses") == f"{link['SESSION_ID']},0.50\n"
    assert not any(TOKEN.encode() in each.read_bytes() for each in tmp_path.rglob("*") if each.is_file())


def test_a_partly_approved_submission_has_ended(recruit, prolific):
    run = recruit()
    person = run.arrive()
    person.work()
    prolific.set_status(person.session, "PARTIALLY APPROVED")
    assert run.differences() == {}
