"""The Results page: the report, live."""

from typing import Any

import gradio as gr

from seedui.analysis.live import REFRESH_SECONDS
from seedui.analysis.summary import metadata_columns
from seedui.report import results_page
from seedui.report.formats import html
from seedui.study.people import reveals
from seedui.ui.events import Page, html_block
from seedui.ui.render import render, static
from seedui.web.access import Access, Viewer


def build(page: Page) -> None:
    site = page.site

    shown = gr.State(())
    offered = gr.State([])
    html_block(f"<style>{html.styles()}</style>", elem_classes="s-ticker")
    overview = html_block(script=static("results/results.js"), elem_id="results-overview")
    with gr.Row(elem_classes="s-results-controls"):
        column = gr.Dropdown(["subset"], value="subset", label="Break down by")
        model = gr.Dropdown([], label="Plot the gap to", visible=False, min_width=280)
    breakdown = html_block(elem_id="results-breakdown")
    latest = html_block(elem_id="results-details")

    def draw(viewer: Viewer, before: tuple, models: list, by: str, against: str | None) -> Any:
        with site.store.read() as ledger:
            answered = set(ledger.answers(viewer.person.responder_id)) if viewer.person else set()
            looked = reveals.EVERY_ITEM in reveals.seen(ledger, viewer.person, viewer.origin)
        onlooker = results_page.ResultsViewer(viewer.owner, viewer.person, answered)
        view = (viewer.owner, viewer.mark, by, against, id(site.dataset))
        shown_seq = before[0] if before[1:] == view else None
        if not (drawn := site.workspace.live.ask(results_page.draw, onlooker, by, against, shown_seq)):
            return gr.skip()
        compared = drawn.compared
        return [
            (drawn.seq, *view),
            compared,
            gr.skip()
            if compared == models
            else gr.Dropdown(compared, value=drawn.chosen, visible=len(compared) > 1),
            _html(drawn.overview, viewer=viewer, answered=len(answered), looked=looked),
            _html(drawn.breakdown),
            _html(drawn.latest),
        ]

    def offer_columns(viewer: Viewer, chosen: str) -> gr.Dropdown:
        names = ["subset", "subtype"] if any(item.subtype for item in site.dataset) else ["subset"]
        names += metadata_columns(site.dataset)
        return gr.Dropdown(names, value=chosen if chosen in names else "subset")

    page.on(page.opened, offer_columns, Access.BROWSE, [column], [column])
    triggers = [page.opened, page.every(REFRESH_SECONDS), column.input, model.input]
    outputs = [shown, offered, model, overview, breakdown, latest]
    page.on(triggers, draw, Access.BROWSE, [shown, offered, column, model], outputs)


def _html(
    sections: results_page.DrawnSections,
    *,
    viewer: Viewer | None = None,
    answered: int = 0,
    looked: bool = False,
) -> str:
    """The keywords are for the first block, which has the owner's downloads."""
    return render("results/results.html", sections=sections, viewer=viewer, answered=answered, looked=looked)
