"""evalscope: `RUN/{reviews,predictions}/MODEL/TASK_SUBSET.jsonl` and `RUN/reports/MODEL/TASK.json`."""

import glob
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from seedui.importers.files import ResultFile
from seedui.importers.harness.messages import id_in, images_in, parts_of
from seedui.importers.harness.run import (
    HarnessRun,
    Origin,
    ReportedScore,
    Sample,
    count_at,
    dig,
    first_copy,
    number_at,
    score_at,
    text_at,
)
from seedui.items import LETTERS
from seedui.items.readers import Row
from seedui.store import Reply
from seedui.store.responses import finish_reason_of

NAME = "evalscope"
VERDICTS = "They are in the files under reviews/."
_FOLDERS = ("reviews", "predictions", "reports")
# A file is named TASK_SUBSET, and both may hold underscores. The last two have a dataset in each subset.
_TASK = re.compile(
    r"seed_bench_2_plus|blink|chartqa|mm_star|mmmu_pro|mmmu|ocr_bench_v2|ocr_bench"
    r"|charxiv_(?:descriptive|reasoning)|mm_bench_(?:cn|en)"
)


def is_results(names: Set[str]) -> bool:
    return "sample_score" in names or "model_output" in names or {"choices", "raw_input"} <= names


def is_report(names: Set[str]) -> bool:
    return {"dataset_name", "model_name", "metrics"} <= names


def is_report_path(path: PurePath) -> bool:
    return path.parent.parent.name == "reports"


def report_pattern(path: PurePath) -> str:
    return f"../../reports/{glob.escape(path.parent.name)}/*.json" if _in_run(path) else ""


def read_results(file: ResultFile, rows: Iterable[Row]) -> HarnessRun:
    samples, model = [], ""
    for row in rows:
        sample = _early_sample(row) if "raw_input" in row.values else _sample(row)
        index = text_at(row.values, "index")
        # With no index, a row is told from the others by its text.
        serial = (
            f"{file.path.stem} {index}"
            if index
            else ""
            if sample.question_id
            else sample.question + sample.prompt
        )
        samples.append(replace(sample, serial=serial))
        model = model or text_at(row.values, "model") or text_at(_said(row, "assistant"), -1, "model")
    path = file.path
    # The folder has the name that the user gave the model. The rows have the one that its server gave.
    model = path.parent.name if _in_run(path) else model or path.stem
    # Outside its run's folder a file may have been renamed, so only a known benchmark's name is believed.
    known = _TASK.match(path.stem)
    task = known[0] if known else path.stem.rpartition("_")[0] if _in_run(path) else ""
    return HarnessRun(_origin(path, model, task), file.name, model, samples)


def read_report(file: ResultFile, rows: Sequence[Row]) -> Iterator[ReportedScore]:
    report = rows[0].values
    model = file.path.parent.name if _in_run(file.path) else text_at(report, "model_name")
    origin = _origin(file.path, model, text_at(report, "dataset_name"))
    first = dig(report, "metrics", 0)
    yield ReportedScore(origin, file.name, number_at(first, "score"), count_at(first, "num"))


def _in_run(path: PurePath) -> bool:
    return path.parent.parent.name in _FOLDERS


def _origin(path: PurePath, model: str, task: str) -> Origin:
    return Origin(NAME, path.parents[2] if _in_run(path) else path.parent, model, task)


def _said(row: Row, role: str) -> list[Any]:
    messages = row.values.get("messages")
    return [each for each in messages if dig(each, "role") == role] if isinstance(messages, list) else []


def _early_sample(row: Row) -> Sample:
    """As written before version 1.0: the server's completion, with the dataset's row and a review."""
    source, answer = row.values["raw_input"], dig(row.values, "choices", 0)
    said = dig(answer, "message", "content")
    return Sample(
        row.place,
        id_in(source),
        question=text_at(source, "question"),
        choices={letter: text for letter in LETTERS if (text := text_at(source, letter))},
        key=text_at(answer, "review", "gold"),
        reply=None if said is None else Reply(text_at(said), text_at(answer, "message", "reasoning_content")),
        choice=text_at(answer, "review", "pred"),
        score=score_at(answer, "review", "result"),
    )


def _sample(row: Row) -> Sample:
    values = row.values
    score, output = dig(values, "sample_score", "score"), values.get("model_output")
    about = dig(values, "sample_score", "sample_metadata") or values.get("metadata")
    answer = dig(output, "choices", 0, "message") or dig(_said(row, "assistant"), -1)
    measured = dig(answer, "perf_metrics")
    reply = Reply(
        parts_of(answer, "text") or text_at(score, "prediction"),
        parts_of(answer, "reasoning"),
        text_at(output, "error"),
        count_at(measured, "input_tokens"),
        count_at(measured, "output_tokens"),
        model_version=text_at(output, "model") or text_at(answer, "model"),
        finish_reason=finish_reason_of(text_at(output, "choices", 0, "stop_reason")[:200]),
    )
    has_reply = answer is not None or dig(score, "prediction") is not None or reply.error
    metrics = (text_at(score, "main_score_name"), "accuracy", "acc", "relaxed_acc", "anls")
    verdicts = (score_at(score, "value", metric) for metric in metrics)
    asked = dig(_said(row, "user"), -1)
    return Sample(
        row.place,
        id_in(about),
        copy_of=first_copy(text_at(about, "index")),
        images=images_in(asked),
        prompt=parts_of(asked, "text") or text_at(values, "input"),
        key=text_at(values, "target"),
        reply=reply if has_reply else None,
        seconds=number_at(measured, "latency"),
        choice=text_at(score, "extracted_prediction"),
        score=next((verdict for verdict in verdicts if verdict is not None), None),
    )
