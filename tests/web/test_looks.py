"""A look at the keys belongs to one person."""

import csv
import io

import pytest

from seedui.store import Details, Responder
from seedui.store.events import RevealEvent
from seedui.web.access import Viewer
from tests.server import Person
from tests.site import owner_headers
from tests.support import status_of

LOG = "/api/v1/responses.csv"
HERE = {"x-seedui-browser": "shared"}


def assisted(person):
    """Whether their next answer is, once what they are told beforehand agrees."""
    item = person.next()["items"][0]
    stored = person.client.site.store.snapshot
    response_id = person.answer(item)["response_id"]
    (response,) = (each for each in stored().responses if each.response_id == response_id)
    assert item["assisted"] == response.assisted
    return response.assisted


def signed_in(client):
    return HERE | owner_headers(client.site)


@pytest.mark.parametrize("guest", [False, True])
def test_a_nameless_look_passes_to_the_next_who_starts_there_and_to_nobody_after(open_site, guest):
    client = open_site(owner=True)
    for turn in "12":
        client.get(LOG, headers=Person(client, "", HERE).headers if guest else HERE)
        elsewhere, first, second = (
            Person(client, name + turn, headers) for name, headers in (("far", {}), ("a", HERE), ("b", HERE))
        )
        assert [assisted(each) for each in (elsewhere, second, first)] == [False, False, True]
        first.post("withdraw")
        assert not assisted(Person(client, "c" + turn, HERE))


def test_a_guest_who_looks_and_then_answers_keeps_the_look(open_site):
    guest = Person(open_site(owner=True), "", HERE)
    guest.get("responses.csv")
    assert assisted(guest)
    assert not assisted(Person(guest.client, "", HERE))
    assert assisted(guest)


def test_a_named_persons_look_stays_theirs(open_site):
    ada = Person(open_site(owner=True), "Ada", HERE)
    ada.get("responses.csv")
    assert [assisted(Person(ada.client, "Bo", HERE)), assisted(ada)] == [False, True]


def test_a_look_stays_with_someone_who_started_before_signing_in(open_site):
    ada = Person(client := open_site(), "Ada", HERE)
    ada.work(1)
    client.headers.update(owner_headers(client.site))
    ada.get("responses.csv")
    assert [assisted(Person(client, "Bo", HERE)), assisted(ada)] == [False, True]


@pytest.mark.parametrize("study", [None, ""])
def test_the_owners_look_stays_the_owners(open_site, study):
    client = open_site(study=study, password="p")
    client.get(LOG, headers=(owner := signed_in(client)))
    client.post("/api/v1/sign-out", headers=owner)
    assert not assisted(Person(client, "Visitor", HERE))
    assert assisted(Person(client, "Owner", signed_in(client), informal=True))


def test_an_annotator_is_untouched_by_an_owner_who_is_signed_in_in_another_tab(open_site):
    client = open_site(study="", password="p")
    annotator = Person(client, "Ada", owner := signed_in(client))
    client.get(LOG, headers=owner)
    assert not assisted(annotator)


def test_the_items_that_one_has_answered_download_at_no_cost(open_site):
    client = open_site(owner=True)
    Person(client, "Other").work()
    ada = Person(client, "Ada", HERE)
    ada.work(2)
    rows = list(csv.DictReader(io.StringIO(ada.get("responses.csv", answered="").text)))
    assert (len(rows), len({row["question_id"] for row in rows})) == (4, 2)
    assert not assisted(ada)


def test_a_look_from_format_1_is_the_first_later_persons_alone(open_site):
    client = open_site()
    people = [Responder(f"p{at}", "human", "P", "", Details(browser="shared"), at) for at in (1, 3, 4)]
    with client.site.store.write() as change:
        change.add_event(RevealEvent("browser shared", key=True, at=2))
        for each in people:
            change.add_responder(each)
    returning = [Person(client, "new", HERE) for _ in people]
    for person, stored in zip(returning, people, strict=True):
        person.headers["authorization"] = f"Bearer {client.site.access.token(stored)}"
    assert [assisted(each) for each in returning] == [False, True, False]


def test_the_study_page_says_whose_answers_will_not_count(open_site):
    open_site().site.reveal(Viewer(browser="shared"), None)
    client = open_site(study="")
    assert assisted(Person(client, "Ada", HERE))
    (ada,) = status_of(client.site.store, client.site.study).annotators
    assert ada.notes == [
        "has seen keys or others' answers, so their answers won't count",
        "1 not counted: given after a look at keys or others' answers",
    ]
