import csv
import io

import pytest

from seedui.analysis.figures import Figures
from seedui.analysis.keys import corrections, key_error_rate
from seedui.analysis.summary import summarise
from seedui.errors import SeeduiError
from seedui.report.formats import render
from seedui.review.doubt import audit
from seedui.review.errata import errata_csv, import_errata
from seedui.review.rulings import draw_sample, rule
from seedui.store import Store
from tests.support import add_answers, dataset_of, make_dataset, typed_item

CHOICE, CITY, COUNT = MIXED = dataset_of(
    make_dataset(1)[0], typed_item("anls", "Lima", name="city"), typed_item("relaxed", "12", name="count")
)


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "state", MIXED) as store:
        for name, text in enumerate(["Twelve.", "twelve", "twelve", "12 people", "12.1"]):
            add_answers(store, f"person {name}", {"count": text, "q0": "A"})
        add_answers(store, "model", {"count": "12 People", "city": "Lina", "q0": "A"}, "model")
        yield store


def test_the_commonest_answers_against_a_typed_key_come_first_and_only_choices_are_ranked(store):
    found = audit(Figures(store.snapshot()))
    assert [each.item for each in found.doubts] == [CHOICE]
    assert [(each.item, each.rivals) for each in found.typed] == [
        (COUNT, [("twelve", 3), ("12 people", 2)]),
        (CITY, [("Lina", 1)]),
    ]


def test_an_accepted_answer_counts_for_everyone_beside_the_original_score(store):
    rule(store, COUNT, ["12", "12 people"], author="Ada")
    report = summarise(store.snapshot())
    assert (report.human.original, report.human.accuracy) == (0.6, 0.7)
    assert (report.models[0].original, report.models[0].accuracy) == (1.75 / 3, 2.75 / 3)
    assert "0 kept, 1 with more answers accepted, 0 with a corrected key" in render(report, "markdown")


def test_another_wording_is_no_faulty_key_but_another_key_is(store):
    draw_sample(store, 3)
    for item, answers in ((CHOICE, "A"), (COUNT, ["12", "twelve"]), (CITY, ["Quito"])):
        rule(store, item, answers, author="Ada")
    assert key_error_rate(store.snapshot()).faulty == 1


@pytest.mark.parametrize(
    ("answers", "verdict"),
    [(["12"], "keep"), (["12", '=a, "b"; 十二'], "extend"), (["007"], "change"), ([], "drop")],
)
def test_errata_carry_typed_rulings_in_a_column_of_their_own(store, tmp_path, answers, verdict):
    rule(store, COUNT, answers, author="Ada")
    errata = errata_csv(store.snapshot())
    [row] = csv.DictReader(io.StringIO(errata.decode("utf-8-sig")))
    assert (row["ruling"], row["accepted"], list(row)[-1]) == (verdict, "", "accepted_answers")
    (tmp_path / "errata.csv").write_bytes(errata)
    with Store(tmp_path / "other", MIXED) as other:
        import_errata(other, tmp_path / "errata.csv")
        assert corrections(other.snapshot()) == {COUNT.fingerprint: set(answers)}


def test_an_answer_written_by_hand_is_added_to_the_key(store, tmp_path):
    (tmp_path / "errata.csv").write_text("question_id,accepted\ncount,a dozen\n")
    import_errata(store, tmp_path / "errata.csv")
    assert corrections(store.snapshot()) == {COUNT.fingerprint: {"12", "a dozen"}}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (",", "is empty"),
        ("drop,x", "does not fit"),
        (',"[""a"", 1]"', "not a list"),
        (',"["" ""]"', "is empty"),
    ],
)
def test_a_bad_typed_ruling_is_refused_with_its_row(store, tmp_path, cells, message):
    (tmp_path / "errata.csv").write_text(f"question_id,accepted,ruling,accepted_answers\ncount,,{cells}\n")
    with pytest.raises(SeeduiError, match=f"row 2: .*{message}"):
        import_errata(store, tmp_path / "errata.csv")
