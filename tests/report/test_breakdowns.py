import json
from dataclasses import replace
from statistics import fmean, median

import pytest

from seedui.analysis.answers import Answers
from seedui.analysis.figures import Figures
from seedui.analysis.summary import Average, summarise, summarise_answers
from seedui.errors import SeeduiError
from seedui.items import open_dataset
from seedui.report import results_page
from seedui.report.document import Table
from seedui.report.formats import Format, render, render_main_table
from seedui.report.sections import document
from seedui.report.sections.main_table import as_block, main_table
from seedui.stats.significance import holm
from seedui.store import Store
from tests.report.grouped import grouped_study
from tests.report.studies import answer
from tests.support import add_answers, dataset_of, make_dataset, run_seedui, typed_item

LEVELS = ("hard", "easy", "medium")
SKILLS = (["reading"], ["reading", "logic"], ["counting", "logic"], ["counting"])


def dataset(size=72):
    """One subset has two thirds of the items."""
    made = make_dataset(size)
    items = (
        replace(
            item,
            subset="small" if n // 3 % 3 == 0 else "large",
            subtype=f"kind {n // 3 % 12}",
            metadata={
                "difficulty": LEVELS[n % 3],
                "skills": json.dumps(SKILLS[n % 4]),
                "hint": f"Look closely at the {('left', 'right')[n % 2]} half of the picture first.",
            },
        )
        for n, item in enumerate(made)
    )
    return replace(made, items=tuple(items))


def fill(store):
    for n in range(6):
        answer(store, f"p{n}", store.dataset, 0.5 + n / 15)
    easy = [item for item in store.dataset if item.metadata["difficulty"] == "easy"]
    answer(store, "spiky", easy, 1, kind="model")
    answer(store, "spiky", [item for item in store.dataset if item not in easy], 0.1, kind="model")
    answer(store, "even", store.dataset, 0.48, kind="model")


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("breakdowns"), dataset()) as store:
        fill(store)
        return store.snapshot()


@pytest.fixture(scope="module")
def report(snapshot):
    return summarise(snapshot)


def recount(snapshot, names, keep=lambda item: True):
    items = snapshot.dataset.by_fingerprint
    rows = [each for each in snapshot.responses if each.responder_id.removeprefix("id-") in names]
    return fmean(each.choice == items[each.fingerprint].key for each in rows if keep(items[each.fingerprint]))


PEOPLE = [f"p{n}" for n in range(6)]


def test_a_columns_values_are_the_tables_columns_in_their_own_order(snapshot, report):
    table = main_table(report, column="Difficulty")
    assert table.subsets == ["easy", "medium", "hard"] and "by difficulty" in table.caption

    def is_hard(item):
        return item.metadata["difficulty"] == "hard"

    assert table.of("people")[0].subsets["hard"].accuracy == pytest.approx(recount(snapshot, PEOPLE, is_hard))
    each = [recount(snapshot, [name], is_hard) for name in PEOPLE]
    assert [row.subsets["hard"].accuracy for row in table.annotators] == pytest.approx(
        [min(each), median(each), max(each)]
    )
    assert [row.overall for row in table.rows] == [row.overall for row in main_table(report).rows]


def test_annotators_have_no_figure_where_they_answered_too_little(report, store):
    worst = main_table(report, column="subtype").annotators[0]
    assert worst.overall and not any(worst.subsets.values())
    for name in "ab":
        answer(store, name, store.dataset)
    answer(store, "c", store.dataset[:9])
    assert not main_table(summarise(store.snapshot())).annotators


def test_an_item_counts_under_each_skill_and_all_the_tests_are_adjusted_together(snapshot, report):
    parts = report.by["skills"]
    assert {name: part.items for name, part in parts.items()} == {"counting": 36, "logic": 36, "reading": 36}
    for name, part in parts.items():
        expected = recount(snapshot, PEOPLE, lambda item, name=name: name in item.metadata["skills"])
        assert part.human.accuracy == pytest.approx(expected)
    gaps = [model.vs_human for part in parts.values() for model in part.models]
    assert [gap.p_value for gap in gaps] == holm([gap.p_unadjusted for gap in gaps])
    assert all(bool(gap.lead) == (gap.p_value < 0.05) == ("higher" in gap.verdict) for gap in gaps)
    assert "counts under each" in render_main_table(report, Format.MARKDOWN, column="skills")


def test_breakdowns_are_grids_and_free_text_gets_none_unasked(snapshot, report):
    (section,) = (each for each in document(report).appendix if each.title == "Breakdowns")
    tables = {each.label: each for each in section.blocks if isinstance(each, Table)}
    assert list(tables) == ["breakdown-by-subtype", "breakdown-by-difficulty", "breakdown-by-skills"]
    names = ["Chance", "People", "spiky", "even", "Items", "Answers"]
    assert [row.cells[0] for row in tables["breakdown-by-difficulty"].rows] == names
    turned, flat = tables["breakdown-by-subtype"], as_block(report, main_table(report, column="subtype"))
    assert turned.header[1:] == names and turned.rows[10].cells[0] == flat.header[11] == "kind 10"
    spiky = next(row for row in flat.rows if row.cells[0] == "spiky")
    assert [row.with_intervals[3] for row in turned.rows] == spiky.with_intervals[1:-1]
    assert [3 in row.bold for row in turned.rows] == [n in spiky.bold for n in range(1, 13)]
    assert list(summarise(snapshot, by=["hint"]).by) == ["hint"]


def test_the_best_of_each_column_is_bold(report):
    table = main_table(report, column="difficulty")
    best = [[cell.is_best for cell in row.cells] for row in table.rows[1:]]
    assert best == [[False, True, True, True], [True, False, False, False], [False] * 4]
    for form, bold in (("markdown", "**100.0↑**"), ("latex", r"\textbf{100.0}"), ("html", "<b>100.0↑</b>")):
        text = render_main_table(report, Format(form), column="difficulty")
        assert bold in text and "Bold is the highest" in text
    assert "Bold" not in render_main_table(report, Format.TEXT)


def test_no_best_is_bold_while_ungraded_answers_could_overturn_it(tmp_path):
    items = [replace(typed_item("graded", "Lima", name=f"t{n}"), subset="ab"[n // 10]) for n in range(20)]
    with Store(tmp_path, dataset_of(*items)) as store:
        # By the rule people lead in both subsets. The model's ungraded answers could overturn that only in b.
        for name in "xyz":
            add_answers(store, name, {f"t{n}": "Lima" if n < 16 else "Quito" for n in range(20)})
        add_answers(
            store, "m", {f"t{n}": "Lima" if n % 10 < 2 else "Peru's capital" for n in range(20)}, "model"
        )
        figures = Figures(store.snapshot())
    rows = {row.cells[0]: row for row in as_block(figures.report, main_table(figures.report)).rows}
    assert (rows["People"].cells[1:], rows["People"].bold) == (["100.0", "≥ 60.0", "≥ 80.0"], [1])
    assert (rows["m"].cells[1:], rows["m"].bold) == (["≥ 20.0"] * 3, [])
    assert rows["Best annotator"].cells[1:] == ["100.0", "≥ 60.0", "≥ 80.0"]
    drawn = results_page.draw(figures, results_page.ResultsViewer(True, None, ()), "subset", None, None)
    assert "no clear lead" in drawn.verdict and "≥ 20.0%" in drawn.plot and "could overturn" in drawn.table


def test_the_first_page_keeps_a_notes_fact_and_names_no_flag(report):
    notes = (
        "The splits train, test are pooled. --where split=test opens one.",
        "Left out (--skip-bad): 1 row.",
    )
    page = str(document(replace(report, dataset=replace(report.dataset, notes=notes))).first_page)
    assert "are pooled." in page and "Left out: 1 row." in page and "--" not in page


def test_overall_can_be_the_mean_over_subsets(snapshot, report):
    averaged = summarise_answers(Answers(snapshot), average=Average.SUBSETS)
    table = main_table(averaged)
    for row in table.rows:
        assert row.overall.accuracy == pytest.approx(fmean(cell.accuracy for cell in row.subsets.values()))
    assert averaged.human.accuracy != pytest.approx(report.human.accuracy)
    text = " ".join(render(averaged, Format.TEXT).split())
    assert "Overall is the mean over subsets." in text and "official" not in text
    official = Answers(replace(snapshot, dataset=replace(snapshot.dataset, average_over="subset")))
    by_item = summarise_answers(official, average=Average.ITEMS)
    assert by_item.human == report.human
    assert "The official score is the mean over subsets." in " ".join(main_table(by_item).notes)


def test_cohorts_are_rows_under_a_column_of_items_and_can_be_the_columns(tmp_path):
    with Store(tmp_path, make_dataset(60)) as store:
        grouped_study(store)
        report = summarise(store.snapshot(), by=["level", "cohort"])
    by_level, by_cohort = (main_table(report, column=each) for each in ("level", "cohort"))
    assert [row.name for row in by_level.rows] == [row.name for row in main_table(report).rows]
    assert all(all(row.cells) for row in by_level.rows)
    assert not by_cohort.of("cohort") and by_cohort.subsets == list(report.cohorts)
    assert by_cohort.of("people")[0].subsets["expert"].accuracy == report.cohorts["expert"].human.accuracy


def test_chance_stays_for_the_subsets_that_have_one(tmp_path):
    made = make_dataset(3)
    typed = replace(typed_item("exact", "Paris"), subset="open")
    with Store(tmp_path, replace(made, items=(*made, typed))) as store:
        answer(store, "m", made, kind="model")
        report = summarise(store.snapshot())
    (chance,) = main_table(report).of("chance")
    assert (chance.subsets["chart"].accuracy, chance.overall) == (0.25, None)


def test_the_command_takes_a_column_and_an_average(tmp_path):
    with Store(tmp_path, sample := open_dataset("sample")) as store:
        answer(store, "m", [item for item in sample if item.subset == sample[0].subset], kind="model")
        answer(store, "m", [item for item in sample if item.subset != sample[0].subset], 0, kind="model")
    flags = "--table", "main", "--by", "subtype", "--format", "json", "--data", "sample", "--state", tmp_path
    table = json.loads(run_seedui("report", *flags, "--average", "subsets").stdout)
    assert set(table["subsets"]) == {item.subtype for item in sample}
    assert table["rows"][-1]["overall"]["accuracy"] == pytest.approx(1 / len(sample.subsets))
    assert "Overall is the mean over subsets." in table["notes"]
    assert "only one" in run_seedui("report", *flags, "--by", "subset").stderr


@pytest.mark.parametrize(
    ("skills", "verdict"),
    [
        ({"weak": 0.1}, "People are ahead of weak."),
        (dict.fromkeys("xyz", 0.1), "People are ahead of all 3 models."),
        ({"weak": 0.1, "strong": 1}, "People are behind strong."),
        ({"weak": 0.1, "even": 0.7}, "There is no clear lead between people and even."),
    ],
)
def test_results_open_on_who_is_ahead(tmp_path, skills, verdict):
    with Store(tmp_path, dataset()) as store:
        for name in PEOPLE:
            answer(store, name, store.dataset, 0.6)
        for name, skill in skills.items():
            answer(store, name, store.dataset, skill, kind="model")
        figures = Figures(store.snapshot())
    drawn = results_page.draw(figures, results_page.ResultsViewer(False, None, ()), "hint", None, None)
    assert drawn.verdict.strip().startswith(f'<p class="r-lead">{verdict}</p>')
    assert "Look closely" not in repr(drawn) and "Best annotator" in drawn.table
    assert results_page.offered_columns(figures, owner=False) == ["subset", "subtype", "difficulty", "skills"]


def test_a_table_by_a_subtype_that_the_items_lack_is_refused(report):
    with pytest.raises(SeeduiError, match="no subtype"):
        main_table(replace(report, subtypes={}), column="subtype")
