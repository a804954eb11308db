"""HTML from templates, in which every value is escaped, and the scripts and styles beside them."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from seedui import wording
from seedui.locales import PLACEHOLDER, Catalogue, catalogue

FOLDER = Path(__file__).parent


def translator(words: Catalogue) -> Callable[..., Markup]:
    """A template's `t`. A message stays text, and so does each value that is not markup already."""

    def message(key: str, /, **values: object) -> Markup:
        return Markup(PLACEHOLDER.sub(lambda found: escape(values[found[1]]), escape(words.form(key))))

    return message


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = wording.percent
    environment.globals["wording"] = wording
    # A page in another language passes its own `t`, which reaches the macros that it imports `with context`.
    environment.globals["t"] = translator(catalogue())
    return environment


def render(template: str, /, **values: Any) -> str:
    return _templates().get_template(template).render(values)


def static(*patterns: str) -> str:
    """The text of the files that match, each once, in the patterns' order and then by name."""
    found = (sorted(FOLDER.glob(pattern), key=lambda path: path.name) for pattern in patterns)
    paths = dict.fromkeys(path for matches in found for path in matches)
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)
