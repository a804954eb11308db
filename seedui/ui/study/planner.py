"""The planner, at the foot of the owner's Study page."""

from seedui.analysis.figures import Figures
from seedui.errors import SeeduiError
from seedui.study.planning.designs import Goal
from seedui.ui.events import Page, html_block
from seedui.ui.render import render, static
from seedui.web.access import Access, Viewer

# Each field of Goal, with its label, what its being empty means, and the type of its number.
_FIELDS = {
    "precision": ("Precision, ± points", "automatic", float),
    "gap": ("Or a gap, in points", "none", float),
    "budget": ("Or a budget", "none", float),
    "models": ("Models to test", Goal.models, int),
    "items_each": ("Items each", "search", int),
    "answers_per_item": ("Answers an item", "search", int),
    "wage": ("Wage an hour", f"{Goal.wage:g}", float),
    "fee": ("Fee, share of pay", "none, or as 0.33", float),
    "dropout": ("Share who drop out", Goal.dropout, float),
    "seconds": ("Seconds an item", "automatic", float),
    "follow_up_answers": ("Follow-up answers", "none", int),
}


def build(page: Page) -> None:
    form = html_block(render("study/planner.html", fields=_FIELDS), script=static("study/planner.js"))
    result = html_block()

    def plan(viewer: Viewer, typed: dict[str, str]) -> str:
        try:
            goal = Goal(**{name: _FIELDS[name][2](float(text)) for name, text in typed.items() if text})
            found = page.site.workspace.live.ask_now(Figures.plan, goal)
        except SeeduiError as error:
            return render("study/planner_result.html", error=str(error))
        return render("study/planner_result.html", error="", plan=found)

    page.on(form.submit, plan, Access.OWNER, outputs=[result], with_data=True)
