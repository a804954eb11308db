import pytest

from seedui.markup import markdown_html, reply_html, reply_runs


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


@pytest.mark.parametrize(
    ("reply", "html"),
    [
        ("**Step 1:** read `a_b`", "<strong>Step 1:</strong> read <code>a_b</code>"),
        ("### Steps", "<strong>Steps</strong>"),
        (r"so \(a_1 * b_2 * c < 3\)", r"so <span data-rich>\(a_1 * b_2 * c &lt; 3\)</span>"),
        ("\\[\nx\n- y\n\\]", r"<span data-rich>\[x - y\]</span>"),
        ("$x$, $ y = 2 $", r"<span data-rich>\(x\)</span>, <span data-rich>\(y = 2\)</span>"),
        (r"\boxed{\frac{1}{2}}", r"<span data-rich>\(\boxed{\frac{1}{2}}\)</span>"),
        ("$5-$9, **$7** or $ 8", "$5-$9, <strong>$7</strong> or $ 8"),
        ("3*4*5 and 2**3 + 2**4", "3*4*5 and 2**3 + 2**4"),
        ("> 5", "&gt; 5"),
        ("<img src=x> ![a](http://b/c.png)", "&lt;img src=x&gt; ![a](http://b/c.png)"),
        ("[a](http://b) <http://b> http://b", "[a](http://b) &lt;http://b&gt; http://b"),
    ],
)
def test_a_reply_shows_its_markdown_and_maths_and_all_else_as_written(reply, html):
    assert reply_html(reply) == f"<p>{html}</p>"


def test_a_reply_for_a_figure_is_running_text():
    runs = [tuple(run) for run in reply_runs("1. **Read** $x$\n\n```\ny\n```") if run.text.strip()]
    assert runs == [("1. ", "plain"), ("Read", "bold"), ("x", "maths"), ("y\n", "plain")]
