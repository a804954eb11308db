import csv
import io
from dataclasses import replace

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
from tests.mixed_items import CLICK, ORDER, SELECT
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


NUMBER, FORMULA = typed_item("number", "12", name="n"), typed_item("math", "2x", name="f")


def changed_to(folder, item, key, separator=","):
    (folder / "errata.csv").write_text(
        f'question_id;ruling;accepted\n{item.question_id};change;"{key}"\n'.replace(";", separator)
    )
    with Store(folder / "state", dataset_of(item)) as store:
        import_errata(store, folder / "errata.csv")
        return store.snapshot().marks


@pytest.mark.parametrize(
    ("item", "key", "separator", "right"),
    [
        *((SELECT, key, ",", "A, B") for key in ("AB", "b,a", "Mars, Venus", '[""A"", ""B""]')),
        (ORDER, "DCBA", ",", "D, C, B, A"),
        (CLICK, "0, 0, 0.1, 0.1", ",", "60, 40"),
        (CLICK, "[0, 0, 20, 20]", ",", "10, 10"),
        (NUMBER, "3,450", ",", "3450"),
        (NUMBER, "1.234,5", ";", "1234.5"),
        (NUMBER, "35%", ",", "0.35"),
        (FORMULA, "3,450", ",", "3450"),
        (FORMULA, "3,5", ";", "7/2"),
        (FORMULA, "35%", ",", "35%"),
        (replace(CHOICE, choices=("bad", "good", "fair", "poor"), key="B"), "bad", ",", "A"),
    ],
)
def test_a_corrected_key_is_read_as_in_a_dataset(tmp_path, item, key, separator, right):
    marks = changed_to(tmp_path, item, key, separator)
    assert marks.mark(item, right).is_right and not marks.mark(item, item.key).is_right


@pytest.mark.parametrize(
    ("item", "key", "message"),
    [
        (SELECT, "Z", "not one of A to D"),
        (SELECT, "1, 2", "in two ways"),
        (ORDER, "A, A, B, C", "twice"),
        (CLICK, "top left", "not a box"),
        (CLICK, "10, 10", "not a box"),
        (CLICK, "300, 20, 40, 40", "does not fit"),
        (NUMBER, "many", "not a number"),
    ],
)
def test_a_key_that_a_dataset_could_not_have_is_refused_in_errata_and_on_the_page(
    tmp_path, item, key, message
):
    with pytest.raises(SeeduiError, match=f"row 2: .*{message}"):
        changed_to(tmp_path, item, key)
    with Store(tmp_path / "state", dataset_of(item)) as store, pytest.raises(SeeduiError, match=message):
        rule(store, item, [key], author="Ada")


def test_a_comma_that_may_mark_decimals_is_refused(tmp_path):
    with pytest.raises(SeeduiError, match=r"Write 3\.450 or 3450"):
        changed_to(tmp_path, NUMBER, "3,450", ";")


def test_a_given_answer_is_accepted_beside_the_key_as_it_was_stored(tmp_path):
    lettered = replace(SELECT, choices=("B", "A", "A, B", "C"))
    with Store(tmp_path, dataset_of(lettered, CLICK, NUMBER)) as store:
        for item, given in ((lettered, "A, B"), (CLICK, "10, 10"), (NUMBER, "a dozen")):
            assert rule(store, item, [item.key, given], author="Ada").accepted == {item.key, given}
