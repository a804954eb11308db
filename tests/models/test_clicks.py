"""What a model is asked where the answer is a click or a list of choices, and the scale of its points."""

import asyncio
import re

import pytest

from seedui.errors import SeeduiError
from seedui.models.endpoints import Endpoint, Settings
from seedui.models.retry import Pace
from seedui.models.run_plan import RunPlan
from seedui.models.runs import Run
from seedui.results import import_results
from seedui.store import Store
from tests.items.forms import delimited
from tests.mixed_items import CLICK, ORDER, PLANETS, SELECT
from tests.model_server import error
from tests.models.test_images import size
from tests.support import dataset_of


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "state", dataset_of(CLICK, SELECT, ORDER)) as opened:
        yield opened


def texts(store):
    return [each.text for each in store.snapshot().responses]


def at_the_tip(call):
    right, bottom = map(int, re.search(r"right corner is \((\d+), (\d+)\)", call.text).groups())
    return f"ANSWER: ({right / 2}, {bottom / 8})"


@pytest.mark.parametrize(("scale", "corner"), [("pixels", "320, 240"), ("1", "1, 1"), ("1000", "1000, 1000")])
def test_a_click_comes_to_the_originals_pixels_though_the_image_was_shrunk(store, serve, run, scale, corner):
    refusal = error(400, "image dimensions exceed max allowed size: 320 pixels")
    server = serve(lambda call: refusal if size(call)[0] > 320 else at_the_tip(call))
    run(server, [CLICK], settings=Settings(coordinates=scale))
    assert f"({corner})" in server.calls[-1].text
    assert texts(store) == ["320, 60"]


def test_with_no_scale_no_call_is_paid_for(serve, run):
    server = serve("ANSWER: (1, 1)")
    with pytest.raises(SeeduiError, match="--coordinates"):
        run(server)
    assert not server.calls


def test_a_list_is_stored_in_the_datasets_letters_under_every_rotation(store, serve):
    def by_name(call):
        letters = {text: letter for letter, text in re.findall(r"(?m)^([A-D])\) (\w+)", call.text)}
        key = (SELECT if "Select all that apply" in call.text else ORDER).key
        return "ANSWER: " + ", ".join(letters[PLANETS["ABCD".index(each)]] for each in key.split(", "))

    endpoint = Endpoint(model="m", api_url=serve(by_name).url)
    asyncio.run(Run(store, endpoint, [SELECT, ORDER], Pace(2), RunPlan(circular=True)).run())
    assert sorted(texts(store)) == [SELECT.key] * 4 + [ORDER.key] * 4


def imported(store, column, answer, **options):
    path = store.state.parent / "replies.csv"
    path.write_text(f'responder,responder_kind,question_id,{column}\nm,model,point,"{answer}"\n')
    import_results(store, path, **options)
    return texts(store)


@pytest.mark.parametrize("column", ["reply", "text"])
@pytest.mark.parametrize(
    ("answer", "scale", "stored"),
    [
        ("(320, 60)", "pixels", "320, 60"),
        ("(320, 60)", "1000", "204.8, 28.8"),
        ("(0.5, 0.125)", "", "320, 60"),
        ("(500, 875)", "", "320, 420"),
    ],
)
def test_an_import_takes_the_scale_that_is_given_or_the_only_one_that_fits(
    store, column, answer, scale, stored
):
    assert imported(store, column, answer, coordinates=scale) == [stored]


@pytest.mark.parametrize(
    ("answer", "cause"), [("(320, 60)", "pixels and 1000 alike"), ("(5, 2000)", "no scale")]
)
def test_an_import_never_guesses_a_scale(store, answer, cause):
    with pytest.raises(SeeduiError, match=f"{cause}. Pass --coordinates"):
        imported(store, "reply", answer)
    assert not texts(store)


def test_a_harnesss_list_of_letters_is_read_and_its_key_is_recognised(store):
    rows = [
        {"index": item.question_id, "question": item.question, **dict(zip("ABCD", PLANETS, strict=True))}
        | {"answer": item.key.replace(", ", ""), "prediction": f"The answer is {item.key}."}
        for item in (SELECT, ORDER)
    ]
    path = store.state.parent / "m_Planets.tsv"
    path.write_text(delimited(rows, "\t"))
    assert "key" not in str(import_results(store, path))
    assert texts(store) == [SELECT.key, ORDER.key]
