"""The owner's Data page: bringing questions, seeing how they are read, and browsing and editing the items."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.utils import get_upload_folder
from pydantic import BaseModel

from seedui.analysis.keys import current_rulings
from seedui.choosing import BENCHMARKS, FIXED, Candidate
from seedui.compare.listing import PAGE_SIZE, ListOrder, list_items
from seedui.errors import SeeduiError
from seedui.items import Item, limits
from seedui.items.item import LIST_SCORERS, TEXT_SCORERS, TYPED_SCORERS
from seedui.items.layouts.columns import named_columns
from seedui.items.presentation import present
from seedui.report.study_page import changes_so_far
from seedui.review.signs import PROBLEMS
from seedui.store import uploads
from seedui.store.amendments import overtaken_sentence
from seedui.store.events import FlagEvent
from seedui.study.people.reveals import RevealLevel
from seedui.ui.events import Page, html_block
from seedui.ui.render import render, static
from seedui.web import comparing
from seedui.web.access import Access, Viewer
from seedui.web.site import Site
from seedui.wording import without_flags

_MOST_LISTED = 100


class DataView(BaseModel):
    """Where one window is."""

    item: str = ""
    text: str = ""
    order: ListOrder = "file"
    start: int = 0


def build(page: Page) -> None:
    site = page.site
    with gr.Column(elem_id="data-page"):
        in_use = html_block()
        largest = {"largest": uploads.LARGEST, "largest_text": limits.size_text(uploads.LARGEST)}
        bring = html_block(
            render("data/bring.html", benchmarks=BENCHMARKS, **largest), script=static("data/upload.js")
        )
        reading = html_block()
        with gr.Row():
            with gr.Column(scale=5, min_width=320):
                html_block(render("data/image.html"))
            with gr.Column(scale=6, min_width=320):
                desk = html_block(script=static("data/data.js"))
        listing = html_block()
        changes = html_block(script=static("shared/actions.js"))
    place = gr.State(DataView())
    panels = [place, in_use, reading, desk, listing, changes]

    def draw(viewer: Viewer, view: DataView) -> list:
        if candidate := site.chooser.candidate:
            return [
                view,
                _in_use(site),
                _reading(site, candidate),
                _preview(site, viewer, candidate, view),
                "",
                "",
            ]
        listed = site.workspace.live.ask_now(list_items, view.text, view.order, view.start)
        dataset = site.dataset
        first = dataset.by_id.get(listed.rows[0].question_id) if listed.rows else None
        item = dataset.by_id.get(view.item) or first or dataset[0]
        edited = site.workspace.amended.edited
        rows = render(
            "data/list.html", listed=listed, view=view, item=item, edited=edited, page_size=PAGE_SIZE
        )
        return [view, _in_use(site), "", _desk(site, viewer, item), rows, _changes(site)]

    def move(viewer: Viewer, view: DataView, asked: dict[str, Any]) -> list:
        return draw(viewer, DataView.model_validate(view.model_dump() | asked))

    def take(viewer: Viewer, asked: dict[str, Any]) -> list:
        files = [(str(name), _uploaded(str(path))) for name, path in asked.get("files", ())]
        try:
            site.chooser.upload(files)
        finally:
            for _, path in files:
                path.unlink(missing_ok=True)
        return draw(viewer, DataView())

    page.on([page.opened, changes.input], draw, Access.OWNER, [place], panels, **page.in_turn)
    page.on(desk.submit, move, Access.OWNER, [place], panels, with_data=True, **page.in_turn)
    page.on(
        bring.submit,
        take,
        Access.OWNER,
        outputs=panels,
        with_data=True,
        trigger_mode="multiple",
        **page.in_turn,
    )


def _uploaded(path: str) -> Path:
    """The page says where Gradio put each file, and may name no other."""
    found = Path(path).resolve()
    if not (found.is_relative_to(Path(get_upload_folder()).resolve()) and found.is_file()):
        raise SeeduiError("A file did not arrive. Upload it again.")
    return found


def _in_use(site: Site) -> str:
    workspace, dataset = site.workspace, site.dataset
    given = workspace.location.data
    is_replaced = given and workspace.choice and dataset.source not in (given, os.path.abspath(given))
    return render(
        "data/in_use.html",
        dataset=dataset,
        notes=[without_flags(note, advise=False) for note in dataset.notes],
        overtaken=[(each.question_id, overtaken_sentence(each)) for each in workspace.amended.overtaken],
        is_chosen=bool(workspace.choice),
        in_study=bool(site.study),
        replaced=given if is_replaced else "",
        is_open_to_reading=dataset.source not in FIXED,
    )


def _reading(site: Site, candidate: Candidate) -> str:
    problems = candidate.built.problems if candidate.built else ()
    downloaded = 0 if candidate.is_read else site.chooser.downloaded
    return render(
        "data/reading.html",
        candidate=candidate,
        named=named_columns(candidate.options),
        downloaded=limits.size_text(downloaded) if downloaded >= limits.MB else "",
        images=len({each for item in candidate.items for each in item.image_ids}),
        subsets=Counter(item.subset for item in candidate.items).most_common(),
        scorers=Counter(item.scorer for item in candidate.items).most_common(),
        all_scorers={"": "Automatic"} | {name: name for name in TYPED_SCORERS},
        fixed=FIXED,
        problems=sorted(problems, key=lambda each: ("error", "warning", "oddity").index(each.level)),
        several_files=len({each.file for each in problems}) > 1,
        without_flags=without_flags,
        most=_MOST_LISTED,
    )


def _item_view(site: Site, viewer: Viewer, item: Item) -> dict[str, Any]:
    """The key is drawn only where `shown`."""
    return {
        "item": item,
        "described": site.tickets.describe(item, present(item)),
        "shown": comparing.reveal_level(site, viewer, item, key_held=False) is RevealLevel.KEY,
    }


def _preview(site: Site, viewer: Viewer, candidate: Candidate, view: DataView) -> str:
    if not (items := candidate.items):
        return ""
    at = next((at for at, item in enumerate(items) if item.question_id == view.item), 0)
    return render("data/preview.html", **_item_view(site, viewer, items[at]), items=items, at=at)


def _desk(site: Site, viewer: Viewer, item: Item) -> str:
    view = _item_view(site, viewer, item)
    with site.store.read() as ledger:
        is_dropped = item.fingerprint in ledger.dropped
        ruling = current_rulings(ledger, site.dataset).get(item.fingerprint)
        flags = {
            each.subject: (PROBLEMS[each.problem][0], each.comment)
            for each in ledger.events_of(FlagEvent)
            if each.fingerprint == item.fingerprint and each.subject not in ledger.excluded
        }
    fields = [
        "question",
        "context",
        "subset",
        "choices",
        *(["key", "answers", "scorer"] if view["shown"] else []),
    ]
    scorers = ("choice", *LIST_SCORERS) if item.choices else (*TEXT_SCORERS, *LIST_SCORERS)
    return render(
        "data/desk.html",
        **view,
        editable={name: getattr(item, name) for name in fields} | {"scorers": scorers},
        is_dropped=is_dropped,
        is_edited=item.question_id in site.workspace.amended.edited,
        ruling=ruling,
        flags=list(flags.values()),
    )


def _changes(site: Site) -> str:
    changes, rescored = site.workspace.live.ask_now(changes_so_far)
    from_file = os.path.isabs(site.dataset.source)
    return render(
        "study/changes.html", changes=changes, rescored=rescored, from_file=from_file, most=_MOST_LISTED
    )
