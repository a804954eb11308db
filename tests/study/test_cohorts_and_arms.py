import csv
import io
import random
import shutil
from collections import Counter
from contextlib import closing

import pytest
from sqlalchemy import create_engine, make_url

from seedui import load_items
from seedui.analysis.annotator_status import payment_csv
from seedui.analysis.answers import Answers
from seedui.analysis.forecast import forecast
from seedui.errors import SeeduiError
from seedui.store import Store, edits
from seedui.store.backup import Backup
from seedui.store.events import StudyEvent
from seedui.study.assignment.sampling import draw_sample
from seedui.study.counting import Category
from seedui.study.people import oversight
from tests.server import Person
from tests.site import item_of, opened_site, right_letter
from tests.support import add_answers, make_dataset, run_seedui, status_of

COHORTS = '[[cohorts]]\nname = "expert"\nanswers_per_item = 1\n[[cohorts]]\nname = "crowd"\n'
JOB = '[[background]]\nquestion = "Job?"\nchoices = ["Analyst", "Other"]\n'
BY_JOB = JOB + 'cohort_by_choice = { Analyst = "expert", Other = "crowd" }\n'


def arms(second):
    return f'[[arms]]\nname = "plain"\n[[arms]]\nname = "other"\n{second}\n'


def link_code(client, cohort):
    return client.site.tickets.cohort_links("")[cohort].partition("=")[2]


def member(client, cohort):
    return Person(client, cohort_link=link_code(client, cohort))


def details(person):
    return person.client.site.access.viewer(person.headers).person.details


def one_of_each_arm(client):
    return sorted((Person(client), Person(client)), key=lambda each: details(each).arm != "plain")


def refusal(client, **application):
    reply = client.post("/api/v1/join", json=application)
    assert reply.status_code in (400, 403)
    return reply.json()["detail"]


def responses(client):
    return client.site.store.snapshot().responses


def status(client):
    return status_of(client.site.store, client.site.study)


def wipe(state, database_url):
    shutil.rmtree(state)
    if database_url:
        engine = create_engine(make_url(database_url).set(drivername="postgresql+psycopg"))
        with engine.begin() as connection:
            connection.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        engine.dispose()


def test_two_cohorts_in_two_arms_fill_exactly_under_dropouts_and_a_wipe(tmp_path, database_url, wait):
    study = "items = 9\nanswers_per_item = 2\nitems_per_annotator = 5\n" + COHORTS + arms("image = false")
    state, lasting, rng = tmp_path / "state", str(tmp_path / "backup"), random.Random(1)

    with opened_site(state, study, database_url=database_url) as client:
        codes = {cohort: link_code(client, cohort) for cohort in ("expert", "crowd")}
        people = [member(client, cohort) for cohort in codes for _ in range(2)]
        for person in people:
            person.work(2)
        with closing(Backup(client.site.store, lasting)) as backup:
            backup.restore()
            backup.flush()
        # The backup never hears of these two.
        people += [member(client, "crowd"), member(client, "crowd")]
        unsent = [(person, person.next()["items"][0]) for person in people]
        drawn = {each.responder_id: each.details for each in client.site.store.snapshot().responders.values()}

    wipe(state, database_url)
    with Store(state, make_dataset(), database_url) as store, closing(Backup(store, lasting)) as backup:
        backup.restore()
        assert len(store.snapshot().responders) == 4

    with opened_site(state, study, database_url=database_url) as client:
        for person, item in unsent:
            person.client = client
            person.answer(item)
            assert bool(person.next()["items"][0]["image_urls"]) == (details(person).arm == "plain")
        for person in people[::2]:
            person.work()
        for _ in range(20):
            wait(40)
            for code in codes.values():
                if client.get("/api/v1/study", params={"cohort_link": code}).json()["state"] == "working":
                    Person(client, cohort_link=code).work(rng.choice([1, 2, 5]))
        snapshot, progress = client.site.store.snapshot(), status(client)

    assert drawn == {who: snapshot.responders[who].details for who in drawn}
    answers = Answers(snapshot)
    counted = answers.select(answers.of(Category.HEADLINE, Category.OTHER_ARM))
    given = Counter(
        (its.cohort, its.arm, each.fingerprint)
        for each in counted
        if (its := snapshot.responders[each.responder_id].details)
    )
    assert given == {
        (cohort, arm, fingerprint): count
        for cohort, count in (("expert", 1), ("crowd", 2))
        for arm in ("plain", "other")
        for fingerprint in snapshot.study.sample
    }
    assert sum(each.phase == "main" for each in snapshot.responses) == 54
    assert (progress.state, progress.overall.answers, progress.overall.full_items) == ("full", 54, 9)
    assert sum(each.contribution.counted for each in progress.annotators) == 54


def test_arms_are_drawn_at_random_and_stay_balanced_within_each_cohort(open_site):
    client = open_site(study=COHORTS + arms("image = false"))
    firsts = set()
    for cohort in ("expert", "crowd") * 15:
        firsts.add(details(first := member(client, cohort)).arm)
        assert details(member(client, cohort)).arm != details(first).arm
    assert firsts == {"plain", "other"}


def test_a_full_group_takes_surplus_while_the_others_go_on(open_site, wait):
    client = open_site(study=COHORTS)
    slow, quick = member(client, "expert"), member(client, "expert")
    held = slow.next()["items"][0]
    wait(40)
    quick.work()
    slow.answer(held)
    assert responses(client)[-1].phase == "surplus"
    assert member(client, "expert").next()["state"] == "full"
    assert len(member(client, "crowd").work(3)) == 3
    groups = [(each.name, each.answers, each.wanted) for each in status(client).groups]
    assert groups == [("expert", 12, 12), ("crowd", 3, 36)]
    assert forecast(Answers(client.site.store.snapshot())).answers_left == 33
    paid = csv.DictReader(io.StringIO(payment_csv(status(client).annotators).decode("utf-8-sig")))
    assert Counter(row["cohort"] for row in paid) == {"expert": 2, "crowd": 1}


def test_a_cohort_needs_its_own_link_or_an_invitation(open_site):
    client = open_site(study=COHORTS)
    assert "a link for each group" in refusal(client)
    assert "not known" in refusal(client, cohort_link="expert")
    assert "not known" in refusal(client, cohort_link=link_code(client, "crowd")[:-3])
    for cohort, said in (("", "needs a cohort"), ("novice", "no cohort “novice”")):
        with pytest.raises(SeeduiError, match=f"{said}.*expert, crowd"):
            oversight.invite(client.site.store, ["Kim"], cohort=cohort)
    (made,) = oversight.invite(client.site.store, ["Kim"], cohort="expert")
    assert (
        details(Person(client, invite=made.code, cohort_link=link_code(client, "crowd"))).cohort == "expert"
    )


def test_cohorts_that_are_not_listed_are_labels_and_share_the_items(open_site):
    client = open_site(study="answers_per_item = 1\n" + BY_JOB)
    assert "expert" not in client.get("/api/v1/study").text
    assert "Please answer “Job?”" in refusal(client, background={"Job?": "Pilot"})
    analyst, other = (Person(client, background={"Job?": job}) for job in ("Analyst", "Other"))
    assert (details(analyst).cohort, details(other).cohort) == ("expert", "crowd")
    analyst.work()
    assert other.next()["state"] == "full"


def test_the_second_round_goes_to_the_first_arm_alone(open_site):
    study = "answers_per_item = 1\nfollow_up_answers = 4\nitems_per_annotator = 12\n" + arms("image = false")
    client = open_site(study=study)
    plain, blind = one_of_each_arm(client)
    plain.work()
    assert len(blind.work()) == 12
    late = Person(client)
    assert (details(late).arm, len(late.work())) == ("plain", 4)
    assert Counter(each.phase for each in responses(client)) == {"main": 24, "follow_up": 4}


def test_an_arm_without_images_is_sent_no_address_of_one(open_site):
    study = "items = 6\npractice = 1\nattention_checks = 1\n" + arms('image = false\ninstructions = "Guess."')
    plain, blind = one_of_each_arm(open_site(study=study))
    reply = blind.get("next", count=99)
    assert len(reply.json()["items"]) == 8
    assert "/images/" not in reply.text
    assert reply.json()["conditions"] == {
        "instructions": "Guess.",
        "html": "<p>Guess.</p>",
        "image": False,
        "time_limit": None,
        "hint": False,
    }
    assert "conditions" not in plain.next()
    assert all(each["image_url"] for each in plain.next(99)["items"])


def test_running_out_of_time_is_a_wrong_answer_that_fills_its_place(open_site):
    client = open_site(study='feedback = "instant"\n' + arms("time_limit = 5"))
    plain, timed = one_of_each_arm(client)
    first, second, third = timed.next(3)["items"]
    assert first["time_limit"] == 5
    reply = timed.post("answers", ticket=first["ticket"], timed_out=True, seconds=5).json()
    assert (reply["correct"], reply["choice"]) == (False, None)
    timed.answer(second, right_letter(client.site.dataset, second), seconds=5.1)
    assert timed.answer(third, right_letter(client.site.dataset, third), seconds=4.9)["score"]["right"] == 1
    assert [each.status for each in responses(client)] == ["timeout", "timeout", "answered"]
    assert status(client).groups[1].answers == 3
    refused = plain.post("answers", ticket=plain.next()["items"][0]["ticket"], timed_out=True)
    assert "no time limit" in refused.json()["detail"]


def test_a_check_has_no_clock(open_site):
    _, timed = one_of_each_arm(open_site(study="attention_checks = 2\n" + arms("time_limit = 5")))
    limits = Counter(
        (each["time_limit"], "please pick" in each["question"]) for each in timed.next(99)["items"]
    )
    assert limits == {(5, False): 12, (None, True): 2}


def test_a_hint_is_the_models_answer_as_shown_and_outlives_a_rename(tmp_path):
    state, study = tmp_path / "state", arms('model_hint = "helper"')
    with pytest.raises(SeeduiError, match="no model of that name"), opened_site(state, study):
        pass
    with Store(state, make_dataset()) as store:
        add_answers(store, "helper", {f"q{n}": "B" for n in range(11)}, kind="model")
    with opened_site(state, study) as client:
        plain, helped = one_of_each_arm(client)
        edits.rename(client.site.store, "helper", "renamed")
    with opened_site(state, study) as client:
        plain.client = helped.client = client
        assert not any("hint" in each for each in plain.next(99)["items"])
        for each in helped.next(99)["items"]:
            if item_of(client.site.dataset, each).question_id == "q11":
                assert "hint" not in each
            else:
                assert each["choices"]["ABCD".index(each["hint"])].startswith("south")
                helped.answer(each, each["hint"])
        assert [(each.choice, each.shown_hint) for each in responses(client)[11:]] == [("B", "B")] * 11


def test_confidence_is_stored_from_1_to_5(open_site):
    client = open_site(study="confidence = true")
    person = Person(client)
    item = person.next()["items"][0]
    assert item["asks_confidence"]
    assert person.post("answers", ticket=item["ticket"], choice="A", confidence=6).status_code == 400
    person.answer(item, confidence=4)
    assert responses(client)[0].confidence == 4


def test_a_study_that_was_stored_with_fewer_keys_resumes_unchanged(tmp_path):
    with Store(tmp_path, make_dataset()) as store, store.write() as change:
        sample = draw_sample(store.dataset, None, 1)
        change.add_event(StudyEvent("Human baseline", settings={"practice": 1}, sample=sample))
    for _ in range(2):
        with opened_site(tmp_path, "practice = 1") as client:
            Person(client)
            stored = client.site.store.snapshot().events_of(StudyEvent)
    assert len(stored) == 1


def test_the_commands_invite_into_a_cohort_and_show_each_group(tmp_path):
    def seedui(*words):
        done = run_seedui("study", *words, "--state", tmp_path, "--data", "sample")
        assert done.returncode == 0, done.stderr
        return done.stdout

    study = 'access = "invite"\nitems = 4\n' + JOB + COHORTS + arms("image = false")
    with opened_site(tmp_path, study, load_items("sample")) as client:
        (invited,) = csv.DictReader(io.StringIO(seedui("invite", "Kim", "--cohort", "expert")))
        assert invited["cohort"] == "expert"
        kim = Person(client, invite=invited["link"].partition("=")[2], background={"Job?": "Other"})
        kim.work()
        arm = details(kim).arm
    shown = " ".join(seedui("status").split())
    assert f"expert, {arm} 4 of 4 4 of 4" in shown
    assert f"Kim expert {arm} finished 4 4" in shown
    assert f"expert,{arm},,false,false,Other" in seedui("status", "--background")
