"""A museum's ground floor."""

from .canvas import GREY, INK, PALE, WHITE, Canvas
from .question import EASY, HARD, MEDIUM, Question, ask, highest
from .routes import shortest

SUBTYPE = "floor plan"
WINGS = {"Seafaring": "#d5e7f7", "Natural history": "#d9edd2", "Town life": "#fbe5c8", "Services": "#e8e4ef"}
# Each room's number, wing, and left, top, width and depth in metres.
ROOMS = {
    "Ship Models": (1, "Seafaring", 0, 0, 12, 9),
    "Charts and\nCompasses": (2, "Seafaring", 12, 0, 10, 9),
    "Fossils": (3, "Natural history", 22, 0, 7, 9),
    "Seabirds": (4, "Natural history", 29, 0, 7, 9),
    "Lifeboat Hall": (5, "Seafaring", 0, 9, 12, 10),
    "Great Court": (6, "Services", 12, 9, 12, 10),
    "Whale Gallery": (7, "Natural history", 24, 9, 12, 10),
    "Toys": (8, "Town life", 0, 19, 7, 8),
    "Printing\nPress": (9, "Town life", 7, 19, 7, 8),
    "Entrance\nHall": (10, "Services", 14, 19, 8, 8),
    "Shop": (11, "Services", 22, 19, 6, 8),
    "Café": (12, "Services", 28, 19, 8, 8),
}
DOORS = ((1, 2), (1, 5), (2, 6), (3, 4), (4, 7), (6, 7), (6, 10), (9, 10), (8, 9), (5, 8), (10, 11), (11, 12))
TALKS = (("10:30", "Reading old sea charts", 2, 25), ("12:00", "Giants of the deep", 7, 40),
         ("14:15", "Setting type by hand", 9, 45), ("15:30", "Rescue in a gale", 5, 30))  # fmt: skip
NAMES = {room[0]: name.replace("\n", " ") for name, room in ROOMS.items()}
PLACES = {room[0]: room[2:] for room in ROOMS.values()}
LEFT, TOP, SCALE = 58, 122, 19


def _door(c: Canvas, x: float, y: float, upright: bool) -> None:
    width, height = (7, 32) if upright else (32, 7)
    c.box(LEFT + x * SCALE - width / 2, TOP + y * SCALE - height / 2, width, height, WHITE)


def draw(c: Canvas) -> None:
    c.heading("Gullhaven Harbour Museum", "Ground floor. A gap in a wall is a door.")
    c.compass(765, 62)
    for place, (wing, color) in enumerate(WINGS.items()):
        c.box(LEFT + 160 * place, 91, 16, 16, color, GREY)
        c.text(LEFT + 24 + 160 * place, 99, wing, 12.5)
    for name, (number, wing, left, top, width, depth) in ROOMS.items():
        x, y, across, down = LEFT + left * SCALE, TOP + top * SCALE, width * SCALE, depth * SCALE
        c.shape([(x, y), (x + across, y), (x + across, y + down), (x, y + down)], WINGS[wing], INK, 4)
        c.dot(x + across / 2, y + down / 2 - 38, 12, INK)
        c.text(x + across / 2, y + down / 2 - 38, number, 12, WHITE, "center", bold=True)
        c.text(x + across / 2, y + down / 2, name, 14, align="center", bold=True)
        c.text(x + across / 2, y + down / 2 + 33, f"{width} m × {depth} m", 12, GREY, "center")
    for one, other in DOORS:
        (x1, y1, w1, d1), (x2, y2, w2, d2) = PLACES[one], PLACES[other]
        left, right, top, bottom = max(x1, x2), min(x1 + w1, x2 + w2), max(y1, y2), min(y1 + d1, y2 + d2)
        _door(c, (left + right) / 2, (top + bottom) / 2, upright=left == right)
    _door(c, 18, 27, upright=False)
    c.arrow((400, 664), (400, 630), INK)
    c.text(412, 655, "Way in from Quay Street", 12)
    c.box(LEFT, 676, 684, 110, PALE, radius=8)
    c.text(LEFT + 16, 731, "Free talks\ntoday", 14, bold=True)
    for row, (time, title, room, minutes) in enumerate(TALKS):
        for x, cell in ((200, time), (270, title), (520, f"Room {room}"), (625, f"{minutes} minutes")):
            c.text(x, 695 + 24 * row, cell)


def questions() -> list[Question]:
    area = {name: PLACES[number][2] * PLACES[number][3] for number, name in NAMES.items()}
    nature = [NAMES[room[0]] for room in ROOMS.values() if room[1] == "Natural history"]
    links = {(NAMES[one], NAMES[other]): 1 for one, other in DOORS}
    return [
        ask(
            EASY,
            "Which room is in the north-east corner of the museum?",
            highest(NAMES.values(), {NAMES[n]: x + w - y for n, (x, y, w, _) in PLACES.items()}.__getitem__),
            ["Ship Models", "Seabirds", "Café", "Toys"],
        ),
        ask(
            MEDIUM,
            "In which room is today's longest talk held?",
            NAMES[highest(TALKS, lambda talk: talk[3])[2]],
            [NAMES[room] for _, _, room, _ in TALKS],
        ),
        ask(
            HARD,
            "What is the total floor area of the natural history rooms?",
            f"{sum(area[name] for name in nature)} m²",
            ["183 m²", "246 m²", "318 m²", "366 m²"],
        ),
        ask(
            HARD,
            "What is the least number of doors that you pass through from the Café to the Fossils room?",
            shortest(links, "Café", "Fossils"),
            [3, 4, 5, 6],
        ),
    ]
