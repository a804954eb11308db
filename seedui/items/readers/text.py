"""Bytes as text, and hand-written TOML. A code page is never guessed: a short file fits several."""

import io
import json
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from seedui.errors import SeeduiError
from seedui.items import limits
from seedui.items.readers.rows import Request

_MARKED = ("utf-8-sig", "utf-16", "utf-32")
_NAME_IT = "with --encoding, such as cp1252 (Western Windows), cp1251, gbk or mac_roman"


class WrongEncoding(SeeduiError):
    def __init__(self, cause: str) -> None:
        self.without_flag = f'{cause} Save it again as UTF-8 (in Excel, as "CSV UTF-8").'
        """For a page, which has no --encoding."""
        super().__init__(f"{self.without_flag} Or, on the command line, name its encoding {_NAME_IT}.")


@contextmanager
def open_text(request: Request) -> Iterator[IO[str]]:
    """The file as text, with its line ends as they are. The file itself stays open afterwards."""
    request.file.seek(0)
    encoding: str = json.detect_encoding(request.file.read(4))
    # One --encoding serves all of a command's files, and must not garble those that are Unicode.
    if request.encoding and encoding not in _MARKED and not _is_utf8_beyond_ascii(request.file):
        encoding = request.encoding
        try:
            "".encode(encoding)
        except LookupError as error:
            raise SeeduiError(f'"{encoding}" is not an encoding. Name one {_NAME_IT}.') from error
    try:
        with _decoded(request.file, encoding) as text:
            yield text
    except UnicodeError as error:
        raise WrongEncoding(_cause(request.file, request.name, encoding)) from error


def lines(text: IO[str], name: str) -> Iterator[str]:
    while line := text.readline(limits.ROW_BYTES + 1):
        limits.check_size(name, "a row", len(line), limits.ROW_BYTES)
        # Joined files leave marks in the middle, and DOS tools a Ctrl-Z at the end.
        yield line.lstrip("\ufeff").rstrip("\x1a\0")


def read_text(path: Path) -> str:
    """A hand-written file of settings, as Notepad or any other editor saves it. Raises OSError."""
    return decode_text(path.read_bytes(), str(path))


def decode_text(data: bytes, name: str) -> str:
    encoding = json.detect_encoding(data)
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except UnicodeError as error:
        cause = _cause(io.BytesIO(data), name, encoding)
        raise SeeduiError(f"{cause} Save it again with the encoding UTF-8.") from error


@contextmanager
def _decoded(file: IO[bytes], encoding: str, errors: str = "strict") -> Iterator[IO[str]]:
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, errors, newline="")
    try:
        yield text
    finally:
        if not file.closed:
            text.detach()


def _is_utf8_beyond_ascii(file: IO[bytes]) -> bool:
    try:
        with _decoded(file, "utf-8") as text:
            return False in {block.isascii() for block in iter(lambda: text.read(limits.MB), "")}
    except UnicodeError:
        return False


def _cause(file: IO[bytes], name: str, encoding: str) -> str:
    # Text is decoded a block ahead, so the error itself does not tell the line.
    with _decoded(file, encoding, "replace") as text, suppress(UnicodeError):
        if number := next((n for n, line in enumerate(lines(text, name), 1) if "\ufffd" in line), None):
            name += f", line {number}"
    return f"{name}: this is not {encoding.removesuffix('-sig').upper()} text, or is cut short."


def parse_toml(text: str, origin: str) -> dict[str, Any]:
    too_deep = f"{origin} nests lists or tables more than {limits.NESTING} deep. Flatten them."
    try:
        document = tomllib.loads(text.removeprefix("\ufeff"))
    except RecursionError as error:
        raise SeeduiError(too_deep) from error
    except ValueError as error:
        raise SeeduiError(
            f'{origin} is not valid TOML: {error}. Text needs "straight quotes", '
            "and true and false are in lower case."
        ) from error
    # Dotted keys nest without troubling the parser, and would overflow whatever walks the result.
    if limits.is_too_deep(document):
        raise SeeduiError(too_deep)
    return document
