"""Scores side by side: people and models, pairs of models, parts of the dataset, and old and new keys."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from seedui import wording
from seedui.analysis.baseline import Baseline, Score
from seedui.analysis.comparison import ModelScore, Pair, Part
from seedui.analysis.rescore import Corrected
from seedui.analysis.summary import Model, Report
from seedui.report.document import (
    PEOPLE,
    SCORE_HEADER,
    Block,
    Link,
    Points,
    Table,
    TableRow,
    Text,
    filled_table,
    score_cells,
)
from seedui.report.sections import plots
from seedui.report.sections.main_table import main_table
from seedui.wording import NOTHING, count, listed, p_value, percent, signed, signed_span

_ALL_PAIRS_UP_TO = 5
_MOST_ROWS = 80


def against_models(report: Report) -> list[Block]:
    if not report.human or not report.models:
        return []
    verdicts = [
        f"{model.name}: {_verdict(model, wording.people(report.simulated))}" for model in report.models
    ]
    return [*_gaps(report), Points(verdicts), *_majority_wins(report)]


def _verdict(model: Model, who: str) -> str:
    if not model.vs_human:
        return f"It has no items in common with the {who}, so there is no comparison."
    verdict = model.vs_human.verdict
    if model.people_lead_in:
        verdict += f" {who.capitalize()} lead in {listed(model.people_lead_in)}."
    if model.model_leads_in:
        verdict += f" The model leads in {listed(model.model_leads_in)}."
    return verdict


def _gaps(report: Report) -> list[Table]:
    rows = [
        TableRow(
            [
                model.name,
                percent(gap.human_accuracy),
                percent(gap.model.accuracy),
                signed(gap.gap),
                signed_span(gap.low, gap.high),
                p_value(gap.p_value),
                f"{gap.model.items:,}",
                f"{gap.answers:,}",
            ],
            Link(PEOPLE, model.responder_id, "disagree"),
        )
        for model in report.models
        if (gap := model.vs_human)
    ]
    who = wording.people(report.simulated).capitalize()
    caption = f"{who} minus each model, in points, on the items that both answered."
    if any(row.cells[5] != NOTHING for row in rows):
        caption += " P is Holm-adjusted."
    return filled_table(
        caption, ("Against", who, "Model", "Gap", "95% interval", "P", "Items", "Answers"), rows
    )


def _majority_wins(report: Report) -> list[Table]:
    who = wording.people(report.simulated)
    rows = []
    for model in report.models:
        if model.vs_human:
            won, lost = model.disputes.people_right, model.disputes.model_right
            links = (
                Link(PEOPLE, model.responder_id, "people_right"),
                Link(PEOPLE, model.responder_id, "model_right"),
            )
            rows += [
                TableRow(
                    [model.name, "Vote right, model wrong", f"{won:,}"], links[0] if won else None, True
                ),
                TableRow(["", "Model right, vote wrong", f"{lost:,}"], links[1] if lost else None),
            ]
    caption = (
        f"Items to read, where the model and the commonest answer among {who} part ways. "
        "A tie is wrong. A vote does better or worse than one person, so these counts do not say who is "
        "ahead."
    )
    return filled_table(caption, ("Against", "Outcome", "Items"), rows, labels=2)


def between_models(report: Report) -> list[Block]:
    if len(report.models) < 2:
        return []
    if not (pairs := report.model_pairs):
        return [Text("No two models have an item in common.")]
    note = ""
    if len(report.models) > _ALL_PAIRS_UP_TO:
        neighbours = set(pairwise(model.name for model in report.models))
        pairs = [pair for pair in pairs if (pair.first, pair.second) in neighbours]
        note = " Only neighbours in rank are shown; the report as JSON has every pair."
    points = [
        f"{pair.first} and {pair.second}: {pair.verdict}"
        + "".join(
            f" {name} leads in {listed(parts)}."
            for name, parts in ((pair.first, pair.first_leads_in), (pair.second, pair.second_leads_in))
            if parts and len(report.subsets) > 1
        )
        for pair in pairs
    ]
    return [*_pairs(report, pairs, note), Points(points)] if pairs else [Text(note.strip())]


def _pairs(report: Report, pairs: Sequence[Pair], note: str) -> list[Table]:
    ids = {model.name: model.responder_id for model in report.models}
    rows = [
        TableRow(
            [
                pair.first,
                pair.second,
                signed(pair.gap),
                signed_span(pair.low, pair.high),
                p_value(pair.p_value),
                f"{pair.only_first_right:,}",
                f"{pair.only_second_right:,}",
                p_value(pair.mcnemar_p),
                f"{pair.items:,}",
            ],
            Link(ids[pair.first], ids[pair.second], "disagree"),
        )
        for pair in pairs
    ]
    caption = (
        "The first model minus the second, in points, on the items that both answered. P is Holm-adjusted "
        "over all pairs. Wins are items that only the first got right, and losses only the second"
    )
    if any(pair.mcnemar_p is not None for pair in pairs):
        caption += "; McNemar's exact test on them is not adjusted and ignores shared images"
    caption += f".{note}"
    header = ("First", "Second", "Gap", "95% interval", "P", "Wins", "Losses", "McNemar", "Items")
    return filled_table(caption, header, rows, labels=2)


def breakdowns(report: Report) -> list[Block]:
    compared = [n for n, model in enumerate(report.models) if model.vs_human]
    shown = {row.name for row in main_table(report).of("model")[:1]}
    blocks: list[Block] = []
    if compared:
        best = next((n for n in compared if report.models[n].name in shown), compared[0])
        blocks += plots.gap_by_part(report, best, "subtype", report.subtypes, "gap-by-subtype-1")
    for column, parts in {"subset": report.subsets, "subtype": report.subtypes, **report.by}.items():
        if len(parts) > 1 or column in report.by:
            blocks += breakdown(report, column, parts, _MOST_ROWS)
    return blocks


def breakdown(report: Report, column: str, parts: Mapping[str, Part], most_rows: int) -> list[Table]:
    """People, and as many of the best models as fit in about `most_rows`."""
    parts = {name: part for name, part in parts.items() if part.human or any(m.items for m in part.models)}
    twice = any(_has_other_items(report, model) for part in parts.values() for model in part.models)
    rows_each = max(1, most_rows // max(len(parts), 1))
    room = (rows_each - 1 if report.human else rows_each) // (2 if twice else 1)
    who = wording.people(report.simulated).capitalize()
    rows = []
    for name, part in parts.items():
        found = []
        if human := part.human:
            counts = (f"{number:,}" for number in (human.items, human.answers, human.annotators))
            found.append(
                ([who, *score_cells(human), *counts, *[NOTHING] * 3], Link(PEOPLE, "", "", column, name))
            )
        for model, known in list(zip(part.models, report.models, strict=True))[:room]:
            link = Link(PEOPLE if model.vs_human else "", known.responder_id, "", column, name)
            found += [(cells, link) for cells in _model_in_part(report, part, model)]
        rows += [TableRow(["" if n else name, *cells], link, not n) for n, (cells, link) in enumerate(found)]
    caption = f"By {column}."
    if room and report.human and report.models:
        exception = ", but for the rows “on all its items”" if twice else ""
        caption += (
            f" Models are scored as in the main table{exception}. "
            f"The gap is {who.lower()} minus the model, in points, on the items that both answered."
        )
    if any(row.cells[3] == NOTHING for row in rows):
        caption += wording.NO_INTERVAL
    if room < len(report.models):
        caption += " The report as JSON has every model."
    header = (column[:1].upper() + column[1:], "Who", *SCORE_HEADER, "Items", "Answers", "Annotators")
    return filled_table(caption, (*header, f"{who} there", "Gap", "Its interval"), rows, labels=2)


def _has_other_items(report: Report, model: ModelScore) -> bool:
    """Whether it answered items that people did not."""
    return bool(report.human) and model.items > (model.vs_human.model.items if model.vs_human else 0)


def _model_in_part(report: Report, part: Part, model: ModelScore) -> list[list[str]]:
    rows = []
    if (gap := model.vs_human) and part.human:
        # Where it skipped some of their items, the gap is not from the figure in their own row.
        theirs = percent(gap.human_accuracy if gap.model.items < part.human.items else None)
        own = [model.name, *score_cells(gap.model), f"{gap.model.items:,}", NOTHING, NOTHING]
        rows.append([*own, theirs, signed(gap.gap), signed_span(gap.low, gap.high)])
    if _has_other_items(report, model) or (model.items and not report.human):
        name = f"{model.name}, on all its items" if report.human else model.name
        rows.append([name, *score_cells(model), f"{model.items:,}", *[NOTHING] * 5])
    return rows


def corrected_keys(report: Report) -> list[Block]:
    if not (fixed := report.corrected):
        return []
    kept = fixed.reviewed - fixed.changed - fixed.extended - fixed.dropped
    extended = f"{fixed.extended:,} with more answers accepted, " if fixed.extended else ""
    blocks: list[Block] = [
        Text(
            f"{fixed.reviewed:,} of {count(report.dataset.items, 'item')} reviewed: {kept:,} kept, "
            f"{extended}{fixed.changed:,} with a corrected key, {fixed.dropped:,} dropped. "
            "All other figures use the original keys."
        )
    ]
    if fixed.reviewed:
        blocks += _corrected_scores(report, fixed)
    rate = (
        fixed.key_error_rate.sentence
        if fixed.key_error_rate
        else "For an unbiased rate of wrong keys, review a random sample on the Audit page."
    )
    return [*blocks, Text(f"{fixed.caution} {rate}", "note")]


def _corrected_scores(report: Report, fixed: Corrected) -> list[Table]:
    scores: list[tuple[Score | Baseline, Score | Baseline | None]] = []
    if report.human:
        scores.append((report.human, fixed.human))
    scores += zip(report.models, fixed.models, strict=True)
    rows = []
    for rank, (before, after) in zip(fixed.ranks, scores, strict=True):
        gap = getattr(after, "vs_human", None)
        old, new = (str(each or NOTHING) for each in (rank.original, rank.corrected))
        cells = [rank.name, percent(before.accuracy), *score_cells(after), f"{after.items if after else 0:,}"]
        cells.append(old if old == new else f"{old} to {new}")
        rows.append(
            TableRow(cells + ([signed(gap.gap), signed_span(gap.low, gap.high)] if gap else [NOTHING] * 2))
        )
    caption = (
        "Original keys beside corrected keys. Each is scored on all its own items, so the ranks are no test."
    )
    if any(model.vs_human for model in fixed.models):
        caption += (
            f" The gap is {wording.people(report.simulated)} minus the model, under the corrected keys."
        )
    header = ("Who", "Original", "Corrected", "95% interval", "Items", "Rank", "Gap", "Its interval")
    return filled_table(caption, header, rows)
