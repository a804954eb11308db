"""lmms-eval: `MODEL/STAMP_samples_TASK.jsonl` and `MODEL/STAMP_results.json`."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from seedui.importers.files import ResultFile
from seedui.importers.harness.run import (
    HarnessRun,
    Origin,
    ReportedScore,
    Sample,
    count_at,
    first_copy,
    score_at,
    share_at,
    text_at,
)
from seedui.items.readers import Row
from seedui.store import Reply

NAME = "lmms-eval"
VERDICTS = (
    "A log has none where the task is judged as a whole, where seedui does not know its metric, "
    "or after --predict_only."
)
_SEED = "seedbench_2_plus_all"
_FILE = re.compile(r"(?:(.*)_)?samples_(.+)")
_STAMP = re.compile(r"[\d_T.-]*")


@dataclass(frozen=True)
class _Metric:
    """A field of each row: a score, or an object with the entries that are named here."""

    name: str
    id: str = ""
    pred: str = ""
    score: str = ""
    """Where there is none, the verdict is whether `pred` is the object's `answer`."""
    is_share: bool = True
    """Whether the results file gives it as a share or a percentage."""


_METRICS = (
    _Metric(_SEED, id="question_id", pred="pred"),
    _Metric(f"{_SEED}_acc_score"),
    _Metric("exact_match"),  # AI2D, RealWorldQA, ScienceQA and most tasks of one's own
    _Metric("relaxed_overall"),  # ChartQA
    _Metric("anls"),  # DocVQA
    _Metric("average", id="question_id", score="score"),  # MMStar
    _Metric("blink_acc", id="id", pred="pred_parsed", score="is_correct"),
    _Metric("gpt_eval_score", id="index"),  # MMBench
    _Metric("llm_as_judge_eval", id="question_id", pred="extraction", score="true_false"),  # MathVista
    _Metric("mme_cognition_score", score="score", is_share=False),
    _Metric("mme_perception_score", score="score", is_share=False),
    _Metric("mme_realworld_score", id="question_id", pred="pred_answer"),
    _Metric("mmmu_acc", id="id", pred="parsed_pred"),
    _Metric("ocrbench_accuracy", score="score"),
)


def is_results(names: Set[str]) -> bool:
    return _SEED in names or ("doc_id" in names and bool({"filtered_resps", "resps"} & names))


def is_report(names: Set[str]) -> bool:
    return "results" in names and bool({"configs", "model_name", "n_samples"} & names)


def is_report_path(path: PurePath) -> bool:
    return path.name.endswith("_results.json")


def report_pattern(path: PurePath) -> str:
    return "*results.json"


def read_results(file: ResultFile, rows: Iterable[Row]) -> HarnessRun:
    path = file.path
    named = _FILE.fullmatch(path.stem)
    stamp, task = (named[1] or "", named[2]) if named else (path.stem, "")
    # lmms-eval names the folder for the model, with two underscores for a slash.
    model = path.parent.name.replace("__", "/") if _STAMP.fullmatch(stamp) else stamp
    return HarnessRun(
        Origin(NAME, path.parent, stamp, task), file.name, model or NAME, list(map(_sample, rows))
    )


def read_report(file: ResultFile, rows: Sequence[Row]) -> Iterator[ReportedScore]:
    report = rows[0].values
    stamp = file.path.stem.removesuffix("results").removesuffix("_")
    for task, scores in report["results"].items() if isinstance(report["results"], dict) else ():
        found = (_reported(scores, metric.name) for metric in _METRICS if metric.is_share)
        yield ReportedScore(
            Origin(NAME, file.path.parent, stamp, task),
            file.name,
            next((score for score in found if score is not None), None),
            count_at(report, "n_samples", task, "effective"),
            text_at(report, "model_name"),
        )


def _reported(scores: Any, metric: str) -> float | None:
    """A score's name is its metric's and then its filter's, as in `exact_match,flexible-extract`."""
    names = [name for name in scores if name.startswith(f"{metric},")] if isinstance(scores, dict) else []
    return share_at(scores, names[0]) if names else None


def _verdict(metric: _Metric, judged: Any, key: str) -> float | None:
    if not isinstance(judged, dict):
        return score_at(judged)
    if metric.score:
        return score_at(judged, metric.score)
    # MMMU's open questions are judged later, by rules of its own.
    if judged.get(metric.pred) is None or not key or judged.get("question_type") == "open":
        return None
    return float(text_at(judged, metric.pred).strip().lower() == key.strip().lower())


def _sample(row: Row) -> Sample:
    values = row.values
    metrics = [metric for metric in _METRICS if values.get(metric.name) is not None] or _METRICS[:1]
    metric, judged, doc = metrics[0], values.get(metrics[0].name), values.get("doc")
    key = text_at(judged, "answer") or text_at(values, "target")
    verdicts = (_verdict(each, values.get(each.name), key) for each in metrics)
    # `resps` is there only where a filter changed the reply, and is then the whole of it.
    said = [name for name in ("resps", "filtered_resps") if values.get(name) not in (None, [])]
    question_id = text_at(judged, metric.id) or text_at(doc, "question_id")
    return Sample(
        row.place,
        question_id,
        position="" if question_id else text_at(values, "doc_id"),
        copy_of=first_copy(text_at(judged, "index")),
        prompt=text_at(values, "input"),
        question=text_at(doc, "question"),
        key=key,
        reply=Reply(text_at(values, said[0])) if said else None,
        choice=text_at(judged, metric.pred),
        score=next((verdict for verdict in verdicts if verdict is not None), None),
    )
