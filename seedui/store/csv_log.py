"""The form of `responses.csv`, shared by the mirror, downloads, releases and the importer."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from seedui.items import Dataset
from seedui.scoring.choice import score_letter
from seedui.store.marks import Marks
from seedui.store.responders import Responder
from seedui.store.responses import UNSCORED

BOM = b"\xef\xbb\xbf"
_BLOCK_ROWS = 500

_FORMAT_1 = (
    *("response_id", "answered_at", "dataset", "study", "phase", "question_id", "subset", "subtype"),
    *("image_id", "responder_kind", "responder_id", "responder", "choice", "key", "correct", "status"),
    *("unsure", "seconds", "shown_order", "shown_width", "feedback", "assisted", "reply"),
    *("reasoning", "error", "tab_leaves", "harness_choice", "harness_correct", "simulated", "fingerprint"),
)
_FORMAT_2 = (
    *_FORMAT_1,
    *("text", "score", "cohort", "arm", "confidence", "variant", "shown_hint", "screen_width", "page_signs"),
    *("time_unknown", "model_version", "system_fingerprint", "input_tokens", "output_tokens"),
)
_FORMAT_3 = (*_FORMAT_2, "finish_reason", "image_missing")
HEADERS = (_FORMAT_1, _FORMAT_2, _FORMAT_3)
"""The columns of each format, the oldest first."""
COLUMNS = HEADERS[-1]

# Quotes that are already there are escaped too, so that undoing it is never a guess.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NEGATIVE = re.compile(r"-(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?%?")


def escape(text: str) -> str:
    """Keep a spreadsheet from running the text as a formula."""
    return "'" + text if _FORMULA.match(text) and not _NEGATIVE.fullmatch(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def iso_time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def log_row(
    row: Mapping[str, Any], responder: Responder, dataset: Dataset, marks: Marks, same_as: Mapping[str, str]
) -> dict[str, Any]:
    """A row of the responses table as the CSV's columns, scored as in the figures where its item is open."""
    item = dataset.by_fingerprint.get(same_as.get(row["fingerprint"], row["fingerprint"]))
    earned, graded_by = row["score"], ""
    if row["status"] in UNSCORED:
        earned = None
    elif item:
        reading = marks.readings.get(row["response_id"]) if row["status"] == "unparsed" else None
        given = row["choice"] if row["text"] is None else row["text"]
        earned, graded_by = marks.mark(item, reading.answer if reading else given)
        if graded_by == "rule" and (reading or marks.accepted(item) != item.accepted):
            graded_by = "judge" if reading else "ruling"
    elif earned is None:
        # Format 1 stored no score, and had only choices.
        earned = score_letter(row["choice"], set(row["accepted"]))
    return {
        **row,
        "answered_at": iso_time(row["answered_at"]),
        "responder_kind": responder.kind,
        "responder": responder.name,
        "key": item.key if item else row["key"],
        "correct": None if earned is None else int(earned == 1),
        "score": earned,
        "graded_by": graded_by,
        "harness_correct": None if row["harness_correct"] is None else int(row["harness_correct"]),
        "simulated": responder.simulated,
        "cohort": responder.details.cohort,
        "arm": responder.details.arm,
        "variant": responder.details.variant,
    }


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    return escape(value) if isinstance(value, str) else value


def encode(rows: Iterable[Sequence[object]]) -> bytes:
    """Lines of CSV, with no byte-order mark."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def header(columns: Sequence[str]) -> bytes:
    return BOM + encode([columns])


def lines(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> Iterator[bytes]:
    """Many rows to a block, and one block in memory at a time."""
    rows = iter(rows)
    while block := encode([row[name] for name in columns] for row in islice(rows, _BLOCK_ROWS)):
        yield block


def blocks(rows: Iterable[Mapping[str, Any]], columns: Sequence[str] = COLUMNS) -> Iterator[bytes]:
    """A whole file that Excel opens as UTF-8, in parts."""
    yield header(columns)
    yield from lines(rows, columns)


def document(rows: Iterable[Mapping[str, Any]], columns: Sequence[str] = COLUMNS) -> bytes:
    return b"".join(blocks(rows, columns))
