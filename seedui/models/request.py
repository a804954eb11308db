"""The body of a call, and the changes made to it where an endpoint refuses a parameter."""

import json
import re
from collections.abc import Mapping
from functools import partial
from typing import Any

import pybase64

from seedui.items import Item, Picture
from seedui.items.points import Size
from seedui.models import pictures
from seedui.models.endpoints import Endpoint
from seedui.models.prompts import NO_DETAIL, prompt_parts
from seedui.store import Variant

Adjustments = Mapping[str, str | None]
"""For each refused parameter, its new name, or None where it is dropped."""

_USER = b'{"role": "user", "content": [%b]}'
_OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_REFUSAL = (
    r"(?:unsupported|not support|n't support|unknown|unrecogni[sz]ed|unexpected|deprecated|not permitted"
    r"|not allowed|only the default|only be set|only 1 is|no longer|must be verified)"
)


def message(
    endpoint: Endpoint, item: Item, variant: Variant | None = None, longest_side: int | None = None
) -> tuple[bytes, Size | None]:
    """The one user message, as JSON, and the size that an image to click on has in it.

    Reads the images, so it blocks, and may raise SeeduiError.
    """
    form, size = endpoint.form, item.image_size
    sent = {id(each): pictures.on_white(each.read()) for each in item.images if endpoint.settings.image}
    if longest_side:
        sent = {source: pictures.shrunk(picture, longest_side) for source, picture in sent.items()}
        size = size and pictures.size_of(sent[id(item.image)])
    parts = prompt_parts(item, form, endpoint.presentation(item, variant, size))
    encoded = (
        _encoded(part if isinstance(part, str) else sent[id(part.source)], form.detail) for part in parts
    )
    return _USER % b", ".join(encoded), size


def _encoded(part: str | Picture, detail: str) -> bytes:
    if isinstance(part, str):
        return json.dumps({"type": "text", "text": part}).encode()
    # Joined as bytes: base64 needs no escaping, and a JSON encoder would scan all of it under the GIL.
    return b'{"type": "image_url", "image_url": {"url": "data:%b;base64,%b"%b}}' % (
        part.media_type.encode(),
        # The standard encoder is many times slower, and holds the GIL.
        pybase64.b64encode(part.data),
        b"" if detail == NO_DETAIL else b', "detail": %b' % json.dumps(detail).encode(),
    )


class UserMessage:
    """One item's message, which keeps any smaller images from one try to the next. Its methods block."""

    def __init__(self, endpoint: Endpoint, item: Item, variant: Variant | None) -> None:
        self._encode = partial(message, endpoint, item, variant)
        self._images = item.images if endpoint.settings.image else ()
        self._longest_side: int | None = None
        self.content, self.image_size = self._encode()
        self.is_shrunk = False

    def shrink(self, said: str) -> bool:
        """Make the images one step smaller, after this refusal. False where they can't be."""
        whole = max((max(pictures.size_of(each.read())) for each in self._images), default=0)
        while side := pictures.next_side(whole, self._longest_side, said):
            self._longest_side = side
            content, size = self._encode(side)
            if content != self.content:
                self.content, self.image_size, self.is_shrunk = content, size, True
                return True
        return False


class TextMessage:
    """A message with no image, such as a judge gets."""

    is_shrunk = False
    image_size = None

    def __init__(self, text: str) -> None:
        self.content = _USER % _encoded(text, NO_DETAIL)

    def shrink(self, said: str) -> bool:
        return False


Sendable = UserMessage | TextMessage


def parameters(
    endpoint: Endpoint, adjustments: Adjustments, *, stream: bool, room: int | None = None
) -> dict[str, Any]:
    settings = endpoint.settings
    wanted: dict[str, Any] = {"temperature": settings.temperature, **settings.extra_body}
    if most := settings.max_tokens or room:
        wanted["max_tokens"] = most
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
