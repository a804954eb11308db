"""Cohorts, arms and screening in a study file."""

import re

import pytest

from seedui.errors import SeeduiError
from seedui.locales import catalogue
from seedui.study.settings import parse_study, spoiling_changes
from seedui.study.template import study_template

ASKED = '[[background]]\nquestion = "Job?"\nchoices = ["Analyst", "Other"]\n'
EXPERT = '[[cohorts]]\nname = "expert"\n'


def parse(text):
    return parse_study(text, "study.toml")


def test_the_templates_examples_work_once_uncommented():
    head, tables = study_template("en", catalogue()).split("[[background]]")
    head = head.replace('\naccess = "open"', '\naccess = "prolific"')
    settings = parse(head + "[[background]]" + re.sub(r"(?m)^# (\[|\w+ = )", r"\1", tables))
    assert settings.cohort_counts == {"expert": 2, "crowd": 3}
    assert [(each.name, each.is_plain) for each in settings.arms] == [("plain", True), ("no image", False)]
    assert settings.screening.min_right == 4
    assert settings.prolific.reward == 4.5
    assert settings.cohort_question.needs_answer


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[[arms]]\nname = "a"\nmodel_hint = "m"', "first arm is the headline"),
        ('[[arms]]\nname = "a"\n[[arms]]\nname = " A"', "Two arms are called"),
        ('[[arms]]\nname = "a"\ntimelimit = 3', "Did you mean time_limit"),
        ('[[arms]]\nname = "a"\ntime_limit = 0', "arms.0.time_limit"),
        ('[[arms]]\nname = " "', "arms.0.name"),
        ('follow_up_answers = 5\n[[arms]]\nname = "a"\nimage = false', "Put such an arm first"),
        (EXPERT * 2, "Two cohorts are called"),
        ("[screening]\nitems = 2\nmin_right = 3", "nobody could pass"),
        (ASKED + 'turn_away = ["other"]', "“other” is not one of the choices"),
        (ASKED + 'turn_away = ["Analyst", "Other"]', "nobody could take part"),
        (ASKED + 'cohort_by_choice = { Analyst = "expert" }', "“Other” leads to no cohort"),
        (
            ASKED + 'cohort_by_choice = { Analyst = "expert", Other = "lay" }\n' + EXPERT,
            "“lay” is not listed",
        ),
    ],
)
def test_settings_that_cannot_work_are_refused_with_the_fix(text, said):
    with pytest.raises(SeeduiError, match=said):
        parse(text)


@pytest.mark.parametrize(
    ("old", "new", "allowed"),
    [
        ("", "confidence = true", False),
        ("", "watch_page = true", False),
        ("", '[[arms]]\nname = "a"', False),
        ("", "[screening]\nitems = 2\nmin_right = 1", False),
        ("", EXPERT, False),
        (EXPERT, "", False),
        (EXPERT, EXPERT + "answers_per_item = 2", False),
        (EXPERT, EXPERT + "answers_per_item = 4", True),
        (EXPERT, EXPERT + '[[cohorts]]\nname = "crowd"', True),
        ("", 'language = "zh"', True),
    ],
)
def test_what_may_change_once_someone_has_joined(old, new, allowed):
    assert (not spoiling_changes(parse(old), parse(new), 100)) == allowed
