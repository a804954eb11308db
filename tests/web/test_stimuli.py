import random
from dataclasses import replace

import pytest

from seedui.items.item import TYPED_SCORERS
from seedui.models.prompts import prompt_text
from seedui.scoring import expressions
from seedui.study.assignment.sampling import mixed_order
from seedui.study.simulation import keys_of, respond
from tests.mixed_items import MIXED
from tests.server import Person
from tests.support import Swatch, dataset_of, make_dataset, typed_item


def by_question(person):
    return {shown["question"]: shown for shown in person.next(99)["items"]}


def test_people_get_every_image_and_all_the_text_that_models_get(open_site):
    client = open_site(dataset=MIXED)
    sent = by_question(Person(client))
    for item in MIXED:
        shown = sent[item.question]
        assert [client.get(url).content for url in shown["image_urls"]] == [
            image.read().data for image in item.images
        ]
        assert shown["image_url"] == next(iter(shown["image_urls"]), None)
        assert shown["context"] == item.context
        assert item.choices or prompt_text(item).endswith(f"\n{shown['instruction']}")
    assert [sent[item.question]["answer_type"] for item in MIXED] == [
        *["choice"] * 4,
        "number",
        "text",
        "text",
    ]
    assert "dodecagon" not in str(sent)


def test_files_that_share_an_image_id_have_addresses_of_their_own(open_site):
    first, second = make_dataset(2)
    client = open_site(dataset=dataset_of(first, replace(second, image=Swatch(200))))
    sent = by_question(Person(client))
    assert client.get(sent[first.question]["image_url"]).content == first.image.read().data
    assert client.get(sent[second.question]["image_url"]).content == Swatch(200).read().data


def test_a_made_up_image_name_is_not_found(open_site):
    assert open_site().get("/api/v1/images/made-up").status_code == 404


@pytest.mark.parametrize(("text", "points"), [("Dodecagon", 1), ("dodecagan", 8 / 9), ("circle", 0)])
def test_the_verdict_on_a_typed_answer_gives_its_points_and_the_key(open_site, text, points):
    person = Person(open_site(dataset=dataset_of(MIXED.by_id["name"])))
    reply = person.answer(person.next()["items"][0], None, text=text)
    assert (reply["text"], reply["key"], reply["correct"]) == (text, "dodecagon", points == 1)
    assert reply["points"] == pytest.approx(points)


@pytest.mark.parametrize("scorer", sorted({*TYPED_SCORERS} - {"point"}))
def test_a_typed_check_looks_like_an_item_and_tells_who_read_it(open_site, scorer):
    items = [typed_item(scorer, "1234", name=f"t{n}", context="Unit: m") for n in range(4)]
    study = "answers_per_item = 2\nattention_checks = 1\n[exclude]\nfailed_checks = 1"
    client = open_site(study=study, dataset=dataset_of(*items))
    careful, careless = Person(client, "Careful"), Person(client, "Careless")
    sent = careful.next(99)["items"]
    assert len(sent) == 5
    assert "1234" not in str([each["question"] for each in sent])
    assert len({str(each | {"question": "", "ticket": len(each["ticket"])}) for each in sent}) == 1
    for shown in sent:
        careful.answer(shown, **{"choice": None} | respond(shown, {}, 0, random.Random(0)))
    careless.work(choose=lambda item: None, text="1234")
    with client.site.store.read() as ledger:
        assert [ledger.responders[who].name for who in ledger.excluded] == ["Careless"]


@pytest.mark.parametrize(("skill", "accuracy"), [(30, 1), (-30, 0)])
def test_simulated_annotators_answer_every_kind_of_item(open_site, skill, accuracy):
    dataset = dataset_of(*MIXED, typed_item("number", "2,500"))
    person, keys = Person(open_site(dataset=dataset)), keys_of(dataset)
    for shown in person.next(99)["items"]:
        reply = person.answer(shown, **{"choice": None} | respond(shown, keys, skill, random.Random(0)))
    assert reply["accuracy"] == accuracy


def test_items_with_no_image_are_mixed_among_the_rest():
    items = [
        replace(item, image=None, image_id="") if n % 2 else item
        for n, item in enumerate(make_dataset(200, 1))
    ]
    first_half = mixed_order(items, random.Random(0))[:100]
    assert 35 < sum(not item.images for item in first_half) < 65


@pytest.mark.parametrize(
    ("name", "status"),
    [("katex.min.js", 200), ("fonts/KaTeX_Main-Regular.woff2", 200), ("%2e%2e/site.py", 404), ("", 404)],
)
def test_katex_is_served_and_nothing_beside_it(open_site, name, status):
    assert open_site().get(f"/api/v1/katex/{name}").status_code == status


def test_expressions_are_worked_out_before_the_store_is_locked(open_site, monkeypatch):
    items = [typed_item("math", rf"\sqrt{{{n}}}", name=f"t{n}") for n in (1013, 1019)]
    client = open_site(dataset=dataset_of(*items))
    store, locked, work_out = client.site.store, [], expressions._Calculator.value_of

    def watched(calculator, tex):
        locked.append(store._lock._is_owned())
        return work_out(calculator, tex)

    monkeypatch.setattr(expressions._Calculator, "value_of", watched)
    person = Person(client)
    sent = by_question(person)
    assert person.answer(sent[items[0].question], None, text="1013^(1/2)")["correct"] is True
    # As after a restart, when the running score needs the earlier answer.
    expressions.value_of.cache_clear()
    store.dataset = replace(store.dataset)
    assert person.answer(sent[items[1].question], None, text="2*pi")["accuracy"] == 0.5
    assert len(locked) >= 4 and not any(locked)
