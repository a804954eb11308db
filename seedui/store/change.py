"""One transaction's writes. They show in the ledger at once, and reach the database together."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, update

from seedui.items import Dataset, Item
from seedui.scoring import score
from seedui.store import tables
from seedui.store.credentials import RowCleaner
from seedui.store.events import CutEvent, ErasureEvent, Event, WithdrawalEvent
from seedui.store.ids import derived_id, erasure_id
from seedui.store.ledger import Lease, Ledger
from seedui.store.responders import Responder
from seedui.store.responses import CUT, UNSCORED, Provenance, Reply, Response, provenance_of, usable_seconds

Row = dict[str, Any]

_NO_REPLY = Reply()
_MOST_WAITING = 1000
_FREE_TEXT = (
    "reply",
    "reasoning",
    "error",
    "text",
    "shown_hint",
    "model_version",
    "system_fingerprint",
    "finish_reason",
)
_AS_FAILED = {
    **dict.fromkeys(("harness_choice", "harness_correct", "score")),
    "status": "error",
    "finish_reason": CUT,
    "error": "The server cut the reply at its own token cap.",
}
_INSERTS = {table.name: insert(table) for table in (*tables.BACKED_UP, tables.leases)}
_IDS = {table.name: table.primary_key.columns[0] for table in tables.BACKED_UP}
# A row ahead of the clock is not in the record, and gives way to a real one with its id. See `staging`.
_DELETE_STAGED = {
    name: delete(id_.table).where(id_ == bindparam("id"), id_.table.c.seq > bindparam("clock"))
    for name, id_ in _IDS.items()
}
_THIS_LEASE = tables.leases.c.responder_id == bindparam("holder")
_RENEW = update(tables.leases).where(_THIS_LEASE)
_RELEASE = delete(tables.leases).where(_THIS_LEASE)
_TICK = update(tables.clock)


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and no database takes half a surrogate pair."""
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()


class Change:
    """Each `add_…` returns False, and writes nothing, where the id is there or the person was erased."""

    def __init__(self, ledger: Ledger, dataset: Dataset, connection: Connection) -> None:
        self.connection = connection
        self.ledger = ledger
        self.dataset = dataset
        self.started_at = ledger.seq
        self.erased: list[str] = []
        self._rows: dict[str, list[Row]] = defaultdict(list)
        self._cut: list[str] = []
        self._cleaner = RowCleaner()
        self._leased: dict[str, int] = {}
        self._renewed: dict[str, int] = {}

    @property
    def is_empty(self) -> bool:
        return self.ledger.seq == self.started_at

    def add_responder(self, responder: Responder) -> bool:
        return self.add_row("responders", {**responder.to_row(), "name": storable(responder.name)})

    def add_response(self, response: Response, item: Item, reply: Reply = _NO_REPLY) -> bool:
        row = response._asdict()
        row.update(
            vars(reply),
            seconds=usable_seconds(response.seconds),
            dataset=self.dataset.name,
            question_id=item.question_id,
            subset=item.subset,
            subtype=item.subtype,
            image_id=item.image_id,
            key=item.key,
            accepted="".join(sorted(item.accepted)) if item.is_single_choice else "",
            score=None if response.status in UNSCORED else score(item, response.answer),
        )
        row.update({name: storable(row[name]) for name in _FREE_TEXT if row[name]})
        return self.add_row("responses", row)

    def add_event(self, event: Event) -> bool:
        logical_time = self.ledger.logical_time_of(event)
        return self.add_row("events", {**event.to_row(), "logical_time": logical_time})

    def withdraw(self, responder_id: str) -> None:
        """Erase a person. Only their id stays, so that no old copy or resent answer brings them back."""
        places = self._places({responder_id})
        self.add_event(WithdrawalEvent(responder_id, places=places, event_id=derived_id("w", responder_id)))

    def erase(self, imported: Iterable[str]) -> None:
        """Erase imported people. Not even their ids stay, and no old copy brings them back."""
        if ids := set(imported):
            self.add_event(ErasureEvent(people=sorted(map(erasure_id, ids)), places=self._places(ids)))

    def _places(self, ids: set[str]) -> list[int]:
        people = (who for who, each in self.ledger.directory.stored.items() if each.kind == "human")
        return [place for place, who in enumerate(people) if who in ids]

    def add_row(self, table: str, row: Mapping[str, Any]) -> bool:
        """Add a row in the form that `Store.rows` gives, from this database or another."""
        ledger = self.ledger
        row = self._cleaner.clean(table, {**row, "seq": ledger.seq + 1})
        who = row["subject" if table == "events" else "responder_id"]
        joins_here = table == "responders" and not row["details"].get("imported")
        if who in ledger.withdrawn or (ledger.is_erased(who) and not joins_here):
            return False
        if table == "responses":
            if row["response_id"] in ledger.by_id:
                return False
            if row["response_id"] in ledger.cut and row["status"] == "unparsed":
                row |= _AS_FAILED
            usable = row | {"seconds": usable_seconds(row["seconds"])}
            ledger.add_responses([Response._make(usable[name] for name in Response._fields)])
            if said := provenance_of(*(row[name] for name in Provenance._fields)):
                ledger.provenance[row["response_id"]] = said
        elif table == "responders":
            if row["responder_id"] in ledger.directory.stored:
                return False
            ledger.directory.add(Responder.from_row(row))
        else:
            if row["event_id"] in ledger.events:
                return False
            event = Event.from_row(row)
            self.erased += ledger.erased_by(event)
            self._cut += event.responses if isinstance(event, CutEvent) else ()
            ledger.add_event(event)
        ledger.seq += 1
        self._rows[table].append(row)
        return True

    def lease(self, lease: Lease) -> None:
        self.ledger.seq += 1
        self.ledger.set_lease(lease)
        self._leased[lease.responder_id] = self.ledger.seq

    def renew(self, lease: Lease, expires_at: float) -> None:
        self.ledger.seq += 1
        self.ledger.set_lease(replace(lease, expires_at=expires_at))
        self._renewed[lease.responder_id] = self.ledger.seq

    def spill(self) -> None:
        """Hand the rows so far to the database, uncommitted, if they are many. For a write too large to hold.

        Only inside `Store.write`: a shared transaction would go on after a failure here.
        """
        if sum(map(len, self._rows.values())) >= _MOST_WAITING:
            self._insert_rows()

    def _insert_rows(self) -> None:
        for table, rows in self._rows.items():
            id_ = _IDS[table]
            taken = [{"id": row[id_.name], "clock": self.started_at} for row in rows]
            self.connection.execute(_DELETE_STAGED[table], taken)
            self.connection.execute(_INSERTS[table], rows)
        self._rows.clear()

    def flush(self) -> None:
        self._insert_rows()
        connection, leases = self.connection, self.ledger.leases
        if new := [{**vars(leases[who]), "seq": seq} for who, seq in self._leased.items() if who in leases]:
            connection.execute(_RELEASE, [{"holder": row["responder_id"]} for row in new])
            connection.execute(_INSERTS["leases"], new)
        if renewed := [
            {"holder": who, "expires_at": leases[who].expires_at, "seq": seq}
            for who, seq in self._renewed.items()
            if who in leases
        ]:
            connection.execute(_RENEW, renewed)
        for id_ in self._cut:
            column = tables.responses.c
            cut = update(tables.responses).where(column.response_id == id_, column.status == "unparsed")
            connection.execute(cut.values(_AS_FAILED))
        for start in range(0, len(self.erased), _MOST_WAITING):
            people = self.erased[start : start + _MOST_WAITING]
            for holder in (tables.responders, tables.responses, tables.leases):
                connection.execute(delete(holder).where(holder.c.responder_id.in_(people)))
            events = tables.events.c
            connection.execute(
                delete(tables.events).where(events.subject.in_(people), events.kind != WithdrawalEvent.kind)
            )
        connection.execute(_TICK, {"seq": self.ledger.seq})
