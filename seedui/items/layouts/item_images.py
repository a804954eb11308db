"""Finding each item's images, and naming them for the statistics."""

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import Literal

from seedui.errors import SeeduiError
from seedui.items.images import StoredImage
from seedui.items.item import IMAGE_MARK, cluster_numbers
from seedui.items.layouts.drafts import Draft, move_marks
from seedui.items.layouts.image_cells import ImageFinder
from seedui.wording import count

Checks = Literal["exists", "header", "decode"]
"""How closely to look at each image. `exists` is for a download that was checked when it came."""
Sizes = dict[StoredImage, tuple[int, int]]
Held = Mapping[str, list[StoredImage]]


def held_images(drafts: Sequence[Draft]) -> Held:
    """By id. In VLMEvalKit's TSV, a short image cell is the index of the row that holds the image."""
    return {
        name: images
        for draft in drafts
        if (images := [cell for cell in draft.image_cells if isinstance(cell, StoredImage)])
        for name in (draft.metadata.get("index", draft.question_id), draft.question_id)
    }


def add_images(
    drafts: Sequence[Draft], held: Held, finder: ImageFinder, checks: Checks, notes: list[str]
) -> Sizes:
    sizes: Sizes = {}
    withheld = 0
    sound = set()
    for draft in drafts:
        with draft.noting():
            images = [image for cell in draft.image_cells for image in _found(draft, cell, held, finder)]
            if draft.layout.placed_only:
                placed = _placed(draft, images)
                images, withheld = placed, withheld + len(images) - len(placed)
            for image in images:
                if checks == "decode" and image not in sound:
                    sizes[image] = image.decoded_size()
                elif checks == "header" and image not in sound:
                    image.check_header()
                sound.add(image)
            draft.images = tuple(images)
            if draft.is_sound and not draft.layout.as_written:
                _check_marks(draft)
    if withheld:
        notes.append(f"Not shown, since only a worked solution uses them: {count(withheld, 'image')}.")
    return sizes


def _placed(draft: Draft, images: list[StoredImage]) -> list[StoredImage]:
    text = "\n".join((draft.context, draft.question, *draft.choices))
    numbers = sorted(set(map(int, IMAGE_MARK.findall(text))))
    if not numbers or numbers[-1] > len(images):
        return images
    move_marks(draft, {number: at for at, number in enumerate(numbers, 1)})
    return [images[number - 1] for number in numbers]


def _found(draft: Draft, cell: StoredImage | str, held: Held, finder: ImageFinder) -> list[StoredImage]:
    if isinstance(cell, StoredImage):
        return [cell]
    if images := held.get(cell) or held.get(cell.removesuffix(".0")):
        return images
    if held and cell.isdigit():
        raise SeeduiError(f"its image is that of index {cell}, which has none. Correct the cell.")
    if draft.columns.image_id != "image_id":
        draft.image_name = draft.image_name or cell
    return [finder.find(cell, draft.file)]


def _check_marks(draft: Draft) -> None:
    texts = (draft.context, draft.question, *draft.choices)
    whole = "\n".join(texts)
    if whole.count("<image>") == len(draft.images) > 1:
        numbers = itertools.count(1)
        numbered = (re.sub("<image>", lambda _: f"<image {next(numbers)}>", text) for text in texts)
        draft.context, draft.question, *choices = numbered
        draft.choices = tuple(choices)
    elif (last := max(map(int, IMAGE_MARK.findall(whole)), default=0)) > len(draft.images):
        draft.note(
            f"its text places image {last}, and it has {len(draft.images)}. "
            "Add the image, or name the images' columns with --column image=NAME,NAME.",
            "warning" if draft.images else "error",
        )


def name_images(drafts: Sequence[Draft], *, ids_kept: bool) -> None:
    """By the file's own ids, else by path where items share paths, else by content."""
    shown = [draft for draft in drafts if draft.images and len(draft.image_ids) != len(draft.images)]
    if any(
        draft.image_name and draft.columns.image_id != "data_id" for draft in shown if draft.columns.image_id
    ):
        # One file under every id stands in for images that the dataset leaves out.
        ids_kept = ids_kept or len({draft.images[0].digest for draft in shown}) == 1
        given = {} if ids_kept else _given_ids(shown)
    elif all(len(draft.images) == 1 for draft in shown) and _names_tell_images_apart(shown):
        given, ids_kept = {}, True
    else:
        given, ids_kept = {}, False
    for draft in shown:
        first, *others = draft.images
        first_id = (ids_kept and draft.image_name) or given.get(first.digest, first.digest)
        draft.image_ids = (first_id, *(given.get(image.digest, image.digest) for image in others))


def _given_ids(drafts: Sequence[Draft]) -> dict[str, str]:
    """An id for each image, by its digest. Two ids that are given to one image become the first."""
    named = [draft for draft in drafts if draft.image_name]
    firsts = cluster_numbers([(f"id {draft.image_name}", draft.images[0].digest) for draft in named])
    return {
        draft.images[0].digest: named[first].image_name for draft, first in zip(named, firsts, strict=True)
    }


def _names_tell_images_apart(drafts: Sequence[Draft]) -> bool:
    """Whether items share names, and no name stands for two different images."""
    first: dict[str, StoredImage] = {}
    for draft in drafts:
        image = draft.images[0]
        other = first.setdefault(draft.image_name, image)
        if not draft.image_name or (other is not image and other.digest != image.digest):
            return False
    return len(first) < len(drafts)
