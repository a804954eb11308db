"""Rents in a county's districts, which are the cells of a bent grid."""

import math

from .canvas import BLUE, GREY, INK, WHITE, Canvas, Point
from .question import EASY, HARD, MEDIUM, Question, ask, highest

SUBTYPE = "choropleth map"
GRID = (
    (("Skerrow", 610), ("Northmere", 740), ("High Tarn", 685), ("Caldwick", 820)),
    (("Westray Fen", 705), ("Ashcombe", 1130), ("Kingsmoor", 1345), ("Elverton", 960)),
    (("Brinemouth", 890), ("Crownfield", 1520), ("Larkhill", 1210), ("Oxleaze", 775)),
    (("Selkie Head", 655), ("Tidewell", 1045), ("Redmarsh", 930), ("Yarrow", 580)),
)
RENT = {name: rent for row in GRID for name, rent in row}
CELL = {name: (row, column) for row, names in enumerate(GRID) for column, (name, _) in enumerate(names)}
# Each band's upper limit.
BANDS = (
    (700, "Under $700", "#fbf3d0"),
    (900, "$700 - $899", "#cfe6b8"),
    (1100, "$900 - $1,099", "#86c9b6"),
    (1300, "$1,100 - $1,299", "#2f86ad"),
    (math.inf, "$1,300 or more", "#21468b"),
)


def band(rent: int) -> tuple[float, str, str]:
    return next(each for each in BANDS if rent < each[0])


def _bend(column: float, row: float) -> Point:
    u, v = column / 2 - 1, row / 2 - 1
    x, y = u * math.sqrt(1 - 0.3 * v * v), v * math.sqrt(1 - 0.3 * u * u)
    return (
        395 + 330 * x + 15 * math.sin(5 * v + 2 * u) + 4 * math.sin(19 * v + 7 * u) + 2 * math.sin(47 * v),
        398 + 275 * y + 14 * math.sin(4.4 * u - v + 1) + 4 * math.sin(23 * u - 5 * v) + 2 * math.sin(53 * u),
    )


def _outline(left: int, top: int, size: int) -> list[Point]:
    steps = [step / 40 for step in range(40 * size)]
    return [
        *(_bend(left + step, top) for step in steps),
        *(_bend(left + size, top + step) for step in steps),
        *(_bend(left + size - step, top + size) for step in steps),
        *(_bend(left, top + size - step) for step in steps),
    ]


def draw(c: Canvas) -> None:
    c.box(0, 88, 800, 624, "#e4f0f8")
    c.heading(
        "What it costs to rent on Averil Island", "Median monthly rent of a two-bedroom home, by district"
    )
    c.shape(_outline(0, 0, 4), "none", "#c5deef", 16)
    for name, (row, column) in CELL.items():
        c.shape(_outline(column, row, 1), band(RENT[name])[2], "#44546a")
    for name, (row, column) in CELL.items():
        x, y = _bend(column + 0.5, row + 0.5)
        color = WHITE if RENT[name] >= 1100 else INK
        c.text(x, y - 10, name, 13.5, color, "center", bold=True)
        c.text(x, y + 11, f"${RENT[name]:,}", 14, color, "center")
    c.text(24, 112, "Skerrow Sound", 13, BLUE, style="italic")
    c.text(776, 692, "Bay of Yarrow", 13, BLUE, "right", style="italic")
    c.compass(760, 145)
    for place, (_, label, color) in enumerate(BANDS):
        c.box(32 + 147 * place, 730, 147, 18, color, GREY)
        c.text(105 + 147 * place, 765, label, 13, align="center")


def questions() -> list[Question]:
    inland = [name for name, cell in CELL.items() if set(cell) <= {1, 2}]
    north = [rent for _, rent in GRID[0]]
    return [
        ask(
            EASY,
            "In which band of the legend is Redmarsh?",
            band(RENT["Redmarsh"])[1],
            [label for _, label, _ in BANDS[:4]],
        ),
        ask(
            MEDIUM,
            "Which district on the coast has the highest median rent?",
            highest(RENT.keys() - inland, RENT.__getitem__),
            ["Elverton", "Crownfield", "Tidewell", "Brinemouth"],
        ),
        ask(
            MEDIUM,
            "How many districts have a median rent under $750?",
            sum(rent < 750 for rent in RENT.values()),
            [4, 5, 6, 7],
        ),
        ask(
            HARD,
            "How much more is a year's median rent in Kingsmoor than in the district just north of it?",
            f"${12 * (RENT['Kingsmoor'] - north[CELL['Kingsmoor'][1]]):,}",
            ["$660", "$1,620", "$7,260", "$7,920"],
        ),
    ]
