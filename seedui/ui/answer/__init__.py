"""The Answer page. It talks to /api/v1 from the browser, so it has no Gradio events."""

import gzip

from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import Response

from seedui.ui.events import Page, html_block
from seedui.ui.modules import module_script
from seedui.ui.render import render, static, translator
from seedui.web.site import Site


def build(page: Page) -> None:
    markup = render("answer/answer.html", in_study=False)
    html_block(markup, script="new seedui.AnswerPage(element)")


def study_page(site: Site, request: Request) -> Response:
    """The same component with no Gradio around it: an annotator gets their task and nothing else, at once."""
    plain, packed = site.workspace.derived("study page", lambda: _study_html(site))
    headers = {"referrer-policy": "no-referrer", "vary": "accept-encoding"}
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(packed, headers=headers | {"content-encoding": "gzip"}, media_type="text/html")
    return Response(plain, headers=headers, media_type="text/html")


def _study_html(site: Site) -> tuple[bytes, bytes]:
    """Plain, and packed."""
    study = site.workspace.running_study()
    plain = render(
        "answer/study_page.html",
        title=study.settings.title,
        dataset=site.dataset,
        in_study=True,
        is_trial=site.options.is_trial,
        style=Markup(static("shared/base.css", "answer/answer.css", "widget/item.css")),
        script=module_script("study-main.js", study.words),
        t=translator(study.words),
    ).encode()
    return plain, gzip.compress(plain)
