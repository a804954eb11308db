"""The flags that say how to read a dataset, and records that were made on misread items."""

import json
import shutil
from dataclasses import asdict

import pytest
from typer.testing import CliRunner

from seedui import load_responses
from seedui.cli.main import build
from seedui.errors import SeeduiError
from seedui.items import ReadOptions, load_items
from seedui.items.sources.download import _download_name
from seedui.location import Location
from seedui.workspace import Workspace
from tests.items.benchmarks import file_of
from tests.items.forms import save
from tests.server import Person
from tests.site import opened_site
from tests.support import ROOT, add_answers, read_log

MISREAD = ROOT / "tests/fixtures/misread"
QUESTIONS = MISREAD / "questions.csv"


def seedui(*arguments):
    result = CliRunner().invoke(build(arguments[0]), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def report(state, *flags):
    return json.loads(seedui("report", "--state", state, "--format", "json", *flags))


def test_the_state_folder_remembers_the_apps_flags_and_a_report_changes_none(tmp_path):
    data, state = save(tmp_path, {"c.parquet": file_of("chartqa.parquet")}), tmp_path / "state"
    flags = {"scorer": "anls", "where": ["type=human_test"], "column": ["subtype=type"], "skip_bad": True}
    Workspace.open(Location(str(data), state, **flags), "serve").close()
    first = report(state)
    assert (first["dataset"]["scorers"], list(first["subtypes"])) == ({"anls": 1}, ["human_test"])
    assert report(state, "--data", data) == first
    assert report(state, "--scorer", "exact")["dataset"]["scorers"] == {"exact": 1}
    assert report(state, "--where", "")["dataset"]["scorers"] == {"anls": 2}
    assert report(state, "--data", "sample")["dataset"]["items"] == 48
    assert load_responses(state, "sample").empty
    assert report(state) == first


def test_a_selection_narrows_one_run_or_import_and_removes_no_item(tmp_path):
    with Workspace.open(Location("sample", tmp_path, where=["subset=map"]), "add") as workspace:
        add_answers(workspace.store, "Ada", {workspace.dataset[0].question_id: "A"})
    Workspace.open(Location(None, tmp_path, where=["subset=web"], scorer="anls"), "add").close()
    assert "anls" not in (tmp_path / "dataset.json").read_text()
    assert report(tmp_path)["dataset"]["items"] == 48
    narrowed = report(tmp_path, "--where", "subset=web")
    assert (narrowed["changed_items"], narrowed["left_out"]["other_item"]) == ([], 1)


def test_a_flag_without_an_equals_sign_is_refused(tmp_path):
    with pytest.raises(SeeduiError, match="Write it as COLUMN=VALUE"):
        report(tmp_path, "--data", "sample", "--where", "map")


def test_inspect_says_what_it_understood(tmp_path):
    printed = seedui("inspect", "--data", save(tmp_path, {"m.parquet": file_of("mmmu.parquet")}))
    for line in ("3 items on 4 images", "Layout: MMMU", "choices from options", "With several images: 1"):
        assert line in printed
    assert "not the official one" in printed


def test_the_report_and_the_release_say_that_the_score_is_not_the_official(tmp_path):
    data, state = save(tmp_path, {"m.tsv": file_of("mme.tsv")}), tmp_path / "state"
    with Workspace.open(Location(str(data), state), "add") as workspace:
        store = workspace.store
        add_answers(store, "Ada", {"0": "B", "1": "A"})
    seedui("export", tmp_path / "release", "--state", state)
    card = (tmp_path / "release/README.md").read_text(encoding="utf-8")
    for text in (card, seedui("report", "--state", state)):
        assert "not the official score" in " ".join(text.split())


def assert_apart(found):
    assert (found["human"]["answers"], found["models"][0]["items"]) == (1, 1)
    assert [tuple(each.values()) for each in found["changed_items"]] == [
        ("1", "edited", 2),
        ("2", "edited", 2),
        ("4", "edited", 2),
        ("1000001", "removed", 2),
    ]


def test_answers_to_misread_items_stay_stored_and_are_counted_apart(tmp_path):
    state = shutil.copytree(MISREAD / "informal", tmp_path / "state")
    assert_apart(report(state, "--data", QUESTIONS))
    assert "question was: (not on record)" in seedui(
        "items", "changes", "--state", state, "--data", QUESTIONS
    )
    assert "Exported 10 responses" in seedui(
        "export", tmp_path / "out", "--state", state, "--data", QUESTIONS
    )


def test_a_log_of_answers_to_misread_items_still_imports(tmp_path):
    said = seedui("import", MISREAD / "informal/responses.csv", "--state", tmp_path, "--data", QUESTIONS)
    assert "Set apart: 8 answers" in said
    assert_apart(report(tmp_path))


def test_a_study_begun_on_misread_items_finishes_with_the_right_ones(tmp_path):
    state = shutil.copytree(MISREAD / "study", tmp_path / "state")
    with opened_site(state, 'title = "Waters"\nanswers_per_item = 1', load_items(QUESTIONS)) as client:
        person = Person.__new__(Person)
        person.client, person.headers = (
            client,
            {"authorization": f"Bearer {(state / 'token.txt').read_text()}"},
        )
        person.work()
        Person(client, "Newcomer").work()
        assert client.site.study.newcomer_state(client.site.store._ledger) == "full"
    found = report(state, "--data", QUESTIONS)
    assert (found["human"]["answers"], found["human"]["items"]) == (4, 4)
    assert sum(found["in_figures"].values()) + sum(found["left_out"].values()) == len(read_log(state))


def test_what_release_two_remembered_and_downloaded_is_found(tmp_path):
    saved = {"source": "sample", **asdict(ReadOptions()), "first_reading": False}
    (tmp_path / "dataset.json").write_text(json.dumps(saved))
    assert report(tmp_path)["dataset"]["items"] == 48
    assert _download_name("a/b", ReadOptions(1, scorer="anls")) == "a/b c6e065fb"
