import csv
import io

from seedui.items import open_dataset
from seedui.results import import_results
from seedui.store.events import BackgroundEvent
from seedui.study.people import oversight
from tests.server import Person
from tests.site import opened_site
from tests.support import run_seedui

PROLIFIC = 'access = "prolific"\ncompletion_code = "C 1"\nitems_per_annotator = 2'


def join(client, **application):
    return client.post("/api/v1/join", json=application)


def test_the_same_name_from_no_known_browser_is_another_person(open_site):
    client = open_site(study="")
    Person(client, "Ada").work(2)
    assert Person(client, "Ada").next()["answered"] == 0


def test_nothing_is_stored_without_consent_and_only_asked_background_is_kept(open_site):
    client = open_site(study='consent = "May we?"\n[[background]]\nquestion = "Age?"')
    assert join(client, name="Ada", consent=False).status_code == 400
    assert not client.site.store.snapshot().responders
    Person(client, consent=True, background={"Age?": "30", "Other?": "x"})
    assert [each.to_row()["data"] for each in client.site.store.snapshot().events_of(BackgroundEvent)] == [
        {"answers": {"Age?": "30"}}
    ]


def test_a_returning_prolific_id_resumes_and_is_sent_back_with_the_code(open_site):
    client = open_site(study=PROLIFIC)
    assert join(client, name="5f1").status_code == 403
    assert join(client, prolific_pid="{{%PROLIFIC_PID%}}").status_code == 403
    assert join(client, prolific_pid="5f1", resume_only=True).json()["token"] is None
    Person(client, prolific_pid="5f1").work(1)
    again = Person(client, prolific_pid="5f1", prolific_session="new")
    assert len(again.work()) == 1
    assert again.next()["completion"]["url"] == "https://app.prolific.com/submissions/complete?cc=C+1"


def test_an_invitation_is_one_person_until_it_is_revoked(open_site):
    client = open_site(study='access = "invite"\nanswers_per_item = 1')
    ada, bo = oversight.invite(client.site.store, ["Ada", "Bo"])
    assert join(client, name="Ada").status_code == join(client, invite="guess").status_code == 403
    Person(client, invite=ada.code).work(2)
    person = Person(client, invite=ada.code)
    assert person.next()["answered"] == 2
    oversight.revoke(client.site.store, ada.link("https://example.org"))
    assert person.get("next").status_code == join(client, invite=ada.code).status_code == 403
    assert len(Person(client, invite=bo.code).work()) == 10


def test_withdrawing_erases_the_name_on_the_invitation(open_site):
    client = open_site(study='access = "invite"')
    (ada,) = oversight.invite(client.site.store, ["Ada"])
    Person(client, invite=ada.code).post("withdraw")
    assert "Ada" not in repr(client.site.store.snapshot())


def test_500_can_join_from_one_address(open_site):
    client = open_site(study="")
    assert {join(client).status_code for _ in range(500)} == {200}


def test_commands_invite_and_follow_a_study(tmp_path):
    place = ("--data", "sample", "--state", tmp_path)
    assert run_seedui("study", "status", *place).returncode == 2
    made = run_seedui(
        "study", "invite", "[b]Ada", "--count", 1, "--url", "https://example.org/", *place
    ).stdout
    links = {row["name"]: row["link"] for row in csv.DictReader(io.StringIO(made))}
    assert list(links) == ["[b]Ada", "Invitee 2"]
    with opened_site(
        tmp_path, 'access = "invite"\nitems_per_annotator = 4', open_dataset("sample")
    ) as client:
        Person(client, invite=links["[b]Ada"].removeprefix("https://example.org/?invite=")).work(seconds=15)
    status = run_seedui("study", "status", *place).stdout
    assert "4 of 144" in status
    assert status.splitlines()[-1].split()[:5] == ["[b]Ada", "finished", "4", "4", "15.0"]
    (paid,) = csv.DictReader(io.StringIO(run_seedui("study", "status", "--payments", *place).stdout[1:]))
    assert (paid["responder"], paid["state"], paid["minutes"]) == ("[b]Ada", "finished", "1.0")


def test_a_studys_own_log_imports_without_its_attention_checks(tmp_path, store):
    with opened_site(tmp_path / "study", "items = 6\npractice = 1\nattention_checks = 2") as client:
        Person(client, simulated=True).work()
    summary = import_results(store, [tmp_path / "study" / "responses.csv"])
    assert (summary.added, sum(summary.skipped.values())) == (7, 2)
    assert "Tester (simulated)" in str(summary)
