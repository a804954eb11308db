"""Inspect's logs, with the fields that inspect-ai 0.3.299 writes."""

import json
import sys
import zipfile

import pytest

from seedui.analysis.baseline import Tally
from seedui.analysis.figures import Figures
from seedui.errors import SeeduiError
from seedui.items import open_dataset
from seedui.results import import_results, import_uploads
from seedui.store import Store
from tests.importers.runs import stored
from tests.support import dataset_of, make_dataset, outside_data, typed_item

if sys.version_info < (3, 14):
    import zipfile_zstd  # noqa: F401

ITEMS = make_dataset().items[:4]


def sample(item, reply, epoch=1, order=None, grade="C", **more):
    letters = order or item.letters
    choices = [item.choices[item.letters.index(letter)] for letter in letters]
    lines = "".join(f"\n{letter}) {text}" for letter, text in zip(item.letters, choices, strict=True))
    answer = {"role": "assistant", "source": "generate", "content": reply}
    return {
        "id": item.question_id,
        "epoch": epoch,
        "input": [{"role": "user", "content": [{"type": "text", "text": item.question}]}],
        "choices": choices,
        "target": item.letters[letters.index(item.key)] if choices else list(item.answers),
        "messages": [{"role": "user", "content": f"Answer this.\n\n{item.question}\n{lines}"}, answer],
        "output": {"model": "tiny-1", "choices": [{"message": answer}], "completion": reply},
        "scores": {"choice": {"value": grade}},
    } | more


def write_log(path, samples, accuracy=None, epochs=1):
    """With no accuracy, that of a run which was killed."""
    task = {"task": "own", "model": "lab/tiny", "config": {"epochs": epochs}}
    header = {"version": 2, "eval": task | {"dataset": {"sample_ids": [1, 2, 3, 4]}}, "plan": {}}
    if accuracy is not None:
        score = {"name": "choice", "scorer": "choice", "metrics": {"accuracy": {"value": accuracy}}}
        header |= {"status": "success", "results": {"total_samples": len(samples), "scores": [score]}}
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".json":
        path.write_text(json.dumps(header | {"samples": samples}, indent=2), encoding="utf-8")
        return path
    with zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD) as log:
        log.writestr("_journal/start.json" if accuracy is None else "header.json", json.dumps(header))
        for each in samples:
            log.writestr(f"samples/{each['id']}_epoch_{each['epoch']}.json", json.dumps(each))
    return path


def right(items=ITEMS, **more):
    return [sample(item, f"ANSWER: {item.key}", **more) for item in items]


@pytest.mark.parametrize("suffix", [".eval", ".json"])
def test_epochs_are_repeats_and_a_grade_of_c_is_not_choice_c(store, tmp_path, suffix):
    second = [sample(item, "ANSWER: A", 2, grade="C" if item.key == "A" else "I") for item in ITEMS]
    log = write_log(tmp_path / "upload" / f"log{suffix}", [*second, *right()], 0.625, epochs=2)
    summary = import_uploads(store, [str(log)], None)
    (model,) = summary.responders
    assert (model.name, model.added, model.reported_score) == ("lab/tiny", 8, 0.625)
    assert model.score == model.harness_score == Tally(4, 4, 4)
    assert "2 runs on 4 items: mean 62.5%" in str(summary)
    assert ["is over 2 runs" in note for note in summary.notes] == [True]
    (score,) = Figures(store.snapshot()).model_scores().values()
    assert score.repeats.accuracies == [1, 0.25]


def test_shuffled_choices_are_read_back_to_the_datasets_letters(store, tmp_path):
    samples = [sample(item, "ANSWER: A", order="DCAB", grade="I") for item in ITEMS[:3]]
    # The solver's own shuffle leaves the sample's choices and target as the dataset has them.
    samples.append(sample(ITEMS[3], "(A)", order="DCAB", choices=list(ITEMS[3].choices), target="D"))
    summary = import_results(store, write_log(tmp_path / "log.eval", samples, 0.25))
    assert {(each.choice, each.shown_order) for each in stored(store).values()} == {("D", "DCAB")}
    assert ["shuffled" in note for note in summary.notes] == [True]


def test_shuffled_samples_whose_numbers_fit_by_chance_are_all_found(store, tmp_path):
    items = store.dataset.items
    samples = [sample(item, "A", id=n) for n, item in enumerate([*items[1:], items[0]], 1)]
    assert import_results(store, write_log(tmp_path / "log.eval", samples, 1)).added == len(items)


def test_other_choices_are_refused_and_not_taken_for_a_shuffle(store, tmp_path):
    samples = right(order="DCAB")
    samples[2] = json.loads(json.dumps(samples[2]).replace("east", "up"))
    with pytest.raises(SeeduiError, match=r'log.eval, sample "q2": choice . is not that of item "q2"'):
        import_results(store, write_log(tmp_path / "log.eval", samples, 1))


@pytest.mark.parametrize("failure", [{"error": {"message": "500"}}, {"limit": {"type": "time"}}])
def test_unfinished_run_keeps_its_failed_call_and_its_retry_completes_it(store, tmp_path, failure):
    failed = sample(ITEMS[1], "", output={"choices": [], "completion": ""}, scores={}, **failure)
    summary = import_results(store, write_log(tmp_path / "logs/1.eval", [*right(ITEMS[:1]), failed]))
    assert (summary.responders[0].score, stored(store)["lab/tiny", "q1"].status) == (Tally(1, 1, 1), "error")
    assert ["did not finish. It has 1 of 4 replies" in note for note in summary.notes] == [True]

    write_log(tmp_path / "logs/2.eval", right(), 1)
    summary = import_results(store, tmp_path / "logs")
    (model,) = summary.responders
    assert (model.added, model.score, model.reported_score) == (3, Tally(4, 4, 4), 1)


def test_typed_items_that_inspect_numbered_are_matched_from_a_zip_of_logs(tmp_path):
    items = [typed_item("exact", word, f"a {word}", name=word) for word in ("bike", "car")]
    samples = [sample(item, "bike", id=n, grade=n == 1) for n, item in enumerate(items, 1)]
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        archive.write(write_log(tmp_path / "log.eval", samples, 0.5), "logs/log.eval")
    with Store(tmp_path / "state", dataset_of(*items)) as store:
        summary = import_results(store, tmp_path / "logs.zip")
    assert summary.responders[0].score == summary.responders[0].harness_score == Tally(1, 2, 1)
    assert ["by position" in note for note in summary.notes] == [True]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:-40], "not a whole zip"),
        (lambda data: data.replace(b"\x28\xb5\x2f\xfd", b"\0\0\0\0"), "header.json is damaged"),
        (lambda data: data.replace(b"header.json", b"others.json"), "not a log of Inspect's"),
        (lambda data: data.replace(b"samples/", b"nothing/"), "with its samples logged"),
    ],
)
def test_log_that_cannot_be_used_is_refused_with_its_cause(store, tmp_path, spoil, cause):
    log = write_log(tmp_path / "log.eval", right(), 1)
    log.write_bytes(spoil(log.read_bytes()))
    with pytest.raises(SeeduiError, match=cause):
        import_results(store, log)


@pytest.mark.parametrize("suffix", [".eval", ".json"])
def test_log_that_inspect_wrote_scores_as_it_says(tmp_path, suffix):
    folder = outside_data("formats", "inspect", "current")
    with Store(tmp_path, open_dataset(str(folder / "questions.jsonl"))) as store:
        summary = import_results(store, folder.glob(f"logs/*{suffix}"))
    (model,) = summary.responders
    assert (model.name, model.reported_score, summary.notes) == ("mockllm/model", 0.5, ())
    assert model.score == model.harness_score == Tally(2, 4, 2)
