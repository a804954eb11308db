"""A ferry company's search results."""

from typing import NamedTuple

from .canvas import BLUE, GREEN, GREY, INK, ORANGE, PALE, RED, RULE, WHITE, Canvas
from .question import EASY, HARD, MEDIUM, Question, ask, lowest, only

SUBTYPE = "travel booking"


class Sailing(NamedTuple):
    leaves: str
    arrives: str
    vessel: str
    via: str
    cars: bool
    seats: int
    fare: int


SAILINGS = (
    Sailing("06:40", "09:05", "Morning Tern", "Tidewell", True, 84, 22),
    Sailing("08:15", "09:35", "Swift Petrel", "", False, 6, 41),
    Sailing("10:30", "12:25", "Island Star", "", True, 0, 29),
    Sailing("12:50", "14:05", "Silver Gannet", "", False, 23, 46),
    Sailing("14:20", "16:10", "Island Star", "", True, 57, 32),
    Sailing("17:45", "20:20", "Morning Tern", "Tidewell", True, 112, 19),
    Sailing("20:10", "21:40", "Swift Petrel", "", False, 38, 35),
)
DAYS = {
    "Mon 9 Jun": 24,
    "Tue 10 Jun": 21,
    "Wed 11 Jun": min(s.fare for s in SAILINGS),
    "Thu 12 Jun": 17,
    "Fri 13 Jun": 28,
}
CAR, BICYCLE, NAVY = 48, 5, "#12355b"


def _minutes(time: str) -> int:
    return 60 * int(time[:2]) + int(time[3:])


def draw(c: Canvas) -> None:
    c.box(0, 0, 800, 800, PALE)
    c.browser("soundferries.example/book?from=gullhaven&to=port-averil")
    c.box(0, 36, 800, 104, NAVY)
    c.text(20, 62, "Sound Ferries", 20, WHITE, bold=True)
    c.text(780, 62, "Timetables     Ports     Service updates     My booking", 12.5, WHITE, "right")
    for place, (label, value) in enumerate(
        (("From", "Gullhaven"), ("To", "Port Averil"), ("Date", "Wed 11 Jun"), ("Ticket", "One way"))
    ):
        c.box(20 + 165 * place, 86, 157, 42, WHITE, radius=6)
        c.text(30 + 165 * place, 98, label, 10, GREY)
        c.text(30 + 165 * place, 115, value, 13, bold=True)
    c.button(684, 107, 96, "Search", ORANGE)
    for place, (day, fare) in enumerate(DAYS.items()):
        chosen = place == 2
        c.box(20 + 153 * place, 152, 148, 48, BLUE if chosen else WHITE, RULE, 6)
        c.text(94 + 153 * place, 167, day, 12.5, WHITE if chosen else INK, "center", bold=True)
        c.text(94 + 153 * place, 186, f"from ${fare}", 12, WHITE if chosen else GREY, "center")
    for x, title in ((34, "Departs"), (216, "Arrives"), (310, "Vessel"), (490, "Seats"), (596, "Adult fare")):
        c.text(x, 220, title, 11.5, GREY)
    for row, sailing in enumerate(SAILINGS):
        y = 265 + 68 * row
        c.box(20, y - 31, 760, 62, WHITE, RULE, 8)
        c.text(34, y, sailing.leaves, 18, bold=True)
        c.arrow((104, y + 7), (204, y + 7))
        c.text(152, y - 8, f"via {sailing.via}" if sailing.via else "Direct", 11.5, GREY, "center")
        c.text(216, y, sailing.arrives, 18, bold=True)
        c.text(310, y - 10, sailing.vessel, 13.5, bold=True)
        c.text(310, y + 11, "Cars and passengers" if sailing.cars else "Foot passengers only", 11.5, GREY)
        c.text(
            490,
            y,
            f"{sailing.seats} left" if sailing.seats else "Full",
            13,
            GREEN if sailing.seats > 9 else RED,
        )
        c.text(596, y, f"${sailing.fare}", 18, bold=True)
        c.button(684, y, 84, *(("Select", BLUE) if sailing.seats else ("Waitlist", GREY)))
    c.text(20, 726, "Good to know", 13, bold=True)
    notes = (
        f"Children under 16 pay half the adult fare. A car costs ${CAR} extra and a bicycle ${BICYCLE}.\n"
        "Check-in closes 20 minutes before departure on foot, and 45 minutes before with a car."
    )
    c.text(20, 760, notes, 12.5, GREY)


def questions() -> list[Question]:
    chosen = only(sailing for sailing in SAILINGS if sailing.leaves == "14:20")
    with_car = [sailing for sailing in SAILINGS if sailing.cars and sailing.seats and not sailing.via]
    return [
        ask(
            EASY,
            "Which of the days shown has the lowest starting fare?",
            lowest(DAYS, DAYS.__getitem__),
            list(DAYS)[:4],
        ),
        ask(
            MEDIUM,
            "When does the first direct sailing that takes cars and still has seats depart?",
            lowest(with_car, lambda sailing: _minutes(sailing.leaves)).leaves,
            ["06:40", "08:15", "10:30", "14:20"],
        ),
        ask(
            HARD,
            "When does the sailing with the shortest crossing time depart?",
            lowest(SAILINGS, lambda sailing: _minutes(sailing.arrives) - _minutes(sailing.leaves)).leaves,
            ["08:15", "12:50", "14:20", "20:10"],
        ),
        ask(
            HARD,
            "What do two adults, one child aged 10 and a car pay in all on the 14:20 sailing?",
            f"${2 * chosen.fare + chosen.fare // 2 + CAR}",
            ["$80", "$112", "$128", "$144"],
        ),
    ]
