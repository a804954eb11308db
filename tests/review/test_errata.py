import csv
import io
from dataclasses import replace

import openpyxl
import pytest

from seedui.analysis.keys import corrections
from seedui.errors import SeeduiError
from seedui.review.errata import errata_csv, import_errata
from seedui.review.rulings import rule
from seedui.store import Store
from tests.support import make_dataset

REASON = '=HYPERLINK("x"), 見て;\nagain'


@pytest.fixture
def exported(store):
    for item, letters in zip(store.dataset, ["A", "D", "CA", ""], strict=False):
        rule(store, item, letters, author="@ada", reason=REASON)
    return errata_csv(store.snapshot())


@pytest.fixture
def fresh(tmp_path):
    with Store(tmp_path / "fresh", make_dataset()) as opened:
        yield opened


def load(store, content, **options):
    path = store.state / "errata.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return import_errata(store, path, **options)


def rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_round_trip_keeps_every_cell_and_a_second_import_adds_nothing(exported, fresh):
    assert load(fresh, exported).added == 4
    assert errata_csv(fresh.snapshot()) == exported
    again = load(fresh, exported)
    assert (again.added, again.unchanged) == (0, 4)


def test_no_cell_is_a_formula_and_anonymous_has_no_free_text(store, exported):
    assert not any(cell.startswith(("=", "@")) for row in rows(exported) for cell in row)
    anonymous = errata_csv(store.snapshot(), anonymous=True)
    assert {(row[4], row[6]) for row in rows(anonymous)[1:]} == {("", "")}


def test_errata_survive_a_spreadsheet_that_retypes_ids(tmp_path):
    items = make_dataset(2).items
    dataset = replace(
        make_dataset(), items=(replace(items[0], question_id="007"), replace(items[1], question_id="7"))
    )
    with Store(tmp_path / "a", dataset) as first, Store(tmp_path / "b", dataset) as second:
        rule(first, dataset[0], "C", author="Ada")
        book = openpyxl.Workbook()
        for row in rows(errata_csv(first.snapshot())):
            book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
        book.save(tmp_path / "errata.xlsx")
        import_errata(second, tmp_path / "errata.xlsx")
        assert corrections(second.snapshot()) == {dataset[0].fingerprint: {"C"}}


def test_typed_file_needs_only_ids_and_letters(fresh):
    load(fresh, "Question ID;Accepted;Ruling\nq0;b, c;\nq1;;Drop\nq2;;keep\n")
    assert list(corrections(fresh.snapshot()).values()) == [{"B", "C"}, set(), {"C"}]


def test_ruling_made_here_stands_unless_overruled(exported, fresh):
    item = fresh.dataset[1]
    rule(fresh, item, "C", author="Bo")
    assert load(fresh, exported).conflicts == ["q1"]
    assert corrections(fresh.snapshot())[item.fingerprint] == {"C"}
    assert load(fresh, exported, overrule=True).added == 1
    assert corrections(fresh.snapshot())[item.fingerprint] == {"D"}


def test_ruling_never_lands_on_another_question_with_the_same_id(tmp_path, exported):
    dataset = make_dataset()
    reworded = tuple(replace(item, question="Other?") for item in dataset)
    with Store(tmp_path / "one", replace(dataset, items=(reworded[0], *dataset[1:]))) as store:
        done = load(store, exported)
        assert (done.added, done.unknown) == (3, ["q0"])
    with Store(tmp_path / "all", replace(dataset, items=reworded)) as store:
        with pytest.raises(SeeduiError, match="about other questions"):
            load(store, exported)
        assert corrections(store.snapshot()) == {}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("q1,B,change,E,", '"E" is not a choice'),
        ("q1,B,change,,", "accepted is empty"),
        ("q1,B,drop,C,", "does not fit"),
        ("q1,B,keep,C,", "does not fit"),
        ("q1,B,change,B,", "does not fit"),
        ("q1,B,maybe,C,", '"maybe" is unknown'),
        ("q0,A,change,C,", "an earlier row rules otherwise"),
        (",B,change,C,", "question_id is empty"),
        (f"q1,B,change,C,item-{make_dataset()[2].fingerprint}", "stands for q2"),
    ],
)
def test_bad_row_is_named_and_nothing_is_imported(fresh, row, message):
    with pytest.raises(SeeduiError, match=f"errata.csv, row 3: .*{message}"):
        load(fresh, f"question_id,key,ruling,accepted,item\nq0,A,change,B,\n{row}\n")
    assert corrections(fresh.snapshot()) == {}
