"""The Results page: who is ahead, the main table, and the rest of the report in folds, all live."""

from typing import Any
from urllib.parse import urlencode

import gradio as gr

from seedui.analysis.examples import stars
from seedui.analysis.live import REFRESH_SECONDS
from seedui.analysis.summary import Average
from seedui.report import results_page
from seedui.report.formats import html
from seedui.study.people import reveals
from seedui.ui.events import Page, html_block
from seedui.ui.render import render, static
from seedui.web.access import Access, Viewer

_USUAL = "usual"


def build(page: Page) -> None:
    site = page.site

    shown = gr.State(())
    offered = gr.State([])
    html_block(f"<style>{html.styles()}</style>", elem_classes="s-ticker")
    with gr.Column(elem_id="results-overview"):
        verdict = html_block(script=static("results/results.js"))
        with gr.Row(elem_classes="s-results-controls"):
            column = gr.Dropdown(["subset"], value="subset", label="Break down by")
            average = gr.Dropdown(_averages(""), value=_USUAL, label="Overall is")
        table = html_block(elem_id="results-table")
        paper = html_block()
        breakdown = html_block(elem_id="results-breakdown")
        with gr.Row(elem_classes=["s-results-controls", "s-results-against"]):
            model = gr.Dropdown([], label="Plot the gap to", visible=False)
        details = html_block(elem_id="results-details")

    def draw(viewer: Viewer, before: tuple, models: list, by: str, mean: str, against: str | None) -> Any:
        with site.store.read() as ledger:
            answered = set(ledger.answers(viewer.person.responder_id)) if viewer.person else set()
            looked = reveals.EVERY_ITEM in reveals.seen(ledger, viewer.person, viewer.origin)
            has_stars = bool(stars(ledger))
        onlooker = results_page.ResultsViewer(viewer.owner, viewer.person, answered)
        over = None if mean == _USUAL else Average(mean)
        view = (viewer.owner, viewer.mark, by, over, against, id(site.dataset))
        shown_seq = before[0] if before[1:] == view else None
        if not (drawn := site.workspace.live.ask(results_page.draw, onlooker, by, against, shown_seq, over)):
            return gr.skip()
        compared = drawn.compared
        return [
            (drawn.seq, *view),
            compared,
            gr.skip()
            if compared == models
            else gr.Dropdown(compared, value=drawn.chosen, visible=len(compared) > 1),
            render("results/verdict.html", drawn=drawn, viewer=viewer),
            render("results/results.html", sections=[("", drawn.table)]),
            render(
                "results/paper.html",
                query=_query(by, over),
                answered=len(answered),
                looked=looked,
                has_stars=has_stars,
            )
            if viewer.owner
            else "",
            render("results/results.html", sections=drawn.breakdown),
            render("results/results.html", sections=drawn.details),
        ]

    def offer_choices(viewer: Viewer, by: str, mean: str) -> list[gr.Dropdown]:
        names = site.workspace.live.ask(results_page.offered_columns, viewer.owner)
        means = _averages(site.dataset.average_over)
        return [
            gr.Dropdown(names, value=by if by in names else "subset", visible=len(names) > 1),
            gr.Dropdown(
                means,
                value=mean if mean in dict(means).values() else _USUAL,
                visible=len(site.dataset.subsets) > 1,
            ),
        ]

    page.on(page.opened, offer_choices, Access.BROWSE, [column, average], [column, average])
    triggers = [page.opened, page.every(REFRESH_SECONDS), column.input, average.input, model.input]
    outputs = [shown, offered, model, verdict, table, paper, breakdown, details]
    page.on(triggers, draw, Access.BROWSE, [shown, offered, column, average, model], outputs)


def _averages(official: str) -> list[tuple[str, str]]:
    """The benchmark's own comes first."""
    usual = f"{official or 'item'}s"
    others = [(f"the mean over {each}", each.value) for each in Average if each != usual]
    return [(f"the mean over {usual}", _USUAL), *others]


def _query(by: str, average: Average | None) -> str:
    """So that what is copied or downloaded is what the page shows."""
    asked = {"by": by != "subset" and by, "average": average}
    query = urlencode({name: value for name, value in asked.items() if value})
    return query and f"?{query}"
