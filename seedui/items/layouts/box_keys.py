"""Keys that are boxes to click in (`point`), brought to left, top, right and bottom in the image's pixels."""

import re
from collections.abc import Sequence

from seedui.errors import SeeduiError
from seedui.items.layouts.columns import likely_names
from seedui.items.layouts.drafts import SAVED, Draft
from seedui.items.points import Size, coordinates_in, from_sizes, rescaled, written

_ASKS_CLICK = re.compile(r"(?:^|[.?!:]\s+|please )(?:click|tap|point (?:at|to))\b|点击", re.IGNORECASE)
_OVERHANG = 0.02
"""Boxes that were drawn by hand may pass the image's edge by this share of it."""


def is_box(draft: Draft) -> bool:
    """Whether a row with no scorer has one for its key. Four numbers alone may be four accepted answers."""
    is_typed_so = draft.answer_type == "point" and "point" not in draft.metadata["answer_type"].lower()
    if is_typed_so or likely_names("box", [draft.columns.key]):
        return True
    has_sign = draft.answer_type == "point" or _ASKS_CLICK.search(draft.question)
    return bool(has_sign) and len(coordinates_in(" ".join(draft.answers))) == 4


def as_one_box(answers: Sequence[str]) -> tuple[str]:
    if len(coordinates_in(text := ", ".join(answers))) != 4:
        raise SeeduiError(
            f'the answer "{text[:60]}" is not a box. Give its left, top, right and bottom, in pixels.'
        )
    return (text,)


def settle_boxes(drafts: Sequence[Draft], said: list[str]) -> None:
    """Call it once the images are found. The whole file decides how its boxes are written."""
    for draft in drafts:
        if draft.scorer == "point" and draft.is_sound:
            with draft.noting():
                if draft.choices or len(draft.images) != 1:
                    raise SeeduiError(
                        "a click needs one image and no choices. Correct the row, or use another scorer."
                    )
                draft.image_size = draft.images[0].size()
    found = [(each, coordinates_in(each.key), size) for each in drafts if (size := each.image_size)]
    if found and (layout := drafts[0].layout) is not SAVED:
        form, unit = "right and bottom", "pixels"
        if _are_shares([number for _, box, _ in found for number in box]):
            found = [(each, rescaled(box, (1, 1), size), size) for each, box, size in found]
            unit = "shares of the image"
        # One box that is inside out is a slip.
        if sum(not _fits(box, size) for _, box, size in found) > max(1, len(found) / 10):
            by_size = [(each, from_sizes(box), size) for each, box, size in found]
            if all(_fits(box, size) for _, box, size in by_size):
                found, form = by_size, "width and height"
        if not layout.name:
            said.append(f"Each box to click in is read as left, top, {form}, in {unit}.")
    for draft, box, size in found:
        with draft.noting():
            _check_fit(draft.key, box, size)
        draft.key = written(box)
        draft.answers = (draft.key,)


def box_key(text: str, size: Size) -> str:
    """One key by itself, as it is stored. Only a whole file can show that it gives widths and heights."""
    box = coordinates_in(as_one_box([text])[0])
    box = rescaled(box, (1, 1), size) if _are_shares(box) else box
    _check_fit(text, box, size)
    return written(box)


def _are_shares(numbers: Sequence[float]) -> bool:
    return max(numbers) <= 1 + _OVERHANG and not all(number.is_integer() for number in numbers)


def _check_fit(text: str, box: Sequence[float], size: Size) -> None:
    if not _fits(box, size):
        raise SeeduiError(
            f'the box "{text}" does not fit its image of {size[0]}×{size[1]}. '
            "Give its left, top, right and bottom, in pixels."
        )


def _fits(box: Sequence[float], size: Size) -> bool:
    return all(
        -_OVERHANG * side <= low < high <= (1 + _OVERHANG) * side and high > 0 and low < side
        for low, high, side in zip(box[:2], box[2:], size, strict=True)
    )
