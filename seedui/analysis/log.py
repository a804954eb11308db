"""The log as a download, or as a DataFrame."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from seedui.analysis.figures import Figures
from seedui.items import Dataset
from seedui.store import Responder, Store, csv_log, tables
from seedui.store.marks import Marks
from seedui.study.counting import ACCOUNTS, COUNTED, Category

if TYPE_CHECKING:
    import pandas

# Each column stays in the place that it had when it was released, for programs that read by position.
_RELEASED = (*csv_log.HEADERS[0], "excluded", *csv_log.HEADERS[1], "counted")
COLUMNS = tuple(dict.fromkeys((*_RELEASED, *csv_log.COLUMNS, "graded_by", "counted_as")))
COLUMN_TYPES = {
    **dict.fromkeys(COLUMNS, "string"),
    **dict.fromkeys(
        ("correct", "shown_width", "tab_leaves", "harness_correct", "confidence", "screen_width"), "int64"
    ),
    **dict.fromkeys(
        ("unsure", "assisted", "simulated", "excluded", "counted", "time_unknown", "image_missing"), "bool"
    ),
    **dict.fromkeys(("input_tokens", "output_tokens"), "int64"),
    **dict.fromkeys(("seconds", "score"), "float64"),
}
_NULLABLE = {"int64": "Int64", "bool": "boolean", "float64": "float64", "string": "string"}


@dataclass(frozen=True)
class LogMarks:
    """What the log takes from the figures: all but the rows themselves, which stay on disk."""

    seq: int
    responders: Mapping[str, Responder]
    excluded: Collection[str]
    categories: Mapping[str, int]
    """By response id."""
    same_as: Mapping[str, str]
    grades: Marks


def log_marks(figures: Figures) -> LogMarks:
    answers, snapshot = figures.answers, figures.snapshot
    ids = (response.response_id for response in answers.responses)
    categories = dict(zip(ids, answers.category.tolist(), strict=True)) | dict(answers.elsewhere)
    return LogMarks(
        snapshot.seq,
        snapshot.responders,
        set(snapshot.excluded),
        categories,
        snapshot.same_as,
        snapshot.marks,
    )


def log_rows(
    marks: LogMarks, dataset: Dataset, stored: Iterable[Mapping[str, Any]]
) -> Iterator[dict[str, Any]]:
    """Rows of the responses table under the names in `COLUMNS`, without those of removed responders."""
    for row in stored:
        if responder := marks.responders.get(row["responder_id"]):
            entry = csv_log.log_row(row, responder, dataset, marks.grades, marks.same_as)
            entry["excluded"] = responder.responder_id in marks.excluded
            category = Category(marks.categories[row["response_id"]])
            entry["counted"], entry["counted_as"] = category in COUNTED, ACCOUNTS[category].word
            yield entry


def download_rows(
    store: Store, marks: LogMarks, only: Collection[str] | None = None
) -> Iterator[dict[str, Any]]:
    """`responses.csv` as it should be, with what counts. `only` holds the fingerprints of items."""
    stored = store.rows(tables.responses, 0, marks.seq)
    return log_rows(
        marks, store.dataset, (row for row in stored if only is None or row["fingerprint"] in only)
    )


def download_blocks(store: Store, marks: LogMarks, only: Collection[str] | None = None) -> Iterator[bytes]:
    return csv_log.blocks(download_rows(store, marks, only), COLUMNS)


def data_frame(store: Store, marks: LogMarks) -> "pandas.DataFrame":
    import pandas

    cells = [
        [None if row[name] == "" else row[name] for name in COLUMNS] for row in download_rows(store, marks)
    ]
    frame = pandas.DataFrame(cells, columns=list(COLUMNS), dtype=object)
    frame = frame.astype({name: _NULLABLE[kind] for name, kind in COLUMN_TYPES.items()})
    return frame.assign(answered_at=pandas.to_datetime(frame["answered_at"], utc=True, format="ISO8601"))
