"""What one viewer sees on the Results page, as HTML. This runs where the figures are kept."""

import json
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from seedui import wording
from seedui.analysis.figures import Figures
from seedui.analysis.summary import BLANK, Report, categories
from seedui.report.document import PEOPLE, Block, Link, Section, Table, TableRow, Text
from seedui.report.formats import html
from seedui.report.sections import OWNER, VISITOR, comparisons, models, opening, plots, sections_for
from seedui.report.sections.main_table import main_table
from seedui.scoring import score
from seedui.store import Responder
from seedui.wording import NOTHING

_PEOPLE_IN_PLOT = 6
_LATEST = 12
_MOST_ROWS = 330
_HIDDEN = "hidden"


DrawnSections = list[tuple[str, str]]
"""Each one's title and HTML."""


@dataclass(frozen=True)
class ResultsViewer:
    owner: bool
    person: Responder | None
    answered: Collection[str]
    """The fingerprints of the items that they have answered."""


def overview(figures: Figures, viewer: ResultsViewer) -> list[Section]:
    report = _as_seen_by(viewer, figures.report)
    plotted = [each for each in report.annotators if each.group == "headline"]
    if len(plotted) > _PEOPLE_IN_PLOT or not report.human or report.human.annotators == 1:
        plotted = []
    main = main_table(report)
    top = [*opening.simulation_warning(report), *opening.table_and_findings(report, main)]
    if not report.human:
        how = "Send out the study's link" if report.has_study else "Answer some items on the Answer page"
        top.append(Text(f"{how}, and the figures appear here."))
    if not report.models:
        advice = " Add or import one on the Models page." if viewer.owner else ""
        top.append(Text(f"No model has answered yet.{advice}"))
    top += [*opening.item_notes(report), *plots.accuracy_by_subset(main, plotted)]
    return [
        Section(wording.baseline_name(report.simulated), top),
        *sections_for(OWNER if viewer.owner else VISITOR, report),
    ]


def _as_seen_by(viewer: ResultsViewer, report: Report) -> Report:
    """A visitor's has no row for anyone else, so no section can name or plot them."""
    if viewer.owner:
        return models.without_few_picks(report)
    me = viewer.person
    own = [
        replace(each, name=me.name)
        for each in report.annotators
        if me and each.responder_id == me.responder_id
    ]
    return replace(report, annotators=own)


def breakdown(figures: Figures, viewer: ResultsViewer, column: str, model_id: str) -> list[Block]:
    report, dataset = figures.report, figures.answers.snapshot.dataset
    # Its values could be anything, such as each key's explanation.
    if not viewer.owner and column not in ("subset", "subtype", *categories(dataset)):
        return [Text("Only the owner can break the results down by this column.")]
    parts = figures.parts(column)
    compared = {model.responder_id: n for n, model in enumerate(report.models) if model.vs_human}
    blocks: list[Block] = []
    if compared and len(parts) <= _MOST_ROWS:
        blocks += plots.gap_by_part(
            report, compared.get(model_id, min(compared.values())), column, parts, "gap"
        )
    if len(parts) > _MOST_ROWS:
        parts = dict(list(parts.items())[:_MOST_ROWS])
        blocks.append(
            Text(f"These are the first {_MOST_ROWS} values. `seedui report --by` gives all.", "note")
        )
    return [*blocks, *comparisons.breakdown(report, column, parts, _MOST_ROWS)] or [Text("No answers yet.")]


def latest_responses(figures: Figures, viewer: ResultsViewer) -> list[Block]:
    snapshot, rows = figures.answers.snapshot, []
    newest = reversed(figures.answers.responses)
    plain = (each for each in newest if not snapshot.responders[each.responder_id].details.variant_of)
    for response in islice(plain, _LATEST):
        item, who = (
            snapshot.dataset.by_fingerprint[response.fingerprint],
            snapshot.responders[response.responder_id],
        )
        own = viewer.person is not None and viewer.person.responder_id == who.responder_id
        name = who.name if viewer.owner or own or who.kind == "model" else "Someone"
        if who.simulated:
            name += " (simulated)"
        if response.status == "error":
            outcome = [NOTHING, NOTHING, "failed call"]
        elif item.fingerprint not in viewer.answered:
            outcome = [_HIDDEN] * 3
        else:
            earned = score(item, response.answer)
            result = {1.0: "✓ right", 0.0: "✗ wrong"}.get(earned, f"partly right ({earned:.2f})")
            outcome = [response.answer or response.status, item.key, result]
        when = time.strftime("%d %b %H:%M:%S", time.gmtime(response.answered_at))
        cells = [name, item.question_id, *outcome, when]
        rows.append(TableRow(cells, Link(question_id=item.question_id)))
    caption = (
        "Answers and keys are hidden for items that you have not answered, so that your answers still count."
    )
    return [Table(caption, ("Who", "Item", "Answer", "Key", "Result", "Time (UTC)"), rows, 2)] if rows else []


@dataclass(frozen=True)
class DrawnResults:
    seq: int
    compared: list[tuple[str, str]]
    """The name and id of each model that can be plotted against people."""
    chosen: str | None
    overview: DrawnSections
    breakdown: DrawnSections
    latest: DrawnSections


def draw(
    figures: Figures, viewer: ResultsViewer, by: str, against: str | None, shown_seq: int | None
) -> DrawnResults | None:
    """None where the viewer's page shows these figures already."""
    if figures.seq == shown_seq:
        return None
    compared = [(each.name, each.responder_id) for each in figures.report.models if each.vs_human]
    ids = [responder_id for _, responder_id in compared]
    chosen = against if against in ids else next(iter(ids), None)
    return DrawnResults(
        figures.seq,
        compared,
        chosen,
        _drawn(overview(figures, viewer)),
        _drawn([Section("", breakdown(figures, viewer, by, chosen or ""))]),
        _drawn([Section("Latest responses", latest_responses(figures, viewer))]),
    )


def _drawn(sections: Sequence[Section]) -> DrawnSections:
    return [(each.title, html.fragment(each.blocks, _for_compare)) for each in sections if each.blocks]


def _for_compare(link: Link) -> str:
    asked: dict[str, Any] = {"filter": link.show or "all"}
    if link.question_id:
        asked["ids"] = [link.question_id]
    if columns := [each for each in (link.first, link.second) if each]:
        asked["columns"] = (
            columns if len(columns) > 1 else [*columns, "you" if link.first == PEOPLE else PEOPLE]
        )
    if link.column == "subset":
        asked["subset"] = link.value
    elif link.column:
        asked |= {"field": link.column, "value": "" if link.value == BLANK else link.value}
    return json.dumps(asked)
