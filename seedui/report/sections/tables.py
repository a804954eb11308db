"""The report's tables. Every figure has its interval and its count beside it."""

from collections.abc import Mapping, Sequence

from seedui import wording
from seedui.analysis.baseline import Baseline, Score
from seedui.analysis.comparison import ModelScore, Pair, Part
from seedui.analysis.people import SMALL_WIDTH, Annotator
from seedui.analysis.rescore import Corrected
from seedui.analysis.summary import Report
from seedui.report.document import PEOPLE, Link, Table, TableRow
from seedui.wording import NOTHING, p_value, percent, signed, signed_span, span

_SCORE = ("Accuracy", "95% interval")


def _cells(score: Score | Baseline | None) -> list[str]:
    return [percent(score.accuracy), span(score.low, score.high)] if score else [NOTHING, NOTHING]


def _brief(score: Score) -> str:
    if score.accuracy is None:
        return NOTHING
    interval = "" if score.low is None else f"{span(score.low, score.high)}; "
    return f"{percent(score.accuracy)} ({interval}{score.items:,})"


def _table(caption: str, header: Sequence[str], rows: Sequence[TableRow], labels: int = 1) -> list[Table]:
    """Nothing where there are no rows. A column that no row fills is left out."""
    filled = [n for n in range(len(header)) if n < labels or any(row.cells[n] != NOTHING for row in rows)]
    rows = [TableRow([row.cells[n] for n in filled], row.link, row.starts_group) for row in rows]
    return [Table(caption, [header[n] for n in filled], rows, labels)] if rows else []


def _crowds(caption: str, title: str, groups: Mapping[str, Baseline | None]) -> list[Table]:
    rows = [
        TableRow([name, *_cells(each), f"{each.answers:,}", f"{each.annotators:,}", f"{each.items:,}"])
        for name, each in groups.items()
        if each
    ]
    return _table(caption, (title, *_SCORE, "Answers", "Annotators", "Items"), rows)


def apart(report: Report) -> list[Table]:
    groups = {
        "With the excluded put back": report.exclusions.human_without if report.exclusions else None,
        "Informal, outside the study": report.informal,
        "Simulated": report.simulated_apart,
    }
    return [*_crowds("Answers that are not the headline.", "Answers", groups), *_misread(report)]


def _misread(report: Report) -> list[Table]:
    if not (found := report.misread):
        return []
    rows = [TableRow([model.name, percent(model.accuracy), f"{model.items:,}"]) for model in found.models]
    if human := found.human:
        who = "Simulated annotators" if human.simulated else "People"
        rows.insert(0, TableRow([who, percent(human.accuracy), f"{human.answers:,}"]))
    caption = (
        "Answers to items that an earlier seedui misread: it left out their context or other images, or took "
        "their choices wrongly. They are in no other figure."
    )
    return _table(caption, ("Responder", "Accuracy", "Answers"), rows)


def conditions(report: Report) -> list[Table]:
    found = report.conditions
    groups = {
        "Instant feedback": found.instant_feedback,
        f"Small screen (under {SMALL_WIDTH} px)": found.small_screen,
        "Larger screen": found.large_screen,
        "Marked unsure": found.unsure,
        "Not marked unsure": found.not_unsure,
    }
    caption = "The headline's answers by condition. Conditions were not assigned at random."
    return _crowds(caption, "Condition", groups)


def models(report: Report) -> list[Table]:
    rows = [
        TableRow(
            [
                model.name,
                *_cells(model),
                *(f"{number:,}" for number in (model.items, model.unparsed, model.errors)),
                f"{percent(model.harness_accuracy)} of {model.harness_items:,}"
                if model.harness_items
                else NOTHING,
            ],
            Link(model.responder_id),
        )
        for model in report.models
    ]
    caption = (
        "Each model on all the items that it answered. An unparsed reply counts as wrong; an error is a "
        "failed call and is left out."
    )
    if report.human:
        caption += (
            " Each item counts once here. The main table takes only the items that "
            f"{wording.people(report.simulated)} answered, weighted by their answers, so it can differ."
        )
    if any(model.harness_items for model in report.models):
        caption += " Harness is the score by the reading of its own harness, or by evalscope's rule."
    return _table(
        caption, ("Model", "On all its items", "95% interval", "Items", "Unparsed", "Errors", "Harness"), rows
    )


def gaps(report: Report) -> list[Table]:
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
    return _table(caption, ("Against", who, "Model", "Gap", "95% interval", "P", "Items", "Answers"), rows)


def majority_wins(report: Report) -> list[Table]:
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
                    [model.name, "Majority right, model wrong", f"{won:,}"], links[0] if won else None, True
                ),
                TableRow(["", "Model right, majority wrong", f"{lost:,}"], links[1] if lost else None),
            ]
    caption = (
        f"Items to read, where the model and most {who} part ways. A majority does better or worse than "
        "one person, so these counts can point the other way from the gap, and do not say who is ahead."
    )
    return _table(caption, ("Against", "Outcome", "Items"), rows, labels=2)


def model_pairs(report: Report, pairs: Sequence[Pair], note: str) -> list[Table]:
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
    return _table(caption, header, rows, labels=2)


def breakdown(report: Report, column: str, parts: Mapping[str, Part], most_rows: int) -> list[Table]:
    """People, and as many of the best models as fit in about `most_rows`."""
    parts = {name: part for name, part in parts.items() if part.human or any(m.items for m in part.models)}
    twice = any(_has_other_items(report, model) for part in parts.values() for model in part.models)
    room = (max(1, most_rows // max(len(parts), 1)) - bool(report.human)) // (1 + twice)
    who = wording.people(report.simulated).capitalize()
    rows = []
    for name, part in parts.items():
        found = []
        if human := part.human:
            counts = (f"{number:,}" for number in (human.items, human.answers, human.annotators))
            found.append(([who, *_cells(human), *counts, *[NOTHING] * 3], Link(PEOPLE, "", "", column, name)))
        for model, known in list(zip(part.models, report.models, strict=True))[:room]:
            link = Link(PEOPLE if model.vs_human else "", known.responder_id, "", column, name)
            found += [(cells, link) for cells in _model_in_part(report, part, model)]
        rows += [TableRow(["" if n else name, *cells], link, not n) for n, (cells, link) in enumerate(found)]
    caption = f"By {column}."
    if room and report.human and report.models:
        caption += (
            f" Models are scored as in the main table{', but for the rows “on all its items”' * twice}. "
            f"The gap is {who.lower()} minus the model, in points, on the items that both answered."
        )
    if any(row.cells[3] == NOTHING for row in rows):
        caption += wording.NO_INTERVAL
    if room < len(report.models):
        caption += " The report as JSON has every model."
    header = (column[:1].upper() + column[1:], "Who", *_SCORE, "Items", "Answers", "Annotators")
    return _table(caption, (*header, f"{who} there", "Gap", "Its interval"), rows, labels=2)


def _has_other_items(report: Report, model: ModelScore) -> bool:
    """Whether it answered items that people did not."""
    return bool(report.human) and model.items > (model.vs_human.model.items if model.vs_human else 0)


def _model_in_part(report: Report, part: Part, model: ModelScore) -> list[list[str]]:
    rows = []
    if (gap := model.vs_human) and part.human:
        # Where it skipped some of their items, the gap is not from the figure in their own row.
        theirs = percent(gap.human_accuracy if gap.model.items < part.human.items else None)
        own = [model.name, *_cells(gap.model), f"{gap.model.items:,}", NOTHING, NOTHING]
        rows.append([*own, theirs, signed(gap.gap), signed_span(gap.low, gap.high)])
    if _has_other_items(report, model) or (model.items and not report.human):
        name = model.name + ", on all its items" * bool(report.human)
        rows.append([name, *_cells(model), f"{model.items:,}", *[NOTHING] * 5])
    return rows


def _labels(person: Annotator) -> str:
    apart = person.group if person.group in ("informal", "excluded") else ""
    return ", ".join(filter(None, (person.cohort, person.arm, apart)))


def annotators(report: Report, people: Sequence[Annotator], *, by_subset: bool) -> list[Table]:
    subsets = list(report.subsets) if by_subset and len(report.subsets) > 1 else []
    rows = [
        TableRow(
            [
                each.name + (f" ({labels})" if (labels := _labels(each)) else ""),
                *_cells(each),
                f"{each.items:,}",
                NOTHING if each.median_seconds is None else f"{each.median_seconds:.1f}",
                *(_brief(each.subsets[name]) for name in subsets),
            ],
            Link(each.responder_id, show="answered"),
        )
        for each in people
    ]
    caption = "Each person's own score. People answer different items, so this is no ranking."
    if subsets:
        caption += " In brackets are the 95% interval and the number of answers."
    return _table(caption, ("Annotator", *_SCORE, "Answers", "Median s", *subsets), rows)


def corrected(report: Report, fixed: Corrected) -> list[Table]:
    scores: list[tuple[Score | Baseline, Score | Baseline | None]] = []
    if report.human:
        scores.append((report.human, fixed.human))
    scores += zip(report.models, fixed.models, strict=True)
    rows = []
    for rank, (before, after) in zip(fixed.ranks, scores, strict=True):
        gap = getattr(after, "vs_human", None)
        old, new = (str(each or NOTHING) for each in (rank.original, rank.corrected))
        cells = [rank.name, percent(before.accuracy), *_cells(after), f"{after.items if after else 0:,}"]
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
    return _table(caption, header, rows)
