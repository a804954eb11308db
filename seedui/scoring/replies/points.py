"""Reads the point that a reply commits to, in the reply's own scale. A box stands for its middle."""

import re

from seedui.items.points import COORDINATE, coordinates_in, middle
from seedui.scoring.replies.announcements import announcements, body, sentences

_N = rf"({COORDINATE})"
_PAIR = rf"{_N} ?, ?{_N}"
_POINT = re.compile(
    rf"[(\[] ?{_PAIR}(?: ?, ?|\) ?, ?\(|\] ?, ?\[){_PAIR} ?[)\]]"
    rf"|\bx1?[\"']? ?[=:] ?[\"']?{_N}(?: ?px)?[\"',; ]{{1,5}}(?:and )?y1?[\"']? ?[=:] ?[\"']?{_N}(?![\d%])"
    rf"|[(\[] ?{_PAIR} ?[)\]]|<point>{_N},? ?{_N}</point>",
    re.IGNORECASE,
)


def read_point(reply: str, *, cut_off: bool) -> tuple[float, ...]:
    """None where it offers two."""
    text = body(reply)
    passages = [each.text for each in announcements(text, cut_off=cut_off)[:1]]
    if not cut_off:
        # JSON may have a line for each number.
        passages += reversed(sentences(re.sub(r"(?<=[\[{,])\n|\n(?=[\]}])", " ", text)))
    for passage in passages:
        alone = coordinates_in(passage.strip("*$`. "))
        marked = (tuple(map(float, filter(None, each.groups()))) for each in _POINT.finditer(passage))
        if found := {alone} if len(alone) in (2, 4) else set(marked):
            # "The button at [10, 20, 30, 40], so click (20, 30)" offers one point.
            points = {each for each in found if len(each) == 2} or {middle(each) for each in found}
            return points.pop() if len(points) == 1 else ()
    return ()
