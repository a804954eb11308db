"""Models that were typed on the page, after a restart and an edit."""

import pytest

from seedui.models.remembered import remembered_models
from tests.site import opened_site
from tests.support import eventually

KEY = "sk-typed-0123456789"
FORM = {"model": "m", "key": "", "name": "", "prompt": "evalscope", "template": "", "temperature": 0}
FORM |= {"cap": "", "extra": "", "image": True, "stream": False}
RUN = {"subsets": ["map"], "limit": "2", "answered": False, "circular": False, "repeats": "1"}


def act(client, action, who="", **body):
    reply = client.post("/api/v1/actions", json={"action": action, "who": who, **body})
    assert reply.status_code == 200, reply.text
    return reply.json()["result"]


def run(client, who):
    act(client, "start_run", who, form=RUN)
    eventually(lambda: all(each.progress.state == "done" for each in client.site.runs))


def listed(client):
    with client.site.store.read() as ledger:
        return remembered_models(ledger)


def test_a_model_comes_back_with_its_answers_through_renames_and_until_it_is_removed(serve, tmp_path):
    server = serve()
    form = FORM | {"url": server.url, "name": "First", "temperature": 0.5, "extra": '{"seed": 1}'}
    with opened_site(tmp_path, owner=True) as client:
        idle = client.get("/api/v1/news").json()
        assert client.get("/api/v1/news").json() == idle
        run(client, who := act(client, "add_model", form=form))
        assert client.get("/api/v1/news").json() != idle
        assert act(client, "add_model", who, form=form | {"name": "Second"}) == who
        act(client, "rename", who, text="Third")
    with opened_site(tmp_path, owner=True) as client:
        run(client, who)
        assert (len(server.calls), listed(client)[who].form["name"]) == (2, "Third")
        other = act(client, "add_model", who, form=form | {"temperature": 0})
        assert (
            list(listed(client)) == [each.responder.responder_id for each in client.site.endpoints] == [other]
        )
        act(client, "remove_model", other)
    with opened_site(tmp_path, owner=True) as client:
        assert not client.site.endpoints and not listed(client)


@pytest.mark.parametrize(
    ("secret", "lacks"),
    [
        ({"key": KEY}, "its key"),
        ({"url": f"http://127.0.0.1:9/v1?key={KEY}"}, "its whole URL"),
        ({"extra": f'{{"api_key": "{KEY}"}}'}, "its extra body fields"),
    ],
)
def test_a_secret_outlasts_an_edit_but_no_move_and_no_restart(tmp_path, secret, lacks):
    with opened_site(tmp_path, owner=True) as client:
        form = FORM | {"url": "http://127.0.0.1:9/v1"} | secret

        def holds_secret():
            endpoint = client.site.endpoints.require(who)
            return KEY in repr((endpoint.api_key, endpoint.api_url, endpoint.settings.extra_body))

        who = act(client, "add_model", form=form)
        shown = {**listed(client)[who].form, "key": ""}
        act(client, "add_model", who, form=shown | {"stream": True})
        assert holds_secret()
        act(client, "add_model", who, form=shown | {"url": "http://127.0.0.1:10/v1"})
        assert not holds_secret()
        act(client, "add_model", who, form=form)
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.iterdir() if path.is_file())
    with opened_site(tmp_path, owner=True) as client:
        assert (len(client.site.endpoints), listed(client)[who].lacks) == (0, lacks)
