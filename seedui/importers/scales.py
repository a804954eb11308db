"""The scale of an imported model's clicks, which only its points as a whole can tell, and often not they."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from seedui.errors import SeeduiError
from seedui.importers.batch import Batch
from seedui.items.points import SCALES, Size, check_scale, coordinates_in, grid_of, rescaled, written
from seedui.wording import listed

_STRAY_SHARE = 0.1
"""A model may point outside the image so often, in its own scale."""

_Click = tuple[tuple[float, ...], Size]


def to_pixels(batches: Iterable[Batch], given: str) -> list[str]:
    """Bring models' points to their images' pixels. Gives a note on each scale that was worked out."""
    check_scale(given)
    places = defaultdict(list)
    for batch in (each for each in batches if each.responder.kind == "model"):
        for at, entry in enumerate(batch.entries):
            point = coordinates_in(entry.response.text or "")
            if (size := entry.item.image_size) and len(point) == 2 and not entry.is_in_pixels:
                model = batch.responder.details.variant_of or batch.responder.responder_id
                places[model].append((batch, at, (point, size)))
    notes = []
    for found in places.values():
        name = found[0][0].responder.name
        scale = given or _only_scale(name, [click for _, _, click in found])
        if not given:
            notes.append(f"{name}: only the scale {scale} fits its points, so they were read in it.")
        for batch, at, (point, size) in found:
            entry, text = batch.entries[at], written(rescaled(point, grid_of(scale, size), size))
            batch.entries[at] = replace(entry, response=entry.response._replace(text=text))
    return notes


def _only_scale(name: str, clicks: Sequence[_Click]) -> str:
    def fits(scale: str) -> bool:
        strays = (max(rescaled(point, grid_of(scale, size), (1, 1))) > 1 for point, size in clicks)
        return sum(strays) <= _STRAY_SHARE * len(clicks)

    fitting = list(filter(fits, SCALES))
    # On the other scales, these would all be parts of the top left pixel.
    if "1" in fitting and any(0 < each < 1 for point, _ in clicks for each in point):
        return "1"
    if len(fitting) == 1:
        return fitting[0]
    cause = f"fit the scales {listed(fitting)} alike" if fitting else "fit no scale"
    raise SeeduiError(
        f"The points of {name} {cause}. Pass --coordinates pixels, 1 or 1000, or set “Scale of its points” "
        "on the Models tab."
    )
