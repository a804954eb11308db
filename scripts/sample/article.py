"""An encyclopedia's page on a lighthouse."""

import textwrap
from itertools import pairwise

from .canvas import BLUE, GREY, INK, PALE, RED, RULE, SERIF, WHITE, Canvas
from .question import EASY, HARD, MEDIUM, Question, ask, highest

SUBTYPE = "encyclopedia"
BEGUN, LIT, AUTOMATED, STEPS, HEIGHT, RANGE = 1868, 1874, 1987, 163, 41, 22
# The year from which each lamp burned, its source, and its range in nautical miles.
LAMPS = (
    (LIT, "Colza oil", 12),
    (1896, "Paraffin", 15),
    (1931, "Acetylene", 17),
    (1958, "Electric arc", 26),
    (2009, "LED", RANGE),
)
EDITED = "14-Mar-24"
INTRODUCTION = (
    "Selkie Head Lighthouse is an active lighthouse at the south-western tip of Averil Island. It marks the "
    "Grinders, a reef that lies 3 km offshore, and guides ships into Brinemouth. It is the second tallest "
    "of the island's five lights, after Skerrow Rock."
)
HISTORY = (
    f"After eleven ships were lost in the winter of 1865, the Harbour Board voted to build a tower. Work "
    f"began in {BEGUN}, with granite brought by barge from Caldwick, and was halted twice by storms. A fog "
    f"bell was added in 1902 and replaced by a horn in 1926. The last keepers left in {AUTOMATED}, and their "
    f"cottages opened as a museum six years later. Visitors may climb the {STEPS} steps to the gallery from "
    f"April to September."
)
FACTS = {
    "Location": "Averil Island",
    "Material": "Granite",
    "Height": f"{HEIGHT} m (135 ft)",
    "Focal height": "68 m (223 ft)",
    "First lit": LIT,
    "Automated": AUTOMATED,
    "Range": f"{RANGE} nmi",
    "Signal": "3 flashes / 20 s",
    "Fog signal": "1 blast / 45 s",
    "Operator": "Harbour Board",
    "Heritage": "Listed in 1971",
}


def _paragraph(c: Canvas, y: float, text: str) -> None:
    for row, line in enumerate(textwrap.wrap(text, 71)):
        c.text(24, y + 20 * row, line, 13)


def _section(c: Canvas, y: float, title: str) -> None:
    c.text(24, y, title, 22, family=SERIF)
    c.rule(24, 520, y + 15)


def draw(c: Canvas) -> None:
    c.browser("openalmanac.example/wiki/Selkie_Head_Lighthouse")
    c.text(24, 62, "The Open Almanac", 22, family=SERIF, bold=True)
    c.box(250, 49, 320, 26, WHITE, RULE, 4)
    c.text(262, 62, "Search 48,210 articles", 12, GREY)
    c.text(776, 62, "Random page    Log in", 12, BLUE, "right")
    c.text(24, 110, "Selkie Head Lighthouse", 31, family=SERIF)
    c.text(776, 114, "Read    Edit    View history    7 languages", 12, BLUE, "right")
    c.rule(24, 776, 132, GREY)
    _paragraph(c, 156, INTRODUCTION)
    _section(c, 258, "History")
    _paragraph(c, 292, HISTORY)
    _section(c, 436, "Lamps")
    c.box(24, 464, 496, 28, "#e7ebf0")
    for row, cells in enumerate([("In use from", "Light source", "Range (nmi)"), *LAMPS]):
        for x, cell in zip((36, 190, 380), cells, strict=True):
            c.text(x, 478 + 28 * row, cell, bold=not row)
        c.rule(24, 520, 492 + 28 * row)
    _section(c, 666, "See also")
    for row, link in enumerate(
        ("Skerrow Rock Lighthouse", "Shipwrecks on the Grinders", "Gullhaven Harbour Museum")
    ):
        c.text(30, 698 + 20 * row, f"•  {link}", 13, BLUE)
    c.box(540, 148, 236, 596, PALE, RULE)
    c.text(658, 168, "Selkie Head Lighthouse", 14, align="center", bold=True)
    c.box(552, 188, 212, 200, "#cfe5f5")
    c.box(552, 350, 212, 38, "#5b93bd")
    c.shape([(570, 388), (605, 342), (700, 336), (750, 388)], "#6f7a66")
    c.shape([(658, 226), (764, 204), (764, 246)], "#fff6c9")
    c.shape([(638, 342), (646, 238), (670, 238), (678, 342)], WHITE, GREY)
    c.shape([(641, 302), (643, 276), (673, 276), (675, 302)], RED)
    c.box(648, 218, 20, 20, "#ffd95a", INK)
    c.shape([(644, 218), (658, 203), (672, 218)], RED)
    c.text(658, 402, "The tower from the south", 11, GREY, "center")
    for row, (name, value) in enumerate(FACTS.items()):
        c.text(552, 434 + 29 * row, name, 12, bold=True)
        c.text(652, 434 + 29 * row, value, 12)
    c.rule(24, 776, 760)
    c.text(
        24,
        779,
        f"Last edited {EDITED}.  Categories: Lighthouses | Granite buildings | Averil Island",
        11.5,
        GREY,
    )


def questions() -> list[Question]:
    served = {fuel: after[0] - year for (year, fuel, _), after in pairwise(LAMPS)}
    return [
        ask(
            EASY,
            "On what date was this page last edited?",
            EDITED,
            ["14-Mar-24", "24-Mar-14", "14-May-24", "04-Mar-21"],
        ),
        ask(EASY, "How many steps lead up to the gallery?", STEPS, [135, 163, 186, 223]),
        ask(
            MEDIUM,
            "How many years passed between the start of building work and the first lighting?",
            LIT - BEGUN,
            [3, 6, 9, 11],
        ),
        ask(
            HARD,
            "Which light source was in use for the second longest time before it was replaced?",
            highest(served.keys() - {highest(served, served.__getitem__)}, served.__getitem__),
            served,
        ),
    ]
