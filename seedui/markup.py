"""Markdown as HTML that is safe in a page: the owner's own texts, and models' replies."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

from jinja2.utils import urlize
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

_LINK = {"target": "_blank", "rel": "noreferrer"}
_FORMULA = re.compile(
    r"""\\\[ (?P<display>(?:(?!\\\[).)+?) \\\]
    | \$\$ (?P<dollars>[^$]+) \$\$
    | \\\( ((?:(?!\\\().)+?) \\\)
    | (\\boxed\{ (?:[^{}]|\{[^{}]*\})* \})
    # Pandoc's rule tells maths from money: no space inside the signs, and no digit after them.
    | (?<![A-Za-z0-9\\]) \$ ([^\s$] (?:[^$\n]*[^\s$\\(])?) \$ (?![0-9])
    | \$[ ] (?=[^$\n]*[\\=^_]) ([^$\n]+) [ ]\$ (?![ ]?[0-9])""",
    re.VERBOSE | re.DOTALL,
)
_TIMES = re.compile(r"(?<=[A-Za-z0-9)])\*(?=[A-Za-z0-9(])|(?<=[0-9])\*\*(?=[0-9])")


@lru_cache(maxsize=64)
def markdown_html(text: str) -> Markup:
    """Safe to put into a page. HTML stays text, no image loads, and a link is http, https or mailto."""
    return Markup(_parser().render(text).strip())


class _SafeMarkdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://", "mailto:"))


@cache
def _parser() -> MarkdownIt:
    parser = _SafeMarkdown("zero", {"breaks": True})
    parser.enable(["list", "emphasis", "link", "autolink", "newline", "escape"])
    parser.add_render_rule("link_open", _link_open)
    parser.add_render_rule("text", _text)
    return parser


def _link_open(renderer: Any, tokens: Sequence[Token], at: int, *rest: Any) -> str:
    """In a new tab, so that an annotator keeps their place."""
    tokens[at].attrs.update(_LINK)
    return renderer.renderToken(tokens, at, *rest)


def _text(renderer: Any, tokens: Sequence[Token], at: int, *rest: Any) -> str:
    """A bare address becomes a link too."""
    in_link = sum(each.nesting for each in tokens[:at] if each.tag == "a")
    text = tokens[at].content
    return str(escape(text)) if in_link else urlize(text, rel=_LINK["rel"], target=_LINK["target"])


@lru_cache(maxsize=64)
def reply_html(text: str) -> Markup:
    """HTML, images and links stay text. A formula is marked `data-rich`, for the page's KaTeX."""
    return Markup(_reply_parser().render(_with_formulas_unbroken(text)).strip())


class TextRun(NamedTuple):
    text: str
    style: Literal["plain", "bold", "maths"] = "plain"


def text_runs(text: str) -> Iterator[TextRun]:
    """A dataset's text, which may have maths and is no Markdown."""
    start = 0
    for found in _FORMULA.finditer(text):
        yield from (TextRun(text[start : found.start()]), TextRun(_tex(found), "maths"))
        start = found.end()
    yield TextRun(text[start:])


def reply_runs(text: str) -> Iterator[TextRun]:
    """A reply as running text, for a figure."""
    for block in _reply_parser().parse(_with_formulas_unbroken(text)):
        if block.type == "list_item_open":
            yield TextRun(f"{block.info}. " if block.info else "• ")
        is_bold = False
        for token in block.children or ([block] if block.content else []):
            is_bold = token.nesting > 0 if token.tag == "strong" else is_bold
            style: Any = "maths" if token.type == "formula" else "bold" if is_bold else "plain"
            yield TextRun(" " if token.tag == "br" else token.content, style)
        yield TextRun(" | " if block.type in ("td_close", "th_close") else " ")


def _tex(found: re.Match[str]) -> str:
    return next(filter(None, found.groups())).strip()


def _with_formulas_unbroken(text: str) -> str:
    """A line of a formula that starts with a minus would open a list."""
    return _FORMULA.sub(lambda found: found[0].replace("\n", " "), text)


@cache
def _reply_parser() -> MarkdownIt:
    parser = MarkdownIt("zero", {"breaks": True})
    parser.enable(["list", "emphasis", "newline", "escape", "heading", "hr", "table", "fence", "backticks"])
    parser.inline.ruler.before("escape", "formula", _read_maths)
    parser.add_render_rule("formula", _formula)
    # A reply's headings are no part of the page's outline.
    parser.add_render_rule("heading_open", lambda *_: "<p><strong>")
    parser.add_render_rule("heading_close", lambda *_: "</strong></p>")
    return parser


def _read_maths(state: StateInline, silent: bool) -> bool:
    """Ahead of Markdown, which would take the stars out of `3*4*5` and the backslashes out of TeX."""
    if not (found := _FORMULA.match(state.src, state.pos) or _TIMES.match(state.src, state.pos)):
        return False
    if not silent and found.re is _TIMES:
        state.pending += found[0]
    elif not silent:
        token = state.push("formula", "", 0)
        token.content, token.markup = _tex(found), "[]" if found.lastgroup else "()"
    state.pos = found.end()
    return True


def _formula(renderer: Any, tokens: Sequence[Token], at: int, *rest: Any) -> str:
    opening, closing = tokens[at].markup[0], tokens[at].markup[1]
    return f"<span data-rich>\\{opening}{escape(tokens[at].content)}\\{closing}</span>"
