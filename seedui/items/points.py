"""Points and boxes on an image. They are stored in its pixels, from its top left corner."""

import re
from collections.abc import Iterable, Sequence

from seedui.errors import SeeduiError
from seedui.items.numerals import narrowed

Size = tuple[int, int]
"""Width and height."""

SCALES = ("pixels", "1", "1000")
"""What a model may count an image's right and bottom edges as."""
COORDINATE = r"-?(?:\d{1,6}(?:\.\d{1,20})?|\.\d{1,20})(?:e-\d{1,2})?"

_PLACES = 6


def coordinates_in(text: str) -> tuple[float, ...]:
    """Two for a point and four for a box. None where the text has anything but numbers and brackets."""
    parts = re.findall(r"[^\s,;()\[\]\"']+", narrowed(text))
    return tuple(map(float, parts)) if all(re.fullmatch(COORDINATE, part) for part in parts) else ()


def written(coordinates: Iterable[float]) -> str:
    """`412, 96`. Decimals are kept, since a fraction of a pixel can decide at a box's edge."""
    return ", ".join(f"{each + 0.0:.{_PLACES}f}".rstrip("0").rstrip(".") for each in coordinates)


def rescaled(coordinates: Iterable[float], grid: Size, size: Size) -> tuple[float, ...]:
    """From a grid that is laid over the image to the image's own pixels."""
    return tuple(each * size[at % 2] / grid[at % 2] for at, each in enumerate(coordinates))


def middle(box: Sequence[float]) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def grid_of(scale: str, size: Size) -> Size:
    """What the right and bottom edges of an image of this size count as."""
    return size if scale == "pixels" else (int(scale), int(scale))


def check_scale(scale: str) -> None:
    if scale and scale not in SCALES:
        raise SeeduiError(f"The scale of coordinates {scale} is not one of {', '.join(SCALES)}.")


def from_sizes(box: Iterable[float]) -> tuple[float, ...]:
    """A box's corners, from its left, top, width and height."""
    left, top, width, height = box
    return left, top, left + width, top + height
