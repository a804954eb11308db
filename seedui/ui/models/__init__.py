"""The Models page: set up an endpoint, run it over many items, and see how its replies were read."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from functools import partial
from typing import Any

import gradio as gr

from seedui.analysis.figures import Figures
from seedui.analysis.own_score import run_summary
from seedui.errors import SeeduiError
from seedui.models import resuming
from seedui.models.ask import TEST_SECONDS, try_endpoint
from seedui.models.endpoints import PROVIDERS, Endpoint, default_url
from seedui.models.forms import OWN_TEMPLATE, typed_endpoint, typed_run
from seedui.models.outcomes import remark, shown_name
from seedui.models.prompts import DEFAULT_PROMPT, DETAILS, PROMPTS
from seedui.models.remembered import remembered_models, with_secrets
from seedui.models.retry import DEFAULT_CONCURRENCY
from seedui.models.run_plan import calls_needed, unanswered
from seedui.models.runs import Run
from seedui.store import Ledger
from seedui.store.credentials import public_url
from seedui.ui.events import Page, html_block
from seedui.ui.models.scale import scale_field
from seedui.ui.render import render, static
from seedui.web.access import Access, Viewer
from seedui.web.actions import OwnerAction, perform
from seedui.web.site import Site

_OTHER = "Other"
_TEMPLATE = "{question}\n{choices}\n"
# In the browser, or a slow reply would put the usual address over one that is being typed.
_UNLESS_TYPED = "(url, provider, ...usual) => (url ? [url, provider] : usual.slice(0, 2))"
_KEY_HINT = (
    "Kept in memory, and sent to this URL alone. Leave it empty for a local server, or to use the "
    "provider's own variable, such as `OPENAI_API_KEY`."
)
_KEPT_KEY_HINT = "Leave it empty to keep the key that it has. A key follows no change of address."
_SAME_HINT = "It keeps the answers that came from the other address."
_SCALE_HINT = "Some items are answered by a click. The model's documentation says how it writes one."
_CIRCULAR_HINT = "Gives a score that is free of position bias."


def build(page: Page) -> None:
    site = page.site
    with gr.Row(elem_id="models"):
        with gr.Column(min_width=320):
            live = html_block(script=static("shared/actions.js", "models/models.js"))
            tested = html_block()
            with gr.Accordion("Add a model", open=not site.endpoints) as adding:
                provider = gr.Dropdown([*PROVIDERS, _OTHER], value=_OTHER, label="Provider", filterable=False)
                url = _line("API URL", placeholder="http://localhost:8000/v1")
                model = _line("Model name", placeholder="The name that the endpoint knows it by")
                key = _line("API key", type="password", info=_KEY_HINT)
                coordinates = scale_field(page, _SCALE_HINT)
                with gr.Accordion("Name, prompt and settings", open=False) as more:
                    name = _line("Name in the results", placeholder="The model and its settings")
                    prompt = gr.Radio([*PROMPTS, OWN_TEMPLATE], value=DEFAULT_PROMPT, label="Prompt")
                    template = gr.Textbox(_TEMPLATE, label="Template", lines=4, visible=False)
                    temperature = gr.Number(0, label="Temperature", step=0.1)
                    cap = _line("Token cap", placeholder="None")
                    extra = _line("Extra body fields", placeholder='{"reasoning_effort": "low"}')
                    image = gr.Checkbox(True, label="Send the image")
                    details = [("The prompt's own", ""), *((each, each) for each in DETAILS)]
                    detail = gr.Dropdown(details, value="", label="Image detail", filterable=False)
                    stream = gr.Checkbox(label="Stream the replies")
                same_model = gr.Checkbox(label="It is the same model", info=_SAME_HINT, visible=False)
                with gr.Row():
                    test = gr.Button("Test", min_width=100)
                    cancel = gr.Button("Cancel", min_width=100, visible=False)
                    add = gr.Button("Add model", variant="primary", min_width=100)
                verdict = html_block()
        with gr.Column(min_width=320):
            html_block(render("models/run.html"))
            with gr.Group():
                chosen = gr.Dropdown([], label="Model to run", filterable=False)
                subsets = gr.CheckboxGroup(label="Subsets")
                with gr.Row():
                    limit = _line("Items per subset", placeholder="All", min_width=140)
                    concurrency = _line("Calls at once", value=str(DEFAULT_CONCURRENCY), min_width=140)
                answered = gr.Checkbox(label="Only items that people have answered")
                circular = gr.Checkbox(label="Every rotation of the choices", info=_CIRCULAR_HINT)
                repeats = _line("Runs", value="1", info="More than one shows the spread between runs.")
            needed = html_block()
            start = gr.Button("Start run", variant="primary")
            runs = html_block(script=static("shared/actions.js"))
    scores = html_block()
    drawn_runs, drawn_scores = gr.State(None), gr.State(None)
    editing = gr.State("")
    usual = [gr.Textbox(visible=False), gr.Textbox(visible=False)]
    typed_tests, listed_tests = gr.State([]), gr.State([])
    model_form = {
        "url": url,
        "model": model,
        "key": key,
        "name": name,
        "prompt": prompt,
        "template": template,
        "temperature": temperature,
        "cap": cap,
        "extra": extra,
        "image": image,
        "detail": detail,
        "coordinates": coordinates,
        "stream": stream,
        "same_model": same_model,
    }
    run_form: dict[str, Any] = {
        "subsets": subsets,
        "limit": limit,
        "answered": answered,
        "circular": circular,
        "repeats": repeats,
        "concurrency": concurrency,
    }
    model_fields, run_fields = list(model_form.values()), [chosen, *run_form.values()]
    listing, emptied = [live, chosen, start], [verdict, tested, model, key, name, extra]

    def listed(choose: str | None) -> list[Any]:
        with site.store.read() as ledger:
            named = [(shown_name(ledger, endpoint), endpoint) for endpoint in site.endpoints]
            doubts = {label: resuming.doubt(ledger, endpoint) for label, endpoint in named}
            typed = remembered_models(ledger)
        ids = [endpoint.responder.responder_id for _, endpoint in named]
        options = [(label, id_) for (label, _), id_ in zip(named, ids, strict=True)]
        value = choose if choose in ids else next(iter(ids), None)
        return [
            render("models/live.html", models=named, doubts=doubts, typed=typed, live_ids=ids),
            gr.Dropdown(choices=options, value=value),
            gr.Button(interactive=bool(ids)),
        ]

    def opened(viewer: Viewer, current: str | None, ticked: list[str] | None) -> list[Any]:
        names = list(site.dataset.subsets)
        address = public_url(default_url())
        return [
            *listed(current),
            gr.CheckboxGroup(
                choices=names,
                value=[each for each in ticked or () if each in names] or names,
                visible=len(names) > 1,
            ),
            gr.Checkbox(visible=any(item.choices for item in site.dataset)),
            # It is never closed here, since the owner may be typing in it.
            gr.skip() if site.endpoints else gr.Accordion(open=True),
            address,
            _provider_at(address),
        ]

    def preset(viewer: Viewer, picked: str) -> tuple[str, str, str]:
        """Empties the key and the extra fields, which may hold one: they were for the provider before."""
        address = PROVIDERS[picked].api_url if picked in PROVIDERS else ""
        return address, "", ""

    async def test_typed(viewer: Viewer, running: list[asyncio.Task], who: str, *fields: Any) -> Any:
        try:
            form = with_secrets(_filled(model_form, fields), site.endpoints.get(who))
            async for shown in _test(site, typed_endpoint(form), running):
                yield shown
        except SeeduiError as error:
            yield render("models/verdict.html", error=str(error))

    def edit(viewer: Viewer, button: dict[str, str]) -> dict[Any, Any]:
        with site.store.read() as ledger:
            typed = remembered_models(ledger).get(button["model"])
        if not typed:
            raise SeeduiError("That model is no longer set up. Add it again.")
        live_one = site.endpoints.get(typed.responder_id)
        return {
            **{model_form[field]: value for field, value in typed.form.items() if field in model_form},
            template: gr.Textbox(typed.form["template"] or _TEMPLATE, visible=bool(typed.form["template"])),
            key: gr.Textbox("", info=_KEPT_KEY_HINT if live_one and live_one.api_key else _KEY_HINT),
            provider: _provider_at(typed.form["url"]),
            editing: typed.responder_id,
            adding: gr.Accordion(label=f"Edit {typed.name}", open=True),
            add: gr.Button("Save model"),
            cancel: gr.Button(visible=True),
        }

    def emptied_form(viewer: Viewer) -> dict[Any, Any]:
        return {
            # The model's name goes with the key, so that a second press can't add it again without one.
            **dict.fromkeys(emptied, ""),
            key: gr.Textbox("", info=_KEY_HINT),
            same_model: gr.Checkbox(False, visible=False),
            editing: "",
            adding: gr.Accordion(label="Add a model", open=False),
            add: gr.Button("Add model"),
            cancel: gr.Button(visible=False),
        }

    def add_typed(viewer: Viewer, who: str, *fields: Any) -> dict[Any, Any]:
        try:
            asked = OwnerAction(action="add_model", who=who, form=_filled(model_form, fields))
            added = perform(site, viewer, asked)
        except SeeduiError as error:
            refusal: dict[Any, Any] = {verdict: render("models/verdict.html", error=str(error))}
            if error.code == resuming.OTHER_ADDRESS:
                refusal |= {same_model: gr.Checkbox(visible=True), more: gr.Accordion(open=True)}
            return refusal
        return emptied_form(viewer) | dict(zip(listing, listed(added), strict=True))

    def clear_tests(viewer: Viewer) -> tuple[str, str]:
        return "", ""

    async def test_listed(viewer: Viewer, running: list[asyncio.Task], button: dict[str, str]) -> Any:
        async for shown in _test(site, site.endpoints.require(button["model"]), running):
            yield shown

    def count_calls(viewer: Viewer, who: str | None, *fields: Any) -> str:
        if not who:
            return ""
        try:
            selection, plan = typed_run(_filled(run_form, fields))
            calls = plan.calls(items := selection.items(site.store))
        except SeeduiError as error:
            return render("models/calls.html", error=str(error))
        with site.store.read() as ledger:
            if (endpoint := site.endpoints.get(who)) and (doubt := resuming.doubt(ledger, endpoint)):
                return render("models/calls.html", error=doubt)
            stored = len(calls) - len(unanswered(ledger, who, calls))
        return render("models/calls.html", calls=calls_needed(len(calls), stored, len(items)))

    def begin(viewer: Viewer, who: str, *fields: Any) -> str:
        perform(site, viewer, OwnerAction(action="start_run", who=who or "", form=_filled(run_form, fields)))
        return _runs(site)

    def follow_runs(viewer: Viewer, drawn: str | None) -> Any:
        now = _runs(site)
        return gr.skip() if now == drawn else (now, now)

    def follow_scores(viewer: Viewer, drawn: object) -> Any:
        """Scoring reads the whole record, so it waits until a model has something new."""
        with site.store.read() as ledger:
            models = [id_ for id_, each in ledger.responders.items() if each.kind == "model"]
            now = (
                [len(ledger.answers(id_)) for id_ in models],
                [run.progress.failed for run in site.runs],
                ledger.edited_at,
                id(site.dataset),
            )
        if now == drawn:
            return gr.skip()
        found = site.workspace.live.ask_now(Figures.model_scores).values()
        return render("models/scores.html", scores=found, total=len(site.dataset)), now

    def show_template(viewer: Viewer, picked: str) -> gr.Textbox:
        return gr.Textbox(visible=picked == OWN_TEMPLATE)

    owner = Access.OWNER
    # Unchecked, since the chosen model may have just left the list.
    page.on(
        [page.opened, live.input],
        opened,
        owner,
        [chosen, subsets],
        [*listing, subsets, circular, adding, *usual],
        preprocess=False,
    ).success(None, [url, provider, *usual], [url, provider], js=_UNLESS_TYPED)
    page.on(provider.input, preset, owner, [provider], [url, key, extra])
    page.on(prompt.input, show_template, owner, [prompt], [template])
    page.on(
        test.click,
        test_typed,
        owner,
        [typed_tests, editing, *model_fields],
        [verdict],
        trigger_mode="multiple",
    )
    whole_form = [*model_fields, provider, verdict, tested, editing, more, adding, add, cancel]
    page.on(
        add.click, add_typed, owner, [editing, *model_fields], [*whole_form, *listing], trigger_mode="once"
    )
    page.on(live.select, edit, owner, outputs=whole_form, with_data=True)
    page.on(cancel.click, emptied_form, owner, outputs=whole_form)
    page.on([page.opened, live.input, start.click], clear_tests, owner, outputs=[tested, verdict])
    page.on(
        live.submit, test_listed, owner, [listed_tests], [tested], with_data=True, trigger_mode="multiple"
    )
    page.on(start.click, begin, owner, run_fields, [runs], trigger_mode="once")
    changes = [each.change for each in (*run_fields, drawn_scores, live)]
    page.on(changes, count_calls, owner, run_fields, [needed], preprocess=False)
    page.on([page.opened, runs.input, page.at_news(1)], follow_runs, owner, [drawn_runs], [runs, drawn_runs])
    page.on([page.opened, page.at_news(3)], follow_scores, owner, [drawn_scores], [scores, drawn_scores])


def _provider_at(address: str) -> str:
    return next((each for each, preset in PROVIDERS.items() if preset.api_url == address), _OTHER)


def _filled(form: Mapping[str, Any], values: Sequence[Any]) -> dict[str, Any]:
    return dict(zip(form, values, strict=True))


def _line(label: str, **options: Any) -> gr.Textbox:
    return gr.Textbox(label=label, max_lines=1, **options)


async def _test(site: Site, endpoint: Endpoint, running: list[asyncio.Task]) -> AsyncIterator[str]:
    """Replaces the test that is `running` in this window, so that one that hangs holds nothing up."""
    while running:
        running.pop().cancel()
    running.append(test := site.in_background(try_endpoint(endpoint, site.dataset[0])))
    yield render("models/verdict.html", waiting=TEST_SECONDS)
    await asyncio.wait([test])
    if not test.cancelled():
        # The reply itself is left out: the owner may yet answer that item.
        response, reply, changes = test.result()
        error = reply.error if response.status == "error" else ""
        live = site.endpoints.get(endpoint.responder.responder_id)
        if live == endpoint and not error:
            site.runs.forget_failure(endpoint.responder.responder_id)
        notes = [*(f"{change}." for change in changes), remark(response, reply)]
        yield render("models/verdict.html", error=error, name=endpoint.name, response=response, notes=notes)


def _runs(site: Site) -> str:
    with site.store.read() as ledger:
        cards = [
            (shown_name(ledger, run.endpoint), run) for run in site.runs if _is_current(site, ledger, run)
        ]
    return render("models/runs.html", runs=cards, summary=partial(run_summary, site.store))


def _is_current(site: Site, ledger: Ledger, run: Run) -> bool:
    """False once its model is removed, or has answered since it failed."""
    who = run.endpoint.responder.responder_id
    if ledger.directory.is_removed(who):
        return False
    if run.progress.state == "running":
        return True
    last = next(reversed(list(ledger.answers(who).values())), None) if run.progress.cause else None
    return bool(site.endpoints.get(who)) and not (last and last.answered_at > run.ended_at)
