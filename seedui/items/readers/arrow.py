"""Parquet, and the Arrow files of a `datasets` folder, a few rows at a time."""

import json
from collections.abc import Iterable, Iterator
from typing import IO, Any

from seedui.errors import SeeduiError
from seedui.items import limits
from seedui.items.readers.large_pages import large_column
from seedui.items.readers.rows import Request, Row, rows_of_objects

_BATCH = 32
_NO_MORE = object()


def read(request: Request) -> Iterator[Row]:
    return rows_of_objects(request, enumerate(_objects(request), 1))


def _objects(request: Request) -> Iterator[dict[str, Any]]:
    import pyarrow

    try:
        schema, entries = _open(request)
        labels = _class_labels(schema)
        for entry in entries:
            for column, names in labels.items():
                entry[column] = names.get(entry.get(column))
            yield entry
    except (pyarrow.ArrowException, OSError, LookupError, ValueError) as error:
        raise SeeduiError(f"{request.name} is damaged or cut short ({error}). Copy it again.") from error
    finally:
        pyarrow.default_memory_pool().release_unused()


def _open(request: Request) -> tuple[Any, Iterator[dict[str, Any]]]:
    from pyarrow import ipc, parquet

    start = request.file.read(6)
    request.file.seek(0)
    if start == b"ARROW1":
        table = ipc.open_file(request.file)
        return table.schema, _entries(map(table.get_batch, range(table.num_record_batches)))
    if not start.startswith(b"PAR1"):
        stream = ipc.open_stream(request.file)
        return stream.schema, _entries(stream)
    file = parquet.ParquetFile(request.file, buffer_size=limits.MB, pre_buffer=False)
    groups = range(file.num_row_groups)
    limits.check_count(request.name, "rows", file.metadata.num_rows, limits.ROWS)
    unpacked = sum(file.metadata.row_group(group).total_byte_size for group in groups)
    limits.check_size(request.name, "its unpacked size", unpacked, limits.UNPACKED_BYTES)
    return file.schema_arrow, (entry for group in groups for entry in _row_group(request.file, file, group))


def _entries(batches: Iterable[Any]) -> Iterator[dict[str, Any]]:
    for batch in batches:
        for start in range(0, len(batch), _BATCH):
            yield from batch.slice(start, _BATCH).to_pylist()


def _row_group(source: IO[bytes], file: Any, group: int) -> Iterator[dict[str, Any]]:
    names, chunks = file.schema_arrow.names, file.metadata.row_group(group)
    columns = [file.schema.column(at) for at in range(chunks.num_columns)]
    # A column of its own, or a field of one, as `image.bytes` is.
    large = {
        column.path: values
        for at, column in enumerate(columns)
        if column.path.count(".") < 2
        and column.path.partition(".")[0] in names
        and (values := large_column(source, column, chunks.column(at)))
    }
    others = [column.path for column in columns if column.path not in large] if large else None
    for entry in _entries(file.iter_batches(_BATCH, [group], others, use_threads=False)):
        for path, values in large.items():
            name, _, field = path.partition(".")
            if (value := next(values, _NO_MORE)) is _NO_MORE:
                raise ValueError(f"the column {path} is short")
            if not field:
                entry[name] = value
            elif value is not None or entry.get(name):
                entry[name] = {field: value, **(entry.get(name) or {})}
        yield {name: entry.get(name) for name in names} if large else entry


def _class_labels(schema: Any) -> dict[str, dict[Any, str]]:
    """`datasets` stores a ClassLabel as a number, and its names in the schema."""
    notes = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    return {
        column: dict(enumerate(feature["names"]))
        for column, feature in notes.get("info", {}).get("features", {}).items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel" and "names" in feature
    }
