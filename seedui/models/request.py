"""The body of a call, and the changes made to it where an endpoint refuses a parameter."""

import io
import json
import re
from collections.abc import Mapping
from typing import Any

import pybase64

from seedui.errors import SeeduiError
from seedui.items import Item, Picture
from seedui.items.presentation import Part
from seedui.models.endpoints import Endpoint
from seedui.models.prompts import prompt_parts
from seedui.store import Variant

Adjustments = Mapping[str, str | None]
"""For each refused parameter, its new name, or None where it is dropped."""

_OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_REFUSAL = (
    r"(?:unsupported|not support|n't support|unknown|unrecogni[sz]ed|unexpected|deprecated|not permitted"
    r"|not allowed|only the default|only be set|only 1 is|no longer|must be verified)"
)


def message(endpoint: Endpoint, item: Item, variant: Variant | None = None) -> bytes:
    """The one user message, as JSON. Reads the images, so it blocks, and may raise SeeduiError."""
    parts = map(_encoded, prompt_parts(item, endpoint.prompt, endpoint.presentation(item, variant)))
    return b'{"role": "user", "content": [%b]}' % b", ".join(parts)


def _encoded(part: Part) -> bytes:
    if isinstance(part, str):
        return json.dumps({"type": "text", "text": part}).encode()
    picture = _on_white(part.source.read())
    # Joined as bytes: base64 needs no escaping, and a JSON encoder would scan all of it under the GIL.
    return b'{"type": "image_url", "image_url": {"url": "data:%b;base64,%b", "detail": "auto"}}' % (
        picture.media_type.encode(),
        # The standard encoder is many times slower, and holds the GIL.
        pybase64.b64encode(picture.data),
    )


def _on_white(picture: Picture) -> Picture:
    """An image with no transparent pixel keeps its own bytes, as evalscope sends them."""
    from PIL import Image

    try:
        with Image.open(io.BytesIO(picture.data)) as image:
            if not image.has_transparency_data:
                return picture
            colours, profile = image.convert("RGBA"), image.info.get("icc_profile")
            # A profile for greys does not fit the RGB result.
            profile = profile if image.mode in ("RGB", "RGBA", "P") else None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise SeeduiError(f"The item's image can't be decoded ({error}). Replace it.") from error
    alpha = colours.getchannel("A")
    if alpha.getextrema() == (255, 255):
        return picture
    page, buffer = Image.new("RGB", colours.size, "white"), io.BytesIO()
    page.paste(colours, mask=alpha)
    page.save(buffer, "PNG", icc_profile=profile)
    return Picture(buffer.getvalue(), "image/png")


def parameters(endpoint: Endpoint, adjustments: Adjustments, *, stream: bool) -> dict[str, Any]:
    settings = endpoint.settings
    wanted: dict[str, Any] = {"temperature": settings.temperature, **settings.extra_body}
    if settings.max_tokens:
        wanted["max_tokens"] = settings.max_tokens
    if stream and "stream" not in adjustments:
        wanted.update(stream=True, stream_options={"include_usage": True})
    return {new: value for name, value in wanted.items() if (new := adjustments.get(name, name))}


def body(endpoint: Endpoint, message: bytes, parameters: Mapping[str, Any]) -> bytes:
    fields = json.dumps({"model": endpoint.model, **parameters}).encode()
    return b'%b, "messages": [%b]}' % (fields[:-1], message)


def refused_parameter(said: str, sent: Mapping[str, Any]) -> str | None:
    """The parameter that an error says the endpoint does not take. A value out of range is not that."""
    for name in sent:
        word = rf"\b{re.escape(name)}\b"
        if re.search(rf"{word}.{{0,60}}{_REFUSAL}|{_REFUSAL}.{{0,60}}{word}", said, re.I):
            return name
    return None


def replacement(name: str) -> str | None:
    return _OTHER_NAME.get(name)


def describe(name: str, new_name: str | None) -> str:
    return f"{name} was refused, so it is " + (f"sent as {new_name}" if new_name else "left out")
