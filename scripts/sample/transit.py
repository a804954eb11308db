"""A city's four metro lines."""

from itertools import pairwise

from .canvas import BLUE, GREEN, GREY, INK, ORANGE, PALE, RED, WHITE, Canvas
from .question import EASY, HARD, MEDIUM, Question, ask, only
from .routes import shortest

SUBTYPE = "transit map"
# Each station's place, and the side on which its name stands.
STATIONS = {
    "Westmoor": (70, 380, "s"), "Tanner Row": (165, 380, "n"), "Old Mint": (260, 380, "se"),
    "Grand Arcade": (400, 380, "ne"), "Corn Hall": (540, 380, "ne"), "Saltgate": (645, 380, "s"),
    "East Docks": (740, 380, "n"), "Northfield": (400, 115, "e"), "Observatory": (400, 175, "e"),
    "University": (400, 240, "ne"), "Lantern Street": (400, 310, "e"), "Riverside": (400, 450, "e"),
    "Foundry": (400, 560, "ne"), "Kiln Lane": (400, 620, "e"), "Airport": (400, 675, "e"),
    "Heron Park": (120, 150, "n"), "Abbey Fields": (190, 220, "w"), "Botanic Garden": (260, 290, "w"),
    "Ropewalk": (260, 460, "w"), "Stadium": (300, 560, "s"), "Glassworks": (510, 560, "s"),
    "Marsh End": (610, 560, "ne"), "Ferry Point": (710, 630, "s"), "Quarry Hill": (230, 150, "n"),
    "Hospital": (305, 240, "s"), "Clock Tower": (540, 240, "e"), "Playhouse": (540, 310, "e"),
    "Fish Market": (600, 450, "w"), "Lighthouse": (700, 450, "s"),
}  # fmt: skip
LINES = {
    "Red": ("Westmoor", "Tanner Row", "Old Mint", "Grand Arcade", "Corn Hall", "Saltgate", "East Docks"),
    "Blue": (
        *("Northfield", "Observatory", "University", "Lantern Street", "Grand Arcade"),
        *("Riverside", "Foundry", "Kiln Lane", "Airport"),
    ),
    "Green": (
        *("Heron Park", "Abbey Fields", "Botanic Garden", "Old Mint", "Ropewalk"),
        *("Stadium", "Foundry", "Glassworks", "Marsh End", "Ferry Point"),
    ),
    "Orange": (
        *("Quarry Hill", "Hospital", "University", "Clock Tower"),
        *("Playhouse", "Corn Hall", "Fish Market", "Lighthouse"),
    ),
}
COLORS = {"Red": RED, "Blue": BLUE, "Green": GREEN, "Orange": ORANGE}
MINUTES_APART = {"Red": 4, "Blue": 5, "Green": 8, "Orange": 12}
SIDES = {
    "n": (0, -19, "center"), "s": (0, 20, "center"), "e": (14, 0, "left"), "w": (-14, 0, "right"),
    "ne": (12, -17, "left"), "se": (12, 19, "left"),
}  # fmt: skip


def lines_at(station: str) -> list[str]:
    return [line for line, stops in LINES.items() if station in stops]


def draw(c: Canvas) -> None:
    c.heading("Port Averil Metro", "Network map. Trains run daily from 05:30 to 00:15.")
    c.line([(0, 610), (130, 610), (230, 510), (800, 510)], "#d6eaf8", 26)
    c.text(480, 510, "River Averil", 12.5, BLUE, style="italic")
    for line, stops in LINES.items():
        c.line([STATIONS[stop][:2] for stop in stops], COLORS[line], 7)
    for name, (x, y, side) in STATIONS.items():
        change = len(lines_at(name)) > 1
        c.dot(x, y, 9 if change else 5.5, WHITE, INK if change else COLORS[lines_at(name)[0]], 2.6)
        across, down, align = SIDES[side]
        c.text(x + across, y + down, name, 12.5, INK, align, bold=change)
    c.compass(750, 130)
    c.box(0, 712, 800, 88, PALE)
    for place, line in enumerate(LINES):
        x = 32 + 152 * place
        c.line([(x, 745), (x + 24, 745)], COLORS[line], 7)
        c.text(x + 36, 745, f"{line} line", bold=True)
        c.text(x - 3, 769, f"every {MINUTES_APART[line]} minutes", 12, GREY)
    c.dot(655, 745, 9, WHITE, INK, 2.6)
    c.text(673, 745, "Interchange", bold=True)


def questions() -> list[Question]:
    links = {pair: 1 for stops in LINES.values() for pair in pairwise(stops)}
    green = LINES["Green"]
    return [
        ask(
            EASY,
            "At which station can you change between the Blue line and the Green line?",
            only(set(LINES["Blue"]) & set(green)),
            ["Grand Arcade", "Foundry", "Old Mint", "University"],
        ),
        ask(
            MEDIUM,
            "How often do trains run on the line that serves Playhouse?",
            f"Every {MINUTES_APART[only(lines_at('Playhouse'))]} minutes",
            [f"Every {minutes} minutes" for minutes in MINUTES_APART.values()],
        ),
        ask(
            MEDIUM,
            "How many other stations lie between Abbey Fields and Glassworks on the Green line?",
            green.index("Glassworks") - green.index("Abbey Fields") - 1,
            [4, 5, 6, 7],
        ),
        ask(
            HARD,
            "What is the least number of stops from Hospital to Ropewalk, not counting Hospital itself?",
            shortest(links, "Hospital", "Ropewalk"),
            [4, 5, 6, 7],
        ),
    ]
