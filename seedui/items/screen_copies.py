"""Smaller copies of heavy images, which a page shows until someone zooms in. Models never get one."""

import asyncio
import io
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from seedui.errors import SeeduiError
from seedui.items import limits
from seedui.items.decoding import eight_bit, opened, rgb_profile
from seedui.items.item import ImageSource, Picture

if TYPE_CHECKING:
    from PIL.Image import Image

SIDES = (1300, 2100, 3300)
"""A copy's longest side, by which `ui/widget/item/detail.js` knows one. So none is a usual size."""

_HEAVY_BYTES = 1 * limits.MB
_LOSSLESS_BYTES = limits.MB // 2
_KEPT_BYTES = 64 * limits.MB
_MOST_KEPT = 500


def screen_copy(picture: Picture, side: int) -> Picture | None:
    """None where the image moves, is no larger than that, or would not lose half of its bytes."""
    from PIL import Image

    with opened(picture) as image:
        # A camera's JPEG may hold a preview or a depth map as a second frame, which no browser plays.
        is_photo = picture.media_type == "image/jpeg"
        if max(image.size) <= side or (not is_photo and getattr(image, "is_animated", False)):
            return None
        width, height = (max(1, round(each * side / max(image.size))) for each in image.size)
        profile = rgb_profile(image)
        # A JPEG can be decoded at a half, a quarter or an eighth of its size, in a fraction of the time.
        drafted = image.draft(None, (width, height))
        colours = eight_bit(image)
        mode = "RGBA" if colours.has_transparency_data else "L" if colours.mode in ("1", "L") else "RGB"
        colours = colours if colours.mode == mode else colours.convert(mode)
        smaller = colours.resize((width, height), Image.Resampling.LANCZOS, drafted and drafted[1], 2)
    page = Image.new("RGB", smaller.size, "white")
    page.paste(smaller, mask=smaller if mode == "RGBA" else None)
    copy = None if is_photo else _saved(page, "png", icc_profile=profile, compress_level=3)
    if not copy or len(copy.data) > _LOSSLESS_BYTES:
        # A larger copy is for finer pixels, which hide more loss.
        quality = 90 if side == SIDES[0] else 80
        # Colour at full resolution, or coloured text would bleed.
        copy = _saved(page, "jpeg", icc_profile=profile, quality=quality, subsampling=0)
    return copy if 2 * len(copy.data) <= len(picture.data) else None


def _saved(image: "Image", kind: str, **options: object) -> Picture:
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return Picture(buffer.getvalue(), f"image/{kind}")


class ScreenCopies:
    """Makes each copy once, and keeps those that were asked for last. Use it from one event loop.

    One thread of its own makes them, so one image at most is decoded at a time, and no other work queues
    behind them. Pillow lets go of the interpreter meanwhile.
    """

    def __init__(self) -> None:
        self._maker = ThreadPoolExecutor(1, "seedui-copies")
        self._copies: dict[tuple[str, int], Future[Picture | None]] = {}

    async def fitted(self, name: str, source: ImageSource, side: int) -> Picture:
        """The copy, or the image itself where none is worth it. `name` must change when the image does."""
        if (name, side) not in self._copies:
            picture = await asyncio.to_thread(source.read)
            if len(picture.data) <= _HEAVY_BYTES:
                return picture
            # Read again in its turn, or a queue of them would all be in memory.
            del picture
        making = self._copies.pop((name, side), None) or self._maker.submit(_copy_of, source, side)
        self._copies[name, side] = making
        try:
            copy = await asyncio.shield(asyncio.wrap_future(making))
        except Exception:
            self._copies.pop((name, side), None)
            raise
        self._forget_oldest()
        return copy or await asyncio.to_thread(source.read)

    def _forget_oldest(self) -> None:
        ended = {key: each for key, each in self._copies.items() if each.done()}
        made = {key: each.result() for key, each in ended.items() if not each.exception()}
        size = sum(len(copy.data) for copy in made.values() if copy)
        for key, copy in made.items():
            if size <= _KEPT_BYTES and len(self._copies) <= _MOST_KEPT:
                return
            del self._copies[key]
            size -= len(copy.data) if copy else 0


def _copy_of(source: ImageSource, side: int) -> Picture | None:
    picture = source.read()
    try:
        return screen_copy(picture, side)
    except SeeduiError:
        return None  # Browsers draw some damaged files that Pillow refuses, and the page tells of the rest.
