"""The owner's own texts as HTML: paragraphs, bold, italics, lists and links, and no markup of their own."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from jinja2.utils import urlize
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

_LINK = {"target": "_blank", "rel": "noreferrer"}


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
