"""Chat messages as Inspect logs them. evalscope has the same form."""

import base64
from typing import Any

from seedui.importers.harness.run import dig, image_digest, text_at

_IDS = ("question_id", "questionId", "id", "index")


def id_in(metadata: Any) -> str:
    return next(filter(None, (text_at(metadata, name) for name in _IDS)), "")


def parts_of(message: Any, kind: str) -> str:
    """A message's text or its reasoning. Its content is a string, or a list of parts."""
    content = dig(message, "content")
    if not isinstance(content, list):
        return text_at(content) if kind == "text" else ""
    # Redacted reasoning is a provider's cipher text, beside which there may be a summary.
    parts = (part for part in content if dig(part, "type") == kind)
    return "\n".join(text_at(part, "summary" if dig(part, "redacted") else kind) for part in parts)


def images_in(message: Any, attachments: Any = None) -> frozenset[str]:
    content = dig(message, "content")
    named = (text_at(part, "image") for part in content) if isinstance(content, list) else ()
    urls = (text_at(attachments, each.removeprefix("attachment://")) or each for each in named)
    try:
        return frozenset(
            image_digest(base64.b64decode(url.partition(",")[2])) for url in urls if url.startswith("data:")
        )
    except ValueError:
        return frozenset()  # Cut short by hand, to make the file smaller. The text may still do.
