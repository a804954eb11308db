"""Write docs/commands.md from the commands themselves."""

import inspect
from collections import defaultdict
from collections.abc import Iterator
from enum import EnumType
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import typer

from seedui.cli.main import build
from seedui.location import Location
from seedui.wording import listed

SHARED = set(inspect.signature(Location).parameters)

INTRODUCTION = """# Commands

<!-- Written by scripts/docs/write_commands.py. -->

`python app.py FLAGS` is `seedui serve FLAGS`, and `python -m seedui` is `seedui`.
Results go to standard output; progress and warnings go to standard error.
Exit 0 is done, 1 is partly done, and 2 is bad input.

A flag's environment variables are in brackets. These variables have no flag:

- `SEEDUI_PASSWORD`: The owner's password, in place of [the owner's link](answering.md#who-is-the-owner).
- `SEEDUI_STUDY_TOML`: A study file's text, in place of `--study`.
- `OPENAI_API_KEY`, `OPENAI_BASE_URL`: The default [endpoint](models.md).
- `PROLIFIC_TOKEN`, `PROLIFIC_URL`: The token for [Prolific](prolific.md), and another address for its API.
- `HF_TOKEN`, `HF_HOME`, `HF_ENDPOINT`, `MODELSCOPE_ENDPOINT`: For downloads of [datasets](data.md).

## Shared flags

Every command takes these, unless it says otherwise.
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


def describe(parameter: Any, hint: Any) -> str:
    """One line of the list: the name, any default and variables, and the help."""
    is_flag = parameter.opts[0].startswith("-")
    name = ", ".join(parameter.opts) if is_flag else parameter.name.upper() + "..." * (parameter.nargs == -1)
    default = getattr(parameter.default, "value", parameter.default)
    variables = [parameter.envvar] if isinstance(parameter.envvar, str) else parameter.envvar or []
    defaults = [] if default is False or default in (None, "") else [f"default `{default}`"]
    notes = ["required"] * parameter.required + defaults + [f"`{each}`" for each in variables]
    usage = f"{name} {'|'.join(values_of(hint))}".strip()
    brackets = f" ({', '.join(notes)})" if notes else ""
    return f"- `{usage}`{brackets}: {parameter.help}"


def described(command: Any) -> list[tuple[Any, str]]:
    hints = get_type_hints(command.callback)
    return [(each, describe(each, hints[each.name])) for each in command.params]


def reference() -> str:
    """A flag is described where it first comes, and later commands that have the same one point there."""
    commands = dict(leaves(typer.main.get_command(build()), "seedui"))
    shared = [line for each, line in described(commands["seedui serve"]) if each.name in SHARED]
    parts = [INTRODUCTION.strip(), "\n".join(shared)]
    first_in: dict[str, str] = {}
    for name, command in commands.items():
        own, taken, borrowed = [], [], defaultdict(list)
        for parameter, line in described(command):
            flag = f"`{parameter.opts[0]}`"
            if line in shared:
                taken.append(flag)
            elif flag.startswith("`-") and first_in.setdefault(line, name) != name:
                borrowed[first_in[line]].append(flag)
            else:
                own.append(line)
        sentences = [command.help]
        if len(taken) < len(shared):
            sentences.append(f"Of the shared flags it takes {listed(taken) if taken else 'none'}.")
        for other, flags in borrowed.items():
            sentences.append(f"It takes {listed(flags)} as [`{other}`](#{other.replace(' ', '-')}) does.")
        parts += [f"## {name}", " ".join(sentences), "\n".join(own)]
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    (Path(__file__).resolve().parents[2] / "docs" / "commands.md").write_text(reference(), encoding="utf-8")
