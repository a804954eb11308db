import pytest

from seedui.analysis.summary import summarise
from seedui.results import import_results


@pytest.fixture
def add(store, tmp_path):
    def imported(columns, *rows):
        """Each row is a responder and the cells under `columns`. It answers the next item."""
        lines = [f"{store.dataset[n % 12].question_id},A,{row}" for n, row in enumerate(rows)]
        (tmp_path / "log.csv").write_text("\n".join([f"question_id,choice,responder,{columns}", *lines]))
        summary = import_results(store, tmp_path / "log.csv")
        return " ".join(summary.notes), summarise(store.snapshot())

    return imported


def test_cohorts_arms_and_confidence_come_in(add):
    notes, report = add("cohort,arm,confidence", "a,x,timed,1", "b,x,Plain,5.0", "b,,,NA", "c,y,PLAIN,5")
    assert list(report.arms) == ["Plain", "timed"] and "call that arm “plain”" in notes
    assert {name: each.human.answers for name, each in report.cohorts.items()} == {"x": 2, "y": 1}
    assert {level: each.answers for level, each in report.confidence.items()} == {5: 2}


def test_an_arm_with_hints_is_not_taken_for_the_headline(add):
    assert list(add("arm,shown_hint", "a,one,B", "b,two,")[1].arms) == ["two", "one"]


@pytest.mark.parametrize(
    ("columns", "rows", "note"),
    [
        ("confidence", ["a,high", "a,2.5"], "a confidence that is not a whole number from 1 to 5, in 2 rows"),
        ("confidence", ["a,0.4", "a,0.9", "a,1"], "the column has another scale"),
        ("cohort", ["a,x", "a,y"], "A person has one cohort, but the rows of a differ"),
        ("arm", ["a,x", "a,y"], "A person has one arm, but the rows of a differ"),
        ("cohort", ["a," + "x" * 600], "a name of over 100 characters under cohort"),
        ("arm", [f"p{n},{n}" for n in range(51)], "it has 51 values"),
        ("shown_hint", ["a,AB"], "a shown_hint that is no answer"),
    ],
)
def test_a_value_that_can_not_be_used_costs_a_note_and_no_answer(add, columns, rows, note):
    notes, report = add(columns, *rows)
    assert note in notes
    assert report.human.answers == len(rows)
    assert not (report.cohorts or report.arms or report.confidence)


def test_someone_in_two_arms_is_pooled_with_neither(add):
    _, report = add("arm", "a,x", "a,y", "b,x")
    assert {name: each.human.answers for name, each in report.arms.items()} == {"x": 1, "(several arms)": 2}


def test_a_second_import_can_not_move_someone_in_silence(add):
    add("cohort", "a,x")
    notes, report = add("cohort", "a,y")
    assert "stays as it was first stored" in notes and list(report.cohorts) == ["x"]
