"""What each plot shows. The page and the paper figures draw the same ones."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from seedui import wording
from seedui.analysis.baseline import Baseline, Score
from seedui.analysis.comparison import Part
from seedui.analysis.people import ENOUGH_ANSWERS
from seedui.analysis.summary import Report
from seedui.report.document import Axis, Band, Dot, Forest, Mark, Panel, Plot, Scatter
from seedui.report.sections.main_table import MainCell, MainRow, MainTable, by_name
from seedui.wording import count

_MOST_MODELS = 8
_MOST_PARTS = 80
_MOST_SIDE_BY_SIDE, _MOST_VALUES = 4, 20
ACCURACY = Axis("Accuracy (%)", (0, 25, 50, 75, 100))


def _scaled(share: float | None) -> float | None:
    return None if share is None else 100 * share


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers that take in both ends, in about four steps."""
    rough = max(high - low, 4) / 4
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * each for each in (1, 2, 5, 10) if unit * each >= rough)
    first = math.floor(low / step)
    return [step * n for n in range(first, max(first + 1, math.ceil(high / step)) + 1)]


def score_mark(label: str, score: Score | Baseline, *, model: bool) -> list[Mark]:
    if score.accuracy is None:
        return []
    number = count(score.answers, "answer") if isinstance(score, Baseline) else count(score.items, "item")
    bounds = _scaled(score.low), _scaled(score.high)
    return [
        Mark(
            label,
            100 * score.accuracy,
            *bounds,
            wording.accuracy(score),
            number,
            "model" if model else "people",
        )
    ]


def accuracy(report: Report, main: MainTable) -> list[Plot]:
    """For the first page: the main table's overall column or, with one row, that row."""
    ranked = sorted(main.of("model"), key=lambda row: -row.overall.accuracy if row.overall else 0)
    rows = [row for row in main.rows if row.kind != "chance" and row not in ranked[_MOST_MODELS:]]
    chance = _chance(main, None)
    marks = [mark for row in rows for mark in _row_mark(main.label(row), row, row.overall)]
    caption = f"{main.last_column} accuracy, with 95% intervals."
    if len(rows) == 1 and 0 < len(main.subsets) <= _MOST_VALUES:
        cells = [*rows[0].subsets.items(), (main.last_column, rows[0].overall)]
        marks = [mark for name, cell in cells for mark in _row_mark(name, rows[0], cell)]
        caption = f"{rows[0].name}: accuracy by {main.column}, with 95% intervals."
    if len(ranked) > _MOST_MODELS:
        caption += f" These are the {_MOST_MODELS} highest of {len(ranked)} models."
    if not marks:
        return []
    axis = _close_up(marks)
    if chance is not None and axis.ticks[0] <= chance <= axis.ticks[-1]:
        caption += " The dashed line is overall chance."
    else:
        chance = None
    return [Plot("accuracy", caption, Forest(axis, [Panel("", marks, chance)], is_compact=True))]


def _close_up(marks: Sequence[Mark]) -> Axis:
    """The shortest axis of four round steps that holds every interval."""
    ends = [each for mark in marks for each in (mark.value, mark.low, mark.high) if each is not None]
    for step in (5, 10, 15, 20):
        first = min(min(ends) // 5 * 5, 100 - 4 * step)
        if max(ends) <= first + 4 * step:
            return Axis(ACCURACY.title, [first + step * n for n in range(5)])
    return ACCURACY


def by_column(report: Report, main: MainTable) -> list[Plot]:
    """People and the highest models, side by side for each of the table's columns."""
    models = sorted(main.of("model"), key=lambda row: -row.overall.accuracy if row.overall else 0)
    rows = [*main.of("people"), *models][:_MOST_SIDE_BY_SIDE]
    if len(rows) < 2 or not 1 < len(main.subsets) <= _MOST_VALUES:
        return []
    panels = [
        Panel(
            name,
            [mark for row in rows for mark in _row_mark(row.name, row, row.subsets[name])],
            _chance(main, name),
        )
        for name in main.subsets
    ]
    who = f"{wording.people(report.simulated).capitalize()} against models" if report.human else "Models"
    caption = f"{who} by {main.column}, with 95% intervals."
    if (shown := sum(row.kind == "model" for row in rows)) < len(models):
        caption += f" These are the {shown} highest of {len(models)} models."
    if any(each.reference is not None for each in panels):
        caption += " A dashed line is chance."
    drawing = Forest(ACCURACY, panels, is_compact=True, legend=[row.name for row in rows])
    return [Plot(by_name(main.column), " ".join([caption, *main.column_notes]), drawing)]


def _in_column(row: MainRow, subset: str | None) -> MainCell | None:
    return row.overall if subset is None else row.subsets[subset]


def _chance(main: MainTable, subset: str | None) -> float | None:
    return next((100 * cell.accuracy for row in main.of("chance") if (cell := _in_column(row, subset))), None)


def _row_mark(label: str, row: MainRow, cell: MainCell | None) -> list[Mark]:
    if not cell:
        return []
    score = Score(cell.accuracy, cell.low, cell.high, cell.items or 0)
    return [replace(mark, figure=cell.figure) for mark in score_mark(label, score, model=row.kind == "model")]


def gap_by_part(report: Report, model: int, column: str, parts: Mapping[str, Part], name: str) -> list[Plot]:
    found = [(label, gap) for label, part in parts.items() if (gap := part.models[model].vs_human)]
    if len(found) < 2:
        return []
    marks = [
        Mark(
            label,
            100 * gap.gap,
            _scaled(gap.low),
            _scaled(gap.high),
            wording.gap(gap),
            count(gap.answers, "answer"),
            "plain",
        )
        for label, gap in sorted(found, key=lambda each: -each[1].gap)
    ]
    left_out = max(0, len(marks) - _MOST_PARTS)
    del marks[_MOST_PARTS // 2 : _MOST_PARTS // 2 + left_out]
    reach = max(abs(each or 0) for mark in marks for each in (mark.value, mark.low, mark.high))
    end = next((each for each in (10, 20, 40, 60, 80) if each >= reach), 100)
    who = wording.people(report.simulated).capitalize()
    axis = Axis(f"{who} minus model (points)", [end * n / 2 for n in range(-2, 3)])
    caption = (
        f"{who} minus {report.models[model].name}, by {column}, with 95% intervals. "
        "They are not adjusted: among many, about one in twenty misses zero by chance."
    )
    if any(gap.ungraded for _, gap in found):
        caption += " An interval holds however the ungraded answers are graded."
    if left_out:
        caption += f" The middle {left_out:,} are left out."
    if any(mark.low is None for mark in marks):
        caption += wording.NO_INTERVAL + " Nor has a gap that never varied."
    return [Plot(name, caption, Forest(axis, [Panel("", marks, 0)]))]


def pace(report: Report) -> list[Plot]:
    dots = [
        Dot(each.median_seconds, 100 * each.accuracy, each.group == "excluded")
        for each in report.annotators
        if each.group in ("headline", "excluded")
        and each.items >= ENOUGH_ANSWERS
        and each.median_seconds is not None
        and each.accuracy is not None
    ]
    if len(dots) < 2:
        return []
    caption = (
        f"Accuracy against pace, for the {wording.annotators(len(dots), report.simulated)} "
        f"with {ENOUGH_ANSWERS} answers or more."
    )
    if any(dot.hollow for dot in dots):
        caption += " Rings are the excluded."
    seconds = Axis("Median seconds per item", _ticks(0, max(dot.x for dot in dots)))
    return [Plot("pace", caption, Scatter(seconds, ACCURACY, dots))]


def narrowing(report: Report) -> list[Plot]:
    steps = [
        (step.answers, 100 * step.accuracy, 100 * step.low, 100 * step.high)
        for step in report.narrowing
        if step.low is not None and step.high is not None
    ]
    if len(steps) < 2:
        return []
    x = Axis("Simulated answers" if report.simulated else "Counted answers", _ticks(0, steps[-1][0]))
    y = Axis(ACCURACY.title, _ticks(min(step[2] for step in steps), max(step[3] for step in steps)))
    caption = (
        f"{wording.people(report.simulated).capitalize()}'s accuracy and its 95% interval as answers came in."
    )
    return [Plot("narrowing", caption, Band(x, y, steps))]
