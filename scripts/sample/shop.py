"""A garden shop's page of products."""

from typing import NamedTuple

from .canvas import GREEN, GREY, INK, ORANGE, PALE, RED, RULE, WHITE, Canvas
from .question import EASY, HARD, MEDIUM, Question, ask, highest

SUBTYPE = "online shop"


class Plant(NamedTuple):
    name: str
    pot: int
    price: float
    rating: float
    reviews: int
    stock: int
    color: str
    was: float = 0


PLANTS = (
    Plant("Lemon Thyme", 9, 4.25, 4.6, 212, 34, "#9dbb3f"),
    Plant("Purple Basil", 11, 5.75, 4.2, 87, 12, "#7b4a8c", 7.25),
    Plant("Trailing Rosemary", 14, 11.50, 4.8, 341, 6, "#4d8a72"),
    Plant("Apple Mint", 9, 3.95, 4.4, 158, 51, "#5fb562"),
    Plant("French Tarragon", 11, 8.40, 4.9, 64, 0, "#76a04c"),
    Plant("Bay Laurel", 19, 18.00, 4.7, 129, 3, "#2f6b3d", 24.00),
    Plant("Garlic Chives", 9, 6.10, 4.1, 45, 27, "#69a878"),
    Plant("Golden Sage", 14, 7.80, 4.5, 96, 18, "#b8ab3c", 12.00),
    Plant("Dwarf Lavender", 14, 13.25, 4.3, 403, 9, "#8c7cc4"),
)
BANDS = {"Under $5": (0, 5), "$5 - $9": (5, 10), "$10 - $14": (10, 15), "$15 - $19": (15, 20)}
TRAIL = "Home > Plants > Herbs"
FREE_FROM, DELIVERY = 35, 4.50
DARK = "#1f4d36"


def _card(c: Canvas, x: float, y: float, plant: Plant) -> None:
    c.box(x, y, 190, 194, WHITE, RULE, 8)
    c.box(x + 6, y + 6, 178, 78, "#f1f5ec", radius=6)
    for across, up in ((-17, 42), (17, 42), (-10, 29), (10, 29), (0, 21), (0, 41)):
        c.dot(x + 95 + across, y + up + 2, 10, plant.color, "#f1f5ec", 1)
    c.shape([(x + 77, y + 54), (x + 113, y + 54), (x + 108, y + 80), (x + 82, y + 80)], "#c4703f")
    c.text(x + 10, y + 99, plant.name, 13.5, bold=True)
    c.text(x + 10, y + 119, f"★ {plant.rating}", 12, ORANGE, bold=True)
    c.text(x + 56, y + 119, f"({plant.reviews})  ·  {plant.pot} cm pot", 11.5, GREY)
    c.text(x + 10, y + 144, f"${plant.price:.2f}", 16, RED if plant.was else INK, bold=True)
    if plant.was:
        c.text(x + 82, y + 145, f"was ${plant.was:.2f}", 11.5, GREY)
        c.button(x + 10, y + 22, 46, "SALE", RED)
    c.text(
        x + 10,
        y + 173,
        f"{plant.stock} in stock" if plant.stock else "Sold out",
        11.5,
        GREEN if plant.stock else RED,
    )
    c.button(x + 96, y + 173, 86, *(("Add to cart", DARK) if plant.stock else ("Notify me", GREY)))


def draw(c: Canvas) -> None:
    c.browser("fernandfurrow.example/plants/herbs")
    c.box(0, 36, 800, 52, DARK)
    c.text(20, 62, "Fern & Furrow", 20, WHITE, bold=True)
    for x, link in (
        (250, "Plants"),
        (325, "Seeds"),
        (400, "Tools"),
        (468, "Pots"),
        (530, "Growing guides"),
        (715, "Cart (0)"),
    ):
        c.text(x, 62, link, 13, WHITE)
    c.box(0, 88, 800, 26, "#fdf3d7")
    c.text(
        400,
        101,
        f"Delivery is ${DELIVERY:.2f}, or free on orders of ${FREE_FROM} or more",
        12,
        align="center",
    )
    c.text(20, 134, TRAIL, 12, GREY)
    c.text(188, 160, "Potted herbs", 19, bold=True)
    c.text(782, 161, f"{len(PLANTS)} results  ·  Sort by: Featured ▾", 12, GREY, "right")
    c.box(14, 182, 160, 602, PALE, radius=8)
    y = 204
    for title, options in (
        ("Price", BANDS),
        ("Pot size", [f"{size} cm" for size in sorted({plant.pot for plant in PLANTS})]),
        ("Light", ("Full sun", "Part shade", "Windowsill")),
        ("Good for", ("Cooking", "Tea", "Bees", "Scent")),
        ("Show only", ("In stock", "On sale")),
    ):
        c.text(26, y, title, bold=True)
        for option in options:
            y += 24
            c.box(27, y - 6, 12, 12, WHITE, GREY, 2)
            c.text(48, y, option, 12.5)
        y += 35
    for place, plant in enumerate(PLANTS):
        _card(c, 188 + 202 * (place % 3), 182 + 204 * (place // 3), plant)


def questions() -> list[Question]:
    price = {plant.name: plant.price for plant in PLANTS}
    basket = 2 * price["Trailing Rosemary"] + price["Golden Sage"]
    return [
        ask(
            EASY,
            "What does the breadcrumb trail on this page read?",
            TRAIL,
            ["Home > Plants > Herbs", "Home > Seeds > Herbs", "Home > Plants > Pots", "Home > Herbs > Sale"],
        ),
        ask(
            MEDIUM,
            "Which price filter would show the most of these products, at today's prices?",
            highest(
                BANDS, lambda band: sum(BANDS[band][0] <= each < BANDS[band][1] for each in price.values())
            ),
            BANDS,
        ),
        ask(
            MEDIUM,
            "Which is the highest-rated herb that is in stock?",
            highest((plant for plant in PLANTS if plant.stock), lambda plant: plant.rating).name,
            ["French Tarragon", "Trailing Rosemary", "Bay Laurel", "Dwarf Lavender"],
        ),
        ask(
            HARD,
            "What do two Trailing Rosemary plants and one Golden Sage cost in all, delivered?",
            f"${basket + DELIVERY * (basket < FREE_FROM):.2f}",
            ["$23.80", "$30.80", "$35.00", "$35.30"],
        ),
    ]
