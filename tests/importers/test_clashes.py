"""Two files that use one name."""

import pytest

from seedui.errors import SeeduiError
from seedui.results import import_results
from seedui.store import Store
from tests.importers.runs import stored, write_csv
from tests.support import download_csv, make_dataset, run_seedui


@pytest.fixture
def log(tmp_path):
    def written(lab, choices, **more):
        (tmp_path / lab).mkdir(exist_ok=True)
        rows = [
            {"responder": "P1", "question_id": f"q{n}", "choice": choice, **more}
            for n, choice in enumerate(choices)
        ]
        return write_csv(tmp_path / lab / "responses.csv", rows)

    return written


@pytest.mark.parametrize("more", [{}, {"responder_id": "1"}, {"responder_kind": "model"}])
def test_two_labs_p1_are_refused_until_they_are_labelled(store, log, more):
    first, second = log("a", "ABC", **more), log("b", "ABDD", **more)
    with pytest.raises(SeeduiError, match=r"P1.*--label"):
        import_results(store, [first, second])
    import_results(store, first)
    with pytest.raises(SeeduiError, match=r"row 4: P1 .*--label"):
        import_results(store, second)
    assert [import_results(store, second, label="B").added for _ in range(2)] == [4, 0]
    assert sorted(each.name for each in store.snapshot().responders.values()) == ["P1", "P1 (B)"]


def test_the_clash_is_found_in_the_labs_own_downloads_too(store, log, tmp_path):
    for lab, choices in (("a", "AB"), ("b", "AC")):
        with Store(tmp_path / f"state {lab}", make_dataset()) as theirs:
            import_results(theirs, log(lab, choices))
            (tmp_path / f"{lab}.csv").write_bytes(download_csv(theirs))
    with pytest.raises(SeeduiError, match="--label"):
        import_results(store, [tmp_path / "a.csv", tmp_path / "b.csv"])
    import_results(store, tmp_path / "a.csv")
    assert import_results(store, tmp_path / "b.csv", label="B").added == 2


@pytest.mark.parametrize(
    ("column", "cells"), [("seconds", (4, 9)), ("answered_at", ("2026-03-01T10:00", "2026-03-09T10:00"))]
)
def test_the_same_answers_at_other_times_are_another_persons(store, log, column, cells):
    import_results(store, log("a", "AB", **{column: cells[0]}))
    with pytest.raises(SeeduiError, match="--label"):
        import_results(store, log("b", "AB", **{column: cells[1]}))


def test_the_same_or_a_grown_file_is_harmless_even_with_a_repeat_in_it(store, log):
    import_results(store, path := log("a", "AB"))
    assert import_results(store, path).added == 0
    with log("a", "ABC").open("a") as file:
        file.write("P1,q0,D\n")
    summary = import_results(store, path)
    assert (summary.added, summary.notes, stored(store)["P1", "q0"].choice) == (1, (), "A")


def test_a_file_that_had_a_label_is_not_added_again_without_it(store, log):
    import_results(store, log("a", "AB"), label="A")
    with pytest.raises(SeeduiError, match="with the label “A”"):
        import_results(store, log("a", "ABC"))


def test_the_owner_can_say_that_it_is_one_person(store, log):
    import_results(store, log("a", "AB"))
    assert import_results(store, log("b", "CBA"), merge=True).added == 1


def test_a_merge_that_no_shared_item_can_check_is_said(store, log, tmp_path):
    import_results(store, log("a", "AB"))
    later = write_csv(tmp_path / "later.csv", [{"responder": "P1", "question_id": "q5", "choice": "A"}])
    assert "later.csv added answers to P1" in str(import_results(store, later))


def test_the_command_takes_a_label(tmp_path):
    path = write_csv(tmp_path / "a.csv", [{"responder": "P1", "question_id": "sample-01", "choice": "A"}])
    done = run_seedui("import", path, "--label", "Oslo", "--data", "sample", "--state", tmp_path / "state")
    assert "P1 (Oslo) (human): 1 added" in done.stdout
