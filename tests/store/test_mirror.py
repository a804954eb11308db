import gzip
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedui.store import Store, csv_log
from tests.support import add_answers, eventually, make_dataset, read_log


@pytest.fixture
def store(tmp_path, database_url):
    """Two answers, and a mirror that moves only when a test calls `sync`."""
    with Store(tmp_path, make_dataset(), database_url) as opened:
        add_answers(opened, "Zoë", {"q0": "A", "q1": "A"})
        opened.mirror.close()
        yield opened


def logged(store):
    return [row["question_id"] for row in read_log(store.state)]


def set_aside(store):
    return [path.read_bytes() for path in store.state.glob("responses.edited-*.csv")]


def test_answers_reach_the_file_unasked(tmp_path, database_url):
    with Store(tmp_path, make_dataset(), database_url) as store:
        add_answers(store, "Zoë", {"q0": "A"})
        eventually(store.mirror.path.exists)
        add_answers(store, "Zoë", {"q1": "A"})
        eventually(lambda: logged(store) == ["q0", "q1"])
    assert store.mirror.path.read_bytes().startswith(b"\xef\xbb\xbfresponse_id,")
    assert [(row["responder"], row["correct"]) for row in read_log(tmp_path)] == [("Zoë", "1"), ("Zoë", "0")]


@pytest.mark.parametrize("kept", [None, 0, 2, 100, -40, -1])
def test_a_missing_or_cut_file_is_made_whole(store, kept):
    path = store.mirror.path
    path.unlink() if kept is None else path.write_bytes(path.read_bytes()[:kept])
    add_answers(store, "Zoë", {"q2": "A"})
    store.mirror.sync()
    assert logged(store) == ["q0", "q1", "q2"]
    assert set_aside(store) == []


@pytest.mark.parametrize(
    "edit", [lambda data: data.replace(b",A,B,0,", b",B,B,1,"), lambda data: data + b"my note\r\n"]
)
def test_an_edited_file_is_set_aside(store, edit):
    whole = store.mirror.path.read_bytes()
    store.mirror.path.write_bytes(edit(whole))
    os.utime(store.mirror.path, (1, 1))
    store.mirror.sync()
    assert store.mirror.path.read_bytes() == whole
    assert set_aside(store) == [edit(whole)]


def test_a_locked_file_blocks_no_answer_and_catches_up(store, monkeypatch):
    real_open = Path.open

    def as_excel_holds_it(path, mode="r", *arguments, **named):
        if path == store.mirror.path and "r" not in mode:
            raise PermissionError(13, "Permission denied")
        return real_open(path, mode, *arguments, **named)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", as_excel_holds_it)
        add_answers(store, "Zoë", {"q2": "A"})
        store.mirror.sync()
        assert "Permission denied" in store.mirror.problem
        assert logged(store) == ["q0", "q1"]
    store.mirror.sync()
    assert (logged(store), store.mirror.problem, set_aside(store)) == (["q0", "q1", "q2"], "", [])


def test_a_crash_before_the_mark_was_saved_repeats_no_row(store):
    mark = store.state / ".responses.mark"
    earlier = mark.read_bytes()
    add_answers(store, "Zoë", {"q2": "A"})
    store.mirror.sync()
    for left_behind in (earlier, b""):
        mark.write_bytes(left_behind)
        store.mirror.sync()
        assert (logged(store), set_aside(store)) == (["q0", "q1", "q2"], [])


def test_a_withdrawal_reaches_a_file_that_was_cut_short(store):
    add_answers(store, "stays", {"q3": "A"})
    store.mirror.sync()
    store.mirror.path.write_bytes(store.mirror.path.read_bytes()[:-10])
    with store.write() as change:
        change.withdraw("id-Zoë")
    store.mirror.sync()
    assert logged(store) == ["q3"]
    assert not any("Zoë".encode() in data for data in set_aside(store))


def test_a_withdrawal_reaches_files_that_were_set_aside(store):
    add_answers(store, "stays", {"q3": "A"}, reply="two\nlines")
    store.mirror.sync()
    store.mirror.path.write_bytes(store.mirror.path.read_bytes() + b"my note\r\n")
    store.mirror.sync()
    with store.write() as change:
        change.withdraw("id-Zoë")
    store.mirror.sync()
    assert set_aside(store) == [store.mirror.path.read_bytes() + b"my note\r\n"]


def test_formulas_and_line_breaks_stay_text(store):
    add_answers(store, "=1+1", {"q2": "A"}, kind="model", reply='@SUM(A1)\r\n"quoted", too')
    store.mirror.sync()
    row = read_log(store.state)[-1]
    assert (row["responder"], row["reply"]) == ("'=1+1", '\'@SUM(A1)\r\n"quoted", too')


def test_a_negative_number_stays_a_number_in_a_spreadsheet():
    texts = ["-2", "-0.5", "-1e-05", "-5%", "-2+3", "-A1", "-2\n=1"]
    assert [csv_log.escape(text) for text in texts] == [*texts[:4], *(f"'{text}" for text in texts[4:])]
    assert csv_log.unescape("'-2") == "-2"


@given(st.text(alphabet="'=+-@\t\r a"))
def test_escaping_is_undone_exactly(text):
    escaped = csv_log.escape(text)
    assert not escaped.lstrip(" ").startswith(("=", "+", "-", "@"))
    assert csv_log.unescape(escaped) == text


def withdraw_after_saving(store, save):
    """Returns the file that `save` made of the log, and what it should be once Zoë has withdrawn."""
    add_answers(store, "stays", {"q3": "A"}, reply="two\nlines")
    store.mirror.sync()
    store.mirror.path.write_bytes(save(store.mirror.path.read_bytes().decode("utf-8-sig")))
    store.mirror.sync()
    assert store.problem == ""
    with store.write() as change:
        change.withdraw("id-Zoë")
    store.mirror.sync()
    [aside] = store.state.glob("responses.edited-*")
    return aside, save(store.mirror.path.read_bytes().decode("utf-8-sig"))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_a_withdrawal_reaches_a_copy_in_a_wide_encoding(store, encoding):
    aside, cleaned = withdraw_after_saving(store, lambda text: text.replace(",", "\t").encode(encoding))
    assert (aside.read_bytes(), store.problem) == (cleaned, "")


def test_a_withdrawal_reaches_a_copy_that_excel_saved_in_a_code_page(store):
    add_answers(store, "leaves", {"q3": "A"}, reply="Très sûr")
    store.mirror.sync()
    store.mirror.path.write_bytes(store.mirror.path.read_bytes().decode("utf-8-sig").encode("cp1252"))
    store.mirror.sync()
    with store.write() as change:
        change.withdraw("id-leaves")
    store.mirror.sync()
    assert set_aside(store) == [store.mirror.path.read_bytes().decode("utf-8-sig").encode("cp1252")]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("id-Zoë", "").encode(),
        lambda text: text.encode("utf-16")[:-1],
        lambda text: gzip.compress(text.encode()),
    ],
    ids=["no ids", "half a character", "not text"],
)
def test_the_owner_is_told_of_a_copy_that_could_not_be_cleaned_until_it_is_gone(store, save):
    aside, _ = withdraw_after_saving(store, save)
    assert f"{aside} may still name someone who withdrew or was removed" in store.problem
    with Store(store.state, store.dataset, store.engine.url.render_as_string(False)) as restarted:
        restarted.mirror.sync()
        assert restarted.problem == store.problem
    aside.unlink()
    store.mirror.sync()
    assert store.problem == ""
