"""Write docs/commands.md from the commands themselves."""

import inspect
from collections.abc import Iterator
from enum import EnumType
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import typer

from seedui.cli.main import build
from seedui.location import Location

SHARED = set(inspect.signature(Location).parameters)

INTRODUCTION = """# Commands

<!-- Written by scripts/docs/write_commands.py. -->

`python app.py FLAGS` is `seedui serve FLAGS`, and `python -m seedui` is `seedui`.
Results go to standard output; progress and warnings go to standard error.
Exit 0 is done, 1 is partly done, and 2 is bad input.

| variable with no flag | what it sets |
|---|---|
| `SEEDUI_PASSWORD` | The owner's password, in place of [the owner's link](answering.md#who-is-the-owner). |
| `SEEDUI_STUDY_TOML` | A study file's text, in place of `--study`. |
| `OPENAI_API_KEY`, `OPENAI_BASE_URL` | The default [endpoint](models.md). |
| `PROLIFIC_TOKEN`, `PROLIFIC_URL` | The token for [Prolific](prolific.md), and another address for its API. |
| `HF_TOKEN`, `HF_HOME`, `HF_ENDPOINT`, `MODELSCOPE_ENDPOINT` | Downloads of [datasets](data.md). |
"""


def leaves(command: Any, name: str) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
        return
    for part, each in command.commands.items():
        yield from leaves(each, f"{name} {part}")


def values_of(hint: Any) -> list[str]:
    """What a flag of this type can be, where it is one of a few words."""
    if isinstance(hint, EnumType):
        return [each.value for each in hint]
    if get_origin(hint) is Literal:
        return list(get_args(hint))
    return [value for part in get_args(hint) for value in values_of(part)]


def table(command: Any, parameters: list[Any]) -> list[str]:
    hints, rows = get_type_hints(command.callback), []
    for each in parameters:
        is_flag = each.opts[0].startswith("-")
        name = ", ".join(each.opts) if is_flag else each.name.upper() + "..." * (each.nargs == -1)
        choices = r"\|".join(values_of(hints[each.name]))
        default = getattr(each.default, "value", each.default)
        variables = [each.envvar] if isinstance(each.envvar, str) else each.envvar or []
        cells = (
            f"`{name} {choices}`".replace(" `", "`"),
            "required"
            if each.required
            else ""
            if default is False or default in (None, "")
            else f"`{default}`",
            ", ".join(f"`{variable}`" for variable in variables),
            (each.help or "").replace("|", r"\|"),
        )
        rows.append(f"| {' | '.join(cells)} |")
    return ["| | default | variable | |", "|---|---|---|---|", *rows, ""] if rows else []


def reference() -> str:
    commands = dict(leaves(typer.main.get_command(build()), "seedui"))
    shared = [each for each in commands["seedui serve"].params if each.name in SHARED]
    lines = [INTRODUCTION, "## Shared flags", "", *table(commands["seedui serve"], shared)]
    for name, command in commands.items():
        is_shared = {each.name for each in command.params} >= SHARED
        lines += [f"## {name}", "", command.help + " Takes the shared flags." * is_shared, ""]
        lines += table(command, [each for each in command.params if not (is_shared and each.name in SHARED)])
    return "\n".join(lines)


if __name__ == "__main__":
    (Path(__file__).resolve().parents[2] / "docs" / "commands.md").write_text(reference(), encoding="utf-8")
