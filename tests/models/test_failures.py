"""Each way that an endpoint fails, through the real openai client."""

import asyncio
import email.utils
import time
from dataclasses import replace

import pytest

from seedui.errors import SeeduiError, StorageError
from seedui.models.endpoints import Endpoint, Settings
from seedui.models.retry import Pace
from seedui.models.runs import Run
from seedui.store import Store
from seedui.store.events import AdjustmentEvent
from tests.model_server import HANG_UP, Raw, Say, error
from tests.support import make_dataset


def stored(store):
    responses = store.snapshot().responses
    replies = store.replies(response.response_id for response in responses)
    return [(response, replies[response.response_id]) for response in responses]


@pytest.fixture
def large(tmp_path):
    with Store(tmp_path / "large", make_dataset(90, per_image=1)) as opened:
        yield opened


PASSING = {
    "429": error(429, "Slow down"),
    "500": error(500, "Oops"),
    "502 page": Raw(502, "<html><title>Bad Gateway</title></html>"),
    "529": error(529, "Overloaded"),
    "hang-up": HANG_UP,
    "200 with an error": Raw(200, {"error": {"message": "Upstream failed", "code": 502}}),
    "200 with a page": Raw(200, "<html>Sign in</html>"),
    "200 with nothing": Raw(200, ""),
    "200 with a list": Raw(200, [1]),
    "no choices": Raw(200, {"choices": []}),
    "null choices": Raw(200, {"choices": None}),
    "null message": Raw(200, {"choices": [{"message": None}]}),
    "null content": Say(None),
    "finished by an error": Say("The answ", finish_reason="error"),
}


@pytest.mark.parametrize("failure", PASSING.values(), ids=PASSING)
def test_a_failure_that_passes_is_retried_and_leaves_no_row(store, serve, run, failure):
    progress = run(serve([failure, failure, "ANSWER: A"]), store.dataset[:1])
    assert (progress.state, progress.answered, progress.failed) == ("done", 1, 0)
    assert [(response.status, response.choice) for response, _ in stored(store)] == [("answered", "A")]


BAD_ITEM = {
    "400": error(400, "Unsupported image"),
    "413": Raw(413, "Too large"),
    "moderation": error(403, "Your input was flagged by moderation"),
    "firewall": Raw(403, "<html><title>Blocked</title></html>"),
    "context": error(400, "Too long for the context. Reduce max_tokens."),
    **{name: PASSING[name] for name in ("500", "429", "hang-up", "null content")},
}


@pytest.mark.parametrize("failure", BAD_ITEM.values(), ids=BAD_ITEM)
def test_one_bad_item_is_stored_as_an_error_and_alone_is_asked_again(store, serve, run, failure):
    server = serve(lambda call: failure if call.question == "Question 0?" else "ANSWER: A")
    progress = run(server, concurrency=1, settings=Settings(max_tokens=9))
    assert (progress.state, progress.answered, progress.failed) == ("done", 11, 1)
    [(failed, reply)] = [pair for pair in stored(store) if pair[0].status == "error"]
    assert (failed.choice, failed.harness_correct) == (None, None)
    assert server.url in reply.error

    mended = serve("ANSWER: A")
    assert run(mended, settings=Settings(max_tokens=9), same_model=True).answered == 12
    assert [(call.question, call.body["max_tokens"]) for call in mended.calls] == [("Question 0?", 9)]


def test_an_unreadable_image_fails_its_item_alone(store, serve, run):
    class Missing:
        def read(self):
            raise SeeduiError("1.png is missing.")

    progress = run(serve(), [replace(store.dataset[0], image=Missing()), *store.dataset[1:]])
    assert (progress.answered, dict(progress.errors)) == (11, {"1.png is missing.": 1})


FATAL = {
    "bad key": (error(401, "Incorrect API key provided"), "refused the API key"),
    "bad key as a 400": (Raw(400, [{"error": {"message": "API key not valid."}}]), "refused the API key"),
    "forbidden": (error(403, "Region not served"), "refused the API key"),
    "unknown model": (error(404, "The model `m` does not exist", code="model_not_found"), "has no model m"),
    "unknown model as a 400": (error(400, "m is not a valid model ID"), "has no model m"),
    "wrong path": (Raw(404, {"detail": "Not Found"}), "usually ends in /v1"),
    "no quota": (error(429, "You exceeded your quota", type="insufficient_quota"), "has no credit"),
    "402": (error(402, "Payment required"), "has no credit"),
    "402 in a 200": (Raw(200, {"error": {"message": "Pay", "code": 402}}), "has no credit"),
    "low balance": (error(400, "Your credit balance is too low"), "has no credit"),
    "an hour's wait": (error(429, "Daily limit", {"Retry-After": 3600}), "wait of 3600 s"),
}


@pytest.mark.parametrize(("failure", "cause"), FATAL.values(), ids=FATAL)
def test_what_no_retry_mends_ends_the_run_at_once_and_stores_nothing(store, serve, run, failure, cause):
    server = serve(failure)
    progress = run(server, concurrency=2, api_key="sk-some-key")
    assert progress.state == "ended"
    assert cause in progress.cause
    assert len(server.calls) <= 2
    assert not store.snapshot().responders


def test_credit_that_runs_out_keeps_the_answers_so_far(store, serve, run):
    progress = run(serve([*["ANSWER: A"] * 5, error(402, "Pay")]), concurrency=1)
    assert (progress.state, progress.answered) == ("ended", 5)
    assert [response.status for response, _ in stored(store)] == [*["answered"] * 5, "error"]


def test_a_closed_port_ends_the_run_with_the_cause(store, serve, run):
    server = serve()
    server.close()
    progress = run(server)
    assert progress.state == "ended"
    assert f"{server.url} can't be reached" in progress.cause
    assert not store.snapshot().responders


@pytest.mark.parametrize("name", ["500", "429", "200 with a page", "hang-up"])
def test_an_endpoint_that_stays_down_ends_the_run_early(large, serve, run, name):
    server = serve(["ANSWER: A", "ANSWER: A", PASSING[name]])
    progress = run(server, on=large)
    assert (progress.state, progress.answered) == ("ended", 2)
    assert len({call.question for call in server.calls}) < 25


def test_a_model_that_refuses_every_item_ends_the_run_early(large, serve, run):
    server = serve(error(400, "Image input is not available"))
    assert "refused every item" in run(server, on=large).cause
    assert len(server.calls) < 20


def test_scattered_bad_items_do_not_end_a_run(large, serve, run):
    server = serve(lambda call: error(500, "Oops") if call.question.endswith("5?") else "ANSWER: A")
    progress = run(server, on=large)
    assert (progress.state, progress.answered, progress.failed) == ("done", 81, 9)


def test_a_silent_endpoint_times_out(store, serve, run):
    progress = run(serve(Say("A", delay=30)), store.dataset[:1], timeout=0.3)
    assert "no reply in 0.3 s" in next(iter(progress.errors))


@pytest.mark.parametrize(
    "header",
    [
        lambda: {"Retry-After": "0.4"},
        lambda: {"retry-after-ms": "400"},
        lambda: {"Retry-After": email.utils.formatdate(time.time() + 1.5, usegmt=True)},
    ],
    ids=["seconds", "milliseconds", "date"],
)
def test_retry_after_holds_back_every_call(store, serve, run, header):
    server = serve([lambda _: error(429, "Slow down", header()), "ANSWER: A"])
    assert run(server, concurrency=1).answered == 12
    assert server.calls[1].at - server.calls[0].at >= 0.4


def test_concurrency_falls_while_throttled(large, serve):
    server = serve(lambda call: error(429, "Slow down") if call.in_flight > 3 else Say("A", delay=0.03))
    run = Run(large, Endpoint(model="m", api_url=server.url), large.dataset, Pace(32, first_wait=0.002))
    progress = asyncio.run(run.run())
    assert (progress.answered, progress.failed) == (90, 0)
    assert run.concurrency < 16


def test_concurrency_is_reached_and_never_passed(store, serve, run):
    server = serve(Say("A", delay=0.3))
    run(server, concurrency=4)
    assert max(call.in_flight for call in server.calls) == 4


def reasoning_model(call):
    if "max_tokens" in call.body:
        return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if "temperature" in call.body:
        return error(400, "`temperature` is deprecated for this model.")
    if "top_k" in call.body:
        problem = {"loc": ["body", "top_k"], "msg": "Extra inputs are not permitted", "input": call.body}
        return Raw(422, {"detail": [problem]})
    return "ANSWER: A"


def test_a_refused_parameter_is_changed_once_recorded_and_remembered(store, serve, run):
    server, settings = serve(reasoning_model), Settings(max_tokens=50, extra_body={"top_k": 1, "seed": 3})
    assert run(server, store.dataset[:6], settings=settings).answered == 6
    assert sorted(event.change for event in store.snapshot().events_of(AdjustmentEvent)) == [
        "max_tokens was refused, so it is sent as max_completion_tokens",
        "temperature was refused, so it is left out",
        "top_k was refused, so it is left out",
    ]
    server.calls.clear()
    assert run(server, settings=settings).answered == 12
    sent = [{name: value for name, value in call.body.items() if name != "messages"} for call in server.calls]
    assert sent == [{"model": "m", "max_completion_tokens": 50, "seed": 3}] * 6


def test_a_cap_refused_under_both_names_ends_the_run(serve, run):
    server = serve(error(400, "Unknown fields: max_tokens and max_completion_tokens are not supported"))
    progress = run(server, concurrency=1, settings=Settings(max_tokens=5))
    assert "without a token cap" in progress.cause
    assert len(server.calls) == 2


PARTS = [
    {"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]},
    {"type": "text", "text": "ANSWER: B"},
]


@pytest.mark.parametrize(
    ("say", "choice", "text", "reasoning"),
    [
        (Say(PARTS), "B", "ANSWER: B", "Hm"),
        (Say("B", reasoning="ANSWER: A"), "B", "B", "ANSWER: A"),
        (Say("B", reasoning="Hm", reasoning_field="reasoning"), "B", "B", "Hm"),
        (Say(None, refusal="A"), None, "A", ""),
        (Say(None, reasoning="So far A", finish_reason="length"), None, "", "So far A"),
        (
            Say("The bar for north 0 is tall.", finish_reason="length"),
            None,
            "The bar for north 0 is tall.",
            "",
        ),
        (Say(""), None, "", ""),
        (Say("B\n\0\ud83d"), "B", "B\n\ufffd?", ""),
    ],
)
def test_every_shape_of_reply_is_stored_whole(store, serve, run, say, choice, text, reasoning):
    run(serve(say), store.dataset[:1], settings=Settings(max_tokens=10))
    [(response, reply)] = stored(store)
    assert (response.choice, response.status) == (choice, "answered" if choice else "unparsed")
    assert (reply.reply, reply.reasoning, reply.input_tokens) == (text, reasoning, 100)


def test_a_failing_database_ends_the_run_before_more_is_spent(large, serve, run, monkeypatch):
    def refuse(_):
        raise StorageError("The disk is full.")

    monkeypatch.setattr(large, "submit", refuse)
    server = serve()
    progress = run(server, on=large)
    assert (progress.state, progress.cause, progress.answered) == ("ended", "The disk is full.", 0)
    assert len(server.calls) < 12


@pytest.mark.parametrize("name", ["500", "400"])
@pytest.mark.parametrize("image_id", ["", "the one image"])
def test_a_failing_endpoint_ends_the_run_where_images_do_not_tell_items_apart(
    large, serve, run, name, image_id
):
    server = serve(BAD_ITEM[name])
    items = [
        replace(item, image_id=image_id, image=item.image if image_id else None) for item in large.dataset
    ]
    assert run(server, items, on=large).state == "ended"
    assert len({call.question for call in server.calls}) < (60 if image_id else 20)
