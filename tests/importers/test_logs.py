import csv
import io
import json
import re
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedui.analysis.summary import summarise
from seedui.errors import SeeduiError
from seedui.importers.table.cells import as_number
from seedui.items import load_items
from seedui.location import Location
from seedui.report.release import export
from seedui.results import import_results, import_uploads
from seedui.store import Details, Reply, Responder, Response, Store, csv_log, derived_id, response_id
from seedui.store.events import ExclusionEvent
from seedui.workspace import Workspace
from tests.importers.runs import stored, write_csv, write_xlsx
from tests.items import forms
from tests.support import download_csv, make_dataset, read_log, run_seedui

ONE, TWO, MODEL = (derived_id("p", name) for name in "12m")


def minimal(**more):
    return {"responder": "ann", "question_id": "q0", "choice": "B", **more}


def one(store, tmp_path, *rows):
    import_results(store, [write_csv(tmp_path / "log.csv", rows)])
    return next(iter(stored(store).values()))


def fill(store, name="=Zoë", reply='- first\n- second, "quoted"\nANSWER: C'):
    """Two people with one name, one of them excluded, and a model with a failed call."""
    first, second, third = store.dataset[:3]

    def response(who, item, choice, **fields):
        return Response(
            response_id(who, item.fingerprint), who, item.fingerprint, 1.8e9 + 0.25, choice, **fields
        )

    shown = {"shown_order": "CADB", "shown_width": 1280, "feedback": "end", "tab_leaves": 2, "seconds": 4.125}
    with store.write() as change:
        change.add_responder(Responder(ONE, "human", name, "pilot"))
        change.add_responder(Responder(TWO, "human", name, details=Details(simulated=True)))
        change.add_responder(Responder(MODEL, "model", "tiny"))
        change.add_response(response(ONE, first, "B", study="pilot", unsure=True, **shown), first)
        change.add_response(response(ONE, second, "B", study="pilot", phase="check"), second)
        change.add_response(response(TWO, first, "A", assisted=True), first)
        judged = response(MODEL, third, "C", harness_choice="C", harness_correct=True)
        failed = judged._replace(response_id="e" + "0a" * 10, status="error", choice=None)
        change.add_response(failed, third, Reply(error="502"))
        change.add_response(judged, third, Reply(reply, "+ thinking"))
        # Imported replies that all have one time are taken as undated.
        later = response(MODEL, first, None, status="unparsed")._replace(answered_at=1.8e9 + 1.25)
        change.add_response(later, first, Reply("No idea"))
        change.add_event(ExclusionEvent(TWO, excluded=True, reason="fast", by="rule"))
    return download_csv(store)


def rows_of(log):
    return list(csv.DictReader(io.StringIO(log.decode("utf-8-sig"), newline="")))


def test_log_comes_through_with_every_column_and_adds_nothing_twice(store, tmp_path, database_url):
    path = tmp_path / "log.csv"
    path.write_bytes(log := fill(store))
    assert import_results(store, [path]).skipped == {"already here": 6}
    assert download_csv(store) == log
    with Store(tmp_path / "other", make_dataset(), database_url) as other:
        assert import_results(other, [path, path]).added == 6
        assert download_csv(other) == log
        written = other.snapshot().seq
        assert import_results(other, [path]).added == 0
        assert other.snapshot().seq == written


@given(reply=st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_any_reply_survives_the_log(tmp_path_factory, reply):
    folder = tmp_path_factory.getbasetemp() / "replies"
    row = {"responder": f"m{reply.encode().hex()}", "question_id": "q0", "reply": reply, "choice": "A"}
    with Store(folder, make_dataset()) as store:
        (folder / "in.csv").write_bytes(csv_log.document([row], list(row)))
        import_results(store, [folder / "in.csv"])
        id_ = stored(store)[row["responder"], "q0"].response_id
        assert store.replies([id_])[id_].reply == reply


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_log_saved_again_by_a_german_excel_is_the_same(store, tmp_path, form):
    rows = rows_of(log := fill(store))
    for row in rows:
        row.update({name: {"true": "WAHR", "false": "FALSCH"}.get(cell, cell) for name, cell in row.items()})
        row["seconds"] = row["seconds"].replace(".", ",")
    path = tmp_path / f"log.{form}"
    write_csv(path, rows, ";", "cp1252") if form == "csv" else write_xlsx(path, rows)
    with Store(tmp_path / "other", make_dataset()) as other:
        import_results(other, [path], encoding="cp1252")
        assert download_csv(other) == log


def test_ids_that_excel_turned_into_numbers_still_match(tmp_path):
    base = replace(make_dataset()[0], question_id="007")
    worded = (replace(base, question=f"Question {n}?") for n in count())
    item = next(each for each in worded if each.fingerprint.isdigit())
    row = minimal(question_id="7", fingerprint=f"{as_number(item.fingerprint):.5E}", dataset="renamed.csv")
    with Store(tmp_path / "state", replace(make_dataset(), items=(item,))) as store:
        assert one(store, tmp_path, row).fingerprint == item.fingerprint


def test_minimal_logs_merge_by_name_and_the_first_answer_stands(store, tmp_path):
    first = write_csv(
        tmp_path / "a.csv", [minimal(), minimal(choice="C"), minimal(question_id="q1", choice="")]
    )
    second = write_csv(tmp_path / "b.csv", [minimal(question_id="q2"), minimal(responder="bo")])
    summary = import_results(store, [first, second])
    assert summary.skipped == {"with no choice": 1, "repeated (the first answer stands)": 1}
    assert {key: each.choice for key, each in stored(store).items()} == dict.fromkeys(
        [("ann", "q0"), ("ann", "q2"), ("bo", "q0")], "B"
    )
    assert [each.kind for each in store.snapshot().responders.values()] == ["human", "human"]


def test_first_answer_is_the_earliest_however_the_rows_are_sorted(store, tmp_path):
    rows = (
        minimal(answered_at="2026-03-02T10:00:00Z"),
        minimal(answered_at="2026-03-01T10:00:00Z", choice="D"),
    )
    assert one(store, tmp_path, *rows).choice == "D"


@pytest.mark.parametrize("cell", ["b", " B ", "(B)", "B.", "Ｂ", "South 0", "B) south 0"])
def test_choice_is_a_letter_or_its_text(store, tmp_path, cell):
    assert one(store, tmp_path, minimal(choice=cell)).choice == "B"


def test_models_reply_is_read_where_the_row_has_no_choice(store, tmp_path):
    assert one(store, tmp_path, minimal(choice="", responder_kind="model", reply="ANSWER: D")).choice == "D"


@pytest.mark.parametrize(
    "cell",
    [
        *("2026-03-25T18:00:00Z", "2026-03-25 19:00:00+01:00", "2026/03/25 18:00", "25.03.2026 18:00"),
        *("3/25/2026 6:00 PM", "25/03/26 18:00:00", "46106.75", "1774461600", "1774461600000"),
        *("25 Mar 2026 18:00", "Wednesday, March 25th, 2026 at 6:00:00 pm UTC", "20260325T180000Z"),
        "3/25/2026 18:00 PM",
    ],
)
def test_time_is_read_as_spreadsheets_write_it(store, tmp_path, cell):
    expected = datetime(2026, 3, 25, 18, tzinfo=UTC).timestamp()
    assert one(store, tmp_path, minimal(answered_at=cell)).answered_at == expected


@pytest.mark.parametrize(
    ("other", "month", "day"), [("25/03/2026", 2, 1), ("3/25/2026", 1, 2), ("01.03.2026", 2, 1)]
)
def test_another_row_shows_whether_the_day_comes_first(store, tmp_path, other, month, day):
    rows = minimal(answered_at="01/02/2026"), minimal(question_id="q1", answered_at=other)
    assert one(store, tmp_path, *rows).answered_at == datetime(2026, month, day, tzinfo=UTC).timestamp()


def test_a_time_with_no_zone_does_not_take_another_rows(store, tmp_path):
    rows = [minimal(question_id=f"q{n}", answered_at=f"2026-03-25T0{n}:00+05:00") for n in (1, 2, 3)]
    one(store, tmp_path, *rows, minimal(answered_at="2026-03-25T02:30"))
    assert stored(store)["ann", "q0"].answered_at == datetime(2026, 3, 25, 2, 30, tzinfo=UTC).timestamp()


def test_an_upload_in_a_code_page_is_not_sent_to_a_flag(store, tmp_path):
    path = write_csv(tmp_path / "log.csv", [minimal(responder="Zoë")], ",", "cp1252")
    with pytest.raises(SeeduiError, match=r"log.csv, line 2: .*CSV UTF-8") as refusal:
        import_uploads(store, [str(path)], None)
    assert "--encoding" not in str(refusal.value)


def test_a_remembered_file_in_a_code_page_opens_whole_once_its_encoding_is_named(tmp_path):
    text = forms.delimited(forms.ROWS)
    path = forms.save(tmp_path / "own", forms.own_files("questions.csv", text))
    state = ["--state", tmp_path / "state"]
    log = write_csv(
        tmp_path / "log.csv", [minimal(question_id=each.question_id) for each in load_items(path)]
    )
    assert run_seedui("import", log, "--data", path, *state).returncode == 0
    before = run_seedui("report", *state).stdout
    path.write_bytes(text.encode("cp1252"))
    assert re.search(r"(?s)questions.csv, line \d: .*--encoding", run_seedui("report", *state).stderr)
    Workspace.open(Location(state=tmp_path / "state", encoding="cp1252"), "serve").close()
    assert run_seedui("report", *state).stdout == before


@pytest.mark.parametrize(("other", "seconds"), [("2.5", 1250), ("2,5", 1.25)])
def test_comma_in_seconds_is_read_by_the_rest_of_the_column(store, tmp_path, other, seconds):
    assert (
        one(store, tmp_path, minimal(seconds="1,250"), minimal(question_id="q1", seconds=other)).seconds
        == seconds
    )


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"choice": "E"}, 'the choice "E" is not one of A to D'),
        ({"choice": "2"}, 'the choice "2" is not one of A to D'),
        ({"question_id": "q99"}, 'the dataset "made-up" has no question_id "q99"'),
        ({"question_id": ""}, "it has no question_id"),
        ({"responder": " "}, "it names no responder"),
        ({"responder_kind": "robot"}, "is not human or model"),
        ({"phase": "warm-up"}, "is not main or practice"),
        ({"status": "error"}, "is not that of a row with a choice"),
        ({"assisted": "maybe"}, "is not true or false"),
        ({"seconds": "-1"}, "is not a number of 0 or more"),
        ({"seconds": "inf"}, "is not a number of 0 or more"),
        ({"shown_width": "1e99"}, "is not a whole number"),
        ({"shown_order": "AAB"}, "is not the letters A to D"),
        *(({"answered_at": text}, "is not a time") for text in ("soon", "now", "10:15", "March 2026")),
        ({"answered_at": "5. marraskuuta 2026"}, "is not a time"),
        ({"answered_at": "2026-03-25 18:00 EST"}, "is not a time"),
        ({"answered_at": "01/02/2026 10:00"}, "the day could come first or the month"),
        ({"fingerprint": "ab" * 10}, 'does not answer item "q1"'),
        ({"fingerprint": make_dataset()[2].fingerprint}, 'is that of item "q2"'),
    ],
)
def test_bad_cell_names_its_row_and_nothing_is_added(store, tmp_path, cells, cause):
    good = write_csv(tmp_path / "good.csv", [minimal(responder="bo")])
    rows = [dict.fromkeys(cells, "") | minimal(), minimal(question_id="q1") | cells]
    with pytest.raises(SeeduiError, match=f"bad.csv, row 3: .*{cause}"):
        import_results(store, [good, write_csv(tmp_path / "bad.csv", rows)])
    assert store.snapshot().seq == 0


def test_two_files_responder_1_are_not_taken_for_one_person(store, tmp_path):
    one(store, tmp_path, minimal(responder_id="1"))
    with pytest.raises(SeeduiError, match='"bo" has the same id as the human "ann"'):
        one(store, tmp_path, minimal(responder_id="1", responder="bo"))


def test_another_datasets_log_is_refused_by_name_and_its_rows_in_a_mixed_log_are_skipped(store, tmp_path):
    stranger = minimal(dataset="riddles", fingerprint="ab" * 10)
    with pytest.raises(SeeduiError, match='answers to "riddles", and the open dataset is "made-up"'):
        one(store, tmp_path, stranger)
    own = minimal(question_id="q1", dataset="saved-as.xlsx", fingerprint=store.dataset[1].fingerprint)
    summary = import_results(store, [write_csv(tmp_path / "log.csv", [stranger, own])])
    assert (summary.added, summary.skipped) == (1, {"of another dataset (riddles)": 1})


def test_old_log_undoes_no_ruling_and_no_withdrawal(store, tmp_path):
    (tmp_path / "old.csv").write_bytes(fill(store))
    with store.write() as change:
        change.withdraw(ONE)
        change.add_event(ExclusionEvent(TWO, excluded=False, reason="fine", by="owner"))
    assert import_results(store, [tmp_path / "old.csv"]).skipped == {"withdrawn": 2, "already here": 4}
    assert not store.snapshot().excluded and ONE not in store.snapshot().responders


@pytest.mark.parametrize("name", ["", "responses.csv"])
def test_release_gives_details_and_the_studys_settings_but_no_way_in(store, tmp_path, name):
    folder = tmp_path / "release"
    folder.mkdir()
    (folder / "responses.csv").write_bytes(fill(store))
    (folder / "errata.csv").write_text("question_id,key\nq0,B\n")
    details = {ONE: {"owner": True}, MODEL: {"prompt": "lmms-eval"}}
    (folder / "release.json").write_text(
        json.dumps({"format": 1, "study": {"seed": 1}, "responders": details})
    )
    with Store(tmp_path / "other", make_dataset()) as other:
        summary = import_results(other, [folder / name])
        snapshot = other.snapshot()
    assert snapshot.responders[ONE].details.to_json() == {
        "study_settings": {"seed": 1},
        "imported": True,
        "imported_from": "responses.csv",
    }
    assert snapshot.responders[MODEL].details.prompt == "lmms-eval"
    assert snapshot.study is None
    assert "`seedui errata import` applies it" in str(summary)


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"format": 2}', "Upgrade seedui"), ("[]", "Export it again"), ("{", "Export it again")],
)
def test_release_that_cant_be_read_is_refused(store, tmp_path, text, cause):
    (tmp_path / "release.json").write_text(text)
    with pytest.raises(SeeduiError, match=cause):
        one(store, tmp_path, minimal())


def test_export_gives_the_same_figures_and_never_counts_a_person_twice(store, tmp_path):
    (tmp_path / "named.csv").write_bytes(fill(store))
    export(store, tmp_path / "release")
    assert import_results(store, [tmp_path / "release"]).skipped == {"already here": 6}
    with Store(tmp_path / "other", make_dataset()) as other:
        assert import_results(other, [tmp_path / "release"]).added == 6
        assert import_results(other, [tmp_path / "named.csv"]).added == 0
        again, before = summarise(other.snapshot()), summarise(store.snapshot())
    assert before.human.answers == 1
    assert (again.human, again.models) == (before.human, before.models)


def test_path_with_no_results_is_refused(store, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(SeeduiError, match="empty holds no results"):
        import_results(store, [tmp_path / "empty"])
    with pytest.raises(SeeduiError, match="There is no file or folder"):
        import_results(store, [tmp_path / "missing.csv"])


def test_command_prints_what_it_added_and_exits_2_on_bad_input(tmp_path):
    place = ("--data", "sample", "--state", tmp_path / "state")
    done = run_seedui("import", write_csv(tmp_path / "a.csv", [minimal(question_id="sample-01")]), *place)
    assert (done.returncode, done.stdout) == (0, "Added 1 response.\n  ann (human): 1 added\n")
    refused = run_seedui("import", write_csv(tmp_path / "b.csv", [minimal()]), *place)
    assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (2, "", 1)
    assert [row["responder"] for row in read_log(tmp_path / "state")] == ["ann"]
