"""A parquet column of images, read a value at a time.

pyarrow writes 1,024 values to a page, however large they are, and holds four copies of a page to read it.
This reads what it writes by default, and leaves any other column to it. The format is described at
https://parquet.apache.org/docs/file-format/.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from seedui.items import limits
from seedui.items.images import Spool

LARGE_PAGE_BYTES = 32 * limits.MB
_PAGE_VALUES = 1024
_LEAST_PACKED_SHARE = 0.9
"""Images hardly pack. What packs well has too many pieces to walk through in Python."""
_ENCODINGS = {"PLAIN", "RLE", "PLAIN_DICTIONARY", "RLE_DICTIONARY"}
_DICTIONARY = 2
_PLAIN = 0
_WINDOW = 2**16
"""How far back Snappy's encoders refer."""


@dataclass(frozen=True)
class _ParquetPage:
    kind: int
    start: int
    size: int
    values: int
    encoding: int
    level_bytes: int | None = None
    """In the format's second version, the levels come first and are never packed."""
    is_packed: bool = True


class _Stream:
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._block, self._at = blocks, b"", 0
        self.position = 0

    def read(self, size: int) -> bytes:
        limits.check_size("A parquet value", "its size", size, limits.ROW_BYTES)
        self.position += size
        parts = []
        while size > len(self._block) - self._at:
            parts.append(self._block[self._at :])
            size -= len(parts[-1])
            self._block, self._at = next(self._blocks, b""), 0
            if not self._block:
                raise ValueError("a page ends too soon")
        self._at += size
        return b"".join((*parts, self._block[self._at - size : self._at]))

    def varint(self) -> int:
        number = 0
        for shift in range(0, 70, 7):
            number |= ((byte := self.read(1)[0]) & 0x7F) << shift
            if byte < 0x80:
                break
        return number

    def sized(self) -> bytes:
        return self.read(int.from_bytes(self.read(4), "little"))

    def rest(self) -> Iterator[bytes]:
        yield self._block[self._at :]
        yield from self._blocks


def large_column(source: IO[bytes], column: Any, chunk: Any) -> Iterator[bytes | str | None] | None:
    """The values of one row group's `chunk`, or None where pyarrow should read them."""
    page_bytes = chunk.total_uncompressed_size * min(1, _PAGE_VALUES / max(1, chunk.num_values))
    is_suited = (
        page_bytes > LARGE_PAGE_BYTES
        and column.physical_type == "BYTE_ARRAY"
        and column.logical_type.type in ("NONE", "STRING")
        and not column.max_repetition_level
        and chunk.compression in ("SNAPPY", "UNCOMPRESSED")
        and chunk.total_compressed_size > _LEAST_PACKED_SHARE * chunk.total_uncompressed_size
        and set(chunk.encodings) <= _ENCODINGS
    )
    if not is_suited:
        return None
    is_packed = chunk.compression == "SNAPPY"
    values = _values(source, _pages(source, chunk), is_packed, column.max_definition_level)
    if column.logical_type.type == "STRING":
        return (None if value is None else value.decode() for value in values)
    return values


def _blocks(source: IO[bytes], start: int, end: int, size: int = limits.MB) -> Iterator[bytes]:
    for at in range(start, end, size):
        source.seek(at)  # pyarrow reads the other columns from the same file.
        yield source.read(min(size, end - at))


def _pages(source: IO[bytes], chunk: Any) -> Iterator[_ParquetPage]:
    at = chunk.dictionary_page_offset or chunk.data_page_offset
    end = at + chunk.total_compressed_size
    while at < end:
        header = _thrift_struct(stream := _Stream(_blocks(source, at, end, 4096)))
        # By the fields' numbers in parquet.thrift.
        place = header[1], at + stream.position, header[3]
        if second := header.get(8):
            page = _ParquetPage(*place, second[1], second[4], second[5], second.get(7, True))
        else:
            first = header.get(5) or header[7]
            page = _ParquetPage(*place, first[1], first[2])
        if page.size < 0 or page.values > limits.ROWS:
            raise ValueError("a page's size can't be right")
        yield page
        at = page.start + page.size


def _thrift_struct(stream: _Stream) -> dict[int, Any]:
    """In Thrift's compact protocol, with the types that a page's header has."""
    found: dict[int, Any] = {}
    number = 0
    while head := stream.read(1)[0]:
        number, kind = number + (head >> 4), head & 0x0F
        if kind in (4, 5, 6):
            zigzag = stream.varint()
            found[number] = (zigzag >> 1) ^ -(zigzag & 1)
        elif kind == 8:
            found[number] = stream.read(stream.varint())
        elif kind == 12:
            found[number] = _thrift_struct(stream)
        elif kind in (1, 2):
            found[number] = kind == 1
        else:
            raise ValueError("a page's header can't be read")
    return found


def _values(
    source: IO[bytes], pages: Iterator[_ParquetPage], is_packed: bool, full_level: int
) -> Iterator[bytes | None]:
    spool, dictionary = Spool(), []
    for page in pages:
        stream = _Stream(_blocks(source, page.start, page.start + page.size))
        level_bytes = None if page.level_bytes is None else stream.read(page.level_bytes)
        if is_packed and page.is_packed:
            stream = _Stream(_unpacked(stream))
        if page.kind == _DICTIONARY:
            for _ in range(page.values):
                value = stream.sized()
                dictionary.append(partial(spool.read, spool.write(value), len(value)))
            continue
        levels = [0] * page.values
        if full_level:
            encoded = stream.sized() if level_bytes is None else level_bytes
            levels = _runs(_Stream(iter([encoded])), full_level.bit_length(), page.values)
        if page.encoding == _PLAIN:
            yield from (stream.sized() if level == full_level else None for level in levels)
        else:
            filled = levels.count(full_level)
            places = _runs(stream, stream.read(1)[0], filled)[::-1] if filled else []
            yield from (dictionary[places.pop()]() if level == full_level else None for level in levels)


def _runs(stream: _Stream, bits: int, wanted: int) -> list[int]:
    """Parquet's mix of repeated and bit-packed numbers."""
    numbers: list[int] = []
    while len(numbers) < wanted:
        length, is_packed = divmod(stream.varint(), 2)
        left = wanted - len(numbers)
        if is_packed:
            packed = int.from_bytes(stream.read(length * bits), "little")
            numbers += [(packed >> at * bits) % 2**bits for at in range(min(8 * length, left))]
        else:
            numbers += [int.from_bytes(stream.read((bits + 7) // 8), "little")] * min(length, left)
    return numbers


def _unpacked(stream: _Stream) -> Iterator[bytes]:
    """Snappy in pieces. Each is given to the codec behind a literal of the text that it may refer back to."""
    from pyarrow import Codec

    stream.varint()
    window = pending = b""
    for block in stream.rest():
        pending += block
        used, size = _whole_elements(pending)
        if size:
            total = len(window) + size
            length = bytes((total >> shift) & 0x7F | (0x80 if shift < 28 else 0) for shift in range(0, 35, 7))
            literal = b"\xf4" + (len(window) - 1).to_bytes(2, "little") + window if window else b""
            text = Codec("snappy").decompress(length + literal + pending[:used], total, asbytes=True)
            yield text[len(window) :]
            window, pending = text[-_WINDOW:], pending[used:]


def _whole_elements(packed: bytes) -> tuple[int, int]:
    """How many bytes are whole Snappy elements, and how many those unpack to."""
    at = size = 0
    while at < len(packed):
        upper, kind = divmod(packed[at], 4)
        if kind == 1:
            step, length = 2, upper % 8 + 4
        elif kind:
            step, length = 2 * kind - 1, upper + 1
        elif upper < 60:
            step, length = upper + 2, upper + 1
        else:
            length = int.from_bytes(packed[at + 1 : at + upper - 58], "little") + 1
            step = upper - 58 + length
        if at + step > len(packed):
            break
        at, size = at + step, size + length
    return at, size
