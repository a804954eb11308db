"""What hosted providers do, in a run, a live ask and a test alike."""

import asyncio
import threading

import pytest

from seedui.analysis.figures import Figures
from seedui.models.ask import stream_answer, try_endpoint
from seedui.models.batches import SHUTDOWN_WAIT
from seedui.models.endpoints import Endpoint, Settings
from seedui.models.run_plan import Selection
from seedui.models.runs import Runs
from tests import providers
from tests.model_server import Raw, Say, error
from tests.support import eventually, read_log


def try_once(store, server):
    return asyncio.run(try_endpoint(Endpoint(model="m", api_url=server.url), store.dataset[0]))


def ask_live(store, server):
    async def last():
        endpoint = Endpoint(model="m", api_url=server.url)
        return [partial async for partial in stream_answer(store, endpoint, store.dataset[0])][-1]

    return asyncio.run(last())


def test_dashscopes_limit_by_the_minute_is_waited_out(store, serve, run):
    # A minute is 120 first waits, and the fixture's first wait is 2 ms.
    progress = run(serve(providers.dashscope_minute_limit(120 * 0.002)), concurrency=1)
    assert (progress.state, progress.answered, progress.failed) == ("done", 12, 0)


@pytest.mark.parametrize("demand", providers.STREAM_DEMANDS)
def test_a_run_switches_to_streaming_when_the_endpoint_asks(serve, run, demand):
    server = serve(providers.dashscope_streams_only(demand))
    progress = run(server, concurrency=2)
    assert (progress.answered, progress.output_tokens) == (12, 120)
    assert progress.notes == ("The endpoint only streams, so replies are streamed.",)
    assert len(server.calls) <= 14


def test_an_endpoint_that_demands_and_refuses_streaming_is_not_asked_for_ever(store, serve, run):
    refusal, demand = error(400, "Unsupported parameter: stream"), error(400, providers.STREAM_DEMANDS[0])
    server = serve(lambda call: refusal if call.body.get("stream") else demand)
    assert (run(server, store.dataset[:1]).failed, len(server.calls)) == (1, 3)


def test_a_stream_that_never_ends_times_out(store, serve, run):
    progress = run(serve(Say("and " * 500, pause=0.02)), store.dataset[:1], stream=True, timeout=0.2)
    assert "no reply in 0.2 s" in next(iter(progress.errors))


def test_a_temperature_refused_behind_openrouter_is_left_out(serve, run):
    progress = run(serve(providers.openrouter_refuses_temperature))
    assert (progress.answered, progress.notes) == (12, ("temperature was refused, so it is left out.",))


@pytest.mark.parametrize(
    ("failure", "said"),
    [
        (providers.openrouter_relays(400, {"error": {"message": "Too wide"}}), "400: Azure says: Too wide"),
        (providers.openrouter_relays(400, "Bad sk-some-key"), "Azure says: Bad [hidden]"),
        (providers.openrouter_relays(502, "Invalid API key"), "failed (502: Azure says: Invalid API key)"),
        (Raw(200, {"choices": [{"error": {"code": 502, "message": "Cut off"}}]}), "502: Cut off"),
    ],
)
def test_the_providers_own_error_is_shown(store, serve, run, failure, said):
    [message] = run(serve(failure), store.dataset[:1], api_key="sk-some-key").errors
    assert said in message


def test_openrouters_402_with_a_wait_is_waited_out(serve, run):
    assert run(serve([error(402, "In-flight budget", {"Retry-After": "0"}), "A"])).answered == 12


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (providers.gemini_quota(0, 57.2), "has no quota for m"),
        (providers.gemini_quota(20, 57.2, "Day"), "Today's quota"),
        (error(400, "Access denied", code="Arrearage"), "has no credit"),
    ],
)
def test_a_quota_that_waiting_cannot_mend_ends_the_run_at_once(serve, run, failure, cause):
    server = serve(failure)
    assert cause in run(server, concurrency=1).cause
    assert len(server.calls) == 1


def test_the_delay_in_geminis_body_is_obeyed(serve, run):
    server = serve([providers.gemini_quota(10, 0.4), "A"])
    assert run(server, concurrency=1).answered == 12
    assert server.calls[1].at - server.calls[0].at >= 0.4


@pytest.mark.parametrize("stream", [False, True])
def test_a_gemini_block_is_a_refusal_with_its_reason(store, serve, run, stream):
    server = serve(providers.GEMINI_BLOCK)
    progress = run(server, stream=stream)
    assert (progress.state, progress.answered, len(server.calls)) == ("done", 12, 12)
    assert "PROHIBITED_CONTENT" in progress.notes[0]
    store.close()
    for row in read_log(store.state):
        assert (row["status"], row["reply"], row["harness_choice"]) == ("unparsed", "", "")
        assert "PROHIBITED_CONTENT" in row["error"]


@pytest.mark.parametrize("content", [None, "", "\n"])
def test_an_answer_announced_in_the_reasoning_field_is_read_and_said(store, serve, run, content):
    server = serve(Say(content, reasoning="The third bar is the tallest.\nANSWER: C"))
    progress = run(server, store.dataset[:2])
    assert {(each.choice, each.harness_choice) for each in store.snapshot().responses} == {("C", None)}
    [score] = Figures(store.snapshot()).model_scores().values()
    [note], [change] = progress.notes, score.changes
    assert "reasoning field" in note
    assert "reasoning field" in change
    assert ask_live(store, server).response.choice == "C"


@pytest.mark.parametrize(
    "say",
    [Say(None, reasoning="Look at north 0 first."), Say(None, reasoning="ANSWER: C", finish_reason="length")],
    ids=["musing", "cut off"],
)
def test_reasoning_that_comes_to_no_end_is_no_answer(store, serve, run, say):
    progress = run(serve(say), store.dataset[:1], settings=Settings(max_tokens=10))
    assert (store.snapshot().responses[0].status, store.snapshot().events) == ("unparsed", [])
    assert "only reasoning" in progress.notes[0]


def test_a_test_retries_and_mends_as_a_run_does(store, serve):
    server = serve([error(503, "Overloaded"), providers.dashscope_streams_only()])
    response, _, changes = try_once(store, server)
    assert (response.choice, changes) == ("A", ["The endpoint only streams, so replies are streamed"])


def test_someone_watching_is_not_kept_through_a_long_wait(store, serve):
    server = serve(providers.gemini_quota(10, 57.2))
    assert "is limiting requests" in try_once(store, server)[1].error
    assert "is limiting requests" in ask_live(store, server).failure
    assert len(server.calls) == 2


def test_a_test_that_hangs_gives_up_long_before_a_run_would(store, serve, monkeypatch):
    monkeypatch.setattr("seedui.models.ask.TEST_SECONDS", 0.2)
    assert "no reply in the 0.2 s that a test waits" in try_once(store, serve(Say("A", delay=20)))[1].error


def test_stop_waits_for_slow_calls_until_told_to_abandon_them(store, serve):
    first_is_stored = threading.Event()

    def script(call):
        if call.number == 1:
            first_is_stored.wait(60)
        return Say("A", delay=(SHUTDOWN_WAIT + 0.5, 0, 60)[call.number])

    server = serve(script)
    endpoint, runs = Endpoint(model="m", api_url=server.url), Runs(store)
    run = runs.start(endpoint, Selection(), concurrency=3)
    eventually(lambda: len(server.calls) == 3)
    runs.stop(endpoint.responder.responder_id)
    eventually(lambda: run.progress.answered == 1)
    first_is_stored.set()
    eventually(lambda: (run.progress.answered, run.in_flight) == (2, 1))
    assert run.progress.state == "running"
    runs.stop(endpoint.responder.responder_id, wait=0)
    eventually(lambda: run.progress.state == "stopped")
    assert (len(store.snapshot().responses), len(server.calls)) == (2, 3)


def test_geminis_thinking_counts_as_output(store, serve, run):
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 610}
    assert run(serve(Say("A", envelope={"usage": usage})), store.dataset[:1]).output_tokens == 510
    assert [each.output_tokens for each in store.snapshot().provenance.values()] == [510]
