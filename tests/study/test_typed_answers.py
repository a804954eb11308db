import pytest

from seedui.errors import SeeduiError
from seedui.store import Responder, Store
from seedui.study.assignment import Informal, Task
from seedui.study.people.answering import Answer, save_answer
from seedui.study.people.reveals import BrowserOrigin
from tests.support import dataset_of, read_log, typed_item

ADA = Responder("ada", "human", "Ada", "")


def give(folder, item, database_url=None, **entry):
    with Store(folder, dataset_of(item), database_url) as store, store.write() as change:
        change.add_responder(ADA)
        save_answer(
            change,
            Informal(store.dataset, "none"),
            ADA,
            BrowserOrigin(),
            Task(item),
            Answer(ticket="", **entry),
        )


def test_a_typed_answer_reaches_the_csv_with_its_score(tmp_path, database_url):
    give(tmp_path, typed_item("anls", "=Paris F"), database_url, text=" =Paris ")
    [row] = read_log(tmp_path)
    assert [row[name] for name in ("choice", "text", "score", "correct")] == ["", "'=Paris", "0.75", "0"]


def test_the_csv_follows_a_further_accepted_answer(tmp_path):
    give(tmp_path, typed_item("exact", "12"), text="twelve")
    with Store(tmp_path, dataset_of(typed_item("exact", "12", "twelve"))) as store:
        store.mirror.sync()
    assert read_log(tmp_path)[0]["correct"] == "1"


def test_a_letter_is_no_answer_to_a_typed_item(tmp_path):
    with pytest.raises(SeeduiError, match="Type an answer"):
        give(tmp_path, typed_item("exact", "A"), choice="A")
