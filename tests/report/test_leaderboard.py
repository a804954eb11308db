import io
import re
import zipfile
from dataclasses import replace

import pytest

from seedui.analysis.summary import summarise
from seedui.errors import SeeduiError
from seedui.items import open_dataset
from seedui.report.leaderboard import leaderboard_files, write_leaderboard
from seedui.review.examples import star
from seedui.store import Store
from seedui.store.events import AboutEvent, RevealEvent
from tests.report.studies import answer, whole_study
from tests.support import add_answers, make_dataset, run_seedui


def files_of(store):
    return leaderboard_files(summarise(store.snapshot()))


@pytest.mark.parametrize("simulated", [False, True])
def test_it_names_no_annotator_and_holds_no_question_or_secret(tmp_path, simulated):
    with Store(tmp_path, make_dataset(48)) as store:
        whole_study(store, simulated=simulated)
        page = files_of(store)["index.html"]
    assert not re.search(
        r"Person-|Guesser|Bystander|Annotator \d|5f00pid|Smallville|C0DE|10\.1\.2\.3|jo@", page
    )
    assert not any(item.question in page for item in store.dataset)
    assert "&lt;b&gt;small&lt;/b&gt;" in page and "<b>small" not in page
    assert ("Simulated people</th>" in page, "answers are simulated" in page) == (simulated, simulated)


def test_it_takes_models_alone_and_a_citation_but_not_an_empty_record(store):
    with pytest.raises(SeeduiError, match="no row yet"):
        files_of(store)
    answer(store, "m", store.dataset.items, 0.5, kind="model")
    with store.write() as change:
        change.add_event(AboutEvent(facts={"citation": "@misc{a, title={</pre>}}"}))
    page = files_of(store)["index.html"]
    assert "@misc{a, title={&lt;/pre&gt;}}" in page and ">People<" not in page


@pytest.mark.parametrize("name", ["index.html", "README.md", "notes.txt"])
def test_it_never_writes_into_a_folder_that_is_not_its_own(store, tmp_path, name):
    answer(store, "ann", store.dataset.items)
    (folder := tmp_path / "site").mkdir()
    (folder / name).write_text("mine")
    for place, said in ((folder, f"holds {name}"), (folder / name, "can't take"), (store.state, "holds")):
        with pytest.raises(SeeduiError, match=said):
            write_leaderboard(files_of(store), place)
    assert [(each.name, each.read_text()) for each in folder.iterdir()] == [(name, "mine")]


def test_starred_items_come_only_when_asked_for_and_go_with_the_next_run(tmp_path):
    with Store(tmp_path / "state", open_dataset("sample")) as store:
        answer(store, "ann", store.dataset.items[:8], 0.7)
        star(store, item := store.dataset[0], [])
    (folder := tmp_path / "site" / ".git").mkdir(parents=True)
    folder = folder.parent

    def page(*flags):
        done = run_seedui("site", folder, "--state", store.state, "--data", "sample", *flags)
        assert done.returncode == 0, done.stderr
        return (folder / "index.html").read_text(encoding="utf-8")

    shown = page("--examples")
    assert item.question in shown and "data:image/png" in shown
    assert "sdk: static" in (folder / "README.md").read_text(encoding="utf-8")
    (folder / "README.md").write_text("mine")
    plain = page()
    assert item.question not in plain and "data:image/png" not in plain
    assert (folder / "README.md").read_text() == "mine"
    assert sorted(each.name for each in folder.iterdir()) == [".git", "README.md", "index.html"]


def test_the_download_holds_keys_and_is_a_look_only_with_examples(open_site):
    owner = open_site(owner=True)
    store = owner.site.store
    answer(store, "ann", store.dataset.items, 0.7)
    assert owner.get("/api/v1/leaderboard-with-examples.zip").status_code == 404
    star(store, item := store.dataset[0], [])
    for name, shows in (("leaderboard", False), ("leaderboard-with-examples", True)):
        archive = zipfile.ZipFile(io.BytesIO(owner.get(f"/api/v1/{name}.zip").content))
        assert archive.namelist() == ["README.md", "index.html"]
        assert (item.question in archive.read("index.html").decode()) == shows
        assert bool(store.snapshot().events_of(RevealEvent)) == shows


def test_ungraded_answers_show_as_a_bound_with_no_advice_for_the_owner(tmp_path):
    items = [
        replace(item, choices=(), key="red", answers=("red",), scorer="graded") for item in make_dataset(12)
    ]
    with Store(tmp_path, replace(make_dataset(12), items=tuple(items))) as store:
        add_answers(store, "ann", {item.question_id: ("red", "rosy")[n % 2] for n, item in enumerate(items)})
        page = files_of(store)["index.html"]
    assert "≥ 50.0" in page.replace("\xa0", " ") and "Audit" not in page
