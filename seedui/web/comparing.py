"""What one viewer may see on the Compare page, and which live models they may call."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from seedui.compare import FILTERS, YOU, Column, SideBySide
from seedui.compare.errors import OWNERS_LISTS
from seedui.compare.picks import VOTES, PickTable, Poll
from seedui.compare.search import ItemSearch
from seedui.errors import NotAllowed, TooMany
from seedui.items import Item
from seedui.models.ask import PartialReply
from seedui.models.endpoints import Endpoint
from seedui.models.outcomes import shown_name
from seedui.store import Change, Reply, Response
from seedui.store.events import CallEvent
from seedui.study.people.reveals import RevealLevel, revealed
from seedui.web.access import Viewer
from seedui.web.site import Site

_FRAME_SECONDS = 0.1
_DAY = 86400


@dataclass(frozen=True)
class Cell:
    """One column, for one item."""

    label: str
    state: str
    """hidden, none, thinking, error or answered."""
    answer: str | None = None
    response: Response | None = None
    reply: Reply | None = None
    votes: Counter[str] | None = None


def _you(viewer: Viewer) -> str:
    return viewer.person.responder_id if viewer.person else ""


def _picks(site: Site) -> PickTable:
    return site.workspace.derived("picks", lambda: PickTable(site.store, site.workspace.live))


def _offered(site: Site, viewer: Viewer, poll: Poll, among: Iterable[str]) -> dict[str, Column]:
    """With those of these responders who have answered. Other people are offered to the owner alone."""
    voters = "Simulated" if poll.simulated else "Annotators'" if site.study else "Everyone's"
    offered = [Column(YOU, "You", _you(viewer)), Column(VOTES, f"{voters} votes")]
    with site.store.read() as ledger:
        responders = [ledger.responders.get(who) for who in among if who in poll.labels]
    for known in filter(None, responders):
        if known.is_listed_model or (viewer.owner and known.kind == "human"):
            who = known.responder_id
            offered.append(Column(who, poll.labels[who], who, known.kind == "model"))
    if viewer.owner or site.options.visitor_calls:
        with site.store.read() as ledger:
            live = {each.responder.responder_id: shown_name(ledger, each) for each in site.endpoints}
        stored = {column.name for column in offered}
        offered[2:2] = [Column(who, name, who, True) for who, name in live.items() if who not in stored]
    return {column.name: column for column in offered}


def columns(
    site: Site, viewer: Viewer, chosen: Sequence[str], before: Collection[str] = ()
) -> tuple[list[tuple[str, str]], list[str]]:
    """The columns on offer as (label, name), and those to show: the chosen ones, else a sensible start.

    A model that was not among those on offer `before` joins them.
    """
    poll = _picks(site).poll(now=True)
    offered = _offered(site, viewer, poll, poll.labels)
    chosen = [YOU if each == _you(viewer) else each for each in chosen]
    models = sorted(
        (name for name, each in offered.items() if each.is_model),
        key=lambda name: not site.endpoints.get(name),
    )
    start = [VOTES if site.study else YOU, *models[:2]] if models else [YOU, VOTES]
    added = [name for name in models if before and name not in before]
    shown = [each for each in chosen if each in offered] or start
    return [(each.label, name) for name, each in offered.items()], list(dict.fromkeys([*shown, *added]))


def board(site: Site, viewer: Viewer, chosen: Sequence[str]) -> SideBySide:
    picks, you = _picks(site), _you(viewer)
    poll = picks.poll(you)
    offered = _offered(site, viewer, poll, chosen)
    shown = [offered[name] for name in chosen if name in offered]
    search = site.workspace.derived("search", lambda: ItemSearch(site.dataset))
    return SideBySide(picks, search, poll, shown, you)


def filters(viewer: Viewer) -> dict[str, str]:
    return FILTERS | OWNERS_LISTS if viewer.owner else FILTERS


def query(site: Site, viewer: Viewer, asked: Mapping[str, Any]) -> tuple[str, str, str]:
    """A `data-compare` button's fields as the page's search text, subset and filter."""
    text = ""
    if "ids" in asked:
        text = asked["ids"][0] if len(asked["ids"]) == 1 else "id=" + ",".join(asked["ids"])
    elif "field" in asked:
        text = f"{asked['field']}={asked['value']}"
    subset, which = asked.get("subset", ""), asked.get("filter", "")
    return (
        text,
        subset if subset in site.dataset.subsets else "",
        which if which in filters(viewer) else "all",
    )


def reveal_unasked(site: Site, viewer: Viewer, item: Item, which: str) -> None:
    """The owner need not ask for each key in a closed study, or in a list that is about their own tags."""
    with site.store.read() as ledger:
        is_closed = site.study is not None and site.study.switch(ledger) == "closed"
        if not (viewer.owner and (is_closed or which in OWNERS_LISTS)):
            return
        if revealed(ledger, viewer.person, viewer.origin, item.fingerprint) is RevealLevel.KEY:
            return
    site.reveal(viewer, [item])


def reveal_level(site: Site, viewer: Viewer, item: Item, *, key_held: bool) -> RevealLevel:
    with site.store.read() as ledger:
        answered = item.fingerprint in ledger.answers(_you(viewer))
        asked = revealed(ledger, viewer.person, viewer.origin, item.fingerprint)
    return max(asked, RevealLevel.ANSWERS if key_held else RevealLevel.KEY) if answered else asked


def cells(
    site: Site,
    viewer: Viewer,
    board: SideBySide,
    item: Item,
    level: RevealLevel,
    live: Mapping[str, PartialReply],
) -> list[Cell]:
    def cell(column: Column) -> Cell:
        label, partial = column.label, live.get(column.name)
        if level is RevealLevel.NOTHING:
            return Cell(label, "none" if column.name == YOU else "hidden")
        if column.name == VOTES:
            votes = board.votes(item)
            return (
                Cell(label, "answered", board.commonest(item), votes=votes) if votes else Cell(label, "none")
            )
        if partial and partial.failure:
            return Cell(label, "error", reply=Reply(error=partial.failure) if viewer.owner else None)
        if partial and not partial.response:
            return Cell(label, "thinking", reply=Reply(partial.text, partial.reasoning))
        if not (response := partial.response if partial else board.response(column.responder_id, item)):
            return Cell(label, "none")
        reply = site.store.replies([response.response_id]).get(response.response_id)
        if response.status == "error":
            # The message names the endpoint.
            return Cell(label, "error", reply=reply if viewer.owner else None)
        return Cell(label, "answered", response.answer, response, reply)

    return [cell(column) for column in board.columns]


def askable(site: Site, viewer: Viewer, board: SideBySide, item: Item) -> list[Endpoint]:
    """The live models among the columns that have not answered this item."""
    if not (viewer.owner or site.options.visitor_calls):
        return []
    live = [(site.endpoints.get(each.name), board.response(each.name, item)) for each in board.columns]
    return [endpoint for endpoint, known in live if endpoint and (not known or known.status == "error")]


async def ask_models(
    site: Site, viewer: Viewer, board: SideBySide, item: Item
) -> AsyncIterator[dict[str, PartialReply]]:
    """Ask them all at once, and give their replies so far, by responder id, until all have ended."""
    if not (endpoints := askable(site, viewer, board, item)):
        return
    joined = [site.live_calls.under_way(endpoint, item) for endpoint in endpoints]
    if not viewer.owner and (new := joined.count(None)):
        await asyncio.wrap_future(site.store.submit(lambda change: _spend(site, change, viewer, item, new)))
    calls = {
        endpoint.responder.responder_id: call or site.live_calls.start(endpoint, item)
        for endpoint, call in zip(endpoints, joined, strict=True)
    }
    pending, shown = {call.task for call in calls.values()}, None
    while pending:
        if shown != (live := {who: call.latest for who, call in calls.items()}):
            yield (shown := live)
        done, pending = await asyncio.wait(pending, timeout=_FRAME_SECONDS)
        for task in done:
            task.result()
    yield {who: call.latest for who, call in calls.items()}


def _spend(site: Site, change: Change, viewer: Viewer, item: Item, calls: int) -> None:
    """Count a visitor's calls in the record, so that a restart does not renew the allowance."""
    if not (who := viewer.browser or _you(viewer)):
        raise NotAllowed("Give a name on the Answer page first.")
    today = [each for each in change.ledger.events_of(CallEvent) if each.at > time.time() - _DAY]
    if len(today) + calls > site.options.daily_calls:
        raise TooMany("Visitors have used all of today's live model calls. Stored replies still show.")
    if sum(each.subject == f"visitor {who}" for each in today) + calls > site.options.visitor_calls:
        raise TooMany("You have used all of your live model calls for today. Stored replies still show.")
    for _ in range(calls):
        change.add_event(CallEvent(f"visitor {who}", item.fingerprint))
