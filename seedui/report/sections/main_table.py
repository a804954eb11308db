"""The table that goes in the paper: chance, people and models, by subset and overall, on the same items."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Literal

from seedui import wording
from seedui.analysis.baseline import LEVEL, Baseline, Score
from seedui.analysis.breakdowns import Breakdown
from seedui.analysis.comparison import ModelScore
from seedui.analysis.people import ENOUGH_ANSWERS, Quartiles
from seedui.analysis.summary import Model, Report
from seedui.analysis.weights import weighing
from seedui.errors import SeeduiError
from seedui.report.document import ABOVE, BELOW, PEOPLE, Link, Table, TableRow
from seedui.report.sections.grading import table_notes
from seedui.stats.weights import ENOUGH_IN_GROUP
from seedui.wording import AT_LEAST, NOTHING, count, listed

LEAST_COVERAGE = 0.9
OVERALL, PLAIN_MEAN = "Overall", "Plain mean"
ORIGINAL = "Original keys"
_LEAST_ANNOTATORS = 3
_SIGNS = {"above": ABOVE, "below": BELOW, None: ""}
_SIDES: Mapping[int, Literal["above", "below"]] = {1: "below", -1: "above"}


@dataclass(frozen=True)
class MainCell:
    accuracy: float
    low: float | None = None
    high: float | None = None
    items: int | None = None
    differs: Literal["above", "below"] | None = None
    """Where a model differs from people, after Holm's adjustment."""
    weighted: bool = False
    at_most: float | None = None
    """Where ungraded answers make the accuracy a lower bound, what it can rise to."""
    original: float | None = None
    """By the dataset's own keys and rule, where rulings or verdicts are in use."""
    original_ungraded: int = 0
    is_best: bool = False

    @property
    def figure(self) -> str:
        return ("" if self.at_most is None else AT_LEAST) + wording.percent(self.accuracy)


@dataclass(frozen=True)
class MainRow:
    name: str
    kind: Literal["chance", "people", "cohort", "arm", "annotator", "model"]
    subsets: Mapping[str, MainCell | None]
    overall: MainCell | None

    @property
    def cells(self) -> list[MainCell | None]:
        return [*self.subsets.values(), self.overall]


@dataclass(frozen=True)
class MainTable:
    caption: str
    column: str
    """The dataset's column whose values are the table's columns."""
    subsets: Sequence[str]
    """Those values. Empty where they are the subsets and there is only one."""
    rows: Sequence[MainRow]
    annotators: Sequence[MainRow]
    """The worst, the median and the best, where enough of them answered enough."""
    left_out: Sequence[str]
    """The models that answered too few of the items to have a row."""
    notes: Sequence[str]
    column_notes: Sequence[str]
    """Those of the notes that a breakdown needs too."""
    last_column: str
    """The title of the rows' `overall`."""

    def label(self, row: MainRow) -> str:
        """Its name, with a word where the last column's title is not true of it."""
        differs = (
            self.last_column == OVERALL and row.kind not in ("chance", "annotator") and _is_plain_mean(row)
        )
        return f"{row.name} ({PLAIN_MEAN.lower()})" if differs else row.name

    def of(self, kind: str) -> list[MainRow]:
        return [row for row in self.rows if row.kind == kind]


def _is_plain_mean(row: MainRow) -> bool:
    return bool(row.overall and not row.overall.weighted)


def _has_original(rows: Sequence[MainRow]) -> bool:
    return any(row.overall and row.overall.original is not None for row in rows)


def weighs_subsets(report: Report) -> bool:
    return bool(
        (len(report.subsets) > 1 or report.dataset.average_over) and report.human and report.human.weighted
    )


def main_table(
    report: Report, names: Sequence[str] = (), column: str = "subset", least_coverage: float = LEAST_COVERAGE
) -> MainTable:
    """`names` picks the models and their order. P-values stay adjusted for all of the record's models."""
    chosen = _chosen(report, names)
    covered = {model.name: _cell(report, model) for model in report.models}
    items = {name: cell.items or 0 if cell else 0 for name, cell in covered.items()}
    wanted = report.human.items if report.human else max(items.values(), default=0)
    kept = [model for model in chosen if items[model.name] >= max(1, least_coverage * wanted)]
    if not names:
        kept.sort(key=lambda model: -cell.accuracy if (cell := covered[model.name]) else 0)
    column, parts = _columns(report, column)
    place = {model.name: n for n, model in enumerate(report.models)}
    rows = _people_rows(report, parts) + [
        MainRow(
            model.name,
            "model",
            {name: _cell(report, part.models[place[model.name]]) for name, part in parts.items()},
            covered[model.name],
        )
        for model in kept
    ]
    rows, annotators = _with_best(rows), _annotator_rows(report, parts)
    chance = MainRow(
        "Chance", "chance", {n: _share(p.chance) for n, p in parts.items()}, _share(report.chance)
    )
    if rows and any(chance.cells):
        rows.insert(0, chance)
    left_out = [model.name for model in chosen if model.name not in {each.name for each in kept}]
    plain = [_is_plain_mean(row) for row in rows if row.kind != "chance"]
    column_notes = _column_notes(column, parts, rows)
    if short := [f"{each.name} answered {items[each.name]:,}" for each in kept if items[each.name] < wanted]:
        column_notes.append(f"Of the {count(wanted, 'item')}, {listed(short)}.")
    notes = [
        *_filling_notes(report),
        *_weight_notes(report, plain),
        *_mark_notes(report, rows, annotators),
        *column_notes,
        *table_notes(report),
    ]
    if _has_original(rows):
        is_bound = any(row.overall and row.overall.original_ungraded for row in rows)
        bound = " It is a lower bound, since answers that the rule can't settle score 0." if is_bound else ""
        notes.append(f"“{ORIGINAL}” is by the dataset's own keys and rule alone, on the same items.{bound}")
    if left_out:
        whose = "of the items" if report.human else "as many items as the model with the most"
        named = listed([f"{name} ({count(items[name], 'item')})" for name in left_out])
        notes.append(f"Left out for answering under {least_coverage:.0%} {whose}: {named}.")
    last_column = PLAIN_MEAN if plain and all(plain) else OVERALL
    caption = _caption(report, rows, column)
    return MainTable(
        caption, column, list(parts), rows, annotators, left_out, notes, column_notes, last_column
    )


def as_block(report: Report, table: MainTable, *, overall: bool = True) -> Table:
    ids = {model.name: model.responder_id for model in report.models}
    models, end = table.of("model"), None if overall else -1
    shown = [*(row for row in table.rows if row.kind != "model"), *table.annotators, *models]
    rows, has_original = [], overall and _has_original(shown)

    def with_original(cells: list[str]) -> list[str]:
        """The original keys' column has the counts of the one before it."""
        return [*cells, cells[-1]] if has_original else cells

    for n, row in enumerate(shown):
        cells = row.cells[:end]
        figures = [cell.figure.rstrip("%") + _SIGNS[cell.differs] if cell else NOTHING for cell in cells]
        intervals = [
            (cell.low, cell.high) if cell and cell.low is not None and cell.high is not None else None
            for cell in cells
        ]
        if has_original:
            figures.append(wording.percent(row.overall.original if row.overall else None).rstrip("%"))
            intervals.append(None)
        rows.append(
            TableRow(
                [table.label(row), *figures],
                {"people": Link(PEOPLE), "model": Link(ids.get(row.name, ""))}.get(row.kind),
                row.kind in ("people", "model") and row.kind != shown[n - 1].kind,
                intervals,
                [place for place, cell in enumerate(cells, 1) if cell and cell.is_best],
            )
        )
    parts = [report.breakdowns[table.column][name] for name in table.subsets]
    if report.human:
        crowds = [*filter(None, (part.human for part in parts)), report.human][:end]
        rows += [
            TableRow(with_original(["Items", *(f"{each.items:,}" for each in crowds)]), starts_group=True),
            TableRow(with_original(["Answers", *(f"{each.answers:,}" for each in crowds)])),
        ]
    elif models:
        columns = zip(*(row.cells[:end] for row in models), strict=True)
        most = [max((cell.items or 0 for cell in column if cell), default=0) for column in columns]
        rows.append(TableRow(with_original(["Items", *(f"{each:,}" for each in most)]), starts_group=True))
    links = [
        None if part.of_people else Link(column=table.column, value=name)
        for name, part in zip(table.subsets, parts, strict=True)
    ]
    totals = [table.last_column, ORIGINAL] if has_original else [table.last_column][:end]
    return Table(
        table.caption,
        ["", *table.subsets, *totals],
        rows,
        notes=table.notes,
        is_main=True,
        label="main" if table.column == "subset" else f"main-{by_name(table.column)}",
        links=[None, *links, *(None for _ in totals)],
        bold_means=_bold_means(report) if any(row.bold for row in rows) else "",
    )


def by_name(column: str) -> str:
    """For a file or a label, which can't hold every character."""
    words = re.sub(r"[\W_]+", "-", column).strip("-")
    return "by-" + re.sub(r"[^\0-\x7f]", lambda char: f"{ord(char[0]):x}", words)[:60]


def _bold_means(report: Report) -> str:
    among = f"{wording.people(report.simulated)} and the models" if report.human else "the models"
    return f"Bold is the highest of {among}, and is no test."


def _chosen(report: Report, names: Sequence[str]) -> list[Model]:
    known = {model.name: model for model in report.models}
    if unknown := [name for name in names if name not in known]:
        there = f"The models are: {', '.join(known)}." if known else "No model has answered these items."
        raise SeeduiError(f'--model: no model is called "{unknown[0]}". {there}')
    return [known[name] for name in dict.fromkeys(names or known)]


def _columns(report: Report, asked: str) -> tuple[str, Breakdown]:
    alike = [name for name in report.breakdowns if name.strip().casefold() == asked.strip().casefold()]
    column = asked if asked in alike else alike[-1]
    if not (every := report.breakdowns[column]) and column == "subtype":
        raise SeeduiError(f"The items of {report.dataset.name} have no subtype. Name another column.")
    parts = {
        name: part
        for name, part in every.items()
        if (part.human if report.human else any(model.items for model in part.models))
    }
    return column, parts if len(every) > 1 or column != "subset" else {}


def _share(chance: float | None) -> MainCell | None:
    return None if chance is None else MainCell(chance)


def _scored(score: Score | Baseline | None, lead: int = 0) -> MainCell | None:
    if not score or score.accuracy is None:
        return None
    at_most = score.at_most if score.is_lower_bound else None
    bounds = score.low, score.high
    return MainCell(
        score.accuracy,
        *bounds,
        score.items,
        _SIDES.get(lead),
        score.weighted,
        at_most,
        score.original,
        score.original_ungraded,
    )


def _cell(report: Report, model: ModelScore) -> MainCell | None:
    if not report.human:
        return _scored(model)
    return _scored(gap.model, gap.lead) if (gap := model.vs_human) else None


def _with_best(rows: Sequence[MainRow]) -> list[MainRow]:
    """Only people and models are scored on the same items, so only they compete."""
    rivals = [row.cells for row in rows if row.kind in ("people", "model")]
    best = zip(*map(_highest, zip(*rivals, strict=True)), strict=True)

    def marked(row: MainRow) -> MainRow:
        *subsets, overall = next(best)
        return replace(row, subsets=dict(zip(row.subsets, subsets, strict=True)), overall=overall)

    return [marked(row) if row.kind in ("people", "model") else row for row in rows]


def _highest(column: Sequence[MainCell | None]) -> list[MainCell | None]:
    """A figure is not the best if it is on too few of the items, or ungraded answers could overturn it."""
    cells = [cell for cell in column if cell]
    enough = LEAST_COVERAGE * max((cell.items or 0 for cell in cells), default=0)

    def holds(cell: MainCell, other: MainCell) -> bool:
        if other.at_most is not None:
            return cell.accuracy >= other.at_most
        return cell.accuracy > other.accuracy or wording.percent(cell.accuracy) == wording.percent(
            other.accuracy
        )

    def is_best(cell: MainCell) -> bool:
        others = [other for other in cells if other is not cell]
        return bool(others) and (cell.items or 0) >= enough and all(holds(cell, other) for other in others)

    return [cell and replace(cell, is_best=is_best(cell)) for cell in column]


def _people_rows(report: Report, parts: Breakdown) -> list[MainRow]:
    who, arms = wording.people(report.simulated).capitalize(), list(report.arms.items())
    # The first arm is the headline, and the cohorts are parts of it.
    lead = f"{who}, {arms[0][0]}" if arms else who
    groups: list[tuple[str, Literal["people", "cohort", "arm"], Baseline | None, list[Baseline | None]]]
    groups = [(lead, "people", report.human, [part.human for part in parts.values()])]
    if not any(part.of_people for part in parts.values()):
        for name, group in report.cohorts.items():
            groups.append(
                (f"{lead}, {name}", "cohort", group.human, [p.cohorts[name] for p in parts.values()])
            )
        for name, group in arms[1:]:
            groups.append((f"{who}, {name}", "arm", group.human, [p.arms[name] for p in parts.values()]))
    # An overall figure on some subsets would stand in one column with others' on all of them.
    limited = {f"{lead}, {name}" for name in _limited_cohorts(report)}
    return [
        MainRow(
            label,
            kind,
            dict(zip(parts, map(_scored, scores), strict=True)),
            None if label in limited else _scored(human),
        )
        for label, kind, human, scores in groups
        if human
    ]


def _annotator_rows(report: Report, parts: Breakdown) -> list[MainRow]:
    def cell(pick: str, spread: Quartiles | None, human: Baseline | None) -> MainCell | None:
        if not (report.human and human and spread and spread.count >= _LEAST_ANNOTATORS):
            return None
        return MainCell(attrgetter(pick)(spread), at_most=1 if human.is_lower_bound else None)

    rows = [
        MainRow(
            f"{word} {'(simulated)' if report.simulated else 'annotator'}",
            "annotator",
            {name: cell(pick, part.spread, part.human) for name, part in parts.items()},
            cell(pick, report.spread, report.human),
        )
        for word, pick in (("Worst", "least"), ("Median", "median"), ("Best", "most"))
    ]
    return rows if rows[0].overall else []


def _limited_cohorts(report: Report) -> list[str]:
    """Those that were not given every subset that people answered."""
    answered = [name for name, part in report.subsets.items() if part.human]
    cohorts = report.study.cohorts if report.study else []
    return [each.name for each in cohorts if not all(map(each.answers, answered))]


def _caption(report: Report, rows: Sequence[MainRow], column: str) -> str:
    kinds, who = {row.kind for row in rows}, wording.people(report.simulated)
    by = "" if column == "subset" else f" by {column}"
    caption = f"Accuracy (%) on {wording.title(report.dataset.credit.title)}{by}, with 95% intervals."
    if kinds & {"people", "arm"}:
        caption += f" The answers are by {_annotators(report)}."
    if "model" in kinds:
        caption += (
            f" Models are scored on the items that {who} answered, with the same weights."
            if report.human
            else " Each model is scored on all the items that it answered."
        )
    if groups := [kind for kind in ("cohort", "arm") if kind in kinds]:
        caption += f" Each {listed(groups)} is scored on its own answers."
    if "cohort" in kinds and _limited_cohorts(report):
        caption += " A cohort that was given only some subsets has no overall figure."
    return caption


def _annotators(report: Report) -> str:
    arms = {name: arm.human.annotators for name, arm in report.arms.items() if arm.human}
    total = sum(arms.values()) or (report.human.annotators if report.human else 0)
    each = listed([f"{number:,} in the arm “{name}”" for name, number in arms.items()])
    return wording.annotators(total, report.simulated) + (f": {each}" if len(arms) > 1 else "")


def _filling_notes(report: Report) -> list[str]:
    if not ((study := report.filling) and 0 < study.answers < study.planned):
        return []
    share = 100 * study.answers // study.planned
    return [f"The study is {share}% full: {study.answers:,} of its {study.planned:,} planned answers count."]


def _weight_notes(report: Report, plain: Sequence[bool]) -> list[str]:
    """`plain` says of each row whether it ends in a plain mean."""
    average_over = report.dataset.average_over
    if not (plain and (len(report.subsets) > 1 or average_over or any(plain))):
        return []
    note = f"{OVERALL} weighs {weighing(average_over)}."
    if average_over and average_over != report.dataset.official_average:
        note = f"{OVERALL} is the mean over {average_over}s."
    elif report.dataset.official_average not in ("", average_over):
        note += f" The official score is the mean over {report.dataset.official_average}s."
    group = average_over or "subset"
    if any(plain):
        note += (
            f" That takes {ENOUGH_IN_GROUP} answers in each {group}, or all its items. Until then a row "
            f"ends in the plain mean of its answers, which leans to the {group}s with the most."
        )
    return [note]


def _mark_notes(report: Report, rows: Sequence[MainRow], annotators: Sequence[MainRow]) -> list[str]:
    notes = []
    if annotators:
        notes.append(
            f"Worst, median and best are plain means, among annotators with {ENOUGH_ANSWERS} answers or more "
            "there. Luck widens their range."
        )
    if any(cell.differs for row in rows for cell in row.cells if cell):
        notes.append(
            f"{ABOVE} Above and {BELOW} below {wording.people(report.simulated)}, by a paired test with "
            f"Holm-adjusted p under {LEVEL}. No mark does not mean equal."
        )
    return notes


def _column_notes(column: str, parts: Breakdown, rows: Sequence[MainRow]) -> list[str]:
    cells = [cell for row in rows if row.kind != "chance" for cell in row.cells if cell]
    notes = []
    if any(cell.at_most is not None for cell in cells):
        notes.append(f"{AT_LEAST}marks a lower bound: some answers are ungraded.")
    if any(cell.low is None for cell in cells):
        notes.append(wording.NO_INTERVAL.strip())
    if any(part.overlaps for part in parts.values()):
        notes.append(f"An item with several values of {column} counts under each.")
    return notes
