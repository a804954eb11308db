import csv
import io

import pytest

from seedui.analysis.figures import Figures
from seedui.analysis.grading import ungraded_answers
from seedui.errors import SeeduiError
from seedui.review.grade_sheet import grades_csv, read_grades
from seedui.review.grades import add_grades
from seedui.review.rulings import rule
from seedui.store import Store
from tests.support import add_answers, dataset_of, typed_item

CODE, CITY = TYPED = dataset_of(typed_item("graded", "x", name="007"), typed_item("graded", "Lima"))
TEXTS = ["=1+1", "5/8", "0042", "3.50", "十二, or so"]


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "state", TYPED) as store:
        for n, text in enumerate(TEXTS):
            add_answers(store, f"Giver {n}", {"007": text, "t": "Quito"})
        yield store


@pytest.fixture
def rows(store):
    """The exported sheet, with all but Quito called right."""
    text = grades_csv(ungraded_answers(Figures(store.snapshot()).answers)).decode("utf-8-sig")
    assert "Giver" not in text
    found = csv.DictReader(io.StringIO(text))
    return [row | {"verdict": "wrong" if row["text"] == "Quito" else " Right"} for row in found]


@pytest.fixture
def read(store, tmp_path):
    def read(rows, encoding="utf-8"):
        with (tmp_path / "sheet.csv").open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=";").writerows([rows[0], *(row.values() for row in rows)])
        return read_grades(tmp_path / "sheet.csv", Figures(store.snapshot()))

    return read


def test_a_spreadsheet_runs_no_answer_and_shows_none_as_a_date(rows):
    assert {row["text"] for row in rows} == {"'=1+1", "'5/8", "'0042", "3.50", "十二, or so", "Quito"}


@pytest.mark.parametrize(
    "saved",
    [
        lambda row: row | {"question_id": row["question_id"].lstrip("0"), "text": row["text"].rstrip("0")},
        lambda row: {name: row[name] for name in ("verdict", "text", "question_id")},
    ],
    ids=["retyped by a spreadsheet", "without ids"],
)
def test_a_sheet_gives_the_owners_verdicts_once(store, rows, read, saved):
    sheet = read(list(map(saved, rows)))
    assert (add_grades(store, sheet.grades), add_grades(store, sheet.grades), sheet.unknown) == (6, 0, [])
    marks = store.snapshot().marks
    assert {marks.mark(CODE, text) for text in TEXTS} == {(1, "owner")}
    assert marks.mark(CITY, "quito") == (0, "owner")


def test_a_sheet_in_a_local_code_page_is_refused_with_the_cause(rows, read):
    with pytest.raises(SeeduiError, match="UTF-8"):
        read(rows, "gbk")


def test_a_verdict_against_a_key_that_has_changed_since_is_left_out(store, rows, read):
    rule(store, CITY, ["Cusco"], author="Ada")
    sheet = read(rows)
    assert (len(sheet.grades), [rows[n - 2]["text"] for n in sheet.unknown]) == (5, ["Quito"])


def test_a_bad_row_is_refused_with_its_cause(rows, read):
    city, code = (next(row for row in rows if row["question_id"] == id_) for id_ in ("t", "007"))
    for change, cause in (
        ({"verdict": "maybe"}, "unknown"),
        ({"verdict": "right"}, "the other verdict"),
        ({"answer_id": code["answer_id"]}, "belongs to another row"),
    ):
        with pytest.raises(SeeduiError, match=f"row 3: .*{cause}"):
            read([city, city | change])
