import json
import shutil
import time

import pytest

from seedui.store import Details, Responder, Store, tables
from seedui.store.backup import Backup
from seedui.store.events import CallEvent, Event, ExclusionEvent, FlagEvent, StudyStateEvent
from seedui.store.store import copy_record
from tests.store.rows import all_rows
from tests.support import ROOT, add_answers, make_dataset


def test_what_a_release_stored_is_written_back_byte_for_byte(tmp_path):
    with Store(tmp_path, make_dataset()) as store:
        Backup(store, str(ROOT / "tests/fixtures/format-1/backup")).fetch()
        events, responders = (list(store.rows(each, 0, 10**9)) for each in (tables.events, tables.responders))
    assert events and responders
    for row in events:
        # A kind may have gained fields since, after those that it had.
        written = list(Event.from_row(row).to_row()["data"].items())[: len(row["data"])]
        assert json.dumps(dict(written)) == json.dumps(row["data"])
    for row in responders:
        assert json.dumps(Responder.from_row(row).to_row()["details"]) == json.dumps(row["details"])


@pytest.mark.parametrize("way", ["copy", "backup"])
def test_unknown_kinds_and_fields_reach_another_database(store, tmp_path, database_url, way):
    with store.write() as change:
        change.add_responder(Responder("id-ada", "human", "Ada", details=Details.from_json({"mood": [1]})))
        change.add_row("events", CallEvent("id-ada").to_row() | {"kind": "later", "data": {"a": 1}})
        flag = FlagEvent("id-ada", problem="unclear").to_row()
        change.add_row("events", flag | {"data": flag["data"] | {"mood": 2}})
    add_answers(store, "ada", {"q0": "A"})
    with Store(tmp_path / "other", make_dataset(), database_url) as other:
        if way == "copy":
            copy_record(store, other)
        else:
            for each in (store, other):
                Backup(each, str(tmp_path / "backup")).restore()
        assert all_rows(other) == all_rows(store)
        assert sum("mood" in row or "later" in row for row in all_rows(other)) == 3
        assert [each.problem for each in other.snapshot().events_of(FlagEvent)] == ["unclear"]
        with other.write() as change:
            change.withdraw("id-ada")
        assert len(other.snapshot().events) == len(all_rows(other)) == 1


def exclude(store, excluded, clock_error=0):
    with store.write() as change:
        at = time.time() + clock_error
        change.add_event(ExclusionEvent("id-ada", excluded=excluded, reason="", by="owner", at=at))


def is_excluded(store):
    with store.read() as ledger:
        assert ledger.excluded == store.snapshot().excluded
        return "id-ada" in ledger.excluded


def test_a_later_action_wins_after_a_fast_clock_is_corrected(tmp_path, database_url):
    for excluded, clock_error in ((True, 3600), (False, 0), (True, -3600), (False, -7200)):
        with Store(tmp_path, make_dataset(), database_url) as store:
            exclude(store, excluded, clock_error)
            assert is_excluded(store) == excluded


@pytest.mark.parametrize("read_first", ["fast", "right"])
def test_a_later_action_wins_in_whichever_order_backups_are_merged(store, tmp_path, read_first):
    exclude(store, True, 3600)
    Backup(store, str(tmp_path / "fast")).restore()
    with Store(tmp_path / "second", make_dataset()) as second:
        backup = Backup(second, str(shutil.copytree(tmp_path / "fast", tmp_path / "right")))
        backup.restore()
        exclude(second, False)
        backup.flush()
    for fragment in (tmp_path / "fast").iterdir():
        (tmp_path / "right" / fragment.name).unlink()
    with Store(tmp_path / "merged", make_dataset()) as merged:
        for name in (read_first, "fast", "right"):
            Backup(merged, str(tmp_path / name)).fetch()
        assert len(merged.snapshot().events) == 2 and not is_excluded(merged)


def test_servers_that_did_not_see_each_other_agree_on_the_later_time(store, tmp_path):
    with Store(tmp_path / "other", make_dataset()) as other:
        for _ in range(3):
            exclude(store, True, -60)
        exclude(other, False)
        copy_record(store, other)
        copy_record(other, store)
        assert not is_excluded(store) and not is_excluded(other)


def test_events_of_format_1_keep_their_order_and_a_new_one_follows_them(store):
    ahead = time.time() + 3600
    with store.write() as change:
        for state, at, id_ in (("second", ahead, "z"), ("third", ahead, "a"), ("first", 1.0, "m")):
            change.add_row("events", StudyStateEvent("s", state=state, at=at, event_id=id_).to_row())
        change.add_event(StudyStateEvent("s", state="new"))
    states = [each.state for each in store.snapshot().events_of(StudyStateEvent)]
    assert states == ["first", "second", "third", "new"]
