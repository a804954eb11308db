"""A library's loans, by branch and format."""

from .canvas import BLUE, GREEN, GREY, ORANGE, PALE, RULE, Canvas
from .question import EASY, HARD, MEDIUM, Question, ask, highest, only

SUBTYPE = "bar chart"
FORMATS = {"Print books": BLUE, "E-books": ORANGE, "Audiobooks": GREEN}
LOANS = {
    "Alder Quay": (8950, 4120, 2380),
    "Brackenfold": (6240, 5310, 1870),
    "Cinder Hill": (7480, 2960, 3420),
    "Dunmarrow": (4730, 5860, 2150),
    "Eastwick Vale": (9310, 3540, 1290),
    "Fallow Cross": (5620, 4480, 3960),
    "Gullhaven": (3890, 2710, 940),
}
MEMBERS = dict(zip(LOANS, (2140, 1985, 1730, 1610, 2305, 1420, 960), strict=True))


def draw(c: Canvas) -> None:
    c.heading(
        "Loans at Merrowdale's seven libraries", "Items lent from January to December, by branch and format"
    )
    for place, (name, color) in enumerate(FORMATS.items()):
        c.box(160 + 140 * place, 95, 14, 14, color, radius=3)
        c.text(181 + 140 * place, 102, name)
    left, scale = 160, 0.058
    for tick in range(0, 10001, 2000):
        c.line([(left + tick * scale, 126), (left + tick * scale, 700)], RULE)
        c.text(left + tick * scale, 714, f"{tick:,}", 12, GREY, "center")
    for row, (branch, counts) in enumerate(LOANS.items()):
        top = 134 + 81 * row
        c.text(left - 12, top + 25, branch, 14, align="right", bold=True)
        c.text(left - 12, top + 44, f"{MEMBERS[branch]:,} members", 11, GREY, "right")
        for place, (loans, color) in enumerate(zip(counts, FORMATS.values(), strict=True)):
            c.box(left, top + 22 * place, loans * scale, 20, color)
            c.text(left + loans * scale + 6, top + 22 * place + 10, f"{loans:,}", 12.5, halo="white")
    c.text(450, 736, "Number of loans", 13, GREY, "center")
    c.box(0, 756, 800, 44, PALE)
    c.text(
        32, 778, "Renewals are not counted. Gullhaven was closed for repairs in March and April.", 12, GREY
    )


def questions() -> list[Question]:
    return [
        ask(
            EASY,
            "How many audiobooks did the Cinder Hill branch lend?",
            f"{LOANS['Cinder Hill'][2]:,}",
            ["2,960", "3,420", "3,960", "7,480"],
        ),
        ask(
            EASY,
            "Which branch lent more e-books than print books?",
            only(branch for branch, (printed, electronic, _) in LOANS.items() if electronic > printed),
            ["Brackenfold", "Dunmarrow", "Fallow Cross", "Gullhaven"],
        ),
        ask(
            MEDIUM,
            "How many more print books than e-books did Alder Quay lend?",
            f"{LOANS['Alder Quay'][0] - LOANS['Alder Quay'][1]:,}",
            ["4,520", "4,830", "5,770", "6,570"],
        ),
        ask(
            HARD,
            "Counting all three formats, which branch made the most loans per member?",
            highest(LOANS, lambda branch: sum(LOANS[branch]) / MEMBERS[branch]),
            ["Alder Quay", "Cinder Hill", "Fallow Cross", "Gullhaven"],
        ),
    ]
