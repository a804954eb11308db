"""Models that were typed on the page. The record keeps all of them but their secrets."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from seedui.errors import SeeduiError
from seedui.models.configured import Endpoints
from seedui.models.endpoints import Endpoint, parse_extra_body, same_endpoint
from seedui.models.forms import OWN_TEMPLATE, typed_endpoint
from seedui.models.prompts import PROMPTS
from seedui.store import Change, Ledger
from seedui.store.change import storable
from seedui.store.events import LiveModelEvent
from seedui.wording import listed

log = logging.getLogger(__name__)

_SECRETS = {"key": "its key", "url": "its whole URL", "extra": "its extra body fields"}


@dataclass(frozen=True)
class RememberedModel:
    responder_id: str
    name: str
    form: Mapping[str, Any]
    """To fill the page's form with. Its name is the one that the model now has, if that is its own."""
    endpoint: Endpoint
    lacks: str
    """What must be typed again before it can be asked, in words."""


def remembered_models(ledger: Ledger) -> dict[str, RememberedModel]:
    latest = {event.subject: event for event in ledger.events_of(LiveModelEvent)}
    found = {}
    for who, event in latest.items():
        if not event.form:
            continue
        try:
            endpoint = typed_endpoint({**event.form, "key": ""})
        except SeeduiError as error:
            log.warning("The model %s can't be set up again. %s", event.form.get("model"), error)
            continue
        name = ledger.responders[who].name if who in ledger.responders else endpoint.name
        lacking = [_SECRETS[each] for each in event.secrets if each != "key" or not endpoint.api_key]
        found[who] = RememberedModel(
            who,
            name,
            event.form if name == endpoint.name else {**event.form, "name": name},
            replace(endpoint, stored=ledger.directory.stored.get(who)),
            listed(lacking),
        )
    return found


def set_up_again(ledger: Ledger, endpoints: Endpoints) -> None:
    """Those that lack nothing. A flag or a models file goes first."""
    taken = {each.name for each in endpoints}
    for who, model in remembered_models(ledger).items():
        if not (model.lacks or endpoints.get(who) or model.endpoint.name in taken):
            endpoints.add(model.endpoint)
            taken.add(model.endpoint.name)


def remember(change: Change, endpoint: Endpoint, typed_name: str) -> None:
    settings, is_named = endpoint.settings, endpoint.prompt in PROMPTS
    public = settings.public.extra_body
    form = {
        "url": endpoint.public_url,
        "model": endpoint.model,
        "name": storable(typed_name),
        "prompt": endpoint.prompt if is_named else OWN_TEMPLATE,
        "template": "" if is_named else storable(endpoint.prompt),
        "temperature": settings.temperature,
        "cap": str(settings.max_tokens or ""),
        "extra": json.dumps(public) if public else "",
        "image": settings.image,
        "detail": settings.detail,
        "coordinates": settings.coordinates,
        "stream": endpoint.stream,
    }
    held = {
        "key": endpoint.api_key,
        "url": endpoint.api_url != endpoint.public_url,
        "extra": settings.extra_body != public,
    }
    secrets = [name for name, is_held in held.items() if is_held]
    change.add_event(LiveModelEvent(endpoint.responder.responder_id, form=form, secrets=secrets))


def forget(change: Change, responder_id: str) -> None:
    if (last := change.ledger.latest(LiveModelEvent, responder_id)) and last.form:
        change.add_event(LiveModelEvent(responder_id, form={}))


def with_secrets(form: Mapping[str, Any], old: Endpoint | None) -> dict[str, Any]:
    """An edited form, with the secrets that the page never showed. They follow no change of address."""
    filled = dict(form)
    if old and same_endpoint(form["url"] or "", old.public_url):
        filled["key"] = form["key"] or old.api_key
        if form["url"].strip() == old.public_url:
            filled["url"] = old.api_url
        if parse_extra_body(form["extra"] or "") == old.settings.public.extra_body:
            filled["extra"] = json.dumps(old.settings.extra_body)
    if "[hidden" in f"{filled['url']} {filled['extra']}":
        raise SeeduiError("Where the form says [hidden], seedui kept no secret. Type it again.")
    return filled


def is_same_but_for_name(old: Endpoint, new: Endpoint) -> bool:
    """At another address, a new name is how the owner says that it is another model."""
    ours, theirs = ((each.model, each.prompt, each.settings.public, each.public_url) for each in (old, new))
    return ours == theirs
