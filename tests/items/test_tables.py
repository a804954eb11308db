import csv
import datetime
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seedui.errors import SeeduiError
from seedui.items import load_items
from seedui.items.readers import WrongColumns, read_table
from seedui.items.readers.text import read_text
from tests.items import forms
from tests.items.forms import ROWS, delimited, save, workbook

CLEAN = delimited(ROWS)
HEADER, _, BODY = CLEAN.partition("\r\n")


def renamed(change):
    return [{change(name): value for name, value in row.items()} for row in ROWS]


def untidy(sheet):
    sheet.merge_cells("I2:I3")
    sheet.merge_cells("H5:H6")
    sheet["A9"] = "Checked in May"
    sheet.parent.create_sheet("Read me", 0)["A1"] = "The questions are on the next sheet."


def titled(sheet):
    sheet.insert_rows(1, 2)
    sheet.insert_cols(1)
    sheet["A1"] = "Our questions"


SAVED = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 text from Excel": delimited(ROWS, "\t").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "semicolons": delimited(ROWS, ";"),
    "sep line": "sep=^\r\n" + delimited(ROWS, "^"),
    "title": f'Our questions,,,\r\n"Version 2; final\r\n\r\n{CLEAN}',
    "blank rows": f"{HEADER}\r\n\r\n,,,,,,,,\r\n{BODY}\r\n \r\n\x1a",
    "note below": f"{CLEAN}\r\nChecked in May,,,\r\n",
    "joined files": (delimited(ROWS[:2]) + "\ufeff" + delimited(ROWS[2:])),
    "old Mac line ends": delimited(ROWS, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "headers in words": delimited(
        renamed(lambda name: f" {name.replace('_', ' ').title()} "), quoting=csv.QUOTE_ALL
    ),
    "camel case": json.dumps(renamed(lambda name: name.title().replace("_", ""))),
    "backslashes and case": CLEAN.replace("text_rich/", ".\\text_rich\\"),
    "pandas' row numbers": delimited([{"": n, **row} for n, row in enumerate(ROWS)]),
    "ids as floats": delimited([row | {"question_id": row["question_id"] + ".0"} for row in ROWS]),
    "NUL padding": CLEAN.replace("How much; in €?", "How much; in €?\0\0"),
    "JSON from PowerShell": json.dumps(ROWS, indent=4, ensure_ascii=False).encode("utf-16"),
    "JSON by column": json.dumps({name: dict(enumerate(row[name] for row in ROWS)) for name in ROWS[0]}),
    "JSON by id": json.dumps({row["question_id"]: dict(list(row.items())[1:]) for row in ROWS}),
    "JSON from jq": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "xlsx with a title": workbook(ROWS, titled),
    "xlsx with merged cells and notes": workbook(ROWS, untidy),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_gives_the_same_items_however_it_was_saved(tmp_path, how):
    items = load_items(save(tmp_path, forms.own_files("questions.csv", SAVED[how])))
    assert forms.as_rows(items) == ROWS
    assert not items[0].metadata


def cells(folder, content, name="t.csv", **options):
    return [dict(row.cells) for row in read_table(save(folder, {name: content}), ["a", "b"], **options).rows]


@given(
    st.lists(st.text(st.sampled_from("x1 ,;\t\"'\r\n\\é中|="), max_size=6), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_text_comes_back_as_it_was_written(tmp_path_factory, texts, separator, encoding):
    rows = [{"a": text, "n": "row", "b": text} for text in texts]
    assert cells(tmp_path_factory.getbasetemp(), delimited(rows, separator).encode(encoding)) == rows


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_code_page_that_was_named_for_another_file_does_not_garble_unicode(tmp_path, saved_as):
    assert cells(tmp_path, "a,b\nNoël,x".encode(saved_as), encoding="cp1252")[0]["a"] == "Noël"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_the_line_that_is_not_unicode_is_named_however_far_down(tmp_path, end):
    with pytest.raises(SeeduiError, match=r"t.csv, line 5002: "):
        cells(tmp_path, end.join(["a,b", *["1,2"] * 5000, "é,x"]).encode("cp1252"))


def test_a_settings_file_in_a_code_page_is_not_sent_to_a_flag_that_it_lacks(tmp_path):
    path = save(tmp_path, {"study.toml": '\ntitle = "Étude"'.encode("cp1252")})
    with pytest.raises(SeeduiError, match=r"study.toml, line 2: .* UTF-8") as refusal:
        read_text(path)
    assert "--encoding" not in str(refusal.value)


def test_notes_in_a_code_page_beside_the_questions_are_passed_over(tmp_path):
    save(tmp_path, forms.own_files("questions.csv", CLEAN) | {"notes.txt": "Vérifié".encode("cp1252")})
    assert forms.as_rows(load_items(tmp_path)) == ROWS


def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path):
    path = save(tmp_path, {"t.csv": 'sep=;\nTitle\nA;B\n"two\nlines";1\n\nx;2\n'})
    assert [row.place for row in read_table(path, ["a", "b"]).rows] == ["t.csv, row 3", "t.csv, row 5"]


def test_spaces_after_each_separator_are_not_text(tmp_path):
    assert cells(tmp_path, 'a, b\n1, "x, y"\n2, z\n') == [{"a": "1", "b": "x, y"}, {"a": "2", "b": "z"}]


def test_a_tsv_with_no_quoting_keeps_its_quotes(tmp_path):
    assert cells(tmp_path, 'a\tb\n"Home" link\t5" disk\n') == [{"a": '"Home" link', "b": '5" disk'}]


def test_json_numbers_keep_their_digits(tmp_path):
    assert cells(tmp_path, '{"a": 1.50, "b": 1e3, "c": NaN}') == [{"a": "1.50", "b": "1e3", "c": ""}]


@pytest.mark.parametrize(
    ("value", "pattern", "text"),
    [
        (80, "General", "80"),
        (0.1 + 0.2, "General", "0.3"),
        (1.5, "0.00", "1.50"),
        (7, "000", "007"),
        (0.096, "0.00%", "9.60%"),
        (-0.95, "0%", "-95%"),
        (8950, "#,##0", "8,950"),
        (21.665, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "$21.67"),
        (-5, '"$"#,##0_);\\("$"#,##0\\)', "($5)"),
        (12, "#,##0.00\\ [$€-407]", "12.00 €"),
        (12000, "0.00E+00", "1.20E+04"),
        (1.5, "# ?/?", "1 1/2"),
        (True, "General", "TRUE"),
        (datetime.date(2019, 12, 10), "d-mmm-yy", "10-Dec-19"),
        (datetime.date(2019, 12, 1), "mmmm yyyy", "December 2019"),
        (datetime.date(2019, 12, 10), "mm-dd-yy", "2019-12-10"),
        (datetime.time(14, 5), "h:mm AM/PM", "2:05 PM"),
        (datetime.timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
    ],
)
def test_a_workbooks_numbers_and_dates_read_as_excel_shows_them(tmp_path, value, pattern, text):
    book = workbook([{"a": value, "b": "x"}], lambda sheet: setattr(sheet["A2"], "number_format", pattern))
    assert cells(tmp_path, book)[0]["a"] == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Où est l’élève à Noël ?", "cp1252"),
        ("Какой город?", "cp1251"),
        ("Który słupek jest najwyższy?", "cp1250"),
        ("Ποια πόλη;", "cp1253"),
        ("哪个城市最大", "gbk"),
        ("どの都市ですか", "shift_jis"),
        ("Which café?", "mac_roman"),
        ("Zürich café", "cp850"),
    ],
)
def test_a_code_page_is_asked_for_and_never_guessed(tmp_path, text, encoding):
    content = f"a,b\n{text},x".encode(encoding)
    with pytest.raises(SeeduiError, match=r"line 2.*--encoding"):
        cells(tmp_path, content)
    assert cells(tmp_path, content, encoding=encoding)[0]["a"] == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\n8,950,x\n", "row 2: it has 3 cells and the header has 2"),
        ('a,b\n1,2\n"open,x\n3,4\n', "row 3: a double quote is out of place"),
        ("a,b,A\n1,2,3\n", 'two columns are named "a"'),
        ("a,b\né,x\n".encode() + "é,x\n".encode("cp1252"), "line 3: this is not UTF-8 text"),
        ("a,b\n1,2\n".encode("utf-16")[:-1], "cut short"),
        ('{"a": 1, "b": 2}\n{"a": 1, "b"\n', "line 2, .*not valid JSON"),
        ('[{"a": 1, "b": 2}, 3]', "row 2: expected an object"),
        ("", "it is empty"),
        (forms.png(), "not a table"),
        (gzip.compress(b"a,b"), "gzip"),
        (b"\xd0\xcf\x11\xe0 an old workbook", "old or password-protected"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        ("<!DOCTYPE html><html>", "a web page"),
        (workbook([{"a": 1, "b": 2}])[:-200], "damaged"),
        (workbook([{"a": 1, "b": 2}], lambda sheet: sheet.parent.copy_worksheet(sheet)), "sheets .* all fit"),
        (forms.parquet_bytes([{"a": 1, "b": 2}])[:-20], "damaged or cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_an_unreadable_file_is_refused_with_the_true_cause(tmp_path, content, cause):
    with pytest.raises(SeeduiError, match=f"t.csv.*{cause}"):
        cells(tmp_path, content)


def test_a_table_of_another_kind_lists_its_columns(tmp_path):
    with pytest.raises(WrongColumns, match="needs the columns a, b") as refusal:
        cells(tmp_path, "Title\nName;Score;Team\nx;1;y\n")
    assert refusal.value.columns == ("name", "score", "team")
