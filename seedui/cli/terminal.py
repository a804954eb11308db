"""Text from datasets, people and models must not give orders to the owner's terminal."""

import re
from typing import Any, TextIO, cast

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|\r(?!\n)")
# JSON leaves these as they are, so in a pipe or a file they are data. The last ones reverse the text.
_HIGH_CONTROL = re.compile(r"[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class _HarmlessStream:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._is_terminal = stream.isatty()

    def write(self, text: str) -> int:
        shown = _CONTROL.sub("\ufffd", _COLOUR.sub("", text))
        self._stream.write(_HIGH_CONTROL.sub("\ufffd", shown) if self._is_terminal else shown)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def harmless(stream: TextIO) -> TextIO:
    """The stream, less colour codes, and with a replacement character for any other control character."""
    return cast(TextIO, _HarmlessStream(stream))


def legible(text: str) -> str:
    """For a table that a person reads, even through a pipe."""
    return _HIGH_CONTROL.sub("\ufffd", text)
