import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from seedui.analysis.summary import summarise
from seedui.errors import SeeduiError
from seedui.items import Credit, open_dataset
from seedui.report.document import Table
from seedui.report.formats import Format, render, render_main_table
from seedui.report.sections import document
from seedui.report.sections.main_table import main_table
from seedui.report.sections.opening import findings
from seedui.store import Store
from tests.report.grouped import grouped_study
from tests.report.studies import answer
from tests.support import ROOT, make_dataset, outside_data, run_seedui


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """People answer the first 100 of 120 items, and one of them only the first 20."""
    dataset = replace(make_dataset(120), credit=Credit("textrich.csv"))
    items = dataset.items
    with Store(tmp_path_factory.mktemp("main"), dataset) as store:
        for n in range(8):
            answer(store, f"p{n}", items[: 100 if n else 20], 0.7)
        answer(store, "half", items[:50], 1, kind="model")
        answer(store, "half", items[50:], 0, kind="model")
        answer(store, "strong", items[:90], 1, kind="model")
        answer(store, "short", items[:89], 1, kind="model")
        answer(store, "weak", items, 0.1, kind="model")
        return summarise(store.snapshot())


def test_the_rows_are_chance_people_and_then_the_models_that_answered_enough(report):
    table = main_table(report)
    assert [row.name for row in table.rows] == ["Chance", "People", "strong", "half", "weak"]
    assert (table.subsets, table.left_out) == (["chart", "map", "web"], ["short"])
    assert "Left out for answering under 90% of the items: short (89 items)." in table.notes
    assert "Of the 100 items, strong answered 90." in table.notes
    assert (table.rows[2].overall.differs, table.rows[4].overall.differs) == ("above", "below")


def test_a_model_has_one_score_on_the_first_page_and_its_other_is_labelled(report):
    # Each subset's items in the dataset, and people's answers to those that it got right and to all.
    subsets = (
        (42, 8 * 8 + 10 * 7, 8 * 8 + 26 * 7),
        (39, 6 * 8 + 11 * 7, 6 * 8 + 27 * 7),
        (39, 6 * 8 + 9 * 7, 6 * 8 + 27 * 7),
    )
    on_theirs = sum(items / 120 * right / answers for items, right, answers in subsets)
    assert main_table(report).rows[3].overall.accuracy == pytest.approx(on_theirs)
    whole = document(report)
    assert whole.title == "Human baseline for textrich"
    assert whole.first_page[0].blocks[0].is_main
    marks = {mark.label: mark.figure for mark in whole.plots[0].drawing.panels[0].marks}
    assert marks["half"] == f"{on_theirs:.1%}" and "short" not in marks
    tables = [each for section in whole.sections for each in section.blocks if isinstance(each, Table)]
    (alone,) = (table for table in tables if "Unparsed" in table.header)
    assert alone.header[1] == "On all its items"
    assert ["half", f"{50 / 120:.1%}"] in [row.cells[:2] for row in alone.rows]
    (by_subset,) = (table for table in tables if table.label == "breakdown-all-items")
    assert "on all its items" in by_subset.caption and by_subset.header[1] == "chart"
    chart = {row.cells[0]: row.cells[1] for row in by_subset.rows}
    assert (chart["half"], chart["short"]) == (f"{100 * 18 / 42:.1f}", "100.0")


def test_the_findings_say_who_is_ahead_by_how_much_and_how_sure(report):
    people, best, rest = findings(report, main_table(report))
    gap = next(model.vs_human for model in report.models if model.name == "strong")
    assert people.startswith(f"People scored {report.human.accuracy:.1%} (95% interval ")
    assert best == (
        f"The highest-scoring model, strong, scored 100.0% on the 90 of those items that it answered, "
        f"{-100 * gap.gap:.1f} points above people (95% interval {-100 * gap.high:.1f} to "
        f"{-100 * gap.low:.1f}; p < 0.001), so the model is ahead."
    )
    assert rest.startswith("Of the 3 models set against people, 1 is clearly above")
    behind = findings(report, main_table(report, ["weak"]))[1]
    assert "points below people" in behind and "−" not in behind and behind.endswith("so people are ahead.")


def test_two_annotators_settle_nothing(store):
    for name, skill in (("a", 0.9), ("b", 0.4)):
        answer(store, name, store.dataset, skill)
    answer(store, "m", store.dataset, 0.8, kind="model")
    report = summarise(store.snapshot())
    assert "too few annotators to tell" in findings(report, main_table(report))[1]
    assert not any(cell.differs for cell in main_table(report).of("model")[0].cells)


def test_picking_models_orders_the_rows_and_changes_no_figure(report):
    every = {row.name: row for row in main_table(report).rows}
    assert main_table(report, ["weak", "strong"]).of("model") == [every["weak"], every["strong"]]
    with pytest.raises(SeeduiError, match=r'no model is called "stronk".*strong'):
        main_table(report, ["stronk"])


@pytest.mark.parametrize("form", Format)
def test_every_format_gives_the_table_alone_and_first(report, form):
    alone, whole = render_main_table(report, form), render(report, form)
    assert "strong" in alone and "Methods" not in alone
    assert whole.index("Chance") < whole.index("People scored") < whole.index("counted answers to")


def test_each_cohort_and_arm_has_a_row(tmp_path):
    with Store(tmp_path, make_dataset(60)) as store:
        grouped_study(store)
        report = summarise(store.snapshot())
    rows = {row.name.partition(", ")[2]: row.overall for row in main_table(report).rows[1:6]}
    assert list(rows) == ["usual", "usual, expert", "usual, crowd", "none", "hinted"]
    assert rows["usual, expert"].accuracy == report.cohorts["expert"].human.accuracy
    assert rows["none"].accuracy == report.arms["none"].human.accuracy


def test_with_no_people_models_are_set_against_each_other(store):
    with pytest.raises(SeeduiError, match="no row yet"):
        render_main_table(summarise(store.snapshot()), Format.TEXT)
    answer(store, "good", store.dataset, 0.9, kind="model")
    answer(store, "poor", store.dataset, 0.3, kind="model")
    answer(store, "begun", ["q0"], kind="model")
    report = summarise(store.snapshot())
    table = main_table(report)
    assert ([row.name for row in table.of("model")], table.left_out) == (["good", "poor"], ["begun"])
    assert "points above poor" in findings(report, table)[2]


def test_the_command_gives_the_table_for_the_named_model(tmp_path):
    with Store(tmp_path, open_dataset("sample")) as store:
        for name in "mn":
            answer(store, name, store.dataset, kind="model")
    flags = "--table", "main", "--model", "n", "--format", "json", "--data", "sample", "--state", tmp_path
    assert [row["name"] for row in json.loads(run_seedui("report", *flags).stdout)["rows"]] == ["Chance", "n"]


def rebuild(folder, readme):
    command = [sys.executable, ROOT / "scripts/docs/write_main_table.py", folder, "--readme", readme]
    return subprocess.run(command, capture_output=True, text=True)


def row_of(text, name):
    line = next(line for line in text.splitlines() if line.startswith(f"| {name} |"))
    return [cell.split()[0] for cell in line.split("|")[2:-1]]


def test_the_readme_has_the_five_published_accuracies_of_real_people(tmp_path):
    folder, readme = outside_data("people", "five-tests"), tmp_path / "README.md"
    shutil.copy(ROOT / "README.md", readme)
    assert rebuild(folder, readme).returncode == 0
    text = readme.read_text(encoding="utf-8")
    assert text == (ROOT / "README.md").read_text(encoding="utf-8")
    with (folder / "published.csv").open() as file:
        published = sorted((row["category"], float(row["mean"])) for row in csv.DictReader(file))
    assert row_of(text, "People")[:5] == [f"{100 * mean:.1f}" for _, mean in published]


def test_the_script_replaces_only_what_is_between_the_markers(tmp_path):
    shutil.copy(ROOT / "assets/screenshot.png", tmp_path / "a.png")
    files = {
        "questions.csv": "question_id,question,A,B,answer,image,subset\n"
        "1,Q?,y,n,A,a.png,s\n2,R?,y,n,A,a.png,t",
        "responses.csv": "responder,question_id,choice\np,1,A\np,2,A\nq,1,B\nq,2,A",
        "published.csv": "category,mean,ci_upper,ci_lower\ns,0.4,0.6,0.2\nt,0.9,0.95,0.8",
        "README.md": "Above\n<!-- main table: start -->\nStale\n<!-- main table: end -->\nBelow\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert rebuild(tmp_path, tmp_path / "README.md").returncode == 0
    text = (tmp_path / "README.md").read_text(encoding="utf-8")
    assert text.startswith("Above\n") and text.endswith("-->\nBelow\n")
    assert "Stale" not in text and "Chance" not in text
    assert (row_of(text, "People"), row_of(text, "As published")) == (
        ["50.0", "100.0", "75.0"],
        ["40.0", "90.0", "–"],
    )
    assert "has no place for the table" in rebuild(tmp_path, tmp_path / "published.csv").stderr
