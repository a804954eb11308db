import pytest

from seedui.analysis.summary import summarise
from seedui.errors import SeeduiError
from seedui.report.sections import methods
from seedui.report.sections.main_table import main_table
from seedui.study.prolific.draft import draft
from seedui.study.settings import parse_study
from tests.server import Person
from tests.site import item_of
from tests.support import make_dataset, status_of

STUDY = """
answers_per_item = 1
{}
[[cohorts]]
name = "expert"
subsets = ["map"]
[[cohorts]]
name = "crowd"
"""


def member(client, cohort):
    code = client.site.tickets.cohort_links("")[cohort].partition("=")[2]
    return Person(client, cohort, cohort_link=code)


def subsets_answered(client, person):
    seen = []
    person.work(choose=lambda shown: seen.append(item_of(client.site.dataset, shown).subset) or "A")
    return seen


def test_experts_answer_their_own_subset_and_are_compared_only_there(open_site):
    client = open_site(study=STUDY.format(""))
    site, expert = client.site, member(client, "expert")
    assert subsets_answered(client, expert) == ["map"] * 3
    assert (expert.next()["state"], expert.next()["planned"]) == ("finished", 3)
    assert member(client, "expert").next()["state"] == "full"
    assert len(member(client, "crowd").work()) == 12
    status = status_of(site.store, site.study)
    assert (status.state, status.overall.wanted, status.finished) == ("full", 15, 2)
    assert {each.name: each.wanted for each in status.subsets} == {"chart": 6, "map": 6, "web": 3}
    assert site.workspace.figures().forecast().answers_left == 0
    report = summarise(site.store.snapshot())
    assert [gap.items for gap in report.cohort_gaps] == [3]
    assert "“expert” answered only the subset map" in methods.prose(report)
    assert "answers planned" not in methods.prose(report)
    overall = {row.name: row.overall for row in main_table(report, ()).rows}
    assert overall["People, expert"] is None
    assert overall["People, crowd"]


def test_practice_and_the_second_round_stay_in_their_subset(open_site):
    study = STUDY.format("items = 18\npractice = 2\nfollow_up_answers = 30")
    client = open_site(study=study, dataset=make_dataset(27))
    assert subsets_answered(client, member(client, "expert")) == ["map"] * 8
    member(client, "crowd").work()
    assert subsets_answered(client, member(client, "expert")) == ["map"] * 8
    assert len(client.site.study.follow_up.given) == 6


def test_a_cohort_can_gain_a_subset_and_lose_none(open_site):
    client = open_site(study=STUDY.format(""))
    member(client, "expert").work(1)

    def change(subsets):
        return client.site.workspace.start_study(parse_study(STUDY.format("").replace('"map"', subsets), ""))

    with pytest.raises(SeeduiError, match="lose none"):
        change('"web"')
    assert change('"map", "web"').quota_for("expert") == 6


def test_prolifics_draft_is_sized_for_the_cohorts_own_items():
    more = 'access = "prolific"\ncompletion_code = "C"\nitems_per_annotator = 4\nprolific.reward = 1'
    settings = parse_study(STUDY.format(more), "")
    made = draft(settings, 12, "https://example.org/?cohort=c", "expert", make_dataset().items)
    assert made["total_available_places"] == 1
