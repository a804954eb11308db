"""The record: the database, its view in memory, the CSV mirror and the backup."""

from seedui.store.change import Change
from seedui.store.ids import derived_id, new_id, response_id
from seedui.store.ledger import Lease, Ledger, Snapshot
from seedui.store.responders import Details, Responder, Variant
from seedui.store.responses import Phase, Reply, Response, Status
from seedui.store.store import Store

__all__ = [
    "Change",
    "Details",
    "Lease",
    "Ledger",
    "Phase",
    "Reply",
    "Responder",
    "Response",
    "Snapshot",
    "Status",
    "Store",
    "Variant",
    "derived_id",
    "new_id",
    "response_id",
]
