"""Whether reading a reply takes time in step with its length, on replies of a model that is stuck.

    python scripts/benchmarks/reading.py

Each reply repeats one piece, at two lengths. Times are CPU times, and the quickest of three counts.
Exits 1 where time grows clearly faster than length.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

from seedui.scoring.replies.choice import read_choice
from seedui.scoring.replies.numbers import read_number
from seedui.scoring.replies.typed import read_expression, read_passage, read_text

SHORT, LONG = 2_000, 16_000
NOISE_ALLOWANCE = 2.5
TOO_QUICK_TO_TELL = 0.02
"""In seconds."""
PIECES = (
    *"`*$\"'([{ \t\n1.-_a²",
    *("** ", "1 ", "1,", "1+", "1/", "A. ", "is ", "one ", "\\(", "\\frac{", "\\text{", "\\boxed{"),
    *("answer: ", "answer:\n", "**a** ", "**1** ", "a:\n", "So 1. "),
)
QUESTION = "Which bar is the highest?"
READERS: dict[str, Callable[[str], object]] = {
    "choice": partial(read_choice, choices=("Oslo", "Lima", "12", "4"), cut_off=False),
    "text": partial(read_text, question=QUESTION, cut_off=False),
    "number": partial(read_number, question=QUESTION, cut_off=False),
    "expression": partial(read_expression, question=QUESTION, cut_off=False),
    "passage": partial(read_passage, cut_off=False),
}


def seconds(read: Callable[[str], object], piece: str, length: int) -> float:
    def once(reply: str) -> float:
        started = time.process_time()
        read(reply)
        return time.process_time() - started

    run = piece * (length // len(piece))
    return sum(min(once(reply) for _ in range(3)) for reply in (f"{run}x", f"ANSWER: x{run}x"))


def main() -> int:
    failed = False
    for name, read in READERS.items():
        times = {piece: (seconds(read, piece, SHORT), seconds(read, piece, LONG)) for piece in PIECES}
        growth = {piece: long / short for piece, (short, long) in times.items() if long > TOO_QUICK_TO_TELL}
        steep = {
            piece: round(ratio) for piece, ratio in growth.items() if ratio > NOISE_ALLOWANCE * LONG / SHORT
        }
        most = max(growth.values(), default=0)
        print(
            f"{name}: {LONG // SHORT} times the length takes at most {most:.0f} times "
            f"as long, and {max(long for _, long in times.values()):.2f} s. {steep or ''}"
        )
        failed |= bool(steep)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
