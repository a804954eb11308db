"""The Compare page: one item, with people's and models' answers side by side.

Any page can open items here with `<button data-compare='JSON'>`. Every field is optional:
`ids` (question_ids), `subset`, `field` and `value` (subtype, or a metadata column), `filter` (a key of
`comparing.filters`) and `columns` (responder ids, "you" or "votes").
"""

import itertools
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any

import gradio as gr
from starlette.concurrency import run_in_threadpool

from seedui.compare import FILTERS, SideBySide
from seedui.compare.errors import CONTRASTS
from seedui.items import Item
from seedui.items.presentation import present
from seedui.markup import reply_html
from seedui.review.examples import MOST_REPLIES
from seedui.store.marks import Marks
from seedui.study.people.reveals import RevealLevel
from seedui.ui.events import Page, html_block
from seedui.ui.render import render, static
from seedui.web import comparing
from seedui.web.access import Access, Viewer
from seedui.web.site import Site


@dataclass(frozen=True)
class CompareState:
    """Where one page is."""

    question_id: str = ""
    key_held: bool = False
    """The viewer has just answered here, and reveals the key when they like."""


class CompareWindow:
    """Gradio runs events side by side. A window's take turns, so a slow one never undoes a later one."""

    def __init__(self) -> None:
        self.at, self.moves, self._turn = CompareState(), 0, threading.Lock()

    def __deepcopy__(self, memo: dict) -> "CompareWindow":
        """Gradio copies the first for each window."""
        return CompareWindow()

    def draw(self, function: Callable[..., list], viewer: Viewer, *values: Any) -> list:
        """`function` is told where the window is, and gives where it is now before its outputs."""
        with self._turn:
            self.at, *drawn = function(viewer, self.at, *values)
            return drawn


def _in_turn(function: Callable[..., list], *, is_move: bool = True) -> Callable[..., list]:
    def run(viewer: Viewer, window: CompareWindow, *values: Any) -> list:
        if is_move:
            window.moves += 1
        return window.draw(function, viewer, *values)

    run.__name__ = function.__name__
    return run


def _described(site: Site, marks: Marks, item: Item, own: str | None, *, key_shown: bool) -> dict[str, Any]:
    """The `ComparedItem` of `widget/compare-page.js`."""
    correct = marks.mark(item, own).correct if key_shown and own else True
    return {
        "question_id": item.question_id,
        **site.tickets.describe(item, present(item)),
        "stored": own,
        "right": sorted(marks.accepted(item)) if key_shown else [],
        "wrong": None if correct is None else not correct,
    }


def build(page: Page) -> None:
    site = page.site
    window, known = gr.State(CompareWindow()), gr.State([])
    with gr.Row(equal_height=True, elem_classes="s-compare-controls"):
        search = gr.Textbox(label="Find", placeholder="An id, or words", scale=3, min_width=170, max_lines=1)
        subset = gr.Dropdown([("All", "")], value="", label="Subset", scale=1, min_width=110)
        filters = [(label, name) for name, label in FILTERS.items()]
        which = gr.Dropdown(filters, value="all", label="Show", scale=3, min_width=200)
        columns = gr.Dropdown([], label="Columns", multiselect=True, scale=9, min_width=300)
    with gr.Row(elem_classes="s-compare"):
        with gr.Column(scale=5, min_width=320):
            html_block(render("compare/image.html"))
        with gr.Column(scale=6, min_width=320):
            place = html_block(script="new seedui.ComparePage(element, trigger)")
            html_block(render("compare/form.html"))
            reveal = html_block()
            answers = html_block(script=static("compare/errors.js"))
    head_to_head = html_block()
    with gr.Accordion("Error analysis", open=False, visible=False) as owners_tools:
        error_analysis = html_block()

    controls = [search, subset, which, columns]
    panels = [place, reveal, answers, head_to_head]
    drawings = itertools.count(1)

    def draw(
        viewer: Viewer,
        at: CompareState,
        text: str,
        part: str,
        kind: str,
        chosen: list[str],
        step: int | None,
        asking: bool = False,
    ) -> list:
        """`step` moves through the matches. None starts from the top, unless the item on show matches."""
        board = comparing.board(site, viewer, chosen)
        kind = kind if kind in comparing.filters(viewer) else "all"
        found = board.find(text, part, kind)
        item = site.dataset.by_id.get(at.question_id)
        if step and found:
            item = found.neighbour(item, step)
        elif item is None or (step is None and item not in found):
            last = board.last_answered() if step == 0 else None
            item = last if last in found else next(iter(found), None)
        if item is None or (step is None and not found):
            return [CompareState(), render("compare/none.html", drawing=next(drawings)), "", "", ""]
        moved = item.question_id != at.question_id
        at = CompareState(item.question_id, at.key_held and not moved)
        comparing.reveal_unasked(site, viewer, item, kind if item in found and not text.strip() else "all")
        level = comparing.reveal_level(site, viewer, item, key_held=at.key_held)
        own = board.own_choice(item)
        return [
            at,
            render(
                "compare/place.html",
                item=item,
                mark=viewer.mark,
                drawing=next(drawings),
                place=found.index(item) + 1 if item in found else None,
                matches=len(found),
                described=_described(site, board.marks, item, own, key_shown=level is RevealLevel.KEY),
            ),
            render(
                "compare/reveal.html",
                item=item,
                marks=board.marks,
                own=own,
                level=level,
                can_ask=not asking and bool(comparing.askable(site, viewer, board, item)),
                RevealLevel=RevealLevel,
            ),
            draw_answers(viewer, board, item, level, {}),
            render("compare/head_to_head.html", pair=board.head_to_head()),
        ]

    def draw_answers(viewer: Viewer, board: SideBySide, item: Item, level: RevealLevel, live: dict) -> str:
        cells = comparing.cells(site, viewer, board, item, level, live)
        key_shown = level is RevealLevel.KEY
        tagging = board.tagging if viewer.owner and key_shown else None
        names = [column.name for column in board.columns]
        models = [column.name for column in board.columns if column.is_model][:MOST_REPLIES]
        return render(
            "compare/answers.html",
            item=item,
            cells=cells,
            names=names,
            key_shown=key_shown,
            marks=board.marks,
            tagging=tagging,
            wrong=tagging.wrong_answers(names, item) if tagging else {},
            models=models,
            reply_html=reply_html,
        )

    def find(viewer: Viewer, at: CompareState, text: str, part: str, kind: str, chosen: list[str]) -> list:
        return draw(viewer, at, text, part, kind, chosen, None)

    def subsets_with(part: str) -> gr.Dropdown:
        return gr.Dropdown([("All", ""), *((name, name) for name in site.dataset.subsets)], value=part)

    def filters_with(viewer: Viewer, kind: str) -> gr.Dropdown:
        offered = comparing.filters(viewer)
        choices = [(label, name) for name, label in offered.items()]
        return gr.Dropdown(choices, value=kind if kind in offered else "all")

    def draw_tools(viewer: Viewer) -> list:
        if not viewer.owner:
            return [gr.Accordion(visible=False), ""]
        tagging = comparing.board(site, viewer, []).tagging
        starred = len(tagging.stars.keys() & site.dataset.by_fingerprint.keys())
        shown = render("compare/errors.html", tagging=tagging, contrasts=CONTRASTS, starred=starred)
        return [gr.Accordion(visible=True), shown]

    def offer(viewer: Viewer, before: list[str], part: str, kind: str, chosen: list[str]) -> list:
        offered, chosen = comparing.columns(site, viewer, chosen, before)
        return [
            [name for _, name in offered],
            subsets_with(part if part in site.dataset.subsets else ""),
            filters_with(viewer, kind),
            gr.Dropdown(choices=offered, value=chosen),
        ]

    def enter(viewer: Viewer, at: CompareState, text: str, part: str, kind: str, chosen: list[str]) -> list:
        return draw(viewer, at, text, part, kind, chosen, None if text else 0)

    def open_items(viewer: Viewer, _: CompareState, chosen: list[str], asked: dict[str, Any]) -> list:
        text, part, kind = comparing.query(site, viewer, asked)
        offered, chosen = comparing.columns(site, viewer, asked.get("columns") or chosen)
        at, *shown = draw(viewer, CompareState(), text, part, kind, chosen, None)
        return [
            at,
            gr.Tabs(selected=page.tab.id),
            text,
            subsets_with(part),
            filters_with(viewer, kind),
            gr.Dropdown(choices=offered, value=chosen),
            *shown,
        ]

    def act(
        viewer: Viewer,
        at: CompareState,
        text: str,
        part: str,
        kind: str,
        chosen: list[str],
        asked: dict,
        asking: bool = False,
    ) -> list:
        action = asked["action"]
        if action in ("show", "reveal") and (item := site.dataset.by_id.get(at.question_id)):
            site.reveal(viewer, [item], RevealLevel.KEY if action == "reveal" else RevealLevel.ANSWERS)
        at = replace(at, key_held=action == "answered" or (at.key_held and action != "reveal"))
        return draw(viewer, at, text, part, kind, chosen, {"next": 1, "previous": -1}.get(action, 0), asking)

    async def act_and_ask(
        viewer: Viewer, own: CompareWindow, text: str, part: str, kind: str, chosen: list[str], asked: dict
    ) -> AsyncGenerator[list, None]:
        yield await run_in_threadpool(own.draw, act, viewer, text, part, kind, chosen, asked, True)
        at = own.at
        # The viewer may have moved on before their answer was saved.
        if not (item := site.dataset.by_id.get(at.question_id)) or asked.get("item") != at.question_id:
            return
        board = await run_in_threadpool(comparing.board, site, viewer, chosen)
        if not comparing.askable(site, viewer, board, item):
            return
        level = await run_in_threadpool(comparing.reveal_level, site, viewer, item, key_held=at.key_held)
        shown = ""
        async for live in comparing.ask_models(site, viewer, board, item):
            shown = await run_in_threadpool(draw_answers, viewer, board, item, level, live)
            yield [gr.skip(), gr.skip(), shown, gr.skip()]
        _, *above, stored, record = await run_in_threadpool(draw, viewer, at, text, part, kind, chosen, 0)
        # A failure that was not stored shows only among the live replies.
        yield [*above, shown or stored, record]

    async def ask_until_moved(viewer: Viewer, own: CompareWindow, *values: Any) -> AsyncIterator[list]:
        """Moving on stops the showing of live replies. They are still stored when they end."""
        own.moves = mine = own.moves + 1
        async with aclosing(act_and_ask(viewer, own, *values)) as updates:
            async for update in updates:
                if own.moves != mine:
                    break
                yield update
        # Gradio sends the last update again as a stream ends, so that one must change nothing.
        yield [gr.skip() for _ in panels]

    browse, given = Access.BROWSE, [window, *controls]
    changes = [search.change, subset.input, which.input, columns.input]
    asking = [page.on(place.input, ask_until_moved, browse, given, panels, with_data=True)]
    page.on(
        [place.submit, answers.submit],
        _in_turn(act),
        browse,
        given,
        panels,
        with_data=True,
        cancels=asking,
    )
    page.on(changes, _in_turn(find), browse, given, panels, cancels=asking)
    # In two steps, so that the item follows whatever is typed while the lists are on their way.
    lists = [known, subset, which, columns]
    offered = page.on(page.opened, offer, browse, lists, lists)
    page.on(offered, _in_turn(enter, is_move=False), browse, given, panels)
    page.on(
        [page.opened, owners_tools.expand, answers.input],
        draw_tools,
        browse,
        [],
        [owners_tools, error_analysis],
    )
    everything = [page.tabs, *controls, *panels]
    page.on(
        page.header.submit,
        _in_turn(open_items),
        browse,
        [window, columns],
        everything,
        with_data=True,
    )
