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
    markup = render("answer/answer.html", subsets=page.site.dataset.subsets, in_study=False)
    html_block(markup, script="new seedui.AnswerPage(element)")


class StudyPage:
    """The same component with no Gradio around it: an annotator gets their task and nothing else, at once."""

    def __init__(self, site: Site) -> None:
        words = site.words_for(None)
        self._plain = render(
            "answer/study_page.html",
            title=site.study.settings.title if site.study else "",
            dataset=site.dataset,
            subsets=(),
            in_study=True,
            style=Markup(static("shared/base.css", "answer/answer.css", "widget/item.css")),
            script=module_script("study-main.js", words),
            t=translator(words),
        ).encode()
        self._packed = gzip.compress(self._plain)

    def __call__(self, request: Request) -> Response:
        headers = {"referrer-policy": "no-referrer", "vary": "accept-encoding"}
        if "gzip" in request.headers.get("accept-encoding", ""):
            return Response(
                self._packed, headers=headers | {"content-encoding": "gzip"}, media_type="text/html"
            )
        return Response(self._plain, headers=headers, media_type="text/html")
