"""A benchmark is edited while people and models answer it."""

import csv
import io
import json
import os
import re
from dataclasses import replace

import pytest
from PIL import Image, ImageDraw

from seedui.analysis.changes import version_changes
from seedui.analysis.figures import Figures
from seedui.analysis.grading import ungraded_answers
from seedui.analysis.summary import summarise
from seedui.errors import SeeduiError
from seedui.items import load_items
from seedui.items.images import StoredImage
from seedui.models.run_plan import Selection
from seedui.report.formats import Format, render
from seedui.report.release import export
from seedui.report.sections import methods
from seedui.results import import_results
from seedui.review import errata, grade_sheet, rulings, tags
from seedui.store import Store, versions
from tests.server import Person
from tests.site import opened_site
from tests.support import add_answers, download_csv, png, read_log, status_of, write_items

WHOLE = "answers_per_item = 2\nitems_per_annotator = 12"


class Benchmark:
    """Twelve items on four images, in a file that can be edited."""

    def __init__(self, folder, count=12):
        self.file, self.state = write_items(folder / "data", count), folder / "state"

    def edit(self, question_id, **fields):
        rows = json.loads(self.file.read_text())
        edited = [row | fields if row["id"] == question_id else row for row in rows]
        self.file.write_text(json.dumps([row for row in edited if fields or row["id"] != question_id]))

    def draw(self, number, data):
        (self.file.parent / f"image-{number}.png").write_bytes(data)

    def open(self, study=None):
        return opened_site(self.state, study, load_items(self.file))


@pytest.fixture
def benchmark(tmp_path):
    return Benchmark(tmp_path)


def changes(client):
    return [tuple(vars(each).values()) for each in summarise(client.site.store.snapshot()).changed_items]


def questions(person):
    return [item["question"] for item in person.next(99)["items"]]


def fill(client):
    while Person(client, "Newcomer").work():
        pass
    status = status_of(client.site.store, client.site.study)
    assert (status.state, status.overall.answers) == ("full", status.overall.wanted)
    return summarise(client.site.store.snapshot())


def chart(height=40, form="PNG", label="2016", **options):
    picture = Image.new("RGB", (320, 240), "white")
    ImageDraw.Draw(picture).rectangle((40, 200 - height, 120, 200), "red")
    ImageDraw.Draw(picture).text((60, 210), label, "black")
    picture.save(buffer := io.BytesIO(), form, **options)
    return buffer.getvalue()


def test_outside_a_study_no_answer_to_a_changed_item_leaves_in_silence(benchmark, tmp_path):
    with benchmark.open() as client:
        (ada := Person(client, "Ada")).work()
        add_answers(client.site.store, "m", {"q0": "A", "q1": "A", "q9": "A"}, "model")
    benchmark.edit("q0", question="Question 0, reworded?")
    benchmark.edit("q1")
    benchmark.draw(3, png(200))
    with benchmark.open() as ada.client:
        store = ada.client.site.store
        images = [("q9", "image", 2), ("q10", "image", 1), ("q11", "image", 1)]
        assert changes(ada.client) == [("q0", "edited", 2), ("q1", "removed", 2), *images]
        report = summarise(store.snapshot())
        assert (report.human.answers, report.left_out["earlier_version"]) == (7, 8)
        assert "Set apart, and in no figure: 8 answers" in " ".join(render(report, Format.TEXT).split()[:250])
        assert version_changes(store.snapshot())[0].differences == [
            ("question", "Question 0?", "Question 0, reworded?")
        ]
        assert (questions(ada), len(questions(Person(ada.client, "Bo")))) == ([], 11)
        with store.read() as ledger:
            assert not ledger.answers("id-m").keys() & store.dataset.by_fingerprint.keys()
        assert (export(store, tmp_path / "release"), len(read_log(benchmark.state))) == (15, 15)
    with Store(tmp_path / "lab", load_items(benchmark.file)) as lab:
        import_results(lab, tmp_path / "release")
        copied = summarise(lab.snapshot())
    assert (copied.human, copied.changed_items) == (report.human, report.changed_items)


def test_the_old_version_on_screen_is_stored_and_paid_and_the_study_fills_exactly(benchmark, database_url):
    with opened_site(benchmark.state, WHOLE, load_items(benchmark.file), database_url) as client:
        shown = (ada := Person(client, "Ada")).next(99)["items"]
    benchmark.edit("q0", question="Question 0, reworded?", options=["one", "two", "three"])
    benchmark.edit("q1")
    with opened_site(benchmark.state, WHOLE, load_items(benchmark.file), database_url) as ada.client:
        for item in shown:
            ada.answer(item, "D")
        assert ada.next()["state"] == "finished"
        report = fill(ada.client)
        assert (report.human.answers, report.human.items) == (22, 11)
        first = status_of(ada.client.site.store, ada.client.site.study).annotators[0]
        assert (first.state, first.answers, first.got_code) == ("finished", 12, True)


def test_nobody_is_asked_both_versions_and_a_second_one_in_the_outbox_fills_no_place(benchmark):
    with benchmark.open(WHOLE) as client:
        ada = Person(client)
        old = next(each for each in ada.next(99)["items"] if each["question"] == "Question 0?")
    benchmark.edit("q0", question="Reworded?")
    with benchmark.open(WHOLE) as ada.client:
        new = next(each for each in ada.next(99)["items"] if each["question"] == "Reworded?")
        ada.answer(old)
        assert "Reworded?" not in questions(ada)
        ada.answer(new)
        ada.work()
        assert fill(ada.client).human.answers == 24


def test_keeping_counts_the_answers_again_and_can_be_undone(benchmark):
    with benchmark.open(WHOLE) as client:
        Person(client).work()
        rulings.rule(client.site.store, client.site.dataset.by_id["q0"], "AB", author="")
    benchmark.edit("q0", question="Question 0, with no typo?", answer="C")
    with benchmark.open(WHOLE) as client:
        store, study = client.site.store, client.site.study
        versions.keep(store, ["q0"])
        report = summarise(store.snapshot())
        assert (report.human.answers, report.changed_items, report.corrected.reviewed) == (12, [], 1)
        assert status_of(store, study).overall.answers == 12
        assert "edited 1 item in a way that they judged to leave the question the same" in methods.prose(
            report
        )
        rows = csv.DictReader(io.StringIO(download_csv(store).decode("utf-8-sig")))
        assert [(row["key"], row["counted"]) for row in rows if row["question_id"] == "q0"] == [("C", "true")]
    with benchmark.open(WHOLE) as client:
        assert changes(client) == []
        versions.keep(client.site.store, ["q0"], undo=True)
        assert changes(client) == [("q0", "edited", 1)]
        assert fill(client).human.answers == 24


def test_a_kept_edit_that_is_taken_back_in_the_file_loses_nothing(benchmark):
    with benchmark.open(WHOLE) as client:
        Person(client).work()
    benchmark.edit("q0", question="Reworded?")
    with benchmark.open(WHOLE) as client:
        versions.keep(client.site.store, ["q0"])
    benchmark.edit("q0", question="Question 0?")
    with benchmark.open(WHOLE) as client:
        assert (fill(client).human.answers, changes(client)) == (24, [])


def test_answers_are_not_kept_where_a_letter_would_mean_something_else(benchmark):
    with benchmark.open() as client:
        Person(client).work()
    benchmark.edit("q0", options=["south 0", "north 0", "east 0", "west 0"])
    benchmark.edit("q1", question="Reworded?")
    with benchmark.open() as client:
        for ids, cause in (
            (["q1", "q0"], "mean something else"),
            (["q2"], "has not changed"),
            (["x"], "no item"),
        ):
            with pytest.raises(SeeduiError, match=cause):
                versions.keep(client.site.store, ids)
        assert len(changes(client)) == 2


def test_a_spare_from_the_same_stratum_takes_the_place_of_a_dropped_or_removed_item(tmp_path):
    benchmark, study = (
        Benchmark(tmp_path, 72),
        "items = 12\nanswers_per_item = 1\nitems_per_annotator = 4\npractice = 2",
    )
    with benchmark.open(study) as client:
        (ada := Person(client)).work(3)
        drawn = client.site.study.sample
        held = client.site.dataset.by_id["q" + questions(ada)[0].split()[1].rstrip("?")]
        rulings.drop(client.site.store, [held.question_id])
        assert held.question not in questions(ada)
        assert held not in Selection().items(client.site.store)
        ada.work()
        first = client.site.study.sample
    removed = next(item for item in drawn if item != held)
    benchmark.edit(removed.question_id)
    with benchmark.open(study) as client:
        sample = client.site.study.sample
        assert sample[-2:] == sample[10:] and first[-1] in sample and not {held, removed} & set(sample)
        assert sorted(item.subtype for item in sample) == sorted(item.subtype for item in drawn)
        fill(client)
        rulings.drop(client.site.store, [held.question_id], back=True)
        fill(client)
        assert set(client.site.study.sample) == {*sample, held}


def test_a_dropped_item_is_not_handed_out_in_the_demo(benchmark):
    with benchmark.open() as client:
        rulings.drop(client.site.store, ["q0"])
        assert len((ada := Person(client)).work()) == 11
        assert (ada.next()["answered"], ada.next()["total"], ada.next()["state"]) == (11, 11, "finished")


def test_attention_checks_are_not_asked_again_when_their_item_changes(benchmark):
    study = f"{WHOLE}\nattention_checks = 1\n[exclude]\nfailed_checks = 1"
    with benchmark.open(study) as client:
        ada = Person(client)
        check = next(each for each in ada.next(99)["items"] if "pick" in each["question"])
    benchmark.edit("q" + check["choices"][0].split()[1], options=["w", "x", "y", "z"])
    with benchmark.open(study) as ada.client:
        ada.answer(check, "ABCD"[check["choices"].index(check["question"].split("“")[1].split("”")[0])])
        assert len(questions(ada)) == 12 and not ada.client.site.store.snapshot().excluded


@pytest.mark.parametrize(
    ("before", "after", "is_change"),
    [
        (chart(), chart(compress_level=1), False),
        (chart(), chart(form="WEBP", lossless=True), False),
        (chart(), chart(form="JPEG", quality=75), False),
        (chart(form="JPEG"), chart(), False),
        (chart(), chart(label="2015"), True),
        (chart(form="JPEG"), chart(form="JPEG", label="2015"), True),
        (chart(), chart(46, form="JPEG"), True),
    ],
    ids=["packed", "webp", "to jpeg", "from jpeg", "a digit", "a digit in a jpeg", "a bar, in another form"],
)
def test_a_replaced_image_is_a_change_and_another_form_of_it_is_not(benchmark, before, after, is_change):
    benchmark.draw(0, before)
    with benchmark.open() as client:
        Person(client).work()
        old_names = {each["image_url"] for each in Person(client).next(99)["items"]}
    benchmark.draw(0, after)
    with benchmark.open() as client:
        assert len(changes(client)) == (3 if is_change else 0)
        assert len(old_names - {each["image_url"] for each in Person(client).next(99)["items"]}) == 1
        Person(client).work()
    benchmark.draw(0, before)
    with benchmark.open() as client:
        assert summarise(client.site.store.snapshot()).human.answers == (21 if is_change else 24)


def test_a_start_reads_no_image_that_is_untouched(benchmark, monkeypatch):
    with benchmark.open() as client:
        Person(client).work()
    read, real = [], StoredImage.read
    monkeypatch.setattr(StoredImage, "read", lambda image: read.append(image.name) or real(image))
    os.utime(benchmark.file.parent / "image-2.png", (1, 1))
    with benchmark.open() as client:
        assert changes(client) == []
    assert set(read) == {'the image "image-2.png"'}


def test_a_file_in_which_most_items_differ_is_refused_by_name(benchmark):
    with benchmark.open(WHOLE) as client:
        Person(client).work(1)
    for n in range(7):
        benchmark.edit(f"q{n}", question=f"Another question {n}?")
    with pytest.raises(SeeduiError, match=r"7 of the 12 items .* such as q\d"), benchmark.open(WHOLE):
        pass


def test_instructions_and_consent_can_be_reworded_and_the_record_knows_who_saw_which(benchmark, tmp_path):
    def study(text):
        return f'answers_per_item = 3\nconsent = "I agree."\ninstructions = "{text}"'

    with benchmark.open(study("Pik one.")) as client:
        Person(client, consent=True).work()
        read_before = client.get("/api/v1/study").json()["wording"]
    with benchmark.open(study("Pick one.")) as client:
        Person(client, consent=True, wording=read_before).work()
        Person(client, consent=True).work()
        report = summarise(client.site.store.snapshot())
        export(client.site.store, tmp_path / "release")
    assert [(each.instructions, each.annotators) for each in report.wordings] == [
        ("Pik one.", 2),
        ("Pick one.", 1),
    ]
    assert "reworded the instructions during the study" in methods.prose(report)
    with Store(tmp_path / "lab", load_items(benchmark.file)) as lab:
        import_results(lab, tmp_path / "release")
        assert summarise(lab.snapshot()).wordings == report.wordings
    with pytest.raises(SeeduiError, match="consent can't change"), benchmark.open("answers_per_item = 3"):
        pass


def test_a_change_of_a_studys_scorer_is_announced(benchmark):
    benchmark.edit("q0", options=None, answer="12")
    with benchmark.open(WHOLE) as client:
        Person(client)
    with opened_site(benchmark.state, WHOLE, load_items(benchmark.file, scorer="relaxed")) as client:
        notes = summarise(client.site.store.snapshot()).dataset.notes
    assert notes[-1] == "The scorer of 1 item is relaxed. It was number when the study first asked them."


def test_sheets_from_before_an_edit_are_left_out_until_it_is_kept(benchmark, tmp_path):
    benchmark.edit("q0", options=[], answer="Japan")
    with benchmark.open() as client:
        store = client.site.store
        add_answers(store, "m", {"q0": "Nippon"}, "model")
        add_answers(store, "n", {"q0": None}, "model", status="unparsed")
        tags.tag(store, "id-n", store.dataset[0], "format")
        rulings.rule(store, store.dataset[0], ["Japan"], author="")
        figures = Figures(store.snapshot())
    grades = grade_sheet.grades_csv(ungraded_answers(figures.answers)).replace(b"Nippon,", b"Nippon,right")
    (tmp_path / "grades.csv").write_bytes(grades)
    (tmp_path / "tags.csv").write_bytes(tags.tags_csv(figures))
    (tmp_path / "errata.csv").write_bytes(errata.errata_csv(figures.snapshot))
    benchmark.edit("q0", question="Question 0, with no typo?")
    with benchmark.open() as client:
        store = client.site.store
        assert grade_sheet.read_grades(tmp_path / "grades.csv", Figures(store.snapshot())).unknown == [2]
        assert tags.import_tags(store, tmp_path / "tags.csv").left_out
        versions.keep(store, ["q0"])
        assert (
            len(grade_sheet.read_grades(tmp_path / "grades.csv", Figures(store.snapshot())).grades),
            tags.import_tags(store, tmp_path / "tags.csv").unchanged,
            errata.import_errata(store, tmp_path / "errata.csv").unchanged,
        ) == (1, 1, 1)


SEVERAL = {f"q{n}": {"answer": "A, B"} for n in (1, 2)}
YES, TYPED = ({"options": [], "answer": key} for key in ("Yes", "Japan"))


@pytest.mark.parametrize(
    ("before", "edits", "said", "way_out"),
    [
        ({}, SEVERAL, "one choice to select-all.*a third.*write choice in", {"scorer": "choice"}),
        (SEVERAL, {"q1": {"answer": "A"}}, "select-all to one choice.*write set in", {"scorer": "set"}),
        ({}, {"q0": {"answer": "A, B"}}, "key now names several.*old key back", {"answer": "A"}),
        ({"q0": YES}, {"q1": TYPED}, "one choice to typed.*yes or no.*choices", {"options": ["Yes", "No"]}),
        ({"q0": YES, "q1": TYPED}, {"q1": YES}, "typed to one choice.*write graded in", {"scorer": "graded"}),
    ],
)
def test_a_change_of_answer_type_is_told_with_a_way_out_that_works(tmp_path, before, edits, said, way_out):
    benchmark = Benchmark(tmp_path, 6)
    for n in range(6):
        benchmark.edit(f"q{n}", subset="one", **before.get(f"q{n}", {}))
    with benchmark.open() as client:
        add_answers(client.site.store, "Ada", {"q0": "A"})
    for question_id, fields in edits.items():
        benchmark.edit(question_id, **fields)
    with benchmark.open() as client:
        assert re.search(said, " ".join(version_changes(client.site.store.snapshot())[0].lines), re.S)
        with pytest.raises(SeeduiError, match=said):
            versions.keep(client.site.store, ["q0"])
    benchmark.edit("q0", **way_out)
    with benchmark.open() as client:
        assert changes(client) == [] and summarise(client.site.store.snapshot()).human.answers == 1


def test_by_the_original_keys_a_dropped_item_is_in_the_sample_beside_its_spare(tmp_path):
    with Benchmark(tmp_path, 24).open("items = 6\nanswers_per_item = 1") as client:
        fill(client)
        rulings.drop(client.site.store, [client.site.study.sample[0].question_id])
        fill(client)
        report = summarise(replace(client.site.store.snapshot(), original_keys=True))
    assert (report.human.items, report.filling.items, report.filling.planned) == (7, 7, 7)
