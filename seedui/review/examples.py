"""Starring items as examples for a paper, and reading what their figures need from disk."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from seedui.analysis.examples import Example
from seedui.errors import SeeduiError
from seedui.items import Item, Picture
from seedui.items.item import ImageSource
from seedui.models.pictures import on_white, shrunk
from seedui.store import Store
from seedui.store.events import StarEvent

log = logging.getLogger(__name__)

_LONGEST_SIDE = 1200
"""In pixels: 400 to the inch, across a column."""
MOST_REPLIES = 4


def star(store: Store, item: Item, models: Sequence[str], *, starred: bool = True) -> None:
    """`models` are the ids of those whose replies the figure shows. Any other id is passed over."""
    with store.write() as change:
        known = change.ledger.responders
        shown = [who for who in dict.fromkeys(models) if who in known and known[who].is_listed_model]
        change.add_event(
            StarEvent(fingerprint=item.fingerprint, starred=starred, models=shown[:MOST_REPLIES])
        )


def filled(examples: Sequence[Example], store: Store) -> list[Example]:
    """With their images and their replies' text. The store must have the real dataset, unlike a worker's."""
    said = store.replies(reply.response_id for example in examples for reply in example.replies)
    return [
        replace(
            example,
            images=[_printable(image) for image in store.dataset.by_id[example.question_id].images],
            replies=[replace(each, text=said[each.response_id].reply) for each in example.replies],
        )
        for example in examples
    ]


def _printable(image: ImageSource) -> Picture | None:
    """One broken image must not cost the owner the whole report."""
    try:
        return shrunk(on_white(image.read()), _LONGEST_SIDE)
    except SeeduiError as error:
        log.warning("Warning, in an example: %s", error)
        return None
