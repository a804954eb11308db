"""A set that mixes choices with typed answers, some of which earn part of a point."""

import json
from dataclasses import replace

import pytest

from seedui.analysis.live import LiveFigures
from seedui.analysis.own_score import tallies
from seedui.analysis.summary import summarise
from seedui.compare import Column, SideBySide
from seedui.compare.picks import VOTES, PickTable
from seedui.compare.search import ItemSearch
from seedui.errors import SeeduiError
from seedui.report.formats import render
from seedui.report.release import export
from seedui.results import import_results
from seedui.stats import baseline_interval
from seedui.stats.agreement import krippendorff_alpha
from seedui.store import Response, Store
from seedui.study.people.quality import NOTABLE, conduct
from tests.support import add_answers, dataset_of, make_dataset, typed_item

MIXED = dataset_of(
    replace(make_dataset(1)[0], subset=""),
    typed_item("anls", "abcd", name="doc"),
    typed_item("relaxed", "100", name="chart"),
    typed_item("number", "-2.5", name="sum", precision=1),
    typed_item("exact", "None", name="word"),
)
PEOPLE = {
    "Ada": {"q0": "A", "doc": "abcx", "chart": "99", "sum": "-2.50", "word": "None"},
    "Bo": {"q0": "B", "doc": "ABCX", "chart": "101", "sum": "-2.5", "word": "=1+1"},
    "Cy": {"q0": "A", "doc": "abcd", "chart": "50", "sum": "3", "word": "N/A"},
    "Di": {"chart": "50.0"},
}
MODELS = {
    "one": {"q0": "A", "doc": "abcx", "chart": "100"},
    "two": {"q0": "B", "doc": "abxy", "chart": "100.0"},
}


@pytest.fixture
def mixed(tmp_path):
    with Store(tmp_path / "state", MIXED) as store:
        for kind, group in (("human", PEOPLE), ("model", MODELS)):
            for name, answers in group.items():
                add_answers(store, name, answers, kind)
        yield store


def test_every_figure_is_a_mean_of_scores(mixed):
    report = summarise(mixed.snapshot())
    scores = [1, 0.75, 1, 1, 1, 0, 0.75, 1, 1, 0, 1, 1, 0, 0, 0, 0]
    who, items = zip(*((name, item) for name, given in PEOPLE.items() for item in given), strict=True)
    human = report.human
    assert [human.accuracy, human.low, human.high] == pytest.approx(
        list(vars(baseline_interval(scores, who, items)).values())
    )
    assert [model.accuracy for model in report.models] == pytest.approx([2.75 / 3, 1.5 / 3])
    with mixed.read() as ledger:
        own = tallies(ledger, MIXED, "id-Ada")[0]
    assert (own.accuracy, own.counts) == (4.75 / 5, "4 of 5 in full")


def test_there_is_no_mcnemar_on_fractions_and_no_chance_for_typed_answers(mixed):
    report = summarise(mixed.snapshot())
    [pair] = report.model_pairs
    assert (pair.only_first_right, pair.only_second_right, pair.mcnemar_p, report.chance) == (
        1,
        0,
        None,
        None,
    )
    text = render(report, "markdown")
    assert "McNemar" not in text
    assert "| Chance | 25.0 | – |" in text and "Chance is" not in text
    assert "On 1 item of the dataset, a typed answer is right if it is within 5%" in text


def test_a_harnesss_verdicts_are_left_out_where_they_would_hide_parts_of_a_point(mixed):
    add_answers(mixed, "three", {"doc": "abcx", "chart": "100"}, "model", harness_correct=False)
    assert [each.harness_items for each in summarise(mixed.snapshot()).models if each.name == "three"] == [1]


def test_the_majority_is_the_commonest_answer_whatever_the_key(mixed):
    # 50 wins over 99 and 101, which are both right. The last item is a tie of three.
    expected = (1 + 0.75 + 0 + 1 + 1 / 3) / 5
    assert summarise(mixed.snapshot()).agreement.majority_vote.accuracy == pytest.approx(expected)


def test_mixing_letters_with_texts_does_not_raise_agreement():
    items, answers = "11223344", [*"ABAB", "yes", "no", "yes", "no"]
    assert krippendorff_alpha(items, answers, kinds="cccctttt") == krippendorff_alpha(items[:4], answers[:4])


def test_compare_takes_two_spellings_of_a_number_as_one_answer(mixed):
    def beside(*names):
        columns = [Column(name, name, f"id-{name}") for name in names]
        table = PickTable(mixed, LiveFigures(mixed))
        return SideBySide(table, ItemSearch(mixed.dataset), table.poll(), columns, "")

    assert [item.question_id for item in beside("one", "two").find("", "", "disagree")] == ["q0", "doc"]
    pair = beside(VOTES, "one").head_to_head()
    assert pair.accuracies[0].accuracy == pytest.approx(1.75 / 3)


def test_two_right_answers_do_not_disagree(mixed):
    add_answers(mixed, "near", {"chart": "101"}, "model")
    table = PickTable(mixed, LiveFigures(mixed))
    columns = [Column(name, name, f"id-{name}") for name in ("one", "near")]
    assert not SideBySide(table, ItemSearch(mixed.dataset), table.poll(), columns, "").find(
        "", "", "disagree"
    )


def test_typing_one_thing_throughout_is_a_habit():
    def breaches(texts):
        given = [Response("", "", "", 0, None, text=text) for text in texts]
        return conduct([*given, Response("", "", "", 0, "A", shown_order="AB")], {}).breaches(NOTABLE, 20)

    assert breaches(["x", "X."] * 10) == ["gave one position or text on 100% of items"]
    assert breaches(map(str, range(20))) == []


def test_an_export_imports_to_the_same_figures(mixed, tmp_path):
    def figures(store):
        return json.loads(render(summarise(store.snapshot()), "json"))

    add_answers(mixed, "two", {"sum": None}, "model", reply="About 3, or 4.", status="unparsed")
    export(mixed, tmp_path / "release")
    with Store(tmp_path / "other", MIXED) as other:
        import_results(other, [tmp_path / "release"])
        assert figures(other) == figures(mixed)
    before = figures(mixed)
    import_results(mixed, [tmp_path / "release"])
    assert figures(mixed) == before


def imported(folder, table):
    (folder / "in.csv").write_text(table)
    with Store(folder / "new", MIXED) as store:
        import_results(store, [folder / "in.csv"])
        return [(each.status, each.text) for each in store.snapshot().responses]


@pytest.mark.parametrize("column", ["text", "choice"])
def test_a_table_of_typed_answers_imports(tmp_path, column):
    table = f"responder,question_id,{column}\nAda,word,None\nAda,sum,-2.5\nAda,doc,\n"
    assert imported(tmp_path, table) == [("answered", "None"), ("answered", "-2.5")]


def test_a_models_typed_answer_is_read_from_its_reply(tmp_path):
    table = 'responder,responder_kind,question_id,reply\nm,model,sum,"1 - 3.5\nANSWER: -2.5"\nm,model,doc,\n'
    assert imported(tmp_path, table) == [("answered", "-2.5"), ("unparsed", None)]


def test_an_imported_decimal_comma_is_refused_with_its_place(tmp_path):
    with pytest.raises(SeeduiError, match=r"row 2: Write 2.5, with a point"):
        imported(tmp_path, 'responder,question_id,text\nAda,sum,"-2,5"\n')
