"""The plots as files for a paper. Import this only when needed: Matplotlib is slow to load."""

import logging
import math
import textwrap
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D

from seedui.errors import SeeduiError
from seedui.report.document import Axis, Band, Forest, Panel, Plot, Scatter, one_line

log = logging.getLogger(__name__)

_COLOURS = {"people": "#0b63c5", "model": "#b45309", "plain": "#374151"}
_SHAPES = {"people": "o", "model": "s", "plain": "o"}
_MODEL_LOOKS = (("#b45309", "s"), ("#0d9488", "^"), ("#9333ea", "D"), ("#db2777", "v"))
_STYLE = {
    "font.size": 8,
    "text.parse_math": False,
    "pdf.fonttype": 42,  # Publishers refuse Matplotlib's usual Type 3 fonts.
    "svg.fonttype": "none",
    "svg.hashsalt": "seedui",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e5e7eb",
}
# Matplotlib's own font has no Chinese, Japanese or Korean.
_CJK_FONTS = ("Microsoft YaHei", "Arial Unicode MS", "WenQuanYi Zen Hei", "Noto Sans CJK JP")
# In inches: a column of a two-column paper, and its whole page.
_NARROW, _WIDE = 3.0, 6.2
_LINE, _MARGINS = 0.14, 0.55
_MOST_LINES = 40
# Matplotlib's settings are the whole process's, and the app draws in threads.
_DRAWING = threading.Lock()
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def write_figures(plots: Iterable[Plot], folder: Path) -> list[Path]:
    written = []
    with drawing_into(folder):
        for plot in plots:
            figure = _forest(plot.drawing) if isinstance(plot.drawing, Forest) else _plane(plot.drawing)
            for ending, metadata in _UNDATED.items():
                written.append(folder / f"{plot.name}.{ending}")
                figure.savefig(written[-1], metadata=metadata)
                # Laying it out takes longer than writing it, and once serves every format.
                figure.set_layout_engine(None)
    return written


@contextmanager
def drawing_into(folder: Path) -> Iterator[None]:
    """In a paper's style, and with each of Matplotlib's warnings given once."""
    installed = {font.name for font in fontManager.ttflist}
    style = _STYLE | {"font.family": ["sans-serif", *(name for name in _CJK_FONTS if name in installed)]}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _DRAWING, rc_context(style), warnings.catch_warnings(record=True) as caught:  # type: ignore[arg-type]
            warnings.simplefilter("always", UserWarning)
            yield
    except OSError as error:
        raise SeeduiError(
            f"{folder} can't take the figures: {error.strerror}. Name another folder."
        ) from error
    for message in dict.fromkeys(str(each.message) for each in caught):
        log.warning("Warning, in a figure: %s", message)


def _scale(axes: Axes, which: str, axis: Axis) -> None:
    margin = (axis.ticks[-1] - axis.ticks[0]) * 0.02
    limits = axis.ticks[0] - margin, axis.ticks[-1] + margin
    axes.set(**{f"{which}ticks": axis.ticks, f"{which}lim": limits, f"{which}label": axis.title})
    axes.grid(axis="x" if which == "x" else "y")


def _forest(forest: Forest) -> Figure:
    """One that is too long for a page goes on in a second pair of axes, beside the first."""
    if forest.legend:
        return _side_by_side(forest)
    halves = [forest.panels]
    if _rows(forest.panels) > _MOST_LINES and not forest.is_compact:
        halves = _halves(forest.panels)
    is_roomy = len(halves) == 1 and not forest.is_compact
    rows, letters = max(map(_rows, halves)), 40 if is_roomy else 18 if forest.is_compact else 22
    is_long = any(len(mark.label) > letters for panel in forest.panels for mark in panel.marks)
    lines = 2 if is_long and 2 * rows <= _MOST_LINES else 1
    size = (
        _NARROW if forest.is_compact else _WIDE,
        _MARGINS + _LINE * max(rows * lines, min(1.3 * rows, _MOST_LINES)),
    )
    figure = Figure(size, layout="constrained")
    for axes, panels in zip(figure.subplots(1, len(halves), squeeze=False)[0], halves, strict=True):
        labels, titles = _draw_rows(axes, panels, with_counts=is_roomy)
        names = ["" if row in titles else _fitted(label, letters, lines) for row, label in enumerate(labels)]
        axes.set_yticks(range(len(labels)), names)
        for row in titles:
            # From the labels' left edge and across the plot, since a title may be a model's whole name.
            axes.annotate(
                _fitted(labels[row], 2 * letters + 4, 1),
                (0, row),
                xycoords=(axes.yaxis.get_tightbbox, "data"),
                va="center",
                weight="bold",
                bbox={"color": "white", "pad": 1},
                annotation_clip=False,
                in_layout=False,
            )
        _scale(axes, "x", forest.axis if is_roomy else replace(forest.axis, ticks=_fewer(forest.axis.ticks)))
        axes.set_ylim(rows - 0.5, -0.5)
    return figure


def _side_by_side(forest: Forest) -> Figure:
    """A row for each panel, in which the legend tells the marks apart."""
    size, rows = len(forest.legend), len(forest.panels)
    people = {mark.label for panel in forest.panels for mark in panel.marks if mark.kind == "people"}
    models = iter(_MODEL_LOOKS)
    looks = [(_COLOURS["people"], "o") if name in people else next(models) for name in forest.legend]
    height = _MARGINS + _LINE * (size + min(rows * max(2, 0.7 + size / 2), _MOST_LINES))
    figure = Figure((_NARROW, height), layout="constrained")
    axes = figure.subplots()
    for row, panel in enumerate(forest.panels):
        if row % 2:
            axes.axhspan(row - 0.5, row + 0.5, color="#f3f4f6", linewidth=0, zorder=0)
        if panel.reference is not None:
            axes.vlines(panel.reference, row - 0.4, row + 0.4, "#6b7280", "dashed", linewidth=0.8)
        for mark in panel.marks:
            place = forest.legend.index(mark.label)
            y, (colour, shape) = row - 0.5 + (place + 1) / (size + 1), looks[place]
            if mark.low is not None and mark.high is not None:
                axes.plot([mark.low, mark.high], [y, y], color=colour, linewidth=1.1)
            axes.plot(mark.value, y, shape, color=colour, markersize=3)
    axes.set_yticks(range(rows), [_fitted(panel.title, 16, 2) for panel in forest.panels])
    axes.set_ylim(rows - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    _scale(axes, "x", forest.axis)
    keys = [
        Line2D([], [], color=colour, marker=shape, markersize=3, linewidth=1.1) for colour, shape in looks
    ]
    names = [_fitted(name, 38, 1) for name in forest.legend]
    across = size if sum(len(name) + 5 for name in names) <= 48 else 1
    spacing = {"handlelength": 1.2, "handletextpad": 0.4, "columnspacing": 1, "labelspacing": 0.2}
    figure.legend(keys, names, loc="outside upper center", ncols=across, frameon=False, **spacing)
    return figure


def _rows(panels: Sequence[Panel]) -> int:
    return sum(len(panel.marks) + bool(panel.title) for panel in panels)


def _halves(panels: Sequence[Panel]) -> list[Sequence[Panel]]:
    if len(panels) == 1:
        marks, half = panels[0].marks, math.ceil(len(panels[0].marks) / 2)
        return [[replace(panels[0], marks=part)] for part in (marks[:half], marks[half:])]
    half = math.ceil(len(panels) / 2)
    return [panels[:half], panels[half:]]


def _fewer(ticks: Sequence[float]) -> Sequence[float]:
    return ticks[::2] if len(ticks) % 2 else ticks


def _fitted(label: str, letters: int, lines: int) -> str:
    text = one_line(label)
    wrapped = textwrap.wrap(text, letters)
    if len(wrapped) <= lines:
        return "\n".join(wrapped)
    # The end of a name often tells it from its neighbour.
    half = letters * lines // 2
    short = text if len(text) <= 2 * half else f"{text[:half]}…{text[1 - half :]}"
    return "\n".join(short[n : n + letters] for n in range(0, len(short), letters))


def _draw_rows(axes: Axes, panels: Sequence[Panel], *, with_counts: bool) -> tuple[list[str], list[int]]:
    """Gives each row's label, and which rows are the panels' titles."""
    labels: list[str] = []
    figures, titles = [], []
    for panel in panels:
        if panel.title:
            titles.append(len(labels))
            labels.append(panel.title)
            figures.append("")
        if panel.reference is not None:
            ends = len(labels) - 0.5, len(labels) + len(panel.marks) - 0.5
            axes.vlines(panel.reference, *ends, colors="#6b7280", linestyles="dashed", linewidth=0.8)
        for mark in panel.marks:
            row, colour = len(labels), _COLOURS[mark.kind]
            if mark.low is not None and mark.high is not None:
                axes.plot([mark.low, mark.high], [row, row], color=colour, linewidth=1.3)
            axes.plot(mark.value, row, _SHAPES[mark.kind], color=colour, markersize=3)
            labels.append(mark.label)
            figures.append(f"{mark.figure}, {mark.count}" if with_counts else mark.figure)
    beside = axes.secondary_yaxis("right")
    beside.set_yticks(range(len(labels)), figures, color="#4b5563")
    for side, spine in ((axes, "left"), (beside, "right")):
        side.tick_params(axis="y", length=0)
        side.spines[spine].set_visible(False)
    return labels, titles


def _plane(drawing: Scatter | Band) -> Figure:
    figure = Figure((_NARROW, 2.2), layout="constrained")
    axes, colour = figure.subplots(), _COLOURS["people"]
    if isinstance(drawing, Band):
        x, value, low, high = zip(*drawing.steps, strict=True)
        axes.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
        axes.plot(x, value, color=colour)
    else:
        faces = ["white" if dot.hollow else colour for dot in drawing.dots]
        x, y = zip(*((dot.x, dot.y) for dot in drawing.dots), strict=True)
        axes.scatter(x, y, s=16, facecolors=faces, edgecolors=colour, linewidths=0.8, alpha=0.75)
    _scale(axes, "x", drawing.x)
    _scale(axes, "y", drawing.y)
    return figure
