import json
from contextlib import closing

import pytest

from seedui import load_items
from seedui.deploy.contents import DeployPlan
from seedui.errors import SeeduiError
from seedui.locales import built_in_languages, catalogue
from seedui.store import Store
from seedui.store.backup import Backup
from seedui.study.assignment.sampling import check_items
from seedui.study.language import catalogue_of
from seedui.study.settings import parse_study, read_study
from seedui.study.start import start_study, stored_study
from seedui.study.template import write_study_file
from tests.server import PASSWORD, Person
from tests.site import opened_site
from tests.support import dataset_of, make_dataset, typed_item

FIRST_RELEASES_CHECKS = ["eb0e95aff0977b334332", "6af0dad8bbbc168fb5de", "c92eb368b807b3532006"]


def own_study(folder, messages):
    text = messages if isinstance(messages, str) else json.dumps({"language": "fr", **messages})
    (folder / "own.json").write_text(text, encoding="utf-8")
    (folder / "study.toml").write_text('language = "own.json"\nattention_checks = 1\n')
    return folder / "study.toml"


@pytest.mark.parametrize("language", built_in_languages())
def test_a_check_has_the_first_releases_fingerprint_in_every_language(language):
    checks = check_items(load_items("sample"), 3, 1, catalogue(language))
    assert [each.fingerprint for each in checks] == FIRST_RELEASES_CHECKS
    for each in checks:
        choice = each.choices[each.letters.index(each.key)]
        assert each.question == catalogue(language)("check.pick", choice=choice)


def test_a_check_answered_in_english_is_not_asked_again_once_the_study_is_in_chinese(tmp_path):
    study = "items_per_annotator = 3\nattention_checks = 1\n"
    with opened_site(tmp_path, study) as client:
        person = Person(client)
        (check,) = [each for each in person.next(9)["items"] if "please pick" in each["question"]]
        person.answer(check)
    with opened_site(tmp_path, study + 'language = "zh"') as client:
        person.client = client
        assert (person.next(9)["answered"], len(person.next(9)["items"])) == (1, 3)
        assert sum("本题请选择" in each["question"] for each in Person(client).next(9)["items"]) == 1


def test_annotators_are_instructed_and_refused_in_chinese_and_the_owner_in_english(tmp_path):
    dataset = dataset_of(typed_item("number", "1.25", precision=2))
    with opened_site(tmp_path, 'language = "ZH"', dataset, password=PASSWORD) as client:
        assert client.get("/api/v1/study").json()["title"] == "人类基线研究"
        person = Person(client, name="")
        (item,) = person.next()["items"]
        assert "保留 2 位小数" in item["instruction"]
        assert person.next()["name"].startswith("参与者 ")
        assert (
            "1,500 中的逗号" in person.post("answers", ticket=item["ticket"], text="1,500").json()["detail"]
        )
        assert client.get("/api/v1/next").json() == {
            "detail": "无法识别此链接或身份凭证。请重新加入。",
            "code": "unknown",
        }
        mangled = client.post("/api/v1/join", json={"invite": "x" * 200}).json()
        assert mangled["detail"] == catalogue("zh")("refusal.other")
        assert "at most 100 characters" in mangled["cause"]

        assert "not the password" in client.post("/api/v1/sign-in", json={"password": "no"}).json()["detail"]
        headers = {"x-seedui-owner": client.site.access.sign_in(PASSWORD)}
        (item,) = Person(client, headers=headers, informal=True).next()["items"]
        assert "rounded to 2 decimal places" in item["instruction"]


def test_an_own_catalogue_reaches_a_space_and_comes_back_from_a_backup(tmp_path):
    own = {"check.pick": 'Choisissez "{choice}".\n', "save.answers": {"one": "une", "other": "{count} rép."}}
    plan = DeployPlan.of("owner/space")
    plan.add_study(own_study(tmp_path, own))
    (tmp_path / "own.json").unlink()
    settings = parse_study(plan.secrets["SEEDUI_STUDY_TOML"], "SEEDUI_STUDY_TOML")
    lasting = str(tmp_path / "backup")
    with Store(tmp_path / "lost", make_dataset()) as store, closing(Backup(store, lasting)) as backup:
        backup.restore()
        start_study(store, settings)
        backup.flush()
    with Store(tmp_path / "new", make_dataset()) as store, closing(Backup(store, lasting)) as backup:
        backup.restore()
        study = stored_study(store)
    assert study.settings.language == study.words("language") == "fr"
    assert study.words("save.answers", count=2) == "2 rép."
    assert [each.question[:12] for each in study.checks.values()] == ['Choisissez "']


def test_a_gap_in_a_new_language_is_warned_of_and_a_few_words_over_a_built_in_one_are_not(tmp_path, caplog):
    settings = read_study(own_study(tmp_path, {"language": "zh", "join.start": "出发"}))
    words = catalogue_of(settings.language, settings.messages)
    assert (words("join.start"), words("item.next"), caplog.text) == ("出发", "下一题", "")
    read_study(own_study(tmp_path, {"join.start": "Commencer"}))
    assert "seedui's own (en) will show: page.needs_script" in caplog.text


def test_a_stored_message_that_an_upgrade_outdated_gives_way_to_the_built_in_one():
    words = catalogue_of("fr", {"language": "fr", "item.next": "Suivant {gone}", "gone": "Parti"})
    assert (words("language"), words("item.next")) == ("fr", "Next")


@pytest.mark.parametrize(
    ("messages", "said"),
    [
        ('{"language": "fr",\n}', "own.json, line 2: this is not JSON"),
        ("[]", "does not say which language"),
        ({"language": "French"}, "not a language tag"),
        ({"join.strat": "Go"}, 'Did you mean "join.start"'),
        ({"join.start": " "}, "not a blank one"),
        ({"join.start": {"other": "Go"}}, "must be a text"),
        ({"join.start": "\ud800"}, "is no character"),
        ({"join.start": "Go, {name}"}, "has {name}, which nothing fills"),
        ({"check.pick": "Choisissez {choix}"}, '"check.pick" lacks {choice}'),
        ({"save.answers": {"one": "une"}}, 'needs the plural form "other"'),
        ({"save.answers": {"other": "des réponses"}}, "lacks {count}"),
    ],
)
def test_a_faulty_catalogue_is_refused_with_the_place_and_the_fix(tmp_path, messages, said):
    with pytest.raises(SeeduiError) as refusal:
        read_study(own_study(tmp_path, messages))
    assert said in str(refusal.value)


@pytest.mark.parametrize(("language", "said"), [("fr", "not built in"), ("gone.json", "No such file")])
def test_a_language_that_is_not_there_is_refused(tmp_path, language, said):
    with pytest.raises(SeeduiError, match=said):
        parse_study(f'language = "{language}"', "study.toml", tmp_path)


def test_init_writes_a_whole_catalogue_to_translate_and_never_overwrites_one(tmp_path, caplog):
    own = write_study_file(tmp_path / "study.toml", "pt-BR")
    assert (read_study(tmp_path / "study.toml").language, caplog.text) == ("pt-BR", "")
    own.write_text("translated")
    assert write_study_file(tmp_path / "second.toml", "pt-BR") is None
    assert own.read_text() == "translated"
    with pytest.raises(SeeduiError, match="not a language tag"):
        write_study_file(tmp_path / "third.toml", "../fr")
