import asyncio
import random
import time
from collections import Counter

import pytest

from scripts.simulate_annotators import Crowd, simulate
from seedui.store import Lease
from seedui.study.people import oversight
from tests.durability.apps import Forked
from tests.server import Person
from tests.site import item_of, right_letter
from tests.support import make_dataset, status_of, write_items


@pytest.fixture
def study(open_site, database_url):
    return lambda text, count=12: open_site(
        study=text, dataset=make_dataset(count), database_url=database_url
    )


def phases(client):
    return Counter(each.phase for each in client.site.store.snapshot().responses)


def test_the_planned_number_of_people_fill_the_study_each_on_different_images(study):
    client = study("answers_per_item = 3\nitems_per_annotator = 12", 36)
    people = [Person(client) for _ in range(9)]
    for person in people:
        assert len({each["image_url"] for each in person.next(99)["items"]}) == 12
    assert Person(client).next()["state"] == "waiting"
    assert [len(person.work()) for person in people] == [12] * 9
    assert set(Counter(each.fingerprint for each in client.site.store.snapshot().responses).values()) == {3}
    assert people[0].next()["state"] == "finished"
    late = Person(client).next()
    assert (late["state"], late["done"]) == ("full", True)
    assert "completion" not in late


def test_a_dropouts_answers_count_their_items_return_and_a_late_answer_is_surplus(study, wait):
    client = study("answers_per_item = 1\nlease_minutes = 10")
    dropout, second = Person(client), Person(client)
    dropout.work(2)
    held = dropout.next()["items"][0]
    waiting = second.next()
    assert (waiting["items"], waiting["done"]) == ([], False)
    wait(11)
    assert len(second.work()) == 10
    dropout.answer(held)
    assert phases(client) == {"main": 12, "surplus": 1}


def test_activity_renews_the_lease(study, wait):
    client = study("answers_per_item = 1\nlease_minutes = 10")
    steady, other = Person(client), Person(client)
    items = steady.next(12)["items"]
    for act in (lambda: steady.answer(items[0]), steady.next, lambda: steady.answer(items[1])):
        wait(9)
        act()
    wait(9)
    assert other.next()["state"] == "waiting"


def test_someone_who_comes_back_gets_the_same_items_where_they_are_free(study, wait):
    person = Person(study("items_per_annotator = 5"))
    before = person.next(5)["items"]
    wait(60)
    assert person.next(5)["items"] == before


def test_an_answer_from_a_lapsed_lease_shortens_the_new_one(study):
    client = study("answers_per_item = 1\nitems_per_annotator = 4")
    slow = Person(client)
    late = slow.next()["items"][0]
    with client.site.store.write() as change:
        who = next(iter(change.ledger.responders))
        taken = item_of(client.site.dataset, late).fingerprint
        change.lease(
            Lease(
                who,
                tuple({item.fingerprint for item in client.site.study.sample} - {taken})[:4],
                time.time() + 60,
            )
        )
    slow.answer(late)
    assert len(slow.work()) == 3
    assert slow.next()["state"] == "finished"


def test_an_item_that_fills_leaves_its_other_holder(study, wait):
    client = study("answers_per_item = 1")
    slow, quick = Person(client), Person(client)
    item = slow.next()["items"][0]
    wait(60)
    quick.next()
    slow.answer(item)
    assert len(quick.work()) == 11
    assert phases(client) == {"main": 12}


def test_shuffled_choices_map_back_to_the_datasets_letters(study):
    client = study('feedback = "instant"')
    dataset = client.site.dataset
    replies = Person(client).work(choose=lambda shown: right_letter(dataset, shown))
    assert all(reply["correct"] and reply["key"] == reply["choice"] for reply in replies)
    responses = client.site.store.snapshot().responses
    assert all(each.choice == dataset.by_fingerprint[each.fingerprint].key for each in responses)
    assert len({each.shown_order for each in responses}) > 3


def test_practice_comes_first_with_feedback_and_checks_look_like_items(study):
    client = study('items = 9\npractice = 2\nattention_checks = 2\ncompletion_code = "DONE"', 36)
    person = Person(client)
    items = person.next(99)["items"]
    assert [each["practice"] for each in items] == [True] * 2 + [False] * 11
    assert len({len(each["ticket"]) for each in items}) == 1
    assert ["key" in person.answer(each) for each in items[:-1]] == [True] * 2 + [False] * 10
    assert "completion" not in person.next()
    person.answer(items[-1])
    assert phases(client) == {"practice": 2, "check": 2, "main": 9}
    assert person.next()["completion"] == {"code": "DONE", "url": ""}


def test_a_study_of_all_items_still_fills_with_practice_inside_it(study):
    client = study("answers_per_item = 1\npractice = 2")
    assert client.get("/api/v1/study").json()["items"] == len(Person(client).work()) - 2 == 10
    for _ in range(12):
        Person(client).work()
    assert phases(client)["main"] == 12


def test_failing_the_checks_excludes_reopens_the_items_and_still_pays(study):
    client = study(
        'answers_per_item = 1\nattention_checks = 2\ncompletion_code = "DONE"\n[exclude]\nfailed_checks = 2'
    )
    dataset, careless = client.site.dataset, Person(client)
    careless.work(choose=lambda shown: "B" if right_letter(dataset, shown) == "A" else "A")
    assert list(client.site.store.snapshot().excluded.values()) == ["failed 2 of the attention checks"]
    assert careless.next()["completion"]["code"] == "DONE"
    assert len(Person(client).work(choose=lambda shown: right_letter(dataset, shown))) == 14
    assert len(client.site.store.snapshot().excluded) == 1


@pytest.mark.parametrize(
    ("rule", "manner", "reason"),
    [
        ("median_seconds_below = 2", {"seconds": 0.5}, "too fast"),
        ("same_position_share = 0.9", {}, "one position"),
        ("left_tab_share = 0.5", {"tab_leaves": 1}, "left the tab"),
    ],
)
def test_habits_exclude_by_rule_and_wrong_answers_never_do(open_site, rule, manner, reason):
    client = open_site(study=f"[exclude]\n{rule}")
    dataset, rng = client.site.dataset, random.Random(1)
    Person(client).work(
        choose=lambda shown: rng.choice("ABCD".replace(right_letter(dataset, shown), "")), seconds=9
    )
    assert not client.site.store.snapshot().excluded
    Person(client).work(**manner)
    assert [reason in each for each in client.site.store.snapshot().excluded.values()] == [True]


def test_owner_excludes_and_restores_without_deleting(study):
    client = study("answers_per_item = 1")
    store, running = client.site.store, client.site.study
    Person(client).work()
    who = status_of(store, running).annotators[0].responder_id
    oversight.set_excluded(store, who, "A test run", excluded=True)
    assert (status_of(store, running).overall.answers, phases(client)["main"]) == (0, 12)
    oversight.set_excluded(store, who, "It was not", excluded=False)
    assert status_of(store, running).state == "full"


def test_pause_and_close_stop_new_items_and_keep_answers_on_their_way(study):
    client = study('completion_code = "DONE"')
    person = Person(client)
    first, second = person.next(2)["items"]
    oversight.set_state(client.site.store, client.site.study, "paused")
    person.answer(first)
    assert (person.next()["state"], person.next()["done"]) == ("paused", False)
    oversight.set_state(client.site.store, client.site.study, "closed")
    person.answer(second)
    assert phases(client) == {"main": 1, "surplus": 1}
    assert person.next()["completion"]["code"] == "DONE"
    assert client.post("/api/v1/join", json={}).status_code == 403


def test_withdrawing_erases_the_person_frees_their_items_and_a_resend_does_not_return(study):
    client = study("answers_per_item = 1")
    person = Person(client, "Gone")
    item = person.next()["items"][0]
    person.work(3)
    assert person.post("withdraw").status_code == 200
    assert person.post("answers", ticket=item["ticket"], choice="A").status_code == 401
    snapshot = client.site.store.snapshot()
    assert not snapshot.responses
    assert not snapshot.responders
    assert len({item_of(snapshot.dataset, each) for each in Person(client).next(99)["items"]}) == 12


def test_200_simulated_annotators_a_third_of_whom_drop_out_fill_600_items_exactly(tmp_path, database_url):
    study = "items = 600\nanswers_per_item = 3\nitems_per_annotator = 15\nlease_minutes = 0.05"
    flags = ["--database", database_url] if database_url else []
    with Forked(tmp_path, *flags, data=write_items(tmp_path / "items", 800), study=study) as server:
        outcome = asyncio.run(simulate(server.url, Crowd(people=200, drop_out=1 / 3, patience=120)))
        rows = server.human_rows(outcome.answers)
    assert outcome.dropped > 30
    counted = Counter(row["question_id"] for row in rows if row["phase"] == "main")
    assert (len(counted), set(counted.values())) == (600, {3})
    assert len({(row["responder_id"], row["question_id"]) for row in rows}) == len(rows) == outcome.answers
    assert {row["simulated"] for row in rows} == {"true"}
