"""The owner against a live model, on Answer: it is asked while they read, and told of once they answer."""

from pydantic import BaseModel

from seedui.errors import NotAllowed, SeeduiError
from seedui.items import Item
from seedui.locales import Message
from seedui.models.endpoints import Endpoint
from seedui.models.outcomes import shown_name
from seedui.store import Change
from seedui.study.assignment import Task
from seedui.web.access import Access
from seedui.web.answer_routes import Reply, may_ask_live, model_answers, running_score
from seedui.web.calls import Call
from seedui.web.site import Site


class LiveQuestion(BaseModel):
    ticket: str
    model: str
    """Its responder's id."""


async def _opened(call: Call) -> tuple[Task, Endpoint]:
    site = call.site
    site.access.require(call.viewer, Access.PERSON)
    if not may_ask_live(call):
        raise NotAllowed("A live model shows beside a verdict, and this page gives none.")
    asked = await call.body(LiveQuestion)
    task = site.tickets.task(call.person, asked.ticket, site.work_of(call.person))
    if task.item.fingerprint not in site.dataset.by_fingerprint:
        raise SeeduiError(Message("refusal.item_gone"))
    return task, site.endpoints.require(asked.model)


def _is_in_a_run(site: Site, who: str, item: Item) -> bool:
    return any(
        run.endpoint.responder.responder_id == who
        and run.progress.state == "running"
        and any(each.fingerprint == item.fingerprint for each in run.items)
        for run in site.runs
    )


async def ask(call: Call) -> Reply:
    """Returns at once. A slow model would otherwise hold the browser's few connections."""
    task, endpoint = await _opened(call)
    if not _is_in_a_run(call.site, endpoint.responder.responder_id, task.item):
        call.site.live_calls.start(endpoint, task.item)
    return {}


async def outcome(call: Call) -> Reply:
    task, endpoint = await _opened(call)
    site, item, who = call.site, task.item, endpoint.responder.responder_id
    # Before the record is read, or a call that ends in between would seem to have failed.
    live, is_in_run = site.live_calls.get(endpoint, item), _is_in_a_run(site, who, item)
    is_pending = is_in_run or site.live_calls.under_way(endpoint, item)
    failure = live.failure if live else ""

    def read(change: Change) -> Reply:
        ledger = change.ledger
        own = ledger.answers(call.person.responder_id).get(item.fingerprint)
        if not own or own.status == "skipped":
            raise NotAllowed("Answer the item first.")
        name = shown_name(ledger, endpoint)
        if item.fingerprint in ledger.answers(who):
            return {"model_answers": model_answers(ledger, task), **running_score(call, ledger)}
        if is_pending:
            return {
                "pending": f"{name}'s run has yet to answer this." if is_in_run else f"{name} is thinking…"
            }
        if not failure:
            return {"failure": f"{name} was not asked this item."}
        return {"failure": f"The call to {name} failed, and is not scored. {failure}"}

    return await call.commit(read, can_wait=True)
