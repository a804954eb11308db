"""A picture's pixels, for whatever makes another picture of them."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from seedui.errors import SeeduiError
from seedui.items.item import Picture

if TYPE_CHECKING:
    from PIL.Image import Image


@contextmanager
def opened(picture: Picture) -> Iterator["Image"]:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(picture.data)) as image:
            yield image
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise SeeduiError(f"The item's image can't be decoded ({error}). Replace it.") from error


def rgb_profile(image: "Image") -> bytes | None:
    """A profile for greys or inks does not fit an RGB result."""
    return image.info.get("icc_profile") if image.mode in ("RGB", "RGBA", "P") else None


def eight_bit(image: "Image") -> "Image":
    """Pillow would clip sixteen-bit greys to white."""
    return image.point(lambda value: value / 257) if image.mode == "I;16" else image
