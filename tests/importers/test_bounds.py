"""Numbers and texts of absurd size: from a browser, from an import, and stored by an earlier release."""

import json

import pytest
from sqlalchemy import update

from seedui.analysis.annotator_status import payment_csv
from seedui.analysis.summary import summarise
from seedui.cli.report import render
from seedui.errors import SeeduiError
from seedui.results import import_results
from seedui.store import Store, tables
from seedui.store.store import copy_record
from tests.server import Person
from tests.support import status_of


def write_log(folder, **cells):
    row = {"responder": "ann", "question_id": "q0", "choice": "B", **cells}
    (folder / "responses.csv").write_text(f"{','.join(row)}\n{','.join(row.values())}\n")
    return [folder / "responses.csv"]


def assert_figures_hold(store, study):
    assert [each.seconds for each in store.snapshot().responses] == [None] * 4
    assert json.loads(render(summarise(store.snapshot()), "json", None))["human"]
    assert b"inf" not in payment_csv(status_of(store, study).annotators)


def test_an_absurd_time_costs_no_answer_and_spoils_no_figure(database_url, open_site, tmp_path):
    client = open_site(study="", database_url=database_url)
    store, study = client.site.store, client.site.study
    Person(client).work(4, seconds=1e308)
    assert [row["seconds"] for row in store.rows(tables.responses, 0, 10**9)] == [None] * 4
    assert_figures_hold(store, study)

    with store.engine.begin() as connection:
        connection.execute(update(tables.responses).values(seconds=1e308))
    with (
        Store(store.state, store.dataset, database_url) as old,
        Store(tmp_path / "copy", store.dataset) as copy,
    ):
        copy_record(old, copy)
        assert_figures_hold(old, study)
        assert_figures_hold(copy, study)


def test_an_imported_absurd_time_is_unknown(store, tmp_path):
    import_results(store, write_log(tmp_path, seconds="1e308"))
    assert [(each.choice, each.seconds) for each in store.snapshot().responses] == [("B", None)]


@pytest.mark.parametrize("column", ["responder", "responder_id", "study", "feedback", "harness_choice"])
def test_an_endless_label_is_refused_and_nothing_is_imported(store, tmp_path, column):
    with pytest.raises(SeeduiError, match=f"row 2: the {column} .* 5,000 characters"):
        import_results(store, write_log(tmp_path, **{column: "x" * 5000}))
    assert not store.snapshot().responders


def test_a_reported_score_that_is_no_share_is_left_out(store, tmp_path):
    write_log(tmp_path, responder_kind="model", responder_id="m")
    (tmp_path / "release.json").write_text(
        json.dumps({"format": 1, "responders": {"m": {"reported_score": 10**400}}})
    )
    assert "says" not in str(import_results(store, [tmp_path / "responses.csv", tmp_path / "release.json"]))
    assert store.snapshot().responders["m"].details.reported_score is None
