"""A model's reply, gathered from a whole response or from a stream's chunks."""

import time
from dataclasses import dataclass, field
from typing import Any

_LONGEST_LABEL = 200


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


@dataclass
class Completion:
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
        choices = body.get("choices")
        choice = choices[0] if isinstance(choices, list) and choices else None
        if not isinstance(choice, dict) or choice.get("index"):
            return
        self.finish_reason = _text(choice.get("finish_reason")) or self.finish_reason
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
        return self.finish_reason == "length" or self.is_blocked

    @property
    def is_all_reasoning(self) -> bool:
        """Some servers put the whole of a finished reply in the reasoning field."""
        return bool(self.reasoning) and not (self.text.strip() or self.refusal or self.is_cut_off)

    @property
    def is_reply(self) -> bool:
        """False where nothing came and nothing says why: that is the endpoint's failure, not the model's."""
        explained = self.refusal or self.reasoning or self.is_cut_off
        return self.finish_reason != "error" and bool(self.has_content or explained)
