"""Overall weighs each subset by its share of the items."""

import json

import pytest

from seedui.analysis.figures import Figures
from seedui.analysis.summary import summarise
from seedui.report import results_page
from seedui.report.formats import Format, render, render_main_table
from seedui.report.release import export
from seedui.report.sections.main_table import as_block, main_table
from seedui.report.study_page import study_figures
from seedui.results import import_results
from seedui.review.rulings import rule
from seedui.store import Store
from tests.report.studies import STUDY, answer, begin, exclude
from tests.support import make_dataset


@pytest.fixture
def store(tmp_path):
    """Three subsets of 60 items."""
    with Store(tmp_path / "state", make_dataset(180)) as opened:
        yield opened


def lopsided(store, name, sizes=(60, 10, 10), skills=(1, 0, 0), items=None, **fields):
    for subset, size, skill in zip(("chart", "map", "web"), sizes, skills, strict=True):
        own = [item for item in items or store.dataset if item.subset == subset]
        who = answer(store, name, own[:size], skill, **fields)
    return who


def shown(report):
    table = as_block(report, main_table(report))
    return table.header[-1], {row.cells[0]: row.cells[-1] for row in table.rows}


def test_people_and_models_are_weighed_alike_in_every_figure(store):
    for name in "abc":
        lopsided(store, name)
    exclude(store, lopsided(store, "d"))
    lopsided(store, "m", skills=(0, 1, 1), kind="model")
    lopsided(store, "n", kind="model")
    figures = Figures(store.snapshot())
    report, third = figures.report, pytest.approx(1 / 3)
    others = report.narrowing[-1], report.agreement.majority_vote, report.exclusions.human_without
    assert [each.accuracy for each in (report.human, *others)] == [third] * 4
    assert report.human.low < 1 / 3 < report.human.high < 0.75
    assert [(each.name, each.accuracy) for each in report.models] == [
        ("m", pytest.approx(2 / 3)),
        ("n", third),
    ]
    gap = report.models[0].vs_human
    assert (gap.human_accuracy, -gap.gap, report.model_pairs[0].gap) == (third,) * 3
    name, cells = shown(report)
    assert (name, cells["People"], cells["m"]) == ("Overall", "33.3", "66.7")
    assert "33.3%" in study_figures(figures, []).baseline
    assert "66.7%" in figures.model_scores()["id-m"].sentences[0]


def test_until_each_subset_has_enough_the_plain_mean_is_not_called_overall(store):
    lopsided(store, "a", (60, 10, 9))
    figures = Figures(store.snapshot())
    report = figures.report
    assert (shown(report)[0], report.human.accuracy) == ("Plain mean", 60 / 79)
    assert "plain mean" in study_figures(figures, []).baseline
    page = results_page.draw(figures, results_page.ResultsViewer(True, None, ()), "subset", None, None)
    for text in (page.table, *(render(report, form) for form in (Format.TEXT, Format.LATEX))):
        assert "Plain mean" in text and text.count("Overall") == 1, "Only the note says when Overall comes."
    lopsided(store, "b", (0, 0, 1))
    assert shown(summarise(store.snapshot()))[0] == "Overall"


def test_a_small_subset_has_enough_with_all_its_items(tmp_path):
    with Store(tmp_path, make_dataset(9)) as store:
        lopsided(store, "a", (3, 3, 3))
        lopsided(store, "b", (3, 0, 0))
        assert shown(summarise(store.snapshot()))[1]["People"] == "33.3"


def test_a_row_that_lacks_a_subset_is_named_a_plain_mean(store):
    lopsided(store, "a", details={"cohort": "crowd"})
    lopsided(store, "b", (5, 0, 0), details={"cohort": "expert"})
    name, cells = shown(summarise(store.snapshot()))
    assert (name, cells["People, crowd"], cells["People, expert (plain mean)"]) == (
        "Overall",
        "33.3",
        "100.0",
    )


def test_the_gap_between_cohorts_is_weighed_too(store):
    for name in "ab":
        lopsided(store, name, details={"cohort": "x"})
        lopsided(store, name * 2, skills=(0, 0, 0), details={"cohort": "y"})
    assert summarise(store.snapshot()).cohort_gaps[0].gap == pytest.approx(1 / 3)


def test_a_dropped_item_takes_its_weight_with_it(store):
    lopsided(store, "a")
    rule(store, store.dataset[0], "", author="Jo", reason="broken")
    assert summarise(store.snapshot()).human.accuracy == pytest.approx(59 / 179)


def test_a_study_weighs_by_its_sample_and_says_how_full_it_is_and_so_does_its_release(store, tmp_path):
    begin(store, items=40, answers_per_item=2)
    sample = [store.dataset.by_fingerprint[each] for each in store.snapshot().study.sample]
    lopsided(store, "a", items=sample, study=STUDY)
    lopsided(store, "m", (60, 60, 60), kind="model")
    report = summarise(store.snapshot())
    assert [report.human.accuracy, report.models[0].vs_human.model.accuracy] == pytest.approx([14 / 40] * 2)
    assert report.models[0].accuracy == 1 / 3, "On all its items, the dataset's shares hold."
    assert "The study is 42% full: 34 of its 80 planned answers count." in main_table(report).notes
    export(store, tmp_path / "release")
    with Store(tmp_path / "copy", store.dataset) as copy:
        import_results(copy, tmp_path / "release")
        tables = [render_main_table(summarise(each.snapshot()), Format.JSON) for each in (store, copy)]
    assert json.loads(tables[0]) == json.loads(tables[1])
