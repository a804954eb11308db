"""Every route and every Gradio event of a running study, tried by an annotator and by a stranger."""

import json
import re

import gradio as gr
import pytest

from seedui.items import open_dataset
from seedui.store import Store
from seedui.ui.app import build_app, build_pages
from seedui.web.access import Access
from seedui.web.gradio_routes import rule_for
from seedui.web.router import ROUTES
from tests.durability.apps import Forked
from tests.server import Person
from tests.support import add_answers

STUDY = 'items_per_annotator = 5\ncompletion_code = "PRIVATE-CODE"'
# Every secret in this study holds one of these.
SECRETS = re.compile(
    r'PRIVATE|SmolVLM|\\?"(key|correct|accuracy)\\?":\s*(\\?"[A-D]\\?"|true|false|[01])|s-right"'
)


def unguarded(blocks):
    return [event.name for event in blocks.fns.values() if event.fn and not hasattr(event.fn, "access")]


@pytest.mark.parametrize("study", [None, ""])
def test_every_event_has_an_access_rule_and_a_new_one_without_is_caught(open_site, study):
    blocks = build_pages(open_site(study=study).site)
    assert unguarded(blocks) == []
    assert not any(getattr(block, "server_fns", None) for block in blocks.blocks.values())
    with blocks:
        gr.Button().click(lambda: None)
    assert len(unguarded(blocks)) == 1


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    model = (
        "--model",
        "PRIVATE-MODEL",
        "--api-url",
        "http://127.0.0.1:9/PRIVATE",
        "--api-key",
        "PRIVATE-KEY",
    )
    server = Forked(tmp_path_factory.mktemp("doors"), *model, study=STUDY)
    with Store(server.state, open_dataset("sample")) as store:
        add_answers(store, "PRIVATE-RUN", dict.fromkeys(store.dataset.by_id, "A"), "model", "PRIVATE-REPLY")
    with server:
        Person(server.client(), "PRIVATE-NAME").work()
        yield server


@pytest.fixture(params=["annotator", "stranger"])
def outsider(server, request):
    client = server.client()
    client.ticket = ""
    if request.param == "annotator":
        person = Person(client)
        person.work(1)
        client.ticket = person.next()["items"][0]["ticket"]
        client.headers.update({**person.headers, "x-seedui-token": person.token})
    return client


def fire(client, config, number):
    """Run one event as the browser does. Returns all that came back, and whether it succeeded."""
    event = config["dependencies"][number]
    start = {each["id"]: each["props"].get("value") for each in config["components"]}
    asked = {"first": True, "action": "reveal", "ids": ["sample-01"]}
    body = {"data": [start[each] for each in event["inputs"]], "event_data": asked, "fn_index": event["id"]}
    joined = client.post("/gradio_api/queue/join", json={**body, "session_hash": f"walk{number}"})
    assert joined.status_code == 200, joined.text
    text = client.get("/gradio_api/queue/data", params={"session_hash": f"walk{number}"}).text
    messages = [json.loads(line.removeprefix("data: ")) for line in text.splitlines() if line]
    return text, next(each["success"] for each in messages if each["msg"] == "process_completed")


def events(config):
    return [number for number, each in enumerate(config["dependencies"]) if each["backend_fn"]]


def test_no_event_serves_an_outsider_but_the_header(outsider):
    config = outsider.get("/config").json()
    assert not SECRETS.search(json.dumps(config))
    served = []
    for number in events(config):
        text, succeeded = fire(outsider, config, number)
        assert not SECRETS.search(text)
        served += [config["dependencies"][number]["api_name"]] * succeeded
    assert served == ["greet"]


def test_the_same_walk_finds_the_secrets_for_the_owner(server):
    owner = server.owner_client()
    config = owner.get("/config").json()
    seen = "".join(fire(owner, config, number)[0] for number in events(config))
    assert "PRIVATE-NAME" in seen
    assert "PRIVATE-RUN" in seen
    assert "PRIVATE-KEY" not in seen
    assert "PRIVATE-REPLY" in owner.get("/api/v1/responses.csv").text


def test_no_route_of_ours_gives_an_outsider_a_secret(outsider):
    body = {
        "ticket": outsider.ticket,
        "choice": "A",
        "problem": "wrong_key",
        "ids": [],
        "name": "PRIVATE-NAME",
    }
    for (method, path), route in sorted(ROUTES.items(), key=lambda each: "withdraw" in each[0][1]):
        reply = outsider.request(method, path, json=body, params={"question_id": "sample-01", "count": 99})
        assert reply.status_code < 500
        assert not SECRETS.search(reply.text), path
        if route.access is Access.OWNER or path.endswith("ticket"):
            assert reply.status_code in (401, 403), path


def test_an_outsider_cannot_make_gradio_fetch_a_file(outsider, server):
    file = {"path": f"{server.url}/api/v1/health", "meta": {"_type": "gradio.FileData"}}
    body = {"data": [[file]], "fn_index": 0, "session_hash": "file"}
    assert outsider.post("/gradio_api/queue/join", json=body).status_code == 403


def paths_of(routes):
    for route in routes:
        if hasattr(route, "original_router"):
            yield from paths_of(route.original_router.routes)
        elif hasattr(route, "routes"):
            yield from paths_of(route.routes)
        else:
            yield route.path


def test_gradios_routes_are_shut_unless_they_have_a_rule(outsider, server, open_site):
    paths = set(paths_of(build_app(open_site().site)._gradio.routes))
    assert "/gradio_api/file={path_or_url:path}" in paths
    for template in paths:
        for value in (str(server.state / "responses.csv"), "../../state/responses.csv", "x"):
            path = re.sub(r"\{.*?\}", value.replace("..", "%2E%2E"), template)
            rule = rule_for(path)
            for method in ("GET", "POST"):
                with outsider.stream(method, path + "?owner") as reply:
                    if rule is not Access.ANYONE:
                        assert reply.status_code == (403 if rule else 404), path
                    elif "event-stream" not in reply.headers.get("content-type", ""):
                        assert not SECRETS.search(reply.read().decode(errors="replace")), path


@pytest.mark.parametrize("route", ["queue/join", "cancel"])
def test_a_malformed_event_is_no_server_error(server, route):
    stranger, owner = server.client(), server.owner_client()
    usual = {"data": [], "fn_index": 0, "session_hash": "odd", "event_id": "none"}
    odd = [{"fn_index": each} for each in (9999, -1, 10**30, "9999", 1.5, [], None)]
    for client in (stranger, owner):
        for body in ([], *(usual | each for each in (*odd, {"data": None}, {"session_hash": None}))):
            assert client.post(f"/gradio_api/{route}", json=body).status_code < 500, body
