from dataclasses import replace

import pytest

from seedui.analysis.answers import Answers
from seedui.errors import SeeduiError
from seedui.store.events import FlagEvent
from seedui.study.counting import Category
from tests.server import Person
from tests.site import VISITOR, item_of, opened_site, right_letter
from tests.support import make_dataset, read_log


def test_next_gives_the_same_items_until_they_are_answered(open_site):
    person = Person(open_site())
    first = person.next(3)["items"]
    assert person.next(3)["items"] == first
    person.answer(first[0])
    assert person.next(2)["items"] == first[1:]


def test_each_person_gets_every_item_in_an_order_of_their_own_mixed_across_images(open_site):
    client = open_site(dataset=make_dataset(36))
    orders = [[item_of(client.site.dataset, each) for each in Person(client).next(99)["items"]] for _ in "ab"]
    assert orders[0] != orders[1]
    for order in orders:
        assert len(set(order)) == 36
        assert len({item.image_id for item in order[:12]}) == 12


def test_resent_answer_is_stored_once_and_the_first_choice_stands(open_site, database_url):
    client = open_site(database_url=database_url)
    person = Person(client)
    item = person.next()["items"][0]
    key = right_letter(client.site.dataset, item)
    first = person.answer(item, key)
    assert person.answer(item, "A" if key != "A" else "B") == first
    assert (first["correct"], first["key"], first["accuracy"]) == (True, key, 1)
    assert len(client.site.store.snapshot().responses) == 1


def test_subset_filter_limits_items_and_progress(open_site):
    client = open_site()
    reply = Person(client).next(20, subset="map")
    assert {item_of(client.site.dataset, each).subset for each in reply["items"]} == {"map"}
    assert reply["total"] == 3


@pytest.mark.parametrize(("feedback", "scored_at_end"), [("end", True), ("none", False)])
def test_no_key_or_score_comes_early_without_instant_feedback(open_site, feedback, scored_at_end):
    person = Person(open_site(feedback=feedback))
    assert {name for reply in person.work(11) for name in reply} == {"response_id", "backed_up"}
    assert "accuracy" not in person.next()
    person.work()
    assert ("accuracy" in person.next()) == scored_at_end


@pytest.mark.parametrize(
    "change",
    [
        {"choice": "E"},
        {"choice": ""},
        {"choice": "AB"},
        {"choice": 1},
        {"ticket": "x"},
        {"ticket": "é"},
        {"seconds": -1},
    ],
)
def test_bad_answer_is_refused_with_a_reason_and_stores_nothing(open_site, change):
    client = open_site()
    person = Person(client)
    reply = person.post("answers", **{"ticket": person.next()["items"][0]["ticket"], "choice": "A"} | change)
    assert reply.status_code == 400
    assert reply.json()["detail"]
    assert not client.site.store.snapshot().responses


@pytest.mark.parametrize("body", [b"", b"[]", b"{", b'{"name": " "}', b'{"name": "\\ud800"}', b" " * 200_000])
def test_bad_join_is_refused(open_site, body):
    assert open_site().post("/api/v1/join", content=body).status_code == 400


@pytest.mark.parametrize("count", ["0", "-1", "x", "1.5", "²"])
def test_bad_count_is_refused(open_site, count):
    assert Person(open_site()).get("next", count=count).status_code == 400


def test_a_ticket_works_for_its_own_person_alone(open_site):
    client = open_site()
    ticket = Person(client).next()["items"][0]["ticket"]
    assert Person(client).post("answers", ticket=ticket, choice="A").status_code == 400


def test_token_and_ticket_outlive_a_restart_and_a_corrected_key(tmp_path):
    with opened_site(tmp_path) as client:
        person = Person(client)
        shown = person.next()["items"][0]
    corrected = replace(
        client.site.dataset, items=tuple(replace(item, key="C") for item in client.site.dataset)
    )
    with opened_site(tmp_path, dataset=corrected) as person.client:
        assert person.answer(shown, "C")["correct"]


def test_ticket_is_not_scored_against_another_question_with_the_same_id(tmp_path):
    with opened_site(tmp_path) as client:
        person = Person(client)
        shown = person.next()["items"][0]
    items = tuple(replace(item, question="Other?") for item in client.site.dataset)
    with opened_site(tmp_path, dataset=replace(client.site.dataset, items=items)) as person.client:
        person.answer(shown)
        answers = Answers(person.client.site.store.snapshot())
    assert (answers.responses, list(answers.elsewhere.values())) == ([], [Category.EARLIER_VERSION])


def test_only_the_owner_resumes_by_name(open_site):
    client = open_site(owner=True)
    Person(client, "Ada").work(2)
    assert Person(client, "Ada").next()["answered"] == 2
    assert Person(client, "Ada", headers=VISITOR).next()["answered"] == 0


def test_answers_after_downloading_the_log_are_assisted_even_before_a_name_is_given(tmp_path):
    browser = {"x-seedui-browser": "one"}
    with opened_site(tmp_path, owner=True) as client:
        assert client.get("/api/v1/responses.csv", headers=browser).status_code == 200
        assert Person(client, "Looked", headers=browser).work(1)[0]["accuracy"] is None
        Person(client, "Did not").work(1)
    assert {row["responder"]: row["assisted"] for row in read_log(tmp_path)} == {
        "Looked": "true",
        "Did not": "false",
    }


def test_wrong_key_can_be_flagged_only_once_it_was_shown_and_a_resent_flag_counts_once(open_site):
    client = open_site()
    person = Person(client)
    item = person.next()["items"][0]
    flag = {"ticket": item["ticket"], "problem": "wrong_key", "comment": "20 fits"}
    assert person.post("flags", **flag).status_code == 400
    person.answer(item)
    assert person.post("flags", **flag).json() == person.post("flags", **flag).json()
    assert [each.to_row()["data"] for each in client.site.store.snapshot().events_of(FlagEvent)] == [
        {"problem": "wrong_key", "comment": "20 fits"}
    ]


def test_receipts_tell_a_person_of_their_own_answers_alone(open_site):
    client = open_site()
    person = Person(client)
    own, other = person.work(1)[0]["response_id"], Person(client).work(1)[0]["response_id"]
    assert person.post("receipts", ids=[own, other, "lost"]).json() == {
        "backed_up": [own],
        "missing": [other, "lost"],
    }


def test_image_is_served_whole_under_a_name_that_says_nothing(open_site):
    client = open_site()
    shown = Person(client).next()["items"][0]
    item = item_of(client.site.dataset, shown)
    assert client.get(shown["image_url"]).content == item.image.read().data
    assert item.image_id not in shown["image_url"]
    assert client.get(f"/api/v1/images/{item.image_id}").status_code == 404


def test_image_that_went_missing_warns_the_owner_and_tells_a_visitor_no_path(open_site):
    class Gone:
        def read(self):
            raise SeeduiError("private/1.png is missing.")

    dataset = make_dataset()
    client = open_site(dataset=replace(dataset, items=tuple(replace(item, image=Gone()) for item in dataset)))
    reply = client.get(Person(client).next()["items"][0]["image_url"])
    assert reply.status_code == 404
    assert "private" not in reply.text
    assert "private/1.png" in client.site.storage_warning


def test_link_and_images_follow_a_proxys_sub_path(open_site):
    client = open_site(root_path="/lab")
    person = Person(client, headers={"x-forwarded-proto": "https", "x-forwarded-host": "example.org"})
    assert person.link.startswith("https://example.org/lab/?t=")
    url = person.next()["items"][0]["image_url"]
    assert url.startswith("/lab/api/")
    assert client.get(url).status_code == client.get(url.removeprefix("/lab")).status_code == 200
