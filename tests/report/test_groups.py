import json
from dataclasses import replace

import pytest

from seedui.analysis.figures import Figures
from seedui.analysis.summary import summarise
from seedui.report import results_page, sections
from seedui.report.document import Table, Text
from seedui.report.formats import Format, render
from seedui.report.release import export
from seedui.report.sections import methods
from seedui.results import import_results
from seedui.store import Store
from seedui.study.start import stored_study
from tests.report.grouped import grouped_study
from tests.report.studies import whole_study
from tests.support import download_csv, make_dataset, status_of

OWN_SECTIONS = {"Cohorts", "Arms", "Hints", "Confidence", "Model help"}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("study"), make_dataset(60)) as store:
        grouped_study(store)
        yield store


@pytest.fixture(scope="module")
def report(study):
    return summarise(study.snapshot(), names=True)


def by_title(report):
    return {section.title: section.blocks for section in sections.document(report).sections}


def figures(store):
    return json.loads(render(summarise(store.snapshot()), Format.JSON))


def test_the_sections_show_only_where_they_were_used(report, tmp_path):
    assert by_title(report).keys() >= OWN_SECTIONS
    with Store(tmp_path, make_dataset(48)) as plain:
        whole_study(plain)
        assert not by_title(summarise(plain.snapshot())).keys() & OWN_SECTIONS


def test_the_arm_with_no_image_stands_beside_the_run_with_none(report):
    table = next(block for block in by_title(report)["Arms"] if isinstance(block, Table))
    assert [tuple(row.cells[:2]) for row in table.rows][:4] == [
        *(("usual", "People"), ("", "m"), ("none", "People"), ("", "m (no image)"))
    ]


def test_an_arm_s_own_instructions_are_stated_without_the_code(report):
    assert Text("Guess, then give [withheld].", "verbatim") in by_title(report)["Arms"]


def test_following_a_hint_is_split_by_whether_it_was_right(report):
    hint = report.arms["hinted"].hint
    right, wrong = hint.when_right.with_hint, hint.when_wrong.with_hint
    assert right.answers == round(600 * report.models[0].accuracy) == 600 - wrong.answers
    assert right.accuracy * right.answers + wrong.accuracy * wrong.answers == pytest.approx(590)
    assert hint.when_wrong.without_hint.accuracy < 0.25 < 0.75 < hint.when_right.without_hint.accuracy
    assert report.arms["usual"].hint is None


def test_confidence_and_doubt_each_part_the_headline(report):
    assert sum(each.answers for each in report.confidence.values()) == 600
    assert report.confidence[1].high < report.confidence[5].low
    assert report.conditions.unsure.answers + report.conditions.not_unsure.answers == 600


def test_the_methods_state_the_mix_the_arms_and_who_was_turned_away(report):
    text = methods.prose(report)
    assert "40% from “expert” (4 annotators) and 60% from “crowd” (6 annotators)" in text
    assert "“hinted” (20 s for each item and the answer of m shown as a hint; 10 annotators)" in text
    assert "That screened out 1 person." in text
    assert "sought 10 answers to each" in text


def test_only_the_copier_is_flagged_and_still_counts(report):
    assert [each.name for each in report.annotators if each.signs.flagged] == ["usual crowd 0"]
    assert {each.arm for each in report.annotators if each.model_match} == {"usual"}
    assert (report.human.annotators, report.model_help.human_without.annotators) == (10, 9)
    copier = next(each for each in report.annotators if each.signs.flagged)
    assert (
        copier.model_match.shared
        == copier.model_match.mistakes
        == round(60 * (1 - report.models[0].accuracy))
    )
    assert copier.page_signs == {"copied": 3}


def test_the_flag_and_its_evidence_are_for_the_owner(study):
    people = status_of(study, stored_study(study)).annotators
    (copier,) = (each for each in people if any("model help" in note for note in each.notes))
    assert (copier.name, copier.excluded) == ("usual crowd 0", None)
    assert copier.notes[1] == "the page saw: copied the question (3 answers)"
    figures, owner = Figures(study.snapshot()), results_page.ResultsViewer(True, None, ())
    for viewer in (owner, replace(owner, owner=False)):
        titles = dict(results_page.draw(figures, viewer, "subset", None, None).details)
        assert ("Model help" in titles) is viewer.owner


def test_a_release_imports_to_the_same_figures_and_holds_nothing_private(study, tmp_path):
    export(study, tmp_path / "release")
    text = "".join(path.read_text("utf-8") for path in (tmp_path / "release").iterdir())
    assert not any(secret in text for secret in ("Smallville", "C0DE-77", ",copied,"))
    with Store(tmp_path / "copy", study.dataset) as copy:
        assert not import_results(copy, tmp_path / "release").notes
        ours, theirs = figures(study), figures(copy)
    for each in ours["annotators"]:
        each["page_signs"] = None
    assert list(theirs["arms"]) == ["usual", "none", "hinted"]
    for name in ours.keys() - {"background", "methods", "still_to_supply"}:
        assert theirs[name] == ours[name], name


def test_a_download_alone_keeps_its_headline(study, tmp_path):
    (tmp_path / "log.csv").write_bytes(download_csv(study))
    with Store(tmp_path / "copy", study.dataset) as copy:
        import_results(copy, tmp_path / "log.csv")
        assert figures(copy)["human"] == figures(study)["human"]
