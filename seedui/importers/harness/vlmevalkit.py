"""VLMEvalKit: `MODEL_TASK.xlsx`, the same with `_JUDGE_result` for its verdicts, and `…_acc.csv`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from pathlib import PurePath
from statistics import fmean

from seedui.importers.files import ResultFile
from seedui.importers.harness.agreement import listed_texts
from seedui.importers.harness.run import (
    HarnessRun,
    Origin,
    ReportedScore,
    Sample,
    first_copy,
    score_at,
    share_at,
)
from seedui.importers.table.cells import as_flag
from seedui.items import LETTERS
from seedui.items.readers import Row
from seedui.store import Reply

NAME = "VLMEvalKit"
VERDICTS = "They are in the file whose name ends in _result, _results, _score or _auxmatch, if it wrote one."
_BENCHMARK = re.compile(r"(.+?)[_-](SEED[_-]?Bench[_-]?2[_-]?Plus)", re.IGNORECASE)
_ENDING = re.compile(r"_(acc|auxmatch|rating|results|score|(exact_matching|[^_]+)_result)$")
# These benchmarks' verdicts are in a file that ends in the judge's name.
_JUDGE = re.compile(r"(MathVista_MINI|CharXiv\w*_val)_gpt[^_]*$")
_BY_DISTANCE = re.compile(r"DocVQA|InfoVQA", re.IGNORECASE)
_LEAST_ANLS = 0.5
_MATCHED = re.compile(r"Match Log: ([A-Y])\.?\s*")
_CIRCULAR_LOG = re.compile(r"(?:Failed in )?(?:Rolling|Prefetch)|Succeed During Pre")
_FAILED = "Failed to obtain answer via API"


def is_results(names: Set[str]) -> bool:
    return {"index", "prediction"} <= names


def is_report(names: Set[str]) -> bool:
    return "overall" in names


def is_report_path(path: PurePath) -> bool:
    return path.name.endswith(("_acc.csv", "_rating.json"))


def report_pattern(path: PurePath) -> str:
    return "*_acc.csv"


def read_results(file: ResultFile, rows: Iterable[Row]) -> HarnessRun:
    origin = _origin(file.path)
    return HarnessRun(origin, file.name, origin.label, [_sample(row, file.path) for row in rows])


def read_report(file: ResultFile, rows: Sequence[Row]) -> Iterator[ReportedScore]:
    # With a row for each split, none is the score of the whole run.
    score = share_at(rows[0].values, "overall") if len(rows) == 1 else None
    yield ReportedScore(_origin(file.path), file.name, score)


def _origin(path: PurePath) -> Origin:
    """Both names may hold underscores. What parts them is the benchmark's name, or the model's folder."""
    if named := _BENCHMARK.match(path.stem):
        return Origin(NAME, path.parent, named[1], named[2])
    stem = _JUDGE.sub(r"\1", _ENDING.sub("", path.stem))
    for folder in path.parents[:2]:
        if stem.startswith(f"{folder.name}_"):
            return Origin(NAME, path.parent, folder.name, stem.removeprefix(f"{folder.name}_"))
    return Origin(NAME, path.parent, stem)


def _unwrapped(prediction: str) -> str:
    """Some models' replies are saved as the text of a Python list: `['A']`."""
    listed = listed_texts(prediction.strip())
    return listed[0] if len(listed) == 1 and prediction.strip()[1] in "'\"" else prediction


def _verdict_column(cells: Mapping[str, str], path: PurePath) -> str:
    """A `score` may also be a column of the dataset's own, so it counts only in a file of verdicts."""
    is_judged = path.stem.endswith("_score") or "extracted" in cells or "extract_answer" in cells
    return next(
        (name for name in ("hit", "eval_match", "score" if is_judged else "hit") if name in cells), ""
    )


def _mark(text: str) -> float | None:
    return score_at(text) if (flag := as_flag(text)) is None else float(flag)


def _score(column: str, cell: str, path: PurePath) -> float | None:
    if column != "eval_match":
        return _mark(cell)
    # One entry for each accepted answer. Under ANLS they are distances, so the least is the best.
    entries = [re.sub(r"np\.\w+\(|\)", "", each).strip() for each in cell.strip("[] ").split(",")]
    marks = list(map(_mark, entries))
    known = [mark for mark in marks if mark is not None]
    if len(known) < len(marks):
        return None
    if not _BY_DISTANCE.search(path.stem):
        # Under VQA accuracy, each is the score with one annotator left out.
        return fmean(known) if any(0 < mark < 1 for mark in known) else max(known)
    return 1 - min(known) if 1 - min(known) >= _LEAST_ANLS else 0.0


def _sample(row: Row, path: PurePath) -> Sample:
    cells = row.cells
    said = _unwrapped(cells.get("prediction", ""))
    index, group = (cells.get(name, "").strip().removesuffix(".0") for name in ("index", "g_index"))
    key = cells.get("answer", "").strip()
    column = _verdict_column(cells, path)
    score = _score(column, cells[column].strip(), path) if column else None
    matched = _MATCHED.fullmatch(cells.get("log", "").strip())
    extracted = next(filter(None, map(cells.get, ("extracted", "extract_answer", "res"))), "")
    return Sample(
        row.place,
        index,
        position=index,
        other_id=cells.get("id", "").strip(),
        copy_of="" if group == index else group or first_copy(index),
        question=cells.get("question", ""),
        choices={letter: cells[letter.lower()] for letter in LETTERS if cells.get(letter.lower())},
        key=key,
        reply=Reply(error=said) if _FAILED in said else Reply(said),
        choice=key if column == "hit" and score and key else matched[1] if matched else extracted,
        score=score,
        is_circular=column == "hit" and bool(group or _CIRCULAR_LOG.match(cells.get("log", ""))),
        unread_verdict=f'the {column} "{cells[column][:40]}"' if column and score is None else "",
    )
