"""Replies that stop at a token cap, the server's or the owner's."""

import json
import time

import pytest

from seedui.analysis.summary import summarise
from seedui.models.endpoints import Endpoint, Settings
from seedui.report.release import export
from seedui.report.sections import document
from seedui.results import import_results
from seedui.store import Reply, Response, Store, response_id
from seedui.store.backup import Backup
from tests.model_server import USAGE, Raw, Say, error
from tests.support import make_dataset, read_log

KEYS = {item.question: item.key for item in make_dataset()}


def cut_at(tokens):
    usage = {"prompt_tokens": 100, "completion_tokens": tokens}
    return Say("Let me think about", finish_reason="length", envelope={"usage": usage})


def perfect(own_cap=256, needs=1000, most=10**6, name="max_tokens"):
    """Always right, given room: the odd items need `needs` tokens."""

    def script(call):
        if name != "max_tokens" and "max_tokens" in call.body:
            return error(400, "Unsupported parameter: 'max_tokens'.")
        if (room := call.body.get(name, own_cap)) > most:
            return error(400, f"{name} must be at most {most}")
        is_long = int(call.question[-2]) % 2
        return cut_at(room) if is_long and room < needs else f"ANSWER: {KEYS[call.question]}"

    return script


def model(store):
    [only] = summarise(store.snapshot()).models
    return only


def first_page(store):
    return str(document(summarise(store.snapshot())).first_page)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    "server", [{}, {"needs": 9000}, {"most": 1500}, {"name": "max_completion_tokens"}], ids=str
)
def test_a_reply_cut_by_the_servers_own_cap_is_asked_again_with_room(store, serve, run, server, stream):
    server = serve(perfect(**server))
    progress = run(server, concurrency=1, stream=stream)
    assert (model(store).accuracy, model(store).items) == (1, 12)
    assert "more room" in str(model(store).details["adjustments"])
    assert len(server.calls) < 20
    assert progress.output_tokens > 256


@pytest.mark.parametrize("script", [perfect(most=256), perfect(needs=10**9)], ids=["no room", "endless"])
def test_a_reply_that_no_room_mends_is_a_failed_call_and_the_next_run_asks_again(store, serve, run, script):
    server = serve(script)
    assert run(server).failed == 6
    assert (model(store).accuracy, model(store).errors) == (1, 6)
    assert "6 items are left out" in first_page(store)
    server.script = perfect()
    assert run(server).answered == 12
    assert "left out, as" not in first_page(store)


def test_a_server_that_ignores_the_room_is_asked_twice_and_no_more(store, serve, run):
    server = serve(cut_at(256))
    assert (run(server, store.dataset[:1]).failed, len(server.calls)) == (1, 2)


@pytest.mark.parametrize("settings", [{"max_tokens": 256}, {"extra_body": {"max_completion_tokens": 256}}])
def test_the_owners_cap_is_kept_and_page_one_counts_its_cuts(store, serve, run, tmp_path, settings):
    server = serve(perfect())
    run(server, settings=Settings(**settings))
    assert (len(server.calls), model(store).accuracy) == (12, 0.5)
    export(store, tmp_path / "release")
    assert [row["finish_reason"] for row in read_log(tmp_path / "release")].count("length") == 6
    with Store(tmp_path / "other", make_dataset()) as other:
        import_results(other, tmp_path / "release")
        for each in (store, other):
            assert "6 of its 12 replies were cut" in first_page(each)


@pytest.mark.parametrize("ending", [None, "abort"])
def test_a_stream_that_breaks_off_is_a_failed_call_though_its_chunks_carry_usage(store, serve, run, ending):
    chunk = {"choices": [{"delta": {"content": "ANSWER: A"}, "finish_reason": ending}], "usage": USAGE}
    broken = Raw(200, f"data: {json.dumps(chunk)}\n\n", {"Content-Type": "text/event-stream"})
    assert run(serve(broken), store.dataset[:1], stream=True).failed == 1


def store_as_an_earlier_release(store, endpoint):
    """With token counts, and no finish_reason. Every other reply was cut."""
    who = endpoint.responder.responder_id
    with store.write() as change:
        change.add_responder(endpoint.responder)
        for n, item in enumerate(store.dataset):
            answer, status, tokens = (None, "unparsed", 256) if n % 2 else (item.key, "answered", 40 + n)
            id_ = response_id(who, item.fingerprint)
            response = Response(id_, who, item.fingerprint, time.time(), answer, status)
            change.add_response(response, item, Reply("Hm", output_tokens=tokens))


def test_cuts_that_an_earlier_release_stored_are_named_and_then_asked_again(store, serve, run, tmp_path):
    server = serve(perfect())
    store_as_an_earlier_release(store, Endpoint(model="m", api_url=server.url))
    assert "6 of its 12 replies seem to have been cut" in first_page(store)
    Backup(store, str(tmp_path / "old")).restore()
    assert (run(server).earlier, run(server).earlier) == (6, 12)
    Backup(store, str(tmp_path / "new")).restore()
    store.mirror.sync()
    assert [row["status"] for row in read_log(store.state)].count("error") == 6
    assert (model(store).accuracy, model(store).items) == (1, 12)
    assert "been cut" not in first_page(store)
    export(store, tmp_path / "release")
    assert import_results(store, tmp_path / "release").skipped == {"already here": 18}
    for sources in (("old", "new"), ("new", "old"), ()):
        with Store(tmp_path / f"from {sources}", make_dataset()) as other:
            for name in sources:
                Backup(other, str(tmp_path / name)).fetch()
            if not sources:
                import_results(other, tmp_path / "release")
            assert (model(other).accuracy, model(other).items) == (1, 12)


def test_earlier_cuts_at_the_owners_cap_are_counted_and_stand(store, serve, run):
    server, settings = serve(), Settings(max_tokens=256)
    store_as_an_earlier_release(store, Endpoint(model="m", api_url=server.url, settings=settings))
    assert run(server, settings=settings).earlier == 12
    assert "6 of its 12 replies were cut" in first_page(store)
