"""Items written out, in a form that the readers take back whole."""

import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO

from seedui.items.images import digest_of
from seedui.items.item import ImageSource, Item

TABLE = "items.jsonl"
SAVED_MARK = "seedui_format"
"""A row with this column is taken as it is."""
SAVED_NOTES = "dataset_notes"
SAVED_AVERAGE = "average_over"
_FIELDS = ("question_id", "question", "choices", "key", "subset", "subtype", "image_id")


def item_fields(item: Item) -> dict[str, object]:
    """What `inspect --items` prints. A saved row adds the images themselves and the metadata."""
    return {name: getattr(item, name) for name in _FIELDS} | {
        "images": len(item.images),
        "context": item.context,
        "scorer": item.scorer,
        "answers": item.answers,
        "precision": item.precision,
        "tolerance": item.tolerance,
    }


def item_files(
    items: Sequence[Item], notes: Sequence[str] = (), average_over: str = ""
) -> Iterator[tuple[str, bytes]]:
    """The name and content of each distinct image, and then of the table."""
    names: dict[ImageSource, str] = {}
    by_digest: dict[str, str] = {}
    for image in dict.fromkeys(image for item in items for image in item.images):
        picture = image.read()
        if (digest := digest_of(picture.data)) not in by_digest:
            by_digest[digest] = f"{len(by_digest)}.{picture.media_type.removeprefix('image/')}"
            yield by_digest[digest], picture.data
        names[image] = by_digest[digest]
    yield TABLE, _table(items, names, notes, average_over)


def _table(
    items: Sequence[Item], names: Mapping[ImageSource, str], notes: Sequence[str], average_over: str
) -> bytes:
    lines: list[str] = []
    for item in items:
        row = item_fields(item) | {
            SAVED_MARK: 2,
            "images": [names[image] for image in item.images],
            "image_ids": item.image_ids,
            "fixed_order": item.fixed_order,
            "metadata": dict(item.metadata),
            SAVED_NOTES: () if lines else notes,
            SAVED_AVERAGE: "" if lines else average_over,
        }
        # Under this name, a key can't be taken for a choice's text.
        key = row.pop("key")
        row["answer_letter"] = key if item.choices else None
        lines.append(f"{json.dumps(row)}\n")
    return "".join(lines).encode()


def read_zip(source: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(source) as archive:
        for name in archive.namelist():
            yield name, archive.read(name)


def write_zip(target: Path | IO[bytes], files: Iterable[tuple[str, bytes]]) -> None:
    with zipfile.ZipFile(target, "w") as archive:
        for name, data in files:
            # A bare ZipInfo has a fixed date, so an unchanged dataset is not uploaded again.
            archive.writestr(zipfile.ZipInfo(name), data)
