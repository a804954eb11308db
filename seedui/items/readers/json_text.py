"""JSON and JSON Lines. A number keeps the digits that it was written with."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO, Any

from seedui.errors import SeeduiError
from seedui.items import limits
from seedui.items.images import IMAGE_SUFFIXES
from seedui.items.readers.rows import Number, Request, Row, column_name, rows_of_objects, too_deep
from seedui.items.readers.text import lines, open_text

_QUESTION_LISTS = ("questions", "qas", "qa_pairs")


def read(request: Request) -> Iterator[Row]:
    objects = ((number, each) for number, entry in _objects(request) for each in _unnested(request, entry))
    return rows_of_objects(request, objects)


def _fits(request: Request, value: Any) -> bool:
    return isinstance(value, dict) and request.is_header({column_name(name) for name in value})


def _unnested(request: Request, entry: Any) -> list[Any]:
    """An image's entry may list its questions. Each is then a row, with the entry's other fields."""
    for name in _QUESTION_LISTS if isinstance(entry, dict) else ():
        inner = entry.get(name)
        if isinstance(inner, list) and inner and all(_fits(request, each) for each in inner):
            shared = {field: value for field, value in entry.items() if field != name}
            return [shared | each for each in inner]
    return [entry]


def loads(text: str) -> Any:
    return _decoder().decode(text)


def _decoder() -> json.JSONDecoder:
    return json.JSONDecoder(
        parse_int=Number,
        parse_float=Number,
        parse_constant=lambda word: None if word == "NaN" else word,
        strict=False,
    )


def _objects(request: Request) -> Iterator[tuple[int, Any]]:
    decoder = _decoder()
    size = request.file.seek(0, 2)
    number = 0
    try:
        with open_text(request) as text:
            if _is_whole_object(request, decoder, _first_line(text)):
                text.seek(0)
                for number, line in enumerate(lines(text, request.name), 1):
                    if line.strip():
                        yield number, decoder.decode(line)
                return
            limits.check_size(
                request.name, "the JSON document (JSON Lines may be larger)", size, limits.WHOLE_BYTES
            )
            text.seek(0)
            documents = list(_documents(decoder, text.read().lstrip("\ufeff").rstrip("\x1a\0")))
    except json.JSONDecodeError as error:
        raise SeeduiError(
            f"{request.name}, line {number or error.lineno}, column {error.colno}: this is not valid JSON "
            f"({error.msg}). Remove any comment, code fence or trailing comma there, "
            "or copy the file again if it is cut short."
        ) from error
    except RecursionError as error:
        raise too_deep(request.name) from error
    yield from enumerate(chain.from_iterable(_entries(request, each) for each in documents), 1)


def _first_line(text: IO[str]) -> str:
    while (line := text.readline(limits.ROW_BYTES)).isspace():
        pass
    return line.lstrip("\ufeff")


def _is_whole_object(request: Request, decoder: json.JSONDecoder, line: str) -> bool:
    if not line.lstrip().startswith("{"):
        return False
    try:
        entry = decoder.decode(line)
    except json.JSONDecodeError:
        return False
    return _entries(request, entry) == [entry]


def _documents(decoder: json.JSONDecoder, text: str) -> Iterator[Any]:
    """One document, or several in a row as jq writes them."""
    end = 0
    while (end := json.decoder.WHITESPACE.match(text, end).end()) < len(text):  # type: ignore[attr-defined]
        document, end = decoder.raw_decode(text, end)
        yield document


def _entries(request: Request, document: Any) -> list[Any]:
    """The rows of a list, of an object around one list, of an object by id, or of one by column."""

    fits = partial(_fits, request)
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if fits(document):
        if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
        if all(isinstance(value, dict) for value in values):
            return [{name: column.get(at) for name, column in document.items()} for at in values[0]]
        return [document]
    lists = [name for name, value in document.items() if isinstance(value, list) and value and fits(value[0])]
    if len(lists) > 1:
        raise SeeduiError(f"{request.name} holds several lists ({', '.join(lists)}). Keep one in the file.")
    # With an image beside it, the list is of that image's questions.
    if lists and not (lists[0] in _QUESTION_LISTS and any(map(_names_image, values))):
        return document[lists[0]]
    are_alike = len(values) > 1 and all(
        isinstance(each, dict) and each.keys() == values[0].keys() for each in values
    )
    if are_alike or (values and all(map(fits, values))):
        return [row if "id" in map(column_name, row) else {"id": at, **row} for at, row in document.items()]
    return [document]


def _names_image(value: Any) -> bool:
    return isinstance(value, str) and value.lower().endswith(IMAGE_SUFFIXES)
