"""The ES modules of `widget`, put into the page itself so that they cost no request."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from seedui.locales import Catalogue
from seedui.ui.render import FOLDER, static

STARTED = "window.seeduiStarted"
"""A promise in the page, kept once the entry module's `start` has run."""

_WIDGET = (FOLDER / "widget").resolve()
_SERVERS_WORDS = ("check.", "format.", "refusal.", "study.", "template.")
_IMPORT = re.compile(r'^(import\s[^";]*)"(\.[^"]+)"', re.MULTILINE)


def module_script(entry: str, words: Catalogue) -> Markup:
    """The text of a script that loads `entry` with all that it imports, and calls its `start`."""
    loader = static("widget/load-modules.js").replace("export function", "function")
    sources = htmlsafe_json_dumps(_sources(_WIDGET / entry))
    messages = {key: text for key, text in words.messages.items() if not key.startswith(_SERVERS_WORDS)}
    start = f"(entry) => entry.start({htmlsafe_json_dumps(messages)})"
    return Markup(f"{{\n{loader}\n{STARTED} ??= loadModules({sources}).then({start});\n}}")


def _sources(entry: Path) -> dict[str, str]:
    """As `load-modules.js` takes them: each after its imports, which are spelt `seedui:NAME`."""
    texts: dict[Path, str] = {}
    imports: dict[Path, list[Path]] = {}

    def read(path: Path) -> None:
        def link(found: re.Match[str]) -> str:
            imported = (path.parent / found[2]).resolve()
            imports[path].append(imported)
            if imported not in imports:
                read(imported)
            return f'{found[1]}"seedui:{_name(imported)}"'

        imports[path] = []
        texts[path] = _IMPORT.sub(link, path.read_text(encoding="utf-8"))

    read(entry)
    return {_name(path): texts[path] for path in TopologicalSorter(imports).static_order()}


def _name(path: Path) -> str:
    return path.relative_to(_WIDGET).as_posix()
