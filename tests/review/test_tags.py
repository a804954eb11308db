import csv
import io
import json
from collections import Counter

import pytest

from seedui.analysis.contrasts import contrasts_csv
from seedui.analysis.errors import FIRST_TAGS, error_groups, standing_tags, tag_list
from seedui.analysis.figures import Figures
from seedui.analysis.roster import Roster
from seedui.errors import SeeduiError
from seedui.items import open_dataset
from seedui.report.formats import Format, render, render_errors_table
from seedui.review import tags
from seedui.stats.intervals import wilson
from seedui.store import Store
from seedui.store.backup import Backup
from tests.cli.test_audit import seedui
from tests.report.studies import answer, exclude
from tests.store.test_erasure import on_disk
from tests.support import add_answers, dataset_of, make_dataset, typed_item


@pytest.fixture
def store(tmp_path):
    """The model m is wrong on the first 200 of 210 items, each with an image of its own."""
    with Store(tmp_path / "state", make_dataset(210, per_image=1)) as opened:
        answer(opened, "m", opened.dataset.items[:200], 0, kind="model")
        answer(opened, "m", opened.dataset.items[200:], 1, kind="model")
        yield opened


def report_of(store):
    return Figures(store.snapshot()).report


def sampled(store, who="id-m"):
    answers = Figures(store.snapshot()).answers
    (group,) = (each for each in error_groups(answers, Roster(answers)) if each.name == who)
    return [answers.items[answers.item[row]] for row in group.sample]


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_a_report_has_the_section_only_once_used_and_says_that_tags_were_picked(store):
    assert "Error analysis" not in render(report_of(store), Format.TEXT)
    with pytest.raises(SeeduiError, match="No error has a tag"):
        render_errors_table(report_of(store), Format.TEXT)
    for item in store.dataset.items[:4]:
        tags.tag(store, "id-m", item, "format", "a private note")
    tags.tag(store, "id-m", store.dataset.items[0], "knowledge")
    for form in Format:
        whole, table = render(report_of(store), form), render_errors_table(report_of(store), form)
        assert "picked" in whole and "picked" in table and "private" not in whole
        assert ("0.75" if form is Format.JSON else "75.0") in table


def test_shares_rest_on_the_sample_alone_and_allow_for_its_untagged_part(store):
    tags.draw_sample(store, "id-m", 20)
    first = sampled(store)
    tags.draw_sample(store, "id-m", 40)
    drawn = sampled(store)
    assert drawn[:20] == first and len(drawn) == 40
    tags.tag(store, "id-m", next(item for item in store.dataset if item not in drawn), "format")
    for item in drawn[:10]:
        tags.tag(store, "id-m", item, "perception")
    (half,) = report_of(store).errors.groups
    assert (half.basis, half.tagged, half.untagged) == ("sample", 10, 30)
    assert half.shares[0].low < 0.25 and half.shares[2].high > 0.75
    for item in drawn[10:]:
        tags.tag(store, "id-m", item, "reasoning")
    found = report_of(store).errors
    assert [each.share for each in found.groups[0].shares] == [0.25, 0, 0.75, 0, 0]
    perception, expected = found.groups[0].shares[0], wilson(10, 40)
    assert (perception.low, perception.high) == pytest.approx((expected.low, expected.high), abs=0.01)
    assert found.outside_sample == 1


def test_samples_draw_evenly_from_the_whole_dataset(store):
    for n in range(12):
        tags.draw_sample(store, answer(store, f"m{n}", store.dataset.items[:200], 0, kind="model"), 50)
    answers = Figures(store.snapshot()).answers
    rows = [row for group in error_groups(answers, Roster(answers)) for row in group.sample]
    quarters = Counter((answers.item[rows] // 50).tolist())
    assert len(set(answers.item[rows])) > 180 and all(120 < quarters[n] < 180 for n in range(4))


def test_only_a_wrong_answer_is_an_error(tmp_path):
    items = [typed_item("graded", "cat", name=name) for name in ("right", "ungraded", "failed", "blank")]
    with Store(tmp_path, dataset_of(*items)) as store:
        add_answers(store, "m", {"right": "cat", "ungraded": "a small feline"}, "model")
        add_answers(store, "m", {"failed": None}, "model", status="error")
        add_answers(store, "m", {"blank": None}, "model", status="unparsed")
        for item in items[:3]:
            with pytest.raises(SeeduiError, match="Only a wrong answer"):
                tags.tag(store, "id-m", item, "format")
        tags.tag(store, "id-m", items[3], "format")
        (found,) = report_of(store).errors.groups
    assert (found.errors, found.ungraded, found.basis) == (1, 1, "all")


def test_renaming_carries_answers_along_and_a_tag_in_use_cannot_be_removed(store):
    for item, name in zip(store.dataset, FIRST_TAGS[:2], strict=False):
        tags.tag(store, "id-m", item, name, "kept")
    with pytest.raises(SeeduiError, match="“reading text” is on 1 answer"):
        tags.edit_tags(store, [("perception", "perception"), ("reading text", "")])
    tags.edit_tags(store, [("", "luck"), ("perception", " Sight "), ("reading text", "sight")])
    snapshot = store.snapshot()
    assert tag_list(snapshot) == ["luck", "Sight"]
    assert [(each.tag, each.note) for each in standing_tags(snapshot).values()] == [("Sight", "kept")] * 2


def test_tags_follow_a_backup_and_a_withdrawal_leaves_none_of_the_persons(tmp_path, database_url):
    dataset, folder = make_dataset(), tmp_path / "backup"
    with Store(tmp_path / "first", dataset, database_url) as store:
        (backup := Backup(store, str(folder))).restore()
        for name in ("Ada", "Bo", "Cy"):
            tags.tag(store, answer(store, name, ["q0"], 0), dataset[0], "format", f"{name} was hasty")
        tags.draw_sample(store, "votes", 5)
        backup.sync()
        assert b"Ada was hasty" in on_disk(folder)
        with store.write() as change:
            change.withdraw("id-Ada")
        exclude(store, "id-Cy")
        backup.sync()
        assert b"Ada was hasty" not in on_disk(folder, *([] if database_url else [store.state]))
    with Store(tmp_path / "second", dataset) as restored:
        Backup(restored, str(folder)).restore()
        found = report_of(restored).errors
        assert (found.groups[0].name, found.groups[0].tagged, found.not_errors) == ("People", 1, 1)
        assert len(sampled(restored, "votes")) == 1
        assert [row["responder"] for row in rows_of(tags.tags_csv(Figures(restored.snapshot())))] == [
            "Annotator 2",
            "Annotator 3",
        ]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("m,q999,format", "no item “q999”"),
        ("M,q0,reasoning", "An earlier row"),
        (f"m,q1,{'x' * 41}", "40 characters"),
    ],
)
def test_one_bad_row_is_named_and_nothing_is_stored(store, tmp_path, row, said):
    (file := tmp_path / "tags.csv").write_text(f"responder,question_id,tag\nm,q0,new\n{row}\n")
    with pytest.raises(SeeduiError, match=f"row 3: .*{said}"):
        tags.import_tags(store, file)
    assert not standing_tags(store.snapshot()) and tag_list(store.snapshot()) == list(FIRST_TAGS)


def test_a_sample_goes_out_to_a_spreadsheet_and_its_tags_come_back(tmp_path):
    where, file = ("--data", "sample", "--state", tmp_path / "state"), tmp_path / "tags.csv"
    with Store(tmp_path / "state", open_dataset("sample")) as store:
        answer(store, "=m", store.dataset.items[1:], 0, kind="model")
        tags.draw_sample(store, "id-=m", 2)
    assert seedui("tags", "export", file, *where).exit_code == 0
    lines = file.read_text(encoding="utf-8-sig").splitlines()
    assert lines[0] == "responder,question_id,tag,note,item" and len(lines) == 3
    filled = [lines[1].replace(",,,", ",Reading Text,,"), lines[2].replace(",,,", ",luck,'=1,")]
    file.write_text("\n".join([lines[0], *filled, "=m,sample-01,format,,"]))
    with pytest.raises(SeeduiError, match="was not imported"):
        seedui("tags", "export", file, *where)
    done = seedui("tags", "import", file, *where)
    assert done.exit_code == 1 and "Answers tagged: 2" in done.stdout and "row 4" in done.stderr
    table = json.loads(seedui("report", "--table", "errors", "--format", "json", *where).stdout)
    shares = {each["tag"]: each["share"] for each in table["groups"][0]["shares"] if each["errors"]}
    assert shares == {"reading text": 0.5, "luck": 0.5} and table["groups"][0]["basis"] == "sample"
    file.write_text("\n".join([lines[0], *filled]).replace("Reading Text", "reading text"))
    assert seedui("tags", "export", file, *where).exit_code == 0
    assert [row["note"] for row in rows_of(file.read_bytes())] == ["", "'=1"]


def test_easy_and_hard_items_need_both_sides_and_no_ungraded_answer_that_could_overturn_them(tmp_path):
    names = ("people", "models", "unsure", "alone", "both")
    items = [typed_item("graded" if name == "unsure" else "exact", "cat", name=name) for name in names]
    with Store(tmp_path, dataset_of(*items)) as store:
        add_answers(store, "Ada", dict.fromkeys(names, "cat") | {"models": "dog"})
        add_answers(
            store, "m", {"people": "dog", "models": "cat", "unsure": "feline", "both": "cat"}, "model"
        )
        rows = rows_of(contrasts_csv(Figures(store.snapshot())))
    assert [(row["question_id"], row["easy_for"]) for row in rows] == [("people",) * 2, ("models",) * 2]


def test_the_rows_of_someone_who_withdrew_are_left_out_and_land_on_nobody_else(tmp_path):
    with Store(tmp_path / "state", make_dataset()) as store:
        for name in ("Ada", "Annotator 1", "Cy"):
            tags.tag(store, answer(store, name, ["q0"], 0), store.dataset[0], "format")
        (file := tmp_path / "tags.csv").write_bytes(tags.tags_csv(Figures(store.snapshot())))
        file.write_bytes(file.read_bytes().replace(b"format", b"luck"))
        with store.write() as change:
            change.withdraw("id-Ada")
        done = tags.import_tags(store, file)
    assert (done.changed, done.left_out) == (2, ["tags.csv, row 2: “Annotator 1” has no answers here."])


def test_a_tag_stays_on_its_item_when_a_spreadsheet_retypes_the_id(tmp_path):
    items = [typed_item("exact", "cat", name=name) for name in ("1.1", "1.10")]
    with Store(tmp_path / "state", dataset_of(*items)) as store:
        add_answers(store, "m", {"1.1": "dog", "1.10": "dog"}, "model")
        tags.tag(store, "id-m", items[1], "format")
        sheet = tags.tags_csv(Figures(store.snapshot())).replace(b"1.10,format", b"1.1,reasoning")
        (tmp_path / "tags.csv").write_bytes(sheet)
        tags.import_tags(store, tmp_path / "tags.csv")
        found = {at: each.tag for (_, at), each in standing_tags(store.snapshot()).items()}
    assert found == {items[1].fingerprint: "reasoning"}
