import threading
from collections import Counter

import numpy as np
import pytest
from anyio.from_thread import start_blocking_portal

from scripts.simulations import follow_up as simulation
from seedui.analysis.figures import Figures
from seedui.analysis.summary import summarise
from seedui.review import reranking
from seedui.review.doubt import audit
from seedui.review.rulings import rule
from seedui.study.people import oversight
from tests.server import Person
from tests.site import item_of, opened_site, right_letter
from tests.support import eventually, make_dataset, status_of

DATASET = make_dataset(36)
SPLIT = ("q7", "q20", "q33")


def study_file(follow_up=24, each=12):
    return f"answers_per_item = 2\nitems_per_annotator = {each}\nfollow_up_answers = {follow_up}"


@pytest.fixture
def study(open_site, database_url):
    return lambda **sizes: open_site(study=study_file(**sizes), dataset=DATASET, database_url=database_url)


def right(shown):
    return right_letter(DATASET, shown)


def wrong(shown):
    item = item_of(DATASET, shown)
    return "ABCD"[shown["choices"].index(item.choices[item.letters.index(item.key) - 1])]


def ids(reply):
    return [item_of(DATASET, shown).question_id for shown in reply["items"]]


def fill(client):
    """Six people or fewer fill the sample. They agree with every key, but split on those of SPLIT."""
    dissent = set(SPLIT)

    def choose(shown):
        if (name := item_of(DATASET, shown).question_id) in dissent:
            dissent.remove(name)
            return wrong(shown)
        return right(shown)

    people = [Person(client) for _ in range(72 // client.site.study.quota)]
    for person in people:
        person.work(client.site.study.quota, choose)
    return people


def phases(client):
    return Counter(each.phase for each in client.site.store.snapshot().responses)


def status(client):
    return status_of(client.site.store, client.site.study)


def test_second_round_feeds_the_audit_and_leaves_the_baseline_alone(study):
    client = study()
    assert status(client).follow_up.waits_for_sample
    fill(client)
    store = client.site.store
    before = summarise(store.snapshot())
    assert status(client).state == "open"

    first, second = Person(client), Person(client)
    assert set(ids(first.next(3))) == set(SPLIT)
    assert second.next()["total"] == 12
    assert [each.state for each in status(client).annotators[-2:]] == ["working"] * 2
    assert Person(client).next()["state"] == "waiting"
    for person in (first, second):
        person.work(choose=lambda shown: (wrong if shown["question"] == "Question 7?" else right)(shown))
        assert person.next()["state"] == "finished"

    assert phases(client) == {"main": 72, "follow_up": 24}
    assert Person(client).next()["state"] == status(client).state == "full"
    assert (status(client).follow_up.answers, status(client).annotators[6].answers) == (24, 12)
    after = summarise(store.snapshot())
    assert (after.human, after.subsets, after.agreement) == (before.human, before.subsets, before.agreement)
    assert after.left_out == {**before.left_out, "follow_up": 24}
    top = audit(Figures(store.snapshot())).doubts[0]
    assert (top.item.question_id, top.tally("human")) == ("q7", {"C": 3, "D": 1})


def test_an_annotator_cannot_tell_the_rounds_apart(open_site):
    client = open_site(study=study_file() + '\nattention_checks = 1\ncompletion_code = "X"', dataset=DATASET)

    def sitting():
        person = Person(client)
        start = person.next(99)
        replies = [person.answer(shown, right(shown)) for shown in start["items"]]
        items = [(list(shown), len(shown["ticket"]), shown["practice"]) for shown in start["items"]]
        end = person.next()
        return {**start, "items": items}, [list(each) for each in replies], end["completion"], end["accuracy"]

    early, *_, late = (sitting() for _ in range(7))
    assert phases(client)["follow_up"] == 12
    assert late == early


def test_new_ranking_changes_only_what_the_page_has_not_fetched(study, monkeypatch):
    client = study(each=18)
    fill(client)
    person = Person(client)
    shown = ids(person.next(10))
    latecomer = next(item for item in reversed(DATASET) if item.question_id not in ids(person.next(18)))
    follow_up = client.site.study.follow_up
    follow_up.rank({latecomer.fingerprint: 0.25}, follow_up.ranked_at)
    monkeypatch.setattr(reranking, "rerank", lambda *_: None)
    for item in person.next(10)["items"][:2]:
        person.answer(item, right(item))
    reply = person.next(10)
    assert ids(reply)[:9] == [*shown[2:], latecomer.question_id]
    assert (reply["answered"], reply["total"]) == (2, 18)


def test_answers_are_stored_while_items_are_ranked(open_site, monkeypatch):
    client = open_site(study=study_file(), dataset=DATASET)
    fill(client)
    began, may_end, real = threading.Event(), threading.Event(), reranking.uncertainty

    def slow(snapshot):
        began.set()
        assert may_end.wait(10)
        return real(snapshot)

    # One event loop for all requests, as a server has.
    with start_blocking_portal() as client.portal:
        person, follow_up = Person(client), client.site.study.follow_up
        person.next()
        first = follow_up.ranked_at
        monkeypatch.setattr(reranking, "uncertainty", slow)
        person.work(1)
        eventually(lambda: person.next() and began.is_set())
        assert len(person.work(3)) == 3
        assert follow_up.ranked_at == first
        may_end.set()
        eventually(lambda: follow_up.ranked_at > first)


def test_key_that_is_ruled_on_comes_last(open_site):
    client = open_site(study=study_file(), dataset=DATASET)
    fill(client)
    rule(client.site.store, DATASET.by_id["q7"], "D", author="", reason="")
    assert set(ids(Person(client).next(12))) & set(SPLIT) == {"q20", "q33"}


def test_dropouts_places_return_and_a_late_answer_is_surplus(study, wait):
    client = study(follow_up=12)
    fill(client)
    dropout, second = Person(client), Person(client)
    dropout.work(2)
    held = dropout.next()["items"][0]
    assert second.next()["state"] == "waiting"
    wait(40)
    assert second.next()["total"] == 10
    dropout.answer(held)
    second.work()
    assert phases(client) == {"main": 72, "follow_up": 12, "surplus": 1}


def test_exclusions_reopen_their_own_round(study):
    client = study()
    fill(client)
    store, later = client.site.store, Person(client)
    later.work(4)
    people = status(client).annotators
    oversight.set_excluded(store, people[0].responder_id, "careless", excluded=True)
    assert later.next()["total"] == 12
    later.work()
    while status(client).state != "full":
        assert Person(client).work()
    assert (status(client).overall.answers, status(client).follow_up.answers) == (72, 24)
    oversight.set_excluded(store, people[-1].responder_id, "careless", excluded=True)
    assert status(client).follow_up.answers < 24
    assert Person(client).next()["state"] == "working"


def test_round_can_be_added_to_a_full_study_and_outlives_a_restart(tmp_path):
    with opened_site(tmp_path, study_file(follow_up=0), DATASET) as client:
        fill(client)
        assert (status(client).state, status(client).follow_up) == ("full", None)
    with opened_site(tmp_path, study_file(follow_up=12), DATASET) as client:
        person = Person(client)
        person.work(3)
        before = person.next(9)
    with opened_site(tmp_path, study_file(follow_up=12), DATASET) as person.client:
        assert person.next(9) == before
        assert Person(person.client).next()["state"] == "waiting"


def test_simulated_second_round_finds_more_wrong_keys():
    before, after = simulation.run(np.random.default_rng(0))
    assert after > max(before, 0.8)
