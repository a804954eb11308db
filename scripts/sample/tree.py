"""A town's budget, from the total down to each service."""

from .canvas import BLUE, GREEN, GREY, INK, ORANGE, PALE, PURPLE, RED, WHITE, Canvas
from .question import EASY, HARD, MEDIUM, Question, ask, highest, lowest, only

SUBTYPE = "tree diagram"
# Thousands of dollars, and the percent change on last year.
BUDGET = {
    "Transport": {
        "Road repairs": (1840, 6),
        "Bus subsidy": (960, -4),
        "Street lighting": (410, -12),
        "Cycle lanes": (290, 35),
    },
    "Environment": {"Waste collection": (1320, 3), "Flood defences": (780, 22), "Tree planting": (150, -8)},
    "Culture": {
        "Libraries": (620, -2),
        "Harbour museum": (340, 9),
        "Summer festival": (180, -25),
        "Town archive": (110, 1),
    },
    "Community": {
        "Youth centres": (540, 14),
        "Meals at home": (470, 5),
        "Swimming pool": (690, -15),
        "Allotments": (50, 2),
    },
}
SERVICES = {name: figures for services in BUDGET.values() for name, figures in services.items()}
TOTALS = {name: sum(cost for cost, _ in services.values()) for name, services in BUDGET.items()}


def draw(c: Canvas) -> None:
    c.heading(
        "Where Gullhaven's budget goes", "Planned spending in thousands of dollars, by department and service"
    )
    c.text(668, 98, "Amount", 11.5, GREY, "right")
    c.text(762, 98, "On last year", 11.5, GREY, "right")
    top = 130.0
    for (department, services), color in zip(BUDGET.items(), (BLUE, GREEN, PURPLE, ORANGE), strict=True):
        middle = top + 20.5 * (len(services) - 1)
        c.line([(160, 440), (190, 440), (190, middle), (220, middle)], GREY, 1.5)
        for name, (cost, change) in services.items():
            c.line([(380, middle), (410, middle), (410, top), (440, top)], color, 1.5)
            c.box(440, top - 16, 332, 32, PALE, color, 6)
            c.text(452, top, name, 13.5)
            c.text(668, top, f"{cost:,}", 13.5, align="right", bold=True)
            c.text(762, top, f"{change:+}%", 13, GREEN if change > 0 else RED, "right")
            top += 41
        c.box(220, middle - 29, 160, 58, color, radius=8)
        c.text(300, middle - 10, department, 15, WHITE, "center", bold=True)
        c.text(300, middle + 12, f"{TOTALS[department]:,}", 14, WHITE, "center")
        top += 16
    c.box(28, 402, 132, 76, INK, radius=8)
    c.text(94, 428, "Town budget", 14.5, WHITE, "center", bold=True)
    c.text(94, 453, f"{sum(TOTALS.values()):,}", 16, WHITE, "center")


def questions() -> list[Question]:
    cut = [cost for cost, change in SERVICES.values() if change < 0]
    return [
        ask(
            EASY,
            "Which department pays for street lighting?",
            only(name for name, services in BUDGET.items() if "Street lighting" in services),
            BUDGET,
        ),
        ask(
            EASY,
            "What is the change on last year for the service with the deepest percentage cut?",
            f"{lowest(SERVICES.values(), lambda figures: figures[1])[1]}%",
            ["-12%", "-15%", "-25%", "-35%"],
        ),
        ask(MEDIUM, "How many services get less money than last year?", len(cut), [4, 5, 6, 7]),
        ask(
            HARD,
            "In which department does the largest service take the greatest share of the department's money?",
            highest(BUDGET, lambda name: max(cost for cost, _ in BUDGET[name].values()) / TOTALS[name]),
            BUDGET,
        ),
    ]
