"""How a shop decides on a returned order."""

from collections.abc import Callable
from dataclasses import dataclass

from .canvas import BLUE, GREEN, GREY, INK, PALE, RED, WHITE, Canvas
from .question import EASY, HARD, MEDIUM, Question, ask, only

SUBTYPE = "flow chart"


@dataclass(frozen=True)
class Parcel:
    days: int
    price: int
    faulty: bool = False
    receipt: bool = True
    opened: bool = False


@dataclass(frozen=True)
class Decision:
    text: str
    test: Callable[[Parcel], bool]
    leaves_on: bool
    outcome: str
    desk: str
    working_days: int


WINDOW, SMALL, FEE = 30, 50, 15
DECISIONS = (
    Decision("Is the item\nfaulty?", lambda p: p.faulty, True, "Free replacement", "Workshop", 7),
    Decision(
        f"Bought within\n{WINDOW} days?",
        lambda p: p.days <= WINDOW,
        False,
        "Return declined",
        "Front desk",
        1,
    ),
    Decision("Is there a\nreceipt?", lambda p: p.receipt, False, "Store credit", "Accounts", 3),
    Decision("Has the box\nbeen opened?", lambda p: p.opened, False, "Full refund", "Dispatch", 2),
    Decision(
        f"Is the price\nover ${SMALL}?", lambda p: p.price > SMALL, False, "Exchange only", "Stockroom", 4
    ),
)
LAST = f"Refund less a {FEE}% fee"


def outcome(parcel: Parcel) -> str:
    return next((step.outcome for step in DECISIONS if step.test(parcel) == step.leaves_on), LAST)


def draw(c: Canvas) -> None:
    def end(x: float, y: float, title: str, desk: str, days: int) -> None:
        c.box(x, y - 32, 290, 64, "#e8f1fb", BLUE, 8)
        c.text(x + 16, y - 12, title, 15, bold=True)
        c.text(x + 16, y + 13, f"{desk}  ·  {days} working day{'s' * (days > 1)}", 12.5, GREY)

    c.heading(
        "Tolliver Outfitters: handling a return",
        "Follow the arrows. Each outcome names its desk and how long it takes.",
    )
    c.box(115, 90, 210, 34, INK, radius=17)
    c.text(220, 107, "Parcel is scanned in", 14, WHITE, "center", bold=True)
    c.arrow((220, 124), (220, 146))
    for row, step in enumerate(DECISIONS):
        y = 188 + 114 * row
        c.shape([(220, y - 42), (345, y), (220, y + 42), (95, y)], "#fff4d9", "#c9961a")
        c.text(220, y, step.text, 13, align="center")
        c.text(70, y, f"Step {row + 1}", 12, GREY, "right")
        c.arrow((345, y), (470, y))
        c.arrow((220, y + 42), (220, y + 72))
        for x, top, yes in ((395, y - 12, step.leaves_on), (230, y + 55, not step.leaves_on)):
            c.text(x, top, "Yes" if yes else "No", 13, GREEN if yes else RED, bold=True)
        end(470, y, step.outcome, step.desk, step.working_days)
    end(75, 748, LAST, "Supervisor", 5)
    c.box(470, 716, 290, 64, PALE, radius=8)
    c.text(
        486,
        748,
        "The fee is a share of the price paid.\nPostage is never refunded.\nForm R-12, fourth edition",
        11.5,
        GREY,
    )


def questions() -> list[Question]:
    tent = Parcel(days=9, price=120, opened=True)
    refunds = {LAST: tent.price * (100 - FEE) / 100, "Full refund": tent.price}
    return [
        ask(
            EASY,
            "Which desk deals with store credit?",
            only(step.desk for step in DECISIONS if step.outcome == "Store credit"),
            ["Accounts", "Dispatch", "Front desk", "Stockroom"],
        ),
        ask(
            MEDIUM,
            "A faulty lamp comes back 45 days after it was bought, with no receipt. What is the outcome?",
            outcome(Parcel(days=45, price=30, faulty=True, receipt=False)),
            ["Return declined", "Store credit", "Free replacement", "Full refund"],
        ),
        ask(
            MEDIUM,
            "A $50 stove that is not faulty comes back after 12 days, opened and with its receipt. "
            "What is the outcome?",
            outcome(Parcel(days=12, price=50, opened=True)),
            ["Full refund", "Exchange only", LAST, "Store credit"],
        ),
        ask(
            HARD,
            "A $120 tent that is not faulty comes back after 9 days, opened and with its receipt. "
            "How much is refunded?",
            f"${refunds[outcome(tent)]:.0f}",
            ["$18", "$102", "$105", "$120"],
        ),
    ]
