"""A live model on Answer: who may ask it, when its answer may be told, and that it is paid for once."""

import threading

import pytest
from anyio.from_thread import start_blocking_portal

from seedui.models.endpoints import Endpoint
from seedui.models.run_plan import Selection
from seedui.web import comparing
from seedui.web.access import Viewer
from tests.model_server import ModelServer
from tests.server import Person
from tests.support import eventually


@pytest.fixture
def model():
    may_reply = threading.Event()
    with ModelServer(lambda call: may_reply.wait(60) and "ANSWER: B") as server:
        server.may_reply = may_reply
        server.endpoint = Endpoint.given(model="m", api_url=server.url, api_key=None)
        server.id = server.endpoint.responder.responder_id
        yield server
        may_reply.set()


@pytest.fixture
def client(open_site, model):
    """The owner's, on an event loop that outlasts a request."""
    client = open_site(endpoints=[model.endpoint], owner=True)
    with start_blocking_portal() as client.portal:
        yield client
        model.may_reply.set()


@pytest.mark.parametrize(
    "options", [{"visitor_calls": 9, "daily_calls": 9}, {"owner": True, "feedback": "end"}]
)
def test_only_an_owner_who_gets_verdicts_can_ask(open_site, model, options):
    person = Person(open_site(endpoints=[model.endpoint], **options))
    shown = person.next()
    assert "live_models" not in shown
    assert (
        person.post("live-model/ask", ticket=shown["items"][0]["ticket"], model=model.id).status_code == 403
    )


def test_one_call_serves_answer_and_compare_and_is_told_only_after_answering(client, model):
    site, person = client.site, Person(client)
    [item] = person.next()["items"]
    asked = {"ticket": item["ticket"], "model": model.id}
    [own] = (each for each in site.dataset if each.question == item["question"])
    board = comparing.board(site, Viewer(owner=True), [model.id])

    async def compare():
        async for live in comparing.ask_models(site, Viewer(owner=True), board, own):
            if response := live[model.id].response:
                return response.answer
            model.may_reply.set()

    assert [person.post("live-model/ask", **asked).json() for _ in range(2)] == [{}, {}]
    assert client.portal.call(compare) == "B"
    assert person.post("live-model/ask", **asked).json() == {}
    assert person.post("live-model/outcome", **asked).status_code == 403
    assert not person.next()["models"]
    assert not person.answer(item)["assisted"]
    assert person.post("live-model/outcome", **asked).json()["model_answers"][0]["answer"] == "B"
    assert len(model.calls) == 1


def test_an_item_of_a_run_is_left_to_that_run(client, model):
    run, person = client.site.runs.start(model.endpoint, Selection()), Person(client)
    [item] = person.next()["items"]
    asked = {"ticket": item["ticket"], "model": model.id}
    person.post("live-model/ask", **asked)
    person.answer(item)
    assert "run has yet to answer" in person.post("live-model/outcome", **asked).json()["pending"]
    model.may_reply.set()
    eventually(lambda: run.progress.state == "done")
    assert len(model.calls) == len(client.site.dataset)
