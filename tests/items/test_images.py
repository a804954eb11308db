import base64
import io
import json
import random
import tracemalloc

import pytest
from PIL import Image

from seedui.errors import SeeduiError
from seedui.items import load_items
from tests.items import forms
from tests.items.forms import one_item, save
from tests.support import png


def encoded(kind, orientation=None):
    """40 by 20, red on the left."""
    image = Image.new("RGB", (40, 20), "blue")
    image.paste("red", (0, 0, 20, 20))
    exif, buffer = Image.Exif(), io.BytesIO()
    exif[0x0112] = orientation or 1
    image.save(buffer, kind, **({"exif": exif} if orientation else {}))
    return buffer.getvalue()


@pytest.mark.parametrize("kind", ["png", "jpeg", "webp", "gif"])
def test_an_image_is_its_own_bytes_as_a_path_or_base64(tmp_path, kind):
    data = encoded(kind)
    save(tmp_path, {"images/Chart.dat": data})
    text = base64.b64encode(data).decode()
    cells = ["images/Chart.dat", "IMAGES\\chart.DAT", "Chart.dat", str(tmp_path / "images" / "Chart.dat")]
    cells += [text, text.rstrip("="), base64.encodebytes(data).decode(), f"data:image/png;base64,{text}"]
    for cell in [*cells, [text], str([text]), {"bytes": None, "path": cells[0]}]:
        picture = load_items(one_item(tmp_path, image=cell))[0].image.read()
        assert (picture.data, picture.media_type) == (data, f"image/{kind}")


@pytest.mark.parametrize("kind", ["png", "jpeg", "webp"])
def test_an_image_is_turned_upright_by_its_exif(tmp_path, kind):
    save(tmp_path, {"photo": encoded(kind, orientation=6)})
    source = load_items(one_item(tmp_path, image="photo"))[0].image
    image = Image.open(io.BytesIO(source.read().data))
    assert image.size == (20, 40)
    assert image.convert("RGB").getpixel((10, 5))[0] > 200
    assert 0x0112 not in image.getexif()
    assert source.read() == source.read()


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("gone.png", '"gone.png" is missing'),
        ("q.json", "not a PNG, JPEG, WebP, GIF or TIFF"),
        ("stub.png", "is broken"),
        (["a.png", "gone.png"], '"gone.png" is missing'),
        ([["a.png"]], "lists within a list"),
        ("http://127.0.0.1:9/a.png", "never fetched"),
        ("iVBORw0KGgoAAAANS", "base64 is broken"),
    ],
)
def test_a_bad_image_is_one_clear_error_at_open(tmp_path, cell, cause):
    save(tmp_path, {"stub.png": png()[:20]})
    with pytest.raises(SeeduiError, match=f"q.json, row 1: .*{cause}"):
        load_items(one_item(tmp_path, image=cell))


def test_an_image_that_goes_bad_later_is_a_clear_error(tmp_path):
    image = load_items(one_item(tmp_path))[0].image
    (tmp_path / "a.png").write_bytes(png()[:-15])
    with pytest.raises(SeeduiError, match="cut short"):
        image.read()
    (tmp_path / "a.png").unlink()
    with pytest.raises(SeeduiError, match="missing"):
        image.read()


@pytest.mark.parametrize("way", ["relative", "backslashes", "absolute", "link"])
def test_a_path_leaves_the_folder_only_where_the_owner_allows_it(tmp_path, way):
    outside = save(tmp_path, {"set-private/b.png": png(7)})
    cells = {
        "relative": "../set-private/b.png",
        "backslashes": "..\\set-private\\b.png",
        "absolute": str(outside),
    }
    path = one_item(tmp_path / "set", image=cells.get(way, "link.png"))
    if way == "link":
        (tmp_path / "set" / "link.png").symlink_to(outside)
    with pytest.raises(SeeduiError, match=r"outside the dataset's folder.*--allow-outside-paths"):
        load_items(path)
    assert load_items(path, allow_outside_paths=True)[0].image.read().data == png(7)


def test_a_path_never_leaves_a_zip(tmp_path):
    questions = one_item(tmp_path, image="../a.png").read_bytes()
    path = save(tmp_path, {"in/set.zip": forms.zipped({"q.json": questions, "../a.png": png(1)})})
    with pytest.raises(SeeduiError, match=r"outside set\.zip"):
        load_items(path)


@pytest.mark.parametrize("form", ["tsv", "jsonl", "parquet"])
def test_embedded_images_are_not_held_in_memory(tmp_path, form):
    noise = random.Random(1)
    images = [png(n) + noise.randbytes(50_000) for n in range(100)]
    rows = [
        forms.ROWS[0] | {"question_id": str(n), "image": base64.b64encode(image).decode()}
        for n, image in enumerate(images)
    ]
    write = {
        "tsv": lambda: forms.delimited(rows, "\t"),
        "jsonl": lambda: "\n".join(map(json.dumps, rows)),
        "parquet": lambda: forms.parquet_bytes(rows),
    }
    path = save(tmp_path, {f"q.{form}": write[form]()})
    load_items(path)  # Imports what the form needs.
    tracemalloc.start()
    items = load_items(path)
    assert all(item.image.read().data == image for item, image in zip(items, images, strict=True))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < sum(map(len, images)) / 10


def test_unreadable_exif_does_not_cost_the_image(tmp_path):
    data = encoded("webp", orientation=6).replace(b"MM\0*", b"????")
    save(tmp_path, {"photo": data})
    assert load_items(one_item(tmp_path, image="photo"))[0].image.read().data == data


@pytest.mark.parametrize("mode", ["P", "CMYK"])
def test_a_tiff_is_shown_as_a_png(tmp_path, mode):
    buffer = io.BytesIO()
    Image.open(io.BytesIO(encoded("png"))).convert(mode).save(buffer, "TIFF")
    source = load_items(one_item(tmp_path, image=base64.b64encode(buffer.getvalue()).decode()))[0].image
    image = Image.open(io.BytesIO(source.read().data))
    assert (image.format, source.read().media_type) == ("PNG", "image/png")
    assert image.convert("RGB").getpixel((5, 5)) == (255, 0, 0)


def test_a_photo_of_139_mb_opens(tmp_path):
    path = one_item(tmp_path)
    with (tmp_path / "a.png").open("r+b") as file:
        file.truncate(139 * 2**20)
    assert len(load_items(path)) == 1
