import csv
import io
from collections import Counter

import pytest

from seedui.analysis.summary import summarise
from seedui.report.formats import Format, render
from seedui.store import Store
from seedui.study.counting import ACCOUNTS, Category
from tests.report.studies import STUDY, answer, begin
from tests.support import ROOT, download_csv, make_dataset


@pytest.mark.parametrize("category", Category)
def test_each_category_has_its_words_and_is_in_the_manual(category):
    account = ACCOUNTS[category]
    assert {each for each in ACCOUNTS.values() if each.word == account.word} == {account}
    assert f"`{account.word}`" in (ROOT / "docs" / "statistics.md").read_text(encoding="utf-8")


def test_each_row_of_the_download_says_which_figure_it_is_in_or_why_none(tmp_path):
    with Store(tmp_path, make_dataset(12)) as store:
        answer(store, "m", ["q11"], kind="model")
    with Store(tmp_path, make_dataset(6)) as store:
        begin(store, arms=[{"name": "plain"}, {"name": "timed", "time_limit": 5.0}])
        answer(store, "ann", ["q0"], study=STUDY, details={"arm": "plain"})
        answer(store, "bo", ["q0", "q1"], study=STUDY, details={"arm": "timed"})
        answer(store, "m", ["q0", "q0", "q1"], kind="model", status="error")
        rows = list(csv.DictReader(io.StringIO(download_csv(store).decode("utf-8-sig"))))
        report = summarise(store.snapshot())
    assert list(rows[0])[-1] == "counted_as"
    assert [(row["counted"], row["counted_as"]) for row in rows if row["responder"] == "bo"] == [
        ("false", "other_arm")
    ] * 2
    stated = +Counter({**report.in_figures, **report.left_out})
    assert Counter(row["counted_as"] for row in rows) == stated
    assert stated == {"headline": 1, "other_arm": 2, "failed_call": 2, "retried_call": 1, "other_item": 1}
    text = " ".join(render(report, Format.TEXT).split())
    assert "2 in the other arms" in text and "1 to items that are not in this dataset" in text
