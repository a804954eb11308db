"""Three reservoirs through a year."""

from calendar import month_abbr, month_name

from .canvas import BLUE, GREEN, GREY, ORANGE, PALE, RED, WHITE, Canvas
from .question import EASY, HARD, MEDIUM, Question, ask, highest, lowest

SUBTYPE = "line chart"
LEVELS = {
    "Harrow Tarn": (88, 92, 95, 91, 84, 76, 67, 61, 64, 73, 81, 86),
    "Lake Ombrey": (71, 76, 82, 79, 72, 63, 48, 37, 33, 42, 58, 69),
    "Stennet Water": (54, 59, 66, 62, 51, 38, 29, 24, 45, 57, 70, 77),
}
CAPACITY = {"Harrow Tarn": 12, "Lake Ombrey": 40, "Stennet Water": 25}
RESERVOIR_NOTES = {
    "Harrow Tarn": (1931, "Upper Wend"),
    "Lake Ombrey": (1968, "Merrowdale"),
    "Stennet Water": (1954, "Gullhaven"),
}
DROUGHT = 40


def draw(c: Canvas) -> None:
    c.heading(
        "Water stored in the Wend Valley reservoirs", "Percent of capacity on the last day of each month"
    )

    def at(month: float, level: float) -> tuple[float, float]:
        return 100 + 59 * month, 590 - 4.9 * level

    c.box(70, at(0, DROUGHT)[1], 705, 4.9 * DROUGHT, "#fdf1ef")
    for tick in range(0, 101, 20):
        c.rule(70, 775, at(0, tick)[1])
        c.text(62, at(0, tick)[1], f"{tick}%", 12, GREY, "right")
    c.line([(70, at(0, DROUGHT)[1]), (775, at(0, DROUGHT)[1])], RED, 1.5, dashed=True)
    c.text(80, at(0, DROUGHT)[1] + 15, f"Drought warning below {DROUGHT}%", 12.5, RED)
    for month in range(12):
        c.text(at(month, 0)[0], 607, month_abbr[month + 1], 13, GREY, "center")
    c.box(32, 636, 743, 30, PALE)
    for x, title in ((44, "Reservoir"), (260, "Capacity (million m³)"), (480, "Opened"), (610, "Supplies")):
        c.text(x, 651, title, bold=True)
    for row, ((name, levels), color) in enumerate(zip(LEVELS.items(), (BLUE, ORANGE, GREEN), strict=True)):
        c.line([at(*point) for point in enumerate(levels)], color, 2.6)
        for point in enumerate(levels):
            c.dot(*at(*point), 4, WHITE, color)
            c.text(at(*point)[0], at(*point)[1] - 14, point[1], 12, color, "center", bold=True, halo=WHITE)
        y = 684 + 34 * row
        c.line([(46, y), (74, y)], color, 3.5)
        for x, cell in zip((84, 260, 480, 610), (name, CAPACITY[name], *RESERVOIR_NOTES[name]), strict=True):
            c.text(x, y, cell, 13.5)
        c.rule(32, 775, y + 17)


def questions() -> list[Question]:
    ombrey, stennet = LEVELS["Lake Ombrey"], LEVELS["Stennet Water"]
    steepest = highest(range(1, 12), lambda month: ombrey[month - 1] - ombrey[month])
    return [
        ask(
            EASY,
            "In which month was Harrow Tarn at its lowest level?",
            month_name[1 + lowest(range(12), LEVELS["Harrow Tarn"].__getitem__)],
            ["July", "August", "September", "October"],
        ),
        ask(
            MEDIUM,
            "At the end of how many months was Stennet Water below the drought warning line?",
            sum(level < DROUGHT for level in stennet),
            [2, 3, 4, 5],
        ),
        ask(
            MEDIUM,
            "Between which two months did the level of Lake Ombrey fall the most?",
            f"{month_name[steepest]} and {month_name[steepest + 1]}",
            ["April and May", "May and June", "June and July", "July and August"],
        ),
        ask(
            HARD,
            "How much water did Stennet Water hold at the end of August?",
            f"{CAPACITY['Stennet Water'] * stennet[7] / 100:.1f} million m³",
            [f"{volume} million m³" for volume in ("6.0", "9.6", "14.8", "24.0")],
        ),
    ]
