"""What one viewer sees on the Results page, as HTML. This runs where the figures are kept."""

import json
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from seedui import wording
from seedui.analysis.breakdowns import columns
from seedui.analysis.figures import Figures
from seedui.analysis.summary import Average, Report
from seedui.items.grouping import BLANK, OWN_COLUMNS, categories
from seedui.report.document import PEOPLE, Block, Link, Section, Table, TableRow, Text
from seedui.report.formats import html
from seedui.report.sections import OWNER, VISITOR, breakdowns, grading, models, opening, plots, sections_for
from seedui.report.sections.main_table import MainTable, as_block, main_table
from seedui.store import Responder
from seedui.wording import NOTHING, listed

_LATEST = 12
_MOST_NAMED = 2
_FEW_COLUMNS, _MOST_VALUES = 13, 330
_HIDDEN = "hidden"


DrawnSections = list[tuple[str, str]]
"""Each one's title and HTML."""


@dataclass(frozen=True)
class ResultsViewer:
    owner: bool
    person: Responder | None
    answered: Collection[str]
    """The fingerprints of the items that they have answered."""


def offered_columns(figures: Figures, owner: bool) -> list[str]:
    """Free text is the owner's alone, since it could be anything, such as each key's explanation."""
    dataset = figures.snapshot.dataset
    known = columns(figures.answers) if owner else [*OWN_COLUMNS, *categories(dataset)]
    return [each for each in known if each != "subtype" or any(item.subtype for item in dataset)]


def _verdict(report: Report, main: MainTable, viewer: ResultsViewer) -> list[Block]:
    lead, *rest = [*_who_is_ahead(report, main), *opening.findings(report, main)]
    blocks: list[Block] = [
        *opening.simulation_warning(report),
        Text(lead, "lead"),
        *([Text(" ".join(rest))] if rest else []),
    ]
    if not report.human:
        how = "Send out the study's link" if report.has_study else "Answer some items on the Answer page"
        blocks.append(Text(f"{how}, and the figures appear here."))
    if not report.models:
        advice = " Add or import one on the Models page." if viewer.owner else ""
        blocks.append(Text(f"No model has answered yet.{advice}"))
    return blocks


def _who_is_ahead(report: Report, main: MainTable) -> list[str]:
    sides = {row.name: row.overall.differs for row in main.of("model") if row.overall}
    if not (report.human and sides):
        return []
    who = wording.people(report.simulated)
    above, below = ([name for name in sides if sides[name] == side] for side in ("above", "below"))

    def named(some: Sequence[str]) -> str:
        if len(some) <= _MOST_NAMED:
            return listed(some)
        return f"all {len(some)} models" if len(some) == len(sides) else f"{len(some)} of {len(sides)} models"

    if above:
        return [f"{who.capitalize()} are behind {named(above)}."]
    if len(below) == len(sides):
        return [f"{who.capitalize()} are ahead of {named(below)}."]
    rivals = [name for name in sides if name not in below]
    return [
        f"There is no clear lead between {who} and {rivals[0] if len(rivals) == 1 else 'the best models'}."
    ]


def _table(report: Report, table: MainTable) -> list[Block]:
    blocks: list[Block] = [Text(note, "note") for note in table.notes]
    if table.rows:
        blocks = [_shortened(breakdowns.upright(as_block(report, table), _FEW_COLUMNS))]
    return [*blocks, *grading.first_page(report), *models.caveats(report), *opening.item_notes(report)]


def _shortened(table: Table) -> Table:
    if len(table.rows) <= _MOST_VALUES:
        return table
    note = f"Only {_MOST_VALUES} of its {len(table.rows):,} rows are shown here."
    return replace(table, rows=[*table.rows[: _MOST_VALUES - 1], table.rows[-1]], notes=[*table.notes, note])


def _breakdown(report: Report, table: MainTable, against: str | None) -> list[Block]:
    blocks: list[Block] = [*plots.by_column(report, table)]
    blocks += map(_shortened, breakdowns.on_all_items(report, table.column))
    for n, model in enumerate(report.models):
        if model.responder_id == against:
            blocks += plots.gap_by_part(report, n, table.column, report.breakdowns[table.column], "gap")
    return blocks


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
            mark = snapshot.marks.of(item, response)
            result = {1.0: "✓ right", 0.0: "✗ wrong"}.get(mark.score, f"partly right ({mark.score:.2f})")
            key = snapshot.marks.key(item)
            outcome = [response.answer or response.status, key, "ungraded" if mark.is_ungraded else result]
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
    title: str
    verdict: str
    plot: str
    table: str
    breakdown: DrawnSections
    details: DrawnSections
    has_ungraded: bool


def draw(
    figures: Figures,
    viewer: ResultsViewer,
    by: str,
    against: str | None,
    shown_seq: int | None,
    average: Average | None = None,
) -> DrawnResults | None:
    """None where the viewer's page shows these figures already."""
    if figures.seq == shown_seq:
        return None
    column = by if by == "subset" or by in offered_columns(figures, viewer.owner) else "subset"
    report = _as_seen_by(viewer, figures.report_by(column, average))
    main, table = main_table(report), main_table(report, column=column)
    compared = [(each.name, each.responder_id) for each in report.models if each.vs_human]
    ids = [responder_id for _, responder_id in compared]
    chosen = against if against in ids else next(iter(ids), None)
    details = [
        *sections_for(OWNER if viewer.owner else VISITOR, report),
        Section("Latest responses", latest_responses(figures, viewer)),
    ]
    return DrawnResults(
        figures.seq,
        compared,
        chosen,
        wording.baseline_name(report.simulated),
        _html(_verdict(report, main, viewer)),
        _html(plots.accuracy(report, table)),
        _html(_table(report, table)),
        _drawn([Section("Breakdown", _breakdown(report, table, chosen))]),
        _drawn(details),
        bool(report.grading and report.grading.ungraded),
    )


def _html(blocks: Sequence[Block]) -> str:
    return html.fragment(blocks, _for_compare)


def _drawn(sections: Sequence[Section]) -> DrawnSections:
    return [(each.title, _html(each.blocks)) for each in sections if each.blocks]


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
