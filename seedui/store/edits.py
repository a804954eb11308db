"""Renaming and removing models and imports. Both leave events, so a restore or a merge keeps them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from seedui.errors import NotFound, SeeduiError
from seedui.store import tables
from seedui.store.change import Change, storable
from seedui.store.events import ImportEvent, RemovalEvent, RenameEvent
from seedui.store.ids import derived_id, renewed_id, response_id
from seedui.store.ledger import Ledger
from seedui.store.responders import Responder
from seedui.store.store import Store
from seedui.wording import count, listed

_LONGEST_NAME = 100
_LISTED = 10


@dataclass(frozen=True)
class Editable:
    """What the owner may rename or remove."""

    models: Sequence[Responder]
    imports: Mapping[str, list[Responder]]
    """Imported people, by each file that their answers came in. The name is empty where it was not noted."""

    @classmethod
    def of(cls, ledger: Ledger) -> Self:
        models, imports = [], defaultdict(list)
        for who, each in ledger.responders.items():
            if each.is_listed_model:
                models.append(each)
            elif _is_imported_person(ledger, each):
                later = (event.file for event in ledger.events_of(ImportEvent, who))
                for file in dict.fromkeys((each.details.imported_from, *later)):
                    imports[file].append(each)
        return cls(models, dict(imports))

    def find(self, name: str) -> Responder | None:
        """The one with this id or name."""
        everyone = [*self.models, *(each for people in self.imports.values() for each in people)]
        found = {each.responder_id: each for each in everyone if name in (each.responder_id, each.name)}
        if len(found) > 1:
            ids = ", ".join(f"{who} ({each.kind})" for who, each in found.items())
            raise SeeduiError(f"{len(found)} are called “{name}”. Give one's id instead: {ids}.")
        return next(iter(found.values()), None)

    def not_found(self, name: str) -> NotFound:
        names = [*(each.name for each in self.models), *filter(None, self.imports)]
        more = ", and more" if len(names) > _LISTED else ""
        known = f" There are: {', '.join(names[:_LISTED])}{more}." if names else ""
        return NotFound(f"No model, imported person or imported file is called “{name}”.{known}")


def _is_imported_person(ledger: Ledger, responder: Responder) -> bool:
    is_imported = responder.kind == "human" and responder.details.imported
    return is_imported and responder.responder_id not in ledger.leases


def _answered(ledger: Ledger) -> dict[str, dict[str, str]]:
    """By responder, the id of their response to each version of an item, even one that counts as a later."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for each in ledger.responses:
        if each.status != "error":
            found[each.responder_id][ledger.given_to.get(each.response_id, each.fingerprint)] = (
                each.response_id
            )
    return found


def imported_files(ledger: Ledger) -> dict[str, dict[str, set[str]]]:
    """For each file, the fingerprints of the answers that it added, by responder id."""
    files: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    answered = _answered(ledger)
    for who, each in ledger.responders.items():
        later = ledger.events_of(ImportEvent, who)
        for event in later:
            files[event.file][who].update(event.items)
        if first := each.details.imported_from:
            files[first][who] |= set(answered[who]).difference(*(event.items for event in later))
    return dict(files)


def rename(store: Store, old: str, new: str) -> Responder:
    """Returns the responder under their new name."""
    new = " ".join(storable(new).split())
    if not 0 < len(new) <= _LONGEST_NAME:
        raise SeeduiError(f"The new name must have 1 to {_LONGEST_NAME} characters.")
    with store.write() as change:
        responders = change.ledger.responders
        editable = Editable.of(change.ledger)
        if not (found := editable.find(old)):
            if not (people := editable.imports.get(old)):
                raise editable.not_found(old)
            if len(people) > 1:
                raise SeeduiError(f"{old} brought {len(people)} people. Rename them one by one.")
            found = people[0]
        if found.kind == "model" and any(
            each.kind == "model" and each.name == new and each is not found for each in responders.values()
        ):
            raise SeeduiError(f"Another model is called “{new}”. Choose another name, or remove that one.")
        change.add_event(RenameEvent(found.responder_id, name=new))
        return responders[found.responder_id]


@dataclass(frozen=True)
class Removal:
    gone: Sequence[Responder]
    """Variants included."""
    shortened: Sequence[tuple[Responder, int]]
    """People who also came in another file, and how many answers each lost."""
    staying: Sequence[tuple[Responder, int]]
    """Those to whom the file added answers that can't be taken out alone, and how many."""
    has_erased: bool

    def __str__(self) -> str:
        parts = [each.name for each in self.gone]
        parts += (f"{count(number, 'answer')} of {each.name}" for each, number in self.shortened)
        sentences = [f"Removed {listed(parts)}." if parts else "Nothing was removed."]
        for each, number in self.staying:
            fix = "remove the model" if each.kind == "model" else "exclude the person"
            sentences.append(
                f"It also added {count(number, 'answer')} to {each.name}, which "
                f"{'stays' if number == 1 else 'stay'} unless you {fix}."
            )
        return " ".join(sentences)


def remove(store: Store, name: str) -> Removal:
    """A model is hidden, and an imported person is erased. A file takes out what it brought."""
    with store.write() as change:
        ledger = change.ledger
        before, editable = dict(ledger.responders), Editable.of(ledger)
        # Until format 3, removing a person only hid them.
        hidden = [r for who, r in ledger.directory.stored.items() if r.kind == "human" and who not in before]
        meant = [
            each for each in hidden if name in (each.responder_id, each.name, each.details.imported_from)
        ]
        found = editable.find(name)
        added = {} if found else imported_files(ledger).get(name, {})
        if not (found or added or (name and meant)):
            raise editable.not_found(name)
        answered = _answered(ledger)
        partial = [before[who] for who, items in added.items() if answered[who].keys() - items]
        whole = [found] if found else [before[who] for who in added if before[who] not in partial]
        shortened = [each for each in partial if _is_imported_person(ledger, each)]
        _copy_without(store, change, shortened, name, added)
        people = [*(each for each in whole if _is_imported_person(ledger, each)), *shortened, *hidden]
        change.erase(each.responder_id for each in people)
        for each in whole:
            if each.is_listed_model:
                change.add_event(RemovalEvent(each.responder_id, removed=True))
        gone = [
            each for who, each in before.items() if who not in ledger.responders and each not in shortened
        ]
        return Removal(
            gone or meant,
            [(each, len(added[each.responder_id])) for each in shortened],
            [(before[who], len(items)) for who, items in added.items() if who in ledger.responders],
            has_erased=bool(people),
        )


def _copy_without(
    store: Store, change: Change, people: Sequence[Responder], file: str, added: Mapping[str, set[str]]
) -> None:
    """Only a whole person can be erased, so what stays of these moves to the id that an import would give."""
    ledger, answered = change.ledger, _answered(change.ledger)
    new_ids = {each.responder_id: renewed_id(each.responder_id, "human") for each in people}
    for old, new in new_ids.items():
        person = ledger.directory.stored[old]
        files = (person.details.imported_from, *(each.file for each in ledger.events_of(ImportEvent, old)))
        details = replace(person.details, imported_from=next((each for each in files if each != file), ""))
        change.add_responder(replace(person, responder_id=new, details=details))
        kept = [id_ for item, id_ in answered[old].items() if item not in added[old]]
        for row in store.response_rows(kept):
            ids = {"responder_id": new, "response_id": response_id(new, row["fingerprint"])}
            change.add_row("responses", row | ids)
    for row in store.rows(tables.events, 0, change.started_at) if people else ():
        is_of_file = row["kind"] == ImportEvent.kind and row["data"]["file"] == file
        if row["subject"] in new_ids and not is_of_file:
            subject = new_ids[row["subject"]]
            event_id = derived_id("e", subject, row["event_id"])
            change.add_row("events", row | {"subject": subject, "event_id": event_id})


def bring_back(change: Change, model: Responder) -> None:
    """Undo the removal of a model that is asked again, so that its replies are not paid for twice."""
    for who in filter(None, (model.details.variant_of, model.responder_id)):
        if change.ledger.directory.is_removed(who):
            change.add_event(RemovalEvent(who, removed=False))
