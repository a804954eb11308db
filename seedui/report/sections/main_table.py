"""The table that goes in the paper: chance, people and models, by subset and overall, on the same items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from seedui import wording
from seedui.analysis import comparison
from seedui.analysis.baseline import LEVEL, Baseline
from seedui.analysis.comparison import ModelScore, Part
from seedui.analysis.summary import Model, Report
from seedui.analysis.weights import weighing
from seedui.errors import SeeduiError
from seedui.report.document import ABOVE, BELOW, PEOPLE, Link, Table, TableRow
from seedui.stats.weights import ENOUGH_IN_GROUP
from seedui.wording import NOTHING, count, listed

LEAST_COVERAGE = 0.9
OVERALL, PLAIN_MEAN = "Overall", "Plain mean"
_SIGNS = {"above": ABOVE, "below": BELOW, None: ""}


@dataclass(frozen=True)
class MainCell:
    accuracy: float
    low: float | None = None
    high: float | None = None
    items: int | None = None
    differs: Literal["above", "below"] | None = None
    """Where a model differs from people, after Holm's adjustment."""
    weighted: bool = False


@dataclass(frozen=True)
class MainRow:
    name: str
    kind: Literal["chance", "people", "cohort", "arm", "model"]
    subsets: Mapping[str, MainCell | None]
    overall: MainCell | None

    @property
    def cells(self) -> list[MainCell | None]:
        return [*self.subsets.values(), self.overall]


@dataclass(frozen=True)
class MainTable:
    caption: str
    subsets: Sequence[str]
    """Empty where there is only one."""
    rows: Sequence[MainRow]
    left_out: Sequence[str]
    """The models that answered too few of the items to have a row."""
    notes: Sequence[str]
    last_column: str
    """The title of the rows' `overall`."""

    def label(self, row: MainRow) -> str:
        """Its name, with a word where the last column's title is not true of it."""
        differs = self.last_column == OVERALL and row.kind != "chance" and _is_plain_mean(row)
        return f"{row.name} ({PLAIN_MEAN.lower()})" if differs else row.name

    def of(self, kind: str) -> list[MainRow]:
        return [row for row in self.rows if row.kind == kind]


def _is_plain_mean(row: MainRow) -> bool:
    return bool(row.overall and not row.overall.weighted)


def weighs_subsets(report: Report) -> bool:
    return bool(
        (len(report.subsets) > 1 or report.dataset.average_over) and report.human and report.human.weighted
    )


def main_table(report: Report, names: Sequence[str] = ()) -> MainTable:
    """`names` picks the models and their order. P-values stay adjusted for all of the record's models."""
    chosen = _chosen(report, names)
    covered = {model.name: _cell(report, model) for model in report.models}
    items = {name: cell.items or 0 if cell else 0 for name, cell in covered.items()}
    wanted = report.human.items if report.human else max(items.values(), default=0)
    kept = [model for model in chosen if items[model.name] >= max(1, LEAST_COVERAGE * wanted)]
    if not names:
        kept.sort(key=lambda model: -cell.accuracy if (cell := covered[model.name]) else 0)
    parts = _columns(report)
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
    chance = MainRow(
        "Chance", "chance", {n: _share(p.chance) for n, p in parts.items()}, _share(report.chance)
    )
    if rows and chance.overall:
        rows.insert(0, chance)
    left_out = [model.name for model in chosen if model.name not in {each.name for each in kept}]
    plain = [_is_plain_mean(row) for row in rows if row.kind != "chance"]
    notes = [
        *_filling_notes(report),
        *_weight_notes(plain, parts, report.dataset.average_over),
        *_mark_notes(report, rows),
    ]
    if short := [f"{each.name} answered {items[each.name]:,}" for each in kept if items[each.name] < wanted]:
        notes.append(f"Of the {count(wanted, 'item')}, {listed(short)}.")
    if left_out:
        whose = "of the items" if report.human else "as many items as the model with the most"
        named = listed([f"{name} ({count(items[name], 'item')})" for name in left_out])
        notes.append(f"Left out for answering under {LEAST_COVERAGE:.0%} {whose}: {named}.")
    last_column = PLAIN_MEAN if plain and all(plain) else OVERALL
    return MainTable(_caption(report, rows), list(parts), rows, left_out, notes, last_column)


def as_block(report: Report, table: MainTable) -> Table:
    ids = {model.name: model.responder_id for model in report.models}
    rows = []
    for n, row in enumerate(table.rows):
        link = {"people": Link(PEOPLE), "model": Link(ids.get(row.name, ""))}.get(row.kind)
        figures = [
            wording.percent(cell.accuracy).rstrip("%") + _SIGNS[cell.differs] if cell else NOTHING
            for cell in row.cells
        ]
        intervals = [
            (cell.low, cell.high) if cell and cell.low is not None and cell.high is not None else None
            for cell in row.cells
        ]
        opens = row.kind in ("people", "model") and row.kind != table.rows[n - 1].kind
        rows.append(TableRow([table.label(row), *figures], link, opens, intervals))
    if report.human:
        crowds = [*filter(None, (report.subsets[name].human for name in table.subsets)), report.human]
        rows += [
            TableRow(["Items", *(f"{each.items:,}" for each in crowds)], starts_group=True),
            TableRow(["Answers", *(f"{each.answers:,}" for each in crowds)]),
        ]
    elif models := table.of("model"):
        columns = zip(*(row.cells for row in models), strict=True)
        most = (max((cell.items or 0 for cell in column if cell), default=0) for column in columns)
        rows.append(TableRow(["Items", *(f"{each:,}" for each in most)], starts_group=True))
    return Table(
        table.caption, ["", *table.subsets, table.last_column], rows, notes=table.notes, is_main=True
    )


def _chosen(report: Report, names: Sequence[str]) -> list[Model]:
    known = {model.name: model for model in report.models}
    if unknown := [name for name in names if name not in known]:
        there = f"The models are: {', '.join(known)}." if known else "No model has answered these items."
        raise SeeduiError(f'--model: no model is called "{unknown[0]}". {there}')
    return [known[name] for name in dict.fromkeys(names or known)]


def _columns(report: Report) -> dict[str, Part]:
    parts = {
        name: part
        for name, part in report.subsets.items()
        if (part.human if report.human else any(model.items for model in part.models))
    }
    return parts if len(report.subsets) > 1 else {}


def _share(chance: float | None) -> MainCell | None:
    return None if chance is None else MainCell(chance)


def _crowd(human: Baseline | None) -> MainCell | None:
    return (
        MainCell(human.accuracy, human.low, human.high, human.items, weighted=human.weighted)
        if human
        else None
    )


def _cell(report: Report, model: ModelScore) -> MainCell | None:
    gap = model.vs_human
    score = (gap.model if gap else None) if report.human else model
    if not score or score.accuracy is None:
        return None
    side = comparison.leader(gap.gap, gap.p_value) if gap else 0
    differs: Literal["above", "below"] | None = None if not side else "below" if side > 0 else "above"
    return MainCell(score.accuracy, score.low, score.high, score.items, differs, score.weighted)


def _people_rows(report: Report, parts: Mapping[str, Part]) -> list[MainRow]:
    who, arms = wording.people(report.simulated).capitalize(), list(report.arms.items())
    # The first arm is the headline, and the cohorts are parts of it.
    lead = f"{who}, {arms[0][0]}" if arms else who
    groups: list[tuple[str, Literal["people", "cohort", "arm"], Baseline | None, Mapping[str, Part]]]
    groups = [(lead, "people", report.human, report.subsets)]
    for name, group in report.cohorts.items():
        groups.append((f"{lead}, {name}", "cohort", group.human, group.subsets))
    for name, group in arms[1:]:
        groups.append((f"{who}, {name}", "arm", group.human, group.subsets))
    # An overall figure on some subsets would stand in one column with others' on all of them.
    limited = {f"{lead}, {name}" for name in _limited_cohorts(report)}
    return [
        MainRow(
            label,
            kind,
            {name: _crowd(subsets[name].human) for name in parts},
            None if label in limited else _crowd(human),
        )
        for label, kind, human, subsets in groups
        if human
    ]


def _limited_cohorts(report: Report) -> list[str]:
    """Those that were not given every subset that people answered."""
    answered = [name for name, part in report.subsets.items() if part.human]
    cohorts = report.study.cohorts if report.study else []
    return [each.name for each in cohorts if not all(map(each.answers, answered))]


def _caption(report: Report, rows: Sequence[MainRow]) -> str:
    kinds, who = {row.kind for row in rows}, wording.people(report.simulated)
    caption = f"Accuracy (%) on {wording.title(report.dataset.credit.title)}, with 95% intervals."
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


def _weight_notes(plain: Sequence[bool], parts: Mapping[str, Part], average_over: str) -> list[str]:
    """`plain` says of each row whether it ends in a plain mean."""
    if not (plain and (parts or average_over or any(plain))):
        return []
    note = f"{OVERALL} weighs {weighing(average_over)}."
    group = average_over or "subset"
    if any(plain):
        note += (
            f" That takes {ENOUGH_IN_GROUP} answers in each {group}, or all its items. Until then a row "
            f"ends in the plain mean of its answers, which leans to the {group}s with the most."
        )
    return [note]


def _mark_notes(report: Report, rows: Sequence[MainRow]) -> list[str]:
    cells = [cell for row in rows if row.kind != "chance" for cell in row.cells if cell]
    notes = []
    if any(cell.differs for cell in cells):
        notes.append(
            f"{ABOVE} Above and {BELOW} below {wording.people(report.simulated)}, by a paired test with "
            f"Holm-adjusted p under {LEVEL}. No mark does not mean equal."
        )
    if any(cell.low is None for cell in cells):
        notes.append(wording.NO_INTERVAL.strip())
    return notes
