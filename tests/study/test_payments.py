import csv
import io
from dataclasses import replace

import pytest

from seedui.analysis.annotator_status import payment_csv
from seedui.errors import SeeduiError
from seedui.store import Store
from seedui.store.backup import Backup
from seedui.study.people import oversight
from seedui.study.start import stored_study
from tests.report.studies import answer, begin
from tests.server import Person
from tests.support import make_dataset, status_of

STUDY = 'access = "invite"\nitems = 24\nitems_per_annotator = 12\npractice = 1\ncompletion_code = "C0DE"'


def payments(store):
    listed = payment_csv(status_of(store, stored_study(store)).annotators).decode("utf-8-sig")
    return {
        row["responder"]: (row["state"], row["answers"], row["assigned"], row["got_code"])
        for row in csv.DictReader(io.StringIO(listed))
    }


def test_closing_leaves_each_state_true_and_gives_the_code_for_practice_alone(open_site, tmp_path):
    client = open_site(study=STUDY, dataset=make_dataset(36))
    store, answers = client.site.store, {"whole": 13, "left": 2, "revoked": 3, "practised": 1, "looked": 0}
    people = {each.label: Person(client, invite=each.code) for each in oversight.invite(store, list(answers))}
    for name, number in answers.items():
        people[name].work(number)
        people[name].next()
    oversight.revoke(store, "revoked")
    oversight.set_state(store, client.site.study, "closed")
    assert people["practised"].next()["completion"]["code"] == "C0DE"
    assert "completion" not in people["looked"].next()
    expected = {
        "whole": ("finished", "12", "12", "true"),
        "left": ("unfinished", "1", "12", "false"),
        "revoked": ("revoked", "2", "12", "false"),
        "practised": ("unfinished", "0", "12", "true"),
    }
    assert payments(store) == expected
    Backup(store, str(tmp_path / "backup")).restore()
    with Store(tmp_path / "restored", store.dataset) as restored:
        Backup(restored, str(tmp_path / "backup")).fetch()
        assert payments(restored) == expected


def test_someone_who_left_is_not_finished_by_others_filling_the_study(open_site, wait):
    client = open_site(study="answers_per_item = 1")
    Person(client, "left").work(1)
    wait(minutes=60)
    Person(client, "rest").work()
    assert payments(client.site.store) == {
        "rest": ("finished", "11", "11", "true"),
        "left": ("unfinished", "1", "12", "false"),
    }


def test_two_invitations_never_share_a_name(store):
    oversight.invite(store, ["Ada", "Invitee 3"])
    for names in (["Bo", " ada"], ["Bo", "Bo"]):
        with pytest.raises(SeeduiError, match="Two invitations"):
            oversight.invite(store, names)
    oversight.invite(store, [], 1)
    oversight.revoke(store, "Ada")
    oversight.invite(store, ["Ada"])
    assert [each.label for each in oversight.invitations(store)] == ["Ada", "Invitee 3", "Invitee 4", "Ada"]


def test_who_got_the_code_is_unknown_for_those_who_joined_under_format_1(store):
    begin(store)
    started = store.snapshot().study
    with Store(store.state.with_name("old"), store.dataset) as old:
        with old.write() as change:
            change.add_row("events", replace(started, logical_time=None).to_row())
        answer(old, "before", ["q0"], study=started.subject)
        oversight.set_state(old, stored_study(old), "open")
        answer(old, "after", ["q1"], study=started.subject)
        assert {name: row[-1] for name, row in payments(old).items()} == {"before": "", "after": "false"}
