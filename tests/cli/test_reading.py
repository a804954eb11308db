"""The flags that say how to read a dataset, and records that were made on misread items."""

import json
import shutil

import pytest
from typer.testing import CliRunner

from seedui.cli.main import build
from seedui.deploy.contents import dataset_files
from seedui.errors import SeeduiError
from seedui.items import load_items
from seedui.workspace import Location, Workspace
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


def test_the_state_folder_remembers_each_flag_until_it_is_given_again(tmp_path):
    data, state = save(tmp_path, {"c.parquet": file_of("chartqa.parquet")}), tmp_path / "state"
    flags = "--scorer", "anls", "--where", "type=human_test", "--column", "subtype=type", "--skip-bad"
    first = report(state, "--data", data, *flags)
    assert (first["dataset"]["scorers"], list(first["subtypes"])) == ({"anls": 1}, ["human_test"])
    assert report(state) == report(state, "--data", data) == first
    assert report(state, "--scorer", "exact")["dataset"]["scorers"] == {"exact": 1}
    assert report(state, "--where", "")["dataset"]["scorers"] == {"exact": 2}
    assert report(state, "--data", "sample")["dataset"]["items"] == 48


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
    with Workspace.open(Location(str(data), state)) as workspace:
        store = workspace.store
        add_answers(store, "Ada", {"0": "B", "1": "A"})
    seedui("export", tmp_path / "release", "--state", state)
    card = (tmp_path / "release/README.md").read_text(encoding="utf-8")
    for text in (card, seedui("report", "--state", state)):
        assert "not the official score" in " ".join(text.split())


def assert_apart(found):
    assert (found["human"]["answers"], found["models"][0]["items"]) == (1, 1)
    assert (found["misread"]["human"]["answers"], found["misread"]["human"]["accuracy"]) == (4, 0.75)
    assert found["misread"]["models"] == [{"name": "m", "accuracy": 0.5, "items": 4}]


def test_answers_to_misread_items_stay_stored_and_are_reported_apart(tmp_path):
    state = shutil.copytree(MISREAD / "informal", tmp_path / "state")
    assert_apart(report(state, "--data", QUESTIONS))
    assert "an earlier seedui misread" in " ".join(seedui("report", "--state", state).split())
    with Workspace.open(Location(None, state)) as workspace:
        store = workspace.store
        assert store.dataset.by_id["1"].context == "Use the scale."
        add_answers(store, "Ada", {"1": "B"})
    found = report(state)
    assert (found["human"]["answers"], found["misread"]["human"]["answers"], len(read_log(state))) == (
        2,
        4,
        11,
    )


def test_answers_outside_a_selection_are_not_called_misread(tmp_path):
    state = shutil.copytree(MISREAD / "informal", tmp_path / "state")
    assert report(state, "--data", QUESTIONS, "--where", "index=1")["misread"] is None


def test_a_log_of_answers_to_misread_items_still_imports(tmp_path):
    seedui("import", MISREAD / "informal/responses.csv", "--state", tmp_path, "--data", QUESTIONS)
    assert_apart(report(tmp_path))


@pytest.mark.parametrize("deployed_again", [False, True])
def test_a_study_begun_on_misread_items_finishes_as_it_was(tmp_path, deployed_again):
    state, data = shutil.copytree(MISREAD / "study", tmp_path / "state"), QUESTIONS
    if deployed_again:
        (data := tmp_path / "space").mkdir()
        dataset_files(load_items(QUESTIONS), data)
    with Workspace.open(Location(str(data), state)) as workspace:
        store = workspace.store
        dataset = store.dataset
    assert [(item.context, item.choices[-1]) for item in dataset[:3]] == [
        ("", "Bay"),
        ("", "Lake"),
        ("", "nan"),
    ]
    with opened_site(state, 'title = "Waters"\nanswers_per_item = 1', dataset) as client:
        person = Person.__new__(Person)
        person.client, person.headers = (
            client,
            {"authorization": f"Bearer {(state / 'token.txt').read_text()}"},
        )
        assert len(person.work()) == 3
    found = report(state)
    assert (found["human"]["answers"], found["misread"]) == (5, None)
    assert "goes on with them as they were shown" in found["dataset"]["notes"][0]
