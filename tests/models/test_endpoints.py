"""Who a model is, how it is set up, and where its key may go."""

import json
from dataclasses import replace

import pytest

from seedui.errors import SeeduiError
from seedui.items import Item, Picture
from seedui.models import request
from seedui.models.configured import Endpoints
from seedui.models.endpoints import Endpoint, Settings, key_from_environment
from seedui.models.prompts import prompt_text, read_prompt
from tests.model_server import Raw, error
from tests.support import Swatch, add_answers, outside_data, read_log

KEY = "sk-test-0123456789abcdef"
URL = "http://models.invalid/v1"
ITEM = Item("1", "Cost of {choices}?", ("$5 ", r"\1"), "A", "chart", "", "i", Swatch(1))


def test_request_equals_the_one_that_evalscope_sent():
    import pyarrow.parquet as pq

    class Stored(bytes):
        def read(self):
            return Picture(bytes(self), "image/png")

    folder = outside_data("formats", "evalscope-seed")
    theirs = [json.loads(line) for line in (folder / "requests.jsonl").read_text().splitlines()]
    endpoint = Endpoint(model="mock", api_url=URL)
    ours = []
    for row in pq.read_table(folder / "dataset" / "data").to_pylist():
        choices = tuple(row[f"choice_{letter}"] for letter in "ABCD")
        item = Item("1", row["question"], choices, "A", "", "", "", Stored(row["image"]["bytes"]))
        sent = request.parameters(endpoint, {}, stream=False)
        ours.append(json.loads(request.body(endpoint, request.message(endpoint, item)[0], sent)))
    assert theirs
    assert all(body in ours for body in theirs)


def test_each_prompt_keeps_the_item_as_typed():
    assert prompt_text(ITEM).endswith(
        "one of A,B. Think step by step before answering.\n\nCost of {choices}?\n\nA) $5 \nB) \\1"
    )
    assert prompt_text(ITEM, "lmms-eval") == (
        "Cost of {choices}?\nA. $5 \nB. \\1\nAnswer with the option's letter from the given choices directly."
    )
    assert prompt_text(replace(ITEM, context="Look"), "vlmevalkit") == (
        "Hint: Look\nQuestion: Cost of {choices}?\nOptions:\nA. $5 \nB. \\1\n"
        "Please select the correct answer from the options above. \n"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_template_file_reads_the_same_from_any_editor(tmp_path, encoding):
    (tmp_path / "t.txt").write_bytes("{question}\r\n{choices}\r\né \\boxed{}\r\n".encode(encoding))
    assert (
        prompt_text(ITEM, read_prompt("t.txt", tmp_path)) == "Cost of {choices}?\nA) $5 \nB) \\1\né \\boxed{}"
    )


@pytest.mark.parametrize(
    ("fields", "kinds"),
    [
        ({}, ["text", "image_url"]),
        ({"prompt": "vlmevalkit"}, ["image_url", "text"]),
        ({"settings": Settings(image=False)}, ["text"]),
    ],
)
def test_the_image_goes_where_the_prompt_has_it(store, serve, run, fields, kinds):
    server = serve()
    run(server, store.dataset[:1], **fields)
    assert [part["type"] for part in server.calls[0].parts] == kinds


def test_the_id_follows_the_request_and_label_and_not_the_address():
    def who(**fields):
        return Endpoint(**{"model": "m", "api_url": URL, **fields}).responder

    same = who(api_url="http://other.invalid", api_key=KEY, timeout=5, name="m", settings=Settings(0))
    assert same.responder_id == who().responder_id
    settings = [
        Settings(0.7),
        Settings(max_tokens=9),
        Settings(image=False),
        Settings(extra_body={"seed": 1}),
    ]
    others = [
        who(),
        who(model="n"),
        who(name="x"),
        who(prompt="lmms-eval"),
        who(prompt="{question}{choices}"),
    ]
    others += [who(settings=each) for each in settings]
    assert len({each.responder_id for each in others}) == len({each.name for each in others}) == 9


def test_the_id_never_changes_so_that_old_runs_resume():
    assert Endpoint(model="m", api_url=URL).responder.responder_id == "m28a707ef2aaef33d8a2a"


def test_two_responders_never_share_a_name(store, serve, run):
    add_answers(store, "m", {"q0": "A"}, kind="model")
    for fields in ({}, {"name": "x"}, {"name": "x", "settings": Settings(0.7)}, {"name": "x", "model": "n"}):
        run(serve(), store.dataset[:1], **fields)
    names = [responder.name for responder in store.snapshot().responders.values()]
    assert names == ["m", "m (run here)", "x", "x (temperature 0.7)", "x (n)"]


def test_a_key_in_the_environment_goes_to_its_own_endpoint_alone(store, serve, run, monkeypatch):
    own, other = serve(), serve()
    monkeypatch.setenv("OPENAI_BASE_URL", own.url + "/")
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "HF_TOKEN"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway-Key: {KEY}\nauthorization: Bearer {KEY}")
    for number, (server, url) in enumerate([(own, None), (other, other.url)]):
        [endpoint] = Endpoints.configured(model="m", api_url=url, api_key=None, models_file=None)
        run(
            server,
            [store.dataset[number]],
            api_url=endpoint.api_url,
            api_key=endpoint.api_key,
            same_model=True,
        )
    assert own.calls[0].headers["authorization"] == f"Bearer {KEY}"
    assert KEY not in str(other.calls[0].headers)


def test_a_providers_key_belongs_to_its_exact_address(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "for-anthropic")
    assert key_from_environment("https://API.openai.com:443/v1/") == "for-openai"
    assert key_from_environment("https://api.anthropic.com/v1/") == "for-anthropic"
    assert key_from_environment("http://api.openai.com/v1") == ""
    assert key_from_environment("https://api.openai.com.invalid/v1") == ""
    monkeypatch.setenv("OPENAI_BASE_URL", URL)
    assert key_from_environment("https://api.openai.com/v1") == ""


def test_a_redirect_is_reported_and_not_followed(serve, run):
    elsewhere = serve()
    progress = run(serve(Raw(307, "", {"Location": elsewhere.url + "/chat/completions"})), api_key=KEY)
    assert f"redirects to {elsewhere.url}" in progress.cause
    assert not elsewhere.calls


def test_credentials_reach_no_file_and_no_message(store, serve, run):
    echo = f"{KEY} pass-word-1 query-secret"
    server = serve([f"{echo} ANSWER: A", error(400, echo), error(401, f"{echo} sk-te*********cdef")])
    url = server.url.replace("//", "//me:pass-word-1@") + "/chat/completions?key=query-secret"
    progress = run(server, concurrency=1, api_url=url, api_key=KEY)
    assert server.calls[0].path == "/v1/chat/completions?key=query-secret"
    store.close()
    assert [row["status"] for row in read_log(store.state)] == ["answered", "error", "error"]
    written = b"".join(path.read_bytes() for path in store.state.iterdir() if path.is_file())
    shown = f"{progress} {Endpoint(model='m', api_url=url, api_key=KEY)}".encode()
    for secret in (*echo.split(), "sk-te*"):
        assert secret.encode() not in written + shown


def test_the_models_file_names_keys_by_variable(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    (tmp_path / "t.txt").write_text("{question} {choices}")
    (tmp_path / "m.toml").write_text(
        f'[[models]]\nmodel = "a"\napi_url = "{URL}"\napi_key_env = "MY_KEY"\n'
        f'[[models]]\nmodel = "b"\nname = "Bé"\napi_url = "{URL}"\nprompt = "t.txt"\n'
        "extra_body = { seed = 1 }\n",
        encoding="utf-8-sig",
    )
    endpoints = Endpoints.configured(models_file=tmp_path / "m.toml")
    a, b = endpoints
    assert (a.api_key, b.api_key, b.name, b.prompt) == (KEY, "", "Bé", "{question} {choices}")
    assert endpoints.get(b.responder.responder_id).settings.extra_body == {"seed": 1}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (f'api_key = "{KEY}"', "Keys stay out of this file"),
        (f'api_key_env = "{KEY}"', "that api_key_env names is not set"),
        ('api_key_env = "NO_SUCH"', "NO_SUCH is not set"),
        ('api_key_env = "PATH"', "needs api_url"),
        ("temprature = 1", "temprature is not a setting"),
        ('max_tokens = "many"', "max_tokens: "),
        ("temperature = nan", "not a number"),
        ('api_url = "localhost:8000"', "not a web address"),
        ('prompt = "lmms"', "not one of evalscope"),
        ("extra_body = { stream = true }", "can't hold stream"),
        ('[[models]]\nmodel = "a"', "model 2: An earlier model is also called a"),
        ("model = ", "not valid TOML"),
    ],
)
def test_a_bad_models_file_names_the_place_and_never_a_key(tmp_path, lines, message):
    (tmp_path / "m.toml").write_text(f'[[models]]\nmodel = "a"\n{lines}\n')
    with pytest.raises(SeeduiError, match=rf"m\.toml.*{message}") as raised:
        Endpoints.configured(models_file=tmp_path / "m.toml")
    assert KEY not in str(raised.value)
