import csv
import random
import re
from collections import Counter
from statistics import median

import pytest

from seedui.analysis.summary import summarise
from seedui.models.prompts import PROMPTS
from seedui.report.formats import Format, render
from seedui.report.release import export
from seedui.report.sections import methods
from seedui.report.sections.main_table import main_table
from seedui.results import import_results
from seedui.store import Store, edits
from seedui.store.events import AboutEvent
from tests.report.studies import START, STUDY, answer, begin, exclude, whole_study
from tests.support import download_csv, make_dataset


def imported(store, tmp_path, *rows):
    (tmp_path / "people.csv").write_text("\n".join(["responder,question_id,choice,answered_at", *rows]))
    import_results(store, tmp_path / "people.csv")
    return summarise(store.snapshot())


def test_the_day_of_an_import_is_not_given_as_the_day_people_answered(store, tmp_path):
    report = imported(store, tmp_path, "ann,q0,A,", "bo,q0,B,")
    assert report.dates is None and "12 items of Made-up items. Nobody" in methods.prose(report)
    assert "The date of 2 imported answers." in methods.still_to_supply(report)
    report = imported(store, tmp_path, "cy,q0,A,2024-03-01", "cy,q1,A,2024-03-01")
    assert ", on 2024-03-01 (but for 2 with no date)." in methods.prose(report)


def test_nor_is_that_of_an_import_by_the_first_release(store):
    for name in ("ann", "bo"):
        answer(store, name, ["q0"], at=START + 0.123456, details={"imported": True})
    assert summarise(store.snapshot()).dates is None


@pytest.mark.parametrize(
    ("widths", "small"),
    [
        ([(420, 1920), (420, 1440)], 0),
        ([(420, 1920), (340, 390)], 1),
        # From before the screen's width was kept.
        ([(420, None), (420, None)], 0),
        ([(800, None), (340, None), (0, None)], 1),
    ],
)
def test_a_small_image_is_not_a_small_screen(store, widths, small):
    for n, (shown, screen) in enumerate(widths):
        answer(store, f"p{n}", ["q0"], shown_width=shown, screen_width=screen)
    report = summarise(store.snapshot())
    assert (report.conditions.small_screen.answers if report.conditions.small_screen else 0) == small
    assert ("1 answer came from a small screen" in methods.prose(report)) == bool(small)


def test_the_methods_give_the_models_order_of_choices_prompt_and_settings_in_words(store):
    begin(store, shuffle_choices=True)
    answer(store, "ann", store.dataset, study=STUDY)
    settings = {"temperature": 0.0, "max_tokens": None, "image": True, "extra_body": {"a": {"b": False}}}
    answer(store, "m", store.dataset, kind="model", details={"prompt": "lmms-eval", "settings": settings})
    answer(store, "outside", store.dataset, kind="model")
    text = " ".join(render(summarise(store.snapshot()), Format.TEXT).split())
    assert "m saw the choices in one order, the dataset's, unlike people." in text
    assert "outside answered each item once, in an order of choices that is not on record." in text
    assert "m: lmms-eval's prompt; temperature 0; no token cap; with images; a.b false." in text
    assert " ".join(PROMPTS["lmms-eval"].template.split()) in text


ARMS = [{"name": "plain"}, {"name": "timed", "time_limit": 5.0}]


def annotator(store, name, arm="", skill=1, **details):
    return answer(store, name, store.dataset, skill, study=STUDY, details={"arm": arm, **details})


def here_and_in_a_copy(store, tmp_path):
    export(store, tmp_path / "release")
    with Store(tmp_path / "copy", store.dataset) as copy:
        import_results(copy, tmp_path / "release")
        return [methods.prose(summarise(each.snapshot())) for each in (store, copy)]


def test_an_exclusion_in_the_second_arm_is_stated(store, tmp_path):
    begin(store, arms=ARMS)
    annotator(store, "ann", "plain")
    exclude(store, annotator(store, "bo", "timed"))
    for text in here_and_in_a_copy(store, tmp_path):
        assert "1 annotator was excluded" in text and "Nobody" not in text


def test_an_overruled_rule_is_stated_with_the_figure_that_the_rule_gives(store, tmp_path):
    begin(store, exclude={"median_seconds_below": 2.0})
    annotator(store, "ann")
    exclude(store, who := annotator(store, "bo", skill=0), by="rule")
    exclude(store, who, excluded=False)
    for text in here_and_in_a_copy(store, tmp_path):
        assert "overruled the rules to keep 1 annotator" in text and "accuracy is 100.0%" in text
        assert "Nobody was excluded" not in text


def test_each_way_of_joining_is_counted_in_every_arm(store, tmp_path):
    begin(store, arms=ARMS)
    annotator(store, "ann", "plain")
    annotator(store, "bo", "plain")
    annotator(store, "cy", "timed", invite="code")
    for text in here_and_in_a_copy(store, tmp_path):
        assert "2 joined through an open link and 1 joined through a personal invitation" in text
    caption = main_table(summarise(store.snapshot())).caption
    assert "by 3 annotators: 2 in the arm “plain” and 1 in the arm “timed”." in caption


def test_a_pseudonym_outlasts_imports_removals_and_withdrawals(store, tmp_path):
    def pseudonyms():
        return {each.responder_id: each.name for each in summarise(store.snapshot()).annotators}

    for name in ("ann", "bo", "cy"):
        answer(store, name, ["q0"])
    given = pseudonyms()
    imported(store, tmp_path, "di,q0,A,2001-01-01")
    answer(store, "ed", ["q0"])
    assert given.items() < (given := pseudonyms()).items()
    edits.remove(store, "people.csv")
    for gone in ("id-ann", "id-cy"):
        with store.write() as change:
            change.withdraw(gone)
    answer(store, "flo", ["q0"])
    assert pseudonyms() == {"id-bo": given["id-bo"], "id-ed": given["id-ed"], "id-flo": "Annotator 6"}
    export(store, tmp_path / "release")
    with Store(tmp_path / "copy", store.dataset) as copy:
        import_results(copy, tmp_path / "release")
        assert [each.name for each in summarise(copy.snapshot()).annotators] == list(pseudonyms().values())


def test_the_methods_are_short_paragraphs_under_headings(store, tmp_path):
    def headings():
        return [each.heading for each in methods.paragraphs(summarise(store.snapshot()))]

    begin(store)
    annotator(store, "ann")
    assert headings() == ["People", "Procedure", "Grading", "Statistics"]
    with Store(tmp_path / "whole", make_dataset(48)) as store:
        whole_study(store)
        assert headings() == ["People", "Procedure", "Quality control", "Grading", "Statistics"]
        report = summarise(store.snapshot())
    assert max(len(each.text.split()) for each in methods.paragraphs(report)) < 130
    for form, heading in (
        ("markdown", "**Grading.** A"),
        ("latex", "{Grading.} A"),
        ("html", "Grading.</b> A"),
    ):
        assert heading in render(report, Format(form))


ABOUT = {"ethics": "Board 7 approved\nthe study.", "pay": "$15 an hour", "recruitment": " "}


@pytest.mark.parametrize("in_study", [True, False])
def test_the_authors_facts_are_in_the_methods_and_in_a_copy_of_the_release(store, tmp_path, in_study):
    with store.write() as change:
        change.add_event(
            AboutEvent(facts={"pay": "Nothing"} if in_study else ABOUT | {"later": "A new fact"})
        )
    if in_study:
        begin(store, about=ABOUT)
        annotator(store, "ann")
    else:
        imported(store, tmp_path, "ann,q0,A,")
    for text in here_and_in_a_copy(store, tmp_path):
        assert " Pay: $15 an hour. Board 7 approved the study. " in text and "Recruitment" not in text
    missing = " ".join(methods.still_to_supply(summarise(store.snapshot())))
    assert "recruited" in missing and "paid" not in missing and "Ethical" not in missing


def test_simulated_people_were_not_paid(store):
    begin(store, about=ABOUT)
    annotator(store, "ann", simulated=True)
    assert "$15" not in methods.prose(summarise(store.snapshot()))


@pytest.mark.parametrize("seed", range(8))
def test_with_no_study_each_count_in_the_methods_equals_a_recount_from_the_csv(store, seed):
    draw = random.Random(seed)
    for n in range(draw.randint(2, 7)):
        items = draw.sample(store.dataset.items, draw.randint(1, 12))
        who = answer(store, f"p{n}", items, 0.7, feedback=draw.choice(["instant", "end"]))
        if n > 1 and draw.random() < 0.4:
            exclude(store, who)
    text = methods.prose(summarise(store.snapshot()))
    rows = list(csv.DictReader(download_csv(store).decode("utf-8-sig").splitlines()))
    counted = [row for row in rows if row["counted"] == "true"]
    each = Counter(row["responder_id"] for row in counted).values()
    items = len({row["question_id"] for row in counted})
    share = "all" if items == 12 else f"{items} of the"
    assert f"{len(each)} annotators gave {len(counted)} counted answers to {share} 12 items" in text
    spread = f"from {min(each)} to {max(each)} counted answers (median {median(each):g})"
    assert (spread if min(each) < max(each) else f"annotator gave {min(each)} counted") in text
    assert f"per item was {median(float(row['seconds']) for row in counted):.1f} s" in text
    assert ("not known to be a random sample" in text) == (items < 12)
    for pattern, recount in (
        (r"straight after (\d+)", sum(row["feedback"] == "instant" for row in counted)),
        (r"(\d+) annotators? w\w+ excluded", len({row["responder_id"] for row in rows}) - len(each)),
    ):
        assert re.findall(pattern, text) == ([str(recount)] if recount else [])
