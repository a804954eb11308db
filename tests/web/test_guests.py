"""Answering outside a study with no name, and what the replies say beside the verdict."""

from seedui.store import Details, Responder, Response, response_id
from tests.server import Person
from tests.site import VISITOR, item_of


def name_of(person, name):
    person.headers["authorization"] = f"Bearer {person.post('name', name=name).json()['token']}"
    return person.next()["name"]


def add_model(client, name, choice, **details):
    with client.site.store.write() as change:
        change.add_responder(Responder(name, "model", name, details=Details(**details)))
        for item in client.site.dataset:
            ids = response_id(name, item.fingerprint), name, item.fingerprint
            change.add_response(Response(*ids, 1.0, choice=choice), item)


def test_a_name_given_before_the_first_answer_is_stored_with_it(open_site):
    client = open_site()
    person = Person(client, "")
    assert not person.next()["named"]
    assert name_of(person, "Ada") == "Ada"
    assert not client.site.store.snapshot().responders
    person.work(1)
    assert [each.name for each in client.site.store.snapshot().responders.values()] == ["Ada"]


def test_only_the_owner_resumes_by_a_later_name_and_brings_their_looks_along(open_site):
    client = open_site(owner=True)
    Person(client, "Ada").work(2)
    visitor, owner = Person(client, "", headers=VISITOR), Person(client, "")
    viewer = client.site.access.viewer(owner.headers)
    client.site.reveal(viewer, None)
    assert name_of(visitor, "Ada") == name_of(owner, "Ada")
    assert (visitor.next()["answered"], owner.next()["answered"]) == (0, 2)
    assert owner.work(1)[0]["assisted"]


def test_a_blank_name_and_an_annotators_new_name_are_refused(open_site):
    person = Person(open_site(study=""))
    assert person.post("name", name=" ").status_code == 400
    assert person.post("name", name="Other").status_code == 403


def test_a_models_answer_comes_only_after_ones_own_and_its_variants_never(open_site):
    client = open_site()
    add_model(client, "plain", "B")
    add_model(client, "turned", "C", variant="rotation 1", variant_of="plain")
    person = Person(client, "")
    upcoming = person.next()
    assert upcoming["models"] == []
    key = item_of(client.site.dataset, upcoming["items"][0]).key
    reply = person.answer(upcoming["items"][0], key)
    assert reply["model_answers"] == [{"name": "plain", "answer": "B", "correct": key == "B"}]
    assert reply["models"] == [{"name": "plain", "items": 1, "right": int(key == "B"), "person_right": 1}]


def test_a_study_tells_nothing_of_models_before_its_end(open_site):
    client = open_site(study='feedback = "instant"')
    add_model(client, "plain", "B")
    person = Person(client)
    assert not {"models", "model_answers"} & {*person.work(1)[0], *person.next()}


def test_a_second_answer_is_told_from_one_that_is_resent(open_site):
    person = Person(open_site())
    item = person.next()["items"][0]
    replies = [person.answer(item, seconds=seconds) for seconds in (1.23456, 1.23456, 2)]
    assert [reply.get("answered_before") for reply in replies] == [None, None, True]
