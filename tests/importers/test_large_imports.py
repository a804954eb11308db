"""Replies pass through an import, an export and a download a few at a time."""

import tracemalloc

import pytest
from sqlalchemy import event, func, select

from seedui.analysis.figures import Figures
from seedui.analysis.log import download_blocks, log_marks
from seedui.errors import SeeduiError, StorageError
from seedui.importers import table
from seedui.report.release import export
from seedui.results import import_results
from seedui.store import Store, change, csv_log, tables
from seedui.store import store as store_module
from tests.importers.runs import write_csv
from tests.support import add_answers, make_dataset, read_log

MODELS, ITEMS = 25, 12


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(change, "_MOST_WAITING", 5)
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
