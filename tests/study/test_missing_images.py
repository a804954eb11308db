"""An answer given where an image could not be shown is in no figure, and costs its person nothing."""

from dataclasses import replace

from seedui import load_items
from seedui.analysis.summary import summarise
from seedui.report.release import export
from seedui.report.sections.people import what_counts
from seedui.results import import_results
from seedui.store import Response, Store, response_id
from tests.server import Person
from tests.site import item_of, opened_site, right_letter
from tests.support import dataset_of, download_csv, make_dataset, run_seedui, status_of

STUDY = 'answers_per_item = 1\ncompletion_code = "C0DE"\n'


def skip(person, item, **more):
    reply = person.post("answers", ticket=item["ticket"], image_missing=True, **more)
    assert reply.status_code == 200, reply.text
    return reply.json()


def reimported(store, folder):
    export(store, folder / "release")
    with Store(folder / "fresh", store.dataset) as fresh:
        import_results(fresh, folder / "release")
        return summarise(fresh.snapshot())


def test_a_skipped_item_counts_as_done_for_its_person_and_reopens_for_others(open_site, tmp_path):
    client = open_site(study=STUDY)
    store, dataset, person = client.site.store, client.site.dataset, Person(client)
    skipped, guessed, from_old_page, *seen = person.next(12)["items"]
    skip(person, skipped)
    skip(person, guessed, choice="A")
    person.answer(from_old_page, shown_width=0)
    for each in seen:
        person.answer(each, right_letter(dataset, each), shown_width=600)

    end = person.next()
    assert (end["state"], end["answered"], end["completion"]["code"]) == ("finished", 12, "C0DE")
    assert (end["accuracy"], end["unscored"]["image_missing"]) == (1, 3)
    (row,) = status_of(store, client.site.study).annotators
    assert (row.state, row.answers) == ("finished", 12)
    assert "3 not counted: the image could not be shown" in row.notes
    assert b",,skipped," in download_csv(store)
    for report in (summarise(store.snapshot()), reimported(store, tmp_path)):
        assert (report.human.accuracy, report.human.answers, report.left_out["image_missing"]) == (1, 9, 3)
        assert "3 where an image could not be shown" in str(what_counts(report))
    reopened = {each["question"] for each in Person(client).next(12)["items"]}
    assert reopened == {each["question"] for each in (skipped, guessed, from_old_page)}


def test_a_width_of_0_from_an_earlier_release_is_set_apart_only_where_an_image_was_due(open_site, tmp_path):
    pictured, *others = make_dataset(3)
    dataset = dataset_of(pictured, *(replace(each, image=None, image_id="") for each in others))
    arms = '[[arms]]\nname = "plain"\n[[arms]]\nname = "blind"\nimage = false\n'
    client = open_site(study=STUDY + arms, dataset=dataset)
    store, study = client.site.store, client.site.study
    Person(client), Person(client)
    with store.write() as change:
        for who in list(change.ledger.responders):
            for item in dataset:
                id_ = response_id(who, item.fingerprint)
                old = Response(id_, who, item.fingerprint, 1.8e9, "A", study=study.name, shown_width=0)
                change.add_response(old, item)
    filled = {each.name: each.answers for each in status_of(store, study).groups}
    assert filled == {"plain": 2, "blind": 3}
    for report in (summarise(store.snapshot()), reimported(store, tmp_path)):
        assert (report.human.answers, report.left_out["image_missing"]) == (2, 1)


def test_nobody_can_skip_an_item_that_was_to_show_no_image(open_site):
    person = Person(open_site(study='[[arms]]\nname = "blind"\nimage = false'))
    assert person.post(
        "answers", ticket=person.next()["items"][0]["ticket"], image_missing=True
    ).is_client_error


def test_skips_fail_no_entry_test_check_or_rule_and_show_no_key(open_site):
    rules = "[screening]\nitems = 2\nmin_right = 2\n[exclude]\nfailed_checks = 1\nmedian_seconds_below = 2"
    client = open_site(study=f'{STUDY}items = 6\nattention_checks = 1\nfeedback = "instant"\n{rules}')
    person = Person(client)
    while items := person.next()["items"]:
        assert "key" not in skip(person, items[0], seconds=0.5)
    assert (person.next()["state"], person.next()["answered"]) == ("finished", 7)
    assert not client.site.store.snapshot().excluded


def test_study_status_names_the_items(tmp_path):
    dataset = load_items("sample")
    with opened_site(tmp_path, STUDY, dataset) as client:
        person = Person(client)
        skip(person, item := person.next()["items"][0])
    printed = run_seedui("study", "status", "--state", tmp_path, "--data", "sample").stdout
    assert f"could not be shown for 1 item: {item_of(dataset, item).question_id}." in printed
