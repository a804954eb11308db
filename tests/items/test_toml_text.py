import pytest

from seedui.errors import SeeduiError
from seedui.models.configured import read_models_file
from seedui.study.settings import parse_study, read_study


@pytest.mark.parametrize("read", [read_study, read_models_file])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = " + "[" * 3000 + "]" * 3000, "deep"),
        ("a = " + "{a = " * 3000 + "1" + "}" * 3000, "deep"),
        ('[[models]]\nmodel = "m"\nextra_body' + ".a" * 1500 + " = 1", "deep"),
        ("seed = " + "9" * 5000, "not valid TOML"),
        ("shuffle_choices = True", "true and false are in lower case"),
    ],
    ids=["lists", "tables", "dotted keys", "a long number", "True"],
)
def test_toml_that_cannot_be_read_is_refused_by_its_name(tmp_path, read, text, message):
    (tmp_path / "given.toml").write_text(text)
    with pytest.raises(SeeduiError, match=f"given.toml .*{message}"):
        read(tmp_path / "given.toml")


def test_a_setting_of_a_few_words_takes_capitals_and_free_text_keeps_them():
    settings = parse_study('feedback = "End"\naccess = "PROLIFIC"\ntitle = "End"', "study.toml")
    assert (settings.feedback, settings.access, settings.title) == ("end", "prolific", "End")
    with pytest.raises(SeeduiError, match="feedback"):
        parse_study('feedback = "Never"', "study.toml")
