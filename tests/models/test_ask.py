"""One streamed answer, and the app's background runs."""

import asyncio
import threading

import pytest

from seedui.analysis.figures import Figures
from seedui.errors import SeeduiError
from seedui.models.ask import stream_answer, try_endpoint
from seedui.models.endpoints import Endpoint
from seedui.models.retry import Pace
from seedui.models.run_plan import Selection
from seedui.models.runs import Runs
from tests.model_server import Raw, Say, error
from tests.support import add_answers, eventually

KEY = "sk-test 0123456789"
EVENTS = {"Content-Type": "text/event-stream"}


def ask(store, server):
    async def gather():
        endpoint = Endpoint(model="m", api_url=server.url, api_key=KEY)
        return [partial async for partial in stream_answer(store, endpoint, store.dataset[1])]

    return asyncio.run(gather())


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr("seedui.models.ask._WATCHED", Pace(first_wait=0.001, patience=10))


def test_the_reply_grows_and_ends_with_the_stored_response(store, serve):
    *growing, last = ask(store, serve(Say("So it is. ANSWER: B", reasoning="Let me see", pause=0.08)))
    assert growing[0].text == ""
    assert all(last.text.startswith(each.text) and each.response is None for each in growing)
    assert (last.reasoning, last.text, last.response.choice) == ("Let me see", "So it is. ANSWER: B", "B")
    assert store.snapshot().responses == [last.response]


def test_an_item_is_paid_for_once(store, serve):
    server = serve(["ANSWER: B", "ANSWER: C"])
    assert ask(store, server)[-1] == ask(store, server)[-1]
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (error(401, f"Bad key {KEY}"), "refused the API key"),
        (Say("ANSWER: A and then", finish_reason=None), "broke off"),
        (Raw(200, 'data: {"error": {"message": "Overloaded"}}\n\n', EVENTS), "Overloaded"),
        (Raw(200, "data: {not json\n\n", EVENTS), "can't be read"),
        (Raw(200, "<html><title>Sign in</title>"), "a web page titled Sign in"),
    ],
)
def test_a_failure_is_one_message_and_leaves_no_model_that_never_answered(store, serve, failure, message):
    server = serve(failure)
    last = ask(store, server)[-1]
    assert not store.snapshot().responders
    assert message in last.failure
    assert KEY not in last.failure
    server.script = "B"
    assert ask(store, server)[-1].response.choice == "B"


def test_a_known_model_stores_an_items_failure_and_not_a_wrong_key(store, serve, run):
    server = serve(["A", error(401, "Bad key"), error(400, "Not this one"), "B"])
    run(server, store.dataset[:1])
    for _ in range(3):
        ask(store, server)
    assert [each.status for each in store.snapshot().responses] == ["answered", "error", "answered"]


def test_a_key_echoed_across_chunks_is_never_shown(store, serve):
    partials = ask(store, serve(Say(f"Key {KEY} ANSWER: B", pause=0.08)))
    assert not any("sk-test" in partial.text for partial in partials)


@pytest.mark.parametrize("field", ["stream", "stream_options"])
def test_an_endpoint_that_cannot_stream_still_answers(store, serve, field):
    server = serve(lambda call: error(400, f"Unsupported parameter: {field}") if field in call.body else "B")
    assert ask(store, server)[-1].response.choice == "B"
    assert not store.snapshot().events


def test_trying_an_endpoint_stores_nothing(store, serve):
    response, reply, _ = asyncio.run(
        try_endpoint(Endpoint(model="m", api_url=serve("C").url), store.dataset[0])
    )
    assert (response.choice, reply.reply, store.snapshot().seq) == ("C", "C", 0)


def test_a_background_run_stops_keeps_the_calls_that_were_out_and_resumes(store, serve):
    release = threading.Event()
    server = serve(lambda call: "A" if call.number < 3 or release.wait(20) else "B")
    endpoint, runs = Endpoint(model="m", api_url=server.url), Runs(store)
    first = runs.start(endpoint, Selection(), concurrency=2)
    eventually(lambda: len(server.calls) == 5)
    with pytest.raises(SeeduiError, match="already running"):
        runs.start(endpoint, Selection())
    runs.stop(endpoint.responder.responder_id)
    release.set()
    eventually(lambda: first.progress.state == "stopped")
    assert first.progress.answered == len(store.snapshot().responses) == 5

    second = runs.start(endpoint, Selection())
    eventually(lambda: second.progress.state == "done")
    assert (list(runs), len(server.calls), second.progress.input_tokens) == ([second], 12, 700)
    runs.close()


def test_selection_takes_the_first_of_each_subset_or_what_people_answered(store):
    def ids(**fields):
        return [item.question_id for item in Selection(**fields).items(store)]

    assert ids(limit=1) == ["q0", "q3", "q6"]
    assert ids(subsets=("chart",), limit=4) == ["q0", "q1", "q2", "q9"]
    add_answers(store, "other model", {"q0": "A"}, kind="model")
    with pytest.raises(SeeduiError, match="No person has answered"):
        ids(answered=True)
    add_answers(store, "Ada", {"q7": "A", "q2": "B"})
    assert ids(answered=True) == ["q2", "q7"]


def test_scores_leave_out_failures_and_list_where_the_readings_differ(store, serve, run):
    replies = ["ANSWER: A", "It is south 1.", "Cannot help.", error(400, "No")]
    run(serve(lambda call: replies[int(call.question[-2])]), store.dataset[:4])
    [score] = Figures(store.snapshot()).model_scores().values()
    tally = score.overall
    assert (tally.ours.answered, tally.ours.right, tally.harness.right, tally.unparsed, tally.failed) == (
        3,
        2,
        2,
        1,
        1,
    )
    assert [(item.question_id, r.choice, r.harness_choice) for item, r in score.differing] == [
        ("q1", "B", None),
        ("q2", None, "C"),
    ]
