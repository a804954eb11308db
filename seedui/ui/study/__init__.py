"""The owner's Study page: the links, the progress and the annotators, and the settings' form."""

import os

import gradio as gr

from seedui.analysis import study_status
from seedui.report.study_page import changes_so_far, study_figures
from seedui.study.people import oversight
from seedui.ui.events import Page, html_block
from seedui.ui.render import render, static
from seedui.web.access import Access, Viewer

_MOST_LISTED = 100
"""Unless the owner asks for all, since the table is sent anew every few seconds."""


def build(page: Page) -> None:
    site, store = page.site, page.site.store
    # No event writes into the links or the form, so that a refresh wipes nothing that is typed or selected.
    html_block(script=static("study/links.js"))
    overview = html_block(script=static("shared/actions.js", "study/study.js"))
    html_block(render("study/form.html"), script=static("study/fields.js", "study/form.js"))
    changed_items = html_block(script=static("shared/actions.js"))
    lists_all = gr.State(False)

    def show(viewer: Viewer, everyone: bool) -> tuple[str, str]:
        changes, rescored = site.workspace.live.ask(changes_so_far)
        from_file = os.path.isabs(site.dataset.source)
        listed = render(
            "study/changes.html", changes=changes, rescored=rescored, from_file=from_file, most=_MOST_LISTED
        )
        return progress(everyone), listed

    def progress(everyone: bool) -> str:
        if not (study := site.study):
            return ""
        members = study_status.members(store, study)
        listed = {person.responder_id for person in (members if everyone else members[-_MOST_LISTED:])}
        figures = site.workspace.live.ask(study_figures, listed, study.settings.headline_arm)
        return render(
            "study/study.html",
            status=study_status.status(store, study, figures.contributions, listed),
            most_listed=_MOST_LISTED,
            lists_all=everyone,
            settings=study.settings,
            baseline=figures.baseline,
            precision=figures.precision,
            missing_images=figures.missing_images,
            invitations=oversight.invitations(store),
            base=site.public_url or ".",
            prolific=site.prolific,
            backup=site.workspace.backup,
            mirror=store.mirror,
        )

    def switch_list(viewer: Viewer, everyone: bool) -> tuple[bool, str]:
        return not everyone, progress(not everyone)

    news = [page.opened, overview.input, page.every(4)]
    page.on(news, show, Access.OWNER, [lists_all], [overview, changed_items], **page.in_turn)
    page.on(overview.submit, switch_list, Access.OWNER, [lists_all], [lists_all, overview], **page.in_turn)
