"""Today's tables. A change here needs a migration in `migrations/versions`, and a new `FORMAT`."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, MetaData, Table, Text
from sqlalchemy.types import TypeEngine

FORMAT = 3
"""The version of the database and of the backup."""
REVISION = f"{FORMAT:04}"

metadata = MetaData()


def _text(*names: str) -> list[Column]:
    return [Column(name, Text, nullable=False) for name in names]


def _seq() -> Column:
    return Column("seq", BigInteger, nullable=False, index=True)


def _added(since: int, name: str, kind: type[TypeEngine], before: object = None) -> Column:
    """A column that came with format `since`. Rows from earlier formats get the value `before`."""
    return Column(name, kind, nullable=before is None, info={"since": since, "before": before})


# One row. Every write locks it and moves `seq` on, so `seq` is the order of commits in all tables.
clock = Table(
    "clock",
    metadata,
    Column("database_id", Text, primary_key=True),
    Column("seq", BigInteger, nullable=False),
)

responders = Table(
    "responders",
    metadata,
    Column("responder_id", Text, primary_key=True),
    *_text("kind", "name", "study"),
    Column("details", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
    _seq(),
)

responses = Table(
    "responses",
    metadata,
    Column("response_id", Text, primary_key=True),
    *_text("responder_id", "fingerprint", "status", "phase", "study", "shown_order", "feedback"),
    Column("answered_at", Double, nullable=False),
    Column("choice", Text),
    Column("unsure", Boolean, nullable=False),
    Column("seconds", Double),
    Column("shown_width", Integer),
    Column("assisted", Boolean, nullable=False),
    Column("tab_leaves", Integer, nullable=False),
    Column("harness_choice", Text),
    Column("harness_correct", Boolean),
    # The item as it was, so that the CSV is whole whichever dataset is open.
    *_text("dataset", "question_id", "subset", "subtype", "image_id", "key", "accepted"),
    *_text("reply", "reasoning", "error"),
    Column("input_tokens", Integer),
    Column("output_tokens", Integer),
    _added(2, "text", Text),
    _added(2, "confidence", Integer),
    _added(2, "shown_hint", Text),
    _added(2, "screen_width", Integer),
    _added(2, "page_signs", Text, ""),
    _added(2, "time_unknown", Boolean, False),
    _added(2, "model_version", Text, ""),
    _added(2, "system_fingerprint", Text, ""),
    # By the item as it was. Only the CSV reads it, and only for an item that is not open.
    _added(2, "score", Double),
    _added(3, "finish_reason", Text, ""),
    _added(3, "image_missing", Boolean, False),
    _seq(),
)

events = Table(
    "events",
    metadata,
    Column("event_id", Text, primary_key=True),
    *_text("kind", "subject", "fingerprint"),
    Column("data", JSON, nullable=False),
    Column("at", Double, nullable=False),
    _added(2, "logical_time", Double),
    _seq(),
)

leases = Table(
    "leases",
    metadata,
    Column("responder_id", Text, primary_key=True),
    Column("fingerprints", JSON, nullable=False),
    Column("expires_at", Double, nullable=False),
    _seq(),
)

# What a backup holds. Leases are left out: losing one only returns items to the pool.
BACKED_UP = (responders, responses, events)


def added_since(version: int, table: Table) -> dict[str, object]:
    """The columns that a row of that format lacks, each with the value that it gets."""
    return {each.name: each.info["before"] for each in table.c if each.info.get("since", 1) > version}
