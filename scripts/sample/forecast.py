"""A weather site's week."""

from typing import NamedTuple

from .canvas import BLUE, GREY, INK, ORANGE, PALE, RULE, WHITE, Canvas
from .question import EASY, HARD, MEDIUM, Question, ask, highest, only

SUBTYPE = "weather site"


class Day(NamedTuple):
    name: str
    sky: str
    high: int
    low: int
    rain: int
    wind: int
    direction: str


WEEK = (
    Day("Monday", "Sunny spells", 9, 2, 10, 14, "SW"),
    Day("Tuesday", "Light rain", 8, 4, 70, 26, "W"),
    Day("Wednesday", "Heavy rain", 7, 3, 95, 58, "NW"),
    Day("Thursday", "Cloudy", 4, -2, 25, 31, "N"),
    Day("Friday", "Sunny", 5, -4, 5, 22, "NE"),
    Day("Saturday", "Sunny spells", 7, -1, 15, 12, "E"),
    Day("Sunday", "Light rain", 11, 5, 60, 18, "S"),
)
HOURS = {"09:00": 4, "11:00": 6, "13:00": 9, "15:00": 8, "17:00": 6, "19:00": 4, "21:00": 3}
NOW = {
    "Feels like": "1°C",
    "Humidity": "82%",
    "Pressure": "1014 hPa",
    "Visibility": "18 km",
    "Sunrise": "07:48",
    "Sunset": "16:32",
}
TIDES = (("Low", "03:12", 0.8), ("High", "09:26", 4.6), ("Low", "15:41", 0.6), ("High", "21:53", 4.9))
NEARBY = {"Gullhaven": 6, "Merrowdale": 3, "Crag End": -1, "Tidewell": 5, "Caldwick": 2}


def _icon(c: Canvas, x: float, y: float, sky: str) -> None:
    if "Sunny" in sky:
        c.dot(x + 4 * ("spells" in sky), y - 2, 10, "#f7b928")
    if sky != "Sunny":
        for across, down, radius in ((-9, 3, 6), (-1, -1, 8), (8, 3, 6), (0, 4, 5)):
            c.dot(x + across, y + down, radius, "#a9b6c5")
    if "rain" in sky:
        for across in (-7, 0, 7) if "Heavy" in sky else (0,):
            c.line([(x + across, y + 12), (x + across - 2, y + 17)], BLUE, 1.8)


def draw(c: Canvas) -> None:
    c.browser("skyglass.example/forecast/port-averil")
    c.text(20, 62, "Skyglass", 21, BLUE, bold=True)
    c.text(780, 62, "Forecast     Radar     Warnings     Marine     °C | °F", 12.5, INK, "right")
    c.box(20, 86, 760, 140, "#1f5c9e", radius=10)
    c.text(40, 112, "Port Averil", 20, WHITE, bold=True)
    c.text(40, 136, "Monday, updated at 09:00", 12, WHITE)
    c.text(40, 182, f"{HOURS['09:00']}°C", 46, WHITE, bold=True)
    _icon(c, 180, 182, WEEK[0].sky)
    c.text(206, 184, WEEK[0].sky, 14, WHITE)
    for place, (name, value) in enumerate(NOW.items()):
        x, y = 400 + 128 * (place % 3), 116 + 58 * (place // 3)
        c.text(x, y, name, 11.5, "#cfe1f5")
        c.text(x, y + 20, value, 16, WHITE, bold=True)
    c.box(20, 236, 760, 32, "#fdf0cf", "#d9a521", 6)
    c.text(34, 252, "⚠  Yellow warning for wind: Wednesday 06:00 to 21:00. Ferries may be cancelled.", 12.5)
    c.text(20, 292, "Today", 15, bold=True)
    points = [(66 + 111 * place, 372 - 6 * degrees) for place, degrees in enumerate(HOURS.values())]
    c.line(points, ORANGE, 2.4)
    for (x, y), (hour, degrees) in zip(points, HOURS.items(), strict=True):
        c.dot(x, y, 4, WHITE, ORANGE)
        c.text(x, y - 15, f"{degrees}°", 13, align="center", bold=True)
        c.text(x, 376, hour, 12, GREY, "center")
    c.text(20, 416, "Seven days", 15, bold=True)
    for x, title in ((322, "High"), (372, "Low"), (430, "Rain"), (550, "Wind (km/h)")):
        c.text(x, 418, title, 11.5, GREY, "right")
    for row, day in enumerate(WEEK):
        y = 460 + 50 * row
        c.rule(20, 556, y - 25)
        c.text(20, y, day.name, 13.5, bold=True)
        _icon(c, 142, y - 2, day.sky)
        c.text(172, y, day.sky, 12.5)
        c.text(322, y, f"{day.high}°", 14, align="right", bold=True)
        c.text(372, y, f"{day.low}°", 14, GREY, "right")
        c.text(430, y, f"{day.rain}%", 13, BLUE, "right")
        c.text(550, y, f"{day.wind} {day.direction}", 13, align="right")
    tides = [(f"{kind}  {time}", f"{height} m") for kind, time, height in TIDES]
    nearby = [(place, f"{degrees}°") for place, degrees in NEARBY.items()]
    for top, title, rows in ((404, "Tides today", tides), (584, "Nearby now", nearby)):
        c.box(580, top, 200, 48 + 30 * len(rows), PALE, RULE, 8)
        c.text(594, top + 22, title, 14, bold=True)
        for row, (left, right) in enumerate(rows):
            c.text(594, top + 55 + 30 * row, left)
            c.text(766, top + 55 + 30 * row, right, align="right", bold=True)


def questions() -> list[Question]:
    calm = [day.name for day in WEEK if day.rain < 20 and day.wind < 20 and day.low < 0]
    return [
        ask(
            EASY,
            "What is the air pressure in Port Averil now?",
            NOW["Pressure"],
            [f"{p} hPa" for p in (1004, 1014, 1018, 1041)],
        ),
        ask(
            MEDIUM,
            "At what time is today's highest tide?",
            highest(TIDES, lambda tide: tide[2])[1],
            [time for _, time, _ in TIDES],
        ),
        ask(
            HARD,
            "Which day has the widest gap between its high and low temperatures?",
            highest(WEEK, lambda day: day.high - day.low).name,
            ["Monday", "Friday", "Saturday", "Sunday"],
        ),
        ask(
            MEDIUM,
            "Which day has a low below 0°, a chance of rain under 20% and wind under 20 km/h?",
            only(calm),
            ["Monday", "Thursday", "Friday", "Saturday"],
        ),
    ]
