"""All that the owner can do from a page, in one table. A button posts its action to `/api/v1/actions`."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import BaseModel

from seedui.errors import NotFound, SeeduiError
from seedui.items import Item
from seedui.models import remembered, resuming
from seedui.models.endpoints import Endpoint
from seedui.models.forms import typed_endpoint, typed_run, whole_number
from seedui.models.retry import DEFAULT_CONCURRENCY
from seedui.review import examples, rulings, tags
from seedui.store import edits, versions
from seedui.study.people import oversight
from seedui.study.people.joining import given_name
from seedui.study.prolific import submissions
from seedui.web import data_actions, grading_actions, study_form
from seedui.web.access import Viewer
from seedui.web.site import Site


class OwnerAction(BaseModel):
    action: str
    who: str = ""
    """What it is about: a responder's id, an invitation's code, a cohort, or an item."""
    text: str = ""
    form: dict[str, Any] = {}
    """The further fields of an action that has some."""


class _RulingForm(BaseModel):
    accepted: list[str] = []
    author: str = ""


class _ErrorForm(BaseModel):
    responder: str = ""
    models: list[str] = []
    edits: list[tuple[str, str]] = []


def perform(site: Site, viewer: Viewer, asked: OwnerAction) -> Any:
    """Returns what the action's page needs, if anything: mostly the id of what was made or changed."""
    if not (action := _ACTIONS.get(asked.action)):
        raise SeeduiError(f'action: "{asked.action}" is not one of {", ".join(_ACTIONS)}.')
    result = action(site, viewer, asked)
    site.workspace.live.expire()
    return result or ""


def _set_state(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    oversight.set_state(site.store, site.workspace.running_study(), asked.action)


def _set_excluded(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    oversight.set_excluded(site.store, asked.who, asked.text, excluded=asked.action == "exclude")


def _erase(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    oversight.erase(site.store, asked.who)
    if site.workspace.backup:
        site.workspace.backup.flush()


def _mark(status: str, site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    submissions.mark(site.store, asked.who, status)


def _invite(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    oversight.invite(site.store, [name for name in asked.text.splitlines() if name.strip()], cohort=asked.who)


def _revoke(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    oversight.revoke(site.store, asked.who)


def _rename(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    edits.rename(site.store, asked.who, asked.text)


def _remove(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    for each in edits.remove(site.store, asked.who).gone:
        _remove_model(site, viewer, OwnerAction(action="remove_model", who=each.responder_id))


def _add_model(site: Site, viewer: Viewer, asked: OwnerAction) -> str:
    """In place of the one that `who` names, if any. A new name alone is a rename, and keeps its answers."""
    with site.store.read() as ledger:
        old = remembered.remembered_models(ledger).get(asked.who)
    endpoint = typed_endpoint(remembered.with_secrets(asked.form, site.endpoints.get(asked.who)))
    if old and old.endpoint.stored and remembered.is_same_but_for_name(old.endpoint, endpoint):
        if endpoint.name != old.name:
            edits.rename(site.store, asked.who, endpoint.name)
        endpoint = replace(endpoint, stored=old.endpoint.stored)
    return _set_up(site, endpoint, asked.form["name"] or "", replacing=asked.who)


def _same_model(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    _set_up(site, replace(site.endpoints.require(asked.who), same_model=True))


def _set_up(site: Site, endpoint: Endpoint, typed_name: str | None = None, replacing: str = "") -> str:
    """One that was typed is remembered."""
    with site.store.write() as change:
        endpoint = resuming.as_stored(change.ledger, endpoint)
        resuming.claim(change, endpoint)
        site.endpoints.add(endpoint, replacing)
        if typed_name is not None:
            remembered.forget(change, replacing)
            remembered.remember(change, endpoint, typed_name)
    if (who := endpoint.responder.responder_id) != replacing:
        site.runs.stop(replacing)
    site.runs.forget_failure(who)
    return who


def _remove_model(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    """From the live ones. Its answers stay."""
    with site.store.write() as change:
        remembered.forget(change, asked.who)
    site.runs.stop(asked.who)
    site.endpoints.remove(asked.who)


def _start_run(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    selection, plan = typed_run(asked.form)
    at_once = whole_number(asked.form.get("concurrency"), "Calls at once") or DEFAULT_CONCURRENCY
    site.runs.start(site.endpoints.require(asked.who), selection, at_once, plan)


def _stop_run(wait: float, site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    site.runs.stop(asked.who, wait)


def _item(site: Site, asked: OwnerAction) -> Item:
    if not (item := site.dataset.by_fingerprint.get(asked.who)):
        raise NotFound("This item is no longer in the dataset. Reload the page.")
    return item


def _show_key(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    site.reveal(viewer, [_item(site, asked)])


def _rule(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    item, form = _item(site, asked), _RulingForm.model_validate(asked.form)
    site.reveal(viewer, [item])
    author = form.author or given_name(viewer.person)
    rulings.rule(site.store, item, form.accepted, author=author, reason=asked.text)


def _undo_ruling(site: Site, viewer: Viewer, asked: OwnerAction) -> str:
    author = _RulingForm.model_validate(asked.form).author or given_name(viewer.person)
    return rulings.undo(site.store, asked.who, author=author).item.fingerprint


def _draw_sample(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    rulings.draw_sample(site.store, whole_number(asked.text, "The sample's size") or 0)


def _tag(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    item, who = _item(site, asked), data_actions.parsed(_ErrorForm, asked.form).responder
    name, note = (asked.text, None) if asked.action == "tag" else (None, asked.text)
    # Whether it takes a tag tells whether the answer is right.
    site.reveal(viewer, [item])
    tags.tag(site.store, who, item, name, note)


def _edit_tags(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    tags.edit_tags(site.store, data_actions.parsed(_ErrorForm, asked.form).edits)


def _sample_errors(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    tags.draw_sample(site.store, asked.who, whole_number(asked.text.strip() or "0", "How many") or 0)


def _star(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    models = data_actions.parsed(_ErrorForm, asked.form).models
    examples.star(site.store, _item(site, asked), models, starred=asked.action == "star")


def _keep(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    versions.keep(site.store, [asked.who], undo=asked.action == "undo_keep")
    site.workspace.follow_record()


def _reread(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    site.workspace.reread_dataset()


def _drop(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    rulings.drop(site.store, [asked.who], reason=asked.text, back=asked.action == "undo_drop")


def _show_candidates_key(site: Site, viewer: Viewer, asked: OwnerAction) -> None:
    site.reveal(viewer, [item for item in site.chooser.require().items if item.fingerprint == asked.who])


def _on_study_form(act: Callable[[Site, dict[str, Any]], Any]) -> Callable[[Site, Viewer, OwnerAction], Any]:
    return lambda site, viewer, asked: act(site, asked.form)


_ACTIONS: dict[str, Callable[[Site, Viewer, OwnerAction], Any]] = {
    "launch_study": _on_study_form(study_form.launch),
    "save_study": _on_study_form(study_form.save),
    "describe_study": _on_study_form(study_form.save_about),
    "estimate_study": _on_study_form(study_form.estimate),
    "plan_study": _on_study_form(study_form.plan),
    "try_study": _on_study_form(study_form.try_out),
    "rehearse_study": _on_study_form(study_form.rehearse),
    "download_study": _on_study_form(study_form.download),
    "upload_study": _on_study_form(study_form.upload),
    "share": _on_study_form(study_form.share),
    "open": _set_state,
    "paused": _set_state,
    "closed": _set_state,
    "exclude": _set_excluded,
    "restore": _set_excluded,
    "erase": _erase,
    "returned": partial(_mark, submissions.RETURNED),
    "timed_out": partial(_mark, submissions.TIMED_OUT),
    "unmark": partial(_mark, submissions.UNCHECKED),
    "invite": _invite,
    "revoke": _revoke,
    "rename": _rename,
    "remove": _remove,
    "add_model": _add_model,
    "same_model": _same_model,
    "remove_model": _remove_model,
    "start_run": _start_run,
    "stop_run": partial(_stop_run, math.inf),
    "abandon_run": partial(_stop_run, 0),
    "show_key": _show_key,
    "rule": _rule,
    "undo_ruling": _undo_ruling,
    "draw_sample": _draw_sample,
    "start_grading": lambda site, viewer, asked: grading_actions.sitting(site, viewer, asked.form),
    "grade": lambda site, _, asked: grading_actions.grade(site, asked.form),
    "grow_grading_sample": lambda site, _, asked: grading_actions.grow_sample(site, asked.text),
    "start_judge": lambda site, _, asked: grading_actions.start_judge(site, asked.who),
    "stop_judge": lambda site, _, asked: site.judging.stop(asked.who),
    "abandon_judge": lambda site, _, asked: site.judging.stop(asked.who, 0),
    "set_judge_aside": lambda site, _, asked: grading_actions.set_judge_aside(site, asked.who, undo=False),
    "bring_judge_back": lambda site, _, asked: grading_actions.set_judge_aside(site, asked.who, undo=True),
    "tag": _tag,
    "note": _tag,
    "edit_tags": _edit_tags,
    "sample_errors": _sample_errors,
    "star": _star,
    "unstar": _star,
    "keep": _keep,
    "undo_keep": _keep,
    "reread": _reread,
    "pick_questions": lambda site, _, asked: site.chooser.pick(asked.text),
    "pick_present_questions": lambda site, *_: site.chooser.pick_present(),
    "set_reading": lambda site, _, asked: data_actions.set_reading(site, asked.form),
    "show_candidates_key": _show_candidates_key,
    "discard_questions": lambda site, *_: site.chooser.discard(),
    "use_questions": lambda site, _, asked: data_actions.use_questions(site, asked.who, asked.form),
    "set_credit": lambda site, _, asked: data_actions.set_credit(site, asked.form),
    "edit_item": lambda site, _, asked: data_actions.edit_item(site, asked.who, asked.form),
    "undo_edit": lambda site, _, asked: site.workspace.edit_item(asked.who, None),
    "drop": _drop,
    "undo_drop": _drop,
}
