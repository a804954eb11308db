"""A starred item as a figure for one column of a paper. Import this only when needed, as `figures`."""

import io
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.image import BboxImage
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox, BboxTransformTo, Transform, TransformedBbox
from PIL import Image

from seedui import wording
from seedui.analysis.examples import Example, ExampleReply
from seedui.items import Picture
from seedui.items.item import IMAGE_MARK
from seedui.items.points import Size, coordinates_in, rescaled
from seedui.markup import TextRun, reply_runs, text_runs
from seedui.report.document import one_line
from seedui.report.formats import latex
from seedui.report.formats.figures import drawing_into

# In points. The narrowest column of the usual two-column papers has 219.
_WIDTH, _TYPE, _LINE, _GAP = 216, 7, 9, 4
_IMAGES_HEIGHT, _VOTES_WIDTH, _COUNT_WIDTH = 170, 62, 22
_QUESTION_LINES, _OPTIONS_LINES, _REPLIES_LINES = 7, 12, 16
_INK, _GREY, _RULE, _PEOPLE, _RIGHT, _WRONG = "#111827", "#4b5563", "#d5dbe5", "#0b63c5", "#166534", "#b3261e"
_DPI = 400
_NUMBERS = "①②③④"
_CUT = TextRun(" […] ")


def write_examples(examples: Iterable[Example], folder: Path, cited_as: Path | None = None) -> list[Path]:
    """A PDF, a PNG and a LaTeX figure block for each. The block finds the PDF in `cited_as`, or `folder`."""
    written = []
    with drawing_into(folder):
        for example in examples:
            pdf, png, tex = (folder / f"{example.name}.{ending}" for ending in ("pdf", "png", "tex"))
            block = latex.figure_block((cited_as or folder) / pdf.name, caption(example))
            tex.write_text(block, encoding="utf-8")
            figure = _draw(example)
            figure.savefig(pdf, dpi=_DPI, metadata={"CreationDate": None})
            figure.savefig(png, dpi=_DPI)
            written += [pdf, png, tex]
    return written


def caption(example: Example) -> str:
    shown = ["the corrected key" if example.is_corrected else "the key"]
    if example.voters:
        shown.append(f"the answers of {wording.annotators(example.voters, example.simulated)}")
    if example.replies:
        number = len(example.replies)
        shown.append("a model's reply" if number == 1 else f"the replies of {number} models")
    return f"An example ({example.question_id}), with {wording.listed(shown)}."


class _Word(NamedTuple):
    text: str
    style: str
    width: float
    height: float = 0
    depth: float = 0


def _font(style: str) -> FontProperties:
    return FontProperties(size=_TYPE, weight="bold" if style == "bold" else "normal")


@lru_cache(maxsize=4096)
def _measured(text: str, style: str) -> _Word:
    size = text_to_path.get_text_width_height_descent(text, _font(style), ismath=style == "maths")
    return _Word(text, style, *size) if style == "maths" else _Word(text, style, size[0])


def _words(run: TextRun, room: float) -> list[_Word]:
    """Maths that Matplotlib can't set, or that is wider than a line, shows as its TeX."""
    if run.style == "maths":
        tex = re.sub(r"\\(boxed|displaystyle)\b", "", re.sub(r"(?<!\\)%", r"\\%", run.text))
        try:
            if (word := _measured(f"${tex}$", "maths")).width <= room:
                return [word]
        except (ValueError, RecursionError):
            pass
        return [word for each in _split([TextRun(run.text)]) for word in _words(each, room)]
    if (word := _measured(run.text, run.style)).width <= room / 2:
        return [word]
    return [_measured(char, run.style) for char in run.text]


def _split(runs: Iterable[TextRun]) -> list[TextRun]:
    """Into words, single spaces and formulas."""
    found: list[TextRun] = []
    for run in runs:
        text = one_line(run.text)
        for part in [text] if run.style == "maths" else re.findall(r"\s+|\S{1,40}", text):
            if not part.isspace():
                found.append(TextRun(part, run.style))
            elif found and found[-1].text != " ":
                found.append(TextRun(" ", found[-1].style if found[-1].style != "maths" else "plain"))
    return found


def _filled(runs: Iterable[TextRun], room: float, most: int) -> tuple[list[list[_Word]], bool]:
    """Up to `most` lines, and whether all fitted."""
    lines: list[list[_Word]] = [[]]
    for word in (word for run in runs for word in _words(run, room)):
        if word.text != " " and lines[-1] and sum(each.width for each in (*lines[-1], word)) > room:
            if len(lines) == most:
                return lines, False
            lines.append([])
        lines[-1].append(word)
    return lines, True


def _lines(runs: Iterable[TextRun], room: float, most: int) -> list[list[_Word]]:
    """A text that is too long loses its middle, since a reply's answer and an item's question come last."""
    words = _split(runs)
    lines, fits = _filled(words, room, most)
    kept = min(len(words) // 2, sum(map(len, lines)) // 2)
    while not fits:
        ends = [*words[:kept], _CUT, *words[len(words) - kept :]]
        lines, fits = _filled(_split(ends), room, most)
        fits, kept = fits or not kept, max(0, kept - 1 - kept // 16)
    return lines


class _Canvas:
    """Drawn from the top down, in points. The figure gets its height at the end."""

    def __init__(self) -> None:
        self.figure, self.y = Figure(), 1.0
        self._origin = Affine2D()
        self._on_image: list[Transform] = []
        self._points = Affine2D().scale(1 / 72, -1 / 72) + self._origin + self.figure.dpi_scale_trans

    def finished(self) -> Figure:
        self.figure.set_size_inches(_WIDTH / 72, (self.y + 1) / 72)
        self._origin.translate(0, (self.y + 1) / 72)
        return self.figure

    def text(self, x: float, text: str, colour: str, style: str = "plain", align: str = "left") -> None:
        """On the line that starts at `y`."""
        look = {"color": colour, "fontproperties": _font(style), "parse_math": style == "maths", "ha": align}
        self.figure.text(x, self.y + _TYPE, text, look, transform=self._points)

    def paragraph(
        self, runs: Iterable[TextRun], most: int, colour: str = _INK, left: float = 0, right: float = _WIDTH
    ) -> None:
        for line in _lines(runs, right - left - 2, most):
            self.y += max([0, *(word.height - word.depth - _TYPE for word in line)])
            x = left
            for style, same in groupby(line, lambda word: word.style):
                words = list(same)
                for part in ([word] for word in words) if style == "maths" else [words]:
                    self.text(x, "".join(word.text for word in part), colour, style)
                    x += sum(word.width for word in part)
            self.y += max([_LINE, *(_TYPE + word.depth + 1 for word in line)])

    def box(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        self.figure.add_artist(Rectangle((x, y), width, height, color=colour, lw=0, transform=self._points))

    def rule(self) -> None:
        self.box(0, self.y + _GAP - 1, _WIDTH, 0.5, _RULE)
        self.y += 2 * _GAP - 1

    def images(self, pictures: Sequence[Picture | None]) -> None:
        """Whole and in proportion, in a grid where there are several."""
        across = 1 if len(pictures) == 1 else 2 if len(pictures) <= 4 else 3
        rows = [pictures[n : n + across] for n in range(0, len(pictures), across)]
        room = (_WIDTH - _GAP * (across - 1)) / across
        for r, row in enumerate(rows):
            tallest = 0.0
            if across > 1:
                for n in range(len(row)):
                    self.text(
                        n * (room + _GAP) + room / 2, f"Image {r * across + n + 1}", _GREY, align="center"
                    )
                self.y += _LINE + 1
            for n, picture in enumerate(row):
                tallest = max(
                    tallest, self._image(picture, n * (room + _GAP), room, _IMAGES_HEIGHT / len(rows))
                )
            self.y += tallest + _GAP

    def _image(self, picture: Picture | None, left: float, room: float, headroom: float) -> float:
        if not picture:
            self.text(left + room / 2, "[unreadable image]", _WRONG, align="center")
            return _LINE
        image = Image.open(io.BytesIO(picture.data)).convert("RGB")
        scale = min(room / image.width, headroom / image.height)
        width, height = scale * image.width, scale * image.height
        place = Bbox.from_bounds(left + (room - width) / 2, self.y, width, height)
        drawn = BboxImage(TransformedBbox(place, self._points), resample=True)
        drawn.set_data(np.asarray(image))
        self.figure.add_artist(drawn)
        self._on_image.append(BboxTransformTo(place) + self._points)
        return height

    def place(self, answer: str, size: Size, colour: str, label: str = "") -> None:
        """A box or a point on the first image."""
        at = np.clip(rescaled(coordinates_in(answer), size, (1, 1)), 0, 1).tolist()
        look: dict[str, Any] = {"transform": next(iter(self._on_image), None), "color": colour}
        if not (look["transform"] and at):
            return
        if len(at) == 4:
            self.figure.add_artist(
                Rectangle(at[:2], at[2] - at[0], at[3] - at[1], fill=False, lw=1.2, **look)
            )
        elif label:
            ground = {"boxstyle": "circle,pad=0", "color": "white"}
            self.figure.text(at[0], at[1], label, size=_LINE, ha="center", va="center", bbox=ground, **look)
        else:
            self.figure.add_artist(Line2D(at[:1], at[1:], marker="o", ms=3, mec="white", mew=0.4, **look))


def _item_text(text: str, style: str = "plain") -> list[TextRun]:
    runs = text_runs(IMAGE_MARK.sub(r"[Image \1]", text))
    return [TextRun(run.text, "bold") if style == "bold" and run.style == "plain" else run for run in runs]


def _draw(example: Example) -> Figure:
    page = _Canvas()
    page.images(example.images)
    if size := example.image_size:
        for answers, colour in ((example.accepted, _RIGHT), (example.clicks, _PEOPLE)):
            for answer in answers:
                page.place(answer, size, colour)
        for number, reply in zip(_NUMBERS, example.replies, strict=False):
            page.place(reply.answer or "", size, _INK, number)
    if example.context:
        page.paragraph(_item_text(example.context), _QUESTION_LINES // 2, _GREY)
    page.paragraph(_item_text(example.question, "bold"), _QUESTION_LINES)
    page.y += _GAP
    _options(page, example)
    for number, reply in zip(_NUMBERS, example.replies, strict=False):
        name = f"{number} {reply.model}" if example.image_size else reply.model
        _reply(page, name, reply, min(_QUESTION_LINES + 1, _REPLIES_LINES // len(example.replies)))
    return page.finished()


def _options(page: _Canvas, example: Example) -> None:
    bars = _WIDTH - _VOTES_WIDTH if example.voters else _WIDTH
    if not any(option.letter for option in example.options):
        key = "the green box" if example.image_size else " or ".join(example.accepted)
        page.paragraph([TextRun("Key: ", "bold"), *_item_text(key)], 2, _RIGHT)
    if example.voters:
        people = wording.people(example.simulated).capitalize()
        page.text(_WIDTH - 1, f"{people} (n = {example.voters:,})", _GREY, align="right")
        page.y += _LINE + 1
    for option in example.options:
        colour, style = (_RIGHT, "bold") if option.is_right else (_INK, "plain")
        page.text(0, "✓" if option.is_right else "", colour)
        if example.voters:
            page.box(bars, page.y + 2, _VOTES_WIDTH - _COUNT_WIDTH, 5, _RULE)
            page.box(
                bars, page.y + 2, (_VOTES_WIDTH - _COUNT_WIDTH) * option.votes / example.voters, 5, _PEOPLE
            )
            page.text(_WIDTH - 1, f"{option.votes:,}", _INK, align="right")
        text = f"{option.letter}) {option.text}" if option.letter else option.text
        most = max(1, _OPTIONS_LINES // len(example.options))
        page.paragraph(_item_text(text, style), most, colour, left=9, right=bars)
        page.y += 1


def _reply(page: _Canvas, name: str, reply: ExampleReply, most: int) -> None:
    verdicts = {None: ("not graded", _GREY), 1.0: ("✓ right", _RIGHT), 0.0: ("✗ wrong", _WRONG)}
    verdict, colour = verdicts.get(reply.score) or (f"✗ {reply.score:.2f} of a point", _WRONG)
    verdict = one_line(f"{verdict}: {reply.tag}" if reply.tag else verdict)
    page.rule()
    page.text(_WIDTH - 1, verdict, colour, align="right")
    heading = [TextRun(f"{name}: ", "bold"), *text_runs(reply.answer or "no answer")]
    page.paragraph(heading, 3, right=_WIDTH - _GAP - _measured(verdict, "plain").width)
    if reply.text.strip() not in ("", reply.answer):
        page.y += 1
        page.paragraph(reply_runs(reply.text), most, _GREY)
