"""A TeX expression's `Value`, by SymPy. Only the process that `expressions.py` starts imports this.

Expressions count as equal where they agree to 30 digits, with three sets of values for their letters.
"""

import random
from fractions import Fraction

import sympy
from latex2sympy2_extended import NormalizationConfig, latex2sympy

from seedui.scoring.expressions import Value

_TIDYING = NormalizationConfig(malformed_operators=True, boxed="last")
_WORKING_DIGITS = 60
_SIGNS = (1, 1, -1)
"""Of the letters' values. The last tells x from |x|."""
_LARGEST = 10**1000


def value_of(tex: str) -> Value | None:
    try:
        return _value(latex2sympy(tex, normalization_config=_TIDYING))
    except Exception:
        # The parser raises a bare Exception for what is not TeX, and SymPy many kinds for what has no value.
        return None


def _value(parsed: sympy.Basic) -> Value:
    if isinstance(parsed, sympy.MatrixBase):
        return Value(f"matrix{parsed.shape}{[_value(each).form for each in parsed]}")
    if isinstance(parsed, sympy.Expr):
        return _evaluated(parsed)
    if isinstance(parsed, sympy.core.relational.Relational):
        parsed = parsed.reversed if parsed.rel_op in (">", ">=") else parsed
    parts = [_value(each).form for each in parsed.args]
    is_unordered = isinstance(parsed, sympy.FiniteSet | sympy.Union | sympy.And | sympy.Eq)
    return Value(f"{type(parsed).__name__}{sorted(parts) if is_unordered else parts}")


def _evaluated(expression: sympy.Expr) -> Value:
    if expression.is_infinite and expression.is_extended_real:
        return Value(str(expression.doit()))
    exact = {each: sympy.Rational(str(each)) for each in expression.atoms(sympy.Float)}
    with sympy.evaluate(False):
        expression = expression.xreplace(exact)
    samples: list[Fraction] = []
    for turn, sign in enumerate(_SIGNS):
        values = {
            letter: sympy.Rational(
                sign * random.Random(f"{letter}{turn}").randrange(10**8, 10**9), 300_000_007
            )
            for letter in expression.free_symbols
        }
        samples += map(_fraction, expression.evalf(_WORKING_DIGITS, subs=values, chop=True).as_real_imag())
    if samples == [samples[0], 0] * len(_SIGNS):
        return Value.of_number(samples[0])
    return Value(" ".join(Value.of_number(each).form for each in samples))


def _fraction(number: sympy.Expr) -> Fraction:
    if abs(number) > _LARGEST:
        raise OverflowError
    # Fewer digits than were worked with, so that sqrt(2)^2 is 2.
    return Fraction(str(sympy.Float(number, _WORKING_DIGITS - 15)))
