import pytest

from seedui.analysis.summary import summarise
from seedui.models.prompts import PROMPTS
from seedui.report.formats import Format, render
from seedui.report.sections import methods
from seedui.results import import_results
from tests.report.studies import START, STUDY, answer, begin


def imported(store, tmp_path, *rows):
    (tmp_path / "people.csv").write_text("\n".join(["responder,question_id,choice,answered_at", *rows]))
    import_results(store, tmp_path / "people.csv")
    return summarise(store.snapshot())


def test_the_day_of_an_import_is_not_given_as_the_day_people_answered(store, tmp_path):
    report = imported(store, tmp_path, "ann,q0,A,", "bo,q0,B,")
    assert report.dates is None and "12 items of Made-up items. " in methods.paragraph(report)
    assert "The date of 2 imported answers." in methods.still_to_supply(report)
    report = imported(store, tmp_path, "cy,q0,A,2024-03-01", "cy,q1,A,2024-03-01")
    assert ", on 2024-03-01 (but for 2 with no date)." in methods.paragraph(report)


def test_nor_is_that_of_an_import_by_the_first_release(store):
    for name in ("ann", "bo"):
        answer(store, name, ["q0"], at=START + 0.123456, details={"imported": True})
    assert summarise(store.snapshot()).dates is None


@pytest.mark.parametrize(
    ("widths", "small"),
    [
        ([(420, 1920), (420, 1440)], 0),
        ([(420, 1920), (340, 390)], 1),
        # From before the screen's width was kept.
        ([(420, None), (420, None)], 0),
        ([(800, None), (340, None), (0, None)], 1),
    ],
)
def test_a_small_image_is_not_a_small_screen(store, widths, small):
    for n, (shown, screen) in enumerate(widths):
        answer(store, f"p{n}", ["q0"], shown_width=shown, screen_width=screen)
    report = summarise(store.snapshot())
    assert (report.conditions.small_screen.answers if report.conditions.small_screen else 0) == small
    assert ("1 answer came from a small screen" in methods.paragraph(report)) == bool(small)


def test_the_methods_give_the_models_order_of_choices_prompt_and_settings_in_words(store):
    begin(store, shuffle_choices=True)
    answer(store, "ann", store.dataset, study=STUDY)
    settings = {"temperature": 0.0, "max_tokens": None, "image": True, "extra_body": {"a": {"b": False}}}
    answer(store, "m", store.dataset, kind="model", details={"prompt": "lmms-eval", "settings": settings})
    answer(store, "outside", store.dataset, kind="model")
    text = " ".join(render(summarise(store.snapshot()), Format.TEXT).split())
    assert "m saw the choices in one order, the dataset's, unlike people." in text
    assert "outside answered each item once, in an order of choices that is not on record." in text
    assert "m: lmms-eval's prompt; temperature 0; no token cap; with images; a.b false." in text
    assert " ".join(PROMPTS["lmms-eval"].template.split()) in text
