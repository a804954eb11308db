"""The routes with no Gradio behind them, in the test's own process."""

from contextlib import contextmanager

from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from seedui.models.configured import Endpoints
from seedui.store import Store
from seedui.study.settings import parse_study
from seedui.web.router import Router
from seedui.web.site import Options, Site
from seedui.workspace import Workspace
from tests.support import make_dataset

VISITOR = {"x-seedui-owner": ""}
"""Headers that make one request of a signed-in client a visitor's."""


@contextmanager
def opened_site(state, study=None, dataset=None, database_url=None, endpoints=(), owner=False, **options):
    """A client with `.site`. It is a visitor's, or with `owner` signed in."""
    with Workspace(Store(state, dataset or make_dataset(), database_url)) as workspace:
        workspace.use_dataset(workspace.dataset)
        if study is not None:
            workspace.start_study(parse_study(study, "study.toml"))
        site = Site(workspace, Options(**options), Endpoints(endpoints))
        router = Router(site, PlainTextResponse("Gradio"), lambda *_: PlainTextResponse("the study"))
        client = TestClient(router, base_url="http://127.0.0.1:7860", client=("127.0.0.1", 50000))
        client.site = site
        if owner:
            client.headers.update(owner_headers(site))
        yield client
        site.close()
        workspace.versions.catch_up()


def owner_headers(site):
    """Those of a new sign-in."""
    return {"x-seedui-owner": site.access.sign_in(site.options.password or site.access.link_token())}


def right_letter(dataset, shown):
    """The letter under which an item from /api/v1/next shows its key, or the choice that a check asks for."""
    if "please pick" in shown["question"]:
        text = shown["question"].split("“")[1].split("”")[0]
    else:
        item = item_of(dataset, shown)
        text = item.choices[item.letters.index(item.key)]
    return "ABCDEFGH"[shown["choices"].index(text)]


def item_of(dataset, shown):
    return next(item for item in dataset if item.question == shown["question"])
