import json

import pytest
from typer.testing import CliRunner

from seedui.cli.main import build
from seedui.items import sources
from seedui.items.sources.download import Unavailable
from seedui.location import Location
from seedui.study.settings import parse_study
from seedui.study.start import start_study
from seedui.workspace import Workspace
from tests.support import add_answers


def plan(*arguments):
    return (
        CliRunner()
        .invoke(build("study"), ["study", "plan", *map(str, arguments)], catch_exceptions=False)
        .stdout
    )


def test_plan_needs_no_flags_state_or_dataset(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr("seedui.location.open_dataset")
    text = plan()
    assert "To know people's accuracy to ±5 points, recruit 66 annotators" in text
    assert "people are right 64% (62% to 66%)" in " ".join(text.split())
    assert "answers_per_item = 1" in text and "answers_per_item = 3" in text
    assert "…" not in text
    assert not list(tmp_path.iterdir())


def test_plan_learns_from_counted_answers_alone(tmp_path):
    with Workspace.open(Location("sample", tmp_path), "add") as workspace:
        store = workspace.store
        keys = {item.question_id: item.key for item in store.dataset}
        for name in "abcd":
            add_answers(store, name, keys)
        add_answers(store, "peeked", keys, assisted=True)
        add_answers(store, "model", keys, "model")
        assert not json.loads(plan("--state", tmp_path, "--format", "json"))["from_pilot"]
        add_answers(store, "e", keys)
    found = json.loads(plan("--state", tmp_path, "--format", "json"))
    assert found["from_pilot"]
    assert found["best"]["items"] <= len(keys)


def test_budget_covers_the_fee_dropouts_and_follow_up_answers():
    flags = "--budget 600 --fee 0.33 --dropout 0.2 --follow-up-answers 900 --format json"
    best = json.loads(plan(*flags.split()))["best"]
    assert 580 < best["cost"] <= 600
    assert best["fees"] == pytest.approx(best["cost"] * 0.33 / 1.33)
    assert best["dropouts"] == pytest.approx((best["annotators"] + best["follow_up_annotators"]) / 4)
    assert best["follow_up_answers"] == 900


def test_status_says_what_the_rest_of_the_study_should_bring(tmp_path):
    with Workspace.open(Location("sample", tmp_path), "add") as workspace:
        store = workspace.store
        start_study(store, parse_study("items_per_annotator = 12", "study.toml"))
    status = CliRunner().invoke(build("study"), ["study", "status", "--state", str(tmp_path)])
    assert "The remaining 144 answers should bring a precision of about ±" in status.stdout


def test_plan_without_the_benchmark_says_what_it_assumes_and_not_that_it_opens_the_sample(
    tmp_path, monkeypatch, caplog
):
    def offline(*_):
        raise Unavailable("No network.")

    monkeypatch.setattr(sources, "read_remote", offline)
    Workspace.open(Location(None, tmp_path), "add", fall_back=True).close()
    caplog.clear()
    assert plan("--state", tmp_path) == plan("--state", tmp_path / "new")
    assert caplog.messages == ["No network.\nThis plan is for the benchmark, and uses no stored answers."]
