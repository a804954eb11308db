"""An endpoint and a run, from what the owner typed on the Models page."""

from collections.abc import Mapping
from typing import Any

from seedui.errors import SeeduiError
from seedui.models.endpoints import Endpoint, Settings, parse_extra_body
from seedui.models.run_plan import RunPlan, Selection

OWN_TEMPLATE = "my own template"


def whole_number(text: str | None, label: str) -> int | None:
    """Typed as text, because Gradio shows an empty number as 0."""
    if not (text := (text or "").strip()):
        return None
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise SeeduiError(f"{label}: {text} is not a whole number from 1 up.")
    return int(text)


def typed_endpoint(form: Mapping[str, Any]) -> Endpoint:
    # With no URL, a key typed for another provider would go to the default one.
    if not (form["url"] or "").strip():
        raise SeeduiError("The API URL is empty. Choose a provider, or type its URL.")
    cap, extra = whole_number(form["cap"], "Token cap"), parse_extra_body(form["extra"] or "")
    detail, scale = form.get("detail") or "", form.get("coordinates") or ""
    return Endpoint.given(
        api_url=form["url"],
        api_key=form["key"],
        model=form["model"] or "",
        name=form["name"] or "",
        prompt=form["template"].strip("\n") if form["prompt"] == OWN_TEMPLATE else form["prompt"],
        settings=Settings(form["temperature"] or 0, cap, form["image"], extra, detail, scale),
        stream=form["stream"],
        same_model=bool(form.get("same_model")),
    )


def typed_run(form: Mapping[str, Any]) -> tuple[Selection, RunPlan]:
    if not form["subsets"]:
        raise SeeduiError("No subset is ticked. Tick one or more.")
    limit, runs = whole_number(form["limit"], "Items per subset"), whole_number(form["repeats"], "Runs")
    return Selection(tuple(form["subsets"]), limit, form["answered"]), RunPlan(form["circular"], runs or 1)
