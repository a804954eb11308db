"""Bringing a ledger up to date with the rows that other processes, or earlier runs, have written."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, Table, func, select, text

from seedui.store import tables
from seedui.store.events import Event
from seedui.store.ledger import Lease, Ledger
from seedui.store.responders import Responder
from seedui.store.responses import MOST_SECONDS, Provenance, Response, provenance_of

STAGED_AHEAD = 10**10
"""How far ahead of the clock a large write puts its rows. See `staging`."""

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


class StagedResponses(NamedTuple):
    """Those with `after < seq <= upto`, read as they are staged, so that no answer waits for that later."""

    after: int
    upto: int
    pages: tuple[Ledger, ...] = ()


def read_staged(connection: Connection, clock: int, known: StagedResponses | None) -> StagedResponses | None:
    seq = tables.responses.c.seq
    if not (first := connection.scalar(select(func.min(seq)).where(seq > clock + STAGED_AHEAD // 2))):
        return None
    if not known or known.after != first - 1:
        known = StagedResponses(first - 1, first - 1)
    if (last := connection.scalar(select(func.max(seq))) or 0) <= known.upto:
        return known
    page = Ledger()
    _read_responses(page, connection, known.upto, last)
    page.index()
    return StagedResponses(known.after, last, (*known.pages, page))


def read_into(
    ledger: Ledger, connection: Connection, upto: int, staged: StagedResponses | None = None
) -> None:
    def new(table: Table) -> Iterable:
        return connection.execute(between(table, ledger.seq, upto)).mappings()

    for row in new(tables.responders):
        ledger.directory.add(Responder.from_row(row))
    # Ahead of the responses, or each kept version would have them all gone through again.
    for row in new(tables.events):
        ledger.add_event(Event.from_row(row))
    after = ledger.seq
    if staged and _is_in_record(staged, ledger, connection, upto):
        _read_responses(ledger, connection, after, staged.after)
        for page in staged.pages:
            ledger.add_indexed(page)
        after = staged.upto
    _read_responses(ledger, connection, after, upto)
    for row in new(tables.leases):
        ledger.set_lease(
            Lease(row["responder_id"], tuple(map(sys.intern, row["fingerprints"])), row["expires_at"])
        )
    ledger.seq = upto


def _is_in_record(staged: StagedResponses, ledger: Ledger, connection: Connection, upto: int) -> bool:
    """Whether the clock has just passed these, and none was deleted or edited since it was read."""
    if not (max(ledger.seq, ledger.edited_at) <= staged.after and staged.upto <= upto):
        return False
    theirs = tables.responses.c.seq.between(staged.after + 1, staged.upto)
    return connection.scalar(select(func.count()).where(theirs)) == sum(
        len(page.responses) for page in staged.pages
    )


def _read_responses(ledger: Ledger, connection: Connection, after: int, upto: int) -> None:
    for page in connection.execute(_RESPONSES, {"after": after, "upto": upto}).partitions(2000):
        ledger.add_responses(_responses(page))
    for id_, *values in connection.execute(_PROVENANCE, {"after": after, "upto": upto}):
        if said := provenance_of(*values):
            ledger.provenance[id_] = said


def _responses(rows: Sequence) -> Iterator[Response]:
    """A column at a time, so that no Python runs for each cell: every command starts by reading all rows."""
    named = zip(Response._fields, zip(*rows, strict=True), strict=True)
    columns = [map(_CONVERT[name], column) if name in _CONVERT else column for name, column in named]
    return map(tuple.__new__, repeat(Response), zip(*columns, strict=True))
