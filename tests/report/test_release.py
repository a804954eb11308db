import csv
import json
import re
from dataclasses import replace

import pytest

from seedui.analysis.summary import summarise
from seedui.errors import SeeduiError
from seedui.report.formats import Format, render
from seedui.report.release import export
from seedui.results import import_results
from seedui.review.rulings import rule
from seedui.store import Reply, Store
from seedui.store.events import FlagEvent, SecretEvent
from tests.report.studies import STUDY, answer, begin, whole_study
from tests.support import make_dataset


def figures(store):
    return json.loads(render(summarise(store.snapshot()), Format.JSON))


def rows(folder):
    with open(folder / "responses.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("study"), make_dataset(48)) as store:
        whole_study(store)
        answer(store, "Latecomer", ["q0", "q1"], study=STUDY)
        answer(store, "Other lab", ["q0"], study="Theirs", reply=Reply("my own words"))
        answer(store, "Person-A", ["q1"], study=STUDY, assisted=True)
        rule(store, store.dataset[0], "B", author="Josephine", reason="my own words")
        with store.write() as change:
            item = store.dataset[0].fingerprint
            change.add_event(FlagEvent("id-Person-A", item, problem="unclear", comment="my own words"))
            change.add_event(SecretEvent(key="the-signing-key"))
        yield store


@pytest.fixture(scope="module")
def release(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    export(study, folder)
    return folder


def test_importing_a_release_gives_the_same_report(study, release, tmp_path):
    with Store(tmp_path, study.dataset) as fresh:
        import_results(fresh, release)
        ours, theirs = figures(study), figures(fresh)
    assert ours["left_out"]["surplus"] == 2 and ours["corrected"]["changed"] == 1 and theirs["study"]
    # A release holds no background answers, no browsers, and not who made an exclusion.
    assert (ours["exclusions"].pop("by"), theirs["exclusions"].pop("by")) == ({"rule": 1}, {"import": 1})
    for name in ours.keys() - {"background", "sharing_a_browser", "methods", "still_to_supply"}:
        assert theirs[name] == ours[name], name


def test_a_release_holds_nothing_private(release):
    assert {path.name for path in release.iterdir()} == {
        "responses.csv",
        "release.json",
        "README.md",
        "errata.csv",
    }
    private = (
        "Person-|Guesser|Bystander|Latecomer|Other lab|Josephine|my own words|told Jo|Smallville|5f00pid"
    )
    secret = "browser-9|C0DE|example.org|10.1.2.3|the-signing-key"
    for path in release.iterdir():
        assert not re.findall(f"{private}|{secret}", path.read_text(encoding="utf-8")), path.name


def test_people_and_their_responses_get_new_ids_that_stay_the_same(study, release, tmp_path):
    old = {response.response_id for response in study.snapshot().responses}
    assert not old & {row["response_id"] for row in rows(release) if row["responder_kind"] == "human"}
    export(study, tmp_path)
    assert (tmp_path / "responses.csv").read_bytes() == (release / "responses.csv").read_bytes()


def test_two_labs_releases_do_not_share_an_annotator(tmp_path):
    for lab in "ab":
        with Store(tmp_path / f"state-{lab}", make_dataset()) as store:
            answer(store, "ann", ["q0"])
            export(store, tmp_path / lab)
    with Store(tmp_path / "both", make_dataset()) as store:
        import_results(store, [tmp_path / "a", tmp_path / "b"])
        assert figures(store)["human"]["annotators"] == 2


def test_datasets_reads_a_release_and_keeps_ids_as_text(tmp_path):
    import datasets

    ids = ["007", "1.50", "12", "1e3"]
    made = make_dataset(4)
    items = tuple(replace(item, question_id=id_, image_id=id_) for item, id_ in zip(made, ids, strict=True))
    with Store(tmp_path / "state", replace(made, items=items)) as store:
        answer(store, "ann", ids, shown_width=640)
        answer(store, "m", ids[:1], kind="model", status="unparsed", reply=Reply("None"))
        answer(store, "m", ids[1:2], kind="model", status="error")
        export(store, tmp_path / "out")
    read = datasets.load_dataset(
        str(tmp_path / "out"), split="train", cache_dir=str(tmp_path / "cache")
    ).to_dict()
    assert read["question_id"] == read["image_id"] == [*ids, *ids[:2]]
    assert read["correct"] == [1, 1, 1, 1, 0, None] and read["reply"][4] == "None"
    assert read["excluded"] == [False] * 6 and read["shown_width"][3:5] == [640, None]


def test_a_simulated_release_says_so_here_and_once_imported(store, tmp_path):
    begin(store)
    answer(store, "script", ["q0"], study=STUDY, details={"simulated": True})
    export(store, tmp_path / "out")
    card = (tmp_path / "out" / "README.md").read_text(encoding="utf-8")
    assert "Simulated responses" in card and "human baseline" not in card.lower()
    with Store(tmp_path / "fresh", store.dataset) as fresh:
        import_results(fresh, tmp_path / "out")
        assert figures(fresh)["simulated"]


def test_a_release_overwrites_only_an_earlier_one(store, tmp_path):
    with pytest.raises(SeeduiError, match="nothing to export"):
        export(store, tmp_path / "out")
    answer(store, "ann", ["q0"])
    (tmp_path / "README.md").write_text("mine")
    for folder, cause in (
        (tmp_path, "no part of a release"),
        (store.state, "state folder"),
        (tmp_path / "README.md", "can't take"),
    ):
        with pytest.raises(SeeduiError, match=cause):
            export(store, folder)
    assert (tmp_path / "README.md").read_text() == "mine"
    export(store, tmp_path / "out")
    (tmp_path / "out" / "errata.csv").write_text("from a ruling that was undone since")
    answer(store, "bob", ["q0"])
    assert export(store, tmp_path / "out") == 2 and not (tmp_path / "out" / "errata.csv").exists()
