"""People and models answer multiple-choice questions about images, side by side."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from seedui.errors import SeeduiError
    from seedui.items import Item, load_items
    from seedui.scoring.replies.choice import extract_choice
    from seedui.workspace import load_responses

__all__ = ["Item", "SeeduiError", "extract_choice", "load_items", "load_responses"]

_HOMES = {
    "Item": "seedui.items",
    "SeeduiError": "seedui.errors",
    "extract_choice": "seedui.scoring.replies.choice",
    "load_items": "seedui.items",
    "load_responses": "seedui.workspace",
}


def __getattr__(name: str) -> Any:
    # Lazy, so that importing one subpackage does not load the others.
    if name not in _HOMES:
        raise AttributeError(f"module 'seedui' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
