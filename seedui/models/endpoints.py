"""A model at an address, with its key, and the prompt and settings that make it one responder."""

import json
import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit, urlunsplit

from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.items.points import Size, check_scale, grid_of
from seedui.items.presentation import Presentation, rotations
from seedui.models.prompts import DEFAULT_PROMPT, DETAILS, PROMPTS, Prompt, as_sent, prompt_of
from seedui.scoring.replies.evalscope_rule import HARNESS
from seedui.store import Details, Responder, Variant, derived_id
from seedui.store.credentials import field_in_name, public_fields, public_url

_OWN_FIELDS = ("model", "messages", "stream", "stream_options", "temperature", "max_tokens")
_NO_IMAGE = "no image"


class Provider(NamedTuple):
    api_url: str
    key_variable: str = ""


PROVIDERS = {
    "OpenAI": Provider("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "Anthropic": Provider("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    "Gemini": Provider("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    "OpenRouter": Provider("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "Hugging Face": Provider("https://router.huggingface.co/v1", "HF_TOKEN"),
    "Azure OpenAI": Provider("https://RESOURCE.openai.azure.com/openai/v1"),
    "Ollama": Provider("http://localhost:11434/v1"),
    "vLLM": Provider("http://localhost:8000/v1"),
}


def base_url(url: str) -> str:
    """The URL as the client wants it, whether or not it was pasted with `/chat/completions`."""
    try:
        parts = urlsplit(url.strip())
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not url.strip().isprintable() or " " in url.strip():
        # Not echoed: it may hold a password, or be a key in the wrong box.
        raise SeeduiError("The API URL is not a web address. Write it like http://localhost:8000/v1.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return urlunsplit((parts.scheme, parts.netloc, path, parts.query, ""))


def default_url() -> str:
    """The endpoint that the OPENAI_* variables were set for."""
    return os.environ.get("OPENAI_BASE_URL", "").strip() or PROVIDERS["OpenAI"].api_url


def same_endpoint(one: str, other: str) -> bool:
    def place(url: str) -> tuple[object, ...]:
        parts = urlsplit(base_url(url))
        return (
            parts.scheme,
            parts.hostname,
            parts.port or (443 if parts.scheme == "https" else 80),
            parts.path,
        )

    try:
        return place(one) == place(other)
    except SeeduiError:
        return False


def key_from_environment(url: str) -> str:
    """The key that was set for this very endpoint, or nothing."""
    owners = {each.key_variable: each.api_url for each in PROVIDERS.values() if each.key_variable}
    owners["OPENAI_API_KEY"] = default_url()
    keys = (os.environ.get(variable) for variable, owner in owners.items() if same_endpoint(url, owner))
    return next(filter(None, keys), "")


@dataclass(frozen=True)
class Settings:
    """The defaults are evalscope's."""

    temperature: float = 0.0
    max_tokens: int | None = None
    image: bool = True
    extra_body: Mapping[str, Any] = field(default_factory=dict, repr=False)
    detail: str = ""
    """Empty for the prompt's own."""
    coordinates: str = ""
    """The scale in which the model is asked for a click, and read: one of `points.SCALES`."""

    def __post_init__(self) -> None:
        check_scale(self.coordinates)
        if self.detail and self.detail not in DETAILS:
            raise SeeduiError(f"The detail {self.detail} is not one of {', '.join(DETAILS)}.")
        if not (math.isfinite(self.temperature) and self.temperature >= 0):
            raise SeeduiError(f"The temperature {self.temperature} is not a number from 0 up.")
        if self.max_tokens is not None and self.max_tokens < 1:
            raise SeeduiError(f"The token cap {self.max_tokens} is below 1. Leave it out for no cap.")
        if taken := [name for name in _OWN_FIELDS if name in self.extra_body]:
            raise SeeduiError(f"The extra body can't hold {taken[0]}: seedui sets that field itself.")
        try:
            json.dumps(self.extra_body, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise SeeduiError(f"The extra body can't be sent as JSON: {error}.") from error
        object.__setattr__(self, "temperature", float(self.temperature))

    @property
    def public(self) -> Self:
        """Without credentials, which are no part of who a responder is."""
        return replace(self, extra_body=public_fields(self.extra_body))

    def changed(self) -> dict[str, Any]:
        """What differs from the defaults. Ids rest on this, so a new setting leaves old ids as they are."""
        usual = asdict(Settings())
        return {name: value for name, value in asdict(self).items() if value != usual[name]}


def parse_extra_body(text: str) -> dict[str, Any]:
    try:
        body = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise SeeduiError('The extra body is not a JSON object. Write it like {"top_p": 0.9}.')
    return body


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    model: str
    api_url: str = field(repr=False)
    api_key: str = field(default="", repr=False)
    name: str = ""
    """Left empty, it is the model with whatever differs from evalscope's request."""
    prompt: str = DEFAULT_PROMPT
    """A name in PROMPTS, or a template's text."""
    settings: Settings = field(default_factory=Settings)
    timeout: float = 600.0
    stream: bool = False
    """How the reply travels, which is no part of who the responder is."""
    same_model: bool = False
    """The owner says that this is the model whose stored answers came from another address."""
    stored: Responder | None = field(default=None, repr=False, compare=False)
    """The responder whose run it goes on with. `resuming.as_stored` finds it."""

    def __post_init__(self) -> None:
        tidy: dict[str, object] = {
            "model": self.model.strip(),
            "api_url": base_url(self.api_url),
            "api_key": self.api_key.strip(),
        }
        if self.settings.detail == prompt_of(self.prompt).detail:
            tidy["settings"] = replace(self.settings, detail="")
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        object.__setattr__(self, "name", " ".join(self.name.split()) or self._usual_name)
        if not (self.model and self.model.isprintable()):
            raise SeeduiError("The model has no name. Give the name that the endpoint knows it by.")
        if not (self.api_key.isascii() and self.api_key.isprintable()):
            raise SeeduiError("The API key holds a character that no key has. Copy it again.")
        if not (math.isfinite(self.timeout) and self.timeout > 0):
            raise SeeduiError(f"The timeout {self.timeout} is not a number of seconds above 0.")

    @classmethod
    def given(cls, *, api_url: str | None, api_key: str | None, **fields: Any) -> Self:
        """As the owner gave it: the environment fills in the URL, and a key that was set for that URL."""
        url = (api_url or "").strip() or default_url()
        return cls(api_url=url, api_key=(api_key or "").strip() or key_from_environment(url), **fields)

    def check_can_answer(self, items: Iterable[Item]) -> None:
        """Models keep to the scale that they were trained on, whatever is asked, and most points fit two."""
        if not self.settings.coordinates and any(item.image_size for item in items):
            raise SeeduiError(
                f"Some items are answered by a click, and the scale of {self.name}'s points is not known. "
                "Pass --coordinates pixels, 1 or 1000, or set “Scale of its points” on the Models tab. "
                "The model's own documentation says which it uses."
            )

    def presentation(
        self, item: Item, variant: Variant | None = None, sent: Size | None = None
    ) -> Presentation:
        """`sent` is the size of the image to click on, if it was shrunk."""
        order = rotations(item)[variant.number] if variant and variant.kind == "rotation" else ""
        size, scale = sent or item.image_size, self.settings.coordinates
        return Presentation(order, self.settings.image, grid_of(scale, size) if scale and size else None)

    @property
    def form(self) -> Prompt:
        return as_sent(self.prompt, self.responder.details.settings)

    @property
    def public_url(self) -> str:
        return public_url(self.api_url)

    @property
    def differences(self) -> list[str]:
        """How the request differs from evalscope's, in words."""
        settings, found = self.settings.public, []
        if self.prompt != DEFAULT_PROMPT:
            is_named = self.prompt in PROMPTS
            found.append(f"{self.prompt} prompt" if is_named else f"prompt {derived_id('', self.prompt)[:6]}")
        if not settings.image:
            found.append(_NO_IMAGE)
        if settings.temperature:
            found.append(f"temperature {settings.temperature:g}")
        if settings.max_tokens:
            found.append(f"max {settings.max_tokens} tokens")
        if settings.detail:
            found.append(f"detail {settings.detail}")
        if settings.coordinates:
            found.append(f"coordinates {settings.coordinates}")
        return found + [field_in_name(name, value) for name, value in sorted(settings.extra_body.items())]

    @property
    def _usual_name(self) -> str:
        return f"{self.model} ({', '.join(self.differences)})" if self.differences else self.model

    @cached_property
    def responder(self) -> Responder:
        """The id leaves out the URL and the key, so that a run can resume when a server moves."""
        if self.stored:
            return self.stored
        label = "" if self.name == self._usual_name else self.name
        settings = json.dumps(self.settings.public.changed(), sort_keys=True)
        stored = asdict(self.settings.public) | {
            "detail": self.settings.detail or prompt_of(self.prompt).detail
        }
        if not self.settings.coordinates:
            del stored["coordinates"]  # Runs without it are known by the settings that they stored.
        details = Details(
            model=self.model,
            api_url=self.public_url,
            prompt=self.prompt,
            settings=stored,
            harness=HARNESS,
            variant="" if self.settings.image else _NO_IMAGE,
        )
        return Responder(
            derived_id("m", self.model, self.prompt, settings, label), "model", self.name, "", details
        )
