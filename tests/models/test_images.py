"""Images that an endpoint finds too large, and how each prompt sends one."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from seedui.items import Picture
from seedui.models.endpoints import Endpoint, Settings
from seedui.report.release import export
from seedui.results import import_results
from seedui.store import Store
from tests.model_server import Raw, error
from tests.models.test_cut_replies import first_page, model
from tests.models.test_eval_command import evaluate
from tests.support import dataset_of, make_dataset


class Noise:
    def read(self):
        buffer = io.BytesIO()
        pixels = np.random.default_rng(0).integers(0, 256, (300, 1200, 3), dtype=np.uint8)
        Image.fromarray(pixels).save(buffer, "PNG")
        return Picture(buffer.getvalue(), "image/png")


def size(call):
    return Image.open(io.BytesIO(call.image)).size


WIDE = error(400, "At least one of the image dimensions exceed max allowed size: 1000 pixels")
HEAVY = error(400, "image exceeds 5 MB maximum: 6500712 bytes > 5242880 bytes")


@pytest.mark.parametrize(
    ("refusal", "fits", "sent"),
    [
        (WIDE, lambda call: size(call)[0] <= 1000, (1000, 250)),
        (HEAVY, lambda call: len(call.image) < 900_000, (1200, 300)),
        (Raw(413, "<html><title>413</title>"), lambda call: size(call)[0] < 700, (675, 169)),
    ],
    ids=["pixels", "bytes", "proxy"],
)
def test_a_refused_image_is_shrunk_no_further_than_needed_and_stated(
    serve, run, tmp_path, refusal, fits, sent
):
    large, small = make_dataset(2, per_image=1)
    dataset = dataset_of(replace(large, image=Noise()), small)
    server = serve(lambda call: "ANSWER: A" if fits(call) else refusal)
    with Store(tmp_path / "one", dataset) as store, Store(tmp_path / "two", dataset) as other:
        assert run(server, on=store).answered == 2
        assert {size(call) for call in server.calls if fits(call)} == {sent, (16, 16)}
        export(store, tmp_path / "release")
        import_results(other, tmp_path / "release")
        for each in (store, other):
            assert "sent smaller, on 1 item" in first_page(each)


def test_an_image_that_is_refused_at_any_size_fails_its_item(store, serve, run):
    server = serve(HEAVY)
    assert run(server, [replace(store.dataset[0], image=Noise())]).failed == 1
    assert len(server.calls) < 10


def sent_by(call):
    return [part["image_url"].get("detail") if "image_url" in part else "text" for part in call.parts]


@pytest.mark.parametrize(
    ("flags", "sent"),
    [
        ([], ["text", "auto"]),
        (["--detail", "high"], ["text", "high"]),
        (["--prompt", "lmms-eval"], [None, "text"]),
        (["--prompt", "vlmevalkit"], ["high", "text"]),
    ],
    ids=str,
)
def test_each_prompt_sends_the_image_as_its_harness_does(serve, tmp_path, flags, sent):
    server = serve()
    evaluate(server, tmp_path, "--limit", "1", *flags)
    assert sent_by(server.calls[0]) == sent


def test_another_detail_is_another_run(store, serve, run):
    server = serve()
    for detail in ("", "auto", "low"):
        run(server, store.dataset[:1], settings=Settings(detail=detail))
    assert [each.name for each in store.snapshot().responders.values()] == ["m", "m (detail low)"]


def test_a_run_from_an_earlier_release_goes_on_as_it_began(store, serve, run):
    server = serve()
    responder = Endpoint(model="m", api_url=server.url, prompt="lmms-eval").responder
    settings = {"temperature": 0.0, "max_tokens": None, "image": True, "extra_body": {}}
    with store.write() as change:
        change.add_responder(replace(responder, details=replace(responder.details, settings=settings)))
    run(server, store.dataset[:1], prompt="lmms-eval")
    assert (sent_by(server.calls[0]), model(store).items) == (["text", "auto"], 1)
