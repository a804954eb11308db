import pytest

from seedui.markup import markdown_html


def test_bold_lists_links_and_line_ends_show():
    html = markdown_html("**Read** [this](https://example.org/a?b=1&c=2)\nnow\n\n- one\n- a@example.org")
    assert "<strong>Read</strong>" in html
    assert '<a href="https://example.org/a?b=1&amp;c=2" target="_blank" rel="noreferrer">this</a><br' in html
    assert "<li>one</li>" in html
    assert 'href="mailto:a@example.org"' in html


@pytest.mark.parametrize("text", ["See https://example.org/x.", "<https://example.org/x>"])
def test_an_address_is_one_link(text):
    assert markdown_html(text).count('<a href="https://example.org/x"') == 1


@pytest.mark.parametrize(
    "text",
    [
        "<b onclick=x>a</b>",
        "[a](javascript:x)",
        "[a](/owner)",
        "<ftp://host>",
        "![a](data:image/png,x)",
        "# a",
    ],
)
def test_nothing_else_becomes_markup(text):
    assert "<" not in markdown_html(text).removeprefix("<p>").removesuffix("</p>")


def test_an_image_never_loads():
    assert "<img" not in markdown_html("![a](https://example.org/a.png)")
