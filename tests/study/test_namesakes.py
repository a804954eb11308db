"""One name, or one browser, that joins more than once."""

import pytest

from seedui.study.people import oversight
from tests.server import Person
from tests.site import owner_headers
from tests.support import status_of

HERE, THERE = {"x-seedui-browser": "here"}, {"x-seedui-browser": "there"}

in_and_outside_a_study = pytest.mark.parametrize("study", ["", None])


def download(client, name):
    return client.get(f"/api/v1/{name}", headers=owner_headers(client.site))


@in_and_outside_a_study
def test_one_name_in_one_browser_is_one_annotator(open_site, study):
    client = open_site(study=study)
    for name in ("Zoë Li", " zoë  li", "ZOE\u0308 LI"):
        Person(client, name, HERE).work(2)
    report = download(client, "report.json").json()
    assert (report["human"]["annotators"], report["human"]["answers"]) == (1, 6)
    assert report["sharing_a_browser"] == 0
    assert "shared a browser" not in report["methods"]
    assert Person(client, "Zoë Li", THERE).next()["answered"] == 0
    asked = client.post("/api/v1/join", json={"name": "Zoë Li", "ask_first": True}, headers=HERE)
    assert asked.json()["code"] == "namesake"


@in_and_outside_a_study
def test_the_report_says_how_many_people_share_a_browser(open_site, study):
    client = open_site(study=study)
    for name, browser in (("Ada", HERE), ("", HERE), ("", HERE), ("Bo", THERE), ("Cy", {}), ("Di", {})):
        Person(client, name, browser).work(1)
    report = download(client, "report.json").json()
    assert report["sharing_a_browser"] == 3
    assert "3 of those who joined shared a browser" in report["methods"]
    if client.site.study:
        assert status_of(client.site.store, client.site.study).browser_note in report["methods"]


@in_and_outside_a_study
def test_a_name_alone_erases_and_renames_nobody(open_site, study):
    client = open_site(study=study)
    (ada := Person(client, "Ada", HERE)).work(2)
    other = Person(client, "Ada", HERE)
    assert other.post("withdraw").status_code == other.post("name", name="Bo").status_code == 403
    assert ada.next()["answered"] == 2
    assert ada.post("withdraw").status_code == 200
    assert Person(client, "Ada", HERE).next()["answered"] == 0


def test_the_owner_erases_only_someone_who_asked(open_site):
    client = open_site(study="", owner=True)
    Person(client, "Ada", HERE).work(2)
    (who,) = client.site.store.snapshot().responders
    erase = {"action": "erase", "who": who}
    assert client.post("/api/v1/actions", json=erase).status_code == 400
    Person(client, "Ada", HERE).post("withdraw")
    assert [client.post("/api/v1/actions", json=erase).status_code for _ in "12"] == [200, 400]
    assert not client.site.store.snapshot().responses


def test_a_name_stands_in_for_no_invitation(open_site):
    client = open_site(study="")
    (invitation,) = oversight.invite(client.site.store, ["Ada"])
    Person(client, "Ada", HERE, invite=invitation.code).work(2)
    assert Person(client, "Ada", HERE).next()["answered"] == 0


def test_a_name_stands_in_for_no_sign_in(open_site):
    client = open_site()
    Person(client, "Ada", HERE | owner_headers(client.site)).work(2)
    assert Person(client, "Ada", HERE).next()["answered"] == 0
