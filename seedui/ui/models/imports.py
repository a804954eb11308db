"""The foot of the Models page: uploading results, and renaming or removing what is stored."""

from typing import Any

import gradio as gr

from seedui.errors import SeeduiError
from seedui.importers.table.merging import CLASH
from seedui.results import import_uploads
from seedui.store.edits import Editable
from seedui.ui.events import Page, html_block
from seedui.ui.models.scale import scale_field
from seedui.ui.render import render, static
from seedui.web.access import Access, Viewer


def build(page: Page) -> None:
    with gr.Column(elem_id="imports"):
        html_block(render("models/imports.html"))
        with gr.Row(equal_height=True):
            name = gr.Textbox(
                label="Name for the model (optional)",
                info="Type it before you choose the files. If it is empty, the files give the name.",
                max_lines=1,
                max_length=100,
                min_width=260,
            )
            files = gr.File(
                label="Files to import", file_count="multiple", height=170, scale=2, min_width=260
            )
        scale = scale_field(page, "For a model's clicks. Pick it before you choose the files.")
        into_study = gr.Checkbox(
            label="Count a CSV's people in this study",
            info="Tick it before you choose the files. Otherwise they stay apart, as informal answers.",
            visible=False,
        )
        with gr.Accordion("If another file has the same names", open=False) as clash:
            label = gr.Textbox(
                label="Label for this file",
                info="As --label: P1 becomes P1 (your label). Type it before you choose the file.",
                max_lines=1,
                max_length=100,
            )
            merge = gr.Checkbox(
                label="They are the same people",
                info="As --merge: their first answers stand. Tick it before you choose the file.",
            )
        outcome = html_block()
        stored = html_block(script=static("shared/actions.js"))
    drawn = gr.State("")

    def list_stored(viewer: Viewer, before: str) -> Any:
        with page.site.store.read() as ledger:
            editable = Editable.of(ledger)
        now = render("models/imports_stored.html", stored=editable)
        return gr.skip() if now == before else (now, now)

    def say_begun(viewer: Viewer) -> str:
        return render("models/imports_outcome.html", error="", summary=None)

    def take(
        viewer: Viewer,
        uploads: list[str] | None,
        model: str,
        joins: bool,
        apart: str | None,
        same: bool,
        points: str,
    ) -> list[Any]:
        try:
            summary = import_uploads(
                page.site.store,
                uploads or (),
                model,
                into_study=joins,
                label=apart or "",
                merge=same,
                coordinates=points,
            )
        except SeeduiError as error:
            # On the page and not in a passing notice: it names a row and a fix.
            refusal = render("models/imports_outcome.html", error=str(error))
            choices = gr.Accordion(open=True) if error.code == CLASH else gr.skip()
            return [refusal, choices, None, model, joins, apart, same, points]
        page.site.workspace.live.expire()
        done = render("models/imports_outcome.html", error="", summary=summary)
        return [done, gr.Accordion(open=False), None, "", False, "", False, ""]

    def offer_study(viewer: Viewer) -> gr.Checkbox:
        return gr.Checkbox(visible=bool(page.site.study))

    page.on(page.opened, offer_study, Access.OWNER, outputs=[into_study])
    form = [files, name, into_study, label, merge, scale]
    begun = page.on(files.upload, say_begun, Access.OWNER, outputs=[outcome])
    page.on(begun, take, Access.OWNER, form, [outcome, clash, *form])
    changes = [page.opened, stored.input, outcome.change, page.at_news(5)]
    page.on(changes, list_stored, Access.OWNER, [drawn], [stored, drawn])
