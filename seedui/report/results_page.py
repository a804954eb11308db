"""What one viewer sees on the Results page, as HTML. This runs where the figures are kept."""

import json
import math
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from seedui import wording
from seedui.analysis.live import Figures
from seedui.analysis.summary import BLANK, categories
from seedui.report import sections
from seedui.report.document import PEOPLE, Block, Link, Section, Table, TableRow, Text
from seedui.report.formats import html
from seedui.report.sections import cohorts_and_arms, model_help, models, plots, tables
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
    report = figures.report
    people = list(report.annotators)
    if not viewer.owner:
        me = viewer.person
        people = [
            replace(each, name=me.name) for each in people if me and each.responder_id == me.responder_id
        ]
    plotted = [each for each in people if each.group == "headline"]
    if len(plotted) > _PEOPLE_IN_PLOT or not report.human or report.human.annotators == 1:
        plotted = []
    main = main_table(report)
    top = [*sections.simulation_warning(report), *sections.lead(report, main)]
    if not report.human:
        how = "Send out the study's link" if report.has_study else "Answer some items on the Answer page"
        top.append(Text(f"{how}, and the figures appear here."))
    no_models = "No model has answered yet." + (
        " Add or import one on the Models page." if viewer.owner else ""
    )
    return [
        Section(
            wording.baseline_name(report.simulated),
            [
                *top,
                *sections.about_items(report),
                *plots.accuracy_by_subset(main, plotted),
                *sections.about_baseline(report),
            ],
        ),
        Section("Each person" if viewer.owner else "You", tables.annotators(report, people, by_subset=True)),
        Section(
            f"{wording.people(report.simulated).capitalize()} against models", sections.against_models(report)
        ),
        Section("Models on all their items", sections.models_alone(report))
        if report.models
        else Section("Models", [Text(no_models)]),
        *cohorts_and_arms.sections(report),
        *(model_help.sections(report) if viewer.owner else ()),
        Section("Corrected keys", sections.corrected(report)),
    ]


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
    return [*blocks, *tables.breakdown(report, column, parts, _MOST_ROWS)] or [Text("No answers yet.")]


def details(figures: Figures, viewer: ResultsViewer) -> list[Section]:
    report = figures.report
    return [
        Section("Models against each other", sections.between_models(report)),
        *models.sections(models.without_picks(report, models.ENOUGH_PICKS if viewer.owner else math.inf)),
        Section("Agreement and pace", sections.about_people(report, each_person=viewer.owner)),
        Section("Latest responses", _latest(figures, viewer)),
    ]


def _latest(figures: Figures, viewer: ResultsViewer) -> list[Block]:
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
        if response.status == "error":
            outcome = [NOTHING, NOTHING, "failed call"]
        elif item.fingerprint not in viewer.answered:
            outcome = [_HIDDEN] * 3
        else:
            earned = score(item, response.answer)
            result = {1.0: "✓ right", 0.0: "✗ wrong"}.get(earned, f"partly right ({earned:.2f})")
            outcome = [response.answer or "unparsed", item.key, result]
        when = time.strftime("%d %b %H:%M:%S", time.gmtime(response.answered_at))
        cells = [name + " (simulated)" * who.simulated, item.question_id, *outcome, when]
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
    details: DrawnSections


def draw(
    version: Figures, viewer: ResultsViewer, by: str, against: str | None, shown_seq: int | None
) -> DrawnResults | None:
    """None where the viewer's page shows this version already."""
    if version.seq == shown_seq:
        return None
    compared = [(each.name, each.responder_id) for each in version.report.models if each.vs_human]
    ids = [responder_id for _, responder_id in compared]
    chosen = against if against in ids else next(iter(ids), None)
    return DrawnResults(
        version.seq,
        compared,
        chosen,
        _drawn(overview(version, viewer)),
        _drawn([Section("", breakdown(version, viewer, by, chosen or ""))]),
        _drawn(details(version, viewer)),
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
