"""Villages, and the length of each road between them."""

import math

from .canvas import BLUE, GREEN, GREY, INK, RED, WHITE, Canvas, Point
from .question import EASY, HARD, MEDIUM, Question, ask, highest, only
from .routes import shortest

SUBTYPE = "road map"
# Each village's place, its height in metres, and how far its name stands across and down from it.
VILLAGES = {
    "Thornby": (105, 175, 310, 0, -36), "Upper Wend": (335, 160, 455, 0, -36),
    "Crag End": (610, 185, 620, 0, -36), "Millbeck": (190, 345, 240, -58, 0),
    "Merrowdale": (410, 335, 185, 72, -4), "Stennet": (700, 370, 390, 48, -22),
    "Fernlow": (95, 540, 130, -8, 22), "Otterford": (315, 505, 95, 56, -4),
    "Hazel Cross": (545, 505, 160, 72, 4), "Saltby": (260, 660, 20, -52, 4),
    "Gullhaven": (490, 665, 5, -10, 22), "Wrack Bay": (700, 635, 15, 10, 22),
}  # fmt: skip
MAIN = {
    ("Thornby", "Millbeck"): 14, ("Millbeck", "Merrowdale"): 16, ("Merrowdale", "Hazel Cross"): 17,
    ("Hazel Cross", "Gullhaven"): 12, ("Upper Wend", "Merrowdale"): 15,
}  # fmt: skip
MINOR = {
    ("Thornby", "Upper Wend"): 19, ("Upper Wend", "Crag End"): 24, ("Crag End", "Stennet"): 18,
    ("Stennet", "Hazel Cross"): 21, ("Millbeck", "Fernlow"): 20, ("Fernlow", "Otterford"): 17,
    ("Merrowdale", "Otterford"): 13, ("Otterford", "Saltby"): 11, ("Saltby", "Gullhaven"): 22,
    ("Gullhaven", "Wrack Bay"): 16, ("Crag End", "Merrowdale"): 26,
}  # fmt: skip
ROADS = MAIN | MINOR
PEAKS = {"Raven Pike": (730, 250, 884), "Grey Knott": (255, 245, 712), "Cold Law": (720, 520, 547)}
LAND = "#f4f1e4"


def _patch(x: float, y: float, width: float, height: float) -> list[Point]:
    turns = [step * math.tau / 90 for step in range(90)]
    reach = [1 + 0.12 * math.sin(3 * turn + x) + 0.07 * math.sin(7 * turn) for turn in turns]
    return [
        (x + width * r * math.cos(t), y + height * r * math.sin(t)) for t, r in zip(turns, reach, strict=True)
    ]


def _road(c: Canvas, points: list[Point], main: bool) -> None:
    c.line(points, RED if main else "#8d8672", 6.5 if main else 5)
    c.line(points, "#f6b26b" if main else WHITE, 3.5 if main else 2.8)


def draw(c: Canvas) -> None:
    c.heading("Touring the Wend Valley", "Road distances in kilometres. Heights in metres above the sea.")
    c.box(0, 88, 800, 660, LAND)
    c.shape([*((x, 718 + 7 * math.sin(x / 45)) for x in range(0, 801, 8)), (800, 748), (0, 748)], "#cfe5f5")
    for name, area, fill, color in (
        ("Hagg Wood", (215, 440, 52, 32), "#d3e6c3", GREEN),
        ("Lake Ombrey", (590, 345, 56, 36), "#cfe5f5", BLUE),
        ("Otter Moss", (415, 580, 58, 36), "#d3e6c3", GREEN),
    ):
        c.shape(_patch(*area), fill)
        c.text(*area[:2], name, 12, color, "center", style="italic")
    for ends, length in ROADS.items():
        (x1, y1), (x2, y2) = (VILLAGES[end][:2] for end in ends)
        _road(c, [(x1, y1), (x2, y2)], ends in MAIN)
        c.box((x1 + x2) / 2 - 14, (y1 + y2) / 2 - 10, 28, 20, WHITE, GREY, 5)
        c.text((x1 + x2) / 2, (y1 + y2) / 2, length, 12.5, align="center", bold=True)
    for name, (x, y, height, across, down) in VILLAGES.items():
        c.dot(x, y, 7, INK, WHITE)
        c.text(x + across, y + down, name, 13.5, align="center", bold=True, halo=LAND)
        c.text(x + across, y + down + 16, f"{height} m", 11.5, GREY, "center", halo=LAND)
    for name, (x, y, height) in PEAKS.items():
        c.shape([(x, y - 26), (x + 10, y - 10), (x - 10, y - 10)], "#7b5b3a")
        c.text(x, y + 8, f"{name}\n{height} m", 11.5, "#7b5b3a", "center")
    c.compass(760, 140)
    for x, label in ((40, "Main road"), (210, "Minor road")):
        _road(c, [(x, 774), (x + 40, 774)], label == "Main road")
        c.text(x + 52, 774, label)
    c.dot(400, 774, 7, INK, WHITE)
    c.text(414, 774, "Village")
    c.shape([(510, 765), (520, 781), (500, 781)], "#7b5b3a")
    c.text(528, 774, "Summit")


def questions() -> list[Question]:
    beside = [only(set(ends) - {"Otterford"}) for ends in ROADS if "Otterford" in ends]
    return [
        ask(
            EASY,
            "How high is Grey Knott?",
            f"{PEAKS['Grey Knott'][2]} m",
            ["547 m", "620 m", "712 m", "884 m"],
        ),
        ask(
            MEDIUM,
            "Of the villages that one road joins directly to Otterford, which is the highest?",
            highest(beside, lambda name: VILLAGES[name][2]),
            ["Fernlow", "Merrowdale", "Millbeck", "Hazel Cross"],
        ),
        ask(
            MEDIUM,
            "How far is it from Thornby to Gullhaven on main roads only?",
            f"{shortest(MAIN, 'Thornby', 'Gullhaven')} km",
            ["47 km", "59 km", "63 km", "75 km"],
        ),
        ask(
            HARD,
            "How long is the shortest route by road from Fernlow to Stennet?",
            f"{shortest(ROADS, 'Fernlow', 'Stennet')} km",
            ["62 km", "68 km", "74 km", "83 km"],
        ),
    ]
