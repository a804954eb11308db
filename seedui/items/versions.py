"""What tells one version of an item from another: its wording, and what identifies its images."""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from seedui.errors import SeeduiError
from seedui.items.images import StoredImage, digest_of
from seedui.items.item import LETTERS, LIST_SCORERS, YES_NO, ImageSource, Item
from seedui.items.lists import members

_WORDING = (
    "question_id",
    "question",
    "context",
    "key",
    "subset",
    "subtype",
    "image_id",
    "scorer",
    "precision",
    "tolerance",
)
_WIDGETS = {"set": "select-all", "sequence": "an order", "point": "a click"}
_FAMILY = 12
_SIDE = 16
_TOLERANCE = 8
"""Of 255, in the mean colour of one part of a picture. Saving a chart as JPEG moves that by up to 6."""


def wording_of(item: Item) -> dict[str, Any]:
    """As the record keeps it."""
    return {name: getattr(item, name) for name in _WORDING} | {
        "choices": list(item.choices),
        "answers": list(item.answers),
        **({"image_size": list(item.image_size)} if item.image_size else {}),
    }


def item_from(wording: Mapping[str, Any], fingerprint: str) -> Item:
    return Item(
        **{name: wording[name] for name in _WORDING},
        choices=tuple(wording["choices"]),
        answers=tuple(wording["answers"]),
        image=None,
        identity=fingerprint,
        image_size=tuple(wording["image_size"]) if "image_size" in wording else None,
    )


def unknown_wording(fingerprint: str, row: Mapping[str, Any], choices: int) -> Item:
    """A version of which only a response's row is left. With no `choices` it is typed."""
    question_id, key, subset, subtype, image_id = (
        row.get(name, "") for name in ("question_id", "key", "subset", "subtype", "image_id")
    )
    item = Item(question_id, "", (), key, subset, subtype, image_id, None, identity=fingerprint)
    if not choices:
        return replace(item, scorer="exact", answers=(key,))
    letters = tuple(LETTERS[:choices])
    return replace(item, choices=letters, key=key if key in letters else letters[0])


def answer_type(item: Item) -> str:
    return _WIDGETS.get(item.widget) or ("one choice" if item.choices else "typed")


def type_change(old: Item, new: Item) -> str:
    """Where the two are answered in different ways, `from one choice to select-all`."""
    was, now = answer_type(old), answer_type(new)
    return f"from {was} to {now}" if old.question and was != now else ""


def type_change_advice(old: Item, new: Item) -> str:
    """Why an item that nobody touched can be answered in another way, and how to undo that."""
    if old.is_single_choice and new.widget in LIST_SCORERS and len(members(new.key)) > 1:
        return (
            "Its key now names several choices. If any one of them is right, put the old key back, "
            "which brings the answers back, and accept them on the Audit tab."
        )
    cause, undo = "its key and its question decide", f"write {old.scorer} in its row's scorer column"
    if old.choices and new.choices and "set" in (old.scorer, new.scorer):
        cause = "other rows count too: it is select-all if a third of its subset's keys name several choices"
    elif YES_NO in (old.choices, new.choices):
        cause = "other rows count too: it gets Yes and No if all keys with no choices are yes or no"
    if old.choices and not new.choices:
        undo = f"give its row the choices {' | '.join(old.choices)}"
    elif new.choices and not old.choices:
        undo += " and leave its choices empty"
    return f"Where a row names no scorer, {cause}. To ask it as before and bring the answers back, {undo}."


def family(fingerprint: str) -> str:
    """The same for all versions with one wording."""
    return fingerprint[:_FAMILY]


def revised(item: Item, digests: Sequence[str]) -> str:
    """The fingerprint of an item whose images were replaced by those with these digests."""
    return family(item.wording) + digest_of(" ".join(digests).encode())[: len(item.wording) - _FAMILY]


def stamp_of(image: ImageSource) -> str:
    """Known without reading the image. While it stays the same, so does the image."""
    return image.stamp if isinstance(image, StoredImage) else ""


@dataclass(frozen=True)
class ImagePrint:
    """What the record keeps of an image. A release gives the digest alone."""

    digest: str
    stamp: str = ""
    form: str = ""
    size: str = ""
    pixels: str = ""
    """Their digest."""
    colours: str = ""
    """The mean colour in each part of a coarse grid, in base64."""

    @classmethod
    def of(cls, image: ImageSource) -> "ImagePrint":
        from PIL import Image

        data = image.read().data
        try:
            opened = Image.open(io.BytesIO(data))
            if opened.has_transparency_data:
                picture = Image.alpha_composite(
                    Image.new("RGBA", opened.size, "white"), opened.convert("RGBA")
                )
                picture = picture.convert("RGB")
            else:
                picture = opened.convert("RGB")
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
            raise SeeduiError(
                f"An image can't be decoded ({error}). Replace it with a whole copy."
            ) from error
        # No part is smaller than one of JPEG's blocks, within which colours bleed.
        columns, rows = (max(1, min(_SIDE, side // 16)) for side in picture.size)
        grid = picture.resize((columns, rows), Image.Resampling.BOX).convert("YCbCr")
        return cls(
            digest_of(data),
            stamp_of(image),
            str(opened.format),
            f"{picture.width}x{picture.height}",
            digest_of(picture.tobytes()),
            base64.b64encode(grid.tobytes()).decode(),
        )

    def shows_same(self, other: "ImagePrint", *, all_saved_anew: bool) -> bool:
        """A lossy form changes every pixel a little, and can hide an edit as small as one digit.

        So that much is allowed only where the form has changed, or where most images were saved anew.
        """
        if self.digest == other.digest:
            return True
        if self.size != other.size:
            return False
        if self.pixels == other.pixels:
            return True
        if self.form == other.form and (self.form == "PNG" or not all_saved_anew):
            return False
        pairs = zip(base64.b64decode(self.colours), base64.b64decode(other.colours), strict=True)
        return all(abs(ours - theirs) <= _TOLERANCE for ours, theirs in pairs)
