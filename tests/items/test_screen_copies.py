import asyncio
import io
import random
import threading
from dataclasses import dataclass, field, replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from seedui.items import Picture, screen_copies
from seedui.items.screen_copies import ScreenCopies, screen_copy
from tests.server import Person
from tests.support import dataset_of, make_dataset


def saved(image, kind="png", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return Picture(buffer.getvalue(), f"image/{kind}")


def decoded(picture):
    return Image.open(io.BytesIO(picture.data))


def noise(width, height):
    return Image.frombytes("RGB", (width, height), random.Random(0).randbytes(3 * width * height))


PHOTO = saved(noise(3000, 500), "jpeg", quality=95)


@dataclass(eq=False)
class Source:
    picture: Picture = PHOTO
    readers: list = field(default_factory=list)

    def read(self):
        self.readers.append(threading.current_thread().name)
        return self.picture

    @property
    def copies_made(self):
        return sum(name.startswith("seedui-copies") for name in self.readers)


def test_the_route_sends_a_copy_only_of_a_heavy_image_and_only_when_asked(open_site):
    light = saved(Image.new("RGB", (3000, 500), "red"))
    cut = Picture(PHOTO.data[:-50_000], "image/jpeg")
    items = [
        replace(item, image=Source(each))
        for item, each in zip(make_dataset(3), (PHOTO, light, cut), strict=True)
    ]
    client = open_site(dataset=dataset_of(*items))
    urls = {shown["question"]: shown["image_url"] for shown in Person(client).next(3)["items"]}
    heavy, *others = (urls[item.question] for item in items)
    copy = client.get(heavy, params={"side": 1300})
    assert decoded(Picture(copy.content, "")).size == (1300, 217)
    assert client.get(heavy).content == client.get(heavy, params={"side": 3300}).content == PHOTO.data
    assert [client.get(url, params={"side": 1300}).content for url in others] == [light.data, cut.data]
    assert (
        client.get(heavy, params={"side": 1301}).json()["detail"] == "side must be one of: 1300, 2100, 3300."
    )


def test_a_charts_copy_loses_nothing_beyond_its_scaling():
    chart = Image.new("RGB", (2600, 400), "white")
    ImageDraw.Draw(chart).text((20, 20), "Revenue 8,950\n" * 10, "red", font_size=24)
    copy = screen_copy(saved(chart, compress_level=0), 1300)
    assert decoded(copy).tobytes() == chart.resize((1300, 200), Image.Resampling.LANCZOS).tobytes()


@pytest.mark.parametrize("mode", ["1", "P"])
def test_hairlines_outlast_the_scaling_where_pillow_would_drop_rows(mode):
    lines = Image.new("L", (2600, 40), 255)
    for x in (100, 201):
        ImageDraw.Draw(lines).line((x, 0, x, 40), 0)
    row = np.asarray(decoded(screen_copy(saved(lines.convert(mode), compress_level=0), 1300)))[10, :, 0]
    assert row[49:52].min() < 170 and row[99:102].min() < 170


@pytest.mark.parametrize(
    ("mode", "colour", "kind", "shown"),
    [
        ("RGBA", (0, 0, 0, 0), "png", (255, 255, 255)),
        ("LA", (0, 0), "png", (255, 255, 255)),
        ("I;16", 128 * 257, "png", (128, 128, 128)),
        ("CMYK", (0, 255, 255, 0), "jpeg", (255, 0, 0)),
    ],
)
def test_a_copy_has_the_colours_that_the_original_shows(mode, colour, kind, shown):
    picture = saved(Image.new(mode, (2600, 40), colour), kind)
    copy = screen_copy(replace(picture, data=picture.data + bytes(50_000)), 1300)
    assert decoded(copy).getpixel((5, 5)) == pytest.approx(shown, abs=2)


def test_an_animation_is_never_copied():
    first, second = (Image.new("RGB", (2600, 40), colour) for colour in ("red", "blue"))
    assert screen_copy(saved(first, compress_level=0), 1300)
    assert not screen_copy(saved(first, compress_level=0, save_all=True, append_images=[second]), 1300)


def test_a_copy_is_made_once_for_a_crowd_and_the_oldest_makes_room(monkeypatch):
    monkeypatch.setattr(screen_copies, "_KEPT_BYTES", 2.5 * len(screen_copy(PHOTO, 1300).data))
    copies, sources = ScreenCopies(), {name: Source() for name in "abc"}

    async def ask():
        await asyncio.gather(*(copies.fitted("a", sources["a"], 1300) for _ in range(5)))
        for name in "bacab":
            await copies.fitted(name, sources[name], 1300)

    asyncio.run(ask())
    assert [each.copies_made for each in sources.values()] == [1, 2, 1]
