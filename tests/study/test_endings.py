"""People whose part ends by the owner's doing: a closed study, an exclusion, a revoked invitation."""

import pytest

from seedui.study.people import oversight
from tests.server import Person
from tests.site import right_letter
from tests.support import run_seedui, status_of, write_items

TESTED = """
access = "prolific"
items = 6
completion_code = "PAID"
prolific.screened_out_code = "SHORT"
screening = { items = 3, min_right = 3 }
"""


def close(client):
    oversight.set_state(client.site.store, client.site.study, "closed")


@pytest.mark.parametrize(("is_right", "code"), [(False, "SHORT"), (True, "PAID")])
def test_someone_who_is_failing_the_test_at_the_close_is_screened_out(open_site, is_right, code):
    client = open_site(study=TESTED)
    person = Person(client, prolific_pid="p1")
    [item] = person.next()["items"]
    key = right_letter(client.site.dataset, item)
    person.answer(item, key if is_right else "AB"[key == "A"])
    close(client)
    assert person.next()["completion"]["code"] == code


def test_a_page_learns_of_the_close_from_its_next_answer_and_from_start(open_site):
    client = open_site(study="")
    person = Person(client)
    first, second = person.next(2)["items"]
    assert "closed" not in person.answer(first)
    close(client)
    assert person.answer(second)["closed"]
    assert client.post("/api/v1/join", json={}).json()["code"] == "closed"


def test_someone_restored_after_their_code_holds_no_items(open_site):
    client = open_site(study='answers_per_item = 1\ncompletion_code = "C"')
    store, person = client.site.store, Person(client)
    person.work(2)
    [who] = (each.responder_id for each in status_of(store, client.site.study).annotators)
    oversight.set_excluded(store, who, "By mistake", excluded=True)
    assert person.next()["completion"]["code"] == "C"
    oversight.set_excluded(store, who, "It was a mistake", excluded=False)
    assert (person.next()["state"], person.next()["items"]) == ("finished", [])
    assert len(Person(client, "Next").work()) == 10


def test_a_revoked_person_can_withdraw_on_a_new_device_and_do_nothing_else(open_site):
    client = open_site(study='access = "invite"')
    store = client.site.store
    used, unused = oversight.invite(store, ["Ada", "Bo"])
    Person(client, invite=used.code).work(1)
    for each in (used, unused):
        oversight.revoke(store, each.code)
    assert client.post("/api/v1/join", json={"invite": unused.code, "resume_only": True}).status_code == 403
    back = Person(client, invite=used.code, resume_only=True)
    assert "revoked" in back.get("next").text
    assert back.post("withdraw").status_code == 200
    assert not store.snapshot().responses


def test_status_prints_no_control_from_a_name(open_site, tmp_path):
    client = open_site(study="")
    Person(client, "A\x9b2J\u202eda").work(1)
    items = write_items(tmp_path / "items", 12)
    printed = run_seedui("study", "status", "--state", client.site.store.state, "--data", items).stdout
    assert "A\ufffd2J\ufffdda" in printed
