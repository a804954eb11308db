"""What a mathematical expression comes to. SymPy works that out in a process of its own.

There it can be stopped, which a thread can't, and its seconds of loading hold up nothing else. The process
starts at the first expression that is not a plain number, and each text is worked out once.
"""

import atexit
import os
import re
import threading
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from functools import cache, lru_cache, partial
from importlib import import_module
from types import ModuleType

from seedui.errors import SeeduiError
from seedui.items.numerals import narrowed, to_number
from seedui.worker import Worker

MOST_SECONDS = 5.0
"""For one expression. Real ones take hundredths of a second."""
_DIGITS = Context(prec=30)
_LONGEST = 300

_BRACKETED = r"\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)"
_UNIT = (
    r"(?:(?:square|cubic|sq\.?) ?)?(?:[ckm]m|kg|ft|feet|inch(?:es)?|units?|degrees?|radians?|miles?|yards?"
    r"|(?:centi|kilo|milli)?met(?:er|re)s?|seconds?|minutes?|hours?)"
)
_AS_TEX = (
    (r"\$|\\[()\[\]]|\^ ?\{?\\circ\}?|°|\\(?:text|mathrm)(?=\{)", ""),
    (rf"(?<![A-Za-z\\])(?:\\[,; ]|[ ~{{]){{0,4}}{_UNIT}\}}?(?:\^\{{?[23]\}}?|[²³])?\}}?\.?$", ""),
    (r"(?<![\d.])(\d+) (\d+)/(\d+)", r"(\1+\\frac{\2}{\3})"),
    (r"(?<![A-Za-z\\])(sqrt|pi|(?:arc)?(?:sin|cos|tan)|log|ln|exp)(?![A-Za-z])", r"\\\1"),
    ("√", r"\\sqrt"),
    ("π", r"\\pi "),
    ("∞", r"\\infty "),
    ("[×·]", "*"),
    ("÷", "/"),
    ("²", "^2"),
    ("³", "^3"),
    (r"(\\sqrt|\^) ?(-?\d+(?:\.\d+)?)", r"\1{\2}"),
    # Twice, for one inside another.
    *[(rf"(\\sqrt|\^) ?{_BRACKETED}", r"\1{\2}")] * 2,
)


@dataclass(frozen=True)
class Value:
    form: str
    """The same for expressions that are equal."""
    number: Fraction | None = None
    """Where it is one real number."""

    @classmethod
    def of_number(cls, number: Fraction) -> "Value":
        return cls(str(_DIGITS.divide(number.numerator, number.denominator).normalize(_DIGITS)), number)


@lru_cache(maxsize=1 << 18)
def value_of(text: str) -> Value | None:
    """None where the text is no expression, or takes too long to work out."""
    if (number := to_number(text)) is not None:
        return Value.of_number(number)
    if not 0 < len(text) <= _LONGEST:
        return None
    text = narrowed(text)
    for pattern, tex in _AS_TEX:
        text = re.sub(pattern, tex, text)
    return _calculator(os.getpid()).value_of(text)


class _Calculator:
    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._worker = _new_worker()
        atexit.register(lambda: self._worker.close())

    def value_of(self, tex: str) -> Value | None:
        with self._turn:
            # Loading the library does not count against the time.
            self._worker.call(_work_out, "1")
            timer = threading.Timer(MOST_SECONDS, self._replace_worker)
            timer.start()
            try:
                return self._worker.call(_work_out, tex)
            except SeeduiError:
                return None  # The timer ended the process, or the expression used up its memory.
            finally:
                timer.cancel()
                timer.join()

    def _replace_worker(self) -> None:
        stuck, self._worker = self._worker, _new_worker()
        stuck.close()


@cache
def _calculator(process: int) -> _Calculator:
    """One for each process, as a forked one can't share its parent's."""
    return _Calculator()


def _new_worker() -> Worker[ModuleType]:
    return Worker(partial(import_module, "seedui.scoring.symbolic"), "works out expressions")


def _work_out(symbolic: ModuleType, tex: str) -> Value | None:
    return symbolic.value_of(tex)
