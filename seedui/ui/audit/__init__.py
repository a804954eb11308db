"""The owner's Audit page: one item at a time, with the evidence on its key and the ruling."""

import json
from pathlib import Path
from typing import Any

import gradio as gr

from seedui.analysis import keys
from seedui.errors import SeeduiError
from seedui.items.presentation import present
from seedui.review.desk import Review
from seedui.review.doubt import TRAP_OR_WRONG_KEY, Audit, audit
from seedui.review.errata import import_errata
from seedui.study.people.joining import given_name
from seedui.study.people.reveals import RevealLevel
from seedui.ui.events import Page, html_block
from seedui.ui.render import render, static
from seedui.web import comparing
from seedui.web.access import Access, Viewer


def build(page: Page) -> None:
    site, store = page.site, page.site.store
    ranking = gr.State()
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

    def draw(
        viewer: Viewer,
        review: Review,
        name: str,
        at: str,
        *,
        note: str = "",
        undoable: str = "",
    ) -> list:
        """Nothing of an item's key, votes, flags or ruling leaves the server until the viewer may see it."""
        case, doubt = review.cases.get(at), review.doubts.get(at)
        shown = (
            case is not None
            and comparing.reveal_level(site, viewer, case.item, key_held=False) is RevealLevel.KEY
        )
        models = [vote for vote in doubt.votes if vote.responder.kind == "model"] if doubt and shown else []
        view = {"review": review, "name": name, "at": at, "case": case, "doubt": doubt}
        return [
            review.audit,
            render(
                "audit/desk.html",
                **view,
                described=case and site.stimuli.describe(case.item, present(case.item)),
                shown=shown,
                models=models,
                replies=store.replies(vote.response.response_id for vote in models),
                trap_or_wrong_key=TRAP_OR_WRONG_KEY,
                note=note,
                undoable=undoable,
            ),
            render("audit/overview.html", **view),
        ]

    def enter(viewer: Viewer) -> list:
        snapshot = store.snapshot()
        review = Review(snapshot, audit(snapshot))
        return draw(viewer, review, review.list_of(), review.next_open(review.list_of()))

    def act(viewer: Viewer, ranked: Audit | None, asked: dict[str, Any]) -> list:
        action, name, was = asked["action"], asked["list"], asked["item"]
        at, note, undoable = was, "", ""
        item = site.dataset.by_fingerprint.get(was)
        author = asked["author"] or given_name(viewer.person)
        if item and action in ("show", "rule"):
            site.reveal(viewer, [item])
        if item and action == "rule":
            answers = asked["value"] if item.choices else json.loads(asked["value"] or "[]")
            keys.rule(store, item, answers, author=author, reason=asked["reason"], seen=asked["seen"])
        elif action == "undo":
            undone = keys.undo(store, asked["value"], author=author).item
            at, note = undone.fingerprint, f"The ruling on {undone.question_id} is undone."
        elif action == "draw":
            keys.draw_sample(store, int(asked["value"]))
        elif action == "open":
            if not (item := site.dataset.by_id.get(asked["value"].strip())):
                raise SeeduiError(
                    f'No item has the id "{asked["value"]}". Compare finds an item by its words.'
                )
            at = item.fingerprint

        snapshot = store.snapshot()
        review = Review(snapshot, ranked or audit(snapshot))
        if action == "rule" and (made := review.rulings.get(was)):
            at, note, undoable = (
                review.next_open(name, was),
                f"{made.item.question_id}: {made.words}.",
                made.event_id,
            )
        elif action in ("list", "draw"):
            name = "sample" if action == "draw" else asked["value"]
            at = review.next_open(name)
        elif action == "step":
            at = review.neighbour(name, was, int(asked["value"]))
        if at and at not in review.lists[name]:
            name = review.list_of(at)
        return draw(viewer, review, name, at, note=note, undoable=undoable)

    def take(viewer: Viewer, upload: str, wins: bool) -> list:
        try:
            summary, failed = import_errata(store, Path(upload), overrule=wins).summary, False
        except SeeduiError as error:
            summary, failed = str(error), True
        return [None, render("audit/imported.html", summary=summary, failed=failed), *enter(viewer)]

    page.on(page.opened, enter, Access.OWNER, outputs=panels)
    page.on(desk.submit, act, Access.OWNER, [ranking], panels, with_data=True, trigger_mode="multiple")
    page.on(errata.upload, take, Access.OWNER, [errata, overrule], [errata, outcome, *panels])
