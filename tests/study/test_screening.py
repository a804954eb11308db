import csv
import io
from collections import Counter

import pytest

from seedui.analysis.answers import Answers
from seedui.errors import SeeduiError
from seedui.store import Store
from seedui.store.events import TurnedAwayEvent
from tests.server import Person
from tests.site import item_of, opened_site, right_letter
from tests.support import make_dataset, status_of

TEST = "[screening]\nitems = 3\nmin_right = 2\n"
SIGHT = (
    '[[background]]\nquestion = "Colour vision?"\nchoices = ["Full", "Partial"]\nturn_away = ["Partial"]\n'
)


def take_test(person, right):
    dataset = person.client.site.dataset
    items = person.next(99)["items"]
    assert [each["screening"] for each in items] == [True] * 3
    for number, item in enumerate(items):
        key = right_letter(dataset, item)
        assert "key" not in person.answer(item, key if number < right else "AB"[key == "A"])
    return {item_of(dataset, each) for each in items}


def turned_away(client):
    return [each.by for each in client.site.store.snapshot().events_of(TurnedAwayEvent)]


def test_who_fails_the_test_is_turned_away_and_their_items_go_to_one_who_passes(open_site):
    study = 'items = 6\nanswers_per_item = 1\npractice = 1\nfeedback = "instant"\ncompletion_code = "C0DE"\n'
    client = open_site(study=study + TEST)
    failing, passing = Person(client), Person(client)
    asked = take_test(failing, right=1)
    reply = failing.next()
    assert (reply["state"], reply["done"], reply["items"]) == ("turned_away", True, [])
    assert "C0DE" not in str(reply)
    assert take_test(passing, right=2) == asked
    assert not asked & {item_of(client.site.dataset, each) for each in passing.next(99)["items"]}
    passing.work()
    snapshot = client.site.store.snapshot()
    assert Counter(each.phase for each in snapshot.responses) == {"screening": 6, "practice": 1, "main": 6}
    assert Answers(snapshot).counted.sum() == 6
    assert turned_away(client) == ["test"]
    people = status_of(client.site.store, client.site.study).annotators
    assert [(each.state, each.assigned) for each in people] == [("turned away", 0), ("finished", 6)]


def test_a_background_answer_turns_away_and_the_owner_can_see_it(open_site):
    client = open_site(
        study='access = "prolific"\n' + SIGHT + '[[background]]\nquestion = "=Job"', password="p"
    )
    assert "turn_away" not in client.get("/api/v1/study").text
    assert client.post("/api/v1/join", json={"prolific_pid": "a"}).status_code == 400
    Person(client, prolific_pid="a", background={"Colour vision?": "Partial", "=Job": "=1+1"})
    again = Person(client, prolific_pid="a", background={"Colour vision?": "Full"})
    assert again.next()["state"] == "turned_away"
    assert Person(client, prolific_pid="b", background={"Colour vision?": "Full"}).next()["items"]
    assert turned_away(client) == ["background"]

    assert again.get("background.csv").status_code == 403
    owner = {"x-seedui-owner": client.post("/api/v1/sign-in", json={"password": "p"}).json()["owner_token"]}
    listed = client.get("/api/v1/background.csv", headers=owner).content.decode("utf-8-sig")
    columns = "responder", "turned_away", "1. Colour vision?", "2. =Job"
    rows = [[row[name] for name in columns] for row in csv.DictReader(io.StringIO(listed))]
    assert rows == [["a", "background", "Partial", "'=1+1"], ["b", "", "Full", ""]]


def test_someone_stays_turned_away_when_their_joining_is_lost(tmp_path):
    with opened_site(tmp_path / "state", SIGHT) as client:
        with Store(tmp_path / "restored", make_dataset()) as restored, restored.write() as change:
            for event in client.site.store.snapshot().events:
                change.add_event(event)
        person = Person(client, background={"Colour vision?": "Partial"})
    with opened_site(tmp_path / "restored", SIGHT) as client:
        person.client = client
        assert person.next()["state"] == "turned_away"
        assert turned_away(client) == ["background"]


def test_a_growing_sample_leaves_the_test_as_it_is(tmp_path):
    with opened_site(tmp_path, "items = 3\n" + TEST) as client:
        asked = take_test(Person(client), right=3)
    with opened_site(tmp_path, TEST) as client:
        assert take_test(Person(client), right=3) == asked
        assert set(client.site.study.sample) == set(client.site.dataset) - asked


@pytest.mark.parametrize(
    ("study", "said"),
    [
        ("items = 10\n" + TEST, "needs 3 items outside the sample"),
        ("items = 9\n" + TEST + '[[arms]]\nname = "blind"\nimage = false', "an image of the sample"),
    ],
)
def test_a_test_that_does_not_fit_outside_the_sample_is_refused(open_site, study, said):
    with pytest.raises(SeeduiError, match=said):
        open_site(study=study)
