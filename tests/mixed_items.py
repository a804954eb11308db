"""One item of each kind that a page must show."""

import io
from dataclasses import dataclass

from PIL import Image, ImageDraw

from seedui.items import Item, Picture
from seedui.items.saving import item_files, write_zip
from tests.support import dataset_of


@dataclass(frozen=True)
class Polygon:
    sides: int
    size: tuple[int, int] = (640, 480)

    def read(self):
        image, buffer = Image.new("RGB", self.size, "white"), io.BytesIO()
        circle = (self.size[0] / 2, self.size[1] / 2, min(self.size) * 0.45)
        ImageDraw.Draw(image).regular_polygon(circle, self.sides, fill=f"hsl({self.sides * 47}, 60%, 55%)")
        image.save(buffer, "PNG")
        return Picture(buffer.getvalue(), "image/png")


def _item(name, question, sides, choices=(), key="A", answers=(), **fields):
    images, ids = [Polygon(each) for each in sides], [f"polygon-{each}" for each in sides]
    return Item(
        question_id=name,
        question=question,
        choices=choices,
        key=answers[0] if answers else key,
        subset="typed" if answers else "choice",
        subtype="",
        image_id=ids[0] if ids else "",
        image=images[0] if images else None,
        more_images=tuple(images[1:]),
        more_image_ids=tuple(ids[1:]),
        answers=answers,
        **fields,
    )


MIXED = dataset_of(
    _item("plain", "Which range costs more?", [3], ("$21.66 - $32.49", "$5-$10", "<b>neither</b>")),
    _item(
        "several",
        "Which has one side more than <image 1>?",
        [4, 5, 6, 7, 8],
        tuple(f"<image {n}>" for n in (2, 3, 4, 5)),
    ),
    _item(
        "no-image",
        "Which word fits?",
        [],
        ("pentagon", "hexagon"),
        "B",
        context="A bee's cell has six walls.",
    ),
    _item(
        "maths",
        r"Find $\angle A$ if $$\angle A = \pi - \frac{2\pi}{n}$$ and see $\href{/linked}{this}$ <img src=x>.",
        [9],
        (r"\frac{7\pi}{9}", r"\\( \\sqrt{2} \\)", r"$\notacommand$"),
    ),
    _item("number", "How long is the outline?", [10], answers=("1500",), scorer="number", context="Unit: mm"),
    _item(
        "chart",
        "How many sides has <image 2> more than <image 1>?",
        [11, 13],
        answers=("2",),
        scorer="relaxed",
    ),
    _item("name", "What is this shape called?", [12], answers=("dodecagon", "12-gon"), scorer="anls"),
)

PLANETS = ("Mars", "Venus", "Saturn", "Earth")
SELECT = _item("set", "Which have moons?", [3], PLANETS, answers=("A, C, D",), scorer="set")
ORDER = _item("sequence", "From the Sun?", [4], PLANETS, answers=("B, D, A, C",), scorer="sequence")
CLICK = _item("point", "The tip", [5], answers=("300, 20, 340, 60",), scorer="point", image_size=(640, 480))


def write_mixed(folder, *more):
    write_zip(folder / "mixed.zip", item_files([*MIXED, *more]))
    return folder / "mixed.zip"
