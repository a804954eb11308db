"""Calls to one endpoint through the `openai` package. Each gives a Completion, or raises a Fault."""

import asyncio
import json
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit, urlunsplit

from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.models import request
from seedui.models.cuts import Room, token_cap
from seedui.models.endpoints import Endpoint, default_url, same_endpoint
from seedui.models.faults import Cause, Fault, from_status, quoted
from seedui.store import Variant
from seedui.store.responses import CUT, finish_reason_of

_LONGEST_LABEL = 200

_PATH = "/chat/completions"
_WANTS_STREAM = re.compile(
    r"only supports? stream|enable the stream|for non-stream|must be streamed|stream(?:ing)? is required"
    r"|\bstream\W{0,2}(?:must be (?:set to )?|[=:] ?)true",
    re.I,
)
_ABOUT_ROOM = re.compile(r"max\w*[_ ]tokens|output tokens|completion tokens|context|in the completion", re.I)
# A server's words for a reply that it gave up on.
_FAILED = ("error", "abort", "insufficient_system_resource")

MORE_ROOM = "replies that the server cut at its own token cap were asked for again with more room"


@dataclass
class Completion:
    """A model's reply, gathered from a whole response or from a stream's chunks."""

    text: str = ""
    reasoning: str = ""
    refusal: str = ""
    finish_reason: str = ""
    error: object = None
    """OpenRouter puts a failure part way through beside the message."""
    has_content: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None
    model_version: str = ""
    system_fingerprint: str = ""
    had_more_room: bool = False
    is_image_shrunk: bool = False
    image_size: tuple[int, int] | None = None
    """Of an image to click on, as it was sent."""
    seconds: float = 0.0
    started: float = field(default_factory=time.monotonic)

    def add(self, body: dict[str, Any]) -> None:
        """Take in a response or a chunk, whatever shape its parts have."""
        self.seconds = time.monotonic() - self.started
        self.model_version = _label(body.get("model")) or self.model_version
        self.system_fingerprint = _label(body.get("system_fingerprint")) or self.system_fingerprint
        if isinstance(usage := body.get("usage"), dict):
            self.input_tokens = _count(usage.get("prompt_tokens"))
            self.output_tokens = _count(usage.get("completion_tokens"))
            # Gemini counts its thinking in the total alone.
            if self.input_tokens is not None and (total := _count(usage.get("total_tokens"))):
                self.output_tokens = max(self.output_tokens or 0, total - self.input_tokens)
        choices = body.get("choices")
        choice = choices[0] if isinstance(choices, list) and choices else None
        if not isinstance(choice, dict) or choice.get("index"):
            return
        self.finish_reason = finish_reason_of(_label(choice.get("finish_reason"))) or self.finish_reason
        self.error = choice.get("error") or self.error
        message = choice.get("delta") or choice.get("message")
        if not isinstance(message, dict):
            return
        content = message.get("content")
        self.has_content |= isinstance(content, str | list)
        self.reasoning += _text(message.get("reasoning_content")) or _text(message.get("reasoning"))
        self.refusal += _text(message.get("refusal"))
        parts: list[Any] = content if isinstance(content, list) else [content]
        for part in parts:
            kind = part.get("type") if isinstance(part, dict) else "text"
            if kind in ("thinking", "reasoning"):
                self.reasoning += _text(part.get(kind)) or _text(part)
            elif kind == "refusal":
                self.refusal += _text(part.get(kind))
            else:
                self.text += _text(part)

    @property
    def is_blocked(self) -> bool:
        """Gemini adds its reason, as in `content_filter: PROHIBITED_CONTENT`."""
        return self.finish_reason.startswith("content_filter")

    @property
    def is_cut_off(self) -> bool:
        return self.finish_reason == CUT or self.is_blocked

    @property
    def is_all_reasoning(self) -> bool:
        """Some servers put the whole of a finished reply in the reasoning field."""
        return bool(self.reasoning) and not (self.text.strip() or self.refusal or self.is_cut_off)

    @property
    def is_reply(self) -> bool:
        """False where nothing came and nothing says why: that is the endpoint's failure, not the model's."""
        explained = self.refusal or self.reasoning or self.is_cut_off
        return bool(self.has_content or explained)


def _text(content: object) -> str:
    if isinstance(content, list):
        return "".join(_text(part) for part in content)
    if isinstance(content, dict):
        return _text(content.get("text"))
    return content if isinstance(content, str) else ""


def _count(value: object) -> int | None:
    return value if isinstance(value, int) and 0 <= value < 2**31 else None


def _label(value: object) -> str:
    return " ".join(value[:_LONGEST_LABEL].split()) if isinstance(value, str) else ""


@contextmanager
def _reading_images() -> Iterator[None]:
    try:
        yield
    except SeeduiError as error:
        raise Fault(Cause.IMAGE, str(error)) from error


class Client:
    """Making one imports `openai` and loads certificates: on an event loop, use `Client.open`."""

    def __init__(self, endpoint: Endpoint, adjustments: request.Adjustments) -> None:
        import openai

        self.endpoint = endpoint
        self.adjustments = dict(adjustments)
        self.streams = endpoint.stream
        self.latest = Completion()
        """The newest call's reply, which grows while it streams."""
        self.input_tokens = self.output_tokens = 0
        """Of all calls, with those that were cut and sent again."""
        self._room: int | None = None
        url = urlsplit(endpoint.api_url)
        headers: dict[str, Any] = {}
        if not same_endpoint(endpoint.api_url, default_url()):
            # The package adds these from the environment, whatever the address.
            custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
            names = [line.partition(":")[0].strip() for line in custom if ":" in line]
            headers = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *names], openai.Omit())
            headers = {name: omit for name, omit in headers.items() if name.lower() != "authorization"}
            headers["Authorization"] = f"Bearer {endpoint.api_key or 'EMPTY'}"
        is_local = url.hostname in ("localhost", "127.0.0.1", "::1")
        self._sdk = openai.AsyncOpenAI(
            base_url=urlunsplit(url._replace(query="")),
            # With no key the package would send OPENAI_API_KEY.
            api_key=endpoint.api_key or "EMPTY",
            default_headers=headers,
            default_query=dict(parse_qsl(url.query)),
            max_retries=0,
            timeout=openai.Timeout(endpoint.timeout, connect=min(endpoint.timeout, 5)),
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=not is_local),
        )

    @classmethod
    async def open(cls, endpoint: Endpoint, adjustments: request.Adjustments) -> Self:
        try:
            return await asyncio.to_thread(cls, endpoint, adjustments)
        except Exception as error:
            reason = quoted(endpoint, str(error))
            message = (
                f"No connection to {endpoint.public_url} can be set up ({reason}). Check the URL and proxy."
            )
            raise Fault(Cause.FATAL, message) from None

    async def aclose(self) -> None:
        await self._sdk.close()

    async def prepare(self, item: Item, variant: Variant | None = None) -> request.UserMessage:
        with _reading_images():
            return await asyncio.to_thread(request.UserMessage, self.endpoint, item, variant)

    @property
    def changes(self) -> list[str]:
        """What the endpoint has made seedui send differently, in words."""
        found = [request.describe(*change) for change in self.adjustments.items()]
        if self.streams and not self.endpoint.stream:
            found.append("The endpoint only streams, so replies are streamed")
        if self._room:
            found.append(MORE_ROOM.capitalize())
        return found

    async def complete(self, message: request.Sendable) -> Completion:
        """What the endpoint refuses is mended on the way, and a reply that it cuts is given more room."""
        room = Room(self._room)
        while True:
            sent = request.parameters(self.endpoint, self.adjustments, stream=self.streams, room=room.tokens)
            try:
                completion = await self._send(message.content, sent)
            except Fault as fault:
                if not await self._mend(fault, message, sent, room):
                    raise
                continue
            if completion.finish_reason != CUT or (token_cap(sent) and not room.tokens):
                self._room = room.tokens if room.cuts else self._room
                completion.had_more_room, completion.is_image_shrunk = bool(room.tokens), message.is_shrunk
                completion.image_size = message.image_size
                return completion
            if not room.after_cut(completion.output_tokens):
                raise self._cut(room)

    async def _mend(
        self, fault: Fault, message: request.Sendable, sent: Mapping[str, Any], room: Room
    ) -> bool:
        """Change what was refused. False where nothing can be."""
        if fault.cause not in (Cause.REFUSED, Cause.TOO_LARGE):
            return False
        name = request.refused_parameter(fault.said, sent)
        if _WANTS_STREAM.search(fault.said) and not ("stream" in sent or "stream" in self.adjustments):
            self.streams = True
        elif name and name not in self.adjustments.values():
            self.adjustments[name] = request.replacement(name)
        elif room.tokens and _ABOUT_ROOM.search(fault.said):
            if not room.after_refusal():
                raise self._cut(room)
        elif name:
            raise Fault(Cause.FATAL, f"{fault} Run it without a token cap.") from None
        else:
            with _reading_images():
                return fault.cause is Cause.TOO_LARGE and await asyncio.to_thread(message.shrink, fault.said)
        return True

    def _cut(self, room: Room) -> Fault:
        where = f"at {room.cut_at:,} tokens" if room.cut_at else "short"
        return Fault(
            Cause.CUT,
            f"{self.endpoint.public_url} cut the reply {where}, and asking for more room did not mend it. "
            "Raise the server's limit, or set a token cap of your own to count such replies as wrong.",
        )

    async def _send(self, message: bytes, sent: Mapping[str, Any]) -> Completion:
        content = request.body(self.endpoint, message, sent)
        completion = self.latest = Completion()
        with self._as_faults():
            async with asyncio.timeout(self.endpoint.timeout):
                if sent.get("stream"):
                    await self._add_streamed(completion, content)
                else:
                    self._add_whole(completion, await self._sdk.post(_PATH, cast_to=bytes, content=content))
        self.input_tokens += completion.input_tokens or 0
        self.output_tokens += completion.output_tokens or 0
        if completion.error:
            raise from_status(self.endpoint, 200, completion.error, {})
        if completion.finish_reason in _FAILED:
            raise self._failed(f"broke off in the middle of its reply ({completion.finish_reason})")
        if not completion.is_reply:
            raise self._failed("sent a response with no reply in it")
        return completion

    async def _add_streamed(self, completion: Completion, content: bytes) -> None:
        import openai

        chunks = await self._sdk.post(
            _PATH, cast_to=object, content=content, stream=True, stream_cls=openai.AsyncStream[object]
        )
        async with chunks:
            if "event-stream" not in chunks.response.headers.get("content-type", ""):
                self._add_whole(completion, await chunks.response.aread())
                return
            async for chunk in chunks:
                if isinstance(chunk, dict):
                    completion.add(chunk)
        if not (completion.finish_reason or completion.error):
            raise self._failed("broke off in the middle of its reply")

    def _add_whole(self, completion: Completion, content: bytes) -> None:
        try:
            body = json.loads(content)
        except (ValueError, RecursionError):
            said = quoted(self.endpoint, content.decode(errors="replace") or "nothing")
            raise self._failed(
                f"did not answer in JSON ({said})", "Check the URL: it usually ends in /v1."
            ) from None
        if not isinstance(body, dict) or body.get("error") or body.get("object") == "error":
            raise from_status(self.endpoint, 200, body, {})
        completion.add(body)

    def _failed(self, what: str, fix: str = "Try again later.") -> Fault:
        return Fault(Cause.SERVER, f"{self.endpoint.public_url} {what}. {fix}")

    @contextmanager
    def _as_faults(self) -> Iterator[None]:
        import openai

        endpoint, url = self.endpoint, self.endpoint.public_url
        try:
            yield
        except Fault:
            raise
        except openai.APIStatusError as error:
            raise from_status(endpoint, error.status_code, error.body, error.response.headers) from None
        except (openai.APIConnectionError, TimeoutError) as error:
            cause = error.__cause__
            if "Connect" in type(cause).__name__:
                reason = quoted(endpoint, str(cause) or "timed out")
                message = f"{url} can't be reached ({reason}). Check the URL, and that the server is running."
                raise Fault(Cause.UNREACHABLE, message) from None
            if isinstance(error, openai.APITimeoutError | TimeoutError):
                message = f"{url} gave no reply in {endpoint.timeout:g} s. Try again, or raise the timeout."
                raise Fault(Cause.TIMEOUT, message) from None
            raise self._failed("dropped the connection") from None
        except openai.APIError as error:
            raise from_status(endpoint, 200, error.body, {}) from None
        except Exception as error:
            # A body that breaks off or can't be decoded raises whatever the layer below raises.
            reason = quoted(endpoint, f"{type(error).__name__}: {error}")
            raise self._failed(f"sent a response that can't be read ({reason})") from None
