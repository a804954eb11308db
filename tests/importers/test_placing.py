import pytest

from seedui.analysis.summary import summarise
from seedui.errors import SeeduiError
from seedui.results import import_results
from seedui.store import Store
from seedui.study.start import stored_study
from tests.report.studies import START, STUDY, answer, begin
from tests.support import download_csv, make_dataset, status_of

ITEMS = ["q0", "q1", "q2"]


@pytest.fixture
def elsewhere(tmp_path):
    """The log of another study with the same title, whose answers are earlier and all wrong."""
    with Store(tmp_path / "other", make_dataset()) as other:
        answer(other, "stranger", ITEMS, 0, study=STUDY, at=START - 1)
        answer(other, "bystander", ITEMS, 0, at=START - 1)
        (tmp_path / "log.csv").write_bytes(download_csv(other))
    return tmp_path / "log.csv"


def figures(store):
    status = status_of(store, stored_study(store))
    people = {each.name: each.state for each in status.annotators}
    return summarise(store.snapshot()).human.accuracy, status.overall.answers, people


@pytest.mark.parametrize("import_first", [False, True])
def test_an_import_with_the_studys_title_stays_apart(store, elsewhere, import_first):
    if import_first:
        import_results(store, elsewhere)
    begin(store, answers_per_item=1)
    answer(store, "ann", ITEMS[:2], study=STUDY)
    assert "Kept apart from the study “Human baseline”: 2" in str(import_results(store, elsewhere))
    assert figures(store) == (1, 2, {"ann": "away"})
    assert summarise(store.snapshot()).informal.answers == 6


def test_the_owner_can_count_an_import_in_the_study_later(store, elsewhere):
    with pytest.raises(SeeduiError, match="No study has been started"):
        import_results(store, elsewhere, into_study=True)
    begin(store, answers_per_item=2)
    answer(store, "ann", ITEMS, study=STUDY)
    import_results(store, elsewhere)
    assert "Counted in the study" in str(import_results(store, elsewhere, into_study=True))
    assert figures(store) == (0.5, 6, {"ann": "away", "stranger": "imported"})


def test_answers_under_an_annotators_own_id_wait_for_the_owners_word(store, elsewhere):
    begin(store)
    answer(store, "stranger", ["q5"], study=STUDY)
    assert "3 by this study's own annotators" in import_results(store, elsewhere).headline
    assert figures(store)[:2] == (1, 1)
    import_results(store, elsewhere, into_study=True)
    assert figures(store)[:2] == (0.25, 4)


def test_an_import_of_which_nothing_counts_is_not_called_counted(store, elsewhere):
    begin(store, cohorts=[{"name": "expert"}])
    said = str(import_results(store, elsewhere, into_study=True))
    assert summarise(store.snapshot()).human is None
    assert "Counted in" not in said and "none of their answers counts" in said
