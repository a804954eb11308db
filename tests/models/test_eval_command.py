import os
import signal
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from seedui import load_items
from seedui.cli.main import build
from seedui.errors import SeeduiError
from seedui.store import Store
from seedui.store.events import ImagesEvent
from tests.mixed_items import write_mixed
from tests.model_server import Say, error
from tests.support import clean_environment, eventually, read_log


def arguments(server, state, *more):
    return ["eval", "--model", "m", "--api-url", server.url, "--data", "sample", "--state", str(state), *more]


def evaluate(*given):
    return CliRunner().invoke(build("eval"), arguments(*given), catch_exceptions=False)


def test_both_scores_are_printed_and_the_settings_are_sent(serve, tmp_path):
    keys = {item.question: item.key for item in load_items("sample")}
    server = serve(lambda call: f"answer: {keys[call.question].lower()}")
    flags = ["--subsets", "map, web", "--limit", "2", "--temperature", "0.5", "--extra-body", '{"seed": 1}']
    result = evaluate(server, tmp_path, *flags)
    assert result.exit_code == 0
    assert "overall 4 4 100.0% 0.0% 0 0" in " ".join(result.stdout.split())
    assert "The two readings differ on 4" in result.stdout
    assert {(call.body["temperature"], call.body["seed"]) for call in server.calls} == {(0.5, 1)}
    assert {row["responder"] for row in read_log(tmp_path)} == {"m (temperature 0.5, seed 1)"}

    assert evaluate(server, tmp_path, *flags).exit_code == 0
    assert len(server.calls) == 4


def test_a_streamed_run_resumes_a_plain_one(serve, tmp_path):
    server = serve()
    evaluate(server, tmp_path, "--limit", "1")
    assert evaluate(server, tmp_path, "--limit", "2", "--stream").exit_code == 0
    assert [call.body.get("stream") for call in server.calls] == [None] * 3 + [True] * 3


def test_a_failed_item_exits_1(serve, tmp_path):
    assert evaluate(serve([error(400, "No"), "A"]), tmp_path, "--limit", "1").exit_code == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "wants an API key"),
        (["--subsets", "maps"], "no subset maps. Its subsets are chart, map, web"),
        (["--extra-body", "seed=1"], "not a JSON object"),
        (["--api-key", "sk-…"], "character that no key has"),
    ],
)
def test_bad_input_is_one_message(serve, tmp_path, flags, message):
    with pytest.raises(SeeduiError, match=message):
        evaluate(serve(error(401, "No key")), tmp_path, *flags)


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 1), ("SIGKILL", -9)])
def test_an_interrupted_run_resumes_with_only_what_is_missing(serve, tmp_path, name, code):
    stalling = serve([*["A"] * 7, Say("A", delay=120)])
    command = [sys.executable, "-m", "seedui", *arguments(stalling, tmp_path)]
    with subprocess.Popen(command, env=clean_environment(), stderr=subprocess.PIPE, text=True) as process:
        try:
            eventually(lambda: len(stalling.calls) > 7 and len(read_log(tmp_path)) == 7, seconds=90)
        finally:
            process.send_signal(getattr(signal, name))
        if name == "SIGINT":
            assert any("Press Ctrl-C to stop waiting" in line for line in process.stderr)
            assert process.poll() is None
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == code

    server, total = serve(), len(load_items("sample"))
    assert evaluate(server, tmp_path, "--same-model").exit_code == 0
    assert len(server.calls) == total - 7
    assert len({row["question_id"] for row in read_log(tmp_path)}) == len(read_log(tmp_path)) == total


def test_images_are_noted_while_the_run_waits_for_replies(serve, tmp_path):
    def noted():
        with Store(tmp_path, load_items("sample")) as store, store.read() as ledger:
            return len(ledger.events_of(ImagesEvent))

    stalling = serve([*["A"] * 7, Say("A", delay=120)])
    command = [sys.executable, "-m", "seedui", *arguments(stalling, tmp_path)]
    with subprocess.Popen(command, env=clean_environment(), stderr=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: len(stalling.calls) > 7, seconds=90)
            eventually(lambda: noted() == 7)
        finally:
            process.kill()


def test_importing_the_package_leaves_openai_unloaded():
    code = "import sys, seedui.models.ask, seedui.cli.evaluate; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], env=clean_environment()).returncode == 0


def test_a_harness_score_on_part_of_the_answers_gives_its_count(serve, tmp_path):
    result = evaluate(serve("ANSWER: A"), tmp_path / "state", "--data", str(write_mixed(tmp_path)))
    printed = " ".join(result.stdout.split())
    assert "choice 4 3 75.0% 75.0% 0 0" in printed
    assert "overall 7 3 42.9% 75.0% of 4 " in printed


def test_a_models_file_runs_each_model_and_one_that_fails_stops_no_other(serve, tmp_path):
    bad, good, file = serve(error(401, "No key")), serve(), tmp_path / "models.toml"
    file.write_text(
        f'[[models]]\nmodel = "x"\napi_url = "{bad.url}"\n[[models]]\nmodel = "y"\napi_url = "{good.url}"'
    )

    def run(*more):
        flags = ["--models", str(file), "--data", "sample", "--state", str(tmp_path), "--limit", "1", *more]
        return CliRunner().invoke(build("eval"), ["eval", *flags], catch_exceptions=False).exit_code

    assert (run(), run("--model", "y"), len(good.calls)) == (1, 0, 3)
    for flags, message in ((["--model", "z"], "It has x, y"), (["--no-image"], "Leave out the flags")):
        with pytest.raises(SeeduiError, match=message):
            run(*flags)


def test_a_renamed_model_is_not_paid_for_again_under_either_name(serve, tmp_path):
    server = serve()
    evaluate(server, tmp_path, "--limit", "1")
    CliRunner().invoke(
        build("rename"), ["rename", "m", "Tiny", "--state", str(tmp_path)], catch_exceptions=False
    )
    for flags in ([], ["--name", "Tiny"]):
        assert evaluate(server, tmp_path, "--limit", "1", *flags).exit_code == 0
    assert len(server.calls) == 3
    evaluate(server, tmp_path, "--limit", "1", "--name", "Tiny", "--no-image")
    assert len(server.calls) == 6
