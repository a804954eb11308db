"""How large an input may be. Each limit is far above real use, and docs/data.md lists them."""

from typing import Any

from seedui.errors import SeeduiError

MB = 1024**2
GB = 1024**3

FILE_BYTES = 16 * GB
WHOLE_BYTES = 1 * GB
"""A JSON document, or an unpacked workbook: the forms that can't be read a row at a time."""
UNPACKED_BYTES = 32 * GB
PACKING_RATIO = 500
"""How many times larger than its packed size a zip's member of over `SMALL_MEMBER_BYTES` may be."""
SMALL_MEMBER_BYTES = 64 * MB
ROW_BYTES = 384 * MB
IMAGE_BYTES = 256 * MB
PIXELS = 100_000_000
ROWS = 2_000_000
COLUMNS = 2_000
FILES = 1_000_000
NESTING = 32
ZIP_NESTING = 2


def size_text(size: int) -> str:
    return f"{size / GB:,.3g} GB" if size >= GB else f"{size / MB:,.0f} MB"


def check_size(place: str, what: str, size: int, limit: int) -> None:
    if size > limit:
        raise SeeduiError(
            f"{place}: {what} is over the limit of {size_text(limit)}. Split it, or make it smaller."
        )


def check_count(place: str, what: str, count: int, limit: int) -> None:
    if count > limit:
        raise SeeduiError(f"{place} has more than the limit of {limit:,} {what}. Split it, or remove some.")


def is_too_deep(document: dict[str, Any]) -> bool:
    """Whether lists and dicts lie more than `NESTING` deep in it."""
    level: list[Any] = [document]
    for _ in range(NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, list | dict)
        ]
        if not level:
            return False
    return True
