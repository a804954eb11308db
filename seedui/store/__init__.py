"""The record: the database, its view in memory, the CSV mirror and the backup."""

from seedui.store.change import Change
from seedui.store.ledger import Ledger, Snapshot
from seedui.store.records import Event, Kind, Lease, Reply, Responder, Response, response_id
from seedui.store.store import Store

__all__ = [
    "Change",
    "Event",
    "Kind",
    "Lease",
    "Ledger",
    "Reply",
    "Responder",
    "Response",
    "Snapshot",
    "Store",
    "response_id",
]
