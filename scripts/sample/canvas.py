"""An 800×800 sheet to draw on, in pixels from the top left. Later strokes cover earlier ones."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch, Patch, Polygon
from matplotlib.patheffects import withStroke
from PIL import Image

SIZE = 800
INK, GREY, RULE, PALE, WHITE = "#1d2733", "#5a6675", "#d3d9e0", "#f3f5f8", "#ffffff"
BLUE, ORANGE, GREEN, RED, PURPLE = "#2166b0", "#d9730d", "#1f8a5b", "#c8372d", "#7a4fb0"
SERIF = "STIXGeneral"

Point = tuple[float, float]


class Canvas:
    def __init__(self) -> None:
        # At 72 dots an inch a point is a pixel. It is drawn at twice that, then scaled down.
        self._figure = Figure(figsize=(SIZE / 72, SIZE / 72), dpi=144)
        self._agg = FigureCanvasAgg(self._figure)
        self._axes = self._figure.add_axes((0, 0, 1, 1), xlim=(0, SIZE), ylim=(SIZE, 0))
        self._axes.set_axis_off()
        self._depth = count()

    def text(
        self,
        x: float,
        y: float,
        text: object,
        size: float = 13,
        color: str = INK,
        align: str = "left",
        *,
        bold: bool = False,
        halo: str = "",
        **style: Any,
    ) -> None:
        """`y` is the middle of the text."""
        self._axes.text(
            x,
            y,
            str(text),
            size=size,
            color=color,
            ha=align,
            va="center" if "\n" in str(text) else "center_baseline",
            weight="bold" if bold else "normal",
            parse_math=False,
            path_effects=[withStroke(linewidth=3.5, foreground=halo)] if halo else [],
            zorder=next(self._depth),
            **{"family": "DejaVu Sans", "linespacing": 1.3, **style},
        )

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: str,
        edge: str = "none",
        radius: float = 0,
    ) -> None:
        corners = f"round,pad=0,rounding_size={radius}" if radius else "square,pad=0"
        self._add(FancyBboxPatch((x, y), width, height, corners, fc=fill, ec=edge, lw=1.1))

    def button(self, x: float, y: float, width: float, text: str, fill: str, color: str = WHITE) -> None:
        self.box(x, y - 12, width, 24, fill, radius=6)
        self.text(x + width / 2, y, text, 11, color, "center", bold=True)

    def dot(self, x: float, y: float, radius: float, fill: str, edge: str = "none", width: float = 2) -> None:
        self._add(Circle((x, y), radius, fc=fill, ec=edge, lw=width))

    def shape(self, points: Sequence[Point], fill: str, edge: str = "none", width: float = 1.2) -> None:
        self._add(Polygon(points, fc=fill, ec=edge, lw=width, joinstyle="round"))

    def line(
        self, points: Sequence[Point], color: str = RULE, width: float = 1, dashed: bool = False
    ) -> None:
        xs, ys = zip(*points, strict=True)
        style = {"ls": (0, (3, 2))} if dashed else {"solid_capstyle": "round"}
        self._axes.plot(xs, ys, color=color, lw=width, zorder=next(self._depth), **style)

    def rule(self, left: float, right: float, y: float, color: str = RULE) -> None:
        self.line([(left, y), (right, y)], color)

    def arrow(self, start: Point, end: Point, color: str = GREY) -> None:
        style = {"arrowstyle": "-|>", "mutation_scale": 15, "shrinkA": 0, "shrinkB": 0}
        self._add(FancyArrowPatch(start, end, color=color, lw=1.5, **style))

    def heading(self, title: str, subtitle: str) -> None:
        self.text(32, 36, title, 23, bold=True)
        self.text(32, 65, subtitle, 13.5, GREY)

    def compass(self, x: float, y: float) -> None:
        self.shape([(x, y - 18), (x + 9, y + 12), (x, y + 5), (x - 9, y + 12)], INK)
        self.text(x, y - 30, "N", 14, align="center", bold=True)

    def browser(self, address: str) -> None:
        """A browser's bar, 36 pixels high."""
        self.box(0, 0, SIZE, 36, "#e2e6eb")
        for place, color in enumerate(("#ee6a5f", "#f5bd4f", "#61c454")):
            self.dot(18 + 18 * place, 18, 5.5, color)
        self.box(84, 6, 696, 24, WHITE, radius=12)
        self.text(100, 18, address, 11.5, GREY)

    def save(self, path: Path) -> None:
        self._agg.draw()
        image = Image.frombuffer("RGBA", self._agg.get_width_height(), self._agg.buffer_rgba()).convert("RGB")
        image = image.resize((SIZE, SIZE), Image.Resampling.LANCZOS)
        image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(path, optimize=True)

    def _add(self, patch: Patch) -> None:
        patch.set_zorder(next(self._depth))
        self._axes.add_artist(patch)
