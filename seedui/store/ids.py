"""Ids that are unique anywhere, so that two copies of the record merge by taking their union."""

import hashlib
import secrets


def new_id() -> str:
    return secrets.token_hex(10)


def derived_id(prefix: str, *parts: str) -> str:
    """The same id for the same parts. The prefix keeps a spreadsheet from reading it as a number."""
    return prefix + hashlib.sha256("\x1f".join(parts).encode(errors="replace")).hexdigest()[:20]


def response_id(responder_id: str, fingerprint: str) -> str:
    """The id of a responder's one answer to an item. A failed call takes a random id instead."""
    return derived_id("r", responder_id, fingerprint)


def erasure_id(responder_id: str) -> str:
    """What stays of an erased person's id, which in an imported file may be their name."""
    return derived_id("d", responder_id)


def renewed_id(responder_id: str, kind: str) -> str:
    """The id under which a removed responder comes back, since their own stays removed in every copy."""
    return derived_id("p" if kind == "human" else "m", "again", responder_id)
