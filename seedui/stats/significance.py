"""P-values."""

from collections.abc import Sequence


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's adjustment: the k-th smallest of m is multiplied by m − k + 1, and the order is kept.

    None is a test that could not be made. It stays None and is not counted in m.
    """
    ranked = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, place) in enumerate(ranked):
        adjusted[place] = highest = max(highest, min(1.0, p * (len(ranked) - rank)))
    return adjusted


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided test on the items that just one side got right. Assumes independent items."""
    from scipy.special import bdtr

    if only_first == only_second:
        return 1.0
    return min(1.0, 2 * float(bdtr(min(only_first, only_second), only_first + only_second, 0.5)))
