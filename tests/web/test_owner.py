import pytest

from seedui.errors import TooMany
from seedui.web.limits import Limit
from tests.server import Person
from tests.site import opened_site

LOG = "/api/v1/responses.csv"


def sign_in(client, secret):
    return client.post("/api/v1/sign-in", json={"password": secret})


@pytest.mark.parametrize("study", [None, ""])
def test_the_owners_link_outlives_a_restart_and_no_other_token_does_its_work(open_site, tmp_path, study):
    first = open_site(study=study)
    token, person = first.site.access.link_token(), Person(first)
    headers = {"x-seedui-owner": sign_in(first, token).json()["owner_token"]}
    client = open_site(study=study)
    assert client.site.access.link_token() == token
    assert [client.get(LOG, headers=each).status_code for each in ({}, headers)] == [403, 200]
    with opened_site(tmp_path / "other") as other:
        wrong = ("", "é", token[:-2], person.token, other.site.access.link_token())
    assert {sign_in(client, each).status_code for each in wrong} == {401}


def test_signing_out_ends_the_link_that_the_browsers_history_still_has(open_site):
    client = open_site(owner=True)
    token = client.site.access.link_token()
    client.post("/api/v1/sign-out")
    for server in (client, open_site()):
        assert sign_in(server, token).status_code == 401
        assert sign_in(server, server.site.access.link_token()).status_code == 200


def test_a_password_or_a_space_ends_the_link(open_site):
    client = open_site(owner=True)
    token = client.site.access.link_token()
    assert sign_in(open_site(on_space=True), token).status_code == 403
    assert sign_in(open_site(password="p"), token).status_code == 401
    assert open_site(password="p").get(LOG, headers=client.headers).status_code == 403


def test_the_password_signs_in_and_a_persons_token_does_not(open_site):
    client = open_site(study="", password="right")
    assert client.get(LOG).status_code == 403
    assert client.post("/api/v1/sign-in", json={"password": "wrong"}).status_code == 401
    token = client.post("/api/v1/sign-in", json={"password": "right"}).json()["owner_token"]
    assert client.get(LOG, headers={"x-seedui-owner": token}).status_code == 200
    assert client.get(LOG, headers={"x-seedui-owner": Person(client).token}).status_code == 403


def test_changing_the_password_signs_the_owner_out(open_site):
    token = open_site(password="old").post("/api/v1/sign-in", json={"password": "old"}).json()["owner_token"]
    assert open_site(password="new").get(LOG, headers={"x-seedui-owner": token}).status_code == 403


def test_with_no_password_the_owners_pages_stay_locked(open_site):
    reply = open_site(on_space=True).post("/api/v1/sign-in", json={"password": ""})
    assert reply.status_code == 403
    assert "SEEDUI_PASSWORD" in reply.json()["detail"]


def test_guessing_the_password_is_slowed(open_site):
    client = open_site(password="right")
    statuses = [client.post("/api/v1/sign-in", json={"password": str(n)}).status_code for n in range(15)]
    assert statuses[:10] == [401] * 10
    assert 429 in statuses


def test_limit_refills_and_counts_each_caller_apart(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("seedui.web.limits.time.monotonic", lambda: now[0])
    limit = Limit(burst=2, per_second=1, message="slow down")
    for caller in "aab":
        limit.spend(caller)
    with pytest.raises(TooMany):
        limit.spend("a")
    now[0] = 1
    limit.spend("a")


def test_a_token_from_before_the_study_gets_no_keys_during_it(open_site):
    person = Person(open_site())
    person.client = open_site(study="")
    assert person.get("next").status_code == 401
    assert person.client.post("/api/v1/join", json={"name": "x", "informal": True}).status_code == 403


def test_signing_out_ends_that_sign_in_for_good_and_no_other(open_site):
    client = open_site(password="p")
    left, other = (
        {"x-seedui-owner": client.post("/api/v1/sign-in", json={"password": "p"}).json()["owner_token"]}
        for _ in range(2)
    )
    assert client.post("/api/v1/sign-out", headers=left).status_code == 200
    for server in (client, open_site(password="p")):
        assert [server.get(LOG, headers=each).status_code for each in (left, other)] == [403, 200]
