import re

import pytest

from seedui.locales import PLACEHOLDER, Message, built_in_languages, catalogue
from seedui.study.language import fault_in
from tests.support import ROOT


@pytest.mark.parametrize("language", built_in_languages())
def test_a_built_in_language_has_each_message_and_placeholder_of_english(language):
    messages = catalogue(language).messages
    assert messages["language"] == language
    assert messages.keys() ^ catalogue().messages.keys() == set()
    assert {key: fault for key, entry in messages.items() if (fault := fault_in(key, entry))} == {}


def test_no_chinese_message_is_left_in_english():
    chinese = catalogue("zh")
    texts = {key: PLACEHOLDER.sub("", chinese.form(key)) for key in chinese.messages if key != "language"}
    assert [
        key for key, text in texts.items() if re.search("[A-Za-z]{2}", re.sub("Prolific|sqrt|TeX", "", text))
    ] == []


def test_each_key_that_the_server_names_is_in_the_catalogue():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "seedui").rglob("*.py"))
    named = set(re.findall(r'\b(?:Message|words)\(\s*"([\w.]+)"', source))
    assert "refusal.closed" in named
    assert named - catalogue().messages.keys() == set()


def test_a_message_is_english_until_it_is_worded_and_its_values_stay_as_they_are():
    message = Message("refusal.needs_answer", question="{count} {0}?")
    assert str(message) == "Please answer “{count} {0}?” before you start."
    assert message.worded(catalogue("zh")) == "开始前请先回答“{count} {0}?”。"
