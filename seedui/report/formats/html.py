"""One file that needs nothing else. The Results page uses the same macros and styles."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from seedui.analysis.summary import Report
from seedui.report.document import Block, Link, Table, interval_text, printable
from seedui.report.sections import document


def styles() -> str:
    return files(__package__).joinpath("templates", "report.css").read_text(encoding="utf-8")


@cache
def environment() -> Environment:
    made = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters["interval"] = interval_text
    return made


def fragment(blocks: Sequence[Block], link: Callable[[Link], str] | None) -> Markup:
    """Blocks for a page that has `styles()`. `link` gives a row's `data-compare`."""
    macros: Any = environment().get_template("blocks.html").module
    return Markup(printable(macros.blocks(blocks, link)))


def render(report: Report, figures: Path | None, models: Sequence[str]) -> str:
    page = environment().get_template("report.html")
    return printable(page.render(document=document(report, models), styles=styles()))


def table(shown: Table, figures: object) -> str:
    return str(fragment([shown], None)).strip() + "\n"
