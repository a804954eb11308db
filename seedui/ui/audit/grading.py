"""Grading typed answers, on the Audit page.

The answer on screen belongs to `grading.js` alone, and the server never draws over it.
"""

import gradio as gr

from seedui.review.grades import LISTS, grading_status
from seedui.review.judge import JudgeRun, judge_work, judges, open_work
from seedui.ui.events import Page, html_block
from seedui.ui.render import render, static
from seedui.web.access import Access, Viewer


def build(page: Page) -> None:
    site = page.site
    with gr.Column(elem_classes="s-grading-part"):
        html_block(render("audit/grading.html", lists=LISTS), script=static("audit/grading.js"))
        tools = html_block(script=static("shared/actions.js"), elem_classes="s-grading-tools")
        news = page.every(2)

    def draw(viewer: Viewer) -> str:
        if all(item.is_single_choice for item in site.dataset):
            return '<span data-counts="null"></span>'
        with site.store.read() as ledger:
            stored = judges(ledger)
        return render(
            "audit/grading_tools.html",
            status=site.workspace.live.ask(grading_status),
            work=judge_work(site.store, *site.workspace.live.ask(open_work)),
            endpoints=list(site.endpoints),
            judges=stored,
            runs=[(run.name, run) for run in site.judging][:1],
            summary=JudgeRun.summary,
        )

    page.on([page.opened, tools.input, news], draw, Access.OWNER, outputs=[tools])
