"""The owner's Audit page: one item at a time, with the evidence on its key and the ruling. Also `grading`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import gradio as gr

from seedui.errors import SeeduiError
from seedui.items.presentation import present
from seedui.items.readers.text import WrongEncoding
from seedui.review.desk import DeskPlace, Review
from seedui.review.doubt import TRAP_OR_WRONG_KEY, Audit, audit
from seedui.review.errata import import_errata
from seedui.study.people.reveals import RevealLevel
from seedui.ui.audit import grading
from seedui.ui.events import Page, html_block
from seedui.ui.render import render, static
from seedui.web import comparing
from seedui.web.access import Access, Viewer


def build(page: Page) -> None:
    grading.build(page)
    with gr.Column(elem_classes="s-keys-part"):
        _build_keys(page)


def unless_overtaken(function: Callable[..., list]) -> Callable[..., Any]:
    """Gradio runs a page's events side by side, so a slow one would draw over what a later one drew."""

    def run(viewer: Viewer, begun: dict, *values: Any) -> Any:
        begun["last"] = mine = object()
        drawn = function(viewer, *values)
        return drawn if begun["last"] is mine else gr.skip()

    return run


def _build_keys(page: Page) -> None:
    site, store = page.site, page.site.store
    ranking, begun = gr.State(), gr.State({})
    with gr.Row():
        with gr.Column(scale=5, min_width=320):
            html_block(render("audit/image.html"))
        with gr.Column(scale=6, min_width=320):
            desk = html_block(script=static("audit/audit.js"))
    overview = html_block()
    with gr.Accordion("Import errata", open=False):
        overrule = gr.Checkbox(label="Let the file win where another ruling stands here")
        errata = gr.File(label="An errata file: CSV, TSV or xlsx", height=140)
        outcome = html_block()
    panels = [ranking, desk, overview]

    def draw(viewer: Viewer, review: Review, place: DeskPlace) -> list:
        """Nothing of an item's key, votes, flags or ruling leaves the server until the viewer may see it."""
        case, doubt = review.cases.get(place.at), review.doubts.get(place.at)
        item = site.dataset.by_fingerprint.get(place.at)
        shown = (
            item is not None and comparing.reveal_level(site, viewer, item, key_held=False) is RevealLevel.KEY
        )
        models = [vote for vote in doubt.votes if vote.responder.kind == "model"] if doubt and shown else []
        view = {"review": review, "case": case, "doubt": doubt, **vars(place)}
        return [
            review.audit,
            render(
                "audit/desk.html",
                **view,
                described=item and site.tickets.describe(item, present(item)),
                shown=shown,
                models=models,
                replies=store.replies(vote.response.response_id for vote in models),
                trap_or_wrong_key=TRAP_OR_WRONG_KEY,
            ),
            render("audit/overview.html", **view),
        ]

    def enter(viewer: Viewer) -> list:
        review = Review(store.snapshot(), site.workspace.live.ask_now(audit))
        return draw(viewer, review, review.start())

    def move(viewer: Viewer, ranked: Audit | None, asked: dict[str, Any]) -> list:
        review = Review(store.snapshot(), ranked or site.workspace.live.ask_now(audit))
        return draw(
            viewer, review, review.after(asked["action"], asked["value"], asked["list"], asked["item"])
        )

    def take(viewer: Viewer, upload: str, wins: bool) -> list:
        try:
            summary, failed = import_errata(store, Path(upload), overrule=wins).summary, False
        except WrongEncoding as error:
            summary, failed = error.without_flag, True
        except SeeduiError as error:
            summary, failed = str(error), True
        return [None, render("audit/imported.html", summary=summary, failed=failed), *enter(viewer)]

    page.on(page.opened, unless_overtaken(enter), Access.OWNER, [begun], panels)
    each_press: dict[str, Any] = {"with_data": True, "trigger_mode": "multiple"}
    page.on(desk.submit, unless_overtaken(move), Access.OWNER, [begun, ranking], panels, **each_press)
    page.on(errata.upload, take, Access.OWNER, [errata, overrule], [errata, outcome, *panels])
