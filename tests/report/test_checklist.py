import json

import pytest

from seedui.analysis.summary import summarise
from seedui.errors import SeeduiError
from seedui.report.formats import Format, render_checklist
from seedui.report.sections.checklist import AUTHOR
from seedui.store import Store
from seedui.store.events import AboutEvent
from tests.report.studies import answer, whole_study
from tests.support import make_dataset


def answers(store):
    rows = json.loads(render_checklist(summarise(store.snapshot()), Format.JSON))
    return {row["item"].split()[0]: row["answer"] for row in rows}


def test_a_study_answers_what_its_record_holds(tmp_path):
    with Store(tmp_path, make_dataset(48)) as store:
        whole_study(store)
        found, report = answers(store), summarise(store.snapshot())
    assert [found[n] for n in ("0.8", "1.1", "1.2", "1.3")] == [
        "48.",
        "12 annotators.",
        "48.",
        "3.0 on average.",
    ]
    assert "1 annotator was excluded (1 by rule); with their answers" in found["3.2.2"]
    assert "Prolific" in found["2.2"] and AUTHOR in found["2.2"]
    assert {found[n] for n in ("1.8", "1.9", "2.4", "2.7")} == {AUTHOR}
    assert max(map(len, render_checklist(report, Format.TEXT).splitlines())) <= 100
    for form in Format:
        assert "Power analysis" in (text := render_checklist(report, form)) and "Person-" not in text


def test_nothing_is_claimed_of_conditions_that_are_not_on_record(store):
    answer(store, "m", store.dataset.items, kind="model")
    with pytest.raises(SeeduiError, match="no answer by a person"):
        answers(store)
    answer(store, "ann", store.dataset.items[:4])
    with store.write() as change:
        change.add_event(AboutEvent(facts={"pay": "Each was paid $15 an hour."}))
    found = answers(store)
    assert {found[n] for n in ("1.2.1", "2.6", "3.1", "3.2", "3.3", "3.4", "3.6", "5.1.2")} == {AUTHOR}
    assert (found["2.7"], found["4.1"]) == ("Each was paid $15 an hour.", "The answers allow none.")
