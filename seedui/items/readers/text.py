"""Text files, and hand-written TOML."""

import codecs
import io
import logging
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from seedui.errors import SeeduiError
from seedui.items import limits
from seedui.items.readers.rows import Request

log = logging.getLogger(__name__)

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_FIX = "Save it as UTF-8, or name its encoding with --encoding (such as cp1252, cp1251, gbk or mac_roman)."

# What other code pages look like when they are read as the Western one.
_NOT_WESTERN = re.compile(
    r"\ufffd"
    r"|[À-ÿ]{4}"
    r"|(?<![A-Za-zÀ-ÿ])[À-ÖØ-öø-ÿ]{3}(?![A-Za-z])"
    r"|[a-z][À-ÖØ-ÞŠŽŒŸ]"
    r"|[A-Za-zÀ-ÿ][¡-¬¯±-³µ¶¸-¿ƒˆ˜†‡‰‹›‚„][a-zß-öø-ÿ]"
    r"|[À-ÖØ-ÿ][¡-¨¬¯±µ¶¸¼-¿]|[¢-¨¬¯¶¸¼-¾ƒ‚][À-ÿ]"
    r"|[À-ÖØ-Þ][À-ÖØ-Þ][ß-ÿ]|[ß-ÿ][À-ÖØ-Þ]"
)
_UTF8_LETTER = re.compile(
    rb"[\xc2-\xc5][\x80-\xbf]|\xe2[\x80-\x88][\x80-\xbf]|(?:[\xe3-\xe9][\x80-\xbf]{2}){3}"
)


@contextmanager
def open_text(request: Request) -> Iterator[IO[str]]:
    """The file as text, with its line ends as they are. The file itself stays open afterwards."""
    encoding = _encoding(request)
    request.file.seek(0)
    text = io.TextIOWrapper(request.file, encoding, newline="")
    try:
        yield text
    except UnicodeError as error:
        raise SeeduiError(f"{request.name} is not valid {encoding} text, or is cut short. {_FIX}") from error
    finally:
        if not request.file.closed:
            text.detach()


def lines(text: IO[str], name: str) -> Iterator[str]:
    while line := text.readline(limits.ROW_BYTES + 1):
        limits.check_size(name, "a row", len(line), limits.ROW_BYTES)
        # Joined files leave marks in the middle, and DOS tools a Ctrl-Z at the end.
        yield line.lstrip("\ufeff").rstrip("\x1a\0")


def read_text(path: Path) -> str:
    """A hand-written file of settings, as Notepad or any other editor saves it. Raises OSError."""
    data = path.read_bytes()
    try:
        return io.TextIOWrapper(io.BytesIO(data), _marked(data) or "utf-8").read()
    except UnicodeError as error:
        raise SeeduiError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from error


def _marked(start: bytes) -> str | None:
    return next((encoding for mark, encoding in _MARKS.items() if start.startswith(mark)), None)


def _encoding(request: Request) -> str:
    request.file.seek(0)
    start = request.file.read(4096)
    if marked := _marked(start):
        return marked
    if request.encoding:
        try:
            "".encode(request.encoding)
        except LookupError as error:
            raise SeeduiError(f'"{request.encoding}" is not an encoding. {_FIX}') from error
        return request.encoding
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 10 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-le" if odd > even else "utf-16-be"
    if len(re.findall(rb"[\0-\x08\x0e-\x19]", start.rstrip(b"\0"))) > len(start) / 25:
        raise SeeduiError(f"{request.name} is not a table. Use CSV, TSV, xlsx, JSON, JSON Lines or parquet.")
    return "utf-8" if _is_utf8(request.file) else _code_page(request)


def _is_utf8(file: IO[bytes]) -> bool:
    file.seek(0)
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        while block := file.read(limits.MB):
            decoder.decode(block)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return False
    return True


def _code_page(request: Request) -> str:
    """Windows' Western code page, where every line is plausible in it. Any other has to be named."""
    request.file.seek(0)
    example = ""
    for number, line in enumerate(iter(lambda: request.file.readline(limits.ROW_BYTES), b""), 1):
        if line.isascii():
            continue
        place = f"{request.name}, line {number}"
        if _UTF8_LETTER.search(line):
            raise SeeduiError(f"{place} is in UTF-8, but other text in the file is not. {_FIX}")
        text = line.decode("cp1252", errors="replace")
        if odd := _NOT_WESTERN.search(text):
            seen = text[max(0, odd.start() - 10) : odd.end() + 10].strip()
            raise SeeduiError(f'{place}: the encoding is not UTF-8, and as cp1252 it reads "{seen}". {_FIX}')
        if not example and (word := re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", text)):
            example = word[0]
    log.warning(
        '%s is not UTF-8, so it was read as cp1252. If "%s" looks wrong, pass --encoding.',
        request.name,
        example,
    )
    return "cp1252"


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
