import base64
import json
from dataclasses import replace

import pytest

from seedui.models.client import Completion
from seedui.models.endpoints import Endpoint, Settings
from seedui.models.outcomes import outcome
from seedui.models.prompts import PROMPTS, prompt_text
from seedui.models.request import message
from seedui.models.run_plan import PlannedCall
from seedui.scoring import scorer_of
from tests.support import Swatch, make_dataset, png, typed_item

PLAIN = make_dataset(1)[0]
THREE = replace(PLAIN, more_images=(Swatch(1), Swatch(2)), more_image_ids=("b", "c"))
TEMPLATE = "{question}|{choices}"


def endpoint(**fields):
    return Endpoint(model="m", api_url="http://127.0.0.1:1/v1", **fields)


def sent(item, prompt=TEMPLATE, **settings):
    """The message's parts: a text as it is, and an image as its shade."""
    shades = {base64.b64encode(png(shade)).decode(): shade for shade in range(3)}
    parts = json.loads(message(endpoint(prompt=prompt, settings=Settings(**settings)), item)[0])["content"]
    return [part.get("text") or shades[part["image_url"]["url"].split(",")[1]] for part in parts]


def test_each_image_is_sent_once_where_its_mark_is():
    item = replace(THREE, question="Is <image 2> like <image 2>?", choices=("<image 1>", "no"))
    assert sent(item) == ["Is Image 2:", 1, " like Image 2?|A) Image 1:", 0, "\nB) no\nImage 3:", 2]


def test_images_with_no_mark_go_where_the_prompt_puts_one():
    assert sent(THREE, "vlmevalkit")[:6] == ["\nImage 1:", 0, "\nImage 2:", 1, "\nImage 3:", 2]


def test_no_image_is_sent_where_there_is_none_or_none_is_wanted():
    assert len(sent(replace(PLAIN, image=None, image_id=""))) == len(sent(THREE, image=False)) == 1


@pytest.mark.parametrize("prompt", [*PROMPTS, TEMPLATE])
def test_every_prompt_holds_the_context_and_the_instruction_that_people_see(prompt):
    item = typed_item("number", "1.5", precision=1, context="Unit: kg")
    text = prompt_text(item, prompt)
    assert text.count("Unit: kg") == prompt_text(replace(PLAIN, context="Unit: kg"), prompt).count("kg") == 1
    assert text.endswith(str(scorer_of(item).instruction(item)))
    assert "1 decimal place," in text
    assert not any(word in text.lower() for word in ("letter", "option", "choice"))


def test_a_typed_answer_is_stored_as_text_with_no_harness_reading():
    response, _ = outcome(
        endpoint(), PlannedCall(typed_item("exact", "Lima")), Completion(text="Peru.\nANSWER: Lima")
    )
    assert (response.status, response.choice, response.text) == ("answered", None, "Lima")
    assert response.harness_correct is None
