"""Columns of large pages, which seedui reads itself, against pyarrow's reading of the same file."""

import random

import pyarrow
import pytest
from pyarrow import parquet

from seedui.errors import SeeduiError
from seedui.items.readers import large_pages, read_table


def rows():
    noise = random.Random(1)
    # Each repeats its start, so that Snappy refers back, also across the pieces that are read.
    images = [(data := noise.randbytes(noise.randrange(40_000))) + data[:300] + bytes(99) for _ in range(90)]
    cells = [None, *({"bytes": image, "path": "a"} for image in (None, *images[:9], *images))]
    return [
        {"image": cell, "n": n, "raw": noise.choice([None, b"", *images[:3]]), "text": images[n % 90].hex()}
        for n, cell in enumerate(cells)
    ]


@pytest.fixture
def streamed(monkeypatch):
    """One entry for each column that was not left to pyarrow."""
    calls, values = [], large_pages._values
    monkeypatch.setattr(large_pages, "LARGE_PAGE_BYTES", 5_000)
    monkeypatch.setattr(large_pages, "_values", lambda *given: calls.append(given) or values(*given))
    return calls


@pytest.mark.parametrize(
    ("style", "columns"),
    [
        ({}, 3),
        ({"write_batch_size": 7, "data_page_size": 10_000, "write_page_checksum": True}, 3),
        ({"use_dictionary": False, "compression": "none"}, 3),
        ({"row_group_size": 60}, 6),
        ({"data_page_version": "1.0", "write_batch_size": 7}, 3),
        ({"data_page_version": "2.0"}, 3),
        ({"compression": "zstd"}, 0),
    ],
)
def test_each_value_is_the_one_that_was_written(tmp_path, streamed, style, columns):
    written = rows()
    parquet.write_table(pyarrow.Table.from_pylist(written), tmp_path / "q.parquet", **style)
    table = read_table(tmp_path / "q.parquet", ["n"])
    assert (len(streamed), table.columns) == (columns, tuple(written[0]))
    assert [row.values == each for row, each in zip(table.rows, written, strict=True)] == [True] * len(
        written
    )


@pytest.mark.parametrize("place", [4, 24])
def test_a_damaged_page_is_a_clear_error(tmp_path, streamed, place):
    path = tmp_path / "q.parquet"
    parquet.write_table(pyarrow.Table.from_pylist(rows()), path)
    with path.open("r+b") as file:
        file.seek(place)
        file.write(b"\xff" * 40)
    with pytest.raises(SeeduiError, match="damaged"):
        read_table(path, ["n"])
