"""Which stored answers an endpoint may take for its own."""

from collections.abc import Mapping
from dataclasses import replace

from seedui.errors import SeeduiError
from seedui.models.endpoints import Endpoint, same_endpoint
from seedui.store import Change, Ledger, Responder, Store, edits
from seedui.store.events import AddressEvent

OTHER_ADDRESS = "other address"
"""The code of the refusal."""


def as_stored(ledger: Ledger, endpoint: Endpoint) -> Endpoint:
    stored, own = ledger.directory.stored, endpoint.responder
    alike = (each for each in stored.values() if _is_earlier_form(each, own))
    found = stored.get(own.responder_id) or (None if endpoint.settings.detail else next(alike, None))
    found = found or _renamed_to(ledger, own)
    return replace(endpoint, stored=found) if found else endpoint


def _renamed_to(ledger: Ledger, own: Responder) -> Responder | None:
    """The same request under the name that the owner has given it since."""

    def request(model: Responder) -> object:
        return model.details.model, model.details.prompt, model.details.settings

    named = (ledger.directory.stored[who] for who, each in ledger.responders.items() if each.name == own.name)
    renamed = (each for each in named if each.is_listed_model and each.name != own.name)
    return next((each for each in renamed if request(each) == request(own)), None)


def _is_earlier_form(stored: Responder, own: Responder) -> bool:
    """Before `detail` was stored, a credential in the extra body was part of the id."""
    theirs, ours = stored.details, own.details
    return (
        stored.is_listed_model
        and (stored.name, theirs.model, theirs.prompt) == (own.name, ours.model, ours.prompt)
        and isinstance(theirs.settings, Mapping)
        and theirs.settings
        == {name: value for name, value in (ours.settings or {}).items() if name != "detail"}
    )


def _addresses(ledger: Ledger, model: Responder) -> list[str]:
    found = [model.details.api_url] if model.details.api_url else []
    for event in ledger.events_of(AddressEvent, model.responder_id):
        found = [event.api_url] if event.replaces else [*found, event.api_url]
    return found


def _is_at_new_address(ledger: Ledger, endpoint: Endpoint) -> bool:
    if not (model := ledger.directory.stored.get(endpoint.responder.responder_id)):
        return False
    url = endpoint.public_url
    return not any(each == url or same_endpoint(each, url) for each in _addresses(ledger, model))


def _has_answers(ledger: Ledger, model: str) -> bool:
    stored = ledger.directory.stored
    return any(ledger.answers(who) for who, each in stored.items() if model in (who, each.details.variant_of))


def doubt(ledger: Ledger, endpoint: Endpoint) -> str:
    """Why this may be another model than the one whose answers it would get. Many servers use one name."""
    who = endpoint.responder.responder_id
    if endpoint.same_model or not (_is_at_new_address(ledger, endpoint) and _has_answers(ledger, who)):
        return ""
    model = ledger.responders.get(who) or ledger.directory.stored[who]
    source = next(reversed(_addresses(ledger, model)), "an imported file")
    return f"The stored answers of {model.name} came from {source}, and this one is at {endpoint.public_url}."


def check_address(ledger: Ledger, endpoint: Endpoint) -> None:
    """In the words of the pages."""
    if found := doubt(ledger, endpoint):
        raise SeeduiError(
            f"{found} If it is another model, give it a name of its own. If not, choose “It is the same "
            "model” on the Models page.",
            code=OTHER_ADDRESS,
        )


def claim(change: Change, endpoint: Endpoint) -> None:
    """Raise unless the stored answers may be this endpoint's, and remember an address that is new."""
    ledger, who = change.ledger, endpoint.responder.responder_id
    check_address(ledger, endpoint)
    if _is_at_new_address(ledger, endpoint):
        change.add_event(
            AddressEvent(who, api_url=endpoint.public_url, replaces=not _has_answers(ledger, who))
        )


def resume(store: Store, endpoint: Endpoint) -> Endpoint:
    """The endpoint as it is stored. A model that was removed comes back."""
    with store.write() as change:
        endpoint = as_stored(change.ledger, endpoint)
        claim(change, endpoint)
        edits.bring_back(change, endpoint.responder)
    return endpoint
