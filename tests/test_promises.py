"""Programs as they were written against the first release."""

import csv

from seedui import load_items
from seedui.results import import_results
from seedui.store import Store
from tests.support import ROOT, download_csv


def first_line(data):
    return next(csv.reader(data.decode("utf-8-sig").splitlines()))


def test_results_import_by_their_documented_name(tmp_path):
    items = load_items("sample")
    answers = tmp_path / "answers.csv"
    answers.write_text(f"responder,question_id,choice\nTester,{items[0].question_id},B\n")
    with Store(tmp_path / "state", items) as store:
        import_results(store, [answers], name=None)
        assert [each.choice for each in store.snapshot().responses] == ["B"]


def test_a_downloads_first_columns_keep_their_places(store):
    first = [*first_line((ROOT / "tests/fixtures/format-1/state/responses.csv").read_bytes()), "excluded"]
    assert first_line(download_csv(store))[: len(first)] == first
