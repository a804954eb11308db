"""Bringing a ledger up to date with the rows that other processes, or earlier runs, have written."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

from sqlalchemy import Connection, Select, Table, select, text

from seedui.store import tables
from seedui.store.events import Event
from seedui.store.ledger import Lease, Ledger
from seedui.store.responders import Responder
from seedui.store.responses import MOST_SECONDS, Provenance, Response, provenance_of

# Text that many rows share is kept once, and SQLite's 0 and 1 become booleans again.
_CONVERT: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("responder_id", "fingerprint", "status", "phase", "study", "feedback"), sys.intern),
    "page_signs": sys.intern,
    **dict.fromkeys(
        ("unsure", "assisted", "harness_correct", "time_unknown", "image_missing"),
        {None: None, 0: False, 1: True}.get,
    ),
}
# `usable_seconds`, for the rows of releases that stored any time.
_SECONDS = f"CASE WHEN seconds BETWEEN 0 AND {MOST_SECONDS} THEN seconds END"
_FIELDS = ", ".join(_SECONDS if name == "seconds" else name for name in Response._fields)
_RESPONSES = text(f"SELECT {_FIELDS} FROM responses WHERE seq > :after AND seq <= :upto ORDER BY seq")
_PROVENANCE = text(
    f"SELECT response_id, {', '.join(Provenance._fields)} FROM responses WHERE seq > :after AND seq <= :upto "
    "AND responder_id IN (SELECT responder_id FROM responders WHERE kind = 'model')"
)


def between(table: Table, after: int, upto: int) -> Select:
    return select(table).where(table.c.seq > after, table.c.seq <= upto).order_by(table.c.seq)


def read_into(ledger: Ledger, connection: Connection, upto: int) -> None:
    def new(table: Table) -> Iterable:
        return connection.execute(between(table, ledger.seq, upto)).mappings()

    for row in new(tables.responders):
        ledger.directory.add(Responder.from_row(row))
    # Ahead of the responses, or each kept version would have them all gone through again.
    for row in new(tables.events):
        ledger.add_event(Event.from_row(row))
    for page in connection.execute(_RESPONSES, {"after": ledger.seq, "upto": upto}).partitions(2000):
        ledger.add_responses(_responses(page))
    for id_, *values in connection.execute(_PROVENANCE, {"after": ledger.seq, "upto": upto}):
        if said := provenance_of(*values):
            ledger.provenance[id_] = said
    for row in new(tables.leases):
        ledger.set_lease(
            Lease(row["responder_id"], tuple(map(sys.intern, row["fingerprints"])), row["expires_at"])
        )
    ledger.seq = upto


def _responses(rows: Sequence) -> Iterator[Response]:
    """A column at a time, so that no Python runs for each cell: every command starts by reading all rows."""
    named = zip(Response._fields, zip(*rows, strict=True), strict=True)
    columns = [map(_CONVERT[name], column) if name in _CONVERT else column for name, column in named]
    return map(tuple.__new__, repeat(Response), zip(*columns, strict=True))
