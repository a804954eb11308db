"""Scores side by side: people against models, and pairs of models."""

from collections.abc import Sequence
from itertools import pairwise

from seedui import wording
from seedui.analysis.comparison import Pair
from seedui.analysis.summary import Model, Report
from seedui.report.document import (
    PEOPLE,
    Block,
    Link,
    Points,
    Table,
    TableRow,
    Text,
    filled_table,
)
from seedui.wording import NOTHING, listed, p_value, signed_span

_ALL_PAIRS_UP_TO = 5


def against_models(report: Report) -> list[Block]:
    if not report.human or not report.models:
        return []
    verdicts = [f"{model.name}: {_verdict(report, model)}" for model in report.models]
    return [*_gaps(report), Points(verdicts), *_majority_wins(report)]


def _verdict(report: Report, model: Model) -> str:
    who = wording.people(report.simulated)
    if not model.vs_human:
        return f"It has no items in common with the {who}, so there is no comparison."
    verdict = model.vs_human.verdict
    if len(report.subsets) < 2 and len(report.subtypes) < 2:
        return verdict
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
                wording.accuracy(gap.human),
                wording.accuracy(gap.model),
                wording.gap(gap),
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
                wording.gap(pair),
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
