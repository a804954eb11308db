"""An image as a model gets it: on white, and smaller only where the endpoint refuses its size."""

import io
import re

from seedui.items import Picture
from seedui.items.decoding import eight_bit, opened, rgb_profile

_STEP = 0.75
_LEAST_SIDE = 256
_SMALL_FILE = 256 * 1024
_SIDE_LIMIT = re.compile(r"(?<![\d,])(\d{3,5}) ?(?:pixels|px)\b")
_ABOUT_PIXELS = re.compile(r"pixel|dimension|resolution|tokens", re.I)


def on_white(picture: Picture) -> Picture:
    """An image with no transparent pixel keeps its own bytes, as evalscope sends them."""
    from PIL import Image

    with opened(picture) as image:
        if not image.has_transparency_data:
            return picture
        colours, profile = image.convert("RGBA"), rgb_profile(image)
    alpha = colours.getchannel("A")
    if alpha.getextrema() == (255, 255):
        return picture
    page, buffer = Image.new("RGB", colours.size, "white"), io.BytesIO()
    page.paste(colours, mask=alpha)
    page.save(buffer, "PNG", icc_profile=profile)
    return Picture(buffer.getvalue(), "image/png")


def size_of(picture: Picture) -> tuple[int, int]:
    with opened(picture) as image:
        return image.size


def next_side(whole: int, tried: int | None, said: str) -> int | None:
    """The longest side to try after a refusal. Where bytes are the trouble, every pixel is kept at first."""
    now = tried or whole
    if limits := [side for side in map(int, _SIDE_LIMIT.findall(said)) if _LEAST_SIDE <= side < now]:
        return max(limits)
    side = whole if tried is None and not _ABOUT_PIXELS.search(said) else int(now * _STEP)
    return side if side >= _LEAST_SIDE else None


def shrunk(picture: Picture, side: int) -> Picture:
    """As a JPEG with no side longer than this. An image that would gain nothing keeps its own bytes."""
    from PIL import Image

    with opened(picture) as image:
        fits = max(image.size) <= side
        if fits and len(picture.data) < _SMALL_FILE:
            return picture
        smaller, buffer = eight_bit(image).convert("RGB"), io.BytesIO()
        smaller.thumbnail((side, side), Image.Resampling.LANCZOS)
        smaller.save(buffer, "JPEG", quality=90, subsampling=0, icc_profile=rgb_profile(image))
    if fits and buffer.tell() >= len(picture.data):
        return picture
    return Picture(buffer.getvalue(), "image/jpeg")
