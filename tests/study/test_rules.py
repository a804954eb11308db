"""The exclusion rules judge someone who stops early, but not on thin evidence. A time limit holds too."""

import csv
import random
from collections import defaultdict
from dataclasses import replace
from statistics import median

import pytest

from seedui.store import Response
from seedui.study.people import oversight
from seedui.study.people.quality import conduct
from seedui.study.settings import ExclusionRules
from tests.durability.apps import Forked
from tests.server import Person
from tests.support import dataset_of, eventually, make_dataset, outside_data, run_seedui

RULE = "[exclude]\nmedian_seconds_below = 2"


@pytest.fixture
def client(open_site):
    return open_site(study=f"answers_per_item = 1\n{RULE}", dataset=make_dataset(60))


def excluded(client):
    snapshot = client.site.store.snapshot()
    return [snapshot.responders[who].name for who in snapshot.excluded]


def test_closing_the_study_judges_those_who_stopped_but_not_on_a_few_answers(open_site):
    client = open_site(study=f"answers_per_item = 9\n{RULE}", dataset=make_dataset(60))
    for name, answers, seconds in (
        ("clicker", 15, 0.3),
        ("brief", 4, 0.3),
        ("slow", 15, 9),
        ("kept", 15, 0.3),
    ):
        Person(client, name).work(answers, seconds=seconds)
    mixed = Person(client, "mixed")
    mixed.work(6, seconds=1), mixed.work(4, seconds=9)
    store = client.site.store
    kept = next(who for who, each in store.snapshot().responders.items() if each.name == "kept")
    oversight.set_excluded(store, kept, "Known to be quick", excluded=False)
    assert excluded(client) == []
    oversight.set_state(store, client.site.study, "closed")
    assert excluded(client) == ["clicker"]


def test_someone_whose_task_ends_early_is_judged_and_still_gets_the_code(client, wait):
    Person(client, "slow").work(45, seconds=9)
    wait(40)
    clicker = Person(client, "clicker")
    assert len(clicker.work(seconds=0.3)) == 15
    assert "code" in clicker.next()["completion"]
    assert excluded(client) == ["clicker"]


def test_the_app_judges_when_a_lease_lapses_and_when_it_is_stopped(tmp_path):
    def judged(server):
        log = server.client().get("/api/v1/responses.csv", headers=owner).text
        return {row["responder"] for row in csv.DictReader(log.splitlines()) if row["excluded"] == "true"}

    with Forked(tmp_path, study=f"lease_minutes = 0.03\n{RULE}") as server:
        signed_in = server.client().post(
            "/api/v1/sign-in", json={"password": server.environment["SEEDUI_PASSWORD"]}
        )
        owner = {"x-seedui-owner": signed_in.json()["owner_token"]}
        Person(server.client(), "lapsed").work(15, seconds=0.3)
        assert eventually(lambda: judged(server)) == {"lapsed"}
        Person(server.client(), "last").work(6, seconds=0.3)
    assert run_seedui("study", "status", "--state", server.state).stdout.count("excluded: too fast") == 2


def test_one_position_takes_a_longer_run_than_speed():
    def breaches(answers):
        same = [Response("", "", str(n), 0, "A", shown_order="AB") for n in range(answers)]
        return conduct(same, {}).breaches(ExclusionRules(same_position_share=0.9), 20, stopped=True)

    assert (breaches(6), breaches(7)) == ([], ["picked one position on 100% of items"])


@pytest.mark.parametrize("limit", [2.0, 3.0, 5.0])
def test_real_people_who_keep_the_rule_are_seldom_excluded_for_stopping(limit):
    times = defaultdict(list)
    with outside_data("people", "vlat", "responses.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            times[row["responder"]].append(Response("", "", "", 0, "A", seconds=float(row["seconds"])))
    honest = [own for own in times.values() if len(own) >= 20 and median(one.seconds for one in own) >= limit]
    rng, rules = random.Random(0), ExclusionRules(median_seconds_below=limit)
    stops = [conduct(rng.sample(own, answers), {}) for own in honest for answers in range(1, 20)]
    assert sum(bool(each.breaches(rules, 20, stopped=True)) for each in stops) < 0.002 * len(stops)


@pytest.mark.parametrize("choices", [("4", "3", "1", "2"), ("D", "C", "A", "B")])
def test_a_check_is_passed_by_the_place_that_its_text_names(open_site, choices):
    dataset = dataset_of(*(replace(item, choices=choices) for item in make_dataset()))
    study = "attention_checks = 2\nshuffle_choices = false\n[exclude]\nfailed_checks = 1"
    client = open_site(study=study, dataset=dataset)
    places = dict(zip("1234ABCD", "ABCD" * 2, strict=True))
    Person(client, "literal").work(
        choose=lambda item: places.get(item["question"].partition("“")[2][:1], "A")
    )
    Person(client, "careless").work(choose=lambda item: "ABCD"[_neither(item, places)])
    assert excluded(client) == ["careless"]


def _neither(item, places):
    asked = item["question"].partition("“")[2][:1]
    return next(
        n for n, text in enumerate(item["choices"]) if text != asked and "ABCD"[n] != places.get(asked)
    )


def test_an_answer_with_no_seconds_is_timed_by_the_server(open_site, wait):
    client = open_site(study='[[arms]]\nname = "timed"\ntime_limit = 50')
    person = Person(client)
    wait(1)
    late, next_in_line, own_clock = person.next(3)["items"]
    wait(1)
    person.answer(late)
    person.answer(next_in_line)
    wait(1)
    person.answer(own_clock, seconds=20)
    wait(1)
    person.answer(person.next()["items"][0])
    statuses = [each.status for each in client.site.store.snapshot().responses]
    assert statuses == ["timeout", "answered", "answered", "answered"]
