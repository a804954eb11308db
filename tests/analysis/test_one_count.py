import pytest

from seedui import scoring
from seedui.analysis import own_score
from seedui.analysis.answers import Answers
from seedui.analysis.figures import Figures
from seedui.analysis.summary import summarise
from seedui.store import Responder, Response, Store
from tests.support import dataset_of, make_dataset, typed_item


class ShareOfLetters:
    """A typed answer earns the share of "word" that it spells."""

    gives_fractions = True

    def canonical(self, item, answer):
        return answer.lower()

    def score(self, item, answer, accepted):
        return len(answer) / 4 if "word".startswith(answer.lower()) else 0.0

    def settles(self, item, answer, accepted):
        return True

    def chance(self, item, accepted):
        return None


def add(store, who, kind, rows):
    with store.write() as change:
        change.add_responder(Responder(who, kind, who))
        for n, (place, answer, fields) in enumerate(rows):
            item = store.dataset[place]
            response = Response(f"{who}{n}", who, item.fingerprint, n, None, **fields)
            change.add_response(response.with_answer(item, answer), item)


def test_a_new_scorer_with_fractions_reaches_every_figure(tmp_path, monkeypatch):
    monkeypatch.setitem(scoring.SCORERS, "letters", ShareOfLetters())
    dataset = dataset_of(*(typed_item("letters", "word", name=name) for name in "abcd"))
    with Store(tmp_path, dataset) as store:
        for who, kind, typed in (
            ("ann", "human", "word wo x wor"),
            ("bob", "human", "WORD WO X WOR"),
            ("m", "model", "word w w x"),
        ):
            add(store, who, kind, [(n, text, {}) for n, text in enumerate(typed.split())])
        report = summarise(store.snapshot())
        page = Figures(store.snapshot()).model_scores()["m"].overall.ours
        with store.read() as ledger:
            own = own_score.tallies(ledger, dataset, "ann")[0]
    assert report.human.accuracy == own.accuracy == 9 / 16
    assert report.models[0].accuracy == page.accuracy == 6 / 16
    assert report.models[0].vs_human.gap == pytest.approx(3 / 16)
    assert (own.right, page.right, report.chance, report.agreement.alpha) == (1, 1, None, 1)


def test_the_report_and_the_models_page_count_failed_calls_alike(tmp_path):
    failed = {"status": "error", "harness_correct": False}
    with Store(tmp_path, make_dataset(3)) as store:
        key, first, second, _ = store.dataset[0].key, *store.dataset
        rows = [(0, None, failed), (0, key, {"harness_correct": True}), (1, None, failed), (1, None, failed)]
        add(store, "m", "model", rows)
        snapshot = store.snapshot()
    [model], page = summarise(snapshot).models, Figures(snapshot).model_scores()["m"].overall
    assert (model.accuracy, model.errors, model.harness_accuracy) == (1, 1, 0.5)
    assert (page.ours.accuracy, page.failed, page.harness.accuracy) == (1, 1, 0.5)
    standing = {at: each.response_id for at, each in Answers(snapshot).by_item("m").items()}
    assert standing == {first.fingerprint: "m1", second.fingerprint: "m3"}
