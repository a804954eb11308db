"""The responders as the record's readers see them: under their latest names, and without the removed."""

from collections import defaultdict
from dataclasses import replace

from seedui.store.events import RemovalEvent, RenameEvent
from seedui.store.responders import Responder, variant_name


class Directory:
    """A merge brings rows and events in any order, and every order gives the same result.

    A variant follows its plain run: it is removed with it, and named after it.
    """

    def __init__(self) -> None:
        self.stored: dict[str, Responder] = {}
        """As the rows have them."""
        self.current: dict[str, Responder] = {}
        self._renames: dict[str, RenameEvent] = {}
        self._removals: dict[str, RemovalEvent] = {}
        self._variants: dict[str, list[str]] = defaultdict(list)

    def is_removed(self, who: str) -> bool:
        plain = self.stored[who].details.variant_of if who in self.stored else ""
        return any(self._removals[each].removed for each in (who, plain) if each in self._removals)

    def add(self, responder: Responder) -> None:
        self.stored[responder.responder_id] = responder
        if plain := responder.details.variant_of:
            self._variants[plain].append(responder.responder_id)
        self._update(responder.responder_id)

    def apply(self, event: RenameEvent | RemovalEvent) -> None:
        latest: dict = self._renames if isinstance(event, RenameEvent) else self._removals
        latest[event.subject] = max(latest.get(event.subject, event), event, key=lambda each: each.order)
        self._update(event.subject)

    def forget(self, who: str) -> None:
        for held in (self.stored, self.current, self._renames, self._removals):
            held.pop(who, None)

    def _update(self, changed: str) -> None:
        for who in (changed, *self._variants.get(changed, ())):
            if who not in self.stored or self.is_removed(who):
                self.current.pop(who, None)
            else:
                self.current[who] = replace(self.stored[who], name=self._name(self.stored[who]))

    def _name(self, responder: Responder) -> str:
        if renamed := self._renames.get(responder.responder_id):
            return renamed.name
        if renamed := self._renames.get(responder.details.variant_of):
            return variant_name(renamed.name, responder.details.variant)
        return responder.name
