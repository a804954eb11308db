"""Cells that hold several values: an item's choices, or its accepted answers."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Mapping
from typing import Any

from seedui.errors import SeeduiError
from seedui.items.item import LETTERS
from seedui.items.layouts.columns import Columns
from seedui.items.layouts.spelled_out import labelled_choices
from seedui.items.readers.json_text import loads
from seedui.items.readers.rows import as_text


def choices_in(values: Mapping[str, Any], columns: Columns, absent: tuple[str, ...]) -> tuple[str, ...]:
    """None, or 2 to 26. `absent` is how the file writes a choice that is not there."""
    if columns.lettered and not values.get(columns.choices):
        cells = [values.get(columns.lettered.get(at, "")) for at in range(max(columns.lettered) + 1)]
    else:
        cells = _listed(values.get(columns.choices))
    if any(isinstance(cell, list | dict | bytes) for cell in cells):
        raise SeeduiError("a choice is not text. Give the choices as a plain list of texts.")
    choices = [as_text(cell) for cell in cells]
    while choices and choices[-1].strip() in absent:
        choices.pop()
    if len(choices) == 1 or len(choices) > len(LETTERS):
        raise SeeduiError(f"an item needs 2 to 26 choices, and this has {len(choices)}. Correct the row.")
    return tuple(choices)


def accepted_in(key: Any, answers: Any) -> tuple[str, ...]:
    """The answers of both cells, the key first. The list keeps its repeats, which `vqa` counts."""
    keys, listed = answers_in(key), answers_in(answers)
    return (*keys, *(Counter(listed) - Counter(keys)).elements())


def answers_in(cell: Any) -> list[str]:
    """A list of texts gives several answers. `[2014, 2016]` in a text cell is one answer, which is a list."""
    if isinstance(cell, str) and re.fullmatch(r"""(?s)\s*\[\s*(['"].*['"]\s*)?\]\s*""", cell):
        cell = _parsed(cell.strip())
    cells = cell if isinstance(cell, list) else [cell]
    # VQAv2 keeps each annotator's answer with their confidence.
    cells = [each.get("answer", each) if isinstance(each, dict) else each for each in cells]
    if any(isinstance(each, list | dict | bytes) for each in cells):
        raise SeeduiError("an answer is not text. Give the answers as a plain list of texts.")
    return [text for each in cells if (text := as_text(each).strip())]


def members_in(text: str) -> list[str]:
    """The members of a list in square brackets, as JSON, Python or NumPy writes it. Other text is one."""
    if not (text.startswith("[") and text.endswith("]")):
        return [text]
    try:
        return [as_text(each) for each in _parsed(text)]
    except SeeduiError:
        return text[1:-1].split(",")


def _listed(cell: Any) -> list[Any]:
    if isinstance(cell, str):
        cell = _parsed(cell.strip())
    if isinstance(cell, list) and len(cell) == 1 and isinstance(cell[0], list):
        return cell[0]
    if isinstance(cell, dict):
        if isinstance(cell.get("text"), list):
            return cell["text"]
        by_letter = {str(letter).strip().upper(): text for letter, text in cell.items()}
        if set(by_letter) != set(LETTERS[: len(cell)]):
            raise SeeduiError("the choices are not named A, B and so on. Name them so, or give a list.")
        return [by_letter[letter] for letter in sorted(by_letter)]
    return cell if isinstance(cell, list) else []


def _parsed(text: str) -> Any:
    """A list that was saved into one cell: as JSON, as Python or NumPy prints it, or split by | or lines."""
    if not text.startswith(("[", "{")):
        parts = [part.strip() for part in text.split("\n" if "\n" in text else "|")]
        if len(labelled := labelled_choices(text)) > len(parts):
            return labelled
        if len(parts) > 1:
            return parts
    else:
        try:
            return loads(text)
        except (ValueError, RecursionError):
            if text.startswith("[[") and text.endswith("]]"):
                text = text[1:-1]
            part = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[-+\w.]+"""
            if text[0] + text[-1] == "[]" and not re.sub(part, "", text[1:-1]).strip(", \r\n"):
                return [_unquoted(each) for each in re.findall(part, text[1:-1])]
    if not text:
        return []
    raise SeeduiError(
        f'the choices "{text[:60]}" can\'t be told apart. Write them as ["one", "two"], or in columns A, B.'
    )


def _unquoted(text: str) -> str:
    if text[0] not in "'\"":
        return text
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # An unknown escape, as in LaTeX, stays as it is.
            return ast.literal_eval(text)
    except (SyntaxError, ValueError):
        return text[1:-1]
