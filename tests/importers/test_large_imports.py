"""Replies pass through an import, an export and a download a few at a time, and answers between them."""

import subprocess
import sys
import tracemalloc
from itertools import count

import pytest
from sqlalchemy import event, func, select

from seedui.analysis.figures import Figures
from seedui.analysis.log import download_blocks, log_marks
from seedui.errors import SeeduiError, StorageError
from seedui.importers import table
from seedui.report.release import export
from seedui.results import import_results
from seedui.store import Store, change, csv_log, reading, staging, tables
from seedui.store import store as store_module
from seedui.store.backup import Backup
from tests.importers.runs import write_csv
from tests.support import add_answers, make_dataset, read_log

MODELS, ITEMS = 25, 12

# It dies with every row in the database, just before the last commit.
KILLED = """
import os, pathlib, sys
from seedui.results import import_results
from seedui.store import Store, staging
from tests.support import make_dataset
staging.LARGE_WRITE = 0
staging._StagedChange._is_outdated = lambda *_: os._exit(9)
import_results(Store(pathlib.Path(sys.argv[1]), make_dataset(), sys.argv[2]), sys.argv[3])
"""


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(change, "_MOST_WAITING", 5)
    monkeypatch.setattr(staging, "LARGE_WRITE", 5)
    monkeypatch.setattr(staging, "_PAGE", 5)
    monkeypatch.setattr(table, "_PAGE", 5)
    monkeypatch.setattr(csv_log, "_BLOCK_ROWS", 5)
    monkeypatch.setattr(store_module, "_PAGE", 5)


def models_rows(reply="because"):
    return [
        {"responder": f"m{m}", "responder_kind": "model", "question_id": f"q{n}", "choice": "A"}
        | {"reply": f"m{m} q{n} {reply}", "feedback": ""}
        for m in range(MODELS)
        for n in range(ITEMS)
    ]


def stored_counts(store):
    with store.engine.connect() as connection:
        return [
            connection.execute(select(func.count()).select_from(table)).scalar_one()
            for table in (tables.responders, tables.responses)
        ]


@pytest.mark.parametrize("cause", ["the last row", "the database"])
def test_import_that_fails_after_rows_were_sent_adds_nothing(tmp_path, database_url, cause):
    rows, sent = models_rows(), []
    good = write_csv(tmp_path / "good.csv", rows)
    if cause == "the last row":
        rows[-1]["feedback"] = "x" * 5000

    def fail_late(connection, cursor, statement, parameters, context, many):
        if statement.startswith("INSERT INTO responses"):
            sent.append(statement)
            if cause == "the database" and len(sent) == 20:
                statement = statement.replace("responses", "nowhere")
        return statement, parameters

    with Store(tmp_path / "state", make_dataset(), database_url) as store:
        add_answers(store, "ann", {"q0": "A"})
        event.listen(store.engine, "before_cursor_execute", fail_late, retval=True)
        with pytest.raises(StorageError if cause == "the database" else SeeduiError):
            import_results(store, write_csv(tmp_path / "in.csv", rows))
        assert len(sent) >= 20
        assert stored_counts(store) == [1, 1]
        assert len(store.snapshot().responses) == 1

        import_results(store, good)
        assert stored_counts(store) == [1 + MODELS, 1 + MODELS * ITEMS]
    assert [row["reply"] for row in read_log(store.state)[1:]] == [row["reply"] for row in rows]


def test_no_step_holds_every_reply_at_once(store, tmp_path):
    size = 100_000
    path = write_csv(tmp_path / "in.csv", models_rows("x" * size))

    def import_and_mirror():
        import_results(store, path)
        store.mirror.sync()

    def peak(work):
        tracemalloc.start()
        try:
            work()
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    # Once before it is traced, so that loading libraries is not counted.
    add_answers(store, "ann", {"q0": "A"})
    export(store, tmp_path / "release")
    steps = (
        import_and_mirror,
        lambda: export(store, tmp_path / "release"),
        lambda: sum(map(len, download_blocks(store, log_marks(Figures(store.snapshot()))))),
    )
    assert max(map(peak, steps)) < MODELS * ITEMS * size / 3
    assert (tmp_path / "release" / "responses.csv").stat().st_size > MODELS * ITEMS * size


def test_export_that_fails_part_way_leaves_the_earlier_release(store, tmp_path, monkeypatch):
    for name in ("ann", "bob"):
        add_answers(store, name, {f"q{n}": "A" for n in range(ITEMS)})
    export(store, folder := tmp_path / "release")
    before, real = {path.name: path.read_bytes() for path in folder.iterdir()}, store.response_rows
    add_answers(store, "cat", {"q0": "A"})

    def withdrawing(ids):
        rows = real(ids)
        yield next(rows)
        with store.write() as writing:
            writing.withdraw("id-bob")
        yield from rows

    monkeypatch.setattr(store, "response_rows", withdrawing)
    with pytest.raises(SeeduiError, match="Someone withdrew"):
        export(store, folder)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


def meanwhile(monkeypatch, act, page=3):
    """Run `act` once, between two pages of the next import."""
    turns, real = count(1), staging._short_turn

    def turn(store):
        if next(turns) == page:
            act()
        return real(store)

    monkeypatch.setattr(staging, "_short_turn", turn)


def people_rows(choice="A"):
    return [
        {"responder": name, "responder_id": f"id-{name}", "question_id": f"q{n}", "choice": choice}
        for name in ("bob", "cat", "dan")
        for n in range(ITEMS)
    ]


@pytest.fixture
def two_stores(tmp_path, database_url):
    """The app's and a command's."""
    with (
        Store(tmp_path / "state", make_dataset(), database_url) as app,
        Store(tmp_path / "state", make_dataset(), database_url) as command,
    ):
        yield app, command


def test_answers_are_saved_during_an_import_and_nothing_shows_a_part_of_it(two_stores, tmp_path, monkeypatch):
    app, command = two_stores
    backup, read_again = Backup(app, str(tmp_path / "backup")), []
    backup.restore()

    def answer():
        add_answers(app, "ann", {"q0": "A"})
        app.read_ahead()
        app.mirror.sync()
        backup.flush()
        assert len(app.snapshot().responses) == len(read_log(app.state)) == 1
        with Store(tmp_path / "restored", app.dataset) as restored:
            assert Backup(restored, str(tmp_path / "backup")).fetch() == 2

    def read_late(ledger, connection, after, upto, real=reading._read_responses):
        before = len(ledger.responses)
        real(ledger, connection, after, upto)
        read_again.append((ledger.seq > 0) * (len(ledger.responses) - before))

    meanwhile(monkeypatch, answer)
    monkeypatch.setattr(reading, "_read_responses", read_late)
    rows = [row | {"finish_reason": "stop"} for row in models_rows()[:36]]
    assert import_results(command, write_csv(tmp_path / "in.csv", rows)).added == 36
    add_answers(app, "ann", {"q1": "A"})
    # What each had read ahead, it did not read again under its lock.
    assert 0 < sum(read_again) < 36
    app.mirror.sync()
    backup.flush()
    with Store(tmp_path / "restored", app.dataset) as restored:
        Backup(restored, str(tmp_path / "backup")).fetch()
        for store in (app, command, restored):
            assert (len(store.snapshot().responses), len(store.snapshot().provenance)) == (38, 36)
    assert len(read_log(app.state)) == 38
    with app.read() as followed, command.read() as own:
        assert len(followed.by_id) == len(own.by_id) == 38
        assert [len(followed.answers(who)) for who in followed.responders] == [2, 12, 12, 12]


def withdraw_bob(store, _):
    with store.write() as writing:
        writing.withdraw("id-bob")


def import_on_another_machine(store, path):
    with Store(path.parent / "elsewhere", store.dataset, store.engine.url.render_as_string(False)) as other:
        import_results(other, write_csv(path.with_name("other.csv"), models_rows()[:24]))


@pytest.mark.parametrize(
    ("act", "added", "stored"),
    [
        (withdraw_bob, 24, 24),
        (lambda store, _: add_answers(store, "bob", {"q0": "B"}), 35, 36),
        (lambda store, _: add_answers(store, "dan", {"q0": "B"}), 35, 36),
        (import_on_another_machine, 36, 60),
    ],
    ids=["a withdrawal", "a staged row's id", "a later row's id", "another import"],
)
def test_import_that_is_overtaken_decides_anew(two_stores, tmp_path, monkeypatch, act, added, stored):
    app, command = two_stores
    path = write_csv(tmp_path / "in.csv", people_rows())
    meanwhile(monkeypatch, lambda: (app.read_ahead(), act(app, path)))
    summary = import_results(command, path)
    assert (summary.added, summary.added + sum(summary.skipped.values())) == (added, 36)
    assert len(app.snapshot().responses) == stored_counts(app)[1] == stored


@pytest.mark.parametrize("cleared_by", ["a start", "an import"])
def test_import_that_is_killed_adds_nothing_and_leaves_nothing_in_the_way(two_stores, tmp_path, cleared_by):
    app, command = two_stores
    url, path = app.engine.url.render_as_string(False), write_csv(tmp_path / "in.csv", people_rows("B"))
    killed = subprocess.run([sys.executable, "-c", KILLED, app.state, url, path], check=False)
    assert killed.returncode == 9 and stored_counts(app) == [3, 36]
    app.mirror.sync()
    assert not (app.snapshot().responses or app.snapshot().responders or read_log(app.state))

    add_answers(app, "dan", {"q11": "A"})
    if cleared_by == "a start":
        staging.discard_abandoned(app)
        assert stored_counts(app) == [1, 1]
    assert import_results(command, write_csv(path, people_rows("A"))).added == 35
    assert [each.choice for each in app.snapshot().responses] == ["A"] * 36
    assert stored_counts(app) == [3, 36]
