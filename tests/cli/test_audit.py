import json

import pytest
from typer.testing import CliRunner

from seedui.cli.main import build
from seedui.errors import SeeduiError
from seedui.location import Location
from seedui.review.rulings import rule
from seedui.workspace import Workspace
from tests.support import add_answers, outside_data


def seedui(*arguments):
    return CliRunner().invoke(build(arguments[0]), list(map(str, arguments)), catch_exceptions=False)


def other_than_key(item):
    return next(letter for letter in item.letters if letter not in item.accepted)


def answered(state):
    """A record in which three people and a model all dispute the fifth item's key."""
    store = Workspace.open(Location("sample", state), "add").store
    choices = {item.question_id: item.key for item in store.dataset}
    choices[store.dataset[4].question_id] = other_than_key(store.dataset[4])
    for name in "abc":
        add_answers(store, name, choices)
    add_answers(
        store, "m", choices | {store.dataset[0].question_id: other_than_key(store.dataset[0])}, "model"
    )
    return store


def test_audit_lists_the_disputed_key_first(tmp_path):
    with answered(tmp_path) as store:
        item = store.dataset[4]
    entries = json.loads(seedui("audit", "--state", tmp_path, "--format", "json").stdout)
    assert len(entries) == len(store.dataset)
    assert (entries[0]["question_id"], entries[0]["suggested_key"]) == (
        item.question_id,
        other_than_key(item),
    )
    doubts = [entry["doubt"] for entry in entries]
    assert doubts == sorted(doubts, reverse=True)
    text = seedui("audit", "--state", tmp_path).stdout
    assert item.question_id in text
    assert f"people {other_than_key(item)}×3" in text
    assert f"may be a trap ({entries[0]['trap']:.2f})" in " ".join(text.split())
    assert "can't tell a wrong key from a trap" in " ".join(text.split())


def test_real_wrong_key_comes_before_the_questions_that_only_fool_people(tmp_path):
    folder = outside_data("people", "vlat")
    where = ("--data", folder / "questions.csv", "--state", tmp_path)
    assert seedui("import", folder / "responses.csv", *where).exit_code == 0
    entries = json.loads(seedui("audit", *where, "--format", "json").stdout)
    assert (entries[0]["question_id"], entries[0]["suggested_key"]) == ("item_41", "D")
    assert sum(entry["doubt"] > 0.9 for entry in entries) <= 2
    assert all(entry["trap"] > 0.5 for entry in entries[1:6])


def test_errata_give_a_fresh_state_folder_the_same_corrected_scores(tmp_path):
    first, second, errata = tmp_path / "first", tmp_path / "second", tmp_path / "errata.csv"
    with answered(first) as store:
        items = store.dataset
        rulings = {
            4: other_than_key(items[4]),
            0: items[0].key + other_than_key(items[0]),
            1: "",
            2: items[2].key,
        }
        for n, letters in rulings.items():
            rule(store, items[n], letters, author="Ada")
    answered(second).close()
    assert seedui("errata", "export", errata, "--state", first).exit_code == 0
    assert "Rulings added: 4" in seedui("errata", "import", errata, "--state", second).stdout
    ours, theirs = (
        json.loads(seedui("report", "--format", "json", "--state", at).stdout) for at in (first, second)
    )
    assert (theirs["corrected"], theirs["human"]) == (ours["corrected"], ours["human"])
    assert theirs["human"]["accuracy"] == 1 > theirs["human"]["original"]
    original = json.loads(
        seedui("report", "--format", "json", "--keys", "original", "--state", second).stdout
    )
    assert original["human"]["accuracy"] < 1 and original["human"]["answers"] > theirs["human"]["answers"]


def test_import_that_leaves_rows_out_exits_1(tmp_path):
    with answered(tmp_path) as store:
        (tmp_path / "e.csv").write_text(f"question_id,accepted\n{store.dataset[0].question_id},A\nelse,B\n")
    result = seedui("errata", "import", tmp_path / "e.csv", "--state", tmp_path)
    assert result.exit_code == 1
    assert "no such question: else" in result.stdout


def test_export_overwrites_only_an_export(tmp_path):
    with answered(tmp_path) as store:
        with pytest.raises(SeeduiError, match="has no rulings"):
            seedui("errata", "export", tmp_path / "e.csv", "--state", tmp_path)
        rule(store, store.dataset[0], "", author="Ada")
    for _ in range(2):
        assert seedui("errata", "export", tmp_path / "e.csv", "--state", tmp_path).exit_code == 0
    for name, message in (("responses.csv", "is not an errata export"), ("no/e.csv", "can't be written")):
        with pytest.raises(SeeduiError, match=message):
            seedui("errata", "export", tmp_path / name, "--state", tmp_path)
