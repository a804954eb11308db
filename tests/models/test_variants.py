import asyncio
import re

import pytest

from seedui.analysis.figures import Figures
from seedui.analysis.own_score import against_models
from seedui.analysis.summary import summarise
from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.models.endpoints import Endpoint, Settings
from seedui.models.retry import Pace
from seedui.models.run_plan import RunPlan
from seedui.models.runs import Run
from seedui.report.release import export
from seedui.report.results_page import ResultsViewer, draw
from seedui.report.sections import document
from seedui.report.sections.methods import still_to_supply
from seedui.report.sections.models import position_bias
from seedui.results import import_results
from seedui.review.doubt import audit
from seedui.store import Store
from seedui.store.events import RemovalEvent, RenameEvent
from tests.model_server import Say, error
from tests.models.test_eval_command import evaluate
from tests.support import Swatch, add_answers, dataset_of, eventually, make_dataset, read_log, typed_item

CIRCULAR = RunPlan(circular=True)


def knowing(items):
    """Finds the key's text wherever it stands on these items, and says A to the rest."""
    keys = {item.question: item.choices[item.letters.index(item.key)] for item in items}

    def reply(call):
        shown = {text: letter for letter, text in re.findall(r"^([A-Z])\) (.*)$", call.text, re.M)}
        return f"ANSWER: {shown[keys[call.question]] if call.question in keys else 'A'}"

    return reply


def ask(store, server, plan=CIRCULAR, items=None, **fields):
    endpoint = Endpoint(**{"model": "m", "api_url": server.url, "same_model": True, **fields})
    return asyncio.run(Run(store, endpoint, items or store.dataset, Pace(1, first_wait=0.002), plan).run())


def only_model(store):
    (model,) = summarise(store.snapshot()).models
    return model


def titles(store):
    return {section.title for section in document(summarise(store.snapshot())).sections}


def test_a_model_that_knows_half_and_says_a_to_the_rest_scores_exactly_half(serve, store):
    server = serve(knowing(store.dataset.items[:6]))
    ask(store, server, RunPlan())
    assert only_model(store).circular_accuracy is None
    assert not titles(store) & {"Rotated choices", "Repeated runs"}

    progress = ask(store, server)
    assert (progress.total, progress.earlier) == (48, 12)
    assert len({call.text for call in server.calls}) == len(server.calls) == 48
    model = only_model(store)
    assert (model.circular_accuracy, model.circular.mean_accuracy, model.circular.items) == (0.5, 0.625, 12)
    assert model.accuracy == model.circular.plain_accuracy == 7 / 12
    assert model.position_shares == {"A": 8 / 12, "B": 2 / 12, "C": 1 / 12, "D": 1 / 12}
    assert "Rotated choices" in titles(store)


def test_a_rotation_is_logged_in_the_dataset_s_letters(serve, store):
    ask(store, serve("ANSWER: A"), items=store.dataset.items[1:2], settings=Settings(image=False))
    rows = eventually(lambda: len(found := read_log(store.state)) == 4 and found)
    names = ("variant", "shown_order", "choice", "harness_choice", "correct", "harness_correct")
    assert sorted(tuple(row[name] for name in names) for row in rows) == [
        ("no image", "", "A", "A", "0", "0"),
        ("rotation 1", "BCDA", "B", "B", "1", "1"),
        ("rotation 2", "CDAB", "C", "C", "0", "0"),
        ("rotation 3", "DABC", "D", "D", "0", "0"),
    ]
    assert only_model(store).name == "m (no image)"


def test_variants_change_no_other_figure(serve, store):
    for n, name in enumerate(("Ann", "Bo", "Cy")):
        person = add_answers(store, name, {item.question_id: item.key for item in store.dataset.items[n:]})
    server = serve(knowing(store.dataset.items[:6]))
    ask(store, server, RunPlan())
    ask(store, serve("ANSWER: B"), RunPlan(), model="other")

    def figures():
        report = summarise(store.snapshot())
        with store.read() as ledger:
            own = against_models(ledger, store.dataset, person)
        models = [(each.name, each.accuracy, each.vs_human, each.position_bias) for each in report.models]
        return (
            models,
            report.model_pairs,
            report.subsets,
            report.annotators,
            audit(Figures(store.snapshot())),
            own,
        )

    before = figures()
    ask(store, server, RunPlan(circular=True, repeats=3))
    assert figures() == before


def test_an_item_with_a_failed_rotation_is_left_out_until_it_is_asked_again(serve, store):
    knows = knowing(store.dataset)
    failing = serve(lambda call: error(400, "No") if "A) south 3" in call.text else knows(call))
    assert ask(store, failing).failed == 1
    model = only_model(store)
    assert (model.circular_accuracy, model.circular.items, model.circular.left_out) == (1, 11, 1)
    assert model.errors == 0

    ask(store, server := serve(knows))
    assert len(server.calls) == 1
    assert only_model(store).circular.items == 12


def test_an_item_that_cannot_be_rotated_counts_once_the_others_all_are(serve, tmp_path):
    fixed = Item("f", "Which?", ("red", "green", "Both A and B"), "A", "", "", "f", Swatch(1), {})
    dataset = dataset_of(*make_dataset(2), fixed, typed_item("exact", "A"))
    server = serve("ANSWER: A")
    with Store(tmp_path, dataset) as store:
        ask(store, server, RunPlan())
        ask(store, server, items=dataset.items[:1])
        assert (only_model(store).circular.items, only_model(store).circular_accuracy) == (1, 0)
        ask(store, server)
        circular = only_model(store).circular
        assert (circular.items, circular.unrotated, circular.left_out, circular.accuracy) == (3, 1, 0, 1 / 3)
        assert len(server.calls) == 10
        with pytest.raises(SeeduiError, match="nothing to rotate"):
            ask(store, server, items=dataset.items[2:])


def test_repeats_give_the_spread_between_runs_of_typed_items_too(serve, tmp_path):
    of_a, of_b = iter(("7", "7.0", "7")), iter(("2", "1", "2"))
    server = serve(lambda call: f"ANSWER: {next(of_a if 'Question a?' in call.text else of_b)}")
    dataset = dataset_of(typed_item("number", "7", name="a"), typed_item("number", "2", name="b"))
    with Store(tmp_path, dataset) as store:
        progress = ask(store, server, RunPlan(repeats=3))
        model = only_model(store)
        assert titles(store) & {"Repeated runs", "Position bias", "Rotated choices"} == {"Repeated runs"}
    assert progress.answered == 6
    assert len({call.text for call in server.calls}) == 2
    assert sorted(model.repeats.accuracies) == [0.5, 1, 1]
    assert model.repeats.standard_deviation == pytest.approx(0.288675, abs=1e-6)
    assert (model.repeats.same_answer, model.position_shares) == (0.5, {})


@pytest.mark.parametrize("stream", [False, True])
def test_a_change_of_version_is_warned_of_once_and_reported(serve, store, stream):
    def served(version, fingerprint):
        return Say("A", envelope={"model": version, "system_fingerprint": fingerprint})

    first = ask(store, serve(served("m-0513", "fp_1")), RunPlan(), store.dataset.items[:3], stream=stream)
    assert not first.notes
    server = serve([served("m-0806", None), served("m-0806", "fp_2"), served("m-0806", "fp_3")])
    notes = [note for note in ask(store, server, RunPlan(), stream=stream).notes if "changed" in note]
    assert len(notes) == 2
    assert "version changed within the run, from m-0513 to m-0806" in notes[0]
    assert "fingerprint changed within the run, from fp_1 to fp_2" in notes[1]
    model = only_model(store)
    assert (model.versions, model.system_fingerprints) == (["m-0513", "m-0806"], ["fp_1", "fp_2", "fp_3"])
    assert (model.input_tokens, model.output_tokens) == (1200, 120)


@pytest.mark.parametrize("file", ["", "responses.csv"])
def test_variants_and_provenance_survive_an_export_a_rename_and_a_removal(serve, store, tmp_path, file):
    knows = knowing(store.dataset.items[:6])
    server = serve(lambda call: Say(knows(call), envelope={"model": "m-0513", "system_fingerprint": "fp"}))
    ask(store, server, RunPlan(circular=True, repeats=2))
    original = only_model(store)
    export(store, tmp_path / "release")
    card = (tmp_path / "release" / "README.md").read_text()
    assert all(fact in card for fact in ("m-0513", "6,000", original.dates[0], "every rotation"))
    assert "exact version" not in card
    if file:
        (tmp_path / "release" / "release.json").unlink()

    with Store(tmp_path / "other", store.dataset) as other:
        import_results(other, tmp_path / "release" / file)
        model = only_model(other)
        for name in ("circular", "repeats", "versions", "system_fingerprints", "dates", "input_tokens"):
            assert getattr(model, name) == getattr(original, name)
        with other.write() as change:
            change.add_event(RenameEvent(model.responder_id, name="new"))
        assert (only_model(other).name, only_model(other).circular_accuracy) == ("new", 0.5)
        with other.write() as change:
            change.add_event(RemovalEvent(model.responder_id, removed=True))
        assert not other.snapshot().responders


def test_the_command_prints_both_and_asks_nothing_twice(serve, tmp_path):
    server = serve()
    for _ in range(2):
        result = evaluate(server, tmp_path, "--limit", "1", "--circular", "--repeats", "2")
        assert result.exit_code == 0
        assert "Right under every rotation: 0.0% of 3 items. Mean over rotations: 25.0%." in result.stdout
        assert "2 runs on 3 items" in result.stdout
    assert len(server.calls) == 15


def test_a_removed_model_that_is_imported_again_brings_its_variants(serve, store, tmp_path):
    ask(store, serve(knowing(store.dataset.items[:6])))
    export(store, tmp_path / "release")
    who = only_model(store).responder_id
    with store.write() as change:
        change.add_event(RemovalEvent(who, removed=True))
    import_results(store, tmp_path / "release")
    assert only_model(store).circular_accuracy == 0.5


def test_the_report_names_a_lean_and_asks_only_for_the_facts_that_it_lacks(tmp_path):
    with Store(tmp_path / "state", make_dataset(80, per_image=1)) as store:
        rows = [
            f"{name},model,q{n},{item.key if n < 40 else guess or 'ABCD'[n // 4 % 4]},many"
            for name, guess in (("leaning", "A"), ("even", ""))
            for n, item in enumerate(store.dataset)
        ]
        log = tmp_path / "log.csv"
        log.write_text("\n".join(["responder,responder_kind,question_id,choice,input_tokens", *rows]))
        import_results(store, log)
        report = summarise(store.snapshot())
    assert {each.name: each.position_bias.favoured for each in report.models} == {
        "leaning": "A",
        "even": None,
    }
    assert (
        position_bias(report)[1]
        .items[0]
        .startswith(
            "leaning favours A more than chance would explain: 62.5% of its picks, where 25.0% is expected. "
            "Its picks were right on 100.0% of the 20 items keyed A, and on 50.0% of the 20 keyed B."
        )
    )
    assert still_to_supply(report)[1:] == [
        "The exact version of even and leaning.",
        "The date of the answers by even and leaning.",
    ]


@pytest.mark.parametrize(
    ("picks", "owner", "is_shown"), [(20, True, True), (1, True, False), (20, False, False)]
)
def test_results_shows_no_shares_that_could_give_a_key_away(tmp_path, picks, owner, is_shown):
    with Store(tmp_path, make_dataset(20)) as store:
        add_answers(store, "m", {f"q{n}": "A" for n in range(picks)}, "model")
        drawn = draw(Figures(store.snapshot()), ResultsViewer(owner, None, ()), "subset", None, None)
    assert ("Position bias" in dict(drawn.details)) == is_shown
