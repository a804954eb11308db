import pytest

from seedui.analysis.summary import summarise
from seedui.errors import SeeduiError
from seedui.items import open_dataset
from seedui.results import add_recorded_replies, import_results
from seedui.store import Store, edits
from seedui.store.backup import Backup
from tests.model_server import ModelServer, Say
from tests.support import add_answers, download_csv, make_dataset, read_log, run_seedui


def names(store):
    """Who has answers, once the report, the download and the mirror agree on it."""
    report = summarise(store.snapshot(), names=True)
    found = sorted(each.name for each in (*report.models, *report.annotators))
    store.mirror.sync()
    assert sorted({row["responder"] for row in read_log(store.state)}) == found
    assert download_csv(store).count(b"\n") == len(read_log(store.state)) + 1
    assert not list(store.state.glob("responses.edited-*"))
    return found


def write_log(folder, *rows):
    (folder / "pilot.csv").write_text("\n".join(["responder,question_id,choice", *rows]))
    return folder / "pilot.csv"


def test_renames_and_removals_survive_a_restore_and_a_merge_with_an_older_copy(tmp_path, database_url):
    with Store(tmp_path / "first", make_dataset()) as first:
        for name in ("gpt", "tpyo"):
            add_answers(first, name, {"q0": "A"}, kind="model")
        import_results(first, write_log(tmp_path, "ann,q0,A", "bob,q0,B"))
        assert names(first) == ["ann", "bob", "gpt", "tpyo"]
        Backup(first, str(tmp_path / "old")).restore()
        edits.rename(first, "gpt", "GPT")
        edits.remove(first, "tpyo")
        edits.remove(first, "pilot.csv")
        assert names(first) == ["GPT"]
        Backup(first, str(tmp_path / "new")).restore()
    with Store(tmp_path / "second", make_dataset(), database_url) as second:
        for backup in ("new", "old"):
            Backup(second, str(tmp_path / backup)).fetch()
            assert names(second) == ["GPT"]


def test_a_removed_import_can_come_again_corrected(store, tmp_path):
    import_results(store, write_log(tmp_path, "ann,q0,B"))
    edits.remove(store, "ann")
    assert import_results(store, path := write_log(tmp_path, "ann,q0,A")).added == 1
    assert import_results(store, path).added == 0
    assert (names(store), summarise(store.snapshot()).human.accuracy) == (["ann"], 1)


def test_a_download_restores_a_removed_model_and_an_old_name_still_imports(store, tmp_path):
    add_answers(store, "m", {"q0": "A"}, kind="model")
    (path := tmp_path / "log.csv").write_bytes(download_csv(store))
    edits.rename(store, "m", "new")
    assert (import_results(store, path).added, names(store)) == (0, ["new"])
    edits.remove(store, "new")
    assert (import_results(store, path).added, names(store)) == (1, ["m"])


def test_a_recorded_model_stays_removed_at_the_next_start(tmp_path):
    with Store(tmp_path, open_dataset("sample")) as store:
        add_recorded_replies(store)
        gone, *others = names(store)
        edits.remove(store, gone)
        add_recorded_replies(store)
        assert names(store) == others


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("a", "b", "Another model"), ("a", " ", "1 to 100"), ("ann", "x", "There are: a, b")],
)
def test_a_rename_that_would_mislead_is_refused(store, old, new, message):
    for name, kind in (("a", "model"), ("b", "model"), ("ann", "human")):
        add_answers(store, name, {"q0": "A"}, kind=kind)
    with pytest.raises(SeeduiError, match=message):
        edits.rename(store, old, new)


def test_the_commands_rename_and_remove(tmp_path):
    with Store(tmp_path, open_dataset("sample")) as store:
        for name in ("a", "b"):
            add_answers(store, name, {"sample-01": "A"}, kind="model")
    place = "--state", tmp_path, "--data", "sample"
    assert run_seedui("rename", "a", "c", *place).stdout == "a is now called c.\n"
    assert run_seedui("remove", "b", *place).stdout == "Removed b.\n"
    assert [row["responder"] for row in read_log(tmp_path)] == ["c"]


def test_rotations_follow_their_model_and_a_new_run_brings_it_back_at_no_cost(tmp_path):
    place = "--state", tmp_path, "--data", "sample"
    with ModelServer(Say("ANSWER: A")) as server, Store(tmp_path, open_dataset("sample")) as store:
        run = "eval", "--model", "m", "--api-url", server.url, "--limit", 1, "--circular", *place

        def stored():
            return sorted(each.name for each in store.snapshot().responders.values())

        assert run_seedui(*run).returncode == 0
        paid = len(server.calls)
        edits.rename(store, "m", "new")
        renamed = stored()
        assert [name[:3] for name in renamed] == ["new"] * 4
        edits.remove(store, "new")
        assert stored() == []
        assert run_seedui(*run).returncode == 0
        assert (stored(), len(server.calls)) == (renamed, paid)
