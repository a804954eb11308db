"""What the Study tab's form shows, and what its buttons do."""

import base64
import binascii
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from seedui.analysis.figures import Figures
from seedui.errors import SeeduiError
from seedui.items.readers.text import decode_text
from seedui.report.study_page import outlook_of
from seedui.store.events import AboutEvent, StudyEvent
from seedui.study.form import FormField, first_settings, labelled, study_form, with_changes
from seedui.study.page_edits import with_page_edits
from seedui.study.planning.designs import Goal
from seedui.study.settings import FIXED_AFTER_JOINING, About, StudySettings, parse_study
from seedui.study.start import has_annotators
from seedui.study.template import study_file
from seedui.web import trials
from seedui.web.site import Site
from seedui.wording import command_line, count, points

Sent = dict[str, Any]
"""A `_FormInput`, as JSON."""

_AIMS = [
    FormField("precision", "Precision, ± points", "number"),
    FormField("budget", "Or a budget", "number"),
]
_ASSUMPTIONS = [
    FormField("wage", "Wage an hour", "number", "In any currency.", Goal.wage),
    FormField("fee", "Fee, share of pay", "number", "The platform's, such as 0.33.", Goal.fee),
    FormField("dropout", "Share who drop out", "number", default=Goal.dropout),
    FormField("seconds", "Seconds an item", "number", "Empty takes the pace so far, or 30."),
    FormField("gap", "Gap to detect, in points", "number", "People's lead over a model."),
    FormField("models", "Models to test", "integer", default=Goal.models),
    FormField("items_each", "Plan for this many items each", "integer"),
    FormField("answers_per_item", "Plan for this many answers an item", "integer"),
]
_PAY_AND_PACE = ("wage", "fee", "dropout", "seconds")


class _FormInput(BaseModel):
    changes: dict[str, Any] = {}
    """Only these are set, so that a form which was opened earlier undoes no other window's edit."""
    goal: dict[str, Any] = {}
    name: str = "study.toml"
    content: str = ""
    """An uploaded file, in base 64."""


def _read(sent: Sent) -> _FormInput:
    try:
        return _FormInput.model_validate(sent)
    except ValidationError as error:
        raise SeeduiError(f"form: {error.errors()[0]['msg']}. Reload the page.") from error


def _saved(site: Site) -> StudySettings:
    if study := site.study:
        return study.settings
    with site.store.read() as ledger:
        given = ledger.latest(AboutEvent)
    return first_settings(site.dataset).model_copy(
        update={"about": About.read(given.facts if given else None)}
    )


def _settings(site: Site, sent: Sent) -> StudySettings:
    return with_changes(_saved(site), _read(sent).changes)


def _goal(typed: dict[str, Any]) -> Goal:
    try:
        return TypeAdapter(Goal).validate_python(
            {key: each for key, each in typed.items() if each is not None}
        )
    except ValidationError as error:
        problem, labels = error.errors()[0], {each.name: each.label for each in (*_AIMS, *_ASSUMPTIONS)}
        raise SeeduiError(f"{labels.get(str(problem['loc'][0]), 'The plan')}: {problem['msg']}.") from error


def description(site: Site) -> dict[str, Any]:
    """The page draws the form again when `stamp` changes."""
    settings, dataset, study = _saved(site), site.dataset, site.study
    with site.store.read() as ledger:
        last, joined = ledger.latest(StudyEvent) or ledger.latest(AboutEvent), has_annotators(ledger)
    return {
        "stamp": [last and last.event_id, joined, len(dataset), dataset.subsets, site.public_url],
        "launched": bool(study),
        "values": settings.model_dump(),
        "fixed": sorted(FIXED_AFTER_JOINING) if joined else [],
        "all_items": len(dataset),
        **asdict(study_form(dataset, settings.language)),
        "aims": list(map(asdict, _AIMS)),
        "assumptions": list(map(asdict, _ASSUMPTIONS)),
        "address": _address(site) if study else None,
    }


def _address(site: Site) -> dict[str, Any]:
    """The links, and the ways out for a page that finds nobody else can open them."""
    settings, base = _saved(site), site.public_url or "."
    links = {"Annotators' link": f"{base}/"} if settings.admits("") else {}
    links |= {f"Link for {cohort}": link for cohort, link in site.tickets.cohort_links(base).items()}
    workspace = site.workspace
    # The record names questions that were chosen or edited on the Data tab, and no flag does.
    data = [] if workspace.choice else workspace.location.dataset_flags() or ["--data", site.dataset.source]
    needs_zip = not data or workspace.amended.dataset is not workspace.amended.as_read
    deploy = ["python", "-m", "seedui", "deploy", *(["--data", "questions.zip"] if needs_zip else data)]
    start = ["python", "app.py", *data, "--state", site.store.state.resolve()]
    return {
        "base": f"{base}/",
        "links": {} if settings.access == "invite" else links,
        "can_share": bool(site.share),
        "on_network": command_line([*start, "--host", "0.0.0.0"]),
        "on_space": command_line([*deploy, "--study", "study.toml"]),
        "needs_zip": needs_zip,
    }


def launch(site: Site, sent: Sent) -> None:
    settings = _settings(site, sent)
    if study := site.study:
        if settings != study.settings:
            raise SeeduiError("A study was launched in another window. Look it over before you change it.")
        return
    if site.dataset.fallback_reason:
        raise SeeduiError(
            "The bundled sample only stands in for the benchmark, so a study of it would not outlast a "
            "restart. Choose your questions on the Data tab first. Try it and Rehearse work meanwhile."
        )
    site.start_study(settings)


def save(site: Site, sent: Sent) -> None:
    site.workspace.running_study()
    settings = _settings(site, sent)
    try:
        site.start_study(settings)
    except SeeduiError as error:
        error.args = (labelled(str(error)),)
        raise


def save_about(site: Site, sent: Sent) -> None:
    """For answers that were imported, or given with no study."""
    if site.study:
        raise SeeduiError("A study was launched in another window. Reload the page, and press Save changes.")
    about = _settings(site, sent).about
    with site.store.write() as change:
        change.add_event(AboutEvent(facts=about.model_dump()))


def estimate(site: Site, sent: Sent) -> list[tuple[str, str]]:
    """Figures for the form as it stands, each with its caption."""
    goal = _goal({name: _read(sent).goal.get(name) for name in _PAY_AND_PACE})
    found = site.workspace.live.ask(outlook_of, _settings(site, sent), goal)
    width = "None" if found.half_width is None else f"±{points(found.half_width)} points"
    return [
        (count(found.annotators, "annotator"), f"up to {count(found.minutes_each, 'minute')} each"),
        (f"Cost {found.cost:,.0f}", f"{found.hours:,.1f} hours at {goal.wage:,.10g} an hour"),
        (width, "expected 95% interval"),
    ]


def plan(site: Site, sent: Sent) -> dict[str, Any]:
    settings = _settings(site, sent)
    goal = _goal(_read(sent).goal | {"follow_up_answers": settings.follow_up_answers})
    found = site.workspace.live.ask_now(Figures.plan, goal)
    groups = len(settings.cohort_counts) * max(1, len(settings.arms))
    one_group = (
        f"That is for one of your {groups} groups. The figures above are for all." if groups > 1 else ""
    )
    return {
        "advice": list(filter(None, (found.advice, one_group, found.trade_off))),
        "table": found.table,
        "sizes": [
            {name: getattr(each, name) for name in ("items", "answers_per_item", "items_per_annotator")}
            for each in found.options
        ],
        "best": found.options.index(found.best),
        "assumptions": found.assumptions,
    }


def try_out(site: Site, sent: Sent) -> dict[str, str]:
    return trials.Trial.of(site).begin(site, _settings(site, sent))


def rehearse(site: Site, sent: Sent) -> dict[str, str]:
    return trials.rehearse(site.workspace, _settings(site, sent))


def download(site: Site, sent: Sent) -> str:
    return study_file(_settings(site, sent))


def upload(site: Site, sent: Sent) -> dict[str, Any]:
    """The file's settings, for the form. Nothing is stored until the owner launches or saves them."""
    file = _read(sent)
    try:
        text = decode_text(base64.b64decode(file.content, validate=True), file.name)
    except binascii.Error as error:
        raise SeeduiError(f"{file.name} did not arrive whole. Upload it again.") from error
    from_file = parse_study(text, file.name, None)
    with site.store.read() as ledger:
        settings, note = with_page_edits(ledger, from_file)
    return {"values": settings.model_dump(), "note": labelled(note)}


def share(site: Site, sent: Sent) -> None:
    if not site.share:
        raise SeeduiError("This app can't get a public link. Use its own address.")
    site.public_url = site.public_url or site.share()
