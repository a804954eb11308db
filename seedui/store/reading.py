"""Bringing a ledger up to date with the rows that other processes, or earlier runs, have written."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from itertools import repeat
from typing import Any

from sqlalchemy import Connection, Select, Table, select, text

from seedui.store import tables
from seedui.store.ledger import Ledger
from seedui.store.records import Event, Lease, Responder, Response

# Text that many rows share is kept once, and SQLite's 0 and 1 become booleans again.
_CONVERT: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("responder_id", "fingerprint", "status", "phase", "study", "feedback"), sys.intern),
    **dict.fromkeys(("unsure", "assisted", "harness_correct"), {None: None, 0: False, 1: True}.get),
}
_RESPONSES = text(
    f"SELECT {', '.join(Response._fields)} FROM responses WHERE seq > :after AND seq <= :upto ORDER BY seq"
)


def between(table: Table, names: Iterable[str], after: int, upto: int) -> Select:
    columns = (table.c[name] for name in names)
    return select(*columns).where(table.c.seq > after, table.c.seq <= upto).order_by(table.c.seq)


def field_names(record: type) -> list[str]:
    return [field.name for field in fields(record)]


def read_into(ledger: Ledger, connection: Connection, upto: int) -> None:
    def new(table: Table, record: type) -> Iterable:
        return connection.execute(between(table, field_names(record), ledger.seq, upto))

    for row in new(tables.responders, Responder):
        ledger.responders[row[0]] = Responder(*row)
    for page in connection.execute(_RESPONSES, {"after": ledger.seq, "upto": upto}).partitions(2000):
        ledger.responses += _responses(page)
    for who, fingerprints, expires_at in new(tables.leases, Lease):
        ledger.set_lease(Lease(who, tuple(map(sys.intern, fingerprints)), expires_at))
    for row in new(tables.events, Event):
        ledger.add_event(Event(*row))
    ledger.seq = upto


def _responses(rows: Sequence) -> Iterator[Response]:
    """A column at a time, so that no Python runs for each cell: every command starts by reading all rows."""
    named = zip(Response._fields, zip(*rows, strict=True), strict=True)
    columns = [map(_CONVERT[name], column) if name in _CONVERT else column for name, column in named]
    return map(tuple.__new__, repeat(Response), zip(*columns, strict=True))
