import json
import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from markupsafe import escape

from seedui import wording
from seedui.analysis.figures import Figures
from seedui.analysis.summary import summarise
from seedui.cli.main import build
from seedui.items import open_dataset
from seedui.report import results_page
from seedui.report.document import Table
from seedui.report.formats import Format, render
from seedui.review.rulings import rule
from seedui.store import Store
from tests.report.studies import MODELS, PEOPLE, answer, exclude, whole_study
from tests.support import make_dataset, run_seedui

OWNER = results_page.ResultsViewer(owner=True, person=None, answered=())


def page(snapshot, viewer=OWNER, column="subtype"):
    figures = Figures(snapshot)
    drawn = results_page.draw(figures, viewer, column, None, None)
    folds = "".join(f"{title}{blocks}" for title, blocks in (*drawn.breakdown, *drawn.details))
    return f"{drawn.title}{drawn.verdict}{drawn.plot}{drawn.table}{folds}"


def everything(store):
    report = summarise(store.snapshot())
    return {form: render(report, form) for form in Format} | {"page": page(store.snapshot())}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("study"), make_dataset(120)) as store:
        whole_study(store)
        rule(store, store.dataset[0], "B", author="Jo")
        yield store


@pytest.fixture(scope="module")
def outputs(study):
    return everything(study)


def test_every_format_and_the_page_give_the_same_headline_and_corrected_score(outputs):
    figures = json.loads(outputs["json"])
    for text in (text for form, text in outputs.items() if form != "json"):
        words = " ".join(text.replace("\\", "").split())
        score = figures["human"]
        assert wording.percent(score["accuracy"]) in words and wording.percent(score["original"]) in words
        assert wording.span(score["low"], score["high"]) in words
        assert "Human baseline" in words and "favours those who disputed them" in words


def test_json_has_the_promised_fields(outputs):
    figures = json.loads(outputs["json"])
    for part in (figures, figures["subsets"]["chart"], figures["by"]["level"]["L1"]):
        assert part["human"].keys() >= {"accuracy", "low", "high", "answers", "annotators", "items"}
        assert part["models"][0].keys() >= {"name", "accuracy", "low", "high", "items", "errors"}
        assert part["models"][0]["vs_human"].keys() >= {"gap", "low", "high", "p_value"}
    assert 0 < figures["agreement"]["alpha"] < 1


def test_the_methods_come_from_the_study(outputs):
    figures = json.loads(outputs["json"])
    for fact in ("12 annotators", "Prolific", "arts 4; science 8", "failing 2 attention checks", "1 by rule"):
        assert fact in figures["methods"]
    assert "What they were paid." in figures["still_to_supply"]


def test_a_report_names_nobody_and_holds_no_secret(outputs, study):
    for form in Format:
        assert not re.search(
            "Person-|Guesser|Smallville|C0DE|example.org|10.1.2.3|5f00pid|told Jo", outputs[form]
        )
    report = summarise(study.snapshot(), names=True)
    assert PEOPLE[0] in render(report, Format.TEXT)
    assert report.study.access == "prolific" and not re.search("C0DE|example.org", repr(report.study))


def test_names_stay_text_in_html_and_markdown(outputs):
    from_markdown = MarkdownIt("commonmark").enable("table").render(outputs["markdown"])
    for text in (outputs["html"], outputs["page"], from_markdown):
        assert "<b>small" not in text
        assert all(f">{escape(name)}</" in text for name in MODELS)


def test_the_html_file_needs_no_other(outputs):
    assert not re.search(r"<script|<link|src=|href=|url\(|@import", outputs["html"])
    plots = re.findall('data-plot="(.*?)"', outputs["html"])
    assert plots == ["accuracy", "by-subset", "gap-by-subtype-1", "narrowing", "pace"]


def test_simulated_answers_are_never_called_a_human_baseline(tmp_path):
    with Store(tmp_path, make_dataset(48)) as store:
        whole_study(store, simulated=True)
        for text in everything(store).values():
            assert "These answers are simulated" in text and "human baseline" not in text.lower()


def crowd(store, skill):
    for name in "abc":
        answer(store, name, store.dataset, skill)
    answer(store, "m", store.dataset, skill, kind="model")
    answer(store, "n", store.dataset, skill, kind="model")


def apart(store):
    answer(store, "a", ["q0", "q4"])
    answer(store, "m", ["q8"], kind="model")
    answer(store, "n", ["q9"], kind="model")


def all_dropped(store):
    crowd(store, 0.5)
    for item in store.dataset:
        rule(store, item, "", author="Jo")


THIN = {
    "No answer by a person counts yet": lambda store: None,
    "too few for an interval": lambda store: answer(store, "a", ["q0"]),
    "One annotator gives no interval": lambda store: answer(store, "a", store.dataset, 0.5),
    "Every answer was right": lambda store: crowd(store, 1),
    "Every answer was wrong": lambda store: crowd(store, 0),
    "has no interval and no test": lambda store: crowd(store, 1),
    "no items in common": apart,
    "No two models have an item in common": apart,
    "1 by excluded people": lambda store: exclude(store, answer(store, "a", ["q0"])),
    "failed call": lambda store: answer(store, "m", ["q0"], kind="model", status="error"),
    "12 dropped": all_dropped,
}


@pytest.mark.parametrize("statement", THIN)
def test_thin_data_gets_a_plain_statement(store, statement):
    THIN[statement](store)
    outputs = everything(store)
    json.loads(outputs.pop("json"), parse_constant=pytest.fail)
    for text in outputs.values():
        assert statement in " ".join(text.split())
        assert not re.search(r"\b(nan|NaN|inf)\b|None(?! had)|100\.0 to 100\.0|\b0\.0 to 0\.0", text)


def test_a_visitor_sees_their_own_row_and_no_other_name(study):
    snapshot = study.snapshot()
    me = snapshot.responders["id-Person-C"]
    seen = page(snapshot, results_page.ResultsViewer(owner=False, person=me, answered=()))
    assert set(re.findall(r"Person-\w|Guesser|Bystander", seen)) == {"Person-C"}
    assert 'data-plot="pace"' not in seen and "Position bias" not in seen
    whole = page(snapshot)
    assert all(each in whole for each in (*PEOPLE, 'data-plot="pace"', "Position bias"))


def test_the_latest_responses_hide_what_the_viewer_has_not_answered(store):
    answer(store, "bob", ["q0", "q1"])
    viewer = results_page.ResultsViewer(owner=False, person=None, answered={store.dataset[0].fingerprint})
    (table,) = results_page.latest_responses(Figures(store.snapshot()), viewer)
    assert isinstance(table, Table)
    assert [row.cells[:5] for row in table.rows] == [
        ["Someone", "q1", "hidden", "hidden", "hidden"],
        ["Someone", "q0", "A", "A", "✓ right"],
    ]


def test_a_visitor_cannot_read_a_column_of_explanations(store):
    for item in store.dataset:
        item.metadata["why"] = f"because {item.question_id} is {item.key}"
    answer(store, "m", store.dataset, kind="model")
    assert "because q0" in page(store.snapshot(), column="why")
    assert "because" not in page(store.snapshot(), results_page.ResultsViewer(False, None, ()), "why")


def test_rounding_never_shows_all_or_none():
    assert [wording.percent(each) for each in (0, 0.0001, 0.9999, 1)] == ["0.0%", "<0.1%", ">99.9%", "100.0%"]


def test_the_commands_report_and_export_a_state_folder(tmp_path):
    with Store(tmp_path / "state", open_dataset("sample")) as store:
        answer(store, "ann", store.dataset.items[:5])
    place = ("--data", "sample", "--state", tmp_path / "state")
    assert json.loads(run_seedui("report", "--format", "json", *place).stdout)["human"]["answers"] == 5
    assert "Exported 5 responses" in run_seedui("export", tmp_path / "out", *place).stdout
    refused = run_seedui("report", "--by", "colour", *place)
    assert refused.returncode == 2 and 'no column "colour"' in refused.stderr and not refused.stdout


def test_a_fallback_to_the_sample_is_announced_in_the_report_and_as_a_warning(tmp_path, monkeypatch, capsys):
    def stand_in(source, options, *, fall_back, policy):
        assert fall_back
        return replace(make_dataset(), fallback_reason="no network")

    warnings = []
    monkeypatch.setattr("seedui.location.open_dataset", stand_in)
    monkeypatch.setattr("seedui.workspace.log.warning", warnings.append)
    build("report")(["report", "--state", str(tmp_path)], standalone_mode=False)
    assert "These results are for the bundled sample" in capsys.readouterr().out
    assert "not to the benchmark" in warnings[0]
